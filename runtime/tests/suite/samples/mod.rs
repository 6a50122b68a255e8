//! The checks that a game runs on its own saves and steps.

mod builds;
pub(crate) mod conditions;
mod crossing;
mod made;

use savegame::testing::{
    Unaided, check_samples, check_samples_in_place, check_steps, write_samples,
};
use savegame::{Document, ErrorKind, LoadOptions, MigrationContext, SaveGame};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::num::NonZero;
use std::path::Path;
use tempfile::{TempDir, tempdir};

savegame::schema!(mod first = "tests/suite/samples/first.toml");
savegame::schema!(mod knots = "tests/suite/samples/knots.toml");
savegame::schema!(mod second = "tests/suite/samples/second.toml");

/// Lets a test edit the step, as a later commit would.
struct Step(fn(u32) -> Option<u32>);

const AS_RELEASED: Step = Step(|ms| Some(ms / 1000));

pub(crate) fn seconds(
    ms: u32,
    cx: &MigrationContext<'_>,
) -> Result<u32, Box<dyn std::error::Error + Send + Sync>> {
    Ok(cx.data::<Step>()?.0(ms).ok_or("no such time")?)
}

fn lend(step: &Step) -> LoadOptions<'_> {
    LoadOptions::new().lend(step)
}

/// Both releases' samples, and a player's save.
fn released() -> TempDir {
    let folder = tempdir().unwrap();
    write_samples::<first::v1::Game>(&folder, &LoadOptions::new()).unwrap();
    let game = first::v1::Game {
        best_ms: 90_500,
        bag: [
            ("a".into(), first::v1::Kind::Coin),
            ("b".into(), first::v1::Kind::Coin),
        ]
        .into(),
        plan: first::v1::Plan::Rest,
    };
    let mut document = Document::new();
    document.insert("the/game", &game).unwrap();
    fs::write(folder.path().join("ann.sav"), document.to_bytes().unwrap()).unwrap();
    write_samples::<second::v2::Game>(&folder, &lend(&AS_RELEASED)).unwrap();
    folder
}

fn files(folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(&folder).unwrap().map(Result::unwrap);
    let file = |it: fs::DirEntry| {
        (
            it.file_name().into_string().unwrap(),
            fs::read(it.path()).unwrap(),
        )
    };
    entries.map(file).collect()
}

fn failure(folder: &TempDir, options: &LoadOptions<'_>) -> String {
    check_samples::<second::v2::Game>(folder, options)
        .unwrap_err()
        .to_string()
}

#[test]
fn each_actor_of_a_saved_world_is_a_sample() {
    use savegame::world::{Actor, ActorId, World};
    let game = |best_ms| first::v1::Game {
        best_ms,
        bag: [].into(),
        plan: first::v1::Plan::Rest,
    };
    let actor = |number: u32| Actor::new(ActorId::numbered(number.into()), game(777_000 + number));
    let mut actors: Vec<_> = (0..6).map(actor).collect();
    let (mut world, mut document) = (World::<Vec<_>>::new(), Document::new());
    world.class(|actors| actors).unwrap();
    world.enter("cave", &mut actors).unwrap();
    world.capture(&mut actors, &mut document).unwrap();
    let folder = released();
    fs::write(folder.path().join("bo.sav"), document.to_bytes().unwrap()).unwrap();

    let summary = write_samples::<second::v2::Game>(&folder, &lend(&AS_RELEASED)).unwrap();
    assert_eq!(summary.written, [folder.path().join("bo.v2.expected.json")]);
    let expected = fs::read_to_string(&summary.written[0]).unwrap();
    assert_eq!(
        expected.matches("loads").count(),
        8,
        "four actors at two versions"
    );
    check_samples::<second::v2::Game>(&folder, &lend(&AS_RELEASED)).unwrap();

    let changes_the_first = Step(|ms| Some(if ms == 777_000 { 0 } else { ms / 1000 }));
    let refuses_the_last = Step(|ms| (ms != 777_005).then_some(ms / 1000));
    for (step, number) in [(changes_the_first, 0), (refuses_the_last, 5)] {
        let message = failure(&folder, &lend(&step));
        let named = format!(".{}: ", ActorId::numbered(number));
        assert!(message.contains(&named), "{message}");
    }
}

fn assert_covered(files: &BTreeMap<String, Vec<u8>>, variants: &str) {
    let is_generated = |name: &str| name.starts_with('v') && name.ends_with(".expected.json");
    let expected = files.iter().filter(|(name, _)| is_generated(name));
    let expected: String = expected
        .map(|(_, json)| str::from_utf8(json).unwrap())
        .collect();
    for variant in variants.split(' ') {
        assert!(
            expected.contains(&format!("\"{variant}\"")),
            "{variant} in {expected}"
        );
    }
}

