//! Batches: the records of one class or component in one level.

use super::HashSet;
use super::format::Role;
use super::registry::Info;
use super::scope::{self, RecordAt};
use savegame_core::Limits;
use savegame_core::seam;
use savegame_core::seam::Segment;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Descriptions, Reader, Target, Writer};
use savegame_core::seam::{Trial, try_payload, try_value};
use savegame_core::{Error, ErrorKind, Result, SaveGame, Section};

#[derive(Clone, Debug)]
pub(super) struct Batch {
    pub name: String,
    pub role: Role,
    pub section: Section,
}

impl Batch {
    pub fn of(info: &Info, payload: Vec<u8>) -> Self {
        Self {
            name: info.name.clone(),
            role: info.role,
            section: Section::of_batch(info.target, payload),
        }
    }

    pub fn named(&self, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..self.clone()
        }
    }

    /// The batch with only the records to `keep`, unless that leaves none.
    pub fn retain(
        &self,
        limits: &Limits,
        mut keep: impl FnMut(u64) -> bool,
    ) -> Result<Option<Self>> {
        let (mut kept, mut is_whole) = (BatchWriter::new(limits, 0), true);
        self.section
            .each_record(limits, |id, record| match keep(id) {
                true => kept.record(id).copy(record),
                false => is_whole = false,
            })?;
        if is_whole {
            return Ok(Some(self.clone()));
        }
        Ok(kept.finish()?.map(|(payload, descriptions)| Self {
            name: self.name.clone(),
            role: self.role,
            section: self
                .section
                .with_payload(payload, self.inherited_trial())
                .described(descriptions),
        }))
    }

    /// The actor of each record.
    pub fn ids(&self, limits: &Limits) -> Result<Vec<u64>> {
        let mut ids = Vec::new();
        self.section.each_record(limits, |id, _| ids.push(id))?;
        Ok(ids)
    }

    /// [`add_to`](Self::add_to) for a batch from another level. Batches of two layouts cannot be
    /// joined without their type, so they are kept apart by name.
    pub fn add_apart(mut self, batches: &mut Vec<Self>, limits: &Limits) -> Result<()> {
        while (batches.iter()).any(|it| it.name == self.name && !it.is_like(&self)) {
            self.name.push('+');
        }
        self.add_to(batches, limits)
    }

    /// Whether the records of both can be in one section.
    pub fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.section, &other.section);
        (self.role, ours.stamp(), ours.shape()) == (other.role, theirs.stamp(), theirs.shape())
    }

    /// A level has one batch of each name. Where both have a record of an actor, the level's stays.
    pub fn add_to(self, batches: &mut Vec<Self>, limits: &Limits) -> Result<()> {
        let Some(first) = batches.iter_mut().find(|batch| batch.name == self.name) else {
            batches.push(self);
            return Ok(());
        };
        if !first.is_like(&self) {
            let message = format!(
                "the world holds records of another `{}` than the one that is registered; prune them",
                self.name
            );
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let (mut both, mut seen) = (BatchWriter::new(limits, 0), HashSet::default());
        for batch in [&*first, &self] {
            batch.section.each_record(limits, |id, record| {
                if seen.insert(id) {
                    both.record(id).copy(record);
                }
            })?;
        }
        if let Some((payload, descriptions)) = both.finish()? {
            let trial = first.inherited_trial().or_else(|| self.inherited_trial());
            first.section = first
                .section
                .with_payload(payload, trial)
                .described(descriptions);
        }
        Ok(())
    }

    /// The trial for a batch that takes records from this one.
    fn inherited_trial(&self) -> Option<Trial> {
        self.section.trial()?.inherited()
    }
}

/// The trial load of a batch of `T`.
pub(super) fn try_batch<T: SaveGame>(payload: &[u8], limits: &Limits) -> Result<()> {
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
        scope::start_record(RecordAt::default());
        // Each record has its own guard, so that a panic names the actor too.
        let verdict = seam::guard(|| try_record(input));
        verdict.map_err(|error| error.at(Segment::Record(target.stamp().root(), id)))?;
    }
    Ok(())
}

pub(super) struct BatchWriter {
    out: Writer,
    expected: usize,
    written: usize,
    /// The size of the count at the start.
    prefix: usize,
}

impl BatchWriter {
    /// If there are not `expected` records in the end, all bytes may have to move.
    pub fn new(limits: &Limits, expected: usize) -> Self {
        Self::of_about(0, limits, expected)
    }

    /// A writer with room for about `size` bytes.
    pub fn of_about(size: usize, limits: &Limits, expected: usize) -> Self {
        let mut out = Writer::new(limits);
        out.bytes = seam::buffer_for_about(size);
        out.bytes.clear();
        out.length(expected);
        Self {
            prefix: out.bytes.len(),
            out,
            expected,
            written: 0,
        }
    }

    pub fn size(&self) -> usize {
        self.out.bytes.len()
    }

    /// Starts a record, whose value the caller writes.
    #[inline]
    pub fn record(&mut self, id: u64) -> &mut Writer {
        self.written += 1;
        self.out.varint(id);
        &mut self.out
    }

    /// The batch of the live values that were written, unless there were none.
    pub fn into_batch(self, info: &Info) -> Result<Option<Batch>> {
        let trial = self.out.trial(info.try_batch);
        Ok(self.finish()?.map(|(payload, descriptions)| {
            let mut batch = Batch::of(info, payload);
            batch.section = batch.section.described(descriptions);
            batch.section.set_trial(trial);
            batch
        }))
    }

    /// The payload, unless it has no records.
    fn finish(mut self) -> Result<Option<(Vec<u8>, Descriptions)>> {
        if self.written != self.expected {
            self.out.replace_length(0..self.prefix, self.written);
        }
        let descriptions = self.out.take_descriptions();
        let payload = seam::trimmed(self.out.finish()?);
        Ok((self.written > 0).then_some((payload, descriptions)))
    }
}
