//! A part of a root that is also saved alone.
//!
//! A type without `schema = ..` cannot name the schema of a root that holds it, so its own saves
//! have no version. The two meet only in the linked program, so the linker lists the roots.

use super::{Contents, Link, Recorded, Target};
use crate::{ReportEntry, Result, SaveGame};
use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// A type with `schema = ..`, whether or not the program uses it.
#[derive(Debug)]
pub struct Root(fn() -> Result<&'static Target>);

inventory::collect!(Root);

impl Root {
    /// What the derive submits for `T`.
    pub const fn of<T: SaveGame>() -> Self {
        Self(Target::of::<T>)
    }

    /// A root announces its parts as its target is made. One that fails says so when it is used.
    fn announce_all() {
        static ONCE: Once = Once::new();
        ONCE.call_once_force(|_| {
            for root in inventory::iter::<Self> {
                let _ = (root.0)();
            }
        });
    }
}

/// The types whose values a step changes, each with its schema's name.
fn stepped() -> MutexGuard<'static, BTreeMap<TypeId, &'static str>> {
    static STEPPED: Mutex<BTreeMap<TypeId, &str>> = Mutex::new(BTreeMap::new());
    STEPPED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The version that a save without one is taken for.
pub(super) struct Age {
    pub(super) version: u32,
    /// Whether a later version has the same shape, and other values.
    pub(super) is_guessed: bool,
}

impl Target {
    /// Makes known which of this root's parts have steps that change values.
    pub(super) fn announce_parts(&self) -> Result<()> {
        for recorded in self.binding.types {
            let [_, later @ ..] = recorded.chain else {
                continue;
            };
            if let Some(last) = later.last().filter(|_| self.changes_values(later)) {
                let name = &(last.layout)()?.name;
                let twins = self.layout.named.iter().filter(|(_, it)| it == name);
                let schema = self.binding.schema();
                stepped().extend(twins.map(|(id, _)| (*id, schema)));
            }
        }
        Ok(())
    }

    /// An entry for each part that a load of this type gets without its steps.
    pub(crate) fn skipped_steps(&self) -> Vec<ReportEntry> {
        if self.stamp().schema().is_some() {
            return Vec::new();
        }
        Root::announce_all();
        let stepped = stepped();
        let entry = |(id, name): &(TypeId, String)| {
            let (schema, part) = (stepped.get(id)?, name.clone());
            Some(ReportEntry::StepsSkipped { part, schema })
        };
        self.layout.named.iter().filter_map(entry).collect()
    }

    /// The age of a save that has no schema. A part may have been saved alone by a build of any
    /// version, so its shape decides. Any other such save is from before the schema.
    pub(super) fn age_of(&self, shape: &[u8], contents: Contents, earliest: u32) -> Result<Age> {
        let mut fitting = Vec::new();
        for (index, link) in self.chain.iter().enumerate() {
            if *contents.shape_bytes((link.layout)()?) == *shape {
                fitting.push(index);
            }
        }
        Ok(match fitting.first().zip(fitting.last()) {
            Some((&first, &last)) if last > 0 && self.is_part()? => Age {
                version: self.chain[first].version.max(earliest),
                is_guessed: self.changes_values(&self.chain[first + 1..=last]),
            },
            _ => Age {
                version: earliest,
                is_guessed: false,
            },
        })
    }

    /// Whether a type of the schema holds this one, and is not itself held by it.
    fn is_part(&self) -> Result<bool> {
        let latest = |recorded: &Recorded| recorded.chain.last();
        for link in self.binding.types.iter().filter_map(latest) {
            let other = (link.layout)()?;
            if other.has(&self.layout.name) && !self.layout.has(&other.name) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn changes_values(&self, links: &[Link]) -> bool {
        let versions = self.binding.history.versions.iter();
        let mut marked = versions.filter(|version| version.mark.is_some());
        marked.any(|version| links.iter().any(|link| link.version == version.number))
    }
}
