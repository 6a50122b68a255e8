//! A section that has versions, in a released build and in a beta.

use crate::store::backend::file::tests::Game;
use crate::{Document, SaveGame};

crate::schema!(mod released = "../tests/suite/schemas/launch.toml", crate = crate);
crate::schema!(mod beta = "../tests/suite/schemas/branch.toml", crate = crate);

#[derive(SaveGame)]
#[save(crate = crate, schema = released, name = "Save")]
struct Lap {
    seconds: u32,
}

#[derive(SaveGame)]
#[save(crate = crate, schema = beta, name = "Save")]
pub struct BetaLap {
    ticks: u32,
}

/// A save of the released build.
pub fn with_lap(score: u32) -> Document {
    let mut document = Document::of(&Game { score }).unwrap();
    document.insert("lap", &Lap { seconds: 1 }).unwrap();
    document
}
