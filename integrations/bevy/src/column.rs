//! The registered components. Each is a column of the save.

use crate::entities::each_saved;
use crate::form::Form;
use crate::newcomers::Newcomers;
use crate::shelf::Shelf;
use crate::staging::{Change, Staging, part};
use crate::{Saved, baseline, raw};
use bevy_ecs::component::ComponentId;
use bevy_ecs::lifecycle::DISCARD;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use savegame::Result;
use savegame::world::engine::SavedName;
use savegame::world::{ActorId, engine};
use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) type Memento = engine::Memento<Entity>;

/// A column of any type.
pub(crate) struct Column {
    pub id: ComponentId,
    pub name: SavedName,
    pub is_relationship: bool,
    /// `None` if the entity lacks the component, or that cannot be saved.
    pub memento: fn(&World, Entity) -> Option<Memento>,
    /// Whether the entity has the component with that value.
    pub is_as: fn(&World, Entity, &Memento) -> bool,
    /// Whether a value would load.
    pub is_loadable: fn(&Memento) -> bool,
    /// Stages a value, whether the entity has the component or not.
    pub stage: fn(&mut World, Entity, &Memento),
    /// Gives the entity a value at once, with hooks, and tells what it has become.
    pub write: fn(&mut World, Entity, &Memento) -> Option<Memento>,
    /// Gives an entity that has the component what that requires, and keeps its value.
    pub fulfil: fn(&mut World, Entity, &Memento),
}

/// A clone shares the columns, so that they can be used while the world changes.
#[derive(Resource, Clone, Default)]
pub(crate) struct Columns {
    all: Arc<Vec<Arc<Column>>>,
    by_id: Arc<HashMap<ComponentId, Arc<Column>>>,
}

impl Columns {
    pub fn of(world: &World) -> Self {
        world.resource::<Self>().clone()
    }

    pub fn get(&self, id: ComponentId) -> Option<&Column> {
        self.by_id.get(&id).map(|it| &**it)
    }

    /// In the order of registration.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Column> {
        self.all.iter().map(|it| &**it)
    }

    /// Whether a component is saved in two forms.
    fn has_twins(&self) -> bool {
        self.by_id.len() < self.all.len()
    }

    pub fn relationships(&self) -> impl Iterator<Item = &Column> {
        self.iter().filter(|it| it.is_relationship)
    }

    /// The columns that an entity has a component of.
    pub fn on<'a>(&'a self, world: &'a World, entity: Entity) -> impl Iterator<Item = &'a Column> {
        components_of(world, entity)
            .iter()
            .filter_map(|id| self.get(*id))
    }

    /// What a save would hold of an entity's components.
    pub fn mementos(&self, world: &World, entity: Entity) -> Values {
        let memento = |it: &Column| Some((it.id, (it.memento)(world, entity)?));
        self.on(world, entity).filter_map(memento).collect()
    }
}

/// Values of an entity, by component.
pub(crate) type Values = Vec<(ComponentId, Memento)>;

pub(crate) fn find<T>(values: &[(ComponentId, T)], id: ComponentId) -> Option<&T> {
    values.iter().find(|it| it.0 == id).map(|it| &it.1)
}

pub(crate) fn put<T>(values: &mut Vec<(ComponentId, T)>, id: ComponentId, value: T) {
    match values.iter_mut().find(|it| it.0 == id) {
        Some(entry) => entry.1 = value,
        None => values.push((id, value)),
    }
}

pub(crate) fn take<T>(values: &mut Vec<(ComponentId, T)>, id: ComponentId) -> Option<T> {
    let index = values.iter().position(|it| it.0 == id)?;
    Some(values.remove(index).1)
}

pub(crate) fn components_of(world: &World, entity: Entity) -> &[ComponentId] {
    let location = world.entities().get_spawned(entity);
    location.map_or(&[], |it| world.archetypes()[it.archetype_id].components())
}

/// A column as the world layer sees it.
pub(crate) struct Storage<F> {
    id: ComponentId,
    form: PhantomData<fn() -> F>,
}

impl<F: Form> Storage<F> {
    pub fn register(world: &mut World) -> Result<Self> {
        let storage = Self::new(world);
        let column = Arc::new(Column {
            id: storage.id,
            name: SavedName::of::<F::Value>()?,
            is_relationship: is_relationship::<F::Component>(),
            memento: |world, entity| F::memento(world, entity, world.get(entity)?),
            is_as: |world, entity, memento| {
                let is_same = |it| F::view(world, entity, it, |value| memento.is_of(value));
                world.get(entity).is_some_and(is_same)
            },
            is_loadable: |memento| memento.build::<F::Value>().is_ok(),
            stage: |world, entity, memento| Self::new(world).stage(world, entity, memento),
            write: Self::write,
            fulfil: |world, entity, memento| {
                if let (Ok(_), Ok(value)) = (world.get_entity(entity), memento.build()) {
                    let component = F::make(world, entity, value);
                    world.entity_mut(entity).insert_if_new(component);
                }
            },
        });
        let mut columns = world.resource_mut::<Columns>();
        Arc::make_mut(&mut columns.by_id).insert(storage.id, Arc::clone(&column));
        Arc::make_mut(&mut columns.all).push(Arc::clone(&column));
        baseline::add_column(world, &column);
        Ok(storage)
    }

    fn new(world: &mut World) -> Self {
        let (id, form) = (world.register_component::<F::Component>(), PhantomData);
        Self { id, form }
    }

    fn stage(&self, world: &mut World, entity: Entity, memento: &Memento) {
        if world.get::<F::Component>(entity).is_none() {
            (memento.build().into_iter())
                .for_each(|it| engine::Component::insert(self, world, entity, it));
        } else if let Ok(restore) = memento.stage() {
            engine::Storage::modify(self, world, entity, restore);
        }
    }

