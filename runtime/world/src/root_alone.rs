//! Migrates one root's part of a saved world, for a tool that has no `World` of the game's.

use super::format::{Role, is_schema_section, is_world_section};
use super::registry::Info;
use super::scope;
use super::types::Types;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Contents, Place, TrialLoad, try_payload, try_value};
use savegame_core::{Document, Limits, LoadOptions, Report, Result, SaveGame, Section};
use std::collections::HashMap;

/// Runs the steps across roots that concern `T`, then migrates the world's sections that
/// `is_due` chooses as records or as a value of `T`.
pub fn migrate_root<T: SaveGame>(
    document: &mut Document,
    options: &LoadOptions<'_>,
    is_due: impl Fn(&Section) -> bool,
) -> Result<Report> {
    let info = Info::of::<T>(Role::Class)?;
    let types = Types {
        kinds: vec![info.clone()],
        ..Types::default()
    };
    let mut report = types.cross_document(document, options)?.unwrap_or_default();
    let mut due = HashMap::new();
    for (name, place, section) in document.placed_sections() {
        let (contents, load) = match place {
            Place::Single => (Contents::One, try_single::<T> as TrialLoad),
            _ => (Contents::Batch, info.try_batch),
        };
        if is_world_section(&name) && is_due(&section) {
            due.insert(name, (info.target, contents, load));
        }
    }
    for (name, section) in document.sections() {
        if is_schema_section(name) && is_due(section) {
            due.insert(
                name.to_owned(),
                (info.target, Contents::Batch, info.try_batch),
            );
        }
    }
    report.append(document.migrate(options, |name| due.get(name).copied())?);
    Ok(report)
}

fn try_single<T: SaveGame>(payload: &[u8], limits: &Limits) -> Result<()> {
    scope::on_trial(&|| try_payload(payload, limits, try_value::<T>))
}
