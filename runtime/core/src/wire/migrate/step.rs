//! Steps for the types that need no declaration: each migrates what it holds.

use super::{Flow, Step};
use crate::Result;
use crate::adapter::Packed;
use crate::data::Blob;
use crate::path::Segment;
use crate::wire::{Data, Map, Set};
use std::time::Duration;

/// A type of the version before `VERSION`, and its way into that version.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a type of the version before {VERSION}",
    note = "`cx.migrate` takes a part of `old`, such as `&old.bag`"
)]
pub trait Migrate<const VERSION: u32>: Sized {
    /// The same type in `VERSION`.
    type New;

    /// The name by which a discarded variant finds its holder.
    const NAME: &'static str = "";

    /// Whether the step leaves every value as it is.
    const UNCHANGED: bool = false;

    /// What the steps of `VERSION` read, in all types.
    const FLOWS: &'static [Flow] = &[];

    /// Runs the step.
    fn migrate(old: Self, cx: &Step<'_, VERSION>) -> Result<Self::New>;
}

/// Declares types that a version leaves as they are.
#[doc(hidden)]
#[macro_export]
macro_rules! __unchanged {
    ($version:literal: $($ty:ty),* $(,)?) => {
        $($crate::__unchanged!([] $version, $ty);)*
    };
    ([$($generics:tt)*] $version:tt, $ty:ty) => {
        impl<$($generics)*> $crate::__private::Migrate<$version> for $ty {
            type New = Self;

            const UNCHANGED: ::core::primitive::bool = true;

            #[inline]
            fn migrate(old: Self, _: &$crate::__private::Step<'_, $version>) -> $crate::Result<Self> {
                ::core::result::Result::Ok(old)
            }
        }
    };
}

macro_rules! leaves {
    ($($ty:ty),*) => {$(__unchanged!([const V: u32] V, $ty);)*};
}
leaves!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64);
leaves!(bool, char, String, Blob, Duration, ());
__unchanged!([N, const V: u32] V, Packed<N>);

/// Migrates an item that a discarded variant inside it may drop.
#[inline]
fn droppable<T, const V: u32>(
    holders: &[&str],
    cx: &Step<'_, V>,
    migrated: Result<T>,
) -> Result<Option<T>> {
    match migrated {
        Ok(new) => Ok(Some(new)),
        Err(error) => cx.catch_discard(error, holders).map(|()| None),
    }
}

fn items<T, New, const V: u32>(
    old: Vec<T>,
    holders: &[&str],
    segment: fn(usize) -> Segment<'static>,
    cx: &Step<'_, V>,
    migrate: impl Fn(T) -> Result<New>,
) -> Result<Vec<New>> {
    // Where the new items fit, collecting reuses the memory of the old ones.
    let step = |(index, item)| {
        let new = cx.within(segment(index), || droppable(holders, cx, migrate(item)));
        new.transpose()
    };
    old.into_iter().enumerate().filter_map(step).collect()
}

impl<T: Migrate<V>, const V: u32> Migrate<V> for Option<T> {
    type New = Option<T::New>;

    const UNCHANGED: bool = T::UNCHANGED;

    fn migrate(old: Self, cx: &Step<'_, V>) -> Result<Self::New> {
        old.map_or(Ok(None), |old| {
            droppable(&[T::NAME], cx, T::migrate(old, cx))
        })
    }
}

impl<T: Migrate<V>, E: Migrate<V>, const V: u32> Migrate<V> for Result<T, E> {
    type New = Result<T::New, E::New>;

    const UNCHANGED: bool = T::UNCHANGED && E::UNCHANGED;

    fn migrate(old: Self, cx: &Step<'_, V>) -> Result<Self::New> {
        match old {
            Ok(value) => cx.field("Ok", value).map(Ok),
            Err(error) => cx.field("Err", error).map(Err),
        }
    }
}

impl<T: Migrate<V>, const V: u32> Migrate<V> for Box<T> {
    type New = Box<T::New>;

    const NAME: &'static str = T::NAME;
    const UNCHANGED: bool = T::UNCHANGED;

    fn migrate(old: Self, cx: &Step<'_, V>) -> Result<Self::New> {
        T::migrate(*old, cx).map(Box::new)
    }
}

impl<T: Migrate<V>, const V: u32> Migrate<V> for Vec<T> {
    type New = Vec<T::New>;

    const UNCHANGED: bool = T::UNCHANGED;

    fn migrate(old: Self, cx: &Step<'_, V>) -> Result<Self::New> {
        items(old, &[T::NAME], Segment::Index, cx, |item| {
            T::migrate(item, cx)
        })
    }
}

impl<T: Migrate<V>, const N: usize, const V: u32> Migrate<V> for [T; N] {
    type New = [T::New; N];

    const UNCHANGED: bool = T::UNCHANGED;

    fn migrate(old: Self, cx: &Step<'_, V>) -> Result<Self::New> {
        let new = items(old.into(), &[], Segment::Index, cx, |item| {
            T::migrate(item, cx)
        })?;
        Ok(*crate::wire::items::boxed_array(new))
    }
}

const KEY_CHANGE: &str = "a change to the keys' type";

impl<T: Migrate<V, New: Data>, const V: u32> Migrate<V> for Set<T> {
    type New = Set<T::New>;

    const UNCHANGED: bool = T::UNCHANGED;

    fn migrate(old: Self, cx: &Step<'_, V>) -> Result<Self::New> {
        let migrate = |item| T::migrate(item, cx);
        let new = Set(items(old.0, &[T::NAME], Segment::Entry, cx, migrate)?);
        if !T::UNCHANGED {
            cx.check_keys(KEY_CHANGE, "", &new)?;
        }
        Ok(new)
    }
}

impl<K: Migrate<V, New: Data>, T: Migrate<V, New: Data>, const V: u32> Migrate<V> for Map<K, T> {
    type New = Map<K::New, T::New>;

    const UNCHANGED: bool = K::UNCHANGED && T::UNCHANGED;

    fn migrate(old: Self, cx: &Step<'_, V>) -> Result<Self::New> {
        let migrate = |(key, value)| Ok((K::migrate(key, cx)?, T::migrate(value, cx)?));
        let new = Map(items(
            old.0,
            &[K::NAME, T::NAME],
            Segment::Entry,
            cx,
            migrate,
        )?);
        if !K::UNCHANGED {
            cx.check_keys(KEY_CHANGE, "", &new)?;
        }
        Ok(new)
    }
}

macro_rules! tuples {
    ([$($index:tt $T:ident)*]) => {};
    ([$($index:tt $T:ident)*] $next_index:tt $Next:ident $($rest:tt)*) => {
        impl<$($T: Migrate<V>,)* $Next: Migrate<V>, const V: u32> Migrate<V> for ($($T,)* $Next,) {
            type New = ($($T::New,)* $Next::New,);

            const UNCHANGED: bool = $($T::UNCHANGED &&)* $Next::UNCHANGED;

            fn migrate(old: Self, cx: &Step<'_, V>) -> Result<Self::New> {
                Ok((
                    $(cx.field(stringify!($index), old.$index)?,)*
                    cx.field(stringify!($next_index), old.$next_index)?,
                ))
            }
        }
        tuples!([$($index $T)* $next_index $Next] $($rest)*);
    };
}
tuples!([] 0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8 9 T9 10 T10 11 T11);
