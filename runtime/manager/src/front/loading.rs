//! Asking for loads, and applying what they give.

use super::{Draft, Manager};
use crate::request::Wanted;
use crate::session::Retry;
use crate::{Load, RequestKind, SlotKind, Snapshot, Ticket};
use crate::{worker::LoadJob, worker::Work};
use savegame_core::seam::methods::*;
use savegame_core::{Document, Error, ErrorKind, FromSave, LoadOptions, Report, Result, SaveGame};
use std::any::Any;
use std::sync::Arc;

impl Manager {
    /// Reads, migrates and checks a slot's save of a `T` in the background. It sees every save
    /// that was asked for before it, and ends in [`Output::Loaded`](crate::Output).
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn load<T: SaveGame>(&mut self, slot: &str) -> Result<Ticket> {
        self.read(Load::slot(slot).main::<T>())
    }

    /// [`load`](Self::load)s the newest quick save that loads.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn quick_load<T: SaveGame>(&mut self) -> Result<Ticket> {
        self.read(Load::newest_of(SlotKind::Quick).main::<T>())
    }

    /// [`load`](Self::load)s the newest save of any kind that loads. Each newer one that does not
    /// is a warning. With no save at all, it ends in [`Output::NoSave`](crate::Output).
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # use savegame::manager::*;
    /// # let mut saves = Manager::polled(store);
    /// # saves.quick_save(&Game { score: 50 })?;
    /// # let mut game = Game::default();
    /// saves.continue_game::<Game>()?;
    /// for event in saves.poll() {
    ///     match event {
    ///         Event::Finished(_, Output::Loaded(save)) => saves.restore(&save, &mut game)?,
    ///         Event::Finished(_, Output::NoSave) => saves.new_game(),
    ///         _ => {}
    ///     }
    /// }
    /// assert_eq!(game.score, 50);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn continue_game<T: SaveGame>(&mut self) -> Result<Ticket> {
        self.read(Load::newest().main::<T>())
    }

    /// [`load`](Self::load)s the run's last checkpoint: see [`Load::retry`].
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn retry<T: SaveGame>(&mut self) -> Result<Ticket> {
        self.read(Load::retry().main::<T>())
    }

    /// Loads a document in the background.
    ///
    /// # Errors
    ///
    /// - [`QueueFull`](ErrorKind::QueueFull).
    /// - [`Blocked`](ErrorKind::Blocked) for a retry or a quick load in an ironman run, or while a
    ///   profile is being chosen.
    /// - [`Missing`](ErrorKind::Missing) for a retry in a run that has no checkpoint.
    pub fn read(&mut self, load: Load) -> Result<Ticket> {
        let slot = match &load.source {
            Wanted::Slot(slot) => Some(slot.as_str()),
            _ => None,
        };
        let draft = Draft::new(RequestKind::Load, slot);
        let work = self.load_job(load).map(Work::Load);
        self.submit(draft, work)
    }

    /// Lends a value to the migrations of every later load, in place of any of its type. See
    /// [`LoadOptions::lend`](savegame_core::LoadOptions::lend).
    pub fn lend<T: Any + Send + Sync>(&mut self, data: Arc<T>) {
        self.lent.retain(|lent| !lent.is::<T>());
        self.lent.push(data);
    }

    /// Restores `value` in place from the main section, and [resumes](Self::resume) the run.
    ///
    /// # Errors
    ///
    /// As [`Document::restore`] and `resume`. Nothing has changed then.
    pub fn restore<T: SaveGame>(&mut self, snapshot: &Snapshot, value: &mut T) -> Result<()> {
        self.apply(snapshot, |it| it.restore(Document::MAIN, value).map(drop))
    }

    /// Builds a value from the main section, and [resumes](Self::resume) the run.
    ///
    /// # Errors
    ///
    /// As [`Document::get`] and `resume`. Nothing has changed then.
    pub fn build<T: FromSave>(&mut self, snapshot: &Snapshot) -> Result<T> {
        self.apply(snapshot, |it| Ok(it.get(Document::MAIN)?.value))
    }

    /// Makes the snapshot's run the [`session`](Self::session): its play time, its title, its
    /// unclaimed sections and its ironman slot. Call it once the game has applied the sections.
    ///
    /// # Errors
    ///
    /// [`Blocked`](ErrorKind::Blocked) for a snapshot from memory in an ironman run.
    pub fn resume(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.apply(snapshot, |_| Ok(()))
    }

    /// Captures `value` and the session in memory, to [`restore`](Self::restore) later.
    ///
    /// # Errors
    ///
    /// If the value cannot be saved.
    pub fn snapshot<T: SaveGame>(&self, value: &T) -> Result<Snapshot> {
        Ok(self.snapshot_of(Document::of_within(value, self.limits)?))
    }

    /// [`snapshot`](Self::snapshot) for a document.
    #[must_use]
    pub fn snapshot_of(&self, mut document: Document) -> Snapshot {
        let names = document.sections().map(|(name, _)| name.to_owned());
        let claimed = names.filter(|it| !self.session.carries(it)).collect();
        self.session.complete(&mut document);
        Snapshot {
            document: Box::new(document),
            report: Report::default(),
            slot: None,
            claimed,
            stand_in: None,
            options: LoadOptions::new(),
        }
    }

    pub(super) fn apply<R>(
        &mut self,
        snapshot: &Snapshot,
        apply: impl FnOnce(&Document) -> Result<R>,
    ) -> Result<R> {
        if snapshot.slot.is_none() {
            self.session.ironman.check_can_go_back()?;
        }
        let applied = apply(&snapshot.document)?;
        self.session.resume(snapshot);
        if snapshot.slot.is_some() {
            self.timer.restart(self.session.play_time());
        }
        Ok(applied)
    }

    pub(super) fn load_job(&self, mut load: Load) -> Result<LoadJob> {
        self.check_profile_is_settled()?;
        if let Wanted::Retry(_) | Wanted::Newest(Some(_)) = load.source {
            self.session.ironman.check_can_go_back()?;
        }
        match (&mut load.source, &self.session.retry) {
            (Wanted::Retry(point), Retry::To(document)) => {
                *point = Some(Box::new(self.session.retry_point(document)))
            }
            (Wanted::Retry(_), Retry::Nowhere) => {
                let message = "this run has no checkpoint yet";
                return Err(Error::new(ErrorKind::Missing, message));
            }
            _ => {}
        }
        let lent = self.lent.clone();
        Ok(LoadJob { load, lent })
    }
}
