//! The types that `bevy_math` adds to glam's.

use crate::{Error, ErrorKind};

stored! {
    pub struct Dir2([f32; 2]);
    pub struct Dir3([f32; 3]);
    pub struct Rot2 { cos: f32, sin: f32 }
    pub struct Rect { min: [f32; 2], max: [f32; 2] }
    pub struct IRect { min: [i32; 2], max: [i32; 2] }
    pub struct URect { min: [u32; 2], max: [u32; 2] }
    pub struct Isometry2d { rotation: Rot2, translation: [f32; 2] }
    pub struct Isometry3d { rotation: [f32; 4], translation: [f32; 3] }
    pub enum CompassQuadrant { North, East, South, West }
    pub enum CompassOctant { North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest }
}

/// How far from 1 Bevy lets the square of a direction's length be.
const UNIT_TOLERANCE: f32 = 2e-4;

fn no_direction(kind: ErrorKind) -> Error {
    Error::new(kind, "a direction is zero, infinite or not a number")
}

macro_rules! directions {
    ($($ty:ident($vector:ident) => $stored:ident),*) => {$(
        stored_as! {
            math::$ty => $stored:
                |it| match Self::new(**it) {
                    Ok(_) => $stored(it.to_array()),
                    Err(_) => return Err(no_direction(ErrorKind::Unsavable)),
                },
                |it| match math::$vector::from_array(it.0) {
                    // Normalizing it again could change its last bits.
                    unit if (unit.length_squared() - 1.0).abs() <= UNIT_TOLERANCE => Self::new_unchecked(unit),
                    other => Self::new(other).map_err(|_| no_direction(ErrorKind::Invalid))?,
                };
        }
    )*};
}

macro_rules! rectangles {
    ($($ty:ident),*) => {$(
        stored_as! {
            math::$ty => $ty:
                |it| $ty { min: it.min.into(), max: it.max.into() },
                |it| Self { min: it.min.into(), max: it.max.into() };
        }
    )*};
}

macro_rules! implement {
    ($ecs:ident, $math:ident, $($others:ident),*) => {
        const _: () = {
            use savegame_bevy_types::$math as math;

            directions!(Dir2(Vec2) => Dir2, Dir3(Vec3) => Dir3, Dir3A(Vec3A) => Dir3);
            rectangles!(Rect, IRect, URect);
            stored_as! {
                math::FloatOrd => f32: |it| it.0, |it| Self(it);
                math::Rot2 => Rot2:
                    |it| Rot2 { cos: it.cos, sin: it.sin },
                    |Rot2 { cos, sin }| Self { cos, sin };
                math::Isometry2d => Isometry2d:
                    |it| Isometry2d {
                        rotation: Rot2 { cos: it.rotation.cos, sin: it.rotation.sin },
                        translation: it.translation.into(),
                    },
                    |it| Self {
                        rotation: math::Rot2 { cos: it.rotation.cos, sin: it.rotation.sin },
                        translation: it.translation.into(),
                    };
                math::Isometry3d => Isometry3d:
                    |it| Isometry3d { rotation: it.rotation.into(), translation: it.translation.into() },
                    |it| Self { rotation: math::Quat::from_array(it.rotation), translation: it.translation.into() };
            }
            same_variants! {
                math::CompassQuadrant => CompassQuadrant { North, East, South, West }
                math::CompassOctant => CompassOctant {
                    North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest
                }
            }
        };
    };
}
savegame_bevy_types::with_base_0_19!(implement);
savegame_bevy_types::with_base_0_20!(implement);
