//! What a change reads and writes. For code, this errs towards more.

use super::entry::{Entry, Form};
use super::names::{Item, Names, words};
use crate::workflow::edit::Operation;
use savegame_codegen::schema::model::{Action, Deed, Fate, Graph, Type, Types, Value, Version};
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Footprint {
    /// What its result depends on.
    pub reads: Vec<Item>,
    /// What it gives another value or type, or removes.
    pub writes: Vec<Item>,
    /// The structs, enums and variants whose members it may list, so that it would miss a new one.
    pub lists: Vec<Item>,
    /// The roots of which it matters who has one, and not what is in them.
    pub holders: Vec<Item>,
    /// The words of its code or value.
    pub words: BTreeSet<String>,
}

/// The types and their names, before or after a version.
pub struct Moment<'a> {
    types: &'a Types,
    names: &'a Names,
    holding: Graph,
}

impl<'a> Moment<'a> {
    pub fn new(types: &'a Types, names: &'a Names) -> Self {
        let holding = Graph::holding(types);
        Self {
            types,
            names,
            holding,
        }
    }

    /// The types inside an item, at any depth.
    fn inside(&self, item: &Item) -> Vec<Item> {
        let path = self.names.path(item).unwrap_or_default();
        let mut direct = Vec::new();
        for (_, declared) in self.types.iter() {
            for (variant, fields) in declared.body.records() {
                for (name, field) in fields {
                    let name = name.to_string();
                    let own = [Some(&*declared.name), variant, Some(&name)];
                    let mut pairs = own.into_iter().flatten().zip(&path);
                    if !path.is_empty() && pairs.all(|(own, part)| own == part) {
                        direct.extend(Type::declared(&field.ty));
                    }
                }
            }
        }
        let held = self.holding.distances(direct).into_keys();
        held.map(|id| self.names.find_type(&self.types[id].name))
            .collect()
    }

    /// The fields of `owner` that code names, or else all of it, with the types inside them.
    fn reached(&self, owner: &Item, fields: Option<BTreeSet<String>>) -> Vec<Item> {
        let named =
            |all: BTreeSet<String>| all.iter().map(|it| self.names.find(owner, it)).collect();
        let items: Vec<_> = fields.map_or_else(|| vec![owner.clone()], named);
        let inside: Vec<_> = items.iter().flat_map(|it| self.inside(it)).collect();
        [items, inside].concat()
    }

    fn types_named(&self, words: &BTreeSet<String>) -> Vec<Item> {
        let named = self.types.iter().filter(|(_, it)| words.contains(&it.name));
        named
            .map(|(_, it)| self.names.find_type(&it.name))
            .collect()
    }

    /// The structs and variants that a value is made of.
    fn records_in(&self, value: &Value, found: &mut Vec<Item>) {
        let parts: Vec<&Value> = match value {
            Value::Option(Some(it)) | Value::Result(Ok(it) | Err(it)) => vec![it],
            Value::List(items) => items.iter().collect(),
            Value::Map(pairs) => pairs.iter().flat_map(|(key, it)| [key, it]).collect(),
            Value::Record(id, variant, fields) => {
                let ty = self.names.find_type(&self.types[*id].name);
                found.push(variant.iter().fold(ty, |ty, it| self.names.find(&ty, it)));
                fields.iter().collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|it| self.records_in(it, found));
    }
}

impl Footprint {
    /// For the entry that is at `index` in the version's `changes`.
    pub fn of(
        entry: &Entry,
        (version, index): (&Version, usize),
        before: &Moment<'_>,
        after: &Moment<'_>,
    ) -> Self {
        let (mut footprint, item) = (Self::default(), &entry.item);
        let Form::Change(operation) = entry.form else {
            return footprint;
        };
        if operation.is_crossing() {
            return Self::of_crossing(entry, (version, index), before, after);
        }
        let is_followed = operation == Operation::Rename && !entry.is_about_an_instance();
        if !is_followed && !matches!(operation, Operation::Add | Operation::Fixup) {
            footprint.writes.push(item.clone());
        }
        for value in values(version, index) {
            after.records_in(value, &mut footprint.lists);
        }
        let written = ["value", "type"].map(|key| {
            entry
                .body
                .get(key)
                .filter(|it| key == "value" || !it.is_str())
        });
        let code = entry.code.iter().map(|it| it.spelling());
        let texts: Vec<_> = code
            .chain(written.iter().flatten().map(ToString::to_string))
            .collect();
        footprint.words = texts
            .iter()
            .flat_map(|it| words(it))
            .map(String::from)
            .collect();
        if let Some(code) = &entry.code {
            let owner = match operation {
                Operation::Remove | Operation::Fixup => item.clone(),
                _ => item.parent(),
            };
            let (old, new) = (code.fields_of("old"), code.fields_of("new"));
            let is_fixup = operation == Operation::Fixup;
            if old.is_none() || is_fixup && new.is_none() {
                footprint.lists.push(owner.clone());
            }
            footprint.lists.extend(
                [before, after]
                    .map(|it| it.types_named(&footprint.words))
                    .concat(),
            );
            footprint.reads = before.reached(&owner, old);
            let made = match operation {
                Operation::Fixup => after.reached(item, new),
                Operation::Remove => after.reached(&item.parent(), None),
                _ => [before.inside(item), after.inside(item)].concat(),
            };
            if matches!(operation, Operation::Change | Operation::Fixup) {
                footprint.writes.extend(made.clone());
            }
            footprint.reads.extend(made);
        }
        footprint.reads.extend(footprint.lists.clone());
        footprint
    }

