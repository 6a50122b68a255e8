//! Symbolic links, which a player makes to keep a file in a synced folder or on another drive.

use super::disk::Disk;
use super::files::failed;
use crate::{Error, ErrorKind, Result};
use std::io::ErrorKind as Os;
use std::path::{Path, PathBuf};

/// The file that a write to `path` replaces: `path` itself, or where its links end.
pub(super) fn follow(disk: &impl Disk, path: &Path) -> Result<PathBuf> {
    let Some(target) = disk.read_link(path) else {
        return Ok(path.to_owned());
    };
    match disk.real_path(path) {
        Ok(real) if disk.is_file(&real) => Ok(real),
        // A rename would replace a device such as `/dev/null`.
        Ok(_) => Err(broken(path, &target, "is not a file").with_hint("delete the link")),
        Err(error) if error.kind() == Os::NotFound => Err(dangling(path, &target)),
        Err(error) => Err(failed("follow the link", path)(error)),
    }
}

/// Fails if a link is the reason that `path` was not found. Its drive may only be unplugged, and
/// a file that counted as missing would start a new game.
pub(super) fn check_absence(disk: &impl Disk, path: &Path) -> Result<()> {
    let mut unreached = path.ancestors().take_while(|it| !disk.is_folder(it));
    let error = unreached.find_map(|it| Some(dangling(it, &disk.read_link(it)?)));
    error.map_or(Ok(()), Err)
}

fn dangling(link: &Path, target: &Path) -> Error {
    let hint = "connect its drive or put it back, or delete the link to start anew";
    broken(link, target, "is not there").with_hint(hint)
}

fn broken(link: &Path, target: &Path, fault: &str) -> Error {
    let (link, target) = (link.display(), target.display());
    let message = format!("{link} is a link to {target}, which {fault}");
    Error::new(ErrorKind::Io, message)
}
