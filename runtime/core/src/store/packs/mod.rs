//! What a store does about packs: it finds and checks them, writes them first, and reclaims them.

mod ledger;
mod reclaim;
mod survey;

use super::AsyncStore;
use super::load::Found;
use crate::envelope::{Access, Destination};
use crate::inspect::Diagnosis;
use crate::pack::check_none_lacked;
use crate::{Document, Header, ReportEntry, Result};

/// How many of its newest packs a load measures. Each takes a call.
const MAX_CHECKED: usize = 16;

impl AsyncStore {
    /// Gives a file's tables their packs, and fails if some are not there. A sync that is half done
    /// must not pass for a world with holes.
    pub(super) async fn find_packs(&self, found: &mut Found, access: &Access) -> Result<()> {
        let document = &mut found.loaded.value;
        if !document.has_tables() || is_export(document, &found.bytes) {
            return Ok(());
        }
        let folder = self.pack_folder();
        // The packs are held first, so that this program cannot reclaim one after the check.
        document.find_packs_in(&folder, &[]);
        let lacked = folder.lacking(&document.packs()).await?;
        match check_none_lacked(&lacked) {
            Err(error) if access.lossy => {
                document.find_packs_in(&folder, &lacked);
                document.forbid_write_back();
                let reason = error.without_hints().to_string();
                found.loaded.report.push(ReportEntry::Lossy { reason });
                Ok(())
            }
            checked => checked,
        }
    }

    /// Fails if a pack is cut that the backup does without. Any other costs only its entries.
    pub(super) async fn check_new_packs(&self, found: &Found, backup: &str) -> Result<()> {
        let document = &found.loaded.value;
        if !document.has_tables() || is_export(document, &found.bytes) {
            return Ok(());
        }
        let Some(older) = self.sound_header(backup).await.map(|it| it.packs()) else {
            return Ok(());
        };
        let (mut new, folder) = (document.packs(), self.pack_folder());
        new.retain(|it| older.binary_search(it).is_err());
        for pack in new.into_iter().rev().take(MAX_CHECKED) {
            if folder.is_cut(pack).await? {
                return Err(pack.cut_error());
            }
        }
        Ok(())
    }

    /// [`open_document`](Self::open_document) for a file whose packs have to be in this store.
    pub(super) async fn open_complete(&self, bytes: &[u8]) -> Result<Document> {
        let document = self.open_document(bytes)?;
        if !is_export(&document, bytes) {
            self.check_packs(&document).await?;
        }
        Ok(document)
    }

    pub(super) async fn diagnose_with_packs(&self, bytes: &[u8]) -> Diagnosis {
        let mut diagnosis = Diagnosis::of(bytes, &self.options.access());
        if diagnosis.problem.is_none() && (diagnosis.header.iter()).any(|it| it.packs_size() > 0) {
            diagnosis.problem = self.open_complete(bytes).await.err();
        }
        diagnosis
    }

    pub(super) async fn check_packs(&self, document: &Document) -> Result<()> {
        match document.has_tables() {
            true => check_none_lacked(&self.pack_folder().lacking(&document.packs()).await?),
            false => Ok(()),
        }
    }

    /// Makes the packs durable that a save of the document is going to name.
    pub(super) async fn write_tables(&self, document: &mut Document) -> Result<()> {
        if !document.has_tables() {
            return Ok(());
        }
        let to = Destination {
            folder: &self.pack_folder(),
            options: &self.options,
            is_scratch: false,
        };
        document.write_tables(&to).await
    }

    /// Stores the packs of an export, and gives the file that a slot then holds.
    pub(super) async fn import_packs<'a>(
        &self,
        document: &mut Document,
        file: &'a [u8],
    ) -> Result<&'a [u8]> {
        if !document.has_tables() {
            return Ok(file);
        }
        let (header, folder) = (Header::from_bytes(file)?, self.pack_folder());
        document.find_packs_in(&folder, &[]);
        let exported = header.exported_packs(file);
        let hint = "to play what is left of it, put the file into the folder as a slot";
        for (pack, bytes) in &exported {
            pack.check(bytes).map_err(|it| it.with_hint(hint))?;
        }
        for (pack, bytes) in exported {
            folder.put(pack, bytes).await?;
        }
        self.check_packs(document).await?;
        Ok(header.own_bytes(file))
    }
}

pub(super) fn is_export(document: &Document, file: &[u8]) -> bool {
    (document.header()).is_some_and(|it| it.file_size() < file.len() as u64)
}
