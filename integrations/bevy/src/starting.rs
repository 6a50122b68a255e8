//! What each saved resource was when play began, for a save from before that resource.

use crate::column::Memento;
use crate::held;
use bevy_ecs::prelude::*;
use savegame::world::engine;
use savegame::{FromSave, Result};
use std::marker::PhantomData;

/// The values are noted in the first frame, and again when the first saved entity appears, since a
/// game may set its resources up on the way from its menu.
#[derive(Resource, Default)]
pub(crate) struct StartingValues {
    entries: Vec<Entry>,
    is_fixed: bool,
}

struct Entry {
    look: Look,
    start: Option<Start>,
}

/// Gives `None` if the game does not have the value.
type Look = fn(&World) -> Option<Result<Memento>>;

#[derive(Clone, Copy)]
pub(crate) struct Index(usize);

#[derive(Clone)]
pub(crate) enum Start {
    Absent,
    Present(Memento),
    Unsavable,
}

pub(crate) fn register(world: &mut World, look: Look) -> Index {
    let entries = &mut world.resource_mut::<StartingValues>().into_inner().entries;
    entries.push(Entry { look, start: None });
    Index(entries.len() - 1)
}

pub(crate) fn value(world: &World, index: Index) -> Option<Start> {
    world.resource::<StartingValues>().entries[index.0]
        .start
        .clone()
}

/// Notes the resources that have not been noted yet.
pub(crate) fn note(world: &mut World) {
    for index in 0..world.resource::<StartingValues>().entries.len() {
        if let Entry { look, start: None } = world.resource::<StartingValues>().entries[index] {
            let start = look(world).map_or(Start::Absent, |it| {
                it.map_or(Start::Unsavable, Start::Present)
            });
            world.resource_mut::<StartingValues>().entries[index].start = Some(start);
        }
    }
}

/// Says that the game has a saved entity.
pub(crate) fn fix(world: &mut World) {
    let mut values = world.resource_mut::<StartingValues>();
    if !std::mem::replace(&mut values.is_fixed, true) {
        values.entries.iter_mut().for_each(|it| it.start = None);
        note(world);
    }
}

/// A resource as the world layer sees it.
pub(crate) struct InWorld<R> {
    index: Index,
    resource: PhantomData<R>,
}

impl<R: Resource + FromSave> InWorld<R> {
    pub fn register(world: &mut World) -> Self {
        Self {
            index: register(world, |world| world.get_resource::<R>().map(Memento::of)),
            resource: PhantomData,
        }
    }
}

impl<R: Resource + FromSave> engine::Resource<World> for InWorld<R> {
    type Value = R;

    fn get<'a>(&self, world: &'a mut World) -> Option<&'a R> {
        world.get_resource()
    }

    fn modify(&self, world: &mut World, change: impl FnOnce(&mut R)) {
        _ = world.modify_resource(change);
    }

    fn set(&self, world: &mut World, value: Option<R>) {
        match value {
            Some(resource) => world.insert_resource(resource),
            None => _ = world.remove_resource::<R>(),
        }
    }

    fn start_afresh(&self, world: &mut World) {
        match value(world, self.index) {
            Some(Start::Absent) => self.set(world, None),
            Some(Start::Present(start)) => held::put::<R>(world, &start),
            Some(Start::Unsavable) | None => {}
        }
    }
}
