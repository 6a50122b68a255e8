//! Two apps get the same random moves. One is also saved, and loaded into a fresh app. They must
//! stay equal, in order and links too, and neither may lose or revive an entity.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use fastrand::Rng;
use savegame::world::{ActorId, Home};
use savegame::{SaveGame, Store};
use savegame_bevy::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

const LEVELS: [&str; 4] = ["town", "cave", "north", "east"];
const MAPS: &[&str] = LEVELS.split_at(2).0;
const CELLS: &[&str] = LEVELS.split_at(2).1;

/// An owner's tag is lower than that of all it owns, so no move makes a cycle.
#[derive(Component, SaveGame, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Tag(u32);

#[derive(Component, SaveGame, Clone, Copy, Debug, Default)]
enum Species {
    #[default]
    Rat,
    Dragon,
}

#[derive(Component, SaveGame)]
#[require(Species, Friends)]
struct Beast;

#[derive(Component, SaveGame, Default)]
struct Friends(#[save(with = Link)] Vec<Entity>);

#[derive(Resource, SaveGame)]
struct Camera(#[save(with = Link)] Option<Entity>);

/// Not saved.
#[derive(Component)]
struct Looks(Species);

/// The next tag. It is not saved, and starts anew with each move.
#[derive(Resource)]
struct Serial(u32);

#[derive(Resource)]
struct Destination(&'static str);

#[derive(Resource)]
struct Unprepared;

#[derive(States, Default, Clone, Debug, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Playing,
    Loading,
    Paused,
}

fn cell(name: &str) -> Home {
    Home::Streamed(name.into())
}

impl Serial {
    fn next(&mut self) -> (Saved, Tag) {
        self.0 += 1;
        (Saved::new(ActorId::numbered(self.0.into())), Tag(self.0))
    }
}

fn equip(
    added: on!(Add, Beast),
    species: Query<&Species>,
    mut serial: ResMut<Serial>,
    mut commands: Commands,
) {
    let mut beast = commands.entity(added.entity);
    beast.insert((Looks(*species.get(added.entity).unwrap()), Health(100)));
    beast
        .with_child(Name::new("paw"))
        .with_child((serial.next(), Health(1)));
}

fn scope(added: on!(Add, Tag), mut commands: Commands) {
    commands
        .entity(added.entity)
        .insert(DespawnOnExit(Screen::Playing));
}

fn build(world: &mut World, level: &str) {
    let home = if MAPS.contains(&level) {
        Home::Map
    } else {
        cell(level)
    };
    let first = 10 * LEVELS.iter().position(|it| *it == level).unwrap() as u32;
    let place = |number| {
        (
            Saved::placed(&format!("{level}/{number}")).with_home(home.clone()),
            Tag(first + number),
        )
    };
    let chest = world.spawn((place(1), Health(10))).id();
    let dragon = world.spawn((place(2), Beast, Species::Dragon)).id();
    world.spawn((place(3), HeldBy(chest), Likes(dragon)));
    world.spawn((place(4), ChildOf(chest), Target(dragon)));
}

#[derive(Clone, Debug)]
enum Move {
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

/// How a game gets back to its save.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Return {
    LoadOnly,
    BuildFirst,
    BuildAfterwards,
    OverFrames,
    /// The save is made while a state has cleared all levels.
    FromPause,
    /// The same app plays on for a while, and loads.
    Rewind,
}

const RETURNS: [Return; 6] = {
    use Return::*;
    [
        LoadOnly,
        BuildFirst,
        BuildAfterwards,
        OverFrames,
        FromPause,
        Rewind,
    ]
};

struct Twin {
    app: App,
    store: Store,
}

impl Twin {
    fn launch(store: Store, way: Return) -> Self {
        let plugin = SavePlugin::new(store.clone()).with_map_builder(|world, map| {
            // A game that builds afterwards has nothing to build its first map from.
            if world.remove_resource::<Unprepared>().is_none() {
                build(world, map);
            }
            Ok(())
        });
        let mut app = app_with(match way {
            Return::OverFrames => plugin.with_records_per_frame(40),
            _ => plugin,
        });
        if way == Return::BuildAfterwards {
            app.insert_resource(Unprepared);
        }
        app.save_component::<Tag>()
            .save_component::<Beast>()
            .save_component::<Species>();
        app.save_component::<Friends>()
            .save_component::<HeldBy>()
            .save_component::<Likes>();
        app.save_resource::<Camera>("camera")
            .insert_resource(Serial(0));
        app.add_plugins(StatesPlugin).init_state::<Screen>();
        app.add_observer(equip).add_observer(scope);
        app.add_systems(
            OnEnter(Screen::Loading),
            |mut commands: Commands, to: Res<Destination>| {
                CELLS.iter().for_each(|it| commands.stream_out(it));
                commands.travel(to.0);
                commands.set_state(Screen::Playing);
            },
        );
        app.update();
        Self { app, store }
    }

    fn run(&mut self, commands: impl FnOnce(&mut Commands)) {
        self.app.succeed(commands);
        while !world_is_ready(self.app.world()) {
            self.app.succeed(|_| {});
        }
    }

    fn levels(&self) -> (String, Vec<String>) {
        let saved = self.app.world().resource::<SavedWorld>();
        let mut cells = Vec::from_iter(saved.streamed_levels().map(str::to_owned));
        cells.sort();
        (saved.map().unwrap().to_owned(), cells)
    }

    fn stream_in(&mut self, name: &str) {
        build(self.app.world_mut(), name);
        self.run(|commands| commands.stream_in(name));
    }

    fn save_and_return(&mut self, turn: u32, way: Return, random: &mut Rng) {
        if way == Return::FromPause {
            self.run(|commands| commands.set_state(Screen::Paused));
        }
        self.app.save();
        let (map, cells) = self.levels();
        if way == Return::Rewind {
            for turn in 1000 * (turn + 1)..1000 * (turn + 1) + 6 {
                (self.next_move(random, turn).iter()).for_each(|it| self.play(turn, it));
            }
            for name in CELLS
                .iter()
                .filter(|name| !cells.iter().any(|it| it == *name))
            {
                self.run(|commands| commands.stream_out(name));
            }
        } else {
            *self = Self::launch(self.store.clone(), way);
        }
        self.app.insert_resource(Serial(turn * 1000 + 200));
        if way == Return::BuildFirst {
            self.run(|commands| commands.travel(&map));
            cells.iter().for_each(|it| self.stream_in(it));
        }
        self.run(|commands| commands.load_game("Slot"));
        if way == Return::BuildAfterwards {
            build(self.app.world_mut(), &map);
            self.run(|_| {});
        }
        let loaded = self.levels().1;
        (cells.iter().filter(|it| !loaded.contains(it))).for_each(|it| self.stream_in(it));
    }

    fn tags(&mut self) -> BTreeMap<Tag, Entity> {
        let mut query = self.app.world_mut().query::<(&Tag, Entity)>();
        let all = query.iter(self.app.world());
        let (count, tags) = (all.len(), BTreeMap::from_iter(all.map(|it| (*it.0, it.1))));
        assert_eq!(tags.len(), count, "an entity is there twice");
        tags
    }

    fn play(&mut self, turn: u32, step: &Move) {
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

    /// All that the game can see, a line for each entity.
    fn seen(&mut self) -> Vec<String> {
        let tags = self.tags();
        let world = self.app.world();
        let label = |entity: Entity| match world.get::<Tag>(entity) {
            Some(tag) => Some(tag.0.to_string()),
            None => {
                let beast = world.get::<Tag>(world.get::<ChildOf>(entity)?.parent())?;
                Some(format!("paw of {}", beast.0))
            }
        };
        let labels = |list: Option<&[Entity]>| {
            Vec::from_iter(list.into_iter().flatten().filter_map(|it| label(*it)))
        };
        let line = |(tag, entity): (&Tag, &Entity)| {
            let it = world.entity(*entity);
            let children = it.get::<Children>().map(|it| &it[..]);
            let paw = children
                .into_iter()
                .flatten()
                .find(|it| world.get::<Name>(**it).is_some());
            let values = (
                it.get::<Health>(),
                it.get::<Species>(),
                it.get::<Looks>().map(|it| it.0),
            );
            let lists = [
                children,
                paw.and_then(|it| world.get::<Children>(*it))
                    .map(|it| &it[..]),
                it.get::<Bag>().map(|it| &it.collection()[..]),
                it.get::<Fans>().map(|it| &it.collection()[..]),
                it.get::<Friends>().map(|it| &it.0[..]),
                it.get::<Target>().map(|it| std::slice::from_ref(&it.0)),
            ];
            let home = &it.get::<Saved>().unwrap().home;
            format!("{tag:?} {home:?} {values:?} {:?}", lists.map(labels))
        };
        let camera = world.get_resource::<Camera>().and_then(|it| label(it.0?));
        tags.iter()
            .map(line)
            .chain([format!("camera {camera:?}")])
            .collect()
    }

    fn next_move(&mut self, random: &mut Rng, turn: u32) -> Option<Move> {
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

    /// The health of every entity in any level.
    fn tour(&mut self, turn: u32) -> BTreeMap<Tag, Option<Health>> {
        let mut found = self.healths();
        let cells = CELLS
            .iter()
            .flat_map(|it| [Move::StreamOut(it), Move::StreamIn(it)]);
        for (turn, step) in (turn..).zip(MAPS.iter().map(|it| Move::Travel(it)).chain(cells)) {
            self.play(turn, &step);
            found.extend(self.healths());
        }
        found
    }

    fn healths(&mut self) -> BTreeMap<Tag, Option<Health>> {
        let tags = self.tags().into_iter();
        tags.map(|(tag, it)| (tag, self.app.world().get(it).copied()))
            .collect()
    }
}

#[track_caller]
fn assert_same(expected: &[String], found: &[String], context: &str) {
    let [expected, found] = [expected, found].map(BTreeSet::from_iter);
    let (lost, gained) = (
        Vec::from_iter(expected.difference(&found)),
        Vec::from_iter(found.difference(&expected)),
    );
    assert!(
        expected == found,
        "{context}\nexpected {lost:#?}\nfound {gained:#?}"
    );
}

/// `after_load` may spoil the loaded game.
fn play(seed: u64, after_load: fn(&mut World)) {
    const TURNS: u32 = 80;

    let mut random = Rng::with_seed(seed);
    let [mut steady, mut loaded] = [(); 2].map(|()| Twin::launch(store(), Return::LoadOnly));
    let (mut truth, mut dead) = (BTreeMap::new(), BTreeSet::new());
    for turn in 0..TURNS {
        let step = match turn {
            0 => Some(Move::Travel("town")),
            _ => steady.next_move(&mut random, turn),
        };
        let Some(step) = step else { continue };
        let context = format!("seed {seed}, turn {turn}: {step:?}");
        let (before, seen_before) = (steady.tags(), steady.seen());
        steady.play(turn, &step);
        loaded.play(turn, &step);
        let seen = steady.seen();
        assert_same(&seen, &loaded.seen(), &context);

        let after = steady.healths();
        match step {
            Move::Destroy(_) => {
                dead.extend(before.into_keys().filter(|it| !after.contains_key(it)))
            }
            Move::Wound(tag, health) => _ = truth.insert(tag, health.map(Health)),
            Move::Pause => assert_same(&seen_before, &seen, &context),
            _ => {}
        }
        for (tag, health) in after {
            assert!(!dead.contains(&tag), "{tag:?} is revived, {context}");
            assert_eq!(
                *truth.entry(tag).or_insert(health),
                health,
                "{tag:?}, {context}"
            );
        }

        if random.u8(..5) == 0 {
            let way = random.choice(RETURNS).unwrap();
            loaded.save_and_return(turn, way, &mut random);
            after_load(loaded.app.world_mut());
            assert_same(&seen, &loaded.seen(), &format!("{way:?} after {context}"));
        }
    }
    for twin in [&mut steady, &mut loaded] {
        let found = twin.tour(TURNS);
        for (tag, health) in &truth {
            let expected = Some(health).filter(|_| !dead.contains(tag));
            assert_eq!(
                found.get(tag),
                expected,
                "{tag:?} at the end of seed {seed}"
            );
        }
    }
}

#[test]
fn an_app_cannot_tell_that_it_was_saved_and_loaded() {
    (0..6).for_each(|seed| play(seed, |_| {}));
}

#[test]
#[should_panic(expected = "after seed 0")]
fn a_load_that_reorders_children_is_noticed() {
    play(0, |world| {
        for mut children in world.query::<&mut Children>().iter_mut(world) {
            let last = children.len() - 1;
            children.swap(0, last);
        }
    });
}
