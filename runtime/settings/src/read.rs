//! TOML into a tree, laid over the defaults.

use super::gap::Gap;
use super::node::{Keys, Node, Path, Table};
use super::text::line_at;
use super::toml::{Toml, key_for, meant};
use super::typed::{self, Form, Of};
use super::{NONE, Problem, ProblemKind, SOME_KEY, VERSION_ID_KEY, VERSION_KEY, filler, scalar};
use savegame_core::Hint;
use savegame_core::seam::methods::*;
use savegame_core::value::shape::{Field, Shape};
use std::collections::HashMap;
use toml_edit::{Item, TableLike, Value};

/// A recursive type can go deeper without using up any of the file.
const MAX_DEPTH: usize = 128;
const MAX_NAMES_SHOWN: usize = 12;
const KEEP_ONE: &str = "keep one";

/// A file as a value of some shape.
pub(super) struct Overlay {
    pub(super) node: Node,
    pub(super) problems: Vec<Problem>,
    pub(super) lines: HashMap<Path, usize>,
    /// The entries that the file takes out of maps, each after its map's [path](Gap::path).
    pub(super) removed: Vec<(Path, String)>,
    /// Where an earlier version's value has fillers.
    pub(super) gaps: Vec<Gap>,
}

/// `text` is what `toml` was parsed from.
pub(super) fn overlay(shape: &Shape, toml: Toml<'_>, text: &str, defaults: &Node) -> Overlay {
    TomlReader::new(shape, text).root(toml, Some(defaults))
}

/// Reads a file of an earlier `shape`, whose defaults are not known. `today` has today's.
pub(super) fn read_earlier(shape: &Shape, toml: Toml<'_>, text: &str, today: &Node) -> Overlay {
    let fillers = Some(today);
    TomlReader {
        fillers,
        ..TomlReader::new(shape, text)
    }
    .root(toml, None)
}

struct TomlReader<'a> {
    shape: &'a Shape,
    text: &'a str,
    path: Path,
    /// `path`, with the `0` of each wrapper.
    gap_path: Path,
    depth: usize,
    /// Today's defaults, while a field that is not there becomes a gap.
    fillers: Option<&'a Node>,
    found: Overlay,
}

/// A problem is passed up to the nearest entry that has a default to use instead.
type Parsed<T = Node> = Result<T, Problem>;

impl<'a> TomlReader<'a> {
    fn new(shape: &'a Shape, text: &'a str) -> Self {
        Self {
            shape,
            text,
            path: Path::new(),
            gap_path: Path::new(),
            depth: 0,
            fillers: None,
            found: Overlay {
                node: Node::Option(None),
                problems: Vec::new(),
                lines: HashMap::new(),
                removed: Vec::new(),
                gaps: Vec::new(),
            },
        }
    }

    fn root(mut self, toml: Toml<'_>, defaults: Option<&Node>) -> Overlay {
        match self.value(Of::Type(&self.shape.root), toml, defaults) {
            Ok(node) => self.found.node = node,
            Err(problem) => {
                self.found.node = defaults.cloned().unwrap_or(self.found.node);
                self.found.problems.push(problem);
            }
        }
        self.found
    }

    fn value(&mut self, of: Of<'a>, toml: Toml<'_>, default: Option<&Node>) -> Parsed {
        if self.depth == MAX_DEPTH {
            return Err(self.expected("something less deeply nested", toml));
        }
        self.depth += 1;
        let (form, fillers) = (of.form(self.shape), self.fillers);
        // A step may reorder a collection, so a gap inside one could not be followed.
        if matches!(form, Form::List(_) | Form::Tuple(_) | Form::Map(..)) {
            self.fillers = None;
        }
        let read = self.by_form(form, toml, default);
        self.fillers = fillers;
        self.depth -= 1;
        read
    }

    fn by_form(&mut self, form: Form<'a>, toml: Toml<'_>, default: Option<&Node>) -> Parsed {
        let default_table = default.and_then(Node::as_table);
        match (form, toml.table(), toml.items()) {
            (Form::Scalar(ty), ..) => {
                let read = toml.value().and_then(|value| scalar::read(ty, value));
                let read = read.ok_or_else(|| self.expected(&scalar::expectation(ty), toml));
                read.map(Node::Scalar)
            }
            (Form::Option(item), ..) => self.option(item, toml, default),
            (Form::Wrapper(inner), ..) => {
                self.gap_path.push("0".to_owned());
                let read = self.value(inner, toml, default);
                self.gap_path.pop();
                read
            }
            (Form::Enum(variants), ..) => self.variant(&variants, toml, default),
            (Form::List(item), _, Some(items)) => {
                self.items(std::iter::repeat(item), items).map(Node::List)
            }
            (Form::Tuple(types), _, Some(items)) if types.len() == items.len() => {
                self.items(types.into_iter(), items).map(Node::Tuple)
            }
            (Form::Struct(fields), Some(table), _) => {
                self.fields(fields, toml, table, default_table)
            }
            (Form::Map(keys, key, value), Some(table), _) => {
                let entries = default_table
                    .map(|it| it.entries.clone())
                    .unwrap_or_default();
                Ok(self.entries([key, value], table, Table { keys, entries }))
            }
            (Form::List(_), ..) => Err(self.expected("a list in [ ]", toml)),
            (Form::Tuple(all), ..) => Err(self.expected(&format!("a list of {}", all.len()), toml)),
            (Form::Struct(_) | Form::Map(..), ..) => Err(self.expected("a table", toml)),
        }
    }

