//! The two maps, and what they are built from.

use crate::things::{Item, Pickup, Slime};
use bevy::prelude::*;
use savegame::{Error, ErrorKind};
use savegame_bevy::prelude::*;
use savegame_bevy::{ResetArea, SavePoint, Zone};
use std::time::Duration;

pub const TILE: f32 = 48.0;

const VILLAGE: [&str; 11] = [
    "TTTTTTTTTTTTTTTTTTTT",
    "TT.,....T....,.TT###",
    "T..^^^....g.....,###",
    "T,.HDH..,....s...=>#",
    "T...=.....,......=##",
    "T...==============.T",
    "T.g...,..=...,.....T",
    "T.~~~....f....T..p.T",
    "T~~~~~.,....g...,.TT",
    "TT~~~...T.......T.TT",
    "TTTTTTTTTTTTTTTTTTTT",
];

const CAVE: [&str; 11] = [
    "####################",
    "####....###...g..###",
    "##...g...#..s......#",
    "#<.......#....##.k.#",
    "#....##......###...#",
    "##..####..s...#...##",
    "#....##...........##",
    "#.f......##..s..g..#",
    "##...p..####...~~~.#",
    "####...######.~~~~##",
    "####################",
];

/// The tiles of the map that is built.
#[derive(Resource, Default)]
pub struct Tiles(&'static [&'static str]);

impl Tiles {
    pub fn at(&self, position: Vec2) -> char {
        let (column, row) = (position.x / TILE + 10.0, 5.5 - position.y / TILE);
        let row = self.0.get(row as usize);
        row.and_then(|it| it.chars().nth(column as usize))
            .unwrap_or('#')
    }

    pub fn is_solid(&self, position: Vec2) -> bool {
        "T#~^HD".contains(self.at(position))
    }
}

/// What a map has that is not saved, and so is the game's to despawn.
#[derive(Component)]
pub struct Scenery;

#[derive(Component)]
pub struct Campfire;

pub fn place(column: usize, row: usize) -> Transform {
    Transform::from_xyz((column as f32 - 9.5) * TILE, (5.0 - row as f32) * TILE, 2.0)
}

/// The map that a tile leads to, and where the hero arrives.
pub fn exit(tile: char) -> Option<(&'static str, Transform)> {
    match tile {
        '>' => Some(("Cave", place(2, 3))),
        '<' => Some(("Village", place(17, 3))),
        _ => None,
    }
}

pub fn build(world: &mut World, map: &str) -> savegame::Result<()> {
    let (rows, ground): (&[&str], _) = match map {
        "Village" => (&VILLAGE, "grass"),
        "Cave" => (&CAVE, "floor"),
        _ => {
            return Err(Error::new(
                ErrorKind::WrongLevel,
                format!("there is no map {map:?}"),
            ));
        }
    };
    let mut scenery = world.query_filtered::<Entity, With<Scenery>>();
    for entity in Vec::from_iter(scenery.iter(world)) {
        world.despawn(entity);
    }
    world.insert_resource(Tiles(rows));
    for (row, line) in rows.iter().enumerate() {
        for (column, tile) in line.chars().enumerate() {
            lay_tile(world, tile, ground, place(column, row));
            let id = Saved::placed(&format!("{map}/{tile} {column},{row}"));
            place_thing(world, tile, (id, place(column, row)));
        }
    }
    if map == "Cave" {
        let lair = ResetArea::new(
            Zone::Rectangle(Vec2::new(7.0, 9.0) * TILE),
            Duration::from_secs(60),
        );
        world.spawn((Saved::placed("Cave/lair"), lair, place(13, 5)));
    }
    Ok(())
}

fn lay_tile(world: &mut World, tile: char, ground: &str, place: Transform) {
    let top = match tile {
        ',' => Some("flowers"),
        '=' => Some("path"),
        '~' => Some("water"),
        '#' => Some("rock"),
        'T' => Some("tree"),
        '^' => Some("roof"),
        'H' => Some("wall"),
        'D' => Some("door"),
        '<' | '>' => Some("stairs"),
        _ => None,
    };
    for (name, z) in [ground].into_iter().chain(top).zip([0.0, 1.0]) {
        let sprite = sprite(world.load_asset(format!("{name}.png")));
        world.spawn((
            Scenery,
            sprite,
            place.with_translation(place.translation.with_z(z)),
        ));
    }
}

pub fn sprite(image: Handle<Image>) -> Sprite {
    Sprite {
        custom_size: Some(Vec2::splat(TILE)),
        ..Sprite::from_image(image)
    }
}

fn place_thing(world: &mut World, tile: char, base: (Saved, Transform)) {
    let item = |world: &World, name: &str| {
        Pickup::Item(Item {
            name: name.to_owned(),
            icon: world.load_asset(format!("{name}.png")),
        })
    };
    match tile {
        'g' => world.spawn((base, Pickup::Gem)),
        'p' => world.spawn((base, item(world, "potion"))),
        'k' => world.spawn((base, item(world, "key"))),
        'f' => world.spawn((base, Campfire, SavePoint::checkpoint(Zone::Circle(TILE)))),
        's' => {
            let slime = Slime {
                heading: Dir2::X,
                bite: Timer::from_seconds(1.0, TimerMode::Once),
                tint: Color::hsl((base.1.translation.x + 100.0).rem_euclid(360.0), 0.7, 0.7),
            };
            world.spawn((base, slime))
        }
        _ => return,
    };
}
