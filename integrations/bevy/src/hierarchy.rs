//! Parents and the order of children, among saved entities.

use crate::entities::{each_saved, remove};
use crate::{Link, Saved};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use savegame::SaveGame;
use savegame::world::{ActorId, engine};

/// It is the child's record, so that a child in a streamed level finds its parent again.
#[derive(SaveGame, Clone, Copy, Default)]
pub(crate) struct BevyChildOf {
    #[save(with = Link)]
    parent: Option<Entity>,
    /// Among all of the parent's children.
    position: u32,
}

/// What a restore has found. It is applied all at once, so that no frame sees a cycle.
#[derive(Resource, Default)]
pub(crate) struct Rehang(Vec<(Entity, BevyChildOf)>);

/// The place of a restored child whose parent's level is not loaded.
#[derive(Component)]
struct AwaitedParent(BevyChildOf);

pub(crate) struct Hierarchy;

impl engine::Storage<World> for Hierarchy {
    type Value = BevyChildOf;
    type Key = Entity;

    fn each(&self, world: &mut World, mut visit: impl FnMut(Entity, ActorId, &BevyChildOf)) {
        each_saved::<Children>(world, |parent, _, children| {
            for (position, &child) in (0..).zip(children) {
                if let Some(saved) = world.get::<Saved>(child) {
                    let parent = Some(parent);
                    visit(child, saved.id(), &BevyChildOf { parent, position });
                }
            }
        });
        each_saved::<AwaitedParent>(world, |child, saved, place| {
            if world.get::<ChildOf>(child).is_none() {
                visit(child, saved.id(), &place.0);
            }
        });
    }

    fn modify(&self, world: &mut World, child: Entity, change: impl FnOnce(&mut BevyChildOf)) {
        let mut place = BevyChildOf::default();
        change(&mut place);
        engine::Component::insert(self, world, child, place);
    }
}

impl engine::Component<World> for Hierarchy {
    fn insert(&self, world: &mut World, child: Entity, place: BevyChildOf) {
        world
            .get_resource_or_init::<Rehang>()
            .0
            .push((child, place));
    }

    fn remove(&self, world: &mut World, child: Entity) {
        remove::<AwaitedParent>(world, child);
        remove::<ChildOf>(world, child);
    }
}

/// Gives the restored entities their parents, and their order among their siblings.
pub(crate) fn rehang(world: &mut World) {
    let Rehang(places) = world.remove_resource().unwrap_or_default();
    let parent_of = |world: &World, child| world.get(child).map(ChildOf::parent);
    let mut families = EntityHashMap::<Vec<(u32, Entity)>>::default();
    for &(child, place) in &places {
        remove::<AwaitedParent>(world, child);
        if parent_of(world, child) != place.parent {
            remove::<ChildOf>(world, child);
        }
    }
    for (child, place) in places {
        let Some(parent) = place.parent else {
            continue;
        };
        if world.get_entity(parent).is_err() {
            if let Ok(mut child) = world.get_entity_mut(child) {
                child.insert(AwaitedParent(place));
            }
            continue;
        }
        if parent_of(world, child).is_none() {
            // Only an edited file has a cycle, and Bevy's own walks would never end.
            let mut ancestors = std::iter::successors(Some(parent), |it| parent_of(world, *it));
            let has_children = world.get::<Children>(child).is_some();
            if has_children && ancestors.any(|it| it == child) {
                continue;
            }
            if let Ok(mut child) = world.get_entity_mut(child) {
                child.insert(ChildOf(parent));
            }
        }
        families
            .entry(parent)
            .or_default()
            .push((place.position, child));
    }
    for (parent, restored) in families {
        if let Some(mut children) = world.get_mut::<Children>(parent) {
            let order = merged(&children, restored);
            children.sort_by_cached_key(|child| order.get(child).copied());
        }
    }
}

/// The place of each child: the restored ones have theirs, and the others fill the gaps in order.
fn merged(children: &[Entity], mut restored: Vec<(u32, Entity)>) -> EntityHashMap<usize> {
    restored.sort_unstable();
    let mut order: EntityHashMap<usize> = restored.iter().map(|it| (it.1, 0)).collect();
    let others: Vec<_> = (children.iter().filter(|it| !order.contains_key(*it))).collect();
    let (mut others, mut all) = (others.into_iter(), Vec::with_capacity(children.len()));
    for (position, child) in restored {
        let gap = (position as usize).saturating_sub(all.len());
        all.extend(others.by_ref().take(gap).copied().chain([child]));
    }
    order.extend(all.into_iter().chain(others.copied()).zip(0..));
    order
}
