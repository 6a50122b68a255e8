//! Which parts of a save the steps across roots are about, and on which branch they get there.

use super::{Life, Place};
use crate::wire::migrate::origin::{diverged, prefer, which_branch};
use crate::wire::migrate::{Branch, Contents, History, Maturity, Stamp, Target};
use crate::{Error, Result};
use std::collections::HashSet;

/// What is known of a section before its payload is read.
pub(crate) struct Stored<'a> {
    pub stamp: &'a Stamp,
    pub shape: &'a [u8],
    pub place: Place,
    /// Whether the load is for it. Any other takes part only as far as those need it.
    pub is_wanted: bool,
    pub holder: Holder,
    /// Names it in an error.
    pub locate: Box<dyn Fn(Error) -> Error + 'a>,
}

/// What keeps a section, which says how it can have come by its version.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holder {
    /// The game or a level, which may have several of its type.
    Named,
    /// A world's contributor. It takes each step with all the actors that are not set aside.
    Resource,
    /// Nothing yet, since a step has split it off.
    Unnamed,
}

impl Stored<'_> {
    pub(super) fn locate(&self, error: Error) -> Error {
        (self.locate)(error)
    }
}

/// The types of one schema that a load is for.
pub(crate) struct Request<'a> {
    pub wanted: Vec<(&'a Target, Contents)>,
    /// Whether the load goes on without an actor for which a step fails.
    pub may_leave_actors: bool,
}

impl Request<'_> {
    /// Those of which this build lacks some fields or variants.
    pub(super) fn partial(&self) -> impl Iterator<Item = &Target> {
        (self.wanted.iter().map(|it| it.0)).filter(|it| it.is_partial())
    }
}

/// The versions from a save's own to today's.
#[derive(Clone, Copy)]
pub(super) struct Way {
    main: &'static History,
    /// The branch that it passes along, if any.
    branch: Option<usize>,
    pub end: u32,
}

