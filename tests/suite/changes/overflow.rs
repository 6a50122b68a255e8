//! Arithmetic in an `expr` fails the load where it would wrap, and is otherwise Rust's own.

use super::{migrated, refusal};
use savegame::ErrorKind;
use std::ops::{Add, AddAssign};

savegame::schema!(mod save = "tests/suite/changes/overflow.toml");
use save::{v1, v2};

#[derive(Debug)]
pub struct Gold(pub usize);

impl Add for Gold {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Gold {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[test]
fn an_overflow_is_an_error_and_no_panic() {
    let (min, max) = (i32::MIN, i32::MAX);
    let cases = [
        (100, 43_000_000, "43000000_i32 * 100_i32 overflows"),
        (-1, min, "-(-2147483648_i32) overflows"),
        (100, 0, "100_i32 / 0_i32 divides by zero"),
        (2, 32, "1_i32 << 32_i32 overflows"),
        (2, max, "2_i32 * 2147483647_i32 overflows"),
        (2, max, "2147483647_i32 + 1_i32 overflows"),
        (2, max, "2147483647_i32 * 2_i32 overflows"),
        (100, max, "2147483647_i32 * 100_i32 overflows"),
        (0, min, "-2147483648_i32 - 1_i32 overflows"),
        (2, max, "2147483647_i32 * 2_i32 overflows"),
        (1, max, "1073741824_i32 * 2_i32 overflows"),
        (0, 2, "1s - 2s overflows"),
        (256, 43_000_001, "43000001_i32 << 8_i32 overflows"),
        (1, 65_536, "65536 as u16 does not fit"),
        (1, 65_536, "65536 as u16 does not fit"),
        (1, max, "100000 as u16 does not fit"),
        (2, 50_000, "75000.0 as u16 does not fit"),
        (1, -1, "NaN as u8 does not fit"),
        (1, -1, "-1 as u32 does not fit"),
        (2, 1 << 30, "1073741824_i32 << 1_i32 overflows"),
    ];
    for (case, (from_one, value, cause)) in (0..).zip(cases) {
        let error = refusal::<v2::Sum>(&v1::Sum { case, value });
        assert_eq!(error.kind(), ErrorKind::Migration);
        let step = "Sum.value: the step to version 2 failed at `change Sum.value`";
        assert_eq!(
            error.to_string(),
            format!("{step}: its arithmetic failed: {cause}")
        );
        let sound = migrated::<v2::Sum>(&v1::Sum { case, value: 1 });
        assert_eq!(sound.value, from_one, "case {case}");
    }
}

#[test]
fn a_panic_in_a_step_is_an_error() {
    let error = refusal::<v2::Sum>(&v1::Sum { case: 99, value: 1 });
    assert_eq!(
        (error.kind(), error.path()),
        (ErrorKind::Migration, Some("Sum.value"))
    );
    assert!(
        error
            .to_string()
            .contains("a panic stopped it: index out of bounds")
    );
}

#[test]
fn operators_on_other_types_and_in_constants_are_rusts_own() {
    let mixed = migrated::<v2::Mixed>(&v1::Mixed {
        seen: Vec::new(),
        value: 3,
    });
    let expected = [
        "abbc",
        "Gold(6)",
        "4s",
        "10",
        "1099511627784 3.75 7",
        "1",
        "-127",
        "((0, 9, 9, 0, 3), (5000000000, 5000000000, 255, 'A'), (true, true), (\"b\", \"b\", 1, 2))",
    ];
    assert_eq!(mixed.seen, expected);
}

#[test]
fn a_panic_in_an_adapter_is_an_error() {
    struct Fussy;

    impl savegame::adapter::Adapter<u8> for Fussy {
        type Save = u8;

        fn capture(value: &u8) -> savegame::Result<u8> {
            assert!(*value != 1, "not saved");
            Ok(*value)
        }

        fn from_save(_: u8) -> savegame::Result<u8> {
            panic!("not loaded")
        }
    }

    #[derive(savegame::SaveGame, Debug)]
    struct Game(#[save(with = Fussy)] u8);

    #[derive(savegame::SaveGame)]
    #[save(name = "Game")]
    struct Plain(u8);

    let saving = savegame::to_bytes(&Game(1)).unwrap_err();
    assert_eq!(saving.to_string(), "Game: a panic stopped it: not saved");
    let loading = savegame::from_bytes::<Game>(&savegame::to_bytes(&Plain(2)).unwrap());
    assert_eq!(
        loading.unwrap_err().to_string(),
        "Game: a panic stopped it: not loaded"
    );
}
