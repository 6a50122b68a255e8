//! Saying what is saved.

use crate::blank::{self, Blank};
use crate::column::Storage;
use crate::conversion::{Conversion, WithWorld};
use crate::form::{Converted, Form, Plain};
use crate::mistakes::Mistakes;
use crate::resources::{SavedWorld, install, tell_types, with_saved};
use crate::sealed::Sealed;
use crate::starting::InWorld;
use crate::states::{InState, Requested};
use crate::{SaveRule, clock, held};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use bevy_state::state::{FreelyMutableState, State};
use bevy_transform::components::Transform;
use savegame::world::Contributor;
use savegame::world::engine::SavedName;
use savegame::{FromSave, Result, SaveGame};
use std::any::TypeId;
use std::marker::PhantomData;

/// Registers what is saved, before or after the plugin is added, in any order.
///
/// It is sealed: only this crate implements it.
///
/// # Panics
///
/// Each method panics if the saved name or the id is another type's, or the type differs from its schema.
pub trait SaveApp: Sealed {
    /// Saves this component of every [`Saved`](crate::Saved) entity.
    fn save_component<C: Component + FromSave>(&mut self) -> &mut Self;

    /// Saves each component of a tuple: `save_components::<(Transform, Health)>()`.
    fn save_components<T: SavedComponents>(&mut self) -> &mut Self;

    /// Saves another crate's component as the game's own type `S`.
    fn save_component_as<C, S>(&mut self) -> &mut Self
    where
        C: Component,
        S: FromSave + for<'a> From<&'a C> + Into<C> + 'static;

    /// Saves another crate's component as the game's own type `S`, whose conversions get the world.
    fn save_component_with<S: Conversion>(&mut self) -> &mut Self;

    /// Gives [`Saved`](crate::Saved) to the entities that a rule takes.
    fn save_entities(&mut self, rule: SaveRule) -> &mut Self;

    /// Saves a state or a sub-state, and its `NextState`, under an id that never changes. A load enters
    /// it by a transition, and then undoes what that has done to saved entities and resources.
    fn save_state<S: FreelyMutableState + FromWorld + FromSave>(&mut self, id: &str) -> &mut Self;

    /// Saves how much virtual and fixed time has passed, and its speed, but not a pause.
    fn save_virtual_time(&mut self) -> &mut Self;

    /// Saves the clips that each saved entity's `AnimationPlayer` plays, and their positions.
    #[cfg(feature = "animation")]
    fn save_animations(&mut self) -> &mut Self;

    /// Inserts the settings as the resource `T`, which is written to their file soon after it has
    /// changed, and on exit. No load or new game touches it.
    #[cfg(feature = "settings")]
    fn add_settings<T: Resource + SaveGame + Clone>(
        &mut self,
        settings: savegame::settings::Settings<T>,
    ) -> &mut Self;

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
        add_component::<Plain<C>>(self);
        // Scenery and cameras have the engine's components too.
        if !is_of_engine::<C>() {
            let id = self.world_mut().register_component::<C>();
            self.world_mut().resource_mut::<Mistakes>().unmet.insert(id);
        }
        self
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
    fn save_components<T: SavedComponents>(&mut self) -> &mut Self {
        T::register(self);
        self
    }

    #[track_caller]
    fn save_component_with<S: Conversion>(&mut self) -> &mut Self {
        add_component::<WithWorld<S>>(self)
    }

    #[track_caller]
    fn save_entities(&mut self, rule: SaveRule) -> &mut Self {
        rule.add_to(self);
        self
    }

    #[track_caller]
    fn save_state<S: FreelyMutableState + FromWorld + FromSave>(&mut self, id: &str) -> &mut Self {
        install(self.world_mut());
        let state = InState::<S>::register(self);
        register(self, |saved, world| {
            blank::watch::<State<S>>(world);
            saved.engine_resource(id, state, world)?;
            saved.engine_resource(&format!("{id}-next"), Requested::<S>(PhantomData), world)
        })
    }

