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

    /// Describes each blob that has no names of its own, unless it does not fit the record, and marks
    /// those whose names are in other places than the record's.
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
            let Some(new) = recorded.get(&*paths[&std::ptr::from_ref(blob.site)]) else {
                recording.describe(blob.offset, own);
                return Ok(());
            };
            let verdict = own.map(|own| {
                let verdict = verdicts.entry([Arc::as_ptr(own), Arc::as_ptr(new)]);
                &*verdict.or_insert_with(|| (stands_in_by_position(own, new), dated(own, new)))
            });
            let is_named =
                verdict.is_none_or(|it| it.0) && cursor.check_blob(&new.shape, blob.bytes).is_ok();
            let structure = Some(new).filter(|_| is_named).or(verdict.map(|it| &it.1));
            recording.describe(blob.offset, structure);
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

/// `own`, marked as outdated unless a step may read it by the positions of `recorded`.
fn dated(own: &Structure, recorded: &Structure) -> Arc<Structure> {
    let has_names = matches!(own.origin, Origin::Field | Origin::Recorded);
    let mut dated = Structure::new(own.shape.clone(), own.origin);
    dated.is_outdated = has_names && !own.has_layout_of(recorded);
    Arc::new(dated)
}

impl Leg {
    /// The links after which blobs get their names, by index. Those are the first and the last link
    /// of each record, so a long history does not walk the payload at each step.
    pub(super) fn serde_records(&self) -> Vec<(usize, SerdeRecord)> {
        let (links, mut records) = (self.links(), Vec::new());
        let versions = self.history.versions.iter();
        for version in versions.filter(|it| (self.from..=self.to).contains(&it.number)) {
            let passed = links.partition_point(|it| it.version <= version.number);
            if let Some((index, record)) = passed.checked_sub(1).zip(SerdeRecord::of(version)) {
                records.pop_if(|last: &mut (_, _)| last.0 == index);
                if matches!(records[..], [.., (_, a), (_, b)] if a == record && b == record) {
                    records.pop();
                }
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
