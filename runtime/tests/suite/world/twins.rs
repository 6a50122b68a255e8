//! Two copies of a world get the same random moves. One is also saved, and loaded into a fresh
//! game. They must stay equal, and both must agree with a plain list of what was done.

use super::{cell, save};
use savegame::SaveGame;
use savegame::world::{Actor, ActorId, Contributor, Home, Link, Ref, World};
use slotmap::{SlotMap, new_key_type};
use std::collections::BTreeMap;

const MAPS: [&str; 3] = ["town", "cave", "swamp"];
const CELLS: [&str; 3] = ["north", "east", "west"];

new_key_type! { struct DroneKey; }

#[derive(SaveGame, Default)]
struct Unit {
    score: u64,
    friends: Vec<Ref>,
}

#[derive(SaveGame, Default)]
struct Drone {
    score: u64,
    #[save(with = Link)]
    friends: Vec<DroneKey>,
}

#[derive(SaveGame, Clone, Default)]
struct Camera(#[save(with = Link)] Option<DroneKey>);

#[derive(Default)]
struct Game {
    units: Vec<Actor<Unit>>,
    drones: SlotMap<DroneKey, Actor<Drone>>,
    camera: Camera,
}

/// An actor as the game sees it: its id, its home, its score and those of its friends that are live.
type Seen = (ActorId, Home, u64, Vec<ActorId>);

fn placed_in(level: &str) -> [String; 4] {
    ["unit 1", "unit 2", "drone 1", "drone 2"].map(|name| format!("{level}/{name}"))
}

impl Game {
    fn add(&mut self, id: ActorId, home: Home, is_unit: bool) {
        match is_unit {
            true => (self.units).push(Actor::new(id, Unit::default()).with_home(home)),
            false => _ = (self.drones).insert(Actor::new(id, Drone::default()).with_home(home)),
        }
    }

    fn build(&mut self, level: &str, home: &Home) {
        for name in placed_in(level) {
            self.add(ActorId::named(&name), home.clone(), name.contains("unit"));
        }
    }

    fn unit(&self, id: ActorId) -> Option<usize> {
        self.units.iter().position(|it| it.id() == id)
    }

    fn drone(&self, id: ActorId) -> Option<DroneKey> {
        let mut drones = self.drones.iter();
        drones.find_map(|(key, it)| (it.id() == id).then_some(key))
    }

    fn id_of(&self, key: DroneKey) -> Option<ActorId> {
        self.drones.get(key).map(Actor::id)
    }

    /// The units in order, and then the drones by id, since a slot map has no order.
    fn seen(&self) -> Vec<Seen> {
        let unit = |it: &Actor<Unit>| {
            let friends = it.friends.iter().filter_map(|it| it.id());
            let friends = friends.filter(|id| self.unit(*id).is_some());
            (it.id(), it.home.clone(), it.score, friends.collect())
        };
        let drone = |it: &Actor<Drone>| {
            let friends = it.friends.iter().filter_map(|key| self.id_of(*key));
            (it.id(), it.home.clone(), it.score, friends.collect())
        };
        let mut drones: Vec<Seen> = self.drones.values().map(drone).collect();
        drones.sort_by_key(|it| it.0);
        self.units.iter().map(unit).chain(drones).collect()
    }
}

#[derive(Clone, Debug)]
enum Move {
    Spawn(ActorId, Home, bool),
    Destroy(ActorId),
    Score(ActorId, u64),
    Befriend(ActorId, ActorId),
    Watch(ActorId),
    Walk(ActorId, Home),
    Swap(usize, usize),
    Travel(&'static str),
    StreamIn(&'static str),
    StreamOut(&'static str),
}

struct Twin {
    world: World<Game>,
    game: Game,
}

impl Twin {
    fn launch() -> Self {
        let (mut world, mut game) = (World::new(), Game::default());
        world.class(|it: &mut Game| &mut it.units).unwrap();
        world.class(|it| &mut it.drones).unwrap();
        let capture = |game: &mut Game| Ok(game.camera.clone());
        let camera = Contributor::new("camera", capture, |game, it| game.camera = it);
        world.contribute(camera, &mut game).unwrap();
        world.set_map_builder(|game, map| {
            game.build(map, &Home::Map);
            Ok(())
        });
        Self { world, game }
    }

    fn stream_in(&mut self, name: &str) {
        self.game.build(name, &cell(name));
        self.world.stream_in(name, &mut self.game).unwrap();
    }

    /// A game may build the save's levels before it restores, or stream them in afterwards.
    fn relaunch(&mut self, builds_first: bool) {
        let document = save(&mut self.world, &mut self.game);
        *self = Self::launch();
        let needs = self.world.needed_levels(&document).unwrap();
        if builds_first {
            (self.world.travel(&needs.map.unwrap(), &mut self.game)).unwrap();
            needs.streamed.iter().for_each(|it| self.stream_in(it));
        }
        self.world.restore(&document, &mut self.game).unwrap();
        if !builds_first {
            needs.streamed.iter().for_each(|it| self.stream_in(it));
        }
    }

    fn play(&mut self, step: &Move) {
        let Self { world, game } = self;
        match *step {
            Move::Spawn(id, ref home, is_unit) => {
                // What is made in a level that is not loaded counts as part of its next build.
                let is_loaded = world.streamed_levels().any(|it| cell(it) == *home);
                game.add(
                    id,
                    if is_loaded { home.clone() } else { Home::Map },
                    is_unit,
                );
                self.play(&Move::Walk(id, home.clone()));
            }
            Move::Destroy(id) => {
                game.units.retain(|it| it.id() != id);
                game.drones.retain(|_, it| it.id() != id);
            }
            Move::Score(id, score) => match game.drone(id) {
                Some(key) => game.drones[key].score = score,
                None => game
                    .unit(id)
                    .into_iter()
                    .for_each(|it| game.units[it].score = score),
            },
            Move::Befriend(id, friend) => match game.drone(id).zip(game.drone(friend)) {
                Some((key, friend)) => game.drones[key].friends.push(friend),
                None => (game.unit(id).into_iter())
                    .for_each(|it| game.units[it].friends.push(friend.into())),
            },
            Move::Watch(id) => game.camera = Camera(game.drone(id)),
            Move::Walk(id, ref home) => match game.drone(id) {
                Some(key) => game.drones[key].home = home.clone(),
                None => {
                    (game.unit(id).into_iter()).for_each(|it| game.units[it].home = home.clone())
                }
            },
            Move::Swap(a, b) => game.units.swap(a, b),
            Move::Travel(map) => drop(world.travel(map, game).unwrap()),
            Move::StreamIn(name) => self.stream_in(name),
            Move::StreamOut(name) => drop(world.stream_out(name, game).unwrap()),
        }
    }

    fn watched(&self) -> Option<ActorId> {
        self.game.id_of(self.game.camera.0?)
    }
}

/// What was done, kept without the library.
#[derive(Default)]
struct Truth {
    actors: BTreeMap<ActorId, Fact>,
    visited: Vec<&'static str>,
    map: &'static str,
    streamed: Vec<&'static str>,
    watched: Option<ActorId>,
}

#[derive(Default)]
struct Fact {
    level: String,
    is_live: bool,
    score: u64,
    friends: Vec<ActorId>,
}

impl Truth {
    fn level_of(&self, home: &Home) -> String {
        match home {
            Home::Map => self.map.to_owned(),
            Home::Streamed(name) => name.to_string(),
            _ => "persistent".to_owned(),
        }
    }

    fn add(&mut self, id: ActorId, level: String) {
        let is_live = true;
        self.actors.insert(
            id,
            Fact {
                level,
                is_live,
                ..Fact::default()
            },
        );
    }

    fn enter(&mut self, level: &'static str) {
        if !self.visited.contains(&level) {
            self.visited.push(level);
            (placed_in(level).iter()).for_each(|it| self.add(ActorId::placed(it), level.into()));
        }
        (self.actors.values_mut()).for_each(|it| it.is_live |= it.level == level);
    }

    fn play(&mut self, step: &Move) {
        match *step {
            Move::Spawn(id, ref home, _) => self.add(id, self.level_of(home)),
            Move::Destroy(id) => drop(self.actors.remove(&id)),
            Move::Score(id, score) => self.actors.get_mut(&id).unwrap().score = score,
            Move::Befriend(id, friend) => self.actors.get_mut(&id).unwrap().friends.push(friend),
            Move::Watch(id) => self.watched = Some(id),
            Move::Walk(id, ref home) => {
                self.actors.get_mut(&id).unwrap().level = self.level_of(home)
            }
            Move::Swap(..) => {}
            Move::Travel(map) => {
                for it in self.actors.values_mut().filter(|_| !self.map.is_empty()) {
                    it.is_live &= it.level == "persistent" || self.streamed.contains(&&*it.level);
                }
                self.map = map;
                self.enter(map);
            }
            Move::StreamIn(name) => {
                self.streamed.push(name);
                self.enter(name);
            }
            Move::StreamOut(name) => {
                self.streamed.retain(|it| *it != name);
                (self.actors.values_mut()).for_each(|it| it.is_live &= it.level != name);
            }
        }
    }

    fn check(&self, copy: &Twin, context: &str) {
        let is_live = |id: &ActorId| self.actors.get(id).is_some_and(|it| it.is_live);
        let expected = self
            .actors
            .iter()
            .filter(|(_, it)| it.is_live)
            .map(|(id, it)| {
                let friends = Vec::from_iter(it.friends.iter().copied().filter(is_live));
                (*id, it.level.clone(), it.score, friends)
            });
        let seen = copy.game.seen().into_iter();
        let mut seen = Vec::from_iter(seen.map(|it| (it.0, self.level_of(&it.1), it.2, it.3)));
        seen.sort();
        assert_eq!(seen, Vec::from_iter(expected), "{context}");
        assert_eq!(copy.watched(), self.watched.filter(is_live), "{context}");
    }
}

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len().max(1))).cloned()
    }

    fn next_move(&mut self, turn: u64, game: &Game, truth: &Truth) -> Option<Move> {
        let ids = Vec::from_iter(game.seen().into_iter().map(|it| it.0));
        let (units, drones) = ids.split_at(game.units.len());
        let is_unit = self.below(2) == 0;
        let class = if is_unit { units } else { drones };
        let name = self.pick(&CELLS)?;
        let home = self.pick(&[Home::Map, Home::Persistent, cell(name), cell(name)])?;
        Some(match self.below(13) {
            0 | 1 => Move::Spawn(ActorId::numbered(turn), home, is_unit),
            2 => Move::Destroy(self.pick(class)?),
            3 => Move::Score(self.pick(class)?, turn),
            4 | 5 => Move::Befriend(self.pick(class)?, self.pick(class)?),
            6 => Move::Watch(self.pick(drones)?),
            7 | 8 => Move::Walk(self.pick(class)?, home),
            9 if units.is_empty() => return None,
            9 => Move::Swap(self.below(units.len()), self.below(units.len())),
            10 => Move::Travel(self.pick(&MAPS)?),
            11 if !truth.streamed.contains(&name) => Move::StreamIn(name),
            _ => Move::StreamOut(name),
        })
    }
}

