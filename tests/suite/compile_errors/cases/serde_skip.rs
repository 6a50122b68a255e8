#![deny(warnings)]

use savegame::SaveGame;

#[derive(SaveGame, serde::Serialize)]
pub struct Game {
    #[serde(default, skip)]
    pub unnoticed: u8,
    #[serde(skip)]
    #[save(skip)]
    pub left_out: u8,
    #[serde(skip)]
    #[save]
    pub kept: u8,
    #[serde(skip_serializing_if = "Option::is_none", rename = "skip")]
    pub optional: Option<u8>,
}

#[derive(SaveGame, serde::Serialize)]
#[save(opt_in)]
pub struct Chosen {
    #[serde(skip)]
    pub left_out: u8,
}
