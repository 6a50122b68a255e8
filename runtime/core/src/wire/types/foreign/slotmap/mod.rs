//! Slot maps, secondary maps and their keys.
//!
//! A map is saved as its entries and then the version of each slot. The versions of the vacant slots
//! are what keeps a removed key dead. They also make a payload pay a byte for each slot that it has
//! the map allocate.

mod vacant;

use crate::adapter::{Adapter, Same, adapter};
use crate::data::Map;
use crate::path::Segment;
use crate::wire::types::invalid;
use crate::wire::{Reader, Writer, items, memory};
use crate::{Error, ErrorKind, FromSave, Result, SaveGame};
use slotmap::{DefaultKey, DenseSlotMap, Key, KeyData, SecondaryMap, SlotMap, SparseSecondaryMap};
use std::hash::BuildHasher;
use std::mem;
use vacant::SlotValue;

/// A key's index and version.
type KeySave = (u32, u32);
type SlotsSave<V> = (Map<KeySave, V>, Vec<u32>);

fn split(key: impl Key) -> KeySave {
    let bits = key.data().as_ffi();
    (bits as u32, (bits >> 32) as u32)
}

/// An even `version` gives the key that its slot hands out next.
fn join<K: Key>(index: u32, version: u32) -> K {
    KeyData::from_ffi(u64::from(version) << 32 | u64::from(index)).into()
}

fn is_occupied(version: u32) -> bool {
    version % 2 == 1
}

fn decode_key<K: Key>(input: &mut Reader<'_>) -> Result<K> {
    match KeySave::decode(input)? {
        (index, version) if is_occupied(version) => Ok(join(index, version)),
        // A load that fills a field with zeros then gives a key to nothing.
        (0, 0) => Ok(K::null()),
        _ => Err(invalid("the version of a slot map's key must be odd")),
    }
}

codec! {
    impl[] use[] DefaultKey => KeySave;
    encode(key, out) { split(*key).encode(out) }
    decode(input) { decode_key(input) }
}

codec! {
    impl[] use[] KeyData => KeySave;
    encode(key, out) { DefaultKey::from(*key).encode(out) }
    decode(input) { DefaultKey::decode(input).map(|key| key.data()) }
}

