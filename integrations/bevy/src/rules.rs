//! Rules that say which entities are saved.
//!
//! They act through observers, since the plugin learns much from when an entity gets its `Saved`.

use crate::arrivals::Arrivals;
use crate::restore::Progress;
use crate::version::on;
use crate::{SaveApp, Saved, SavedWorld};
use bevy_app::App;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use savegame::FromSave;
use savegame::world::{ActorId, Home};
use std::any::type_name;

/// Saves all entities with a component, but for those with certain others. Give it to
/// [`save_entities`](SaveApp::save_entities).
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use savegame_bevy::prelude::*;
/// # #[derive(Component, savegame::SaveGame)] struct Monster;
/// # #[derive(Component)] struct Summoned;
/// # let mut app = bevy_app::App::new();
/// app.save_entities(SaveRule::all_with::<Monster>().except::<Summoned>());
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SaveRule {
    with: fn(&mut App) -> Term,
    exceptions: Vec<fn(&mut App) -> Term>,
}

impl SaveRule {
    /// Each entity that gets a `C` also gets [`Saved::spawned`], unless it has a `Saved`. That stays
    /// if it loses the `C`. The rule also registers `C`.
    pub fn all_with<C: Component + FromSave>() -> Self {
        Self {
            with: |app| watch::<C>(app.save_component::<C>()),
            exceptions: Vec::new(),
        }
    }

    /// One that has a `C` too is not saved, unless it is placed or another rule takes it.
    pub fn except<C: Component>(mut self) -> Self {
        self.exceptions.push(watch::<C>);
        self
    }

    pub(crate) fn add_to(self, app: &mut App) {
        let rule = Rule {
            with: (self.with)(app),
            exceptions: self.exceptions.iter().map(|it| it(app)).collect(),
        };
        let world = app.world_mut();
        let archetypes = world.archetypes().iter();
        let matching = archetypes.filter(|it| it.contains(rule.with.id));
        let earlier = Vec::from_iter(matching.flat_map(|it| it.entities()).map(|it| it.id()));
        world.resource_mut::<Rules>().all.push(rule);
        earlier.into_iter().for_each(|it| apply(world, it));
    }
}

/// A component that a rule names.
#[derive(Clone, Copy, Debug)]
struct Term {
    id: ComponentId,
    name: &'static str,
}

struct Rule {
    with: Term,
    exceptions: Vec<Term>,
}

#[derive(Resource, Default)]
pub(crate) struct Rules {
    all: Vec<Rule>,
    /// The entities that have met an exception during a restore, which must not lose them.
    postponed: Vec<Entity>,
    /// The homes and the ids that the exceptions had, which they get back when they are saved again.
    former_homes: EntityHashMap<Home>,
    former_ids: EntityHashMap<ActorId>,
}

/// Says that a load may have given the exceptions' ids to other entities.
pub(crate) fn forget_ids(world: &mut World) {
    world.resource_mut::<Rules>().former_ids.clear();
}

/// What the rules say of an entity, with the names of the components that decide it.
#[derive(Clone, Copy)]
pub(crate) enum Ruling {
    Silent,
    Saves(&'static str),
    Excepts(&'static str, &'static str),
}

pub(crate) fn ruling(world: &World, entity: Entity) -> Ruling {
    let has = |it: &Term| (world.get_entity(entity)).is_ok_and(|entity| entity.contains_id(it.id));
    let mut ruling = Ruling::Silent;
    for rule in (world.resource::<Rules>().all.iter()).filter(|it| has(&it.with)) {
        match rule.exceptions.iter().find(|it| has(it)) {
            Some(exception) => ruling = Ruling::Excepts(rule.with.name, exception.name),
            None => return Ruling::Saves(rule.with.name),
        }
    }
    ruling
}

fn watch<C: Component>(app: &mut App) -> Term {
    app.add_observer(|added: on!(Add, C), mut world: DeferredWorld| {
        let entity = added.entity;
        if !is_obeyed(&world, entity) {
            (world.commands()).queue(move |world: &mut World| apply(world, entity));
        }
    });
    // The component is still there, so the ruling has to wait.
    app.add_observer(|removed: on!(Remove, C), mut commands: Commands| {
        let entity = removed.entity;
        commands.queue(move |world: &mut World| apply(world, entity));
    });
    Term {
        id: app.world_mut().register_component::<C>(),
        name: type_name::<C>(),
    }
}

fn is_obeyed(world: &World, entity: Entity) -> bool {
    match (ruling(world, entity), world.get::<Saved>(entity)) {
        (Ruling::Saves(_), None) => false,
        (Ruling::Excepts(..), Some(saved)) => saved.id().is_placed(),
        _ => true,
    }
}

fn apply(world: &mut World, entity: Entity) {
    if matches!(ruling(world, entity), Ruling::Silent) {
        take_former(world, entity);
    }
    if is_obeyed(world, entity) {
        return;
    }
    let is_restoring = world.resource::<Arrivals>().offspring.is_some()
        || (world.get_resource::<Progress>()).is_some_and(|it| it.is_restoring);
    match (world.get::<Saved>(entity), is_restoring) {
        (None, _) => include(world, entity),
        (Some(_), false) => exclude(world, entity),
        (Some(_), true) => world.resource_mut::<Rules>().postponed.push(entity),
    }
}

fn include(world: &mut World, entity: Entity) {
    let (id, home) = take_former(world, entity);
    let is_loaded =
        |home: &Home| (world.get_resource()).is_some_and(|it: &SavedWorld| it.is_loaded(home));
    let home = home.filter(is_loaded).unwrap_or(Home::Map);
    let saved = id.map_or_else(Saved::spawned, Saved::new);
    world.entity_mut(entity).insert(saved.with_home(home));
}

fn exclude(world: &mut World, entity: Entity) {
    if let Some((id, home)) = world
        .get::<Saved>(entity)
        .map(|it| (it.id(), it.home.clone()))
    {
        let mut rules = world.resource_mut::<Rules>();
        rules.former_ids.insert(entity, id);
        rules.former_homes.insert(entity, home);
        world.entity_mut(entity).remove::<Saved>();
    }
}

fn take_former(world: &mut World, entity: Entity) -> (Option<ActorId>, Option<Home>) {
    let mut rules = world.resource_mut::<Rules>();
    (
        rules.former_ids.remove(&entity),
        rules.former_homes.remove(&entity),
    )
}

pub(crate) fn catch_up(world: &mut World) {
    for entity in std::mem::take(&mut world.resource_mut::<Rules>().postponed) {
        apply(world, entity);
    }
}
