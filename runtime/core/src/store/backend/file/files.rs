//! The order of calls that makes a write atomic, conditional and durable.

use super::attendance::ATTENDANCE_FILE;
use super::disk::{Disk, LOCK_FILE};
use super::links;
use super::writer::{FileWriter, Stay};
use crate::backend::{Backend, BackendFuture, Chunk, Condition, Revision, Rotation};
use crate::store::names::escape_for_apfs;
use crate::{Error, ErrorKind, Result};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind as Os};
use std::ops::Range;
use std::path::{self, Component, Path, PathBuf};
use std::time::Duration;

const TEMPORARY_PREFIX: &str = ".savegame-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// A revision covers this much of a file's start, where a save has its checksums. Size and time
/// are not enough: FAT's clock ticks every two seconds.
const REVISION_SPAN: u64 = 4096;
const MAX_NAME_LENGTH: usize = 255;
const WINDOWS_ACCESS_DENIED: i32 = 5;
const WINDOWS_SHARING_VIOLATION: i32 = 32;
const WINDOWS_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub(super) struct Files<D> {
    disk: D,
    root: PathBuf,
}

impl<D: Disk> Files<D> {
    pub(super) fn open(disk: D, root: &Path) -> Result<Self> {
        // The game may change its working folder later.
        let root = path::absolute(root).map_err(failed("find", root))?;
        let files = Self { disk, root };
        files.create_folders(&files.root)?;
        Ok(files)
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// Uses the folder of the absolute `path`, without creating it.
    pub(super) fn beside(disk: D, path: &Path) -> Self {
        let root = folder_of(path).to_owned();
        Self { disk, root }
    }

    pub(super) fn path(&self, key: &str) -> Result<PathBuf> {
        check_key(key)?;
        let (folder, name) = key.rsplit_once('/').unwrap_or(("", key));
        Ok(self.folder_path(folder).join(name))
    }

    /// A user's folder has one key for good, so only its name on the disk can be escaped for APFS.
    /// A folder that the first release made keeps its name.
    fn folder_path(&self, folder: &str) -> PathBuf {
        let mut path = self.root.clone();
        for part in folder.split_terminator('/') {
            let escaped = escape_for_apfs(part);
            let is_there = |name: &str| self.disk.is_folder(&path.join(name));
            let stays = escaped == part
                || escaped.len() > MAX_NAME_LENGTH
                || is_there(part) && !is_there(&escaped);
            path.push(if stays { part } else { &escaped });
        }
        path
    }

    fn read_path(&self, path: &Path, range: Range<u64>) -> Result<Option<Chunk>> {
        let chunk = match self.patiently(|| self.disk.open(path)) {
            Err(error) if error.kind() == Os::NotFound => {
                return links::check_absence(&self.disk, path).map(|()| None);
            }
            file => file.and_then(|file| self.read_open(file, range)),
        };
        chunk.map(Some).map_err(failed("read", path))
    }

    /// One handle for all of it: a rename meanwhile does not change what it reads.
    fn read_open(&self, mut file: D::File, range: Range<u64>) -> io::Result<Chunk> {
        let stat = self.disk.stat(&file)?;
        let head = self.disk.read(&mut file, 0..stat.size.min(REVISION_SPAN))?;
        let (modified, checksum) = (stat.modified.as_nanos(), crc32fast::hash(&head));
        let revision = Revision::new(format!("{}-{modified}-{checksum:08x}", stat.size));
        let end = range.end.min(stat.size);
        let start = range.start.min(end);
        let bytes = match end <= head.len() as u64 {
            true => head[start as usize..end as usize].to_vec(),
            false => self.disk.read(&mut file, start..end)?,
        };
        Ok(Chunk::new(bytes, stat.size, revision))
    }

    fn check(&self, path: &Path, condition: Condition<'_>) -> Result<()> {
        if condition == Condition::Any {
            return Ok(());
        }
        let current = self.read_path(path, 0..0)?;
        condition.check(current.as_ref().map(|chunk| &chunk.revision))
    }

    /// Locks the folders that a change to `path` touches.
    fn claim(&self, path: &Path, folders: &[(&Path, Stay)]) -> Result<D::Lock> {
        let lock = self.patiently(|| self.disk.lock(folders));
        let lock = lock.map_err(failed("lock the folder of", path))?;
        for (folder, _) in folders.iter().filter(|(_, stay)| *stay == Stay::Resident) {
            self.sweep(folder);
        }
        Ok(lock)
    }

    /// Writers hold the lock while they have a temporary file, so any seen under it is a leftover.
    fn sweep(&self, folder: &Path) {
        let names = self.disk.list(folder).unwrap_or_default();
        for name in names.iter().filter(|name| is_temporary(name)) {
            // One that stays only takes room, and the next write tries again.
            drop(self.disk.remove(&folder.join(name)));
        }
    }

    fn write_path(&self, path: &Path, bytes: &[u8], condition: Condition<'_>) -> Result<()> {
        let folder = folder_of(path);
        self.create_folders(folder)?;
        if !matches!(condition, Condition::At(_)) {
            self.sync_name(folder)?;
        }
        self.put(path, bytes, FileWriter::Store, |it| {
            self.check(it, condition)
        })
    }

    /// The one way that a file is written: through its links and under the locks, if `check`
    /// accepts what is there.
    pub(super) fn put(
        &self,
        path: &Path,
        bytes: &[u8],
        writer: FileWriter,
        check: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let [here, there] = writer.stays();
        loop {
            let target = links::follow(&self.disk, path)?;
            let mut folders = vec![(folder_of(path), here)];
            folders.extend((target != path).then(|| (folder_of(&target), there)));
            let _lock = self.claim(path, &folders)?;
            // The link may have been deleted or changed while we waited for the lock.
            if links::follow(&self.disk, path)? == target {
                check(&target)?;
                return self.replace(&target, bytes);
            }
        }
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let folder = folder_of(path);
        let temporary = temporary_beside(path);
        let replaced = self
            .write_new(&temporary, bytes)
            .map_err(failed("write", path));
        let replaced = replaced.and_then(|()| self.rename(&temporary, path));
        if replaced.is_err() {
            drop(self.disk.remove(&temporary));
        }
        replaced?;
        self.sync_folder(folder)
    }

    fn rename(&self, temporary: &Path, path: &Path) -> Result<()> {
        let renamed = self.patiently(|| self.disk.rename(temporary, path));
        renamed.map_err(failed("replace", path))
    }

    /// Gives `false` and changes nothing if the old file cannot be hard-linked as the backup.
    fn rotate_by_link(&self, rotation: Rotation<'_>) -> Result<bool> {
        let (path, backup) = (self.path(rotation.key)?, self.path(rotation.backup)?);
        let folder = folder_of(&path);
        if folder != folder_of(&backup) || !self.disk.is_folder(folder) {
            return Ok(false);
        }
        let _lock = self.claim(&path, &[(folder, Stay::Resident)])?;
        // A write goes through a symbolic link, and a rename would replace it.
        if self.disk.read_link(&path).is_some() || self.disk.read_link(&backup).is_some() {
            return Ok(false);
        }
        let (old, new) = (temporary_beside(&backup), temporary_beside(&path));
        let rotate = || {
            // Whoever put the old file there may not have synced it.
            let linked = (self.disk.hard_link(&path, &old))
                .and_then(|()| self.disk.sync_plainly(&self.disk.open_to_sync(&old)?));
            if linked.is_err() {
                return Ok(false);
            }
            // The backup changes only after the long write, which a full disk may fail.
            let written = self.write_new(&new, rotation.bytes);
            written.map_err(failed("write", &path))?;
            self.check(&old, Condition::At(rotation.old))?;
            self.check(&path, Condition::At(rotation.old))?;
            self.check(&backup, rotation.backup_condition)?;
            self.rename(&old, &backup)?;
            // A power cut must not keep the second rename alone, which would lose the old file.
            self.sync_folder(folder)?;
            self.rename(&new, &path).map(|()| true)
        };
        let rotated = rotate();
        // A rename leaves both names if the backup was this very file, as after a crash.
        for temporary in [old, new].iter().filter(|it| self.disk.is_file(it)) {
            drop(self.disk.remove(temporary));
        }
        match rotated {
            Ok(true) => self.sync_folder(folder).map(|()| true),
            other => other,
        }
    }

    fn write_new(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.disk.create(path)?;
        self.disk.write(&mut file, bytes)?;
        self.sync(&file)
    }

    /// Removes a link, never its target, which may be another store's only copy.
    fn delete_path(&self, path: &Path, condition: Condition<'_>) -> Result<()> {
        let _lock = match self.claim(path, &[(folder_of(path), Stay::Resident)]) {
            Err(error) if is_not_found(&error) => return condition.check(None),
            lock => lock?,
        };
        self.check(path, condition)?;
        match self.patiently(|| self.disk.remove(path)) {
            Err(error) if error.kind() != Os::NotFound => Err(failed("delete", path)(error)),
            _ => self.sync_folder(folder_of(path)),
        }
    }

    fn link_path(&self, from: &Path, to: &Path) -> Result<bool> {
        let refusals = [
            Os::AlreadyExists,
            Os::NotFound,
            Os::Unsupported,
            // Linux answers so for FAT, which has no hard links.
            Os::PermissionDenied,
            Os::CrossesDevices,
            Os::TooManyLinks,
        ];
        let folder = folder_of(to);
        self.create_folders(folder)?;
        self.sync_name(folder)?;
        let _lock = self.claim(to, &[(folder, Stay::Resident)])?;
        // A second name for a symbolic link would keep nothing, since a write goes through it.
        let file = links::follow(&self.disk, from)?;
        match self.patiently(|| self.disk.hard_link(&file, to)) {
            Ok(()) => self.sync_folder(folder).map(|()| true),
            Err(error) if refusals.contains(&error.kind()) => Ok(false),
            Err(error) => Err(failed("give a second name to", from)(error)),
        }
    }

    fn list_folder(&self, folder: &str) -> Result<Vec<String>> {
        let path = match folder.strip_suffix('/').unwrap_or(folder) {
            "" => self.root.clone(),
            folder => check_key(folder).map(|()| self.folder_path(folder))?,
        };
        let mut names = match self.disk.list(&path) {
            Err(error) if error.kind() == Os::NotFound => {
                links::check_absence(&self.disk, &path)?;
                Vec::new()
            }
            names => names.map_err(failed("list", &path))?,
        };
        names.retain(|name| !is_temporary(name) && name != LOCK_FILE && name != ATTENDANCE_FILE);
        Ok(names)
    }

    /// A folder's own name is made durable before anything is put in it, not right after it is
    /// made, because the process that makes it may not get that far.
    fn create_folders(&self, folder: &Path) -> Result<()> {
        let missing = folder.ancestors().take_while(|it| !self.disk.is_folder(it));
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            self.sync_name(folder_of(folder))?;
            match self.disk.create_folder(folder) {
                Err(_) if self.disk.is_folder(folder) => {}
                Err(error) => {
                    links::check_absence(&self.disk, folder)?;
                    return Err(failed("create the folder", folder)(error));
                }
                Ok(()) => {}
            }
        }
        Ok(())
    }

