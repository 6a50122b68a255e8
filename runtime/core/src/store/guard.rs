//! Whether a new save may replace an old one.

use crate::inspect::SectionInfo;
use crate::wire::{Stamp, Target};
use crate::{Document, Error, ErrorKind, Header, Result, Section};
use std::collections::{BTreeSet, HashSet};

/// Refuses to replace a save that is too new, diverged or another game's.
pub(super) fn check_replaceable(old: &Header, new: &Document) -> Result<()> {
    // A world has a section for each class in each level, and only a few types.
    let mut seen = HashSet::new();
    let targets = new.sections().filter_map(|(_, section)| section.target);
    let targets = Vec::from_iter(targets.filter(|it| seen.insert(std::ptr::from_ref(*it))));
    for section in old.sections() {
        let checked = check_section(section, new, &targets);
        checked.map_err(|error| match section.name() {
            Document::MAIN => error,
            name => error.in_section(name),
        })?;
    }
    match new.was_read_from(old) {
        true => Ok(()),
        false => check_same_game(old, new),
    }
}

fn check_section(old: &SectionInfo, new: &Document, targets: &[&Target]) -> Result<()> {
    let successor = new.section(old.name());
    let Some(stamp) = old.stamp() else {
        return check_carried(old, successor);
    };
    if let Some(target) = successor.and_then(|section| section.target) {
        return unless_too_old(target.admit(stamp));
    }
    // Any type of the same schema tells which versions this build knows.
    let of_schema = |it: &&&Target| stamp.schema().is_some_and(|name| it.reads_schema(name));
    match targets
        .iter()
        .find(of_schema)
        .map(|target| target.admit(stamp))
    {
        Some(Err(error)) if matches!(error.kind(), ErrorKind::TooNew | ErrorKind::Diverged) => {
            Err(error)
        }
        Some(_) => Ok(()),
        None => check_carried(old, successor),
    }
}

/// Without a type for a section, only the two labels can be compared.
fn check_carried(old: &SectionInfo, new: Option<&Section>) -> Result<()> {
    let Some(new) = new.filter(|new| new.stamp().is_some() == old.stamp().is_some()) else {
        return Ok(());
    };
    let schema = old.stamp().and_then(Stamp::schema);
    if let Some(schema) = schema.filter(|&it| new.stamp().and_then(Stamp::schema) != Some(it)) {
        return Err(other_game(schema));
    }
    let (old, new) = (old.version(), new.version());
    if old > new {
        let message = format!("the save is at version {old}, and the new one only at {new}");
        return Err(Error::new(ErrorKind::TooNew, message));
    }
    Ok(())
}

/// Two saves are of one game if they share a schema, or the old one has none.
pub(super) fn check_same_game(old: &Header, new: &Document) -> Result<()> {
    let schemas = || old.sections().iter().filter_map(|it| it.stamp()?.schema());
    let is_of = |section: &Section, schema: &str| match section.target {
        Some(target) => target.reads_schema(schema),
        None => section.stamp().and_then(Stamp::schema) == Some(schema),
    };
    let distinct = BTreeSet::from_iter(schemas());
    let mut ours = new.sections().map(|(_, section)| section);
    match schemas().next() {
        Some(theirs) if !ours.any(|ours| distinct.iter().any(|it| is_of(ours, it))) => {
            Err(other_game(theirs))
        }
        _ => Ok(()),
    }
}

/// A save that is too old to load may be replaced, because it is kept.
pub(super) fn unless_too_old(admitted: Result<()>) -> Result<()> {
    match admitted {
        Err(error) if error.kind() == ErrorKind::TooOld => Ok(()),
        admitted => admitted,
    }
}

fn other_game(schema: &str) -> Error {
    let message = format!("the save belongs to the schema {schema:?}");
    Error::new(ErrorKind::WrongGame, message)
}
