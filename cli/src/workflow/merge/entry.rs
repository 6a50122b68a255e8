//! A side's versions as entries that do not depend on the names around them.

use super::footprint::{Footprint, Moment};
use super::graph::{History, Node};
use super::names::{Item, Names, map_words, words};
use crate::workflow::edit::Operation;
use crate::workflow::live::Kind;
use savegame_codegen::schema::model::{Action, Expr, Version};
use std::collections::BTreeMap;
use toml_edit::{InlineTable, Table, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// An entry of `changes`.
    Change(Operation),
    /// The table of a new type.
    Table(Kind),
}

#[derive(Clone)]
pub struct Entry {
    /// How questions and flags name it: `theirs:Game.gold`.
    pub label: String,
    /// Which of the side's versions it is in, from 0.
    pub step: usize,
    pub form: Form,
    pub item: Item,
    /// As it is written.
    pub target: String,
    /// Its keys, or the members of its table.
    pub body: InlineTable,
    /// The name that it gives to its item.
    pub given: Option<String>,
    /// The field that a `move` adds, with its name.
    pub destination: Option<(Item, String)>,
    /// What each word in its types means.
    pub types: BTreeMap<String, Item>,
    pub code: Option<Expr>,
    pub footprint: Footprint,
}

/// An entry of a version's `defaults`.
pub struct NewDefault {
    pub step: usize,
    pub field: Item,
    pub value: Value,
}

/// What one side did since the two parted.
pub struct Side {
    pub entries: Vec<Entry>,
    pub defaults: Vec<NewDefault>,
    /// What things are called at its end.
    pub names: Names,
    /// Items that get another name than the side gave them, each with both names.
    pub aliased: Vec<(Item, String, String)>,
}

/// New names for what entries name, by their labels.
pub type Aliases = BTreeMap<String, String>;

impl Side {
    /// `side` starts each label.
    pub fn read(history: &History, way: &[Node], side: &str, aliases: &Aliases) -> Self {
        let mut reader = Reader {
            side: Self {
                entries: Vec::new(),
                defaults: Vec::new(),
                names: Names::default(),
                aliased: Vec::new(),
            },
            prefix: side,
            aliases,
            step: 0,
        };
        for node in way {
            reader.version(history, *node);
            reader.step += 1;
        }
        reader.side
    }
}

struct Reader<'a> {
    side: Side,
    prefix: &'a str,
    aliases: &'a Aliases,
    step: usize,
}

