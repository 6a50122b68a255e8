//! Files that serde wrote, imported without the structs that wrote them.

mod foreign;

use savegame::legacy::{Layout, convert};
use savegame::{ErrorKind, LoadOptions, Result};
use serde::Serialize;
use serde::de::DeserializeSeed;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

savegame::schema!(mod save = "tests/suite/legacy/farm.toml");

use save::latest::Game;

#[derive(Serialize)]
struct First {
    score: u32,
    gold: u32,
}

#[derive(Serialize)]
struct Third {
    score: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    barn: Option<Barn>,
    gold: u32,
}

#[derive(Serialize, savegame::SaveGame)]
struct Barn {
    #[serde(rename = "Title")]
    name: String,
    time: Duration,
    empty: Empty,
    stock: BTreeMap<u16, BTreeSet<bool>>,
    crops: Vec<Crop>,
    place: (i64, [f32; 2], Pair),
    nothing: Vec<()>,
    last: Result<Id, char>,
    annex: Option<Box<Barn>>,
}

#[derive(Serialize, savegame::SaveGame)]
struct Empty;

#[derive(Serialize, savegame::SaveGame)]
struct Id(u128);

#[derive(Serialize, savegame::SaveGame)]
struct Pair(i8, u8);

#[derive(Serialize, savegame::SaveGame)]
enum Crop {
    Weed,
    Corn {
        ears: u8,
        age: u16,
    },
    #[serde(rename = "bean")]
    Bean(u8),
    Rye(u8, String),
}

fn barn(annex: Option<Barn>) -> Barn {
    Barn {
        name: "Old \"Red\"".into(),
        time: Duration::from_millis(1500),
        empty: Empty,
        stock: [(300, [true, false].into()), (2, [].into())].into(),
        crops: vec![
            Crop::Rye(1, "é".into()),
            Crop::Weed,
            Crop::Bean(2),
            Crop::Corn { ears: 3, age: 400 },
        ],
        place: (-5, [0.25, 1e9], Pair(-1, 255)),
        nothing: vec![(); 200],
        last: annex.as_ref().map(|_| Id(u128::MAX)).ok_or('x'),
        annex: annex.map(Box::new),
    }
}

fn first() -> Layout {
    Layout::of::<save::v1::Game>().order("Game", &["score", "gold"])
}

fn second() -> Layout {
    Layout::of::<save::v2::Game>().order("Game", &["score", "gold"])
}

fn third() -> Layout {
    let barn = &[
        "name", "time", "empty", "stock", "crops", "place", "nothing", "last", "annex",
    ];
    Layout::of::<save::v3::Game>()
        .order("Game", &["score", "barn", "gold"])
        .order("Barn", barn)
        .order("Crop", &["Weed", "Corn", "Bean", "Rye"])
        .order("Crop.Corn", &["ears", "age"])
        .rename("Barn.name", "Title")
        .rename("Crop.Bean", "bean")
}

fn bincode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::legacy()).unwrap()
}

fn from_bincode(file: &[u8], layouts: &[Layout]) -> Result<Game> {
    let save = convert::<Game, _>(file, layouts, &LoadOptions::new(), |seed| {
        bincode::serde::seed_decode_from_slice(seed, file, bincode::config::legacy())
    })?;
    Ok(savegame::from_bytes(&save)?.value)
}

fn from_json(file: &str, layouts: &[Layout]) -> Result<Game> {
    let save = convert::<Game, _>(file.as_bytes(), layouts, &LoadOptions::new(), |seed| {
        let mut json = serde_json::Deserializer::from_str(file);
        let parsed = seed.deserialize(&mut json)?;
        json.end().map(|()| (parsed, file.len()))
    })?;
    Ok(savegame::from_bytes(&save)?.value)
}

fn game(best: u32, gold: u32) -> Game {
    Game {
        barn: None,
        best,
        gold,
    }
}

