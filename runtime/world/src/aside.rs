//! Records that cannot be used now: they do not load, or another actor has their id.
//!
//! They stay in every save, apart from their levels, and come back once they can be used.

use super::batch::Batch;
use super::format::{self, Index, Role, batch_section};
use super::level::{Level, actors_of};
use super::order::Rank;
use super::state::State;
use super::types::Types;
use super::{ActorId, HashMap, HashSet};
use savegame_core::seam::methods::*;
use savegame_core::seam::{self, Usage, entries};
use savegame_core::{Document, Error, Limits, LoadOptions, Report, Result, Section};
use std::collections::BTreeMap;

/// The records that one event took out of a level.
#[derive(Clone, Debug)]
pub(super) struct Aside {
    pub level: String,
    pub records: Level,
    /// Whether this build is known to load them all.
    pub is_sound: bool,
}

impl Aside {
    pub fn new(level: &str, mut batches: Vec<Batch>, limits: &Limits) -> Result<Self> {
        // A record that would not load must not stop the save that carries it.
        (batches.iter_mut()).for_each(|batch| batch.section.set_trial(None));
        let actors = actors_of(&batches, limits)?;
        let records = Level {
            ranks: vec![Rank::default(); actors.len()],
            actors,
            batches,
            ..Level::default()
        };
        Ok(Self {
            level: level.to_owned(),
            records,
            is_sound: false,
        })
    }

    /// Takes the set-aside records out of a save's data.
    pub fn read(
        data: &mut BTreeMap<String, Option<Section>>,
        limits: &Limits,
    ) -> Result<Vec<Self>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        data.retain(|id, section| {
            let found = format::parse_set_aside_id(id).zip(section.clone());
            let Some(((group, level, role, name), section)) = found else {
                return true;
            };
            let batch = Batch {
                name,
                role,
                section,
            };
            groups.entry((group, level)).or_default().push(batch);
            false
        });
        let group = |((_, level), batches): ((_, String), _)| Self::new(&level, batches, limits);
        groups.into_iter().map(group).collect()
    }

    pub fn write(groups: &[Self], data: &mut BTreeMap<String, Option<Section>>) {
        for (group, aside) in groups.iter().enumerate() {
            for batch in &aside.records.batches {
                let id = format::set_aside_id(group, &aside.level, batch.role, &batch.name);
                data.insert(id, Some(batch.section.clone()));
            }
        }
    }
}

impl Types {
    /// For a lossy load: sets aside the records that do not migrate or do not load.
    pub fn sift(&self, document: &mut Document, options: &LoadOptions<'_>) -> Result<Report> {
        let (usual_limits, mut report) = (document.limits(), Report::default());
        let policy = options.policy(&usual_limits);
        if !policy.lossy {
            return Ok(report);
        }
        let (index, limits) = (Index::read(document)?, &policy.limits);
        let mut state = State::read(document, &index, *limits)?;
        for (name, level) in state.levels.snapshot().iter() {
            let (mut actors, mut components) = (HashSet::default(), HashMap::default());
            for batch in &level.batches {
                let mut bad = HashSet::default();
                for (id, error) in self.bad_records(name, batch, options, limits)? {
                    let reason = error.without_hints().to_string();
                    let actor = ActorId::from_bits(id);
                    report.extend(actor.map(|it| entries::set_aside(it, &batch.name, reason)));
                    bad.insert(id);
                }
                match batch.role {
                    Role::Class => actors.extend(bad),
                    Role::Component if bad.is_empty() => {}
                    Role::Component => drop(components.insert(&batch.name, bad)),
                }
            }
            if actors.is_empty() && components.is_empty() {
                continue;
            }
            let batches = state.levels.edit(name, |level| {
                let mut aside = level.take(&actors, limits)?.batches;
                // A placed actor starts over as it is built.
                level.placed.retain(|id, _| !actors.contains(&id.to_bits()));
                for batch in std::mem::take(&mut level.batches) {
                    let is_bad =
                        |id| (components.get(&batch.name)).is_some_and(|it| it.contains(&id));
                    level
                        .batches
                        .extend(batch.retain(limits, |id| !is_bad(id))?);
                    if let Some(bad) = batch.retain(limits, is_bad)? {
                        bad.add_to(&mut aside, limits)?;
                    }
                }
                Ok(aside)
            })?;
            state.aside.push(Aside::new(name, batches, limits)?);
        }
        if !report.is_clean() {
            if let Some((file, _)) = document.reading() {
                file.note_each(format::is_world_section, Usage::Lossy);
            }
            state.write(index.map, index.streamed, document)?;
        }
        Ok(report)
    }

