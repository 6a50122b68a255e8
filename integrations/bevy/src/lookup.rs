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
pub struct SavedEntities(HashMap<ActorId, SmallVec<[Entity; 1]>>);

impl SavedEntities {
    /// The entity, unless it is destroyed or its level is not loaded.
    pub fn get(&self, target: impl Into<Ref>) -> Option<Entity> {
        self.all(target.into().id()?).first().copied()
    }

    /// Oldest first. An id has two entities while a level that is built again has its own copy.
    pub(crate) fn all(&self, id: ActorId) -> &[Entity] {
        self.0.get(&id).map_or(&[], |it| it)
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.0.reserve(more);
    }

    pub(crate) fn insert(&mut self, id: ActorId, entity: Entity) {
        self.0.entry(id).or_default().push(entity);
    }

    pub(crate) fn remove(&mut self, id: ActorId, entity: Entity) {
        if let Some(entities) = self.0.get_mut(&id) {
            entities.retain(|it| *it != entity);
            if entities.is_empty() {
                self.0.remove(&id);
            }
        }
    }
}
