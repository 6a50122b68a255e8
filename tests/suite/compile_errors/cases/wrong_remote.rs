use savegame::SaveGame;

pub struct Size {
    pub width: u16,
    pub height: u16,
}

#[derive(SaveGame)]
#[save(remote = Size)]
pub struct LacksAField {
    width: u16,
}

#[derive(SaveGame)]
#[save(remote = Size)]
pub struct HasAnotherType {
    width: u16,
    height: u8,
}

#[derive(SaveGame)]
#[save(remote = std::cmp::Ordering)]
pub enum LacksAVariant {
    Less,
    Equal,
}

#[derive(SaveGame)]
#[save(remote = Size, in_place, schema = save)]
pub struct Misused;