/// `after_load` may spoil the loaded game.
fn play(seed: u64, after_load: fn(&mut Game)) {
    let (mut dice, mut truth) = (Dice(seed), Truth::default());
    let (mut steady, mut loaded) = (Twin::launch(), Twin::launch());
    for turn in 0..200 {
        let step = match turn {
            0 => Some(Move::Travel("town")),
            _ => dice.next_move(turn, &steady.game, &truth),
        };
        let Some(step) = step else { continue };
        truth.play(&step);
        steady.play(&step);
        loaded.play(&step);
        if dice.below(6) == 0 {
            loaded.relaunch(dice.below(2) == 0);
            after_load(&mut loaded.game);
        }
        let context = format!("seed {seed}, turn {turn}: {step:?}");
        truth.check(&steady, &context);
        truth.check(&loaded, &context);
        assert_eq!(loaded.game.seen(), steady.game.seen(), "order, {context}");
    }
}

#[test]
fn a_game_cannot_tell_that_it_was_saved_and_loaded() {
    (0..16).for_each(|seed| play(seed, |_| {}));
}

#[test]
#[should_panic(expected = "order, seed 0")]
fn a_load_that_groups_the_actors_by_level_is_noticed() {
    play(0, |game| {
        game.units.sort_by_key(|it| it.home != Home::Persistent)
    });
}

#[test]
#[should_panic(expected = "seed 0")]
fn a_load_that_drops_the_links_to_stored_actors_is_noticed() {
    play(0, |game| {
        let live = Vec::from_iter(game.drones.keys());
        (game.drones.values_mut()).for_each(|it| it.friends.retain(|key| live.contains(key)));
    });
}
