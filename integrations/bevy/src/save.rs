//! Capturing: on request, for autosaves and on exit.

use crate::blank::Blank;
use crate::defeat::{self, Falls};
use crate::idle::{self, Idle};
use crate::message::fail;
use crate::resources::{Config, SavedWorld, Saves, with_saved};
use crate::restore::world_is_ready;
use crate::shelf::Shelf;
use crate::{SaveAction, Saved, arrivals, clearing, held, mistakes, platform, restore};
use bevy_ecs::prelude::*;
use savegame::manager::{RequestKind, Save};
use savegame::{Document, Result};
use std::time::Duration;

/// The game as it left its last map. An exit between maps saves that, since a save in no map would
/// not say where to go on.
#[derive(Resource, Default)]
pub(crate) struct Parting(Option<Result<Document>>);

/// Says that the game is about to leave its map, and may be in none for a while.
pub(crate) fn note_parting(world: &mut World) {
    if world.resource::<Config>().exit_wait.is_some() && is_in_map(world) {
        let is_worthy = world_is_ready(world) && !is_game_over(world) && has_progress(world);
        let parting = is_worthy.then(|| capture(world));
        world.insert_resource(Parting(parting));
    }
}

pub(crate) fn forget_parting(world: &mut World) {
    world.insert_resource(Parting(None));
}

/// Forgets all that has happened before a save, a load or a new game.
pub(crate) fn start_over(world: &mut World, idle: Idle) {
    forget_parting(world);
    world.insert_resource(Falls::default());
    world.resource_mut::<Blank>().start = None;
    world.insert_resource(idle);
}

pub(crate) fn save(world: &mut World, to: impl FnOnce(Document) -> Save) -> Result<()> {
    mistakes::warn_of_unsaved(world);
    let document = capture(world)?;
    world.resource_mut::<Saves>().write(to(document))?;
    start_over(world, Idle::No);
    Ok(())
}

pub(crate) fn capture(world: &mut World) -> Result<Document> {
    clearing::check_savable(world)?;
    let mut document = world.resource::<Saves>().new_document();
    held::with_removed(world, |world| {
        with_saved(world, |saved, world| saved.capture(world, &mut document))
    })?;
    Ok(document)
}

/// `missed_at` is the play time of a capture that led to no save, which must not be repeated in every frame.
pub(crate) fn autosave(world: &mut World, mut missed_at: Local<Option<Duration>>) {
    let saves = world.resource::<Saves>();
    let gap = Duration::from_secs(saves.options().autosave_gap_seconds.into());
    let interval = Duration::from_secs(saves.options().autosave_interval_seconds.into());
    let now = saves.session().play_time();
    let is_resting = missed_at.is_some_and(|then| now.abs_diff(then) < gap);
    // A cleared level does not change, so its saves would only push the earlier ones out.
    if !saves.autosave_due() || is_resting || !is_playing(world) {
        return;
    }
    let is_requested = interval.is_zero() || now < interval;
    if !is_requested && idle::is_idle(world) {
        *missed_at = Some(now);
    } else if let Err(error) = save(world, Save::auto) {
        *missed_at = Some(now);
        fail(world, SaveAction::Save, error);
    }
}

pub(crate) fn on_exit(world: &mut World) {
    let Some(wait) = world.resource::<Config>().exit_wait else {
        return;
    };
    restore::finish(world);
    arrivals::catch_up(world, None);
    mistakes::warn_of_unsaved(world);
    let document = match (is_settled(world), is_in_map(world)) {
        (false, _) => None,
        (true, true) if !has_live_entity(world) && is_game_over(world) => None,
        (true, true) => has_progress(world).then(|| capture(world)),
        (true, false) => world.resource_mut::<Parting>().0.take(),
    };
    let mut saves = world.resource_mut::<Saves>();
    let saved = match document {
        Some(Ok(document)) => saves.write_on_exit(Save::auto(document), wait),
        Some(Err(error)) => saves.flush(wait).and(Err(error)),
        None => saves.flush(wait),
    };
    if let Some(error) = saved.err().filter(|it| !platform::outlives_app(it)) {
        fail(world, SaveAction::Save, error);
    }
}

/// A world that is about to be replaced must not become the newest save.
fn is_settled(world: &World) -> bool {
    world_is_ready(world) && !has_pending_load(world)
}

pub(crate) fn has_pending_load(world: &World) -> bool {
    let mut requests = world.resource::<Saves>().pending();
    requests.any(|request| request.kind == RequestKind::Load)
}

pub(crate) fn is_in_map(world: &World) -> bool {
    world.resource::<SavedWorld>().map().is_some()
}

pub(crate) fn is_playing(world: &World) -> bool {
    is_in_map(world) && is_settled(world) && has_live_entity(world)
}

/// A menu before any play must not become the newest save.
fn has_progress(world: &mut World) -> bool {
    has_entity(world) && !idle::is_idle(world)
}

/// Nor must a world without its hero.
fn is_game_over(world: &World) -> bool {
    let is_over = defeat::has_lost_hero(world);
    if is_over {
        log::info!(target: "savegame", "the hero seems to be destroyed, so an exit saves nothing");
    }
    is_over
}

/// Whether any saved entity is live or cleared.
pub(crate) fn has_entity(world: &World) -> bool {
    has_live_entity(world) || world.resource::<Shelf>().cleared().next().is_some()
}

pub(crate) fn has_live_entity(world: &World) -> bool {
    let mut archetypes = world.archetypes().iter();
    let saved = world.component_id::<Saved>();
    saved.is_some_and(|saved| archetypes.any(|it| it.contains(saved) && !it.is_empty()))
}