/// A type under all its names: the last version on the way that has it, and its name there.
pub(super) type Identity = (u32, &'static str);

/// A section that takes part.
pub(super) struct Entrant {
    pub index: usize,
    pub version: u32,
    pub life: &'static Life,
    /// Whether all that happens to it is its type's removal, so that its values need no steps.
    pub is_only_removed: bool,
}

/// A crossing, with its types under all their names.
struct Event {
    version: u32,
    subject: Identity,
    object: Option<Identity>,
    is_move: bool,
}

impl Way {
    /// The line that has `version` on this way.
    fn branch_at(&self, version: u32) -> Option<usize> {
        let mut branch = self.branch;
        while let Some(merged) = branch.map(|it| &self.main.branches[it]) {
            branch = match version {
                _ if version <= merged.fork => merged.from,
                _ if version > merged.schema.history.last() => merged.into,
                _ => break,
            };
        }
        branch
    }

    /// Whether it has the main line's types at its end, as a branch does in the version where it joins.
    fn arrives(&self) -> bool {
        self.branch_at(self.end).is_none() || self.branch_at(self.end + 1).is_none()
    }

    pub fn line(&self, version: u32) -> &'static History {
        let branch = self.branch_at(version);
        branch.map_or(self.main, |it| self.main.branches[it].schema.history)
    }

    pub fn main(&self) -> &'static History {
        self.main
    }

    /// For the type that has `name` in `version`.
    pub fn identity(&self, mut name: &'static str, version: u32) -> Identity {
        let mut life: Option<(&History, &Life)> = None;
        for next in version + 1..=self.end {
            let line = self.line(next);
            life = life.filter(|it| std::ptr::eq(it.0, line));
            life = life.or_else(|| Some((line, line.life_of(name, next - 1)?)));
            match life.and_then(|it| it.1.name(next)) {
                Some(later) => name = later,
                None => return (next - 1, name),
            }
        }
        (self.end, name)
    }

    fn events(&self) -> Vec<Event> {
        let mut events = Vec::new();
        for version in self.main.first() + 1..=self.end {
            events.extend(
                self.line(version)
                    .crossings(version)
                    .iter()
                    .map(|it| Event {
                        version,
                        subject: self.identity(it.subject, version - 1),
                        object: it.object().map(|name| self.identity(name, version)),
                        is_move: matches!(it.deed, super::Deed::Move(_)),
                    }),
            );
        }
        events
    }

    /// The version and the type of a section, if it can have been written on this way.
    pub fn origin_of(&self, stamp: &Stamp) -> Option<(u32, &'static Life)> {
        if stamp.schema().is_none() {
            // A root adopts the saves that it made before it had a schema.
            let first = |it: &Life| it.chain[0].version;
            let mut lives = self.main.lives.iter();
            let life = lives.find(|it| it.name(first(it)) == Some(stamp.root()))?;
            return Some((first(life), life)).filter(|it| self.branch_at(it.0).is_none());
        }
        let (version, line) = (stamp.version, self.line(stamp.version));
        let is_foreign = |(id, maturity)| {
            maturity == Maturity::Released && line.version(version).and_then(|it| it.id) != Some(id)
        };
        let is_on_the_way = stamp.schema().is_some_and(|it| line.has_name(it, version))
            && !stamp.identity().is_some_and(is_foreign)
            && stamp.check_lineage(line).is_ok()
            && (self.branch_at(version)).is_none_or(|it| version <= self.main.branches[it].tip);
        let life = line.life_of(stamp.root(), version);
        life.filter(|_| is_on_the_way).map(|life| (version, life))
    }

    fn entrants(&self, sections: &[Stored<'_>], request: &Request<'_>) -> Vec<Entrant> {
        let events = self.events();
        let placed = sections.iter().enumerate().filter_map(|(index, it)| {
            let (version, life) = self.origin_of(it.stamp).filter(|it| it.0 < self.end)?;
            Some((
                index,
                it,
                version,
                life,
                self.identity(life.name(version)?, version),
            ))
        });
        let placed: Vec<_> = placed.collect();
        let types = request
            .wanted
            .iter()
            .filter_map(|it| self.identity_of(it.0));
        let wanted = placed.iter().filter(|it| it.1.is_wanted).map(|it| it.4);
        let mut related = connected(types.chain(wanted).collect(), &events);
        // An actor that an unrelated step removes takes its components along.
        let batches = placed
            .iter()
            .filter(|it| it.1.place != Place::Single)
            .map(|it| it.4);
        if batches.clone().any(|it| related.contains(&it)) {
            related.extend(batches);
            related = connected(related, &events);
        }
        let entrants = placed
            .into_iter()
            .filter_map(|(index, it, version, life, identity)| {
                let is_batch = it.place != Place::Single;
                let is_about_it = |event: &Event| {
                    let has_it = event.subject == identity || event.object == Some(identity);
                    has_it && event.version > version && (is_batch || event.is_move)
                };
                let is_crossed = events.iter().any(is_about_it);
                let is_removed = is_batch
                    && identity.0 < self.end
                    && it.stamp.schema().is_some()
                    && !request
                        .wanted
                        .iter()
                        .any(|(target, _)| target.admit(it.stamp).is_ok());
                let takes_part = (is_crossed || is_removed) && related.contains(&identity);
                takes_part.then_some(Entrant {
                    index,
                    version,
                    life,
                    is_only_removed: !is_crossed,
                })
            });
        entrants.collect()
    }

    /// The code may have renamed a type ahead of a draft, and then it is none of the schema's.
    pub fn identity_of(&self, target: &Target) -> Option<Identity> {
        let name = &(target.chain.last()?.layout)().ok()?.name;
        Some(self.identity(name, target.binding.version))
    }

    fn branch(&self) -> Branch {
        (self.branch).map_or(Branch::MAIN, |it| self.main.branches[it].branch)
    }
}

