//! An `as` in an `expr`, which fails the step where Rust would wrap or saturate.
//!
//! The cast stays in the code, and the value is shown here before and after it.

use super::{Operands, Overflow, Unchecked};
use std::any::{Any, type_name};
use std::fmt;

/// A value of a primitive type.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Negative(i128),
    Natural(u128),
    F32(f32),
    F64(f64),
}

/// A type whose casts are checked, or that a type which is not inferred yet may turn out to be.
pub trait Primitive: Any {}

impl Primitive for bool {}

macro_rules! primitives {
    ($($($ty:ty),* => $number:expr;)*) => {
        $($(impl Primitive for $ty {})*)*

        impl Number {
            #[inline(always)]
            fn of<T: Any>(value: &T) -> Option<Self> {
                $($(if let Some(&value) = <dyn Any>::downcast_ref::<$ty>(value) {
                    return Some($number(value as _));
                })*)*
                None
            }
        }
    };
}
primitives! {
    u8, u16, u32, u64, u128, usize, char => Self::Natural;
    i8, i16, i32, i64, i128, isize => Self::signed;
    f32 => Self::F32;
    f64 => Self::F64;
}

impl Number {
    #[inline(always)]
    fn signed(value: i128) -> Self {
        u128::try_from(value).map_or(Self::Negative(value), Self::Natural)
    }

    #[inline(always)]
    fn nearest_float(self) -> f64 {
        match self {
            Self::Negative(value) => value as f64,
            Self::Natural(value) => value as f64,
            Self::F32(value) => value.into(),
            Self::F64(value) => value,
        }
    }

    /// Whether a cast that gave `after` did no more than round. A float is compared in its own
    /// precision, so that one which was clamped to `u32::MAX as f32` fits a `u32`.
    #[inline(always)]
    fn survives_as(self, after: Self) -> bool {
        match (self, after) {
            (Self::F64(before), Self::F32(after)) => after.is_finite() || !before.is_finite(),
            (_, Self::F32(_) | Self::F64(_)) => true,
            (Self::F32(before), _) => {
                before.is_finite() && before.trunc() == after.nearest_float() as f32
            }
            (Self::F64(before), _) => before.trunc() == after.nearest_float(),
            (Self::Negative(_) | Self::Natural(_), _) => self == after,
        }
    }
}

/// A number, and the name of a type that cannot hold it.
#[derive(Clone, Copy)]
pub(super) struct Conversion(Number, &'static str);

impl fmt::Display for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Number::Negative(value) => write!(f, "{value}"),
            Number::Natural(value) => write!(f, "{value}"),
            Number::F32(value) => write!(f, "{value:?}"),
            Number::F64(value) => write!(f, "{value:?}"),
        }?;
        write!(f, " as {} does not fit", self.1)
    }
}

/// The value that is about to be cast.
#[derive(Debug)]
pub struct Cast(Option<Number>);

impl Cast {
    /// For a cast to a primitive type, whose operand borrows nothing.
    #[inline(always)]
    pub fn of<T: Any>(before: &T) -> Self {
        Self(Number::of(before))
    }

    /// Notes an overflow unless the value is still what it was.
    #[inline(always)]
    pub fn gave<T: Any>(&self, after: &T) {
        if let (Some(before), Some(after)) = (self.0, Number::of(after))
            && !before.survives_as(after)
        {
            Overflow::Cast(Conversion(before, type_name::<T>())).note();
        }
    }
}

impl<T: Primitive> Operands<T, T> {
    /// For a cast to `_` or an alias, which may also be one of a reference or a box.
    #[inline(always)]
    pub fn cast(&self, before: &T) -> Cast {
        Cast::of(before)
    }
}

impl Unchecked {
    /// Stands for a cast of what is no number.
    #[inline(always)]
    pub fn cast<T>(&self, _: &T) -> Self {
        Self
    }

    /// Accepts any value.
    #[inline(always)]
    pub fn gave<T>(&self, _: &T) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! survives {
        ($value:expr, $ty:ty) => {
            (Number::of(&$value).unwrap()).survives_as(Number::of(&($value as $ty)).unwrap())
        };
    }

    #[test]
    fn an_integer_survives_where_try_from_gives_a_value() {
        for value in (i16::MIN..=i16::MAX).map(i128::from).chain([i128::MIN]) {
            assert_eq!(survives!(value, u8), u8::try_from(value).is_ok());
            assert_eq!(survives!(value, i8), i8::try_from(value).is_ok());
            assert_eq!(survives!(value, u128), value >= 0);
            assert!(survives!(value, f32));
        }
        assert!(!survives!(u128::MAX, i128));
    }

    #[test]
    fn a_float_may_be_rounded_and_no_more() {
        for (value, fits) in [
            (255.9_f64, true),
            (-0.9, true),
            (256.0, false),
            (-1.0, false),
        ] {
            assert_eq!(survives!(value, u8), fits, "{value}");
            assert_eq!(survives!(value as f32, u8), fits, "{value}");
        }
        for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            assert!(!survives!(value, u128) && !survives!(f64::from(value), i8));
            assert!(survives!(f64::from(value), f32));
        }
        assert!(survives!(u32::MAX as f32, u32) && !survives!((u32::MAX as f32).next_up(), u32));
        assert!(survives!(0.1_f64, f32) && !survives!(1e39_f64, f32));
    }
}
