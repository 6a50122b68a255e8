//! The steps across roots that one section of a document needs.

use super::Document;
use crate::envelope::crossing::{Crossed, Part, WORLD_DATA};
use crate::envelope::{LoadOptions, Section, Usage};
use crate::wire::migrate::crossing::Place;
use crate::wire::migrate::{Change, Contents};
use crate::wire::{Policy, Target};
use crate::{Report, ReportEntry, Result, SaveGame};
use std::collections::{BTreeMap, BTreeSet, HashMap};

const WORLD: &str = "world";

/// What a step needs of a world's index, as `docs/world.md` specifies it.
#[derive(SaveGame)]
#[save(crate = crate)]
struct World {
    format: u32,
    levels: BTreeMap<String, BTreeMap<String, Role>>,
}

#[derive(SaveGame)]
#[save(crate = crate)]
enum Role {
    Class,
    Component,
}

/// A section after the steps across roots, and what those make of the others.
pub(super) struct Arrival {
    pub section: Section,
    pub report: Report,
    /// `None` removes a section. There is no list if a world is concerned, which only its own
    /// migration can change.
    pub edits: Option<Vec<(String, Option<Section>)>>,
    pub change: Change,
}

impl Document {
    /// The section as the steps across roots leave it, unless it has no part in any.
    pub(super) fn cross(
        &self,
        name: &str,
        target: &Target,
        policy: &Policy<'_>,
    ) -> Result<Option<Arrival>> {
        let own = self.section(name);
        let is_behind = |it: &Section| {
            (it.stamp())
                .is_some_and(|it| it.schema().is_none() || it.version() < target.stamp().version())
        };
        if !target.has_crossings() || own.is_some_and(|it| !is_behind(it)) {
            return Ok(None);
        }
        let world = self.world_parts();
        let is_of_world = |name: &str| world.is_some() && name.split('/').next() == Some(WORLD);
        let plain = self.sections().filter(|(name, _)| !is_of_world(name));
        let mut parts: Vec<_> = plain
            .map(|(name, it)| part(name, Place::Single, it))
            .collect();
        parts.extend(world.iter().flatten().map(|it| part(&it.0, it.1, it.2)));
        let wanted = [(target, Contents::One)];
        let crossed = (self.check_tables_crossed(&parts, &wanted, policy))
            .and_then(|()| Crossed::of(&parts, &wanted, false, policy))
            .inspect_err(|_| own.iter().for_each(|it| it.note(Usage::Failed)))?;
        let taken = crossed
            .taken
            .iter()
            .map(|it| (parts[*it].name.clone(), None));
        let mut edits: BTreeMap<_, _> = taken.collect();
        let mut split_off = BTreeSet::new();
        for (source, _, section) in
            (crossed.sections.into_iter()).filter(|it| it.1 == Place::Single)
        {
            let name = source.map_or_else(|| section.split_off_name(), |it| parts[it].name.clone());
            split_off.extend(source.is_none().then(|| name.clone()));
            edits.insert(name, Some(section));
        }
        if own.is_none() {
            let stored = self.sections().filter(|it| !edits.contains_key(it.0));
            let made = edits
                .iter()
                .filter_map(|(name, it)| Some((&**name, it.as_ref()?)));
            let is_it = |(name, it): &(&str, &Section)| {
                it.is_split_off(name.strip_prefix(WORLD_DATA).unwrap_or(name), target)
            };
            let found = made.chain(stored).find(is_it);
            let found = found.filter(|it| self.claims.claim(it.0, name));
            if let Some((former, section)) = found.map(|it| (it.0.to_owned(), it.1.clone())) {
                edits.extend([(former, None), (name.to_owned(), Some(section))]);
                split_off.insert(name.to_owned());
            }
        }
        let Some(section) = edits.get(name).cloned().flatten() else {
            return Ok(None);
        };
        let concerns_world = edits.keys().any(|it| is_of_world(it));
        let mut report = crossed.report;
        report.extend(split_off.into_iter().filter_map(|section| {
            let root = edits.get(&section)?.as_ref()?.stamp()?.root().to_owned();
            Some(ReportEntry::SplitOff { root, section })
        }));
        Ok(Some(Arrival {
            section,
            report,
            edits: (!concerns_world).then(|| edits.into_iter().collect()),
            change: crossed.change.max(Change::Final),
        }))
    }

    /// The sections that hold the game's values, each with its place, for a tool. Set-aside records
    /// are not among them, since the game has gone on without those.
    pub(crate) fn placed_sections(&self) -> Vec<(String, Place, Section)> {
        let world = self.world_parts();
        let is_of_world = |name: &str| world.is_some() && name.split('/').next() == Some(WORLD);
        let plain = self.sections().filter(|(name, _)| !is_of_world(name));
        let plain = plain.map(|(name, it)| (name.to_owned(), Place::Single, it));
        let all = plain.chain(world.iter().flatten().cloned());
        all.map(|(name, place, it)| (name, place, it.clone()))
            .collect()
    }

    /// Before a section is replaced, the others take from it what their steps need. A split-off value
    /// is replaced only under the name that it was loaded by.
    pub(super) fn hand_over(&mut self, name: &str, target: &Target) {
        if !target.has_crossings() {
            return;
        }
        // A save must not fail for this. A section that is left behind is refused when it is loaded.
        let options = LoadOptions::new();
        if (self.section(name).is_some() || self.claims.has(name))
            && let Ok(Some(arrival)) = self.cross(name, target, &options.policy(&self.limits))
        {
            self.replace_migrated(arrival.edits.unwrap_or_default(), arrival.change, &options);
        }
    }

    /// Puts sections in place that a migration has made. Each stands for the one that it replaces.
    pub(crate) fn replace_migrated(
        &mut self,
        edits: Vec<(String, Option<Section>)>,
        change: Change,
        options: &LoadOptions<'_>,
    ) {
        for (name, section) in edits {
            match (self.sections.remove(&name), section) {
                (former, Some(mut section)) => {
                    let inherited = former.and_then(|it| it.provenance.clone());
                    let inherited = inherited.filter(|_| change != Change::Lossy);
                    section.provenance = section.provenance.or(inherited);
                    self.sections.insert(name, section);
                }
                (Some(former), None) => former.note(Usage::Applied),
                (None, None) => {}
            }
        }
        self.note_change(change, options);
    }

    /// The batches and the contributors' values, if the document has a world.
    fn world_parts(&self) -> Option<Vec<(String, Place, &Section)>> {
        let index = self.section(WORLD)?.detached();
        let index = index.get_with::<World>(&LoadOptions::new().limits(self.limits));
        let mut places = HashMap::new();
        for (group, (level, roles)) in index.ok()?.value.levels.iter().enumerate() {
            for (name, role) in roles {
                let name = name.replace('%', "%25").replace('/', "%2F");
                let place = match role {
                    Role::Class => Place::Class(group),
                    Role::Component => Place::Component(group),
                };
                places.insert(format!("{WORLD}/actors/{level}/{name}"), place);
            }
        }
        let parts = self.sections().filter_map(|(name, section)| {
            let id = name.strip_prefix(WORLD_DATA);
            let single = id
                .filter(|it| !it.starts_with("set-aside/"))
                .map(|_| Place::Single);
            Some((
                name.to_owned(),
                places.get(name).copied().or(single)?,
                section,
            ))
        });
        Some(parts.collect())
    }
}

fn part<'a>(name: &str, place: Place, section: &'a Section) -> Part<'a> {
    Part {
        name: name.to_owned(),
        place,
        section,
        is_wanted: false,
    }
}
