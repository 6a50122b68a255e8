//! The plugin's own records, which say how an entity is tied to others.

use bevy_ecs::prelude::*;
use savegame::FromSave;
use savegame::world::{ActorId, engine};
use std::marker::PhantomData;

/// A saved value that is worked out from the world, and is no component.
pub(crate) trait Record: FromSave + Default + 'static {
    fn each(world: &World, visit: impl FnMut(Entity, ActorId, &Self));

    /// Notes an entity's record in its change. `None` is for one that has lost it.
    fn note(record: Option<Self>, world: &mut World, entity: Entity);
}

pub(crate) struct Records<R>(pub PhantomData<fn() -> R>);

impl<R: Record> engine::Storage<World> for Records<R> {
    type Value = R;
    type Key = Entity;

    fn each(&self, world: &mut World, visit: impl FnMut(Entity, ActorId, &R)) {
        R::each(world, visit);
    }

    fn modify(&self, world: &mut World, entity: Entity, change: impl FnOnce(&mut R)) {
        let mut record = R::default();
        change(&mut record);
        R::note(Some(record), world, entity);
    }
}

impl<R: Record> engine::Component<World> for Records<R> {
    fn insert(&self, world: &mut World, entity: Entity, record: R) {
        R::note(Some(record), world, entity);
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        R::note(None, world, entity);
    }
}
