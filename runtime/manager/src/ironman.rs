//! The rules of an ironman run, and the header field that marks its saves. See `docs/format.md`.

use super::RequestId;
use savegame_core::seam::methods::*;
use savegame_core::{
    EarlierSave, Error, ErrorKind, Header, Metadata, Result, SlotInfo, SlotStatus,
};

const FIELD: u8 = 17;

/// Whether a run is bound to one slot.
#[derive(Debug, Default)]
pub(super) enum Ironman {
    #[default]
    No,
    Bound(String),
    /// This request deletes the slot, and nothing may save the run again.
    Ended(String, RequestId),
}

impl Ironman {
    pub(super) fn of_load(slot: &str, header: Option<&Header>) -> Self {
        match is_ironman(header) {
            true => Self::Bound(slot.to_owned()),
            false => Self::No,
        }
    }

    pub(super) fn slot(&self) -> Option<&str> {
        match self {
            Self::No => None,
            Self::Bound(slot) | Self::Ended(slot, _) => Some(slot),
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self, Self::Ended(..))
    }

    pub(super) fn bind(&mut self, slot: &str) -> Result<()> {
        match self.slot() {
            None => *self = Self::Bound(slot.to_owned()),
            Some(own) if own == slot => {}
            Some(own) => {
                let error = blocked("the run is bound to this slot already").in_slot(own);
                return Err(error.with_hint("start a new game first"));
            }
        }
        Ok(())
    }

    pub(super) fn end(&mut self, deletion: RequestId) {
        if let Self::Bound(slot) = self {
            *self = Self::Ended(std::mem::take(slot), deletion);
        }
    }

    /// A run whose slot could not be deleted goes on.
    pub(super) fn note_failure(&mut self, request: RequestId) {
        if let Self::Ended(slot, deletion) = self
            && *deletion == request
        {
            *self = Self::Bound(std::mem::take(slot));
        }
    }

    /// `slot` is `None` for a ring.
    pub(super) fn check_can_save(&self, slot: Option<&str>) -> Result<()> {
        match self {
            Self::Ended(..) => {
                let error = blocked("the ironman run ended when its slot was deleted");
                Err(error.with_hint("start a new game"))
            }
            Self::Bound(own) if slot.is_some_and(|slot| slot != own) => {
                let error = blocked("an ironman run is bound to its slot");
                Err(error.with_hint(format!("save to {own:?}")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_can_go_back(&self) -> Result<()> {
        self.slot().map_or(Ok(()), |slot| Err(cannot_go_back(slot)))
    }

    pub(super) fn write_to(&self, metadata: &mut Metadata) {
        metadata.set_later_field(FIELD, self.slot().map(|_| &[][..]));
    }
}

pub(super) fn is_ironman(header: Option<&Header>) -> bool {
    header.is_some_and(|it| it.metadata().later_field(FIELD).is_some())
}

/// Fails if putting `earlier` back would undo play of an ironman run whose save looks sound.
pub(super) fn check_can_put_back(slot: &SlotInfo, earlier: &EarlierSave) -> Result<()> {
    let is_rollback = |(now, then): (&Header, &Header)| {
        is_ironman(Some(now)) && now.id() != then.id() && now.ancestry().includes(then.id())
    };
    let both = slot.header.as_ref().zip(earlier.header.as_ref());
    match slot.status == SlotStatus::Ready && both.is_some_and(is_rollback) {
        true => Err(cannot_go_back(&slot.name)),
        false => Ok(()),
    }
}

fn cannot_go_back(slot: &str) -> Error {
    blocked("an ironman run cannot go back to an earlier state").in_slot(slot)
}

fn blocked(message: &'static str) -> Error {
    Error::new(ErrorKind::Blocked, message)
}
