//! Saves from two branches, before and after `cargo savegame merge`, which wrote these schemas.

use savegame::settings::{ProblemKind, Settings};
use savegame::world::{Actor, World};
use savegame::{Branch, Document, ErrorKind, FromSave, Limits, LoadOptions, ReportEntry, SaveGame};
use savegame::{Section, Store, from_bytes, from_bytes_with, to_bytes};
use std::fs;

savegame::schema!(mod merged = "tests/suite/branches/merged.toml");
savegame::schema!(mod next = "tests/suite/branches/next.toml");
savegame::schema!(mod units = "tests/suite/branches/units.toml");
savegame::schema!(mod hundred = "tests/suite/branches/hundred.toml");
savegame::schema!(mod thousand = "tests/suite/branches/thousand.toml");
savegame::schema!(mod playtest = "tests/suite/branches/playtest.toml");
savegame::schema!(mod with_playtest = "tests/suite/branches/with_playtest.toml");

use merged::hotfix;

fn of_hotfix() -> hotfix::v2::Game {
    hotfix::v2::Game {
        gold: 500,
        mode: hotfix::v2::Mode::Story,
        weapon: "axe".into(),
    }
}

fn of_next() -> next::v2::Game {
    next::v2::Game {
        coins: 5,
        mode: next::v2::Mode::Easy,
        owned: vec!["bow".into()],
        weapon: "axe".into(),
    }
}

#[track_caller]
fn refusal<T: FromSave>(save: &[u8]) -> ErrorKind {
    from_bytes::<T>(save).map(drop).unwrap_err().kind()
}

/// `value` under the stamp of `stamped`, as a build of another branch would write it.
fn disguised(value: &impl SaveGame, stamped: &impl SaveGame) -> Vec<u8> {
    let (value, stamped) = (Section::of(value).unwrap(), Section::of(stamped).unwrap());
    let (stamp, shape) = (stamped.stamp().unwrap().clone(), value.shape().unwrap());
    let payload = value.payload(&Limits::default()).unwrap().into_owned();
    let mut document = Document::new();
    document.insert_section(Document::MAIN, Section::from_parts(stamp, shape, payload));
    document.to_bytes().unwrap()
}

#[test]
fn a_save_of_each_branch_gets_what_it_lacks_and_is_written_back() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.save("hotfix", &of_hotfix()).unwrap();
    store.save("next", &of_next()).unwrap();
    for (slot, owned, step) in [
        ("hotfix", "axe", "add Game.owned"),
        ("next", "bow", "add Mode.Story"),
    ] {
        let loaded = store.load::<merged::v3::Game>(slot).unwrap();
        assert_eq!((loaded.value.coins, &*loaded.value.owned[0]), (500, owned));
        assert!(
            loaded.report.to_string().contains(step),
            "{}",
            loaded.report
        );
        let again = store.load::<merged::v3::Game>(slot).unwrap();
        assert!(again.report.is_clean(), "{}", again.report);
        assert_eq!(again.value, loaded.value);
    }
}

#[test]
fn a_save_of_an_unknown_branch_is_neither_loaded_nor_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.save("slot", &of_hotfix()).unwrap();
    let before = fs::read(folder.path().join("slot.sav")).unwrap();
    let error = store.load::<next::v2::Game>("slot").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Diverged);
    assert!(error.to_string().contains("5be0c417"), "{error}");
    assert_eq!(
        store.save("slot", &of_next()).unwrap_err().kind(),
        ErrorKind::Diverged
    );
    assert_eq!(fs::read(folder.path().join("slot.sav")).unwrap(), before);
}

#[test]
fn a_world_s_records_follow_their_branch() {
    let mut old = vec![Actor::spawned(hotfix::v2::Monster { hp: 14 })];
    let (mut world, mut document) = (World::new(), Document::new());
    world
        .class(|all: &mut Vec<Actor<hotfix::v2::Monster>>| all)
        .unwrap();
    world.enter("map", &mut old).unwrap();
    world.capture(&mut old, &mut document).unwrap();
    let document = Document::from_bytes(&document.to_bytes().unwrap())
        .unwrap()
        .value;

    fn restored<T: FromSave + 'static>(document: &Document) -> savegame::Result<Vec<Actor<T>>> {
        let (mut world, mut game) = (World::new(), Vec::new());
        world.class(|all: &mut Vec<Actor<T>>| all)?;
        world.enter("map", &mut game)?;
        world.restore(document, &mut game).map(|_| game)
    }
    assert_eq!(restored::<merged::v3::Foe>(&document).unwrap()[0].hp, 14);
    let error = restored::<next::v2::Foe>(&document).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Diverged);
}

#[test]
fn settings_follow_their_branch() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["ours", "theirs"].map(|it| folder.path().join(it));
    Settings::open(&ours, next::v2::Options { volume: 5 })
        .unwrap()
        .save()
        .unwrap();
    Settings::open(&theirs, hotfix::v2::Options { volume: 2 })
        .unwrap()
        .save()
        .unwrap();
    let mut unknown = Settings::open(&theirs, next::v2::Options { volume: 0 }).unwrap();
    assert_eq!(unknown.problems()[0].kind, ProblemKind::Migration);
    assert!(unknown.save().is_err());
    for path in [ours, theirs] {
        for _ in 0..2 {
            let mut settings = Settings::open(&path, merged::v3::Options { volume: 0 }).unwrap();
            assert_eq!((settings.value.volume, settings.problems().len()), (10, 0));
            settings.save().unwrap();
        }
    }
}

