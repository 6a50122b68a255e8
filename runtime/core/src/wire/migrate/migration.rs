//! From a stored payload to today's layout: matched by name, stepped, and matched again.

use super::branch::Leg;
use super::crossing::OwnStepsOnly;
use super::origin::{Origin, diverged};
use super::serde_records::SerdeRecord;
use super::serde_values::check_steps_reached;
use super::{Contents, Link, Loan, Maturity, MigrationContext, Stamp, Target};
use crate::path::Segment;
use crate::wire::described::{self, Descriptions, scope};
use crate::wire::matching::{Lacking, Loss, match_by_name};
use crate::wire::shape::{Layout, Shape};
use crate::wire::{Limits, Reader, Writer, root, spare};
use crate::{Report, ReportEntry, Result};
use std::borrow::Cow;

const EMPTY_BATCH: &[u8] = &[0];

/// What the caller of a load decides.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy<'a> {
    pub limits: Limits,
    pub lossy: bool,
    pub data: &'a [Loan<'a>],
}

/// How a payload differs from the stored one. The greatest of its sections' is a document's.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    /// It was migrated, and should replace the stored one.
    Final,
    /// Only its stamp differs, which is no reason to replace the stored one.
    Provisional,
    /// It lacks data that no migration removed, or rests on a guess, so the stored one must stay.
    Lossy,
}

/// The way from one stamp to a target. It is decided before any payload is read.
#[doc(hidden)]
#[derive(Clone)]
pub struct Migration<'t> {
    pub(crate) target: &'t Target,
    pub(crate) contents: Contents,
    /// Several, if only the shape or the game can tell which branch the save is from.
    origins: Vec<Origin>,
    /// What the stamp says of its version beyond the number.
    identity: Option<(u32, Maturity)>,
    /// Without a schema, a stamp does not tell the save's age.
    has_schema: bool,
    /// Whether the stamp has a former name of the schema.
    has_former_name: bool,
}

impl<'t> Migration<'t> {
    /// Fails if the target does not [admit](Target::admit) the stamp.
    pub fn new(stamp: &Stamp, target: &'t Target, contents: Contents) -> Result<Self> {
        Ok(Self {
            target,
            contents,
            origins: target.origins(stamp)?,
            identity: stamp.identity(),
            has_schema: stamp.schema().is_some(),
            has_former_name: has_former_name(stamp, target),
        })
    }

    /// For a save that is known to be of the target's own version.
    pub(super) fn within_version(
        stamp: &Stamp,
        target: &'t Target,
        contents: Contents,
    ) -> Result<Self> {
        let (branch, legs) = (None, target.legs(None, target.binding.version)?);
        Ok(Self {
            target,
            contents,
            origins: vec![Origin { branch, legs }],
            identity: stamp.identity(),
            has_schema: stamp.schema().is_some(),
            has_former_name: has_former_name(stamp, target),
        })
    }

