//! Warnings in the log about what is allowed, but seldom meant.

use crate::Saved;
use crate::clearing::{self, Graves};
use crate::column::Columns;
use crate::rules::{Ruling, ruling};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use savegame::{Report, ReportEntry};

#[derive(Resource, Default)]
pub(crate) struct Mistakes {
    /// The game's own registered components that no save has met on any entity yet.
    pub unmet: HashSet<ComponentId>,
    /// For how many more frames a change of state may be the game's answer to a load.
    frames_to_answer: u8,
}

/// Names each component that only unsaved entities have, when a save first meets it.
pub(crate) fn warn_of_unsaved(world: &mut World) {
    let mut unmet = std::mem::take(&mut world.resource_mut::<Mistakes>().unmet);
    if unmet.is_empty() {
        return;
    }
    let marker = world.component_id::<Saved>();
    let (saved, unsaved): (Vec<_>, Vec<_>) = (world.archetypes().iter())
        .filter(|it| !it.is_empty())
        .partition(|it| marker.is_some_and(|marker| it.contains(marker)));
    for id in saved.iter().flat_map(|it| it.iter_components()) {
        unmet.remove(&id);
    }
    for archetype in unsaved {
        let entity = archetype.entities()[0].id();
        if !matches!(ruling(world, entity), Ruling::Silent) {
            continue;
        }
        let ids = archetype.iter_components().filter(|id| unmet.remove(id));
        for column in ids.filter_map(|id| world.resource::<Columns>().get(id)) {
            log::warn!(
                target: "savegame",
                "`{}` is registered and is not saved, since no entity that has it is `Saved`; \
                 give {entity} and its like `Saved`, or add a `SaveRule`",
                column.name.as_str()
            );
        }
    }
    world.resource_mut::<Mistakes>().unmet = unmet;
}

/// Logs what a restore has found. The manager logs only what it finds in reading.
pub(crate) fn warn_of_report(report: &Report) {
    for entry in report.entries() {
        match entry {
            ReportEntry::Carried { .. } => log::warn!(
                target: "savegame",
                "{entry}; if it was renamed, declare that in a schema or go back to the saved name"
            ),
            // Ordinary play and patches cause these entries, so they are no warning.
            ReportEntry::DeadReference { .. } | ReportEntry::NotInSave { .. } => {
                log::debug!(target: "savegame", "{entry}");
            }
            _ => log::warn!(target: "savegame", "{entry}"),
        }
    }
}

pub(crate) fn note_load(world: &mut World) {
    // A system reads `Loaded` in the first, and its state is entered in the second.
    world.resource_mut::<Mistakes>().frames_to_answer = 2;
}

/// Warns if the frame that is ending has cleared a level that was only just loaded.
pub(crate) fn end_frame(world: &mut World) {
    let Some(frames) = world.resource::<Mistakes>().frames_to_answer.checked_sub(1) else {
        return;
    };
    world.resource_mut::<Mistakes>().frames_to_answer = frames;
    if world.resource::<Graves>().has_cleared && clearing::is_away(world) {
        log::warn!(
            target: "savegame",
            "a change of state has despawned the level right after its load; setting the state that \
             the game is in runs `OnExit` and `DespawnOnExit` too, so set it only if it differs"
        );
    }
}
