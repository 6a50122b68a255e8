//! The editor, driven as a user drives it. The ignored tests need what `.ci/screens` sets up.

mod desktop;
mod flows;
mod page;

use savegame::Document;
use savegame::Limits;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::{Duration, Instant};
use tempfile::TempDir;

fn sample() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in savegame_editor::sample_files().unwrap() {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

/// One of the player's values in a file, as JSON.
fn player(file: &Path, path: &str) -> String {
    let document = Document::from_bytes(&fs::read(file).unwrap())
        .unwrap()
        .value;
    let value = document
        .section("player")
        .unwrap()
        .value(&Limits::default())
        .unwrap();
    value.get(path).unwrap().to_string()
}

fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

fn screenshot_path(name: &str) -> PathBuf {
    fs::create_dir_all(target().join("screenshots")).unwrap();
    target().join(format!("screenshots/{name}.png"))
}

/// Another program is at work, so the limit is only there to end a test that has failed.
#[track_caller]
fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(90) {
        match look() {
            Some(found) => return found,
            None => std::thread::sleep(Duration::from_millis(100)),
        }
    }
    panic!("waited in vain for {what}");
}

/// A program that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
