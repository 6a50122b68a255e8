//! Taking values from another save.

use crate::compare::{Change, Side, changes, is_table, their_path};
use crate::path::{counterpart, is_within, join, steps};
use crate::save::refused;
use crate::tools::{Gap, GapKind, Harm, transplant};
use crate::{Edit, Entry, Save, tables, world};
use savegame::Result;
use savegame::value::{Part, PartKind, PathSegment, Value};
use std::collections::{BTreeMap, BTreeSet};

type Entries = Vec<(String, Entry)>;

/// Gives our save what the other has at a change, as one edit.
///
/// # Errors
///
/// If their value does not fit our type, or would not be the same value in it.
pub fn take(ours: &mut Save, theirs: &Save, change: &Change) -> Result<()> {
    let (section, entry) = (&change.place.section, theirs.entry(&change.their_section));
    let entry = entry.filter(|_| change.can_be_taken());
    let entry = entry.ok_or_else(|| refused("the other save has nothing to take there".into()))?;
    let own = ours.entry(section).filter(|it| it.value().is_some());
    match own.zip(entry.value()) {
        Some((own, other)) => match with_value(own, other, change)? {
            Some(new) => ours.put([(section.clone(), new)]),
            None => Ok(()),
        },
        None => ours.put(whole_section(ours, theirs, section, entry)?),
    }
}

/// Takes all that damage has taken from our save, as far as the other surely has it, as one edit.
///
/// # Errors
///
/// If nothing can be taken.
pub fn take_missing(ours: &mut Save, theirs: &Save) -> Result<()> {
    let (mut taken, mut sources) = (BTreeMap::<String, Entry>::new(), BTreeMap::new());
    let mut refusal =
        refused("the other save does not have what is missing, or is damaged there".into());
    for change in changes(ours, theirs).filter(|it| it.ours == Side::Missing) {
        let section = &change.place.section;
        let own = taken.get(section).or(ours.entry(section));
        let entry = theirs.entry(&change.their_section);
        let entry = entry.filter(|it| it.harm != Some(Harm::Altered));
        let Some((own, entry)) = own.zip(entry) else {
            continue;
        };
        let value = own.value().and(entry.value());
        sources.extend(
            value
                .map(|it| (section.clone(), it))
                .filter(|_| entry.gaps.is_empty()),
        );
        let new = match value {
            _ if !change.is_in_ours || !matches!(change.theirs, Side::Has(_)) => continue,
            Some(other) => with_value(own, other, &change)
                .map(|it| Vec::from_iter(it.map(|it| (section.clone(), it)))),
            None => whole_section(ours, theirs, section, entry),
        };
        match new {
            Ok(new) => taken.extend(new),
            Err(error) => refusal = error,
        }
    }
    for (section, other) in sources {
        let gaps = taken.get(&section).or(ours.entry(&section));
        for gap in gaps.map(|it| it.gaps.clone()).unwrap_or_default() {
            let own = taken.get(&section).or(ours.entry(&section));
            let new = own.and_then(|it| with_last_items(it, other, &gap));
            taken.extend(new.map(|it| (section.clone(), it)));
        }
    }
    match taken.is_empty() {
        true => Err(refusal),
        false => ours.put(taken),
    }
}

/// A collection that is cut short gets the items that follow in the other's, up to as many as it lacks.
fn with_last_items(own: &Entry, other: &Value, gap: &Gap) -> Option<Entry> {
    let (GapKind::Items(lacking), Some(value)) = (gap.kind, own.value()) else {
        return None;
    };
    let path = counterpart(value.root(), other.root(), &gap.path)?;
    let (start, whole) = (value.get(&gap.path).ok()?, other.get(&path).ok()?);
    let identity = |(step, item): (PathSegment<'_>, Part<'_>)| match (step, start.kind()) {
        (PathSegment::Key { key, .. }, _) => key.to_string(),
        (_, PartKind::Set(_)) => item.to_string(),
        (step, _) => step.to_string(),
    };
    let present = BTreeSet::from_iter(start.children().map(identity));
    let last = whole
        .children()
        .filter(|it| !present.contains(&identity(*it)));
    let last = Vec::from_iter(last.take(lacking));
    let is_object = whole.to_string().starts_with('{');
    let json = |(step, item): (PathSegment<'_>, Part<'_>)| match (step, whole.kind()) {
        (PathSegment::Key { key, .. }, PartKind::Map(_)) if is_object => format!("{key}: {item}"),
        (PathSegment::Key { key, .. }, PartKind::Map(_)) => format!("[{key}, {item}]"),
        _ => item.to_string(),
    };
    let items = Vec::from_iter(start.children().chain(last.iter().copied()).map(json)).join(",");
    let mut new = value.clone();
    let (open, close) = if is_object { ('{', '}') } else { ('[', ']') };
    new.set_json(&gap.path, &format!("{open}{items}{close}"))
        .ok()?;

    // JSON can fit another type than it came from.
    let due = start.children().chain(last.iter().copied());
    let is_same =
        (new.get(&gap.path).ok()?.children().zip(due)).all(|(a, b)| a.1.diff(b.1).next().is_none());
    let mut gaps = Vec::from_iter(own.gaps.iter().filter(|it| *it != gap).cloned());
    gaps.extend((last.len() < lacking).then(|| Gap {
        path: gap.path.clone(),
        kind: GapKind::Items(lacking - last.len()),
    }));
    (is_same && !last.is_empty()).then(|| own.edited(new, gaps))
}