#[test]
fn a_save_without_an_id_that_fits_two_branches_waits_for_the_game_s_word() {
    let save = to_bytes(&units::other::v2::Game { gold: 5000 }).unwrap();
    assert_eq!(refusal::<units::v3::Game>(&save), ErrorKind::Diverged);
    let gold = |branch: Branch| {
        let loaded = from_bytes_with::<units::v3::Game>(&save, &LoadOptions::new().lend(&branch));
        loaded.unwrap().value.gold
    };
    assert_eq!(
        (gold(units::other::BRANCH), gold(units::BRANCH)),
        (5000, 50_000)
    );
}

#[test]
fn a_root_that_neither_branch_changed_needs_no_word() {
    use units::other;

    let mut document = Document::new();
    document.insert_section(
        Document::MAIN,
        Section::of(&other::v2::Game { gold: 0 }).unwrap(),
    );
    let json = document.to_json().unwrap().to_string();
    assert!(json.contains("\"version\": 2"), "{json}");
    let stamp =
        Document::from_json(&json.replace("\"Game\"", "\"Log\""), &Limits::default()).unwrap();
    let stamp = stamp
        .section(Document::MAIN)
        .unwrap()
        .stamp()
        .unwrap()
        .clone();
    let log = Section::of(&units::v1::Log { lines: 3 }).unwrap();
    let payload = log.payload(&Limits::default()).unwrap().into_owned();
    document.insert_section(
        Document::MAIN,
        Section::from_parts(stamp, log.shape().unwrap(), payload),
    );
    let loaded = from_bytes::<units::v3::Log>(&document.to_bytes().unwrap());
    assert_eq!(loaded.unwrap().value.lines, 3);
}

#[test]
fn a_save_without_an_id_does_not_lose_another_branch_s_field() {
    #[derive(SaveGame)]
    struct Game {
        gold: u32,
        gems: u32,
    }
    let save = disguised(&Game { gold: 1, gems: 2 }, &units::v2::Game { gold: 0 });
    let options = LoadOptions::new().lend(&units::BRANCH);
    let error = from_bytes_with::<units::v3::Game>(&save, &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Diverged);
    assert!(error.to_string().contains("holds fields"), "{error}");
}

#[test]
fn other_steps_of_an_unreleased_version_are_reported_or_refused() {
    let save = to_bytes(&hundred::v2::Game { gold: 500 }).unwrap();
    assert!(
        from_bytes::<hundred::v2::Game>(&save)
            .unwrap()
            .report
            .is_clean()
    );
    let report = from_bytes::<thousand::v2::Game>(&save).unwrap().report;
    assert!(matches!(
        report.entries(),
        [ReportEntry::OtherSteps { version: 2, .. }]
    ));
    let lacking = to_bytes(&hundred::v3::Game {
        gold: 500,
        pet: None,
    })
    .unwrap();
    assert_eq!(refusal::<thousand::v3::Game>(&lacking), ErrorKind::Diverged);
}

#[test]
fn a_save_of_a_feature_branch_s_draft_comes_along() {
    let save = to_bytes(&playtest::v2::Game {
        gold: 5,
        pet: Some(7),
    })
    .unwrap();
    let game = from_bytes::<with_playtest::v4::Game>(&save).unwrap().value;
    assert_eq!(
        (game.gold, game.pet, game.purses),
        (5000, Some(7), vec![5000])
    );
}

#[test]
fn a_sample_s_name_says_which_branch_it_is_from() {
    let folder = tempfile::tempdir().unwrap();
    let save = to_bytes(&units::other::v2::Game { gold: 5000 }).unwrap();
    for name in ["ann.sav", "other@ann.sav"] {
        fs::write(folder.path().join(name), &save).unwrap();
    }
    savegame::testing::write_samples::<units::v3::Game>(folder.path(), &LoadOptions::new())
        .unwrap();
    for (name, gold) in [("ann", 50000), ("other@ann", 5000)] {
        let file = folder.path().join(format!("{name}.v3.expected.json"));
        let expected = fs::read_to_string(file).unwrap();
        let (earlier, last) = expected.split_once("Game at v3").unwrap();
        assert!(
            last.contains(&format!("{{\"gold\": {gold}}}")),
            "{expected}"
        );
        assert_eq!(earlier.contains("Game at v2"), name == "ann");
    }
}

#[test]
fn a_branch_with_a_mistake_is_refused() {
    use savegame_codegen::schema::{Source, model::Schema};

    let rows = [
        ("name = \"hotfix\"", "name = \"v2\"", "uses the name `v2`"),
        (
            "name = \"hotfix\"",
            "name = \"Hot fix\"",
            "cannot name a branch",
        ),
        ("tip = 2", "tip = 4", "a number from 2 to 3"),
        ("tip = 2", "", "has no `tip`"),
        ("tip = 2", "tip = 2\nfrom = \"hotfix\"", "no branch above"),
        (
            "\"Game.gold\", expr",
            "\"Game.weapon\", expr",
            "no longer match its seal",
        ),
        ("id = \"5be0c417\"", "id = \"5be\"", "8 hexadecimal digits"),
        (
            "[branch.version.struct.Chest]\nfoe",
            "[branch.version.struct.Chest]\nenemy",
            "only the branch has `Chest.enemy: Foe`",
        ),
    ];
    for (from, to, expected) in rows {
        let text = include_str!("merged.toml")
            .replace("\r\n", "\n")
            .replace(from, to);
        let error = Schema::compile(&Source::new("merged.toml", &text)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
