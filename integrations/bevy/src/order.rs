//! The order of a parent's children, and of the sources of any other relationship.

use crate::chore::Chore;
use crate::column::{Columns, components_of};
use crate::entities::each_saved;
use crate::record::Record;
use crate::removal::without_offspring;
use crate::shelf::Shelf;
use crate::staging::Staging;
use crate::{Saved, raw};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};
use savegame::SaveGame;
use savegame::world::ActorId;

/// A relationship, and one of its targets.
type List = (ComponentId, Entity);

fn sources(world: &World, (relationship, target): List) -> Vec<Entity> {
    let accessor = raw::accessor(world, relationship);
    accessor.map_or(Vec::new(), |it| {
        raw::sources_of(world, target, it.counterpart_id())
    })
}

/// The positions in each list, as they were when it was first asked for.
#[derive(Default)]
pub(crate) struct Positions(HashMap<List, EntityHashMap<u32>>);

impl Positions {
    pub fn of(
        &mut self,
        world: &World,
        relationship: ComponentId,
        target: Entity,
        source: Entity,
    ) -> Option<u32> {
        let list = (relationship, target);
        let positions = || sources(world, list).into_iter().zip(0..).collect();
        self.0
            .entry(list)
            .or_insert_with(positions)
            .get(&source)
            .copied()
    }

    /// The position of an entity's relationship, be that live or on the shelf.
    pub fn of_source(
        &mut self,
        world: &World,
        relationship: ComponentId,
        source: Entity,
    ) -> Option<u32> {
        match raw::target_of(world, source, relationship) {
            Some(target) => self.of(world, relationship, target, source),
            None => {
                crate::column::find(&Shelf::get(world, source)?.positions, relationship).copied()
            }
        }
    }
}

/// For each saved relationship of an entity, its name and the place among its target's sources.
#[derive(SaveGame, Default)]
pub(crate) struct BevyPositions(Vec<(String, u32)>);

impl Record for BevyPositions {
    fn each(world: &World, mut visit: impl FnMut(Entity, ActorId, &Self)) {
        let relationships = Vec::from_iter(world.resource::<Columns>().relationships());
        if relationships.is_empty() {
            return;
        }
        let (mut positions, shelf) = (Positions::default(), world.resource::<Shelf>());
        let mut show = |entity, saved: &Saved| {
            let (present, is_shelved) = (
                components_of(world, entity),
                shelf.entries.contains_key(&entity),
            );
            let held = relationships
                .iter()
                .filter(|it| is_shelved || present.contains(&it.id));
            let record = Vec::from_iter(held.filter_map(|it| {
                let position = positions.of_source(world, it.id, entity)?;
                Some((it.name.as_str().to_owned(), position))
            }));
            if !record.is_empty() {
                visit(entity, saved.id(), &Self(record));
            }
        };
        each_saved::<Saved>(world, |entity, saved, _| show(entity, saved));
        for (entity, cleared) in shelf.cleared().filter(|it| shelf.is_listed(it.0)) {
            show(entity, &cleared.saved);
        }
    }

    fn note(record: Option<Self>, world: &mut World, entity: Entity) {
        let columns = world.resource::<Columns>();
        let positions = record
            .unwrap_or_default()
            .0
            .into_iter()
            .filter_map(|(name, position)| {
                let column = (columns.relationships().find(|it| it.name.as_str() == name))
                    .or_else(|| columns.relationships().find(|it| it.name.was(&name)));
                Some((column?.id, position))
            });
        let positions = positions.collect();
        Staging::change(world, entity).positions = positions;
    }
}

/// The saved positions of the sources that have been restored.
///
/// They outlast a load while the game streams in that save's levels, whose entities go in between.
#[derive(Resource, Default)]
pub(crate) struct Order {
    restored: HashMap<List, EntityHashMap<u32>>,
    changed: HashSet<List>,
    /// The streamed levels of the last load that have yet to come.
    pub resuming: Vec<String>,
}

impl Order {
    /// Starts over, for a load or because a level leaves.
    pub fn forget(&mut self) {
        *self = Self::default();
    }

    pub fn enter(&mut self, level: &str) {
        match self.resuming.iter().position(|it| it == level) {
            Some(index) => drop(self.resuming.swap_remove(index)),
            None => self.forget(),
        }
    }

    pub fn note(
        world: &mut World,
        relationship: ComponentId,
        target: Entity,
        source: Entity,
        position: Option<u32>,
    ) {
        let (order, list) = (
            world.resource_mut::<Self>().into_inner(),
            (relationship, target),
        );
        order.changed.insert(list);
        (order.restored.entry(list).or_default()).extend(position.map(|it| (source, it)));
    }

    pub fn sorting(world: &mut World) -> Chore {
        let changed = std::mem::take(&mut world.resource_mut::<Self>().changed);
        Chore::for_each(changed, |world, list| {
            without_offspring(world, |world| Self::sort(world, list))
        })
    }

    fn sort(world: &mut World, list: List) {
        let current = sources(world, list);
        let wanted = merged(world, &current, &world.resource::<Self>().restored[&list]);
        if Some(list.0) == world.component_id::<ChildOf>() {
            let places = EntityHashMap::from_iter(wanted.iter().copied().zip(0_u32..));
            if let Some(mut children) = world
                .get_mut::<Children>(list.1)
                .filter(|_| wanted != current)
            {
                children.sort_by_cached_key(|child| places.get(child).copied());
            }
            return;
        }
        // Bevy has no untyped way to sort a list, but a source that is inserted again goes to its end.
        let mut rest = current.iter();
        let in_order = wanted
            .iter()
            .take_while(|it| rest.any(|other| other == *it))
            .count();
        for source in &wanted[in_order..] {
            _ = world.modify_component_by_id(*source, list.0, |_| {});
        }
    }
}

/// The restored sources get their positions, and the others fill the gaps in order.
fn merged(world: &World, current: &[Entity], positions: &EntityHashMap<u32>) -> Vec<Entity> {
    // Levels that left at different times may have one position twice, and ids decide alike in every run.
    let key = |it: &Entity| Some((*positions.get(it)?, world.get(*it).map(Saved::id), *it));
    let mut restored = Vec::from_iter(current.iter().filter_map(key));
    restored.sort_unstable();
    let mut others = current
        .iter()
        .copied()
        .filter(|it| !positions.contains_key(it));
    let mut all = Vec::with_capacity(current.len());
    for (position, _, source) in restored {
        let gap = (position as usize).saturating_sub(all.len());
        all.extend(others.by_ref().take(gap).chain([source]));
    }
    all.extend(others);
    all
}
