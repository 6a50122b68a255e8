//! Saves as files in a folder. See `docs/durability.md`.

mod attendance;
mod disk;
mod files;
mod links;
mod lock;
mod os;
mod single;
#[cfg(test)]
mod tests;
mod writer;

use super::{Attendance, Backend, BackendFuture, Chunk, Condition, Rotation};
use crate::Result;
use files::Files;
use os::OsDisk;
use std::ops::Range;
use std::path::Path;

/// Keeps saves as files, and replaces each atomically and durably.
///
/// A write goes through a symbolic link, and a delete removes only the link. A link that leads
/// nowhere is listed, and is an [`Io`](crate::ErrorKind::Io) error to read or write.
///
/// Its operations do their work when first polled, so they block the thread that polls them.
#[derive(Clone, Debug)]
pub struct FileBackend(Files<OsDisk>);

impl FileBackend {
    /// Uses `folder`, which it creates if need be.
    ///
    /// # Errors
    ///
    /// If the folder cannot be created.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Files::open(OsDisk, folder.as_ref()).map(Self)
    }

    /// The folder, as an absolute path.
    pub fn folder(&self) -> &Path {
        self.0.root()
    }
}

impl Backend for FileBackend {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        self.0.read(key, range)
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        self.0.write(key, bytes, condition)
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        self.0.list(folder)
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        self.0.delete(key, condition)
    }

    fn link<'a>(&'a self, from: &'a str, to: &'a str) -> BackendFuture<'a, bool> {
        self.0.link(from, to)
    }

    fn can_rotate(&self) -> bool {
        self.0.can_rotate()
    }

    fn rotate<'a>(&'a self, rotation: Rotation<'a>) -> BackendFuture<'a, ()> {
        self.0.rotate(rotation)
    }

    fn has_exactly<'a>(&'a self, key: &'a str) -> BackendFuture<'a, bool> {
        self.0.has_exactly(key)
    }

    fn attend(&self, folder: &str) -> Option<Box<dyn Attendance>> {
        let folder = self.0.path(folder.trim_end_matches('/')).ok()?;
        let lock = (self.0).patiently(|| attendance::SharedLock::take(folder.clone()));
        Some(Box::new(lock.ok()?))
    }

    fn free_space(&self) -> BackendFuture<'_, Option<u64>> {
        self.0.free_space()
    }
}
