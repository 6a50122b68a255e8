//! The targets. Each must neither panic, hang nor run out of memory, and says whether its input
//! was accepted. The workspace's tests run them too, on seeded mutations.

mod game;

use game::Game;
use savegame::backend::MemoryBackend;
use savegame::data::Blob;
use savegame::protection::{Key, Protection};
use savegame::{Compression, Document, Limits, LoadOptions, SaveOptions};
use savegame::{Replace, Section, Store};
use savegame_codegen::schema::{Source, model::Schema};
use std::sync::LazyLock;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const ALL: [Target; 5] = [
    Target {
        name: "descriptions",
        run: descriptions,
        seeds: described_payloads,
    },
    Target {
        name: "envelope",
        run: envelope,
        seeds: files,
    },
    Target {
        name: "schema",
        run: schema,
        seeds: schemas,
    },
    Target {
        name: "shape",
        run: shape,
        seeds: shapes,
    },
    Target {
        name: "value",
        run: value,
        seeds: values,
    },
];

static SECTIONS: LazyLock<[Section; 2]> = LazyLock::new(game::sections);

/// Lower than the defaults, so that a run is not spent on counting to a million.
fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.max_bytes, limits.max_empty_items) = (1 << 20, 1 << 10);
    limits
}

fn key() -> Key {
    Key::new([7; 32])
}

/// A whole file, as it is and with its checksums made to fit.
pub fn envelope(input: &[u8]) -> bool {
    let protection = Protection::signed(key())
        .accept_unsigned()
        .accept_tampered();
    let options = LoadOptions::new().limits(limits()).protection(protection);
    drop(savegame::inspect::diagnose(input, &options));
    let mut file = input.to_vec();
    savegame::testing::rebuild_checksums(&mut file);
    drop(savegame::inspect::diagnose(&file, &options));

    let store = Store::new(MemoryBackend::new()).with_options(SaveOptions::new().limits(limits()));
    if store.write_bytes("slot", &file, Replace::Nothing).is_ok() {
        assert_eq!(store.list_as::<Game>().unwrap().len(), 1);
        drop(store.thumbnail("slot"));
        drop(store.load_with::<Game>("slot", &options));
    }

    let Ok(document) = Document::from_bytes_with(&file, &options) else {
        return false;
    };
    let fields = document.value.metadata().fields.iter();
    for section in document.value.sections().map(|it| it.1).chain(fields) {
        read_every_way(section);
    }
    if let Ok(rewritten) = document.value.to_bytes() {
        let again = Document::from_bytes_with(&rewritten, &options).unwrap();
        assert_eq!(
            again.value.sections().len(),
            document.value.sections().len()
        );
    }
    true
}

/// A byte for the version, a byte for the length of a shape, the shape, and a payload.
pub fn shape(input: &[u8]) -> bool {
    let [version, length, rest @ ..] = input else {
        return false;
    };
    let (shape, payload) = rest.split_at(rest.len().min(usize::from(*length)));
    let stamp = SECTIONS[usize::from(version % 2)].stamp().unwrap();
    read_every_way(&Section::from_parts(stamp.clone(), shape, payload.to_vec()))
}

/// A byte for the kind, then a payload under one of the game's own shapes, or a save as JSON.
pub fn value(input: &[u8]) -> bool {
    let [kind, rest @ ..] = input else {
        return false;
    };
    let Some(model) = SECTIONS.get(usize::from(kind % 3)) else {
        let document = Document::from_json(&String::from_utf8_lossy(rest), &limits());
        return document
            .is_ok_and(|document| document.sections().all(|(_, it)| read_every_way(it)));
    };
    let (stamp, shape) = (model.stamp().unwrap(), model.shape().unwrap());
    read_every_way(&Section::from_parts(stamp.clone(), shape, rest.to_vec()))
}

/// A byte for the version, a byte for the length of a section's descriptions, those, and a payload.
pub fn descriptions(input: &[u8]) -> bool {
    let [version, length, rest @ ..] = input else {
        return false;
    };
    let (descriptions, payload) = rest.split_at(rest.len().min(usize::from(*length)));
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|it| format!("{it:02x}")));
    // Only a file or JSON can give a section its descriptions.
    let json = json_of(&SECTIONS[usize::from(version % 2)]);
    let cut = |text: &str, from: &str, to: &str, new: String| {
        let start = text.find(from).unwrap();
        let end = start + text[start..].find(to).unwrap();
        [&text[..start], &new, &text[end..]].concat()
    };
    let json = cut(
        &json,
        "\"value\"",
        "\"since\"",
        format!("\"bytes\": \"{}\",", hex(payload)),
    );
    let json = cut(
        &json,
        "\"serde\"",
        "]",
        format!("\"serde\": [\"{}\"", hex(descriptions)),
    );
    let document = Document::from_json(&json, &limits());
    document.is_ok_and(|it| read_every_way(it.section(Document::MAIN).unwrap()))
}

