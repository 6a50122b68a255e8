//! Which game a save belongs to, from its start to its end.

use super::{Header, Metadata, SaveId};
use std::fmt;

const TAG: u8 = 19;

/// Names a new game and every save that grew out of it, in any slot and on any device.
///
/// The saves that no store wrote, and those from before playthroughs had ids, share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlaythroughId(u64);

impl PlaythroughId {
    const UNNAMED: Self = Self(0);

    /// The first save's writer is random, so it serves as the id.
    pub(crate) fn starting_with(first: SaveId) -> Self {
        Self(first.writer)
    }

    pub(super) fn write_to(self, metadata: &mut Metadata) {
        metadata.set_later_number(TAG, (self != Self::UNNAMED).then_some(self.0));
    }
}

impl Header {
    /// The playthrough that the save belongs to.
    pub fn playthrough(&self) -> PlaythroughId {
        let number = self.metadata.later_number(TAG);
        number.map_or(PlaythroughId::UNNAMED, PlaythroughId)
    }
}

impl fmt::Display for PlaythroughId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
