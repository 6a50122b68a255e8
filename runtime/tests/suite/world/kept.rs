//! What a world's saves continue.

use super::*;
use crate::support::Folder;
use savegame::{KeptReason, Replace, Store};

fn save_thrice(store: &Store, slot: &str, world: &mut World<Game>, game: &mut Game) {
    for _ in 0..3 {
        let mut document = Document::new();
        world.capture(game, &mut document).unwrap();
        store.write(slot, &document, Replace::Compatible).unwrap();
    }
}

fn saved_in_a_cave() -> Folder {
    let (folder, (mut world, mut game)) = (Folder::new(), start("cave"));
    save_thrice(&folder.store, "a", &mut world, &mut game);
    folder
}

fn reasons(store: &Store) -> Vec<KeptReason> {
    let kept = crate::support::kept(store, "a");
    kept.into_iter().map(|(reason, _)| reason).collect()
}

#[test]
fn a_restored_world_continues_its_save_in_any_slot_and_store() {
    let folder = saved_in_a_cave();
    for (from, to) in [("a", "b"), ("b", "a")] {
        let (mut world, mut game) = (world(), Game::default());
        let document = folder.launch().read(from).unwrap().value;
        world.restore(&document, &mut game).unwrap();
        world.travel("town", &mut game).unwrap();
        save_thrice(&folder.launch(), to, &mut world, &mut game);
    }
    assert_eq!(reasons(&folder.store), []);
}

#[test]
fn a_save_whose_restore_failed_is_kept_also_if_this_store_wrote_it() {
    let (folder, (mut world, mut game)) = (Folder::new(), start("cave"));
    save_thrice(&folder.store, "a", &mut world, &mut game);
    let (mut world, mut game) = start("town");
    world.set_other_map_policy(savegame::world::OtherMap::Refuse);
    let document = folder.store.read("a").unwrap().value;
    world.restore(&document, &mut game).unwrap_err();
    save_thrice(&folder.store, "a", &mut world, &mut game);
    assert_eq!(reasons(&folder.store), [KeptReason::NotContinued]);
}

#[test]
fn a_new_game_does_not_continue_the_world_before_it() {
    let folder = saved_in_a_cave();
    let (store, mut world, mut game) = (folder.launch(), world(), Game::default());
    world
        .restore(&store.read("a").unwrap().value, &mut game)
        .unwrap();
    world.new_game();
    game = Game::default();
    world.travel("cave", &mut game).unwrap();
    save_thrice(&store, "a", &mut world, &mut game);
    assert_eq!(reasons(&store), [KeptReason::NotContinued]);
}

#[test]
fn a_world_that_is_captured_over_one_that_was_only_read_does_not_continue_it() {
    let folder = saved_in_a_cave();
    let (store, (mut world, mut game)) = (folder.launch(), start("cave"));
    for _ in 0..3 {
        let mut document = store.read("a").unwrap().value;
        world.needed_levels(&document).unwrap();
        world.capture(&mut game, &mut document).unwrap();
        store.write("a", &document, Replace::Compatible).unwrap();
    }
    assert_eq!(reasons(&store), [KeptReason::NotContinued]);
}

#[test]
fn nor_does_a_new_world_that_the_same_store_saves() {
    let folder = saved_in_a_cave();
    let (mut world, mut game) = start("cave");
    save_thrice(&folder.store, "a", &mut world, &mut game);
    assert_eq!(reasons(&folder.store), [KeptReason::NotContinued]);
}
