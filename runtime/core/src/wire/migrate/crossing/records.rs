//! A section's values while they are decoded, between its stored payload and its new one.

use super::way::{Entrant, Stored, Way};
use super::{Life, Place};
use crate::path::Segment;
use crate::wire::described::{Descriptions, Origin, scope};
use crate::wire::matching::Loss;
use crate::wire::migrate::history::Erased;
use crate::wire::migrate::serde_records::SerdeRecord;
use crate::wire::migrate::serde_values::check_steps_reached;
use crate::wire::migrate::{
    Binding, Change, History, Link, Migration, Policy, Stamp, Target, Version,
};
use crate::wire::shape::Shape;
use crate::wire::{Limits, Reader, Writer, root};
use crate::{Report, Result};
use std::borrow::Cow;

/// Reads the payload of the section at an index.
pub(crate) type Source<'a> = dyn Fn(usize) -> Result<(Cow<'a, [u8]>, Descriptions)> + 'a;

const IS_ALIVE: &str = "records are kept only while their type has a struct";

pub(super) struct Records {
    /// The section that they were read from, unless a step made them.
    pub source: Option<usize>,
    pub place: Place,
    /// The line that `life` is of.
    pub line: &'static History,
    pub life: &'static Life,
    pub version: u32,
    /// By actor. A single value has the key 0.
    pub values: Vec<(u64, Erased)>,
    /// Whether only the keys were read.
    pub is_hollow: bool,
    pub is_lossy: bool,
    /// The versions that they have passed.
    pub passed: Report,
}

/// The parts of a migrated section.
pub(crate) struct Finished {
    pub source: Option<usize>,
    pub place: Place,
    pub stamp: Stamp,
    pub shape: Vec<u8>,
    pub payload: Vec<u8>,
    pub descriptions: Descriptions,
}

impl Finished {
    /// Leaves out the fields that this build lacks and that the `stored` section lacked too. Steps
    /// may have given them values, and the new stamp does not show that those are not the player's.
    /// Anything else stays, for the load to refuse.
    pub(super) fn leave_out_lacked(
        &mut self,
        stored: &Stored<'_>,
        target: &Target,
        policy: &Policy<'_>,
    ) -> Option<Report> {
        let (contents, mut report) = (self.place.contents(), Report::default());
        let migration = Migration::new(stored.stamp, target, contents).ok()?;
        let (mut payload, mut descriptions) = (Cow::from(&self.payload), self.descriptions.clone());
        let shapes = [stored.shape, &self.shape];
        let loss =
            migration.match_crossed(shapes, &mut payload, &mut descriptions, policy, &mut report);
        loss.ok().filter(|it| *it == Loss::None)?;
        (self.payload, self.descriptions) = (payload.into_owned(), descriptions);
        self.shape = target.shape_of(contents).to_vec();
        Some(report)
    }
}

impl Records {
    pub fn new(place: Place, line: &'static History, life: &'static Life, version: u32) -> Self {
        Self {
            source: None,
            place,
            line,
            life,
            version,
            values: Vec::new(),
            is_hollow: false,
            is_lossy: false,
            passed: Report::default(),
        }
    }

    /// Matches a section to its own version by name, as any load does, and decodes it.
    pub fn read(
        (entrant, stored): (&Entrant, &Stored<'_>),
        (payload, mut descriptions): (Cow<'_, [u8]>, Descriptions),
        way: &Way,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<Self> {
        let line = way.line(entrant.version);
        let mut records = Self::new(stored.place, line, entrant.life, entrant.version);
        (records.source, records.is_hollow) = (Some(entrant.index), entrant.is_only_removed);
        if records.is_hollow {
            let add = |id, _: &[u8]| records.values.push((id, Box::new(())));
            Shape::from_bytes(stored.shape)?.each_record(&payload, &policy.limits, add)?;
            return Ok(records);
        }
        let target = records.target()?;
        let migration = Migration::within_version(stored.stamp, &target, stored.place.contents())?;
        let (payload, change) =
            migration.apply_described(stored.shape, payload, &mut descriptions, policy, report)?;
        records.is_lossy = change == Change::Lossy;
        records.decode(&payload, &descriptions, &policy.limits)?;
        Ok(records)
    }

    pub fn link(&self) -> &'static Link {
        self.life.link(self.version).expect(IS_ALIVE)
    }

    pub fn name(&self) -> &'static str {
        self.life.name(self.version).expect(IS_ALIVE)
    }

    /// The start of the paths inside the value of this key.
    pub fn segment(&self, id: u64) -> Segment<'static> {
        match self.place {
            Place::Single => Segment::Root(self.name()),
            _ => Segment::Record(self.name(), id),
        }
    }

