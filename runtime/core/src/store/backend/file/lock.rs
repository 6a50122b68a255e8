//! The system's locks, which keep other writers out of a folder.
//!
//! A folder has two. The first release locks only the folder itself on Unix, so that lock stays.
//! NFS and SMB keep it on one machine and Windows lacks it, so a file in the folder is locked too.

use super::disk::LOCK_FILE;
use super::os::name_unsupported;
use super::writer::Stay;
use std::fs::{File, TryLockError};
use std::io::{Error, ErrorKind, Result};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A round fails only because another writer got ahead, so this many are never needed.
const MAX_ROUNDS: usize = 1000;

/// Stands in for a lock file that is missing or cannot be locked.
static THIS_PROCESS: Mutex<()> = Mutex::new(());

pub(super) struct Lock {
    handles: Vec<Handle>,
    _this_process: Option<MutexGuard<'static, ()>>,
}

struct Handle {
    file: File,
    path: PathBuf,
    is_folder: bool,
}

impl Lock {
    /// Waits for one lock at a time and holds no other meanwhile, so writers whose links lead into
    /// each other's folders cannot deadlock.
    pub(super) fn take(folders: &[(&Path, Stay)]) -> Result<Self> {
        let mut awaited = 0;
        for _ in 0..MAX_ROUNDS {
            match Self::round(folders, awaited)? {
                ControlFlow::Break(lock) => return Ok(lock),
                ControlFlow::Continue(busy) => awaited = busy,
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Err(Error::other("other writers keep it busy; try again later"))
    }

    /// Waits for the lock `awaited` and tries the others. Gives the first that is busy, if any is.
    fn round(folders: &[(&Path, Stay)], awaited: usize) -> Result<ControlFlow<Self, usize>> {
        let mut lock = Self {
            handles: Vec::new(),
            _this_process: None,
        };
        let mut lacks_a_file = false;
        for &(folder, stay) in folders {
            lock.add(open_folder(folder)?);
            let file = open_lock_file(folder, stay)?;
            lacks_a_file |= file.is_none();
            lock.add(file);
        }
        let count = lock.handles.len();
        for step in 0..count {
            let index = (awaited + step) % count;
            let handle = &lock.handles[index];
            let locked = match step {
                0 => wait_for(&handle.file),
                _ => match handle.file.try_lock() {
                    Ok(()) => Ok(()),
                    Err(TryLockError::WouldBlock) => return Ok(ControlFlow::Continue(index)),
                    Err(TryLockError::Error(error)) => Err(error),
                },
            };
            match locked.map_err(name_unsupported) {
                Err(_) if handle.is_folder => {}
                Err(error) if error.kind() == ErrorKind::Unsupported => lacks_a_file = true,
                locked => locked?,
            }
        }
        let enter = || THIS_PROCESS.lock().unwrap_or_else(PoisonError::into_inner);
        lock._this_process = lacks_a_file.then(enter);
        Ok(ControlFlow::Break(lock))
    }

    /// Two paths may lead to one folder or lock file, whose second lock would wait for its first.
    fn add(&mut self, handle: Option<Handle>) {
        let is_new = |new: &Handle| !self.handles.iter().any(|old| old.is_same(new));
        let new = handle.filter(is_new);
        self.handles.extend(new);
    }
}

impl Drop for Lock {
    /// Unlocks a file before its folder, so that the next writer of the folder finds both free.
    fn drop(&mut self) {
        for handle in self.handles.iter().rev() {
            // Closing the handle unlocks it too, so a failure does no harm.
            drop(handle.file.unlock());
        }
    }
}

impl Handle {
    fn is_same(&self, other: &Self) -> bool {
        #[cfg(unix)]
        if let (Ok(ours), Ok(theirs)) = (self.file.metadata(), other.file.metadata()) {
            use std::os::unix::fs::MetadataExt;
            return (ours.dev(), ours.ino()) == (theirs.dev(), theirs.ino());
        }
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        real(&self.path) == real(&other.path)
    }
}

fn open_folder(folder: &Path) -> Result<Option<Handle>> {
    if !cfg!(unix) {
        return Ok(None);
    }
    match File::open(folder) {
        // A folder can take new files without being readable.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
        file => Ok(Some(Handle {
            file: file?,
            path: folder.to_owned(),
            is_folder: true,
        })),
    }
}

/// The file is never deleted: a writer that waits for it would then hold a lock that no one sees.
fn open_lock_file(folder: &Path, stay: Stay) -> Result<Option<Handle>> {
    // On Unix the folder's lock is left. Neither a full disk nor another user's lock file may keep
    // a player from deleting or saving.
    let obstacles = [
        ErrorKind::NotFound,
        ErrorKind::PermissionDenied,
        ErrorKind::StorageFull,
        ErrorKind::QuotaExceeded,
    ];
    let path = folder.join(LOCK_FILE);
    let mut options = File::options();
    let options = options.write(true).create(stay == Stay::Resident);
    match options.truncate(false).open(&path) {
        Err(error) if stay == Stay::Guest && error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if cfg!(unix) && obstacles.contains(&error.kind()) => Ok(None),
        file => Ok(Some(Handle {
            file: file?,
            path,
            is_folder: false,
        })),
    }
}

fn wait_for(file: &File) -> Result<()> {
    loop {
        match file.lock() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            locked => return locked,
        }
    }
}
