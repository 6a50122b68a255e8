//! What a folder holds, and the check that no change to it loses progress.
//!
//! An acknowledged save is in a file, and a store removes a state only while a file that continues
//! it stays, or by pruning within the bounds. Every single write and delete is held to that. So the
//! newest save of each line is in a file at every moment, unless someone else destroyed that file.

use super::Reached;
use super::bounds::{self, Kept};
use super::folder::{Change, Flaw, Folder};
use super::states::{File, Order, Save, States};
use savegame::ancestry::Relation;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub struct Ledger {
    pub folder: Folder,
    pub files: BTreeMap<String, Rc<File>>,
    /// The states that a store has written here.
    written: BTreeSet<u32>,
    /// Slots that got a kept file in a step that could not prune, and have had none since.
    unpruned: BTreeSet<String>,
    /// The slots' files that stores have written in this step.
    just_saved: Vec<(String, Rc<File>)>,
}

/// What caused some changes.
#[derive(Clone, Copy, Default)]
pub struct Occasion {
    /// A fault or another writer may have hidden some files from the store.
    pub is_disturbed: bool,
    pub is_race: bool,
    pub is_ring: bool,
    pub is_put_back: bool,
}

pub fn slot_of(key: &str) -> &str {
    key.split_once(".sav").unwrap().0
}

pub fn is_main(key: &str) -> bool {
    key.ends_with(".sav")
}

pub fn is_kept(key: &str) -> bool {
    key.ends_with(".kept")
}

