//! A save's tables, which tools see as a section for each entry. See `docs/tables.md`.

use crate::tools::{check_packs, find_packs, to_slot_bytes};
use savegame::{Document, Error, ErrorKind, Result, SaveOptions, Section, table};
use savegame_core::seam::methods::*;
use std::path::Path;

/// The folder whose packs the file at `path` names.
pub fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// Unfolds all tables, with the packs beside the file at `path` unless it holds its own.
///
/// # Errors
///
/// If a pack is not there or an index is damaged. The document is then as it was, and writing it
/// keeps its tables as they are.
pub fn unfold(document: &mut Document, path: Option<&Path>) -> Result<()> {
    if document.sections().any(|it| is_table(it.1)) {
        let mut unfolded = document.clone();
        path.map_or(Ok(()), |it| find_packs(&mut unfolded, folder_of(it)))?;
        table::unfold(&mut unfolded)?;
        *document = unfolded;
    }
    Ok(())
}

/// The file's own checksums do not cover its packs.
pub(crate) fn damage_in_packs(document: &Document, path: Option<&Path>) -> Option<Error> {
    document.sections().find(|it| is_table(it.1))?;
    let mut document = document.clone();
    path.map_or(Ok(()), |it| find_packs(&mut document, folder_of(it)))
        .ok()?;
    check_packs(&document)
        .err()
        .filter(|it| it.kind() == ErrorKind::Damaged)
}

/// Takes the entries into memory, so that a copy gets new packs and not the damaged ones.
pub(crate) fn leave_packs(document: &mut Document) {
    let fetch = |(name, it): (&str, &Section)| Some((name.to_owned(), it.remote()?.fetch().ok()?));
    for (name, entry) in Vec::from_iter(document.sections().filter_map(fetch)) {
        document.insert_section(&name, entry);
    }
}

/// Whether the section stands for a table, folded or not.
pub fn is_table(section: &Section) -> bool {
    section.backing().is_some()
}

/// Whether the section is a table whose entries have not been reached.
pub fn is_folded(section: &Section) -> bool {
    is_table(section) && section.stamp().is_none()
}

/// The table that a section is an entry of, by the names alone.
pub fn table_of(section: &str, is_table: impl Fn(&str) -> bool) -> Option<&str> {
    let mut starts = section.match_indices('/').map(|it| &section[..it.0]);
    starts.find(|it| is_table(it))
}

/// The bytes that replace `old` at `path`. An export stays one, and a slot's changed entries go into a
/// new pack beside it.
///
/// # Errors
///
/// If the document cannot be written.
pub fn bytes_to_replace(
    document: &Document,
    path: &Path,
    old: &[u8],
    options: &SaveOptions,
) -> Result<Vec<u8>> {
    let is_export = document
        .header()
        .is_some_and(|it| it.file_size() < old.len() as u64);
    let mut document = document.clone();
    table::fold(&mut document);
    match is_export || document.sections().any(|it| is_folded(it.1)) {
        true => document.to_bytes_with(options),
        false => to_slot_bytes(&document, folder_of(path), options),
    }
}
