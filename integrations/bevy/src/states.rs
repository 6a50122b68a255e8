//! Saved states, which a load enters by an ordinary transition.
//!
//! `OnExit` and `OnEnter` have to run, for the music and the like. What they do to saved things has
//! happened before the save too, so the world is captured before them and restored after them.

use crate::idle::Idle;
use crate::message::fail;
use crate::order::Order;
use crate::resources::with_saved;
use crate::restore::{self, Progress, world_is_ready};
use crate::version::pending_if_different;
use crate::{SaveAction, arrivals, clearing, commands, held, rules, save, starting};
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
    /// The states that a load has and the game has not entered yet.
    awaited: ByType,
    /// The states that the saved game had asked for, which follow those.
    queued: ByType,
    underway: Option<Underway>,
}

#[derive(Default)]
struct ByType(HashMap<TypeId, Box<dyn Any + Send + Sync>>);

impl ByType {
    fn get<T: Any>(&self) -> Option<&T> {
        self.0.get(&TypeId::of::<T>())?.downcast_ref()
    }

    fn set<T: Any + Send + Sync>(&mut self, value: Option<T>) {
        match value {
            Some(value) => self.0.insert(TypeId::of::<T>(), Box::new(value)),
            None => self.0.remove(&TypeId::of::<T>()),
        };
    }
}

struct Awaited<S> {
    state: S,
    /// A saved sub-state waits for its parent. One that only stands in for a saved one must not, since
    /// play may enter that parent much later.
    is_saved: bool,
}

struct Underway {
    before: Document,
    awaited_setup: bool,
}

fn awaited<S: States>(world: &World) -> Option<&Awaited<S>> {
    world.resource::<Transitions>().awaited.get()
}

fn set_awaited<S: States>(world: &mut World, awaited: Option<Awaited<S>>) {
    world.resource_mut::<Transitions>().awaited.set(awaited);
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

    fn enter(&self, world: &mut World, state: S, is_saved: bool) {
        let is_there = current(world) == Some(&state);
        set_awaited(world, (!is_there).then_some(Awaited { state, is_saved }));
    }
}

impl<S: FreelyMutableState + FromWorld + FromSave> engine::Resource<World> for InState<S> {
    type Value = S;

    fn get<'a>(&self, world: &'a mut World) -> Option<&'a S> {
        match awaited(world) {
            Some(awaited) => awaited.is_saved.then_some(&awaited.state),
            None => current(world),
        }
    }

    fn modify(&self, world: &mut World, change: impl FnOnce(&mut S)) {
        if let Some(mut state) = self.get(world).cloned() {
            change(&mut state);
            self.enter(world, state, true);
        }
    }

    fn set(&self, world: &mut World, state: Option<S>) {
        match state {
            Some(state) => self.enter(world, state, true),
            None => self.start_afresh(world),
        }
    }

    /// A sub-state that play began without is as its parent would make it.
    fn start_afresh(&self, world: &mut World) {
        if current::<S>(world).is_none() {
            return set_awaited::<S>(world, None);
        }
        let start = match starting::value(world, self.start) {
            Some(starting::Start::Present(start)) => start.build().ok(),
            _ => None,
        };
        let start = start.unwrap_or_else(|| S::from_world(world));
        self.enter(world, start, false);
    }
}

/// The state that the game has asked for and not entered yet. What led to the request is in the save,
/// so the game would not ask again.
pub(crate) struct Requested<S>(pub PhantomData<S>);

impl<S: FreelyMutableState + FromSave> engine::Resource<World> for Requested<S> {
    type Value = S;

    fn get<'a>(&self, world: &'a mut World) -> Option<&'a S> {
        match world.get_resource()? {
            NextState::Unchanged => world.resource::<Transitions>().queued.get(),
            NextState::Pending(state) => Some(state),
            pending_if_different!(state) => Some(state).filter(|it| current(world) != Some(*it)),
        }
    }

    fn modify(&self, world: &mut World, change: impl FnOnce(&mut S)) {
        let mut state = self.get(world).cloned();
        if let Some(state) = &mut state {
            change(state);
        }
        self.set(world, state);
    }

    fn set(&self, world: &mut World, state: Option<S>) {
        // A restore in memory changes nothing, and must not hold up the game's own transition.
        let is_load = (world.get_resource::<Progress>()).is_some_and(|it| it.is_restoring);
        if !is_load && self.get(world) == state.as_ref() {
            return;
        }
        world.resource_mut::<Transitions>().queued.set(state);
        if let Some(mut next) = world.get_resource_mut::<NextState<S>>() {
            next.reset();
        }
    }

    fn start_afresh(&self, world: &mut World) {
        self.set(world, None);
    }
}

/// Makes the transitions that the game has asked for along with a load, such as that to its loading
/// screen. A quick load would otherwise come first, and they would spoil what it has restored.
pub(crate) fn precede_load(world: &mut World) {
    if save::has_pending_load(world) && world.try_run_schedule(StateTransition).is_ok() {
        settle(world);
    }
}

/// Asks for the awaited state, again and again while it is a sub-state whose parent is elsewhere.
fn request<S: FreelyMutableState>(world: &mut World) {
    if !world_is_ready(world) {
        return;
    }
    // A state that the game has asked for since the load comes first.
    let is_free = matches!(world.get_resource(), Some(NextState::<S>::Unchanged));
    let state = match awaited::<S>(world) {
        Some(_) if !is_free && current::<S>(world).is_some() => {
            world.resource_mut::<Transitions>().queued.set::<S>(None);
            return set_awaited::<S>(world, None);
        }
        Some(awaited) if current(world) == Some(&awaited.state) => {
            return set_awaited::<S>(world, None);
        }
        Some(awaited) => Some(awaited.state.clone()),
        None => take_queued(world),
    };
    if let Some(state) = state.filter(|_| is_free) {
        world.resource_mut::<NextState<S>>().set(state);
    }
}

/// What its transition does must stay, so it cannot share one with an awaited state.
fn take_queued<S: States>(world: &mut World) -> Option<S> {
    let transitions = world.resource_mut::<Transitions>().into_inner();
    let is_due = transitions.awaited.0.is_empty() && transitions.underway.is_none();
    let state = transitions.queued.get::<S>().filter(|_| is_due)?.clone();
    transitions.queued.set::<S>(None);
    Some(state)
}

fn note_reached<S: States>(world: &mut World) {
    let Some(awaited) = awaited::<S>(world).filter(|_| world_is_ready(world)) else {
        return;
    };
    let is_reached = current(world) == Some(&awaited.state);
    if is_reached || !awaited.is_saved {
        set_awaited::<S>(world, None);
    }
    if is_reached && !is_entering(world) {
        begin_entering(world);
    }
}

fn begin_entering(world: &mut World) {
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
    rules::forget_ids(world);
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