    fn write(world: &mut World, entity: Entity, memento: &Memento) -> Option<Memento> {
        if !world.get_entity(entity).ok()?.contains::<F::Component>() {
            // Bevy has taken a one-to-one relationship away, for a source that came earlier.
            let component = F::make(world, entity, memento.build().ok()?);
            let written = F::memento(world, entity, &component);
            world.entity_mut(entity).insert(component);
            return written;
        }
        let edit = F::edit(world, entity, memento.stage().ok()?);
        world.entity_mut(entity).modify_component(edit)?
    }

    /// Whether a hook or an observer has to see the old value go.
    fn is_watched(&self, world: &World, entity: Entity) -> bool {
        let hooks = world
            .components()
            .get_info(self.id)
            .map(|it| it.hooks().clone());
        hooks.is_some_and(|mut it| it.try_on_discard(|_, _| {}).is_none())
            || world
                .observers()
                .try_get_observers(DISCARD)
                .is_some_and(|it| {
                    it.component_observers().contains_key(&self.id)
                        || it.entity_observers().contains_key(&entity)
                        || !it.global_observers().is_empty()
                })
    }

    /// Notes what the component will be, and where it points if it is a relationship.
    fn expect<'w>(
        &self,
        world: &'w mut World,
        entity: Entity,
        component: &mut F::Component,
    ) -> &'w mut Change {
        let (target, memento) = (
            target(world, component),
            F::memento(world, entity, component),
        );
        let change = Staging::change(world, entity);
        change.targets.extend(target.map(|it| (self.id, it)));
        change.expect(self.id, memento);
        change
    }
}

fn is_relationship<C: Component>() -> bool {
    // The target's side of a relationship is the one that Bevy mutates.
    C::relationship_accessor().is_some()
        && !<C::Mutability as bevy_ecs::component::ComponentMutability>::MUTABLE
}

/// Bevy shows a relationship's field only once it has met both sides. Until then, that is taken to
/// be the first one that the component maps.
fn target<C: Component>(world: &World, component: &mut C) -> Option<Entity> {
    struct First(Option<Entity>);

    impl EntityMapper for First {
        fn get_mapped(&mut self, source: Entity) -> Entity {
            self.0.get_or_insert(source);
            source
        }

        fn set_mapped(&mut self, _: Entity, _: Entity) {}
    }

    is_relationship::<C>().then_some(())?;
    raw::target_in(world, component).or_else(|| {
        let mut first = First(None);
        C::map_entities(component, &mut first);
        first.0
    })
}

impl<F: Form> engine::Storage<World> for Storage<F> {
    type Value = F::Value;
    type Key = Entity;

    fn each(&self, world: &mut World, mut visit: impl FnMut(Entity, ActorId, &F::Value)) {
        each_saved(world, |entity, saved: &Saved, component| {
            F::view(world, entity, component, |value| {
                visit(entity, saved.id(), value)
            });
        });
        Shelf::each(world, |entity, saved, shelved| {
            let value = find(&shelved.values, self.id).and_then(|it| it.build().ok());
            if let Some(value) = value.filter(|_| world.get::<F::Component>(entity).is_none()) {
                visit(entity, saved.id(), &value);
            }
        });
    }

    fn modify(&self, world: &mut World, entity: Entity, change: impl FnOnce(&mut F::Value)) {
        let Some(live) = world.get::<F::Component>(entity) else {
            let shelved = Shelf::get(world, entity).and_then(|it| find(&it.values, self.id));
            if let Some(mut value) = shelved.and_then(|it| it.build().ok()) {
                change(&mut value);
                engine::Component::insert(self, world, entity, value);
            }
            return;
        };
        if !self.is_watched(world, entity) {
            let edit = F::edit(world, entity, change);
            let memento = raw::change_quietly(world, entity, edit);
            let staged = Staging::whole_change(world, entity);
            staged.expect(self.id, memento.flatten());
            staged.written.push(self.id);
            return;
        }
        // The old value has to stay until the hooks run, so the change is made to a copy.
        let before = F::memento(world, entity, live);
        let Some(mut copy) = before.as_ref().and_then(|it| it.build().ok()) else {
            Staging::change(world, entity).expect(self.id, None);
            let edit = F::edit(world, entity, change);
            _ = world.modify_component(entity, edit);
            return;
        };
        change(&mut copy);
        let mut component = F::make(world, entity, copy);
        let staged = self.expect(world, entity, &mut component);
        // Inserting a relationship again would move it to the end of its target's list.
        if !is_relationship::<F::Component>() || find(&staged.values, self.id) != before.as_ref() {
            staged.due.push(self.id);
        }
    }
}

impl<F: Form> engine::Component<World> for Storage<F> {
    fn insert(&self, world: &mut World, entity: Entity, value: F::Value) {
        let mut component = F::make(world, entity, value);
        let change = self.expect(world, entity, &mut component);
        put(&mut change.new, self.id, part(component));
    }

    fn insert_all(&self, world: &mut World, values: impl Iterator<Item = (Entity, F::Value)>) {
        let insert = |world: &mut World, entity, value| self.insert(world, entity, value);
        // A relationship waits for its target, and of two forms of a component only one can stay.
        if is_relationship::<F::Component>() || world.resource::<Columns>().has_twins() {
            values.for_each(|(entity, value)| insert(world, entity, value));
        } else {
            Newcomers::stock::<F>(world, values, insert);
        }
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        Staging::change(world, entity).absent.push(self.id);
    }

    fn start_afresh(&self, world: &mut World, entity: Entity) {
        baseline::start_afresh(world, entity, self.id);
    }
}
