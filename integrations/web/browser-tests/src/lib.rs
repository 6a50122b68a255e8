//! A small game. The page calls it through `page`, and the native tests share its types.

#[cfg(target_family = "wasm")]
mod engine;
#[cfg(target_family = "wasm")]
mod large_world;
#[cfg(target_family = "wasm")]
mod page;

use savegame::SaveGame;

savegame::schema!(pub mod save = "schema.toml");

/// The game as it is at version 2.
#[derive(SaveGame, Debug, Default, PartialEq)]
#[save(schema = save)]
pub struct Game {
    /// `score` in version 1.
    pub best_score: u32,
    /// It is 64 bits natively and 32 in the browser.
    pub play_count: usize,
    /// Bytes that give the save its size.
    pub map: Vec<u8>,
}

impl Game {
    /// A game whose `size` bytes of map depend on the score, and do not compress.
    pub fn new(best_score: u32, size: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(best_score.into());
        Self {
            best_score,
            play_count: 1,
            map: (0..size).map(|_| random.u8(..)).collect(),
        }
    }
}
