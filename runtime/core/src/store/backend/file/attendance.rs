//! Which programs are using a folder, as a lock that they share. It ends with the process.

use super::lock::Lock;
use super::writer::Stay;
use crate::backend::Attendance;
use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;

pub(super) const ATTENDANCE_FILE: &str = ".savegame.readers";

pub(super) struct SharedLock {
    file: File,
    folder: PathBuf,
}

impl SharedLock {
    /// Fails for a folder that is missing, cannot be written to or has no locks.
    pub(super) fn take(folder: PathBuf) -> io::Result<Self> {
        let mut options = File::options();
        let options = options.read(true).write(true).create(true).truncate(false);
        let file = options.open(folder.join(ATTENDANCE_FILE))?;
        file.lock_shared()?;
        Ok(Self { file, folder })
    }
}

impl Attendance for SharedLock {
    fn is_alone(&self) -> bool {
        // Asking lets go of our share for a moment, so no two programs may ask at once.
        let Ok(_turn) = Lock::take(&[(&self.folder, Stay::Resident)]) else {
            return false;
        };
        // Wine reports an error for an unlock that has worked, so only the lock's answer counts.
        drop(self.file.unlock());
        let asked = self.file.try_lock();
        drop(self.file.unlock());
        drop(self.file.lock_shared());
        !matches!(asked, Err(TryLockError::WouldBlock))
    }
}