    /// For a new type's table. Old saves get its defaults only if a step across roots makes the type.
    pub fn of_table(entry: &Entry, version: &Version, after: &Moment<'_>) -> Self {
        let mut footprint = Self::default();
        let made = version.crossings.iter().filter_map(|it| it.object());
        for id in made.filter(|id| after.names.find_type(&after.types[*id].name) == entry.item) {
            let fields = after.types[id]
                .body
                .records()
                .into_iter()
                .flat_map(|it| it.1.values());
            for default in fields.filter_map(|it| it.default.as_ref()) {
                after.records_in(default, &mut footprint.lists);
            }
        }
        footprint.words = words(&entry.body.to_string()).map(String::from).collect();
        footprint.reads = footprint.lists.clone();
        footprint
    }

    /// A `move` writes its two fields. The others write whole roots, and depend on all of them.
    fn of_crossing(
        entry: &Entry,
        (version, index): (&Version, usize),
        before: &Moment<'_>,
        after: &Moment<'_>,
    ) -> Self {
        let mut footprint = Self::default();
        let Some(crossing) = version.crossings.iter().find(|it| it.change.0 == index) else {
            return footprint;
        };
        let subject = before.names.find_type(&before.types[crossing.subject].name);
        let object = (crossing.object()).map(|id| after.names.find_type(&after.types[id].name));
        let change = &version.changes[index];
        for code in change.condition.iter().chain(&change.code) {
            let (spelling, old) = (code.spelling(), code.fields_of("old"));
            footprint.words.extend(words(&spelling).map(String::from));
            footprint
                .lists
                .extend(old.is_none().then(|| subject.clone()));
            footprint.reads.extend(before.reached(&subject, old));
        }
        let value = entry.body.get("value").map(ToString::to_string);
        footprint
            .words
            .extend(value.iter().flat_map(|it| words(it)).map(String::from));
        for moment in [before, after] {
            footprint.lists.extend(moment.types_named(&footprint.words));
        }
        match &entry.destination {
            Some((to, _)) => {
                footprint.writes = vec![entry.item.clone(), to.clone()];
                footprint
                    .lists
                    .extend(value.iter().flat_map(|_| after.inside(to)));
            }
            None => {
                let made = object.iter().flat_map(|it| after.reached(it, None));
                footprint.lists.extend(made);
                footprint.writes.extend(object.clone());
                match crossing.deed {
                    Deed::Give(..) => footprint.holders.push(subject),
                    _ => footprint.writes.push(subject),
                }
                // A `turn` without code keeps fields by their names.
                let fields = crossing
                    .object()
                    .and_then(|id| after.types[id].body.record(None));
                let names = fields.into_iter().flatten().map(|it| it.0.to_string());
                footprint.words.extend(names);
                footprint.reads.extend(footprint.writes.clone());
            }
        }
        footprint.reads.extend(footprint.lists.clone());
        footprint
    }
}

/// The values that a change sets.
fn values(version: &Version, index: usize) -> impl Iterator<Item = &Value> {
    let steps = || version.steps.values();
    let stages = steps()
        .flat_map(|it| it.pipelines())
        .flat_map(|it| &it.2.stages);
    let of_fields = stages.filter_map(move |stage| match stage.action {
        Action::Value(id) if stage.change.0 == index => Some(id),
        _ => None,
    });
    let of_variants = (steps().flat_map(|it| it.fates())).filter_map(move |fate| match fate {
        (change, Fate::Value(id)) if change.0 == index => Some(*id),
        _ => None,
    });
    of_fields.chain(of_variants).map(|id| version.value(id))
}
