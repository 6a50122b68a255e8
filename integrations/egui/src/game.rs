//! What the screens need of a game.

use savegame::manager::{Load, Manager, Ticket};
use savegame::{Document, Result, SaveGame};

/// How a game is saved and what its loads check.
///
/// Any saved type is one, and so is a world in an `InWorld`. Implement it for a game with several
/// sections.
pub trait SaveSource {
    /// What a save would hold now.
    ///
    /// # Errors
    ///
    /// If a value cannot be saved.
    fn capture(&mut self, saves: &Manager) -> Result<Document>;

    /// Adds the sections that a load needs.
    fn check(&self, load: Load) -> Load;

    /// Asks for the slots, judged by the game's types if it can.
    ///
    /// # Errors
    ///
    /// As [`Manager::list`].
    fn list(&self, saves: &mut Manager) -> Result<Ticket> {
        saves.list()
    }
}

impl<T: SaveGame> SaveSource for T {
    fn capture(&mut self, saves: &Manager) -> Result<Document> {
        let mut document = saves.new_document();
        document.insert(Document::MAIN, self)?;
        Ok(document)
    }

    fn check(&self, load: Load) -> Load {
        load.main::<T>()
    }

    fn list(&self, saves: &mut Manager) -> Result<Ticket> {
        saves.list_as::<T>()
    }
}

/// A game that is saved as a world. Needs the feature `world`.
#[cfg(feature = "world")]
pub struct InWorld<'a, G: 'static>(pub &'a mut savegame::world::World<G>, pub &'a mut G);

#[cfg(feature = "world")]
impl<G: 'static> SaveSource for InWorld<'_, G> {
    fn capture(&mut self, saves: &Manager) -> Result<Document> {
        let mut document = saves.new_document();
        self.0.capture(self.1, &mut document)?;
        Ok(document)
    }

    fn check(&self, load: Load) -> Load {
        load.world(self.0)
    }

    fn list(&self, saves: &mut Manager) -> Result<Ticket> {
        saves.list_for_world(self.0);
        saves.list()
    }
}
