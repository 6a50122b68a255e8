//! A depth counter in the type system. A constant cannot refer to itself, so a recursive type is
//! described once for each depth, and the description stops at zero.

use super::Node;
use crate::wire::Data;
use crate::wire::types::codec;
use std::marker::PhantomData;

/// A type's description to depth `D`.
pub trait Describe<D> {
    /// The description.
    const NODE: &'static Node;
}

/// How many more levels of structs and enums to describe.
pub trait Depth: Sized {
    /// One level less.
    type Less;
    /// What describes a field of type `T`.
    type Child<T: Data>: Describe<Self::Less>;
}

/// The depth `N`.
#[derive(Debug)]
pub struct At<const N: usize>;

impl At<0> {
    /// The greatest depth that is described at compile time. Run time checks the rest.
    pub(crate) const MAX: usize = 130;
}

/// Stands for `T` where the depth has run out.
#[derive(Debug)]
pub struct Later<T>(PhantomData<T>);

impl<T: Data> Describe<At<0>> for Later<T> {
    const NODE: &'static Node = &Node::Later(node::<T, At<0>>);
}

/// What a type is saved as while its derive has errors. It equals any type of a schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Broken;

codec! {
    impl[] use[] Broken => Broken;
    encode(_, _) { Ok(()) }
    decode(_) { Ok(Broken) }
}

impl Data for Broken {
    type Shape<D: Depth> = Self;
}

impl<D> Describe<D> for Broken {
    const NODE: &'static Node = &Node::Later(node::<(), At<0>>);
}

impl Depth for At<0> {
    type Less = Self;
    type Child<T: Data> = Later<T>;
}

macro_rules! depths {
    ($($tens:literal)*) => {$(depths!($tens: 1 2 3 4 5 6 7 8 9 10);)*};
    ($tens:literal: $($ones:literal)*) => {$(
        impl Depth for At<{ $tens + $ones }> {
            type Less = At<{ $tens + $ones - 1 }>;
            type Child<T: Data> = T::Shape<Self::Less>;
        }
    )*};
}
depths!(0 10 20 30 40 50 60 70 80 90 100 110 120);

/// Describes `T` to depth `D`.
pub const fn node<T: Data, D: Depth>() -> &'static Node {
    <T::Shape<D> as Describe<D>>::NODE
}

pub(super) const fn child<T: Data, D: Depth>() -> &'static Node {
    <D::Child<T> as Describe<D::Less>>::NODE
}
