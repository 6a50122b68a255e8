//! Steps across the classes, components and resources of a world.

use super::ecs::{Build, Ecs};
use super::refusal;
use crate::support::{Folder, kept};
use savegame::world::{ActorId, Ref};
use savegame::{Document, LoadOptions, Replace, Report, ReportEntry, SaveGame};

savegame::schema!(mod realm = "tests/suite/crossing/realm.toml");

use realm::v1;

macro_rules! roots {
    ($(struct $name:ident $fields:tt)*) => {$(
        #[derive(SaveGame, Clone, Debug, PartialEq)]
        #[save(schema = realm)]
        struct $name $fields
    )*};
}

roots! {
    struct Hero { target: Option<Ref> }
    struct Monster { level: u8 }
    struct Boss { level: u16, loot: u32, phase: u8 }
    struct Ghost { chill: u8 }
    struct Health { points: u16 }
    struct Armor { rating: u32, guard: Option<Ref>, wear: u8 }
    struct Speed { walk: u8, bonus: u8, gravity: u8 }
    struct Rules { hoard: u32 }
    struct Score { points: u32 }
}

#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(schema = realm)]
struct Stamina(u8);

fn link(name: &str) -> Option<v1::ActorRef> {
    Some(v1::ActorRef(ActorId::placed(name).to_bits()))
}

/// A save from the town, after a visit to the cave. `edit` has the last word on the town.
fn launch_save(edit: impl FnOnce(&mut Ecs)) -> Document {
    let mut build = (Build::new().class::<v1::Hero>().class::<v1::Monster>())
        .class::<v1::Ghost>()
        .class::<v1::Wisp>()
        .component::<v1::Health>()
        .component::<v1::Speed>()
        .component::<v1::Boots>()
        .component::<v1::Poison>()
        .resource::<v1::Rules>("rules");
    let monster = |level, loot| v1::Monster { level, loot };
    let health = |armor, guard| v1::Health {
        points: 1,
        armor,
        guard,
    };
    build.travel("cave");
    let game = &mut build.game;
    game.place("dragon", monster(12, 1000));
    game.attach("dragon", health(50, link("hero")));
    game.place("bat", monster(2, 3));
    game.attach("bat", v1::Speed { walk: 4 });
    game.place("shade", monster(9, 100));
    game.place("wisp", v1::Wisp { glow: 1 });
    game.attach("wisp", health(1, None));
    build.travel("town");
    let game = &mut build.game;
    *game.resource() = Some(v1::Rules { gravity: 8 });
    game.place(
        "hero",
        v1::Hero {
            score: 70,
            target: link("dummy"),
        },
    );
    game.attach("hero", health(5, link("dragon")));
    game.attach("hero", v1::Speed { walk: 2 });
    game.attach("hero", v1::Boots { bonus: 6 });
    game.place("rat", monster(2, 4));
    game.attach("rat", v1::Poison { ticks: 9 });
    game.place("dummy", monster(0, 500));
    game.attach("dummy", v1::Speed { walk: 1 });
    edit(game);
    build.save()
}

fn with_actors(build: Build) -> Build {
    (build
        .class::<Hero>()
        .class::<Monster>()
        .class::<Boss>()
        .class::<Ghost>())
    .component::<Health>()
    .component::<Armor>()
    .component::<Speed>()
    .component::<Stamina>()
}

fn today() -> Build {
    with_actors(Build::new())
        .resource::<Rules>("rules")
        .resource::<Score>("score")
}

fn loaded() -> (Build, Report) {
    let mut build = today();
    let report = build.restore(&launch_save(|_| {})).unwrap();
    (build, report)
}

fn removed(report: &Report) -> Vec<(&str, usize)> {
    let entries = report.entries().iter();
    let removed = entries.filter_map(|it| match it {
        ReportEntry::RecordsRemoved { name, count, .. } => Some((&**name, *count)),
        _ => None,
    });
    removed.collect()
}

