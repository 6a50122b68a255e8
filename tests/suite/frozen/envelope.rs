//! The file around the values: each option, the header's fields, blocks and sections.

use super::{Score, bytes, load};
use savegame::protection::{Key, Protection, ProtectionMode};
use savegame::{Document, ErrorKind, Header, Limits, LoadOptions, SaveGame};
use std::time::{Duration, UNIX_EPOCH};

const KEY: Key = Key::new(*b"the key of the frozen save files");
const THUMBNAIL: &[u8] = b"\x89PNG\r\n\x1a\n, or so";

/// Long enough that every method compresses it.
#[derive(SaveGame, Debug, PartialEq)]
struct Journal {
    lines: Vec<String>,
}

fn journal() -> Journal {
    let lines = (0..200).map(|day| format!("Day {}: walked north, and it rained", day % 7));
    Journal {
        lines: lines.collect(),
    }
}

#[derive(SaveGame, PartialEq)]
struct Terrain {
    tiles: Vec<u8>,
}

/// It fills three blocks, no two of them alike.
fn terrain() -> Terrain {
    let tiles = (0..600_000_u32).map(|at| (at / 50_000) as u8);
    Terrain {
        tiles: tiles.collect(),
    }
}

fn header(name: &str) -> Header {
    Header::from_bytes(&bytes(name)).unwrap()
}

#[test]
fn a_plain_save() {
    let score: Score = load("plain.sav", &LoadOptions::new());
    assert_eq!(score, Score { points: 1234 });

    let header = header("plain.sav");
    assert_eq!(header.format_version(), 1);
    let stamp = header.section("main").unwrap().stamp().unwrap();
    assert_eq!(
        (stamp.schema(), stamp.version(), stamp.root()),
        (None, 1, "Score")
    );
    // Without an ancestry, the id comes from the header's bytes.
    assert_eq!(header.id().to_string(), "0-3ec28b78c3dcaa17");
}

#[test]
fn each_compression() {
    for name in ["uncompressed.sav", "lz4.sav", "zlib.sav"] {
        assert_eq!(load::<Journal>(name, &LoadOptions::new()), journal());
    }
}

#[cfg(feature = "zstd")]
#[test]
fn zstd() {
    assert_eq!(load::<Journal>("zstd.sav", &LoadOptions::new()), journal());
}

#[cfg(not(feature = "zstd"))]
#[test]
fn zstd_without_its_feature_is_not_taken_for_damage() {
    let error = savegame::from_bytes::<Journal>(&bytes("zstd.sav")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn several_blocks() {
    assert!(load::<Terrain>("blocks.sav", &LoadOptions::new()) == terrain());
}

#[test]
fn each_protection() {
    let with_key = |key: Key| LoadOptions::new().protection(Protection::signed(key));
    for (name, mode) in [
        ("signed.sav", ProtectionMode::Signed),
        ("encrypted.sav", ProtectionMode::Encrypted),
    ] {
        assert_eq!(header(name).protection(), Some(mode));
        assert_eq!(header(name).metadata().title, "Protected");
        assert_eq!(load::<Journal>(name, &with_key(KEY)), journal());
        let document = Document::from_bytes_with(&bytes(name), &with_key(KEY)).unwrap();
        assert_eq!(document.value.thumbnail(), Some(THUMBNAIL));

        let refused = Document::from_bytes_with(&bytes(name), &with_key(Key::new([1; 32])));
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::WrongKey);
    }
}

#[test]
fn every_header_field_and_a_thumbnail() {
    let header = header("header.sav");
    let ancestry =
        "3-00c0ffee00c0ffee,300-ffffffffffffffff,70000-0123456789abcdef,70001-dee98b905685c041";
    assert_eq!(header.ancestry().to_string(), ancestry);
    let metadata = header.metadata();
    assert_eq!(metadata.title, "At the gate 門");
    let time = UNIX_EPOCH + Duration::new(1_798_000_000, 123_456_700);
    assert_eq!(metadata.time, Some(time));
    assert_eq!(metadata.play_time, Duration::new(3_725, 1));
    assert_eq!(metadata.location, "North road");
    assert_eq!(metadata.build, "1.0.3");
    let fields = metadata.fields.as_ref().unwrap().get::<Score>().unwrap();
    assert_eq!(fields.value, Score { points: 12 });

    let document = Document::from_bytes(&bytes("header.sav")).unwrap().value;
    assert_eq!(document.thumbnail(), Some(THUMBNAIL));
    let score = document.get::<Score>(Document::MAIN).unwrap();
    assert_eq!(score.value, Score { points: 1234 });
}

#[test]
fn several_sections_also_after_a_rewrite() {
    let frozen = Document::from_bytes(&bytes("sections.sav")).unwrap().value;
    let rewritten = Document::from_bytes(&frozen.to_bytes().unwrap())
        .unwrap()
        .value;
    for document in [frozen, rewritten] {
        let names: Vec<_> = document.sections().map(|(name, _)| name).collect();
        assert_eq!(names, ["Rival", "empty", "journal", "mods/鍛冶", "player"]);
        // These two share a shape.
        assert_eq!(document.get::<Score>("Rival").unwrap().value.points, 2);
        assert_eq!(document.get::<Score>("player").unwrap().value.points, 1);
        assert_eq!(document.get::<Journal>("journal").unwrap().value, journal());
        for (name, version, payload) in [("empty", 0, &[][..]), ("mods/鍛冶", 300, &[0, 1, 255])]
        {
            let opaque = document.section(name).unwrap();
            assert_eq!((opaque.stamp(), opaque.version()), (None, version));
            assert_eq!(opaque.payload(&Limits::default()).unwrap(), payload);
        }
    }
}

#[test]
fn sections_that_share_their_marks() {
    let document = Document::from_bytes(&bytes("shared-marks.sav")).unwrap();
    let json = document.value.to_json().unwrap().to_string();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let marks = Vec::from_iter((2..202).map(|version| [version, version * 7]));
    for index in 0..260 {
        let section = &json["sections"][index.to_string()];
        assert_eq!(section["marks"], serde_json::json!(marks));
        assert_eq!(section["version"], 201);
        assert_eq!(section["value"]["points"], index);
    }
}
