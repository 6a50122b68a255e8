//! A slot's earlier saves: listing them, and putting one back.

use super::commit::{Arrival, Incoming};
use super::slot::{Slot, on};
use super::{AsyncStore, FileRole, KeptReason, Replace};
use crate::envelope::Rank;
use crate::wire::Target;
use crate::{Document, Error, ErrorKind, Header, Hint, LoadOptions, Result, SaveGame, SaveId};
use std::cmp::Reverse;
use std::sync::Arc;

/// A save that a slot had, or was to have: its backup, or a file that was kept.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EarlierSave {
    /// The slot that it belongs to.
    pub slot: String,
    /// Its key in the backend, which for files is its path within the store's folder.
    pub key: String,
    /// Why it is still there.
    pub reason: KeptReason,
    /// Its time, play time, title and versions, unless they cannot be read.
    pub header: Option<Header>,
    problem: Option<Arc<Error>>,
}

impl EarlierSave {
    /// Whether it passed the checks of the call that listed it, and so can be put back.
    pub fn loads(&self) -> bool {
        self.problem.is_none()
    }

    /// Why it does not load.
    pub fn problem(&self) -> Option<&Error> {
        self.problem.as_deref()
    }

    /// Lets [`put_back`](crate::Store::put_back) take it in spite of its problem, for a tool that
    /// has repaired a refused state and cannot try a load. A damaged file is still refused.
    #[must_use]
    pub fn assume_loads(self) -> Self {
        Self {
            problem: None,
            ..self
        }
    }

    /// The highest version among its sections.
    pub fn version(&self) -> Option<u32> {
        let sections = self.header.as_ref()?.sections().iter();
        sections.map(|section| section.version()).max()
    }
}

impl AsyncStore {
    /// See [`Store::earlier_saves`](crate::Store::earlier_saves).
    pub async fn earlier_saves(&self, slot: &str) -> Result<Vec<EarlierSave>> {
        let mut saves = self.earlier_saves_by(slot, |it| it.check_blocks()).await?;
        for save in saves
            .iter_mut()
            .filter(|it| it.reason == KeptReason::Refused)
        {
            let message = "the build that made it could not load it";
            let hint = "list it with the game's type to try";
            let error = Error::new(ErrorKind::Invalid, message)
                .with_hint(hint)
                .in_slot(slot);
            save.problem.get_or_insert(Arc::new(error));
        }
        Ok(saves)
    }

    /// See [`Store::earlier_saves_as`](crate::Store::earlier_saves_as).
    pub async fn earlier_saves_as<T: SaveGame>(&self, slot: &str) -> Result<Vec<EarlierSave>> {
        self.earlier_saves_with::<T>(slot, &LoadOptions::new())
            .await
    }

