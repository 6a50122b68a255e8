//! What a restore has found for each entity. Nothing of it runs a hook until it is delivered.

use crate::Saved;
use crate::column::{Memento, Values, put};
use crate::hierarchy::Parentage;
use crate::raw::Part;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use savegame::world::Home;
use std::collections::VecDeque;

#[derive(Default)]
pub(crate) struct Change {
    /// Whether the change is all that the save has, and not just a renewed link or a repair.
    pub is_whole: bool,
    /// The marker of an entity that the restore has spawned. That has no components yet.
    pub newcomer: Option<Saved>,
    /// What each component is afterwards.
    pub values: Values,
    /// The components on which the save has no word.
    pub free: Vec<ComponentId>,
    pub new: Vec<(ComponentId, Part)>,
    /// The components that have their values, and whose hooks have yet to run.
    pub written: Vec<ComponentId>,
    /// The components that have yet to get their values.
    pub due: Vec<ComponentId>,
    pub absent: Vec<ComponentId>,
    /// Where each relationship points.
    pub targets: Vec<(ComponentId, Entity)>,
    /// For each relationship, the place among its target's sources.
    pub positions: Vec<(ComponentId, u32)>,
    pub parentage: Option<Parentage>,
    pub home: Option<Home>,
}

impl Change {
    /// A value that cannot be saved has no memento, and so cannot be checked later.
    pub fn expect(&mut self, id: ComponentId, memento: Option<Memento>) {
        match memento {
            Some(memento) => put(&mut self.values, id, memento),
            None => self.free.push(id),
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Staging {
    /// A change is boxed because it is large, and the map moves its entries each time it grows.
    pub changes: EntityHashMap<Box<Change>>,
    /// The entities to deliver, last first.
    pub queue: Vec<Entity>,
    /// The levels that entities were last listed in, where those are not their own homes. The world
    /// layer sets no home for an entity that is listed in the level where the save has it.
    pub owners_levels: EntityHashMap<Home>,
}

impl Staging {
    pub fn change(world: &mut World, entity: Entity) -> &mut Change {
        let staging = world.resource_mut::<Self>().into_inner();
        staging.changes.entry(entity).or_default()
    }

    pub fn newcomer_count(&self) -> usize {
        let changes = self.changes.values();
        changes.filter(|it| it.newcomer.is_some()).count()
    }

    pub fn newcomer(world: &World, entity: Entity) -> Option<&Saved> {
        let change = world.resource::<Self>().changes.get(&entity)?;
        (change.newcomer.as_ref()).filter(|_| world.get_entity(entity).is_ok())
    }

    /// Lines up the changes. An entity comes after its parent, and siblings come in their order. It
    /// also comes after its relationships' targets, unless those form a cycle.
    pub fn line_up(&mut self, order: &[Entity]) {
        let mut waiting = EntityHashMap::<Wait>::default();
        let mut followers = EntityHashMap::<Vec<(Entity, bool)>>::default();
        // `held` are those that wait only for targets.
        let (mut ready, mut held) = (Vec::new(), VecDeque::new());
        for (entity, change) in (order.iter()).filter_map(|it| Some((*it, self.changes.get(it)?))) {
            let parent = change
                .parentage
                .as_ref()
                .and_then(Parentage::saved_ancestor);
            let targets = change.targets.iter().map(|it| (it.1, false));
            let mut wait = Wait::default();
            for (awaited, is_parent) in targets.chain(parent.map(|it| (it, true))) {
                if awaited != entity && self.changes.contains_key(&awaited) {
                    followers
                        .entry(awaited)
                        .or_default()
                        .push((entity, is_parent));
                    wait.count += 1;
                    wait.has_parent |= is_parent;
                }
            }
            if wait.count == 0 {
                ready.push(entity);
            } else {
                held.extend((!wait.has_parent).then_some(entity));
                waiting.insert(entity, wait);
            }
        }
        let mut queue = Vec::with_capacity(order.len());
        loop {
            if ready.is_empty() {
                let mut candidates = std::iter::from_fn(|| held.pop_front());
                let Some(first) = candidates.find(|it| waiting.remove(it).is_some()) else {
                    break;
                };
                ready.push(first);
            }
            ready.sort_by_cached_key(|entity| {
                let change = &self.changes[entity];
                let position = change.positions.first().map(|it| it.1);
                position.or_else(|| change.parentage.as_ref()?.position())
            });
            let start = queue.len();
            queue.append(&mut ready);
            for &(follower, is_parent) in queue[start..]
                .iter()
                .filter_map(|it| followers.get(it))
                .flatten()
            {
                let Some(wait) = waiting.get_mut(&follower) else {
                    continue;
                };
                wait.count -= 1;
                if wait.count == 0 {
                    waiting.remove(&follower);
                    ready.push(follower);
                } else if is_parent {
                    held.push_back(follower);
                }
            }
        }
        // What is left is in a cycle of parents, which only an edited file has.
        queue.extend(order.iter().filter(|it| waiting.contains_key(*it)));
        queue.reverse();
        self.queue = queue;
    }
}

/// What has to be delivered before an entity.
#[derive(Default)]
struct Wait {
    count: usize,
    has_parent: bool,
}
