//! Settings files as games write them and as players type them.

mod gaps;
mod partial;
mod saving;
mod serde_values;
mod typed;
mod types;
pub mod versions;

use savegame::SaveGame;
use savegame::settings::Settings;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(validate = check_prefs)]
struct Prefs {
    name: String,
    fps_cap: Option<u16>,
    min_zoom: u8,
    max_zoom: u8,
    audio: Audio,
    window: Window,
    keys: BTreeMap<Act, String>,
    #[save(skip)]
    detected_gpu: &'static str,
}

#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(validate = check_audio)]
struct Audio {
    volume: f32,
    muted: bool,
}

#[derive(SaveGame, Clone, Debug, PartialEq)]
enum Window {
    FullScreen,
    Sized { width: u32, height: u32 },
}

#[derive(SaveGame, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Act {
    Crouch,
    Fire,
    Jump,
}

fn check_prefs(prefs: &PrefsSave) -> Result<(), &'static str> {
    let is_sound = prefs.min_zoom <= prefs.max_zoom;
    is_sound
        .then_some(())
        .ok_or("the zooms are in the wrong order")
}

fn check_audio(audio: &AudioSave) -> Result<(), &'static str> {
    let is_sound = (0.0..=1.0).contains(&audio.volume);
    is_sound.then_some(()).ok_or("the volume is from 0 to 1")
}

fn defaults() -> Prefs {
    Prefs {
        name: "Player".into(),
        fps_cap: Some(60),
        min_zoom: 1,
        max_zoom: 4,
        audio: Audio {
            volume: 0.8,
            muted: false,
        },
        window: Window::Sized {
            width: 800,
            height: 600,
        },
        keys: [(Act::Fire, "F".into()), (Act::Jump, "Space".into())].into(),
        detected_gpu: "built in",
    }
}

/// The defaults with some changes.
fn but(change: impl FnOnce(&mut Prefs)) -> Prefs {
    let mut prefs = defaults();
    change(&mut prefs);
    prefs
}

struct File {
    folder: tempfile::TempDir,
}

impl File {
    fn missing() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
        }
    }

    fn with(bytes: impl AsRef<[u8]>) -> Self {
        let file = Self::missing();
        file.write(bytes);
        file
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("settings.toml")
    }

    fn write(&self, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(), bytes).unwrap();
    }

    fn text(&self) -> String {
        fs::read_to_string(self.path()).unwrap()
    }

    fn open(&self) -> Settings<Prefs> {
        Settings::open(self.path(), defaults()).unwrap()
    }

    /// The contents of the files that were kept beside it.
    fn kept(&self) -> Vec<Vec<u8>> {
        let paths = fs::read_dir(&self.folder)
            .unwrap()
            .map(|it| it.unwrap().path());
        let kept = paths.filter(|path| path.extension().is_some_and(|it| it == "kept"));
        kept.map(|path| fs::read(path).unwrap()).collect()
    }
}

fn problems<T: SaveGame>(settings: &Settings<T>) -> Vec<String> {
    settings
        .problems()
        .iter()
        .map(ToString::to_string)
        .collect()
}