    /// Finds the set-aside actors that this build can load. A spawned one goes back to its level
    /// now, and a placed one when it is next built with that class.
    pub fn retry(&self, state: &mut State, options: &LoadOptions<'_>) -> Result<Report> {
        let (limits, mut report) = (state.limits, Report::default());
        for aside in std::mem::take(&mut state.aside) {
            let mut aside = self.cross_aside(aside, state, options, &mut report)?;
            let mut ids: HashSet<_> = aside.records.actors.iter().copied().collect();
            for batch in &aside.records.batches {
                let is_absent = !matches!(self.kind_of(batch), Ok(Some(_)));
                let unusable = match self.bad_records(&aside.level, batch, options, &limits) {
                    Ok(bad) if !(is_absent && batch.role == Role::Class) => {
                        bad.into_iter().map(|(id, _)| id).collect()
                    }
                    _ => batch.ids(&limits)?,
                };
                unusable.iter().for_each(|id| _ = ids.remove(id));
            }
            let mut records = aside.records.take(&ids, &limits)?;
            let batches = [(&*aside.level, &mut records.batches)];
            report.append(self.migrate_batches(batches, options, &limits)?);
            self.rename(&aside.level, &mut records, &limits)?;
            let is_free = |id: &ActorId| !id.is_placed() && state.levels.home_of(*id).is_none();
            let free = (records.actors.iter()).filter_map(|id| ActorId::from_bits(*id));
            let free: Vec<_> = free.filter(is_free).collect();
            if !free.is_empty() {
                let back = records.take(&free.iter().map(|id| id.to_bits()).collect(), &limits)?;
                (state.levels).edit(&aside.level, |level| level.give(back, &limits))?;
                report.extend(free.into_iter().map(entries::brought_back));
            }
            let sound = Aside {
                level: aside.level.clone(),
                records,
                is_sound: true,
            };
            let groups = [aside, sound].into_iter();
            (state.aside).extend(groups.filter(|it| !it.records.batches.is_empty()));
        }
        Ok(report)
    }

    /// The records that fail on their own, found by halving. Fails for what is wrong with the
    /// whole batch, such as a later version or data that was not lent.
    fn bad_records(
        &self,
        level: &str,
        batch: &Batch,
        options: &LoadOptions<'_>,
        limits: &Limits,
    ) -> Result<Vec<(u64, Error)>> {
        let Some(info) = self.info_of(level, batch)? else {
            return Ok(Vec::new());
        };
        let load = |batch: &Batch| {
            seam::guard(|| {
                let mut batches = vec![batch.clone()];
                self.migrate_batches([(level, &mut batches)], options, limits)?;
                (info.try_batch)(&batches[0].section.payload(limits)?, limits)
            })
            .map_err(|error| error.in_section(&batch_section(level, &batch.name)))
        };
        load(&Batch {
            section: batch.section.with_payload(vec![0], None),
            ..batch.clone()
        })?;
        let (mut bad, mut suspects) = (Vec::new(), vec![batch.clone()]);
        while let Some(suspect) = suspects.pop() {
            let Err(error) = load(&suspect) else {
                continue;
            };
            let ids = suspect.ids(limits)?;
            if error.lacks_lent_data() || ids.is_empty() {
                return Err(error);
            }
            if let [id] = ids[..] {
                bad.push((id, error));
                continue;
            }
            for half in [ids.len() / 2..ids.len(), 0..ids.len() / 2] {
                let mut positions = 0..;
                let is_in_half = |_| positions.next().is_some_and(|it| half.contains(&it));
                suspects.extend(suspect.retain(limits, is_in_half)?);
            }
        }
        Ok(bad)
    }
}
