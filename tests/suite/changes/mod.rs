//! Every kind of change: each test writes the old save, and asserts the values that it loads as.
//!
//! A module's schema is the file beside it. The recipes of `docs/migrations.md` come from these.

mod builds;
mod content;
mod conversions;
mod fields;
mod history;
mod hostile;
mod large;
mod nesting;
pub mod overflow;
mod scope;
mod types;
mod values;
mod variants;

use std::fs;

use savegame::{Error, FromSave, Loaded, SaveGame, from_bytes, to_bytes};

#[track_caller]
fn load<New: FromSave>(old: &impl SaveGame) -> Loaded<New> {
    from_bytes(&to_bytes(old).unwrap()).unwrap()
}

#[track_caller]
fn migrated<New: FromSave>(old: &impl SaveGame) -> New {
    load(old).value
}

#[track_caller]
fn refusal<New: FromSave>(old: &impl SaveGame) -> Error {
    from_bytes::<New>(&to_bytes(old).unwrap())
        .map(drop)
        .unwrap_err()
}

/// The report without its lines about versions.
fn remarks<T>(loaded: &Loaded<T>) -> Vec<String> {
    let entries = loaded.report.entries().iter();
    let remarks = entries.filter(|entry| !matches!(entry, savegame::ReportEntry::Migrated { .. }));
    remarks.map(ToString::to_string).collect()
}

#[test]
fn every_recipe_in_the_manual_is_tested() {
    let mut schemas = String::new();
    for entry in fs::read_dir("tests/suite/changes").unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            schemas += &fs::read_to_string(path).unwrap();
        }
    }
    let manual = fs::read_to_string("docs/migrations.md").unwrap();
    let blocks = manual.split("```").skip(1).step_by(2);
    let blocks = blocks.filter(|block| block.starts_with("toml"));
    let lines = blocks.flat_map(|block| block.lines().skip(1));
    let lines: Vec<_> = lines.map(str::trim).collect();
    assert!(lines.len() > 40);
    for line in lines {
        assert!(schemas.contains(line), "no test has `{line}`");
    }
}
