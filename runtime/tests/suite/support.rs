//! A small game, and a folder whose files the tests can meddle with.

use savegame::inspect::FileRole;
use savegame::protection::{Key, Protection};
use savegame::{Compression, Document, ErrorKind, Result};
use savegame::{KeptReason, LoadOptions, SaveGame, SaveOptions, Store};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub const KEY: Key = Key::new([7; 32]);

#[derive(SaveGame, Clone, Debug, PartialEq)]
pub struct Game {
    pub score: u32,
    pub bag: Vec<String>,
}

/// A game whose bytes compress, and depend on `score` throughout.
pub fn game(score: u32) -> Game {
    Game {
        score,
        bag: vec![format!("potion of {score}"); 8],
    }
}

/// A document that has every kind of part.
pub fn rich_document(score: u32) -> Document {
    let mut document = Document::of(&game(score)).unwrap();
    document.insert_section("mod", savegame::Section::opaque(3, vec![9; 40]));
    document.set_thumbnail(Some(b"a small picture"));
    document.metadata_mut().title = format!("Score {score}");
    document
}

/// Each way to write a file, with the options that read it.
pub fn every_option() -> Vec<(SaveOptions, LoadOptions<'static>)> {
    let compressions = [
        Compression::None,
        Compression::Lz4,
        Compression::Zlib,
        #[cfg(feature = "zstd")]
        Compression::Zstd,
    ];
    let plain = compressions.map(|it| (SaveOptions::new().compression(it), LoadOptions::new()));
    let protected = [Protection::signed(KEY), Protection::encrypted(KEY)].map(|protection| {
        let save = SaveOptions::new().protection(protection.clone());
        (save, LoadOptions::new().protection(protection))
    });
    plain.into_iter().chain(protected).collect()
}

#[track_caller]
pub fn kind<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

#[track_caller]
pub fn score(store: &Store, slot: &str) -> u32 {
    let loaded = store.load::<Game>(slot).unwrap().value;
    assert_eq!(loaded, game(loaded.score));
    loaded.score
}

pub fn slots(store: &Store) -> Vec<String> {
    store
        .list()
        .unwrap()
        .into_iter()
        .map(|it| it.name)
        .collect()
}

/// The bytes of a slot's files that have this role.
pub fn files_in_role(store: &Store, slot: &str, role: FileRole) -> Vec<Vec<u8>> {
    let files = store.diagnose(slot).unwrap();
    let files = files.iter().filter(|file| file.role == role);
    files.map(|file| store.salvage(file).unwrap()).collect()
}

/// Why each of a slot's kept files is there, and its score if it loads, in order of the scores.
pub fn kept(store: &Store, slot: &str) -> Vec<(KeptReason, Option<u32>)> {
    let files = store.diagnose(slot).unwrap();
    let mut kept = Vec::new();
    for save in store.earlier_saves(slot).unwrap() {
        let file = files.iter().find(|it| it.key == save.key).unwrap();
        if file.role != FileRole::Backup {
            let loaded = store
                .salvage(file)
                .and_then(|it| savegame::from_bytes::<Game>(&it));
            kept.push((save.reason, loaded.ok().map(|it| it.value.score)));
        }
    }
    kept.sort_by_key(|(_, score)| *score);
    kept
}

/// The scores of the kept files, which all have to be there for not being continued.
#[track_caller]
pub fn branches(store: &Store, slot: &str) -> Vec<u32> {
    let score = |(reason, score): (_, Option<u32>)| {
        assert_eq!(reason, KeptReason::NotContinued);
        score.unwrap()
    };
    kept(store, slot).into_iter().map(score).collect()
}

pub struct Folder {
    pub store: Store,
    folder: TempDir,
}

impl Folder {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder).unwrap();
        Self { store, folder }
    }

    /// A folder whose slot `a` was saved with each score in turn.
    pub fn with_saves(scores: &[u32]) -> Self {
        let folder = Self::new();
        for &score in scores {
            folder.store.save("a", &game(score)).unwrap();
        }
        folder
    }

    /// The store of another launch, which shares no memory with the others.
    pub fn launch(&self) -> Store {
        Store::open(self.root()).unwrap()
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Changes a file, and gives its new bytes.
    pub fn edit(&self, name: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
        let mut bytes = self.read(name);
        edit(&mut bytes);
        self.write(name, &bytes);
        bytes
    }

    /// Every file at the top, but for the lock that Windows needs.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.root()).unwrap().map(Result::unwrap);
        let files = entries.filter(|entry| entry.path().is_file());
        let names = files.map(|entry| entry.file_name().into_string().unwrap());
        let names = names.filter(|name| name != ".savegame.lock");
        names.map(|name| (name.clone(), self.read(&name))).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.files().into_keys().collect()
    }
}

/// Flips a bit in the last byte.
#[expect(clippy::ptr_arg, reason = "it is passed to `Folder::edit`")]
pub fn flip_last(bytes: &mut Vec<u8>) {
    *bytes.last_mut().unwrap() ^= 1;
}
