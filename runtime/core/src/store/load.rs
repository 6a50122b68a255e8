//! Loading, with the fall back to the backup and the write-back.

use super::slot::{Slot, backup_of, is_damage, missing, on};
use super::{AsyncStore, Replace};
use crate::envelope::{Access, Opened};
use crate::seam::entries;
use crate::wire::{self, Limits, Target};
use crate::{Document, Error, ErrorKind, Header, LoadOptions, Loaded, ReportEntry};
use crate::{FromSave, Report, Result, SaveGame};
use std::sync::Arc;

/// The save that a slot holds, and the file that it came from.
#[doc(hidden)]
pub struct Found {
    pub loaded: Loaded<Document>,
    pub(super) bytes: Vec<u8>,
}

const START_ANEW: &str = "and saving to the slot again would set the damage aside";

impl AsyncStore {
    /// See [`Store::load`](crate::Store::load).
    pub async fn load<T: FromSave>(&self, slot: &str) -> Result<Loaded<T>> {
        self.load_with(slot, &LoadOptions::new()).await
    }

    /// See [`Store::load_with`](crate::Store::load_with).
    pub async fn load_with<T: FromSave>(
        &self,
        slot: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<T>> {
        self.load_boxed(slot, options).await.map(Loaded::unboxed)
    }

    pub(super) async fn load_boxed<T: FromSave>(
        &self,
        slot: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<Box<T>>> {
        self.load_by::<T, _>(slot, options, wire::decode_boxed)
            .await
    }

    /// See [`Store::restore`](crate::Store::restore).
    pub async fn restore<T: SaveGame>(&self, slot: &str, value: &mut T) -> Result<Report> {
        self.restore_with(slot, value, &LoadOptions::new()).await
    }

    /// See [`Store::restore_with`](crate::Store::restore_with).
    pub async fn restore_with<T: SaveGame>(
        &self,
        slot: &str,
        value: &mut T,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        let loaded = self.load_by::<T, ()>(slot, options, restorer(value));
        Ok(loaded.await?.report)
    }

    /// See [`Store::load_or_create`](crate::Store::load_or_create).
    pub async fn load_or_create<T: FromSave>(
        &self,
        slot: &str,
        create: impl FnOnce() -> T,
    ) -> Result<Loaded<T>> {
        self.load_or_create_with(slot, create, &LoadOptions::new())
            .await
    }

    /// See [`Store::load_or_create_with`](crate::Store::load_or_create_with).
    pub async fn load_or_create_with<T: FromSave>(
        &self,
        slot: &str,
        create: impl FnOnce() -> T,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<T>> {
        match self.load_with(slot, options).await {
            Err(error) if error.kind() == ErrorKind::Missing => {}
            loaded => return loaded,
        }
        let value = create();
        match self
            .save_encoded(slot, self.encode(&value), Replace::Nothing)
            .await
        {
            Err(error) if error.kind() == ErrorKind::Conflict => {
                self.load_with(slot, options).await
            }
            Err(error) => Err(error),
            Ok(()) => {
                let mut report = Report::default();
                if let Ok(slot) = self.find(slot).await {
                    report.extend(self.refused_after(&slot, None).await);
                }
                Ok(Loaded {
                    value,
                    report,
                    header: None,
                })
            }
        }
    }

    /// See [`Store::read`](crate::Store::read).
    pub async fn read(&self, slot: &str) -> Result<Loaded<Document>> {
        self.read_with(slot, &LoadOptions::new()).await
    }

    /// See [`Store::read_with`](crate::Store::read_with).
    pub async fn read_with(
        &self,
        slot: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<Document>> {
        let access = options.access(&self.options);
        let read = self.read_passing(slot, &access, None, |_| Ok(()));
        Ok(read.await?.0)
    }

    /// See [`Store::read_checked`](crate::Store::read_checked).
    pub async fn read_checked(
        &self,
        slot: &str,
        options: &LoadOptions<'_>,
        mut check: impl FnMut(&mut Document, &LoadOptions<'_>) -> Result<Report>,
    ) -> Result<Loaded<Document>> {
        let access = options.access(&self.options);
        let read = self.read_passing(slot, &access, None, |it| check(it, options));
        let (mut read, checked) = read.await?;
        read.report.append(checked);
        Ok(read)
    }

    async fn load_by<T: SaveGame, R>(
        &self,
        slot: &str,
        options: &LoadOptions<'_>,
        mut decode: impl FnMut(&[u8], &Limits) -> Result<R>,
    ) -> Result<Loaded<R>> {
        let access = options.access(&self.options);
        let load = async {
            let target = Target::of::<T>()?;
            let apply =
                |it: &mut Document| it.load_by(Document::MAIN, target, options, &mut decode);
            let (file, main) = self
                .read_passing(slot, &access, Some(target), apply)
                .await?;
            let mut loaded = file.followed_by(main);
            if let Err(error) = self.write_back(slot, &file.value).await {
                loaded.report.push(entries::write_back_failed(&error));
            }
            Ok(loaded)
        };
        on(slot, load).await
    }

    /// Reads the save that a slot holds for the game, and shows it to `check`.
    async fn read_passing<R>(
        &self,
        name: &str,
        access: &Access,
        target: Option<&Target>,
        mut check: impl FnMut(&mut Document) -> Result<R>,
    ) -> Result<(Loaded<Document>, R)> {
        let failed = |error: Error| {
            self.records(|it| it.note_failed_read(name, &error));
            error.in_slot(name)
        };
        // The folder is listed only once the slot's other files matter.
        let (main, mut slot) = match self.usual_main(name).await {
            Some(main) if !self.may_have_refused().await => (main, None),
            _ => {
                let slot = self.find(name).await.map_err(failed)?;
                (slot.main.clone(), Some(slot))
            }
        };
        // The backup is read first, so that a save in between cannot make it the newer one.
        let backup = match slot.as_ref().is_none_or(Slot::has_backup) {
            true => self.sound_header(&backup_of(&main)).await,
            false => None,
        };
        let found = self.find_save(&main, access, target).await;
        let mut passed = match found {
            Ok(found) => self.pass(found, &mut check).await,
            Err(error) => Err(error),
        };
        if passed.is_err() && slot.is_none() {
            slot = Some(self.find(name).await.map_err(failed)?);
        }
        // An edit is refused as such, whatever else the slot has.
        let is_edit = |it: &Error| matches!(it.kind(), ErrorKind::Tampered | ErrorKind::Unsigned);
        if passed.as_ref().is_err_and(|error| !is_edit(error))
            && let Some(slot) = &slot
            && let Some(original) = self.find_original(slot, access, target, &mut check).await
        {
            passed = Ok(original);
        }
        let (mut file, checked) = match passed {
            Ok(passed) => passed,
            Err(error) => {
                // A load by type may restore in place as it checks, so only the stamp is tried.
                let trial = |it: &mut Document| match (target, it.header()) {
                    (Some(target), Some(header)) => header.check_for(target),
                    _ => check(it).map(drop),
                };
                return Err(failed(match &slot {
                    Some(slot) => self.with_earlier_save(error, slot, trial).await,
                    None => error,
                }));
            }
        };
        let Some((uptake, _)) = file.value.reading() else {
            return Ok((file, checked));
        };
        let header = &uptake.header;
        let lacks_own_save = self.records(|it| it.note_read(name, uptake));
        // A store that replaces a save without continuing it keeps it, and a sync client does not.
        let passed_over = (backup.as_ref()).filter(|it| !header.ancestry().includes(it.id()));
        if passed_over.is_some() && slot.is_none() {
            slot = self.find(name).await.ok();
        }
        let is_stray = |it: &Header| !slot.as_ref().is_some_and(|slot| slot.keeps(it));
        let is_from_backup = backup.as_ref().is_some_and(|it| it.id() == header.id());
        if lacks_own_save && !is_from_backup || passed_over.is_some_and(is_stray) {
            file.report.push(ReportEntry::ReplacedElsewhere);
        }
        if let Some(slot) = &slot {
            let refused = self.refused_after(slot, Some(header)).await;
            file.report.extend(refused);
        }
        Ok((file, checked))
    }

    /// The slot's save as it was before a later build migrated it, if that passes.
    async fn find_original<R>(
        &self,
        slot: &Slot,
        access: &Access,
        target: Option<&Target>,
        check: &mut impl FnMut(&mut Document) -> Result<R>,
    ) -> Option<(Loaded<Document>, R)> {
        slot.others.first()?;
        let migrated = self.sound_header(&slot.main).await?;
        for (key, _) in self.originals(slot, &migrated).await {
            if let Ok(Some(file)) = self.read_whole(&key).await
                && let Ok(found) = self.open(file.bytes, access, target).await
                && let Ok((mut file, checked)) = self.pass(found, check).await
            {
                file.value.forbid_write_back();
                file.report.push(ReportEntry::BeforeMigration);
                return Some((file, checked));
            }
        }
        None
    }

    /// Reads a slot's save without counting that as a load.
    pub(crate) async fn peek(&self, name: &str) -> Result<Found> {
        let main = self.find_main(name).await?;
        self.find_save(&main, &self.options.access(), None).await
    }

    /// Reads the main file, or the backup if that is damaged. It writes nothing.
    async fn find_save(
        &self,
        key: &str,
        access: &Access,
        target: Option<&Target>,
    ) -> Result<Found> {
        let main = self.read_whole(key).await?.ok_or_else(missing)?;
        let found = match self.open(main.bytes, access, target).await {
            Ok(found) if !access.lossy => {
                (self.check_new_packs(&found, &backup_of(key)).await).map(|()| found)
            }
            found => found,
        };
        let damage = match found {
            Err(error) if is_damage(&error) => error,
            found => return found,
        };
        let Some(backup) = self.read_whole(&backup_of(key)).await? else {
            return Err(damage.with_hint(format!("it has no backup, {START_ANEW}")));
        };
        match self.open(backup.bytes, access, target).await {
            Err(error) if is_damage(&error) => {
                Err(damage.with_hint(format!("its backup is damaged too, {START_ANEW}")))
            }
            Err(error) => Err(error.with_hint("that is the backup, as the save itself is damaged")),
            Ok(mut found) => {
                found.loaded.value.forbid_write_back();
                let reason = damage.to_string();
                found.loaded.report.push(ReportEntry::Recovered { reason });
                Ok(found)
            }
        }
    }

    async fn open(
        &self,
        bytes: Vec<u8>,
        access: &Access,
        target: Option<&Target>,
    ) -> Result<Found> {
        let header = Header::from_bytes(&bytes)?;
        // The stamp comes before the rest: a too-new save gives way to no backup, even if it is cut.
        if let Some(target) = target {
            header.main_for(target)?;
        }
        let opened = Opened::after_header(Arc::new(header), &bytes, access)?;
        let loaded = Document::from_opened(opened, access);
        let mut found = Found { loaded, bytes };
        self.find_packs(&mut found, access).await.map(|()| found)
    }

    async fn pass<R>(
        &self,
        found: Found,
        check: &mut impl FnMut(&mut Document) -> Result<R>,
    ) -> Result<(Loaded<Document>, R)> {
        let Found { mut loaded, bytes } = found;
        // The file's bytes go first, because decoding takes memory of its own.
        drop(bytes);
        let unchecked = loaded.value.has_tables().then(|| loaded.value.clone());
        let checked = match (check(&mut loaded.value), unchecked) {
            // A check that reads a table cannot wait for a browser's storage.
            (Err(error), Some(unchecked)) if error.kind() == ErrorKind::Unsupported => {
                loaded.value = unchecked.with_packs_in_memory().await?;
                check(&mut loaded.value)?
            }
            (checked, _) => checked?,
        };
        Ok((loaded, checked))
    }
}

fn restorer<T: SaveGame>(value: &mut T) -> impl FnMut(&[u8], &Limits) -> Result<()> {
    |plain, limits| wire::stage::<T>(plain, limits).map(|apply| apply(value))
}
