//! Keeps an entity from falling through ground that has not loaded yet.

use super::zone::{Region, Zone, position};
use crate::{Restored, SaveSystems, save, world_is_ready};
use bevy_app::{App, Last, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use bevy_transform::components::Transform;
use std::time::Duration;

/// Says that the ground in a zone can be stood on. Insert it once the collider is there, and let the
/// zone reach as high as anyone jumps.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct Ground(pub Zone);

/// Keeps an entity's `Transform` as it is now, until the entity is in the zone of a [`Ground`].
///
/// To move a held entity, insert the new `Transform` with a new `Held`. Observe `Add` and `Remove` to
/// turn its rigid body off and on.
#[derive(Component, Clone, Debug)]
#[component(on_insert = pin)]
pub struct Held {
    at: Option<Transform>,
    time_left: Duration,
}

impl Held {
    /// A hold that ends after `limit` of real time at the latest, with a warning in the log.
    pub fn at_most(limit: Duration) -> Self {
        Self {
            at: None,
            time_left: limit,
        }
    }
}

fn pin(mut world: bevy_ecs::world::DeferredWorld, context: bevy_ecs::lifecycle::HookContext) {
    let at = world.get(context.entity).copied();
    if let Some(mut held) = world.get_mut::<Held>(context.entity) {
        held.at = at;
    }
}

pub(super) fn add<P: Component>(app: &mut App, limit: Option<Duration>) {
    // Physics runs in the fixed loop or after `Update`, and a save may follow either.
    let after_physics = hold.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
    app.add_systems(RunFixedMainLoop, after_physics.in_set(SaveSystems));
    let at_end = (count_down, hold).chain().before(save::autosave);
    app.add_systems(Last, at_end.in_set(SaveSystems));
    app.add_observer(
        move |it: On<Restored>, all: Query<(Has<P>, Option<&Held>)>, mut commands: Commands| {
            // An earlier hold would undo the load.
            let (is_player, held) = all.get(it.entity).unwrap_or_default();
            if let Some(limit) = (limit.filter(|_| is_player)).or(held.map(|it| it.time_left)) {
                commands.entity(it.entity).insert(Held::at_most(limit));
            }
        },
    );
}

fn count_down(mut all: Query<&mut Held>, time: Option<Res<Time<Real>>>) {
    let passed = time.map_or(Duration::ZERO, |it| it.delta());
    for mut held in &mut all {
        held.time_left = held.time_left.saturating_sub(passed);
    }
}

pub(super) fn hold(
    world: &mut World,
    all: &mut QueryState<(Entity, &Held)>,
    grounds: &mut QueryState<(Entity, &Ground)>,
) {
    // A restore that takes several frames is moving them.
    if !world_is_ready(world) {
        return;
    }
    for (entity, held) in Vec::from_iter(all.iter(world).map(|it| (it.0, it.1.clone()))) {
        if let Some((mut transform, at)) = world.get_mut::<Transform>(entity).zip(held.at) {
            transform.set_if_neq(at);
        }
        let is_supported = position(world, entity).is_none_or(|position| {
            (grounds.iter(world))
                .any(|(it, ground)| Region::of(world, it, ground.0).contains(position))
        });
        if !is_supported && held.time_left.is_zero() {
            log::warn!(target: "savegame", "no `Ground` has come for {entity}, which is let go");
        }
        // The entity may be gone, since removing `Held` from another runs the game's observers.
        if (is_supported || held.time_left.is_zero())
            && let Ok(mut entity) = world.get_entity_mut(entity)
        {
            entity.remove::<Held>();
        }
    }
}
