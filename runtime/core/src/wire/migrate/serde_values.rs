//! The refusal of a step that does not reach the values of its type inside a serde field.

use crate::wire::described::{Descriptions, Origin, Structure, each_blob};
use crate::wire::shape::{Body, Shape};
use crate::{Error, ErrorKind, ReportEntry, Result};
use std::collections::BTreeSet;
use std::sync::Arc;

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
    let (paths, mut seen) = (shape.blob_paths(), BTreeSet::new());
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
            // These are about whole records, and leave the type's values as they are.
            let is_about_records = matches!(operation, Some("give" | "turn" | "drop"));
            !(is_variant && operation == Some("add") || is_about_records)
        })
    };
    let own_change = format!("change {path}");
    let later = versions.iter().rev();
    let unconverted = later.take_while(|it| !it.1.contains(&&*own_change));
    unconverted
        .filter(|_| structure.origin == Origin::Field)
        .find_map(|(version, changes)| Some((*version, changes.iter().copied().find(is_inside)?)))
}
