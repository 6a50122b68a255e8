//! A world as sections, as `docs/world.md` specifies it. None of these names or types may change,
//! and only `Roster` may gain fields: the first release drops those.

use savegame_core::SaveGame;
use savegame_core::inspect::Stamp;
use std::collections::BTreeMap;
use std::time::Duration;

pub(super) const FIRST_FORMAT: u32 = 1;
/// For a world with a level that has actors and was never entered. The first release would take
/// that level for a visited one, and remove what its builder spawns.
pub(super) const FORMAT: u32 = 2;
/// How the data ids of set-aside records start.
const SET_ASIDE: &str = "set-aside/";
/// The name of the section that lists a world's levels.
pub const INDEX: &str = "world";
/// The name of the table of the levels that are not loaded, if the world keeps one.
pub(super) const TABLE: &str = "world/levels";
/// The level of the actors that come along from map to map.
pub(super) const PERSISTENT: &str = "persistent";

pub(super) fn is_world_section(name: &str) -> bool {
    name.split('/').next() == Some(INDEX)
}

/// What a class or a component is called: its saved name, after that of its schema.
pub(super) fn type_name(stamp: &Stamp) -> String {
    match stamp.schema() {
        Some(schema) => format!("{schema}.{}", stamp.root()),
        None => stamp.root().to_owned(),
    }
}

pub(super) fn roster_section(level: &str) -> String {
    format!("{INDEX}/level/{level}")
}

pub(super) fn batch_section(level: &str, name: &str) -> String {
    format!("{INDEX}/actors/{level}/{}", escaped(name))
}

pub(super) fn data_section(contributor: &str) -> String {
    format!("{INDEX}/data/{contributor}")
}

pub(super) fn schema_section(class: &str) -> String {
    format!("{INDEX}/schema/{}", escaped(class))
}

pub(super) fn is_schema_section(name: &str) -> bool {
    name.split('/').take(2).eq([INDEX, "schema"])
}

/// Set-aside records are stored as the data of an absent contributor, which every release carries.
pub(super) fn set_aside_id(group: usize, level: &str, role: Role, name: &str) -> String {
    let role = match role {
        Role::Class => "class",
        Role::Component => "component",
    };
    format!(
        "{SET_ASIDE}{group}/{role}/{}/{}",
        escaped(level),
        escaped(name)
    )
}

/// The parts that [`set_aside_id`] was given.
pub(super) fn parse_set_aside_id(id: &str) -> Option<(usize, String, Role, String)> {
    let parts: Vec<_> = id.strip_prefix(SET_ASIDE)?.split('/').collect();
    let (group, role, level, name) = match parts[..] {
        [group, "class", level, name] => (group, Role::Class, level, name),
        [group, "component", level, name] => (group, Role::Component, level, name),
        _ => return None,
    };
    Some((group.parse().ok()?, unescaped(level), role, unescaped(name)))
}

fn unescaped(name: &str) -> String {
    name.replace("%2F", "/").replace("%25", "%")
}

/// A level's name may have slashes, so a type's must not, or two batches could share a section.
fn escaped(name: &str) -> String {
    name.replace('%', "%25").replace('/', "%2F")
}

/// Names every other section of the world, so that one that is left over or missing is noticed.
#[derive(SaveGame)]
#[save(crate = savegame_core, name = "World")]
pub(super) struct Index {
    pub format: u32,
    pub map: Option<String>,
    pub streamed: Vec<String>,
    pub levels: BTreeMap<String, BTreeMap<String, Role>>,
    /// Whether each has a section.
    pub contributors: BTreeMap<String, bool>,
    pub resets: Vec<DueReset>,
    pub play_time: Duration,
}

#[derive(SaveGame, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[save(crate = savegame_core)]
pub(super) enum Role {
    Class,
    Component,
}

#[derive(SaveGame, Clone, Debug)]
#[save(crate = savegame_core, name = "Reset")]
pub(super) struct DueReset {
    pub level: String,
    /// `None` for the whole level.
    pub actors: Option<Vec<u64>>,
    pub due: Duration,
}

/// What can be known of a level without its classes.
#[derive(SaveGame, Clone, Debug, Default)]
#[save(crate = savegame_core, name = "Level")]
pub(super) struct Roster {
    #[save(with = savegame_core::adapter::Packed)]
    pub actors: Vec<u64>,
    /// The actors that the level was built with. Those not among `actors` are gone from it.
    #[save(with = savegame_core::adapter::Packed)]
    pub placed: Vec<u64>,
    /// The components that the game saved. An actor without a record of one did not have it.
    pub components: Vec<String>,
    /// The names of those of `placed` that are known.
    pub names: Vec<String>,
    /// For each of `placed`: 0 if unknown, 1 if it came late, or 2 plus an index into `classes`.
    pub built_as: Vec<u32>,
    pub classes: Vec<String>,
    /// For each of `actors`, its `Rank::shown`, as the difference from the one before.
    pub ranks: Vec<i64>,
    /// Likewise for `Rank::held`. It is empty if that is the same.
    pub held_ranks: Vec<i64>,
    /// Those of `actors` that were live although the level was not loaded.
    pub strays: Vec<u64>,
    #[save(default)]
    pub is_unvisited: bool,
}