/// These types, and those that a chain of crossings connects with them.
fn connected(mut types: HashSet<Identity>, events: &[Event]) -> HashSet<Identity> {
    loop {
        let count = types.len();
        for event in events {
            let ends = || event.object.into_iter().chain([event.subject]);
            if ends().any(|it| types.contains(&it)) {
                types.extend(ends());
            }
        }
        if types.len() == count {
            return types;
        }
    }
}

/// The way that the sections are on, and those of them that take part. `None` if none does.
pub(super) fn find(
    sections: &[Stored<'_>],
    request: &Request<'_>,
    lent: Option<&Branch>,
) -> Result<Option<(Way, Vec<Entrant>)>> {
    let bindings = request.wanted.iter().map(|it| it.0.binding);
    let Some(latest) = bindings.max_by_key(|it| it.version) else {
        return Ok(None);
    };
    let (main, end) = (latest.history, latest.version);
    let is_behind = |it: &Stored<'_>| match it.stamp.schema() {
        Some(_) => it.stamp.version < end && main.reads(it.stamp),
        None => main
            .lives
            .iter()
            .any(|life| life.name(life.chain[0].version) == Some(it.stamp.root())),
    };
    if !sections.iter().any(is_behind) {
        return Ok(None);
    }
    let branches = [None].into_iter().chain((0..main.branches.len()).map(Some));
    let ways = branches.map(|branch| Way { main, branch, end });
    let ways = ways.filter(Way::arrives);
    let mut ways: Vec<_> = ways
        .map(|it| (it, it.entrants(sections, request)))
        .collect();
    let mut concerned: Vec<_> = (ways.iter().flat_map(|it| &it.1))
        .map(|it| &sections[it.index])
        .collect();
    concerned.dedup_by_key(|it| (it.stamp, it.shape));
    if concerned.is_empty() {
        return Ok(None);
    }
    // A branch is a way only for a save that has one of its own versions.
    let is_on_branch = |way: &Way, it: &Stored<'_>| {
        (way.origin_of(it.stamp)).is_some_and(|it| way.branch_at(it.0) == way.branch)
    };
    ways.retain(|(way, _)| {
        concerned.iter().all(|it| way.origin_of(it.stamp).is_some())
            && (way.branch.is_none() || concerned.iter().any(|it| is_on_branch(way, it)))
    });
    prefer(&mut ways, |(way, _)| {
        concerned.iter().all(|it| has_its_id(way, it))
    });
    prefer(&mut ways, |(way, _)| {
        concerned.iter().all(|it| has_its_shape(way, it))
    });
    prefer(&mut ways, |(way, _)| lent == Some(&way.branch()));
    match ways.len() {
        0 => Err(diverged(
            "the save's sections went through different steps".to_owned(),
        )),
        1 => Ok(ways.pop().filter(|it| !it.1.is_empty())),
        _ => {
            let version = concerned.iter().map(|it| it.stamp.version).max();
            let branches = ways.iter().map(|it| it.0.branch());
            Err(which_branch(version.unwrap_or_default(), branches))
        }
    }
}

fn has_its_id(way: &Way, section: &Stored<'_>) -> bool {
    let version = section.stamp.version;
    let id = way.line(version).version(version).and_then(|it| it.id);
    section.stamp.identity().is_none_or(|it| Some(it.0) == id)
}

fn has_its_shape(way: &Way, section: &Stored<'_>) -> bool {
    let link = (way.origin_of(section.stamp)).and_then(|(version, life)| life.link(version));
    let layout = link.and_then(|it| (it.layout)().ok());
    layout.is_some_and(|it| *section.place.contents().shape_bytes(it) == *section.shape)
}

impl Place {
    pub(crate) fn contents(self) -> Contents {
        match self {
            Self::Single => Contents::One,
            Self::Class(_) | Self::Component(_) => Contents::Batch,
        }
    }
}

impl History {
    /// Whether a save is of this schema, under any name that it has had.
    pub(super) fn reads(&self, stamp: &Stamp) -> bool {
        stamp.schema().is_some_and(|name| self.was_named(name))
    }
}
