//! The calls that Bevy offers in no safe form. The crate has no other `unsafe`.
#![allow(unsafe_code)]

use bevy_ecs::bundle::{BundleScratch, BundleWriter};
use bevy_ecs::component::{ComponentId, ComponentsRegistrator};
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::Ptr;
use bevy_ecs::relationship::RelationshipAccessor;

/// A component of any type, on its way into an entity.
pub(crate) struct Part(Box<dyn Push>);

trait Push: Send + Sync {
    /// # Safety
    ///
    /// `bundle` must be written to the world of `components`, as must all else that is in it.
    unsafe fn push(
        self: Box<Self>,
        bundle: &mut BundleWriter,
        components: &mut ComponentsRegistrator,
    );
}

impl<C: Component> Push for C {
    unsafe fn push(
        self: Box<Self>,
        bundle: &mut BundleWriter,
        components: &mut ComponentsRegistrator,
    ) {
        // SAFETY: the caller promises just what this call asks for.
        unsafe { bundle.push_component(components, *self) }
    }
}

impl Part {
    pub fn new(component: impl Component) -> Self {
        Self(Box::new(component))
    }
}

thread_local! {
    static SCRATCH: std::cell::Cell<Option<BundleScratch>> = const { std::cell::Cell::new(None) };
}

/// Inserts components of different types as one bundle, so that hooks and observers see them all.
pub(crate) fn insert_all(world: &mut World, entity: Entity, parts: impl Iterator<Item = Part>) {
    if world.get_entity(entity).is_err() {
        return;
    }
    let mut scratch = SCRATCH.take().unwrap_or_default();
    let (mut bundle, mut components) = (scratch.writer(), world.components_registrator());
    for part in parts {
        // SAFETY: the bundle starts empty, and is written below to an entity of the same world.
        unsafe { part.0.push(&mut bundle, &mut components) }
    }
    if !bundle.is_empty() {
        // SAFETY: every component was pushed for this world.
        unsafe { bundle.write(&mut world.entity_mut(entity)) }
    }
    SCRATCH.set(Some(scratch));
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
