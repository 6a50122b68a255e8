//! The root's values in a sample.

use super::crossing::Sections;
use super::folder::file_name;
use super::sample::Sample;
use super::{Sampler, generated};
use crate::steps::{Stop, guarded, migrate};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Place, Policy, Target};
use savegame_core::value::Value;
use savegame_core::{Document, Error, ErrorKind, Result, Section};
use std::collections::HashSet;

/// Keeps a world of many actors from filling the folder with expected values.
const PINNED_ACTORS: usize = 4;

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

/// What a sample has for the root.
#[derive(Default)]
pub(super) struct Records {
    pub(super) found: Vec<Record>,
    /// The generated actors for which a step across roots has failed, by name.
    pub(super) failed: Vec<(String, Stop)>,
}

impl Sampler<'_> {
    /// The steps across roots have run up to `version`. The root's own may be still to come.
    pub(super) fn records(&mut self, sample: &Sample, version: &Target) -> Result<Records, Stop> {
        let sections = self.cross(sample, version)?;
        let Sections { all, gone, failed } =
            sections.unwrap_or_else(|| as_stored(&sample.document));
        let (mut found, mut is_of_schema) = (Vec::new(), sample.is_generated());
        for (name, place, section) in all {
            let Some(admitted) = section.stamp().map(|stamp| self.root.admit(stamp)) else {
                continue;
            };
            let whole = Record {
                name: match &*name {
                    Document::MAIN => sample.name.clone(),
                    other => format!("{}.{}", sample.name, file_name(other)),
                },
                place: name,
                section,
                is_pinned: true,
            };
            let kind = admitted.as_ref().err().map(Error::kind);
            is_of_schema |= kind != Some(ErrorKind::WrongGame);
            match admitted.and_then(|()| self.split(sample, &whole, place, &gone)) {
                Ok(split) => found.extend(split),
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
        Ok(Records { found, failed })
    }

    /// A record for each actor that is not `gone`, if the section is a batch.
    fn split(
        &self,
        sample: &Sample,
        whole: &Record,
        place: Place,
        gone: &HashSet<(usize, u64)>,
    ) -> Result<Vec<Record>> {
        let Some(group) = place.group() else {
            return Ok(vec![whole.clone()]);
        };
        let mut actors = generated::records(&whole.section, &self.policy.limits)?;
        actors.retain(|(id, _)| !gone.contains(&(group, *id)));
        let record = |(index, (id, section))| Record {
            place: format!("{}[{id}]", whole.place),
            name: format!("{}.{id}", whole.name),
            section,
            is_pinned: index < PINNED_ACTORS || sample.is_generated(),
        };
        Ok(actors.into_iter().enumerate().map(record).collect())
    }

    pub(super) fn migrate(
        &self,
        sample: &Sample,
        record: &Record,
        to: &Target,
    ) -> Result<Value, Stop> {
        self.with_policy(sample, |policy| migrate(&record.section, to, policy))
    }

    /// Migrates to today's type. Samples are made for all builds, so what this one lacks is left out.
    pub(super) fn as_in_this_build(
        &self,
        section: &Section,
        policy: &Policy<'_>,
    ) -> Result<Value, Stop> {
        match migrate(section, self.root, policy) {
            Err(Stop::Refused(error)) if self.is_for_another_build(&error) => {
                let lossy = Policy {
                    lossy: true,
                    ..*policy
                };
                migrate(section, self.root, &lossy).map_err(|_| Stop::Refused(error))
            }
            value => value,
        }
    }

    pub(super) fn is_for_another_build(&self, error: &Error) -> bool {
        self.root.is_partial() && error.kind() == ErrorKind::Unsupported
    }

    /// Migrates a record to today's type, and shows it to the game.
    pub(super) fn load(&self, sample: &Sample, record: &Record) -> Result<Value, Stop> {
        let value = self.with_policy(sample, |it| self.as_in_this_build(&record.section, it))?;
        guarded(|| value.decode_by(self.accept))?;
        Ok(value)
    }
}

fn as_stored(document: &Document) -> Sections {
    Sections {
        all: document.placed_sections(),
        ..Sections::default()
    }
}
