//! Another crate's types, described once and used as adapters.

use crate::support::{refusal, reload, round_trip};
use savegame::adapter::{Adapter, Same};
use savegame::{ErrorKind, SaveGame};
use std::collections::BTreeMap;
use std::ops::Bound;

mod engine {
    #[derive(Debug, PartialEq)]
    pub struct Rect {
        pub height: u16,
        pub width: u16,
        pub area: u32,
    }

    #[derive(Debug, PartialEq)]
    pub enum Collider {
        Empty,
        Box(Rect),
        Group { parts: Vec<Collider> },
    }

    #[derive(Debug, PartialEq)]
    pub struct Meters(pub f32);
}
use engine::{Collider, Meters, Rect};

#[derive(SaveGame)]
#[save(remote = Rect, validate = has_width, after_load = Self::measure)]
struct RectDef {
    width: u16,
    #[save(default = 1)]
    height: u16,
    #[save(skip)]
    area: u32,
}

impl RectDef {
    fn measure(&mut self) {
        self.area = u32::from(self.width) * u32::from(self.height);
    }
}

fn has_width(rect: &RectDefSave) -> Result<(), &'static str> {
    (rect.width > 0).then_some(()).ok_or("no width")
}

#[derive(SaveGame)]
#[save(remote = engine::Collider)]
enum ColliderDef {
    Group {
        #[save(with = Vec<ColliderDef>)]
        parts: Vec<Collider>,
    },
    Box(#[save(with = RectDef)] Rect),
    Empty,
}

#[derive(SaveGame)]
#[save(remote = Meters, transparent)]
struct MetersDef(f32);

#[derive(SaveGame)]
#[save(remote = Bound<T>)]
enum BoundDef<T> {
    Included(T),
    Excluded(T),
    Unbounded,
}

fn rect(width: u16, height: u16) -> Rect {
    let area = u32::from(width) * u32::from(height);
    Rect {
        height,
        width,
        area,
    }
}

#[derive(SaveGame, Debug, PartialEq)]
struct Door(#[save(with = RectDef)] Rect);

#[test]
fn structs_and_enums_compose_like_other_adapters() {
    #[derive(SaveGame, Debug, PartialEq)]
    struct Scene {
        #[save(with = BTreeMap<Same, Option<ColliderDef>>)]
        colliders: BTreeMap<u8, Option<Collider>>,
        #[save(with = MetersDef)]
        depth: Meters,
        #[save(with = [BoundDef<u8>; 2])]
        levels: [Bound<u8>; 2],
    }
    let parts = vec![Collider::Empty, Collider::Box(rect(2, 3))];
    round_trip(Scene {
        colliders: [(1, Some(Collider::Group { parts })), (2, None)].into(),
        depth: Meters(1.5),
        levels: [Bound::Excluded(3), Bound::Unbounded],
    });

    let save = <RectDef as Adapter<Rect>>::capture(&rect(2, 3)).unwrap();
    assert_eq!((save.width, save.height), (2, 3));
    assert_eq!(
        <RectDef as Adapter<Rect>>::from_save(save).unwrap(),
        rect(2, 3)
    );
}

#[test]
fn it_has_the_other_types_name_and_is_matched_by_name() {
    mod old {
        #[derive(savegame::SaveGame)]
        pub struct Door(pub Rect);

        #[derive(savegame::SaveGame)]
        pub struct Rect {
            pub width: u8,
        }
    }
    let door = |width| old::Door(old::Rect { width });
    assert_eq!(reload::<Door>(&door(4)).unwrap().value, Door(rect(4, 1)));
    assert_eq!(refusal::<Door>(&door(0)).kind(), ErrorKind::Invalid);
}

#[test]
fn what_would_not_load_is_not_saved() {
    let error = savegame::to_bytes(&Door(rect(0, 1))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable);
}

#[test]
fn a_schema_has_its_fields_and_steps_reach_them() {
    savegame::schema!(mod save = "tests/suite/derive/remote.toml");

    #[derive(SaveGame)]
    #[save(remote = Rect, name = "Wall")]
    struct WallDef {
        width: u16,
        height: u16,
        #[save(skip, default = 60)]
        area: u32,
    }

    #[derive(SaveGame)]
    #[save(schema = save)]
    struct Level {
        #[save(with = Vec<WallDef>)]
        walls: Vec<Rect>,
    }
    let walls = vec![save::v1::Wall { w: 3, height: 2 }];
    let level: Level = reload(&save::v1::Level { walls }).unwrap().value;
    assert_eq!(level.walls, [rect(30, 2)]);
}