impl Reader<'_> {
    fn version(&mut self, history: &History, node: Node) {
        let (table, version) = (history.table(node), history.version(node));
        let parent = history.parent(node).expect("a way starts after a version");
        let before = &history.version(parent).types;
        let (start, first) = (self.side.names.clone(), self.side.entries.len());
        // A table that takes a name over has to wait for the change that frees it.
        let is_taken = |key: &str| before.iter().any(|(_, it)| it.name == base_name(key));
        let (mut waiting, free): (Vec<_>, Vec<_>) = tables(table).partition(|it| is_taken(&it.1));
        free.into_iter().for_each(|it| self.table(it, true));
        let mut changes = Vec::new();
        for (index, (mut body, change)) in entries(table).zip(&version.changes).enumerate() {
            // Repeating the type would undo the other side's change of it.
            if keeps_type(version, index) {
                body.remove("type");
            }
            changes.push(self.side.entries.len());
            let freed = self.change(body, change.code.clone());
            let takers = waiting.extract_if(.., |it| Some(base_name(&it.1)) == freed.as_deref());
            takers.for_each(|it| self.table(it, true));
        }
        waiting.into_iter().for_each(|it| self.table(it, false));
        let Side {
            entries,
            names,
            defaults,
            ..
        } = &mut self.side;
        let written = table.get("defaults").and_then(|it| it.as_table_like());
        for (path, value) in written.into_iter().flat_map(|it| it.iter()) {
            let field = path
                .split('.')
                .fold(Item::TOP, |it, name| names.find(&it, base_name(name)));
            let value = value.clone().into_value().ok();
            defaults.extend(value.map(|value| NewDefault {
                step: self.step,
                field,
                value,
            }));
        }
        let (before, after) = (
            Moment::new(before, &start),
            Moment::new(&version.types, names),
        );
        for entry in &mut entries[first..] {
            if let Form::Table(_) = entry.form {
                entry.resolve_types(names);
                entry.footprint = Footprint::of_table(entry, version, &after);
            }
        }
        for (index, at) in changes.into_iter().enumerate() {
            entries[at].footprint = Footprint::of(&entries[at], (version, index), &before, &after);
        }
    }

    /// `is_new` is false for one more instance of a generic type.
    fn table(&mut self, (kind, key, body): (Kind, String, InlineTable), is_new: bool) {
        let name = base_name(&key).to_owned();
        let mut entry = self.entry(Form::Table(kind), key, body);
        let mut own = self.side.entries.iter().filter(|it| it.step == self.step);
        let is_sibling = |it: &Entry| it.form == entry.form && base_name(&it.target) == name;
        if is_new && !own.any(is_sibling) {
            self.create(&mut entry, &name);
        }
        self.side.entries.push(entry);
    }

    /// Gives the name of a type that the change frees.
    fn change(&mut self, body: InlineTable, code: Option<Expr>) -> Option<String> {
        let target =
            |it: Operation| Some((it, body.get(it.to_string().as_str())?.as_str()?.to_owned()));
        let (operation, target) = Operation::ALL.into_iter().find_map(target)?;
        let mut entry = self.entry(Form::Change(operation), target, body);
        entry.code = code;
        entry.resolve_types(&self.side.names);
        let former = self.side.names.name(&entry.item);
        let to = entry
            .body
            .get("to")
            .and_then(Value::as_str)
            .map(String::from);
        match (operation, to) {
            (Operation::Move, Some(to)) => {
                let (root, name) = to.rsplit_once('.').unwrap_or_default();
                let (names, name) = (&mut self.side.names, name.trim());
                let item = names.next(&names.find_type(base_name(root)), name);
                names.relocate(&entry.item, &item, name);
                entry.destination = Some((item, name.to_owned()));
            }
            _ if entry.is_about_an_instance() => {}
            (Operation::Add, _) => {
                let name = entry
                    .target
                    .rsplit('.')
                    .next()
                    .unwrap_or_default()
                    .to_owned();
                self.create(&mut entry, &name);
            }
            (Operation::Rename, Some(to)) => self.give(&mut entry, to.trim()),
            (Operation::Remove, _) => self.side.names.set(&entry.item, None),
            _ => {}
        }
        let is_freed = entry.item.is_type() && self.side.names.name(&entry.item) != former;
        self.side.entries.push(entry);
        former.filter(|_| is_freed)
    }

    fn entry(&self, form: Form, target: String, body: InlineTable) -> Entry {
        let names = &self.side.names;
        let find = |parent, name| names.find(&parent, base_name(name));
        let earlier = self.side.entries.iter().filter(|it| it.target == target);
        Entry {
            label: match earlier.count() {
                0 => format!("{}:{target}", self.prefix),
                earlier => format!("{}:{target}#{}", self.prefix, earlier + 1),
            },
            step: self.step,
            form,
            item: target.split('.').fold(Item::TOP, find),
            target,
            body,
            given: None,
            destination: None,
            types: BTreeMap::new(),
            code: None,
            footprint: Footprint::default(),
        }
    }

    fn create(&mut self, entry: &mut Entry, name: &str) {
        let first_name = self.aliases.get(&entry.label).map_or(name, String::as_str);
        entry.item = self.side.names.next(&entry.item.parent(), first_name);
        self.give(entry, name);
    }

    fn give(&mut self, entry: &mut Entry, name: &str) {
        self.side.names.set(&entry.item, Some(name));
        let alias = self.aliases.get(&entry.label);
        entry.given = Some(alias.map_or(name, String::as_str).to_owned());
        let aliased = alias.map(|it| (entry.item.clone(), name.to_owned(), it.clone()));
        self.side.aliased.extend(aliased);
    }
}

impl Entry {
    /// Whether it changes one instance of a generic type. Names follow only what all of them do.
    pub fn is_about_an_instance(&self) -> bool {
        let to = self.body.get("to").and_then(Value::as_str);
        matches!(self.form, Form::Change(_))
            && (self.target.contains('<') || to.is_some_and(|it| it.contains('<')))
    }

    /// The name that it gives to something, and what that is a member of.
    pub fn new_name(&self) -> Option<(Item, &str)> {
        match &self.destination {
            Some((item, name)) => Some((item.parent(), name)),
            None => Some((self.item.parent(), self.given.as_deref()?)),
        }
    }

    /// What follows the name of the target's type: `<Item>`.
    pub fn arguments(&self) -> &str {
        let ty = self.target.split('.').next().unwrap_or_default();
        ty.find('<').map_or("", |at| &ty[at..])
    }

    /// Its body, with each word of each type in it replaced.
    pub fn body_with(&self, replace: &mut dyn FnMut(&str) -> String) -> InlineTable {
        let mut body = self.body.clone();
        for (key, value) in body.iter_mut() {
            match (self.form, key.get()) {
                (Form::Table(Kind::Struct), _) => map_field(value, replace),
                (Form::Table(Kind::Enum), _) | (_, "type" | "discard") => {
                    map_fields(value, replace);
                }
                (Form::Change(Operation::Give | Operation::Turn), "to") => {
                    map_field(value, replace)
                }
                (Form::Change(Operation::Move), "to") => {
                    let to = value.as_str().and_then(|it| it.rsplit_once('.'));
                    let (root, name) = to.unwrap_or_default();
                    *value = format!("{}.{name}", map_words(root, &mut *replace)).into();
                }
                (_, "to") if self.item.is_type() && self.is_about_an_instance() => {
                    map_field(value, replace);
                }
                _ => {}
            }
        }
        body
    }

