//! Who has a component, in the game and in the save.

#[derive(Default)]
pub(crate) struct Holders {
    pub live: SlotSet,
    pub saved: SlotSet,
}

/// A set of the census's slots, as one bit each.
#[derive(Default)]
pub(crate) struct SlotSet(Vec<u64>);

impl SlotSet {
    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        (self.0.get(slot as usize / 64)).is_some_and(|word| word & bit(slot) != 0)
    }

    /// Tells whether the slot is new to the set.
    #[inline]
    pub fn insert(&mut self, slot: u32) -> bool {
        let index = slot as usize / 64;
        if index >= self.0.len() {
            self.0.resize(index + 1, 0);
        }
        let is_new = self.0[index] & bit(slot) == 0;
        self.0[index] |= bit(slot);
        is_new
    }
}

#[inline]
fn bit(slot: u32) -> u64 {
    1 << (slot % 64)
}
