//! A part of a root that is also saved alone.
//!
//! A type without `schema = ..` cannot name the schema of a root that holds it, so its own saves
//! have no version. The two meet only in the running program, which is why this state is global.

use super::{Contents, Link, Recorded, Target};
use crate::{ReportEntry, Result};
use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Parts {
    /// The types whose values a step changes, under the roots in use, each with its schema's name.
    stepped: BTreeMap<TypeId, &'static str>,
    /// The types that were loaded without a schema before any root was known to step them.
    unreported: BTreeSet<TypeId>,
}

fn parts() -> MutexGuard<'static, Parts> {
    static PARTS: Mutex<Parts> = Mutex::new(Parts {
        stepped: BTreeMap::new(),
        unreported: BTreeSet::new(),
    });
    PARTS.lock().unwrap_or_else(PoisonError::into_inner)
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
                parts().stepped.extend(twins.map(|(id, _)| (*id, schema)));
            }
        }
        Ok(())
    }

    /// An entry for each part that is loaded without its steps. If such a load came before the
    /// first use of the root, the root's next load has the entry.
    pub(crate) fn skipped_steps(&self) -> Vec<ReportEntry> {
        let has_schema = self.stamp().schema().is_some();
        let parts = &mut *parts();
        let entry = |(id, name): &(TypeId, String)| match parts.stepped.get(id) {
            Some(schema) if !has_schema || parts.unreported.remove(id) => {
                let part = name.clone();
                Some(ReportEntry::StepsSkipped { part, schema })
            }
            None if !has_schema => {
                parts.unreported.insert(*id);
                None
            }
            _ => None,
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