/// What every way of loading the launch's save must end in.
#[track_caller]
fn assert_whole(build: &mut Build) {
    let speed = Speed {
        walk: 2,
        bonus: 6,
        gravity: 8,
    };
    assert_eq!(build.game.component("hero"), Some(speed));
    assert_eq!(*build.game.resource(), Some(Score { points: 70 }));
    assert_eq!(*build.game.resource(), Some(Rules { hoard: 3 + 4 }));
    assert!(
        build.world.carried().is_empty(),
        "{:?}",
        build.world.carried()
    );
    build.travel("cave");
    assert_eq!(build.game.component::<Armor>("dragon").unwrap().rating, 50);
}

#[test]
fn a_component_is_split_in_every_level_and_its_links_survive() {
    let (mut build, _) = loaded();
    let armor = |rating, guard| {
        let guard = Some(ActorId::placed(guard).into());
        Some(Armor {
            rating,
            guard,
            wear: 0,
        })
    };
    assert_eq!(build.game.component("hero"), armor(5, "dragon"));
    assert_eq!(build.game.component("hero"), Some(Health { points: 1 }));
    assert_eq!(build.game.component::<Armor>("rat"), None);
    build.travel("cave");
    assert_eq!(build.game.component("dragon"), armor(50, "hero"));
}

#[test]
fn two_components_are_merged() {
    let (mut build, report) = loaded();
    assert_eq!(build.game.component::<Speed>("hero").unwrap().bonus, 6);
    build.travel("cave");
    assert_eq!(build.game.component::<Speed>("bat").unwrap().bonus, 0);
    assert!(
        report
            .to_string()
            .contains("Speed.bonus is not in the save")
    );
}

#[test]
fn fields_move_between_actors_and_resources() {
    assert_whole(&mut loaded().0);
}

#[test]
fn an_actor_is_given_a_component_unless_it_has_one() {
    let (mut build, _) = loaded();
    assert_eq!(build.game.component("hero"), Some(Stamina(20)));
    assert_eq!(build.game.component::<Stamina>("rat"), None);

    let mut build = Build::new()
        .class::<realm::v3::Monster>()
        .component::<realm::v3::Poison>();
    build.restore(&launch_save(|_| {})).unwrap();
    assert_eq!(
        build.game.component("rat"),
        Some(realm::v3::Poison { ticks: 9 })
    );
    build.travel("cave");
    assert_eq!(
        build.game.component("bat"),
        Some(realm::v3::Poison { ticks: 3 })
    );
}

#[test]
fn actors_turn_into_another_class_and_keep_their_components() {
    let (mut build, _) = loaded();
    build.travel("cave");
    let boss = Boss {
        level: 12,
        loot: 1000,
        phase: 1,
    };
    assert_eq!(build.game.actor("dragon"), Some(boss));
    assert_eq!(build.game.component("dragon"), Some(Health { points: 1 }));
    assert_eq!(build.game.actor("shade"), Some(Ghost { chill: 18 }));
    assert_eq!(build.game.actors::<Monster>().len(), 1);
}

#[test]
fn dropped_actors_and_removed_types_go_with_a_report() {
    let (mut build, report) = loaded();
    assert_eq!(
        removed(&report),
        [("Boots", 1), ("Monster", 1), ("Wisp", 1), ("Poison", 2)]
    );
    assert_eq!(build.game.actor::<Monster>("dummy"), None);
    assert_eq!(build.game.component::<Speed>("dummy"), None);
    let document = build.save();
    let names: Vec<_> = document.sections().map(|it| it.0).collect();
    assert!(
        !names
            .iter()
            .any(|it| it.contains("Wisp") || it.contains("Poison")),
        "{names:?}"
    );
    assert!(today().restore(&document).unwrap().is_clean());
}

