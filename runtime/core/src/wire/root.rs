//! A whole payload to and from its root type.

use super::described::Descriptions;
use super::shape::Layout;
use super::{FromSave, Limits, Reader, SaveGame, Writer};
use crate::path::Segment;
use crate::{Error, Result, unwind};

#[doc(hidden)]
pub fn encode<T: SaveGame>(value: &T, limits: &Limits) -> Result<Vec<u8>> {
    let mut out = Writer::new(limits);
    encode_into(value, &mut out)?;
    Ok(out.bytes)
}

/// [`encode`], with the descriptions of the payload's serde values.
pub(crate) fn encode_described<T: SaveGame>(
    value: &T,
    limits: &Limits,
) -> Result<(Vec<u8>, Descriptions)> {
    let mut out = Writer::new(limits);
    encode_into(value, &mut out)?;
    let descriptions = out.take_descriptions();
    Ok((out.bytes, descriptions))
}

/// Writes a whole payload, and gives its size.
pub(crate) fn encode_into<T: SaveGame>(value: &T, out: &mut Writer) -> Result<usize> {
    let size = unwind::guard(|| value.encode(out)).and_then(|()| out.checked_size());
    size.map_err(in_root::<T>)
}

#[doc(hidden)]
pub fn decode<T: FromSave>(payload: &[u8], limits: &Limits) -> Result<T> {
    read(payload, limits, T::decode).map_err(in_root::<T>)
}

/// For a value that passes through many frames, each of which would have room for copies of it.
pub(crate) fn decode_boxed<T: FromSave>(payload: &[u8], limits: &Limits) -> Result<Box<T>> {
    read(payload, limits, T::decode_boxed).map_err(in_root::<T>)
}

/// Does all of a restore that can fail, and returns the rest.
#[doc(hidden)]
pub fn stage<T: SaveGame>(payload: &[u8], limits: &Limits) -> Result<impl FnOnce(&mut T) + use<T>> {
    read(payload, limits, T::stage).map_err(in_root::<T>)
}

pub(super) fn read<'a, T>(
    payload: &'a [u8],
    limits: &Limits,
    decode: impl FnOnce(&mut Reader<'a>) -> Result<T>,
) -> Result<T> {
    limits.check_size(payload.len())?;
    let mut input = Reader::new(payload, limits);
    let value = unwind::guard(|| decode(&mut input))?;
    input.finish().map(|()| value)
}

#[doc(hidden)]
#[cold]
pub fn in_root<T: SaveGame>(error: Error) -> Error {
    match Layout::of::<T::Save>() {
        Ok(layout) => error.at(Segment::Root(&layout.name)),
        Err(_) => error,
    }
}
