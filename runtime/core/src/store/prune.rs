//! The bound on a slot's kept files. See `docs/durability.md`.

use super::backend::Condition;
use super::slot::Slot;
use super::{AsyncStore, KeptReason};
use crate::{Header, Result};
use std::collections::{BTreeSet, HashMap};

/// How many kept files a slot has at most, besides the pinned ones.
const MAX_KEPT: usize = 8;
/// How many of those stay for being the latest, however little progress they hold.
const LATEST: usize = 4;

struct Kept {
    key: String,
    reason: KeptReason,
    header: Header,
}

impl AsyncStore {
    /// Deletes the kept files that are over the bound. `current` is the slot's save, if known.
    pub(super) async fn prune(&self, slot: &mut Slot, current: Option<&Header>) -> Result<()> {
        let mut labelled: Vec<_> = slot.labelled().collect();
        let has_refused = labelled.iter().any(|it| it.1.reason == KeptReason::Refused);
        if labelled.len() <= MAX_KEPT && !has_refused {
            return Ok(());
        }
        labelled.sort_by_key(|(suffix, label)| (label.number, *suffix));
        let mut files = Vec::new();
        for (suffix, label) in labelled {
            let (key, reason) = (slot.with_suffix(suffix), label.reason);
            // A file that cannot be judged stays, and does not stand for any other.
            if let Some(header) = self.sound_header(&key).await {
                files.push(Kept {
                    key,
                    reason,
                    header,
                });
            }
        }
        while let Some(index) = next_to_go(&files, current) {
            let Kept { key, header, .. } = files.remove(index);
            slot.dropped.extend(header.packs());
            self.backend.delete(&key, Condition::Any).await?;
        }
        Ok(())
    }
}

/// `files` are in the order in which they were kept.
fn next_to_go(files: &[Kept], current: Option<&Header>) -> Option<usize> {
    if let Some(outdated) = outdated_refusal(files) {
        return Some(outdated);
    }
    let own: Vec<_> = (0..files.len())
        .map(|index| own_saves(files, index, current))
        .collect();
    let pinned = pinned(files, &own);
    let loose: Vec<_> = (0..files.len()).filter(|it| !pinned.contains(it)).collect();
    if loose.len() <= MAX_KEPT {
        return None;
    }
    let continued = loose.iter().find(|&&index| own[index] == 0);
    let older = &loose[..loose.len() - LATEST];
    let least = older
        .iter()
        .min_by_key(|&&index| (own_play_time(&files[index], own[index]), own[index]));
    continued.or(least).copied()
}

/// A refused state that a later one continues, as when every autosave is refused.
fn outdated_refusal(files: &[Kept]) -> Option<usize> {
    let is_refused = |it: &&Kept| it.reason == KeptReason::Refused;
    files.iter().enumerate().position(|(index, file)| {
        let mut later = files[index + 1..].iter().filter(is_refused);
        is_refused(&file) && later.any(|it| it.header.ancestry().includes(file.header.id()))
    })
}

/// How many of the saves that led to a file no other file continues.
fn own_saves(files: &[Kept], index: usize, current: Option<&Header>) -> u64 {
    let file = &files[index];
    let others = files.iter().enumerate().filter(|(other, it)| {
        // A refused state does not load, so it is no substitute for a file that does.
        *other != index && it.reason != KeptReason::Refused
    });
    let others = others.map(|(_, it)| &it.header).chain(current);
    let ancestry = file.header.ancestry();
    let own = others.map(|other| ancestry.saves_beyond(other.ancestry()));
    let own = own.min().unwrap_or(ancestry.id().sequence().max(1));
    // A descendant lacks the sections that the file was kept for.
    own.max((file.reason == KeptReason::LostSections).into())
}

/// The share of a file's play time that its own saves account for, in milliseconds.
fn own_play_time(file: &Kept, own_saves: u64) -> u128 {
    let all_saves = file.header.id().sequence().max(1);
    let played = file.header.metadata().play_time.as_millis();
    played.saturating_mul(own_saves.into()) / u128::from(all_saves)
}

/// The last file of each version, the last refused state of each playthrough, and the longest line.
fn pinned(files: &[Kept], own: &[u64]) -> BTreeSet<usize> {
    let (mut by_version, mut by_playthrough) = (HashMap::new(), HashMap::new());
    let mut longest = None;
    for (index, Kept { reason, header, .. }) in files.iter().enumerate() {
        if *reason == KeptReason::Refused {
            by_playthrough.insert(header.playthrough(), index);
            continue;
        }
        for stamp in header.sections().iter().filter_map(|it| it.stamp()) {
            by_version.insert((stamp.schema(), stamp.version(), stamp.version_id()), index);
        }
        if own[index] > 0 {
            let length = (header.metadata().play_time, header.id().sequence());
            longest = longest.max(Some((length, index)));
        }
    }
    let lasts = by_version.into_values().chain(by_playthrough.into_values());
    lasts.chain(longest.map(|(_, index)| index)).collect()
}
