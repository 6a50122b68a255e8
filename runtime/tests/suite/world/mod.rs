//! Worlds, as a game with plain collections uses them.

mod actors;
mod aside;
mod components;
mod contributors;
mod failures;
mod files;
mod frames;
mod kept;
mod levels;
mod links;
mod migrating;
mod order;
mod patches;
mod strays;
mod tabled;
mod twins;
mod unloadable;
mod versions;

use savegame::world::{Actor, ActorId, Asset, Home, Ref, World};
use savegame::{Document, Report, ReportEntry, SaveGame};

#[derive(SaveGame, Clone, Debug, Default, PartialEq)]
#[save(validate = is_sane)]
struct Monster {
    health: u32,
    target: Option<Ref>,
    skin: Asset,
    #[save(skip)]
    sprite: u32,
}

fn is_sane(monster: &MonsterSave) -> Result<(), &'static str> {
    (monster.health != CURSED).then_some(()).ok_or("is cursed")
}

/// A health that `validate` refuses.
const CURSED: u32 = 666;

#[derive(SaveGame, Clone, Debug, PartialEq)]
struct Chest {
    gold: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Game {
    monsters: Vec<Actor<Monster>>,
    chests: Vec<Actor<Chest>>,
    weather: u32,
    log: Vec<String>,
}

impl Game {
    fn monster(&mut self, name: &str) -> &mut Actor<Monster> {
        let id = ActorId::placed(name);
        self.monsters.iter_mut().find(|it| it.id() == id).unwrap()
    }

    fn kill(&mut self, name: &str) {
        self.monsters.retain(|it| it.id() != ActorId::placed(name));
    }

    fn healths(&self) -> Vec<u32> {
        self.monsters.iter().map(|it| it.health).collect()
    }
}

fn monster(health: u32) -> Monster {
    Monster {
        health,
        ..Monster::default()
    }
}

fn reference(name: &str) -> Option<Ref> {
    Some(ActorId::placed(name).into())
}

/// Each map has a rat with 1 health, a bat with 2, and a chest with 10 gold.
fn build(game: &mut Game, map: &str) -> savegame::Result<()> {
    for (name, health) in [("rat", 1), ("bat", 2)] {
        (game.monsters).push(Actor::placed(&format!("{map}/{name}"), monster(health)));
    }
    (game.chests).push(Actor::placed(&format!("{map}/chest"), Chest { gold: 10 }));
    Ok(())
}

fn world() -> World<Game> {
    let mut world = World::new();
    world.class(|game: &mut Game| &mut game.monsters).unwrap();
    world.class(|game: &mut Game| &mut game.chests).unwrap();
    world.set_map_builder(build);
    world
}

/// A new game in `map`, with a persistent hero who has 100 health.
fn start(map: &str) -> (World<Game>, Game) {
    let (mut world, mut game) = (world(), Game::default());
    (game.monsters).push(Actor::placed("hero", monster(100)).with_home(Home::Persistent));
    world.travel(map, &mut game).unwrap();
    (world, game)
}

/// Captures, and goes through a file.
fn save<G: 'static>(world: &mut World<G>, game: &mut G) -> Document {
    let mut document = Document::new();
    world.capture(game, &mut document).unwrap();
    let bytes = document.to_bytes().unwrap();
    Document::from_bytes(&bytes).unwrap().value
}

/// Loads into a fresh game, and streams in nothing.
fn relaunch(world: &mut World<Game>, game: &mut Game) -> Report {
    let document = save(world, game);
    (*world, *game) = (self::world(), Game::default());
    world.restore(&document, game).unwrap()
}

fn cell(name: &str) -> Home {
    Home::Streamed(name.into())
}

/// The holder and the target of each dead reference.
fn deaths(report: &Report) -> Vec<(Option<ActorId>, Option<ActorId>)> {
    let death = |entry: &ReportEntry| match entry {
        ReportEntry::DeadReference { actor, target, .. } => Some((*actor, *target)),
        _ => None,
    };
    report.entries().iter().filter_map(death).collect()
}
