//! A world that would not restore is not written.

use super::*;
use savegame::adapter::Same;
use savegame::world::engine::{Component, Storage};
use savegame::world::{Contributor, Link, Reset};
use savegame::{Error, ErrorKind, FromSave, Result};
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

/// Captures, and writes on another thread, as the manager does.
fn write<G: 'static>(world: &mut World<G>, game: &mut G) -> Result<Vec<u8>> {
    let mut document = Document::new();
    world.capture(game, &mut document).unwrap();
    let worker = std::thread::spawn(move || document.to_bytes());
    worker.join().unwrap()
}

#[track_caller]
fn refusal<G: 'static>(world: &mut World<G>, game: &mut G) -> Error {
    let error = write(world, game).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable, "{error}");
    error
}

/// The message for a cursed monster.
fn curse(level: &str, name: &str) -> String {
    format!(
        "section \"world/actors/{level}/Monster\": Monster[{name:?}]: the value would not load again: \
         refused: is cursed"
    )
}

/// Actors of any class, by id, and a component of any type in a list.
struct Zoo<T, C = ()> {
    actors: BTreeMap<ActorId, Actor<T>>,
    extras: Vec<(ActorId, C)>,
}

fn zoo<T: FromSave + 'static, C: 'static>(rat: T) -> (World<Zoo<T, C>>, Zoo<T, C>) {
    let mut world = World::new();
    world.class(|zoo: &mut Zoo<T, C>| &mut zoo.actors).unwrap();
    let mut zoo = Zoo {
        actors: [(RAT, Actor::placed("rat", rat))].into(),
        extras: Vec::new(),
    };
    world.enter("cave", &mut zoo).unwrap();
    (world, zoo)
}

const RAT: ActorId = ActorId::placed("rat");
const BAT: ActorId = ActorId::placed("bat");

/// The storage of `Zoo::extras`, with keys of type `K`.
struct Extras<K = ActorId>(PhantomData<fn() -> K>);

trait Key: savegame::world::engine::ActorKey + From<ActorId> {}

impl Key for ActorId {}
impl Key for Ref {}

impl<T, C: FromSave + 'static, K: Key> Storage<Zoo<T, C>> for Extras<K> {
    type Value = C;
    type Key = K;

    fn each(&self, zoo: &mut Zoo<T, C>, mut visit: impl FnMut(K, ActorId, &C)) {
        (zoo.extras.iter()).for_each(|(id, it)| visit((*id).into(), *id, it));
    }

    fn modify(&self, _: &mut Zoo<T, C>, _: K, _: impl FnOnce(&mut C)) {}
}

impl<T, C: FromSave + 'static, K: Key> Component<Zoo<T, C>> for Extras<K> {
    fn insert(&self, _: &mut Zoo<T, C>, _: K, _: C) {}

    fn remove(&self, _: &mut Zoo<T, C>, _: K) {}
}

fn add_extras<K: Key, T: 'static, C: FromSave + 'static>(world: &mut World<Zoo<T, C>>) {
    world.engine_component(Extras::<K>(PhantomData)).unwrap();
}

thread_local! {
    static BUILT: Cell<u32> = const { Cell::new(0) };
}

/// Counts how often it is built.
#[derive(SaveGame, Default)]
struct Witness {
    #[save(skip, default = BUILT.set(BUILT.get() + 1))]
    _built: (),
}

/// How many witnesses one save decodes.
fn decoded<G: 'static>(world: &mut World<G>, game: &mut G) -> u32 {
    BUILT.set(0);
    save(world, game);
    BUILT.get()
}

#[test]
fn a_refused_actor_is_named() {
    let (mut world, mut game) = start("cave");
    game.monster("cave/bat").health = CURSED;
    let error = refusal(&mut world, &mut game);
    assert_eq!(error.to_string(), curse("cave", "cave/bat"));
    game.monster("cave/bat").health = 1;
    write(&mut world, &mut game).unwrap();
}

