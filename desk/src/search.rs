//! Finds names, values and actors in a save.

use crate::Save;
use crate::path::{Place, is_within, join};
use crate::tools::{self, Gap, GapKind};
use crate::words::summary;
use crate::world::{ROSTERS, World};
use savegame::value::{Part, PartKind, PathSegment};
use std::fmt::Write;

/// A search stops at this many.
pub const MOST_HITS: usize = 500;

/// One thing that a search has found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    /// Where it is.
    pub place: Place,
    /// What is there.
    pub summary: String,
}

/// The actors, fields, keys and values that hold `query` in any case, or what it leads to as a path.
pub fn search(save: &Save, query: &str) -> Vec<Hit> {
    let (query, world) = (query.trim(), World::of(save));
    let mut search = Search {
        query: query.to_lowercase(),
        section: "",
        gaps: &[],
        steps: Vec::new(),
        text: String::new(),
        hits: Vec::new(),
    };
    for level in &world.levels {
        let actors = (0..level.count()).filter_map(|position| level.actor(save, position));
        let named = actors.filter(|it| {
            world
                .label(save, it.1.id)
                .to_lowercase()
                .contains(&search.query)
        });
        search
            .hits
            .extend(named.take(MOST_HITS).map(|(class, record)| Hit {
                place: Place {
                    section: class.section.clone(),
                    path: join("", record.step),
                },
                summary: format!("an actor in {}", level.name),
            }));
    }
    // A world's rosters would only repeat its actors.
    let is_roster = |name: &str| world.covers(name) && name.starts_with(ROSTERS);
    for (name, entry) in save.entries().filter(|it| !is_roster(it.0)) {
        let Some(value) = entry.value() else {
            continue;
        };
        (search.section, search.gaps) = (name, &entry.gaps);
        match tools::matches(value.root(), query) {
            Ok(found) if query.contains(['.', '[']) => found
                .into_iter()
                .for_each(|it| search.add(it.path, it.part)),
            _ => search.walk(value.root()),
        }
    }
    search.hits.truncate(MOST_HITS);
    search.hits
}

struct Search<'a> {
    query: String,
    section: &'a str,
    gaps: &'a [Gap],
    steps: Vec<PathSegment<'a>>,
    /// Reused, so that a number costs no allocation.
    text: String,
    hits: Vec<Hit>,
}

impl<'a> Search<'a> {
    fn walk(&mut self, parent: Part<'a>) {
        for (step, part) in parent.children() {
            if self.hits.len() >= MOST_HITS {
                return;
            }
            self.steps.push(step);
            let is_named = match step {
                PathSegment::Field(name) if !matches!(parent.kind(), PartKind::Variant(_)) => {
                    self.holds(name)
                }
                PathSegment::Key { key, .. } => {
                    matches!(key.kind(), PartKind::String(_) | PartKind::Variant(_))
                        && self.fits(key)
                }
                _ => false,
            };
            if is_named || self.fits(part) {
                self.add(
                    self.steps
                        .iter()
                        .fold(String::new(), |path, it| join(&path, it)),
                    part,
                );
            }
            self.walk(part);
            self.steps.pop();
        }
    }

    /// A number must be the whole query, or `1` would find most of them.
    fn fits(&mut self, part: Part<'_>) -> bool {
        self.text.clear();
        let written = match part.kind() {
            PartKind::String(text) | PartKind::Variant(text) => return self.holds(text),
            PartKind::Unsigned(number) => write!(self.text, "{number}"),
            PartKind::Signed(number) => write!(self.text, "{number}"),
            PartKind::F32(number) => return self.query.parse() == Ok(number),
            PartKind::F64(number) => return self.query.parse() == Ok(number),
            PartKind::Bool(value) => write!(self.text, "{value}"),
            PartKind::Char(value) => write!(self.text, "{}", value.to_lowercase()),
            _ => return false,
        };
        written.is_ok() && self.text == self.query
    }

    fn holds(&mut self, text: &str) -> bool {
        self.text.clear();
        self.text.extend(text.chars().flat_map(char::to_lowercase));
        self.text.contains(&self.query)
    }

    fn add(&mut self, path: String, part: Part<'_>) {
        let is_blank = |it: &Gap| it.kind == GapKind::Value && is_within(&path, &it.path);
        if self.hits.len() < MOST_HITS && !self.gaps.iter().any(is_blank) {
            let summary = match self.gaps.iter().any(|it| is_within(&it.path, &path)) {
                true => "partly missing".to_owned(),
                false => summary(part),
            };
            let section = self.section.to_owned();
            self.hits.push(Hit {
                place: Place { section, path },
                summary,
            });
        }
    }
}