#[test]
fn a_level_that_is_built_again_agrees_with_the_steps() {
    let mut build = (Build::new().class::<v1::Monster>().class::<v1::Wisp>()).class::<v1::Hero>();
    build.world.set_map_builder(|game, _| {
        game.place("dragon", v1::Monster { level: 12, loot: 1 });
        game.place("dummy", v1::Monster { level: 0, loot: 0 });
        game.place("wisp", v1::Wisp { glow: 1 });
        game.place(
            "hero",
            v1::Hero {
                score: 0,
                target: link("dummy"),
            },
        );
        Ok(())
    });
    build.travel("cave");
    let mut today = today();
    today.world.set_map_builder(|game, _| {
        game.place(
            "dragon",
            Boss {
                level: 99,
                loot: 99,
                phase: 9,
            },
        );
        game.place("dummy", Monster { level: 0 });
        game.place("wisp", Ghost { chill: 5 });
        Ok(())
    });
    let report = today.restore(&build.save()).unwrap();
    assert_eq!(
        today.game.actor::<Boss>("dragon").unwrap().level,
        12,
        "{report}"
    );
    assert_eq!(today.game.actor::<Monster>("dummy"), None);
    let hero = today.game.actor::<Hero>("hero").unwrap();
    assert!(hero.target.unwrap().is_dead());
    assert_eq!(today.game.actor("wisp"), Some(Ghost { chill: 5 }));
    assert!(today.world.carried().is_empty());
}

#[test]
fn a_resource_is_read_from_the_document_without_a_world() {
    let document = launch_save(|_| {});
    let rules = document.get::<Rules>("world/data/rules").unwrap().value;
    assert_eq!(rules, Rules { hoard: 3 + 4 });
    assert_eq!(
        document
            .get::<Score>("world/data/score")
            .unwrap()
            .value
            .points,
        70
    );
}

#[test]
fn a_write_back_stores_the_world_after_the_steps() {
    let folder = Folder::new();
    folder
        .store
        .write("a", &launch_save(|_| {}), Replace::Compatible)
        .unwrap();
    let (store, upgrader) = (folder.launch(), today().world.upgrader());
    let mut document = store.read("a").unwrap().value;
    upgrader(&mut document, &LoadOptions::new()).unwrap();
    store.write_back("a", &document).unwrap();

    let (store, mut build) = (folder.launch(), today());
    let report = build.restore(&store.read("a").unwrap().value).unwrap();
    assert!(!report.to_string().contains("migrated"), "{report}");
    assert_whole(&mut build);
    let mut next = Document::new();
    build.world.capture(&mut build.game, &mut next).unwrap();
    store.write("a", &next, Replace::Compatible).unwrap();
    assert_eq!(kept(&store, "a").len(), 1);
}

#[test]
fn types_that_register_after_the_load_get_the_steps_then() {
    let mut build = Build::new();
    build.restore(&launch_save(|_| {})).unwrap();
    let mut build = with_actors(build)
        .resource::<Rules>("rules")
        .resource::<Score>("score");
    build.world.migrate_carried(&LoadOptions::new()).unwrap();
    build.travel("cave");
    build.travel("town");
    assert_whole(&mut build);
}

#[test]
fn a_build_that_lacks_one_end_of_a_move_carries_the_result() {
    let mut build = Build::new().class::<Hero>().component::<Health>();
    build.restore(&launch_save(|_| {})).unwrap();
    assert!(build.world.carried().contains("realm.Score"));
    let mut today = today();
    today.restore(&build.save()).unwrap();
    assert_whole(&mut today);
}

#[test]
fn sources_that_disagree_are_refused() {
    let twin = |game: &mut Ecs| {
        game.place(
            "twin",
            v1::Hero {
                score: 1,
                target: None,
            },
        )
    };
    let message = refusal(today().restore(&launch_save(twin)));
    assert!(message.contains("several sources"), "{message}");
}

#[test]
fn a_field_without_a_destination_is_refused_or_set_aside_with_its_actor() {
    let document = launch_save(|game| game.attach("rat", v1::Boots { bonus: 1 }));
    let mut build = today();
    let message = refusal(build.restore(&document));
    assert!(
        message.contains("rat") && message.contains("has no `Speed`"),
        "{message}"
    );

    let options = LoadOptions::new().lossy();
    let report = (build
        .world
        .restore_with(&document, &mut build.game, &options))
    .unwrap();
    assert!(
        report.to_string().contains("set the `Boots` of"),
        "{report}"
    );
    assert_eq!(build.game.actor::<Monster>("rat"), None);
    assert_eq!(build.game.component::<Speed>("hero").unwrap().bonus, 6);

    let mut next = today();
    next.restore(&build.save()).unwrap();
    assert!(next.world.carried().contains("realm.Boots"));
}
