//! States that would not load: set aside by a save, and named by the next load.

use super::slot::Slot;
use super::{AsyncStore, KeptReason};
use crate::envelope::{Line, Rank};
use crate::{Document, Error, Header, ReportEntry};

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
            self.keep(&mut slot, KeptReason::Refused, &bytes).await?;
            line.advance(&Header::from_bytes(&bytes)?);
            // The state is safe. What cannot be pruned now goes when the next file is kept.
            let current = self.sound_header(&slot.main).await;
            drop(self.prune(&slot, current.as_ref()).await);
            Ok::<_, Error>(())
        };
        why.with_hint(match kept.await {
            Ok(()) => "the slot is as it was, and `earlier_saves` lists this state".to_owned(),
            Err(error) => format!("the slot is as it was, and this state was not kept: {error}"),
        })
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
        let files = self.backend.list(&self.folder).await.unwrap_or_default();
        let refused = super::slot::refused_files(&files);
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
