//! From the manager's events to a restored world.

use crate::idle::Idle;
use crate::message::fail;
use crate::order::Order;
use crate::pace::Pace;
use crate::resources::{Config, Maps, SavedWorld, Saves, with_saved};
use crate::shelf::Shelf;
use crate::tools::reset_area;
use crate::{SaveAction, SaveMessage, arrivals, clearing, delivery, held, mistakes, rules, save};
use bevy_ecs::prelude::*;
use savegame::manager::{Event, Output, RequestKind, Snapshot, Warning};
use savegame::world::{Restore, RestorePhase};
use savegame::{Error, LoadOptions, Report, Result};
use std::sync::Arc;

#[derive(Resource, Default)]
pub(crate) struct Progress {
    pub is_restoring: bool,
    /// A load, and the map that it waits for.
    pub waiting: Option<(Snapshot, String)>,
    /// Why the load that is under way has not taken a newer save.
    passed_over: Vec<Arc<Error>>,
}

impl Progress {
    pub fn is_idle(&self) -> bool {
        !self.is_restoring && self.waiting.is_none()
    }
}

/// A run condition: no restore is under way, has broken off, or waits for its map.
pub fn world_is_ready(world: &World) -> bool {
    let is_whole = (world.get_resource::<SavedWorld>()).is_some_and(|it| it.is_ready());
    is_whole && (world.get_resource::<Progress>()).is_some_and(Progress::is_idle)
}

pub(crate) enum Goal {
    Load(Snapshot),
    Enter(String),
}

/// It is not `Send`, because it holds decoded values of any type.
struct Underway {
    restore: Restore<World>,
    purpose: Goal,
    has_named_assets: bool,
}

pub(crate) fn receive(world: &mut World) {
    // Systems reach `SavedWorld` directly, and a delayed reset counts from its time.
    let played = world.resource::<Saves>().session().play_time();
    world.resource_mut::<SavedWorld>().set_play_time(played);
    step(world, world.resource::<Config>().pace);
    for event in world.resource_mut::<Saves>().poll() {
        let request = event.receipt().map(|receipt| receipt.request.clone());
        let message = match (event, request.map(|it| (it.kind, it.slot))) {
            (Event::Finished(receipt, Output::Loaded(snapshot)), _) => {
                finish(world);
                arrivals::catch_up(world, None);
                world.resource_mut::<Progress>().passed_over = passed_over(receipt.warnings);
                if let Err(error) = load(world, snapshot) {
                    fail(world, SaveAction::Load, error);
                }
                continue;
            }
            (Event::Finished(_, Output::NoSave), _) => SaveMessage::NoSave,
            (Event::Finished(..), Some((RequestKind::Save(_), Some(slot)))) => {
                SaveMessage::Saved { slot }
            }
            (Event::Failed(_, error), Some((RequestKind::Save(_), _))) => SaveMessage::Failed {
                action: SaveAction::Save,
                error,
            },
            (Event::Failed(_, error), Some((RequestKind::Load, _))) => SaveMessage::Failed {
                action: SaveAction::Load,
                error,
            },
            (event, _) => SaveMessage::Manager(event),
        };
        world.write_message(message);
    }
}

fn passed_over(warnings: Vec<Warning>) -> Vec<Arc<Error>> {
    let reason = |warning| match warning {
        Warning::Skipped(error) => Some(error),
        _ => None,
    };
    warnings.into_iter().filter_map(reason).collect()
}

fn load(world: &mut World, snapshot: Snapshot) -> Result<()> {
    let saved = world.resource::<SavedWorld>();
    let needed = saved.needed_levels(snapshot.document())?.map;
    let is_spawned = matches!(world.resource::<Config>().maps, Maps::Spawned);
    let waiting = needed.filter(|map| is_spawned && Some(map.as_str()) != saved.map());
    world.resource_mut::<Progress>().waiting = None;
    let Some(map) = waiting else {
        return begin_load(world, snapshot);
    };
    world.write_message(SaveMessage::MapNeeded { map: map.clone() });
    world.resource_mut::<Progress>().waiting = Some((snapshot, map));
    Ok(())
}

pub(crate) fn begin_load(world: &mut World, snapshot: Snapshot) -> Result<()> {
    let needed = (world.resource::<SavedWorld>()).needed_levels(snapshot.document())?;
    clearing::supersede(world, needed.map.as_deref());
    let restore = with_saved(world, |saved, world| {
        saved.begin_restore(snapshot.document(), world, &LoadOptions::new())
    });
    let restore = restore.inspect_err(|_| tidy(world))?;
    world.resource_mut::<Order>().forget();
    rules::forget_ids(world);
    start(world, restore, Goal::Load(snapshot));
    Ok(())
}

