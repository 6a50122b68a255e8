//! Where a store keeps its bytes.
//!
//! Implement [`Backend`] to save to a console's storage or a service of your own, and check it
//! with `savegame::testing::check_backend`.

mod file;
mod memory;

pub use file::FileBackend;
pub use memory::MemoryBackend;

use crate::{Error, ErrorKind, Result};
use std::ops::Range;
use std::pin::Pin;

/// Named byte strings, with four operations that need no async runtime.
///
/// A key is a path with `/` between its parts, such as `users/alice/Slot 1.sav`. A store only
/// makes keys that are valid file names on every system. Backups, checksums and names are the
/// store's business, not the backend's.
///
/// An operation fails with [`StorageFull`](ErrorKind::StorageFull) when there is no room, with
/// [`Conflict`](ErrorKind::Conflict) when its condition does not hold, and otherwise with
/// [`Io`](ErrorKind::Io).
///
/// A later release adds only methods that have a default.
pub trait Backend: MaybeSync + 'static {
    /// Reads the part of `range` that an object has, which may be nothing. Gives `None` if there
    /// is no such object.
    ///
    /// The bytes, the size and the revision are all from one write.
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>>;

    /// Replaces a whole object, if `condition` holds at that very moment.
    ///
    /// Whatever happens, the object is then all old or all new. Success means that it is durable.
    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()>;

    /// Names the objects directly in `folder`, in any order and without the folder's part.
    ///
    /// The top folder is `""`, and any other ends with `/`. One that does not exist is empty.
    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>>;

    /// Removes an object, if `condition` holds. Under [`Condition::Any`], it need not exist.
    ///
    /// The check and the removal should be one step. A backend that checks just before can lose a
    /// save that races a rename. On a service without conditional deletes, write a marker under the
    /// condition instead, and treat it as no object from then on.
    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()>;

    /// Gives the object `from` the second name `to`, durably and without reading its bytes. A
    /// store keeps an object that it cannot read in this way.
    ///
    /// A later write or delete under one name leaves the other as it is. Gives `false` and changes
    /// nothing if `to` exists, if `from` does not, or if the backend cannot do this, which is the
    /// default.
    fn link<'a>(&'a self, from: &'a str, to: &'a str) -> BackendFuture<'a, bool> {
        let _ = (from, to);
        Box::pin(async { Ok(false) })
    }

    /// Whether [`rotate`](Self::rotate) usually gets by without reading the old object. A store
    /// calls it only then, and otherwise writes the backup from the bytes that it has read.
    fn can_rotate(&self) -> bool {
        false
    }

    /// Replaces an object, and makes the old one its backup, if both conditions hold.
    ///
    /// Whatever happens, each of the two is then all old or all new. Success means that both are
    /// durable. The default reads the old object and writes twice.
    fn rotate<'a>(&'a self, rotation: Rotation<'a>) -> BackendFuture<'a, ()> {
        Box::pin(rotation.by_copying(self))
    }

    /// Whether [`list`](Self::list) would name `key` in just this spelling, which spares a load the
    /// listing. Gives `false` if only a listing can tell, which is the default.
    fn has_exactly<'a>(&'a self, key: &'a str) -> BackendFuture<'a, bool> {
        let _ = key;
        Box::pin(async { Ok(false) })
    }

    /// Tells other programs that this one reads objects in `folder`, until the result is dropped.
    /// A store deletes no pack of a table while another program attends. Gives `None` if programs
    /// cannot see each other, which is the default.
    fn attend(&self, folder: &str) -> Option<Box<dyn Attendance>> {
        let _ = folder;
        None
    }

    /// How many more bytes there is room for, if that can be known.
    fn free_space(&self) -> BackendFuture<'_, Option<u64>> {
        Box::pin(async { Ok(None) })
    }
}

/// A program's [attendance](Backend::attend) at a folder, such as a shared lock.
pub trait Attendance: Send + Sync {
    /// Whether no one else attends.
    fn is_alone(&self) -> bool;
}

/// A [`Backend`]'s operation: `Box::pin(async move { .. })`. It is `Send`, except on wasm.
#[cfg(not(target_family = "wasm"))]
pub type BackendFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;
/// A [`Backend`]'s operation: `Box::pin(async move { .. })`. It is `Send`, except on wasm.
#[cfg(target_family = "wasm")]
pub type BackendFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// `Send + Sync`, except on wasm, where a browser's handles are neither.
#[cfg(not(target_family = "wasm"))]
pub trait MaybeSync: Send + Sync {}
#[cfg(not(target_family = "wasm"))]
impl<T: Send + Sync + ?Sized> MaybeSync for T {}
/// `Send + Sync`, except on wasm, where a browser's handles are neither.
#[cfg(target_family = "wasm")]
pub trait MaybeSync {}
#[cfg(target_family = "wasm")]
impl<T: ?Sized> MaybeSync for T {}

/// What a [read](Backend::read) gives.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk {
    /// The bytes in the range.
    pub bytes: Vec<u8>,
    /// The size of the whole object.
    pub size: u64,
    /// The state of the whole object.
    pub revision: Revision,
}

impl Chunk {
    /// Makes a chunk of an object that has `size` bytes in all.
    pub fn new(bytes: Vec<u8>, size: u64, revision: Revision) -> Self {
        Self {
            bytes,
            size,
            revision,
        }
    }
}

/// What a [rotation](Backend::rotate) is asked to do.
#[derive(Clone, Copy, Debug)]
pub struct Rotation<'a> {
    /// The object to replace.
    pub key: &'a str,
    /// Its new bytes.
    pub bytes: &'a [u8],
    /// The revision that it has to be at.
    pub old: &'a Revision,
    /// The object that gets its old bytes.
    pub backup: &'a str,
    /// What the backup has to be.
    pub backup_condition: Condition<'a>,
}

impl Rotation<'_> {
    async fn by_copying(self, backend: &(impl Backend + ?Sized)) -> Result<()> {
        let unchanged = Condition::At(self.old);
        let old = backend.read(self.key, 0..u64::MAX).await?;
        unchanged.check(old.as_ref().map(|it| &it.revision))?;
        if let Some(old) = old {
            (backend.write(self.backup, &old.bytes, self.backup_condition)).await?;
        }
        backend.write(self.key, self.bytes, unchanged).await
    }
}

/// A token that changes whenever an object's bytes do, such as an ETag or a counter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Revision(String);

impl Revision {
    /// Wraps a token, which only its backend has to understand.
    pub fn new(token: impl Into<String>) -> Self {
        Self(token.into())
    }

    /// The token.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What an object has to be for a write or a delete to go ahead.
///
/// It never gains a variant, since a backend has to honour every one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition<'a> {
    /// Anything, or not there.
    Any,
    /// Not there.
    Absent,
    /// There, at this revision.
    At(&'a Revision),
}

impl<'a> Condition<'a> {
    /// Compares with the object's `current` revision, for a backend that has to do so itself.
    ///
    /// # Errors
    ///
    /// [`Conflict`](ErrorKind::Conflict) if the condition does not hold.
    pub fn check(self, current: Option<&Revision>) -> Result<()> {
        if self == Self::Any || self == Condition::still(current) {
            return Ok(());
        }
        let message = "someone else changed it first";
        Err(Error::new(ErrorKind::Conflict, message).with_hint("read it again"))
    }

    /// That an object is still as a read found it.
    pub(crate) fn still(found: Option<&'a Revision>) -> Self {
        found.map_or(Self::Absent, Self::At)
    }
}
