use super::Sampler;
use super::folder::{Expected, GENERATED, Sample, failed, file_name, version_name};
use crate::Summary;
use crate::{generate::Generator, generate::Plausible, generate::Retries};
use crate::{steps::Stop, steps::guarded};
use savegame_core::backend::FileBackend;
use savegame_core::seam::Target;
use savegame_core::seam::methods::*;
use savegame_core::{Document, ErrorKind, Result, Section};
use std::fs;
use std::path::PathBuf;

impl Sampler<'_> {
    pub(super) fn write(mut self) -> Result<Summary> {
        let mut versions = self.root.versions()?;
        versions.retain(|version| !version.is_draft());
        for version in &versions {
            self.write_saves(version)?;
        }
        for sample in self.samples()? {
            for version in versions.iter().filter(|_| sample.is_pinned) {
                self.write_expected(&sample, version)?;
            }
            self.summary.checked += 1;
        }
        self.finish()
    }

    fn write_saves(&mut self, version: &Target) -> Result<()> {
        let (stamp, folder) = (version.stamp(), self.folder);
        let name = format!("{}-{}", file_name(stamp.root()), version_name(version));
        let file = |number: usize| folder.join(format!("{name}-{number}.sav"));
        if file(1).exists() {
            return Ok(());
        }
        // The first file comes last, since it stands for all of them.
        for (index, payload) in self.payloads(version)?.into_iter().enumerate().rev() {
            let mut document = Document::new();
            let section = Section::from_parts(stamp.clone(), version.shape_bytes(), payload);
            document.insert_section(Document::MAIN, section);
            document.metadata_mut().build = GENERATED.to_owned();
            self.create(file(index + 1), &document.to_bytes()?)?;
        }
        Ok(())
    }

    /// One of each kind, and more for as long as they bring new variants.
    fn payloads(&self, version: &Target) -> Result<Vec<Vec<u8>>> {
        let mut generator = Generator::new(version.shape());
        let mut payloads = Vec::new();
        for sample in 0.. {
            let left = generator.variants_left();
            let payload = self.payload(version, &mut generator, sample)?;
            if sample >= Plausible::KINDS && generator.variants_left() == left {
                break;
            }
            if !payloads.contains(&payload) {
                payloads.push(payload);
            }
        }
        Ok(payloads)
    }

    /// Makes what the game refuses in other ways. If none will do, the first way serves the steps.
    fn payload(
        &self,
        version: &Target,
        generator: &mut Generator<'_>,
        sample: usize,
    ) -> Result<Vec<u8>> {
        let mut retries = Retries::default();
        while self.is_today(version) {
            let mut trial = generator.clone();
            let payload = trial.next(&mut Plausible::new(sample, &retries))?;
            match guarded(|| (self.accept)(&payload, &self.policy.limits)) {
                Ok(()) => {
                    *generator = trial;
                    return Ok(payload);
                }
                Err(Stop::Refused(error)) if retries.add(error.path().unwrap_or_default()) => {}
                Err(_) => break,
            }
        }
        generator.next(&mut Plausible::new(sample, &Retries::default()))
    }

    fn is_today(&self, version: &Target) -> bool {
        version.shape_bytes() == self.root.shape_bytes()
    }

    fn write_expected(&mut self, sample: &Sample, version: &Target) -> Result<()> {
        let file = self.expected_file(sample, version);
        if file.exists() || version.admit(sample.section.typed()?.0).is_err() {
            return Ok(());
        }
        let value = match self.migrate(sample, version) {
            Ok(value) => value,
            // The sample's branch joins the main line after this version.
            Err(Stop::Refused(error)) if error.kind() == ErrorKind::TooNew => return Ok(()),
            Err(stop) => {
                self.stopped(&sample.name, stop, !sample.is_generated);
                return Ok(());
            }
        };
        let loaded = self
            .load(sample)
            .map_err(|stop| self.stopped(&sample.name, stop, !sample.is_generated));
        let loads = loaded.is_ok();
        self.create(file, Expected { value, loads }.to_string().as_bytes())
    }

    fn create(&mut self, file: PathBuf, bytes: &[u8]) -> Result<()> {
        fs::create_dir_all(self.folder).map_err(|cause| failed("create", self.folder, cause))?;
        match FileBackend::replace_file(&file, None, bytes) {
            Ok(()) => self.summary.written.push(file),
            // A sample is never made again.
            Err(error) if error.kind() == ErrorKind::Conflict => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
