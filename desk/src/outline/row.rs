//! What each row is, and what its children are.

use super::Trail;
use crate::path::{Place, is_within, join};
use crate::tools::{Children, GapKind, Harm};
use crate::words::{self, counted};
use crate::world::{self, World};
use crate::{Content, Save};
use savegame::value::{Part, PartKind, PathSegment};

/// One line of an [`Outline`](super::Outline).
#[derive(Clone)]
pub struct Row<'a> {
    /// Its name, key or position.
    pub label: String,
    /// What it stands for.
    pub kind: RowKind,
    /// Where its value is. The section's name is empty if it has none.
    pub place: Place,
    /// Its value.
    pub part: Option<Part<'a>>,
    /// The list, set or map that it is an item of, and its position there.
    pub container: Option<(Part<'a>, String, usize)>,
    /// What salvage could not bring back of it.
    pub gap: Option<GapKind>,
    /// Whether it or anything in it has a gap.
    pub has_gaps: bool,
    /// Whether it can be opened.
    pub has_children: bool,
    /// Whether it is.
    pub is_open: bool,
    /// The id and the name of the actor that it links to.
    pub link: Option<(u64, String)>,
    note: String,
    node: Node,
}

/// What a [`Row`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    /// The sections that a world is stored in.
    Group,
    /// A level of a world.
    Level,
    /// An actor, with its id.
    Actor(u64),
    /// A section.
    Section,
    /// An actor's class or component.
    Record,
    /// Anything inside a section or a record.
    Value,
}

#[derive(Clone, Copy)]
enum Node {
    Top,
    Stored,
    Level(usize),
    Actor(usize, usize),
    Part,
}

/// A row at the top of the tree.
#[derive(Clone, PartialEq)]
pub(super) enum Branch {
    Level(usize),
    Section(String),
    Stored,
}

#[derive(Default)]
pub(super) struct Layout {
    pub world: World,
    branches: Vec<Branch>,
    /// The world's own sections.
    stored: Vec<String>,
}

impl<'a> Row<'a> {
    pub(super) fn top() -> Self {
        Self::heading(Node::Top, RowKind::Group, String::new(), String::new())
    }

    fn heading(node: Node, kind: RowKind, label: String, note: String) -> Self {
        Self {
            label,
            kind,
            place: Place::default(),
            part: None,
            container: None,
            gap: None,
            has_gaps: false,
            has_children: true,
            is_open: false,
            link: None,
            note,
            node,
        }
    }

    /// What it holds, on one short line.
    pub fn summary(&self) -> String {
        let text = match (self.gap, &self.link, self.part) {
            (Some(GapKind::Value), ..) => return "missing".to_owned(),
            (Some(GapKind::Items(count)), _, Some(part)) => {
                let left = counted(Children::count(part), "item", "items");
                format!(
                    "{left}, and {}",
                    counted(count, "is missing", "are missing")
                )
            }
            _ if self.has_gaps => "partly missing".to_owned(),
            (_, Some((_, name)), _) => name.clone(),
            (_, _, Some(part)) => words::summary(part),
            _ => return self.note.clone(),
        };
        match self.note.is_empty() {
            true => text,
            false => format!("{}  {text}", self.note),
        }
    }
}

impl Layout {
    pub fn of(save: &Save, world: World) -> Self {
        let names = save.entries().map(|it| it.0.to_owned());
        let (stored, own): (Vec<_>, Vec<_>) = names.partition(|it| world.covers(it));
        let levels = (0..world.levels.len()).map(Branch::Level);
        let sections = own.into_iter().map(Branch::Section);
        let group = (!stored.is_empty()).then_some(Branch::Stored);
        Self {
            branches: levels.chain(sections).chain(group).collect(),
            world,
            stored,
        }
    }

    /// The level that was being played, or the main section, or else the first one.
    pub fn first_to_open(&self) -> usize {
        let is_main = |it: &Branch| match it {
            Branch::Level(index) => self.world.levels[*index].was_loaded,
            Branch::Section(name) => name == savegame::Document::MAIN,
            Branch::Stored => false,
        };
        self.branches.iter().position(is_main).unwrap_or(0)
    }

    pub fn position_of(&self, branch: &Branch) -> Option<usize> {
        self.branches.iter().position(|it| it == branch)
    }

    pub fn trail_to(&self, save: &Save, section: &str, positions: &[usize]) -> Option<Trail> {
        let in_actor = || {
            let (&record, inside) = positions.split_first()?;
            let (index, level, batch) =
                self.world
                    .levels
                    .iter()
                    .enumerate()
                    .find_map(|(index, level)| {
                        let mut batches = level.classes.iter().chain(&level.components);
                        Some((index, level, batches.find(|it| it.section == section)?))
                    })?;
            let actor = level.position_of(save, batch.record(save, record)?.id)?;
            let own = level
                .records(save, actor)
                .iter()
                .position(|it| it.0.section == section)?;
            Some(
                [
                    &[self.position_of(&Branch::Level(index))?, actor, own],
                    inside,
                ]
                .concat(),
            )
        };
        let as_stored = || {
            let start = match self.stored.iter().position(|it| it == section) {
                Some(position) => vec![self.position_of(&Branch::Stored)?, position],
                None => vec![self.position_of(&Branch::Section(section.to_owned()))?],
            };
            Some([&start, positions].concat())
        };
        in_actor().or_else(as_stored)
    }

