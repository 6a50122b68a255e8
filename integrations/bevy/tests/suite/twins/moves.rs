//! What a player can do, chosen at random.

use super::game::*;
use super::twin::Twin;
use crate::support::*;
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use fastrand::Rng;
use savegame::world::Home;
use savegame_bevy::prelude::*;

#[derive(Clone, Debug)]
pub enum Move {
    Spawn(Home, Option<Species>),
    Destroy(Tag),
    Wound(Tag, Option<u32>),
    Befriend(Tag, Tag),
    Watch(Tag),
    Like(Tag, Option<Tag>),
    Give(Tag, Option<Tag>),
    Reparent(Tag, Option<Tag>),
    PutInPaw(Tag, Tag),
    Walk(Tag, Home),
    Travel(&'static str),
    TravelByState(&'static str),
    /// A state clears all levels, and the game spawns them again.
    Pause,
    StreamIn(&'static str),
    StreamOut(&'static str),
}

impl Twin {
    pub fn next_move(&mut self, random: &mut Rng, turn: u32) -> Option<Move> {
        let tags = Vec::from_iter(self.tags().into_keys());
        let (tag, other) = (random.choice(&tags).copied(), random.choice(&tags).copied());
        let pair = tag.zip(other).filter(|(a, b)| a != b);
        let (owner, owned) = pair.map(|(a, b)| (a.min(b), a.max(b))).unzip();
        let (map, name) = (*random.choice(MAPS)?, *random.choice(CELLS)?);
        let home = random.choice([Home::Map, Home::Persistent, cell(name)])?;
        let is_kept = random.u8(..4) > 0;
        Some(match random.u8(..19) {
            0 | 1 => Move::Spawn(
                home,
                random.choice([None, Some(Species::Rat), Some(Species::Dragon)])?,
            ),
            2 => Move::Destroy(tag?),
            3 => Move::Wound(tag?, is_kept.then_some(turn)),
            4 => Move::Befriend(tag?, other?),
            5 => Move::Watch(tag?),
            6 | 7 => Move::Like(pair?.0, other.filter(|_| is_kept)),
            8 | 9 => Move::Give(owned?, owner.filter(|_| is_kept)),
            10 => Move::Reparent(owned?, owner.filter(|_| is_kept)),
            11 => Move::PutInPaw(owned?, owner?),
            12 | 13 => Move::Walk(tag?, home),
            14 => Move::Travel(map),
            15 => Move::TravelByState(map),
            16 => tag.map(|_| Move::Pause)?,
            _ if self.levels().1.iter().any(|it| it == name) => Move::StreamOut(name),
            _ => Move::StreamIn(name),
        })
    }

    pub fn play(&mut self, turn: u32, step: &Move) {
        fn set<C: Component>(mut entity: EntityWorldMut, component: Option<C>) {
            match component {
                Some(component) => entity.insert(component),
                None => entity.remove::<C>(),
            };
        }

        let tags = self.tags();
        let (world, find) = (self.app.world_mut(), |tag: Tag| tags[&tag]);
        world.insert_resource(Serial(turn * 1000 + 100));
        match step.clone() {
            Move::Spawn(home, species) => {
                let marks = world.resource_mut::<Serial>().next();
                let mut entity = world.spawn(marks);
                entity.get_mut::<Saved>().unwrap().home = home;
                species
                    .into_iter()
                    .for_each(|it| _ = entity.insert((Beast, it)));
            }
            Move::Destroy(tag) => _ = world.despawn(find(tag)),
            Move::Wound(tag, health) => set(world.entity_mut(find(tag)), health.map(Health)),
            Move::Befriend(tag, friend) => {
                let mut entity = world.entity_mut(find(tag));
                entity
                    .entry::<Friends>()
                    .or_default()
                    .get_mut()
                    .0
                    .push(find(friend));
            }
            Move::Watch(tag) => world.insert_resource(Camera(Some(find(tag)))),
            Move::Like(tag, idol) => set(world.entity_mut(find(tag)), idol.map(find).map(Likes)),
            Move::Give(tag, owner) => set(world.entity_mut(find(tag)), owner.map(find).map(HeldBy)),
            Move::Reparent(tag, parent) => {
                set(world.entity_mut(find(tag)), parent.map(find).map(ChildOf))
            }
            Move::PutInPaw(tag, beast) => {
                let mut children = world.get::<Children>(find(beast)).into_iter().flatten();
                let paw = children
                    .find(|it| world.get::<Name>(**it).is_some())
                    .copied();
                set(world.entity_mut(find(tag)), paw.map(ChildOf));
            }
            Move::Walk(tag, home) => world.get_mut::<Saved>(find(tag)).unwrap().home = home,
            Move::Travel(map) => self.run(|commands| commands.travel(map)),
            Move::TravelByState(map) => {
                world.insert_resource(Destination(map));
                self.run(|commands| commands.set_state(Screen::Loading));
            }
            Move::Pause => {
                self.run(|commands| commands.set_state(Screen::Paused));
                assert!(self.tags().is_empty());
                self.run(|commands| commands.set_state(Screen::Playing));
                let (map, cells) = self.levels();
                (cells.iter().chain([&map])).for_each(|it| build(self.app.world_mut(), it));
            }
            Move::StreamIn(name) => self.stream_in(name),
            Move::StreamOut(name) => self.run(|commands| commands.stream_out(name)),
        }
        self.run(|_| {});
    }
}
