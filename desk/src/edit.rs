//! The changes that can be made to a section, and what they do to its gaps.

use crate::Entry;
use crate::path::{is_within, join};
use crate::save::refused;
use crate::tools::{Children, GapKind};
use savegame::Result;
use savegame::value::{PartKind, Value};

/// A change to one section. Each path is in full, as a row's is, and values are JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Replaces a value.
    Set {
        /// Which.
        path: String,
        /// What it becomes.
        json: String,
    },
    /// Adds an item to a list or a set.
    Insert {
        /// Which list or set.
        path: String,
        /// Before which item, or past the last one.
        position: usize,
        /// The item.
        json: String,
    },
    /// Adds an entry to a map, under a key that it lacks.
    AddEntry {
        /// Which map.
        path: String,
        /// The key.
        key: String,
        /// Its value.
        json: String,
    },
    /// Takes an item or an entry out.
    Remove {
        /// Which.
        path: String,
    },
    /// Takes the blank in a gap for the value, or a collection that is cut short for whole.
    AcceptGap {
        /// Which gap.
        path: String,
    },
}

impl Edit {
    /// The entry after the edit, unless that changes nothing.
    pub(crate) fn apply(&self, entry: &Entry) -> Result<Option<Entry>> {
        let old = entry.value();
        let old = old.ok_or_else(|| refused("this section cannot be edited".into()))?;
        let (mut value, mut gaps) = (old.clone(), entry.gaps.clone());
        match self {
            Self::Set { path, json } => {
                // A path to nothing would add an item.
                value.get(path)?;
                value.set_json(path, json)?;
                gaps.retain(|it| !is_within(&it.path, path));
            }
            Self::Insert {
                path,
                position,
                json,
            } => {
                if *position < Children::count(value.get(path)?) {
                    check_gaps_stay(entry, path)?;
                }
                insert(&mut value, path, *position, json)?;
            }
            Self::AddEntry { path, key, json } => {
                let path = join(path, format_args!("[{key}]"));
                if value.get(&path).is_ok() {
                    return Err(refused(format!("there is already an entry {key}")));
                }
                value.set_json(&path, json)?;
            }
            Self::Remove { path } => {
                gaps.retain(|it| !is_within(&it.path, path));
                let list = path.strip_suffix(']').and_then(|it| it.rsplit_once('['));
                if gaps.len() == entry.gaps.len()
                    && let Some((list, _)) = list
                {
                    check_gaps_stay(entry, list)?;
                }
                value.remove(path)?;
            }
            Self::AcceptGap { path } => gaps.retain(|it| it.path != *path),
        }
        let is_same = value.payload() == old.payload() && gaps == entry.gaps;
        Ok((!is_same).then(|| entry.edited(value, gaps)))
    }
}

/// A gap is known by its path, which must go on leading to it.
fn check_gaps_stay(entry: &Entry, list: &str) -> Result<()> {
    let mut inside = entry.gaps.iter().filter(|it| is_within(&it.path, list));
    match inside.find(|it| it.path != list || it.kind == GapKind::Value) {
        Some(gap) => Err(refused(format!(
            "`{}` is missing; settle that first",
            gap.path
        ))),
        None => Ok(()),
    }
}

fn insert(value: &mut Value, path: &str, position: usize, json: &str) -> Result<()> {
    let list = value.get(path)?;
    match list.kind() {
        PartKind::List(length) if position >= length => {
            value.set_json(&join(path, format_args!("[{length}]")), json)
        }
        PartKind::List(length) | PartKind::Set(length) => {
            let mut items = Vec::from_iter(list.children().map(|it| it.1.to_string()));
            items.insert(position.min(length), json.to_owned());
            value.set_json(path, &format!("[{}]", items.join(",")))?;
            match Children::count(value.get(path)?) == length + 1 {
                true => Ok(()),
                false => Err(refused(format!("{json} is not one item"))),
            }
        }
        _ => Err(refused("only a list or a set takes an item".into())),
    }
}
