//! The order of saves, which holds when the clock does not. See `docs/format.md`.

use super::{Header, Metadata};
use std::time::{SystemTime, UNIX_EPOCH};

const RANK: u8 = 15;
const STANDING: u8 = 21;

/// Orders saves by age: microseconds since 1970, but above that of every earlier save, even
/// after the clock was set back.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u64);

impl Rank {
    pub const LOWEST: Self = Self(0);

    pub fn at(time: SystemTime) -> Self {
        let since_1970 = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(since_1970.as_micros().try_into().unwrap_or(u64::MAX))
    }

    /// A plain store writes only the time, or a new time beside the old rank.
    pub fn of(header: Option<&Header>) -> Self {
        let Some(metadata) = header.map(Header::metadata) else {
            return Self::default();
        };
        let written = metadata.later_number(RANK).map(Self);
        written.max(metadata.time.map(Self::at)).unwrap_or_default()
    }

    /// Where "continue" ranks a save. It is lower for a stand-in for a save that did not load.
    pub fn standing_of(header: Option<&Header>) -> Self {
        Self::of_stand_in(header).unwrap_or_else(|| Self::of(header))
    }

    pub fn of_stand_in(header: Option<&Header>) -> Option<Self> {
        header?.metadata().later_number(STANDING).map(Self)
    }

    pub fn plus(self, steps: u64) -> Self {
        Self(self.0.saturating_add(steps))
    }

    pub fn write_to(self, metadata: &mut Metadata, standing: Option<Self>) {
        metadata.set_later_number(RANK, Some(self.0));
        metadata.set_later_number(STANDING, standing.map(|it| it.0));
    }
}
