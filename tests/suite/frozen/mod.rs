//! What the first release stored, in `tests/frozen`. Every later release has to open all of it.
//!
//! Those files are never edited or made again, and neither are the values that these tests expect.
//! A failure here means that a change would cost players their saves. For something new that is
//! stored, add a file.

mod builds;
mod crossings;
mod envelope;
mod histories;
mod inventory;
mod manager;
mod playthroughs;
mod profiles;
mod quest;
mod schema;
mod serde_fields;
mod settings;
mod slot_maps;
mod store;
mod tables;
mod types;
mod world;
mod world_rosters;

use savegame::{FromSave, LoadOptions, SaveGame};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

#[derive(SaveGame, Debug, Default, PartialEq)]
struct Score {
    points: u32,
}

fn path(name: &str) -> PathBuf {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen");
    frozen.join(name)
}

fn bytes(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

/// Loads a save that needs no migration and no matching.
#[track_caller]
fn load<T: FromSave>(name: &str, options: &LoadOptions<'_>) -> T {
    let loaded = savegame::from_bytes_with(&bytes(name), options).unwrap();
    assert!(loaded.report.is_clean(), "{name}: {}", loaded.report);
    loaded.value
}

/// Every file in or below `folder`, in order, with `/` between the parts of its path.
fn files_under(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            let below = files_under(&entry.path());
            files.extend(below.iter().map(|file| format!("{name}/{file}")));
        } else {
            files.push(name);
        }
    }
    files.sort();
    files
}

/// For tests that may write.
fn copy_of(folder: &str) -> TempDir {
    let (folder, copy) = (path(folder), tempfile::tempdir().unwrap());
    for file in files_under(&folder) {
        let to = copy.path().join(&file);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(folder.join(&file), to).unwrap();
    }
    copy
}