#[test]
fn recursive_wide_and_empty_enums_are_generated() {
    let (folder, options) = (tempdir().unwrap(), LoadOptions::new());
    write_samples::<knots::v2::Knots>(&folder, &options).unwrap();
    assert_covered(
        &files(&folder),
        "Brass Iron Skeleton Ajar Trap Dart Pit A B C D E F G",
    );
    assert_eq!(
        check_samples::<knots::v2::Knots>(&folder, &options)
            .unwrap()
            .notes,
        [""; 0]
    );
    assert_eq!(
        check_steps::<knots::v2::Knots>(0..50, &options)
            .unwrap()
            .notes,
        [""; 0]
    );
}

#[test]
fn samples_cover_every_variant_and_are_always_the_same() {
    let files = files(released());
    assert_eq!(files, self::files(released()));
    assert_covered(
        &files,
        "Coin Gem Note Oval Pear Round Square Both Rest Take",
    );
    let names = [
        "ann.sav",
        "ann.v2.expected.json",
        "v1.expected.json",
        "v1.sav",
        "v2.expected.json",
        "v2.sav",
    ];
    assert_eq!(Vec::from_iter(files.keys()), names);
    let player = str::from_utf8(&files["ann.v2.expected.json"]).unwrap();
    assert!(player.contains("\"best_seconds\": 90,"), "{player}");
}

#[test]
fn an_edit_that_changes_an_old_result_is_caught_and_never_recorded() {
    let folder = released();
    let before = files(&folder);
    let summary = check_samples::<second::v2::Game>(&folder, &lend(&AS_RELEASED)).unwrap();
    assert!(
        summary.checked > 6 && summary.loaded == summary.checked,
        "{summary}"
    );
    assert_eq!(summary.notes, [""; 0]);

    let edited = Step(|ms| Some(ms / 100));
    write_samples::<second::v2::Game>(&folder, &lend(&edited)).unwrap();
    assert_eq!(files(&folder), before);
    let message = failure(&folder, &lend(&edited));
    assert!(
        message
            .contains("ann.the%2Fgame: at version 2, expected -> now\n  best_seconds: 90 -> 905"),
        "{message}"
    );
    assert!(message.contains("v1#3.Game: at version 2"), "{message}");
    assert!(failure(&folder, &lend(&Step(|_| None))).contains("no such time"));
    assert!(failure(&folder, &lend(&Step(|_| panic!("oops")))).contains("panicked: oops"));
}

#[test]
fn expected_values_may_be_in_any_order() {
    let folder = released();
    let json = r#"{"value": {"plan": "Rest", "bag": {"b": "Coin", "a": "Coin"}, "best_seconds": 90}, "loads": true}"#;
    let json = format!(r#"{{"Game at v2 in ann": {{"the/game": {json}}}}}"#);
    let file = folder.path().join("ann.v2.expected.json");
    fs::write(&file, json.replace("the/game", "other")).unwrap();
    let message = failure(&folder, &lend(&AS_RELEASED));
    assert!(
        message.contains("`the/game` is new") && message.contains("`other` is gone"),
        "{message}"
    );
    fs::write(&file, json).unwrap();
    check_samples_in_place::<second::v2::Game>(&folder, &lend(&AS_RELEASED)).unwrap();
}

#[test]
fn nothing_is_passed_over_in_silence() {
    let folder = released();
    assert!(failure(&folder, &LoadOptions::new()).contains("lend one with `LoadOptions::lend`"));
    let unaided = check_samples::<second::v2::Game>(&folder, &LoadOptions::new().lend(&Unaided));
    assert!(
        unaided
            .unwrap()
            .to_string()
            .contains("v1#1.Game: passed over")
    );

    let other_root = check_samples::<second::v1::Options>(&folder, &LoadOptions::new());
    assert_eq!(other_root.unwrap_err().kind(), ErrorKind::Missing);

    fs::write(
        folder.path().join("cut.sav"),
        &files(&folder)["ann.sav"][..20],
    )
    .unwrap();
    assert!(failure(&folder, &lend(&AS_RELEASED)).contains("\ncut: "));
}

#[derive(SaveGame)]
#[save(schema = first, validate = few_levels)]
struct Options {
    #[save(serde)]
    dice: ([u64; 4], HashMap<u8, u8>),
    level: u32,
    lives: NonZero<u8>,
    #[save(with = Port)]
    port: u16,
}

fn few_levels(options: &OptionsSave) -> Result<(), &'static str> {
    (options.level < 5).then_some(()).ok_or("no such level")
}

enum Port {}

impl savegame::adapter::Adapter<u16> for Port {
    type Save = String;

