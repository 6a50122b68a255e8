//! A value's saved state in memory, with its keys as they are.

use super::Ref;
use super::engine::{ActorKey, Linked};
use savegame_core::seam::{self, NO_LIMITS, Writer};
use savegame_core::{FromSave, Result, SaveGame};
use std::any::Any;
use std::cell::{Cell, RefCell};

thread_local! {
    /// A `Vec` of the keys of the memento that is being written or read.
    static KEYS: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
    static IS_IN_USE: Cell<bool> = const { Cell::new(false) };
    /// The buffer that the last small value was written to.
    static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// A larger buffer is not kept.
const SCRATCH_SIZE: usize = 4 << 10;
const INLINE_SIZE: usize = 22;

/// An engine makes a memento of each value that it restores, so a short one allocates nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Bytes {
    /// The length, and the bytes before zeros.
    Inline(u8, [u8; INLINE_SIZE]),
    Boxed(Box<[u8]>),
}

impl Bytes {
    #[inline]
    fn new(bytes: &[u8]) -> Self {
        let mut inline = [0; INLINE_SIZE];
        match inline.get_mut(..bytes.len()) {
            Some(start) => start.copy_from_slice(bytes),
            None => return Self::Boxed(bytes.into()),
        }
        Self::Inline(bytes.len() as u8, inline)
    }

    #[inline]
    fn as_slice(&self) -> &[u8] {
        match self {
            Self::Inline(length, bytes) => &bytes[..usize::from(*length)],
            Self::Boxed(bytes) => bytes,
        }
    }
}

/// What a save would hold of a value, for an engine that has to put it back later in the same run.
///
/// It needs no capture, because its links stay keys of type `K`. Read it as the type that made it.
///
/// ```
/// use savegame::SaveGame;
/// use savegame::world::{Link, engine::Memento};
///
/// #[derive(SaveGame)]
/// struct Hunter { arrows: u8, #[save(with = Link)] prey: Option<u64> }
///
/// let mut hunter = Hunter { arrows: 3, prey: Some(7) };
/// let before = Memento::<u64>::of(&hunter)?;
/// hunter = Hunter { arrows: 2, prey: None };
/// assert_ne!(Memento::of(&hunter)?, before);
/// before.stage()?(&mut hunter);
/// assert_eq!((hunter.arrows, hunter.prey), (3, Some(7)));
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memento<K> {
    bytes: Bytes,
    keys: Box<[K]>,
}

impl<K: ActorKey> Memento<K> {
    /// Saves a value.
    ///
    /// # Errors
    ///
    /// If it cannot be saved, or has keys of another type.
    pub fn of<T: SaveGame>(value: &T) -> Result<Self> {
        written(value, |bytes, keys| Self {
            bytes: Bytes::new(bytes),
            keys: keys.into(),
        })
    }

    /// Whether saving `value` would give this memento.
    pub fn is_of<T: SaveGame>(&self, value: &T) -> bool {
        let is_same =
            |bytes: &[u8], keys: Vec<K>| bytes == self.bytes.as_slice() && *keys == *self.keys;
        written(value, is_same).unwrap_or(false)
    }

    /// Builds the value anew.
    ///
    /// # Errors
    ///
    /// If `T` refuses it.
    pub fn build<T: FromSave>(&self) -> Result<T> {
        let decode = || seam::decode(self.bytes.as_slice(), &NO_LIMITS);
        lend(self.keys.to_vec(), decode).0
    }

    /// Gives the function that restores a value in place.
    ///
    /// # Errors
    ///
    /// If `T` refuses it.
    pub fn stage<T: SaveGame>(&self) -> Result<impl FnOnce(&mut T) + use<T, K>> {
        let stage = || seam::stage::<T>(self.bytes.as_slice(), &NO_LIMITS);
        lend(self.keys.to_vec(), stage).0
    }

    /// The keys in its links.
    pub fn keys_mut(&mut self) -> &mut [K] {
        &mut self.keys
    }
}

/// Shows the bytes and the keys of a value.
#[inline]
fn written<T: SaveGame, K: ActorKey, R>(
    value: &T,
    read: impl FnOnce(&[u8], Vec<K>) -> R,
) -> Result<R> {
    let mut out = Writer::new(&NO_LIMITS);
    out.bytes = SCRATCH.take();
    let (encoded, keys) = lend(Vec::new(), || seam::guard(|| value.encode(&mut out)));
    encoded.map_err(seam::in_root::<T>)?;
    let result = read(&out.bytes, keys);
    if out.bytes.capacity() <= SCRATCH_SIZE {
        out.bytes.clear();
        SCRATCH.set(std::mem::take(&mut out.bytes));
    }
    Ok(result)
}

/// `work` does not unwind, since the codec turns a panic into an error.
#[inline]
fn lend<K: ActorKey, R>(keys: Vec<K>, work: impl FnOnce() -> R) -> (R, Vec<K>) {
    // Most values have no keys, and then nothing is allocated.
    let keys = (!keys.is_empty()).then(|| Box::new(keys) as Box<dyn Any>);
    let outer = (KEYS.replace(keys), IS_IN_USE.replace(true));
    let result = work();
    IS_IN_USE.set(outer.1);
    let keys = KEYS.replace(outer.0).and_then(|it| it.downcast().ok());
    (result, keys.map_or(Vec::new(), |it| *it))
}

/// The number that stands for a key, if a memento with such keys is being written.
pub(super) fn refer_to<K: ActorKey>(key: K) -> Option<Ref> {
    IS_IN_USE.get().then_some(())?;
    KEYS.with_borrow_mut(|keys| {
        let keys = keys.get_or_insert_with(|| Box::new(Vec::<K>::with_capacity(1)));
        let keys = keys.downcast_mut::<Vec<K>>()?;
        keys.push(key);
        Some(Ref(keys.len() as u64))
    })
}

/// The key that a number stands for, if a memento is being read.
pub(super) fn follow<K: ActorKey>(reference: Ref) -> Option<Linked<K>> {
    let Some(index) = (reference.0 as usize).checked_sub(1) else {
        return IS_IN_USE.get().then_some(Linked::Dead(0));
    };
    KEYS.with_borrow(|keys| {
        let keys = keys.as_ref()?.downcast_ref::<Vec<K>>()?;
        keys.get(index).copied().map(Linked::Live)
    })
}
