//! The files of a samples folder, and what is a failure among them.

use super::Sampler;
use crate::Summary;
use crate::{steps::Stop, steps::guarded, steps::migrate};
use savegame_core::backend::FileBackend;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Json, Loan, Policy, Target};
use savegame_core::value::Value;
use savegame_core::{Branch, Document, Error, ErrorKind, Limits, Result, Section};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

/// The `build` in a generated sample's header.
pub(super) const GENERATED: &str = "generated sample";

/// A section that holds the sampler's root.
pub(super) struct Sample {
    /// The file's name without `.sav`, and the section's unless it is the main one.
    pub(super) name: String,
    pub(super) section: Section,
    /// Where it is from, in case its stamp does not say.
    pub(super) branch: Option<Branch>,
    /// Its values may be nonsense, which the game has a right to refuse.
    pub(super) is_generated: bool,
    /// Whether a release writes its expected values. If not, it only has to load.
    pub(super) is_pinned: bool,
}

#[cfg(feature = "world")]
impl Sample {
    /// Keeps a world of many actors from filling the folder with files.
    const PINNED_ACTORS: usize = 4;

    /// A sample for each actor in a section of a world.
    fn actors(&self, limits: &Limits) -> Result<Vec<Self>> {
        let (stamp, shape) = self.section.typed()?;
        let (actor_shape, mut actors) = (savegame_core::seam::record_shape(shape)?, Vec::new());
        self.section.each_record(limits, |id, record| {
            let mut out = savegame_core::seam::Writer::new(limits);
            out.copy(record);
            let descriptions = out.take_descriptions();
            let section = Section::from_parts(stamp.clone(), &actor_shape, out.bytes);
            actors.push(Self {
                name: format!("{}.{id}", self.name),
                section: section.described(descriptions),
                branch: self.branch,
                is_generated: self.is_generated,
                is_pinned: actors.len() < Self::PINNED_ACTORS,
            });
        })?;
        Ok(actors)
    }
}

/// What a sample was at one version, when that was released.
pub(super) struct Expected {
    pub(super) value: Value,
    /// Whether the game's own types took it.
    pub(super) loads: bool,
}

