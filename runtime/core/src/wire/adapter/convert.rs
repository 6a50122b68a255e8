//! Adapters that use a type's own conversions.

use super::{Adapter, adapter};
use crate::wire::{Reader, Writer};
use crate::{Error, ErrorKind, FromSave, Result};
use std::fmt::Display;
use std::marker::PhantomData;

/// Saves a value as it would be without an adapter: the `Same` in `HashMap<Same, Serde>`.
#[derive(Debug)]
pub enum Same {}

adapter! {
    impl[T: FromSave] Same: T => T::Save;
    encode(value, out) { value.encode(out) }
    decode(input) { T::decode(input) }
    boxed(input) { T::decode_boxed(input) }
    runs {
        #[inline]
        fn encode_slice(values: &[T], out: &mut Writer) -> Result<()> {
            T::encode_slice(values, out)
        }
        #[inline]
        fn decode_vec(input: &mut Reader<'_>, length: usize) -> Result<Vec<T>> {
            T::decode_vec(input, length)
        }
    }
}

/// Saves a clone of the value as a `U`, through `Into` and `TryFrom` (or `From`).
#[derive(Debug)]
pub struct As<U>(PhantomData<U>);

adapter! {
    impl[T: Clone + Into<U> + TryFrom<U, Error: Display>, U: FromSave] As<U>: T => U::Save;
    encode(value, out) { out.note_refusable(); value.clone().into().encode(out) }
    decode(input) { T::try_from(input.with_hooks(U::decode)?).map_err(refused) }
}

/// Saves a byte buffer of any type, such as `bytes::Bytes`, as a `Vec<u8>` and without a clone.
#[derive(Debug)]
pub enum Bytes {}

impl<T: AsRef<[u8]> + TryFrom<Vec<u8>>> Adapter<T> for Bytes {
    type Save = Vec<u8>;

    fn capture(value: &T) -> Result<Vec<u8>> {
        Ok(value.as_ref().to_vec())
    }

    fn from_save(bytes: Vec<u8>) -> Result<T> {
        let length = bytes.len();
        T::try_from(bytes)
            .map_err(|_| refused(format_args!("the type does not take these {length} bytes")))
    }

    fn encode(value: &T, out: &mut Writer) -> Result<()> {
        out.note_refusable();
        out.bytes(value.as_ref());
        Ok(())
    }
}

fn refused(reason: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, reason.to_string())
}
