//! The files of a samples folder, and their names.

use super::Sampler;
use savegame_core::backend::FileBackend;
use savegame_core::inspect::Stamp;
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::{fs, io};

impl Sampler<'_> {
    /// The files whose names end so, in either case.
    pub(super) fn files(&self, ending: &str) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(self.folder);
        let entries = entries.and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let mut files: Vec<_> = match entries {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries.map_err(|cause| failed("list", self.folder, cause))?,
        };
        files.retain(|it| it.to_string_lossy().to_ascii_lowercase().ends_with(ending));
        files.sort();
        Ok(files)
    }

    /// Gives a file the bytes that `extend` makes of its own. All roots add to one file, and their
    /// tests may run at once, so it begins again if the file changes meanwhile.
    pub(super) fn extend_file(
        &mut self,
        name: &str,
        extend: impl Fn(Option<&[u8]>) -> Result<Vec<u8>>,
    ) -> Result<()> {
        fs::create_dir_all(self.folder).map_err(|cause| failed("create", self.folder, cause))?;
        let file = self.folder.join(name);
        loop {
            let old = match FileBackend::read_file(&file) {
                Err(error) if error.kind() == ErrorKind::Missing => None,
                old => Some(old?),
            };
            let new = extend(old.as_deref()).map_err(unreadable(&file))?;
            match FileBackend::replace_file(&file, old.as_deref(), &new) {
                Err(error) if error.kind() == ErrorKind::Conflict => {}
                replaced => break replaced?,
            }
        }
        self.summary.written.push(file);
        Ok(())
    }
}

/// With its id, so that two branches' files of one version number have different names.
pub(super) fn version_name(stamp: &Stamp) -> String {
    let id = stamp.version_id().map(|id| format!("-{id:08x}"));
    format!("v{}{}", stamp.version(), id.unwrap_or_default())
}

/// A name that every system takes, and that no other name gives.
pub(super) fn file_name(name: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    name.bytes().map(escape).collect()
}

pub(super) fn unreadable(file: &Path) -> impl Fn(Error) -> Error {
    move |cause| {
        let message = format!("{} cannot be read", file.display());
        Error::new(cause.kind(), message).with_source(cause.without_leading_dot())
    }
}

pub(super) fn failed(verb: &str, path: &Path, cause: io::Error) -> Error {
    let message = format!("cannot {verb} {}", path.display());
    Error::new(ErrorKind::Io, message).with_source(cause)
}
