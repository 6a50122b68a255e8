//! States that would not load: set aside by a save, and named by the next load.

use super::backend::Condition;
use super::slot::Slot;
use super::{AsyncStore, KeptReason};
use crate::envelope::{Line, Rank};
use crate::{Document, Error, Header, ReportEntry};

/// An empty file in a folder that has a refused state, so that a load need not list the others.
pub(super) const REFUSAL_FLAG: &str = ".savegame.refused";

impl AsyncStore {
    /// Sets aside a document that would not load, and adds the outcome to the reason why.
    pub(super) async fn refuse(
        &self,
        name: &str,
        document: &Document,
        line: &Line,
        why: Error,
    ) -> Error {
        let kept = async {
            let mut slot = self.claim(name).await?;
            let bytes = self.render(document, &line.heritage(Some(document)))?;
            if !slot.has_refusal_flag {
                self.set_refusal_flag(true).await;
            }
            self.keep(&mut slot, KeptReason::Refused, &bytes).await?;
            line.advance(&Header::from_bytes(&bytes)?);
            // The state is safe. What cannot be pruned now goes when the next file is kept.
            let current = self.sound_header(&slot.main).await;
            drop(self.prune(&mut slot, current.as_ref()).await);
            self.reclaim(&slot.dropped, None).await;
            Ok::<_, Error>(())
        };
        why.with_hint(match kept.await {
            Ok(()) => "the slot is as it was, and `earlier_saves` lists this state".to_owned(),
            Err(error) => format!("the slot is as it was, and this state was not kept: {error}"),
        })
    }

    /// Makes the flag agree with the listing that `slot` is from.
    pub(super) async fn mend_refusal_flag(&self, slot: &Slot) {
        if slot.has_refusal_flag == slot.refused_in_folder.is_empty() {
            self.set_refusal_flag(!slot.has_refusal_flag).await;
        }
    }

    /// The flag holds no progress, and after a failure the next save tries again.
    async fn set_refusal_flag(&self, is_raised: bool) {
        let key = format!("{}{REFUSAL_FLAG}", self.folder);
        drop(match is_raised {
            true => self.backend.write(&key, &[], Condition::Any).await,
            false => self.backend.delete(&key, Condition::Any).await,
        });
    }

    pub(super) async fn may_have_refused(&self) -> bool {
        let key = format!("{}{REFUSAL_FLAG}", self.folder);
        !matches!(self.backend.read(&key, 0..0).await, Ok(None))
    }

    /// The refused states after `loaded`, in its slot or of its playthrough.
    pub(super) async fn refused_after(
        &self,
        slot: &Slot,
        loaded: Option<&Header>,
    ) -> Vec<ReportEntry> {
        let is_related = |name: &str, refused: &Header| {
            name == slot.name || loaded.is_some_and(|it| it.playthrough() == refused.playthrough())
        };
        self.refused_among(&slot.refused_in_folder, loaded, is_related)
            .await
    }

    /// The refused states after `loaded`, in any slot.
    pub(crate) async fn all_refused_after(&self, loaded: Option<&Header>) -> Vec<ReportEntry> {
        let files = self.file_names().await;
        let refused = files.map(|it| it.refused.clone()).unwrap_or_default();
        self.refused_among(&refused, loaded, |_, _| true).await
    }

    async fn refused_among(
        &self,
        files: &[(String, String)],
        loaded: Option<&Header>,
        is_related: impl Fn(&str, &Header) -> bool,
    ) -> Vec<ReportEntry> {
        let (mut entries, mut slots) = (Vec::new(), None);
        for (slot, file) in files {
            let key = format!("{}{file}", self.folder);
            if let Some(refused) = self.sound_header(&key).await
                && is_related(slot, &refused)
                && loaded.is_none_or(|loaded| is_later(&refused, loaded))
            {
                if slots.is_none() {
                    slots = self.list().await.ok();
                }
                // The game may have loaded an old save, while another slot has passed the state.
                let saves = slots.iter().flatten().filter_map(|it| it.header.as_ref());
                let mut own = saves.filter(|it| it.playthrough() == refused.playthrough());
                if own.all(|save| is_later(&refused, save)) {
                    let slot = slot.clone();
                    entries.push(ReportEntry::RefusedSave { slot, key });
                }
            }
        }
        entries
    }
}

fn is_later(refused: &Header, loaded: &Header) -> bool {
    let descends = |a: &Header, b: &Header| a.ancestry().includes(b.id());
    !descends(loaded, refused)
        && (descends(refused, loaded) || Rank::of(Some(refused)) > Rank::of(Some(loaded)))
}
