//! Capturing: on request, for autosaves and on exit.

use crate::message::fail;
use crate::resources::{Config, SavedWorld, Saves, with_saved};
use crate::restore::world_is_ready;
use crate::{SaveAction, Saved, arrivals, restore};
use bevy_ecs::prelude::*;
use savegame::manager::{RequestKind, Save};
use savegame::{Document, Result};
use std::time::Duration;

pub(crate) fn save(world: &mut World, to: impl FnOnce(Document) -> Save) -> Result<()> {
    let document = capture(world)?;
    world.resource_mut::<Saves>().write(to(document)).map(drop)
}

fn capture(world: &mut World) -> Result<Document> {
    let mut document = world.resource::<Saves>().new_document();
    with_saved(world, |saved, world| saved.capture(world, &mut document))?;
    Ok(document)
}

/// `failed_at` is the play time of a failure, which must not be repeated in every frame.
pub(crate) fn autosave(world: &mut World, mut failed_at: Local<Option<Duration>>) {
    let saves = world.resource::<Saves>();
    let gap = Duration::from_secs(saves.options().autosave_gap_seconds.into());
    let now = saves.session().play_time();
    let is_resting = failed_at.is_some_and(|then| now.abs_diff(then) < gap);
    if !saves.autosave_due() || is_resting || !is_playing(world) {
        return;
    }
    if let Err(error) = save(world, Save::auto) {
        *failed_at = Some(now);
        fail(world, SaveAction::Save, error);
    }
}

pub(crate) fn on_exit(world: &mut World) {
    let Some(wait) = world.resource::<Config>().exit_wait else {
        return;
    };
    restore::finish(world);
    arrivals::catch_up(world, None);
    let document = is_playing(world).then(|| capture(world));
    let mut saves = world.resource_mut::<Saves>();
    let saved = match document {
        Some(Ok(document)) => saves.write_on_exit(Save::auto(document), wait),
        Some(Err(error)) => saves.flush(wait).and(Err(error)),
        None => saves.flush(wait),
    };
    if let Err(error) = saved {
        fail(world, SaveAction::Save, error);
    }
}

/// A menu, or a world that is about to be replaced, must not become the newest save.
fn is_playing(world: &World) -> bool {
    let mut requests = world.resource::<Saves>().pending();
    let mut archetypes = world.archetypes().iter();
    let saved = world.component_id::<Saved>();
    world_is_ready(world)
        && world.resource::<SavedWorld>().map().is_some()
        && !requests.any(|request| request.kind == RequestKind::Load)
        && saved.is_some_and(|saved| archetypes.any(|it| it.contains(saved) && !it.is_empty()))
}
