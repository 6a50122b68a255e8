//! The engine's own types, as components and as fields.

use crate::support::*;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_math::{CompassOctant, FloatOrd};
use bevy_platform::collections::{HashMap, HashSet};
use bevy_time::{Stopwatch, Timer, TimerMode};
use bevy_transform::prelude::*;
use savegame::{ErrorKind, FromSave, SaveGame};
use savegame_bevy::Conversion;
use savegame_bevy::prelude::*;
use std::time::Duration;

#[derive(Component, SaveGame, Debug, PartialEq)]
pub struct Kit {
    velocity: Vec3,
    cell: IVec2,
    heading: Dir2,
    up: Dir3,
    turn: Rot2,
    bounds: Rect,
    tiles: URect,
    pose: Isometry3d,
    flat_pose: Isometry2d,
    facing: CompassOctant,
    rank: FloatOrd,
    path: Vec<Transform>,
    cooldown: Timer,
    age: Stopwatch,
    stock: HashMap<String, u8>,
    seen: HashSet<IVec2>,
}

/// It has no sines, which may differ between systems.
pub fn kit() -> Kit {
    let mut cooldown = Timer::new(Duration::from_secs(2), TimerMode::Repeating);
    cooldown.tick(Duration::from_millis(4500));
    let mut age = Stopwatch::new();
    age.tick(Duration::from_secs(70));
    age.pause();
    let turn = Rot2::from_sin_cos(0.6, 0.8);
    Kit {
        velocity: Vec3::new(1.0, 2.0, 3.0),
        cell: IVec2::new(-4, 5),
        heading: Dir2::from_xy_unchecked(0.6, -0.80001),
        up: Dir3::NEG_Z,
        turn,
        bounds: Rect::new(0.0, 1.0, 2.0, 3.0),
        tiles: URect::new(4, 5, 6, 7),
        pose: Isometry3d::new(Vec3::Y, transform().rotation),
        flat_pose: Isometry2d::new(Vec2::X, turn),
        facing: CompassOctant::SouthWest,
        rank: FloatOrd(0.5),
        path: vec![transform()],
        cooldown,
        age,
        stock: HashMap::from([("rope".to_owned(), 2)]),
        seen: HashSet::from([IVec2::ONE]),
    }
}

pub fn transform() -> Transform {
    Transform::from_xyz(1.0, 2.0, 3.0)
        .with_rotation(Quat::from_xyzw(0.0, 0.6, 0.0, 0.8))
        .with_scale(Vec3::new(4.0, 5.0, 6.0))
}

pub fn reloaded<T: FromSave>(value: &T) -> savegame::Result<T> {
    Ok(savegame::from_bytes(&savegame::to_bytes(value)?)?.value)
}

#[test]
fn the_engines_components_and_fields_need_no_attribute() {
    let store = store();
    let launch = || {
        let mut app = app(&store);
        app.save_components::<(Transform, Name, Kit)>();
        app
    };
    let mut old = launch();
    old.place("hero", (transform(), Name::new("Ada"), kit()));
    old.save();

    let mut new = launch();
    assert!(new.load().is_clean());
    assert_eq!(new.get("hero"), Some(&transform()));
    assert_eq!(new.get("hero"), Some(&Name::new("Ada")));
    assert_eq!(new.get("hero"), Some(&kit()));
}

/// These are the types that no frozen world has.
#[test]
fn a_frozen_file_has_a_signed_rectangle_and_the_quadrants() {
    use bevy_math::CompassQuadrant::{self, East, North, South, West};

    let file = include_bytes!("../../../../tests/frozen/bevy-math.sav");
    let loaded = savegame::from_bytes::<(IRect, [CompassQuadrant; 4])>(file).unwrap();
    assert!(loaded.report.is_clean(), "{}", loaded.report);
    assert_eq!(
        loaded.value,
        (IRect::new(-4, -3, 2, 1), [North, East, South, West])
    );
}

#[test]
fn a_timer_loads_equal_after_any_history() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut timer = Timer::default();
    for _ in 0..2000 {
        let time = Duration::from_millis(random.u64(..5));
        match random.u8(..10) {
            0 => timer.reset(),
            1 => timer.pause(),
            2 | 3 => timer.unpause(),
            4 => timer.set_duration(time),
            5 => timer.set_elapsed(time),
            6 => timer.set_mode([TimerMode::Once, TimerMode::Repeating][random.usize(..2)]),
            _ => _ = timer.tick(time),
        }
        assert_eq!(reloaded(&timer).unwrap(), timer);
    }
}

#[test]
fn a_direction_of_no_length_is_refused() {
    #[derive(SaveGame)]
    #[save(name = "Dir2")]
    struct Edited([f32; 2]);

    let file = savegame::to_bytes(&Edited([0.0, 0.0])).unwrap();
    let error = savegame::from_bytes::<Dir2>(&file).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
}

/// Another crate's. Its number depends on the order in which a launch has met the names.
#[derive(Component)]
struct Surface(usize);

#[derive(Resource)]
struct Surfaces(Vec<&'static str>);

#[derive(SaveGame)]
struct SurfaceName(String);

impl Conversion for SurfaceName {
    type Component = Surface;

    fn from_component(surface: &Surface, world: &World) -> Self {
        Self(world.resource::<Surfaces>().0[surface.0].to_owned())
    }

    fn into_component(self, world: &mut World) -> Surface {
        let mut names = world.resource::<Surfaces>().0.iter();
        Surface(names.position(|it| *it == self.0).unwrap())
    }
}

#[test]
fn a_conversion_reaches_the_world_for_new_and_live_entities() {
    let store = store();
    let launch = |names| {
        let mut app = app(&store);
        app.insert_resource(Surfaces(names))
            .save_component_with::<SurfaceName>();
        app
    };
    let mut old = launch(vec!["ice", "mud", "sand"]);
    old.place("lake", Surface(0));
    old.place("bog", Surface(1));
    old.save();

    for is_watched in [false, true] {
        let mut new = launch(vec!["sand", "ice", "mud"]);
        if is_watched {
            new.add_observer(|_: on!(Discard, Surface)| {});
        }
        new.place("lake", Surface(0));
        new.load();
        assert_eq!(new.get::<Surface>("lake").unwrap().0, 1);
        assert_eq!(new.get::<Surface>("bog").unwrap().0, 2);
    }
}
