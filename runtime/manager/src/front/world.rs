//! Applying a loaded world.

use super::Manager;
use crate::Snapshot;
use savegame_core::seam::Loan;
use savegame_core::seam::methods::*;
use savegame_core::{LoadOptions, Report, Result};
use savegame_world::{World, seam::SECTION};

impl Manager {
    /// Makes [`list`](Self::list) judge each slot by the types that `world` has now, so that a later
    /// build's save shows as too new.
    pub fn list_for_world<G: 'static>(&mut self, world: &World<G>) {
        self.list_check = Some(std::sync::Arc::new(world.header_check()));
    }

    /// [Restores](World::restore) the snapshot's world into `game`, and [resumes](Self::resume) the
    /// run with its play time and carried sections. The report covers the load and the restore.
    ///
    /// Ask for the snapshot with [`Load::world`](crate::Load::world), so that the worker
    /// migrates it and writes it back. Otherwise this call migrates, with the [lent](Self::lend) data.
    ///
    /// ```
    /// use savegame::manager::{Event, Load, Manager, Output, Save};
    /// use savegame::world::{Actor, World};
    /// # use savegame::{SaveGame, Store, backend::MemoryBackend};
    /// # #[derive(SaveGame)] struct Goblin { health: u32 }
    /// # let mut saves = Manager::polled(Store::new(MemoryBackend::new()));
    ///
    /// let (mut world, mut goblins) = (World::new(), vec![Actor::spawned(Goblin { health: 4 })]);
    /// world.class(|goblins: &mut Vec<Actor<Goblin>>| goblins)?;
    /// world.enter("cave", &mut goblins)?;
    /// let mut document = saves.new_document();
    /// world.capture(&mut goblins, &mut document)?;
    /// saves.write(Save::to("Slot 1", document))?;
    /// goblins.clear();
    ///
    /// saves.read(Load::slot("Slot 1").world(&world))?;
    /// # saves.flush(std::time::Duration::from_secs(60))?;
    /// for event in saves.poll() {
    ///     if let Event::Finished(_, Output::Loaded(save)) = event {
    ///         saves.restore_world(&save, &mut world, &mut goblins)?;
    ///     }
    /// }
    /// assert_eq!(goblins[0].health, 4);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`World::restore`] and `resume`. The session is then unchanged.
    pub fn restore_world<G: 'static>(
        &mut self,
        snapshot: &Snapshot,
        world: &mut World<G>,
        game: &mut G,
    ) -> Result<Report> {
        let (mut snapshot, lent) = (snapshot.clone(), self.lent.clone());
        // The world writes its own sections from now on, so the session must not carry them.
        snapshot.claim(SECTION);
        let options = LoadOptions::new().with_all_data(lent.iter().map(|data| Loan(&**data)));
        let restored = self.apply(&snapshot, |it| world.restore_with(it, game, &options))?;
        snapshot.report.append(restored);
        Ok(snapshot.report)
    }
}