impl Sampler<'_> {
    pub(super) fn samples(&mut self) -> Result<Vec<Sample>> {
        let mut samples = Vec::new();
        for path in save_files(self.folder)? {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let read = FileBackend::read_file(&path)
                .and_then(|bytes| Document::from_bytes_with(&bytes, self.options));
            match read {
                Ok(read) => samples.extend(self.samples_in(&stem, &read.value)),
                Err(error) => self.stopped(&stem, Stop::Refused(error), true),
            }
        }
        Ok(samples)
    }

    fn samples_in(&mut self, stem: &str, document: &Document) -> Vec<Sample> {
        let mut samples = Vec::new();
        let mut is_of_schema = false;
        for (section_name, section) in document.sections() {
            // The game has already gone on without these records.
            #[cfg(feature = "world")]
            if savegame_world::seam::is_set_aside_section(section_name) {
                continue;
            }
            let Some(admitted) = section.stamp().map(|stamp| self.root.admit(stamp)) else {
                continue;
            };
            let name = match section_name {
                Document::MAIN => stem.to_owned(),
                other => format!("{stem}.{}", file_name(other)),
            };
            let kind = admitted.as_ref().err().map(Error::kind);
            is_of_schema |= kind != Some(ErrorKind::WrongGame);
            let sample = || Sample {
                name: name.clone(),
                section: section.clone(),
                branch: self.branch_of(stem),
                is_generated: document.metadata().build == GENERATED,
                is_pinned: true,
            };
            match admitted {
                #[cfg(feature = "world")]
                Ok(()) if savegame_world::seam::is_batch_section(section_name) => {
                    match sample().actors(&self.policy.limits) {
                        Ok(actors) => samples.extend(actors),
                        Err(error) => self.stopped(&name, Stop::Refused(error), true),
                    }
                }
                Ok(()) => samples.push(sample()),
                Err(_) if matches!(kind, Some(ErrorKind::WrongGame | ErrorKind::WrongRoot)) => {}
                Err(error) => {
                    self.stopped(&name, Stop::Refused(error), kind != Some(ErrorKind::TooOld))
                }
            }
        }
        if !is_of_schema {
            self.summary
                .notes
                .push(format!("{stem}: not a save of this schema"));
        }
        samples
    }

    /// `cargo savegame merge` starts the name of such a file with its branch's and `@`.
    fn branch_of(&self, stem: &str) -> Option<Branch> {
        let named = |name| self.root.branches().find(|it| it.name() == name);
        named(stem.split_once('@').map(|(name, _)| name)).or_else(|| named(None))
    }

    pub(super) fn migrate(&self, sample: &Sample, to: &Target) -> Result<Value, Stop> {
        let mut data = self.policy.data.to_vec();
        data.extend(sample.branch.as_ref().map(|branch| Loan(branch)));
        let policy = Policy {
            data: &data,
            ..self.policy
        };
        migrate(&sample.section, to, &policy)
    }

    /// Migrates a sample to today's type, and shows it to the game.
    pub(super) fn load(&self, sample: &Sample) -> Result<Value, Stop> {
        let value = self.migrate(sample, self.root)?;
        guarded(|| value.decode_by(self.accept))?;
        Ok(value)
    }

    /// Records why a sample gave no value: as a failure if it has to give one, else as a note.
    pub(super) fn stopped(&mut self, name: &str, stop: Stop, is_required: bool) {
        let (list, line) = match stop {
            Stop::Panicked(panic) => (&mut self.failures, format!("{name}: panicked: {panic}")),
            Stop::Refused(error) => {
                let needs_game = error.lacks_lent_data() || error.kind() == ErrorKind::WrongKey;
                let is_failure = if needs_game {
                    !self.is_unaided()
                } else {
                    is_required
                };
                match is_failure {
                    true => (&mut self.failures, format!("{name}: {error}")),
                    false => (
                        &mut self.summary.notes,
                        format!("{name}: passed over: {error}"),
                    ),
                }
            }
        };
        // A step that stops a sample stops it on the way to each later version too.
        if !list.contains(&line) {
            list.push(line);
        }
    }

    pub(super) fn finish(self) -> Result<Summary> {
        if self.failures.is_empty() {
            return Ok(self.summary);
        }
        let (folder, failures) = (self.folder.display(), self.failures.join("\n"));
        let message = format!(
            "saves in {folder} do not load as they should:\n{failures}\nundo the \
            edit that changed them, and declare any change in a new version"
        );
        let hint = "if an expected value was wrong, delete its file and run `cargo \
            savegame release`";
        Err(Error::new(ErrorKind::Mismatch, message).with_hint(hint))
    }

    pub(super) fn expected_file(&self, sample: &Sample, at: &Target) -> PathBuf {
        self.folder
            .join(format!("{}.{}.json", sample.name, version_name(at)))
    }
}

impl Expected {
    pub(super) fn read(file: &Path, at: &Target, limits: &Limits) -> Result<Self> {
        let text = fs::read_to_string(file).map_err(|cause| failed("read", file, cause))?;
        let read = Json::parse(&text).and_then(|json| {
            let fields = json.fields(&["loads", "value"])?;
            let value = |json| Value::from_json(at.stamp(), at.shape_bytes(), json, limits);
            Ok(Self {
                value: fields.read("value", value)?,
                loads: fields.read("loads", Json::bool)?,
            })
        });
        read.map_err(|cause| {
            let message = format!("{} cannot be read", file.display());
            Error::new(cause.kind(), message).with_source(cause.without_leading_dot())
        })
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{\n  \"loads\": {},\n  \"value\": ", self.loads)?;
        // The file has no place for the structures that reading names back would take.
        self.value.clone().undescribed().root().write(Some(1), f)?;
        f.write_str("\n}\n")
    }
}

fn save_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut files: Vec<_> = match entries {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries.map_err(|cause| failed("list", folder, cause))?,
    };
    files.retain(|file| {
        file.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("sav"))
    });
    files.sort();
    Ok(files)
}

/// With its id, so that two branches' files of one version number have different names.
pub(super) fn version_name(version: &Target) -> String {
    let stamp = version.stamp();
    let id = stamp.version_id().map(|id| format!("-{id:08x}"));
    format!("v{}{}", stamp.version(), id.unwrap_or_default())
}

/// A name that every system takes, and that no other name gives.
pub(super) fn file_name(name: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    name.bytes().map(escape).collect()
}

pub(super) fn failed(verb: &str, path: &Path, cause: io::Error) -> Error {
    let message = format!("cannot {verb} {}", path.display());
    Error::new(ErrorKind::Io, message).with_source(cause)
}
