//! Components through the versions of a schema, and in tools.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::testing::{check_samples, write_samples};
use savegame::world::ActorId;
use savegame::{ErrorKind, Limits, SaveGame, SlotStatus, Store};
use savegame_bevy::prelude::*;

savegame::schema!(mod launch = "tests/suite/schemas/launch.toml");
savegame::schema!(mod patch = "tests/suite/schemas/patch.toml");
savegame::schema!(mod armoury = "tests/suite/schemas/armoury.toml");

#[derive(Component, SaveGame)]
#[save(schema = launch)]
struct Gun {
    ammo: u8,
    #[save(with = Link)]
    aim: Entity,
}

#[derive(Component, SaveGame)]
#[save(schema = patch)]
struct Weapon {
    ammo: u32,
    #[save(with = Link)]
    aim: Entity,
}

#[derive(Component, SaveGame)]
#[save(schema = armoury)]
struct Shield(u8);

#[derive(Component, SaveGame)]
#[save(schema = armoury)]
struct Helmet(Crest);

#[derive(SaveGame)]
struct Crest(u8);

fn bare_app(store: &Store) -> App {
    let mut app = App::new();
    app.add_plugins(SavePlugin::new(store.clone()));
    app
}

fn forgotten(app: &App) -> Option<String> {
    let checked = app.world().resource::<SavedWorld>().check_schemas();
    checked.err().map(|it| it.to_string())
}

fn launch_save() -> Store {
    let store = store();
    let mut old = app(&store);
    let aim = old.place("rat", ());
    old.place("hero", Gun { ammo: 6, aim });
    old.save_component::<Gun>().save();
    store
}

#[test]
fn a_component_migrates_with_its_links() {
    let mut new = app(&launch_save());
    let aim = Entity::PLACEHOLDER;
    let rat = new.place("rat", Weapon { ammo: 1, aim });
    let report = new.save_component::<Weapon>().load();
    assert!(
        report.to_string().starts_with("migrated to version 2"),
        "{report}"
    );
    let weapon = new.get::<Weapon>("hero").unwrap();
    assert_eq!((weapon.ammo, weapon.aim), (60, rat));
    assert!(new.get::<Weapon>("rat").is_none());
}

#[test]
fn a_tool_reads_a_components_fields() {
    let document = launch_save().read("Slot").unwrap().value;
    let guns = document.section("world/actors/main/arena.Gun").unwrap();
    let guns = guns.value(&Limits::default()).unwrap();
    let [hero, rat] = ["hero", "rat"].map(ActorId::placed);
    let gun = guns.get(&format!("[{hero}]")).unwrap();
    assert_eq!(gun.to_string(), format!(r#"{{"aim": "{rat}", "ammo": 6}}"#));
}

#[test]
fn a_component_with_links_has_sample_saves() {
    let (folder, options) = (tempfile::tempdir().unwrap(), Default::default());
    write_samples::<Weapon>(&folder, &options).unwrap();
    check_samples::<Weapon>(&folder, &options).unwrap();
}

#[test]
fn a_root_of_the_schema_that_is_not_registered_is_caught() {
    let mut app = bare_app(&store());
    let error = forgotten(app.save_component::<Shield>()).unwrap();
    assert!(
        error.contains("`Helmet` is in the schema") && !error.contains("Crest"),
        "{error}"
    );
    assert_eq!(forgotten(app.save_component::<Helmet>()), None);

    let mut app = bare_app(&store());
    app.save_component::<Shield>()
        .exempt_from_schema_check::<Helmet>();
    assert_eq!(forgotten(&app), None);

    // A build that lacks the root has only the schema's type to name it by.
    let mut app = bare_app(&store());
    app.save_component::<Shield>()
        .exempt_from_schema_check::<armoury::latest::Helmet>();
    assert_eq!(forgotten(&app), None);
}

#[test]
fn a_registered_type_that_lacks_the_games_schema_is_caught() {
    let mut app = app(&store());
    assert_eq!(forgotten(&app), None);
    let error = forgotten(app.save_component::<Gun>()).unwrap();
    for name in ["Health", "Target", "Score"] {
        assert!(
            error.contains(&format!("`{name}` lacks `#[save(schema")),
            "{error}"
        );
    }
    app.exempt_from_schema_check::<Health>()
        .exempt_from_schema_check::<Target>();
    assert_eq!(forgotten(app.exempt_from_schema_check::<Score>()), None);
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "`Helmet` is in the schema")]
fn a_debug_build_does_not_start_with_a_forgotten_type() {
    bare_app(&store()).save_component::<Shield>().run();
}

#[test]
fn the_load_menu_shows_a_later_builds_save_as_too_new() {
    let store = launch_save();
    let mut new = app(&store);
    let aim = Entity::PLACEHOLDER;
    new.save_component::<Weapon>()
        .place("hero", Weapon { ammo: 1, aim });
    new.succeed(|commands| commands.save_game("Later"));

    let mut old = app(&store);
    old.save_component::<Gun>();
    assert_eq!(
        [old.status("Slot"), old.status("Later")],
        [SlotStatus::Ready, SlotStatus::Unreadable(ErrorKind::TooNew)]
    );
}
