//! The smallest engine with classes, components and resources of any type.

use super::through_a_file;
use savegame::world::engine::{Component, Storage};
use savegame::world::{Actor, ActorId, Contributor, World};
use savegame::{Document, FromSave, Report, Result};
use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

#[derive(Default)]
pub struct Ecs(HashMap<TypeId, Box<dyn Any>>);

impl Ecs {
    fn table<T: Default + 'static>(&mut self) -> &mut T {
        let table = self.0.entry(TypeId::of::<T>());
        table
            .or_insert_with(|| Box::new(T::default()))
            .downcast_mut()
            .unwrap()
    }

    pub fn actors<T: 'static>(&mut self) -> &mut BTreeMap<ActorId, Actor<T>> {
        self.table()
    }

    pub fn components<T: 'static>(&mut self) -> &mut BTreeMap<ActorId, T> {
        self.table()
    }

    pub fn resource<T: 'static>(&mut self) -> &mut Option<T> {
        self.table()
    }

    pub fn place<T: 'static>(&mut self, name: &str, value: T) {
        let actor = Actor::placed(name, value);
        self.actors().entry(actor.id()).or_insert(actor);
    }

    pub fn attach<T: 'static>(&mut self, name: &str, value: T) {
        self.components().insert(ActorId::placed(name), value);
    }

    pub fn actor<T: Clone + 'static>(&mut self, name: &str) -> Option<T> {
        self.actors::<T>()
            .get(&ActorId::placed(name))
            .map(|it| T::clone(it))
    }

    pub fn component<T: Clone + 'static>(&mut self, name: &str) -> Option<T> {
        self.components().get(&ActorId::placed(name)).cloned()
    }
}

struct Table<T>(PhantomData<fn() -> T>);

impl<T: FromSave + 'static> Storage<Ecs> for Table<T> {
    type Value = T;
    type Key = ActorId;

    fn each(&self, game: &mut Ecs, mut visit: impl FnMut(ActorId, ActorId, &T)) {
        game.components()
            .iter()
            .for_each(|(id, it)| visit(*id, *id, it));
    }

    fn modify(&self, game: &mut Ecs, id: ActorId, change: impl FnOnce(&mut T)) {
        change(game.components().get_mut(&id).unwrap());
    }
}

impl<T: FromSave + 'static> Component<Ecs> for Table<T> {
    fn insert(&self, game: &mut Ecs, id: ActorId, value: T) {
        game.components().insert(id, value);
    }

    fn remove(&self, game: &mut Ecs, id: ActorId) {
        game.components::<T>().remove(&id);
    }
}

/// A running build.
pub struct Build {
    pub world: World<Ecs>,
    pub game: Ecs,
}

impl Build {
    pub fn new() -> Self {
        let mut world = World::new();
        world.set_map_builder(|_, _| Ok(()));
        Self {
            world,
            game: Ecs::default(),
        }
    }

    pub fn class<T: FromSave + 'static>(mut self) -> Self {
        self.world.class(Ecs::actors::<T>).unwrap();
        self
    }

    pub fn component<T: FromSave + 'static>(mut self) -> Self {
        self.world
            .engine_component(Table::<T>(PhantomData))
            .unwrap();
        self
    }

    pub fn resource<T: FromSave + Clone + 'static>(mut self, id: &str) -> Self {
        let resource = Contributor::staged(
            id,
            |game: &mut Ecs| Ok(game.resource::<T>().clone()),
            |_, saved| Ok(|game: &mut Ecs| *game.resource() = saved),
        );
        self.world.contribute(resource, &mut self.game).unwrap();
        self
    }

    pub fn travel(&mut self, map: &str) -> Report {
        self.world.travel(map, &mut self.game).unwrap()
    }

    pub fn restore(&mut self, document: &Document) -> Result<Report> {
        self.world.restore(document, &mut self.game)
    }

    pub fn save(&mut self) -> Document {
        let mut document = Document::new();
        self.world.capture(&mut self.game, &mut document).unwrap();
        through_a_file(&document)
    }
}
