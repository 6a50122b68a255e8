//! Options, results, boxes, cells and ranges.

use super::unsavable;
use crate::adapter::{Adapter, Same, adapter};
use crate::wire::bulky::{assemble, can_be_bulky};
use crate::wire::generated::unknown_variant;
use crate::wire::{Reader, Writer};
use crate::{FromSave, Result, SaveGame};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::marker::PhantomData;
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

adapter! {
    impl[T, A: Adapter<T>] Option<A>: Option<T> => Option<A::Save>;
    encode(value, out) {
        out.byte(value.is_some().into());
        value.as_ref().map_or(Ok(()), |value| A::encode(value, out))
    }
    decode(input) { input.bool()?.then(|| A::decode(input)).transpose() }
    boxed(input) {
        if const { !can_be_bulky::<Option<T>>() } || !input.is_bulky::<T>() {
            return input.boxed(<Self as Adapter<_>>::decode);
        }
        let item = input.bool()?.then(|| A::decode_boxed(input)).transpose()?;
        Ok(match item {
            Some(item) => assemble(move || Some(*item)),
            None => assemble(|| None),
        })
    }
}

codec! {
    impl[T: FromSave] use[T] Option<T> => Option<T::Save>;
    encode(value, out) { <Option<Same> as Adapter<_>>::encode(value, out) }
    decode(input) { <Option<Same> as Adapter<_>>::decode(input) }
    boxed(input) { <Option<Same> as Adapter<_>>::decode_boxed(input) }
}

codec! {
    impl[T: FromSave, E: FromSave] use[T, E] Result<T, E> => Result<T::Save, E::Save>;
    encode(value, out) {
        out.variant(value.is_err().into());
        match value {
            Ok(value) => out.field("Ok", value),
            Err(error) => out.field("Err", error),
        }
    }
    decode(input) {
        match input.variant()? {
            0 => input.field("Ok").map(Ok),
            1 => input.field("Err").map(Err),
            other => Err(unknown_variant(other)),
        }
    }
}

impl<T: SaveGame> SaveGame for Box<T> {
    type Save = Box<T::Save>;

    crate::__via_codec!(SaveGame, in_parts[T]);

    #[inline]
    fn encode(&self, out: &mut Writer) -> Result<()> {
        T::encode(self, out)
    }

    fn stage(input: &mut Reader<'_>) -> Result<impl FnOnce(&mut Self) + use<T>> {
        let apply = T::stage(input)?;
        Ok(move |live: &mut Self| apply(live))
    }
}

impl<T: FromSave> FromSave for Box<T> {
    crate::__via_codec!(FromSave);

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self> {
        T::decode_boxed(input)
    }
}

adapter! {
    impl[T, A: Adapter<T>] Box<A>: Box<T> => Box<A::Save>;
    encode(value, out) { A::encode(value, out) }
    decode(input) { A::decode_boxed(input) }
}

codec! {
    impl['a, T: FromSave + Clone] use['a, T] Cow<'a, T> => T::Save;
    encode(value, out) { T::encode(value, out) }
    decode(input) { T::decode(input).map(Cow::Owned) }
}

codec! {
    impl[T: ?Sized] use[T] PhantomData<T> => ();
    encode(_, _) { Ok(()) }
    decode(_) { Ok(PhantomData) }
}

macro_rules! newtypes {
    ($($name:ident),*) => {$(
        codec! {
            impl[T: FromSave] use[T] $name<T> => T::Save;
            encode($name(value), out) { value.encode(out) }
            decode(input) { T::decode(input).map($name) }
        }
    )*};
}
newtypes!(Reverse, Saturating, Wrapping);

// A cell in a key may have been changed to equal another key, so both kinds count as inexact.
codec! {
    impl[T: FromSave + Copy] use[T] Cell<T> => T::Save;
    encode(cell, out) { out.note_inexact(); cell.get().encode(out) }
    decode(input) { T::decode(input).map(Cell::new) }
}

impl<T: SaveGame> SaveGame for RefCell<T> {
    type Save = T::Save;

    crate::__via_codec!(SaveGame, in_parts[T]);

    fn encode(&self, out: &mut Writer) -> Result<()> {
        let message = "the `RefCell` is mutably borrowed; save after that borrow ends";
        out.note_inexact();
        T::encode(&*self.try_borrow().map_err(|_| unsavable(message))?, out)
    }

    fn stage(input: &mut Reader<'_>) -> Result<impl FnOnce(&mut Self) + use<T>> {
        let apply = T::stage(input)?;
        Ok(move |live: &mut Self| apply(live.get_mut()))
    }
}

impl<T: FromSave> FromSave for RefCell<T> {
    crate::__via_codec!(FromSave);

    fn decode(input: &mut Reader<'_>) -> Result<Self> {
        T::decode(input).map(RefCell::new)
    }
}

// Each kind of range has its own shape, because swapping them changes what the numbers mean.
codec! {
    impl[T: FromSave] use[T] Range<T> => (T::Save, T::Save);
    encode(range, out) { out.field("0", &range.start)?; out.field("1", &range.end) }
    decode(input) { Ok(input.field("0")?..input.field("1")?) }
}

codec! {
    impl[T: FromSave] use[T] RangeInclusive<T> => [T::Save; 2];
    encode(range, out) {
        // Its hidden "exhausted" flag cannot be set again, so it would load with one more item.
        if matches!(range.end_bound(), Bound::Excluded(_)) {
            return Err(unsavable("the range was iterated to its end; iterate over a clone"));
        }
        range.start().encode(out)?;
        range.end().encode(out)
    }
    decode(input) { <[T; 2]>::decode(input).map(|[start, end]| start..=end) }
}

codec! {
    impl[T: FromSave] use[T] RangeFrom<T> => (T::Save, ());
    encode(range, out) { range.start.encode(out) }
    decode(input) { Ok(T::decode(input)?..) }
}

codec! {
    impl[T: FromSave] use[T] RangeTo<T> => ((), T::Save);
    encode(range, out) { range.end.encode(out) }
    decode(input) { Ok(..T::decode(input)?) }
}

codec! {
    impl[T: FromSave] use[T] RangeToInclusive<T> => [T::Save; 1];
    encode(range, out) { range.end.encode(out) }
    decode(input) { Ok(..=T::decode(input)?) }
}
