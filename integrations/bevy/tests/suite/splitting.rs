//! A component that a step across roots has split in two.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::{SaveGame, SlotStatus, Store};
use savegame_bevy::prelude::*;

savegame::schema!(mod whole = "tests/suite/schemas/whole.toml");
savegame::schema!(mod split = "tests/suite/schemas/split.toml");

#[derive(Component, SaveGame)]
#[save(schema = whole, name = "Vitals")]
struct WholeVitals {
    blood: u32,
    armor: u32,
}

#[derive(Component, SaveGame)]
#[save(schema = split)]
#[require(Armor)]
struct Vitals {
    blood: u32,
}

#[derive(Component, SaveGame, Default)]
#[save(schema = split)]
struct Armor {
    rating: u32,
    wear: u8,
}

/// The rating that an observer saw. It is not saved.
#[derive(Component, Debug, PartialEq)]
struct Plating(u32);

fn game<B: Bundle>(store: &Store, guard: fn() -> B) -> App {
    let mut app = App::new();
    app.add_plugins(
        SavePlugin::new(store.clone()).with_map_builder(move |world, map| {
            world.spawn((Saved::placed(&format!("{map}/guard")), guard()));
            Ok(())
        }),
    );
    app
}

fn values(app: &mut App, name: &str) -> (u32, u32, u8) {
    let blood = app.get::<Vitals>(name).unwrap().blood;
    let armor = app.get::<Armor>(name).unwrap();
    (blood, armor.rating, armor.wear)
}

#[test]
fn both_halves_load_into_built_spawned_and_stored_entities() {
    let store = store();
    let mut old = game(&store, || ());
    old.save_component::<WholeVitals>();
    for (map, blood, armor) in [("cave", 1, 2), ("town", 3, 4)] {
        old.succeed(|commands| commands.travel(map));
        old.entity(&format!("{map}/guard"))
            .insert(WholeVitals { blood, armor });
    }
    old.place("visitor", WholeVitals { blood: 5, armor: 6 });
    old.save();

    let mut new = game(&store, || {
        (
            Vitals { blood: 90 },
            Armor {
                rating: 90,
                wear: 9,
            },
        )
    });
    new.save_component::<Vitals>().save_component::<Armor>();
    new.add_observer(
        |added: on!(Add, Vitals), armor: Query<&Armor>, mut commands: Commands| {
            let plating = Plating(armor.get(added.entity).unwrap().rating);
            commands.entity(added.entity).insert(plating);
        },
    );
    assert_eq!(new.status("Slot"), SlotStatus::Ready);
    for _ in ["migrated", "written back"] {
        new.load();
        assert_eq!(values(&mut new, "town/guard"), (3, 4, 0));
        assert_eq!(values(&mut new, "visitor"), (5, 6, 0));
        assert_eq!(new.get("visitor"), Some(&Plating(6)));
        new.succeed(|commands| commands.travel("cave"));
        assert_eq!(values(&mut new, "cave/guard"), (1, 2, 0));
    }
}
