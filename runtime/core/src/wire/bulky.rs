//! Values that are too large to pass through the stack at each level of a load.
//!
//! A function's frame has room for every copy of a value that it moves, a dozen in a debug build,
//! for as long as the values inside are read. So a bulky value's parts are read into boxes, and a
//! function that calls no other decoder puts them together.

use super::adapter::Adapter;
use super::{FromSave, Reader, memory};
use crate::path::Segment;
use crate::{__attempt as attempt, Result};

/// Smaller values always take the direct way, and the other is not compiled for them.
const MIN_BYTES: usize = 128;
/// A value is bulky if one of its size at each level so far would come to more than this.
const MAX_BYTES_IN_FRAMES: usize = 8 << 10;

/// Whether a `T` is bulky at any depth.
pub const fn can_be_bulky<T>() -> bool {
    size_of::<T>() > MIN_BYTES
}

/// Builds a value from its parts, in a frame that is gone before the next value is read.
#[inline(never)]
pub fn assemble<T>(build: impl FnOnce() -> T) -> Box<T> {
    Box::new(build())
}

#[inline(never)]
fn apart<R>(work: impl FnOnce() -> R) -> R {
    work()
}

impl<'a> Reader<'a> {
    /// Whether a `T` is to be read in parts here.
    #[inline]
    pub fn is_bulky<T>(&self) -> bool {
        size_of::<T>().saturating_mul(self.budget.depth() + 1) > MAX_BYTES_IN_FRAMES
    }

    /// Reads a value that is not bulky into a box.
    #[inline(never)]
    pub fn boxed<T>(&mut self, decode: fn(&mut Self) -> Result<T>) -> Result<Box<T>> {
        decode(self).map(Box::new)
    }

    /// Reads one field of a bulky value.
    pub fn part<T: FromSave>(&mut self, name: &str) -> Result<Box<T>> {
        T::decode_boxed(self).map_err(|error| error.at(Segment::Field(name)))
    }

    /// Reads one field of a bulky value through an adapter.
    pub fn part_with<A: Adapter<T>, T>(&mut self, name: &str) -> Result<Box<T>> {
        A::decode_boxed(self).map_err(|error| error.at(Segment::Field(name)))
    }

    /// Reads a value and hands it to `take`, for a collection.
    #[inline(always)]
    pub(super) fn item<T, R>(
        &mut self,
        decode: impl FnOnce(&mut Self) -> Result<T>,
        decode_boxed: impl FnOnce(&mut Self) -> Result<Box<T>>,
        take: impl FnOnce(T) -> R,
    ) -> Result<R> {
        if const { !can_be_bulky::<T>() } {
            return direct(self, decode, take);
        }
        if !self.is_bulky::<T>() {
            return apart(|| direct(self, decode, take));
        }
        let item = attempt!(decode_boxed(self));
        Ok(apart(move || take(*item)))
    }

    /// Reads `length` items that [can be bulky](can_be_bulky).
    pub(super) fn large_items<T>(
        &mut self,
        length: usize,
        decode: impl Fn(&mut Self) -> Result<T>,
        decode_boxed: impl Fn(&mut Self) -> Result<Box<T>>,
    ) -> Result<Vec<T>> {
        let capacity = self.capacity(length, size_of::<T>());
        memory::check::<T>(capacity)?;
        let mut items = Vec::with_capacity(capacity);
        for index in 0..length {
            memory::make_room(&mut items)?;
            let read = self.item(&decode, &decode_boxed, |item| items.push(item));
            read.map_err(|error| error.at(Segment::Index(index)))?;
        }
        Ok(items)
    }
}

#[inline]
fn direct<'a, T, R>(
    input: &mut Reader<'a>,
    decode: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    take: impl FnOnce(T) -> R,
) -> Result<R> {
    Ok(take(attempt!(decode(input))))
}
