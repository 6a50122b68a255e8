//! Tables, as a game with a large world uses them.

mod crossing;
mod damage;
mod entries;
mod files;
mod manager;
mod migrating;
mod protection;
mod reclaiming;
mod unfolding;
mod years;

use crate::dice::Dice;
use crate::support::Folder;
use savegame::table::Table;
use savegame::{Document, Replace, Result, SaveGame, Store};
use std::collections::BTreeMap;

savegame::schema!(mod land = "tests/suite/tables/land.toml");

#[derive(SaveGame, Clone, Debug, PartialEq)]
pub struct Chunk {
    pub seed: u32,
    pub blocks: Vec<u8>,
}

pub type Chunks = Table<u32, Chunk>;
/// The seed of each key's chunk.
pub type Seeds = BTreeMap<u32, u32>;

/// A chunk of 200 bytes that do not compress.
pub fn chunk(seed: u32) -> Chunk {
    let mut dice = Dice(seed.into());
    let blocks = (0..200).map(|_| dice.below(256) as u8).collect();
    Chunk { seed, blocks }
}

/// A table whose chunks have their keys as seeds.
pub fn filled(count: u32) -> Chunks {
    let mut chunks = Chunks::new("chunks");
    (0..count).for_each(|key| chunks.insert(&key, &chunk(key)).unwrap());
    chunks
}

pub fn try_save(store: &Store, slot: &str, chunks: &mut Chunks) -> Result<()> {
    let mut document = Document::new();
    chunks.capture(&mut document)?;
    store.write(slot, &document, Replace::Compatible).map(drop)
}

#[track_caller]
pub fn save(store: &Store, slot: &str, chunks: &mut Chunks) {
    try_save(store, slot, chunks).unwrap();
}

#[track_caller]
pub fn open(store: &Store, slot: &str) -> Chunks {
    let mut read = store.read(slot).unwrap();
    assert!(read.report.is_clean(), "{}", read.report);
    Chunks::open(&mut read.value, "chunks").unwrap().value
}

/// Reads and checks every entry.
pub fn try_seeds(chunks: &Chunks) -> Result<Seeds> {
    let seed = |key| {
        let value = chunks.get(&key)?.expect("a listed key has an entry").value;
        assert_eq!(value, chunk(value.seed));
        Ok((key, value.seed))
    };
    chunks.keys(..)?.into_iter().map(seed).collect()
}

#[track_caller]
pub fn seeds(chunks: &Chunks) -> Seeds {
    try_seeds(chunks).unwrap()
}

pub fn untouched(count: u32) -> Seeds {
    (0..count).map(|it| (it, it)).collect()
}

/// The size of each pack, by its path in the folder.
pub fn packs(folder: &Folder) -> BTreeMap<String, u64> {
    let files = std::fs::read_dir(folder.path("packs")).unwrap();
    let sizes = files.map(Result::unwrap).map(|it| {
        let name = format!("packs/{}", it.file_name().to_str().unwrap());
        (name, it.metadata().unwrap().len())
    });
    sizes.filter(|it| it.0.ends_with(".pack")).collect()
}

/// Flips a bit wherever a pack has these bytes, and tells in how many places that was.
pub fn spoil(folder: &Folder, bytes: &[u8]) -> usize {
    let mut count = 0;
    for name in packs(folder).keys() {
        folder.edit(name, |pack| {
            while let Some(at) = pack.windows(bytes.len()).position(|it| it == bytes) {
                pack[at] ^= 1;
                count += 1;
            }
        });
    }
    count
}
