//! Areas whose placed entities start over once the player has been away for a while.
//!
//! The plugin keeps the time itself and resets a level just before it is entered, so that each visit
//! starts the wait anew.

use super::zone::{Region, Zone, position};
use crate::Saved;
use crate::arrivals::Arrival;
use crate::entities::each_listed;
use crate::register::add_own_contributor;
use crate::resources::{SavedWorld, Saves};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;
use savegame::world::{ActorId, Contributor, Home, Reset};
use savegame::{Result, SaveGame};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// Resets the placed entities that its level was built with inside its zone, once the player has
/// stayed out of that level for some play time. They are then as built, even if they were destroyed.
///
/// Spawned entities stay, and so does what was carried out of the level. Spawn it with its level, and
/// in a streamed one give it a `Saved` with that home.
#[derive(Component, Clone, Copy, Debug)]
#[require(Saved, Transform)]
pub struct ResetArea {
    zone: Zone,
    delay: Duration,
}

impl ResetArea {
    /// An area that resets after `delay`.
    pub fn new(zone: Zone, delay: Duration) -> Self {
        Self { zone, delay }
    }
}

/// Where the loaded levels were built with their areas and placed entities.
#[derive(Resource, Default)]
struct Layouts(HashMap<Home, Layout>);

#[derive(Default)]
struct Layout {
    areas: HashMap<ActorId, (Region, Duration)>,
    placed: HashMap<ActorId, Vec3>,
}

impl Layout {
    /// The entities in an area, each with the shortest delay that applies.
    fn members(&self) -> impl Iterator<Item = (ActorId, Duration)> {
        self.placed.iter().filter_map(|(id, position)| {
            let around = self.areas.values().filter(|it| it.0.contains(*position));
            Some((*id, around.map(|it| it.1).min()?))
        })
    }
}

/// Ids are numbers here, since a reference to a destroyed entity would be reported as dead.
#[derive(Resource, SaveGame, Clone, Default)]
struct BevyResetAreas {
    /// For each level that was left, the play time at which each entity resets.
    due: BTreeMap<String, BTreeMap<u64, Duration>>,
    /// Those that were taken to another level. A reset would fetch them back.
    carried_off: BTreeSet<u64>,
}

pub(super) fn add(app: &mut App) {
    let capture = |world: &mut World| Ok(world.resource::<BevyResetAreas>().clone());
    let resets = Contributor::new("bevy-reset-areas", capture, World::insert_resource);
    let forget = |world: &mut World| world.insert_resource(BevyResetAreas::default());
    app.init_resource::<Layouts>()
        .init_resource::<BevyResetAreas>();
    add_own_contributor(app, resets.when_missing(forget));
}

/// Notes where the game has built entities, before a restore moves them.
pub(crate) fn note_built(world: &mut World, arrivals: &[Arrival]) {
    world.try_resource_scope(|world, mut layouts: Mut<Layouts>| {
        for it in arrivals {
            if let Some(area) = world.get::<ResetArea>(it.entity) {
                let region = Region::of(world, it.entity, area.zone);
                let layout = layouts.0.entry(it.home.clone()).or_default();
                layout.areas.insert(it.id, (region, area.delay));
            } else if it.id.is_placed()
                && let Some(position) = position(world, it.entity)
            {
                let layout = layouts.0.entry(it.home.clone()).or_default();
                layout.placed.insert(it.id, position);
            }
        }
    });
}

/// Forgets how the map was built, since another is about to be.
pub(crate) fn forget_map(world: &mut World) {
    if let Some(mut layouts) = world.get_resource_mut::<Layouts>() {
        layouts.0.remove(&Home::Map);
    }
}

pub(crate) fn forget_all(world: &mut World) {
    if world.contains_resource::<Layouts>() {
        world.insert_resource(Layouts::default());
        world.insert_resource(BevyResetAreas::default());
    }
}

/// Runs `leave`, which may fail and stay in the level.
pub(crate) fn leaving(
    world: &mut World,
    level: &Home,
    leave: impl FnOnce(&mut World) -> Result<()>,
) -> Result<()> {
    let Some(layout) = start_wait(world, level) else {
        return leave(world);
    };
    let left = leave(world);
    if left.is_err() && world.resource::<SavedWorld>().is_loaded(level) {
        let layouts = &mut world.resource_mut::<Layouts>().into_inner().0;
        layouts.entry(level.clone()).or_insert(layout);
        end_waits_of_loaded(world);
    }
    left
}

/// A loaded level does not wait, or a later load would reset it around the player.
pub(crate) fn end_waits_of_loaded(world: &mut World) {
    world.try_resource_scope(|world, mut resets: Mut<BevyResetAreas>| {
        let saved = world.resource::<SavedWorld>();
        for name in saved.map().into_iter().chain(saved.streamed_levels()) {
            resets.due.remove(name);
        }
    });
}

/// Starts the wait of a level that the game is about to leave, and takes its layout.
fn start_wait(world: &mut World, level: &Home) -> Option<Layout> {
    let saved = world.resource::<SavedWorld>();
    let name = match level {
        Home::Streamed(name) => Some(&**name).filter(|_| saved.is_loaded(level)),
        _ => saved.map(),
    };
    let name = name?.to_owned();
    world.try_resource_scope(|world, mut layouts: Mut<Layouts>| {
        note_carried(world, &layouts);
        let now = world.resource::<Saves>().session().play_time();
        let layout = layouts.0.remove(level).unwrap_or_default();
        let resets = world.resource_mut::<BevyResetAreas>().into_inner();
        let members = (layout.members()).map(|(id, it)| (id.to_bits(), now.saturating_add(it)));
        let due = BTreeMap::from_iter(members.filter(|it| !resets.carried_off.contains(&it.0)));
        match due.is_empty() {
            true => resets.due.remove(&name),
            false => resets.due.insert(name, due),
        };
        layout
    })
}

/// Looks at all loaded levels, since the one that is left may have got an entity from another.
fn note_carried(world: &mut World, layouts: &Layouts) {
    let mut built_in = HashMap::new();
    for (level, layout) in &layouts.0 {
        built_in.extend(layout.members().map(|(id, _)| (id, level)));
    }
    let mut carried_off = std::mem::take(&mut world.resource_mut::<BevyResetAreas>().carried_off);
    each_listed(world, |_, saved, level| {
        match built_in.get(&saved.id()) {
            Some(&own) if own == level => carried_off.remove(&saved.id().to_bits()),
            Some(_) => carried_off.insert(saved.id().to_bits()),
            None => false,
        };
    });
    world.resource_mut::<BevyResetAreas>().carried_off = carried_off;
}

/// Resets what is due in a level that the game is about to enter.
pub(crate) fn note_entering(world: &mut World, name: &str) {
    let resets = world.get_resource_mut::<BevyResetAreas>();
    let Some(due) = resets.and_then(|mut it| it.due.remove(name)) else {
        return;
    };
    let now = world.resource::<Saves>().session().play_time();
    let due = due.into_iter().filter(|it| it.1 <= now);
    let ids = Vec::from_iter(due.filter_map(|it| ActorId::from_bits(it.0)));
    if !ids.is_empty() {
        (world.resource_mut::<SavedWorld>()).reset(Reset::level(name).only(ids));
    }
}
