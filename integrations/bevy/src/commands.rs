//! What a game asks for.

use crate::arrivals::{self, Arrivals};
use crate::baseline::Baselines;
use crate::clearing::Graves;
use crate::entities::each_saved;
use crate::idle::Idle;
use crate::message::fail;
use crate::order::Order;
use crate::removal::despawn;
use crate::resources::{Config, Maps, ONLY_MAP, SavedWorld, Saves, with_saved};
use crate::restore::{self, Goal, Progress};
use crate::sealed::Sealed;
use crate::shelf::Shelf;
use crate::tools::reset_area;
use crate::{SaveAction, SaveMessage, Saved, blank, held, homes, mistakes, save, states};
use bevy_ecs::prelude::*;
use savegame::manager::{Load, Save, SlotKind};
use savegame::world::Home;
use savegame::{Document, Error, ErrorKind, Result};

/// Saving, loading and travel, on `Commands`. Each result is a [`SaveMessage`].
///
/// A command takes effect in its place among the others, after any restore that is under way.
///
/// It is sealed: only this crate implements it.
pub trait SaveCommands: Sealed {
    /// Captures the world, and writes it in the background to where `to` says, such as
    /// `Save::checkpoint`. It is refused before a game has begun, as on a title screen.
    fn save_game_with(&mut self, to: impl FnOnce(Document) -> Save + Send + 'static);

    /// Reads and migrates in the background the save that `load` chooses, such as
    /// `Load::retry()`, and then restores it.
    fn load_game_with(&mut self, load: Load);

    /// Despawns every saved entity, forgets every level and starts a new run. No slot is touched,
    /// and resources stay as they are.
    fn new_game(&mut self);

    /// Says that a map has been spawned, and restores it: from the load that waits for it, or as
    /// it was left.
    fn enter_map(&mut self, name: &str);

    /// Keeps the state of the map, and despawns its saved entities.
    fn leave_map(&mut self);

    /// Leaves the map, [builds](crate::SavePlugin::with_map_builder) another and enters it.
    fn travel(&mut self, name: &str);

    /// [`enter_map`](Self::enter_map) for a level beside the map.
    fn stream_in(&mut self, name: &str);

    /// [`leave_map`](Self::leave_map) for a level beside the map.
    fn stream_out(&mut self, name: &str);

    /// Saves to a slot.
    fn save_game(&mut self, slot: &str) {
        let slot = slot.to_owned();
        self.save_game_with(move |document| Save::to(&slot, document));
    }

    /// Loads a slot.
    fn load_game(&mut self, slot: &str) {
        self.load_game_with(Load::slot(slot));
    }

    /// Saves to the quick save ring.
    fn quick_save(&mut self) {
        self.save_game_with(Save::quick);
    }

    /// Loads the newest quick save.
    fn quick_load(&mut self) {
        self.load_game_with(Load::newest_of(SlotKind::Quick));
    }

    /// Loads the newest save of any kind, or sends [`SaveMessage::NoSave`](crate::SaveMessage).
    fn continue_game(&mut self) {
        self.load_game_with(Load::newest());
    }
}

impl Sealed for Commands<'_, '_> {}

impl SaveCommands for Commands<'_, '_> {
    fn save_game_with(&mut self, to: impl FnOnce(Document) -> Save + Send + 'static) {
        queue(self, SaveAction::Save, |world| {
            if world.resource::<Progress>().waiting.is_some() {
                let message = "a load is waiting for its map";
                return Err(
                    Error::new(ErrorKind::Blocked, message).with_hint("save once that is entered")
                );
            }
            blank::check_begun(world)?;
            save::save(world, to)
        });
    }

    fn load_game_with(&mut self, load: Load) {
        queue(self, SaveAction::Load, |world| {
            let load = load.world(world.resource::<SavedWorld>());
            world.resource_mut::<Saves>().read(load).map(drop)
        });
    }

    fn new_game(&mut self) {
        queue(self, SaveAction::Travel, |world| {
            *world.resource_mut::<Shelf>() = Shelf::default();
            *world.resource_mut::<Graves>() = Graves::default();
            *world.resource_mut::<Baselines>() = Baselines::default();
            *world.resource_mut::<Arrivals>() = Arrivals::default();
            world.insert_resource(states::Transitions::default());
            reset_area::forget_all(world);
            held::forget(world);
            save::start_over(world, Idle::Unbuilt);
            let mut entities = Vec::new();
            each_saved::<Saved>(world, |entity, _, _| entities.push(entity));
            despawn(world, &entities);
            world.insert_resource(Progress::default());
            world.resource_mut::<Saves>().new_game();
            with_saved(world, |saved, _| saved.new_game());
            enter_only_map(world);
            Ok(())
        });
    }

