//! The bytes are what `docs/format.md` says, and later releases have the room that it promises.

use crate::support::*;
use savegame::inspect::FileRole;
use savegame::testing::rebuild_checksums;
use savegame::{Document, ErrorKind, Replace, Section, from_bytes, to_bytes};

/// Changes a header's fields, and makes its length and checksum match.
pub fn edit_fields(file: &[u8], edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let mut fields = file[20..20 + length].to_vec();
    edit(&mut fields);
    let new_length = (fields.len() as u32).to_le_bytes();
    let mut edited = [
        &file[..12],
        &new_length,
        &[0; 4],
        &fields,
        &file[20 + length..],
    ]
    .concat();
    rebuild_checksums(&mut edited);
    edited
}

fn with_byte(file: &[u8], at: usize, byte: u8) -> Vec<u8> {
    let mut edited = file.to_vec();
    edited[at] = byte;
    rebuild_checksums(&mut edited);
    edited
}

#[test]
fn the_documented_example_is_what_is_written() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/format.md"));
    let manual = manual.unwrap();
    let example = manual
        .split("```hex")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let words = example
        .lines()
        .flat_map(|line| line.split('#').next().unwrap().split_whitespace());
    let expected: Vec<_> = words
        .map(|word| u8::from_str_radix(word, 16).unwrap())
        .collect();

    let mut document = Document::new();
    document.insert_section("mod", Section::opaque(2, b"abc".to_vec()));
    document.metadata_mut().title = "Hi".into();
    assert_eq!(document.to_bytes().unwrap(), expected);
}

#[test]
fn an_optional_field_of_a_later_release_is_skipped_and_carried() {
    let plain = to_bytes(&game(1)).unwrap();
    let later = edit_fields(&plain, |fields| fields.extend(b"\x0f\x05later\x11\x00"));
    assert_eq!(from_bytes::<Game>(&later).unwrap().value, game(1));
    assert_eq!(
        Document::from_bytes(&later)
            .unwrap()
            .value
            .to_bytes()
            .unwrap(),
        later
    );
    assert_eq!(
        from_bytes::<Game>(&with_byte(&plain, 11, 0xff))
            .unwrap()
            .value,
        game(1)
    );
}

#[test]
fn what_a_later_release_requires_is_too_new_and_not_damage() {
    let plain = to_bytes(&game(1)).unwrap();
    let stored = Document::from_bytes(&plain)
        .unwrap()
        .header()
        .unwrap()
        .sections()[0]
        .stored_size();
    for later in [
        with_byte(&plain, 8, 2),
        with_byte(&plain, 10, 1),
        with_byte(&plain, plain.len() - stored as usize, 9),
        edit_fields(&plain, |fields| fields.extend(b"\x0e\x01x")),
    ] {
        let folder = Folder::with_saves(&[1, 2]);
        let store = &folder.store;
        folder.write("a.sav", &later);
        let before = folder.files();
        assert_eq!(kind(store.load::<Game>("a")), ErrorKind::TooNew);
        assert_eq!(kind(store.save("a", &game(3))), ErrorKind::TooNew);
        assert_eq!(
            kind(store.write_bytes("a", &plain, Replace::Compatible)),
            ErrorKind::TooNew
        );
        assert_eq!(folder.files(), before);

        store.overwrite("a", &game(3)).unwrap();
        assert_eq!(score(store, "a"), 3);
        let backup = before["a.sav.bak"].clone();
        assert_eq!(files_in_role(store, "a", FileRole::Kept), [later, backup]);
    }
}

#[test]
#[cfg(not(feature = "zstd"))]
fn a_missing_feature_is_named() {
    let mut document = Document::new();
    document.insert_section("mod", Section::opaque(1, vec![1]));
    let file = document.to_bytes().unwrap();
    let error = Document::from_bytes(&with_byte(&file, file.len() - 10, 3)).unwrap_err();
    let message = "the save is compressed with zstd; turn on savegame's feature `zstd`";
    assert_eq!(format!("{error:?}"), format!("Unsupported({message})"));
}

#[test]
fn a_table_of_contents_cannot_claim_what_the_file_lacks() {
    let empty = Document::new().to_bytes().unwrap();
    let huge = [253, 0, 0, 0, 0, 0, 0, 0, 128];
    let cases: [(&[&[u8]], _); 5] = [
        // So many shapes, so many sections, and a name so long.
        (&[&huge], ErrorKind::Damaged),
        (&[&[0], &huge], ErrorKind::Damaged),
        (&[&[0, 1], &huge], ErrorKind::Damaged),
        // A shape that is this large once decompressed, and a thumbnail this large in the file.
        (&[&[1], &huge, &[0; 7]], ErrorKind::Limit),
        (&[&[0, 0, 1, 0], &huge, &[0; 4]], ErrorKind::Damaged),
    ];
    for (table, expected) in cases {
        let table = table.concat();
        let file = edit_fields(&empty, |fields| {
            *fields = [&[0, table.len() as u8], &table[..]].concat()
        });
        assert_eq!(kind(Document::from_bytes(&file)), expected, "{table:?}");
    }
}
