//! Versions of glam, nalgebra and hashbrown, which all save as the same plain data.

use crate::support::{payload, reload, round_trip};
use savegame::adapter::{As, Same};
use savegame::{FromSave, SaveGame, Section};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::hash::RandomState;
use std::net::Ipv4Addr;

#[track_caller]
fn assert_same_save<New: FromSave + PartialEq + Debug>(old: &impl SaveGame, new: New) {
    let (before, after) = (Section::of(old).unwrap(), Section::of(&new).unwrap());
    assert_eq!(before.shape().unwrap(), after.shape().unwrap());
    assert_eq!(payload(old), payload(&new));
    assert_eq!(reload::<New>(old).unwrap().value, new);
}

/// 1, 2, 3 and so on, so that parts in another order make another value.
fn count<T: From<u8>, const N: usize>() -> [T; N] {
    std::array::from_fn(|at| T::from(at as u8 + 1))
}

#[test]
fn a_change_of_glam_version_is_no_change_of_shape_or_bytes() {
    macro_rules! samples {
        ($glam:ident) => {{
            use $glam::*;
            let vectors = samples!(from_array(count()): Vec2 Vec3A Quat DVec3 IVec2 U16Vec3 U64Vec4);
            let columns = samples!(from_cols_array(&count()): Mat2 Mat3A DMat4 Affine2 Affine3A);
            (vectors, columns)
        }};
        ($from:ident $arguments:tt: $($ty:ident)*) => { ($($ty::$from $arguments),*) };
    }
    let newest = samples!(glam);
    assert_same_save(&newest, samples!(glam_0_27));
    assert_same_save(&newest, samples!(glam_0_32));
    assert_same_save(&newest, samples!(glam_0_33));
}

#[test]
fn nalgebra_saves_as_glam_does() {
    use nalgebra::*;
    let (vector, xyz) = (
        glam::Vec3::new(1.0, 2.0, 3.0),
        Vector3::new(1_f32, 2.0, 3.0),
    );
    assert_same_save(&vector, xyz);
    assert_same_save(&vector, Point3::from(xyz));
    assert_same_save(&vector, Scale3::from(xyz));

    let quat = glam::Quat::from_xyzw(1.0, 2.0, 3.0, 4.0);
    let rotation = UnitQuaternion::new_unchecked(Quaternion::new(4_f32, 1.0, 2.0, 3.0));
    let translation = Translation3::from(xyz);
    let pose = Isometry3 {
        rotation,
        translation,
    };
    let loaded: Isometry3<f32> = reload(&(quat, vector)).unwrap().value;
    assert_eq!(loaded.rotation.coords, rotation.coords);
    assert_eq!(loaded.translation, translation);
    assert_eq!(payload(&pose), payload(&(quat, vector)));

    let (columns, by_rows) = (
        glam::Mat2::from_cols_array(&count()),
        Matrix2::new(1_f32, 3.0, 2.0, 4.0),
    );
    assert_same_save(&columns, by_rows);
    assert_same_save(&columns, Rotation2::from_matrix_unchecked(by_rows));
    assert_same_save(
        &[[1_u8, 4], [2, 5], [3, 6]],
        Matrix2x3::new(1_u8, 2, 3, 4, 5, 6),
    );
    assert_same_save(&[1_i8, 2], Complex::new(1_i8, 2));
}

#[test]
fn hashbrown_saves_as_std_does() {
    macro_rules! check {
        ($($version:ident),*) => {$({
            use $version::{HashMap, HashSet};
            let map = HashMap::<_, _, RandomState>::from_iter([(1_u8, 2_u16)]);
            assert_same_save(&BTreeMap::from([(1_u8, 2_u16)]), map);
            assert_same_save(&BTreeSet::from(['a']), HashSet::<_, RandomState>::from_iter(['a']));

            #[derive(SaveGame, Debug, PartialEq)]
            struct Peers(#[save(with = HashMap<Same, As<u32>>)] HashMap<u8, Ipv4Addr, RandomState>);
            round_trip(Peers((0..50).map(|n| (n, Ipv4Addr::new(192, 0, 2, n))).collect()));
        })*};
    }
    check!(hashbrown, hashbrown_0_16);
}