    fn enter_map(&mut self, name: &str) {
        let name = name.to_owned();
        queue(self, SaveAction::Travel, move |world| {
            if let Some((snapshot, map)) = world.resource_mut::<Progress>().waiting.take() {
                let message =
                    format!("the load needs the map {map:?}, and the game entered {name:?}");
                let begun = match map == name {
                    true => restore::begin_load(world, snapshot),
                    false => Err(Error::new(ErrorKind::WrongLevel, message)),
                };
                // After a failure the game goes on with the run that it had.
                match begun {
                    Ok(()) => return Ok(()),
                    Err(error) => fail(world, SaveAction::Load, error),
                }
            }
            match arrivals::enter_again(world, &Home::Map, &name) {
                true => Ok(()),
                false => {
                    reset_area::note_entering(world, &name);
                    restore::begin_enter(world, name)
                }
            }
        });
    }

    fn leave_map(&mut self) {
        queue_leaving(self, Some(Home::Map), SaveAction::Travel, |world| {
            save::note_parting(world);
            with_saved(world, |saved, world| saved.leave(world)).map(drop)
        });
    }

    fn travel(&mut self, name: &str) {
        let level = name.to_owned();
        queue_leaving(self, Some(Home::Map), SaveAction::Travel, move |world| {
            reset_area::note_entering(world, &level);
            world.resource_mut::<Order>().enter(&level);
            let report = with_saved(world, |saved, world| saved.travel(&level, world));
            restore::tidy(world);
            let report = report?;
            mistakes::warn_of_report(&report);
            arrivals::note_entered(world);
            world.write_message(SaveMessage::Entered { level, report });
            Ok(())
        });
    }

    fn stream_in(&mut self, name: &str) {
        let name = name.to_owned();
        queue(self, SaveAction::Travel, move |world| {
            if arrivals::enter_again(world, &Home::Streamed(name.as_str().into()), &name) {
                return Ok(());
            }
            reset_area::note_entering(world, &name);
            let restore = with_saved(world, |saved, world| saved.begin_stream_in(&name, world))?;
            restore::start(world, restore, Goal::Enter(name));
            Ok(())
        });
    }

    fn stream_out(&mut self, name: &str) {
        let name = name.to_owned();
        let level = Home::Streamed(name.as_str().into());
        queue_leaving(
            self,
            Some(level.clone()),
            SaveAction::Travel,
            move |world| {
                homes::release_carried(world, &level);
                with_saved(world, |saved, world| saved.stream_out(&name, world)).map(drop)
            },
        );
    }
}

type Deferred = Box<dyn FnOnce(&mut World) + Send>;

/// The commands that observers gave in the middle of a capture or a restore, and those from the
/// transition into a loaded state.
#[derive(Resource, Default)]
pub(crate) struct Postponed(std::sync::Mutex<Vec<Deferred>>);

fn queue(
    commands: &mut Commands,
    action: SaveAction,
    work: impl FnOnce(&mut World) -> Result<()> + Send + 'static,
) {
    queue_leaving(commands, None, action, work);
}

fn queue_leaving(
    commands: &mut Commands,
    leaving: Option<Home>,
    action: SaveAction,
    work: impl FnOnce(&mut World) -> Result<()> + Send + 'static,
) {
    let work = move |world: &mut World| {
        restore::finish(world);
        arrivals::catch_up(world, leaving.as_ref());
        let done = match &leaving {
            Some(level) => reset_area::leaving(world, level, work),
            None => work(world),
        };
        if let Err(error) = done {
            fail(world, action, error);
        }
    };
    commands.queue(move |world: &mut World| {
        assert!(
            world.contains_resource::<Saves>(),
            "add `SavePlugin` to the app"
        );
        match world.contains_resource::<SavedWorld>() && !states::is_entering(world) {
            true => work(world),
            false => postponed(world, |list| list.push(Box::new(work))),
        }
    });
}

pub(crate) fn catch_up(world: &mut World) {
    for work in postponed(world, std::mem::take) {
        work(world);
    }
}

fn postponed<R>(world: &mut World, change: impl FnOnce(&mut Vec<Deferred>) -> R) -> R {
    let list = world.resource_mut::<Postponed>().into_inner().0.get_mut();
    change(list.unwrap_or_else(std::sync::PoisonError::into_inner))
}

pub(crate) fn enter_only_map(world: &mut World) {
    if matches!(world.resource::<Config>().maps, Maps::One)
        && let Err(error) = with_saved(world, |saved, world| saved.enter(ONLY_MAP, world))
    {
        fail(world, SaveAction::Travel, error);
    }
}
