//! What a restore has found for each entity. Nothing of it runs a hook until it is delivered.

use crate::chore::Chore;
use crate::column::{Memento, Values, components_of, put};
use crate::hierarchy::Parentage;
use crate::lineup::Lineup;
use crate::raw::{Id, Parcel};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use savegame::world::Home;

/// Adds a component of any type to its entity's parcel.
pub(crate) type Part = Box<dyn FnOnce(&mut World, &mut Parcel) + Send + Sync>;

pub(crate) fn part(component: impl Component) -> Part {
    Box::new(|world, parcel| parcel.add(&Id::of(world), component))
}

/// Most components of a [newcomer](crate::newcomers) wait elsewhere, and many newcomers need none.
#[derive(Default)]
pub(crate) struct Change {
    /// Whether the change is all that the save has, and not just a renewed link or a repair.
    pub is_whole: bool,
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
    pub lineup: Lineup,
    /// What the restore does next, when the world layer gives it time.
    held_back: Option<Chore>,
    /// The levels that entities were last listed in, where those are not their own homes. The world
    /// layer sets no home for an entity that is listed in the level where the save has it.
    pub owners_levels: EntityHashMap<Home>,
}

impl Staging {
    pub fn change(world: &mut World, entity: Entity) -> &mut Change {
        let staging = world.resource_mut::<Self>().into_inner();
        staging.changes.entry(entity).or_default()
    }

    /// [`change`](Self::change) with room for all of a live entity's components.
    pub fn whole_change(world: &mut World, entity: Entity) -> &mut Change {
        let count = components_of(world, entity).len();
        let change = Self::change(world, entity);
        if change.values.is_empty() {
            change.values.reserve_exact(count);
            change.written.reserve_exact(count);
        }
        change
    }

    pub fn hold_back(world: &mut World, chore: Chore) {
        let held_back = &mut world.resource_mut::<Self>().into_inner().held_back;
        *held_back = Some(Chore::in_turn(held_back.take().into_iter().chain([chore])));
    }

    /// Works on at most so many entities, and tells on how many.
    pub fn release(world: &mut World, most: usize) -> usize {
        let Some(mut chore) = world.resource_mut::<Self>().held_back.take() else {
            return 0;
        };
        let done = chore.advance(world, most);
        world.resource_mut::<Self>().held_back = (done == most).then_some(chore);
        done
    }
}
