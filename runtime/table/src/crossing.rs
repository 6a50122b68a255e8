//! Steps across roots on tables.
//!
//! Such a step cannot run on one entry alone. So the tables that it is about become batches, in
//! which the entries of one key are the components of one actor, and then become changes again.

use crate::captured::{Captured, layer_of};
use crate::key::{Key, KeyRange};
use crate::layer::Layer;
use crate::stored::{Change, Changes};
use savegame_core::seam::methods::*;
use savegame_core::seam::{self, Contents, Crossed, EntryLabel, Part, Place, Policy, Reason};
use savegame_core::seam::{Target, block_on, entries};
use savegame_core::{Document, Error, ErrorKind, LoadOptions, Report, Result, Section};
use std::collections::{BTreeMap, BTreeSet};

/// Stands between the stem and the type in the name of a table that a step has made.
const SPLIT_OFF: &str = ".split-off.";
/// The number of the first group of tables. A world's levels have those below.
const FIRST_GROUP: usize = usize::MAX / 2;

/// Sections to put in place. `None` removes one.
type Edits = Vec<(String, Option<Section>)>;

/// A table that takes part, or that gets entries.
struct Member {
    group: usize,
    layer: Layer,
    changes: Changes,
    /// The keys of the entries that no step has taken.
    staying: BTreeSet<Key>,
    /// The declarations that still hold.
    declarations: Vec<Section>,
    declared: Option<EntryLabel>,
}

/// Tables whose equal keys belong together.
struct Group {
    stem: String,
    pattern: String,
    /// The key of each actor, by its number.
    keys: Vec<Key>,
}

/// Some entries of one layout, or a declaration.
struct Batch {
    table: String,
    keys: Vec<Key>,
    section: Section,
}

struct Tables<'a> {
    document: &'a Document,
    /// Whether two tables have a type that takes part. Otherwise names do not matter.
    goes_by_stem: bool,
    groups: Vec<Group>,
    members: BTreeMap<String, Member>,
    report: Report,
}

/// Runs the steps that a table of `target` needs, and names it `name` if a step has made it.
pub(crate) fn upgrade(
    document: &mut Document,
    name: &str,
    target: &'static Target,
    options: &LoadOptions<'_>,
) -> Result<Report> {
    if !target.has_crossings() {
        return Ok(Report::default());
    }
    let (limits, wanted) = (document.limits(), [(target, Contents::Batch)]);
    let (policy, sections) = (options.policy(&limits), document.placed_sections());
    let sections = sections
        .iter()
        .filter(|it| document.declared_by(&it.0).is_none());
    let all = Vec::from_iter(sections.map(|(name, _, it)| part(name, Place::Single, it)));
    let is_of_world = |it: &Part<'_>| Document::whole_of(&it.name) == Some("world");
    let world = document.sections().filter(|it| {
        document
            .declared_by(it.0)
            .is_some_and(|it| it.contains('/'))
    });
    let mut probe = declarations(document);
    probe.extend(
        all.iter()
            .cloned()
            .chain(world.map(|it| part(it.0, Place::Single, it.1))),
    );
    if (Crossed::concerned(&probe, &wanted, &policy)?.iter()).any(|it| is_of_world(&probe[*it])) {
        let message = "a step moves a field between a table and the world";
        let hint = "run `World::upgrader` on the document first, as `Load::world` does";
        return Err(Error::new(ErrorKind::Migration, message).with_hint(hint));
    }
    let parts = Vec::from_iter(all.into_iter().filter(|it| !is_of_world(it)));
    let (crossed, mut edits) = cross_with_tables(document, &parts, &wanted, false, &policy)?;
    edits.extend(
        crossed
            .taken
            .iter()
            .map(|it| (parts[*it].name.clone(), None)),
    );
    for (source, _, section) in crossed.sections {
        let name = source.map_or_else(|| section.split_off_name(), |it| parts[it].name.clone());
        edits.push((name, Some(section)));
    }
    let (edits, mut report) = (Vec::from_iter(BTreeMap::from_iter(edits)), crossed.report);
    document.replace_migrated(edits, crossed.change, options);
    report.extend(claim(document, name, target, options));
    Ok(report)
}

