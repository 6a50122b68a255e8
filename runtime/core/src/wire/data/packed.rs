use crate::Result;
use crate::adapter::{Adapter, adapter};
use crate::wire::shape::{Builtin, Depth, Describe, Node, node};
use crate::wire::types::codec;
use crate::wire::{Data, Reader, Writer};

/// A number at its full width instead of as a varint, so that long runs save at memory speed.
///
/// `Packed` alone is the adapter, for a number or a `Vec` of numbers. It composes like any other:
/// `Box<[Packed; 4096]>`. `Packed<u16>` is what each number is in a schema and a save struct.
///
/// ```
/// use savegame::adapter::Packed;
/// use savegame::SaveGame;
///
/// #[derive(SaveGame)]
/// struct Chunk {
///     #[save(with = Packed)]
///     blocks: Vec<u16>,
/// }
///
/// assert_eq!(Chunk { blocks: vec![7] }.capture()?.blocks, [Packed(7)]);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Packed<N = ()>(pub N);

macro_rules! packed {
    ($($ty:ty),*) => {$(
        codec! {
            impl[] use[] Packed<$ty> => Packed<$ty>;
            encode(value, out) { out.raw(&value.0.to_le_bytes()); Ok(()) }
            decode(input) { Ok(Packed(<$ty>::from_le_bytes(input.array()?))) }
            runs {
                fn encode_slice(values: &[Self], out: &mut Writer) -> Result<()> {
                    out.fixed_width(values, |value| value.0.to_le_bytes());
                    Ok(())
                }
                fn decode_vec(input: &mut Reader<'_>, length: usize) -> Result<Vec<Self>> {
                    input.fixed_width(length, |bytes| Packed(<$ty>::from_le_bytes(bytes)))
                }
            }
        }

        impl Data for Packed<$ty> {
            type Shape<D: Depth> = Self;
        }

        impl<D: Depth> Describe<D> for Packed<$ty> {
            const NODE: &'static Node = &Node::Builtin(Builtin::Packed, &[node::<$ty, D>()]);
        }

        adapter! {
            impl[] Packed: $ty => Packed<$ty>;
            encode(value, out) { out.raw(&value.to_le_bytes()); Ok(()) }
            decode(input) { input.array().map(<$ty>::from_le_bytes) }
            runs {
                fn encode_slice(values: &[$ty], out: &mut Writer) -> Result<()> {
                    out.fixed_width(values, |value| value.to_le_bytes());
                    Ok(())
                }
                fn decode_vec(input: &mut Reader<'_>, length: usize) -> Result<Vec<$ty>> {
                    input.fixed_width(length, <$ty>::from_le_bytes)
                }
            }
        }

        adapter! {
            impl[] Packed: Vec<$ty> => Vec<Packed<$ty>>;
            encode(values, out) { <Vec<Packed> as Adapter<_>>::encode(values, out) }
            decode(input) { <Vec<Packed> as Adapter<_>>::decode(input) }
        }
    )*};
}
packed!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64);
