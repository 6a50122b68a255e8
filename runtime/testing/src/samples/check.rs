//! Takes every sample through today's steps, and compares it with its expected values.

use super::expected::{self, Entries, Expected};
use super::record::{Record, Records};
use super::sample::Sample;
use super::{Resave, Sampler};
use crate::Summary;
use crate::{steps::Stop, steps::guarded};
use savegame_core::seam::Target;
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, Result};
use savegame_core::{value::Difference, value::Part, value::PartKind, value::Value};
use std::collections::HashMap;

const MAX_DIFFERENCES_SHOWN: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Occasion {
    Check,
    /// New samples are about to be written, and may be the first that load.
    BeforeRelease,
}

/// What is known of the samples that do not load.
#[derive(Default)]
struct Refusals {
    /// The first, with its sample's name.
    example: Option<String>,
    /// Whether one loaded when its last expected value was written.
    has_loaded: bool,
    /// Whether one needs game data, so that nothing can be said of it.
    is_undecided: bool,
}

impl Refusals {
    fn add(&mut self, name: &str, stop: &Stop) {
        if let Stop::Refused(error) = stop {
            self.is_undecided |= error.lacks_lent_data();
            self.example
                .get_or_insert_with(|| format!("{name}: {error}"));
        }
    }
}

/// By a record's place: whether it loaded at the latest version that has an expected value for it.
type Loads = HashMap<String, bool>;

/// Whether a generated sample may be refused, since its values can be nonsense. Its structure is
/// that of real saves.
fn is_excused(stop: &Stop, has_loaded: bool) -> bool {
    let Stop::Refused(error) = stop else {
        return false;
    };
    let cause = error.underlying().and_then(|it| it.downcast_ref::<Error>());
    match cause.filter(|_| error.kind() == ErrorKind::Migration) {
        Some(cause) => cause.kind() != ErrorKind::Mismatch,
        None if error.kind() == ErrorKind::Migration => true,
        None => !has_loaded && error.kind() != ErrorKind::Mismatch,
    }
}

impl Sampler<'_> {
    pub(super) fn check(mut self, resave: Option<Resave>, occasion: Occasion) -> Result<Summary> {
        let (versions, entries) = (self.changing_versions()?, self.entries()?);
        let mut refusals = Refusals::default();
        for sample in self.samples()? {
            let mut loads = Loads::new();
            for version in &versions {
                self.compare(&sample, version, &entries, &mut loads);
            }
            refusals.has_loaded |= loads.values().any(|it| *it);
            let records = self
                .records(&sample, self.root)
                .unwrap_or_else(|stop| Records {
                    found: Vec::new(),
                    failed: vec![(sample.name.clone(), stop)],
                });
            self.summary.checked += records.found.len() + records.failed.len();
            for (name, stop) in records.failed {
                refusals.add(&name, &stop);
                self.stopped(&name, stop, !sample.is_generated());
            }
            for record in &records.found {
                let checked = self.load(&sample, record).and_then(|value| match resave {
                    Some(resave) => guarded(|| self.save_twice(record, &value, resave)),
                    None => Ok(None),
                });
                match checked {
                    Ok(failure) => {
                        self.summary.loaded += 1;
                        self.failures.extend(failure);
                    }
                    Err(stop) => {
                        refusals.add(&record.name, &stop);
                        let has_loaded = loads.get(&record.place) == Some(&true);
                        let is_required = !sample.is_generated() || !is_excused(&stop, has_loaded);
                        self.stopped(&record.name, stop, is_required);
                    }
                }
            }
        }
        if self.summary.loaded == 0 && self.failures.is_empty() && !refusals.is_undecided {
            self.judge_none_loading(refusals, occasion)?;
        }
        self.finish()
    }

    fn judge_none_loading(&mut self, refusals: Refusals, occasion: Occasion) -> Result<()> {
        let (folder, root) = (self.folder.display(), self.root.stamp().root());
        let supply = "give the type that refuses a `#[save(sample = ..)]`, or copy a real save \
            there; then run `cargo savegame release`";
        let (example, hint) = match (refusals.example, occasion) {
            (Some(example), _) if refusals.has_loaded => {
                let hint = "they loaded before, so repair the step; if the game is right to refuse \
                    them, copy a real save of an earlier release there";
                (example, hint)
            }
            (_, Occasion::BeforeRelease) => match self.refusal_of_all()? {
                Some(Stop::Refused(error)) => (error.to_string(), supply),
                Some(Stop::Panicked(panic)) => (format!("panicked: {panic}"), supply),
                None => return Ok(()),
            },
            (Some(example), Occasion::Check) => match self.refusal_of_all()? {
                Some(_) => (example, supply),
                None => (
                    example,
                    "run `cargo savegame release`, which writes some that do",
                ),
            },
            (None, Occasion::Check) => {
                let message = format!("{folder} has no save of `{root}`");
                let hint = "run `cargo savegame release`, or copy one there";
                if !self.is_unaided() {
                    return Err(Error::new(ErrorKind::Missing, message).with_hint(hint));
                }
                self.note(message);
                return Ok(());
            }
        };
        let message = format!("no sample of `{root}` for {folder} loads ({example})");
        Err(Error::new(ErrorKind::Mismatch, message).with_hint(hint))
    }

    /// Compares with the expected values at one version, if there are any.
    fn compare(&mut self, sample: &Sample, version: &Target, entries: &Entries, loads: &mut Loads) {
        let key = expected::key(sample, version);
        let records = match self.records(sample, version) {
            Ok(records) => records,
            Err(stop) => return self.stopped(&sample.name, stop, entries.has(&key)),
        };
        let mut causes = records.failed.iter().filter_map(|it| match &it.1 {
            Stop::Refused(error) => Some(format!(" ({error})")),
            Stop::Panicked(_) => None,
        });
        let (cause, records) = (causes.next().unwrap_or_default(), &records.found);
        let (limits, number) = (self.policy.limits, version.stamp().version());
        let mut pairs = Vec::new();
        for record in records {
            match (self.file_of_one(record, version))
                .map(|it| Expected::read(&it, version, &limits))
            {
                Some(Ok(expected)) => pairs.push((record, expected)),
                Some(Err(error)) => self.stopped(&record.name, Stop::Refused(error), true),
                None => {}
            }
        }
        let found = entries.get(&key, version, &limits);
        let found = found.map_err(|error| self.stopped(&sample.name, Stop::Refused(error), true));
        for mut entry in found.into_iter().flatten() {
            for record in records {
                match entry.remove(&record.place) {
                    Some(expected) => pairs.push((record, expected)),
                    None if record.is_pinned => {
                        self.fail(format!("{key}: `{}` is new", record.place))
                    }
                    None => {}
                }
            }
            for place in entry.into_keys() {
                self.fail(format!("{key}: `{place}` is gone{cause}"));
            }
        }
        for (record, expected) in pairs {
            loads.insert(record.place.clone(), expected.loads);
            match self.migrate(sample, record, version) {
                Ok(actual) => {
                    let heading = format!("{}: at version {number}, expected -> now", record.name);
                    let differences = expected.value.root().diff(actual.root());
                    listed(heading, differences)
                        .into_iter()
                        .for_each(|it| self.fail(it));
                }
                Err(stop) => self.stopped(&record.name, stop, true),
            }
        }
    }

    /// The first save may differ from the sample, since `after_load` may repair it.
    fn save_twice(
        &self,
        record: &Record,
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
        let heading = format!("{}: saving and loading again changed it", record.name);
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
