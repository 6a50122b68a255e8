//! The std collections. Each is written once as an adapter, and saved as itself through [`Same`].

use crate::adapter::{Adapter, Same, adapter};
use crate::data::{Map, Set};
use crate::wire::{Reader, Writer, items};
use crate::{FromSave, Result};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

/// Saves a collection as `$adapter` does.
macro_rules! through {
    ($(impl[$($generics:tt)*] use[$($params:tt)*] $ty:ty => $save:ty, $adapter:ty;)*) => {$(
        codec! {
            impl[$($generics)*] use[$($params)*] $ty => $save;
            encode(value, out) { <$adapter as Adapter<Self>>::encode(value, out) }
            decode(input) { <$adapter as Adapter<Self>>::decode(input) }
        }
    )*};
}

adapter! {
    impl[T, A: Adapter<T>] Vec<A>: Vec<T> => Vec<A::Save>;
    encode(values, out) { out.collection(values.len(), |out| A::encode_slice(values, out)) }
    decode(input) { input.collection(A::decode_vec) }
}

/// For anything that derefs to a slice and can be made from a `Vec`.
macro_rules! slices {
    ($(impl[$($generics:tt)*] use[$($params:tt)*] $ty:ty;)*) => {$(
        codec! {
            impl[$($generics)*] use[$($params)*] $ty => Vec<T::Save>;
            encode(values, out) { out.collection(values.len(), |out| T::encode_slice(values, out)) }
            decode(input) { Ok(input.collection(T::decode_vec)?.into()) }
        }
    )*};
}
#[cfg(feature = "smallvec")]
pub(super) use slices;

slices! {
    impl[T: FromSave] use[T] Vec<T>;
    impl[T: FromSave] use[T] Box<[T]>;
    impl['a, T: FromSave + Clone] use['a, T] Cow<'a, [T]>;
}

// `Copy` rules out cells, so nothing is lost when each owner loads its own copy.
slices! {
    impl[T: FromSave + Copy] use[T] Rc<[T]>;
    impl[T: FromSave + Copy] use[T] Arc<[T]>;
}

adapter! {
    impl[T, A: Adapter<T>] Box<[A]>: Box<[T]> => Vec<A::Save>;
    encode(values, out) { out.collection(values.len(), |out| A::encode_slice(values, out)) }
    decode(input) { Ok(input.collection(A::decode_vec)?.into()) }
}

macro_rules! sequences {
    ($($name:ident),*) => {$(
        adapter! {
            impl[T, A: Adapter<T>] $name<A>: $name<T> => Vec<A::Save>;
            encode(values, out) {
                out.collection(values.len(), |out| items::encode(values, out, A::encode))
            }
            decode(input) { Ok(input.collection(A::decode_vec)?.into_iter().collect()) }
        }
        through! { impl[T: FromSave] use[T] $name<T> => Vec<T::Save>, $name<Same>; }
    )*};
}
sequences!(VecDeque, LinkedList);

// A heap compares its items as it is loaded, so they count as keys.
adapter! {
    impl[T: Ord, A: Adapter<T>] BinaryHeap<A>: BinaryHeap<T> => Vec<A::Save>;
    encode(values, out) {
        out.key(|out| out.collection(values.len(), |out| items::encode(values, out, A::encode)))
    }
    decode(input) { Ok(input.with_hooks(|input| input.collection(A::decode_vec))?.into()) }
}
through! { impl[T: FromSave + Ord] use[T] BinaryHeap<T> => Vec<T::Save>, BinaryHeap<Same>; }

/// This is compiled for each type of key, where a closure would be for each type of map.
#[inline]
fn encode_key<A: Adapter<K>, K>(key: &K, out: &mut Writer) -> Result<()> {
    out.key(|out| A::encode(key, out))
}

#[inline]
fn decode_key<A: Adapter<K>, K>(input: &mut Reader<'_>) -> Result<K> {
    input.with_hooks(A::decode)
}

/// A map and a set from one family. `$new` makes either with room for `$capacity` entries.
macro_rules! keyed {
    (
        $map:ident, $set:ident, [$($key:tt)*], $(hasher $S:ident,)?
        |$capacity:pat_param| $new:ident($($argument:expr),*)
    ) => {
        adapter! {
            impl[K: $($key)*, V, KA: Adapter<K>, VA: Adapter<V> $(, $S: BuildHasher + Default)?]
                $map<KA, VA>: $map<K, V $(, $S)?> => Map<KA::Save, VA::Save>;
            encode(map, out) {
                items::encode_entries(map.iter(), out, |(key, value), out| {
                    encode_key::<KA, K>(key, out)?;
                    VA::encode(value, out)
                })
            }
            decode(input) {
                items::decode_entries::<(K, V), _>(
                    input,
                    |$capacity| $map::$new($($argument),*),
                    |map, input| {
                        let key = decode_key::<KA, K>(input)?;
                        input.item(VA::decode, VA::decode_boxed, |value| map.insert(key, value).is_none())
                    },
                )
            }
        }

        adapter! {
            impl[K: $($key)*, A: Adapter<K> $(, $S: BuildHasher + Default)?]
                $set<A>: $set<K $(, $S)?> => Set<A::Save>;
            encode(set, out) { items::encode_entries(set.iter(), out, encode_key::<A, K>) }
            decode(input) {
                items::decode_entries::<K, _>(
                    input,
                    |$capacity| $set::$new($($argument),*),
                    |set, input| Ok(set.insert(decode_key::<A, K>(input)?)),
                )
            }
        }

        through! {
            impl[K: FromSave + $($key)*, V: FromSave $(, $S: BuildHasher + Default)?]
                use[K, V $(, $S)?] $map<K, V $(, $S)?> => Map<K::Save, V::Save>, $map<Same, Same>;
            impl[K: FromSave + $($key)* $(, $S: BuildHasher + Default)?]
                use[K $(, $S)?] $set<K $(, $S)?> => Set<K::Save>, $set<Same>;
        }
    };
}

keyed!(BTreeMap, BTreeSet, [Ord], |_| new());
keyed!(HashMap, HashSet, [Eq + Hash], hasher S, |n| with_capacity_and_hasher(n, S::default()));

/// Another crate's hash map and set, behind the feature that is named for it.
macro_rules! hashed {
    ($($feature:literal: $krate:ident::{$map:ident, $set:ident};)*) => {$(
        #[cfg(feature = $feature)]
        const _: () = {
            use $krate::{$map, $set};
            keyed!($map, $set, [Eq + Hash], hasher S, |n| with_capacity_and_hasher(n, S::default()));
        };
    )*};
}

hashed! {
    "hashbrown": hashbrown::{HashMap, HashSet};
    "hashbrown-0_16": hashbrown_0_16::{HashMap, HashSet};
    "indexmap": indexmap::{IndexMap, IndexSet};
}

#[cfg(feature = "bevy")]
const _: () = {
    #[allow(unused_macros, reason = "that depends on another crate's features")]
    macro_rules! platform {
        ($ecs:ident, $math:ident, $platform:ident, $($others:ident),*) => {
            const _: () = {
                use savegame_bevy_types::$platform::collections::{HashMap, HashSet};
                keyed!(HashMap, HashSet, [Eq + Hash], hasher S, |n| with_capacity_and_hasher(n, S::default()));
            };
        };
    }
    savegame_bevy_types::with_base_0_19!(platform);
    savegame_bevy_types::with_base_0_20!(platform);
};
