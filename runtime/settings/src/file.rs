//! The settings and their file.

use super::node::{Keys, Node};
use super::reading::{Model, Reading};
use super::typed;
use super::{Problem, ProblemKind};
use savegame_core::Limits;
use savegame_core::backend::FileBackend;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Described, Policy, Target};
use savegame_core::{Error, ErrorKind, LoadOptions, Report, Result, SaveGame};
use std::fmt;
use std::path::{Path, PathBuf};

/// An attempt fails only because another writer got ahead, so this many are never needed.
const MAX_ATTEMPTS: usize = 1000;

/// The game's settings: its defaults, with a TOML file laid over them.
///
/// Nothing in the file keeps the game from starting. What could not be used is in
/// [`problems`](Self::problems).
///
/// ```
/// use savegame::{SaveGame, settings::Settings};
///
/// #[derive(SaveGame)]
/// struct Prefs { volume: f32, fullscreen: bool }
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("settings.toml");
/// std::fs::write(&path, "volume = 1 # loud\nfullscreen = 'maybe'\n")?;
/// let mut settings = Settings::open(&path, Prefs { volume: 0.5, fullscreen: true })?;
/// assert_eq!((settings.value.volume, settings.value.fullscreen), (1.0, true));
/// assert_eq!(settings.problems()[0].line, Some(2));
///
/// settings.value.volume = 0.8;
/// settings.save()?;
/// assert!(std::fs::read_to_string(&path)?.starts_with("volume = 0.8 # loud\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Settings<T> {
    /// The settings, for the game to read and change.
    pub value: T,
    path: PathBuf,
    model: Model,
    /// The value when it was last read or saved, which tells what the game has changed since.
    unchanged: Node,
    /// The file when it was last read or saved.
    bytes: Option<Vec<u8>>,
    reading: Reading,
}

/// `studio/game` under the platform's folder for a user's configuration.
///
/// | System | Folder |
/// |---|---|
/// | Linux | `$XDG_CONFIG_HOME`, or `~/.config` |
/// | macOS | `~/Library/Preferences` |
/// | Windows | `%APPDATA%` |
///
/// # Errors
///
/// If the user has no home folder.
#[cfg(any(unix, windows))]
pub fn folder_for_app(studio: &str, game: &str) -> Result<PathBuf> {
    savegame_core::seam::settings_folder(studio, game)
}

impl<T: SaveGame> Settings<T> {
    /// [Opens](Self::open) `settings.toml` in the [platform's folder](folder_for_app).
    ///
    /// # Errors
    ///
    /// As [`folder_for_app`] and [`open`](Self::open).
    #[cfg(any(unix, windows))]
    pub fn for_app(studio: &str, game: &str, defaults: T) -> Result<Self> {
        Self::open(
            folder_for_app(studio, game)?.join("settings.toml"),
            defaults,
        )
    }

    /// Lays a file over `defaults`, after migrating it if it is an earlier version's. The file
    /// need not exist, and nothing is written.
    ///
    /// # Errors
    ///
    /// Only if `defaults` cannot be saved, is not valid, or is not a struct with named fields.
    pub fn open(path: impl Into<PathBuf>, defaults: T) -> Result<Self> {
        Self::open_with(path, defaults, &LoadOptions::new())
    }

