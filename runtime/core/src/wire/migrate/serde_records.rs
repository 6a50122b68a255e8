//! Names for the blobs that have none, from what `cargo savegame record` wrote down for a version.

use super::branch::Leg;
use super::{Target, Version};
use crate::wire::described::{Descriptions, Origin, Recording, Structure, each_blob};
use crate::wire::shape::{Cursor, Shape};
use crate::wire::value::text::unhex;
use crate::{Limits, Result};
use std::collections::HashMap;
use std::sync::Arc;

/// What the serde fields of one version hold: a line for each, such as `Game.rng = 00ab..`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SerdeRecord(&'static str);

impl SerdeRecord {
    pub fn of(version: &Version) -> Option<Self> {
        (!version.serde_fields.is_empty()).then_some(Self(version.serde_fields))
    }

    /// The fields that the types of `shape` have, each with its structure in hex digits.
    fn fields_in(self, shape: &Shape) -> impl Iterator<Item = (&'static str, &'static str)> {
        let fields = self.0.lines();
        let fields = fields.filter_map(|line| line.trim_end().rsplit_once(" = "));
        fields.filter(|(path, _)| {
            let owner = path.split_once('.').map(|it| it.0);
            (shape.definitions.iter()).any(|it| Some(&*it.name) == owner)
        })
    }

    pub fn is_about(self, shape: &Shape) -> bool {
        self.fields_in(shape).next().is_some()
    }

    /// Describes each blob that has no names of its own, unless it does not fit the record.
    pub fn name_blobs(
        self,
        shape: &[u8],
        payload: &[u8],
        descriptions: &mut Descriptions,
        origin: Origin,
        limits: &Limits,
    ) -> Result<()> {
        let shape = Shape::from_bytes(shape)?;
        if !self.is_about(&shape) {
            return Ok(());
        }
        let parse = |(path, hex)| {
            let recorded = Structure::from_bytes(&unhex(hex)?).ok()?;
            Some((path, Arc::new(Structure::new(recorded.shape, origin))))
        };
        let recorded: HashMap<_, _> = self.fields_in(&shape).filter_map(parse).collect();
        let (paths, mut recording) = (shape.blob_paths(), Recording::default());
        Cursor::new(&shape, payload, limits).skip(&shape.root)?;
        let (mut cursor, mut verdicts) = (Cursor::new(&shape, payload, limits), HashMap::new());
        each_blob(&shape, payload, &mut |blob| {
            let own = descriptions.at(blob.offset);
            let new = recorded.get(&*paths[&std::ptr::from_ref(blob.site)]);
            let new = new.filter(|new| {
                own.is_none_or(|own| {
                    let verdict = verdicts.entry([Arc::as_ptr(own), Arc::as_ptr(new)]);
                    *verdict.or_insert_with(|| stands_in_by_position(own, new))
                })
            });
            let new = new.filter(|it| cursor.check_blob(&it.shape, blob.bytes).is_ok());
            recording.describe(blob.offset, new.or(own));
            Ok(())
        })?;
        *descriptions = recording.finish();
        Ok(())
    }
}

/// Whether `made` is a step's value that has none of the recorded names in another place.
fn stands_in_by_position(made: &Structure, recorded: &Structure) -> bool {
    let recorded = recorded.members();
    let is_known = |name| recorded.iter().any(|it| it.0 == name);
    let mut members = made.members().into_iter();
    made.origin == Origin::StandIn && members.all(|it| recorded.contains(&it) || !is_known(it.0))
}

impl Leg {
    /// The links after which blobs get their names, by index. Those are the last recorded link
    /// before each change of the record, so a long history does not walk the payload at each step.
    pub(super) fn serde_records(&self) -> Vec<(usize, SerdeRecord)> {
        let (links, mut records) = (self.links(), Vec::new());
        let versions = self.history.versions.iter();
        for version in versions.filter(|it| (self.from..=self.to).contains(&it.number)) {
            let passed = links.partition_point(|it| it.version <= version.number);
            if let Some((index, record)) = passed.checked_sub(1).zip(SerdeRecord::of(version)) {
                records.pop_if(|last: &mut (_, _)| last.0 == index || last.1 == record);
                records.push((index, record));
            }
        }
        records
    }
}

impl Target {
    /// Whether its version's record has a serde field of this root.
    pub(crate) fn has_recorded_serde_fields(&self) -> bool {
        let version = self.binding.history.version(self.binding.version);
        let record = version.and_then(SerdeRecord::of);
        record.is_some_and(|it| it.is_about(&self.layout.shape))
    }
}
