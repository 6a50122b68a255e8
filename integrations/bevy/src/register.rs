//! Saying what is saved.

use crate::column::{Converted, Form, Plain, Storage};
use crate::held;
use crate::resources::{SavedWorld, install, tell_types, with_saved};
use crate::sealed::Sealed;
use crate::starting::InWorld;
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::world::Contributor;
use savegame::world::engine::SavedName;
use savegame::{FromSave, Result, SaveGame};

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

    /// Tells the [check of the schemas](SavedWorld::check_schemas) that `T` is a root which is saved
    /// elsewhere, or a registered type that is meant to have no schema.
    fn exempt_from_schema_check<T: SaveGame>(&mut self) -> &mut Self;
}

impl Sealed for App {}

impl SaveApp for App {
    #[track_caller]
    fn save_component<C: Component + FromSave>(&mut self) -> &mut Self {
        add_component::<Plain<C>>(self)
    }

    #[track_caller]
    fn save_component_as<C, S>(&mut self) -> &mut Self
    where
        C: Component,
        S: FromSave + for<'a> From<&'a C> + Into<C> + 'static,
    {
        add_component::<Converted<C, S>>(self)
    }

    #[track_caller]
    fn save_resource<R: Resource + FromSave>(&mut self, id: &str) -> &mut Self {
        register(self, |saved, world| {
            held::register::<R>(world);
            saved.engine_resource(id, InWorld::<R>::register(world), world)
        })
    }

    #[track_caller]
    fn save_contributor<T: 'static>(&mut self, contributor: Contributor<World, T>) -> &mut Self {
        register(self, |saved, world| saved.contribute(contributor, world))
    }

    #[track_caller]
    fn exempt_from_schema_check<T: SaveGame>(&mut self) -> &mut Self {
        register(self, |saved, _| {
            SavedName::of::<T>().map(|name| saved.exempt.push(name))
        })
    }
}

#[track_caller]
fn add_component<F: Form>(app: &mut App) -> &mut App {
    register(app, |saved, world| {
        saved
            .engine_component(Storage::<F>::register(world)?)
            .map(drop)
    })
}

#[track_caller]
fn register<T>(
    app: &mut App,
    add: impl FnOnce(&mut SavedWorld, &mut World) -> Result<T>,
) -> &mut App {
    install(app.world_mut());
    if let Err(error) = with_saved(app.world_mut(), add) {
        panic!("cannot save this: {error}");
    }
    _ = app.world_mut().run_system_cached(tell_types);
    app
}