fn encode_entries<'a, K: Key, V: 'a, A: Adapter<V>>(
    entries: impl ExactSizeIterator<Item = (K, &'a V)>,
    out: &mut Writer,
) -> Result<()> {
    items::encode_entries(entries, out, |(key, value), out| {
        split(key).encode(out)?;
        A::encode(value, out)
    })
}

/// Values on their way into a map. A debug build has room for each move for as long as its function
/// runs, so every move has a function of its own.
struct Values<V>(Vec<V>);

impl<V> Values<V> {
    fn give_last<R>(&mut self, take: impl FnOnce(V) -> R) -> R {
        take(self.0.pop().expect("there is a value for each key"))
    }

    fn take_back(&mut self, remove: impl FnOnce() -> Option<V>) {
        (self.0).push(remove().expect("the value was just put into the map"));
    }
}

/// What was saved of a map that has a slot for each index.
struct Slots<K, V> {
    /// Each has a slot of its own, which has its version.
    keys: Vec<K>,
    values: Values<V>,
    /// Odd for exactly the slots that have an entry.
    versions: Vec<u32>,
}

impl<K: Key, V> Slots<K, V> {
    fn encode<'a, A: Adapter<V>>(
        entries: impl ExactSizeIterator<Item = (K, &'a V)>,
        versions: &Vec<u32>,
        out: &mut Writer,
    ) -> Result<()>
    where
        V: 'a,
    {
        encode_entries::<K, V, A>(entries, out).map_err(in_entries)?;
        out.field("1", versions)
    }

    fn decode<A: Adapter<V>>(input: &mut Reader<'_>) -> Result<Self> {
        let lists = |capacity| (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let push = |(keys, values): &mut (Vec<K>, Vec<V>), input: &mut Reader<'_>| {
            keys.push(decode_key(input)?);
            memory::make_room(values)?;
            input.item(A::decode, A::decode_boxed, |value| values.push(value))?;
            Ok(true)
        };
        let entries = items::decode_entries::<(K, V), _>(input, lists, push);
        let (keys, values) = entries.map_err(in_entries)?;
        let mut versions: Vec<u32> = input.field("1")?;
        match_versions(&mut keys.iter().copied().map(split), &mut versions).map_err(in_entries)?;
        check_room::<(u32, V)>(versions.len())?;
        Ok(Self {
            keys,
            values: Values(values),
            versions,
        })
    }
}

/// Checks that each key has a slot of its own. A slot whose entry is gone, as after a step that
/// dropped it, gets the version that a removal would have left.
fn match_versions(keys: &mut dyn Iterator<Item = KeySave>, versions: &mut [u32]) -> Result<()> {
    let mut has_entry = vec![false; versions.len()];
    for (position, (index, version)) in keys.enumerate() {
        let slot = index as usize;
        if versions.get(slot) != Some(&version) {
            let error = invalid("the key's version is not that of its slot").with_hint(
                "a step that adds an entry must also set the version at the key's index",
            );
            return Err(error.at(Segment::Entry(position)));
        }
        if mem::replace(&mut has_entry[slot], true) {
            return Err(items::repeated_key(position));
        }
    }
    for (version, has_entry) in versions.iter_mut().zip(has_entry) {
        if is_occupied(*version) && !has_entry {
            *version = version.wrapping_add(1);
        }
    }
    Ok(())
}

/// slotmap aborts if it cannot allocate, and a vacant slot is as large in memory as a full one.
fn check_room<Slot>(count: usize) -> Result<()> {
    Vec::<Slot>::new().try_reserve_exact(count).map_err(|_| {
        let message = format!("there is not enough memory for {count} slots");
        Error::new(ErrorKind::Limit, message)
    })
}

/// slotmap's own code has about thirty values on the stack while a debug build makes a map. So a
/// larger value would save, and then overflow a stack of 1 MiB as it loads.
///
/// ```compile_fail,E0080
/// #[derive(savegame::SaveGame)]
/// #[save(slot_value)]
/// struct Chunk([u8; 16385]);
///
/// savegame::to_bytes(&slotmap::SlotMap::<_, Chunk>::new());
/// ```
const fn require_small<V>() {
    assert!(
        size_of::<V>() <= 16 << 10,
        "a value of over 16 KiB in a slot map can overflow the stack as it loads; put it in a \
         `Box`, which is saved the same"
    );
}

#[cold]
fn in_entries(error: Error) -> Error {
    error.at(Segment::Field("0"))
}

macro_rules! slot_maps {
    ($($map:ident),*) => {$(
        adapter! {
            impl[K: Key, V: SlotValue, A: Adapter<V>] $map<K, A>: $map<K, V> => SlotsSave<A::Save>;
            encode(map, out) {
                const { require_small::<V>() };
                Slots::encode::<A>(map.iter(), &vacant::versions(map)?, out)
            }
            decode(input) {
                const { require_small::<V>() };
                let Slots { keys, mut values, versions } = Slots::<K, V>::decode::<A>(input)?;
                if versions.first().is_some_and(|&version| is_occupied(version)) {
                    return Err(invalid("no key of a slot map has the index 0"));
                }
                if keys.is_empty() {
                    return vacant::map_with(versions.into_iter());
                }

                // A slot gets its key only from an insert. So one value is inserted into each slot
                // and detached again, starting from the version before the one that is wanted.
                let before = versions.iter().map(|version| version.wrapping_sub(1) & !1);
                let mut map: $map<K, V> = vacant::map_with(before)?;
                for _ in 1..versions.len() {
                    let key = values.give_last(|value| map.insert(value));
                    values.take_back(|| map.detach(key));
                }
                // The slot that is removed last is used first, so this goes downwards.
                for (index, &version) in versions.iter().enumerate().skip(1).rev() {
                    if !is_occupied(version) {
                        let key = join(index as u32, version.wrapping_sub(1));
                        values.give_last(|value| map.reattach(key, value));
                        values.take_back(|| map.remove(key));
                    }
                }
                // A dense map iterates in the order in which it was given its values.
                values.0.reverse();
                for key in keys {
                    values.give_last(|value| map.reattach(key, value));
                }
                Ok(map)
            }
        }

        codec! {
            impl[K: Key, V: FromSave + SlotValue] use[K, V] $map<K, V> => SlotsSave<V::Save>;
            encode(map, out) { <$map<K, Same> as Adapter<Self>>::encode(map, out) }
            decode(input) { <$map<K, Same> as Adapter<Self>>::decode(input) }
        }
    )*};
}
slot_maps!(SlotMap, DenseSlotMap);

adapter! {
    impl[K: Key, V, A: Adapter<V>] SecondaryMap<K, A>: SecondaryMap<K, V> => SlotsSave<A::Save>;
    encode(map, out) {
        // The keys come in the order of their indices.
        let mut versions = Vec::new();
        for (index, version) in map.keys().map(split) {
            versions.resize(index as usize, 0);
            versions.push(version);
        }
        Slots::encode::<A>(map.iter(), &versions, out)
    }
    decode(input) {
        let Slots { keys, mut values, versions } = Slots::<K, V>::decode::<A>(input)?;
        let mut map = SecondaryMap::with_capacity(versions.len());
        values.0.reverse();
        for key in keys {
            values.give_last(|value| drop(map.insert(key, value)));
        }
        Ok(map)
    }
}

codec! {
    impl[K: Key, V: FromSave] use[K, V] SecondaryMap<K, V> => SlotsSave<V::Save>;
    encode(map, out) { <SecondaryMap<K, Same> as Adapter<Self>>::encode(map, out) }
    decode(input) { <SecondaryMap<K, Same> as Adapter<Self>>::decode(input) }
}

adapter! {
    impl[K: Key, V, A: Adapter<V>, S: BuildHasher + Default]
        SparseSecondaryMap<K, A>: SparseSecondaryMap<K, V, S> => Map<KeySave, A::Save>;
    encode(map, out) { encode_entries::<K, V, A>(map.iter(), out) }
    decode(input) {
        items::decode_entries::<(K, V), _>(
            input,
            |capacity| SparseSecondaryMap::with_capacity_and_hasher(capacity, S::default()),
            |map, input| {
                let (key, before) = (decode_key::<K>(input)?, map.len());
                if key.is_null() {
                    return Err(invalid("a secondary map cannot hold the null key"));
                }
                input.item(A::decode, A::decode_boxed, |value| drop(map.insert(key, value)))?;
                Ok(map.len() > before)
            },
        )
    }
}

codec! {
    impl[K: Key, V: FromSave, S: BuildHasher + Default] use[K, V, S]
        SparseSecondaryMap<K, V, S> => Map<KeySave, V::Save>;
    encode(map, out) { <SparseSecondaryMap<K, Same> as Adapter<Self>>::encode(map, out) }
    decode(input) { <SparseSecondaryMap<K, Same> as Adapter<Self>>::decode(input) }
}
