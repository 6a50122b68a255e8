//! One file by its path, for settings and tools. It is written as a save is, under the same locks.

use super::FileBackend;
use super::files::{Files, failed};
use super::links;
use super::os::OsDisk;
use super::writer::FileWriter;
use crate::{Error, ErrorKind, Result};
use std::path::{self, Path};
use std::{fs, io};

impl FileBackend {
    /// Replaces any one file, whatever it holds, for tools.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. It is then all old or all new.
    #[doc(hidden)]
    pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        write(path.as_ref(), bytes, FileWriter::Tool, |_| Ok(()))
    }

    /// Replaces a file that still holds `old`, or creates one if that is `None`, for tools.
    ///
    /// # Errors
    ///
    /// [`Conflict`](ErrorKind::Conflict) if the file is otherwise, or as
    /// [`write_file`](Self::write_file).
    #[doc(hidden)]
    pub fn replace_file(path: impl AsRef<Path>, old: Option<&[u8]>, new: &[u8]) -> Result<()> {
        write(path.as_ref(), new, FileWriter::Tool, |it| {
            check_holds(it, old)
        })
    }

    /// As [`replace_file`](Self::replace_file), in a folder that is the game's own.
    pub(crate) fn replace_settings(path: &Path, old: Option<&[u8]>, new: &[u8]) -> Result<()> {
        if let Some(folder) = path.parent().filter(|it| !it.as_os_str().is_empty()) {
            Self::open(folder)?;
        }
        write(path, new, FileWriter::Settings, |it| check_holds(it, old))
    }

    pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
        fs::read(path).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                links::check_absence(&OsDisk, path)?;
                Err(failed("read", path)(error).with_kind(ErrorKind::Missing))
            }
            _ => Err(failed("read", path)(error)),
        })
    }
}

fn write(
    path: &Path,
    bytes: &[u8],
    writer: FileWriter,
    check: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let path = path::absolute(path).map_err(failed("find", path))?;
    Files::beside(OsDisk, &path).put(&path, bytes, writer, check)
}

/// Compares every byte. A revision covers only a file's start, which is enough for saves alone.
fn check_holds(path: &Path, expected: Option<&[u8]>) -> Result<()> {
    let found = match FileBackend::read_file(path) {
        Err(error) if error.kind() == ErrorKind::Missing => None,
        found => Some(found?),
    };
    if found.as_deref() == expected {
        return Ok(());
    }
    let message = format!("{} has changed since it was read", path.display());
    Err(Error::new(ErrorKind::Conflict, message).with_hint("try again"))
}
