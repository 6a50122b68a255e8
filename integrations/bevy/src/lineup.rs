//! The order in which changes are delivered.
//!
//! An entity comes after its parent, and siblings come in their order. It also comes after its
//! relationships' targets, unless those form a cycle.

use crate::hierarchy::Parentage;
use crate::staging::Change;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use smallvec::SmallVec;
use std::collections::VecDeque;

/// An entity, and its position among its siblings.
type Entry = (Entity, Option<u32>);

/// Gives its entities once all of them are added.
#[derive(Default)]
pub(crate) struct Lineup {
    /// Those whose turn it is, last first.
    wave: Vec<Entry>,
    /// Those that come after the wave.
    ready: Vec<Entry>,
    waiting: EntityHashMap<Wait>,
    /// For each entity, those that wait for it, and whether as for a parent.
    followers: EntityHashMap<SmallVec<[(Entity, bool); 1]>>,
    /// Those that wait only for targets.
    held: VecDeque<Entity>,
    /// All that have ever waited.
    latecomers: VecDeque<Entity>,
}

struct Wait {
    /// How many entities have to be delivered first.
    count: u32,
    position: Option<u32>,
}

impl Lineup {
    pub fn add(&mut self, entity: Entity, changes: &EntityHashMap<Box<Change>>) {
        let Some(change) = changes.get(&entity) else {
            return;
        };
        let parentage = change.parentage.as_ref();
        let position = (change.positions.first().map(|it| it.1)).or_else(|| parentage?.position());
        let parent = parentage.and_then(Parentage::saved_ancestor);
        let targets = change.targets.iter().map(|it| (it.1, false));
        let (mut count, mut has_parent) = (0, false);
        for (awaited, is_parent) in targets.chain(parent.map(|it| (it, true))) {
            if awaited != entity && changes.contains_key(&awaited) {
                (self.followers.entry(awaited).or_default()).push((entity, is_parent));
                count += 1;
                has_parent |= is_parent;
            }
        }
        if count == 0 {
            return self.ready.push((entity, position));
        }
        self.held.extend((!has_parent).then_some(entity));
        self.latecomers.push_back(entity);
        self.waiting.insert(entity, Wait { count, position });
    }

    /// Takes an entity out of a cycle. One of parents is only in an edited file.
    fn break_cycle(&mut self) -> Option<Entity> {
        let mut candidates = std::iter::from_fn(|| {
            self.held
                .pop_front()
                .or_else(|| self.latecomers.pop_front())
        });
        candidates.find(|it| self.waiting.remove(it).is_some())
    }

    fn release_followers(&mut self, entity: Entity) {
        for (follower, is_parent) in self.followers.remove(&entity).unwrap_or_default() {
            let Some(wait) = self.waiting.get_mut(&follower) else {
                continue;
            };
            wait.count -= 1;
            if wait.count == 0 {
                self.ready.push((follower, wait.position));
                self.waiting.remove(&follower);
            } else if is_parent {
                self.held.push_back(follower);
            }
        }
    }
}

impl Iterator for Lineup {
    type Item = Entity;

    fn next(&mut self) -> Option<Entity> {
        if self.wave.is_empty() {
            self.ready.sort_by_key(|it| it.1);
            self.wave.extend(self.ready.drain(..).rev());
        }
        let entity = (self.wave.pop().map(|it| it.0)).or_else(|| self.break_cycle())?;
        self.release_followers(entity);
        Some(entity)
    }
}
