//! The last save's contents, for a debug overlay.

use super::Manager;
use crate::{Event, Output, RequestId};
use savegame_core::Document;
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Watch {
    pending: BTreeMap<RequestId, Document>,
    last: Option<(RequestId, Document)>,
}

impl Manager {
    /// Makes the manager keep what it last saved or loaded, which costs that save's memory.
    pub fn keep_last_document(&mut self) {
        self.watch.get_or_insert_default();
    }

    /// What was last saved or loaded since [`keep_last_document`](Self::keep_last_document), and
    /// the request that did so. A save counts once it has finished.
    pub fn last_document(&self) -> Option<(RequestId, &Document)> {
        let (id, document) = self.watch.as_ref()?.last.as_ref()?;
        Some((*id, document))
    }
}

impl Watch {
    pub(super) fn note_save(&mut self, id: RequestId, document: &Document) {
        self.pending.insert(id, document.clone());
    }

    pub(super) fn follow(&mut self, event: &Event) {
        let Some(receipt) = event.receipt() else {
            return;
        };
        let id = receipt.request.id;
        let document = match (event, self.pending.remove(&id)) {
            (Event::Finished(_, Output::Loaded(save)), _) => save.document().clone(),
            (Event::Finished(..), Some(saved)) if receipt.merged_into.is_none() => saved,
            _ => return,
        };
        self.last = Some((id, document));
    }
}
