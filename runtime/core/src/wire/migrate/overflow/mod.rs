//! Arithmetic in an `expr`, which fails the step where Rust would wrap or panic.
//!
//! The macro cannot see types, so it leaves each operator in place and shows the operands here
//! first. An operator in a closure cannot return from the step. So an overflow is noted for the
//! thread, and the operator gets an operand that is harmless.

mod cast;

pub use cast::Cast;

use crate::error::Cause;
use crate::{Error, ErrorKind, unwind};
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::time::Duration;

/// A loop in a closure may never end on harmless operands, so this many overflows are a panic.
const MAX_OVERFLOWS: u32 = 1 << 24;

#[derive(Clone, Copy)]
enum State {
    NoStep,
    Sound,
    Overflowed { first: Overflow, count: u32 },
}

#[derive(Clone, Copy)]
enum Overflow {
    Operation(Operation),
    Cast(cast::Conversion),
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::NoStep) };
}

/// Runs an `expr`. An overflow or a panic in it becomes a cause of the kind `Aborted`.
#[inline]
pub(super) fn run<T>(expr: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    let outer = STATE.replace(State::Sound);
    let result = unwind::guard(|| Ok(expr()));
    let verdict = no_overflow();
    STATE.set(outer);
    verdict?;
    result?
}

/// Fails if an operator of the running `expr` has overflowed.
#[inline]
pub fn no_overflow() -> crate::Result<()> {
    match STATE.get() {
        State::Overflowed { first, .. } => Err(first.error()),
        State::NoStep | State::Sound => Ok(()),
    }
}

/// An operator that can overflow.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "named after the traits in `std::ops`")]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    /// The operand is on the right, and any `i8` on the left.
    Neg,
}

/// An operand's value, and the width of an integer's type.
#[derive(Clone, Copy, Debug)]
pub enum Quantity {
    Signed(i128, u32),
    Unsigned(u128, u32),
    Duration(Duration),
    Other,
}

#[derive(Clone, Copy)]
struct Operation(Quantity, Operator, Quantity);

macro_rules! checked {
    ($left:ident, $operator:ident, $right:ident) => {
        match $operator {
            Operator::Add => $left.checked_add($right),
            Operator::Sub => $left.checked_sub($right),
            Operator::Mul => $left.checked_mul($right),
            Operator::Neg => $right.checked_neg(),
            // A remainder overflows exactly where the quotient does.
            _ => $left.checked_div($right),
        }
    };
}

impl Operation {
    #[inline(always)]
    fn fits(self) -> bool {
        use Quantity::{Signed, Unsigned};
        match (self.0, self.1, self.2) {
            (Signed(_, bits) | Unsigned(_, bits), Operator::Shl | Operator::Shr, by) => {
                let room = match (self.0, self.1) {
                    (Signed(left, _), Operator::Shl) if left != 0 => {
                        (left ^ (left >> 127)).leading_zeros() - (128 - bits) - 1
                    }
                    (Unsigned(left @ 1.., _), Operator::Shl) => left.leading_zeros() - (128 - bits),
                    _ => bits - 1,
                };
                match by {
                    Signed(by, _) => (0..=room.into()).contains(&by),
                    Unsigned(by, _) => by <= room.into(),
                    _ => true,
                }
            }
            (Signed(left, _), operator, Signed(right, bits)) => checked!(left, operator, right)
                .is_some_and(|exact| matches!(exact >> (bits - 1), 0 | -1)),
            (Unsigned(left, _), operator, Unsigned(right, bits)) => {
                checked!(left, operator, right).is_some_and(|exact| exact >> (bits - 1) <= 1)
            }
            (Quantity::Duration(left), Operator::Add, Quantity::Duration(right)) => {
                left.checked_add(right).is_some()
            }
            (Quantity::Duration(left), Operator::Sub, Quantity::Duration(right)) => left >= right,
            (Quantity::Duration(time), Operator::Mul, Unsigned(factor, _))
            | (Unsigned(factor, _), Operator::Mul, Quantity::Duration(time)) => {
                time.checked_mul(factor as u32).is_some()
            }
            (Quantity::Duration(_), Operator::Div, Unsigned(divisor, _)) => divisor != 0,
            _ => true,
        }
    }
}

impl Overflow {
    #[cold]
    fn note(self) {
        let (first, count) = match STATE.get() {
            State::Sound => (self, 1),
            State::Overflowed { first, count } if count < MAX_OVERFLOWS => (first, count + 1),
            // Nothing would read the note, as on a thread that the `expr` started.
            State::NoStep | State::Overflowed { .. } => panic!("{self}"),
        };
        STATE.set(State::Overflowed { first, count });
    }

    #[cold]
    fn error(self) -> Error {
        Error::new(ErrorKind::Aborted, "its arithmetic failed").with_source(self.to_string())
    }
}

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Operation(operation) => operation.fmt(f),
            Self::Cast(conversion) => conversion.fmt(f),
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(left, operator, right) = *self;
        let sign = match operator {
            Operator::Add => "+",
            Operator::Sub => "-",
            Operator::Mul => "*",
            Operator::Div => "/",
            Operator::Rem => "%",
            Operator::Shl => "<<",
            Operator::Shr => ">>",
            Operator::Neg => return write!(f, "-({right}) overflows"),
        };
        let by_zero = matches!(right, Quantity::Signed(0, _) | Quantity::Unsigned(0, _));
        let fault = if by_zero {
            "divides by zero"
        } else {
            "overflows"
        };
        write!(f, "{left} {sign} {right} {fault}")
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(value, bits) => write!(f, "{value}_i{bits}"),
            Self::Unsigned(value, bits) => write!(f, "{value}_u{bits}"),
            Self::Duration(time) => write!(f, "{time:?}"),
            Self::Other => f.write_str("_"),
        }
    }
}