/// Gives a table that a step has made to the first name that asks for its type.
fn claim(
    document: &mut Document,
    name: &str,
    target: &Target,
    options: &LoadOptions<'_>,
) -> Option<savegame_core::ReportEntry> {
    let is_it = |table: &&str| {
        let mut stamps = document
            .declarations(table)
            .into_iter()
            .filter_map(|it| it.1.stamp());
        table.contains(SPLIT_OFF) && stamps.any(|it| target.admit(it).is_ok())
    };
    let all = Vec::from_iter(table_names(document).into_iter().filter(is_it));
    let ungrouped = all.iter().find(|it| stem(it).is_empty());
    let found = all.iter().find(|it| stem(it) == stem(name)).or(ungrouped);
    let found = found.filter(|_| document.section(name).is_none())?;
    let own = (*found, document.section(found)?);
    let mut edits = Vec::new();
    for (former, section) in document.declarations(found).into_iter().chain([own]) {
        let new = format!("{name}{}", &former[found.len()..]);
        edits.extend([(former.to_owned(), None), (new, Some(section.detached()))]);
    }
    document.replace_migrated(edits, seam::Change::Final, options);
    Some(entries::split_off(target.stamp().root(), name))
}

/// [`Crossed::of`] for `parts` and the document's tables. The outcome is only about `parts`, and
/// the edits are those of the tables.
pub fn cross_with_tables(
    document: &Document,
    parts: &[Part<'_>],
    wanted: &[(&Target, Contents)],
    may_leave_actors: bool,
    policy: &Policy<'_>,
) -> Result<(Crossed, Edits)> {
    let mut probe = declarations(document);
    let count = probe.len();
    probe.extend(parts.iter().cloned());
    let concerned = Crossed::concerned(&probe, wanted, policy)?.into_iter();
    let concerned = concerned.filter(|it| *it < count);
    let concerned =
        BTreeSet::from_iter(concerned.filter_map(|it| document.declared_by(&probe[it].name)));
    let roots = Vec::from_iter(
        table_names(document)
            .into_iter()
            .map(|it| root_of(document, it)),
    );
    let is_shared = |name: &&str| {
        roots
            .iter()
            .filter(|it| **it == root_of(document, name))
            .count()
            > 1
    };
    let mut tables = Tables {
        document,
        goes_by_stem: concerned.iter().any(is_shared),
        groups: Vec::new(),
        members: BTreeMap::new(),
        report: Report::default(),
    };
    let batches = tables.read(&concerned, policy)?;

    let mut all = parts.to_vec();
    all.extend(batches.iter().map(|it| {
        let place = Place::Component(FIRST_GROUP + tables.members[&it.table].group);
        part(&it.table, place, &it.section)
    }));
    // A step has to know of an end that has gone on without it, or it would make up a value.
    let is_bystander =
        |it: &&Part<'_>| (document.declared_by(&it.name)).is_some_and(|it| !concerned.contains(it));
    all.extend(
        probe[..count]
            .iter()
            .filter(is_bystander)
            .map(|it| part(&it.name, Place::Single, it.section)),
    );
    // The limit is for each entry, and a batch has many.
    let mut policy = *policy;
    policy.limits.max_bytes = if batches.is_empty() {
        policy.limits.max_bytes
    } else {
        usize::MAX
    };
    let mut crossed = Crossed::of(&all, wanted, may_leave_actors, &policy)?;
    for departure in crossed
        .departures
        .extract_if(.., |it| it.group >= FIRST_GROUP)
    {
        if let Reason::Failed(_, error) = departure.reason {
            return Err(error);
        }
    }
    let taken = BTreeSet::from_iter(crossed.taken.extract_if(.., |it| *it >= parts.len()));
    for (index, batch) in (parts.len()..).zip(&batches) {
        tables.note(batch, taken.contains(&index));
    }
    let group_of = |place: Place| place.group()?.checked_sub(FIRST_GROUP);
    for (source, place, section) in crossed
        .sections
        .extract_if(.., |it| group_of(it.1).is_some())
    {
        let table = source.map(|it| batches[it - parts.len()].table.as_str());
        tables.add(
            table,
            group_of(place).unwrap_or_default(),
            &section,
            &policy,
        )?;
    }
    crossed.report.append(std::mem::take(&mut tables.report));
    Ok((crossed, tables.into_edits()))
}

impl Tables<'_> {
    fn read(&mut self, names: &BTreeSet<&str>, policy: &Policy<'_>) -> Result<Vec<Batch>> {
        let (mut read, mut lost) = (Vec::new(), BTreeSet::new());
        for &name in names {
            let member = self.join(name)?;
            let (view, group) = (member.layer.view(), member.group);
            let keys = Vec::from_iter(member.staying.iter().cloned());
            let found = block_on(async { Ok(view.get(&Vec::from_iter(&keys)).await) })?;
            for (key, entry) in keys.into_iter().zip(found) {
                let reason = entry
                    .as_ref()
                    .err()
                    .map(|it| it.without_hints().to_string());
                let change = Change::of_read(entry).map_err(|it| key.locate(name, it))?;
                if let Some(reason) = reason {
                    self.report
                        .push(entries::entry_lost(format!("{name}/{key}"), reason));
                    lost.insert((group, key.clone()));
                }
                read.push((name, group, key, change));
            }
        }
        let mut numbers = BTreeMap::new();
        let mut layouts = Vec::<(&str, EntryLabel, Vec<Key>, Vec<(u64, Section)>)>::new();
        for (name, group, key, change) in read {
            let is_lost = lost.contains(&(group, key.clone()));
            let Some(entry) = change.entry().filter(|_| !is_lost) else {
                // A step needs all of a key's entries, so the others go with a damaged one.
                let changes = &mut self.join(name)?.changes;
                changes.extend(change.entry().map(|_| (key.aside(0), change.clone())));
                changes.insert(key, Change::Lose);
                continue;
            };
            let keys = &mut self.groups[group].keys;
            let number = *numbers.entry((group, key.clone())).or_insert_with(|| {
                keys.push(key.clone());
                keys.len() as u64 - 1
            });
            let known = layouts
                .iter()
                .position(|it| it.0 == name && it.1.is_of(entry));
            let index = known.unwrap_or_else(|| {
                layouts.push((name, EntryLabel::of(entry), Vec::new(), Vec::new()));
                layouts.len() - 1
            });
            layouts[index].2.push(key);
            layouts[index].3.push((number, entry.clone()));
        }
        let mut batches = Vec::new();
        for &name in names {
            batches.extend(
                std::mem::take(&mut self.join(name)?.declarations)
                    .into_iter()
                    .map(|section| Batch {
                        table: name.to_owned(),
                        keys: Vec::new(),
                        section,
                    }),
            );
        }
        for (name, label, keys, entries) in layouts {
            batches.push(Batch {
                table: name.to_owned(),
                keys,
                section: label.batch(&entries, &policy.limits)?,
            });
        }
        Ok(batches)
    }

    /// Makes one of the document's tables a member, unless it is one.
    fn join(&mut self, name: &str) -> Result<&mut Member> {
        let member = match self.members.remove(name) {
            Some(member) => member,
            None => {
                let layer = layer_of(self.document, name)?;
                let keys = block_on(layer.view().list(&KeyRange::in_play()))?;
                let declarations = self.document.declarations(name).into_iter();
                Member {
                    group: self.group_of(name, &layer),
                    layer,
                    changes: Changes::new(),
                    staying: keys.into_keys().collect(),
                    declarations: declarations.map(|it| it.1.detached()).collect(),
                    declared: None,
                }
            }
        };
        Ok(self.members.entry(name.to_owned()).or_insert(member))
    }

    fn group_of(&mut self, name: &str, layer: &Layer) -> usize {
        let stem = if self.goes_by_stem { stem(name) } else { "" };
        let pattern = layer.view().stored.root.pattern.clone();
        let known = (self.groups.iter()).position(|it| it.stem == stem && it.pattern == pattern);
        known.unwrap_or_else(|| {
            self.groups.push(Group {
                stem: stem.to_owned(),
                pattern,
                keys: Vec::new(),
            });
            self.groups.len() - 1
        })
    }

    fn note(&mut self, batch: &Batch, is_taken: bool) {
        let Some(member) = self.members.get_mut(&batch.table) else {
            return;
        };
        if !is_taken && batch.keys.is_empty() {
            member.declarations.push(batch.section.clone());
        }
        for key in batch.keys.iter().filter(|_| is_taken) {
            member.staying.remove(key);
            member.changes.insert(key.clone(), Change::Remove);
        }
    }

    /// Puts the entries of a migrated batch into their table. A key keeps the entry that it has.
    fn add(
        &mut self,
        table: Option<&str>,
        group: usize,
        batch: &Section,
        policy: &Policy<'_>,
    ) -> Result<()> {
        let name = match table {
            Some(table) => table.to_owned(),
            None => self.home_for(group, batch)?,
        };
        let (label, entries) = EntryLabel::unbatch(batch, &policy.limits)?;
        let Some(member) = self.members.get_mut(&name) else {
            return Ok(());
        };
        for (number, mut entry) in entries {
            let key = &self.groups[group].keys[number as usize];
            if member.staying.insert(key.clone()) {
                entry.compress(savegame_core::Compression::default());
                member.changes.insert(key.clone(), Change::Put(entry));
            }
        }
        member.declarations.extend(label.declaration(None));
        member.declared = Some(label);
        Ok(())
    }

    /// The group's table for records that a step has made. It is a new one if none has their type.
    fn home_for(&mut self, group: usize, batch: &Section) -> Result<String> {
        let stamp = batch.typed()?.0;
        for name in table_names(self.document) {
            if root_of(self.document, name) == Some((stamp.schema(), stamp.root()))
                && self.group_of(name, &layer_of(self.document, name)?) == group
            {
                return self.join(name).map(|_| name.to_owned());
            }
        }
        let source = &self.groups[group].stem;
        let name = format!(
            "{source}{SPLIT_OFF}{}.{}",
            stamp.schema().unwrap_or_default(),
            stamp.root()
        );
        let empty = crate::stored::Stored::empty(self.groups[group].pattern.clone());
        self.members.entry(name.clone()).or_insert(Member {
            group,
            layer: Layer::of(empty),
            changes: Changes::new(),
            staying: BTreeSet::new(),
            declarations: Vec::new(),
            declared: None,
        });
        Ok(name)
    }

    fn into_edits(self) -> Edits {
        let mut edits = BTreeMap::new();
        for (name, member) in self.members {
            let former = self.document.declarations(&name).into_iter();
            edits.extend(former.map(|it| (it.0.to_owned(), None)));
            for (number, section) in member.declarations.into_iter().enumerate() {
                edits.insert(Document::declaration_name(&name, number), Some(section));
            }
            let captured = Captured {
                layer: member.layer.with(member.changes),
                declared: member.declared,
                target: None,
                pass: None,
                memory: 0,
            };
            edits.insert(name, Some(captured.into_section()));
        }
        edits.into_iter().collect()
    }
}

/// The tables of the game's own types, and not that of a world's levels.
fn table_names(document: &Document) -> Vec<&str> {
    let tables = document.sections().filter(|it| it.1.backing().is_some());
    tables
        .map(|it| it.0)
        .filter(|it| !it.contains('/'))
        .collect()
}

fn declarations(document: &Document) -> Vec<Part<'_>> {
    let all = table_names(document)
        .into_iter()
        .flat_map(|it| document.declarations(it));
    all.map(|(name, it)| part(name, Place::Component(FIRST_GROUP), it))
        .collect()
}

fn root_of<'a>(document: &'a Document, table: &str) -> Option<(Option<&'a str>, &'a str)> {
    let stamp = document.declarations(table).first()?.1.stamp()?;
    Some((stamp.schema(), stamp.root()))
}

/// A table's name up to its first dot.
fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn part<'a>(name: &str, place: Place, section: &'a Section) -> Part<'a> {
    Part {
        name: name.to_owned(),
        place,
        section,
        is_wanted: false,
    }
}
