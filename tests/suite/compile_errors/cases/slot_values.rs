use savegame::SaveGame;
use slotmap::{DefaultKey, SlotMap};

#[derive(SaveGame)]
pub struct Monster;

#[derive(SaveGame)]
pub struct Dungeon {
    pub monsters: SlotMap<DefaultKey, Monster>,
}
