//! A table as it is in packs. The bytes are specified in `docs/format.md`.
//!
//! Entries are records in packs. The index that finds them is a page of the latest changes and a
//! few sorted runs, each a tree of pages that never changes. So a save appends, and seldom merges.

mod cache;
mod commit;
mod evacuate;
mod merge;
mod packer;
mod page;
mod read;
mod root;
mod scan;

pub(crate) use commit::{Change, Changes, Commit};
pub(crate) use page::{Location, State};
pub(crate) use root::FORMAT;

use cache::PageCache;
use page::Page;
use root::{Layout, PackUse, Root};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Backing, Cipher, EntryLabel, Pack, PackSet, Target};
use savegame_core::{Error, Result, Section};
use std::collections::HashMap;
use std::sync::Arc;

/// One state of a table, all of it in packs. It never changes, and keeps its packs from going.
pub(crate) struct Stored {
    pub root: Root,
    /// `None` before its first save.
    packs: Option<Arc<PackSet>>,
    /// The copies of each pack, by its number in the root. A lossy load may have gone without some.
    by_number: HashMap<u32, Vec<Pack>>,
    recent: Option<Arc<Page>>,
    labels: HashMap<u32, EntryLabel>,
    cipher: Cipher,
    cache: Arc<PageCache>,
}

impl Stored {
    pub fn empty(pattern: String) -> Arc<Self> {
        Arc::new(Self {
            root: Root {
                pattern,
                ..Root::default()
            },
            packs: None,
            by_number: HashMap::new(),
            recent: None,
            labels: HashMap::new(),
            cipher: Cipher::default(),
            cache: Arc::default(),
        })
    }

    /// The table that a section of a file describes.
    pub fn read(section: &Section, packs: &Arc<PackSet>) -> Result<Arc<Self>> {
        packs.folder()?;
        let root = Root::read(section)?;
        let cipher = packs.cipher(root.cipher)?;
        Self::new(root, Arc::clone(packs), cipher, Arc::default())
    }

    fn new(
        mut root: Root,
        packs: Arc<PackSet>,
        cipher: Cipher,
        cache: Arc<PageCache>,
    ) -> Result<Arc<Self>> {
        let by_id: HashMap<_, _> = packs.packs().iter().map(|it| (it.id, *it)).collect();
        let copies =
            |it: &PackUse| Vec::from_iter(it.ids().filter_map(|id| by_id.get(&id).copied()));
        let mut by_number = HashMap::from_iter(root.packs.iter().map(|it| (it.number, copies(it))));
        by_number.retain(|_, copies: &mut Vec<_>| !copies.is_empty());
        (root.runs).retain(|run| run.packs.iter().all(|it| by_number.contains_key(it)));
        let recent = (!root.recent.is_empty()).then(|| Page::new(root.recent.clone()));
        let label = |it: &Layout| Ok((it.number, EntryLabel::from_bytes(&it.label)?));
        Ok(Arc::new(Self {
            labels: root.layouts.iter().map(label).collect::<Result<_>>()?,
            root,
            packs: Some(packs),
            by_number,
            recent: recent.transpose()?.map(Arc::new),
            cipher,
            cache,
        }))
    }

    /// Whether a lossy load has gone without some of its packs.
    pub fn lacks_packs(&self) -> bool {
        let named = self.root.packs.iter().flat_map(PackUse::ids);
        self.by_number.values().map(Vec::len).sum::<usize>() < named.count()
    }

    fn pack(&self, number: u32) -> Option<Pack> {
        self.by_number.get(&number)?.first().copied()
    }

    /// The id of the record's pack and its offset, which are the same in every state that has it.
    pub fn address(&self, state: &State) -> Option<(u64, u64)> {
        let State::At(Location { span, .. }) = state else {
            return None;
        };
        Some((self.pack(span.pack)?.id, span.offset))
    }

    pub fn layout(&self, number: u32) -> Result<(&Layout, &EntryLabel)> {
        let layout = self.root.layouts.iter().find(|it| it.number == number);
        let found = layout.zip(self.labels.get(&number));
        found.ok_or_else(|| Error::damaged("the entry has a type that the table does not list"))
    }

    /// The label of each layout that is not for entries set aside, with the number of its entries.
    pub fn labels(&self) -> impl Iterator<Item = (&EntryLabel, u64)> {
        let in_play = self.root.layouts.iter().filter(|it| !it.is_aside);
        in_play.map(|it| (&self.labels[&it.number], it.count))
    }

    /// The table's own section and its declarations. `target` is the type that the game has open.
    pub fn sections(&self, target: Option<&'static Target>) -> Result<(Section, Vec<Section>)> {
        let declared = self.root.declared.as_deref().map(EntryLabel::from_bytes);
        let mut labels = Vec::from_iter(declared.transpose()?);
        for (label, _) in self.labels() {
            if !labels.contains(label) {
                labels.push(label.clone());
            }
        }
        let mut declarations = labels.iter().enumerate();
        let declarations = declarations
            .by_ref()
            .filter_map(|(index, label)| label.declaration(target.filter(|_| index == 0)));
        let packs = self.packs.clone();
        let packs = packs.ok_or_else(|| Error::damaged("the table was never written"))?;
        let own = self.root.to_section()?.backed_by(Backing::Stored(packs));
        Ok((own, declarations.collect()))
    }
}
