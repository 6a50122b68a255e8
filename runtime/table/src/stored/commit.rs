//! From one stored state of a table and some changes to the next state.

use super::Stored;
use super::packer::{Packer, cost};
use super::page::{Location, Span, State};
use super::root::{Holds, Layout, Root};
use crate::key::{Key, KeyRange};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Cipher, Destination, EntryLabel};
use savegame_core::{ErrorKind, Result, Section};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// How many entries are read or compressed together, at most.
pub(super) const BATCH: usize = 1024;
/// The same for their plain bytes.
const BATCH_SIZE: usize = 32 << 20;

#[derive(Clone)]
pub(crate) enum Change {
    Put(Section),
    Remove,
    /// Reading it is to fail as damage.
    Lose,
    /// It gets the stored entry of this other key, which could not be read when that was replaced.
    CopyOf(Key),
}

pub(crate) type Changes = BTreeMap<Key, Change>;

pub(crate) struct Commit<'a> {
    pub(super) base: Arc<Stored>,
    pub(super) root: Root,
    pub(super) packer: Packer<'a>,
    /// The next run. No key is changed twice in one commit.
    pub(super) updates: BTreeMap<Key, State>,
    labels: HashMap<u32, EntryLabel>,
    to: &'a Destination<'a>,
}

impl<'a> Commit<'a> {
    /// Brings `base` to the destination's folder and protection.
    pub async fn begin(base: &Arc<Stored>, to: &'a Destination<'a>) -> Result<Self> {
        let cipher = Cipher::for_writing(to.options)?;
        let packs = base.packs.as_ref();
        let base = match packs.filter(|_| base.cipher.kind == cipher.kind && !base.lacks_packs()) {
            Some(packs) if packs.is_in(to.folder) => Arc::clone(base),
            Some(packs) => {
                let (packs, cache) = (packs.moved_to(to.folder).await?, Arc::clone(&base.cache));
                Stored::new(base.root.clone(), packs, cipher.clone(), cache)?
            }
            None => Self::rewrite(base, to, &cipher).await?,
        };
        Ok(Self::on(base, to, cipher))
    }

    fn on(base: Arc<Stored>, to: &'a Destination<'a>, cipher: Cipher) -> Self {
        Self {
            root: base.root.clone(),
            labels: base.labels.clone(),
            base,
            packer: Packer::new(to.folder, cipher),
            updates: BTreeMap::new(),
            to,
        }
    }

    /// Writes every entry anew, into a table that shares nothing with `old`.
    async fn rewrite(
        old: &Stored,
        to: &'a Destination<'a>,
        cipher: &Cipher,
    ) -> Result<Arc<Stored>> {
        let mut commit = Self::on(Stored::empty(old.root.pattern.clone()), to, cipher.clone());
        commit.root.declared.clone_from(&old.root.declared);
        commit.root.next_number = old.root.next_number;
        let mut scan = old.scan(KeyRange::all());
        loop {
            let (keys, states): (Vec<_>, Vec<_>) = scan.take(BATCH).await?.into_iter().unzip();
            if keys.is_empty() {
                return commit.finish().await;
            }
            let entries = old.entries(states.into_iter().map(Ok).collect()).await;
            let changes = entries.into_iter().map(Change::of_read);
            let changes = changes.collect::<Result<Vec<_>>>()?;
            commit.apply(keys.iter().zip(&changes)).await?;
        }
    }

    pub fn base(&self) -> &Arc<Stored> {
        &self.base
    }

    pub fn has_changed(&self, key: &Key) -> bool {
        self.updates.contains_key(key)
    }

    pub fn declare(&mut self, label: Option<&EntryLabel>) {
        self.root.declared = label.map(EntryLabel::to_bytes);
    }

