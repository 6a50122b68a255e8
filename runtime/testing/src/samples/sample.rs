//! The folder's saves as whole documents, and the root's values in each.

use super::folder::{file_name, version_name};
use super::{Sampler, generated};
use crate::steps::{Stop, guarded, migrate};
use savegame_core::backend::FileBackend;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Loan, Policy, Target};
use savegame_core::value::Value;
use savegame_core::{Branch, Document, Error, ErrorKind, Result, Section};
use std::collections::HashSet;

/// Keeps a world of many actors from filling the folder with expected values.
const PINNED_ACTORS: usize = 4;

/// One save.
pub(super) struct Sample {
    /// The file's name without `.sav`. One of a release's generated documents adds its number.
    pub(super) name: String,
    document: Document,
    /// Where it is from, in case its stamps do not say.
    branch: Option<Branch>,
    /// Its values may be nonsense, which the game has a right to refuse.
    pub(super) is_generated: bool,
}

/// One value of the root in a sample: a section, or an actor's record.
#[derive(Clone)]
pub(super) struct Record {
    /// The section's name, and the actor's id if there is one.
    pub(super) place: String,
    /// The sample's name and the place, as a part of a file's name.
    pub(super) name: String,
    pub(super) section: Section,
    /// Whether a release writes its expected values. If not, it only has to load.
    pub(super) is_pinned: bool,
}

/// The values that a release generated for one version.
pub(super) struct Generation {
    name: String,
    pub(super) version: String,
    pub(super) is_from_branch: bool,
    branch: Option<Branch>,
    values: generated::Values,
}

impl Generation {
    pub(super) fn values_of(&self, root: &Target) -> &[Section] {
        let is_admitted = |it: &Section| it.stamp().is_some_and(|it| root.admit(it).is_ok());
        let own = self.values.iter().find(|it| is_admitted(&it[0]));
        own.map_or(&[], |own| own)
    }
}

