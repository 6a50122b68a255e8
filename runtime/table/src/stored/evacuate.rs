//! Reclaiming space: a save moves the live records out of the emptiest packs, and names those no
//! more.

use super::commit::Commit;
use super::packer::PACK_SIZE;
use super::page::State;
use super::root::Holds;
use crate::key::{Key, KeyRange};
use savegame_core::Result;

/// A table's packs have at most three dead bytes for four live ones. That leaves room under twice
/// the live size for what backups and rings still name.
const MAX_WASTE: (u64, u64) = (3, 4);
/// A pack below this size is small.
const SMALL: u64 = PACK_SIZE as u64 / 8;
/// With more small packs than this, half of them are joined.
const MAX_SMALL: usize = 16;

/// An older pack that has records.
#[derive(Clone, Copy)]
struct Candidate {
    number: u32,
    size: u64,
    live: u64,
}

impl Commit<'_> {
    /// Gives the numbers of the packs in which no record is live any more.
    pub(super) async fn evacuate(&mut self) -> Result<Vec<u32>> {
        let mut emptied = Vec::new();
        for number in self.victims() {
            if self.empty(number).await? {
                emptied.push(number);
            }
        }
        Ok(emptied)
    }

    fn victims(&self) -> Vec<u32> {
        let with_records = self.root.packs.iter().filter_map(|it| match it.holds {
            Holds::Records { live, .. } => Some((it.number, live)),
            Holds::Pages { .. } => None,
        });
        let live = with_records.clone().map(|it| u128::from(it.1));
        let live = live.sum::<u128>() + u128::from(self.packer.unwritten());
        let mut all = Vec::from_iter(with_records.filter_map(|(number, live)| {
            let size = self.base.pack(number)?.size;
            let live = live.min(size);
            Some(Candidate { number, size, live })
        }));
        let allowed = live * u128::from(MAX_WASTE.0) / u128::from(MAX_WASTE.1);
        let mut waste: u128 = all.iter().map(|it| u128::from(it.size - it.live)).sum();

        all.sort_by_key(|it| (u128::from(it.live) << 32) / u128::from(it.size.max(1)));
        let mut victims = Vec::new();
        all.retain(|it| {
            let is_victim = it.live == 0 || waste > allowed;
            if is_victim {
                waste -= u128::from(it.size - it.live);
                victims.push(it.number);
            }
            !is_victim && it.size < SMALL
        });
        if all.len() > MAX_SMALL {
            all.sort_by_key(|it| it.live);
            victims.extend(all[..all.len() - MAX_SMALL / 2].iter().map(|it| it.number));
        }
        victims
    }

    /// Only the index says what is live, so no wrong count can cost an entry. A pack stays if any
    /// part of that cannot be read.
    async fn empty(&mut self, number: u32) -> Result<bool> {
        let Ok(keys) = self.keys_in(number).await else {
            return Ok(false);
        };
        // An entry that was set aside may have a record that was written under another key.
        let Ok(aside) = self.base.scan(KeyRange::aside()).take(usize::MAX).await else {
            return Ok(false);
        };
        let mut keys = Vec::from_iter(keys.into_iter().filter(|it| !it.is_aside()));
        keys.retain(|it| !self.has_changed(it));
        let states = self.base.locate(&Vec::from_iter(&keys)).await;
        let older = aside.into_iter().filter(|it| !self.has_changed(&it.0));
        let newer = self.updates.range(KeyRange::aside().start..);
        let aside = older.chain(newer.map(|(key, state)| (key.clone(), *state)));
        let (mut live, mut is_whole) = (Vec::new(), true);
        for (key, state) in keys
            .into_iter()
            .zip(states)
            .chain(aside.map(|it| (it.0, Ok(it.1))))
        {
            match state {
                Ok(State::At(location)) if location.span.pack == number => {
                    live.push((key, location))
                }
                state => is_whole &= state.is_ok(),
            }
        }
        let spans = Vec::from_iter(live.iter().map(|it| it.1.span));
        let records = self.base.read_spans(&spans).await;
        for ((key, location), record) in live.into_iter().zip(records) {
            match record {
                Ok(record) => self.relocate(key, location, record).await?,
                Err(_) => is_whole = false,
            }
        }
        Ok(is_whole)
    }

    /// The keys that may have a record in the pack: its directory's, or else those that the index
    /// places there.
    async fn keys_in(&self, number: u32) -> Result<Vec<Key>> {
        if let Some(Holds::Records {
            directory: span, ..
        }) = self.root.pack(number).map(|it| it.holds)
            && let Ok(stored) = self.base.read_span(span).await
            && let Ok(page) = self.base.page(&span, stored)
        {
            return Ok((0..page.len())
                .map(|it| Key(page.key(it).to_vec()))
                .collect());
        }
        let (mut scan, mut keys) = (self.base.scan(KeyRange::all()), Vec::new());
        while let Some((key, state)) = scan.next().await? {
            let is_there = matches!(state, State::At(it) if it.span.pack == number);
            keys.extend(is_there.then_some(key));
        }
        Ok(keys)
    }
}
