//! The calls that the file backend makes, so that tests can put a simulated disk under it.

use super::writer::Stay;
use std::io::Result;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(super) trait Disk: Send + Sync + 'static {
    type File;
    type Lock;

    /// Whether errors 5 and 32 mean that another program has the file open for a moment.
    fn is_windows(&self) -> bool;
    fn pause(&self, duration: Duration);

    fn open(&self, path: &Path) -> Result<Self::File>;
    fn stat(&self, file: &Self::File) -> Result<Stat>;
    /// Stops early at the end of the file.
    fn read(&self, file: &mut Self::File, range: Range<u64>) -> Result<Vec<u8>>;

    /// Fails if the file exists.
    fn create(&self, path: &Path) -> Result<Self::File>;
    fn write(&self, file: &mut Self::File, bytes: &[u8]) -> Result<()>;
    /// The strongest sync, which some file systems answer with `Unsupported`.
    fn sync_fully(&self, file: &Self::File) -> Result<()>;
    fn sync_plainly(&self, file: &Self::File) -> Result<()>;

    fn rename(&self, from: &Path, to: &Path) -> Result<()>;
    /// Fails if `to` exists.
    fn hard_link(&self, from: &Path, to: &Path) -> Result<()>;
    fn remove(&self, path: &Path) -> Result<()>;

    /// What a symbolic link says, if `path` is one.
    fn read_link(&self, path: &Path) -> Option<PathBuf>;
    /// The path with every link in it followed.
    fn real_path(&self, path: &Path) -> Result<PathBuf>;
    fn is_file(&self, path: &Path) -> bool;
    /// Whether a file surely has this name, and not one that differs by case.
    fn is_spelled(&self, path: &Path) -> bool;

    fn is_folder(&self, path: &Path) -> bool;
    fn create_folder(&self, path: &Path) -> Result<()>;
    /// Opens a folder or a file for a sync.
    fn open_to_sync(&self, path: &Path) -> Result<Self::File>;
    /// The names of the files and of the links that lead nowhere, but not of the folders.
    fn list(&self, folder: &Path) -> Result<Vec<String>>;
    /// Keeps other threads and processes out, until it is dropped or the process dies.
    fn lock(&self, folders: &[(&Path, Stay)]) -> Result<Self::Lock>;
    fn free_space(&self, folder: &Path) -> Result<Option<u64>>;
}

pub(super) struct Stat {
    pub(super) size: u64,
    /// Since 1970, or zero if the system does not say.
    pub(super) modified: Duration,
}

/// The file in a folder that writers lock, as well as the folder itself.
pub(super) const LOCK_FILE: &str = ".savegame.lock";
