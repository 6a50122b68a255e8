//! Parents, and the order of children.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::Limits;
use savegame::world::{ActorId, Home};
use savegame_bevy::prelude::*;

fn children(app: &mut App, parent: &str) -> Vec<u32> {
    let parent = app.find(parent).unwrap();
    app.healths_of::<Children>(parent)
}

fn parents_name(app: &mut App, child: &str) -> Option<String> {
    let parent = app.get::<ChildOf>(child)?.parent();
    app.world().get(parent).map(Name::to_string)
}

/// A knight whose hands are not saved, as with the bones of a model.
fn spawn_knight(app: &mut App) -> [Entity; 2] {
    let knight = app.place("knight", Name::new("knight"));
    ["left", "right"].map(|it| app.world_mut().spawn((Name::new(it), ChildOf(knight))).id())
}

#[test]
fn children_come_back_in_order_and_unsaved_ones_keep_their_places() {
    let store = store();
    let mut game = app(&store);
    let [a, b, c] = [1, 2, 3].map(|it| game.place(&it.to_string(), Health(it)));
    let (view, bag) = (game.world_mut().spawn(Sprite).id(), game.place("bag", ()));
    game.world_mut()
        .entity_mut(bag)
        .add_children(&[c, view, a, b]);
    game.save();

    game.world_mut()
        .entity_mut(bag)
        .replace_children(&[b, a, view]);
    game.world_mut().despawn(c);
    game.load();
    assert_eq!(children(&mut game, "bag"), [3, 0, 1, 2]);

    let mut fresh = app(&store);
    assert!(fresh.load().is_clean());
    assert_eq!(children(&mut fresh, "bag"), [3, 1, 2]);
}

#[test]
fn a_load_undoes_reparenting_and_takes_no_saved_child_down_with_a_removed_parent() {
    let mut app = app(&store());
    let horse = app.place("horse", Health(1));
    let rider = app.place("rider", (Health(2), ChildOf(horse)));
    let (sword, scenery) = (
        app.place("sword", Health(3)),
        app.world_mut().spawn(Sprite).id(),
    );
    app.place("tree", ChildOf(scenery));
    app.save();

    let world = app.world_mut();
    world.entity_mut(rider).remove::<ChildOf>().add_child(horse);
    let thief = world.spawn(Saved::spawned()).id();
    let hand = world.spawn(ChildOf(thief)).add_child(sword).id();
    app.load();
    assert_eq!(
        (children(&mut app, "horse"), children(&mut app, "rider")),
        (vec![2], vec![])
    );
    assert_eq!(
        (app.find("sword"), app.get::<ChildOf>("sword")),
        (Some(sword), None)
    );
    assert_eq!(app.get("tree"), Some(&ChildOf(scenery)));
    assert!(app.world().get_entity(hand).is_err());
}

#[test]
fn a_streamed_child_finds_its_parent_again() {
    let mut app = app(&store());
    let ship = app.place("ship", ());
    app.play(|commands| commands.stream_in("hold"));
    let cargo = Saved::spawned().with_home(Home::Streamed("hold".into()));
    app.world_mut().spawn((cargo, Health(7), ChildOf(ship)));
    app.place("mast", (Health(1), ChildOf(ship)));
    app.play(|commands| commands.stream_out("hold"));
    assert_eq!(children(&mut app, "ship"), [1]);
    app.play(|commands| commands.stream_in("hold"));
    assert_eq!(children(&mut app, "ship"), [7, 1]);
}

#[test]
fn a_cycle_in_an_edited_file_is_not_built() {
    let store = store();
    let mut old = app(&store);
    let root = old.place("root", ());
    let a = old.place("a", ChildOf(root));
    old.place("b", ChildOf(a));
    old.save();
    let (mut document, name) = (
        store.read("Slot").unwrap().value,
        "world/actors/main/BevyChildOf",
    );
    let mut value = document
        .section(name)
        .unwrap()
        .value(&Limits::default())
        .unwrap();
    let [a, b] = ["a", "b"].map(ActorId::placed);
    value.set(&format!("[{a}].parent.0"), &b.to_bits()).unwrap();
    document.insert_section(name, value.into());
    store.write("Slot", &document, Default::default()).unwrap();

    let mut new = app(&store);
    new.load();
    assert_ne!(
        new.get::<ChildOf>("a").is_some(),
        new.get::<ChildOf>("b").is_some()
    );
}

#[test]
fn a_saved_child_goes_back_under_its_unsaved_parent() {
    let spawn_level = |app: &mut App| {
        let [left, right] = spawn_knight(app);
        let shelf = app.world_mut().spawn(Name::new("shelf")).id();
        app.place("sword", ChildOf(left));
        [left, right, shelf]
    };
    let store = store();
    let mut old = app(&store);
    let [left, right, shelf] = spawn_level(&mut old);
    old.entity("sword").insert(ChildOf(right));
    old.place("vase", ChildOf(shelf));
    old.save();
    old.entity("sword").insert(ChildOf(left));
    old.entity("vase").remove::<ChildOf>();

    let mut new = app(&store);
    spawn_level(&mut new);
    for mut app in [old, new] {
        assert!(app.load().is_clean());
        assert_eq!(parents_name(&mut app, "sword").unwrap(), "right");
        assert_eq!(parents_name(&mut app, "vase").unwrap(), "shelf");
    }
}

#[test]
fn a_missing_unsaved_parent_is_reported_and_gets_its_child_when_it_comes() {
    let store = store();
    let mut old = app(&store);
    let [_, right] = spawn_knight(&mut old);
    old.place("sword", ChildOf(right));
    old.save();

    let mut new = app(&store);
    let knight = new.place("knight", Name::new("knight"));
    for _ in ["as it was saved", "as saved while it waited"] {
        let report = new.load().to_string();
        assert!(
            report.contains("ChildOf") && report.contains("sword"),
            "{report}"
        );
        assert_eq!(parents_name(&mut new, "sword").unwrap(), "knight");
        new.save();
    }
    new.world_mut().spawn((Name::new("right"), ChildOf(knight)));
    new.update();
    assert_eq!(parents_name(&mut new, "sword").unwrap(), "right");
}

#[test]
fn a_parent_that_cannot_be_found_again_is_reported() {
    let store = store();
    let mut old = app(&store);
    let nameless = old.world_mut().spawn_empty().id();
    old.world_mut().spawn((Saved::spawned(), ChildOf(nameless)));
    old.save();
    let report = app(&store).load().to_string();
    assert!(report.contains("ChildOf"), "{report}");
}
