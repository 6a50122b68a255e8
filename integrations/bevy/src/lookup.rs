//! From stable ids to entities.

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use savegame::world::{ActorId, Ref};
use smallvec::SmallVec;

/// Finds the entity that a [`Ref`] or an [`ActorId`] stands for.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use savegame::{SaveGame, world::Ref};
/// # use savegame_bevy::prelude::*;
/// #[derive(Component, SaveGame)]
/// struct Quest { giver: Ref }
///
/// fn hand_in(quest: Single<&Quest>, entities: Res<SavedEntities>, mut commands: Commands) {
///     if let Some(giver) = entities.get(quest.giver) {
///         commands.entity(giver).insert(Name::new("Grateful mayor"));
///     }
/// }
/// ```
#[derive(Resource, Debug, Default)]
pub struct SavedEntities {
    by_id: HashMap<ActorId, SmallVec<[Entity; 1]>>,
    /// While it is there, new entities are only listed. One tight loop then hides the cache misses.
    deferred: Option<Vec<(ActorId, Entity)>>,
}

impl SavedEntities {
    /// The entity, unless it is destroyed or its level is not loaded.
    pub fn get(&self, target: impl Into<Ref>) -> Option<Entity> {
        self.all(target.into().id()?).first().copied()
    }

    /// Oldest first. An id has two entities while a level that is built again has its own copy.
    pub(crate) fn all(&self, id: ActorId) -> &[Entity] {
        self.by_id.get(&id).map_or(&[], |it| it)
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.by_id.reserve(more);
    }

    pub(crate) fn insert(&mut self, id: ActorId, entity: Entity) {
        match &mut self.deferred {
            Some(deferred) => deferred.push((id, entity)),
            None => self.by_id.entry(id).or_default().push(entity),
        }
    }

    /// Runs `work`, which may add saved entities, and neither looks for any nor removes any.
    pub(crate) fn add_in_bulk(world: &mut World, work: impl FnOnce(&mut World)) {
        world.resource_mut::<Self>().deferred = Some(Vec::new());
        work(world);
        let this = world.resource_mut::<Self>().into_inner();
        for (id, entity) in this.deferred.take().unwrap_or_default() {
            this.by_id.entry(id).or_default().push(entity);
        }
    }

    pub(crate) fn remove(&mut self, id: ActorId, entity: Entity) {
        if let Some(entities) = self.by_id.get_mut(&id) {
            entities.retain(|it| *it != entity);
            if entities.is_empty() {
                self.by_id.remove(&id);
            }
        }
    }
}
