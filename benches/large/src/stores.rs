//! The contenders. Each saves some chunks and a small value in one durable commit.

use crate::voxels::{Chunk, Position};
use redb::{ReadableDatabase, ReadableTable, TableDefinition};
use savegame::table::Table;
use savegame::{Document, Replace, SaveGame, Store};
use std::path::Path;
use std::time::{Duration, Instant};

pub type Open = fn(&Path) -> Box<dyn Contender>;

pub trait Contender {
    /// Gives how much of that a game's own thread would have to do, if the contender tells it apart.
    fn save(&mut self, changed: &[(Position, Chunk)], tick: u64) -> Option<Duration>;
    fn read(&mut self, positions: &[Position], visit: &mut dyn FnMut(Chunk));
}

#[derive(SaveGame)]
struct Player {
    tick: u64,
}

struct Ours(Store, Table<Position, Chunk>);

pub fn savegame(folder: &Path) -> Box<dyn Contender> {
    let store = Store::open(folder).unwrap();
    let chunks = match store.read("World") {
        Err(error) if error.kind() == savegame::ErrorKind::Missing => Table::new("chunks"),
        read => {
            let mut document = read.unwrap().value;
            let chunks = Table::open(&mut document, "chunks").unwrap().value;
            document.get::<Player>(Document::MAIN).unwrap();
            chunks
        }
    };
    Box::new(Ours(store, chunks))
}

impl Contender for Ours {
    fn save(&mut self, changed: &[(Position, Chunk)], tick: u64) -> Option<Duration> {
        let (Self(store, chunks), start) = (self, Instant::now());
        (changed.iter()).for_each(|(key, chunk)| chunks.insert(key, chunk).unwrap());
        let mut document = Document::of(&Player { tick }).unwrap();
        chunks.capture(&mut document).unwrap();
        let game_thread = start.elapsed();
        store
            .write("World", &document, Replace::Compatible)
            .unwrap();
        Some(game_thread)
    }

    fn read(&mut self, positions: &[Position], visit: &mut dyn FnMut(Chunk)) {
        (positions.iter()).for_each(|it| visit(self.1.get(it).unwrap().unwrap().value));
    }
}

/// bitcode and LZ4, with buffers that are kept.
#[derive(Default)]
pub struct Codec(pub bitcode::Buffer);

impl Codec {
    pub fn pack(&mut self, chunk: &Chunk) -> Vec<u8> {
        lz4_flex::compress_prepend_size(self.0.encode(chunk))
    }

    fn unpack(&mut self, bytes: &[u8]) -> Chunk {
        let plain = lz4_flex::decompress_size_prepended(bytes).unwrap();
        self.0.decode(&plain).unwrap()
    }
}

/// The peers' key. The player has one that no chunk does.
fn number((x, z): Position) -> i64 {
    i64::from(x) << 32 | i64::from(z as u32)
}
const PLAYER: i64 = i64::MAX;

struct Sqlite(rusqlite::Connection, Codec);

pub fn sqlite(folder: &Path) -> Box<dyn Contender> {
    let is_new = !folder.join("world.db").exists();
    let database = rusqlite::Connection::open(folder.join("world.db")).unwrap();
    if is_new {
        let setup =
            "PRAGMA journal_mode = WAL; CREATE TABLE chunks (key INTEGER PRIMARY KEY, value BLOB)";
        database.execute_batch(setup).unwrap();
    }
    database.execute_batch("PRAGMA synchronous = FULL").unwrap();
    Box::new(Sqlite(database, Codec::default()))
}

impl Contender for Sqlite {
    fn save(&mut self, changed: &[(Position, Chunk)], tick: u64) -> Option<Duration> {
        let transaction = self.0.transaction().unwrap();
        let sql = "INSERT INTO chunks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2";
        let mut insert = transaction.prepare_cached(sql).unwrap();
        for (key, chunk) in changed {
            insert.execute((number(*key), self.1.pack(chunk))).unwrap();
        }
        insert.execute((PLAYER, bitcode::encode(&tick))).unwrap();
        drop(insert);
        transaction.commit().unwrap();
        None
    }

    fn read(&mut self, positions: &[Position], visit: &mut dyn FnMut(Chunk)) {
        let transaction = self.0.transaction().unwrap();
        let sql = "SELECT value FROM chunks WHERE key = ?1";
        let mut select = transaction.prepare_cached(sql).unwrap();
        for key in positions {
            let unpack = |row: &rusqlite::Row| Ok(self.1.unpack(row.get_ref(0)?.as_blob()?));
            visit(select.query_row([number(*key)], unpack).unwrap());
        }
    }
}

struct Redb(redb::Database, Codec);

const CHUNKS: TableDefinition<i64, &[u8]> = TableDefinition::new("chunks");

pub fn redb(folder: &Path) -> Box<dyn Contender> {
    let database = redb::Database::create(folder.join("world.redb")).unwrap();
    Box::new(Redb(database, Codec::default()))
}

impl Contender for Redb {
    fn save(&mut self, changed: &[(Position, Chunk)], tick: u64) -> Option<Duration> {
        let transaction = self.0.begin_write().unwrap();
        let mut table = transaction.open_table(CHUNKS).unwrap();
        for (key, chunk) in changed {
            table.insert(number(*key), &self.1.pack(chunk)[..]).unwrap();
        }
        table.insert(PLAYER, &bitcode::encode(&tick)[..]).unwrap();
        drop(table);
        transaction.commit().unwrap();
        None
    }

    fn read(&mut self, positions: &[Position], visit: &mut dyn FnMut(Chunk)) {
        let table = self.0.begin_read().unwrap().open_table(CHUNKS).unwrap();
        for key in positions {
            visit(
                self.1
                    .unpack(table.get(number(*key)).unwrap().unwrap().value()),
            );
        }
    }
}