    /// Where two lines meet, each has its own structs for the same types, and values pass as bytes.
    pub fn change_to(&mut self, line: &'static History, limits: &Limits) -> Result<()> {
        if std::ptr::eq(line, self.line) {
            return Ok(());
        }
        let life = line.life_of(self.name(), self.version);
        let life = life.expect("two lines have the same types where they meet");
        if self.is_hollow {
            (self.line, self.life) = (line, life);
            return Ok(());
        }
        let (payload, descriptions) = self.encode(limits)?;
        (self.line, self.life) = (line, life);
        self.decode(&payload, &descriptions, limits)
    }

    /// Names the blobs that have no names from their version's record, before that record changes.
    pub fn name_blobs(&mut self, next: Option<&Version>, limits: &Limits) -> Result<()> {
        let record = self.line.version(self.version).and_then(SerdeRecord::of);
        let (layout, next) = ((self.link().layout)()?, next.and_then(SerdeRecord::of));
        let record = record.filter(|it| Some(*it) != next && it.is_about(&layout.shape));
        let Some(record) = record.filter(|_| !self.is_hollow) else {
            return Ok(());
        };
        let (payload, mut descriptions) = self.encode(limits)?;
        let shape = self.place.contents().shape_bytes(layout);
        record.name_blobs(
            &shape,
            &payload,
            &mut descriptions,
            Origin::Recorded,
            limits,
        )?;
        self.decode(&payload, &descriptions, limits)
    }

    pub fn finish(mut self, main: &'static History, limits: &Limits) -> Result<Finished> {
        self.change_to(main, limits)?;
        let ((payload, descriptions), target) = (self.encode(limits)?, self.target()?);
        let shape = target.shape_of(self.place.contents());
        check_steps_reached(self.passed.entries(), shape, &payload, &descriptions)?;
        Ok(Finished {
            source: self.source,
            place: self.place,
            stamp: target.stamp().clone(),
            shape: shape.to_vec(),
            payload,
            descriptions,
        })
    }

    fn target(&self) -> Result<Target> {
        let binding = Binding::new(self.line, self.life.chain, self.version);
        Target::new(binding, (self.link().layout)()?)
    }

    fn decode(
        &mut self,
        payload: &[u8],
        descriptions: &Descriptions,
        limits: &Limits,
    ) -> Result<()> {
        let (decode, is_batch) = (self.link().decode, self.place != Place::Single);
        let read_all = |input: &mut Reader<'_>| {
            let mut values = Vec::new();
            for _ in 0..if is_batch { input.length()? } else { 1 } {
                let id = if is_batch { input.varint()? } else { 0 };
                values.push((id, decode(input).map_err(|it| it.at(self.segment(id)))?));
            }
            Ok(values)
        };
        let read = || root::read(payload, limits, read_all);
        self.values = scope::reading(payload, descriptions, false, read).0?;
        Ok(())
    }

    fn encode(&self, limits: &Limits) -> Result<(Vec<u8>, Descriptions)> {
        let (mut out, is_batch) = (Writer::new(limits), self.place != Place::Single);
        let encode = self.link().encode;
        if is_batch {
            out.length(self.values.len());
        }
        for (id, value) in &self.values {
            if is_batch {
                out.varint(*id);
            }
            encode(&**value, &mut out).map_err(|it| it.at(self.segment(*id)))?;
            limits.check_size(out.bytes.len())?;
        }
        let descriptions = out.take_descriptions();
        Ok((out.finish()?, descriptions))
    }
}
