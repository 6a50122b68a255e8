//! Undoes what hooks and observers did to saved values while a restore delivered them.

use crate::column::{Columns, Values, components_of, find, put};
use crate::delivery::{Hooks, deliver_all, is_required, reparent};
use crate::staging::{Change, Staging};
use crate::{Saved, baseline};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

/// What the save says of each entity that this restore has delivered.
#[derive(Resource, Default)]
pub(crate) struct Expectations(EntityHashMap<Expectation>);

struct Expectation {
    values: Values,
    free: Vec<ComponentId>,
    parent: Option<Entity>,
    is_newcomer: bool,
}

impl Expectations {
    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more);
    }

    pub fn note(
        world: &mut World,
        entity: Entity,
        change: Change,
        parent: Option<Entity>,
        is_newcomer: bool,
    ) {
        let (all, values, free) = (
            &mut world.resource_mut::<Self>().0,
            change.values,
            change.free,
        );
        if change.is_whole {
            all.insert(
                entity,
                Expectation {
                    values,
                    free,
                    parent,
                    is_newcomer,
                },
            );
        } else if let Some(known) = all.get_mut(&entity) {
            // Writing a value may reorder its hash maps, and so change its memento.
            values
                .into_iter()
                .for_each(|(id, it)| put(&mut known.values, id, it));
        }
    }
}

/// Ends a restore. A repair runs hooks too, which may undo it, so the last one runs none.
pub(crate) fn repair(world: &mut World) {
    deliver_all(world, Hooks::Run);
    for hooks in [Hooks::Run, Hooks::Run, Hooks::Skip] {
        if !stage_repairs(world) {
            break;
        }
        deliver_all(world, hooks);
    }
    let Expectations(all) = std::mem::take(&mut *world.resource_mut());
    for (entity, it) in all
        .iter()
        .filter(|(_, it)| it.is_newcomer && !it.free.is_empty())
    {
        baseline::note_given(world, *entity, &it.free);
    }
}

fn stage_repairs(world: &mut World) -> bool {
    let (all, columns) = (
        std::mem::take(&mut *world.resource_mut::<Expectations>()),
        Columns::of(world),
    );
    for (&entity, expected) in &all.0 {
        if world.get::<Saved>(entity).is_none() {
            continue;
        }
        for (id, value) in &expected.values {
            if let Some(column) = columns.get(*id)
                && (column.memento)(world, entity).as_ref() != Some(value)
            {
                (column.stage)(world, entity, value);
            }
        }
        let present = components_of(world, entity);
        let is_extra = |id: &ComponentId| {
            find(&expected.values, *id).is_none()
                && columns.get(*id).is_some()
                && !expected.free.contains(id)
        };
        let extras = Vec::from_iter(present.iter().copied().filter(is_extra));
        let staying = present.iter().copied().filter(|it| !extras.contains(it));
        let extras = extras
            .iter()
            .filter(|id| !is_required(world, **id, staying.clone()));
        for id in Vec::from_iter(extras.copied()) {
            Staging::change(world, entity).absent.push(id);
        }
        let parent = expected.parent.filter(|it| world.get_entity(*it).is_ok());
        if parent.is_some() && world.get(entity).map(ChildOf::parent) != parent {
            reparent(world, entity, parent);
        }
    }
    *world.resource_mut() = all;
    !world.resource::<Staging>().changes.is_empty()
}
