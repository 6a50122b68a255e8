//! Saved states, which a load enters by an ordinary transition.
//!
//! `OnExit` and `OnEnter` have to run, for the music and the like. What they do to saved things has
//! happened before the save too, so the world is captured before them and restored after them.

use crate::idle::Idle;
use crate::message::fail;
use crate::order::Order;
use crate::resources::with_saved;
use crate::restore::{self, world_is_ready};
use crate::{SaveAction, arrivals, clearing, commands, held, save, starting};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_state::prelude::*;
use bevy_state::state::{
    FreelyMutableState, StateTransitionSystems, setup_state_transitions_in_world,
};
use savegame::world::engine::{self, Memento};
use savegame::{Document, FromSave};
use std::any::{Any, TypeId};
use std::marker::PhantomData;

#[derive(Resource, Default)]
pub(crate) struct Transitions {
    /// The states that a load has and the game has not entered yet, by type.
    awaited: HashMap<TypeId, Box<dyn Any + Send + Sync>>,
    underway: Option<Underway>,
}

struct Underway {
    before: Document,
    awaited_setup: bool,
}

fn awaited<S: States>(world: &World) -> Option<&S> {
    let all = &world.resource::<Transitions>().awaited;
    all.get(&TypeId::of::<S>())?.downcast_ref()
}

fn set_awaited<S: States>(world: &mut World, state: Option<S>) {
    let all = &mut world.resource_mut::<Transitions>().into_inner().awaited;
    match state {
        Some(state) => all.insert(TypeId::of::<S>(), Box::new(state)),
        None => all.remove(&TypeId::of::<S>()),
    };
}

fn current<S: States>(world: &World) -> Option<&S> {
    world.get_resource().map(State::get)
}

/// A state as the world layer sees it.
pub(crate) struct InState<S> {
    start: starting::Index,
    state: PhantomData<S>,
}

impl<S: FreelyMutableState + FromWorld + FromSave> InState<S> {
    pub fn register(app: &mut App) -> Self {
        // Bevy orders its sets only in a schedule that it has made itself.
        setup_state_transitions_in_world(app.world_mut());
        let decided = StateTransitionSystems::DependentTransitions;
        app.add_systems(StateTransition, request::<S>.before(decided.clone()));
        let note = note_reached::<S>.before(StateTransitionSystems::ExitSchedules);
        app.add_systems(StateTransition, note.after(decided));
        let look = |world: &World| current::<S>(world).map(Memento::of);
        Self {
            start: starting::register(app.world_mut(), look),
            state: PhantomData,
        }
    }

    fn enter(&self, world: &mut World, state: S) {
        // A restore in memory changes nothing, and must not cancel the game's own transition.
        if awaited(world).or(current(world)) == Some(&state) {
            return;
        }
        set_awaited(world, Some(state));
        if let Some(mut next) = world.get_resource_mut::<NextState<S>>() {
            next.reset();
        }
    }
}

impl<S: FreelyMutableState + FromWorld + FromSave> engine::Resource<World> for InState<S> {
    type Value = S;

    fn get<'a>(&self, world: &'a mut World) -> Option<&'a S> {
        awaited(world).or(current(world))
    }

    fn modify(&self, world: &mut World, change: impl FnOnce(&mut S)) {
        if let Some(mut state) = self.get(world).cloned() {
            change(&mut state);
            self.enter(world, state);
        }
    }

    /// A sub-state that the save lacks is as its parent would make it.
    fn set(&self, world: &mut World, state: Option<S>) {
        let is_there = current::<S>(world).is_some();
        match state.or_else(|| is_there.then(|| S::from_world(world))) {
            Some(state) => self.enter(world, state),
            None => set_awaited::<S>(world, None),
        }
    }

    fn start_afresh(&self, world: &mut World) {
        match starting::value(world, self.start) {
            Some(starting::Start::Present(start)) => self.set(world, start.build().ok()),
            _ => self.set(world, None),
        }
    }
}

/// Asks for the awaited state, again and again while it is a sub-state whose parent is elsewhere.
fn request<S: FreelyMutableState>(world: &mut World) {
    let Some(state) = awaited::<S>(world)
        .filter(|_| world_is_ready(world))
        .cloned()
    else {
        return;
    };
    let is_free = matches!(world.get_resource(), Some(NextState::<S>::Unchanged));
    // A state that the game has asked for since the load comes first.
    if current::<S>(world).is_some_and(|it| *it == state || !is_free) {
        set_awaited::<S>(world, None);
    } else if is_free {
        world.resource_mut::<NextState<S>>().set(state);
    }
}

fn note_reached<S: States>(world: &mut World) {
    if awaited::<S>(world).is_none_or(|it| current(world) != Some(it)) || !world_is_ready(world) {
        return;
    }
    set_awaited::<S>(world, None);
    if is_entering(world) {
        return;
    }
    arrivals::catch_up(world, None);
    let awaited_setup = world.resource::<held::HeldResources>().awaits_setup;
    match save::capture(world) {
        Ok(before) => {
            world.resource_mut::<Transitions>().underway = Some(Underway {
                before,
                awaited_setup,
            });
        }
        Err(error) => fail(world, SaveAction::Load, error),
    }
}

/// Whether the world is about to be put back, so that commands have to wait.
pub(crate) fn is_entering(world: &World) -> bool {
    world.resource::<Transitions>().underway.is_some()
}

/// Undoes what the transition has done to saved things.
pub(crate) fn settle(world: &mut World) {
    let Some(underway) = world.resource_mut::<Transitions>().underway.take() else {
        return;
    };
    arrivals::catch_up(world, None);
    clearing::supersede(world, None);
    world.resource_mut::<Order>().forget();
    let restored = with_saved(world, |saved, world| saved.restore(&underway.before, world));
    restore::tidy(world);
    match restored {
        Ok(_) => {
            world.insert_resource(clearing::Graves::default());
            save::start_over(world, Idle::No);
            if underway.awaited_setup {
                held::await_setup(world);
            }
        }
        Err(error) => fail(world, SaveAction::Load, error),
    }
    commands::catch_up(world);
}
