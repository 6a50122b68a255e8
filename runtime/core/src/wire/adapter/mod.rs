//! Ways to save a field as another type: `#[save(with = Adapter)]`.
//!
//! Adapters are types, and compose in the shape of the field. A `HashMap<Id, Vec<Rng>>` can be
//! saved `with = HashMap<Same, Vec<Serde>>`.
//!
//! | Adapter | For | Type in a schema |
//! |---|---|---|
//! | a type with `#[save(remote = Other)]` | another crate's struct or enum with public fields | `Other`, with its fields |
//! | [`As<U>`] | a type with `Into<U>` and `TryFrom<U>` | that of `U` |
//! | [`Bytes`] | a type that lends and takes bytes | `Vec<u8>` |
//! | [`Packed`] | many numbers, at memory speed | `Packed<u16>`, `Vec<Packed<u16>>` |
//! | `Serde` | a serde type, with the `serde` feature | `Blob` |
//! | `Json` | a serde type that bincode cannot hold, with the `json` feature | `String` |
//! | [`Same`] | the part of a field that needs no adapter | its own |

mod convert;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "serde")]
pub(crate) mod serde;

#[cfg(feature = "serde")]
pub use self::serde::Serde;
pub use super::data::packed::Packed;
pub use convert::{As, Bytes, Same};
#[cfg(feature = "json")]
pub use json::Json;

use super::{Data, FromSave, Limits, Reader, SaveGame, Writer, items};
use crate::Result;

/// A way to save a `T`, which may be another crate's type.
///
/// ```
/// use savegame::{Result, SaveGame, adapter::Adapter};
/// use std::net::Ipv4Addr;
///
/// struct Octets;
///
/// impl Adapter<Ipv4Addr> for Octets {
///     type Save = [u8; 4];
///
///     fn capture(address: &Ipv4Addr) -> Result<[u8; 4]> {
///         Ok(address.octets())
///     }
///
///     fn from_save(octets: [u8; 4]) -> Result<Ipv4Addr> {
///         Ok(octets.into())
///     }
/// }
///
/// #[derive(SaveGame)]
/// struct Lobby {
///     #[save(with = Vec<Octets>)]
///     recent_hosts: Vec<Ipv4Addr>,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "the adapter `{Self}` cannot save `{T}`",
    note = "an adapter has the shape of its field: `Vec<Serde>` for a `Vec`, `Option<Serde>` for an `Option`"
)]
pub trait Adapter<T> {
    /// What the value is saved as.
    type Save: Data;

    /// Whether [`from_save`](Self::from_save) can fail on what [`capture`](Self::capture) gave. If
    /// not, set this to `false`, and saving skips the trial load.
    const CAN_REFUSE: bool = true;

    /// Converts the value for saving.
    ///
    /// # Errors
    ///
    /// Of kind [`Unsavable`](crate::ErrorKind::Unsavable), if it would not load again.
    fn capture(value: &T) -> Result<Self::Save>;

    /// Converts the value back.
    ///
    /// # Errors
    ///
    /// Of kind [`Invalid`](crate::ErrorKind::Invalid), if no `T` is saved like this.
    fn from_save(save: Self::Save) -> Result<T>;

    #[doc(hidden)]
    fn encode(value: &T, out: &mut Writer) -> Result<()> {
        match Self::CAN_REFUSE {
            true => out.note_refusable(),
            false => out.note_inexact(),
        }
        Self::capture(value)?.encode(out)
    }

    #[doc(hidden)]
    #[inline]
    fn encode_slice(values: &[T], out: &mut Writer) -> Result<()> {
        items::encode_slice(values, out, Self::encode)
    }

    #[doc(hidden)]
    fn decode(input: &mut Reader<'_>) -> Result<T> {
        Self::from_save(FromSave::decode(input)?)
    }

    #[doc(hidden)]
    #[inline]
    fn decode_vec(input: &mut Reader<'_>, length: usize) -> Result<Vec<T>> {
        if const { super::bulky::can_be_bulky::<T>() } {
            return input.large_items(length, Self::decode, Self::decode_boxed);
        }
        items::decode_vec(input, length, Self::decode)
    }

    #[doc(hidden)]
    #[inline]
    fn decode_boxed(input: &mut Reader<'_>) -> Result<Box<T>> {
        Self::decode(input).map(Box::new)
    }
}

#[doc(hidden)]
pub fn capture_via_bytes<A: Adapter<T>, T>(value: &T) -> Result<A::Save> {
    let mut out = Writer::new(&Limits::NONE);
    A::encode(value, &mut out)?;
    super::generated::read_copy(out, FromSave::decode)
}

/// Implements [`Adapter`] in terms of its codec.
macro_rules! adapter {
    (
        impl[$($generics:tt)*] $adapter:ty: $ty:ty => $save:ty;
        encode($value:pat, $out:pat) $encode:block
        decode($input:pat) $decode:block
        $(boxed($boxed_input:pat) $decode_boxed:block)?
        $(runs { $($run:item)* })?
    ) => {
        impl<$($generics)*> $crate::adapter::Adapter<$ty> for $adapter {
            type Save = $save;

            fn capture(value: &$ty) -> $crate::Result<Self::Save> {
                $crate::adapter::capture_via_bytes::<Self, $ty>(value)
            }

            fn from_save(save: Self::Save) -> $crate::Result<$ty> {
                let decode = <Self as $crate::adapter::Adapter<$ty>>::decode;
                $crate::wire::generated::via_bytes(&save, decode)
            }

            #[inline]
            fn encode($value: &$ty, $out: &mut $crate::wire::Writer) -> $crate::Result<()> $encode

            #[inline]
            fn decode($input: &mut $crate::wire::Reader<'_>) -> $crate::Result<$ty> $decode

            $(fn decode_boxed(
                $boxed_input: &mut $crate::wire::Reader<'_>,
            ) -> $crate::Result<Box<$ty>> $decode_boxed)?

            $($($run)*)?
        }
    };
}
pub(super) use adapter;