    pub fn count(&self, save: &Save, row: &Row<'_>) -> usize {
        match row.node {
            Node::Top => self.branches.len(),
            Node::Stored => self.stored.len(),
            Node::Level(level) => self.world.levels[level].count(),
            Node::Actor(level, actor) => self.world.levels[level].records(save, actor).len(),
            Node::Part => row.part.map_or(0, Children::count),
        }
    }

    pub fn child<'a>(
        &self,
        save: &'a Save,
        parent: &Row<'a>,
        children: &mut Children,
        position: usize,
    ) -> Option<Row<'a>> {
        match parent.node {
            Node::Top => match self.branches.get(position)? {
                Branch::Level(level) => Some(self.level(*level)),
                Branch::Section(name) => self.section(save, name),
                Branch::Stored => {
                    let note = counted(self.stored.len(), "section", "sections");
                    Some(Row::heading(
                        Node::Stored,
                        RowKind::Group,
                        "World as stored".into(),
                        note,
                    ))
                }
            },
            Node::Stored => self.section(save, self.stored.get(position)?),
            Node::Level(index) => {
                let (class, record) = self.world.levels[index].actor(save, position)?;
                let (node, label) = (
                    Node::Actor(index, position),
                    self.world.label(save, record.id),
                );
                Some(Row::heading(
                    node,
                    RowKind::Actor(record.id),
                    label,
                    class.root.clone(),
                ))
            }
            Node::Actor(level, actor) => {
                let (batch, record) = self.world.levels[level]
                    .records(save, actor)
                    .into_iter()
                    .nth(position)?;
                let row = self.value(
                    save,
                    batch.root.clone(),
                    &batch.section,
                    join("", record.step),
                    record.part,
                );
                Some(Row {
                    kind: RowKind::Record,
                    ..row
                })
            }
            Node::Part => {
                let (whole, Place { section, path }) = (parent.part?, &parent.place);
                let (step, part) = children.get(whole, position)?;
                let label = match (step, whole.kind()) {
                    (PathSegment::Field(name), _) => name.to_owned(),
                    (PathSegment::Key { key, .. }, PartKind::Map(_)) => self.key(save, key),
                    _ => position.to_string(),
                };
                let is_item = matches!(
                    whole.kind(),
                    PartKind::List(_) | PartKind::Set(_) | PartKind::Map(_)
                );
                Some(Row {
                    container: is_item.then(|| (whole, path.clone(), position)),
                    ..self.value(save, label, section, join(path, step), part)
                })
            }
        }
    }

    fn key(&self, save: &Save, key: Part<'_>) -> String {
        match (world::link(key), key.kind()) {
            (Some(id), _) => self.world.label(save, id),
            (_, PartKind::String(text)) if !text.is_empty() => text.chars().take(200).collect(),
            _ => words::summary(key),
        }
    }

    fn level<'a>(&self, index: usize) -> Row<'a> {
        let level = &self.world.levels[index];
        let actors = counted(level.count(), "actor", "actors");
        let note = format!("{actors}{}", if level.was_loaded { ", loaded" } else { "" });
        Row {
            has_children: level.count() > 0,
            ..Row::heading(Node::Level(index), RowKind::Level, level.name.clone(), note)
        }
    }

    fn section<'a>(&self, save: &'a Save, name: &str) -> Option<Row<'a>> {
        let entry = save.entry(name)?;
        let note = match &entry.content {
            Content::Value(value) => {
                let is_doubtful = entry.harm == Some(Harm::Altered);
                return Some(Row {
                    kind: RowKind::Section,
                    note: if is_doubtful { "may be wrong:" } else { "" }.to_owned(),
                    ..self.value(save, name.to_owned(), name, String::new(), value.root())
                });
            }
            Content::Opaque(size) => format!(
                "{} in the game's own format, kept as they are",
                words::bytes(*size as u64)
            ),
            Content::NotUnderstood(why) => format!("cannot be shown, and is kept as it is: {why}"),
            Content::Table => "a table".to_owned(),
            Content::Lost => String::new(),
        };
        Some(Row {
            place: Place {
                section: name.to_owned(),
                path: String::new(),
            },
            has_children: false,
            gap: matches!(entry.content, Content::Lost).then_some(GapKind::Value),
            ..Row::heading(Node::Part, RowKind::Section, name.to_owned(), note)
        })
    }

    fn value<'a>(
        &self,
        save: &Save,
        label: String,
        section: &str,
        path: String,
        part: Part<'a>,
    ) -> Row<'a> {
        let gaps = save.entry(section).map_or(&[][..], |it| &it.gaps);
        let gap = gaps.iter().find(|it| it.path == path).map(|it| it.kind);
        let is_there = gap != Some(GapKind::Value);
        Row {
            has_gaps: gaps.iter().any(|it| is_within(&it.path, &path)),
            place: Place {
                section: section.to_owned(),
                path,
            },
            part: Some(part),
            gap,
            has_children: is_there && Children::count(part) > 0,
            link: world::link(part)
                .filter(|_| is_there)
                .map(|id| (id, self.world.label(save, id))),
            ..Row::heading(Node::Part, RowKind::Value, label, String::new())
        }
    }
}
