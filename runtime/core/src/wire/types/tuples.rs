//! Tuples, which are restored item by item.

use crate::adapter::Adapter;
use crate::wire::bulky::{assemble, can_be_bulky};
use crate::wire::generated::{Staged, via_bytes};
use crate::wire::shape::{Builtin, Depth, Describe, Node, node};
use crate::wire::{Data, Reader, Writer};
use crate::{FromSave, Result, SaveGame};

codec! {
    impl[] use[] () => ();
    encode(_, _) { Ok(()) }
    decode(_) { Ok(()) }
}

macro_rules! tuples {
    ($([$($index:tt $T:ident $A:ident)+])*) => {$(
        impl<$($T: SaveGame),+> SaveGame for ($($T,)+) {
            type Save = ($($T::Save,)+);

            crate::__via_codec!(SaveGame, in_parts [$($T),+]);

            #[inline]
            fn encode(&self, out: &mut Writer) -> Result<()> {
                $(out.field(stringify!($index), &self.$index)?;)+
                Ok(())
            }

            #[inline]
            fn stage(input: &mut Reader<'_>) -> Result<impl FnOnce(&mut Self) + use<$($T),+>> {
                let staged = ($(input.stage::<$T>(stringify!($index))?,)+);
                Ok(move |live: &mut Self| { $(staged.$index.apply(&mut live.$index);)+ })
            }
        }

        impl<$($T: FromSave),+> FromSave for ($($T,)+) {
            crate::__via_codec!(FromSave);

            #[inline]
            fn decode(input: &mut Reader<'_>) -> Result<Self> {
                Ok(($(input.field(stringify!($index))?,)+))
            }

            fn decode_boxed(input: &mut Reader<'_>) -> Result<Box<Self>> {
                if const { !can_be_bulky::<Self>() } || !input.is_bulky::<Self>() {
                    return input.boxed(Self::decode);
                }
                let parts = ($(input.part::<$T>(stringify!($index))?,)+);
                Ok(assemble(move || ($(*parts.$index,)+)))
            }
        }

        impl<$($T: Data),+> Data for ($($T,)+) {
            type Shape<D: Depth> = Self;
        }

        impl<D: Depth, $($T: Data),+> Describe<D> for ($($T,)+) {
            const NODE: &'static Node = &Node::Builtin(Builtin::Tuple, &[$(node::<$T, D>()),+]);
        }

        impl<$($T, $A: Adapter<$T>),+> Adapter<($($T,)+)> for ($($A,)+) {
            type Save = ($($A::Save,)+);

            fn capture(value: &($($T,)+)) -> Result<Self::Save> {
                Ok(($($A::capture(&value.$index)?,)+))
            }

            fn from_save(save: Self::Save) -> Result<($($T,)+)> {
                via_bytes(&save, <Self as Adapter<_>>::decode)
            }

            fn encode(value: &($($T,)+), out: &mut Writer) -> Result<()> {
                $(out.field_with::<$A, _>(stringify!($index), &value.$index)?;)+
                Ok(())
            }

            fn decode(input: &mut Reader<'_>) -> Result<($($T,)+)> {
                Ok(($(input.field_with::<$A, _>(stringify!($index))?,)+))
            }
        }
    )*};
}

// Up to twelve, as far as std compares and prints tuples.
tuples! {
    [0 T0 A0]
    [0 T0 A0 1 T1 A1]
    [0 T0 A0 1 T1 A1 2 T2 A2]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3 4 T4 A4]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3 4 T4 A4 5 T5 A5]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3 4 T4 A4 5 T5 A5 6 T6 A6]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3 4 T4 A4 5 T5 A5 6 T6 A6 7 T7 A7]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3 4 T4 A4 5 T5 A5 6 T6 A6 7 T7 A7 8 T8 A8]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3 4 T4 A4 5 T5 A5 6 T6 A6 7 T7 A7 8 T8 A8 9 T9 A9]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3 4 T4 A4 5 T5 A5 6 T6 A6 7 T7 A7 8 T8 A8 9 T9 A9 10 T10 A10]
    [0 T0 A0 1 T1 A1 2 T2 A2 3 T3 A3 4 T4 A4 5 T5 A5 6 T6 A6 7 T7 A7 8 T8 A8 9 T9 A9 10 T10 A10
        11 T11 A11]
}
