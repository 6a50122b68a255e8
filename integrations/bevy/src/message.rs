//! What the plugin tells the game.

use bevy_ecs::prelude::*;
use savegame::manager::Event;
use savegame::{Error, Report};
use std::sync::Arc;

/// The result of a command, an autosave or the last save.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "games match on the manager's event, which a box would hide"
)]
pub enum SaveMessage {
    /// A save is durable.
    #[non_exhaustive]
    Saved {
        /// Its slot.
        slot: String,
    },
    /// A save is restored, and the world is ready.
    #[non_exhaustive]
    Loaded {
        /// Its slot, unless it was a checkpoint in memory.
        slot: Option<String>,
        /// What was migrated, recovered, carried or found dead.
        report: Report,
        /// Why each newer save did not load, such as a later build's. Tell the player, who is further
        /// back than expected.
        passed_over: Vec<Arc<Error>>,
    },
    /// "Continue" found no save at all, as on a first launch. Start a new game.
    NoSave,
    /// A map or a streamed level has its saved state, and is ready.
    #[non_exhaustive]
    Entered {
        /// Its name.
        level: String,
        /// What was found dead.
        report: Report,
    },
    /// A load waits for this map. Leave the current one, spawn this one and enter it.
    #[non_exhaustive]
    MapNeeded {
        /// Its name.
        map: String,
    },
    /// A load or a level has passed its checks, and names these assets. None of it is spawned yet.
    #[non_exhaustive]
    AssetsNeeded {
        /// Their paths, in order.
        paths: Vec<String>,
    },
    /// The game has spawned placed entities of a level that is loaded already, and spawned ones with them.
    #[non_exhaustive]
    SpawnedAgain {
        /// The spawned ones that count as made by play, and stay.
        kept: Vec<Entity>,
        /// The spawned ones that count as part of the level, and give way to those that were saved.
        dropped: Vec<Entity>,
    },
    /// Something failed.
    #[non_exhaustive]
    Failed {
        /// What was tried.
        action: SaveAction,
        /// Why it failed.
        error: Arc<Error>,
    },
    /// Any other event of the manager: progress, a listing, low storage.
    Manager(Event),
}

/// Triggered for each entity that a load or a returning level has restored, once all of them and the
/// resources have their values. What its observers change or spawn stays.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use savegame_bevy::prelude::*;
/// # #[derive(Component)] struct Path(Vec<[f32; 2]>);
/// fn plan_again(restored: On<Restored>, mut paths: Query<&mut Path>) {
///     if let Ok(mut path) = paths.get_mut(restored.entity) {
///         path.0.clear();
///     }
/// }
/// # bevy_app::App::new().add_observer(plan_again);
/// ```
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Restored {
    /// The entity, which the restore has spawned or found in place.
    pub entity: Entity,
}

/// What failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveAction {
    /// A save. The slot is as it was.
    Save,
    /// A load.
    Load,
    /// Entering or leaving a level.
    Travel,
    /// Writing the settings. Their file is as it was.
    Settings,
}

pub(crate) fn fail(world: &mut World, action: SaveAction, error: Error) {
    // The game may have no reader, and after the last save no system runs.
    log::error!(target: "savegame", "{error}");
    let error = Arc::new(error);
    world.write_message(SaveMessage::Failed { action, error });
}
