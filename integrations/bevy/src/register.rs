//! Saying what is saved.

use crate::entities::{Converted, Plain};
use crate::resources::{SavedWorld, with_saved};
use crate::sealed::Sealed;
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::world::{Contributor, engine};
use savegame::{FromSave, Result};
use std::marker::PhantomData;

/// Registers what is saved, before or after the plugin is added, in any order.
///
/// It is sealed: only this crate implements it.
///
/// # Panics
///
/// Each method panics if the saved name or the id is taken, or the type differs from its schema.
pub trait SaveApp: Sealed {
    /// Saves this component of every [`Saved`](crate::Saved) entity.
    fn save_component<C: Component + FromSave>(&mut self) -> &mut Self;

    /// Saves another crate's component, such as `Transform`, as the game's own type `S`.
    fn save_component_as<C, S>(&mut self) -> &mut Self
    where
        C: Component,
        S: FromSave + for<'a> From<&'a C> + Into<C> + 'static;

    /// Saves a resource, or that there is none, under an id that never changes.
    fn save_resource<R: Resource + FromSave>(&mut self, id: &str) -> &mut Self;

    /// Saves whatever a contributor captures.
    fn save_contributor<T: 'static>(&mut self, contributor: Contributor<World, T>) -> &mut Self;
}

impl Sealed for App {}

impl SaveApp for App {
    #[track_caller]
    fn save_component<C: Component + FromSave>(&mut self) -> &mut Self {
        add_component(self, Plain::<C>(PhantomData))
    }

    #[track_caller]
    fn save_component_as<C, S>(&mut self) -> &mut Self
    where
        C: Component,
        S: FromSave + for<'a> From<&'a C> + Into<C> + 'static,
    {
        add_component(self, Converted::<C, S>(PhantomData))
    }

    #[track_caller]
    fn save_resource<R: Resource + FromSave>(&mut self, id: &str) -> &mut Self {
        let world = self.init_resource::<SavedWorld>().world_mut();
        check(with_saved(world, |saved, world| {
            saved.engine_resource(id, InWorld::<R>(PhantomData), world)
        }));
        self
    }

    #[track_caller]
    fn save_contributor<T: 'static>(&mut self, contributor: Contributor<World, T>) -> &mut Self {
        let world = self.init_resource::<SavedWorld>().world_mut();
        check(with_saved(world, |saved, world| {
            saved.contribute(contributor, world)
        }));
        self
    }
}

#[track_caller]
fn add_component(
    app: &mut App,
    storage: impl engine::Component<World, Value: FromSave>,
) -> &mut App {
    let mut saved = app.world_mut().get_resource_or_init::<SavedWorld>();
    check(saved.engine_component(storage));
    app
}

#[track_caller]
fn check<T>(registered: Result<T>) {
    if let Err(error) = registered {
        panic!("cannot save this: {error}");
    }
}

struct InWorld<R>(PhantomData<R>);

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
}
