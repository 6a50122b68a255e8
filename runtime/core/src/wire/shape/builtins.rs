//! The shapes of the types that need no declaration.

use super::{Builtin, Depth, Describe, Node, Number, node};
use crate::data::{Blob, Map, Set};
use crate::wire::Data;
use crate::wire::migrate::Binding;
use std::time::Duration;

macro_rules! builtins {
    ($($ty:ty $([$($T:ident),*])? => $builtin:expr,)*) => {$(
        impl<$($($T: Data),*)?> Data for $ty {
            type Shape<D: Depth> = Self;
        }

        impl<D: Depth $($(, $T: Data)*)?> Describe<D> for $ty {
            const NODE: &'static Node = &Node::Builtin($builtin, &[$($(node::<$T, D>()),*)?]);
        }
    )*};
}

builtins! {
    u8 => Builtin::Number(Number::U8),
    u16 => Builtin::Number(Number::U16),
    u32 => Builtin::Number(Number::U32),
    u64 => Builtin::Number(Number::U64),
    u128 => Builtin::Number(Number::U128),
    i8 => Builtin::Number(Number::I8),
    i16 => Builtin::Number(Number::I16),
    i32 => Builtin::Number(Number::I32),
    i64 => Builtin::Number(Number::I64),
    i128 => Builtin::Number(Number::I128),
    f32 => Builtin::Number(Number::F32),
    f64 => Builtin::Number(Number::F64),
    bool => Builtin::Bool,
    char => Builtin::Char,
    String => Builtin::String,
    Blob => Builtin::Blob,
    Duration => Builtin::Duration,
    () => Builtin::Tuple,
    Option<T> [T] => Builtin::Option,
    Result<T, E> [T, E] => Builtin::Result,
    Vec<T> [T] => Builtin::Vec,
    Set<T> [T] => Builtin::Set,
    Map<K, V> [K, V] => Builtin::Map,
}

impl<T: Data, const N: usize> Data for [T; N] {
    type Shape<D: Depth> = Self;
}

impl<D: Depth, T: Data, const N: usize> Describe<D> for [T; N] {
    const NODE: &'static Node =
        &Node::Builtin(Builtin::Array, &[node::<T, D>(), &Node::Const(N as i128)]);
}

impl<T: Data> Data for Box<T> {
    type Shape<D: Depth> = T::Shape<D>;

    const BINDING: Option<Binding> = T::BINDING;
}