#[test]
fn a_panic_names_the_actor() {
    #[derive(SaveGame)]
    #[save(validate = explode)]
    struct Bomb;

    fn explode(_: &BombSave) -> Result<(), &'static str> {
        panic!("boom")
    }

    let (mut world, mut zoo) = zoo::<_, ()>(Bomb);
    let error = refusal(&mut world, &mut zoo);
    assert_eq!(error.path(), Some(r#"Bomb["rat"]"#));
}

#[test]
fn a_refused_component_is_named() {
    let (mut world, mut zoo) = zoo(Chest { gold: 1 });
    add_extras::<ActorId, _, _>(&mut world);
    zoo.extras.push((RAT, monster(CURSED)));
    let error = refusal(&mut world, &mut zoo);
    assert_eq!(error.to_string(), curse("cave", "rat"));
}

#[test]
fn a_level_that_was_left_is_refused_until_its_bad_actor_is_reset() {
    let (mut world, mut game) = start("cave");
    game.monster("cave/bat").health = CURSED;
    world.travel("town", &mut game).unwrap();
    for (forgotten, is_refused) in [("nobody", true), ("cave/rat", true), ("cave/bat", false)] {
        world.reset(Reset::level("cave").only([ActorId::placed(forgotten)]));
        let error = write(&mut world, &mut game).err().map(|it| it.to_string());
        assert_eq!(error, is_refused.then(|| curse("cave", "cave/bat")));
    }
}

#[test]
fn a_level_that_was_left_is_checked_only_once() {
    let record = || (monster(1), Some(Witness::default()));
    let (mut world, mut zoo) = zoo::<_, ()>(record());
    zoo.actors.insert(BAT, Actor::placed("bat", record()));
    world.leave(&mut zoo).unwrap();
    assert_eq!(decoded(&mut world, &mut zoo), 2);
    assert_eq!(decoded(&mut world, &mut zoo), 0);
    world.reset(Reset::level("cave").only([BAT]));
    assert_eq!(decoded(&mut world, &mut zoo), 0);
}

#[test]
fn live_records_are_checked_when_carried_ones_join_them() {
    let (mut modded, mut game) = zoo(Chest { gold: 1 });
    add_extras::<ActorId, _, _>(&mut modded);
    game.extras.push((RAT, monster(1)));
    let document = save(&mut modded, &mut game);

    let (mut world, mut game) = zoo(Chest { gold: 1 });
    world.restore(&document, &mut game).unwrap();
    add_extras::<ActorId, _, _>(&mut world);
    (game.actors).insert(BAT, Actor::placed("bat", Chest { gold: 1 }));
    game.extras.push((BAT, monster(CURSED)));
    let error = refusal(&mut world, &mut game);
    assert_eq!(error.to_string(), curse("cave", "bat"));
}

#[derive(SaveGame, Default)]
struct Hunter {
    #[save(with = Link)]
    prey: Option<ActorId>,
    #[save(with = Link)]
    trophies: HashMap<ActorId, Monster>,
}

fn hunter(health: u32) -> Hunter {
    Hunter {
        prey: Some(RAT),
        trophies: [(RAT, monster(health))].into(),
    }
}

#[test]
fn a_record_with_links_is_checked_without_its_world() {
    let (mut world, mut zoo) = zoo::<_, ()>(hunter(1));
    write(&mut world, &mut zoo).unwrap();
    zoo.actors.get_mut(&RAT).unwrap().value = hunter(CURSED);
    let error = refusal(&mut world, &mut zoo);
    assert_eq!(error.path(), Some(r#"Hunter["rat"].trophies[0].1"#));
}

#[test]
fn links_that_load_as_equal_keys_are_refused() {
    #[derive(SaveGame)]
    struct Grudges(#[save(with = BTreeMap<Link, Same>)] BTreeMap<Option<ActorId>, u8>);

    let (mut world, mut zoo) = zoo::<_, ()>(Grudges([(None, 1), (Some(RAT), 2)].into()));
    let error = refusal(&mut world, &mut zoo);
    assert_eq!(error.path(), Some(r#"Grudges["rat"].0[#1]"#));
}

#[test]
fn a_contributors_value_is_checked_and_may_have_links() {
    let (mut world, mut zoo) = zoo::<_, ()>(Chest { gold: 1 });
    let capture = |zoo: &mut Zoo<Chest>| Ok(hunter(zoo.actors[&RAT].gold));
    let guild = Contributor::new("guild", capture, |_, _| {});
    world.contribute(guild, &mut zoo).unwrap();
    write(&mut world, &mut zoo).unwrap();
    zoo.actors.get_mut(&RAT).unwrap().gold = CURSED;
    assert_eq!(
        refusal(&mut world, &mut zoo).to_string(),
        "section \"world/data/guild\": Hunter.trophies[0].1: the value would not load again: \
         refused: is cursed"
    );
}

#[test]
fn a_contributors_check_is_left_to_the_game_that_loads() {
    let (mut world, mut game) = start("cave");
    let in_menu = |game: &Game, _: &u32| game.monsters.is_empty().then_some(()).ok_or("in play");
    let weather = Contributor::new("weather", |game: &mut Game| Ok(game.weather), |_, _| {});
    world.contribute(weather.check(in_menu), &mut game).unwrap();
    write(&mut world, &mut game).unwrap();
}

#[test]
fn links_references_and_assets_take_no_trial() {
    #[derive(SaveGame)]
    struct Scout {
        #[save(with = Link)]
        target: Option<ActorId>,
        #[save(with = Link)]
        seen: HashMap<ActorId, Witness>,
        maps: BTreeMap<Ref, Asset>,
    }

    let scout = || Scout {
        target: Some(RAT),
        seen: [(RAT, Witness::default())].into(),
        maps: [(RAT.into(), Asset::new("cave.png"))].into(),
    };
    let (mut world, mut zoo) = zoo::<_, ()>(scout());
    let scouts = Contributor::new("scouts", move |_| Ok(scout()), |_, _| {});
    world.contribute(scouts, &mut zoo).unwrap();
    assert_eq!(decoded(&mut world, &mut zoo), 0);
}

#[test]
fn a_component_that_an_actor_has_twice_is_not_captured() {
    let (mut world, mut zoo) = zoo(Chest { gold: 1 });
    add_extras::<ActorId, _, _>(&mut world);
    zoo.extras = vec![(RAT, monster(1)), (RAT, monster(2))];
    let error = world.capture(&mut zoo, &mut Document::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DuplicateId);
    assert_eq!(error.path(), Some(r#"Monster["rat"]"#));
}

#[test]
fn a_component_with_other_keys_than_its_actors_class_is_not_captured() {
    let (mut world, mut zoo) = zoo(Chest { gold: 1 });
    add_extras::<Ref, _, _>(&mut world);
    zoo.extras.push((RAT, monster(1)));
    let error = world.capture(&mut zoo, &mut Document::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable);
    assert_eq!(error.path(), Some(r#"Monster["rat"]"#));
}
