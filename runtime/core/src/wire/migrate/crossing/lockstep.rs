//! Takes the sections that crossings are about through each version together.
//!
//! In a version, the crossings first read the values as they were. Then the actors and records that
//! go are removed, the rest take their own steps, and the new records are added.

use super::records::{Finished, Records, Source};
use super::round::{Made, Owner, Round};
use super::way::{self, Entrant, Holder, Request, Stored, Way};
use super::{Crossing, Deed, Move, Place};
use crate::path::Segment;
use crate::wire::migrate::context::failed;
use crate::wire::migrate::{Contents, Policy};
use crate::{Error, ErrorKind, Report, ReportEntry, Result};
use std::collections::{BTreeMap, HashMap, HashSet};

/// What became of a save's sections.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The sections that `finished` replaces, each with whether matching it by name lost data.
    pub taken: Vec<(usize, bool)>,
    pub finished: Vec<Finished>,
    pub departures: Vec<Departure>,
    pub report: Report,
}

/// An actor that is not in the outcome.
#[doc(hidden)]
#[derive(Debug)]
pub struct Departure {
    pub group: usize,
    pub actor: u64,
    pub reason: Reason,
}

/// Why an actor is not in the outcome.
#[doc(hidden)]
#[derive(Debug)]
pub enum Reason {
    Dropped,
    ClassRemoved,
    /// A step failed for its record of this root.
    Failed(&'static str, Error),
}

struct Lockstep<'a> {
    way: Way,
    sections: &'a [Stored<'a>],
    entrants: &'a [Entrant],
    request: &'a Request<'a>,
    policy: &'a Policy<'a>,
    all: Vec<Records>,
    gone: HashSet<Owner>,
    /// How many records of each root the running version has removed.
    removed: BTreeMap<&'static str, usize>,
    outcome: Outcome,
}

