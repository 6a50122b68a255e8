//! The sections of a document that stand for tables.

use super::Document;
use super::typed::within;
use crate::backend::BackendFuture;
use crate::envelope::crossing::{Crossed, Part};
use crate::envelope::{Header, Protection, SaveOptions, Section, Usage};
use crate::pack::{Pack, PackFolder, PackSet};
use crate::store::block_on;
use crate::wire::migrate::Contents;
use crate::wire::migrate::crossing::Place;
use crate::wire::{Policy, Target};
use crate::{Error, ErrorKind, Loaded, Report, Result};
use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// Stands between a table's name and the number of a declaration.
const DECLARATION: &str = "/type-";
/// The header's field for the last loss.
const LOSS: u8 = 23;

/// Where the entries of a table's section are.
#[doc(hidden)]
#[derive(Clone)]
pub enum Backing {
    Stored(Arc<PackSet>),
    Unwritten(Arc<dyn Unwritten>),
}

/// A table that has yet to write its changes to packs.
#[doc(hidden)]
pub trait Unwritten: Any + Send + Sync + RefUnwindSafe {
    /// Writes them, and calls `Document::settle_table` for `name`.
    fn write<'a>(
        &'a self,
        name: &'a str,
        document: &'a mut Document,
        to: &'a Destination<'a>,
    ) -> BackendFuture<'a, ()>;

    /// The bytes that only this capture of the table holds on to.
    fn memory(&self) -> usize {
        0
    }
}

/// Where a save's packs go.
#[doc(hidden)]
pub struct Destination<'a> {
    pub folder: &'a PackFolder,
    pub options: &'a SaveOptions,
    /// Whether the folder lasts only for one `to_bytes`, so that no table should move there.
    pub is_scratch: bool,
}

impl Destination<'_> {
    pub fn hold(&self, packs: Vec<Pack>) -> Arc<PackSet> {
        PackSet::new(packs, Some(self.folder), self.options.protection.clone())
    }

    pub fn compression(&self) -> crate::Compression {
        self.options.compression
    }

    pub fn limits(&self) -> crate::Limits {
        self.options.limits
    }
}

impl Document {
    /// The name of the section that declares one of a table's types.
    pub(crate) fn declaration_name(table: &str, number: usize) -> String {
        format!("{table}{DECLARATION}{number}")
    }

    /// The sections whose names start with `prefix`.
    pub(crate) fn sections_under(&self, prefix: &str) -> Vec<(&str, &Section)> {
        let from = self.sections.range(prefix.to_owned()..);
        let under = from.take_while(|it| it.0.starts_with(prefix));
        under.map(|(name, it)| (name.as_str(), it)).collect()
    }

    pub(crate) fn declarations(&self, table: &str) -> Vec<(&str, &Section)> {
        self.sections_under(&format!("{table}{DECLARATION}"))
    }

