//! Arrays of any length, which are restored item by item.

use crate::adapter::{Adapter, adapter};
use crate::wire::{Reader, Writer, items};
use crate::{FromSave, Result, SaveGame};

impl<T: SaveGame, const N: usize> SaveGame for [T; N] {
    type Save = [T::Save; N];

    crate::__via_codec!(SaveGame, in_parts [T, N]);

    #[inline]
    fn encode(&self, out: &mut Writer) -> Result<()> {
        T::encode_slice(self, out)
    }

    fn stage(input: &mut Reader<'_>) -> Result<impl FnOnce(&mut Self) + use<T, N>> {
        let staged = items::decode_vec(input, N, T::stage)?;
        Ok(move |live: &mut Self| {
            for (apply, item) in staged.into_iter().zip(live) {
                apply(item);
            }
        })
    }
}

impl<T: FromSave, const N: usize> FromSave for [T; N] {
    crate::__via_codec!(FromSave);

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self> {
        T::decode_array(input)
    }

    fn decode_boxed(input: &mut Reader<'_>) -> Result<Box<Self>> {
        T::decode_vec(input, N).map(items::boxed_array)
    }
}

adapter! {
    impl[T, A: Adapter<T>, const N: usize] [A; N]: [T; N] => [A::Save; N];
    encode(values, out) { A::encode_slice(values, out) }
    decode(input) { items::decode_array(input, A::decode, A::decode_vec) }
    boxed(input) { A::decode_vec(input, N).map(items::boxed_array) }
}
