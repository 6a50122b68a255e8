//! What a load gives, by the manual.

use super::ledger::{Ledger, slot_of};
use super::states::Save;
use std::time::Duration;

/// A build's view of a folder.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub ledger: &'a Ledger,
    pub version: u32,
    /// Only a load that knows the type looks for the file from before a later build's migration.
    pub knows_type: bool,
    pub unreadable: Option<&'a str>,
}

#[derive(Clone, Copy, Debug)]
pub enum Found<'a> {
    /// The slot's file, its backup, or a later build's migration whose original is still there.
    Loads(&'a Save),
    /// Another build or another try may load it. It was played for this long.
    Fails(Duration),
    Damaged,
    Missing,
}

/// What "continue" does.
pub struct Newest<'a> {
    /// The saves that it may take, which are several only if their ranks are equal.
    pub best: Vec<&'a Save>,
    /// The longest play time among the saves that it tries in vain.
    pub longest_failed: Option<Duration>,
}

impl<'a> Reader<'a> {
    pub fn slot(self, slot: &str) -> Found<'a> {
        if self.ledger.slots().all(|it| it != slot) {
            return Found::Missing;
        }
        if self.unreadable == Some(slot) {
            return Found::Fails(Duration::ZERO);
        }
        let mut originals = self.originals(slot, self.ledger.main(slot));
        match self.ledger.listed(slot) {
            None => Found::Damaged,
            Some(save) if save.version <= self.version || originals.next().is_some() => {
                Found::Loads(save)
            }
            Some(save) => Found::Fails(save.play_time()),
        }
    }

    pub fn newest(self) -> Newest<'a> {
        let loads = |slot| match self.slot(slot) {
            Found::Loads(save) => Some(save),
            _ => None,
        };
        let mut best: Vec<_> = self.ledger.slots().filter_map(loads).collect();
        let top = best.iter().map(|it| it.order.for_continue()).max();
        best.retain(|it| Some(it.order.for_continue()) == top);
        let failed = self.ledger.slots().filter_map(|slot| {
            // A file that cannot be read has no age, so it may be the newest.
            let main = self
                .ledger
                .main(slot)
                .filter(|_| self.unreadable != Some(slot));
            let is_tried = main.is_none_or(|it| Some(it.order.for_continue()) > top);
            match self.slot(slot) {
                Found::Fails(played) if is_tried => Some(played),
                _ => None,
            }
        });
        let longest_failed = failed.max();
        Newest {
            best,
            longest_failed,
        }
    }

    /// Whether the slot has progress that only a later build has, which a save must not replace.
    pub fn is_barred(self, slot: &str) -> bool {
        let held = self
            .ledger
            .slots()
            .find(|it| *it == slot)
            .and_then(|it| self.ledger.listed(it));
        held.is_some_and(|it| {
            it.version > self.version && self.originals(slot, Some(it)).next().is_none()
        })
    }

    /// The files that this build loads, of a state that a later build has migrated in the slot.
    fn originals(self, slot: &str, migrated: Option<&'a Save>) -> impl Iterator<Item = &'a Save> {
        let migrated = migrated.filter(|it| self.knows_type && it.version > self.version);
        let files = migrated.into_iter().flat_map(move |migrated| {
            (self.ledger.saves()).filter(|(_, it)| it.mark == migrated.mark)
        });
        let files =
            files.filter(move |(key, it)| slot_of(key) == slot && it.version <= self.version);
        files.map(|(_, original)| original)
    }
}
