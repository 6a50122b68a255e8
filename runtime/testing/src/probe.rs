//! Writes and checks a root's sample saves, when `cargo savegame` asks for it.

use crate::{Summary, Unaided, check_samples, check_samples_in_place, write_samples};
use savegame_core::seam::say;
use savegame_core::{FromSave, LoadOptions, Result, SaveGame};
use std::env;
use std::path::Path;

type Check = fn(&Path, &LoadOptions<'_>) -> Result<Summary>;

/// For a root of the schema in `file`.
pub fn samples<T: FromSave>(file: &str, hash: &str) {
    run::<T>(file, hash, |at, options| check_samples::<T>(at, options));
}

/// For a root that is `#[save(in_place)]`.
pub fn samples_in_place<T: SaveGame>(file: &str, hash: &str) {
    run::<T>(file, hash, |at, options| {
        check_samples_in_place::<T>(at, options)
    });
}

fn run<T: SaveGame>(file: &str, hash: &str, check: Check) {
    // The command lists the roots, because it alone knows which exist only in tests.
    let Ok(task) = env::var("SAVEGAME_PROBE_SAMPLES") else {
        return;
    };
    let (action, roots) = task.split_once(' ').unwrap_or_default();
    if !roots.split(' ').any(|root| root == hash) {
        return;
    }
    let folder = Path::new(file).with_extension("samples");
    let options = LoadOptions::new().lend(&Unaided);
    let work = || -> Result<()> {
        if action == "write" {
            tell(&write_samples::<T>(&folder, &options)?);
        }
        let summary = check(&folder, &options)?;
        tell(&summary);
        say(&["checked", &summary.checked.to_string()]);
        Ok(())
    };
    if let Err(error) = work() {
        for line in error.to_string().lines() {
            say(&["failure", &line.replace(char::is_control, " ")]);
        }
    }
}

fn tell(summary: &Summary) {
    say(&["written", &summary.written.len().to_string()]);
    for note in &summary.notes {
        say(&["note", &note.replace(char::is_control, " ")]);
    }
}
