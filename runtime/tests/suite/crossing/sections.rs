//! Fields that move between the sections of a document.

use super::{refusal, through_a_file};
use crate::support::{Folder, kept};
use savegame::{Document, ErrorKind, LoadOptions, Replace, SaveGame};

savegame::schema!(mod towns = "tests/suite/crossing/towns.toml");
savegame::schema!(mod forked = "tests/suite/crossing/forked.toml");

#[derive(SaveGame, Debug, PartialEq)]
#[save(schema = towns)]
struct Economy {
    wares: u32,
    tax: u8,
}

#[derive(SaveGame, Debug, PartialEq)]
#[save(schema = towns)]
struct Census {
    fired: u32,
    hired: u32,
    purse: Vec<Gold>,
}

#[derive(SaveGame, Debug, PartialEq)]
struct Gold(u32);

#[derive(SaveGame, Debug, PartialEq)]
#[save(schema = towns)]
struct Weather {
    rain: u8,
}

#[derive(SaveGame, Debug, PartialEq)]
#[save(schema = towns)]
struct Wind {
    gusts: u16,
    is_calm: bool,
}

const ECONOMY: Economy = Economy { wares: 5, tax: 4 };

fn census() -> Census {
    Census {
        fired: 2,
        hired: (7 + 1 + 2) * 2,
        purse: vec![Gold(300)],
    }
}

fn launch() -> Document {
    use towns::v1::*;
    let (purse, wind) = (vec![Gold(3)], 12);
    let economy = Economy {
        wares: 5,
        workers: 7,
        purse,
    };
    let mut document = Document::new();
    document.insert("economy", &economy).unwrap();
    document.insert("tally", &Tally { fired: 2 }).unwrap();
    document.insert("tax", &Tax { rate: 4 }).unwrap();
    document
        .insert("weather", &Weather { rain: 6, wind })
        .unwrap();
    through_a_file(&document)
}

fn launch_without(section: &str) -> Document {
    let mut document = launch();
    document.remove(section);
    document
}

fn names(document: &Document) -> Vec<&str> {
    document.sections().map(|it| it.0).collect()
}

#[test]
fn a_field_moves_between_sections_amid_their_own_steps() {
    let document = launch();
    let loaded = document.get::<Census>("tally").unwrap();
    assert_eq!(loaded.value, census());
    let report = loaded.report.to_string();
    assert!(
        report.contains("move Economy.workers to Tally.hired"),
        "{report}"
    );
    assert_eq!(report.matches("migrated to version").count(), 3, "{report}");
    assert_eq!(document.get::<Economy>("economy").unwrap().value, ECONOMY);

    let mut restored = Census {
        fired: 0,
        hired: 0,
        purse: Vec::new(),
    };
    document.restore("tally", &mut restored).unwrap();
    assert_eq!(restored, census());
}

#[test]
fn a_past_version_gets_only_its_own_steps() {
    let tally = launch().get::<towns::v3::Tally>("tally").unwrap().value;
    assert_eq!(tally.hired, 7 + 1 + 2);
    assert_eq!(
        launch()
            .get::<towns::v1::Tally>("tally")
            .unwrap()
            .value
            .fired,
        2
    );
}

#[test]
fn a_section_that_was_split_off_takes_the_name_that_it_is_loaded_by() {
    let wind = Wind {
        gusts: 12,
        is_calm: true,
    };
    let mut document = launch();
    assert_eq!(document.get::<Wind>("wind").unwrap().value, wind);

    document
        .upgrade::<Weather>("weather", &LoadOptions::new())
        .unwrap();
    assert!(names(&document).contains(&"split-off.towns.Wind"));
    let mut document = through_a_file(&document);
    assert_eq!(document.get::<Wind>("wind").unwrap().value, wind);

    let mut written = document.clone();
    written.insert("wind", &wind).unwrap();
    document
        .upgrade::<Wind>("wind", &LoadOptions::new())
        .unwrap();
    for document in [written, document] {
        assert_eq!(
            names(&document),
            ["economy", "tally", "tax", "weather", "wind"]
        );
    }
}

#[test]
fn a_write_back_stores_both_ends_and_keeps_the_original() {
    let folder = Folder::new();
    folder
        .store
        .write("a", &launch(), Replace::Compatible)
        .unwrap();
    let store = folder.launch();
    let mut document = store.read("a").unwrap().value;
    document
        .upgrade::<Economy>("economy", &LoadOptions::new())
        .unwrap();
    store.write_back("a", &document).unwrap();

    let document = folder.launch().read("a").unwrap().value;
    assert_eq!(names(&document), ["economy", "tally", "weather"]);
    let loaded = document.get::<Census>("tally").unwrap();
    assert_eq!((loaded.value, loaded.report.is_clean()), (census(), true));
    assert_eq!(kept(&store, "a").len(), 1);
}

