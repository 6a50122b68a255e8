//! Gives each entity its staged change, all at once.

use crate::address::Finder;
use crate::chore::Chore;
use crate::column::{Columns, components_of, find, take};
use crate::hierarchy::{self, Parentage};
use crate::newcomers::Newcomers;
use crate::order::Order;
use crate::raw::{self, Id};
use crate::removal::without_offspring;
use crate::repair::Expectations;
use crate::shelf::Shelf;
use crate::staging::{Change, Staging};
use crate::watchers::{is_restore_watched, requirements};
use crate::{Link, SavedEntities, baseline};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;

/// Whether the hooks run for the components that were restored in place.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hooks {
    Run,
    Skip,
}

/// Delivers the entities of a restore, which have all their values staged.
pub(crate) fn of_restored(world: &mut World, restored: &[Entity]) -> Chore {
    let (newcomers, changes) = (
        world.resource::<Newcomers>(),
        &world.resource::<Staging>().changes,
    );
    // These wait for no parent and no target, so they come first.
    let is_plain = |it: &Entity| newcomers.contains(*it) && !changes.contains_key(it);
    let (plain, others): (Vec<_>, Vec<_>) = restored.iter().copied().partition(is_plain);
    let count = newcomers.count();
    world.resource_mut::<SavedEntities>().reserve(count);
    // A conversion may have left commands, which would run in the first delivery.
    world.flush();
    let (plain, hooks) = if is_restore_watched(world) {
        world.resource_mut::<Expectations>().reserve(restored.len());
        (Chore::for_each(plain, deliver_plain), Hooks::Run)
    } else {
        (
            Chore::once(move |world| deliver_unwatched(world, &plain)),
            Hooks::Skip,
        )
    };
    Chore::in_turn([
        Chore::for_each(others.clone(), make_whole),
        plain,
        in_order(others, hooks),
        Chore::planned(|world| Chore::for_each(Newcomers::disband(world), |_, stock| drop(stock))),
    ])
}

fn make_whole(world: &mut World, entity: Entity) {
    let level = (world.resource_mut::<Staging>().owners_levels).remove(&entity);
    let change = Staging::change(world, entity);
    change.is_whole = true;
    change.home = change.home.take().or(level);
    if !change.absent.is_empty() && !world.resource::<Newcomers>().contains(entity) {
        baseline::keep_required(world, entity);
    }
}

fn deliver_plain(world: &mut World, entity: Entity) {
    let change = Change {
        is_whole: true,
        ..Change::default()
    };
    without_offspring(world, |world| deliver(world, entity, change, Hooks::Run));
}

/// Nothing can see or change these newcomers, so nothing is noted for a repair.
fn deliver_unwatched(world: &mut World, newcomers: &[Entity]) {
    let marker = Id::of(world);
    SavedEntities::add_in_bulk(world, |world| {
        for &entity in newcomers {
            raw::insert_all(world, entity, |world, parcel| {
                (world.resource_mut::<Newcomers>()).pack(entity, &marker, parcel);
            });
        }
    });
}

fn in_order(entities: Vec<Entity>, hooks: Hooks) -> Chore {
    let line_up = |world: &mut World, entity| {
        let staging = world.resource_mut::<Staging>().into_inner();
        staging.lineup.add(entity, &staging.changes);
    };
    let deliveries = Chore::planned(move |world| {
        *world.resource_mut::<Finder>() = Finder::default();
        let lineup = std::mem::take(&mut world.resource_mut::<Staging>().lineup);
        Chore::for_each(lineup, move |world, entity| {
            if let Some(change) = world.resource_mut::<Staging>().changes.remove(&entity) {
                without_offspring(world, |world| deliver(world, entity, *change, hooks));
            }
        })
    });
    Chore::in_turn([Chore::for_each(entities, line_up), deliveries])
}

/// Delivers all that is staged by its turn, and puts the sources of each relationship in order.
pub(crate) fn of_all(hooks: Hooks) -> Chore {
    let deliveries = Chore::planned(move |world| {
        let changes = &world.resource::<Staging>().changes;
        in_order(changes.keys().copied().collect(), hooks)
    });
    Chore::in_turn([deliveries, Chore::planned(Order::sorting)])
}

pub(crate) fn deliver_all(world: &mut World, hooks: Hooks) {
    of_all(hooks).finish(world);
}

fn deliver(world: &mut World, entity: Entity, mut change: Change, hooks: Hooks) {
    if Shelf::is_cleared(world, entity) {
        return Shelf::update_cleared(world, entity, change);
    }
    let newcomer = world
        .resource_mut::<Newcomers>()
        .into_inner()
        .marker_mut(entity);
    let is_newcomer = newcomer.is_some();
    let saved = match newcomer {
        None => world.get_mut(entity).map(Mut::into_inner),
        newcomer => newcomer,
    };
    if let Some(saved) = saved {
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
    if is_newcomer {
        Newcomers::expect(world, entity, &mut change);
    } else {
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
    raw::insert_all(world, entity, |world, parcel| {
        if is_newcomer {
            let marker = Id::of(world);
            (world.resource_mut::<Newcomers>()).pack(entity, &marker, parcel);
        }
        change.new.drain(..).for_each(|it| it.1(world, parcel));
        if let Some(parent) = adoption {
            parcel.add(&Id::of(world), ChildOf(parent));
        }
    });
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

/// A component that a restored one requires goes too, and comes back with its default. One that any
/// other requires stays, since only inserting that other one again could make the default.
fn remove_absent(world: &mut World, entity: Entity, change: &Change) {
    if change.absent.is_empty() {
        return;
    }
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
    *world.resource_mut::<Staging>() = Staging::default();
    Newcomers::disband(world);
    *world.resource_mut::<Expectations>() = Expectations::default();
}

/// Stages another parent for an entity.
pub(crate) fn reparent(world: &mut World, entity: Entity, parent: Option<Entity>) {
    Staging::change(world, entity).parentage = Some(Parentage::Given(parent));
}
