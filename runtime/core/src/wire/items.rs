//! Runs of values, for every collection and adapter.

use super::{Reader, Writer, memory};
use crate::path::Segment;
use crate::{Error, ErrorKind, Result};

/// Longer arrays are decoded on the heap, because each move of one would take its size in stack.
const MAX_ARRAY_BYTES_ON_STACK: usize = 512;

#[inline]
pub(super) fn encode<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut Writer,
    encode: impl Fn(T, &mut Writer) -> Result<()>,
) -> Result<()> {
    encode_at(items, out, Segment::Index, encode)
}

/// [`encode`] without iterators, which a debug build would compile for each type of item.
#[inline]
pub(super) fn encode_slice<T>(
    items: &[T],
    out: &mut Writer,
    encode: impl Fn(&T, &mut Writer) -> Result<()>,
) -> Result<()> {
    let mut index = 0;
    while index < items.len() {
        if let Err(error) = encode(&items[index], out) {
            return Err(error.at(Segment::Index(index)));
        }
        index += 1;
    }
    Ok(())
}

/// Writes a map's or a set's length and entries.
#[inline]
pub(super) fn encode_entries<T>(
    entries: impl ExactSizeIterator<Item = T>,
    out: &mut Writer,
    encode: impl Fn(T, &mut Writer) -> Result<()>,
) -> Result<()> {
    out.collection(entries.len(), |out| {
        encode_at(entries, out, Segment::Entry, encode)
    })
}

#[inline]
fn encode_at<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut Writer,
    segment: fn(usize) -> Segment<'static>,
    encode: impl Fn(T, &mut Writer) -> Result<()>,
) -> Result<()> {
    for (index, item) in items.into_iter().enumerate() {
        if let Err(error) = encode(item, out) {
            return Err(error.at(segment(index)));
        }
    }
    Ok(())
}

#[inline]
pub(super) fn decode_vec<'a, T>(
    input: &mut Reader<'a>,
    length: usize,
    decode: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let capacity = input.capacity(length, size_of::<T>());
    memory::check::<T>(capacity)?;
    let mut items = Vec::with_capacity(capacity);
    for index in 0..length {
        memory::make_room(&mut items)?;
        match decode(input) {
            Ok(item) => items.push(item),
            Err(error) => return Err(error.at(Segment::Index(index))),
        }
    }
    Ok(items)
}

/// Reads a map or a set. `insert` reads one entry, and says whether its key was new.
#[inline]
pub(super) fn decode_entries<'a, Entry, C>(
    input: &mut Reader<'a>,
    with_capacity: impl FnOnce(usize) -> C,
    insert: impl Fn(&mut C, &mut Reader<'a>) -> Result<bool>,
) -> Result<C> {
    input.collection(|input, length| {
        let capacity = input.capacity(length, size_of::<Entry>());
        // A hash table has up to this many buckets, and a tree about as much spare room.
        memory::check::<(Entry, u8)>((capacity + capacity / 7).next_power_of_two())?;
        let mut entries = with_capacity(capacity);
        for index in 0..length {
            match insert(&mut entries, input) {
                Ok(true) => {}
                Ok(false) => return Err(repeated_key(index)),
                Err(error) => return Err(error.at(Segment::Entry(index))),
            }
        }
        Ok(entries)
    })
}

#[cold]
pub(super) fn repeated_key(index: usize) -> Error {
    let message = "the key equals an earlier one, so one of the two entries would be lost";
    Error::new(ErrorKind::Invalid, message).at(Segment::Entry(index))
}

#[inline]
pub(super) fn decode_array<'a, T, const N: usize>(
    input: &mut Reader<'a>,
    decode: impl Fn(&mut Reader<'a>) -> Result<T>,
    decode_vec: impl Fn(&mut Reader<'a>, usize) -> Result<Vec<T>>,
) -> Result<[T; N]> {
    if size_of::<[T; N]>() > MAX_ARRAY_BYTES_ON_STACK {
        return Ok(*boxed_array(decode_vec(input, N)?));
    }
    decode_small_array(input, decode)
}

/// On its own, because a debug build reserves the stack for a branch that is never taken.
#[inline]
fn decode_small_array<'a, T, const N: usize>(
    input: &mut Reader<'a>,
    decode: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<[T; N]> {
    let mut items = [const { None }; N];
    for (index, item) in items.iter_mut().enumerate() {
        match decode(input) {
            Ok(value) => *item = Some(value),
            Err(error) => return Err(error.at(Segment::Index(index))),
        }
    }
    Ok(items.map(|item| item.expect("the loop filled every item")))
}

pub(super) fn boxed_array<T, const N: usize>(items: Vec<T>) -> Box<[T; N]> {
    let array = items.into_boxed_slice().try_into().ok();
    array.expect("callers decode exactly N items")
}
