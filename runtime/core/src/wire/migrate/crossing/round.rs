//! What the crossings of one version have read, while that is on its way to the new values.

use super::offers::{Offer, Offers};
use super::{Crossing, Deed, Life, Place};
use crate::wire::migrate::history::Erased;
use crate::wire::migrate::{History, MigrationContext, Policy};
use crate::{Report, ReportEntry};
use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The group and the id of an actor. A single value has no owner.
pub(super) type Owner = Option<(usize, u64)>;

/// A new record with its root, place and key.
pub(super) type Made = (&'static str, Place, u64, Erased);

pub(super) struct Round<'a> {
    pub version: u32,
    pub line: &'static History,
    pub crossings: &'static [Crossing],
    pub context: MigrationContext<'a>,
    /// One for each crossing.
    pub moving: Vec<Moving>,
    /// What `give` and `turn` have made.
    pub made: Vec<Made>,
    /// The records that `turn` and `drop` have taken, each with its root.
    pub taken: HashSet<(&'static str, Owner)>,
    pub entries: Report,
}

/// The values of the field that one `move` takes.
#[derive(Default)]
pub(super) struct Moving {
    /// In the save's order.
    values: Vec<(Owner, Rc<dyn Any>)>,
    by_owner: HashMap<Owner, Vec<Rc<dyn Any>>>,
    /// The owners of the destinations.
    takers: HashSet<Owner>,
    /// Whether the save has the source in another version than the step reads.
    pub is_out_of_reach: bool,
}

impl Moving {
    pub fn push(&mut self, owner: Owner, value: Erased) {
        let value = Rc::from(value);
        (self.by_owner.entry(owner).or_default()).push(Rc::clone(&value));
        self.values.push((owner, value));
    }

    /// The owners of the sources.
    pub fn owners(&self) -> impl Iterator<Item = Owner> {
        self.values.iter().map(|it| it.0)
    }

    /// The owners of the values that no destination has taken.
    pub fn left_over(&self) -> impl Iterator<Item = Owner> {
        self.owners().filter(|owner| match owner {
            None => self.takers.is_empty(),
            Some(_) => !self.takers.contains(owner) && !self.takers.contains(&None),
        })
    }

    /// An actor takes its own value, or else the save's. A single value takes everyone's.
    fn take(&mut self, owner: Owner) -> Offer {
        self.takers.insert(owner);
        let values: Rc<[_]> = match owner {
            None => self.values.iter().map(|it| Rc::clone(&it.1)).collect(),
            Some(_) => {
                let own = self.by_owner.get(&owner).or(self.by_owner.get(&None));
                own.into_iter().flatten().cloned().collect()
            }
        };
        match values.is_empty() && self.is_out_of_reach {
            true => Offer::OutOfReach,
            false => Offer::Values(values),
        }
    }
}

impl<'a> Round<'a> {
    pub fn new(line: &'static History, version: u32, policy: &Policy<'a>) -> Self {
        let crossings = line.crossings(version);
        Self {
            version,
            line,
            crossings,
            context: MigrationContext::new(policy),
            moving: crossings.iter().map(|_| Moving::default()).collect(),
            made: Vec::new(),
            taken: HashSet::new(),
            entries: Report::default(),
        }
    }

    /// Lets the next step take the fields that move to this root and owner.
    pub fn offer(&mut self, root: &str, owner: Owner) {
        let moves = self.crossings.iter().zip(&mut self.moving);
        let offers = moves.map(|(crossing, moving)| match &crossing.deed {
            Deed::Move(it) if it.to == root => {
                let offer = moving.take(owner);
                if matches!(&offer, Offer::Values(values) if values.is_empty()) {
                    let field = format!("{root}.{}", it.to_field);
                    self.entries.push_once(ReportEntry::Defaulted { field });
                }
                offer
            }
            _ => Offer::OutOfReach,
        });
        self.context.offers.replace(Offers(offers.collect()));
    }

    /// For a root that a crossing makes.
    pub fn life_of(&self, root: &str) -> &'static Life {
        let life = self.line.life_of(root, self.version);
        life.expect("a crossing's object is a type of its version")
    }

    /// The entry that says that this version ran.
    pub fn heading(&self) -> ReportEntry {
        let version = self.version;
        let changes = self.line.version(version).map_or(&[][..], |it| it.changes);
        ReportEntry::Migrated { version, changes }
    }

    pub fn into_report(self, removed: impl Iterator<Item = (&'static str, usize)>) -> Report {
        let (version, heading, mut report) = (self.version, self.heading(), Report::default());
        report.extend(self.context.into_entries([(version, heading)].into_iter()));
        report.append(self.entries);
        report.extend(removed.map(|(name, count)| ReportEntry::RecordsRemoved {
            name: name.to_owned(),
            version,
            count,
        }));
        report
    }
}
