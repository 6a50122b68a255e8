//! Opening a document's table.

use super::Table;
use super::reader::Reader;
use crate::captured::layer_of;
use crate::crossing;
use crate::key::{TableKey, describe, pattern_of};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Backing, Target, Usage};
use savegame_core::{Document, Error, ErrorKind, FromSave, LoadOptions, Loaded, Result, Section};
use std::any::Any;
use std::sync::Arc;

impl<K: TableKey, V: FromSave> Table<K, V> {
    /// Opens the table of that name. It reads no entry, and fails now if some entry is of a version
    /// that this build cannot read.
    ///
    /// A pending step across roots runs here, on all that it touches, and changes the document. So
    /// open a document's tables before reading its sections.
    ///
    /// # Errors
    ///
    /// [`Missing`](ErrorKind::Missing) if there is no such table, or why it cannot hold `K` and `V`.
    pub fn open(document: &mut Document, name: &str) -> Result<Loaded<Self>> {
        Self::open_with(document, name, &LoadOptions::new())
    }

    /// [`open`](Self::open) with options. Its limits and `lossy` go on to apply to each entry. Data
    /// that it lends does not, so give that to [`lend`](Self::lend) too.
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open).
    pub fn open_with(
        document: &mut Document,
        name: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<Self>> {
        check_name(name)?;
        let opened = Self::upgrade_and_open(document, name, options);
        if let Some((file, _)) = document.reading() {
            let is_own = |it: &str| it == name || Document::whole_of(it) == Some(name);
            file.note_each(is_own, Usage::after(&opened));
        }
        opened.map_err(|error| error.in_section(name))
    }

    fn upgrade_and_open(
        document: &mut Document,
        name: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<Self>> {
        let (target, policy) = (Target::of::<V>()?, options.policy(&document.limits()));
        declare(document, name)?;
        let report = crossing::upgrade(document, name, target, options)?;
        let layer = layer_of(document, name)?;
        let stored = layer.view().stored;
        let (theirs, ours) = (&stored.root.pattern, pattern_of::<K>());
        if *theirs != ours {
            let (theirs, ours) = (describe(theirs), describe(&ours));
            let message = format!("the table's keys are {theirs}, and not {ours}");
            let hint = "open it with its former key, and insert its entries into a new table";
            return Err(Error::new(ErrorKind::Mismatch, message).with_hint(hint));
        }
        for stamp in document
            .declarations(name)
            .iter()
            .filter_map(|it| it.1.stamp())
        {
            target.admit(stamp)?;
        }
        if stored.lacks_packs() && !policy.lossy {
            let hint = "open it with `LoadOptions::lossy` to go on without their entries";
            return Err(Error::damaged("the table has lost some of its packs").with_hint(hint));
        }
        let mut reader = Reader::new(name, policy.limits);
        reader.is_lossy = policy.lossy;
        Ok(document.loaded_with(Self::on(layer, reader), report))
    }
}

/// Opens a table of a document that the game cannot change, and lends it `lent`.
pub fn open_upgraded<K: TableKey, V: FromSave>(
    document: &Document,
    name: &str,
    options: &LoadOptions<'_>,
    lent: &[Arc<dyn Any + Send + Sync>],
) -> Result<Table<K, V>> {
    let mut opened = Table::open_with(&mut document.clone(), name, options)?;
    if !opened.report.is_clean() {
        let message = "the table has a step across roots to take";
        let error = Error::new(ErrorKind::Migration, message).in_section(name);
        return Err(error.with_hint("name it in the request, with `Load::table`"));
    }
    opened.value.reader.lent = lent.to_vec();
    Ok(opened.value)
}

/// Gives a table its declarations again, if the game has moved its section without them.
fn declare(document: &mut Document, name: &str) -> Result<()> {
    let is_stored = |it: &Section| matches!(it.backing(), Some(Backing::Stored(_)));
    if document.section(name).is_some_and(is_stored) && document.declarations(name).is_empty() {
        let (own, declarations) = layer_of(document, name)?.view().stored.sections(None)?;
        document.settle_table(name, own, declarations);
    }
    Ok(())
}

pub(super) fn check_name(name: &str) -> Result<()> {
    if name.contains('/') {
        let error = Error::new(ErrorKind::BadName, "a table's name cannot have a `/`");
        return Err(error.with_hint("use a dot").in_section(name));
    }
    Ok(())
}
