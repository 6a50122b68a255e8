//! Going back within a run: to its last checkpoint, or past one that a check refuses.

use super::{LoadJob, Notes};
use crate::session::RetryPoint;
use crate::{SlotKind, Snapshot};
use savegame_core::seam::Rank;
use savegame_core::seam::methods::*;
use savegame_core::{AsyncStore, EarlierSave, Header, Result};
use std::cmp::Reverse;

/// A stored save that a retry may go back to.
enum Fallback {
    Slot(String),
    Earlier(Box<EarlierSave>),
}

impl LoadJob {
    pub(super) async fn retry(
        &self,
        store: &AsyncStore,
        point: &RetryPoint,
        notes: &mut Notes,
    ) -> Result<Snapshot> {
        let refusal = match self.check(point.document.clone(), notes) {
            Err(refusal) => refusal,
            passed => return passed,
        };
        for stored in point.stored(store).await.unwrap_or_default() {
            let document = match &stored {
                Fallback::Slot(slot) => store.peek(slot).await.map(|it| it.loaded.value),
                Fallback::Earlier(save) => {
                    let bytes = store.read_earlier(save).await;
                    bytes.and_then(|bytes| store.open_document(&bytes))
                }
            };
            let document = document.map(|it| it.within_line(&point.line));
            if let Ok(snapshot) = document.and_then(|it| self.check(it, notes)) {
                notes.skip(refusal);
                return Ok(snapshot);
            }
        }
        Err(refusal)
    }
}

impl RetryPoint {
    /// The checkpoints that the run continues and the save that it was loaded from, newest first.
    async fn stored(&self, store: &AsyncStore) -> Result<Vec<Fallback>> {
        let mut found = Vec::new();
        for info in store.list().await? {
            let is_checkpoint = SlotKind::of(&info.name) == SlotKind::Checkpoint;
            let rank_if_ours = |header: Option<&Header>| {
                let id = header?.id();
                let is_ours = is_checkpoint && self.line.continues(id) || self.loaded == Some(id);
                is_ours.then(|| Rank::of(header))
            };
            if is_checkpoint {
                for save in store.earlier_saves(&info.name).await? {
                    let rank = rank_if_ours(save.header.as_ref());
                    found.extend(rank.map(|rank| (rank, Fallback::Earlier(Box::new(save)))));
                }
            }
            let rank = rank_if_ours(info.header.as_ref());
            found.extend(rank.map(|rank| (rank, Fallback::Slot(info.name))));
        }
        found.sort_by_key(|(rank, _)| Reverse(*rank));
        Ok(found.into_iter().map(|(_, stored)| stored).collect())
    }
}
