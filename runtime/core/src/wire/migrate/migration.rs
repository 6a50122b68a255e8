//! From a stored payload to today's layout: matched by name, stepped, and matched again.

use super::{Contents, Link, Loan, MigrationContext, Stamp, Target};
use crate::path::Segment;
use crate::wire::matching::{Loss, match_by_name};
use crate::wire::shape::{Layout, Shape};
use crate::wire::{Limits, Writer, root, spare};
use crate::{Report, ReportEntry, Result};
use std::borrow::Cow;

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
#[derive(Clone, Copy)]
pub struct Migration<'t> {
    pub(crate) target: &'t Target,
    pub(crate) contents: Contents,
    from: u32,
    /// Whether the save was made without a schema, so that its stamp does not tell its age.
    is_unversioned: bool,
}

impl<'t> Migration<'t> {
    /// Fails if the target does not [admit](Target::admit) the stamp.
    pub fn new(stamp: &Stamp, target: &'t Target, contents: Contents) -> Result<Self> {
        Ok(Self {
            target,
            contents,
            from: target.start(stamp)?,
            is_unversioned: stamp.schema().is_none(),
        })
    }

    /// Rewrites a payload of `shape` in the target's layout, and reports what that took.
    pub fn apply(
        mut self,
        shape: &[u8],
        mut payload: Cow<'_, [u8]>,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<(Vec<u8>, Change)> {
        let mut is_guessed = false;
        if self.is_unversioned {
            let age = self.target.age_of(shape, self.contents, self.from)?;
            (self.from, is_guessed) = (age.version, age.is_guessed);
        }
        if is_guessed {
            let (part, version) = (self.target.layout.name.clone(), self.from);
            report.push(ReportEntry::VersionGuessed { part, version });
        }
        let today = &self.target.layout;
        let context = MigrationContext::new(policy);
        let loss = match self.target.links_from(self.from) {
            links @ [first, .., last] => {
                let (first, last) = ((first.layout)()?, (last.layout)()?);
                let before = self.match_to(first, shape, &mut payload, policy, report)?;
                payload = Cow::Owned(match self.contents {
                    Contents::One => step_one(links, payload, &context, &policy.limits)?,
                    Contents::Batch => step_batch(links, &payload, &context, &policy.limits)?,
                });
                report.extend(context.into_entries(self.versions()));
                let stepped = self.contents.shape_bytes(last);
                before.max(self.match_to(today, &stepped, &mut payload, policy, report)?)
            }
            _ => {
                let loss = self.match_to(today, shape, &mut payload, policy, report)?;
                report.extend(context.into_entries(self.versions()));
                loss
            }
        };
        let is_older = self.from < self.target.binding.version;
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

    fn match_to(
        self,
        to: &Layout,
        from: &[u8],
        payload: &mut Cow<'_, [u8]>,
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
        let (matched, loss) = match_by_name(payload, &from, shapes, policy, report)
            .map_err(|error| error.at(Segment::Root(&to.name)))?;
        *payload = matched.into();
        Ok(loss)
    }

    /// The report's entry for each version on the way, with its number.
    fn versions(self) -> impl Iterator<Item = (u32, ReportEntry)> {
        let (from, binding) = (self.from, self.target.binding);
        (binding.history.versions.iter())
            .filter(move |it| from < it.number && it.number <= binding.version)
            .map(|it| {
                let (version, changes) = (it.number, it.changes);
                (version, ReportEntry::Migrated { version, changes })
            })
    }
}

fn step_one(
    links: &[Link],
    payload: Cow<'_, [u8]>,
    context: &MigrationContext<'_>,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let (first, last) = (&links[0], &links[links.len() - 1]);
    let in_root = |link: &Link| Ok(Segment::Root(&(link.layout)()?.name));
    let decode = || root::read(&payload, limits, first.decode);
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
        Ok(spare::trimmed(out.finish()?))
    })
}

/// Holds one decoded record at a time.
fn step_batch(
    links: &[Link],
    payload: &[u8],
    context: &MigrationContext<'_>,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let (first, last) = (&links[0], &links[links.len() - 1]);
    let name = &(last.layout)()?.name;
    let mut out = Writer::new(limits);
    root::read(payload, limits, |input| {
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
    })?;
    out.finish()
}
