//! Saving.

use super::AsyncStore;
use super::commit::{Arrival, Incoming};
use super::record::SlotRecords;
use super::slot::on;
use crate::{Document, Error, ErrorKind, Header, Result, SaveGame, SaveId};

/// What a write may replace.
///
/// Whatever is replaced becomes the backup, and is kept outside the rotation unless the new save
/// continues it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Replace {
    /// Anything but a save that is too new, diverged or another game's, or that needs a key or a
    /// feature that this build lacks.
    #[default]
    Compatible,
    /// Only this save, if it is compatible, which the new one then continues. Anything else, or an
    /// empty slot, is a [`Conflict`](ErrorKind::Conflict).
    Only(SaveId),
    /// Nothing: a slot that has a file is a [`Conflict`](ErrorKind::Conflict).
    Nothing,
    /// Anything. Ask the player first.
    Anything,
}

impl AsyncStore {
    /// See [`Store::save`](crate::Store::save). The value is encoded before this returns.
    pub fn save<'a, T: SaveGame>(
        &'a self,
        slot: &'a str,
        value: &T,
    ) -> impl Future<Output = Result<()>> + use<'a, T> {
        self.save_encoded(slot, self.encode(value), Replace::Compatible)
    }

    /// See [`Store::overwrite`](crate::Store::overwrite). The value is encoded before this returns.
    pub fn overwrite<'a, T: SaveGame>(
        &'a self,
        slot: &'a str,
        value: &T,
    ) -> impl Future<Output = Result<()>> + use<'a, T> {
        self.save_encoded(slot, self.encode(value), Replace::Anything)
    }

    /// See [`Store::new_game`](crate::Store::new_game).
    pub fn new_game(&self) {
        self.records(SlotRecords::note_new_game);
    }

    /// See [`Store::write`](crate::Store::write).
    pub async fn write(&self, slot: &str, document: &Document, replace: Replace) -> Result<SaveId> {
        Ok(self.write_header(slot, document, replace).await?.id())
    }

    /// [`write`](Self::write), which gives the whole header of the new save.
    pub(crate) async fn write_header(
        &self,
        slot: &str,
        document: &Document,
        replace: Replace,
    ) -> Result<Header> {
        on(slot, self.write_progress(slot, document.clone(), replace)).await
    }

    /// See [`Store::write_back`](crate::Store::write_back).
    pub async fn write_back(&self, slot: &str, document: &Document) -> Result<()> {
        let Some(origin) = document.due_for_write_back() else {
            return Ok(());
        };
        if origin.protection().is_some() && self.options.protection.is_none() {
            let message = "the save is protected, and the store is not";
            return Err(Error::new(ErrorKind::WrongKey, message)
                .with_hint("give the store its keys")
                .in_slot(slot));
        }
        let written = async {
            let mut document = document.clone();
            self.prepare(&mut document).await?;
            self.check_packs(&document).await?;
            let incoming = Incoming {
                document: &document,
                source: Arrival::Migration(origin),
                replace: Replace::Compatible,
            };
            self.commit(slot, incoming).await
        };
        on(slot, written).await.map(drop)
    }

    pub(super) fn encode<T: SaveGame>(&self, value: &T) -> Result<Document> {
        Document::of_within(value, self.options.limits)
    }

    pub(super) async fn save_encoded(
        &self,
        slot: &str,
        document: Result<Document>,
        replace: Replace,
    ) -> Result<()> {
        let saved = async { self.write_progress(slot, document?, replace).await };
        on(slot, saved).await.map(drop)
    }

    async fn write_progress(
        &self,
        slot: &str,
        mut document: Document,
        replace: Replace,
    ) -> Result<Header> {
        let written = self.try_progress(slot, &mut document, replace).await;
        if written.is_err() {
            // The packs of a save that failed halfway would fill the disk with each further try.
            self.reclaim(&[], None).await;
        }
        written
    }

    async fn try_progress(
        &self,
        slot: &str,
        document: &mut Document,
        replace: Replace,
    ) -> Result<Header> {
        let loads = document.check_loads();
        self.prepare(document).await?;
        let document = &*document;
        // Another program may have reclaimed packs that this one's tables still name.
        let loads = match self.check_packs(document).await {
            Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
            packs => loads.and(packs.map_err(Error::into_unsavable)),
        };
        let line = self.records(|it| it.line_for(slot, document, replace));
        if let Err(why) = loads {
            return Err(self.refuse(slot, document, &line, why).await);
        }
        let incoming = Incoming {
            document,
            source: Arrival::Game(&line),
            replace,
        };
        self.commit(slot, incoming).await
    }

    /// Compression is left to the making of the file, when the old one is out of memory again.
    async fn prepare(&self, document: &mut Document) -> Result<()> {
        document.check_sizes(&self.options.limits)?;
        self.write_tables(document).await
    }
}