    /// Rewrites a payload of `shape` in the target's layout, and reports what that took.
    /// The `descriptions` of its blobs move with them.
    pub fn apply_described(
        &self,
        shape: &[u8],
        mut payload: Cow<'_, [u8]>,
        descriptions: &mut Descriptions,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<(Vec<u8>, Change)> {
        let origin = self.origin(shape, policy)?;
        self.target.check_reach(origin.join())?;
        let (mut origin, mut is_guessed) = (Cow::Borrowed(origin), false);
        if self.has_schema {
            self.check_origin(&origin, shape, report)?;
        } else {
            let age = self.target.age_of(shape, self.contents, origin.number())?;
            (origin.to_mut().legs[0].from, is_guessed) = (age.version, age.is_guessed);
        }
        let origin = &*origin;
        let is_empty = self.contents == Contents::Batch && *payload == *EMPTY_BATCH;
        let is_trial = (policy.data.iter()).any(|it| it.get::<OwnStepsOnly>().is_some());
        if !is_empty && !is_trial {
            (origin.legs.iter()).try_for_each(|it| it.check_stands_alone(self.contents))?;
        }
        if is_guessed {
            let (part, version) = (self.target.layout.name.clone(), origin.number());
            report.push(ReportEntry::VersionGuessed { part, version });
        }
        let context = MigrationContext::new(policy);
        let record = origin.version().and_then(SerdeRecord::of);
        if let Some(record) = record.filter(|_| !descriptions.has_serde_values()) {
            let own = described::Origin::Field;
            record.name_blobs(shape, &payload, descriptions, own, &policy.limits)?;
        }
        let (mut current, mut first_loss) = (Cow::Borrowed(shape), None);
        for leg in &origin.legs {
            let [first, .., last] = leg.links() else {
                continue;
            };
            let (first, last) = ((first.layout)()?, (last.layout)()?);
            let loss =
                self.match_to(first, &current, &mut payload, descriptions, policy, report)?;
            first_loss.get_or_insert(loss);
            payload = self.step_along(leg, payload, descriptions, &context, &policy.limits)?;
            current = self.contents.shape_bytes(last);
        }
        // The report is in the order of the work, in which steps come before the last match.
        let mut steps = Some(context.into_entries(versions(origin)));
        report.extend(
            steps
                .take_if(|_| first_loss.is_some())
                .into_iter()
                .flatten(),
        );
        let last_loss = self.match_to_target(
            origin,
            [shape, &current],
            &mut payload,
            descriptions,
            policy,
            report,
        )?;
        report.extend(steps.into_iter().flatten());
        let today = self.target.shape_of(self.contents);
        check_steps_reached(report.entries(), today, &payload, descriptions)?;
        let first_loss = first_loss.unwrap_or(last_loss);
        if first_loss == Loss::Dropped && !policy.lossy {
            self.check_dropped(origin, shape)?;
        }
        let loss = first_loss.max(last_loss);
        let is_older = origin.branch.is_some() || origin.number() < self.target.binding.version;
        let change = match loss {
            _ if is_guessed => Change::Lossy,
            Loss::None | Loss::Dropped if is_older => Change::Final,
            Loss::None if shape != self.target.shape_of(self.contents) => Change::Final,
            Loss::None => Change::Provisional,
            // Within one version, an earlier build must not strip what a later one added.
            Loss::Dropped | Loss::Forced => Change::Lossy,
        };
        Ok((payload.into_owned(), change))
    }

    /// Only the last match, for a payload that was `stored` in one shape, and that steps across
    /// roots have brought to the `current` one.
    pub(super) fn match_crossed(
        &self,
        [stored, current]: [&[u8]; 2],
        payload: &mut Cow<'_, [u8]>,
        descriptions: &mut Descriptions,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<Loss> {
        let (origin, shapes) = (self.origin(stored, policy)?, [stored, current]);
        self.match_to_target(origin, shapes, payload, descriptions, policy, report)
    }

    fn origin(&self, shape: &[u8], policy: &Policy<'_>) -> Result<&Origin> {
        let maturity = self.identity.map(|(_, maturity)| maturity);
        (self.target).choose_by_shape(&self.origins, (shape, self.contents), maturity, policy)
    }

    /// Runs a leg's steps. It stops on the way to name blobs, before their types change.
    fn step_along<'p>(
        &self,
        leg: &Leg,
        mut payload: Cow<'p, [u8]>,
        descriptions: &mut Descriptions,
        context: &MigrationContext<'_>,
        limits: &Limits,
    ) -> Result<Cow<'p, [u8]>> {
        let (links, mut from) = (leg.links(), 0);
        let stops = leg.serde_records().into_iter();
        let stops = stops.map(|(index, record)| (index, Some(record)));
        for (to, record) in stops.chain([(links.len() - 1, None)]) {
            if from < to {
                let links = &links[from..=to];
                payload = Cow::Owned(match self.contents {
                    Contents::One => step_one(links, payload, descriptions, context, limits)?,
                    Contents::Batch => step_batch(links, &payload, descriptions, context, limits)?,
                });
            }
            if let Some(record) = record {
                let shape = self.contents.shape_bytes((links[to].layout)()?);
                let origin = described::Origin::Recorded;
                record.name_blobs(&shape, &payload, descriptions, origin, limits)?;
            }
            from = to;
        }
        Ok(payload)
    }

    /// Refuses or reports a save that does not have the id of the version that it is taken for.
    fn check_origin(&self, origin: &Origin, shape: &[u8], report: &mut Report) -> Result<()> {
        let id = self.identity.map(|(id, _)| id);
        let Some(version) = origin.version() else {
            return Ok(());
        };
        if id.is_some() && id == version.id {
            return Ok(());
        }
        let maturity = self.identity.map_or(version.maturity, |it| it.1);
        if maturity != Maturity::Draft && !self.is_recorded(origin, shape)? {
            origin.check_computed(&Shape::from_bytes(shape)?)?;
        }
        if id.is_some() && self.origins.iter().any(Origin::follows_code) {
            report.push(ReportEntry::OtherSteps {
                version: version.number,
            });
        }
        Ok(())
    }

    /// A save without an id shows its branch only by its shape. A released version wrote no field
    /// that it does not record.
    fn check_dropped(&self, origin: &Origin, shape: &[u8]) -> Result<()> {
        let version = origin.version().filter(|it| it.number > 1);
        let is_released = version.is_some_and(|it| it.maturity == Maturity::Released);
        let has_no_id = self.has_schema && self.identity.is_none();
        if (is_released || self.has_former_name) && has_no_id && !self.is_recorded(origin, shape)? {
            return Err(diverged(format!(
                "the save holds fields that version {} of this build does not have",
                origin.number()
            )));
        }
        Ok(())
    }

