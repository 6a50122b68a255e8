//! Whether the game's code can run in the middle of a restore.

use crate::Saved;
use crate::baseline::Baselines;
use crate::column::Columns;
use crate::entities::saved_archetypes;
use crate::pace::Pace;
use crate::resources::Config;
use crate::shelf::Shelf;
use crate::staging::Staging;
use bevy_ecs::component::ComponentId;
use bevy_ecs::event::EventKey;
use bevy_ecs::lifecycle::{ADD, ComponentHooks, DESPAWN, DISCARD, INSERT, REMOVE};
use bevy_ecs::prelude::*;

/// Whether anything but the plugin may change a saved value before the restore ends. Any hook or
/// observer can reach every entity, so one is enough.
pub(crate) fn is_restore_watched(world: &World) -> bool {
    let is_spread = (world.get_resource::<Config>()).is_some_and(|it| it.pace != Pace::AtOnce);
    is_spread || may_set_parents(world) || touched(world).any(|id| is_watched(world, id))
}

/// Bevy's own hooks then change entities that are not saved.
fn may_set_parents(world: &World) -> bool {
    let mut changes = world.resource::<Staging>().changes.values();
    changes.any(|it| it.parentage.is_some())
        || !world.resource::<Shelf>().entries.is_empty()
        || world.resource::<Baselines>().has_parents()
}

/// The components that a restore may insert, change or remove.
fn touched(world: &World) -> impl Iterator<Item = ComponentId> {
    let saved = world.component_id::<Saved>();
    let live = saved_archetypes::<Saved>(world).flat_map(|it| it.iter_components());
    let registered = world.resource::<Columns>().iter().map(|it| it.id);
    let inserted = registered.chain(saved);
    live.chain(inserted.flat_map(|id| requirements(world, id).chain([id])))
}

pub(crate) fn requirements(world: &World, id: ComponentId) -> impl Iterator<Item = ComponentId> {
    let info = world.components().get_info(id);
    info.into_iter()
        .flat_map(|it| it.required_components().iter_ids())
}

fn is_watched(world: &World, id: ComponentId) -> bool {
    let is_observed = |event: EventKey| {
        (world.observers().try_get_observers(event)).is_some_and(|it| {
            it.component_observers().contains_key(&id)
                || !it.entity_observers().is_empty()
                || !it.global_observers().is_empty()
        })
    };
    has_foreign_hook(world, id)
        || [ADD, INSERT, DISCARD, REMOVE, DESPAWN]
            .into_iter()
            .any(is_observed)
}

/// Bevy shows a hook only by refusing a second one.
fn has_foreign_hook(world: &World, id: ComponentId) -> bool {
    let Some(mut hooks) = world.components().get_info(id).map(|it| it.hooks().clone()) else {
        return false;
    };
    let is_marker = Some(id) == world.component_id::<Saved>();
    let has_markers_kinds = |hooks: &mut ComponentHooks| {
        hooks.try_on_insert(|_, _| {}).is_none()
            || hooks.try_on_discard(|_, _| {}).is_none()
            || hooks.try_on_despawn(|_, _| {}).is_none()
    };
    hooks.try_on_add(|_, _| {}).is_none()
        || hooks.try_on_remove(|_, _| {}).is_none()
        || !is_marker && has_markers_kinds(&mut hooks)
}
