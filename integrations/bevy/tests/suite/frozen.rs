//! Saves as releases wrote them, which are never made again.

use crate::support::*;
use bevy_ecs::prelude::*;
use savegame::world::Home;
use savegame_bevy::prelude::*;

const SAVE: &[u8] = include_bytes!("../../../../tests/frozen/bevy.sav");
const TIES: &[u8] = include_bytes!("../../../../tests/frozen/bevy-ties.sav");

#[test]
fn the_first_releases_save_has_its_components_links_children_and_resource() {
    let mut app = app(&store_with(SAVE));
    let report = app.load();
    assert!(report.is_clean(), "{report}");

    let [hero, rat, sword, shield] =
        ["hero", "rat", "sword", "shield"].map(|it| app.find(it).unwrap());
    assert_eq!(app.get("hero"), Some(&Health(100)));
    assert_eq!(app.get("rat"), Some(&Target(hero)));
    assert_eq!(app.get::<Health>("rat"), None);
    assert_eq!(app.get("hero"), Some(&Target(rat)));
    assert_eq!(
        app.get::<Children>("hero").unwrap().to_vec(),
        [shield, sword]
    );
    // The last is a spawned entity's.
    assert_eq!(app.healths(), [1, 2, 100, 300]);
    assert_eq!(app.world().get_resource(), Some(&Score(50)));
}

#[test]
fn a_save_has_its_orders_homes_and_unsaved_parents() {
    let mut app = app(&store_with(TIES));
    let hero = Saved::placed("hero").with_home(Home::Persistent);
    let hero = app.world_mut().spawn(hero).id();
    let hand = app
        .world_mut()
        .spawn((Name::new("hand"), ChildOf(hero)))
        .id();
    let shelf = app.world_mut().spawn(Name::new("shelf")).id();
    let nameless = app.world_mut().spawn_empty().id();
    app.place("tree", ChildOf(nameless));
    let report = app.save_component::<HeldBy>().load();
    assert!(report.is_clean(), "{report}");

    assert_eq!(app.healths_of::<Bag>(hero), [2, 1]);
    assert_eq!(app.get::<Saved>("sword").unwrap().home, Home::Map);
    assert_eq!(app.get("sword"), Some(&ChildOf(hand)));
    assert_eq!(app.get("vase"), Some(&ChildOf(shelf)));
    assert_eq!(app.healths_of::<Children>(nameless), [4, 3]);
}
