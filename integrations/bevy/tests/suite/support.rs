//! A small game, and a way to play it a command at a time.

use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::backend::MemoryBackend;
use savegame::manager::{Event, Output};
use savegame::world::ActorId;
use savegame::{Replace, Report, SaveGame, SlotStatus, Store};
use savegame_bevy::prelude::*;
use std::time::Duration;

#[derive(Component, SaveGame, Clone, Copy, Debug, PartialEq)]
pub struct Health(pub u32);

#[derive(Component, SaveGame, Clone, Copy, Debug, PartialEq)]
pub struct Target(#[save(with = Link)] pub Entity);

#[derive(Resource, SaveGame, Debug, PartialEq)]
pub struct Score(pub u32);

#[derive(Component, SaveGame, Debug, PartialEq)]
#[relationship(relationship_target = Bag)]
pub struct HeldBy(#[save(with = Link)] pub Entity);

#[derive(Component)]
#[relationship_target(relationship = HeldBy, linked_spawn)]
pub struct Bag(Vec<Entity>);

#[derive(Component, SaveGame, Debug, PartialEq)]
#[relationship(relationship_target = Fans)]
pub struct Likes(#[save(with = Link)] pub Entity);

#[derive(Component)]
#[relationship_target(relationship = Likes)]
pub struct Fans(Vec<Entity>);

/// Not saved.
#[derive(Component, Debug, PartialEq)]
pub struct Sprite;

pub fn store() -> Store {
    Store::new(MemoryBackend::new())
}

/// A store whose "Slot" is that file.
pub fn store_with(file: &[u8]) -> Store {
    let store = store();
    store.write_bytes("Slot", file, Replace::Nothing).unwrap();
    store
}

pub fn app(store: &Store) -> App {
    app_with(SavePlugin::new(store.clone()))
}

pub fn app_with(plugin: SavePlugin) -> App {
    let mut app = App::new();
    app.add_plugins(plugin)
        .save_component::<Health>()
        .save_component::<Target>()
        .save_resource::<Score>("score");
    app
}

pub trait Play {
    /// Gives commands, lets the storage finish and runs a frame. Gives the messages.
    fn play(&mut self, commands: impl FnOnce(&mut Commands)) -> Vec<SaveMessage>;
    fn place(&mut self, name: &str, bundle: impl Bundle) -> Entity;
    fn find(&mut self, name: &str) -> Option<Entity>;
    fn get<C: Component>(&mut self, name: &str) -> Option<&C>;
    fn entity(&mut self, name: &str) -> EntityWorldMut<'_>;
    fn count<C: Component>(&mut self) -> usize;
    /// What the load menu says of a slot.
    fn status(&mut self, slot: &str) -> SlotStatus;
    fn healths(&mut self) -> Vec<u32>;
    /// The health of each source in order, and 0 for one without.
    fn healths_of<T: RelationshipTarget>(&self, target: Entity) -> Vec<u32>;

    #[track_caller]
    fn succeed(&mut self, commands: impl FnOnce(&mut Commands)) {
        let messages = self.play(commands);
        let is_failure = |it: &SaveMessage| matches!(it, SaveMessage::Failed { .. });
        assert!(!messages.iter().any(is_failure), "{messages:?}");
    }

    #[track_caller]
    fn save(&mut self) {
        let messages = self.play(|commands| commands.save_game("Slot"));
        assert!(
            matches!(&messages[..], [SaveMessage::Saved { slot, .. }] if slot == "Slot"),
            "{messages:?}"
        );
    }

    #[track_caller]
    fn load(&mut self) -> Report {
        match &self.play(|commands| commands.load_game("Slot"))[..] {
            [SaveMessage::Loaded { report, .. }]
            | [
                SaveMessage::AssetsNeeded { .. },
                SaveMessage::Loaded { report, .. },
            ] => report.clone(),
            other => panic!("{other:?}"),
        }
    }
}

impl Play for App {
    fn play(&mut self, commands: impl FnOnce(&mut Commands)) -> Vec<SaveMessage> {
        commands(&mut self.world_mut().commands());
        self.world_mut().flush();
        // A failure is a message too.
        let _ = (self.world_mut().resource_mut::<Saves>()).flush(Duration::from_secs(60));
        self.update();
        let mut messages = self.world_mut().resource_mut::<Messages<SaveMessage>>();
        (messages
            .drain()
            .filter(|it| !matches!(it, SaveMessage::Manager(_))))
        .collect()
    }

    fn place(&mut self, name: &str, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn((Saved::placed(name), bundle)).id()
    }

    fn find(&mut self, name: &str) -> Option<Entity> {
        let mut query = self.world_mut().query::<(Entity, &Saved)>();
        let mut all = query.iter(self.world());
        Some(
            all.find(|(_, saved)| saved.id() == ActorId::placed(name))?
                .0,
        )
    }

    fn get<C: Component>(&mut self, name: &str) -> Option<&C> {
        let entity = self.find(name).unwrap();
        self.world().get(entity)
    }

    fn entity(&mut self, name: &str) -> EntityWorldMut<'_> {
        let entity = self.find(name).unwrap();
        self.world_mut().entity_mut(entity)
    }

    fn count<C: Component>(&mut self) -> usize {
        self.world_mut().query::<&C>().iter(self.world()).len()
    }

    fn healths_of<T: RelationshipTarget>(&self, target: Entity) -> Vec<u32> {
        let sources = self.world().get::<T>(target).into_iter().flat_map(T::iter);
        let health = |source| self.world().get::<Health>(source).map_or(0, |it| it.0);
        sources.map(health).collect()
    }

    fn status(&mut self, slot: &str) -> SlotStatus {
        let mut saves = self.world_mut().resource_mut::<Saves>();
        saves.list().unwrap();
        saves.flush(Duration::from_secs(60)).unwrap();
        let listed = saves.poll().into_iter().find_map(|event| match event {
            Event::Finished(_, Output::Slots(slots)) => {
                slots.into_iter().find(|it| it.name == slot)
            }
            _ => None,
        });
        listed.unwrap().status
    }

    fn healths(&mut self) -> Vec<u32> {
        let mut query = self.world_mut().query::<&Health>();
        let mut healths: Vec<_> = query.iter(self.world()).map(|it| it.0).collect();
        healths.sort_unstable();
        healths
    }
}