    fn is_recorded(&self, origin: &Origin, shape: &[u8]) -> Result<bool> {
        Ok((origin.layout()?).is_some_and(|it| *self.contents.shape_bytes(it) == *shape))
    }

    /// The last match, of a payload that was `stored` in one shape and is now in the `current` one.
    fn match_to_target(
        &self,
        origin: &Origin,
        [stored, current]: [&[u8]; 2],
        payload: &mut Cow<'_, [u8]>,
        descriptions: &mut Descriptions,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<Loss> {
        let (mut current, mut loss) = (Cow::Borrowed(current), Loss::None);
        let detour = (self.target).detour(&current, self.target.shape_of(self.contents))?;
        if let Some(whole) = detour {
            loss = self.match_to(whole, &current, payload, descriptions, policy, report)?;
            current = self.contents.shape_bytes(whole);
        }
        let lacking = self.target.lacking(origin, stored, detour.is_some())?;
        let to = (&self.target.layout, &lacking);
        Ok(loss.max(self.match_lacking(to, &current, payload, descriptions, policy, report)?))
    }

    fn match_to(
        &self,
        to: &Layout,
        from: &[u8],
        payload: &mut Cow<'_, [u8]>,
        descriptions: &mut Descriptions,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<Loss> {
        let to = (to, &Lacking::new());
        self.match_lacking(to, from, payload, descriptions, policy, report)
    }

    fn match_lacking(
        &self,
        (to, lacking): (&Layout, &Lacking),
        from: &[u8],
        payload: &mut Cow<'_, [u8]>,
        descriptions: &mut Descriptions,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<Loss> {
        if *from == *self.contents.shape_bytes(to) {
            return Ok(Loss::None);
        }
        let from = Shape::from_bytes(from)?;
        if self.contents == Contents::Batch {
            from.record_type()?;
        }
        let shapes = [&*self.contents.shape(to), &self.target.layout.shape];
        let (matched, loss, entries) = match_by_name(
            payload,
            descriptions,
            (&from, self.contents),
            shapes,
            lacking,
            policy,
        )
        .map_err(|error| error.at(Segment::Root(&to.name)))?;
        let entries = entries.into_iter();
        report.extend(entries.filter(|it| !self.target.is_about_lacked(it)));
        *payload = matched.into();
        Ok(loss)
    }
}

fn has_former_name(stamp: &Stamp, target: &Target) -> bool {
    stamp.schema().is_some() && stamp.schema() != target.stamp().schema()
}

/// The report's entry for each version on the way, with its number.
fn versions(origin: &Origin) -> impl Iterator<Item = (u32, ReportEntry)> {
    let versions = origin.legs.iter().flat_map(|leg| leg.versions());
    versions.map(|it| {
        let (version, changes) = (it.number, it.changes);
        (version, ReportEntry::Migrated { version, changes })
    })
}

fn step_one(
    links: &[Link],
    payload: Cow<'_, [u8]>,
    descriptions: &mut Descriptions,
    context: &MigrationContext<'_>,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let (first, last) = (&links[0], &links[links.len() - 1]);
    let in_root = |link: &Link| Ok(Segment::Root(&(link.layout)()?.name));
    let decode = || root::read(&payload, limits, first.decode);
    let decode = || scope::reading(&payload, descriptions, false, decode).0;
    let mut value = context.within(in_root(first)?, decode)?;
    for link in &links[1..] {
        value = context.within(in_root(link)?, || (link.step)(value, context))?;
    }
    // The new payload is about as large as the old, and fresh pages are slow.
    let buffer = match payload {
        Cow::Owned(old) => old,
        Cow::Borrowed(old) => spare::for_about(old.len()),
    };
    let mut out = Writer::reusing(buffer, limits);
    context.within(in_root(last)?, || {
        (last.encode)(&*value, &mut out)?;
        *descriptions = out.take_descriptions();
        Ok(spare::trimmed(out.finish()?))
    })
}

/// Holds one decoded record at a time.
fn step_batch(
    links: &[Link],
    payload: &[u8],
    descriptions: &mut Descriptions,
    context: &MigrationContext<'_>,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let (first, last) = (&links[0], &links[links.len() - 1]);
    let name = &(last.layout)()?.name;
    let mut out = Writer::new(limits);
    let step_all = |input: &mut Reader<'_>| {
        let length = input.length()?;
        out.length(length);
        for _ in 0..length {
            let key = input.varint()?;
            out.varint(key);
            context.within(Segment::Record(name, key), || {
                let mut value = (first.decode)(input)?;
                for link in &links[1..] {
                    value = (link.step)(value, context)?;
                }
                (last.encode)(&*value, &mut out)
            })?;
            limits.check_size(out.bytes.len())?;
        }
        Ok(())
    };
    let read = || root::read(payload, limits, step_all);
    scope::reading(payload, descriptions, false, read).0?;
    *descriptions = out.take_descriptions();
    out.finish()
}
