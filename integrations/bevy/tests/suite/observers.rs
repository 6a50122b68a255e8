//! What hooks, observers and `#[require]` see of a load, and what they may do to it.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use savegame::{SaveGame, Store};
use savegame_bevy::prelude::*;

#[derive(Component, SaveGame, Clone, Copy, Debug, Default, PartialEq)]
enum Species {
    #[default]
    Rat,
    Dragon,
}

#[derive(Component, SaveGame)]
#[require(Species)]
struct Beast;

/// Not saved.
#[derive(Component, Debug, PartialEq)]
struct Looks(Species);

#[derive(Component, SaveGame, Debug, PartialEq)]
struct Axe(u8);

fn zoo(store: &Store) -> App {
    let mut app = app(store);
    app.save_component::<Beast>()
        .save_component::<Species>()
        .save_component::<Axe>()
        .save_component::<Likes>();
    app
}

fn dress(added: on!(Add, Beast), species: Query<&Species>, mut commands: Commands) {
    let looks = Looks(*species.get(added.entity).unwrap());
    commands.entity(added.entity).insert(looks);
}

fn equip(added: on!(Add, Beast), mut commands: Commands) {
    let mut beast = commands.entity(added.entity);
    beast
        .insert(Health(100))
        .with_child((Saved::spawned(), Axe(1)))
        .with_child(Sprite);
}

#[test]
fn an_observer_sees_all_saved_components_of_a_new_entity_and_of_a_live_one() {
    let store = store();
    let mut old = zoo(&store);
    old.place("new", (Beast, Species::Dragon));
    old.place("live", (Beast, Species::Dragon));
    old.save();

    let mut new = zoo(&store);
    new.add_observer(dress).place("live", Species::Rat);
    assert!(new.load().is_clean());
    for name in ["new", "live"] {
        assert_eq!(new.get(name), Some(&Looks(Species::Dragon)), "{name}");
    }
}

#[test]
fn a_hook_sees_the_id_and_a_parent_that_is_whole() {
    #[derive(Component, SaveGame)]
    #[component(on_add = inherit)]
    struct Cub;

    fn inherit(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
        assert!(world.get::<Saved>(entity).is_some());
        let parent = world.get::<ChildOf>(entity).unwrap().parent();
        let looks = Looks(*world.get(parent).unwrap());
        world.commands().entity(entity).insert(looks);
    }

    let store = store();
    let mut old = zoo(&store);
    let mother = old.place("mother", Species::Dragon);
    let cub = old.place("cub", (Cub, ChildOf(mother)));
    // With this cycle, one of the two has to come before what it points to.
    old.entity("mother").insert((Likes(cub), Health(1)));
    old.save_component::<Cub>().save();

    let mut new = zoo(&store);
    new.save_component::<Cub>().load();
    assert_eq!(new.get("cub"), Some(&Looks(Species::Dragon)));
}

#[test]
fn what_an_observer_gives_a_newcomer_neither_overwrites_nor_doubles_what_was_saved() {
    let store = store();
    let mut old = zoo(&store);
    old.add_observer(equip);
    let [wounded, stripped] = ["wounded", "stripped"].map(|it| old.place(it, Beast));
    let axe = old.get::<Children>("wounded").unwrap()[0];
    let world = old.world_mut();
    world.entity_mut(wounded).insert(Health(7));
    world.entity_mut(axe).insert(Axe(9));
    world
        .entity_mut(stripped)
        .remove::<Health>()
        .despawn_children();
    old.save();

    for is_built in [false, true] {
        let mut new = zoo(&store);
        new.add_observer(equip);
        if is_built {
            _ = ["wounded", "stripped"].map(|it| new.place(it, Beast));
        }
        assert!(new.load().is_clean());
        assert_eq!(new.healths(), [7]);
        assert_eq!((new.count::<Axe>(), new.count::<Sprite>()), (1, 2));
        let axe = new.get::<Children>("wounded").unwrap()[0];
        assert_eq!(new.world().get(axe), Some(&Axe(9)));
    }
}

#[test]
fn an_observer_of_insertion_cannot_change_a_saved_value() {
    let store = store();
    let mut old = zoo(&store);
    old.place("hero", Health(7));
    old.save();

    let mut new = zoo(&store);
    new.add_observer(|it: on!(Insert, Health), mut healths: Query<&mut Health>| {
        healths.get_mut(it.entity).unwrap().0 += 10;
    });
    for _ in ["spawned", "in place"] {
        new.load();
        assert_eq!(new.healths(), [7]);
    }
}

