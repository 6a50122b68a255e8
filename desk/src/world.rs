//! A world's levels and actors, from the sections that `docs/world.md` specifies.

use crate::Save;
use crate::tools::{Children, is_wrapped_in};
use savegame::value::{Part, PartKind, PathSegment};
use savegame_core::ActorId;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;

const INDEX: &str = "world";
const ACTORS: &str = "world/actors/";
const DATA: &str = "world/data/";
pub(crate) const ROSTERS: &str = "world/level/";
/// The table of the levels that are not loaded.
pub(crate) const TABLE: &str = "world/levels";

#[derive(Default)]
pub(crate) struct World {
    pub levels: Vec<Level>,
    /// Each placed actor's id, a level, and the place of the name in its roster's payload, by id.
    names: OnceCell<Vec<(u64, usize, Range<usize>)>>,
}

pub(crate) struct Level {
    pub name: String,
    pub was_loaded: bool,
    /// Its actors are the records of these, one after the other.
    pub classes: Vec<Batch>,
    pub components: Vec<Batch>,
}

/// The records of one type in one level. They are read only as far as they are asked for.
pub(crate) struct Batch {
    pub section: String,
    /// The saved name of its type.
    pub root: String,
    pub count: usize,
    records: RefCell<Children>,
    positions: OnceCell<HashMap<u64, usize>>,
}

/// An actor's class or component.
pub(crate) struct Record<'a> {
    pub id: u64,
    pub step: PathSegment<'a>,
    pub part: Part<'a>,
}

impl World {
    /// It has no levels if the save has no world.
    pub fn of(save: &Save) -> Self {
        let at = |path| save.value(INDEX)?.get(path).ok();
        let streamed = at("streamed")
            .into_iter()
            .flat_map(Part::children)
            .map(|it| it.1);
        let loaded = Vec::from_iter(at("map").into_iter().chain(streamed).filter_map(text));
        let level = |(step, types): (_, Part<'_>)| {
            let name = text(key(step)?)?;
            let batch = |(step, role): (_, Part<'_>)| {
                let escaped = text(key(step)?)?.replace('%', "%25").replace('/', "%2F");
                let section = format!("{ACTORS}{name}/{escaped}");
                let value = save.value(&section)?;
                let batch = Batch {
                    root: value.stamp().root().to_owned(),
                    count: Children::count(value.root()),
                    section,
                    records: RefCell::default(),
                    positions: OnceCell::new(),
                };
                Some((role.kind() == PartKind::Variant("Class"), batch))
            };
            let (classes, components): (Vec<_>, Vec<_>) =
                types.children().filter_map(batch).partition(|it| it.0);
            Some(Level {
                name: name.to_owned(),
                was_loaded: loaded.contains(&name),
                classes: classes.into_iter().map(|it| it.1).collect(),
                components: components.into_iter().map(|it| it.1).collect(),
            })
        };
        let levels = at("levels").filter(|_| at("contributors").is_some());
        Self {
            levels: levels
                .into_iter()
                .flat_map(Part::children)
                .filter_map(level)
                .collect(),
            names: OnceCell::new(),
        }
    }

    /// Whether the levels show a section's contents, or it only keeps their books.
    pub fn covers(&self, section: &str) -> bool {
        !self.levels.is_empty()
            && section.split('/').next() == Some(INDEX)
            && !section.starts_with(DATA)
    }

    /// The name of a placed actor, or else the end of its number.
    pub fn label(&self, save: &Save, id: u64) -> String {
        let end = id & 0xff_ffff;
        match ActorId::from_bits(id) {
            None => "no actor".to_owned(),
            Some(actor) if actor.is_placed() => self
                .name(save, id)
                .unwrap_or_else(|| format!("placed #{end:06x}")),
            Some(_) => format!("spawned #{end:06x}"),
        }
    }

