//! What a schema's versions mean for the serde values of a save.

use super::Version;
use crate::wire::described::{Descriptions, Origin, Recording, Structure, each_blob};
use crate::wire::shape::{Body, Cursor, Shape, Type};
use crate::wire::value::text::unhex;
use crate::{Error, ErrorKind, Limits, ReportEntry, Result};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// Describes the blobs of a save of the first release, by what `cargo savegame record` wrote
/// down for its version. A blob that does not fit that is left to be read by position.
pub(super) fn recorded_descriptions(
    version: &Version,
    shape: &[u8],
    payload: &[u8],
    limits: &Limits,
) -> Result<Descriptions> {
    let lines = version.serde_fields.lines();
    let structures: HashMap<_, _> = lines.filter_map(recorded_structure).collect();
    if structures.is_empty() {
        return Ok(Descriptions::default());
    }
    let (shape, mut recording) = (Shape::from_bytes(shape)?, Recording::default());
    let (paths, mut cursor) = (site_paths(&shape), Cursor::new(&shape, payload, limits));
    Cursor::new(&shape, payload, limits).skip(&shape.root)?;
    each_blob(&shape, payload, &mut |blob| {
        let structure = structures.get(&*paths[&std::ptr::from_ref(blob.site)]);
        let structure = structure.filter(|it| cursor.check_blob(&it.shape, blob.bytes).is_ok());
        recording.describe(blob.offset, structure);
        Ok(())
    })?;
    let descriptions = recording.finish();
    let is_of_use = !descriptions.structures().is_empty();
    Ok(if is_of_use {
        descriptions
    } else {
        Descriptions::default()
    })
}

/// Reads `Game.rng = 00ab..`. Other lines are for people.
fn recorded_structure(line: &str) -> Option<(&str, Arc<Structure>)> {
    let (path, hex) = line.trim_end().rsplit_once(" = ")?;
    Some((path, Arc::new(Structure::from_bytes(&unhex(hex)?).ok()?)))
}

fn site_paths(shape: &Shape) -> HashMap<*const Type, String> {
    let sites = shape.blob_sites().into_iter();
    sites
        .map(|(path, site)| (std::ptr::from_ref(site), path))
        .collect()
}

/// Refuses a migrated payload with a serde value that holds a type which a step has changed
/// elsewhere, unless that version or a later one changes the serde field too.
pub(super) fn check_steps_reached(
    report: &[ReportEntry],
    shape: &[u8],
    payload: &[u8],
    descriptions: &Descriptions,
) -> Result<()> {
    let versions = Vec::from_iter(report.iter().filter_map(|entry| match entry {
        ReportEntry::Migrated { version, changes } => Some((*version, *changes)),
        _ => None,
    }));
    let mut structures = descriptions.structures().iter();
    if !structures.any(|it| missed_change(it, &versions, "").is_some()) {
        return Ok(());
    }
    let shape = Shape::from_bytes(shape)?;
    let (paths, mut seen) = (site_paths(&shape), BTreeSet::new());
    each_blob(&shape, payload, &mut |blob| {
        let path = &paths[&std::ptr::from_ref(blob.site)];
        let structure = descriptions.at(blob.offset);
        let structure = structure.filter(|it| seen.insert((path, Arc::as_ptr(it))));
        let Some((version, change)) = structure.and_then(|it| missed_change(it, &versions, path))
        else {
            return Ok(());
        };
        let message = format!(
            "`{change}` of version {version} does not reach inside the serde field `{path}`, \
             which holds that type too"
        );
        let hint = "convert that field with a `change` of its own";
        Err(Error::new(ErrorKind::Migration, message).with_hint(hint))
    })
}

fn missed_change(
    structure: &Structure,
    versions: &[(u32, &'static [&'static str])],
    path: &str,
) -> Option<(u32, &'static str)> {
    let is_inside = |label: &&str| {
        let mut words = label.split(' ');
        let (operation, target) = (words.next(), words.next().unwrap_or_default());
        let name = target.split(['.', '<']).next().unwrap_or_default();
        let mut definitions = structure.shape.definitions.iter();
        definitions.find(|it| it.name == name).is_some_and(|it| {
            // No old value has a new variant.
            let is_variant = matches!(it.body, Body::Enum(_)) && target.split('.').count() == 2;
            !(is_variant && operation == Some("add"))
        })
    };
    let own_change = format!("change {path}");
    let later = versions.iter().rev();
    let unconverted = later.take_while(|it| !it.1.contains(&&*own_change));
    unconverted
        .filter(|_| structure.origin == Origin::Field)
        .find_map(|(version, changes)| Some((*version, changes.iter().copied().find(is_inside)?)))
}
