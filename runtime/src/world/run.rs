//! Runs: the records of one class or component in one level.

use super::HashSet;
use super::format::Role;
use super::registry::Info;
use super::scope::{self, Place};
use crate::path::Segment;
use crate::wire::migrate::walk_run;
use crate::wire::trial::{Trial, try_payload, try_value};
use crate::wire::{Limits, Reader, Target, Writer};
use crate::{Error, ErrorKind, Result, SaveGame, Section, unwind};

#[derive(Clone, Debug)]
pub(super) struct Run {
    pub name: String,
    pub role: Role,
    pub section: Section,
}

impl Run {
    pub fn of(info: &Info, payload: Vec<u8>) -> Self {
        Self {
            name: info.name.clone(),
            role: info.role,
            section: Section::of_run(info.target, &info.run_shape, payload),
        }
    }

    /// Shows each id with the bytes of its record.
    pub fn walk(&self, limits: &Limits, visit: impl FnMut(u64, &[u8])) -> Result<()> {
        let (_, shape) = self.section.typed()?;
        walk_run(shape, &self.section.payload(limits)?, limits, visit)
    }

    /// The run with only the records to `keep`, unless that leaves none.
    pub fn retain(
        &self,
        limits: &Limits,
        mut keep: impl FnMut(u64) -> bool,
    ) -> Result<Option<Self>> {
        let (mut kept, mut is_whole) = (RunWriter::new(limits, 0), true);
        self.walk(limits, |id, record| match keep(id) {
            true => kept.record(id).raw(record),
            false => is_whole = false,
        })?;
        if is_whole {
            return Ok(Some(self.clone()));
        }
        Ok(kept.finish()?.map(|payload| Self {
            name: self.name.clone(),
            role: self.role,
            section: self.section.with_payload(payload, self.inherited_trial()),
        }))
    }

    /// Whether the records of both can be in one section.
    pub fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.section, &other.section);
        (self.role, ours.stamp(), ours.shape()) == (other.role, theirs.stamp(), theirs.shape())
    }

    /// A level has one run of each name. Where both have a record of an actor, the level's stays.
    pub fn add_to(self, runs: &mut Vec<Self>, limits: &Limits) -> Result<()> {
        let Some(first) = runs.iter_mut().find(|run| run.name == self.name) else {
            runs.push(self);
            return Ok(());
        };
        if !first.is_like(&self) {
            let message = format!(
                "the world holds records of another `{}` than the one that is registered; prune them",
                self.name
            );
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let (mut both, mut seen) = (RunWriter::new(limits, 0), HashSet::default());
        for run in [&*first, &self] {
            run.walk(limits, |id, record| {
                if seen.insert(id) {
                    both.record(id).raw(record);
                }
            })?;
        }
        if let Some(payload) = both.finish()? {
            let trial = first.inherited_trial().or_else(|| self.inherited_trial());
            first.section = first.section.with_payload(payload, trial);
        }
        Ok(())
    }

    /// The trial for a run that takes records from this one.
    fn inherited_trial(&self) -> Option<Trial> {
        self.section.trial.as_ref()?.inherited()
    }
}

/// The trial load of a run of `T`.
pub(super) fn try_run<T: SaveGame>(payload: &[u8], limits: &Limits) -> Result<()> {
    let load = |input: &mut Reader<'_>| try_records(input, Target::of::<T>()?, try_value::<T>);
    scope::on_trial(&|| try_payload(payload, limits, load))
}

fn try_records(
    input: &mut Reader<'_>,
    target: &Target,
    try_record: fn(&mut Reader<'_>) -> Result<()>,
) -> Result<()> {
    for _ in 0..input.length()? {
        let id = input.varint()?;
        scope::start_record(Place::default());
        // Each record has its own guard, so that a panic names the actor too.
        let verdict = unwind::guard(|| try_record(input));
        verdict.map_err(|error| error.at(Segment::Record(target.stamp().root(), id)))?;
    }
    Ok(())
}

pub(super) struct RunWriter {
    out: Writer,
    expected: usize,
    written: usize,
    /// The size of the count at the start.
    prefix: usize,
}

impl RunWriter {
    /// If there are not `expected` records in the end, all bytes may have to move.
    pub fn new(limits: &Limits, expected: usize) -> Self {
        let mut out = Writer::new(limits);
        out.length(expected);
        Self {
            prefix: out.bytes.len(),
            out,
            expected,
            written: 0,
        }
    }

    /// Starts a record, whose value the caller writes.
    #[inline]
    pub fn record(&mut self, id: u64) -> &mut Writer {
        self.written += 1;
        self.out.varint(id);
        &mut self.out
    }

    /// The run of the live values that were written, unless there were none.
    pub fn into_run(self, info: &Info) -> Result<Option<Run>> {
        let trial = self.out.trial(info.try_run);
        Ok(self.finish()?.map(|payload| {
            let mut run = Run::of(info, payload);
            run.section.trial = trial;
            run
        }))
    }

    /// The payload, unless it has no records.
    fn finish(mut self) -> Result<Option<Vec<u8>>> {
        if self.written != self.expected {
            let count = Self::new(&Limits::NONE, self.written).out.finish()?;
            self.out.bytes.splice(..self.prefix, count);
        }
        let payload = self.out.finish()?;
        Ok((self.written > 0).then_some(payload))
    }
}
