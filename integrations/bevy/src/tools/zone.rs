//! The space that a tool takes up.

use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Vec2, Vec3, Vec3A};
use bevy_transform::components::Transform;

/// Ends the way up through a cycle of parents.
const MAX_DEPTH: usize = 1024;

/// A shape around an entity, which moves, turns and scales with its `Transform`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Zone {
    /// For a 2D game: this radius, at any z.
    Circle(f32),
    /// For a 2D game: this width and height, at any z.
    Rectangle(Vec2),
    /// This radius.
    Sphere(f32),
    /// This width, height and depth.
    Cuboid(Vec3),
}

/// A zone where its entity is now.
#[derive(Clone, Copy)]
pub(super) struct Region {
    zone: Zone,
    to_local: Affine3A,
}

impl Region {
    pub fn of(world: &World, entity: Entity, zone: Zone) -> Self {
        let mut placement = placement(world, entity);
        let is_flat = matches!(zone, Zone::Circle(_) | Zone::Rectangle(_));
        // A 2D game may scale z by zero, which has no inverse.
        if is_flat && placement.matrix3.z_axis == Vec3A::ZERO {
            placement.matrix3.z_axis = Vec3A::Z;
        }
        let to_local = placement.inverse();
        Self { zone, to_local }
    }

    pub fn contains(&self, point: Vec3) -> bool {
        let point = self.to_local.transform_point3(point);
        match self.zone {
            Zone::Circle(radius) => point.truncate().length() <= radius,
            Zone::Rectangle(size) => point.truncate().abs().cmple(size / 2.0).all(),
            Zone::Sphere(radius) => point.length() <= radius,
            Zone::Cuboid(size) => point.abs().cmple(size / 2.0).all(),
        }
    }
}

/// `None` for an entity without a `Transform`.
pub(super) fn position(world: &World, entity: Entity) -> Option<Vec3> {
    world.get::<Transform>(entity)?;
    Some(placement(world, entity).translation.into())
}

/// `GlobalTransform` is out of date in the frame of a spawn or a load.
fn placement(world: &World, entity: Entity) -> Affine3A {
    let line = std::iter::successors(Some(entity), |it| world.get(*it).map(ChildOf::parent));
    (line.take(MAX_DEPTH).filter_map(|it| world.get(it)))
        .fold(Affine3A::IDENTITY, |inner, outer: &Transform| {
            outer.compute_affine() * inner
        })
}
