//! The adapter for `Entity` fields.

use bevy_ecs::entity::{Entity, EntityHashMap, EntityHashSet, EntityIndexMap, EntityIndexSet};
use bevy_platform::collections;
use savegame::adapter::Adapter;
use savegame::world::engine::{Linked, follow, refer_to};
use savegame::world::{self, Ref};
use savegame::{FromSave, Result, SaveGame, SaveOf};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;

/// Saves entities as their stable ids: `#[save(with = Link)]`.
///
/// It takes an `Entity`, an `Option`, array, list or set of them, or a map from them. For any other
/// shape, put it where the entities are: `with = HashMap<Same, Link>`. An entity that is gone
/// or unsaved is reported by the load, and left out. A plain `Entity` then becomes one that
/// [`is_dead`](Self::is_dead). One whose level is not loaded finds nothing until that level is back.
#[derive(Debug)]
pub struct Link;

impl Link {
    /// Whether this stands in for an entity that a load could not find. No entity is ever equal.
    pub fn is_dead(entity: Entity) -> bool {
        entity.index() == Entity::PLACEHOLDER.index()
    }
}

impl Adapter<Entity> for Link {
    type Save = SaveOf<Ref>;
    const CAN_REFUSE: bool = false;

    fn capture(entity: &Entity) -> Result<Self::Save> {
        match *entity == Entity::PLACEHOLDER {
            true => Ref::default().capture(),
            false => refer_to(*entity),
        }
    }

    fn from_save(save: Self::Save) -> Result<Entity> {
        let dead = Entity::PLACEHOLDER;
        Ok(match follow(save)? {
            Linked::Live(entity) => entity,
            // They may be the keys of a map, so they differ.
            Linked::Dead(count) => {
                let generation = dead.generation().after_versions(count);
                Entity::from_index_and_generation(dead.index(), generation)
            }
        })
    }
}

/// The types that another adapter takes.
macro_rules! delegate {
    ($(impl[$($generics:tt)*] $ty:ty => $adapter:ty;)*) => {$(
        impl<$($generics)*> Adapter<$ty> for Link {
            type Save = <$adapter as Adapter<$ty>>::Save;
            const CAN_REFUSE: bool = <$adapter as Adapter<$ty>>::CAN_REFUSE;

            fn capture(value: &$ty) -> Result<Self::Save> {
                <$adapter as Adapter<$ty>>::capture(value)
            }

            fn from_save(save: Self::Save) -> Result<$ty> {
                <$adapter as Adapter<$ty>>::from_save(save)
            }
        }
    )*};
}
delegate! {
    impl[] Option<Entity> => world::Link;
    impl[] Vec<Entity> => world::Link;
    impl[S: BuildHasher + Default] HashSet<Entity, S> => world::Link;
    impl[V: FromSave, S: BuildHasher + Default] HashMap<Entity, V, S> => world::Link;
    impl[const N: usize] [Entity; N] => [Link; N];
    impl[const N: usize] [Option<Entity>; N] => [Link; N];
    impl[] Vec<Option<Entity>> => Vec<Link>;
    impl[] Vec<Vec<Entity>> => Vec<Link>;
    impl[] Option<Vec<Entity>> => Option<Link>;
}

/// Collections of entities, from which the dead ones are left out.
macro_rules! lists {
    ($(impl[$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> Adapter<$ty> for Link {
            type Save = Vec<SaveOf<Ref>>;
            const CAN_REFUSE: bool = false;

            fn capture(entities: &$ty) -> Result<Self::Save> {
                entities.iter().map(|entity| refer_to(*entity)).collect()
            }

            fn from_save(save: Self::Save) -> Result<$ty> {
                <Self as Adapter<Vec<Entity>>>::from_save(save).map(FromIterator::from_iter)
            }
        }
    )*};
}
lists! {
    impl[] VecDeque<Entity>;
    impl[] Box<[Entity]>;
    impl[] BTreeSet<Entity>;
    impl[] EntityHashSet;
    impl[] EntityIndexSet;
    impl[S: BuildHasher + Default] collections::HashSet<Entity, S>;
    impl[const N: usize] SmallVec<[Entity; N]>;
}

/// Maps from entities, from which the entries of dead ones are left out.
macro_rules! maps {
    ($(impl[$($generics:tt)*] $ty:ty;)*) => {$(
        impl<V: FromSave, $($generics)*> Adapter<$ty> for Link {
            type Save = Vec<(SaveOf<Ref>, SaveOf<V>)>;

            fn capture(map: &$ty) -> Result<Self::Save> {
                let entry = |(entity, value): (&Entity, &V)| Ok((refer_to(*entity)?, value.capture()?));
                map.iter().map(entry).collect()
            }

            fn from_save(save: Self::Save) -> Result<$ty> {
                // A dead key's value is built too: the first pass has only those, and checks every value.
                let entry = |(key, value)| {
                    let value = V::from_save(value)?;
                    Ok(<Self as Adapter<Option<Entity>>>::from_save(Some(key))?.map(|key| (key, value)))
                };
                save.into_iter().map(entry).filter_map(Result::transpose).collect()
            }
        }
    )*};
}
maps! {
    impl[] BTreeMap<Entity, V>;
    impl[] EntityHashMap<V>;
    impl[] EntityIndexMap<V>;
    impl[S: BuildHasher + Default] collections::HashMap<Entity, V, S>;
}
