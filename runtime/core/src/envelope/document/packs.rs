//! The packs of a document's tables: finding them, writing them and adding them to an export.

use super::typed::within;
use super::{Backing, Destination, Document};
use crate::envelope::{Header, Protection, SaveOptions, Section, Usage};
use crate::pack::{Pack, PackFolder, PackSet};
use crate::store::block_on;
use crate::{Error, ErrorKind, Result};
use std::collections::HashSet;
use std::sync::Arc;

impl Document {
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
        (self.pack_sets().flat_map(|it| it.packs.iter().copied())).collect()
    }

    pub(super) fn pack_sets(&self) -> impl Iterator<Item = &Arc<PackSet>> {
        self.sections.values().filter_map(Section::pack_set)
    }

    /// Tells the tables of a file where their packs are. `lacked` are left out, which is a loss.
    pub(crate) fn find_packs_in(&mut self, folder: &PackFolder, lacked: &[Pack]) {
        let lacked = HashSet::<&Pack>::from_iter(lacked);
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
        if !self.has_tables() || self.pack_sets().any(|it| it.folder().is_err()) {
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
            return Err(pack.cut_error());
        }
        let no_room = |_| Error::new(ErrorKind::Limit, "the export does not fit in memory");
        file.try_reserve(bytes.len()).map_err(no_room)?;
        file.extend(bytes);
    }
    Ok(file)
}
