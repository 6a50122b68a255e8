//! What each placed entity was built with, for a load that has no word on some of it.

use crate::address::unsaved_line;
use crate::column::{Column, Columns, Memento, Values, components_of, find};
use crate::delivery::{is_required, reparent};
use crate::entities::marker;
use crate::newcomers::Newcomers;
use crate::staging::Staging;
use crate::{Saved, SavedEntities};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use savegame::world::ActorId;

#[derive(Resource, Default)]
pub(crate) struct Baselines {
    by_id: HashMap<ActorId, Baseline>,
    /// For an unsaved entity, a placed one that was built under it, and how far below.
    witnesses: EntityHashMap<(ActorId, u32)>,
}

#[derive(Default)]
struct Baseline {
    values: Values,
    parent: Option<Entity>,
    /// From its parent upwards.
    unsaved_ancestors: Vec<Entity>,
    /// The ids of the saved entities that it refers to, since a load may spawn those anew.
    ids: Vec<(Entity, ActorId)>,
}

impl Baseline {
    fn current(&self, world: &World, entity: Entity) -> Entity {
        let id = self.ids.iter().find(|it| it.0 == entity);
        id.and_then(|it| world.resource::<SavedEntities>().get(it.1))
            .unwrap_or(entity)
    }

    fn value(&self, world: &World, id: ComponentId) -> Option<Memento> {
        let mut value = find(&self.values, id)?.clone();
        value
            .keys_mut()
            .iter_mut()
            .for_each(|it| *it = self.current(world, *it));
        Some(value)
    }
}

impl Baselines {
    pub fn built_above(&self, id: ActorId, height: u32) -> Option<Entity> {
        self.by_id
            .get(&id)?
            .unsaved_ancestors
            .get(height as usize)
            .copied()
    }

    pub fn has_parents(&self) -> bool {
        self.by_id.values().any(|it| it.parent.is_some())
    }

    pub fn witness(&self, ancestor: Entity) -> Option<(ActorId, u32)> {
        let witness = self.witnesses.get(&ancestor).copied();
        witness.filter(|(id, height)| self.built_above(*id, *height) == Some(ancestor))
    }

    /// A spawned entity's id never comes back but by a load, which notes its baseline anew.
    pub fn note_gone(&mut self, id: ActorId) {
        if !id.is_placed() {
            self.by_id.remove(&id);
        }
    }
}

fn baseline_of(world: &World, entity: Entity) -> Option<&Baseline> {
    world
        .resource::<Baselines>()
        .by_id
        .get(&marker(world, entity)?.id())
}

pub(crate) fn built_value(world: &World, id: ActorId, component: ComponentId) -> Option<Memento> {
    let baseline = world.resource::<Baselines>().by_id.get(&id)?;
    baseline.value(world, component)
}

/// Notes a placed entity that the game has just built.
pub(crate) fn note_built(world: &mut World, entity: Entity, id: ActorId) {
    let mut values = world.resource::<Columns>().mementos(world, entity);
    let parent = world.get(entity).map(ChildOf::parent);
    let keys = values
        .iter_mut()
        .flat_map(|it| it.1.keys_mut())
        .map(|it| *it);
    let id_of = |key| Some((key, world.get::<Saved>(key)?.id()));
    let ids = keys.chain(parent).filter_map(id_of).collect();
    let unsaved_ancestors = Vec::from_iter(unsaved_line(world, parent));
    let mut baselines = world.resource_mut::<Baselines>();
    (baselines.witnesses).extend(
        unsaved_ancestors
            .iter()
            .zip(0..)
            .map(|(it, height)| (*it, (id, height))),
    );
    baselines.by_id.insert(
        id,
        Baseline {
            values,
            parent,
            unsaved_ancestors,
            ids,
        },
    );
}

/// Notes what requirements and observers gave an entity that a load spawned, where the save had no word.
pub(crate) fn note_given(world: &mut World, entity: Entity, components: &[ComponentId]) {
    let columns = world.resource::<Columns>();
    let value = |id: &ComponentId| Some((*id, (columns.get(*id)?.memento)(world, entity)?));
    let values = Vec::from_iter(components.iter().filter_map(value));
    if let Some(id) = world
        .get(entity)
        .map(Saved::id)
        .filter(|_| !values.is_empty())
    {
        let mut baselines = world.resource_mut::<Baselines>();
        baselines.by_id.entry(id).or_default().values.extend(values);
    }
}

/// For a component that is registered late, today's values are the earliest that are known.
pub(crate) fn add_column(world: &mut World, column: &Column) {
    let mut by_id = std::mem::take(&mut world.resource_mut::<Baselines>().by_id);
    for (id, baseline) in &mut by_id {
        let entity = world.resource::<SavedEntities>().get(*id);
        let value = entity.and_then(|it| (column.memento)(world, it));
        baseline.values.extend(value.map(|it| (column.id, it)));
    }
    world.resource_mut::<Baselines>().by_id = by_id;
}

pub(crate) fn forget(world: &mut World, entities: &[Entity]) {
    let ids = Vec::from_iter(
        entities
            .iter()
            .filter_map(|it| marker(world, *it).map(Saved::id)),
    );
    let Baselines { by_id, witnesses } = world.resource_mut::<Baselines>().into_inner();
    ids.iter().for_each(|id| _ = by_id.remove(id));
    witnesses.retain(|_, (id, _)| by_id.contains_key(id));
}

/// Stages a component as it was built, and tells whether it was.
fn stage_built(world: &mut World, entity: Entity, id: ComponentId) -> bool {
    let (value, columns) = (
        baseline_of(world, entity).and_then(|it| it.value(world, id)),
        Columns::of(world),
    );
    let Some((value, column)) = value.zip(columns.get(id)) else {
        return false;
    };
    match (column.memento)(world, entity).filter(|it| *it == value) {
        Some(same) => Staging::change(world, entity).expect(id, Some(same)),
        None => (column.stage)(world, entity, &value),
    }
    true
}

/// Stages what a launch would give an entity for a component that the save has no word on.
pub(crate) fn start_afresh(world: &mut World, entity: Entity, id: ComponentId) {
    if !stage_built(world, entity, id) {
        let is_newcomer = world.resource::<Newcomers>().contains(entity);
        let change = Staging::change(world, entity);
        match is_newcomer {
            true => change.free.push(id),
            false => change.absent.push(id),
        }
    }
}

/// A required component that the save lacks is as it was built, rather than its default.
pub(crate) fn keep_required(world: &mut World, entity: Entity) {
    let absent = Staging::change(world, entity).absent.clone();
    for id in &absent {
        let staying = components_of(world, entity)
            .iter()
            .filter(|it| !absent.contains(it));
        if is_required(world, *id, staying.copied()) && stage_built(world, entity, *id) {
            Staging::change(world, entity).absent.retain(|it| it != id);
        }
    }
}

/// Stages all of an entity as it was built, for a save that does not know it.
pub(crate) fn reset(world: &mut World, entity: Entity) {
    let Some(baseline) = baseline_of(world, entity) else {
        return;
    };
    let parent = baseline.parent.map(|it| baseline.current(world, it));
    reparent(world, entity, parent);
    for column in Columns::of(world).iter() {
        start_afresh(world, entity, column.id);
    }
}
