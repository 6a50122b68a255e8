//! Whole files: export, import, copy, rename and delete.

use super::backend::Condition;
use super::commit::{Arrival, Incoming};
use super::slot::{Slot, missing, on};
use super::{AsyncStore, FileRole, Replace, names};
use crate::envelope::append_packs;
use crate::wire::Target;
use crate::{Document, Error, ErrorKind, Header, LoadOptions, Result, SaveGame, SaveId};

impl AsyncStore {
    /// See [`Store::export`](crate::Store::export).
    pub async fn export(&self, slot: &str) -> Result<Vec<u8>> {
        let found = on(slot, self.peek(slot)).await?;
        on(slot, append_packs(found.bytes, &self.pack_folder())).await
    }

    /// See [`Store::import`](crate::Store::import).
    pub async fn import<T: SaveGame>(&self, slot: &str, bytes: &[u8]) -> Result<SaveId> {
        self.import_with::<T>(slot, bytes, &LoadOptions::new())
            .await
    }

    /// See [`Store::import_with`](crate::Store::import_with).
    pub async fn import_with<T: SaveGame>(
        &self,
        slot: &str,
        bytes: &[u8],
        options: &LoadOptions<'_>,
    ) -> Result<SaveId> {
        let checked = Target::of::<T>().and_then(|target| {
            let document = self.check_file(bytes, Some(target))?;
            try_main::<T>(&mut document.clone(), options)?;
            Ok((document, Some(target)))
        });
        on(slot, self.put(slot, bytes, checked, Replace::Compatible)).await
    }

    /// See [`Store::write_bytes`](crate::Store::write_bytes).
    pub async fn write_bytes(&self, slot: &str, bytes: &[u8], replace: Replace) -> Result<SaveId> {
        let checked = self
            .check_file(bytes, None)
            .map(|document| (document, None));
        on(slot, self.put(slot, bytes, checked, replace)).await
    }

    /// See [`Store::copy`](crate::Store::copy).
    pub async fn copy(&self, from: &str, to: &str) -> Result<()> {
        let found = on(from, self.peek(from)).await?;
        let copied = self.write_bytes(to, &found.bytes, Replace::Nothing).await;
        copied.map(drop).map_err(conflict_as_taken)
    }

    /// See [`Store::rename`](crate::Store::rename).
    pub async fn rename(&self, from: &str, to: &str) -> Result<()> {
        if from == to {
            let exists = self.info(from).await?.exists();
            return exists.then_some(()).ok_or_else(|| missing().in_slot(from));
        }
        if names::fold(from) != names::fold(to) {
            return self.relocate(from, to).await;
        }
        // On Windows and macOS the two names are one file, so the way leads through a third.
        names::file_name(to).map_err(|error| error.in_slot(to))?;
        let between = to.chars().take(16).collect::<String>() + " (renaming)";
        self.relocate(from, &between).await?;
        let renamed = self.relocate(&between, to).await;
        renamed.map_err(|error| error.with_hint(format!("the save is now the slot {between:?}")))
    }

    /// See [`Store::delete`](crate::Store::delete).
    pub async fn delete(&self, slot: &str) -> Result<bool> {
        on(slot, async {
            match self.find(slot).await {
                Ok(found) => {
                    self.remove(&found, Condition::Any).await?;
                    Ok(found.is_listed)
                }
                Err(error) if error.kind() == ErrorKind::Missing => Ok(false),
                Err(error) => Err(error),
            }
        })
        .await
    }

    /// Deletes a slot, but for the kept files of other playthroughs than that of its save.
    pub(crate) async fn delete_playthrough(&self, name: &str) -> Result<()> {
        let mut slot = match on(name, self.find(name)).await {
            Err(error) if error.kind() == ErrorKind::Missing => return Ok(()),
            slot => slot?,
        };
        let own = self.info(name).await?.header.map(|it| it.playthrough());
        for other in std::mem::take(&mut slot.others) {
            let header = self.sound_header(&slot.with_suffix(&other.suffix)).await;
            if other.role != FileRole::Kept
                || header.is_some_and(|it| Some(it.playthrough()) == own)
            {
                slot.others.push(other);
            }
        }
        on(name, self.remove(&slot, Condition::Any)).await
    }