pub fn schema(input: &[u8]) -> bool {
    let source = Source::new("game.toml", &String::from_utf8_lossy(input));
    match Schema::compile(&source) {
        Ok(schema) => !schema.code().is_empty(),
        Err(error) => {
            assert!(error.to_string().starts_with("game.toml:"));
            false
        }
    }
}

/// Says whether the payload fits its shape.
fn read_every_way(section: &Section) -> bool {
    let options = LoadOptions::new().limits(limits());
    let typed = section.get_with::<Game>(&options);
    let lossy = section.get_with::<Game>(&options.lossy());
    assert!(lossy.is_ok() || typed.is_err(), "a lossy load refused more");
    let Ok(value) = section.value(&limits()) else {
        assert!(typed.is_err(), "the game loads what a tool cannot");
        return false;
    };
    drop(value.root().to_string());
    assert_eq!(value.root().diff(value.root()).count(), 0);

    let json = json_of(section);
    // JSON refuses keys that repeat, which the bytes can hold.
    match Document::from_json(&json, &limits()) {
        Ok(document) => {
            let again = document.section(Document::MAIN).unwrap().payload(&limits());
            assert_eq!(again.unwrap(), value.payload(), "{json}");
        }
        // Serde's own maps take a key twice.
        Err(error) if json.contains("\"serde\"") && error.to_string().contains("duplicate key") => {
        }
        Err(error) => assert!(typed.is_err(), "{error}\n{json}"),
    }
    true
}

fn document_of(section: &Section) -> Document {
    let mut document = Document::new().with_limits(limits());
    document.insert_section(Document::MAIN, section.clone());
    document
}

fn json_of(section: &Section) -> String {
    document_of(section).to_json().unwrap().to_string()
}

fn payload_of(section: &Section) -> Vec<u8> {
    section.payload(&limits()).unwrap().into_owned()
}

fn files() -> Vec<Vec<u8>> {
    let options = [
        SaveOptions::new(),
        SaveOptions::new().compression(Compression::Zlib),
        SaveOptions::new().protection(Protection::signed(key())),
        SaveOptions::new().protection(Protection::encrypted(key())),
    ];
    let files = options
        .into_iter()
        .zip(SECTIONS.iter().cycle())
        .map(|(options, section)| {
            let mut document = document_of(section);
            // Large enough for LZ4 to be used.
            document.insert_section("mod", Section::opaque(1, vec![9; 4096]));
            document.set_thumbnail(Some(b"picture"));
            document.metadata_mut().title = "At the gate".into();
            document.metadata_mut().fields =
                Some(Section::of(&Blob::from_serde(&(1u8..2)).unwrap()).unwrap());
            let store = Store::new(MemoryBackend::new()).with_options(options);
            store.write("slot", &document, Replace::Nothing).unwrap();
            store.export("slot").unwrap()
        });
    files.collect()
}

fn shapes() -> Vec<Vec<u8>> {
    let seed = |(version, section): (u8, &Section)| {
        let shape = section.shape().unwrap();
        [
            &[version, shape.len().try_into().unwrap()],
            shape,
            &payload_of(section),
        ]
        .concat()
    };
    (0..).zip(&*SECTIONS).map(seed).collect()
}

fn described_payloads() -> Vec<Vec<u8>> {
    let seed = |(version, section): (u8, &Section)| {
        // The game has one blob. In JSON its stretch starts at 0, which covers any offset too.
        let json = json_of(section);
        let hex = json
            .split("\"serde\": [\"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap();
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        let descriptions = Vec::from_iter((0..hex.len()).step_by(2).map(byte));
        let start = vec![version, descriptions.len().try_into().unwrap()];
        [start, descriptions, payload_of(section)].concat()
    };
    (0..).zip(&*SECTIONS).map(seed).collect()
}

fn values() -> Vec<Vec<u8>> {
    let [old, new] = &*SECTIONS;
    let seeds = [payload_of(old), payload_of(new), json_of(old).into_bytes()];
    (0..)
        .zip(seeds)
        .map(|(kind, seed)| [vec![kind], seed].concat())
        .collect()
}

fn schemas() -> Vec<Vec<u8>> {
    vec![
        include_bytes!("game.toml").into(),
        include_bytes!("../../../schemas/coins.toml").into(),
        include_bytes!("../../../codegen/tests/suite/schema/every_change.toml").into(),
    ]
}
