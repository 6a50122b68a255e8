//! One root's share of `cargo savegame migrate`. The roots take turns on one file.

use savegame_core::backend::FileBackend;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Target, say};
use savegame_core::{Document, ErrorKind, LoadOptions, Report, Result, SaveGame, Section};
use std::path::PathBuf;

/// Migrates what the command's file holds of `T`, and says what that did.
pub(crate) fn migrate_file<T: SaveGame>(options: &LoadOptions<'_>) -> Result<()> {
    let path = PathBuf::from(std::env::var_os("SAVEGAME_PROBE_FILE").unwrap_or_default());
    let mut document = Document::from_bytes(&FileBackend::read_file(&path)?)?.value;
    let target = Target::of::<T>()?;
    // A refusal for any other reason, such as a later version, is for the migration to report.
    let is_own = |section: &Section| {
        let refusal = section
            .stamp()
            .map(|it| target.admit(it).map_err(|it| it.kind()));
        !matches!(
            refusal,
            None | Some(Err(ErrorKind::WrongRoot | ErrorKind::WrongGame))
        )
    };
    // A build that lacks a member leaves alone what a fuller one has migrated.
    let is_due = |section: &Section| is_own(section) && section.stamp() != Some(target.stamp());
    let own = document.sections().filter(|it| is_own(it.1)).count();

    check_no_table_crosses(&document, target)?;
    let mut report = migrate_world::<T>(&mut document, options, is_due)?;
    let has_world = has_world(&document);
    for (name, ..) in document.placed_sections() {
        let is_of_world = has_world && Document::whole_of(&name) == Some(WORLD);
        if !is_of_world && document.section(&name).is_some_and(is_due) {
            report.append(document.upgrade::<T>(&name, options)?);
        }
    }
    FileBackend::write_file(&path, &document.to_bytes()?)?;
    for entry in report.entries() {
        say(&["note", &entry.to_string().replace(char::is_control, " ")]);
    }
    say(&["checked", &own.to_string()]);
    Ok(())
}

/// Such a step pairs entries by their keys, which only a table that the game opens can do.
fn check_no_table_crosses(document: &Document, target: &Target) -> Result<()> {
    let last = target.crossings().map(|it| it.0).max().unwrap_or(0);
    let is_marker = |it: &Section| it.stamp().is_some_and(|it| it.root() == "UnfoldedTable");
    let is_behind = |it: &Section| {
        let schema = it.stamp().map(|it| it.schema());
        it.version() < last && (schema == Some(target.stamp().schema()) || schema == Some(None))
    };
    for (table, _) in document.sections().filter(|it| is_marker(it.1)) {
        let prefix = format!("{table}/");
        if document
            .sections()
            .any(|it| it.0.starts_with(&prefix) && is_behind(it.1))
        {
            let message = format!("the table {table:?} may take part in a step across roots");
            let error = savegame_core::Error::new(ErrorKind::Unsupported, message);
            return Err(error.with_hint("load and save it in the game"));
        }
    }
    Ok(())
}

const WORLD: &str = "world";

fn has_world(document: &Document) -> bool {
    let index = document.section(WORLD).and_then(Section::stamp);
    let has_parts = document
        .sections()
        .any(|it| it.0.starts_with("world/level/"));
    cfg!(feature = "world") && has_parts && index.is_some_and(|it| it.schema().is_none())
}

#[cfg_attr(
    not(feature = "world"),
    expect(unused_variables, clippy::extra_unused_type_parameters)
)]
fn migrate_world<T: SaveGame>(
    document: &mut Document,
    options: &LoadOptions<'_>,
    is_due: impl Fn(&Section) -> bool,
) -> Result<Report> {
    #[cfg(feature = "world")]
    if has_world(document) {
        return savegame_world::seam::migrate_root::<T>(document, options, is_due);
    }
    Ok(Report::default())
}
