//! The order of each class's actors, across the levels that are loaded and those that are not.
//!
//! Every actor has a rank, and a level that returns is merged in by rank. The game reorders its
//! live actors freely, so they share out their ranks anew whenever a level leaves. A capture only
//! works that out and changes nothing, which is why a save holds two numbers for an actor.

use super::census::{Census, Slot};
use super::registry::Registry;
use super::{ActorId, HashMap};

/// Both numbers are 0 for an actor whose place is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rank {
    /// What it got when a level last left.
    pub held: u64,
    /// What it would get now.
    pub shown: u64,
}

impl Rank {
    pub fn settled(self) -> Self {
        let held = self.shown;
        Self { held, ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Order {
    live: HashMap<ActorId, Rank>,
    /// The highest rank in the world.
    last: u64,
}

impl Order {
    /// Makes sure that new actors come after these.
    pub fn make_room(&mut self, ranks: &[Rank]) {
        let highest = ranks.iter().map(|it| it.held.max(it.shown));
        self.last = highest.fold(self.last, u64::max);
    }

    /// Takes over the ranks of a level whose actors become live.
    pub fn add(&mut self, actors: &[u64], ranks: &[Rank]) {
        self.live.reserve(ranks.len());
        let ranked = actors.iter().zip(ranks).filter(|(_, it)| it.shown != 0);
        (self.live).extend(ranked.filter_map(|(id, it)| Some((ActorId::from_bits(*id)?, *it))));
    }

    pub fn extend(&mut self, other: Self) {
        self.live.extend(other.live);
    }

    pub fn shown(&self, id: ActorId) -> Option<u64> {
        self.live.get(&id).map(|it| it.shown)
    }

    /// A rank for each slot. The chosen actors of a class share out, in today's order, the numbers
    /// that `pick` finds in their ranks. New ones bring numbers above all others.
    pub fn share_out<G>(
        &self,
        registry: &Registry<G>,
        census: &Census,
        is_chosen: impl Fn(&Slot) -> bool,
        pick: fn(&Rank) -> u64,
    ) -> Vec<Rank> {
        let (mut ranks, mut last) = (Vec::with_capacity(census.listed), self.last);
        for slots in census.slots[..census.listed].chunk_by(|a, b| a.class == b.class) {
            let start = ranks.len();
            if !registry.kinds[slots[0].class as usize].is_ordered() {
                ranks.resize(start + slots.len(), Rank::default());
                continue;
            }
            let mut numbers = Vec::with_capacity(slots.len());
            for slot in slots {
                let held = match self.live.get(&slot.id) {
                    _ if !is_chosen(slot) => 0,
                    Some(rank) => pick(rank),
                    None => {
                        last = last.saturating_add(1);
                        last
                    }
                };
                numbers.extend((held != 0).then_some(held));
                ranks.push(Rank { held, shown: 0 });
            }
            numbers.sort_unstable();
            let chosen = ranks[start..].iter_mut().filter(|it| it.held != 0);
            chosen.zip(numbers).for_each(|(it, shown)| it.shown = shown);
        }
        ranks
    }

    /// Fixes the `ranks` that were shared out, once the actors that leave are marked as removed.
    pub fn settle(&mut self, census: &Census, ranks: &[Rank]) {
        self.make_room(ranks);
        let ranked = census.slots.iter().zip(ranks);
        let staying = ranked.filter(|(slot, rank)| slot.survives() && rank.shown != 0);
        self.live = staying.map(|(slot, it)| (slot.id, it.settled())).collect();
    }
}

/// The saved form of one number of each rank. Ranks mostly count up, so differences compress.
pub(super) fn differences(ranks: &[Rank], pick: fn(&Rank) -> u64) -> Vec<i64> {
    let step = |last: &mut u64, it: u64| Some(it.wrapping_sub(std::mem::replace(last, it)) as i64);
    ranks.iter().map(pick).scan(0, step).collect()
}

/// The ranks of `count` actors. A list of another length is absent or was edited, and is ignored.
pub(super) fn from_differences(shown: &[i64], held: &[i64], count: usize) -> Vec<Rank> {
    if shown.len() != count {
        return vec![Rank::default(); count];
    }
    let held = if held.len() == count { held } else { shown };
    let step = |last: &mut Rank, (shown, held): (&i64, &i64)| {
        last.shown = last.shown.wrapping_add_signed(*shown);
        last.held = last.held.wrapping_add_signed(*held);
        Some(if last.held == 0 {
            last.settled()
        } else {
            *last
        })
    };
    shown.iter().zip(held).scan(Rank::default(), step).collect()
}
