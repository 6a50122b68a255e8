//! What a release has written, and the folder no longer has. Without it a check proves nothing.

use super::folder::version_name;
use super::sample::Origin;
use super::{Sampler, expected};
use savegame_core::Result;
use savegame_core::seam::Target;
use std::collections::BTreeSet;

const RESTORE: &str = "restore the deleted file, or else run `cargo savegame release`";

impl Sampler<'_> {
    /// A line for each gap, with its fix.
    pub(super) fn gaps(mut self) -> Result<BTreeSet<String>> {
        let (folder, root) = (self.folder.display(), self.root.stamp().root());
        let mut gaps = BTreeSet::new();
        for version in self.versions_without_samples()? {
            gaps.insert(format!(
                "{folder} has no sample of `{root}` at {version}; {RESTORE}"
            ));
        }
        for version in self.versions_without_expected_values()? {
            gaps.insert(format!(
                "{folder} lacks expected values of `{root}` at {version}; {RESTORE}"
            ));
        }
        for sample in self.samples_that_are_gone()? {
            gaps.insert(format!(
                "{folder} has expected values of `{sample}.sav`, which is gone; restore it, or \
                 delete them"
            ));
        }
        Ok(gaps)
    }

    fn versions_without_samples(&mut self) -> Result<Vec<String>> {
        let (samples, generations) = self.read_saves()?;
        let lone = samples.iter().filter(|it| it.origin == Origin::Lone);
        let stamps = lone.flat_map(|it| it.document.sections().filter_map(|it| it.1.stamp()));
        let lone = stamps.filter(|it| self.root.admit(it).is_ok());
        let lone = Vec::from_iter(lone.map(|it| it.version()));
        let changes = self.root.versions()?;
        let era = |number| changes.partition_point(|it| it.stamp().version() <= number);
        let has_samples = |version: &Target| {
            let (stamp, name) = (version.stamp(), version_name(version.stamp()));
            let mut own = generations.iter().filter(|it| it.is_all_of(&name));
            // The first release gave no ids, and wrote samples only where a root had changed.
            own.any(|it| !it.values_of(version).is_empty())
                || stamp.version_id().is_none()
                    && lone.iter().any(|it| era(*it) == era(stamp.version()))
        };
        let mut versions = self.root.in_every_version()?;
        versions.retain(|it| !it.is_draft() && !has_samples(it));
        Ok(versions.iter().map(|it| version_name(it.stamp())).collect())
    }

    /// A player's save has none until the release after the one that wrote it.
    fn versions_without_expected_values(&mut self) -> Result<BTreeSet<String>> {
        let (known, mut lacking) = (self.entries()?, BTreeSet::new());
        let mut versions = self.changing_versions()?;
        versions.retain(|version| !version.is_draft());
        for sample in self.samples()?.iter().filter(|it| it.is_generated()) {
            for version in &versions {
                if !known.has(&expected::key(sample, version))
                    && self.entry(sample, version, &Default::default()).is_some()
                {
                    lacking.insert(version_name(version.stamp()));
                }
            }
        }
        Ok(lacking)
    }

    fn samples_that_are_gone(&self) -> Result<BTreeSet<String>> {
        let stem = |it: &std::path::PathBuf| Some(it.file_stem()?.to_string_lossy().into_owned());
        let saves = BTreeSet::from_iter(self.files(".sav")?.iter().filter_map(stem));
        let mut gone = BTreeSet::new();
        for name in self.entries()?.samples().filter(|it| !saves.contains(*it)) {
            let file = name.split(['/', '#']).next().unwrap_or(name);
            gone.extend((!saves.contains(file)).then(|| file.to_owned()));
        }
        // The first release named a file for each value after its save, its place and its version.
        for name in self.files(".json")?.iter().filter_map(stem) {
            let is_of_one = name
                .rsplit_once(".v")
                .is_some_and(|it| it.1.parse::<u32>().is_ok());
            let mut starts = name.match_indices('.').map(|(end, _)| &name[..end]);
            if is_of_one && !starts.clone().any(|it| saves.contains(it)) {
                gone.extend(starts.next().map(str::to_owned));
            }
        }
        Ok(gone)
    }
}
