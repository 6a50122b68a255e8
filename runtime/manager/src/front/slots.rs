//! Asking about slots, and moving them around.

use super::{Draft, Manager};
use crate::{Load, RequestKind, Ticket};
use crate::{worker::SlotJob, worker::Work};
use savegame_core::seam::Target;
use savegame_core::{EarlierSave, Error, ErrorKind, Result, SaveGame};

/// Each of these can be refused with [`QueueFull`](ErrorKind::QueueFull), or with
/// [`Blocked`](ErrorKind::Blocked) while a profile is being chosen.
impl Manager {
    /// Lists the slots, and ends in [`Output::Slots`](crate::Output).
    pub fn list(&mut self) -> Result<Ticket> {
        let job = (self.list_check.clone()).map_or(SlotJob::List(None), SlotJob::ListBy);
        self.request_slots(RequestKind::List, None, Ok(job))
    }

    /// [`list`](Self::list), with each slot [judged](savegame_core::SlotInfo::judge) as a save of `T`.
    pub fn list_as<T: SaveGame>(&mut self) -> Result<Ticket> {
        let job = Target::of::<T>().map(|target| SlotJob::List(Some(target)));
        self.request_slots(RequestKind::List, None, job)
    }

    /// Lists a slot's backup and kept files, each with a trial load as a `T`, and ends in
    /// [`Output::EarlierSaves`](crate::Output).
    pub fn earlier_saves<T: SaveGame>(&mut self, slot: &str) -> Result<Ticket> {
        self.earlier_saves_by(slot, Load::main::<T>)
    }

    /// [`earlier_saves`](Self::earlier_saves) with the trial load that `checks` sets up, such as
    /// `|load| load.world(&world)`.
    pub fn earlier_saves_by(
        &mut self,
        slot: &str,
        checks: impl FnOnce(Load) -> Load,
    ) -> Result<Ticket> {
        let job = self.load_job(checks(Load::slot(slot)));
        let job = job.map(|job| SlotJob::ListEarlier(slot.to_owned(), job));
        self.request_slots(RequestKind::ListEarlier, Some(slot), job)
    }

    /// Makes an earlier save its slot's save again, as [`Store::put_back`](savegame_core::Store::put_back)
    /// does. Load the slot to play it. An ironman run cannot be taken back.
    pub fn put_back(&mut self, save: &EarlierSave) -> Result<Ticket> {
        let job = SlotJob::PutBack(Box::new(save.clone()));
        self.request_slots(RequestKind::PutBack, Some(&save.slot), Ok(job))
    }

    /// Reads a slot's picture, and ends in [`Output::Thumbnail`](crate::Output).
    pub fn thumbnail(&mut self, slot: &str) -> Result<Ticket> {
        let job = SlotJob::Thumbnail(slot.to_owned());
        self.request_slots(RequestKind::Thumbnail, Some(slot), Ok(job))
    }

    /// Deletes a slot with all of its files. If it is the current ironman run's, that run is over:
    /// nothing saves it again. The files that the slot has kept of other playthroughs then stay.
    pub fn delete(&mut self, slot: &str) -> Result<Ticket> {
        let is_own_run = self.session.ironman_slot() == Some(slot);
        let job = match is_own_run {
            true => SlotJob::EndIronman(slot.to_owned()),
            false => SlotJob::Delete(slot.to_owned()),
        };
        let ticket = self.request_slots(RequestKind::Delete, Some(slot), Ok(job))?;
        if is_own_run {
            self.session.ironman.end(ticket.id);
        }
        Ok(ticket)
    }

    /// Moves a slot to a free name. That of the current ironman run cannot be moved.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<Ticket> {
        let job = match self.session.ironman_slot() == Some(from) {
            true => {
                let message = "the current ironman run is bound to it";
                Err(Error::new(ErrorKind::Blocked, message).with_hint("leave the run first"))
            }
            false => Ok(SlotJob::Rename {
                from: from.to_owned(),
                to: to.to_owned(),
            }),
        };
        self.request_slots(RequestKind::Rename, Some(from), job)
    }

    /// Copies a slot's save to a free name, unless it is an ironman run's.
    pub fn copy(&mut self, from: &str, to: &str) -> Result<Ticket> {
        let job = SlotJob::Copy {
            from: from.to_owned(),
            to: to.to_owned(),
        };
        self.request_slots(RequestKind::Copy, Some(from), Ok(job))
    }

    fn request_slots(
        &mut self,
        kind: RequestKind,
        slot: Option<&str>,
        job: Result<SlotJob>,
    ) -> Result<Ticket> {
        let work = self.check_profile_is_settled().and(job).map(Work::Slots);
        self.submit(Draft::new(kind, slot), work)
    }
}
