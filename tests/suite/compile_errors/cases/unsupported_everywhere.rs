use savegame::SaveGame;

#[derive(Default)]
pub struct Gpu;

#[derive(SaveGame)]
pub enum InVariant {
    Tuple(u8, Option<Gpu>),
}

#[derive(SaveGame)]
pub struct InGeneric<T> {
    pub value: T,
    pub gpu: Gpu,
}

#[derive(SaveGame)]
#[save(transparent)]
pub struct InTransparent(pub Gpu);

#[derive(SaveGame)]
#[save(in_place)]
pub struct InPlace {
    #[save(default)]
    pub gpu: Gpu,
}

savegame::schema!(mod save = "coins.toml");

#[derive(SaveGame)]
#[save(schema = save)]
pub struct Game {
    pub gpu: InTransparent,
    pub part: InPart,
}

#[derive(SaveGame)]
pub struct InPart(pub Gpu);

pub fn save(game: &Game) -> bool {
    savegame::to_bytes(game).is_ok() && game.capture().is_ok()
}

#[derive(SaveGame)]
pub struct InAdapter(#[save(with = Vec<savegame::adapter::Same>)] pub Vec<Gpu>);
