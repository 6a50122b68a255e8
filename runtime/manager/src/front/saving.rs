//! Asking for saves.

use super::{Draft, Manager};
use crate::dispatcher::Urgency;
use crate::session::Retry;
use crate::{BlockScope, RequestKind, Save, SlotKind, Ticket};
use crate::{worker::Destination, worker::SaveJob, worker::Work};
use savegame_core::seam::Rank;
use savegame_core::seam::methods::*;
use savegame_core::{Document, Error, ErrorKind, Replace, Result, SaveGame};
use std::time::Duration;

impl Manager {
    /// Captures `value` now, and saves it to a slot in the background.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write), or why the value cannot be saved.
    pub fn save<T: SaveGame>(&mut self, slot: &str, value: &T) -> Result<Ticket> {
        self.request_save(Save::to(slot, Document::new()), Some(value), Urgency::Usual)
    }

    /// [`save`](Self::save) to the quick save ring.
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save).
    pub fn quick_save<T: SaveGame>(&mut self, value: &T) -> Result<Ticket> {
        self.request_save(Save::quick(Document::new()), Some(value), Urgency::Usual)
    }

    /// [`save`](Self::save) to the checkpoint ring, as the point that [`retry`](Self::retry) goes
    /// back to.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # use savegame::manager::*;
    /// # let mut saves = Manager::polled(store);
    /// let mut game = Game { score: 50 };
    /// saves.checkpoint(&game)?;
    /// game.score = 0; // the hero dies
    /// saves.retry::<Game>()?;
    /// if let Some(Event::Finished(_, Output::Loaded(save))) = saves.poll().pop() {
    ///     saves.restore(&save, &mut game)?;
    /// }
    /// assert_eq!(game.score, 50);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save).
    pub fn checkpoint<T: SaveGame>(&mut self, value: &T) -> Result<Ticket> {
        self.request_save(
            Save::checkpoint(Document::new()),
            Some(value),
            Urgency::Usual,
        )
    }

    /// [`save`](Self::save) to the autosave ring, if one is [due](Self::autosave_due). Call it
    /// once a frame while the game is being played.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # use savegame::manager::*;
    /// # let mut saves = Manager::polled(store);
    /// # let game = Game::default();
    /// assert!(saves.autosave(&game)?.is_none());
    /// saves.request_autosave(); // the player has entered a new area
    /// assert!(saves.autosave(&game)?.is_some());
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save).
    pub fn autosave<T: SaveGame>(&mut self, value: &T) -> Result<Option<Ticket>> {
        let is_due = self.autosave_due();
        let save = || self.request_save(Save::auto(Document::new()), Some(value), Urgency::Usual);
        is_due.then(save).transpose()
    }

    /// Saves a document in the background, with what the [`session`](Self::session) adds. In an
    /// ironman run, a save to any ring goes to the run's slot.
    ///
    /// # Errors
    ///
    /// - [`QueueFull`](ErrorKind::QueueFull), unless the save merges with a waiting one.
    /// - [`Blocked`](ErrorKind::Blocked) by a [blocker](Self::block), by an ironman run that is in
    ///   another slot or was deleted, or while a profile is being chosen.
    pub fn write(&mut self, save: Save) -> Result<Ticket> {
        self.request_save(save, None::<&()>, Urgency::Usual)
    }

    /// Autosaves now and [flushes](Self::flush), for when the game quits or is suspended. Neither
    /// the minimum gap, a full queue nor a [`BlockScope::Autosave`] holds it back.
    ///
    /// While a load is pending and the run has not been loaded or saved, it only flushes: the
    /// value is a blank game, which must not become the save that "continue" picks. It also only
    /// flushes after an ironman run's slot was deleted.
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save), after flushing all the same, or as `flush`.
    pub fn save_on_exit<T: SaveGame>(&mut self, value: &T, limit: Duration) -> Result<()> {
        self.exit(Save::auto(Document::new()), Some(value), limit)
    }

    /// [`save_on_exit`](Self::save_on_exit) for a document, to any place.
    ///
    /// # Errors
    ///
    /// As [`save_on_exit`](Self::save_on_exit).
    pub fn write_on_exit(&mut self, save: Save, limit: Duration) -> Result<()> {
        self.exit(save, None::<&()>, limit)
    }

    /// An empty document under the store's limits, to put sections into.
    pub fn new_document(&self) -> Document {
        Document::new().with_limits(self.limits)
    }

    fn exit<T: SaveGame>(&mut self, save: Save, main: Option<&T>, limit: Duration) -> Result<()> {
        let is_blank = !self.session.has_begun && self.dispatcher.is_pending(RequestKind::Load);
        if is_blank || self.session.ironman.has_ended() {
            return self.flush(limit);
        }
        let asked = self.request_save(save, main, Urgency::LastChance);
        asked.and(self.flush(limit))
    }

    fn request_save<T: SaveGame>(
        &mut self,
        mut save: Save,
        main: Option<&T>,
        urgency: Urgency,
    ) -> Result<Ticket> {
        let kind = match save.is_partial {
            true => RequestKind::Update,
            false => RequestKind::Save(save.kind),
        };
        let slot = save.slot.as_deref().or(self.session.ironman_slot());
        let mut draft = Draft::new(kind, slot);
        draft.urgency = urgency;
        if save.kind == SlotKind::Auto {
            let now = self.session.clock.elapsed();
            self.timer.attempted(now, self.session.play_time());
        }
        let place = self.place_of(&save).and_then(|place| {
            if let Some(value) = main {
                save.document = self.capture(value, &mut draft)?;
            }
            Ok(place)
        });
        if !save.is_partial {
            if place.is_ok() {
                self.session.descent.note_save(&save.document);
            }
            self.session.complete(&mut save.document);
        }
        let work = place.map(|place| self.save_work(place, save.document.clone()));
        let ticket = self.submit(draft, work);
        if let (Some(watch), Ok(ticket), false) = (&mut self.watch, &ticket, save.is_partial) {
            watch.note_save(ticket.id, &save.document);
        }
        match (&ticket, save.kind) {
            (Ok(_), kind) => {
                self.session.has_begun = true;
                self.session.refresh_carried(&save.document);
                if kind == SlotKind::Checkpoint {
                    self.session.retry = Retry::To(Box::new(save.document));
                }
            }
            (Err(_), SlotKind::Auto) => self.timer.request(),
            (Err(_), _) => {}
        }
        ticket
    }

    pub(super) fn capture<T: SaveGame>(&self, value: &T, draft: &mut Draft) -> Result<Document> {
        let start = self.session.clock.elapsed();
        let document = Document::of_within(value, self.limits);
        draft.capture = self.session.clock.elapsed().saturating_sub(start);
        document
    }

    pub(super) fn save_work(&mut self, place: Destination, document: Document) -> Work {
        let time = self.session.clock.now();
        self.last_rank = Rank::at(time).max(self.last_rank.plus(1));
        Work::Save(Box::new(SaveJob {
            line: self.session.descent.line.clone(),
            standing: self.session.descent.standing(self.session.play_time()),
            place,
            document,
            time,
            superseded: Vec::new(),
            rank: self.last_rank,
            low_storage: u64::from(self.options.low_storage_mib) << 20,
        }))
    }

    fn place_of(&self, save: &Save) -> Result<Destination> {
        self.check_can_save(save.slot.as_deref())?;
        let in_turn = match save.replace {
            Replace::Anything => Replace::Anything,
            _ => Replace::Compatible,
        };
        Ok(match (save.slot.clone(), self.session.ironman_slot()) {
            (Some(slot), _) if save.is_partial => Destination::Sections(slot),
            (Some(slot), _) => Destination::Slot(slot, save.replace),
            (None, Some(slot)) => Destination::Slot(slot.to_owned(), in_turn),
            (None, None) => Destination::Ring(self.options.ring(save.kind), in_turn),
        })
    }

    pub(crate) fn check_can_save(&self, slot: Option<&str>) -> Result<()> {
        self.check_profile_is_settled()?;
        let blocker = self
            .blockers()
            .find(|(_, block)| *block == BlockScope::AllSaves);
        if let Some((name, _)) = blocker {
            let error = Error::new(ErrorKind::Blocked, format!("saving is blocked by {name:?}"));
            return Err(error.with_hint("save once that is over"));
        }
        self.session.ironman.check_can_save(slot)
    }
}