    #[track_caller]
    fn save_virtual_time(&mut self) -> &mut Self {
        add_own_contributor(self, clock::contributor())
    }

    #[cfg(feature = "animation")]
    #[track_caller]
    fn save_animations(&mut self) -> &mut Self {
        use crate::animation::{Animations, BevyAnimations, Unmatched, match_graphs};
        use bevy_app::{RunFixedMainLoop, RunFixedMainLoopSystems};

        let before_play = match_graphs.after(crate::arrivals::catch_up_system);
        let before_play = before_play.before(RunFixedMainLoopSystems::BeforeFixedMainLoop);
        self.init_resource::<Unmatched>()
            .add_systems(RunFixedMainLoop, before_play.in_set(crate::SaveSystems))
            .exempt_from_schema_check::<BevyAnimations>();
        add_component::<Animations>(self)
    }

    #[cfg(feature = "settings")]
    fn add_settings<T: Resource + SaveGame + Clone>(
        &mut self,
        settings: savegame::settings::Settings<T>,
    ) -> &mut Self {
        crate::settings::add(self, settings);
        // It may be a root of the game's schema, and is saved outside the world.
        self.exempt_from_schema_check::<T>()
    }

    #[track_caller]
    fn save_resource<R: Resource + FromSave>(&mut self, id: &str) -> &mut Self {
        register(self, |saved, world| {
            blank::watch::<R>(world);
            held::register::<R>(world);
            saved.engine_resource(id, InWorld::<R>::register(world), world)
        })
    }

    #[track_caller]
    fn save_contributor<T: 'static>(&mut self, contributor: Contributor<World, T>) -> &mut Self {
        register(self, |saved, world| {
            world.resource_mut::<Blank>().has_contributor = true;
            saved.contribute(contributor, world)
        })
    }

    #[track_caller]
    fn exempt_from_schema_check<T: SaveGame>(&mut self) -> &mut Self {
        register(self, |saved, _| {
            SavedName::of::<T>().map(|name| saved.exempt.push(name))
        })
    }
}

/// A tuple of up to 24 components that can be saved.
///
/// It is sealed: only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of up to 24 components that can be saved",
    note = "each needs `#[derive(Component, SaveGame)]`"
)]
pub trait SavedComponents: Sealed {
    #[doc(hidden)]
    fn register(app: &mut App);
}

/// Implements the trait for a tuple and all shorter ones.
macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Sealed for ($first, $($rest),*) {}

        impl<$first: Component + FromSave, $($rest: Component + FromSave),*> SavedComponents
            for ($first, $($rest),*)
        {
            #[track_caller]
            fn register(app: &mut App) {
                app.save_component::<$first>()$(.save_component::<$rest>())*;
            }
        }

        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X);

/// The forms that are registered. A rule and the game may both name a component.
#[derive(Resource, Default)]
pub(crate) struct Registered(HashSet<TypeId>);

#[track_caller]
fn add_component<F: Form>(app: &mut App) -> &mut App {
    register(app, |saved, world| {
        if !(world.resource_mut::<Registered>().0).insert(TypeId::of::<F>()) {
            return Ok(());
        }
        if is_of_engine::<F::Value>() {
            saved.exempt.push(SavedName::of::<F::Value>()?);
        }
        saved
            .engine_component(Storage::<F>::register(world)?)
            .map(drop)
    })
}

/// Adds one of the plugin's contributors, which have no schema and are no sign of play.
#[track_caller]
pub(crate) fn add_own_contributor<T: SaveGame + 'static>(
    app: &mut App,
    contributor: Contributor<World, T>,
) -> &mut App {
    app.exempt_from_schema_check::<T>();
    register(app, |saved, world| saved.contribute(contributor, world))
}

/// The saved forms of these never change, so they need no schema.
fn is_of_engine<T: 'static>() -> bool {
    [
        TypeId::of::<Transform>(),
        TypeId::of::<Name>(),
        #[cfg(feature = "visibility")]
        TypeId::of::<bevy_camera::visibility::Visibility>(),
    ]
    .contains(&TypeId::of::<T>())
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
