//! The real disk.

use super::disk::{Disk, Stat};
use super::lock::Lock;
use super::writer::Stay;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Result, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

#[derive(Clone, Copy, Debug)]
pub(super) struct OsDisk;

impl Disk for OsDisk {
    type File = File;
    type Lock = Lock;

    fn is_windows(&self) -> bool {
        cfg!(windows)
    }

    fn pause(&self, duration: Duration) {
        std::thread::sleep(duration);
    }

    fn open(&self, path: &Path) -> Result<File> {
        File::open(path)
    }

    fn stat(&self, file: &File) -> Result<Stat> {
        let metadata = file.metadata()?;
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        Ok(Stat {
            size: metadata.len(),
            modified: modified.duration_since(UNIX_EPOCH).unwrap_or_default(),
        })
    }

    fn read(&self, file: &mut File, range: Range<u64>) -> Result<Vec<u8>> {
        let length = range.end - range.start;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(length).unwrap_or(usize::MAX))?;
        file.seek(SeekFrom::Start(range.start))?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn create(&self, path: &Path) -> Result<File> {
        File::create_new(path)
    }

    fn write(&self, file: &mut File, bytes: &[u8]) -> Result<()> {
        file.write_all(bytes)
    }

    /// On macOS this is `F_FULLFSYNC`, which network and foreign file systems may lack.
    fn sync_fully(&self, file: &File) -> Result<()> {
        file.sync_all().map_err(name_unsupported)
    }

    fn sync_plainly(&self, file: &File) -> Result<()> {
        #[cfg(unix)]
        let synced = rustix::fs::fsync(file).map_err(io::Error::from);
        #[cfg(not(unix))]
        let synced = file.sync_data();
        synced.map_err(name_unsupported)
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        fs::rename(from, to)
    }

    fn hard_link(&self, from: &Path, to: &Path) -> Result<()> {
        fs::hard_link(from, to).map_err(name_unsupported)
    }

    fn remove(&self, path: &Path) -> Result<()> {
        fs::remove_file(path)
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        fs::read_link(path).ok()
    }

    fn real_path(&self, path: &Path) -> Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_spelled(&self, path: &Path) -> bool {
        let Some(name) = path.file_name().filter(|_| path.is_file()) else {
            return false;
        };
        let mut twins = [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter();
        let twin = twins
            .find(|it| it != name)
            .map(|it| path.with_file_name(it));
        let minds_case = twin.is_some_and(|it| it.try_exists().is_ok_and(|exists| !exists));
        // These systems give a real path as the disk spells it. Linux repeats what it was asked.
        let gives_spelling = cfg!(any(windows, target_os = "macos"));
        minds_case
            || gives_spelling
                && !path.is_symlink()
                && fs::canonicalize(path).is_ok_and(|real| real.file_name() == Some(name))
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn create_folder(&self, path: &Path) -> Result<()> {
        fs::create_dir(path)
    }

    fn open_to_sync(&self, path: &Path) -> Result<File> {
        let mut options = File::options();
        #[cfg(windows)]
        {
            const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
            use std::os::windows::fs::OpenOptionsExt;
            options.write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
        }
        options.read(true).open(path)
    }

    fn list(&self, folder: &Path) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let may_lead_to_a_file = || fs::metadata(entry.path()).map_or(true, |it| it.is_file());
            let is_file = entry
                .file_type()
                .is_ok_and(|kind| kind.is_file() || kind.is_symlink() && may_lead_to_a_file());
            if is_file && let Ok(name) = entry.file_name().into_string() {
                names.push(name);
            }
        }
        Ok(names)
    }

    fn lock(&self, folders: &[(&Path, Stay)]) -> Result<Lock> {
        Lock::take(folders)
    }

    #[cfg(unix)]
    fn free_space(&self, folder: &Path) -> Result<Option<u64>> {
        let volume = rustix::fs::statvfs(folder)?;
        Ok(Some(volume.f_bavail.saturating_mul(volume.f_frsize)))
    }

    #[cfg(windows)]
    fn free_space(&self, folder: &Path) -> Result<Option<u64>> {
        fs4::available_space(folder).map(Some)
    }

    #[cfg(not(any(unix, windows)))]
    fn free_space(&self, _: &Path) -> Result<Option<u64>> {
        Ok(None)
    }
}

/// Systems have several ways to say that a file system lacks a call.
pub(super) fn name_unsupported(error: io::Error) -> io::Error {
    #[cfg(unix)]
    let codes = {
        use rustix::io::Errno;
        [Errno::NOTSUP, Errno::NOTTY, Errno::INVAL, Errno::NOLCK].map(Errno::raw_os_error)
    };
    // ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
    #[cfg(not(unix))]
    let codes = [1, 50];
    match error.raw_os_error() {
        Some(code) if codes.contains(&code) => io::Error::new(ErrorKind::Unsupported, error),
        _ => error,
    }
}
