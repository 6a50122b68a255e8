//! The header field that marks an ironman run. See `docs/format.md`.

use crate::{EarlierSave, Header, Metadata, SlotInfo, SlotStatus};

const IRONMAN: u8 = 17;

pub(super) fn is_ironman(header: Option<&Header>) -> bool {
    header.is_some_and(|it| it.metadata().later_field(IRONMAN).is_some())
}

/// Whether putting `earlier` back would undo play of an ironman run whose save looks sound.
pub(super) fn is_ironman_rollback(slot: &SlotInfo, earlier: &EarlierSave) -> bool {
    let both = slot.header.as_ref().zip(earlier.header.as_ref());
    slot.status == SlotStatus::Ready
        && both.is_some_and(|(now, then)| {
            is_ironman(Some(now)) && now.id() != then.id() && now.ancestry().includes(then.id())
        })
}

pub(super) fn set_ironman(metadata: &mut Metadata, is_ironman: bool) {
    metadata.set_later_field(IRONMAN, is_ironman.then_some(&[]));
}
