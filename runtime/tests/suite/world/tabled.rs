//! A world that keeps the levels that are not loaded in a table.

use super::*;
use crate::support::Folder;
use crate::tables::{packs, spoil};
use savegame::backend::MemoryBackend;
use savegame::testing::{FaultyBackend, Operation};
use savegame::{LoadOptions, Replace, Store};

/// The gold in the chest of a map that the hero has been to.
fn gold(map: u32) -> u32 {
    0x5eed_0000 + map
}

fn tabled() -> World<Game> {
    let mut world = world();
    world.keep_levels_in_table();
    world
}

fn write(store: &Store, world: &mut World<Game>, game: &mut Game) {
    let mut document = Document::new();
    world.capture(game, &mut document).unwrap();
    store.write("a", &document, Replace::Compatible).unwrap();
}

fn visit(store: &Store, maps: u32) -> (World<Game>, Game) {
    let (mut world, mut game) = start("home");
    world.keep_levels_in_table();
    for map in 0..maps {
        world.travel(&map.to_string(), &mut game).unwrap();
        game.chests[0].gold = gold(map);
        game.kill(&format!("{map}/rat"));
    }
    world.travel("home", &mut game).unwrap();
    write(store, &mut world, &mut game);
    (world, game)
}

fn load(store: &Store, mut world: World<Game>) -> (World<Game>, Game, Report) {
    let mut game = Game::default();
    let report = world.restore(&store.read("a").unwrap().value, &mut game);
    (world, game, report.unwrap())
}

#[track_caller]
fn check(world: &mut World<Game>, game: &mut Game, maps: impl IntoIterator<Item = u32>) {
    for map in maps {
        assert!(world.travel(&map.to_string(), game).unwrap().is_clean());
        assert_eq!(
            (game.chests[0].gold, game.healths()),
            (gold(map), vec![100, 2])
        );
    }
}

#[test]
fn a_save_writes_only_the_levels_that_the_game_has_been_in() {
    let backend = FaultyBackend::new(MemoryBackend::new());
    visit(&Store::new(backend.clone()), 200);
    let written = || {
        let calls = backend.take_calls().into_iter();
        let calls =
            calls.filter(|it| it.operation == Operation::Write && it.key.ends_with(".pack"));
        calls.map(|it| it.range.end).sum::<u64>()
    };
    let (whole, store) = (written(), Store::new(backend.clone()));
    let (mut world, mut game, report) = load(&store, tabled());
    assert!(report.is_clean(), "{report}");
    write(&store, &mut world, &mut game);
    assert_eq!(written(), 0);
    check(&mut world, &mut game, [7, 8]);
    write(&store, &mut world, &mut game);
    assert!((1..whole / 50).contains(&written()));
    write(&store, &mut world, &mut game);
    assert_eq!(written(), 0);
    assert!(store.info("a").unwrap().header.unwrap().sections().len() < 20);
    check(&mut world, &mut game, 0..200);
}

#[test]
fn levels_come_back_through_reclaiming_launches_and_either_form() {
    let folder = Folder::new();
    let (mut world, mut game) = visit(&folder.store, 6);
    for round in 0..30 {
        check(&mut world, &mut game, [round % 5]);
        write(&folder.store, &mut world, &mut game);
        if round % 7 == 6 {
            (world, game, _) = load(
                &folder.store,
                if round == 13 { self::world() } else { tabled() },
            );
        }
    }
    assert!(packs(&folder).len() < 20);
    relaunch(&mut world, &mut game);
    check(&mut world, &mut game, 0..6);
}

#[test]
fn damage_costs_one_level_and_is_reported_when_the_player_gets_there() {
    let folder = Folder::new();
    visit(&folder.store, 3);
    assert_eq!(spoil(&folder, &gold(1).to_le_bytes()), 1);
    let (mut world, mut game, report) = load(&folder.store, tabled());
    assert!(report.is_clean());
    write(&folder.store, &mut world, &mut game);
    let report = world.travel("1", &mut game).unwrap();
    assert!(
        report.to_string().starts_with("lost \"world/level/1\""),
        "{report}"
    );
    assert_eq!((game.chests[0].gold, game.healths()), (10, vec![100, 1, 2]));
    check(&mut world, &mut game, [0, 2]);
    // The damage may pass, so the last save with the level is kept, and only that one.
    (0..3).for_each(|_| write(&folder.store, &mut world, &mut game));
    let kept = folder
        .names()
        .into_iter()
        .filter(|it| it.ends_with(".kept"));
    assert_eq!(kept.count(), 1);
}

#[test]
fn a_later_build_migrates_the_levels_and_goes_on_without_a_damaged_one() {
    #[derive(SaveGame)]
    #[save(name = "Chest")]
    struct Coffer {
        gold: u64,
    }
    for is_damaged in [false, true] {
        let folder = Folder::new();
        visit(&folder.store, 3);
        if is_damaged {
            spoil(&folder, &gold(1).to_le_bytes());
        }
        let (store, mut world, mut coffers) = (folder.launch(), World::new(), Vec::new());
        world.class(|it: &mut Vec<Actor<Coffer>>| it).unwrap();
        let read = store
            .read_checked("a", &LoadOptions::new(), world.upgrader())
            .unwrap();
        assert_eq!(
            read.report.to_string().contains("lost \"world/level/1\""),
            is_damaged
        );
        store.write_back("a", &read.value).unwrap();
        let read = store
            .read_checked("a", &LoadOptions::new(), world.upgrader())
            .unwrap();
        assert_eq!(read.report.is_clean(), !is_damaged, "{}", read.report);
        assert!(read.header().unwrap().packs_size() > 0);
        world.restore(&read.value, &mut coffers).unwrap();
        world.leave(&mut coffers).unwrap();
        world.enter("2", &mut coffers).unwrap();
        assert_eq!(coffers[0].gold, u64::from(gold(2)));
    }
}

#[test]
fn an_update_replaces_the_levels_in_either_form() {
    use savegame::manager::{Event, Manager, Save};
    for new_world in [world, tabled] {
        let folder = Folder::new();
        visit(&folder.store, 3);
        let (mut world, mut game, _) = load(&folder.store, new_world());
        world.travel("1", &mut game).unwrap();
        game.chests[0].gold = 1;
        world.travel("home", &mut game).unwrap();
        let (mut saves, mut document) = (Manager::polled(folder.store.clone()), Document::new());
        world.capture(&mut game, &mut document).unwrap();
        saves.write(Save::update("a", document)).unwrap();
        assert!(matches!(saves.poll().pop(), Some(Event::Finished(..))));

        let (mut world, mut game, _) = load(&folder.launch(), new_world());
        world.travel("1", &mut game).unwrap();
        assert_eq!(game.chests[0].gold, 1);
        check(&mut world, &mut game, [0, 2]);
    }
}