    pub async fn apply<'c>(
        &mut self,
        changes: impl IntoIterator<Item = (&'c Key, &'c Change), IntoIter: Send>,
    ) -> Result<()> {
        let (mut batch, mut size) = (Vec::new(), 0);
        for (key, change) in changes {
            size += change.entry().map_or(0, Section::size);
            batch.push((key, change));
            if batch.len() == BATCH || size > BATCH_SIZE {
                self.apply_batch(&std::mem::take(&mut batch)).await?;
                size = 0;
            }
        }
        self.apply_batch(&batch).await
    }

    async fn apply_batch(&mut self, batch: &[(&Key, &Change)]) -> Result<()> {
        let entries = Vec::from_iter(batch.iter().filter_map(|it| it.1.entry()));
        let mut records = Section::records(&entries, self.to.compression())?.into_iter();
        let keys = Vec::from_iter(batch.iter().map(|it| it.0));
        let formers = self.base.locate(&keys).await;
        for (&(key, change), former) in batch.iter().zip(formers) {
            let state = match change {
                Change::Put(entry) => {
                    let record = records.next().unwrap_or_default();
                    self.put(key, entry, record).await?
                }
                Change::CopyOf(other) => self.refer(key, other).await?,
                Change::Remove if matches!(former, Ok(State::Removed)) => continue,
                Change::Remove => State::Removed,
                Change::Lose => State::Lost,
            };
            match former {
                Ok(State::At(location)) => self.release(key, &location),
                // Damage must not stop saving. The former entry then only counts as if it were live.
                Err(error) if !is_damage(&error) => return Err(error),
                _ => {}
            }
            self.updates.insert(key.clone(), state);
        }
        Ok(())
    }

    async fn put(&mut self, key: &Key, entry: &Section, record: Vec<u8>) -> Result<State> {
        self.to.limits().check_size(entry.size())?;
        let kind = (entry.has_serde_values(), key.is_aside());
        let layout = self.count_in(|it| it.is_of(entry), || EntryLabel::of(entry), kind)?;
        let record = self.packer.seal(record)?;
        Ok(State::At(Location {
            layout,
            size: entry.size() as u64,
            span: self.packer.add_record(&mut self.root, key, record).await?,
        }))
    }

    /// Names the record of `other` under `key` too. It is not read, since that has just failed.
    async fn refer(&mut self, key: &Key, other: &Key) -> Result<State> {
        let from = match self.base.locate(&[other]).await.remove(0) {
            Ok(State::At(from)) => from,
            Err(error) if !is_damage(&error) => return Err(error),
            _ => return Ok(State::Removed),
        };
        let base = Arc::clone(&self.base);
        let (layout, label) = base.layout(from.layout)?;
        let new = || label.clone();
        let layout = self.count_in(|it| it == label, new, (layout.has_serde_values, true))?;
        (self.root).account(from.span.pack, |live| {
            live.saturating_add(cost(key, &from.span))
        });
        Ok(State::At(Location { layout, ..from }))
    }

    /// Moves a record to a new pack as it is stored, damaged or not.
    pub(super) async fn relocate(
        &mut self,
        key: Key,
        from: Location,
        stored: Vec<u8>,
    ) -> Result<()> {
        let record = (stored, from.span);
        let span = self.packer.add_record(&mut self.root, &key, record).await?;
        self.release_span(&key, &from.span);
        self.updates
            .insert(key, State::At(Location { span, ..from }));
        Ok(())
    }

    /// The number of the entry's layout, which now has one more.
    fn count_in(
        &mut self,
        is_its_label: impl Fn(&EntryLabel) -> bool,
        label: impl FnOnce() -> EntryLabel,
        (has_serde_values, is_aside): (bool, bool),
    ) -> Result<u32> {
        let known = self.root.layouts.iter_mut().rev().find(|it| {
            (it.has_serde_values, it.is_aside) == (has_serde_values, is_aside)
                && is_its_label(&self.labels[&it.number])
        });
        if let Some(layout) = known {
            layout.count = layout.count.saturating_add(1);
            return Ok(layout.number);
        }
        let (number, label) = (self.root.take_number()?, label());
        self.root.layouts.push(Layout {
            number,
            label: label.to_bytes(),
            has_serde_values,
            is_aside,
            count: 1,
        });
        self.labels.insert(number, label);
        Ok(number)
    }

    fn release(&mut self, key: &Key, former: &Location) {
        self.release_span(key, &former.span);
        let layouts = self.root.layouts.iter_mut();
        let own = layouts.filter(|it| it.number == former.layout);
        own.for_each(|it| it.count = it.count.saturating_sub(1));
    }

    fn release_span(&mut self, key: &Key, span: &Span) {
        (self.root).account(span.pack, |live| live.saturating_sub(cost(key, span)));
    }

    /// Reclaims some space, writes the index, and gives the new state.
    pub async fn finish(mut self) -> Result<Arc<Stored>> {
        let emptied = match self.updates.is_empty() {
            true => Vec::new(),
            false => self.evacuate().await?,
        };
        self.write_index().await?;
        let (mut root, cipher) = (self.root, self.packer.cipher);
        root.packs.retain(|it| match it.holds {
            Holds::Records { .. } => !emptied.contains(&it.number),
            Holds::Pages { .. } => root.runs.iter().any(|run| run.packs.contains(&it.number)),
        });
        root.layouts.retain(|it| it.count > 0);
        root.cipher = cipher.kind;
        let packs = root
            .packs
            .iter()
            .flat_map(|it| match self.base.by_number.get(&it.number) {
                Some(copies) => copies.clone(),
                None => Vec::from_iter(
                    it.ids()
                        .filter_map(|id| Some(self.packer.written.get(&id)?.0)),
                ),
            });
        let packs = self.to.hold(packs.collect());
        Stored::new(root, packs, cipher, Arc::clone(&self.base.cache))
    }
}

impl Change {
    pub fn entry(&self) -> Option<&Section> {
        match self {
            Self::Put(entry) => Some(entry),
            _ => None,
        }
    }

    /// The change that writes again what was read. It fails if the read may yet succeed.
    pub fn of_read(read: Result<Option<Section>>) -> Result<Self> {
        match read {
            Ok(entry) => Ok(entry.map_or(Self::Remove, Self::Put)),
            Err(error) if is_damage(&error) => Ok(Self::Lose),
            Err(error) => Err(error),
        }
    }
}

fn is_damage(error: &savegame_core::Error) -> bool {
    matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Tampered)
}
