//! Gives each entity its staged change, all at once.

use crate::address::Finder;
use crate::column::{Columns, components_of, find, take};
use crate::hierarchy::{self, Parentage};
use crate::order::Order;
use crate::raw::{self, Part};
use crate::removal::without_offspring;
use crate::repair::Expectations;
use crate::shelf::Shelf;
use crate::staging::{Change, Staging};
use crate::{Link, SavedEntities, baseline};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;

/// Whether the hooks run for the components that were restored in place.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hooks {
    Run,
    Skip,
}

/// Lines up the entities of a restore, which have all their values staged.
pub(crate) fn prepare(world: &mut World, restored: &[Entity]) {
    for &entity in restored {
        let level = world
            .resource_mut::<Staging>()
            .owners_levels
            .remove(&entity);
        let change = Staging::change(world, entity);
        change.is_whole = true;
        change.home = change.home.take().or(level);
        if change.newcomer.is_none() {
            baseline::keep_required(world, entity);
        }
    }
    let newcomers = world.resource::<Staging>().newcomer_count();
    world.resource_mut::<SavedEntities>().reserve(newcomers);
    world.resource_mut::<Expectations>().reserve(restored.len());
    world.resource_mut::<Staging>().line_up(restored);
    *world.resource_mut::<Finder>() = Finder::default();
}

/// Delivers one change, unless none is lined up.
pub(crate) fn deliver_next(world: &mut World, hooks: Hooks) -> bool {
    let mut staging = world.resource_mut::<Staging>();
    let Some(entity) = staging.queue.pop() else {
        return false;
    };
    if let Some(change) = staging.changes.remove(&entity) {
        without_offspring(world, |world| deliver(world, entity, *change, hooks));
    }
    true
}

/// Delivers all that is staged, and puts the sources of each relationship in order.
pub(crate) fn deliver_all(world: &mut World, hooks: Hooks) {
    let mut staging = world.resource_mut::<Staging>();
    let entities = Vec::from_iter(staging.changes.keys().copied());
    staging.line_up(&entities);
    *world.resource_mut::<Finder>() = Finder::default();
    while deliver_next(world, hooks) {}
    without_offspring(world, Order::apply);
}

fn deliver(world: &mut World, entity: Entity, mut change: Change, hooks: Hooks) {
    if Shelf::is_cleared(world, entity) {
        return Shelf::update_cleared(world, entity, change);
    }
    if let Some(saved) = (change.newcomer.as_mut()).or(world.get_mut(entity).map(Mut::into_inner)) {
        saved.is_restored |= change.is_whole;
        if let Some(home) = change.home.take() {
            saved.home = home;
        }
    }
    Shelf::hand_over(world, entity, &mut change);
    connect(world, entity, &mut change);
    let parent = (change.parentage.take()).map(|it| hierarchy::place(world, entity, it));
    let current = world.get(entity).map(ChildOf::parent);
    if parent == Some(None) && current.is_some() {
        change.absent.push(world.register_component::<ChildOf>());
    }
    let columns = Columns::of(world);
    if change.newcomer.is_none() {
        remove_absent(world, entity, &change);
        fulfil_requirements(world, entity, &change, &columns);
    }
    let adoption = parent.flatten().filter(|it| Some(*it) != current);
    let is_growing = !change.new.is_empty() || adoption.is_some();
    for (index, &id) in change.due.iter().enumerate() {
        let Some((column, value)) = columns.get(id).zip(take(&mut change.values, id)) else {
            continue;
        };
        let written = (column.write)(world, entity, &value);
        change.values.push((id, written.unwrap_or(value)));
        // These hooks have not seen what comes after them, so they run again.
        if !column.is_relationship && (is_growing || index + 1 < change.due.len()) {
            change.written.push(id);
        }
    }
    if adoption.is_some() {
        // A game may have registered `ChildOf` too, and a bundle cannot have it twice.
        take(&mut change.new, world.register_component::<ChildOf>());
    }
    let is_newcomer = change.newcomer.is_some();
    let marker = change.newcomer.take().map(Part::new);
    let parts = marker
        .into_iter()
        .chain(change.new.drain(..).map(|it| it.1));
    let child_of = adoption.map(|parent| Part::new(ChildOf(parent)));
    raw::insert_all(world, entity, parts.chain(child_of));
    for id in change.written.iter().filter(|_| hooks == Hooks::Run) {
        _ = world.modify_component_by_id(entity, *id, |_| {});
    }
    Expectations::note(world, entity, change, parent.flatten(), is_newcomer);
}

/// Bevy drops a relationship whose target is missing, so that waits on the shelf for its level.
fn connect(world: &mut World, entity: Entity, change: &mut Change) {
    for (id, target) in std::mem::take(&mut change.targets) {
        let position = find(&change.positions, id).copied();
        if world.get_entity(target).is_ok() {
            Order::note(world, id, target, entity, position);
            continue;
        }
        take(&mut change.new, id);
        change.due.retain(|it| *it != id);
        change.absent.push(id);
        if let Some(value) = take(&mut change.values, id).filter(|_| !Link::is_dead(target)) {
            Shelf::entry(world, entity).put(id, value, position);
        }
    }
}

/// Whether any of the components `among` requires `id`.
pub(crate) fn is_required(
    world: &World,
    id: ComponentId,
    among: impl IntoIterator<Item = ComponentId>,
) -> bool {
    among
        .into_iter()
        .any(|it| requirements(world, it).any(|it| it == id))
}

fn requirements(world: &World, id: ComponentId) -> impl Iterator<Item = ComponentId> {
    let info = world.components().get_info(id);
    info.into_iter()
        .flat_map(|it| it.required_components().iter_ids())
}

/// A component that a restored one requires goes too, and comes back with its default. One that any
/// other requires stays, since only inserting that other one again could make the default.
fn remove_absent(world: &mut World, entity: Entity, change: &Change) {
    let present = components_of(world, entity);
    let is_other =
        |id: &ComponentId| !change.absent.contains(id) && find(&change.values, *id).is_none();
    let others = present.iter().copied().filter(is_other);
    let is_due =
        |id: &ComponentId| present.contains(id) && !is_required(world, *id, others.clone());
    let mut removed = Vec::from_iter(change.absent.iter().copied().filter(is_due));
    removed.sort_unstable();
    removed.dedup();
    if let (false, Ok(mut entity)) = (removed.is_empty(), world.get_entity_mut(entity)) {
        entity.remove_by_ids(&removed);
    }
}

fn fulfil_requirements(world: &mut World, entity: Entity, change: &Change, columns: &Columns) {
    for (id, value) in &change.values {
        let present = components_of(world, entity);
        let is_missing = |id| !present.contains(&id) && find(&change.new, id).is_none();
        if requirements(world, *id).any(is_missing)
            && present.contains(id)
            && let Some(column) = columns.get(*id)
        {
            (column.fulfil)(world, entity, value);
        }
    }
}

/// Drops what a restore that has ended early had staged.
pub(crate) fn abandon(world: &mut World) {
    let Staging { changes, .. } = std::mem::take(&mut *world.resource_mut::<Staging>());
    for (entity, _) in changes.iter().filter(|(_, it)| it.newcomer.is_some()) {
        _ = world.try_despawn(*entity);
    }
    *world.resource_mut::<Expectations>() = Expectations::default();
}

/// Stages another parent for an entity.
pub(crate) fn reparent(world: &mut World, entity: Entity, parent: Option<Entity>) {
    Staging::change(world, entity).parentage = Some(Parentage::Given(parent));
}
