//! Runs, autosave timing and blockers.

use super::Manager;
use crate::{BlockScope, RequestKind, Session, SlotKind};
use savegame_core::seam::methods::*;
use savegame_core::{Document, Error, ErrorKind, Result, Section};
use std::collections::BTreeMap;
use std::time::Duration;

impl Manager {
    /// The current run.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The current run, to set its title or thumbnail, pause it, or prune its sections.
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Starts a playthrough, with no play time, checkpoint or carried sections. No slot is touched.
    pub fn new_game(&mut self) {
        self.start_run(BTreeMap::new());
    }

    /// Starts a [new game](Self::new_game) that carries the sections `keep` of an earlier one,
    /// such as a [`Snapshot`](crate::Snapshot)'s document.
    ///
    /// # Errors
    ///
    /// [`Missing`](ErrorKind::Missing) if it lacks one of them. Nothing has changed then.
    pub fn new_game_plus(&mut self, earlier: &Document, keep: &[&str]) -> Result<()> {
        let kept = keep.iter().map(|&name| match earlier.section(name) {
            Some(section) => Ok((name.to_owned(), section.clone())),
            None => {
                let message = "the earlier game has no such section to keep";
                Err(Error::new(ErrorKind::Missing, message).in_section(name))
            }
        });
        let declarations = keep.iter().flat_map(|it| earlier.declarations(it));
        let declarations = declarations.map(|(name, it)| Ok((name.to_owned(), it.clone())));
        self.start_run(kept.chain(declarations).collect::<Result<_>>()?);
        Ok(())
    }

    /// Makes the current run an ironman run: from now on all its saves go to `slot`, and it cannot
    /// go back. Its saves say so, and loading one binds the run again.
    ///
    /// # Errors
    ///
    /// [`Blocked`](ErrorKind::Blocked) if the run is bound to another slot already.
    pub fn bind_ironman(&mut self, slot: &str) -> Result<()> {
        self.session.ironman.bind(slot)
    }

    /// Asks for an autosave as soon as the minimum gap and the blockers allow one.
    pub fn request_autosave(&mut self) {
        self.timer.request();
    }

    /// Whether it is time to autosave: the interval has passed or one was requested, and so has
    /// the minimum gap. One that failed is due again after the gap.
    ///
    /// It waits for blockers, a full queue, the last autosave, and any load or choice of profile,
    /// during which the game's state is about to be replaced.
    pub fn autosave_due(&self) -> bool {
        use RequestKind::{ChooseProfile, Load, Save};
        let (now, played) = (self.session.clock.elapsed(), self.session.play_time());
        let defers = |it| matches!(it, Save(SlotKind::Auto) | Load | ChooseProfile);
        self.timer.is_due(&self.options, now, played)
            && self.blockers.is_empty()
            && !self.session.ironman.has_ended()
            && !self.pending().any(|request| defers(request.kind))
            && self.dispatcher.has_room(&self.options)
    }

    /// Holds saves back until [`unblock`](Self::unblock) is called with the same name, such as
    /// `"cutscene"`. Blocking a name again only changes what it blocks.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # use savegame::manager::*;
    /// # let mut saves = Manager::polled(store);
    /// # let game = Game::default();
    /// saves.block("cutscene", BlockScope::AllSaves);
    /// assert!(saves.quick_save(&game).is_err());
    /// saves.unblock("cutscene");
    /// saves.quick_save(&game)?;
    /// # Ok::<(), savegame::Error>(())
    /// ```
    pub fn block(&mut self, name: &str, block: BlockScope) {
        self.blockers.insert(name.to_owned(), block);
    }

    /// Removes a blocker, and tells whether it was there.
    pub fn unblock(&mut self, name: &str) -> bool {
        self.blockers.remove(name).is_some()
    }

    /// The blockers, in order of their names.
    pub fn blockers(&self) -> impl ExactSizeIterator<Item = (&str, BlockScope)> {
        self.blockers.iter().map(|(name, it)| (name.as_str(), *it))
    }

    fn start_run(&mut self, carried: BTreeMap<String, Section>) {
        self.session.start(carried);
        self.timer.restart(Duration::ZERO);
    }
}
