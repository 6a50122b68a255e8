use super::folder::{Expected, Sample};
use super::{Resave, Sampler};
use crate::Summary;
use crate::{steps::Stop, steps::guarded};
use savegame_core::seam::Target;
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, Result};
use savegame_core::{value::Difference, value::Part, value::PartKind, value::Value};

const MAX_DIFFERENCES_SHOWN: usize = 5;

impl Sampler<'_> {
    pub(super) fn check(mut self, resave: Option<Resave>) -> Result<Summary> {
        let has_schema = self.root.stamp().schema().is_some();
        let versions = if has_schema {
            self.root.versions()?
        } else {
            Vec::new()
        };
        for sample in self.samples()? {
            // Only today's version says anything about today's types.
            let mut loaded_at_release = false;
            for version in &versions {
                loaded_at_release = self.compare(&sample, version);
            }
            let is_required = loaded_at_release || !sample.is_generated;
            let checked = self.load(&sample).and_then(|value| match resave {
                Some(resave) => guarded(|| self.save_twice(&sample, &value, resave)),
                None => Ok(None),
            });
            match checked {
                Ok(failure) => self.failures.extend(failure),
                Err(stop) => self.stopped(&sample.name, stop, is_required),
            }
            self.summary.checked += 1;
        }
        if self.summary.checked == 0 && self.failures.is_empty() {
            let (folder, root) = (self.folder.display(), self.root.stamp().root());
            let message = format!("{folder} has no save of `{root}`");
            let hint = "run `cargo savegame release`, or copy one there";
            if !self.is_unaided() {
                return Err(Error::new(ErrorKind::Missing, message).with_hint(hint));
            }
            self.summary.notes.push(message);
        }
        self.finish()
    }

    /// Compares with the expected values at one version, if there are any, and returns their `loads`.
    fn compare(&mut self, sample: &Sample, version: &Target) -> bool {
        let file = self.expected_file(sample, version);
        if !file.exists() {
            return false;
        }
        let both = Expected::read(&file, version, &self.policy.limits)
            .map_err(Stop::Refused)
            .and_then(|expected| Ok((expected, self.migrate(sample, version)?)));
        let (expected, actual) = match both {
            Ok(both) => both,
            Err(stop) => {
                self.stopped(&sample.name, stop, true);
                return false;
            }
        };
        let (name, version) = (&sample.name, version.stamp().version());
        let heading = format!("{name}: at version {version}, expected -> now");
        let differences = expected.value.root().diff(actual.root());
        self.failures.extend(listed(heading, differences));
        expected.loads
    }

    /// The first save may differ from the sample, since `after_load` may repair it.
    fn save_twice(
        &self,
        sample: &Sample,
        loaded: &Value,
        resave: Resave,
    ) -> Result<Option<String>> {
        let (root, limits) = (self.root, &self.policy.limits);
        let again = |value: &Value| {
            let payload = value.decode_by(resave)?;
            Value::new(root.stamp(), root.shape_bytes(), payload, limits)
        };
        let first = again(loaded)?;
        let second = again(&first)?;
        let differences = first
            .root()
            .diff(second.root())
            .filter(|it| !is_shuffle(it));
        let heading = format!("{}: saving and loading again changed it", sample.name);
        Ok(listed(heading, differences))
    }
}

/// A hash map inside a serde blob or JSON text is written in another order each time.
fn is_shuffle(difference: &Difference<'_>) -> bool {
    let sorted = |part: Option<Part<'_>>| {
        let mut bytes = match part?.kind() {
            PartKind::Blob(bytes) => bytes.to_vec(),
            PartKind::String(text) if text.starts_with(['{', '[']) => text.into(),
            _ => return None,
        };
        bytes.sort_unstable();
        Some(bytes)
    };
    sorted(difference.old).is_some_and(|old| Some(old) == sorted(difference.new))
}

fn listed<'a>(
    heading: String,
    mut differences: impl Iterator<Item = Difference<'a>>,
) -> Option<String> {
    let shown = differences.by_ref().take(MAX_DIFFERENCES_SHOWN);
    let mut lines: String = shown.map(|it| format!("\n  {it}")).collect();
    if let more @ 1.. = differences.count() {
        lines += &format!("\n  and {more} more");
    }
    (!lines.is_empty()).then(|| heading + &lines)
}
