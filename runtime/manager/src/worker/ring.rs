//! Which slot of a ring a save goes to.

use super::Notes;
use crate::{SlotKind, ironman};
use savegame_core::ancestry::PlaythroughId;
use savegame_core::seam::Rank;
use savegame_core::seam::methods::*;
use savegame_core::{AsyncStore, Document, Error, ErrorKind, Replace, Result, SaveId};
use savegame_core::{SlotInfo, SlotStatus};
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

/// When more slots than this cannot be read, the storage is at fault and no other slot will do.
const MAX_UNREADABLE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ring {
    pub kind: SlotKind,
    pub size: usize,
    /// How many other playthroughs keep their last save as a slot.
    pub other_playthroughs: usize,
}

impl Ring {
    pub(super) async fn write(
        self,
        store: &AsyncStore,
        document: &Document,
        replace: Replace,
        notes: &mut Notes,
    ) -> Result<SaveId> {
        let listed = store.list().await?;
        let playthrough = (document.line()).and_then(|it| it.heritage(Some(document)).playthrough);
        let mut passed_over = self.reserved(&listed, playthrough);
        let mut unreadable = 0;
        loop {
            let slot = self.turn(&listed, &passed_over);
            notes.slot = Some(slot.clone());
            match store.write(&slot, document, replace).await {
                Err(error) if is_off_limits(store, &slot, &error).await => notes.skip(error),
                Err(error)
                    if error.kind() == ErrorKind::Io
                        && unreadable < MAX_UNREADABLE
                        && store.is_unreadable(&slot).await =>
                {
                    unreadable += 1;
                    notes.skip(error);
                }
                written => return written,
            }
            // Only a slot that has a file is off limits, so a free one ends this.
            passed_over.insert(slot);
        }
    }

    /// The ring is the first `size` slots that it does not pass over. A free one has the turn, or
    /// else the oldest.
    fn turn(self, listed: &[SlotInfo], passed_over: &HashSet<String>) -> String {
        let listed: HashMap<_, _> = listed.iter().map(|it| (it.name.as_str(), it)).collect();
        let names = (1..u32::MAX).map(|number| self.kind.slot(number));
        let members = names.filter(|it| !passed_over.contains(it)).take(self.size);
        let age = |name: &String| {
            let info = listed.get(name.as_str())?;
            Some((is_unknown(info), Rank::of_slot(info)))
        };
        members.min_by_key(age).unwrap_or_else(|| self.kind.slot(1))
    }

    /// The slots that hold an ironman run, or the last save of another playthrough: half of them
    /// the longest played, and the rest the most recent.
    fn reserved(self, listed: &[SlotInfo], own: Option<PlaythroughId>) -> HashSet<String> {
        let mut saves: Vec<_> = (listed.iter())
            .filter_map(|info| Some((info, info.header.as_ref()?)))
            .collect();
        saves.sort_by_key(|(info, _)| Reverse(Rank::of_slot(info)));
        let (ironman, mut lasts): (Vec<_>, Vec<_>) =
            (saves.into_iter()).partition(|(_, header)| ironman::is_ironman(Some(header)));
        let mut seen: HashSet<_> = own.into_iter().collect();
        lasts.retain(|(info, header)| {
            seen.insert(header.playthrough()) && SlotKind::of(&info.name) == self.kind
        });
        for place in 0..(self.other_playthroughs / 2).max(1) {
            let played = |index: &usize| Reverse(lasts[*index].1.metadata().play_time);
            let Some(longest) = (place..lasts.len()).min_by_key(played) else {
                break;
            };
            lasts[place..=longest].rotate_right(1);
        }
        lasts.truncate(self.other_playthroughs);
        let reserved = ironman.into_iter().chain(lasts);
        reserved.map(|(info, _)| info.name.clone()).collect()
    }
}

/// Whether the storage kept the header from being read, so that it could be the newest save's.
pub(super) fn is_unknown(info: &SlotInfo) -> bool {
    info.status == SlotStatus::Unreadable(ErrorKind::Io)
}

/// Whether the store refuses to replace what this slot holds, so that another may do.
async fn is_off_limits(store: &AsyncStore, slot: &str, error: &Error) -> bool {
    use ErrorKind::{Diverged, NameTaken, TooNew, Unsupported, WrongGame, WrongKey, WrongRoot};
    match error.kind() {
        NameTaken => true,
        TooNew | Diverged | WrongGame | WrongRoot | WrongKey | Unsupported => {
            store.info(slot).await.is_ok_and(|it| it.exists())
        }
        _ => false,
    }
}
