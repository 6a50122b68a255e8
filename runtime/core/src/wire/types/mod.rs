//! The traits, implemented for the types of std and of a few other crates.

/// Implements both traits for a type that is restored by replacing it.
macro_rules! codec {
    (
        impl[$($generics:tt)*] use[$($params:tt)*] $ty:ty => $save:ty;
        encode($value:pat, $out:pat) $encode:block
        decode($input:pat) $decode:block
        $(boxed($boxed_input:pat) $decode_boxed:block)?
        $(runs { $encode_slice:item $($decode_run:item)+ })?
    ) => {
        impl<$($generics)*> $crate::SaveGame for $ty {
            type Save = $save;

            $crate::__via_codec!(SaveGame, whole [$($params)*]);

            #[inline]
            fn encode(&self, $out: &mut $crate::wire::Writer) -> $crate::Result<()> {
                let $value = self;
                $encode
            }

            $($encode_slice)?
        }

        impl<$($generics)*> $crate::FromSave for $ty {
            $crate::__via_codec!(FromSave);

            #[inline]
            fn decode($input: &mut $crate::wire::Reader<'_>) -> $crate::Result<Self> $decode

            $(fn decode_boxed(
                $boxed_input: &mut $crate::wire::Reader<'_>,
            ) -> $crate::Result<Box<Self>> $decode_boxed)?

            $($($decode_run)+)?
        }
    };
}
pub(super) use codec;

mod arrays;
mod collections;
mod foreign;
mod numbers;
mod text;
mod time;
mod tuples;
mod wrappers;

use crate::{Error, ErrorKind};

#[cold]
fn invalid(message: &'static str) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

#[cold]
fn unsavable(message: &'static str) -> Error {
    Error::new(ErrorKind::Unsavable, message)
}
