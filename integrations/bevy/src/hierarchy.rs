//! Parents, saved or not.

use crate::address::{Address, Finder, Surveyor};
use crate::entities::each_saved;
use crate::order::{Order, Positions};
use crate::record::Record;
use crate::shelf::Shelf;
use crate::staging::Staging;
use crate::{Link, Saved};
use bevy_ecs::prelude::*;
use savegame::SaveGame;
use savegame::world::ActorId;

/// It is the child's record, so that a child in a streamed level finds its parent again.
#[derive(SaveGame, Clone, Copy, Default)]
pub(crate) struct BevyChildOf {
    #[save(with = Link)]
    parent: Option<Entity>,
    /// Among all of the parent's children.
    position: u32,
}

/// The record of a child whose parent is not saved.
#[derive(SaveGame, Clone, Default)]
pub(crate) struct BevyUnsavedParent {
    address: Address,
    position: u32,
}

#[derive(Clone)]
pub(crate) enum Parentage {
    Saved(BevyChildOf),
    Unsaved(BevyUnsavedParent),
    /// This parent, or none, at any position.
    Given(Option<Entity>),
}

impl Parentage {
    /// What a save would say of an entity's parent.
    pub fn of(world: &World, child: Entity, survey: &mut Survey) -> Option<Self> {
        if let Some(shelved) = Shelf::get(world, child).and_then(|it| it.parentage(world, child)) {
            return Some(shelved.clone());
        }
        let parent = world.get::<ChildOf>(child)?.parent();
        let relationship = world.component_id::<ChildOf>()?;
        let position = survey.positions.of(world, relationship, parent, child);
        let position = position.unwrap_or(u32::MAX);
        Some(match world.get::<Saved>(parent) {
            Some(_) => Self::Saved(BevyChildOf {
                parent: Some(parent),
                position,
            }),
            None => {
                let address = survey.addresses.of(world, parent, child);
                Self::Unsaved(BevyUnsavedParent { address, position })
            }
        })
    }

    pub fn saved_ancestor(&self) -> Option<Entity> {
        match self {
            Self::Saved(it) => it.parent,
            Self::Unsaved(it) => it.address.saved_ancestor(),
            Self::Given(parent) => *parent,
        }
    }

    pub fn address(&self) -> Option<&Address> {
        match self {
            Self::Unsaved(it) => Some(&it.address),
            _ => None,
        }
    }

    pub fn position(&self) -> Option<u32> {
        match self {
            Self::Saved(it) => Some(it.position),
            Self::Unsaved(it) => Some(it.position),
            Self::Given(_) => None,
        }
    }
}

/// What has been worked out for one entity, and serves its siblings too.
#[derive(Default)]
pub(crate) struct Survey {
    pub positions: Positions,
    addresses: Surveyor,
}

fn each_parentage(
    world: &World,
    is_saved: bool,
    mut visit: impl FnMut(Entity, ActorId, &Parentage),
) {
    let (mut survey, shelf) = (Survey::default(), world.resource::<Shelf>());
    each_saved::<ChildOf>(world, |child, saved, child_of| {
        let is_wanted = world.get::<Saved>(child_of.parent()).is_some() == is_saved;
        if (is_wanted || shelf.entries.contains_key(&child))
            && let Some(parentage) = Parentage::of(world, child, &mut survey)
        {
            visit(child, saved.id(), &parentage);
        }
    });
    Shelf::each(world, |child, saved, shelved| {
        if let (Some(parentage), None) = (shelved.parentage(world, child), shelved.foster_parent) {
            visit(child, saved.id(), parentage);
        }
    });
}

/// An entity has one of the two records, and the loss of the other says nothing then.
fn stage(world: &mut World, child: Entity, parentage: Option<Parentage>) {
    let change = Staging::change(world, child);
    let known = parentage.or(change.parentage.take());
    change.parentage = Some(known.unwrap_or(Parentage::Given(None)));
}

impl Record for BevyChildOf {
    fn each(world: &World, mut visit: impl FnMut(Entity, ActorId, &Self)) {
        each_parentage(world, true, |child, id, parentage| {
            if let Parentage::Saved(record) = parentage {
                visit(child, id, record);
            }
        });
    }

    fn note(record: Option<Self>, world: &mut World, child: Entity) {
        stage(world, child, record.map(Parentage::Saved));
    }
}

impl Record for BevyUnsavedParent {
    fn each(world: &World, mut visit: impl FnMut(Entity, ActorId, &Self)) {
        each_parentage(world, false, |child, id, parentage| {
            if let Parentage::Unsaved(record) = parentage {
                visit(child, id, record);
            }
        });
    }

    fn note(record: Option<Self>, world: &mut World, child: Entity) {
        stage(world, child, record.map(Parentage::Unsaved));
    }
}

/// The children for which this restore has not found their unsaved parents.
#[derive(Resource, Default)]
pub(crate) struct Displaced(pub Vec<Entity>);

/// The parent that a child gets now. If that is not the one it should have, it waits for that.
pub(crate) fn place(world: &mut World, child: Entity, parentage: Parentage) -> Option<Entity> {
    let exists = |world: &World, entity: &Entity| world.get_entity(*entity).is_ok();
    let ancestor = parentage.saved_ancestor();
    let parent = match parentage.address() {
        Some(address) => Finder::find(world, address),
        None => ancestor.filter(|it| exists(world, it)),
    };
    if let Some(parent) = parent {
        let relationship = world.register_component::<ChildOf>();
        Order::note(world, relationship, parent, child, parentage.position());
        return Some(parent).filter(|_| !is_cycle(world, parent, child));
    }
    let is_away = ancestor.is_some_and(|it| !exists(world, &it));
    let foster_parent = match &parentage {
        Parentage::Saved(_) | Parentage::Unsaved(_) if is_away => None,
        Parentage::Unsaved(_) => {
            world.resource_mut::<Displaced>().0.push(child);
            let current = world.get(child).map(ChildOf::parent);
            let unsaved = current.filter(|it| world.get::<Saved>(*it).is_none());
            ancestor
                .or(unsaved)
                .filter(|it| !is_cycle(world, *it, child))
        }
        _ => return None,
    };
    let shelved = Shelf::entry(world, child);
    (shelved.parentage, shelved.foster_parent) = (Some(parentage), foster_parent);
    foster_parent
}

/// Only an edited file has a cycle, and Bevy's own walks would never end.
fn is_cycle(world: &World, parent: Entity, child: Entity) -> bool {
    let mut ancestors =
        std::iter::successors(Some(parent), |it| world.get(*it).map(ChildOf::parent));
    parent == child || world.get::<Children>(child).is_some() && ancestors.any(|it| it == child)
}