    fn sync(&self, file: &D::File) -> io::Result<()> {
        match self.disk.sync_fully(file) {
            Err(error) if error.kind() == Os::Unsupported => self.disk.sync_plainly(file),
            synced => synced,
        }
    }

    fn sync_name(&self, folder: &Path) -> Result<()> {
        folder.parent().map_or(Ok(()), |it| self.sync_folder(it))
    }

    /// Makes the names in a folder durable, where the system lets a program do that.
    fn sync_folder(&self, folder: &Path) -> Result<()> {
        let refusals = [
            Os::Unsupported,
            Os::PermissionDenied,
            Os::ReadOnlyFilesystem,
        ];
        match self.disk.open_to_sync(folder).and_then(|it| self.sync(&it)) {
            Err(error) if refusals.contains(&error.kind()) => Ok(()),
            Err(error) if self.is_in_use(&error) => Ok(()),
            synced => synced.map_err(failed("sync the folder", folder)),
        }
    }

    /// Virus scanners, indexers and sync clients open each new file, and Windows then denies it.
    pub(super) fn patiently<T>(&self, call: impl Fn() -> io::Result<T>) -> io::Result<T> {
        let mut left = WINDOWS_PATIENCE;
        let mut pause = Duration::from_millis(1);
        loop {
            match call() {
                Err(error) if self.is_in_use(&error) && !left.is_zero() => {
                    self.disk.pause(pause);
                    left -= pause;
                    pause = (pause * 2).min(Duration::from_millis(100)).min(left);
                }
                result => return result,
            }
        }
    }

