//! Whether the game is in a state that a save may record.

use savegame_core::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Ready,
    /// A travel has left its map and entered none. Entering a map or restoring a save ends this.
    Stranded,
    /// A restore has changed the game and not finished. Only a whole restore ends this.
    Torn,
    /// As `Torn`, and the map is as its builder left it, so the next restore builds it anew.
    HalfBuilt,
}

impl Condition {
    /// Refuses while some actors are restored or built and others are not.
    pub fn check_whole(self) -> Result<()> {
        match self {
            Self::Stranded => Ok(()),
            _ => self.check_ready(),
        }
    }

    pub fn check_ready(self) -> Result<()> {
        let message = match self {
            Self::Ready => return Ok(()),
            Self::Stranded => {
                "a failed travel has left the game in no map; travel again, or restore a save"
            }
            Self::Torn | Self::HalfBuilt => {
                "the world is half restored; finish the restore, or restore a save again"
            }
        };
        Err(Error::new(ErrorKind::Conflict, message))
    }
}
