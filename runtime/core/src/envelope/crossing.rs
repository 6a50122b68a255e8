//! Runs the steps across roots on some sections, schema by schema.

use super::document::within;
use super::{Section, Usage};
use crate::wire::migrate::crossing::{self, Departure, Holder, Place, Request, Stored};
use crate::wire::migrate::{Change, Contents};
use crate::wire::{Policy, Target};
use crate::{Report, Result};
use std::collections::BTreeMap;

/// How the name of a section starts that a step has made, and that the game has yet to name.
const SPLIT_OFF: &str = "split-off.";

/// How the name of a contributor's section starts.
pub(super) const WORLD_DATA: &str = "world/data/";

/// A section that a step across roots may be about.
#[doc(hidden)]
#[derive(Clone)]
pub struct Part<'a> {
    pub name: String,
    pub place: Place,
    pub section: &'a Section,
    /// Whether the load is for it. Any other takes part only as far as those need it.
    pub is_wanted: bool,
}

/// What the steps across roots have made of some [`Part`]s.
#[doc(hidden)]
pub struct Crossed {
    /// The parts that are replaced by `sections`, or gone.
    pub taken: Vec<usize>,
    /// Each with the part that it was, unless it is new. None is an empty batch.
    pub sections: Vec<(Option<usize>, Place, Section)>,
    pub departures: Vec<Departure>,
    pub report: Report,
    pub change: Change,
}

impl Crossed {
    /// Takes the parts that such a step is about to the version of the `wanted` types.
    ///
    /// With `may_leave_actors`, an actor for which a step fails is a departure, and no error.
    pub fn of(
        parts: &[Part<'_>],
        wanted: &[(&Target, Contents)],
        may_leave_actors: bool,
        policy: &Policy<'_>,
    ) -> Result<Self> {
        let (indices, stored) = typed(parts);
        let source = |index: usize| {
            let section = parts[indices[index]].section;
            Ok((
                section.payload(&policy.limits)?,
                section.descriptions.clone(),
            ))
        };
        let mut crossed = Self {
            taken: Vec::new(),
            sections: Vec::new(),
            departures: Vec::new(),
            report: Report::default(),
            change: Change::None,
        };
        for wanted in by_schema(wanted).into_values() {
            let request = Request {
                wanted,
                may_leave_actors,
            };
            let outcome = crossing::run(&stored, &source, &request, policy)?;
            let mut provenances = BTreeMap::new();
            for (index, is_lossy) in outcome.taken {
                let section = parts[indices[index]].section;
                match is_lossy {
                    true => section.note(Usage::Lossy),
                    false => drop(provenances.insert(index, section.provenance.clone())),
                }
                let change = if is_lossy {
                    Change::Lossy
                } else {
                    Change::Final
                };
                crossed.change = crossed.change.max(change);
                crossed.taken.push(indices[index]);
            }
            for it in outcome.finished {
                let mut section = Section::from_parts(it.stamp, &it.shape, it.payload);
                section.provenance = it.source.and_then(|it| provenances.remove(&it)).flatten();
                let source = it.source.map(|index| indices[index]);
                (crossed.sections).push((source, it.place, section.described(it.descriptions)));
            }
            crossed.departures.extend(outcome.departures);
            crossed.report.append(outcome.report);
        }
        Ok(crossed)
    }

    /// The parts that [`of`](Self::of) would run a step across roots on. It reads no payload.
    pub fn concerned(
        parts: &[Part<'_>],
        wanted: &[(&Target, Contents)],
        policy: &Policy<'_>,
    ) -> Result<Vec<usize>> {
        let ((indices, stored), mut all) = (typed(parts), Vec::new());
        for wanted in by_schema(wanted).into_values() {
            let request = Request {
                wanted,
                may_leave_actors: false,
            };
            let concerned = crossing::concerned(&stored, &request, policy)?;
            all.extend(concerned.into_iter().map(|it| indices[it]));
        }
        Ok(all)
    }
}

/// The parts that have a stamp, and their indices.
fn typed<'a>(parts: &'a [Part<'_>]) -> (Vec<usize>, Vec<Stored<'a>>) {
    let stored = |part: &'a Part<'_>| {
        Some(Stored {
            stamp: part.section.stamp()?,
            shape: part.section.shape()?,
            place: part.place,
            is_wanted: part.is_wanted,
            holder: match &part.name {
                name if name.starts_with(WORLD_DATA) => Holder::Resource,
                name if name.starts_with(SPLIT_OFF) => Holder::Unnamed,
                _ => Holder::Named,
            },
            locate: Box::new(within(&part.name)),
        })
    };
    let all = parts.iter().enumerate();
    all.filter_map(|(index, it)| Some((index, stored(it)?)))
        .unzip()
}

fn by_schema<'a>(
    wanted: &[(&'a Target, Contents)],
) -> BTreeMap<&'a str, Vec<(&'a Target, Contents)>> {
    let mut schemas = BTreeMap::<_, Vec<_>>::new();
    for &(target, contents) in wanted {
        if let Some(schema) = target.stamp().schema() {
            schemas.entry(schema).or_default().push((target, contents));
        }
    }
    schemas
}

impl Section {
    /// The name of a section that a step has made.
    pub(crate) fn split_off_name(&self) -> String {
        let (schema, root) = self
            .stamp()
            .map_or((None, ""), |it| (it.schema(), it.root()));
        format!("{SPLIT_OFF}{}.{root}", schema.unwrap_or_default())
    }

    /// Whether `name` is such a name, and this is a value of `target`.
    pub(crate) fn is_split_off(&self, name: &str, target: &Target) -> bool {
        name.starts_with(SPLIT_OFF) && self.stamp().is_some_and(|it| target.admit(it).is_ok())
    }
}
