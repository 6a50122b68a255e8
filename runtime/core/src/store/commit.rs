//! The one way that a slot's file is replaced.
//!
//! Everything that the slot holds is made safe first, and the last write puts the new save in
//! place. Each write is atomic, so stopping anywhere leaves a slot that loads.

use super::backend::{Chunk, Condition, Revision, Rotation};
use super::examine::{Held, Holdings};
use super::fate::{self, Fate, New};
use super::record::Doubt;
use super::slot::{Slot, is_damage};
use super::{AsyncStore, KeptReason, Replace};
use crate::ancestry::{Ancestry, PlaythroughId};
use crate::envelope::{Heritage, Line};
use crate::wire::Target;
use crate::{Document, Error, ErrorKind, Header, Result, SaveId};
use std::borrow::Cow;

/// An attempt fails only because another writer got ahead, so this many are never needed.
const MAX_ATTEMPTS: usize = 1000;

/// A save on its way into a slot.
pub(super) struct Incoming<'a> {
    pub(super) document: &'a Document,
    pub(super) source: Arrival<'a>,
    pub(super) replace: Replace,
}

#[derive(Clone, Copy)]
pub(super) enum Arrival<'a> {
    /// New progress on this line.
    Game(&'a Line),
    /// The file with this header, migrated: the same progress under the same id and time.
    Migration(&'a Header),
    /// A finished file, and the type that it is for if that is known.
    File(&'a [u8], Option<&'static Target>),
    /// An earlier save. It continues nothing, since the player may want to undo the choice.
    Earlier(&'a [u8]),
}

/// The backup that the backend is to make of the slot's file, in the step that replaces it.
struct DueBackup {
    key: String,
    revision: Option<Revision>,
}

impl AsyncStore {
    /// Gives the header of the new file.
    pub(super) async fn commit(&self, name: &str, incoming: Incoming<'_>) -> Result<Header> {
        // Putting the backup back has kept it already.
        let mut has_grown = matches!(incoming.source, Arrival::Earlier(_));
        for _ in 0..MAX_ATTEMPTS {
            let mut slot = self.claim(name).await?;
            let written = self.attempt(&mut slot, &incoming).await?;
            has_grown |= slot.has_grown;
            let Some(header) = written else {
                continue;
            };
            match incoming.source {
                Arrival::Game(line) => {
                    line.advance(&header);
                    self.records(|it| it.note_saved(name, incoming.document, line, &header));
                }
                Arrival::Migration(_) => {}
                Arrival::File(..) | Arrival::Earlier(_) => {
                    self.records(|it| it.note_placed(name, header.id()))
                }
            }
            if has_grown {
                // The save is durable. What cannot be pruned now goes when the next file is kept.
                drop(self.prune(&mut slot, Some(&header)).await);
            }
            self.mend_refusal_flag(&slot).await;
            self.reclaim(&slot.dropped, Some(&header)).await;
            return Ok(header);
        }
        let message = "other writers keep changing the slot";
        Err(Error::new(ErrorKind::Conflict, message).with_hint("try again later"))
    }

    /// Gives `None` if another writer got in between.
    async fn attempt(&self, slot: &mut Slot, incoming: &Incoming<'_>) -> Result<Option<Header>> {
        let held = self.examine_slot(slot, incoming).await?;
        let named = self.check_expectation(slot, incoming, &held)?;
        let heritage = heritage(incoming, &held, named);
        slot.dropped = held.packs_of_backup_alone();
        let is_protected = match incoming.source {
            Arrival::File(..) | Arrival::Earlier(_) => {
                (incoming.document.header()).is_some_and(|it| it.protection().is_some())
            }
            _ => self.options.protection.is_some(),
        };
        let new = New {
            ancestry: heritage.ancestry.as_ref(),
            document: incoming.document,
            is_protected,
        };
        let revision = held.main.as_ref().map(|main| main.revision.clone());
        let Some(backup) = lost_race(self.secure(slot, held, new).await)? else {
            return Ok(None);
        };

        let bytes = match incoming.source {
            Arrival::File(bytes, _) | Arrival::Earlier(bytes) => Cow::Borrowed(bytes),
            Arrival::Migration(origin) => {
                let (document, ancestry) = (incoming.document, origin.ancestry());
                Cow::Owned(document.to_bytes_at(None, ancestry, None, &self.options)?)
            }
            Arrival::Game(_) => Cow::Owned(self.render(incoming.document, &heritage)?),
        };
        let header = Header::from_bytes(&bytes)?;
        let mut own_id = None;
        if let Arrival::Game(line) = incoming.source {
            line.note_unconfirmed(header.id());
            own_id = Some(header.id());
        }
        let written = match (&revision, &backup) {
            // The file cannot be read at all, so no change to it can be seen either.
            (Some(None), _) => self.backend.write(&slot.main, &bytes, Condition::Any).await,
            (Some(Some(old)), Some(backup)) => {
                let rotation = Rotation {
                    key: &slot.main,
                    bytes: &bytes,
                    old,
                    backup: &backup.key,
                    backup_condition: Condition::still(backup.revision.as_ref()),
                };
                let written = self.backend.rotate(rotation).await;
                (self.confirm(written, &slot.main, &bytes, Some(old), own_id)).await
            }
            (Some(Some(old)), None) => self.install(&slot.main, &bytes, Some(old), own_id).await,
            (None, _) => self.install(&slot.main, &bytes, None, own_id).await,
        };
        let written = lost_race(written);
        if let (Err(_), Replace::Only(expected)) = (&written, incoming.replace) {
            let written = header.id();
            self.records(|it| it.note_doubt(&slot.name, Doubt { written, expected }));
        }
        Ok(written?.map(|()| header))
    }

    /// Gives the file that [`Replace::Only`] names.
    fn check_expectation<'a>(
        &self,
        slot: &Slot,
        incoming: &Incoming<'_>,
        held: &'a Holdings,
    ) -> Result<Option<&'a Header>> {
        let conflict =
            |(message, hint)| Err(Error::new(ErrorKind::Conflict, message).with_hint(hint));
        let changed = ("the slot has changed since it was read", "read it again");
        // A backup that stands in for a damaged file is older than what was seen.
        let main = held.main.as_ref().filter(|main| !main.is_damaged());
        let main = main.and_then(|main| main.header.as_deref());
        match (incoming.source, incoming.replace, main) {
            (Arrival::Migration(origin), _, Some(main))
                if main.fingerprint == origin.fingerprint =>
            {
                Ok(None)
            }
            (Arrival::Migration(_), ..) => conflict(changed),
            (_, Replace::Compatible, Some(main)) if self.detects_conflicts => {
                let seen = self.records(|it| it.check_seen(&slot.name, main.id()));
                seen.map(|()| None)
            }
            (_, Replace::Nothing, _) if held.main.is_some() => {
                conflict(("the slot already has a save", "choose another"))
            }
            (_, Replace::Only(expected), _) => {
                let named = held.headers().find(|header| {
                    let written = header.id();
                    written == expected
                        || self
                            .records(|it| it.is_in_doubt(&slot.name, &Doubt { written, expected }))
                });
                named.map_or_else(|| conflict(changed), |it| Ok(Some(it)))
            }
            _ => Ok(None),
        }
    }

    /// Copies what the slot holds to wherever it belongs once the main file is replaced.
    async fn secure(
        &self,
        slot: &mut Slot,
        mut held: Holdings,
        new: New<'_>,
    ) -> Result<Option<DueBackup>> {
        let Some(main) = &mut held.main else {
            return self.retire_backup(slot, held.backup).await.map(|()| None);
        };
        if let Some(spare) = &held.spare {
            self.keep_as_decided(slot, spare, new).await?;
        }
        let fate = self.keep_as_decided(slot, main, new).await?;
        if self.backend.can_rotate() {
            // The backup may have to be read next, and one file in memory is enough.
            main.bytes = Vec::new();
        }
        // The new save may never arrive, so only the file that takes the backup's place counts.
        let successor = match fate {
            Fate::Kept(_) => new.ancestry,
            _ => main.header.as_deref().map(Header::ancestry),
        };
        if held.spare.is_none()
            && !(held.backup.as_ref()).is_none_or(|it| is_continued(it, successor))
        {
            self.keep_backup(slot).await?;
        }
        if matches!(fate, Fate::Kept(_)) {
            return Ok(None);
        }
        let (key, revision) = (slot.backup(), held.backup.map(|it| it.revision));
        if self.backend.can_rotate() {
            return Ok(Some(DueBackup { key, revision }));
        }
        let unchanged = Condition::still(revision.as_ref());
        self.backend.write(&key, &main.bytes, unchanged).await?;
        Ok(None)
    }

    async fn keep_as_decided(&self, slot: &mut Slot, held: &Held, new: New<'_>) -> Result<Fate> {
        let fate = fate::decide(held.as_old(), new);
        match fate {
            Fate::Rotated => {}
            _ if held.is_unreadable() => self.keep_unreadable(slot, held).await?,
            Fate::RotatedAndKept(reason) | Fate::Kept(reason) => {
                self.keep(slot, reason, &held.bytes).await?;
            }
        }
        Ok(fate)
    }

    /// A backup whose slot was deleted by hand must not stand in for the next game's first save.
    pub(super) async fn retire_backup(&self, slot: &mut Slot, backup: Option<Chunk>) -> Result<()> {
        let Some(backup) = backup else {
            return Ok(());
        };
        self.keep_backup(slot).await?;
        let unchanged = Condition::At(&backup.revision);
        self.backend.delete(&slot.backup(), unchanged).await
    }

    async fn keep_backup(&self, slot: &mut Slot) -> Result<()> {
        let Some(backup) = self.read_whole(&slot.backup()).await? else {
            return Ok(());
        };
        let reason = match Header::from_bytes(&backup.bytes) {
            Ok(header) if slot.keeps(&header) => return Ok(()),
            Err(error) if is_damage(&error) => KeptReason::Damaged,
            _ => KeptReason::NotContinued,
        };
        self.keep(slot, reason, &backup.bytes).await
    }

    /// Makes the file of a new save, with an id of its own.
    pub(super) fn render(&self, document: &Document, heritage: &Heritage) -> Result<Vec<u8>> {
        let now = self.now();
        let distinct = (now, &self.folder, document.digest());
        let ancestry = self.records(|it| it.issue(heritage.ancestry.as_ref(), distinct));
        let first = PlaythroughId::starting_with(ancestry.id());
        let playthrough = heritage.playthrough.unwrap_or(first);
        document.to_bytes_at(now, &ancestry, Some(playthrough), &self.options)
    }

    /// Writes a slot's main file, and finds out whether a write that seems to fail got through.
    ///
    /// `own_id` is the file's id if no one else can have written it.
    pub(super) async fn install(
        &self,
        key: &str,
        bytes: &[u8],
        old: Option<&Revision>,
        own_id: Option<SaveId>,
    ) -> Result<()> {
        let written = self.backend.write(key, bytes, Condition::still(old)).await;
        self.confirm(written, key, bytes, old, own_id).await
    }

    async fn confirm(
        &self,
        written: Result<()>,
        key: &str,
        bytes: &[u8],
        old: Option<&Revision>,
        own_id: Option<SaveId>,
    ) -> Result<()> {
        let Err(error) = written else {
            return Ok(());
        };
        let is_conflict = error.kind() == ErrorKind::Conflict;
        let now = match self.read_head(key).await {
            Ok(Some(now)) if Some(&now.revision) != old => now,
            // Our write may have landed. Return the read error, because `Conflict` would retry.
            Err(unknown) if is_conflict => return Err(unknown),
            _ => return Err(error),
        };
        if now.size == bytes.len() as u64 && bytes.starts_with(&now.bytes) {
            // Visible is not yet durable, as when the last sync failed. So write it once more.
            let again = self.backend.write(key, bytes, Condition::At(&now.revision));
            return lost_race(again.await).map(drop);
        }
        match Header::from_bytes(&now.bytes).ok().zip(own_id) {
            Some((header, id)) if header.ancestry().includes(id) => Ok(()),
            _ => Err(error),
        }
    }
}

fn lost_race<T>(written: Result<T>) -> Result<Option<T>> {
    match written {
        Err(error) if error.kind() == ErrorKind::Conflict => Ok(None),
        written => written.map(Some),
    }
}

/// The saves that the incoming one continues.
fn heritage(incoming: &Incoming<'_>, held: &Holdings, named: Option<&Header>) -> Heritage {
    let (mut heritage, line) = match incoming.source {
        Arrival::Game(line) => (line.heritage(Some(incoming.document)), line),
        Arrival::Earlier(_) => return Heritage::default(),
        // A file that exists already has the ancestry in its header, and no other.
        Arrival::Migration(_) | Arrival::File(..) => {
            let mut heritage = Heritage::default();
            incoming.document.header().inspect(|it| heritage.add(it));
            return heritage;
        }
    };
    let own = held.headers().filter(|it| line.may_have_written(it.id()));
    own.chain(named).for_each(|parent| heritage.add(parent));
    heritage
}

fn is_continued(file: &Chunk, by: Option<&Ancestry>) -> bool {
    Header::from_bytes(&file.bytes).is_ok_and(|header| fate::continues(by, &header))
}
