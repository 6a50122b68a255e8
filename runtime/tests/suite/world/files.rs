//! A world as sections: their names, tools, damage, and the manager.

use super::*;
use crate::support::kind;
use savegame::backend::MemoryBackend;
use savegame::manager::{Event, Load, Manager, Output, Save};
use savegame::world::Reset;
use savegame::{ErrorKind, Limits, Section, Store};
use std::time::Duration;

fn two_levels() -> (World<Game>, Game, Document) {
    let (mut world, mut game) = start("cave");
    world.travel("town", &mut game).unwrap();
    game.monster("town/rat").target = reference("cave/bat");
    let document = save(&mut world, &mut game);
    (world, game, document)
}

fn text(document: &Document, section: &str) -> String {
    let value = document.section(section).unwrap().value(&Limits::default());
    value.unwrap().root().to_string()
}

#[test]
fn the_sections_are_as_the_manual_specifies() {
    let (_, _, document) = two_levels();
    let names: Vec<_> = document.sections().map(|(name, _)| name).collect();
    assert_eq!(
        names.join(" "),
        "world world/actors/cave/Chest world/actors/cave/Monster world/actors/persistent/Monster \
         world/actors/town/Chest world/actors/town/Monster world/level/cave \
         world/level/persistent world/level/town"
    );
    let classes = r#"{"Chest": "Class", "Monster": "Class"}"#;
    assert_eq!(
        text(&document, "world"),
        format!(
            r#"{{"contributors": {{}}, "format": 1, "levels": {{"cave": {classes}, "persistent": {{"Monster": "Class"}}, "town": {classes}}}, "map": "town", "play_time": "0s", "resets": [], "streamed": []}}"#
        )
    );
    let [hero, chest] = ["hero", "cave/chest"].map(ActorId::placed);
    assert_eq!(
        text(&document, "world/level/persistent"),
        format!(
            r#"{{"actors": ["{hero}"], "built_as": [2], "classes": ["Monster"], "components": [], "held_ranks": [], "is_unvisited": false, "names": ["hero"], "placed": ["{hero}"], "ranks": [1], "strays": []}}"#
        )
    );
    assert_eq!(
        text(&document, "world/actors/cave/Chest"),
        format!(r#"[["{chest}", {{"gold": 10}}]]"#)
    );
}

#[test]
fn a_tool_edits_an_actor_without_the_games_types() {
    let (mut world, mut game, mut document) = two_levels();
    let name = "world/actors/town/Chest";
    let mut value = document
        .section(name)
        .unwrap()
        .value(&Limits::default())
        .unwrap();
    let path = format!("[{}].gold", ActorId::placed("town/chest"));
    value.set(&path, &99_u32).unwrap();
    document.insert_section(name, value.into());
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game.chests[0].gold, 99);
}

#[test]
fn a_missing_section_is_damage_and_a_later_format_is_too_new() {
    let (mut world, mut game, document) = two_levels();
    for name in ["world/level/cave", "world/actors/cave/Chest"] {
        let mut document = document.clone();
        document.remove(name);
        assert_eq!(
            kind(world.restore(&document, &mut game)),
            ErrorKind::Damaged
        );
    }
    let mut later = document.clone();
    let mut index = document
        .section("world")
        .unwrap()
        .value(&Limits::default())
        .unwrap();
    index.set("format", &3_u32).unwrap();
    later.insert_section("world", index.into());
    assert_eq!(kind(world.restore(&later, &mut game)), ErrorKind::TooNew);
}

#[test]
fn no_changed_byte_panics_or_half_restores() {
    let (_, _, document) = two_levels();
    let mut failures = 0;
    for (name, section) in document.sections() {
        let payload = section.payload(&Limits::default()).unwrap();
        for (index, byte) in (0..payload.len()).flat_map(|it| [(it, 0), (it, 1), (it, 253)]) {
            let (mut changed, mut bytes) = (document.clone(), payload.to_vec());
            bytes[index] = byte;
            let (stamp, shape) = (section.stamp().unwrap(), section.shape().unwrap());
            changed.insert_section(name, Section::from_parts(stamp.clone(), shape, bytes));
            let (mut world, mut game) = start("town");
            let before = game.clone();
            if world.restore(&changed, &mut game).is_err() {
                failures += 1;
                assert_eq!((game, world.is_ready()), (before, true), "{name} {index}");
            }
        }
    }
    assert!(failures > 100);
}

#[test]
fn the_manager_loads_a_world_and_carries_none_of_it() {
    let (mut world, mut game, document) = two_levels();
    let mut saves = Manager::polled(Store::new(MemoryBackend::new()));
    saves.write(Save::to("Slot", document)).unwrap();
    saves.read(Load::slot("Slot").world(&world)).unwrap();
    saves.flush(Duration::from_secs(60)).unwrap();
    let Some(Event::Finished(_, Output::Loaded(snapshot))) = saves.poll().pop() else {
        panic!("the load did not finish");
    };
    let saved = std::mem::take(&mut game);
    world.restore(snapshot.document(), &mut game).unwrap();
    saves.resume(&snapshot).unwrap();
    assert_eq!((&game, saves.session().carried().len()), (&saved, 0));

    world.reset(Reset::level("cave"));
    assert!(
        save(&mut world, &mut game)
            .section("world/level/cave")
            .is_none()
    );
}
