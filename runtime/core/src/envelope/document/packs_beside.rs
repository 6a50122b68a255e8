//! The packs beside a file that a tool reads and writes without a store.

use super::{Backing, Destination, Document};
use crate::backend::FileBackend;
use crate::pack::{PackFolder, PackSet, check_none_lacked};
use crate::store::block_on;
use crate::{Result, SaveOptions};
use std::path::Path;
use std::sync::Arc;

/// Gives the tables of a slot's file the packs in its store's `folder`. An export needs none.
pub fn find_packs(document: &mut Document, folder: &Path) -> Result<()> {
    if document.pack_sets().all(|it| it.folder().is_ok()) {
        return Ok(());
    }
    let folder = packs_in(folder)?;
    check_none_lacked(&block_on(folder.lacking(&document.packs()))?)?;
    document.find_packs_in(&folder, &[]);
    Ok(())
}

/// Reads each pack whole, so it also finds damage where no entry is.
pub fn check_packs(document: &Document) -> Result<()> {
    for set in document.pack_sets() {
        for (folder, &pack) in set.folder()?.into_iter().cycle().zip(set.packs()) {
            pack.check(&block_on(folder.read_whole(pack))?)?;
        }
    }
    Ok(())
}

/// Writes the tables' changes to a pack in a store's `folder`, and gives the slot's file for them.
pub fn to_slot_bytes(document: &Document, folder: &Path, options: &SaveOptions) -> Result<Vec<u8>> {
    let mut document = document.clone();
    if document.has_tables() {
        let to = Destination {
            folder: &packs_in(folder)?,
            options,
            is_scratch: false,
        };
        block_on(document.write_tables(&to))?;
        // Tables that are away from their packs are written without them.
        for section in document.sections.values_mut() {
            if let Some(Backing::Stored(set)) = &mut section.backing {
                *set = PackSet::new(set.packs.clone(), None, None);
            }
        }
    }
    document.to_bytes_with(options)
}

fn packs_in(folder: &Path) -> Result<PackFolder> {
    Ok(PackFolder::new(Arc::new(FileBackend::open(folder)?), ""))
}
