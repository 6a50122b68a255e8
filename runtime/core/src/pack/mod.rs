//! Packs: the files beside a slot that hold its tables' entries. See `docs/tables.md`.
//!
//! The core does not know what is in a pack. It knows which packs each save names, and so can
//! check, copy and reclaim them. `savegame-table` writes and reads their contents.

mod folder;
mod set;

pub use folder::PackFolder;
pub(crate) use folder::Upkeep;
pub use set::PackSet;

use crate::Error;

const EXTENSION: &str = ".pack";

/// What a header says of one pack. A pack is never changed, so this stands for its bytes.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pack {
    pub id: u64,
    pub(crate) checksum: u32,
    pub size: u64,
}

impl Pack {
    pub(crate) fn file_name(self) -> String {
        format!("{:016x}{:08x}{EXTENSION}", self.id, self.checksum)
    }

    /// A sync client's conflict copies and temporary files have other names, and are left alone.
    pub(crate) fn is_file_name(name: &str) -> bool {
        let stem = name.strip_suffix(EXTENSION).unwrap_or_default();
        stem.len() == 24 && stem.bytes().all(|it| it.is_ascii_hexdigit())
    }

    pub(crate) fn matches(self, bytes: &[u8]) -> bool {
        bytes.len() as u64 == self.size && crc32fast::hash(bytes) == self.checksum
    }

    /// Fails unless these are the pack's bytes.
    pub(crate) fn check(self, bytes: &[u8]) -> Result<(), Error> {
        match self.matches(bytes) {
            true => Ok(()),
            false => Err(self.damage("does not match its checksum")),
        }
    }

    pub(crate) fn cut_error(self) -> Error {
        self.damage("is cut").with_hint("let a sync finish")
    }

    fn damage(self, fault: &str) -> Error {
        Error::damaged(format!("the pack `{}` {fault}", self.file_name()))
    }
}

/// The error for a save whose packs are not all there, unless `lacked` is empty.
pub(crate) fn check_none_lacked(lacked: &[Pack]) -> Result<(), Error> {
    let Some(first) = lacked.first() else {
        return Ok(());
    };
    let size = (lacked.iter()).fold(0_u64, |sum, it| sum.saturating_add(it.size));
    let message = format!(
        "the save lacks {} of the packs that hold its tables, {size} bytes, such as `{}{}`",
        lacked.len(),
        folder::SUBFOLDER,
        first.file_name()
    );
    let hint = "let a sync finish, or copy the folder `packs` along with the file; \
        `export` gives one file that holds everything";
    Err(Error::damaged(message).with_hint(hint))
}