#[test]
fn each_file_is_imported_as_the_version_that_it_matches() {
    let (layouts, old) = ([first(), third()], First { score: 1, gold: 2 });
    let new = Third {
        score: 1,
        barn: Some(barn(Some(barn(None)))),
        gold: 2,
    };
    let barn = crate::support::reload(new.barn.as_ref().unwrap())
        .unwrap()
        .value;
    let expected = Game {
        barn: Some(barn),
        ..game(1, 2)
    };
    assert_eq!(
        from_bincode(&bincode(&old), &layouts).unwrap(),
        game(1, 200)
    );
    assert_eq!(from_bincode(&bincode(&new), &layouts).unwrap(), expected);
    let json = [serde_json::to_string(&old), serde_json::to_string(&new)].map(Result::unwrap);
    assert_eq!(from_json(&json[0], &layouts).unwrap(), game(1, 200));
    assert_eq!(from_json(&json[1], &layouts).unwrap(), expected);
}

#[test]
fn a_file_that_two_layouts_fit_is_taken_only_if_they_agree() {
    let swapped = Layout::of::<save::v1::Game>().order("Game", &["gold", "score"]);
    for layouts in [[first(), second()], [second(), first()], [first(), swapped]] {
        let error = from_bincode(&bincode(&First { score: 1, gold: 2 }), &layouts).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Diverged, "{error}");
        assert_eq!(from_bincode(&[0; 8], &layouts).unwrap(), game(0, 0));
    }
    let overflowing = bincode(&First {
        score: 1,
        gold: u32::MAX,
    });
    let error = from_bincode(&overflowing, &[first(), second()]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Diverged, "{error}");
    assert_eq!(
        from_bincode(&overflowing, &[second()]).unwrap(),
        game(1, u32::MAX)
    );
}

#[test]
fn a_field_may_be_missing_only_where_the_layout_says_so() {
    let file = r#"{"gold": 2, "score": 1}"#;
    let error = from_json(file, &[third()]).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("as version 3: `Game.barn` is missing"),
        "{error}"
    );
    let lenient = || third().may_omit("Game.barn");
    assert_eq!(from_json(file, &[second(), lenient()]).unwrap(), game(1, 2));
    assert_eq!(
        from_json(file, &[first(), lenient()]).unwrap_err().kind(),
        ErrorKind::Diverged
    );
    for file in [
        r#"{"gold": 2, "score": 1, "x": 0}"#,
        r#"{"gold": 2, "gold": 2, "score": 1}"#,
        "",
    ] {
        assert_eq!(
            from_json(file, &[first()]).unwrap_err().kind(),
            ErrorKind::NotASave
        );
    }
}

#[test]
fn a_mistake_in_one_layout_is_not_taken_for_a_misfit() {
    let bare = Layout::of::<save::v2::Game>;
    for (layout, words) in [
        (bare(), "the order of `Game` is not known"),
        (
            bare().order("Game", &["gold", "gold"]),
            "list each of them once",
        ),
        (
            second().rename("Game.best", "x"),
            "in version 2, there is no `Game.best`",
        ),
        (second().may_omit("Game.gold"), "`Game.gold` has no value"),
    ] {
        let error = from_bincode(&[0; 8], &[first(), layout]).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    let error = from_bincode(&[0; 8], &[Layout::of::<save::v3::Pair>()]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongRoot);
}

#[test]
fn every_order_is_asked_for_whatever_the_file_holds() {
    let layout = Layout::of::<save::v3::Game>().order("Game", &["score", "barn", "gold"]);
    let error = from_bincode(&[0; 9], &[layout]).unwrap_err();
    let words = "the order of `Barn`, `Crop`, `Crop.Corn` is not known";
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_damaged_file_gives_an_error_or_a_value_and_never_a_panic() {
    let file = bincode(&Third {
        score: 1,
        barn: Some(barn(None)),
        gold: 2,
    });
    for at in 0..file.len() {
        let cut = from_bincode(&file[..at], &[third()]).unwrap_err();
        assert_eq!(cut.kind(), ErrorKind::NotASave);
        let mut flipped = file.clone();
        flipped[at] ^= 0x80;
        let whole = from_bincode(&file, &[third()]).unwrap();
        assert_ne!(
            from_bincode(&flipped, &[third()]).ok(),
            Some(whole),
            "byte {at}"
        );
    }
}