    /// The table that the section of this name is a declaration of.
    pub(crate) fn declared_by<'a>(&self, name: &'a str) -> Option<&'a str> {
        let (table, _) = name.rsplit_once(DECLARATION)?;
        self.section(table)?.backing.as_ref().map(|_| table)
    }

    /// Puts the sections of `newer` in place of its own. A table goes with the section that it is
    /// a part of, and its declarations go with it.
    pub(crate) fn overlay(&mut self, newer: &Self) {
        let is_replaced = |name: &str| {
            let whole = Self::whole_of(name).unwrap_or(name);
            newer.section(name).or(newer.section(whole)).is_some()
        };
        let tables = self
            .sections()
            .filter(|it| it.1.backing.is_some() && is_replaced(it.0));
        let parts = tables.flat_map(|it| self.declarations(it.0).into_iter().chain([it]));
        for name in Vec::from_iter(parts.map(|it| it.0.to_owned())) {
            self.remove(&name);
        }
        for (name, section) in newer.sections() {
            self.insert_section(name, section.clone());
        }
    }

    /// Tells a store that the game has gone on without something that earlier saves have, which it
    /// then keeps. `token` differs from one such loss to the next.
    pub(crate) fn note_loss(&mut self, token: u64) {
        (self.metadata_mut()).set_later_field(LOSS, Some(&token.to_le_bytes()));
    }

    pub(crate) fn has_lost_since(&self, old: &Header) -> bool {
        let token = self.metadata().later_field(LOSS);
        token.is_some() && token != old.metadata().later_field(LOSS)
    }

    /// The bytes that it holds in memory, before compression.
    pub(crate) fn memory(&self) -> usize {
        let own = |it: &Section| match &it.backing {
            Some(Backing::Unwritten(table)) => it.size() + table.memory(),
            _ if it.remote().is_some() => 0,
            _ => it.size(),
        };
        self.sections.values().map(own).sum::<usize>() + self.thumbnail().map_or(0, <[u8]>::len)
    }

    /// Changes the form in which the same contents are held, which is no edit. `None` removes a
    /// section, whose contents others now have.
    pub(crate) fn reform(&mut self, name: &str, section: Option<Section>) {
        let former = match section {
            Some(section) => self.sections.insert(name.to_owned(), section),
            None => self.sections.remove(name),
        };
        former.iter().for_each(|it| it.note(Usage::Applied));
    }

    /// Gives a table its section and its declarations, in place of those that it had.
    pub(crate) fn settle_table(&mut self, name: &str, own: Section, declarations: Vec<Section>) {
        let former = self.declarations(name).into_iter();
        for former in Vec::from_iter(former.map(|it| it.0.to_owned())) {
            self.reform(&former, None);
        }
        self.reform(name, Some(own));
        for (number, section) in declarations.into_iter().enumerate() {
            self.reform(&Self::declaration_name(name, number), Some(section));
        }
    }

    /// A value that was loaded from the document.
    pub(crate) fn loaded_with<T>(&self, value: T, report: Report) -> Loaded<T> {
        let header = self.origin.clone();
        Loaded {
            value,
            report,
            header,
        }
    }

    /// Refuses a form that has no place for packs.
    #[cfg(feature = "json")]
    pub(super) fn check_no_packs(&self) -> Result<()> {
        let mut all = self.sections();
        match all.find(|it| it.1.backing.is_some() && it.1.stamp().is_none()) {
            None => Ok(()),
            Some((name, _)) => {
                let error = Error::new(ErrorKind::Unsupported, "the table's entries are in packs");
                Err(error
                    .with_hint("call `table::unfold` first")
                    .in_section(name))
            }
        }
    }

    pub(crate) fn has_tables(&self) -> bool {
        self.sections.values().any(|it| it.backing.is_some())
    }

    /// The packs that its stored tables name.
    pub(crate) fn packs(&self) -> Vec<Pack> {
        let sets = self.sections.values().filter_map(Section::pack_set);
        sets.flat_map(|it| it.packs.iter().copied()).collect()
    }

    /// Tells the tables of a file where their packs are. `lacked` are left out, which is a loss.
    pub(crate) fn find_packs_in(&mut self, folder: &PackFolder, lacked: &[Pack]) {
        for section in self.sections.values_mut() {
            let Some(set) = section.pack_set() else {
                continue;
            };
            let present = set.packs.iter().filter(|it| !lacked.contains(it));
            let found = set.like(present.copied().collect(), folder);
            if found.packs.len() < set.packs.len() {
                section.note(Usage::Lossy);
                section.provenance = None;
            }
            section.backing = Some(Backing::Stored(found));
        }
    }

    /// Gives the tables of a file their packs, and the contents of those if it is an export.
    pub(super) fn attach_packs(&mut self, header: &Header, file: &[u8], keys: &Option<Protection>) {
        if !header.sections().iter().any(|it| it.is_table()) {
            return;
        }
        let exported = header.exported_packs(file);
        let folder = (!exported.is_empty()).then(PackFolder::in_memory);
        for (folder, (pack, bytes)) in folder.iter().cycle().zip(exported) {
            // A pack that memory does not take is missing when it is read.
            drop(block_on(folder.put(pack, bytes)));
        }
        for (info, section) in header.sections().iter().zip(self.sections.values_mut()) {
            let hold = |packs| PackSet::new(packs, folder.as_ref(), keys.clone());
            section.backing = info.packs.clone().map(hold).map(Backing::Stored);
        }
    }

    /// Brings every table's entries to the destination, so that the document names only its packs.
    pub(crate) async fn write_tables(&mut self, to: &Destination<'_>) -> Result<()> {
        let tables = self.sections.iter();
        let tables = tables.filter_map(|(name, it)| Some((name.clone(), it.backing.clone()?)));
        for (name, backing) in Vec::from_iter(tables) {
            let written = match backing {
                Backing::Unwritten(table) => table.write(&name, self, to).await,
                Backing::Stored(set) => set.moved_to(to.folder).await.map(|moved| {
                    let section = self.sections.get_mut(&name).into_iter();
                    section.for_each(|it| it.backing = Some(Backing::Stored(moved.clone())));
                }),
            };
            written.map_err(within(&name))?;
        }
        Ok(())
    }

    /// The same document, whose tables can be read without waiting.
    pub(crate) async fn with_packs_in_memory(mut self) -> Result<Self> {
        let to = Destination {
            folder: &PackFolder::in_memory(),
            options: &SaveOptions::new(),
            is_scratch: true,
        };
        self.write_tables(&to).await.map(|()| self)
    }

    /// Writes a file that holds the packs too, by `assemble`. A slot's file that was read away from
    /// its packs is written as it came.
    pub(super) fn with_packs(
        &self,
        options: &SaveOptions,
        assemble: impl FnOnce(&Self) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let mut sets = self.sections.values().filter_map(Section::pack_set);
        if !self.has_tables() || sets.any(|it| it.folder().is_err()) {
            return assemble(self);
        }
        let (folder, mut document) = (PackFolder::in_memory(), self.clone());
        let to = Destination {
            folder: &folder,
            options,
            is_scratch: true,
        };
        block_on(document.write_tables(&to))?;
        block_on(append_packs(assemble(&document)?, &folder))
    }

    /// Only a table's own crate can read its entries, so a section has to wait for that.
    pub(super) fn check_tables_crossed(
        &self,
        parts: &[Part<'_>],
        wanted: &[(&Target, Contents)],
        policy: &Policy<'_>,
    ) -> Result<()> {
        let Some(table) = self.tables_crossing_with(parts, wanted, policy)?.pop() else {
            return Ok(());
        };
        let message = format!("a step moves a field between this section and the table {table:?}");
        let hint = match Self::whole_of(&table) {
            Some(_) => "run `World::upgrader` on the document first, as `Load::world` does",
            None => "open the table first, or name it in the request with `Load::table`",
        };
        Err(Error::new(ErrorKind::Migration, message).with_hint(hint))
    }

    /// The tables that a pending `move` connects with these parts or with the wanted types.
    pub(crate) fn tables_crossing_with(
        &self,
        parts: &[Part<'_>],
        wanted: &[(&Target, Contents)],
        policy: &Policy<'_>,
    ) -> Result<Vec<String>> {
        let declared = (self.sections()).filter(|(name, _)| self.declared_by(name).is_some());
        // As single values they concern only moves. Their other steps run when they are opened.
        let mut all = Vec::from_iter(declared.map(|(name, section)| Part {
            name: name.to_owned(),
            place: Place::Single,
            section,
            is_wanted: false,
        }));
        let count = all.len();
        if count == 0 {
            return Ok(Vec::new());
        }
        all.extend(parts.iter().cloned());
        let concerned = Crossed::concerned(&all, wanted, policy)?.into_iter();
        let tables = concerned.filter(|it| *it < count);
        let tables = tables.filter_map(|it| self.declared_by(&all[it].name));
        Ok(tables.map(str::to_owned).collect())
    }
}

/// Makes an export of a slot's file.
pub(crate) async fn append_packs(mut file: Vec<u8>, folder: &PackFolder) -> Result<Vec<u8>> {
    let header = Header::from_bytes(&file)?;
    if file.len() as u64 > header.file_size() {
        return Ok(file);
    }
    for pack in header.packs() {
        let bytes = folder.read_whole(pack).await?;
        if bytes.len() as u64 != pack.size {
            let message = format!("the pack `{}` is cut", pack.file_name());
            return Err(Error::damaged(message).with_hint("let a sync finish"));
        }
        let no_room = |_| Error::new(ErrorKind::Limit, "the export does not fit in memory");
        file.try_reserve(bytes.len()).map_err(no_room)?;
        file.extend(bytes);
    }
    Ok(file)
}

impl Section {
    pub(crate) fn backed_by(mut self, backing: Backing) -> Self {
        self.backing = Some(backing);
        self
    }

    pub(crate) fn backing(&self) -> Option<&Backing> {
        self.backing.as_ref()
    }

    /// The packs that a header has to list for it, if it is a table's.
    pub(in crate::envelope) fn packs_to_name(&self) -> Result<Option<Vec<Pack>>> {
        match &self.backing {
            None => Ok(None),
            Some(Backing::Stored(set)) => Ok(Some(set.packs.clone())),
            Some(Backing::Unwritten(_)) => {
                let message = "another of the save's tables is away from its packs";
                Err(Error::new(ErrorKind::Unsavable, message).with_hint("save it through a store"))
            }
        }
    }

    fn pack_set(&self) -> Option<&Arc<PackSet>> {
        match &self.backing {
            Some(Backing::Stored(set)) => Some(set),
            _ => None,
        }
    }
}