impl Ledger {
    pub fn new(flaw: Option<Flaw>) -> Self {
        Self {
            folder: Folder::new(flaw),
            files: BTreeMap::new(),
            written: BTreeSet::new(),
            unpruned: BTreeSet::new(),
            just_saved: Vec::new(),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = &str> {
        self.files.keys().filter_map(|it| it.strip_suffix(".sav"))
    }

    /// The sound files, with their keys.
    pub fn saves(&self) -> impl Iterator<Item = (&str, &Save)> {
        (self.files.iter()).filter_map(|(key, file)| Some((key.as_str(), file.save.as_ref()?)))
    }

    pub fn save(&self, key: &str) -> Option<&Save> {
        self.files.get(key)?.save.as_ref()
    }

    pub fn main(&self, slot: &str) -> Option<&Save> {
        self.save(&format!("{slot}.sav"))
    }

    /// What a listing shows of a slot that has a file.
    pub fn listed(&self, slot: &str) -> Option<&Save> {
        (self.main(slot)).or_else(|| self.save(&format!("{slot}.sav.bak")))
    }

    pub fn has_written(&self, id: u32) -> bool {
        self.written.contains(&id)
    }

    /// Follows the folder's changes since the last call, and checks each.
    pub fn follow(&mut self, states: &mut States, occasion: Occasion, reached: &mut Reached) {
        let mut grown = BTreeSet::new();
        self.just_saved.clear();
        for change in self.folder.take_changes() {
            if is_kept(&change.key) && change.bytes.is_some() {
                grown.insert((
                    slot_of(&change.key).to_owned(),
                    change.is_by_store && !occasion.is_disturbed,
                ));
            }
            self.apply(change, states, occasion, reached);
        }
        for (slot, is_pruned) in grown {
            if is_pruned {
                self.unpruned.remove(&slot);
            } else {
                self.unpruned.insert(slot);
            }
        }
        for slot in self.slots().filter(|it| !self.unpruned.contains(*it)) {
            Kept::of(self, slot, states).check_count(reached);
        }
    }

    fn apply(
        &mut self,
        change: Change,
        states: &mut States,
        occasion: Occasion,
        reached: &mut Reached,
    ) {
        let Change {
            key,
            bytes,
            is_by_store,
        } = change;
        let new =
            bytes.map(|it| states.identify(it, |id, own| self.order(&key, id, own, occasion)));
        let new_save = new.as_ref().and_then(|it| it.save.as_ref());
        let old = self.files.get(&key).cloned();
        let is_pruning = is_by_store && is_kept(&key) && new.is_none();
        // A flawed folder breaks these rules first, and its test is to show that progress is lost.
        let is_strict = !self.folder.is_flawed();
        if is_pruning && is_strict && old.as_ref().is_some_and(|it| !self.keeps_copy(&key, it)) {
            let slot = slot_of(&key);
            let saved = self.just_saved.iter().filter(|it| slot_of(&it.0) == slot);
            let saved: Vec<_> = saved.filter_map(|it| it.1.save.as_ref()).collect();
            Kept::of(self, slot, states).check_pruning(&key, &saved, occasion, reached);
        }
        if let Some(new) = new_save.filter(|_| is_by_store) {
            if self.written.insert(new.mark.id) {
                self.check_ancestry(new, states);
            }
            if is_main(&key) && is_strict {
                old.iter()
                    .for_each(|old| self.check_set_aside(&key, old, new, states));
                if occasion.is_ring && !occasion.is_disturbed {
                    bounds::check_ring(self, slot_of(&key), new, reached);
                }
            }
        }
        if is_by_store && is_main(&key) {
            self.just_saved
                .extend(new.clone().map(|it| (key.clone(), it)));
        }
        match new {
            Some(new) => self.files.insert(key.clone(), new),
            None => self.files.remove(&key),
        };
        let Some(old) = old.as_ref().and_then(|it| it.save.as_ref()) else {
            return;
        };
        if !is_pruning && !self.holds_progress_of(old, states) {
            assert!(!is_by_store, "{old:?} was in {key}, and now is in no file");
            reached.note("a sync or damage destroyed a line");
        }
    }

    /// A migration keeps a save's place in the order, and a save that is put back comes first.
    fn order(&self, key: &str, id: u32, own: Order, occasion: Occasion) -> Order {
        if !occasion.is_put_back {
            let migrated = self.save(key).filter(|it| it.mark.id == id);
            return migrated.map_or(own, |it| it.order);
        }
        let ranks = self
            .slots()
            .filter_map(|it| Some(self.listed(it)?.order.rank));
        Order {
            rank: own.rank.max(ranks.max().unwrap_or(0) + 1),
            standing: None,
        }
    }

    /// A refused state does not load, so it stands only for itself.
    fn holds_progress_of(&self, old: &Save, states: &States) -> bool {
        self.saves().any(|(_, it)| {
            it.mark == old.mark || !it.mark.is_broken && states.continues(it.mark.id, old.mark.id)
        })
    }

    fn keeps_copy(&self, key: &str, file: &Rc<File>) -> bool {
        self.files.iter().any(|(other, it)| {
            let is_aside = is_kept(other) || other.ends_with(".damaged");
            other != key && is_aside && slot_of(other) == slot_of(key) && Rc::ptr_eq(it, file)
        })
    }

    /// Checks the manual's table of what a save does with the old file.
    fn check_set_aside(&self, key: &str, old: &Rc<File>, new: &Save, states: &States) {
        let is_superseded = |old: &Save| {
            let has_all = old.version == new.version && (new.has_mod || !old.has_mod);
            has_all && states.continues(new.mark.id, old.mark.id)
        };
        if !old.save.as_ref().is_some_and(is_superseded) {
            assert!(
                self.keeps_copy(key, old),
                "{:?} in {key} was not set aside",
                old.save
            );
        }
    }

    fn check_ancestry(&self, new: &Save, states: &States) {
        for (key, other) in self.saves() {
            let expected = match (new.mark.id, other.mark.id) {
                (new, other) if new == other => Relation::Same,
                (new, other) if states.continues(new, other) => Relation::Newer,
                (new, other) if states.continues(other, new) => Relation::Older,
                _ => Relation::Diverged,
            };
            let told = new.header.ancestry().relation_to(other.header.ancestry());
            assert_eq!(told, expected, "the relation of {new:?} to {key}");
            assert_eq!(
                new.header.playthrough() == other.header.playthrough(),
                new.playthrough == other.playthrough,
                "whether {new:?} is of the playthrough of {key}"
            );
        }
    }
}
