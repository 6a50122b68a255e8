//! Writes a save without losing the one that was there.

use super::slot;
use anyhow::{Result, bail};
use savegame::ErrorKind;
use savegame::backend::FileBackend;
use std::path::{Path, PathBuf};

/// Atomically replaces the file if it still holds `old`, and returns where `old` is kept.
pub fn replace(path: &Path, old: Option<&[u8]>, new: &[u8]) -> Result<Option<PathBuf>> {
    let kept = old.map(|old| keep(path, old)).transpose()?;
    match FileBackend::replace_file(path, old, new) {
        Ok(()) => Ok(kept),
        Err(error) if error.kind() == ErrorKind::Conflict => bail!(
            "{} changed meanwhile; close the game and try again",
            path.display()
        ),
        Err(error) => Err(error.into()),
    }
}

/// Keeps what `path` holds, under a name that a store lists as an earlier save and never prunes.
fn keep(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    // A store would not know a name that is built on that of a backup or a kept file.
    let own = slot::own_file_beside(path).unwrap_or_else(|| path.to_owned());
    let label = if slot::is_refused(path) {
        "refused-edit"
    } else {
        "edit"
    };
    let names = (1..u32::MAX).map(|it| own.with_added_extension(format!("{label}-{it}.kept")));
    for name in names.filter(|name| name.symlink_metadata().is_err()) {
        match FileBackend::replace_file(&name, None, bytes) {
            // Another command took the name first.
            Err(error) if error.kind() == ErrorKind::Conflict => {}
            written => return Ok(written.map(|()| name)?),
        }
    }
    bail!("{} has too many kept files; delete some", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_save_that_the_game_made_meanwhile_stays() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.sav");
        fs::write(&path, "newer").unwrap();
        assert!(replace(&path, Some(b"as read"), b"edited").is_err());
        assert_eq!(fs::read(&path).unwrap(), b"newer");
    }
}