    fn name(&self, save: &Save, id: u64) -> Option<String> {
        let roster =
            |level: usize| save.value(&format!("{INDEX}/level/{}", self.levels[level].name));
        let names = self.names.get_or_init(|| {
            let mut all = Vec::new();
            for level in 0..self.levels.len() {
                let Some((payload, names)) =
                    roster(level).and_then(|it| Some((it.payload(), it.get("names").ok()?)))
                else {
                    continue;
                };
                all.reserve(Children::count(names));
                for name in names.children().filter_map(|it| text(it.1)) {
                    let start = name.as_ptr().addr() - payload.as_ptr().addr();
                    all.push((
                        ActorId::placed(name).to_bits(),
                        level,
                        start..start + name.len(),
                    ));
                }
            }
            all.sort_unstable_by_key(|it| it.0);
            all
        });
        let (_, level, range) = names[names.binary_search_by_key(&id, |it| it.0).ok()?].clone();
        Some(String::from_utf8_lossy(roster(level)?.payload().get(range)?).into_owned())
    }

    /// The index of the level that has the actor, and its position there.
    pub fn find(&self, save: &Save, id: u64) -> Option<(usize, usize)> {
        let mut levels = self.levels.iter().enumerate();
        levels.find_map(|(index, it)| Some((index, it.position_of(save, id)?)))
    }
}

impl Level {
    pub fn count(&self) -> usize {
        self.classes.iter().map(|it| it.count).sum()
    }

    /// The class of the actor at a position, and its record there.
    pub fn actor<'a>(&self, save: &'a Save, mut position: usize) -> Option<(&Batch, Record<'a>)> {
        for class in &self.classes {
            match position.checked_sub(class.count) {
                Some(later) => position = later,
                None => return Some((class, class.record(save, position)?)),
            }
        }
        None
    }

    pub fn position_of(&self, save: &Save, id: u64) -> Option<usize> {
        let mut before = 0;
        self.classes.iter().find_map(|class| {
            before += class.count;
            Some(before - class.count + class.position_of(save, id)?)
        })
    }

    /// The class of the actor at a position, then its components.
    pub fn records<'a>(&self, save: &'a Save, position: usize) -> Vec<(&Batch, Record<'a>)> {
        let Some((class, record)) = self.actor(save, position) else {
            return Vec::new();
        };
        let id = record.id;
        let components = (self.components.iter())
            .filter_map(|it| Some((it, it.record(save, it.position_of(save, id)?)?)));
        [(class, record)].into_iter().chain(components).collect()
    }
}

impl Batch {
    pub fn record<'a>(&self, save: &'a Save, position: usize) -> Option<Record<'a>> {
        let (step, part) = self
            .records
            .borrow_mut()
            .get(save.value(&self.section)?.root(), position)?;
        Some(Record {
            id: number(key(step)?)?,
            step,
            part,
        })
    }

    fn position_of(&self, save: &Save, id: u64) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            (0..self.count)
                .filter_map(|at| Some((self.record(save, at)?.id, at)))
                .collect()
        });
        positions.get(&id).copied()
    }
}

/// The id that a reference holds.
pub(crate) fn link(part: Part<'_>) -> Option<u64> {
    number(part).filter(|_| is_wrapped_in(part, "ActorRef"))
}

/// A name that a world's section keeps when its type is renamed and migrated in place.
pub(crate) fn name_by_type(section: &str, stamp: &savegame::inspect::Stamp) -> Option<String> {
    let (folder, _) = section.rsplit_once('/')?;
    let is_by_type = section.starts_with(ACTORS) || folder == "world/schema";
    is_by_type.then(|| {
        format!(
            "{folder}/{}.{}",
            stamp.schema().unwrap_or_default(),
            stamp.root()
        )
    })
}

fn key(step: PathSegment<'_>) -> Option<Part<'_>> {
    match step {
        PathSegment::Key { key, .. } => Some(key),
        _ => None,
    }
}

fn text(part: Part<'_>) -> Option<&str> {
    match part.kind() {
        PartKind::String(text) => Some(text),
        _ => None,
    }
}

fn number(part: Part<'_>) -> Option<u64> {
    match part.kind() {
        PartKind::Unsigned(number) => number.try_into().ok(),
        _ => None,
    }
}

/// The section that lists the actors of the level that this section is a part of.
pub(crate) fn roster_of(section: &str) -> Option<String> {
    let level = (section.strip_prefix(ROSTERS))
        .or_else(|| Some(section.strip_prefix(ACTORS)?.rsplit_once('/')?.0))?;
    Some(format!("{ROSTERS}{level}"))
}