#[test]
fn what_an_observer_drops_for_an_entity_that_a_load_removes_is_not_kept() {
    let mut app = zoo(&store());
    app.add_observer(|_: on!(Despawn, Beast), mut commands: Commands| {
        commands.spawn((Saved::spawned(), Axe(1)));
    });
    app.place("hero", ());
    app.save();
    app.world_mut().spawn((Saved::spawned(), Beast));
    app.load();
    assert_eq!((app.count::<Beast>(), app.count::<Axe>()), (0, 0));
}

#[test]
fn an_index_that_hooks_keep_follows_a_load() {
    #[derive(Resource, Default)]
    struct Occupied(Vec<u8>);

    #[derive(Component, SaveGame)]
    #[component(immutable, on_insert = occupy, on_discard = vacate)]
    struct Tile(u8);

    fn occupy(mut world: DeferredWorld, context: HookContext) {
        let tile = world.get::<Tile>(context.entity).unwrap().0;
        world.resource_mut::<Occupied>().0.push(tile);
    }

    fn vacate(mut world: DeferredWorld, context: HookContext) {
        let tile = world.get::<Tile>(context.entity).unwrap().0;
        world.resource_mut::<Occupied>().0.retain(|it| *it != tile);
    }

    let mut app = app(&store());
    app.init_resource::<Occupied>().save_component::<Tile>();
    let pawn = app.place("pawn", Tile(1));
    app.save();
    app.world_mut().entity_mut(pawn).insert(Tile(2));
    app.load();
    assert_eq!(app.world().resource::<Occupied>().0, [1]);
}

#[test]
fn each_restored_entity_gets_one_event_and_a_new_one_is_told_apart() {
    #[derive(Resource, Default)]
    struct Log(Vec<String>);

    let store = store();
    let mut old = app(&store);
    old.place("live", Health(1));
    old.place("missing", Health(2));
    old.insert_resource(Score(5)).save();

    let mut new = app(&store);
    new.init_resource::<Log>();
    new.add_observer(
        |it: on!(Add, Health), all: Query<(&Saved, &Health)>, mut log: ResMut<Log>| {
            let (saved, health) = all.get(it.entity).unwrap();
            log.0.push(format!(
                "added {}, restored: {}",
                health.0,
                saved.is_restored()
            ));
        },
    );
    new.add_observer(
        |it: On<Restored>, mut all: Query<&mut Health>, score: Res<Score>| {
            all.get_mut(it.entity).unwrap().0 += score.0;
        },
    );
    new.place("live", Health(50));
    new.place("patched in", Health(60));
    new.load();
    assert_eq!(new.healths(), [6, 7, 60]);
    let log = [
        "added 50, restored: false",
        "added 60, restored: false",
        "added 2, restored: true",
    ];
    assert_eq!(new.world().resource::<Log>().0, log);
}

#[test]
fn a_requirement_that_a_patch_added_holds_after_a_load() {
    #[derive(Component, SaveGame)]
    #[save(name = "Beast")]
    struct EarlierBeast;

    for was_registered in [false, true] {
        let store = store();
        let mut old = app(&store);
        if was_registered {
            old.save_component::<Species>();
        }
        for name in ["missing", "built", "tamed"] {
            old.place(name, EarlierBeast);
        }
        old.save_component::<EarlierBeast>().save();

        let mut new = zoo(&store);
        new.place("built", (Beast, Species::Dragon));
        new.place("tamed", ());
        for _ in ["at launch", "in mid-game"] {
            new.load();
            assert_eq!(new.get("missing"), Some(&Species::Rat));
            assert_eq!(new.get("tamed"), Some(&Species::Rat));
            assert_eq!(new.get("built"), Some(&Species::Dragon));
            for (name, species) in [
                ("missing", Species::Dragon),
                ("tamed", Species::Dragon),
                ("built", Species::Rat),
            ] {
                new.entity(name).insert(species);
            }
        }
    }
}

#[test]
fn a_component_that_requires_the_marker_keeps_its_saved_id() {
    #[derive(Component, SaveGame)]
    #[require(Saved, Looks(Species::Rat))]
    struct Imp;

    let store = store();
    let mut old = app(&store);
    let imp = old.save_component::<Imp>().world_mut().spawn(Imp).id();
    let id = old.world().get::<Saved>(imp).unwrap().id();
    old.save();

    let mut new = app(&store);
    new.save_component::<Imp>().load();
    let imp = new.world().resource::<SavedEntities>().get(id).unwrap();
    assert_eq!(new.world().get(imp), Some(&Looks(Species::Rat)));
    assert_eq!(new.count::<Saved>(), 1);
}
