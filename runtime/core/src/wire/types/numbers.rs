//! Integers, floats and `bool`.

use super::invalid;
use crate::wire::{Reader, Writer, items};
use crate::{Error, Result};
use std::num::NonZero;

codec! {
    impl[] use[] bool => bool;
    encode(value, out) { out.byte(u8::from(*value)); Ok(()) }
    decode(input) { input.bool() }
}

codec! {
    impl[] use[] u8 => u8;
    encode(value, out) { out.byte(*value); Ok(()) }
    decode(input) { input.byte() }
    runs {
        #[inline]
        fn encode_slice(values: &[u8], out: &mut Writer) -> Result<()> {
            out.byte_run(values);
            Ok(())
        }
        #[inline]
        fn decode_vec(input: &mut Reader<'_>, length: usize) -> Result<Vec<u8>> {
            input.owned(length)
        }
    }
}

macro_rules! fixed_width {
    ($($ty:ty),*) => {$(
        codec! {
            impl[] use[] $ty => $ty;
            encode(value, out) { out.raw(&value.to_le_bytes()); Ok(()) }
            decode(input) { Ok(<$ty>::from_le_bytes(input.array()?)) }
            runs {
                #[inline]
                fn encode_slice(values: &[Self], out: &mut Writer) -> Result<()> {
                    out.fixed_width(values, |value| value.to_le_bytes());
                    Ok(())
                }
                #[inline]
                fn decode_vec(input: &mut Reader<'_>, length: usize) -> Result<Vec<Self>> {
                    input.fixed_width(length, <$ty>::from_le_bytes)
                }
                #[inline]
                fn decode_array<const N: usize>(input: &mut Reader<'_>) -> Result<[Self; N]> {
                    if let Some(chunks) = input.fixed_width_array() {
                        return Ok(chunks.map(<$ty>::from_le_bytes));
                    }
                    items::decode_array(input, Self::decode, Self::decode_vec)
                }
            }
        }
    )*};
}
fixed_width!(i8, f32, f64);

macro_rules! varint {
    ($($unsigned:ty, $signed:ty => $write:ident, $read:ident $(, $runs:ident)?;)*) => {$(
        codec! {
            impl[] use[] $unsigned => $unsigned;
            encode(value, out) { out.$write((*value).into()); Ok(()) }
            decode(input) { input.$read() }
            $(runs {
                #[inline]
                fn encode_slice(values: &[Self], out: &mut Writer) -> Result<()> {
                    out.$runs(values);
                    Ok(())
                }
                #[inline]
                fn decode_vec(input: &mut Reader<'_>, length: usize) -> Result<Vec<Self>> {
                    input.$runs(length)
                }
            })?
        }

        // Zigzag, so that small negative numbers stay short.
        codec! {
            impl[] use[] $signed => $signed;
            encode(value, out) {
                ((value << 1) ^ (value >> (<$signed>::BITS - 1))).cast_unsigned().encode(out)
            }
            decode(input) {
                let zigzag = <$unsigned>::decode(input)?;
                Ok((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
            }
        }
    )*};
}
varint! {
    u16, i16 => varint, narrow, varints;
    u32, i32 => varint, narrow, varints;
    u64, i64 => varint, varint, varints;
    u128, i128 => varint128, varint128;
}

macro_rules! pointer_sized {
    ($($ty:ty => $save:ty),*) => {$(
        codec! {
            impl[] use[] $ty => $save;
            encode(value, out) { (*value as $save).encode(out) }
            decode(input) { <$save>::decode(input)?.try_into().map_err(|_| too_wide()) }
        }
    )*};
}
pointer_sized!(usize => u64, isize => i64);

fn too_wide() -> Error {
    invalid("the number is too large for this machine's pointer width; save a 64-bit type")
}

macro_rules! non_zero {
    ($($ty:ty),*) => {$(
        codec! {
            impl[] use[] NonZero<$ty> => crate::SaveOf<$ty>;
            encode(value, out) { value.get().encode(out) }
            decode(input) {
                Self::new(<$ty>::decode(input)?).ok_or_else(|| invalid("a `NonZero` cannot be 0"))
            }
        }
    )*};
}
non_zero!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);
