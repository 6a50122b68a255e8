#![deny(warnings)]

use savegame::SaveGame;

savegame::schema!(mod save = "coins.toml");

#[derive(SaveGame)]
#[save(schema = save)]
pub struct Game {
    pub gen: u32,
    pub kind: Kind,
    pub next: u8,
}

#[derive(SaveGame)]
pub enum Kind {
    Child { gen: u8 },
}

#[derive(SaveGame)]
pub struct Generic<T> {
    pub gen: T,
}

#[derive(SaveGame)]
pub struct Renamed(#[save(name = "gen")] pub u8);

pub fn generation(game: &GameSave) -> u32 {
    game.gen
}
