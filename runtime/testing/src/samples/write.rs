//! Adds what a folder lacks. A release writes only to files that are named after its last version, so
//! two branches never write to the same one.

use super::expected::{self, Entry, Expected};
use super::folder::version_name;
use super::sample::{Generation, Record, Sample};
use super::{Sampler, generated};
use crate::Summary;
use crate::steps::{Stop, guarded, migrate};
use savegame_core::seam::Target;
use savegame_core::seam::methods::*;
use savegame_core::{ErrorKind, Result, Section};
use std::collections::BTreeMap;

impl Sampler<'_> {
    pub(super) fn write(mut self) -> Result<Summary> {
        // A root without a schema is refused here.
        self.root.versions()?;
        let mut versions = self.root.in_every_version()?;
        versions.retain(|version| !version.is_draft());
        if let Some(last) = versions.last() {
            let release = version_name(last.stamp());
            self.write_values(&versions, &release)?;
            self.write_expected(&release)?;
        }
        self.finish()
    }

    fn write_values(&mut self, versions: &[Target], release: &str) -> Result<()> {
        let (_, generations) = self.read_saves()?;
        let mut new = Vec::new();
        for version in versions {
            let name = version_name(version.stamp());
            let is_its = |it: &&Generation| it.version == name && !it.is_from_branch;
            let known = generations.iter().filter(is_its);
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
        if new.is_empty() {
            return Ok(());
        }
        self.extend_file(&format!("{release}.sav"), |old| {
            generated::extended(old, &new)
        })
    }

    fn loads(&self, section: &Section) -> bool {
        let value = migrate(section, self.root, &self.policy);
        value.is_ok_and(|value| guarded(|| value.decode_by(self.accept)).is_ok())
    }

    fn write_expected(&mut self, release: &str) -> Result<()> {
        let (known, mut files) = (self.entries()?, BTreeMap::<_, Vec<_>>::new());
        let mut versions = self.changing_versions()?;
        versions.retain(|version| !version.is_draft());
        for sample in self.samples()? {
            let mut records = self.records(&sample);
            self.summary.checked += records.len();
            records.retain(|record| record.is_pinned);
            // Two branches may each add a player's save without adding a version.
            let file = match sample.is_generated {
                true => format!("{release}{}", expected::ENDING),
                false => format!("{}.{release}{}", sample.name, expected::ENDING),
            };
            for version in &versions {
                let key = expected::key(&sample, version);
                let has_file = |record| self.file_of_one(record, version).is_some();
                if !known.has(&key)
                    && !records.iter().all(has_file)
                    && let Some(entry) = self.entry(&sample, &records, version)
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

    /// Gives `None` unless every record gets to the version.
    fn entry(&mut self, sample: &Sample, records: &[Record], version: &Target) -> Option<Entry> {
        let mut entry = Entry::new();
        for record in records {
            version.admit(record.section.stamp()?).ok()?;
            let value = match self.migrate(sample, record, version) {
                Ok(value) => value,
                // The sample's branch joins the main line after this version.
                Err(Stop::Refused(error)) if error.kind() == ErrorKind::TooNew => return None,
                Err(stop) => {
                    self.stopped(&record.name, stop, !sample.is_generated);
                    return None;
                }
            };
            let loaded = self.load(sample, record);
            let loaded =
                loaded.map_err(|stop| self.stopped(&record.name, stop, !sample.is_generated));
            let loads = loaded.is_ok();
            entry.insert(record.place.clone(), Expected { value, loads });
        }
        Some(entry)
    }
}
