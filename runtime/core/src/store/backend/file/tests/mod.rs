//! The real store and the real file logic, on a simulated disk.

mod crashes;
mod hard_links;
mod platforms;
mod sim;
mod symbolic_links;

use super::files::Files;
use crate::{SaveGame, Store};
use sim::SimDisk;
use std::path::Path;

#[derive(SaveGame)]
#[save(crate = crate)]
struct Game {
    score: u32,
}

/// An earlier shape, whose saves a load converts and writes back.
#[derive(SaveGame)]
#[save(crate = crate, name = "Game")]
struct OldGame {
    score: u16,
}

fn files_on(disk: &SimDisk) -> crate::Result<Files<SimDisk>> {
    Files::open(disk.clone(), Path::new("/home/saves"))
}

fn store_on(disk: &SimDisk) -> Store {
    Store::new(files_on(disk).unwrap())
}