pub(crate) fn start(world: &mut World, restore: Restore<World>, purpose: Goal) {
    if let Goal::Enter(level) = &purpose {
        world.resource_mut::<Order>().enter(level);
    }
    world.insert_non_send(Underway {
        restore,
        purpose,
        has_named_assets: false,
    });
    world.resource_mut::<Progress>().is_restoring = true;
    match world.resource::<Config>().pace {
        // Listing the live entities has taken this frame's time.
        Pace::Time(_) => {}
        pace => step(world, pace),
    }
}

/// Does the rest of any restore that is under way.
pub(crate) fn finish(world: &mut World) {
    step(world, Pace::AtOnce);
}

fn step(world: &mut World, pace: Pace) {
    while world.resource::<Progress>().is_restoring {
        let Some(mut running) = world.remove_non_send::<Underway>() else {
            return;
        };
        let phase = with_saved(world, |saved, world| {
            pace.step(&mut running.restore, saved, world)
        });
        if matches!(phase, Ok(RestorePhase::Spawning)) && !running.has_named_assets {
            running.has_named_assets = true;
            let assets: Vec<_> = running.restore.assets().map(str::to_owned).collect();
            if !assets.is_empty() {
                world.write_message(SaveMessage::AssetsNeeded { paths: assets });
            }
        }
        match phase {
            Ok(RestorePhase::Ready) => end(world, running.purpose, Ok(running.restore.report())),
            Err(error) => end(world, running.purpose, Err(error)),
            Ok(_) => world.insert_non_send(running),
        }
        if pace != Pace::AtOnce {
            return;
        }
    }
}

/// Drops what only the restore that has just ended, well or not, had a use for.
pub(crate) fn tidy(world: &mut World) {
    delivery::abandon(world);
    world.resource_mut::<Shelf>().superseded.clear();
}

fn end(world: &mut World, purpose: Goal, result: Result<&Report>) {
    tidy(world);
    world.resource_mut::<Progress>().is_restoring = false;
    let stranded = match (&purpose, &result) {
        (Goal::Load(snapshot), Err(_)) => map_spawned_for(world, snapshot),
        _ => None,
    };
    if let Ok(report) = result {
        mistakes::warn_of_report(report);
    }
    let has_loaded = matches!((&purpose, &result), (Goal::Load(_), Ok(_)));
    let (action, message) = match purpose {
        Goal::Enter(level) => {
            let report = result.cloned();
            (
                SaveAction::Travel,
                report.map(|report| SaveMessage::Entered { level, report }),
            )
        }
        Goal::Load(snapshot) => (
            SaveAction::Load,
            result.and_then(|it| resume(world, &snapshot, it)),
        ),
    };
    match message {
        Ok(message) => drop(world.write_message(message)),
        Err(error) => fail(world, action, error),
    }
    if has_loaded {
        held::forget(world);
        reset_area::end_waits_of_loaded(world);
        save::start_over(world, Idle::No);
    }
    arrivals::note_entered(world);
    if has_loaded {
        held::await_setup(world);
        mistakes::note_load(world);
    }
    // The game goes on with the run that it had, which cannot be saved outside a map.
    if let Some(Err(error)) = stranded.map(|map| begin_enter(world, map)) {
        fail(world, SaveAction::Travel, error);
    }
}

/// The map that the game spawned for a load which then failed before it changed anything.
fn map_spawned_for(world: &World, snapshot: &Snapshot) -> Option<String> {
    let saved = world.resource::<SavedWorld>();
    let is_spawned = matches!(world.resource::<Config>().maps, Maps::Spawned);
    let is_outside = is_spawned && saved.map().is_none() && saved.is_ready();
    saved
        .needed_levels(snapshot.document())
        .ok()?
        .map
        .filter(|_| is_outside)
}

pub(crate) fn begin_enter(world: &mut World, map: String) -> Result<()> {
    let restore = with_saved(world, |saved, world| saved.begin_enter(&map, world))?;
    start(world, restore, Goal::Enter(map));
    Ok(())
}

fn resume(world: &mut World, snapshot: &Snapshot, restored: &Report) -> Result<SaveMessage> {
    world.resource_mut::<Saves>().resume(snapshot)?;
    let needed = (world.resource::<SavedWorld>()).needed_levels(snapshot.document())?;
    world.resource_mut::<Order>().resuming = needed.streamed;
    let mut report = snapshot.report().clone();
    report.append(restored.clone());
    Ok(SaveMessage::Loaded {
        slot: snapshot.slot().map(str::to_owned),
        report,
        passed_over: std::mem::take(&mut world.resource_mut::<Progress>().passed_over),
    })
}
