//! Samples have a value on each side of a step's `if`.

use savegame::testing::{check_samples, write_samples};
use savegame::{LoadOptions, Result};
use tempfile::{TempDir, tempdir};

savegame::schema!(mod ranks = "tests/suite/samples/conditions.toml");

use ranks::{v1, v2};

/// What the step adds to its threshold, and its factor. A test edits them as a later commit would.
type Steps = (u8, u32);

const AS_RELEASED: Steps = (0, 3);

/// Both releases, and the second one's notes.
fn released() -> Result<(TempDir, String)> {
    let (folder, options) = (tempdir().unwrap(), &LoadOptions::new().lend(&AS_RELEASED));
    write_samples::<v1::Monster>(&folder, options)?;
    write_samples::<v1::Pet>(&folder, options)?;
    write_samples::<v1::Rock>(&folder, options)?;
    let mut notes = String::new();
    for _ in 0..2 {
        let summaries = [
            write_samples::<v2::Boss>(&folder, options)?,
            write_samples::<v2::Monster>(&folder, options)?,
            write_samples::<v2::Pet>(&folder, options)?,
            write_samples::<v2::Rock>(&folder, options)?,
        ];
        notes = summaries.map(|it| it.notes.concat()).concat();
    }
    Ok((folder, notes))
}

#[test]
fn an_edit_of_a_rare_case_or_of_its_threshold_fails() {
    let (folder, _) = released().unwrap();
    let check = |steps: Steps| check_samples::<v2::Boss>(&folder, &LoadOptions::new().lend(&steps));
    check(AS_RELEASED).unwrap();
    for (steps, expected) in [((0, 0), " -> 0"), ((1, 3), "is gone")] {
        let error = check(steps).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_release_names_only_the_side_for_which_it_finds_no_value() {
    let (_, notes) = released().unwrap();
    assert_eq!(notes.matches("no sample").count(), 1, "{notes}");
    assert!(notes.contains("`drop Rock"), "{notes}");
    assert!(notes.contains("true"), "{notes}");
}
