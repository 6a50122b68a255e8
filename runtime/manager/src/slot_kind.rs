//! What a slot is for, which its name tells.

/// What made a slot's save. Each kind but `Manual` is a ring of numbered slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SlotKind {
    /// `Quicksave 1` and so on.
    Quick,
    /// `Autosave 1` and so on.
    Auto,
    /// `Checkpoint 1` and so on.
    Checkpoint,
    /// Any other name. A slot screen offers `Slot 1` and so on.
    Manual,
}

impl SlotKind {
    /// The kind of the slot with this name.
    pub fn of(slot: &str) -> Self {
        let mut rings = [Self::Quick, Self::Auto, Self::Checkpoint].into_iter();
        let ring = rings.find(|kind| kind.number_in(slot).is_some());
        ring.unwrap_or(Self::Manual)
    }

    /// The name of this kind's slot with that number. They count from 1.
    pub fn slot(self, number: u32) -> String {
        format!("{}{number}", self.prefix())
    }

    pub(super) fn number_in(self, slot: &str) -> Option<u32> {
        let number = slot.strip_prefix(self.prefix())?.parse().ok()?;
        (number > 0 && self.slot(number) == slot).then_some(number)
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Quick => "Quicksave ",
            Self::Auto => "Autosave ",
            Self::Checkpoint => "Checkpoint ",
            Self::Manual => "Slot ",
        }
    }
}