/// A type of the standard library that has arithmetic. Floats and text never overflow. They are
/// here because a type that is not inferred yet is taken for an `Operand`.
pub trait Operand: Sized {
    /// The value.
    fn quantity(&self) -> Quantity;

    /// A value with which `operator` cannot overflow.
    fn harmless(self, operator: Operator) -> Self;
}

macro_rules! operands {
    ($($ty:ty: $zero:expr, $one:expr, |$value:pat_param| $quantity:expr;)*) => {$(
        impl Operand for $ty {
            #[inline(always)]
            fn quantity(&self) -> Quantity {
                let $value = *self;
                $quantity
            }

            fn harmless(self, operator: Operator) -> Self {
                *(&self).harmless(operator)
            }
        }

        impl Operand for &$ty {
            #[inline(always)]
            fn quantity(&self) -> Quantity {
                (**self).quantity()
            }

            fn harmless(self, operator: Operator) -> Self {
                match operator {
                    Operator::Div | Operator::Rem => &$one,
                    _ => &$zero,
                }
            }
        }
    )*};
}

macro_rules! integers {
    ($($signed:ty, $unsigned:ty;)*) => {$(
        operands! {
            $signed: 0, 1, |value| Quantity::Signed(value as i128, <$signed>::BITS);
            $unsigned: 0, 1, |value| Quantity::Unsigned(value as u128, <$unsigned>::BITS);
        }
    )*};
}
integers!(i8, u8; i16, u16; i32, u32; i64, u64; i128, u128; isize, usize;);
operands! {
    Duration: Duration::ZERO, Duration::MAX, |time| Quantity::Duration(time);
    f32: 0.0, 1.0, |_| Quantity::Other;
    f64: 0.0, 1.0, |_| Quantity::Other;
}

macro_rules! texts {
    ($($ty:ty),*) => {$(
        impl Operand for $ty {
            fn quantity(&self) -> Quantity {
                Quantity::Other
            }

            fn harmless(self, _: Operator) -> Self {
                self
            }
        }
    )*};
}
texts!(String, &String, &str, std::borrow::Cow<'_, str>);

/// The types of two operands. Where one is no `Operand`, a method call derefs to `Unchecked`.
#[derive(Debug)]
pub struct Operands<L, R>(PhantomData<fn(&L, &R)>);

impl<L, R> Operands<L, R> {
    /// Infers the types.
    #[inline(always)]
    pub fn of(_: &L, _: &R) -> Self {
        Self(PhantomData)
    }
}

impl<L: Operand, R: Operand> Operands<L, R> {
    /// Gives the right operand to go on with.
    #[inline(always)]
    pub fn check(&self, left: &L, operator: Operator, right: R) -> R {
        let operation = Operation(left.quantity(), operator, right.quantity());
        if operation.fits() {
            return right;
        }
        Overflow::Operation(operation).note();
        right.harmless(operator)
    }
}

/// Stands for operands whose operator is the game's own, or another crate's.
#[derive(Debug)]
pub struct Unchecked;

impl<L, R> Deref for Operands<L, R> {
    type Target = Unchecked;

    #[inline(always)]
    fn deref(&self) -> &Unchecked {
        &Unchecked
    }
}

impl Unchecked {
    /// Gives the right operand back.
    #[inline(always)]
    pub fn check<L, R>(&self, _: &L, _: Operator, right: R) -> R {
        right
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! compare {
        ($values:expr) => {
            for (a, b) in $values.flat_map(|a| $values.map(move |b| (a, b))) {
                let by = u32::try_from(b).unwrap_or(u32::MAX);
                let shifted = a.checked_shl(by).filter(|shifted| shifted >> by == a);
                for (operator, exact) in [
                    (Operator::Add, a.checked_add(b)),
                    (Operator::Sub, a.checked_sub(b)),
                    (Operator::Mul, a.checked_mul(b)),
                    (Operator::Div, a.checked_div(b)),
                    (Operator::Rem, a.checked_rem(b)),
                    (Operator::Shl, shifted),
                    (Operator::Shr, a.checked_shr(by)),
                    (Operator::Neg, b.checked_neg()),
                ] {
                    let operation = Operation(a.quantity(), operator, b.quantity());
                    assert_eq!(operation.fits(), exact.is_some(), "{operation}");
                }
            }
        };
    }

    #[test]
    fn an_operation_fits_where_the_checked_one_of_std_gives_a_value() {
        compare!((i8::MIN..=i8::MAX));
        compare!((u8::MIN..=u8::MAX));
        compare!([i128::MIN, -1, 0, 1, 2, 127, 128, i128::MAX].into_iter());
        compare!([0, 1, 2, 127, 128, u128::MAX].into_iter());
    }
}