    /// See [`Store::earlier_saves_with`](crate::Store::earlier_saves_with).
    pub async fn earlier_saves_with<T: SaveGame>(
        &self,
        slot: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Vec<EarlierSave>> {
        let target = Target::of::<T>()?;
        let check = |document: &mut Document| {
            document
                .header()
                .map_or(Ok(()), |it| it.check_for(target))?;
            document.check_blocks()?;
            super::manage::try_main::<T>(document, options)
        };
        self.earlier_saves_by(slot, check).await
    }

    /// Lists the earlier saves, each with the result of a trial load.
    pub(crate) async fn earlier_saves_by(
        &self,
        name: &str,
        mut check: impl FnMut(&mut Document) -> Result<()>,
    ) -> Result<Vec<EarlierSave>> {
        let slot = match on(name, self.find(name)).await {
            Err(error) if error.kind() == ErrorKind::Missing => return Ok(Vec::new()),
            slot => slot?,
        };
        let mut saves = Vec::new();
        for other in slot.others.iter().rev() {
            let key = slot.with_suffix(&other.suffix);
            let (header, checked) = match self.read_whole(&key).await {
                Ok(None) => continue,
                Ok(Some(file)) => {
                    let document = self.open_complete(&file.bytes).await;
                    let checked = document.and_then(|mut it| check(&mut it));
                    (Header::from_bytes(&file.bytes).ok(), checked)
                }
                Err(error) => (self.sound_header(&key).await, Err(error)),
            };
            saves.push(EarlierSave {
                slot: name.to_owned(),
                key,
                reason: other.reason(),
                header,
                problem: checked.err().map(|error| Arc::new(error.in_slot(name))),
            });
        }
        // A file that is both kept and the backup is listed once, with the reason for keeping it.
        let identity = |it: &EarlierSave| (it.header.as_ref().map(|it| it.fingerprint), it.loads());
        if let [kept @ .., backup] = &saves[..]
            && backup.key == slot.backup()
            && kept.iter().any(|it| identity(it) == identity(backup))
        {
            saves.pop();
        }
        saves.sort_by_key(|save| Reverse(Rank::of(save.header.as_ref())));
        Ok(saves)
    }

    /// See [`Store::put_back`](crate::Store::put_back).
    pub async fn put_back(&self, save: &EarlierSave) -> Result<SaveId> {
        on(&save.slot, async {
            let bytes = self.read_earlier(save).await?;
            if save.reason == KeptReason::Backup {
                // The slot's file is about to take the backup's place.
                let mut slot = self.claim(&save.slot).await?;
                self.keep(&mut slot, KeptReason::Backup, &bytes).await?;
            }
            let bytes = self.ranked_first(bytes).await?;
            let incoming = Incoming {
                document: &self.open_complete(&bytes).await?,
                source: Arrival::Earlier(&bytes),
                replace: Replace::Anything,
            };
            Ok(self.commit(&save.slot, incoming).await?.id())
        })
        .await
    }

    /// The bytes of a save that loads, if its file is still the one that was listed.
    pub(crate) async fn read_earlier(&self, save: &EarlierSave) -> Result<Vec<u8>> {
        if let Some(problem) = &save.problem {
            let error = Error::new(problem.kind(), "the earlier save does not load");
            return Err(error.with_source(Arc::clone(problem)));
        }
        let fingerprint = save.header.as_ref().map(|it| it.fingerprint);
        let file = self.read_whole(&save.key).await?.map(|it| it.bytes);
        let is_listed =
            |it: &Vec<u8>| Header::from_bytes(it).ok().map(|it| it.fingerprint) == fingerprint;
        file.filter(is_listed).ok_or_else(|| {
            let message = "the slot's earlier saves have changed";
            Error::new(ErrorKind::Conflict, message).with_hint("list them again")
        })
    }

    /// Raises a file's rank above that of every slot, so that "continue" picks it. A file that the
    /// store cannot protect as it was stays as it is.
    async fn ranked_first(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let mut document = self.open_document(&bytes)?;
        let old = Header::from_bytes(&bytes)?;
        if !document.can_be_rewritten() || super::packs::is_export(&document, &bytes) {
            return Ok(bytes);
        }
        let slots = self.list().await?;
        let top = slots.iter().map(Rank::of_slot).max();
        top.unwrap_or_default()
            .plus(1)
            .write_to(document.metadata_mut(), None);
        let ranked = document.to_bytes_at(None, old.ancestry(), None, &self.options)?;
        let is_alike = Header::from_bytes(&ranked)?.protection() == old.protection();
        Ok(if is_alike { ranked } else { bytes })
    }

    /// The kept files that hold the same progress as `file`, from before it was migrated, with the
    /// latest version first.
    pub(super) async fn originals(&self, slot: &Slot, file: &Header) -> Vec<(String, Header)> {
        let mut originals = Vec::new();
        for other in slot.others.iter().filter(|it| it.role != FileRole::Damaged) {
            let key = slot.with_suffix(&other.suffix);
            let header = self.sound_header(&key).await;
            let is_original =
                |it: &Header| it.id() == file.id() && it.fingerprint != file.fingerprint;
            originals.extend(header.filter(is_original).map(|header| (key, header)));
        }
        let version = |it: &Header| it.sections().iter().map(|it| it.version()).max();
        originals.sort_by_key(|(_, header)| Reverse(version(header)));
        originals
    }

    /// Adds to a load's error whether a file beside the slot's own passes `check`.
    pub(super) async fn with_earlier_save(
        &self,
        error: Error,
        slot: &Slot,
        mut check: impl FnMut(&mut Document) -> Result<()>,
    ) -> Error {
        for other in slot.others.iter().filter(|it| it.role != FileRole::Damaged) {
            let Ok(Some(file)) = self.read_whole(&slot.with_suffix(&other.suffix)).await else {
                continue;
            };
            let document = self.open_complete(&file.bytes).await;
            if document.and_then(|mut it| check(&mut it)).is_ok() {
                return error.with_hint(Hint::EarlierSave);
            }
        }
        error
    }
}
