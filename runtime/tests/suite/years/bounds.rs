//! What may go, in the manual's numbers: kept files over the bound, and a ring's playthroughs.

use super::Reached;
use super::game::OTHER_PLAYTHROUGHS;
use super::ledger::{Ledger, Occasion, is_kept, slot_of};
use super::states::{Save, States};
use savegame::manager::SlotKind;
use std::cmp::Reverse;
use std::collections::BTreeSet;

const MAX_KEPT: usize = 8;
const LATEST: usize = 4;

/// The kept files of one slot.
pub struct Kept<'a> {
    slot: &'a str,
    /// In the order of keeping.
    files: Vec<(&'a str, &'a Save)>,
    main: Option<&'a Save>,
    states: &'a States,
}

impl<'a> Kept<'a> {
    pub fn of(ledger: &'a Ledger, slot: &'a str, states: &'a States) -> Self {
        let is_ours = |key: &str| is_kept(key) && key.starts_with(slot) && slot_of(key) == slot;
        let mut files: Vec<_> = ledger.saves().filter(|it| is_ours(it.0)).collect();
        files.sort_by_cached_key(|(key, _)| {
            let label = &key[slot.len() + ".sav.".len()..];
            label.split('-').next().unwrap().parse::<u32>().unwrap()
        });
        let main = ledger.main(slot);
        Self {
            slot,
            files,
            main,
            states,
        }
    }

    pub fn check_count(&self, reached: &mut Reached) {
        let count = self.not_last().count();
        // One more may be the longest line.
        assert!(count <= MAX_KEPT + 1, "{} is over its bound", self.slot);
        if count >= MAX_KEPT {
            reached.note("a slot at its bound");
        }
    }

    /// Checks that the store may delete this file, of which it keeps no other copy.
    ///
    /// A store judges by the save that it has just made, which another writer may have replaced by
    /// now. So each of `just_saved` counts as the slot's file too.
    pub fn check_pruning(
        mut self,
        key: &str,
        just_saved: &[&'a Save],
        occasion: Occasion,
        reached: &mut Reached,
    ) {
        let mut verdict = self.judge(key, occasion);
        for &main in just_saved {
            self.main = Some(main);
            verdict = verdict.or_else(|_| self.judge(key, occasion));
        }
        reached
            .note(verdict.unwrap_or_else(|objection| panic!("{key} was pruned, but {objection}")));
    }

    /// Why the file may go, or why it may not.
    fn judge(&self, key: &str, occasion: Occasion) -> Result<&'static str, &'static str> {
        let index = self.files.iter().position(|it| it.0 == key);
        let index = index.ok_or("it is damaged")?;
        if self.is_outdated_refusal(index) {
            return Ok("pruned an outdated refusal");
        }
        let own: Vec<_> = (0..self.files.len()).map(|it| self.own_saves(it)).collect();
        let length = |index: usize| {
            let save = self.files[index].1;
            let saves = self.states.line(save.mark.id).count();
            (!save.mark.is_broken).then_some((save.play_time(), saves))
        };
        let lines = (0..own.len()).filter(|&it| own[it] > 0 && length(it).is_some());
        let longest = lines.max_by_key(|&it| length(it));
        let loose: Vec<_> = self.not_last().filter(|&it| Some(it) != longest).collect();
        let (older, latest) = loose.split_at(loose.len().saturating_sub(LATEST));
        let progress = |index: usize| (self.own_play_time(index, own[index]), own[index]);
        // A store that misses the file which continues a longer one takes that one for the longest.
        let is_outdone = (0..own.len()).any(|it| it != index && length(it) >= length(index));
        // Two stores that prune at once may each count a file that the other deletes.
        let is_over = loose.len() > MAX_KEPT || occasion.is_race;
        if self.is_last(index) {
            Err("it is the last of its version, or its playthrough's last refused state")
        } else if Some(index) == longest && !(occasion.is_disturbed && is_outdone) {
            Err("it is the longest line")
        } else if !is_over {
            Err("the slot is within its bound")
        } else if own[index] == 0 {
            Ok("pruned a continued file")
        } else if latest.contains(&index) {
            Err("it is among the latest")
        } else if occasion.is_disturbed {
            // A store that could not see every file may take another one for the least.
            Ok("pruned amid a fault or a race")
        } else if loose.iter().any(|&it| own[it] == 0) {
            Err("a continued file stays")
        } else if older.iter().any(|&it| progress(it) < progress(index)) {
            Err("a shorter line stays")
        } else {
            Ok("pruned the shortest line")
        }
    }

    fn not_last(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|&it| !self.is_last(it))
    }