#[test]
fn a_replaced_section_first_hands_over_what_moves_out_of_it() {
    let mut document = launch();
    document.insert("economy", &ECONOMY).unwrap();
    let document = through_a_file(&document);
    assert_eq!(document.get::<Census>("tally").unwrap().value, census());
}

#[test]
fn a_destination_is_refused_without_its_source() {
    let alone = refusal(launch().section("tally").unwrap().get::<Census>());
    assert!(alone.contains("loaded alone"), "{alone}");
    let missing = refusal(launch_without("economy").get::<Census>("tally"));
    assert!(missing.contains("no source"), "{missing}");
    let plain = savegame::to_bytes(&towns::v1::Tally { fired: 2 }).unwrap();
    refusal(savegame::from_bytes::<Census>(&plain));
}

#[test]
fn a_value_stands_in_only_for_a_source_that_the_save_never_had() {
    let loaded = launch_without("tax").get::<Economy>("economy").unwrap();
    assert_eq!(loaded.value.tax, 9);
    assert!(
        loaded
            .report
            .to_string()
            .contains("Economy.tax is not in the save")
    );
    refusal(launch().section("economy").unwrap().get::<Economy>());

    let mut mixed = launch();
    mixed.insert_section("economy", savegame::Section::of(&ECONOMY).unwrap());
    let message = refusal(mixed.get::<Census>("tally"));
    assert!(
        message.contains("only as another version wrote it"),
        "{message}"
    );
}

#[test]
fn a_source_is_refused_without_its_destination() {
    let mut document = launch_without("tally");
    let message = refusal(document.upgrade::<Economy>("economy", &LoadOptions::new()));
    assert!(message.contains("the save has no `Tally`"), "{message}");
    assert_eq!(document.section("economy").unwrap().version(), 1);
    assert_eq!(document.get::<Weather>("weather").unwrap().value.rain, 6);
}

#[test]
fn a_section_that_no_step_makes_is_still_missing() {
    let missing = launch_without("weather").get::<Wind>("wind").unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Missing);
}

#[test]
fn each_branch_takes_its_own_way_across() {
    let vault = |bank: &dyn Fn(&mut Document)| {
        let mut document = Document::new();
        document
            .insert("vault", &forked::v1::Vault { keys: 1 })
            .unwrap();
        bank(&mut document);
        let vault = through_a_file(&document).get::<forked::v4::Vault>("vault");
        vault.map(|it| (it.value.gold, it.value.gems)).unwrap()
    };
    let launch = forked::v1::Bank { gold: 5, gems: 2 };
    assert_eq!(vault(&|it| it.insert("bank", &launch).unwrap()), (500, 2));
    let hotfix = forked::hotfix::v2::Bank { gold: 500, gems: 2 };
    assert_eq!(vault(&|it| it.insert("bank", &hotfix).unwrap()), (500, 2));
}

const CALM: Wind = Wind {
    gusts: 0,
    is_calm: true,
};

/// The launch's save, and the same after the source's write-back.
fn before_and_after_the_split() -> [Document; 2] {
    let mut split = launch();
    let options = LoadOptions::new();
    split.upgrade::<Weather>("weather", &options).unwrap();
    [launch(), through_a_file(&split)]
}

#[test]
fn a_split_off_value_outlasts_others_of_its_type() {
    for mut document in before_and_after_the_split() {
        document.insert("moon-wind", &CALM).unwrap();
        document.insert("weather", &Weather { rain: 1 }).unwrap();
        let document = through_a_file(&document);
        assert_eq!(document.get::<Wind>("moon-wind").unwrap().value, CALM);
        assert_eq!(document.get::<Wind>("wind").unwrap().value.gusts, 12);
    }
}

#[test]
fn a_split_off_value_goes_to_one_name_and_the_report_says_which() {
    for mut document in before_and_after_the_split() {
        for _ in 0..2 {
            let report = document.get::<Wind>("wind").unwrap().report.to_string();
            assert!(report.contains(r#"`Wind` as "wind""#), "{report}");
        }
        let other = document.get::<Wind>("moon-wind").unwrap_err();
        assert_eq!(other.kind(), ErrorKind::Missing);

        document.insert("wind", &CALM).unwrap();
        let document = through_a_file(&document);
        document.get::<Weather>("weather").unwrap();
        let other = document.get::<Wind>("moon-wind").unwrap_err();
        assert_eq!(other.kind(), ErrorKind::Missing);
    }
}

#[test]
fn a_plain_load_names_the_half_of_a_split_that_it_leaves_in_the_slot() {
    let folder = Folder::new();
    let whole = towns::v1::Weather { rain: 6, wind: 12 };
    folder.store.save("a", &whole).unwrap();
    for _ in 0..2 {
        let store = folder.launch();
        let report = store.load::<Weather>("a").unwrap().report.to_string();
        assert!(report.contains("split-off.towns.Wind"), "{report}");
        let document = store.read("a").unwrap().value;
        assert_eq!(document.get::<Wind>("wind").unwrap().value.gusts, 12);
    }
}