    async fn put(
        &self,
        slot: &str,
        bytes: &[u8],
        checked: Result<(Document, Option<&'static Target>)>,
        replace: Replace,
    ) -> Result<SaveId> {
        let refused = |error: Error| error.with_hint("nothing was imported");
        let (mut document, target) = checked.map_err(refused)?;
        let bytes = (self.import_packs(&mut document, bytes).await).map_err(refused)?;
        let incoming = Incoming {
            document: &document,
            source: Arrival::File(bytes, target),
            replace,
        };
        Ok(self.commit(slot, incoming).await?.id())
    }

    fn check_file(&self, bytes: &[u8], target: Option<&Target>) -> Result<Document> {
        let document = self.open_document(bytes)?;
        if let Some((header, target)) = document.header().zip(target) {
            header.check_for(target)?;
        }
        document.check_blocks()?;
        Ok(document)
    }

    /// Copies all files before it removes any, so a stop in between leaves two slots, not none.
    async fn relocate(&self, from: &str, to: &str) -> Result<()> {
        let source = on(from, self.find(from)).await?;
        let main = on(from, self.read_whole(&source.main)).await?;
        let main = main.ok_or_else(|| missing().in_slot(from))?;
        // A save between the listing and the read may have kept a file, which has to come along.
        let source = on(from, self.find(from)).await?;
        let duplicated = on(to, self.duplicate(&source, &main.bytes, to)).await;
        duplicated.map_err(conflict_as_taken)?;
        self.records(|it| it.note_renamed(from, to));
        on(from, self.remove(&source, Condition::At(&main.revision))).await
    }

    async fn duplicate(&self, source: &Slot, main: &[u8], to: &str) -> Result<()> {
        let mut target = self.claim(to).await?;
        let orphan = self.read_head(&target.backup()).await?;
        if self.read_head(&target.main).await?.is_some() {
            let message = "the slot already has a save";
            return Err(Error::new(ErrorKind::NameTaken, message).with_hint("choose another"));
        }
        self.retire_backup(&mut target, orphan).await?;
        let mut made = Vec::new();
        let copied = self.copy_files(source, main, &target, &mut made).await;
        if copied.is_err() && matches!(self.read_head(&target.main).await, Ok(None)) {
            for key in made {
                // The source has every file, so a copy that stays only takes room.
                drop(self.backend.delete(&key, Condition::Any).await);
            }
        }
        copied
    }

    /// Adds to `made` each key that may have been written and was free before.
    async fn copy_files(
        &self,
        source: &Slot,
        main: &[u8],
        target: &Slot,
        made: &mut Vec<String>,
    ) -> Result<()> {
        // The main file goes last: if it is damaged, the slot needs its backup from the start.
        for other in &source.others {
            let (from, to) = (
                source.with_suffix(&other.suffix),
                target.with_suffix(&other.suffix),
            );
            let is_backup = other.role == FileRole::Backup;
            if is_backup || target.others.iter().all(|it| it.suffix != other.suffix) {
                made.push(to.clone());
            }
            match self.read_whole(&from).await {
                Ok(None) => {}
                Ok(Some(file)) if is_backup => self.install(&to, &file.bytes, None, None).await?,
                Ok(Some(file)) => self.backend.write(&to, &file.bytes, Condition::Any).await?,
                // A file that was set aside for a bad sector still cannot be read.
                Err(error) => self
                    .backend
                    .link(&from, &to)
                    .await?
                    .then_some(())
                    .ok_or(error)?,
            }
        }
        self.install(&target.main, main, None, None).await
    }

    /// The main file goes first: from then on the slot is missing, whatever else is left.
    async fn remove(&self, slot: &Slot, condition: Condition<'_>) -> Result<()> {
        let mut dropped = Vec::new();
        for suffix in slot.others.iter().map(|it| &*it.suffix).chain([""]) {
            let head = self
                .read_head(&slot.with_suffix(suffix))
                .await
                .ok()
                .flatten();
            let header = head.and_then(|it| Header::from_bytes(&it.bytes).ok());
            dropped.extend(header.iter().flat_map(Header::packs));
        }
        match self.backend.delete(&slot.main, condition).await {
            // A delete that was sent twice conflicts with itself.
            Err(error) if error.kind() == ErrorKind::Conflict => {
                if self.read_head(&slot.main).await?.is_some() {
                    return Err(error);
                }
            }
            deleted => deleted?,
        }
        self.records(|it| it.note_deleted(&slot.name));
        for other in &slot.others {
            let key = slot.with_suffix(&other.suffix);
            self.backend.delete(&key, Condition::Any).await?;
        }
        self.reclaim(&dropped, None).await;
        Ok(())
    }
}

/// Tries to load the main section as a `T`, unless `T` is the type of another section.
pub(super) fn try_main<T: SaveGame>(
    document: &mut Document,
    options: &LoadOptions<'_>,
) -> Result<()> {
    let target = Target::of::<T>()?;
    if (document.header()).is_some_and(|it| it.main_for(target).is_ok()) {
        document.upgrade::<T>(Document::MAIN, options)?;
    }
    Ok(())
}

fn conflict_as_taken(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Conflict => error.with_kind(ErrorKind::NameTaken),
        _ => error,
    }
}
