//! The calls that Bevy offers in no safe form. The crate has no other `unsafe`.
#![allow(unsafe_code)]

use bevy_ecs::archetype::Archetype;
use bevy_ecs::bundle::{BundleScratch, BundleWriter};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::{OwningPtr, Ptr};
use bevy_ecs::relationship::RelationshipAccessor;
use bevy_ecs::world::WorldId;
use std::alloc::Layout;
use std::marker::PhantomData;

/// The id that `C` has in one world.
pub(crate) struct Id<C> {
    id: ComponentId,
    world: WorldId,
    component: PhantomData<fn(C) -> C>,
}

impl<C: Component> Id<C> {
    pub fn of(world: &mut World) -> Self {
        Self {
            id: world.register_component::<C>(),
            world: world.id(),
            component: PhantomData,
        }
    }
}

/// Components of different types, on their way into one entity.
pub(crate) struct Parcel<'a> {
    bundle: BundleWriter<'a>,
    world: WorldId,
}

impl Parcel<'_> {
    #[inline]
    pub fn add<C: Component>(&mut self, id: &Id<C>, component: C) {
        assert!(id.world == self.world);
        OwningPtr::make(component, |component| {
            // SAFETY: the id and the layout are those of `C`, in the world that the bundle is for.
            unsafe { (self.bundle).push_component_by_id(id.id, component, Layout::new::<C>()) }
        });
    }
}

thread_local! {
    static SCRATCH: std::cell::Cell<Option<Box<BundleScratch>>> = const { std::cell::Cell::new(None) };
}

/// Inserts what `pack` adds as one bundle, so that hooks and observers see it all.
pub(crate) fn insert_all(
    world: &mut World,
    entity: Entity,
    pack: impl FnOnce(&mut World, &mut Parcel),
) {
    if world.get_entity(entity).is_err() {
        return;
    }
    let mut scratch = SCRATCH.take().unwrap_or_default();
    let mut parcel = Parcel {
        bundle: scratch.writer(),
        world: world.id(),
    };
    pack(world, &mut parcel);
    assert!(world.id() == parcel.world);
    if !parcel.bundle.is_empty() {
        // SAFETY: every component was added for this world.
        unsafe { parcel.bundle.write(&mut world.entity_mut(entity)) }
    }
    SCRATCH.set(Some(scratch));
}

/// The `C`s in an archetype's table, by row. A sparse component has none. Unlike a query, this needs
/// no state and finds disabled entities too.
pub(crate) fn column<'w, C: Component>(world: &'w World, archetype: &Archetype) -> Option<&'w [C]> {
    let table = world.storages().tables.get(archetype.table_id())?;
    // SAFETY: the id is that of `C` in the table's world.
    let cells = unsafe { table.get_data_slice_for::<C>(world.component_id::<C>()?) }?;
    // SAFETY: a cell has the layout of its value, and nothing changes a component while the whole
    // world is borrowed.
    Some(unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) })
}

/// Changes a component without running its hooks. For an immutable one, the caller has found that
/// nothing watches it being discarded, and runs the hooks of insertion afterwards.
pub(crate) fn change_quietly<C: Component, R>(
    world: &mut World,
    entity: Entity,
    change: impl FnOnce(&mut C) -> R,
) -> Option<R> {
    let mut entity = world.get_entity_mut(entity).ok()?;
    // SAFETY: the world is borrowed exclusively, so nothing else refers to the component. Bevy asks
    // for a mutable one only so that hooks see each change, and `World::modify_component` makes this
    // same call for any component.
    let mut component = unsafe { entity.get_mut_assume_mutable::<C>() }?;
    Some(change(&mut component))
}

/// The entity that `source` points to, if `id` is a relationship that it has.
pub(crate) fn target_of(world: &World, source: Entity, id: ComponentId) -> Option<Entity> {
    // SAFETY: the world has found this component by `id`.
    unsafe { read_target(world, id, world.get_by_id(source, id)?) }
}

/// The entity that a relationship points to, if the world has met both of its sides.
pub(crate) fn target_in<C: Component>(world: &World, component: &C) -> Option<Entity> {
    // SAFETY: the id is that of `C`.
    unsafe { read_target(world, world.component_id::<C>()?, component.into()) }
}

/// # Safety
///
/// `component` must point to a value of the component `id`.
unsafe fn read_target(world: &World, id: ComponentId, component: Ptr) -> Option<Entity> {
    match *accessor(world, id)? {
        // SAFETY: whoever makes an accessor promises an `Entity` at that offset.
        RelationshipAccessor::Relationship {
            entity_field_offset,
            ..
        } => Some(unsafe { *component.byte_add(entity_field_offset).deref() }),
        RelationshipAccessor::RelationshipTarget { .. } => None,
    }
}

/// The entities that point to `target`, in order, if `id` is the target's side of a relationship.
pub(crate) fn sources_of(world: &World, target: Entity, id: ComponentId) -> Vec<Entity> {
    match (accessor(world, id), world.get_by_id(target, id)) {
        (Some(RelationshipAccessor::RelationshipTarget { iter, .. }), Some(component)) => {
            // SAFETY: `iter` takes a value of the component that it was found by.
            unsafe { iter(component) }.collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn accessor(world: &World, id: ComponentId) -> Option<&RelationshipAccessor> {
    world.components().get_info(id)?.relationship_accessor()
}
