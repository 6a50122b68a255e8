//! Which builds a game's source calls for.

use super::{Builds, Choice};
use cargo_metadata::MetadataCommand;
use std::fs;

const FEATURES: &str = "default = ['sound']\nsound = []\na = []\nb = []\nboth = ['a', 'b']\n\
                        dlc = ['items/rare']";

/// `game` is the first file of a crate with [`FEATURES`], which uses the crate `items`.
fn find(game: &str, others: &[(&str, &str)], given: &[&str]) -> Builds {
    let folder = tempfile::tempdir().unwrap();
    let manifest = format!(
        "[package]\nname = 'game'\n[dependencies]\nitems.path = 'items'\n[features]\n{FEATURES}\n[workspace]"
    );
    let files = [
        ("Cargo.toml", &*manifest),
        ("src/main.rs", game),
        (
            "items/Cargo.toml",
            "[package]\nname = 'items'\n[features]\nrare = []",
        ),
        ("items/src/lib.rs", ""),
    ];
    for (name, text) in files.iter().chain(others) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let metadata = MetadataCommand::new()
        .no_deps()
        .current_dir(folder.path())
        .exec();
    let mut packages = metadata.unwrap().packages;
    packages.sort_by(|a, b| a.name.cmp(&b.name));
    let given = Choice {
        named: given.iter().map(|it| it.to_string()).collect(),
        ..Choice::default()
    };
    Builds::find(
        &given,
        &packages[..1],
        &Vec::from_iter(&packages),
        |_, _| true,
    )
}

fn flags(builds: &Builds) -> Vec<String> {
    let each = builds.arguments.iter().map(|it| it.join(" "));
    each.map(|it| {
        it.replace("--features=", "")
            .replace("--no-default-features ", "")
    })
    .collect()
}

fn with_fields(fields: &str) -> String {
    format!("#[derive(SaveGame)] struct Game {{ {fields} }}")
}

#[test]
fn a_game_without_conditions_on_saved_data_is_built_once_as_given() {
    let code = with_fields("#[cfg(feature = \"a\")] #[save(skip)] x: u8, #[cfg(test)] y: u8")
        + "#[derive(SaveGame)] #[save(opt_in)] struct Some { #[cfg(feature = \"a\")] x: u8 }
           #[derive(Serialize)] struct Message { #[cfg(feature = \"a\")] x: u8 }
           #[cfg(feature = \"a\")] struct Other;";
    let builds = find(&code, &[], &["b"]);
    assert_eq!(
        (flags(&builds), builds.scan.gated.len()),
        (vec!["b".to_owned()], 0)
    );
}

#[test]
fn features_are_switched_until_each_member_is_in_some_build() {
    let (a, b) = (
        "#[cfg(feature = \"a\")] a: u8,",
        "#[cfg(feature = \"b\")] b: u8,",
    );
    let two = with_fields(&format!("{a}{b}"));
    let exclusive =
        two.clone() + "#[cfg(all(feature = \"a\", feature = \"b\"))] compile_error!(\"\");";
    let quiet = with_fields("#[cfg_attr(feature = \"sound\", save(skip))] x: u8");
    let either = with_fields(&format!("{a} #[cfg(not(feature = \"a\"))] c: u8"));
    for (code, given, expected) in [
        (&two, &[][..], &["game/a game/b game/default"][..]),
        (&two, &["both"], &["both"]),
        (&exclusive, &["b"], &["game/a game/default", "b"]),
        (&quiet, &["b", "bevy/x11"], &["game/b bevy/x11"]),
        (&either, &["both"], &["both", "game/b game/default"]),
    ] {
        assert_eq!(flags(&find(code, &[], given)), expected, "{code}");
    }
}

#[test]
fn conditions_are_found_in_other_files_crates_and_macros_under_their_saved_names() {
    let rare = "wrap! { #[derive(savegame::SaveGame)] #[save(name = \"Thing\")] enum Item {
        #[cfg(feature = \"rare\")] Orb,
        Gem { #[cfg(windows)] #[save(with = Map<A, B>, name = \"cut\")] r#type: u8 },
    } }";
    let root = "#[derive(SaveGame)] struct Port { #[save(serde)] stats: Vec<Stats> }
        #[derive(Serialize)] struct Stats { #[cfg(debug_assertions)] luck: u8 }";
    let files = [
        ("items/src/lib.rs", "mod all { mod rare; }"),
        ("items/src/all/rare/mod.rs", rare),
        (
            "src/sea.rs",
            "#[path = \"main.rs\"] mod circle; #[path = \"x.rs\"] mod port;",
        ),
        ("src/x.rs", root),
    ];
    let builds = find("#[cfg(feature = \"a\")] mod sea;", &files, &[]);
    assert_eq!(flags(&builds), ["game/a game/default game/dlc"]);
    assert_eq!(
        Vec::from_iter(&builds.scan.gated),
        ["Thing.Gem.cut", "Thing.Orb"]
    );
    let in_serde = Vec::from_iter(builds.scan.gated_in_serde);
    assert_eq!(
        in_serde,
        [("Stats.luck".to_owned(), "Port.stats".to_owned())]
    );
}