/// The indices of the sections whose values [`run`] would take through a step across roots.
pub(crate) fn concerned(
    sections: &[Stored<'_>],
    request: &Request<'_>,
    policy: &Policy<'_>,
) -> Result<Vec<usize>> {
    let lent = policy.data.iter().rev().find_map(|it| it.get());
    let entrants = way::find(sections, request, lent)?
        .into_iter()
        .flat_map(|it| it.1);
    Ok(entrants
        .filter(|it| !it.is_only_removed)
        .map(|it| it.index)
        .collect())
}

/// Migrates the sections that a step across roots is about, and leaves the others alone.
pub(crate) fn run(
    sections: &[Stored<'_>],
    source: &Source<'_>,
    request: &Request<'_>,
    policy: &Policy<'_>,
) -> Result<Outcome> {
    let lent = policy.data.iter().rev().find_map(|it| it.get());
    let Some((way, entrants)) = way::find(sections, request, lent)? else {
        return Ok(Outcome::default());
    };
    let mut lockstep = Lockstep {
        way,
        sections,
        entrants: &entrants,
        request,
        policy,
        all: Vec::new(),
        gone: HashSet::new(),
        removed: BTreeMap::new(),
        outcome: Outcome::default(),
    };
    for entrant in &entrants {
        let (stored, mut report) = (&sections[entrant.index], Report::default());
        let records = source(entrant.index)
            .and_then(|it| Records::read((entrant, stored), it, &way, policy, &mut report))
            .map_err(|error| stored.locate(error))?;
        let entries = report.entries().iter().cloned();
        let is_news = |entry: &_| !request.partial().any(|it| it.is_about_lacked(entry));
        lockstep.outcome.report.extend(entries.filter(is_news));
        (lockstep.outcome.taken).push((entrant.index, records.is_lossy));
        lockstep.all.push(records);
    }
    let start = entrants.iter().map(|it| it.version).min();
    for version in start.unwrap_or(way.end) + 1..=way.end {
        lockstep.name_blobs(version - 1)?;
        lockstep.advance(version)?;
    }
    lockstep.name_blobs(way.end)?;
    let mut outcome = lockstep.outcome;
    for mut records in lockstep.all {
        let place = records.place;
        (records.values).retain(|it| !lockstep.gone.contains(&owner(place, it.0)));
        if !records.values.is_empty() {
            let mut finished = records.finish(way.main(), &policy.limits)?;
            let mut partial = request.partial();
            let target = partial.find(|it| *it.stamp() == finished.stamp);
            if let Some((index, target)) = finished.source.zip(target) {
                let report = finished.leave_out_lacked(&sections[index], target, policy);
                outcome.report.append(report.unwrap_or_default());
            }
            outcome.finished.push(finished);
        }
    }
    Ok(outcome)
}

fn owner(place: Place, id: u64) -> Owner {
    place.group().map(|group| (group, id))
}

impl Lockstep<'_> {
    fn name_blobs(&mut self, version: u32) -> Result<()> {
        let next = (version < self.way.end).then(|| version + 1);
        let next = next.and_then(|it| self.way.line(it).version(it));
        let mut current = self.all.iter_mut().filter(|it| it.version == version);
        current.try_for_each(|it| it.name_blobs(next, &self.policy.limits))
    }

    fn advance(&mut self, version: u32) -> Result<()> {
        let mut round = Round::new(self.way.line(version), version, self.policy);
        let all = std::mem::take(&mut self.all).into_iter();
        let (mut due, later): (Vec<_>, _) = all.partition(|it| it.version < version);
        self.all = later;
        for records in &mut due {
            records.change_to(round.line, &self.policy.limits)?;
        }
        for index in 0..round.crossings.len() {
            self.read(&mut round, index, &due)?;
        }
        due.retain(|records| self.survives(&round, records));
        for records in &mut due {
            self.step(&mut round, records)?;
        }
        self.all.extend(due);
        let split_off = self.split_off(&mut round)?;
        self.add(&mut round, split_off);
        self.check_all_arrived(&mut round)?;
        let passed = self.all.iter_mut().filter(|it| it.version == version);
        passed.for_each(|it| it.passed.push(round.heading()));
        let removed = std::mem::take(&mut self.removed).into_iter();
        self.outcome.report.append(round.into_report(removed));
        Ok(())
    }

    /// Runs one crossing on the values of its subject.
    fn read(&mut self, round: &mut Round<'_>, index: usize, due: &[Records]) -> Result<()> {
        let crossing = &round.crossings[index];
        let (subject, is_move) = (crossing.subject, matches!(crossing.deed, Deed::Move(_)));
        round.moving[index].is_out_of_reach =
            !self.apart(round, subject, round.version - 1).is_empty();
        let subjects = due.iter().filter(|it| it.name() == subject);
        for records in subjects.filter(|it| is_move || it.place != Place::Single) {
            for &(id, ref value) in &records.values {
                let (owner, place) = (owner(records.place, id), records.place);
                if self.has_left(round, subject, owner) {
                    continue;
                }
                let read = || (crossing.read)(&**value, &round.context);
                let read = round.context.within(records.segment(id), read);
                let Some(new) = self.attempt(records, id, read)?.flatten() else {
                    continue;
                };
                match crossing.deed {
                    Deed::Move(_) => round.moving[index].push(owner, new),
                    Deed::Give(root) => {
                        let place = place.group().map_or(place, Place::Component);
                        round.made.push((root, place, id, new));
                    }
                    Deed::Turn(root) => {
                        round.taken.insert((subject, owner));
                        round.made.push((root, place, id, new));
                    }
                    Deed::Drop => {
                        round.taken.insert((subject, owner));
                        self.remove(records, id, Reason::Dropped);
                    }
                }
            }
        }
        Ok(())
    }

    fn has_left(&self, round: &Round<'_>, root: &'static str, owner: Owner) -> bool {
        round.taken.contains(&(root, owner)) || self.gone.contains(&owner)
    }

    /// What holds the sections that do not take this round's step, of the root that has `name` in
    /// `version`.
    fn apart(&self, round: &Round<'_>, name: &str, version: u32) -> Vec<Holder> {
        let Some(life) = round.line.life_of(name, version) else {
            return Vec::new();
        };
        let in_step = self.entrants.iter().filter(|it| it.version < round.version);
        let in_step: HashSet<_> = in_step.map(|it| it.index).collect();
        let apart = self.sections.iter().enumerate().filter(|(index, it)| {
            let name = life.name(it.stamp.version.min(life.until));
            !in_step.contains(index)
                && self.way.main().reads(it.stamp)
                && name == Some(it.stamp.root())
        });
        apart.map(|it| it.1.holder).collect()
    }

    /// Whether the version keeps their type. Otherwise they go.
    fn survives(&mut self, round: &Round<'_>, records: &Records) -> bool {
        if records.life.link(round.version).is_some() {
            return true;
        }
        for &(id, _) in &records.values {
            if !self.has_left(round, records.name(), owner(records.place, id)) {
                self.remove(records, id, Reason::ClassRemoved);
            }
        }
        false
    }

    /// An actor leaves with the record of its class.
    fn remove(&mut self, records: &Records, id: u64, reason: Reason) {
        *self.removed.entry(records.name()).or_default() += 1;
        if let Place::Class(group) = records.place {
            self.depart(group, id, reason);
        }
    }

    fn depart(&mut self, group: usize, actor: u64, reason: Reason) {
        if self.gone.insert(Some((group, actor))) {
            let departure = Departure {
                group,
                actor,
                reason,
            };
            self.outcome.departures.push(departure);
        }
    }

    fn step(&mut self, round: &mut Round<'_>, records: &mut Records) -> Result<()> {
        let former = records.name();
        records.version = round.version;
        let (link, name) = (records.link(), records.name());
        let takes_fields = round.crossings.iter().any(|it| it.object() == Some(name));
        for (id, mut value) in std::mem::take(&mut records.values) {
            let owner = owner(records.place, id);
            if self.has_left(round, former, owner) {
                continue;
            }
            if link.version == round.version && !records.is_hollow {
                if takes_fields {
                    round.offer(name, owner);
                }
                let step = || (link.step)(value, &round.context);
                let new = round.context.within(records.segment(id), step);
                match self.attempt(records, id, new)? {
                    Some(new) => value = new,
                    None => continue,
                }
            }
            records.values.push((id, value));
        }
        Ok(())
    }

    /// Makes the new roots that fields move into.
    fn split_off(&mut self, round: &mut Round<'_>) -> Result<Vec<Made>> {
        let mut makers = BTreeMap::<_, (_, Vec<Owner>)>::new();
        for (crossing, moving) in round.crossings.iter().zip(&round.moving) {
            if let Deed::Move(Move {
                to,
                make: Some(make),
                ..
            }) = crossing.deed
            {
                let (_, owners) = makers.entry(to).or_insert((make, Vec::new()));
                owners.extend(moving.owners());
            }
        }
        let mut made = Vec::new();
        for (root, (make, mut owners)) in makers {
            let gathers =
                |it: &Crossing| matches!(&it.deed, Deed::Move(it) if it.to == root && it.takes_all);
            if round.crossings.iter().any(gathers)
                || self.is_wanted_single(root, round.version)
                || owners.iter().all(Option::is_none)
            {
                // A section of the new type under one of the game's names may be any other value.
                let is_from_sections = owners.iter().all(Option::is_none);
                let is_another = |it: &Holder| is_from_sections && *it == Holder::Named;
                let apart = self.apart(round, root, round.version);
                let is_due = !owners.is_empty() && apart.iter().all(is_another);
                owners = Vec::from_iter(is_due.then_some(None));
            } else {
                let mut seen = HashSet::new();
                owners.retain(|it| it.is_some() && !self.gone.contains(it) && seen.insert(*it));
            }
            let life = round.life_of(root);
            for owner in owners {
                let as_component = |(group, id)| (Place::Component(group), id);
                let (place, id) = owner.map_or((Place::Single, 0), as_component);
                let records = Records::new(place, round.line, life, round.version);
                round.offer(root, owner);
                let new = (round.context).within(records.segment(id), || make(&round.context));
                made.extend((self.attempt(&records, id, new)?).map(|new| (root, place, id, new)));
            }
        }
        Ok(made)
    }

    /// Whether the game loads this root only as one value, as it does a resource.
    fn is_wanted_single(&self, root: &'static str, version: u32) -> bool {
        let identity = Some(self.way.identity(root, version));
        let wanted = self.request.wanted.iter();
        let wanted: Vec<_> = wanted
            .filter(|it| self.way.identity_of(it.0) == identity)
            .collect();
        !wanted.is_empty() && wanted.iter().all(|it| it.1 == Contents::One)
    }

    /// Adds new records. An actor keeps the one that it has of a root, or else gets the first.
    fn add(&mut self, round: &mut Round<'_>, first: Vec<Made>) {
        let made = first.into_iter().chain(std::mem::take(&mut round.made));
        let current = (self.all.iter().enumerate()).filter(|it| it.1.version == round.version);
        let indices: HashMap<_, _> = current
            .map(|(at, it)| ((it.name(), it.place), at))
            .collect();
        let mut homes = HashMap::<_, (usize, HashSet<u64>)>::new();
        for (root, place, id, value) in made {
            let (at, ids) = homes.entry((root, place)).or_insert_with(|| {
                let at = indices.get(&(root, place)).copied().unwrap_or_else(|| {
                    let life = round.life_of(root);
                    (self.all).push(Records::new(place, round.line, life, round.version));
                    self.all.len() - 1
                });
                (at, self.all[at].values.iter().map(|it| it.0).collect())
            });
            if ids.insert(id) {
                self.all[*at].values.push((id, value));
            }
        }
    }

    /// Refuses to lose a field that has no destination, unless its `move` allows that.
    fn check_all_arrived(&mut self, round: &mut Round<'_>) -> Result<()> {
        for (crossing, moving) in round.crossings.iter().zip(&round.moving) {
            let (Deed::Move(it), subject) = (&crossing.deed, crossing.subject) else {
                continue;
            };
            let apart = self.apart(round, it.to, round.version);
            for owner in moving.left_over() {
                if self.gone.contains(&owner) {
                    continue;
                }
                // A later destination has had the value, but a resource not a set-aside actor's.
                let has_had_it = |it: &Holder| owner.is_none() || *it != Holder::Resource;
                if it.may_discard || apart.iter().any(has_had_it) {
                    let field = format!("{subject}.{}", it.field);
                    round.entries.push_once(ReportEntry::Dropped { field });
                    break;
                }
                let (holder, root) = match owner {
                    Some((_, id)) => ("actor", Segment::Record(subject, id)),
                    None => ("save", Segment::Root(subject)),
                };
                let cause = Error::new(
                    ErrorKind::Migration,
                    format!("the {holder} has no `{}`", it.to),
                );
                let cause = cause.with_hint("let the field go then, with `discard = true`");
                let error = failed(round.version, crossing.label, cause.into());
                self.fail(subject, owner, error.at(Segment::Field(it.field)).at(root))?;
            }
        }
        Ok(())
    }

    /// Gives `None` for an actor that the load goes on without.
    fn attempt<T>(&mut self, records: &Records, id: u64, result: Result<T>) -> Result<Option<T>> {
        let error = match (result, records.source) {
            (Ok(value), _) => return Ok(Some(value)),
            (Err(error), Some(index)) => self.sections[index].locate(error),
            (Err(error), None) => error,
        };
        self.fail(records.name(), owner(records.place, id), error)?;
        Ok(None)
    }

    fn fail(&mut self, root: &'static str, owner: Owner, error: Error) -> Result<()> {
        match owner {
            Some((group, actor)) if self.request.may_leave_actors && !error.lacks_lent_data() => {
                self.depart(group, actor, Reason::Failed(root, error));
                Ok(())
            }
            _ => Err(error),
        }
    }
}