    /// Equal for a change and its cherry-pick, whatever was renamed between them.
    pub fn signature(&self) -> String {
        let mut identify = |word: &str| format!("{:?}", self.types.get(word));
        let mut body = self.body_with(&mut identify);
        if let Form::Change(operation) = self.form {
            body.remove(&operation.to_string());
            body.remove("expr");
            body.retain(|key, _| key != "to" || self.given.is_none());
        }
        let arguments = map_words(self.arguments(), identify).replace(' ', "");
        let (code, body) = (self.code.as_ref().map(Expr::spelling), spell(&body.into()));
        format!(
            "{:?}",
            (self.form, &self.item, arguments, &self.given, code, body)
        )
    }

    fn resolve_types(&mut self, names: &Names) {
        let mut used: Vec<_> = words(self.arguments()).map(String::from).collect();
        self.body_with(&mut |word| {
            used.push(word.to_owned());
            String::new()
        });
        self.types = (used
            .into_iter()
            .map(|it| (it.clone(), names.find_type(&it))))
        .collect();
    }
}

/// Whether the change at `index` is to fields that have the same type after it as before.
fn keeps_type(version: &Version, index: usize) -> bool {
    let pipelines = version.steps.values().flat_map(|it| it.pipelines());
    let mut verdicts = pipelines
        .flat_map(|(.., pipeline)| {
            let former = pipeline.former.as_ref().map(|it| &it.1);
            let before = [former]
                .into_iter()
                .chain(pipeline.stages.iter().map(|it| Some(&it.ty)));
            let own = pipeline
                .stages
                .iter()
                .zip(before)
                .filter(|it| it.0.change.0 == index);
            own.map(|(stage, before)| {
                before == Some(&stage.ty) && !matches!(stage.action, Action::Widen)
            })
        })
        .peekable();
    verdicts.peek().is_some() && verdicts.all(|is_kept| is_kept)
}

/// Without arguments.
fn base_name(ty: &str) -> &str {
    ty.split('<').next().unwrap_or_default().trim()
}

pub fn entries(version: &Table) -> impl Iterator<Item = InlineTable> {
    let list = version.get("changes").cloned();
    let list = list.and_then(|it| it.into_value().ok()?.as_array().cloned());
    list.into_iter()
        .flatten()
        .filter_map(|it| it.as_inline_table().cloned())
}

fn tables(version: &Table) -> impl Iterator<Item = (Kind, String, InlineTable)> {
    [Kind::Struct, Kind::Enum].into_iter().flat_map(|kind| {
        let tables = version.get(kind.key()).and_then(|it| it.as_table_like());
        let tables = tables.into_iter().flat_map(|it| it.iter());
        tables.filter_map(move |(key, table)| {
            let body = table.clone().into_value().ok()?.as_inline_table()?.clone();
            Some((kind, key.to_owned(), body))
        })
    })
}

/// For a type, or a variant's fields.
fn map_fields(fields: &mut Value, replace: &mut dyn FnMut(&str) -> String) {
    match fields {
        Value::Array(all) => all.iter_mut().for_each(|it| map_field(it, replace)),
        Value::InlineTable(all) => all.iter_mut().for_each(|it| map_field(it.1, replace)),
        ty => map_field(ty, replace),
    }
}

fn map_field(field: &mut Value, replace: &mut dyn FnMut(&str) -> String) {
    if let Some(ty) = field
        .as_inline_table_mut()
        .and_then(|it| it.get_mut("type"))
    {
        map_field(ty, replace);
    } else if let Some(ty) = field.as_str() {
        let tight: String = ty.split_whitespace().collect();
        *field = map_words(&tight.replace(',', ", ").replace(';', "; "), replace).into();
    }
}

/// One spelling for a value, whatever its layout.
pub fn spell(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("{:?}", items.iter().map(spell).collect::<Vec<_>>()),
        Value::InlineTable(table) => {
            let sorted: BTreeMap<_, _> = table.iter().map(|(key, it)| (key, spell(it))).collect();
            format!("{sorted:?}")
        }
        Value::String(text) => format!("{:?}", text.value()),
        Value::Integer(number) => number.value().to_string(),
        Value::Float(number) => number.value().to_string(),
        other => other.clone().decorated("", "").to_string(),
    }
}
