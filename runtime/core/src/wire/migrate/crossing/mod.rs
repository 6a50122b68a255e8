//! Steps across roots: those that need more of a save than one value.
//!
//! [`way`] finds the parts of a save that such steps are about. [`lockstep`] takes them through
//! the versions together, so that each step sees all of them as the version before it had them.

mod lockstep;
mod offers;
mod records;
mod round;
mod way;

pub use lockstep::{Departure, Reason};
pub(crate) use lockstep::{concerned, run};
pub(super) use offers::Offers;
pub(crate) use way::{Holder, Request, Stored};

use super::branch::Leg;
use super::history::{Erased, links_from};
use super::{Contents, History, Link, MigrationContext, Policy, Step, Target};
use crate::wire::described::{Descriptions, scope};
use crate::wire::root;
use crate::{Error, ErrorKind, Result};
use std::any::Any;

/// A `move`, `give`, `turn` or `drop`, as `schema!` writes it down.
#[derive(Debug)]
pub struct Crossing {
    /// As reports show it.
    pub label: &'static str,
    /// The code of its `if`, from which samples learn what values to try.
    pub condition: Option<&'static str>,
    /// The root that it reads, under its name in the version before.
    pub subject: &'static str,
    /// What it does with each value of that root.
    pub deed: Deed,
    /// Gives the moved field or the new value, unless the condition passes this one over.
    pub read: fn(&dyn Any, &MigrationContext<'_>) -> Result<Option<Erased>>,
}

/// What a [`Crossing`] does. It names a root as the finished version does.
#[derive(Debug)]
pub enum Deed {
    /// Takes a field to another root.
    Move(Move),
    /// Gives the record's actor a component.
    Give(&'static str),
    /// Replaces the record with one of another root.
    Turn(&'static str),
    /// Removes the record.
    Drop,
}

/// A field that goes to another root.
#[derive(Debug)]
pub struct Move {
    /// Its former name.
    pub field: &'static str,
    /// The root that gets it.
    pub to: &'static str,
    /// Its name there.
    pub to_field: &'static str,
    /// Whether a value without a destination is dropped. Otherwise the load fails.
    pub may_discard: bool,
    /// Whether the destination takes every source's value.
    pub takes_all: bool,
    /// Makes a value of that root, if the root is new.
    pub make: Option<fn(&MigrationContext<'_>) -> Result<Erased>>,
}

/// All that one type has been, up to the last version that has it.
#[derive(Debug)]
pub struct Life {
    /// Its structs.
    pub chain: &'static [Link],
    /// That version's number.
    pub until: u32,
}

/// Where a section's values belong.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// It is one value, which belongs to the whole save.
    Single,
    /// Its records are actors, in the group of this number. An id means one actor within a group.
    Class(usize),
    /// Its records are components of such actors.
    Component(usize),
}

impl Place {
    pub fn group(self) -> Option<usize> {
        match self {
            Self::Single => None,
            Self::Class(group) | Self::Component(group) => Some(group),
        }
    }
}

impl Crossing {
    /// The root that it makes or adds to.
    pub fn object(&self) -> Option<&'static str> {
        match self.deed {
            Deed::Move(Move { to, .. }) | Deed::Give(to) | Deed::Turn(to) => Some(to),
            Deed::Drop => None,
        }
    }
}

/// Calls a generated function of the step to `VERSION` for [`Crossing::read`].
pub fn read_erased<Old: 'static, New: 'static, const VERSION: u32>(
    old: &dyn Any,
    context: &MigrationContext<'_>,
    read: fn(&Old, &Step<'_, VERSION>) -> Result<Option<New>>,
) -> Result<Option<Erased>> {
    let old = (old.downcast_ref()).expect("a crossing is given values of its subject");
    Ok(read(old, &Step::new(context))?.map(|new| Box::new(new) as Erased))
}

/// Calls a generated function of the step to `VERSION` for [`Move::make`].
pub fn make_erased<New: 'static, const VERSION: u32>(
    context: &MigrationContext<'_>,
    make: fn(&Step<'_, VERSION>) -> Result<New>,
) -> Result<Erased> {
    Ok(Box::new(make(&Step::new(context))?))
}

impl Life {
    /// Its struct in `version`, if that has it.
    fn link(&self, version: u32) -> Option<&'static Link> {
        let link = links_from(self.chain, version).first()?;
        (link.version <= version && version <= self.until).then_some(link)
    }

    fn name(&self, version: u32) -> Option<&'static str> {
        Some(&(self.link(version)?.layout)().ok()?.name)
    }
}

impl History {
    /// The type that had this name in `version`.
    fn life_of(&self, name: &str, version: u32) -> Option<&'static Life> {
        self.lives.iter().find(|it| it.name(version) == Some(name))
    }

