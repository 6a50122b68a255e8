//! Runs a schema's steps across roots on a world's levels and contributors.

use super::aside::Aside;
use super::batch::Batch;
use super::format::{self, Index, Role};
use super::level::{Level, Placement};
use super::state::State;
use super::types::Types;
use super::{ActorId, HashSet, World};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Change, Contents, Crossed, Departure, Part, Place, Reason, Usage};
use savegame_core::seam::{Policy, entries};
use savegame_core::{Document, Limits, LoadOptions, Report, Result, Section};
use savegame_table::seam::cross_with_tables;
use std::collections::BTreeMap;

/// The contributors' values by id.
type Data = BTreeMap<String, Option<Section>>;

/// Some actors with all their records, and the level that they are in.
type Group<'a> = (&'a str, &'a [Batch]);

/// What the steps have done.
struct Changes {
    /// By the place of each group that has changed.
    groups: BTreeMap<usize, GroupChanges>,
    /// For sections outside the world. `None` removes one.
    outside: Vec<(String, Option<Section>)>,
    report: Report,
    change: Change,
}

#[derive(Default)]
struct GroupChanges {
    /// The names of the batches that `batches` replaces.
    taken: Vec<String>,
    batches: Vec<Batch>,
    departures: Vec<Departure>,
}

/// Where a [`Part`] is kept.
#[derive(Clone, Copy)]
enum Home<'a> {
    Batch(usize, &'a Batch),
    Data(&'a str),
    Outside(&'a str),
}

impl Types {
    /// Runs the steps on a document's world, in place. Gives `None` if there were none to run.
    pub fn cross_document(
        &self,
        document: &mut Document,
        options: &LoadOptions<'_>,
    ) -> Result<Option<Report>> {
        let (index, usual_limits) = (Index::read(document)?, document.limits());
        let policy = options.policy(&usual_limits);
        let mut state = State::read(document, &index, policy.limits)?;
        let mut changes = self.cross_state(&mut state, &mut [], document, &policy)?;
        if changes.change == Change::None {
            return Ok(None);
        }
        if let (Change::Lossy, Some((file, _))) = (changes.change, document.reading()) {
            file.note_each(format::is_world_section, Usage::Lossy);
        }
        let mut new = Document::new();
        state.write(index.map, index.streamed, &mut new)?;
        let is_gone = |name: &&str| {
            format::is_world_section(name)
                && !format::is_schema_section(name)
                && *name != format::TABLE
                && new.section(name).is_none()
        };
        let gone = document.sections().map(|it| it.0).filter(is_gone);
        changes
            .outside
            .extend(gone.map(|name| (name.to_owned(), None)));
        let written = new
            .sections()
            .map(|(name, it)| (name.to_owned(), Some(it.clone())));
        changes.outside.extend(written);
        document.replace_migrated(changes.outside, changes.change, options);
        Ok(Some(changes.report))
    }

    /// Runs the steps on some set-aside actors. Those for which one fails stay as they are.
    pub fn cross_aside(
        &self,
        mut aside: Aside,
        state: &mut State,
        options: &LoadOptions<'_>,
        report: &mut Report,
    ) -> Result<Aside> {
        // Components that were set aside alone have no actor to be paired with.
        if aside.records.actors.is_empty() {
            return Ok(aside);
        }
        let (limits, group) = (state.limits, [(&*aside.level, &aside.records.batches[..])]);
        let policy = options.policy(&limits);
        let Ok(mut changes) = self.cross(&group, &mut state.data, &Document::new(), true, &policy)
        else {
            return Ok(aside);
        };
        if let Some(own) = changes.groups.remove(&0) {
            let failed = own.apply(&mut aside.records, &mut Report::default(), &limits)?;
            if failed.is_empty() || !aside.records.actors.is_empty() {
                report.append(changes.report);
            }
            if !failed.is_empty() {
                state.aside.push(Aside::new(&aside.level, failed, &limits)?);
            }
        }
        Ok(aside)
    }

    /// `loaded` has the records that the loaded levels hold for absent types.
    fn cross_state(
        &self,
        state: &mut State,
        loaded: &mut [(String, Level)],
        outside: &Document,
        policy: &Policy<'_>,
    ) -> Result<Changes> {
        let (stored, limits) = (state.levels.snapshot(), &policy.limits);
        let levels = stored.iter().chain(loaded.iter().map(|it| (&*it.0, &it.1)));
        let groups: Vec<_> = levels.map(|(name, it)| (name, &it.batches[..])).collect();
        let mut changes = self.cross(&groups, &mut state.data, outside, policy.lossy, policy)?;
        let names: Vec<_> = groups.iter().map(|it| it.0.to_owned()).collect();
        let first_loaded = names.len() - loaded.len();
        for (group, own) in std::mem::take(&mut changes.groups) {
            let apply = |level: &mut Level| own.apply(level, &mut changes.report, limits);
            let failed = match group.checked_sub(first_loaded) {
                Some(index) => apply(&mut loaded[index].1)?,
                None => state.levels.edit(&names[group], apply)?,
            };
            if !failed.is_empty() {
                state.aside.push(Aside::new(&names[group], failed, limits)?);
                changes.change = Change::Lossy;
            }
        }
        if self.claim_split_off(state, loaded)? {
            changes.change = changes.change.max(Change::Final);
        }
        Ok(changes)
    }

    /// Changes only `data`, and that only if it succeeds.
    fn cross(
        &self,
        groups: &[Group<'_>],
        data: &mut Data,
        outside: &Document,
        may_leave_actors: bool,
        policy: &Policy<'_>,
    ) -> Result<Changes> {
        let former_data = data.clone();
        let (homes, parts) = self.parts(groups, &former_data, outside);
        let kinds = self.kinds.iter().map(|it| (it.target, Contents::Batch));
        let contributors = self.contributors.iter().map(|it| (it.1.0, Contents::One));
        let wanted: Vec<_> = kinds.chain(contributors).collect();
        let (crossed, tables) = match outside.tables_crossing_with(&parts, &wanted, policy)?[..] {
            [] => (
                Crossed::of(&parts, &wanted, may_leave_actors, policy)?,
                Vec::new(),
            ),
            _ => cross_with_tables(outside, &parts, &wanted, may_leave_actors, policy)?,
        };
        let (mut groups, mut outside) = (
            BTreeMap::<_, GroupChanges>::new(),
            BTreeMap::from_iter(tables),
        );
        for home in crossed.taken.iter().map(|it| homes[*it]) {
            match home {
                Home::Batch(group, it) => {
                    groups.entry(group).or_default().taken.push(it.name.clone())
                }
                Home::Data(id) => drop(data.remove(id)),
                Home::Outside(name) => drop(outside.insert(name.to_owned(), None)),
            }
        }
        for (source, place, section) in crossed.sections {
            match (source.map(|it| homes[it]), place) {
                (Some(Home::Batch(group, it)), _) => {
                    let batch = Batch {
                        section,
                        ..it.clone()
                    };
                    groups.entry(group).or_default().batches.push(batch);
                }
                (Some(Home::Data(id)), _) => drop(data.insert(id.to_owned(), Some(section))),
                (Some(Home::Outside(name)), _) => {
                    drop(outside.insert(name.to_owned(), Some(section)))
                }
                (None, Place::Single) => drop(data.insert(section.split_off_name(), Some(section))),
                (None, Place::Class(group) | Place::Component(group)) => {
                    let batch = new_batch(place, section)?;
                    groups.entry(group).or_default().batches.push(batch);
                }
            }
        }
        for departure in crossed.departures {
            groups
                .entry(departure.group)
                .or_default()
                .departures
                .push(departure);
        }
        Ok(Changes {
            groups,
            outside: outside.into_iter().collect(),
            report: crossed.report,
            change: crossed.change,
        })
    }

    fn parts<'a>(
        &self,
        groups: &[Group<'a>],
        data: &'a Data,
        outside: &'a Document,
    ) -> (Vec<Home<'a>>, Vec<Part<'a>>) {
        let part = |home, name, place, section| {
            let is_wanted = !matches!(home, Home::Outside(_));
            (
                home,
                Part {
                    name,
                    place,
                    section,
                    is_wanted,
                },
            )
        };
        let mut parts = Vec::new();
        for (group, (level, batches)) in groups.iter().enumerate() {
            for batch in batches
                .iter()
                .filter(|it| !self.is_without_schema(&it.section))
            {
                let place = match batch.role {
                    Role::Class => Place::Class(group),
                    Role::Component => Place::Component(group),
                };
                let name = format::batch_section(level, &batch.name);
                parts.push(part(Home::Batch(group, batch), name, place, &batch.section));
            }
        }
        let data = data.iter().filter_map(|(id, it)| Some((id, it.as_ref()?)));
        for (id, section) in data.filter(|it| !self.is_without_schema(it.1)) {
            parts.push(part(
                Home::Data(id),
                format::data_section(id),
                Place::Single,
                section,
            ));
        }
        let is_plain =
            |name| !format::is_world_section(name) && outside.declared_by(name).is_none();
        for (name, section) in outside.sections().filter(|it| is_plain(it.0)) {
            parts.push(part(
                Home::Outside(name),
                name.to_owned(),
                Place::Single,
                section,
            ));
        }
        parts.into_iter().unzip()
    }

    /// Whether it is of a registered type that has no schema, though a schema may have its name.
    fn is_without_schema(&self, section: &Section) -> bool {
        let kinds = self.kinds.iter().map(|it| it.target);
        let mut targets = kinds.chain(self.contributors.iter().map(|it| it.1.0));
        (section.stamp().filter(|it| it.schema().is_none()))
            .is_some_and(|stamp| targets.any(|it| it.stamp() == stamp))
    }

    pub fn count(&self) -> usize {
        self.kinds.len() + self.contributors.len()
    }
}

fn new_batch(place: Place, section: Section) -> Result<Batch> {
    let (stamp, _) = section.typed()?;
    Ok(Batch {
        name: format::type_name(stamp),
        role: match place {
            Place::Class(_) => Role::Class,
            _ => Role::Component,
        },
        section,
    })
}

impl GroupChanges {
    /// Gives the former records of the actors for which a step has failed.
    fn apply(self, level: &mut Level, report: &mut Report, limits: &Limits) -> Result<Vec<Batch>> {
        let (mut failed, mut gone) = (HashSet::default(), HashSet::default());
        for Departure { actor, reason, .. } in self.departures {
            let id = ActorId::from_bits(actor);
            match reason {
                Reason::Failed(root, error) => {
                    let reason = error.without_hints().to_string();
                    report.extend(id.map(|it| entries::set_aside(it, root, reason)));
                    // A placed actor starts over as it is built.
                    id.and_then(|it| level.placed.remove(&it));
                    failed.insert(actor);
                    continue;
                }
                Reason::ClassRemoved => {
                    let placement = id.and_then(|it| level.placed.get_mut(&it));
                    placement
                        .into_iter()
                        .for_each(|it| *it = Placement::of_removed_class());
                }
                Reason::Dropped => {}
            }
            gone.insert(actor);
        }
        let mut aside = Vec::new();
        if !failed.is_empty() {
            aside = level.take(&failed, limits)?.batches;
        }
        level.batches.retain(|it| !self.taken.contains(&it.name));
        if !gone.is_empty() {
            level.take(&gone, limits)?;
        }
        for batch in self.batches {
            batch.add_apart(&mut level.batches, limits)?;
        }
        Ok(aside)
    }
}

impl<G: 'static> World<G> {
    /// Runs the steps across roots of the schemas that `types` has brought since the load.
    pub(super) fn cross_carried(
        &mut self,
        types: &Types,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        if self.state.crossed_for == types.count() {
            return Ok(Report::default());
        }
        let (mut state, limits) = (self.state.snapshot(), self.state.limits);
        let held = self.open.iter().map(|open| {
            let level = Level {
                placed: open.placed.clone(),
                batches: open.held.clone(),
                ..Level::default()
            };
            (open.name.clone(), level)
        });
        let mut held: Vec<_> = held.collect();
        let changes = types.cross_state(
            &mut state,
            &mut held,
            &Document::new(),
            &options.policy(&limits),
        )?;
        self.state.crossed_for = types.count();
        if changes.change != Change::None {
            for (open, (_, level)) in self.open.iter_mut().zip(held) {
                (open.placed, open.held) = (level.placed, level.batches);
            }
            let own = &mut self.state;
            (own.levels, own.data, own.aside) = (state.levels, state.data, state.aside);
            // A restore that is under way has its own copy of the levels, and would put that back.
            self.epoch += 1;
        }
        Ok(changes.report)
    }
}
