//! The first release of the game that `.ci/packages` migrates. It has no schema yet.

use savegame::{SaveGame, Store};

#[derive(SaveGame)]
struct Game {
    score: u16,
}

fn main() -> savegame::Result<()> {
    Store::open("saves")?.save("Slot 1", &Game { score: 50 })
}