    fn crossings(&self, version: u32) -> &'static [Crossing] {
        self.version(version).map_or(&[], |it| it.crossings)
    }
}

/// Lent by a test that tries one root's own steps, and keeps nothing of the result.
#[doc(hidden)]
#[derive(Debug)]
pub struct OwnStepsOnly;

impl Leg {
    /// Refuses values that are migrated alone through a crossing that reads them.
    pub(super) fn check_stands_alone(&self, contents: Contents) -> Result<()> {
        let life = Life {
            chain: self.chain,
            until: self.to,
        };
        let (what, hint) = match contents {
            Contents::Batch => (
                "batch",
                "restore the whole world, or call `World::migrate_carried`",
            ),
            Contents::One => (
                "value, which is loaded alone",
                "load it from its document, as with `Document::get`",
            ),
        };
        for version in self.versions() {
            let name = life.name(version.number - 1);
            let reads_it = |it: &&Crossing| {
                Some(it.subject) == name
                    && (contents == Contents::Batch || matches!(it.deed, Deed::Move(_)))
            };
            if let Some(crossing) = version.crossings.iter().find(reads_it) {
                let (version, label) = (version.number, crossing.label);
                let message = format!("`{label}` of version {version} has not run on this {what}");
                return Err(Error::new(ErrorKind::Migration, message).with_hint(hint));
            }
        }
        Ok(())
    }
}

impl Target {
    /// The steps across roots of the main line up to this type's version, each with its version.
    pub fn crossings(&self) -> impl Iterator<Item = (u32, &'static Crossing)> + use<> {
        let last = self.binding.version;
        let versions = self.binding.history.versions.iter();
        let versions = versions.filter(move |it| it.number <= last);
        versions.flat_map(|it| it.crossings.iter().map(|crossing| (it.number, crossing)))
    }

    /// Whether a crossing of the next version acts on a payload in this version's layout.
    pub fn meets_condition(
        &self,
        crossing: &Crossing,
        (payload, descriptions): (&[u8], &Descriptions),
        policy: &Policy<'_>,
    ) -> Result<bool> {
        let is_subject = |it: &&Link| (it.layout)().is_ok_and(|it| it.name == crossing.subject);
        let Some(link) = self.chain.last().filter(is_subject) else {
            return Ok(false);
        };
        let decode = || root::read(payload, &policy.limits, link.decode);
        let value = scope::reading(payload, descriptions, false, decode).0?;
        Ok((crossing.read)(&*value, &MigrationContext::new(policy))?.is_some())
    }

    /// Whether a step made this root from fields that moved into it.
    pub fn is_split_off(&self) -> bool {
        let makes_it = |it: &Move| it.make.is_some() && self.was_named(it.to);
        (self.crossings()).any(|(_, it)| matches!(&it.deed, Deed::Move(it) if makes_it(it)))
    }

    /// Whether its schema has a step across roots, on any branch.
    pub fn has_crossings(&self) -> bool {
        let main = self.binding.history;
        let branches = main.branches.iter().map(|it| it.schema.history);
        let mut versions = branches.chain([main]).flat_map(|it| it.versions);
        versions.any(|it| !it.crossings.is_empty())
    }
}
