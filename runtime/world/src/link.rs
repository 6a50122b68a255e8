//! The adapter for fields that hold an engine's own keys.

use super::engine::{ActorKey, Linked, follow, refer_to};
use super::reference::saved::ActorRefSave;
use savegame_core::adapter::Adapter;
use savegame_core::seam::Segment;
use savegame_core::seam::methods::*;
use savegame_core::seam::via_bytes;
use savegame_core::seam::{Reader, Writer};
use savegame_core::{FromSave, Result, SaveGame};
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

/// Saves the keys of actors, such as a slot map's, as their stable ids: `#[save(with = Link)]`.
///
/// It takes an `Option`, a `Vec` or a `HashSet` of keys, or a `HashMap` from keys. A key whose
/// actor is gone or unsaved is left out on a restore, and reported. One whose level is not loaded
/// finds nothing until that level is back. Exactly one class must have keys of that type. For a
/// `Vec` of actors, use a [`Ref`](super::Ref).
#[derive(Debug)]
pub struct Link;

fn save<K: ActorKey>(key: &K) -> Result<ActorRefSave> {
    refer_to(*key)
}

fn load<K: ActorKey>(save: ActorRefSave) -> Result<Option<K>> {
    Ok(match follow(save)? {
        Linked::Live(key) => Some(key),
        Linked::Dead(_) => None,
    })
}

fn load_all<K: ActorKey, C: FromIterator<K>>(saves: Vec<ActorRefSave>) -> Result<C> {
    let keys = saves.into_iter().map(load);
    keys.filter_map(Result::transpose).collect()
}

impl<K: ActorKey> Adapter<Option<K>> for Link {
    type Save = Option<ActorRefSave>;
    const CAN_REFUSE: bool = false;

    fn capture(key: &Option<K>) -> Result<Self::Save> {
        key.as_ref().map(save).transpose()
    }

    fn from_save(save: Self::Save) -> Result<Option<K>> {
        save.map_or(Ok(None), load)
    }
}

impl<K: ActorKey> Adapter<Vec<K>> for Link {
    type Save = Vec<ActorRefSave>;
    const CAN_REFUSE: bool = false;

    fn capture(keys: &Vec<K>) -> Result<Self::Save> {
        keys.iter().map(save).collect()
    }

    fn from_save(saves: Self::Save) -> Result<Vec<K>> {
        load_all(saves)
    }
}

impl<K: ActorKey, S: BuildHasher + Default> Adapter<HashSet<K, S>> for Link {
    type Save = Vec<ActorRefSave>;
    const CAN_REFUSE: bool = false;

    fn capture(keys: &HashSet<K, S>) -> Result<Self::Save> {
        keys.iter().map(save).collect()
    }

    fn from_save(saves: Self::Save) -> Result<HashSet<K, S>> {
        load_all(saves)
    }
}

impl<K: ActorKey, V: FromSave, S: BuildHasher + Default> Adapter<HashMap<K, V, S>> for Link {
    type Save = Vec<(ActorRefSave, V::Save)>;

    fn capture(map: &HashMap<K, V, S>) -> Result<Self::Save> {
        let entry = |(key, value): (&K, &V)| Ok((save(key)?, value.capture()?));
        map.iter().map(entry).collect()
    }

    fn from_save(entries: Self::Save) -> Result<HashMap<K, V, S>> {
        via_bytes(&entries, <Self as Adapter<HashMap<K, V, S>>>::decode)
    }

    // The values go straight to the writer, which has to learn whether a load can refuse them.
    fn encode(map: &HashMap<K, V, S>, out: &mut Writer) -> Result<()> {
        out.note_inexact();
        out.collection(map.len(), |out| {
            map.iter()
                .enumerate()
                .try_for_each(|(index, (key, value))| {
                    let written = save(key).and_then(|key| key.encode(out));
                    let written = written.and_then(|()| out.field("1", value));
                    written.map_err(|error| error.at(Segment::Index(index)))
                })
        })
    }

    fn decode(input: &mut Reader<'_>) -> Result<HashMap<K, V, S>> {
        // A dead key's value is decoded too: the first pass has only those, and checks every value.
        let entries = Vec::<(ActorRefSave, V)>::decode(input)?.into_iter();
        let entries = entries.map(|(key, value)| Ok(load(key)?.map(|key| (key, value))));
        entries.filter_map(Result::transpose).collect()
    }
}