/// Their `entry` as our `section`, and with a table all that is in it.
fn whole_section(ours: &Save, theirs: &Save, section: &str, entry: &Entry) -> Result<Entries> {
    let own = ours.entry(section);
    if is_table(Some(entry)) && own.is_some_and(Entry::is_lost) {
        return whole_table(ours, theirs, section, entry);
    }
    let table_in = |save: &Save| tables::table_of(section, |it| is_table(save.entry(it)));
    // A section that we lack may be in a table that could not be read.
    if (own.is_none() && ours.lacks_tables())
        || table_in(ours) != table_in(theirs)
        || is_table(Some(entry))
        || is_table(own)
    {
        return Err(refused(
            "only a lost table can be taken, or an entry into a table that could be read".into(),
        ));
    }
    Ok(vec![(section.to_owned(), entry.detached())])
}

fn whole_table(ours: &Save, theirs: &Save, table: &str, entry: &Entry) -> Result<Entries> {
    let is_folded = |entry: &Entry| entry.stored.as_ref().is_some_and(tables::is_folded);
    let mut others = ours.entries().filter(|it| is_table(Some(it.1)));
    // A file holds the packs of all its tables or of none, and a world's levels are chosen one by one.
    if others.any(|it| is_folded(it.1) != is_folded(entry))
        || (is_folded(entry) && table == world::TABLE)
    {
        return Err(refused(
            "this table can only be taken with all packs of both saves; ask for the folder `packs`"
                .into(),
        ));
    }
    let belongs = |name: &str| match table {
        world::TABLE => world::roster_of(name).is_some_and(|it| ours.entry(&it).is_none()),
        _ => tables::table_of(name, |it| it == table).is_some(),
    };
    let entries = theirs.entries().filter(|it| it.0 == table || belongs(it.0));
    Ok(entries
        .map(|(name, it)| (name.to_owned(), it.detached()))
        .collect())
}

/// Our entry with the other's value at a change, unless that changes nothing.
fn with_value(own: &Entry, other: &Value, change: &Change) -> Result<Option<Entry>> {
    let (path, Some(own_value)) = (&change.place.path, own.value()) else {
        return Ok(None);
    };
    if change.theirs == Side::Lacks {
        return Edit::Remove { path: path.clone() }.apply(own);
    }
    let has_changed = || refused("the saves have changed since they were compared".into());
    let their_path = their_path(own_value.root(), other.root(), path, change.is_in_ours);
    let their_path = their_path.ok_or_else(has_changed)?;
    let (steps, part) = (steps(other.root(), &their_path), other.get(&their_path)?);
    let replaced = Some(own_value).filter(|_| change.is_in_ours);
    if let Some(value) = replaced.and_then(|it| transplant(it, it.get(path).ok()?, part)) {
        let gaps = own.gaps.iter().filter(|it| !is_within(&it.path, path));
        return Ok(Some(own.edited(value?, gaps.cloned().collect())));
    }
    let json = part.to_string();
    let (edit, path) = match steps.split_last() {
        Some((last, before)) if !change.is_in_ours => {
            let path = before
                .iter()
                .fold(String::new(), |path, it| join(&path, it.segment));
            let path =
                counterpart(other.root(), own_value.root(), &path).ok_or_else(has_changed)?;
            let parent = before.last().map_or(other.root(), |it| it.part);
            let length = own
                .value()
                .and_then(|it| it.get(&path).ok())
                .map(crate::tools::Children::count);
            let position = last.position.min(length.unwrap_or(0));
            match (last.segment, parent.kind()) {
                (PathSegment::Key { key, .. }, PartKind::Map(_)) => {
                    let added = join(&path, format_args!("[#{}]", length.unwrap_or(0)));
                    (
                        Edit::AddEntry {
                            path,
                            key: key.to_string(),
                            json,
                        },
                        added,
                    )
                }
                (PathSegment::Field(name), _) => {
                    return Err(refused(format!(
                        "this save's version has no field `{name}`"
                    )));
                }
                (PathSegment::Index(index), _)
                    if change.ours == Side::Missing && index > position =>
                {
                    return Err(refused(
                        "take the missing items before it first, or it would get another index"
                            .into(),
                    ));
                }
                _ => {
                    let added = join(&path, format_args!("[#{position}]"));
                    (
                        Edit::Insert {
                            path,
                            position,
                            json,
                        },
                        added,
                    )
                }
            }
        }
        _ => (
            Edit::Set {
                path: path.clone(),
                json,
            },
            path.clone(),
        ),
    };
    let Some(new) = edit.apply(own)? else {
        return Ok(None);
    };
    // JSON can fit another type than it came from, as a blob's hex digits fit a string.
    let taken = new.value().and_then(|it| it.get(&path).ok());
    if taken.is_none_or(|it| it.diff(part).next().is_some()) {
        return Err(refused(
            "the value has another type in this save, and would not stay the same".into(),
        ));
    }
    Ok(Some(new))
}
