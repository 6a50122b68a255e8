//! The adapter for `Entity` fields.

use bevy_ecs::entity::{Entity, EntityHashMap, EntityHashSet};
use savegame::adapter::Adapter;
use savegame::world::engine::{Linked, follow, refer_to};
use savegame::world::{self, Ref};
use savegame::{FromSave, Result, SaveGame, SaveOf};
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

/// Saves entities as their stable ids: `#[save(with = Link)]`.
///
/// It takes an `Entity`, an `Option`, `Vec` or set of them, or a map from them. One that is gone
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

/// The collections that the world layer's adapter takes.
macro_rules! delegate {
    ($(impl[$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> Adapter<$ty> for Link {
            type Save = <world::Link as Adapter<$ty>>::Save;
            const CAN_REFUSE: bool = <world::Link as Adapter<$ty>>::CAN_REFUSE;

            fn capture(value: &$ty) -> Result<Self::Save> {
                world::Link::capture(value)
            }

            fn from_save(save: Self::Save) -> Result<$ty> {
                world::Link::from_save(save)
            }
        }
    )*};
}
delegate! {
    impl[] Option<Entity>;
    impl[] Vec<Entity>;
    impl[S: BuildHasher + Default] HashSet<Entity, S>;
    impl[V: FromSave, S: BuildHasher + Default] HashMap<Entity, V, S>;
}

impl Adapter<EntityHashSet> for Link {
    type Save = Vec<SaveOf<Ref>>;
    const CAN_REFUSE: bool = false;

    fn capture(entities: &EntityHashSet) -> Result<Self::Save> {
        entities.iter().map(|entity| refer_to(*entity)).collect()
    }

    fn from_save(save: Self::Save) -> Result<EntityHashSet> {
        <Self as Adapter<Vec<Entity>>>::from_save(save).map(FromIterator::from_iter)
    }
}

impl<V: FromSave> Adapter<EntityHashMap<V>> for Link {
    type Save = Vec<(SaveOf<Ref>, SaveOf<V>)>;

    fn capture(map: &EntityHashMap<V>) -> Result<Self::Save> {
        let entry = |(entity, value): (&Entity, &V)| Ok((refer_to(*entity)?, value.capture()?));
        map.iter().map(entry).collect()
    }

    fn from_save(save: Self::Save) -> Result<EntityHashMap<V>> {
        <Self as Adapter<HashMap<Entity, V>>>::from_save(save).map(FromIterator::from_iter)
    }
}
