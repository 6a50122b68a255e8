//! Numbers whose type is known only at run time.

use crate::wire::{Reader, Writer};
use crate::{FromSave, Result, SaveGame};

/// A number of any type.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numeric {
    Unsigned(u128),
    Signed(i128),
    F32(f32),
    F64(f64),
}

macro_rules! numbers {
    ($($name:ident $ty:ident $class:ident = $tag:literal,)*) => {
        /// The number types. The values are their tags in a saved shape.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Number {
            $(#[doc = concat!("`", stringify!($ty), "`.")] $name = $tag,)*
        }

        impl Number {
            pub(crate) const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($ty),)*
                }
            }

            pub(super) fn from_tag(tag: u8) -> Option<Self> {
                match tag {
                    $($tag => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub(crate) fn read(self, input: &mut Reader<'_>) -> Result<Numeric> {
                Ok(match self {
                    $(Self::$name => Numeric::$class(<$ty>::decode(input)?.into()),)*
                })
            }

            pub(super) fn read_packed(self, input: &mut Reader<'_>) -> Result<Numeric> {
                Ok(match self {
                    $(Self::$name => Numeric::$class(<$ty>::from_le_bytes(input.array()?).into()),)*
                })
            }

            /// Reads a number of exactly this type.
            #[cfg(feature = "serde")]
            pub(crate) fn deserialize<'de, D: serde::Deserializer<'de>>(
                self,
                input: D,
            ) -> Result<Numeric, D::Error> {
                use serde::Deserialize;
                Ok(match self {
                    $(Self::$name => Numeric::$class(<$ty>::deserialize(input)?.into()),)*
                })
            }

            /// The nearest value that this type has.
            pub fn nearest(self, value: Numeric) -> Numeric {
                match self {
                    $(Self::$name => Numeric::$class(nearest!($class $ty, value).into()),)*
                }
            }

            /// Writes the nearest value that this type has.
            pub(super) fn write(self, value: Numeric, out: &mut Writer) -> Result<()> {
                match self {
                    $(Self::$name => nearest!($class $ty, value).encode(out),)*
                }
            }

            /// Writes the nearest value that this type has, at full width.
            pub(super) fn write_packed(self, value: Numeric, out: &mut Writer) {
                match self {
                    $(Self::$name => out.raw(&nearest!($class $ty, value).to_le_bytes()),)*
                }
            }
        }
    };
}

macro_rules! nearest {
    (F32 $ty:ty, $value:ident) => { nearest!(F64 $ty, $value) };
    (F64 $ty:ty, $value:ident) => {
        match $value {
            Numeric::Unsigned(value) => value as $ty,
            Numeric::Signed(value) => value as $ty,
            Numeric::F32(value) => value as $ty,
            Numeric::F64(value) => value as $ty,
        }
    };
    ($integer:ident $ty:ty, $value:ident) => {
        match $value {
            Numeric::Unsigned(value) => saturate(value, <$ty>::MAX),
            Numeric::Signed(value @ ..0) => saturate(value, <$ty>::MIN),
            Numeric::Signed(value) => saturate(value, <$ty>::MAX),
            Numeric::F32(value) => value.round() as $ty,
            Numeric::F64(value) => value.round() as $ty,
        }
    };
}

fn saturate<T: TryFrom<V>, V>(value: V, bound: T) -> T {
    T::try_from(value).unwrap_or(bound)
}

numbers! {
    U8 u8 Unsigned = 0,
    U16 u16 Unsigned = 1,
    U32 u32 Unsigned = 2,
    U64 u64 Unsigned = 3,
    U128 u128 Unsigned = 4,
    I8 i8 Signed = 5,
    I16 i16 Signed = 6,
    I32 i32 Signed = 7,
    I64 i64 Signed = 8,
    I128 i128 Signed = 9,
    F32 f32 F32 = 10,
    F64 f64 F64 = 11,
}

impl Number {
    /// Whether `wider` holds every value of this type.
    pub(crate) fn fits_in(self, wider: Self) -> bool {
        self.digits() <= wider.digits()
            && self.has_sign() <= wider.has_sign()
            && self.is_float() <= wider.is_float()
    }

    /// The least and the greatest value of an integer type.
    pub(crate) fn bounds(self) -> (i128, u128) {
        let most = u128::MAX >> (128 - self.digits());
        let least = !most.cast_signed();
        (if self.has_sign() { least } else { 0 }, most)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    fn has_sign(self) -> bool {
        self as u8 >= Self::I8 as u8
    }

    /// How many binary digits are kept exactly.
    fn digits(self) -> u32 {
        let width = match self {
            Self::F32 => return f32::MANTISSA_DIGITS,
            Self::F64 => return f64::MANTISSA_DIGITS,
            Self::U8 | Self::I8 => 8,
            Self::U16 | Self::I16 => 16,
            Self::U32 | Self::I32 => 32,
            Self::U64 | Self::I64 => 64,
            Self::U128 | Self::I128 => 128,
        };
        width - u32::from(self.has_sign())
    }
}