    fn capture(port: &u16) -> savegame::Result<String> {
        Ok(port.to_string())
    }

    fn from_save(text: String) -> savegame::Result<u16> {
        text.parse()
            .map_err(|_| savegame::Error::new(ErrorKind::Invalid, "not a port"))
    }
}

#[test]
fn samples_suit_the_games_types_and_must_go_on_loading() {
    let (folder, options) = (tempdir().unwrap(), LoadOptions::new());
    assert_eq!(
        write_samples::<Options>(&folder, &options).unwrap().notes,
        [""; 0]
    );
    let player = Options {
        dice: ([1; 4], (0..20).map(|side| (side, side)).collect()),
        level: 1,
        lives: NonZero::<u8>::MIN,
        port: 80,
    };
    fs::write(
        folder.path().join("bo.sav"),
        savegame::to_bytes(&player).unwrap(),
    )
    .unwrap();
    assert_eq!(
        check_samples::<Options>(&folder, &options).unwrap().notes,
        [""; 0]
    );

    #[derive(SaveGame)]
    #[save(schema = first, name = "Options")]
    struct OtherBlob {
        #[save(serde)]
        dice: [f32; 9],
        level: u32,
        lives: u8,
        port: String,
    }
    let error = check_samples::<OtherBlob>(&folder, &options).unwrap_err();
    assert!(
        error.to_string().contains("v1#1.Options: Options.dice"),
        "{error}"
    );
}

#[test]
fn a_root_fails_until_one_of_its_samples_loads() {
    #[derive(SaveGame)]
    #[save(schema = first, name = "Options", validate = never)]
    struct Picky {
        dice: savegame::data::Blob,
        level: u32,
        lives: u8,
        port: String,
    }
    fn never(_: &PickySave) -> Result<(), &'static str> {
        Err("never")
    }
    let (folder, options) = (tempdir().unwrap(), LoadOptions::new());
    write_samples::<Picky>(&folder, &options).unwrap();
    let message = check_samples::<Picky>(&folder, &options)
        .unwrap_err()
        .to_string();
    for part in [
        "no sample of `Options`",
        "(v1#1.Options: Options: refused: never)",
        "#[save(sample",
    ] {
        assert!(message.contains(part), "{message}");
    }

    // A build that takes other values adds them to those of the release.
    let message = check_samples::<Options>(&folder, &options)
        .unwrap_err()
        .to_string();
    assert!(message.ends_with("which writes some that do"), "{message}");
    write_samples::<Options>(&folder, &options).unwrap();
    let summary = check_samples::<Options>(&folder, &options).unwrap();
    assert_eq!((summary.checked, summary.loaded), (5, 3));
    assert!(
        write_samples::<Options>(&folder, &options)
            .unwrap()
            .written
            .is_empty()
    );
}

#[test]
fn a_value_that_changes_at_each_load_is_caught() {
    #[derive(SaveGame)]
    #[save(after_load = Drifting::grow)]
    struct Drifting {
        age: u8,
    }
    impl Drifting {
        fn grow(&mut self) {
            self.age += 1;
        }
    }
    let folder = tempdir().unwrap();
    fs::write(
        folder.path().join("a.sav"),
        savegame::to_bytes(&Drifting { age: 1 }).unwrap(),
    )
    .unwrap();
    let error = check_samples::<Drifting>(&folder, &LoadOptions::new()).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("a: saving and loading again changed it\n  age: 2 -> 3"),
        "{error}"
    );
}

#[test]
fn random_values_find_a_step_that_panics() {
    let check = |seeds, step: &Step| check_steps::<second::v2::Game>(seeds, &lend(step));
    assert_eq!(check(0..100, &AS_RELEASED).unwrap().checked, 100);
    let refusing = check(0..100, &Step(|ms| ms.checked_mul(60))).unwrap();
    assert!(refusing.notes[0].contains("no such time"), "{refusing}");

    let dividing = Step(|ms| Some(1000 / ms));
    let message = check(0..100, &dividing).unwrap_err().to_string();
    let start =
        "the step to version 2 panicked (attempt to divide by zero) on this value of version 1";
    assert!(
        message.starts_with(start) && message.contains("\"best_ms\": 0"),
        "{message}"
    );
    let seed = message
        .split("from seed ")
        .nth(1)
        .unwrap()
        .split(';')
        .next();
    let seed: u64 = seed.unwrap().parse().unwrap();
    assert_eq!(
        check(seed..seed + 1, &dividing).unwrap_err().to_string(),
        message
    );

    let unlent = check_steps::<second::v2::Game>(0..1, &LoadOptions::new());
    assert!(unlent.unwrap_err().to_string().contains("lend one"));
}
