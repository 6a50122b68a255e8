//! The manager's numbers.

use super::SlotKind;
use super::worker::Ring;
use savegame_core::SaveGame;

/// The sizes and intervals of a [`Manager`](super::Manager).
///
/// It derives [`SaveGame`], so the feature `settings` can read it from a file of its own. Keep it
/// out of types that have a schema: a later release may add a field, which would not match it.
#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(crate = savegame_core, default, validate = check)]
#[non_exhaustive]
pub struct ManagerOptions {
    /// How many manual saves a [`SlotScreen`](super::screen::SlotScreen) has room for. The default
    /// is 10.
    pub manual_slots: u16,
    /// The size of the autosave ring, at least 1. The default is 3.
    pub autosave_slots: u16,
    /// The size of the quick save ring, at least 1. The default is 1.
    pub quick_slots: u16,
    /// The size of the checkpoint ring, at least 1. The default is 1.
    pub checkpoint_slots: u16,
    /// How many other playthroughs keep their last save as a slot in each ring, beside the ring's
    /// own size. The default is 5.
    pub other_playthroughs: u16,
    /// The play time between autosaves, or 0 to autosave only on request. The default is 300.
    pub autosave_interval_seconds: u32,
    /// The least time between two autosaves, unless the interval is shorter. The default is 10.
    pub autosave_gap_seconds: u32,
    /// How many requests may wait behind the running one, at least 1. The default is 16.
    pub queue_length: u16,
    /// How many records the history keeps. The default is 64.
    pub history_length: u16,
    /// Storage is low if a save would leave fewer mebibytes free. The default is 32.
    pub low_storage_mib: u32,
    /// How long dropping the manager waits for its requests. The default is 10.
    pub drop_wait_seconds: u32,
}

impl Default for ManagerOptions {
    fn default() -> Self {
        Self {
            manual_slots: 10,
            autosave_slots: 3,
            quick_slots: 1,
            checkpoint_slots: 1,
            other_playthroughs: 5,
            autosave_interval_seconds: 300,
            autosave_gap_seconds: 10,
            queue_length: 16,
            history_length: 64,
            low_storage_mib: 32,
            drop_wait_seconds: 10,
        }
    }
}

impl ManagerOptions {
    pub(super) fn waiting_limit(&self) -> usize {
        self.queue_length.max(1).into()
    }

    pub(super) fn ring(&self, kind: SlotKind) -> Ring {
        let size = match kind {
            SlotKind::Quick => self.quick_slots,
            SlotKind::Auto => self.autosave_slots,
            SlotKind::Checkpoint => self.checkpoint_slots,
            SlotKind::Manual => self.manual_slots,
        };
        Ring {
            kind,
            size: size.max(1).into(),
            other_playthroughs: self.other_playthroughs.into(),
        }
    }
}

fn check(options: &ManagerOptionsSave) -> Result<(), &'static str> {
    let sizes = [
        options.autosave_slots,
        options.quick_slots,
        options.checkpoint_slots,
        options.queue_length,
    ];
    match sizes.contains(&0) {
        true => Err("a ring or a queue needs a size of at least 1"),
        false => Ok(()),
    }
}