    /// Whether it is the last file of a version of the game or of the mod, or the last refused
    /// state of its playthrough.
    fn is_last(&self, index: usize) -> bool {
        let save = self.files[index].1;
        let later = self.files[index + 1..].iter().map(|it| it.1);
        let mut later = later.filter(|it| it.mark.is_broken == save.mark.is_broken);
        if save.mark.is_broken {
            return later.all(|it| it.playthrough != save.playthrough);
        }
        later.clone().all(|it| it.version != save.version)
            || save.has_mod && later.all(|it| !it.has_mod)
    }

    fn is_outdated_refusal(&self, index: usize) -> bool {
        let mark = self.files[index].1.mark;
        let mut later = self.files[index + 1..].iter().map(|it| it.1.mark);
        mark.is_broken && later.any(|it| it.is_broken && self.states.continues(it.id, mark.id))
    }

    /// The share of a file's play time that so many of its saves stand for, in milliseconds.
    fn own_play_time(&self, index: usize, own_saves: usize) -> u128 {
        let save = self.files[index].1;
        let saves = self.states.line(save.mark.id).count();
        save.play_time().as_millis() * own_saves as u128 / saves as u128
    }

    /// How many of the saves that led to a file no other file that loads continues.
    fn own_saves(&self, index: usize) -> usize {
        let (key, save) = self.files[index];
        let others = self.files.iter().filter(|it| it.0 != key).map(|it| it.1);
        let others = others.chain(self.main).filter(|it| !it.mark.is_broken);
        let own = others.map(|it| self.states.saves_beyond(save.mark.id, it.mark.id));
        let own = own
            .min()
            .unwrap_or_else(|| self.states.line(save.mark.id).count());
        // No descendant has the section that such a file was kept for.
        own.max(key.contains("-sections-").into())
    }
}

/// Checks that a ring may put `new` in this slot.
pub fn check_ring(ledger: &Ledger, slot: &str, new: &Save, reached: &mut Reached) {
    let listed = ledger
        .slots()
        .filter_map(|it| Some((it, ledger.listed(it)?)));
    let mut lasts: Vec<_> = listed.collect();
    lasts.sort_by_key(|(_, save)| Reverse(save.order.rank));
    let newest_autosave = lasts.iter().find(|it| SlotKind::of(it.0) == SlotKind::Auto);
    assert!(
        newest_autosave.is_none_or(|it| it.0 != slot),
        "the ring replaced its newest save"
    );
    let mut seen = BTreeSet::from([new.playthrough]);
    lasts.retain(|(_, save)| seen.insert(save.playthrough));
    lasts.retain(|(name, _)| SlotKind::of(name) == SlotKind::of(slot));
    // Of equally long ones, the most recent counts as the longest.
    let Some(longest) = lasts.iter().rev().max_by_key(|it| it.1.play_time()) else {
        return;
    };
    let recent = lasts.iter().filter(|it| it.0 != longest.0);
    let mut spared = [longest].into_iter().chain(recent).take(OTHER_PLAYTHROUGHS);
    assert!(
        spared.all(|it| it.0 != slot),
        "the ring evicted the last save of a playthrough from {slot}"
    );
    reached.note(match lasts.iter().any(|it| it.0 == slot) {
        true => "a ring evicted a playthrough",
        false => "a ring spared a playthrough",
    });
}
