//! How an unsaved parent is found again: by a route down from an entity that can be.

use crate::baseline::Baselines;
use crate::{Link, Saved};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use savegame::SaveGame;
use savegame::world::ActorId;

/// The routes to an entity, the most reliable first.
#[derive(SaveGame, Clone, Default)]
#[save(name = "BevyAddress")]
pub(crate) struct Address(Vec<Route>);

#[derive(SaveGame, Clone, PartialEq, Eq, Hash)]
#[save(name = "BevyRoute")]
struct Route {
    start: Start,
    steps: Vec<Step>,
}

#[derive(SaveGame, Clone, PartialEq, Eq, Hash)]
#[save(name = "BevyStart")]
enum Start {
    Saved(#[save(with = Link)] Option<Entity>),
    /// The ancestor that a placed entity was built under, 0 being its parent.
    BuiltAbove {
        placed: u64,
        height: u32,
    },
    /// The only entity with this name and no parent.
    Root(String),
}

/// An unsaved child, by its name and its number among the unsaved children with that name or none.
#[derive(SaveGame, Clone, PartialEq, Eq, Hash)]
#[save(name = "BevyStep")]
struct Step {
    name: Option<String>,
    number: u32,
}

impl Start {
    fn built_above(id: ActorId, height: u32) -> Self {
        let placed = id.to_bits();
        Self::BuiltAbove { placed, height }
    }
}

impl Address {
    pub fn saved_ancestor(&self) -> Option<Entity> {
        self.0.iter().find_map(|route| match route.start {
            Start::Saved(ancestor) => ancestor,
            _ => None,
        })
    }

    /// Whether looking for it may go through all named entities.
    pub fn is_by_name(&self) -> bool {
        self.0.iter().any(|it| matches!(it.start, Start::Root(_)))
    }
}

fn name_of(world: &World, entity: Entity) -> Option<&str> {
    world.get(entity).map(Name::as_str)
}

fn unsaved_children(world: &World, parent: Entity) -> impl Iterator<Item = Entity> {
    let children = world.get::<Children>(parent).into_iter().flatten().copied();
    children.filter(|it| world.get::<Saved>(*it).is_none())
}

/// An entity and its ancestors, up to the first saved one.
pub(crate) fn unsaved_line(world: &World, first: Option<Entity>) -> impl Iterator<Item = Entity> {
    let line = std::iter::successors(first, |it| world.get(*it).map(ChildOf::parent));
    line.take_while(|it| world.get::<Saved>(*it).is_none())
}

/// The step from a parent to each of its unsaved children.
fn steps_from(world: &World, parent: Entity) -> impl Iterator<Item = (Entity, Step)> {
    let mut counts = HashMap::<_, u32>::new();
    unsaved_children(world, parent).map(move |child| {
        let name = name_of(world, child);
        let count = counts.entry(name).or_default();
        let (name, number) = (name.map(str::to_owned), *count);
        *count += 1;
        (child, Step { name, number })
    })
}

/// Works out addresses. It goes through each list of children once.
#[derive(Default)]
pub(crate) struct Surveyor(EntityHashMap<Step>);

impl Surveyor {
    pub fn of(&mut self, world: &World, parent: Entity, child: Entity) -> Address {
        let line = Vec::from_iter(unsaved_line(world, Some(parent)));
        let (top, baselines) = (
            *line.last().unwrap_or(&parent),
            world.resource::<Baselines>(),
        );
        // Each start comes with the number of entities in `line` that are below it.
        let ancestor = world.get(top).map(ChildOf::parent);
        let from_ancestor = ancestor.map(|it| (Start::Saved(Some(it)), line.len()));
        // A child that is still where it was built is wherever a patch builds it.
        let id = (world.get(child).map(Saved::id))
            .filter(|id| baselines.built_above(*id, 0) == Some(parent));
        let as_built = id.map(|id| (Start::built_above(id, 0), 0));
        let beside_another = || {
            line.iter().enumerate().find_map(|(below, it)| {
                let (id, height) = baselines.witness(*it)?;
                Some((Start::built_above(id, height), below))
            })
        };
        let root = name_of(world, top).filter(|_| ancestor.is_none());
        let from_root = root.map(|it| (Start::Root(it.to_owned()), line.len() - 1));
        let starts = [from_ancestor, as_built.or_else(beside_another), from_root];
        let route = |(start, below): (Start, usize)| {
            let steps = line[..below]
                .iter()
                .rev()
                .map(|it| self.step_to(world, *it));
            let steps = steps.collect::<Option<_>>()?;
            Some(Route { start, steps })
        };
        Address(starts.into_iter().flatten().filter_map(route).collect())
    }

    fn step_to(&mut self, world: &World, entity: Entity) -> Option<Step> {
        if !self.0.contains_key(&entity) {
            self.0
                .extend(steps_from(world, world.get::<ChildOf>(entity)?.parent()));
        }
        self.0.get(&entity).cloned()
    }
}

/// Finds the entities at addresses. It goes through each list of children once, so it has to be
/// made anew once the game has run.
#[derive(Resource, Default)]
pub(crate) struct Finder {
    children: EntityHashMap<HashMap<Step, Entity>>,
    /// `None` is for a name that several have.
    roots: Option<HashMap<String, Option<Entity>>>,
}

impl Finder {
    pub fn find(world: &mut World, address: &Address) -> Option<Entity> {
        let mut finder = std::mem::take(&mut *world.resource_mut::<Self>());
        let found = address.0.iter().find_map(|it| finder.follow(world, it));
        *world.resource_mut() = finder;
        found
    }

    fn follow(&mut self, world: &mut World, route: &Route) -> Option<Entity> {
        let start = match &route.start {
            Start::Saved(ancestor) => *ancestor,
            Start::BuiltAbove { placed, height } => {
                (world.resource::<Baselines>()).built_above(ActorId::from_bits(*placed)?, *height)
            }
            Start::Root(name) => *self.roots.get_or_insert_with(|| roots(world)).get(name)?,
        };
        let found = route.steps.iter().try_fold(start?, |parent, step| {
            let list = || steps_from(world, parent).map(|it| (it.1, it.0)).collect();
            self.children
                .entry(parent)
                .or_insert_with(list)
                .get(step)
                .copied()
        });
        found.filter(|it| world.get_entity(*it).is_ok())
    }
}

fn roots(world: &mut World) -> HashMap<String, Option<Entity>> {
    let mut query = world.query_filtered::<(Entity, &Name), (Without<ChildOf>, Without<Saved>)>();
    let mut roots = HashMap::new();
    for (entity, name) in query.iter(world) {
        let entry = roots.entry(name.to_string());
        entry.and_modify(|it| *it = None).or_insert(Some(entity));
    }
    roots
}
