//! Adds what a folder lacks. A release writes only to files that are named after its last version, so
//! two branches never write to the same one.

use super::expected::{self, Entry, Expected};
use super::folder::version_name;
use super::generated::{Payload, Purpose};
use super::sample::{Generation, Origin, Sample};
use super::{Sampler, generated};
use crate::Summary;
use crate::steps::{Stop, alone, guarded};
use savegame_core::seam::Target;
use savegame_core::seam::methods::*;
use savegame_core::{ErrorKind, Result, Section};
use std::collections::{BTreeMap, HashSet};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// The generated values alone.
    Values,
    Everything,
}

impl Sampler<'_> {
    pub(super) fn write(mut self, extent: Extent) -> Result<Summary> {
        // A root without a schema is refused here.
        self.root.versions()?;
        let mut versions = self.root.in_every_version()?;
        versions.retain(|version| !version.is_draft());
        if let Some(last) = versions.last() {
            let release = version_name(last.stamp());
            self.write_values(&versions, &release)?;
            self.write_for_conditions(&versions, &release)?;
            if extent == Extent::Everything {
                self.write_expected(&release)?;
            }
        }
        self.finish()
    }

    fn write_values(&mut self, versions: &[Target], release: &str) -> Result<()> {
        let (_, generations) = self.read_saves()?;
        let mut new = Vec::new();
        for version in versions {
            let name = version_name(version.stamp());
            let known = generations.iter().filter(|it| it.is_all_of(&name));
            let known = Vec::from_iter(known.flat_map(|it| it.values_of(version)));
            // The game may have supplied a sample since the values of this release were made.
            if known.is_empty() || name == release && !known.iter().any(|it| self.loads(it)) {
                let mut payloads = self.payloads(version)?;
                for section in known {
                    let bytes = section.payload(&self.policy.limits)?;
                    payloads.retain(|payload| payload.0 != *bytes);
                }
                new.extend((!payloads.is_empty()).then_some((version, payloads)));
            }
        }
        self.add_values(release, Purpose::Version, &new)
    }

    fn write_for_conditions(&mut self, versions: &[Target], release: &str) -> Result<()> {
        let (_, generations) = self.read_saves()?;
        let mut new = Vec::new();
        // Only a draft's steps can follow the last version.
        for version in versions.iter().take(versions.len() - 1) {
            let name = version_name(version.stamp());
            let is_its = |it: &&Generation| it.version == name && !it.is_from_branch;
            let own = Vec::from_iter(generations.iter().filter(is_its));
            let payloads = self.values_for_conditions(version, &own)?;
            new.extend((!payloads.is_empty()).then_some((version, payloads)));
        }
        self.add_values(release, Purpose::Conditions, &new)
    }

    fn add_values(
        &mut self,
        release: &str,
        purpose: Purpose,
        new: &[(&Target, Vec<Payload>)],
    ) -> Result<()> {
        if new.is_empty() {
            return Ok(());
        }
        self.extend_file(&format!("{release}.sav"), |old| {
            generated::extended(old, purpose, new)
        })
    }

    fn loads(&self, section: &Section) -> bool {
        let value = alone(&self.policy, |it| self.as_in_this_build(section, it));
        value.is_ok_and(|value| guarded(|| value.decode_by(self.accept)).is_ok())
    }

    fn write_expected(&mut self, release: &str) -> Result<()> {
        let (known, mut files) = (self.entries()?, BTreeMap::<_, Vec<_>>::new());
        let mut versions = self.changing_versions()?;
        versions.retain(|version| !version.is_draft());
        let has_new_values = !self.summary.written.is_empty();
        for sample in self.samples()? {
            // The other roots may have yet to add their values to this document.
            let is_new = has_new_values && sample.name.starts_with(&format!("{release}/"));
            if is_new && self.is_crossed(sample.after, self.root) {
                continue;
            }
            let loading = self.loading_places(&sample);
            // Two branches may each add a player's save without adding a version.
            let file = match sample.is_generated() {
                true => format!("{release}{}", expected::ENDING),
                false => format!("{}.{release}{}", sample.name, expected::ENDING),
            };
            for version in &versions {
                let key = expected::key(&sample, version);
                if !known.has(&key)
                    && let Some(entry) = self.entry(&sample, version, &loading)
                {
                    files.entry(file.clone()).or_default().push((key, entry));
                }
            }
        }
        for (file, new) in files {
            self.extend_file(&file, |old| expected::extended(old, &new))?;
        }
        Ok(())
    }

    /// The places of the sample's records that the game takes today.
    fn loading_places(&mut self, sample: &Sample) -> HashSet<String> {
        let (mut places, is_required) = (HashSet::new(), !sample.is_generated());
        let records = self.records(sample, self.root);
        let records = records.map_err(|stop| self.stopped(&sample.name, stop, is_required));
        for record in records.unwrap_or_default().found {
            self.summary.checked += 1;
            match self.load(sample, &record) {
                Ok(_) => _ = places.insert(record.place),
                Err(stop) => self.stopped(&record.name, stop, is_required),
            }
        }
        places
    }

    /// Gives `None` if there is nothing to add, or if a record does not get to the version.
    pub(super) fn entry(
        &mut self,
        sample: &Sample,
        version: &Target,
        loading: &HashSet<String>,
    ) -> Option<Entry> {
        let is_required = !sample.is_generated();
        let records = self.records(sample, version);
        let mut records = records
            .map_err(|stop| self.stopped(&sample.name, stop, is_required))
            .ok()?
            .found;
        records.retain(|record| record.is_pinned);
        let is_needed = match records.is_empty() {
            // That a step makes no record of this sample is a result too.
            true => sample.origin != Origin::Lone && self.is_crossed(sample.after, version),
            false => records
                .iter()
                .any(|it| self.file_of_one(it, version).is_none()),
        };
        let mut entry = is_needed.then(Entry::new)?;
        for record in records {
            version.admit(record.section.stamp()?).ok()?;
            let value = match self.migrate(sample, &record, version) {
                Ok(value) => value,
                // The sample's branch joins the main line after this version.
                Err(Stop::Refused(error)) if error.kind() == ErrorKind::TooNew => return None,
                Err(stop) => {
                    self.stopped(&record.name, stop, is_required);
                    return None;
                }
            };
            let loads = loading.contains(&record.place);
            entry.insert(record.place, Expected { value, loads });
        }
        Some(entry)
    }
}