    fn is_in_use(&self, error: &io::Error) -> bool {
        self.disk.is_windows() && is_denial_of_windows(error)
    }
}

impl<D: Disk> Backend for Files<D> {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        Box::pin(async move { self.read_path(&self.path(key)?, range) })
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move { self.write_path(&self.path(key)?, bytes, condition) })
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        Box::pin(async move { self.list_folder(folder) })
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        Box::pin(async move { self.delete_path(&self.path(key)?, condition) })
    }

    fn link<'a>(&'a self, from: &'a str, to: &'a str) -> BackendFuture<'a, bool> {
        Box::pin(async move { self.link_path(&self.path(from)?, &self.path(to)?) })
    }

    fn can_rotate(&self) -> bool {
        true
    }

    fn rotate<'a>(&'a self, rotation: Rotation<'a>) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            match self.rotate_by_link(rotation)? {
                true => Ok(()),
                false => rotation.by_copying(self).await,
            }
        })
    }

    fn has_exactly<'a>(&'a self, key: &'a str) -> BackendFuture<'a, bool> {
        Box::pin(async move { Ok(self.disk.is_spelled(&self.path(key)?)) })
    }

    fn free_space(&self) -> BackendFuture<'_, Option<u64>> {
        Box::pin(async move {
            let free = self.disk.free_space(&self.root);
            free.map_err(failed("measure", &self.root))
        })
    }
}

