//! Writes a save without losing the one that was there, and tells a slot's files apart.

use crate::save::refused;
use crate::{Save, Writing};
use savegame::__private::names::{main_of, slot_of};
use savegame::backend::FileBackend;
use savegame::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

/// Atomically replaces the file if it still holds `old`, and returns where `old` is kept.
///
/// # Errors
///
/// [`Conflict`](ErrorKind::Conflict) if the file has changed, or is there although `old` is `None`.
pub fn replace(path: &Path, old: Option<&[u8]>, new: &[u8]) -> Result<Option<PathBuf>> {
    let conflict = || {
        let message = format!("{} changed meanwhile", path.display());
        Error::new(ErrorKind::Conflict, message).with_hint("close the game and try again")
    };
    // The write checks again under its lock. This check spares a refused one its kept file.
    if std::fs::read(path).is_ok_and(|now| Some(&now[..]) != old) {
        return Err(conflict());
    }
    let kept = old.map(|old| keep(path, old)).transpose()?;
    match FileBackend::replace_file(path, old, new) {
        Err(error) if error.kind() == ErrorKind::Conflict => Err(conflict()),
        written => written.map(|()| kept),
    }
}

/// Writes a file that is not there yet.
///
/// # Errors
///
/// [`NameTaken`](ErrorKind::NameTaken) if it is.
pub fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    match FileBackend::replace_file(path, None, bytes) {
        Err(error) if error.kind() == ErrorKind::Conflict => {
            let message = format!("{} is already there", path.display());
            Err(Error::new(ErrorKind::NameTaken, message).with_hint("choose another name"))
        }
        written => written,
    }
}

impl Save {
    /// Writes the edits over the file that was opened, whose bytes are `file`, and brings those up
    /// to date. It returns where the previous file is kept.
    ///
    /// # Errors
    ///
    /// As [`replace`], and for a save that may be written only [as a copy](Writing::AsCopy).
    pub fn write_over(&mut self, path: &Path, file: &mut Vec<u8>) -> Result<Option<PathBuf>> {
        if self.writing() == Writing::AsCopy {
            return Err(refused("this save can only be written as a copy".into()));
        }
        let (document, options) = self.to_document()?;
        let new = crate::tables::bytes_to_replace(&document, path, file, &options)?;
        let kept = replace(path, Some(file), &new)?;
        *file = new;
        self.note_written(path, file)?;
        Ok(kept)
    }
}

/// Keeps what `path` holds, under a name that a store lists as an earlier save and never prunes.
fn keep(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    // A store would not know a name that is built on that of a backup or a kept file.
    let own = own_file_beside(path).unwrap_or_else(|| path.to_owned());
    let label = if is_refused(path) {
        "refused-edit"
    } else {
        "edit"
    };
    let names = (1..u32::MAX).map(|it| own.with_added_extension(format!("{label}-{it}.kept")));
    for name in names.filter(|name| name.symlink_metadata().is_err()) {
        match FileBackend::replace_file(&name, None, bytes) {
            // Another command took the name first.
            Err(error) if error.kind() == ErrorKind::Conflict => {}
            written => return written.map(|()| name),
        }
    }
    Err(refused(format!(
        "{} has too many kept files; delete some",
        path.display()
    )))
}

/// The name of the slot's own file, from that of a file beside it. See `docs/store.md`.
pub fn owner(file: &str) -> Option<&str> {
    main_of(file).filter(|own| slot_of(own).is_some())
}

/// The name of the slot that has this file, as its own or as an earlier save.
pub fn slot(file: &str) -> Option<String> {
    slot_of(owner(file).unwrap_or(file))
}

/// The slot's own file, if `path` is a backup, a kept file or a damaged one.
pub fn own_file_beside(path: &Path) -> Option<PathBuf> {
    Some(path.with_file_name(owner(path.file_name()?.to_str()?)?))
}

/// Whether the store set this file aside as a state that would not load, or an edit kept it as one.
pub fn is_refused(path: &Path) -> bool {
    let name = path.file_name().and_then(|it| it.to_str());
    let suffix = name.and_then(|name| name.strip_prefix(owner(name)?));
    suffix.is_some_and(|it| it.contains("refused-"))
}
