//! Reading and judging the files that a save is about to replace.

use super::backend::{Chunk, Revision};
use super::commit::{Arrival, Incoming};
use super::fate::{Old, Shapes};
use super::slot::{Slot, is_damage};
use super::{AsyncStore, Replace, guard};
use crate::envelope::{Opened, Trust};
use crate::pack::Pack;
use crate::{Error, ErrorKind, Header, Result};
use std::sync::Arc;

pub(super) const OVERWRITE_HINT: &str =
    "to replace the save all the same, use `overwrite` or `Replace::Anything`";

/// What a slot holds.
pub(super) struct Holdings {
    pub(super) main: Option<Held>,
    /// The start of the backup.
    pub(super) backup: Option<Chunk>,
    /// The whole backup, if it stands in for a damaged main file.
    pub(super) spare: Option<Held>,
}

/// One of those files.
pub(super) struct Held {
    pub(super) key: String,
    pub(super) bytes: Vec<u8>,
    /// `None` if not even the file's start can be read.
    pub(super) revision: Option<Revision>,
    pub(super) header: Option<Arc<Header>>,
    pub(super) finding: Finding,
}

pub(super) enum Finding {
    Sound(Shapes),
    Damaged,
    Distrusted,
    Incompatible,
    /// The storage does not give its bytes. The error is set if the save may not lose any.
    Unreadable(Option<Error>),
}

impl Holdings {
    /// The packs that the slot stops naming when its file becomes the backup.
    pub(super) fn packs_of_backup_alone(&self) -> Vec<Pack> {
        let backup = (self.backup.as_ref()).and_then(|it| Header::from_bytes(&it.bytes).ok());
        let main = self.main.as_ref().and_then(|it| it.header.as_deref());
        let [mut backup, main] =
            [backup.as_ref(), main].map(|it| it.map(Header::packs).unwrap_or_default());
        backup.retain(|it| main.binary_search(it).is_err());
        backup
    }

    pub(super) fn headers(&self) -> impl Iterator<Item = &Header> {
        let files = self.main.iter().chain(&self.spare);
        files.filter_map(|it| it.header.as_deref())
    }
}

impl Held {
    pub(super) fn is_damaged(&self) -> bool {
        matches!(self.as_old(), Old::Damaged)
    }

    pub(super) fn is_unreadable(&self) -> bool {
        matches!(self.finding, Finding::Unreadable(_))
    }

    pub(super) fn as_old(&self) -> Old<'_> {
        match (&self.finding, &self.header) {
            (Finding::Sound(shapes), Some(header)) => Old::Sound(header, *shapes),
            (Finding::Distrusted, _) => Old::Distrusted,
            (Finding::Incompatible, _) => Old::Incompatible,
            _ => Old::Damaged,
        }
    }
}

impl AsyncStore {
    /// Fails if the slot holds something that must not be replaced.
    pub(super) async fn examine_slot(
        &self,
        slot: &mut Slot,
        incoming: &Incoming<'_>,
    ) -> Result<Holdings> {
        // The backup is read first. A rotation that is based on an outdated main file then fails
        // its condition, instead of putting an older save over a newer backup.
        let backup = self.read_backup_head(slot, incoming.replace).await?;
        let main = self.examine(slot, slot.main.clone(), incoming).await?;
        let spare = match &main {
            Some(main) if main.is_damaged() => self.examine(slot, slot.backup(), incoming).await?,
            _ => None,
        };
        Ok(Holdings {
            main,
            backup,
            spare,
        })
    }

    async fn examine(
        &self,
        slot: &Slot,
        key: String,
        incoming: &Incoming<'_>,
    ) -> Result<Option<Held>> {
        let file = match self.read_persistently(&key, 0..u64::MAX).await {
            Ok(Some(file)) => file,
            Ok(None) => return Ok(None),
            Err(error) => {
                return self
                    .examine_unreadable(slot, key, incoming, error)
                    .await
                    .map(Some);
            }
        };
        let (header, judged) = match Header::from_bytes(&file.bytes).map(Arc::new) {
            Ok(header) => {
                let judged = self.judge(Arc::clone(&header), &file.bytes, incoming);
                (Some(header), judged)
            }
            Err(error) => (None, Err(error)),
        };
        let finding = match judged {
            Ok(finding) => finding,
            Err(error) if is_damage(&error) => Finding::Damaged,
            Err(error) if matches!(error.kind(), ErrorKind::Tampered | ErrorKind::Unsigned) => {
                Finding::Distrusted
            }
            Err(_) if matches!(incoming.replace, Replace::Anything | Replace::Nothing) => {
                Finding::Incompatible
            }
            Err(_) if self.was_compatible(slot, header.as_deref(), incoming).await => {
                Finding::Incompatible
            }
            Err(error) => return Err(error.with_hint(OVERWRITE_HINT)),
        };
        Ok(Some(Held {
            key,
            bytes: file.bytes,
            revision: Some(file.revision),
            header,
            finding,
        }))
    }

    fn judge(&self, header: Arc<Header>, bytes: &[u8], incoming: &Incoming<'_>) -> Result<Finding> {
        check_compatible(&header, incoming)?;
        let opened = Opened::after_header(header, bytes, &self.options.access())?;
        let mut sections = opened.header.sections().iter().enumerate();
        let has_other_shape = sections.any(|(index, old)| {
            let new = incoming.document.section(old.name());
            new.is_some_and(|new| new.shape() != opened.shape(index))
        });
        Ok(match (opened.trust, has_other_shape) {
            (Trust::Edited, _) => Finding::Distrusted,
            (_, true) => Finding::Sound(Shapes::Changed),
            (_, false) => Finding::Sound(Shapes::Same),
        })
    }

    /// Whether a later build has only migrated a save that the incoming one may replace.
    async fn was_compatible(
        &self,
        slot: &Slot,
        file: Option<&Header>,
        incoming: &Incoming<'_>,
    ) -> bool {
        // A document that was read from the later file would mix the two builds' sections.
        let Some(file) = file.filter(|it| !incoming.document.was_read_from(it)) else {
            return false;
        };
        let originals = self.originals(slot, file).await;
        (originals.iter()).any(|(_, original)| check_compatible(original, incoming).is_ok())
    }
}

pub(super) fn check_compatible(old: &Header, incoming: &Incoming<'_>) -> Result<()> {
    match incoming.source {
        Arrival::Game(_) => guard::check_replaceable(old, incoming.document),
        Arrival::Migration(_) | Arrival::Earlier(_) => Ok(()),
        Arrival::File(_, Some(target)) => guard::unless_too_old(old.check_for(target)),
        Arrival::File(_, None) => guard::check_same_game(old, incoming.document),
    }
}
