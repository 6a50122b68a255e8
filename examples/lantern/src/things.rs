//! All that is saved, with only today's fields. `schemas/lantern.toml` has their history.

use bevy::prelude::*;
use savegame::SaveGame;
use std::time::Duration;

savegame::schema!(pub mod save = "schemas/lantern.toml");

#[derive(Component, SaveGame)]
#[save(schema = save)]
pub struct Hero;

#[derive(Component, SaveGame)]
#[save(schema = save)]
pub struct Health {
    pub hearts: u8,
    pub max: u8,
}

#[derive(Component, SaveGame, Default)]
#[save(schema = save)]
pub struct Purse {
    pub gems: u32,
}

#[derive(Component, SaveGame, Default)]
#[save(schema = save)]
pub struct Inventory(pub Vec<Item>);

#[derive(SaveGame, Clone)]
pub struct Item {
    pub name: String,
    pub icon: Handle<Image>,
}

#[derive(Component, SaveGame)]
#[save(schema = save)]
pub enum Pickup {
    Gem,
    Item(Item),
}

#[derive(Component, SaveGame)]
#[save(schema = save)]
pub struct Slime {
    pub heading: Dir2,
    pub bite: Timer,
    pub tint: Color,
}

#[derive(States, SaveGame, Default, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[save(schema = save)]
pub enum Sky {
    #[default]
    Day,
    Night,
}

/// The virtual time at which the sky has last changed.
#[derive(Resource, SaveGame, Default)]
#[save(schema = save)]
pub struct SkyChanged(pub Duration);

#[derive(Resource, SaveGame, Clone, Default)]
#[save(schema = save)]
pub struct Prefs {
    pub always_run: bool,
    pub hide_hints: bool,
}
