//! From a section's payload to today's layout: matched by name, stepped, and matched again.

use super::{Link, Loan, MigrationContext, Stamp, Target};
use crate::path::Segment;
use crate::wire::matching::{Loss, match_by_name};
use crate::wire::shape::{Layout, Shape};
use crate::wire::{Limits, Writer, root, spare};
use crate::{Report, ReportEntry, Result};
use std::borrow::Cow;

/// What the caller of a load decides.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Policy<'a> {
    pub(crate) limits: Limits,
    pub(crate) lossy: bool,
    pub(crate) data: &'a [Loan<'a>],
}

/// A payload in the layout of today's type.
#[derive(Debug)]
pub(crate) struct Upgraded {
    pub(crate) payload: Vec<u8>,
    /// Whether it should replace the stored one.
    pub(crate) write_back: bool,
    /// Whether it holds all that the stored one does, but for what a migration removed.
    pub(crate) is_whole: bool,
}

impl Target {
    /// Rewrites a section's payload in this type's layout, and reports what that took.
    pub(crate) fn upgrade(
        &self,
        stamp: &Stamp,
        shape: &[u8],
        payload: Cow<'_, [u8]>,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<Upgraded> {
        let version = self.start(stamp)?;
        let mut section = Section {
            payload,
            shape,
            last: &self.layout.shape,
            loss: Loss::None,
        };
        match self.links_from(version) {
            [first, later @ ..] if !later.is_empty() => {
                section.match_to((first.layout)()?, policy, report)?;
                self.run_steps(version, &mut section, policy, report)?;
                section.match_to(&self.layout, policy, report)?;
            }
            _ => {
                section.match_to(&self.layout, policy, report)?;
                report.extend(self.versions_after(version));
            }
        }
        // Within one version, an earlier build must not strip what a later one added.
        let write_back = match section.loss {
            Loss::None => version < self.binding.version || shape != self.layout.bytes,
            Loss::Dropped => version < self.binding.version,
            Loss::Forced => false,
        };
        let payload = section.payload.into_owned();
        Ok(Upgraded {
            payload,
            write_back,
            is_whole: write_back || section.loss == Loss::None,
        })
    }

    fn run_steps(
        &self,
        from: u32,
        section: &mut Section<'_>,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<()> {
        let links = self.links_from(from);
        let mut link = &links[0];
        let in_root = |link: &Link| Ok(Segment::Root(&(link.layout)()?.name));
        let context = MigrationContext::new(policy);
        let mut value = context.within(in_root(link)?, || {
            root::read(&section.payload, &policy.limits, link.decode)
        })?;
        let mut later = links[1..].iter().peekable();
        for (number, entry) in (from + 1..).zip(self.versions_after(from)) {
            context.push(entry);
            if let Some(next) = later.next_if(|next| next.version == number) {
                link = next;
                value = context.within(in_root(link)?, || (link.step)(value, &context))?;
            }
        }
        // The new payload is about as large as the old, and fresh pages are slow.
        let buffer = match std::mem::take(&mut section.payload) {
            Cow::Owned(old) => old,
            Cow::Borrowed(old) => spare::for_about(old.len()),
        };
        let mut out = Writer::reusing(buffer, &policy.limits);
        section.payload = context.within(in_root(link)?, || {
            (link.encode)(&*value, &mut out)?;
            Ok(spare::trimmed(out.finish()?).into())
        })?;
        section.shape = &(link.layout)()?.bytes;
        report.extend(context.into_entries());
        Ok(())
    }

    pub(super) fn versions_after(&self, from: u32) -> impl Iterator<Item = ReportEntry> {
        let versions = self.binding.history.versions.iter();
        versions
            .filter(move |version| from < version.number && version.number <= self.binding.version)
            .map(|version| ReportEntry::Migrated {
                version: version.number,
                changes: version.changes,
            })
    }
}

/// A payload on its way, and the shape that it has so far.
struct Section<'a> {
    payload: Cow<'a, [u8]>,
    shape: &'a [u8],
    last: &'a Shape,
    loss: Loss,
}

impl<'a> Section<'a> {
    fn match_to(&mut self, to: &'a Layout, policy: &Policy<'_>, report: &mut Report) -> Result<()> {
        if self.shape != to.bytes {
            let from = Shape::from_bytes(self.shape)?;
            let (payload, loss) =
                match_by_name(&self.payload, &from, [&to.shape, self.last], policy, report)
                    .map_err(|error| error.at(Segment::Root(&to.name)))?;
            (self.payload, self.shape, self.loss) =
                (payload.into(), &to.bytes, self.loss.max(loss));
        }
        Ok(())
    }
}
