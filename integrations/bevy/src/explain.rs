//! Why an entity or a component is saved or not.

use crate::assets::with_server;
use crate::column::{Columns, components_of};
use crate::homes::Homes;
use crate::rules::{Ruling, ruling};
use crate::shelf::Shelf;
use crate::{Saved, raw};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipAccessor;
use savegame::world::{ActorId, Home};
use std::any::TypeId;
use std::fmt;

/// Says why an entity and each of its components is saved or not. Print the result, or ask it.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use savegame_bevy::{ComponentStatus, explain, prelude::*};
/// # #[derive(Component, savegame::SaveGame)] struct Health(u32);
/// # #[derive(Component)] struct Mana(u32);
/// # let mut app = bevy_app::App::new();
/// app.save_component::<Health>();
/// let hero = app.world_mut().spawn((Saved::placed("hero"), Health(9), Mana(2))).id();
///
/// let explanation = explain(app.world(), hero);
/// println!("{explanation}");
/// assert_eq!(explanation.component::<Mana>(), Some(ComponentStatus::Unregistered));
/// ```
///
/// # Panics
///
/// If the app has neither the plugin nor a registered type.
pub fn explain(world: &World, entity: Entity) -> Explanation {
    let status = entity_status(world, entity);
    let is_saved = matches!(status, EntityStatus::Saved { .. });
    let line = |id: &ComponentId| {
        let (info, columns) = (
            world.components().get_info(*id)?,
            world.resource::<Columns>(),
        );
        let saved_name = columns.get(*id).map(|it| it.name.as_str().to_owned());
        Some(Line {
            type_id: info.type_id(),
            name: saved_name.unwrap_or_else(|| info.name().shortname().to_string()),
            status: match component_status(world, entity, *id) {
                ComponentStatus::Unregistered => ComponentStatus::Unregistered,
                _ if !is_saved => ComponentStatus::EntityUnsaved,
                status => status,
            },
        })
    };
    let marker = world.component_id::<Saved>();
    let ids = (components_of(world, entity).iter()).filter(|it| Some(**it) != marker);
    let mut components = Vec::from_iter(ids.filter_map(line));
    components.sort_by(|a, b| a.name.cmp(&b.name));
    Explanation {
        entity,
        status,
        components,
    }
}

/// What [`explain`] has found. Its text names unregistered components only with Bevy's feature `debug`.
#[derive(Clone, Debug)]
pub struct Explanation {
    entity: Entity,
    status: EntityStatus,
    components: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    type_id: Option<TypeId>,
    name: String,
    status: ComponentStatus,
}

impl Explanation {
    /// Whether the entity is saved, and why.
    pub fn entity(&self) -> &EntityStatus {
        &self.status
    }

    /// Whether a component is saved, and why. It is `None` if the entity lacks it.
    pub fn component<C: Component>(&self) -> Option<ComponentStatus> {
        let mut lines = self.components.iter();
        Some(
            lines
                .find(|it| it.type_id == Some(TypeId::of::<C>()))?
                .status,
        )
    }
}

/// Whether an entity is saved, and why. Components are named by their Rust paths.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntityStatus {
    /// It has [`Saved`].
    #[non_exhaustive]
    Saved {
        /// Its id.
        id: ActorId,
        /// The level that it is saved with, which may be its owner's.
        level: Home,
        /// The component of a [rule](crate::SaveRule) that takes it.
        rule: Option<&'static str>,
    },
    /// It was despawned with its level, and is still saved.
    Cleared,
    /// It is the exception to a rule.
    #[non_exhaustive]
    Excepted {
        /// The rule's component.
        rule: &'static str,
        /// The component that makes it an exception.
        exception: &'static str,
    },
    /// It lacks [`Saved`].
    Unmarked,
    /// There is no such entity.
    Gone,
}

/// Whether a component is saved, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ComponentStatus {
    /// It is registered, or is `ChildOf`.
    Saved,
    /// It is a relationship's list, which a load makes from the saved sources.
    Rebuilt,
    /// It is registered, and its value would fail a save.
    Unsavable,
    /// It would be saved if its entity were.
    EntityUnsaved,
    /// It is not registered.
    Unregistered,
}

fn entity_status(world: &World, entity: Entity) -> EntityStatus {
    let ruling = ruling(world, entity);
    match (world.get::<Saved>(entity), ruling) {
        (Some(saved), _) => EntityStatus::Saved {
            id: saved.id(),
            level: Homes::new(world).leader(entity, saved).home.clone(),
            rule: match ruling {
                Ruling::Saves(rule) => Some(rule),
                _ => None,
            },
        },
        (None, Ruling::Excepts(rule, exception)) => EntityStatus::Excepted { rule, exception },
        _ if Shelf::is_cleared(world, entity) => EntityStatus::Cleared,
        _ if world.get_entity(entity).is_ok() => EntityStatus::Unmarked,
        _ => EntityStatus::Gone,
    }
}

fn component_status(world: &World, entity: Entity, id: ComponentId) -> ComponentStatus {
    let columns = world.resource::<Columns>();
    let is_saved = |id| columns.get(id).is_some() || world.component_id::<ChildOf>() == Some(id);
    match (columns.get(id), raw::accessor(world, id)) {
        (Some(column), _) => {
            let value = (column.memento)(world, entity);
            match with_server(world, |_| value.as_ref().is_some_and(column.is_loadable)) {
                true => ComponentStatus::Saved,
                false => ComponentStatus::Unsavable,
            }
        }
        (None, Some(RelationshipAccessor::RelationshipTarget { relationship, .. }))
            if is_saved(*relationship) =>
        {
            ComponentStatus::Rebuilt
        }
        _ if is_saved(id) => ComponentStatus::Saved,
        _ => ComponentStatus::Unregistered,
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.entity, self.status)?;
        (self.components.iter()).try_for_each(|it| write!(f, "\n  {} {}", it.name, it.status))
    }
}

impl fmt::Display for EntityStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Saved { id, level, rule } => {
                write!(f, "is saved as {id} ")?;
                match level {
                    Home::Map => f.write_str("with the map")?,
                    Home::Streamed(name) => write!(f, "with the level {name:?}")?,
                    _ => f.write_str("in every map")?,
                }
                match rule {
                    Some(rule) => write!(f, ", by the rule for `{rule}`"),
                    None => f.write_str(", since it has `Saved`"),
                }
            }
            Self::Cleared => f.write_str("was cleared with its level, and is still saved"),
            Self::Excepted { rule, exception } => {
                write!(
                    f,
                    "is not saved: the rule for `{rule}` excepts `{exception}`"
                )
            }
            Self::Unmarked => f.write_str("is not saved: give it `Saved`, or add a `SaveRule`"),
            Self::Gone => f.write_str("does not exist"),
        }
    }
}

impl fmt::Display for ComponentStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Saved => "is saved",
            Self::Rebuilt => "is rebuilt from its saved sources",
            Self::Unsavable => "has a value that fails every save, whose error says why",
            Self::EntityUnsaved => "would be saved if its entity were",
            Self::Unregistered => "is not saved: register it with `save_component`",
        })
    }
}