    /// [`open`](Self::open) with game data for the migrations.
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open).
    pub fn open_with(
        path: impl Into<PathBuf>,
        defaults: T,
        options: &LoadOptions<'_>,
    ) -> Result<Self> {
        let model = Model {
            target: Target::of::<T>()?,
            defaults: to_node(&defaults)?,
            check: |node| Ok(node.to_payload().stage::<T>()?.1),
        };
        (model.check)(&model.defaults)?;
        if model
            .defaults
            .as_table()
            .is_none_or(|it| it.keys != Keys::Fields)
        {
            let hint = "put them in a struct with named fields";
            return Err(Error::new(ErrorKind::Unsavable, "settings need keys").with_hint(hint));
        }
        let path = path.into();
        let mut reading = model.blank();
        let bytes = read_file(&path).unwrap_or_else(|error| {
            reading
                .problems
                .push(Problem::of_error(ProblemKind::Io, None, &error));
            None
        });
        if let Some(bytes) = &bytes {
            reading = model.read(bytes, &options.policy(&Limits::default()));
        }
        let mut value = defaults;
        restore(&reading.node, &mut value)?;
        Ok(Self {
            // This is the value before `after_load` ran, so what that hook mends counts as a change.
            unchanged: reading.node.clone(),
            value,
            path,
            model,
            bytes,
            reading,
        })
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What was wrong with the file when it was last read or saved, in order of its lines.
    pub fn problems(&self) -> &[Problem] {
        &self.reading.problems
    }

    /// The steps that the file went through, until it is saved in today's version.
    pub fn report(&self) -> &Report {
        &self.reading.report
    }

    /// Puts the value back to the defaults. The file changes at the next [`save`](Self::save).
    ///
    /// # Errors
    ///
    /// If the type refuses the defaults that it accepted at first.
    pub fn reset(&mut self) -> Result<()> {
        restore(&self.model.defaults, &mut self.value)
    }

    /// Writes the settings that the game has changed, and those that the file lacks, atomically.
    ///
    /// The rest of the file stays, even what was edited while the game ran. An earlier version's
    /// file is kept beside the new one.
    ///
    /// # Errors
    ///
    /// The file is untouched after any of these:
    ///
    /// - [`Damaged`](ErrorKind::Damaged) if it does not parse, [`TooNew`](ErrorKind::TooNew) if it
    ///   is a later build's, and [`Migration`](ErrorKind::Migration) if it did not migrate.
    /// - [`Invalid`](ErrorKind::Invalid) or [`Unsavable`](ErrorKind::Unsavable) if the value would
    ///   not load again.
    /// - [`Io`](ErrorKind::Io) or [`StorageFull`](ErrorKind::StorageFull).
    /// - [`Conflict`](ErrorKind::Conflict) if other writers get ahead of it a thousand times.
    pub fn save(&mut self) -> Result<()> {
        self.until_unopposed(Self::merge)
    }

    fn merge(&mut self) -> Result<()> {
        let ours = self.checked_value()?;
        let Some(bytes) = read_file(&self.path)? else {
            return self.write(&self.model.blank(), ours.clone(), ours, None);
        };
        let reading = match self.bytes.as_ref() == Some(&bytes) {
            true => self.reading.clone(),
            false => self.model.read(&bytes, &Policy::default()),
        };
        if let Some(obstacle) = reading.obstacle() {
            let path = self.path.display();
            let error = obstacle.with_hint(format!("{path} stays as it is"));
            return Err(error.with_hint("mend it, or call `Settings::replace_file`"));
        }
        let mut merged = reading.node.clone();
        for path in self.unchanged.differences(&ours) {
            merged.copy(&path, Some(&ours));
        }
        if (self.model.check)(&merged).is_err() {
            merged = ours.clone();
        }
        self.write(&reading, merged, ours, Some(&bytes))
    }

    /// Writes a new file in place of one that [`save`](Self::save) refuses, once the player has
    /// agreed. The old one is kept beside it, as `settings.toml.1a2b3c4d.kept`.
    ///
    /// # Errors
    ///
    /// As `save`, but for the state of the old file.
    pub fn replace_file(&mut self) -> Result<()> {
        self.until_unopposed(|settings| {
            let ours = settings.checked_value()?;
            let before = read_file(&settings.path)?;
            if let Some(bytes) = &before {
                settings.keep("", bytes)?;
            }
            settings.write(
                &settings.model.blank(),
                ours.clone(),
                ours,
                before.as_deref(),
            )
        })
    }

    /// Starts again from the read whenever another writer changes the file before our write.
    fn until_unopposed(&mut self, attempt: fn(&mut Self) -> Result<()>) -> Result<()> {
        for _ in 1..MAX_ATTEMPTS {
            match attempt(self) {
                Err(error) if error.kind() == ErrorKind::Conflict => {}
                ended => return ended,
            }
        }
        attempt(self)
    }

    fn checked_value(&self) -> Result<Node> {
        let node = to_node(&self.value)?;
        (self.model.check)(&node).map(|_| node)
    }

    fn write(&mut self, old: &Reading, new: Node, ours: Node, before: Option<&[u8]>) -> Result<()> {
        let (bytes, reading) = self.model.render(old, &new)?;
        if let Some((version, before)) = old.migrated_from.zip(before) {
            self.keep(&format!("v{version}-"), before)?;
        } else if let Some(before) = before.filter(|_| old.loses_text_in(&reading)) {
            self.keep("", before)?;
        }
        if before != Some(&bytes) {
            FileBackend::replace_settings(&self.path, before, &bytes)?;
        }
        (self.unchanged, self.bytes, self.reading) = (ours, Some(bytes), reading);
        Ok(())
    }

    /// The name comes from the bytes, so a second try makes no second copy.
    fn keep(&self, label: &str, bytes: &[u8]) -> Result<()> {
        let mut path = self.path.clone().into_os_string();
        path.push(format!(".{label}{:08x}.kept", crc32fast::hash(bytes)));
        FileBackend::write_file(path, bytes)
    }
}

fn to_node<T: SaveGame>(value: &T) -> Result<Node> {
    let shape = Target::of::<T>()?.shape();
    typed::decode(shape, &shape.root, &Described::of(value)?)
}

fn restore<T: SaveGame>(node: &Node, value: &mut T) -> Result<()> {
    node.to_payload().stage().map(|(apply, _)| apply(value))
}

fn read_file(path: &Path) -> Result<Option<Vec<u8>>> {
    match FileBackend::read_file(path) {
        Err(error) if error.kind() == ErrorKind::Missing => Ok(None),
        read => read.map(Some),
    }
}

impl<T: fmt::Debug> fmt::Debug for Settings<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("value", &self.value)
            .field("path", &self.path)
            .field("problems", &self.reading.problems)
            .finish_non_exhaustive()
    }
}