    fn option(&mut self, item: Of<'a>, toml: Toml<'_>, default: Option<&Node>) -> Parsed {
        let inner = match toml.only_entry() {
            Some((SOME_KEY, inner)) => inner,
            _ if toml.text() == Some(NONE) => return Ok(Node::Option(None)),
            _ => toml,
        };
        let default = match default {
            Some(Node::Option(default)) => default.as_deref(),
            _ => None,
        };
        match self.value(item, inner, default) {
            Ok(node) => Ok(Node::Option(Some(node.into()))),
            Err(_) if toml.text().is_some_and(|it| it.eq_ignore_ascii_case(NONE)) => {
                Ok(Node::Option(None))
            }
            Err(problem) => Err(problem),
        }
    }

    fn variant(
        &mut self,
        variants: &[(&str, Option<Of<'a>>)],
        toml: Toml<'_>,
        default: Option<&Node>,
    ) -> Parsed {
        let names: Vec<_> = variants.iter().map(|it| it.0).collect();
        let (typed, content) = toml.only_entry().unzip();
        let Some((index, name)) = typed.or(toml.text()).and_then(|it| meant(it, &names)) else {
            return Err(self.expected(&one_of(&names), toml));
        };
        let default = match default {
            Some(Node::Variant {
                index: at, fields, ..
            }) if *at == index => fields.as_deref(),
            _ => None,
        };
        let fields = match (variants[index].1, content) {
            (None, None) => None,
            (Some(of), Some(content)) => {
                Some(self.inside(name, |it| it.value(of, content, default))?)
            }
            (Some(_), None) if default.is_some() => default.cloned(),
            (Some(_), None) => return Err(self.expected(&format!("{{ {name} = .. }}"), toml)),
            (None, Some(_)) => return Err(self.expected(&format!("{name:?}"), toml)),
        };
        Ok(typed::variant_of(index, name, fields))
    }

    fn items(
        &mut self,
        types: impl Iterator<Item = Of<'a>>,
        items: Vec<Toml<'_>>,
    ) -> Parsed<Vec<Node>> {
        let items = types.zip(items).enumerate();
        let item =
            |(index, (of, toml))| self.inside(&format!("[{index}]"), |it| it.value(of, toml, None));
        items.map(item).collect()
    }

    fn fields(
        &mut self,
        fields: &'a [Field],
        toml: Toml<'_>,
        table: &dyn TableLike,
        defaults: Option<&Table>,
    ) -> Parsed {
        let names: Vec<_> = fields.iter().map(|field| &*field.name).collect();
        let keys = names
            .iter()
            .map(|name| key_for(table, name, &names, Keys::Fields));
        let keys: Vec<_> = keys.collect();
        let mut values = Vec::new();
        for (field, key) in fields.iter().zip(&keys) {
            let default = defaults.and_then(|it| it.get(&field.name)).cloned();
            let default = default.or_else(|| self.declared_default(field, self.depth));
            let item = key.and_then(|key| table.get(key));
            let value = match item {
                _ if let Some(today) = self.fillers => self.typed_or_gap(field, item, today, toml),
                Some(item) => self.entry(&field.name, Of::Type(&field.ty), item.into(), default),
                None => default.ok_or_else(|| self.missing(field, toml)),
            };
            values.push(value?);
        }
        for (key, item) in table.iter() {
            let is_version = self.path.is_empty() && [VERSION_KEY, VERSION_ID_KEY].contains(&key);
            if !is_version && !keys.contains(&Some(key)) {
                let (message, hint) = match meant(key, &names) {
                    Some((_, name)) => (format!("`{name}` is set twice"), KEEP_ONE.to_owned()),
                    None => (
                        "there is no such setting".to_owned(),
                        format!("use {}", one_of(&names)),
                    ),
                };
                self.pass_over(key, message, Some(hint.into()), item.into());
            }
        }
        Ok(typed::struct_of(fields, values))
    }

    /// A field of an earlier version's file.
    fn typed_or_gap(
        &mut self,
        field: &'a Field,
        item: Option<&Item>,
        today: &Node,
        holder: Toml<'_>,
    ) -> Parsed {
        let (of, gaps) = (Of::Type(&field.ty), self.found.gaps.len());
        match item.map(|item| self.entry(&field.name, of, item.into(), None)) {
            Some(Ok(value)) => return Ok(value),
            Some(Err(problem)) => self.found.problems.push(problem),
            None => {}
        }
        self.found.gaps.truncate(gaps);
        let path = [&self.gap_path[..], std::slice::from_ref(&field.name)].concat();
        let gap = Gap::absent(path);
        // A step is most likely to accept today's default, if that has the same name and type.
        let namesake = gap
            .keys()
            .iter()
            .try_fold(today, |node, name| node.part(name));
        let namesake = namesake.and_then(|node| {
            let read =
                TomlReader::new(self.shape, "").value(of, Toml::Value(&node.to_toml()), None);
            read.ok()
        });
        self.found.gaps.push(gap);
        (namesake.or_else(|| filler::simplest(self.shape, of, 0)))
            .ok_or_else(|| self.missing(field, holder))
    }

    /// A bad entry leaves the default map's as it is.
    fn entries(
        &mut self,
        [key, value]: [Of<'a>; 2],
        table: &dyn TableLike,
        mut map: Table,
    ) -> Node {
        let mut seen = std::collections::HashSet::new();
        for (typed, item) in table.iter() {
            let toml = Toml::from(item);
            let read = self.value(key, Toml::Value(&Value::from(typed)), None);
            let mut entry = match read.map(|key| typed::map_entry(&key, Node::Option(None))) {
                Ok(entry)
                    if entry.name != typed && table.contains_key(&entry.name)
                        || !seen.insert(entry.name.clone()) =>
                {
                    let message = format!("`{}` is set twice", entry.name);
                    self.pass_over(typed, message, Some(KEEP_ONE.into()), toml);
                    continue;
                }
                Ok(entry) => entry,
                Err(bad) => {
                    self.pass_over(typed, bad.message, None, toml);
                    continue;
                }
            };
            if toml.is_removal() {
                map.remove(&entry.name);
                self.found.removed.push((self.gap_path.clone(), entry.name));
                continue;
            }
            match self.entry(&entry.name, value, toml, map.get(&entry.name).cloned()) {
                Ok(value) => {
                    entry.value = value;
                    map.put(entry);
                }
                Err(problem) => self.found.problems.push(problem),
            }
        }
        Node::Table(map)
    }

    fn entry(&mut self, name: &str, of: Of<'a>, toml: Toml<'_>, default: Option<Node>) -> Parsed {
        self.inside(name, |reader| {
            let line = reader.line(toml).map(|line| (reader.path.clone(), line));
            reader.found.lines.extend(line);
            match (reader.value(of, toml, default.as_ref()), default) {
                (Err(problem), Some(default)) => {
                    reader.found.problems.push(problem);
                    Ok(default)
                }
                (read, _) => read,
            }
        })
    }

    /// What a field gets where the game's defaults do not reach, as in an item of a list.
    fn declared_default(&self, field: &Field, depth: usize) -> Option<Node> {
        match field.default_payload() {
            Some(payload) => {
                let default = savegame_core::seam::Described {
                    payload,
                    ..Default::default()
                };
                typed::decode(self.shape, &field.ty, &default).ok()
            }
            None => self.default_of_type(Of::Type(&field.ty), depth),
        }
    }

    /// `None` for an `Option`, and a struct whose fields all have defaults.
    fn default_of_type(&self, of: Of<'_>, depth: usize) -> Option<Node> {
        match of.form(self.shape) {
            Form::Option(_) => Some(Node::Option(None)),
            Form::Struct(fields) if depth < MAX_DEPTH => {
                let values = fields.iter().map(|it| self.declared_default(it, depth + 1));
                Some(typed::struct_of(fields, values.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    fn inside<T>(&mut self, name: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(name.to_owned());
        self.gap_path.push(name.to_owned());
        let result = work(self);
        self.gap_path.pop();
        self.path.pop();
        result
    }

    fn pass_over(&mut self, key: &str, message: String, hint: Option<Hint>, toml: Toml<'_>) {
        let mut problem = self.inside(key, |it| it.problem(ProblemKind::UnknownKey, message, toml));
        problem.hints.extend(hint);
        self.found.problems.push(problem);
    }

    fn missing(&self, field: &Field, holder: Toml<'_>) -> Problem {
        let message = format!("`{}` is missing", field.name);
        self.problem(ProblemKind::BadValue, message, holder)
    }

    fn expected(&self, what: &str, toml: Toml<'_>) -> Problem {
        let message = format!("expected {what}, not {}", toml.describe());
        self.problem(ProblemKind::BadValue, message, toml)
    }

    fn problem(&self, kind: ProblemKind, message: String, toml: Toml<'_>) -> Problem {
        Problem {
            kind,
            line: self.line(toml),
            key: dotted(&self.path),
            message,
            hints: Vec::new(),
        }
    }

    fn line(&self, toml: Toml<'_>) -> Option<usize> {
        toml.start().map(|start| line_at(self.text, start))
    }
}

pub(super) fn dotted(path: &[String]) -> String {
    path.join(".").replace(".[", "[")
}

fn one_of(names: &[&str]) -> String {
    let shown = &names[..names.len().min(MAX_NAMES_SHOWN)];
    let rest = if shown.len() < names.len() {
        ", …"
    } else {
        ""
    };
    format!("one of {}{rest}", shown.join(", "))
}
