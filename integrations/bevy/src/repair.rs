//! Undoes what hooks and observers did to saved values while a restore delivered them.

use crate::chore::Chore;
use crate::column::{Columns, Values, components_of, find, put};
use crate::delivery::{self, Hooks, is_required, reparent};
use crate::staging::{Change, Staging};
use crate::{Saved, baseline};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;

/// What the save says of each entity that this restore has delivered.
#[derive(Resource, Default)]
pub(crate) struct Expectations(EntityIndexMap<Expectation>);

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
pub(crate) fn repair() -> Chore {
    Chore::in_turn([
        delivery::of_all(Hooks::Run),
        rounds(&[Hooks::Run, Hooks::Run, Hooks::Skip]),
        Chore::planned(|world| {
            let Expectations(all) = std::mem::take(&mut *world.resource_mut());
            Chore::for_each(all, |world, (entity, it)| {
                if it.is_newcomer && !it.free.is_empty() {
                    baseline::note_given(world, entity, &it.free);
                }
            })
        }),
    ])
}

/// One round for each of `hooks`, until one finds nothing to repair.
fn rounds(hooks: &'static [Hooks]) -> Chore {
    let [first, rest @ ..] = hooks else {
        return Chore::default();
    };
    let search = Chore::planned(|world| {
        let (count, columns) = (world.resource::<Expectations>().0.len(), Columns::of(world));
        Chore::for_each(0..count, move |world, index| {
            stage_repairs(world, index, &columns)
        })
    });
    let repairs = Chore::planned(
        |world| match world.resource::<Staging>().changes.is_empty() {
            true => Chore::default(),
            false => Chore::in_turn([delivery::of_all(*first), rounds(rest)]),
        },
    );
    Chore::in_turn([search, repairs])
}

fn stage_repairs(world: &mut World, index: usize, columns: &Columns) {
    let found = world.resource::<Expectations>().0.get_index(index);
    let Some((&entity, expected)) = found.filter(|it| world.get::<Saved>(*it.0).is_some()) else {
        return;
    };
    let changed = Vec::from_iter(expected.values.iter().filter_map(|(id, value)| {
        let column = columns.get(*id)?;
        (!(column.is_as)(world, entity, value)).then(|| (column, value.clone()))
    }));
    let present = components_of(world, entity);
    let is_extra = |id: &ComponentId| {
        find(&expected.values, *id).is_none()
            && columns.get(*id).is_some()
            && !expected.free.contains(id)
    };
    let extras = Vec::from_iter(present.iter().copied().filter(is_extra));
    let staying = present.iter().copied().filter(|it| !extras.contains(it));
    let is_needless = |id: &ComponentId| !is_required(world, *id, staying.clone());
    let needless = Vec::from_iter(extras.iter().copied().filter(is_needless));
    let parent = expected.parent.filter(|it| world.get_entity(*it).is_ok());
    for (column, value) in changed {
        (column.stage)(world, entity, &value);
    }
    for id in needless {
        Staging::change(world, entity).absent.push(id);
    }
    if parent.is_some() && world.get(entity).map(ChildOf::parent) != parent {
        reparent(world, entity, parent);
    }
}