fn check_key(key: &str) -> Result<()> {
    let is_name = |part: &str| {
        let first = Path::new(part).components().next();
        matches!(first, Some(Component::Normal(name)) if name == part)
    };
    if key.split('/').all(is_name) {
        return Ok(());
    }
    let message = format!("the key {key:?} is not a path inside the folder");
    Err(Error::new(ErrorKind::BadName, message))
}

fn is_denial_of_windows(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error(),
        Some(WINDOWS_ACCESS_DENIED | WINDOWS_SHARING_VIOLATION)
    )
}

fn temporary_beside(path: &Path) -> PathBuf {
    let unique = RandomState::new().hash_one(path);
    folder_of(path).join(format!("{TEMPORARY_PREFIX}{unique:016x}{TEMPORARY_SUFFIX}"))
}

fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn is_not_found(error: &Error) -> bool {
    let cause = error
        .underlying()
        .and_then(|it| it.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == Os::NotFound)
}

pub(super) fn failed(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        let kind = match error.kind() {
            Os::StorageFull | Os::QuotaExceeded => ErrorKind::StorageFull,
            _ => ErrorKind::Io,
        };
        let is_denied = cfg!(windows) && is_denial_of_windows(&error);
        let error =
            Error::new(kind, format!("cannot {verb} {}", path.display())).with_source(error);
        match is_denied {
            true => {
                error.with_hint("close the program that has it open, or clear its read-only mark")
            }
            false => error,
        }
    }
}
