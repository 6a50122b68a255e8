//! Writes and checks a root's sample saves, or migrates one save, when `cargo savegame` asks for it.

use crate::samples::{Extent, Occasion, Resave, check, gaps, resave, write};
use crate::{Summary, Unaided};
use savegame_core::seam::say;
use savegame_core::{FromSave, LoadOptions, Result, SaveGame};
use std::env;
use std::path::Path;

/// For a root of the schema in `file`.
pub fn samples<T: FromSave>(file: &str, hash: &str) {
    run::<T>(file, hash, Some(resave::<T>));
}

/// For a root that is `#[save(in_place)]`.
pub fn samples_in_place<T: SaveGame>(file: &str, hash: &str) {
    run::<T>(file, hash, None);
}

fn run<T: SaveGame>(file: &str, hash: &str, resave: Option<Resave>) {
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
        match action {
            "migrate" => return crate::migrate::migrate_file::<T>(&options),
            "generate" => {
                tell(&write::<T>(&folder, &options, Extent::Values)?);
                say(&["checked", "0"]);
                return Ok(());
            }
            "write" => tell(&write::<T>(&folder, &options, Extent::Everything)?),
            "audit" => gaps::<T>(&folder, &options)?
                .iter()
                .for_each(|it| say_text("gap", it)),
            _ => {}
        }
        let occasion = match action {
            "rehearse" => Occasion::BeforeRelease,
            _ => Occasion::Check,
        };
        let summary = check::<T>(&folder, &options, resave, occasion)?;
        tell(&summary);
        say(&["loaded", &summary.loaded.to_string()]);
        say(&["checked", &summary.checked.to_string()]);
        Ok(())
    };
    if let Err(error) = work() {
        for line in error.to_string().lines() {
            say_text("failure", line);
        }
    }
}

fn tell(summary: &Summary) {
    for name in summary.written.iter().filter_map(|it| it.file_name()) {
        say_text("written", &name.to_string_lossy());
    }
    for note in &summary.notes {
        say_text("note", note);
    }
}

fn say_text(key: &str, text: &str) {
    say(&[key, &text.replace(char::is_control, " ")]);
}