impl Sampler<'_> {
    /// The files that are one save each, and what the others hold.
    pub(super) fn read_saves(&mut self) -> Result<(Vec<Sample>, Vec<Generation>)> {
        let (mut samples, mut generations) = (Vec::new(), Vec::new());
        for path in self.files(".sav")? {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let read = FileBackend::read_file(&path).and_then(|bytes| {
                let document = Document::from_bytes_with(&bytes, self.options)?.value;
                match &*document.metadata().build {
                    generated::BUILD => generations.extend(self.generations(&stem, &document)?),
                    build => samples.push(Sample {
                        name: stem.to_string(),
                        branch: self.branch_of(&stem),
                        is_generated: build == generated::BUILD_OF_ONE,
                        document,
                    }),
                }
                Ok(())
            });
            if let Err(error) = read {
                self.stopped(&stem, Stop::Refused(error), true);
            }
        }
        generations.sort_by_key(|it| it.values.first().map(|own| own[0].version()));
        Ok((samples, generations))
    }

    fn generations(&self, stem: &str, file: &Document) -> Result<Vec<Generation>> {
        let versions = generated::read(file, &self.policy.limits)?.into_iter();
        let generation = |(version, values)| Generation {
            name: match version == stem {
                true => stem.to_owned(),
                false => format!("{stem}/{version}"),
            },
            version,
            is_from_branch: stem.contains('@'),
            branch: self.branch_of(stem),
            values,
        };
        Ok(versions.map(generation).collect())
    }

    /// Every save, but for the generated ones that only repeat an earlier version's value of the root.
    pub(super) fn samples(&mut self) -> Result<Vec<Sample>> {
        let (mut samples, generations) = self.read_saves()?;
        let (changes, mut seen) = (self.changing_versions()?, HashSet::new());
        let main_line = self.root.in_every_version()?;
        let main_line: HashSet<_> = main_line
            .iter()
            .map(|it| version_name(it.stamp()))
            .collect();
        for generation in &generations {
            let own = generation.values_of(self.root);
            // A root that does not admit its values has yet to say why.
            let count = own.len().max(1);
            let is_on_main_line =
                !generation.is_from_branch && main_line.contains(&generation.version);
            for index in 0..count {
                if let Some(value) = own.get(index).filter(|_| is_on_main_line) {
                    let era = changes.partition_point(|it| it.stamp().version() <= value.version());
                    if !seen.insert((era, value.payload(&self.policy.limits)?.into_owned())) {
                        continue;
                    }
                }
                samples.push(Sample {
                    name: format!("{}#{}", generation.name, index + 1),
                    document: generated::document(&generation.values, index)?,
                    branch: generation.branch,
                    is_generated: true,
                });
            }
        }
        Ok(samples)
    }

    /// The root in each version at which its values may change, oldest first.
    pub(super) fn changing_versions(&self) -> Result<Vec<Target>> {
        match self.root.stamp().schema() {
            Some(_) => self.root.versions(),
            None => Ok(Vec::new()),
        }
    }

    /// `cargo savegame merge` starts the name of such a file with its branch's and `@`.
    fn branch_of(&self, stem: &str) -> Option<Branch> {
        let named = |name| self.root.branches().find(|it| it.name() == name);
        named(stem.split_once('@').map(|(name, _)| name)).or_else(|| named(None))
    }

    pub(super) fn records(&mut self, sample: &Sample) -> Vec<Record> {
        let (mut records, mut is_of_schema) = (Vec::new(), false);
        for (place, section) in sample.document.sections() {
            // The game has already gone on without these records.
            #[cfg(feature = "world")]
            if savegame_world::seam::is_set_aside_section(place) {
                continue;
            }
            let Some(admitted) = section.stamp().map(|stamp| self.root.admit(stamp)) else {
                continue;
            };
            let whole = Record {
                place: place.to_owned(),
                name: match place {
                    Document::MAIN => sample.name.clone(),
                    other => format!("{}.{}", sample.name, file_name(other)),
                },
                section: section.clone(),
                is_pinned: true,
            };
            let kind = admitted.as_ref().err().map(Error::kind);
            is_of_schema |= kind != Some(ErrorKind::WrongGame);
            match admitted.and_then(|()| self.split(&whole)) {
                Ok(split) => records.extend(split),
                Err(_) if matches!(kind, Some(ErrorKind::WrongGame | ErrorKind::WrongRoot)) => {}
                Err(error) => {
                    let is_required = kind != Some(ErrorKind::TooOld);
                    self.stopped(&whole.name, Stop::Refused(error), is_required);
                }
            }
        }
        if !is_of_schema {
            self.note(format!("{}: not a save of this schema", sample.name));
        }
        records
    }

    /// A record for each actor, if the section is a world's batch.
    fn split(&self, whole: &Record) -> Result<Vec<Record>> {
        if !is_batch_section(&whole.place) {
            return Ok(vec![whole.clone()]);
        }
        let actors = generated::records(&whole.section, &self.policy.limits)?;
        let record = |(index, (id, section))| Record {
            place: format!("{}[{id}]", whole.place),
            name: format!("{}.{id}", whole.name),
            section,
            is_pinned: index < PINNED_ACTORS,
        };
        Ok(actors.into_iter().enumerate().map(record).collect())
    }

    pub(super) fn migrate(
        &self,
        sample: &Sample,
        record: &Record,
        to: &Target,
    ) -> Result<Value, Stop> {
        let mut data = self.policy.data.to_vec();
        data.extend(sample.branch.as_ref().map(|branch| Loan(branch)));
        let policy = Policy {
            data: &data,
            ..self.policy
        };
        migrate(&record.section, to, &policy)
    }

    /// Migrates a record to today's type, and shows it to the game.
    pub(super) fn load(&self, sample: &Sample, record: &Record) -> Result<Value, Stop> {
        let value = self.migrate(sample, record, self.root)?;
        guarded(|| value.decode_by(self.accept))?;
        Ok(value)
    }
}

#[cfg(feature = "world")]
use savegame_world::seam::is_batch_section;

#[cfg(not(feature = "world"))]
fn is_batch_section(_: &str) -> bool {
    false
}
