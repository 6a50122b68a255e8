//! A table in a document, between its capture and its save.

use crate::key::{Key, KeyRange};
use crate::layer::Layer;
use crate::lock;
use crate::stored::{Change, Commit, State, Stored};
use savegame_core::backend::BackendFuture;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Backing, Destination, EntryLabel, Target, Unwritten};
use savegame_core::{Document, Error, ErrorKind, Result, Section};
use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex};

/// How many entries a migration pass looks at, and holds, at a time.
const PASS_BATCH: usize = 256;

pub(crate) struct Captured {
    pub layer: Layer,
    /// The type that new entries have, if that is known.
    pub declared: Option<EntryLabel>,
    /// The same, if the game has the table open.
    pub target: Option<&'static Target>,
    pub pass: Option<Pass>,
    /// The bytes of the entries that were inserted since the capture before.
    pub memory: usize,
}

// Everything that it shares is behind a lock and is never left half changed.
impl RefUnwindSafe for Captured {}

/// The part of migrating the entries that were never read, which one save does.
pub(crate) struct Pass {
    pub count: usize,
    /// Where the pass goes on. `None` once it has been through the table.
    pub next: Arc<Mutex<Option<Key>>>,
    /// Gives nothing for an entry that fails or would lose data, which stays as it is.
    pub migrate: Box<dyn Fn(Section) -> Option<Section> + Send + Sync>,
}

impl Captured {
    pub fn into_section(self) -> Section {
        Section::opaque(crate::stored::FORMAT, Vec::new())
            .backed_by(Backing::Unwritten(Arc::new(self)))
    }

    async fn commit(&self, to: &Destination<'_>) -> Result<Arc<Stored>> {
        let view = self.layer.view();
        let mut commit = Commit::begin(&view.stored, to).await?;
        commit.declare(self.declared.as_ref());
        commit.apply(view.all_changes()).await?;
        let mut next = None;
        let pass = self.pass.as_ref().filter(|_| !to.is_scratch);
        if let Some((pass, current)) = pass.zip(self.declared.as_ref()) {
            next = Some((pass, pass.run(&mut commit, current).await?));
        }
        let stored = commit.finish().await?;
        if let Some((pass, next)) = next {
            *lock(&pass.next) = next;
        }
        Ok(stored)
    }
}

impl Unwritten for Captured {
    fn memory(&self) -> usize {
        self.memory
    }

    fn write<'a>(
        &'a self,
        name: &'a str,
        document: &'a mut Document,
        to: &'a Destination<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            let stored = self.commit(to).await?;
            let (own, declarations) = stored.sections(self.target)?;
            document.settle_table(name, own, declarations);
            if !to.is_scratch {
                self.layer.settle(stored);
            }
            Ok(())
        })
    }
}

impl Pass {
    /// Gives the key to go on from.
    async fn run(&self, commit: &mut Commit<'_>, current: &EntryLabel) -> Result<Option<Key>> {
        let (base, start) = (Arc::clone(commit.base()), lock(&self.next).clone());
        let Some(start) = start.filter(|_| base.labels().any(|it| it.0 != current)) else {
            return Ok(None);
        };
        let range = KeyRange {
            start,
            ..KeyRange::in_play()
        };
        let is_outdated = |state: &State| matches!(state, State::At(it) if base.layout(it.layout).is_ok_and(|it| it.1 != current));
        let (mut scan, mut left) = (base.scan(range), self.count);
        loop {
            // An index that cannot be read ends the pass, and not the save.
            let mut batch = scan.take(PASS_BATCH).await.unwrap_or_default();
            if batch.is_empty() {
                return Ok(None);
            }
            batch.retain(|(key, state)| is_outdated(state) && !commit.has_changed(key));
            let rest = batch.split_off(left.min(batch.len()));
            left -= batch.len();
            let entries = base
                .entries(batch.iter().map(|it| Ok(it.1)).collect())
                .await;
            let migrated = batch
                .into_iter()
                .zip(entries)
                .filter_map(|((key, _), entry)| {
                    Some((key, Change::Put((self.migrate)(entry.ok()??)?)))
                });
            let migrated = Vec::from_iter(migrated);
            commit
                .apply(Vec::from_iter(migrated.iter().map(|it| (&it.0, &it.1))))
                .await?;
            if let Some((next, _)) = rest.into_iter().next() {
                return Ok(Some(next));
            }
        }
    }
}

/// The contents of the document's table of that name, whether it was read or captured.
pub(crate) fn layer_of(document: &Document, name: &str) -> Result<Layer> {
    let section = document.require(name)?;
    if let Some(layer) = crate::folding::layer_of_unfolded(document, name)? {
        return Ok(layer);
    }
    let layer = match section.backing() {
        Some(Backing::Stored(packs)) => Stored::read(section, packs).map(Layer::of),
        Some(Backing::Unwritten(table))
            if let Some(captured) = (&**table as &dyn Any).downcast_ref::<Captured>() =>
        {
            Ok(captured.layer.clone())
        }
        _ => {
            let error = Error::new(ErrorKind::WrongRoot, "the section is not a table");
            Err(error
                .with_hint("read it with `Document::get`, and insert its items into a new table"))
        }
    };
    layer.map_err(|error| error.in_section(name))
}
