//! Deleting the packs that nothing names any more. The rules are in `docs/tables.md`.

use super::ledger::{Facts, Ledger};
use crate::backend::Condition;
use crate::pack::{Pack, PackFolder, Upkeep};
use crate::store::AsyncStore;
use crate::{Header, Result};
use std::collections::HashSet;
use std::time::UNIX_EPOCH;

const LEDGER: &str = "ledger";

impl AsyncStore {
    /// `dropped` are packs of files that are now gone, and `saved` is the file that was just written.
    ///
    /// It cannot fail, because the save or the delete is done. What is left goes at a later one.
    pub(in crate::store) async fn reclaim(&self, dropped: &[Pack], saved: Option<&Header>) {
        let named = saved.map(Header::packs).unwrap_or_default();
        let folder = self.pack_folder();
        let mut loose = folder.take_loose();
        let is_dropped = |it: &&Pack| named.binary_search(it).is_err();
        loose.extend(dropped.iter().filter(is_dropped).map(|it| it.file_name()));
        if !loose.is_empty() {
            (named.iter()).for_each(|it| _ = loose.remove(&it.file_name()));
        }
        let is_due = match folder.upkeep() {
            Upkeep::Unknown => !named.is_empty(),
            upkeep => upkeep == Upkeep::Due,
        };
        if (is_due || !loose.is_empty()) && self.sweep(&folder, &loose).await.is_err() {
            folder.loosen(loose);
        }
    }

    /// Deletes all of the folder's packs, for when its last slot is gone for good.
    pub(crate) async fn delete_packs(&self) -> Result<()> {
        let folder = self.pack_folder();
        let packs = folder.list().await?;
        if packs.is_empty() {
            return Ok(());
        }
        let named = self.survey().await?.named;
        for name in packs.difference(&named).map(String::as_str).chain([LEDGER]) {
            (self.backend.delete(&folder.key(name), Condition::Any)).await?;
        }
        Ok(())
    }

    async fn sweep(&self, folder: &PackFolder, loose: &HashSet<String>) -> Result<()> {
        // A pack goes from memory's hold to a file's when it is saved, and back when it is loaded.
        let mut held = folder.held();
        let survey = self.survey().await?;
        let present = folder.list().await?;
        let key = folder.key(LEDGER);
        let ledger = self.read_whole(&key).await?;
        let ledger = ledger.and_then(|it| crate::from_bytes::<Ledger>(&it.bytes).ok());
        let ledger = ledger.map(|it| it.value).unwrap_or_default();
        held.extend(folder.held());
        // Another program may have loaded any of them, and has not said which.
        if folder.attend().is_some_and(|it| !it.is_alone()) {
            held.clone_from(&present);
        }
        let now = self.now().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
        let (next, doomed) = ledger.advance(&Facts {
            present: &present,
            survey: &survey,
            loose,
            held: &held,
            now: now.map(|it| it.as_secs()),
        });
        folder.set_upkeep(Upkeep::Due);
        // Deleting comes first, since the disk may be full.
        for pack in doomed {
            (self.backend.delete(&folder.key(&pack), Condition::Any)).await?;
        }
        if next != ledger && next == Ledger::default() {
            self.backend.delete(&key, Condition::Any).await?;
        } else if next != ledger {
            let bytes = crate::to_bytes(&next)?;
            self.backend.write(&key, &bytes, Condition::Any).await?;
        }
        if !next.waits_for(&held) {
            folder.set_upkeep(Upkeep::Done);
        }
        Ok(())
    }
}
