//! The search for a fault after which a table is broken.
//!
//! Tables are built on the library and not on this test build of it, so they reach the simulated
//! disk through a bridge.

use super::search::require;
use crate::backend as ours;
use crate::backend::Backend as _;
use crate::store::backend::file::files::Files;
use crate::store::backend::file::tests::files_on;
use crate::store::backend::file::tests::sim::{Fault, Quirks, SimDisk};
use savegame::backend::{Backend, BackendFuture, Chunk, Condition, Revision, Rotation};
use savegame::table::Table;
use savegame::{Document, Error, ErrorKind, Replace, Result, SaveGame, Store};
use std::ops::Range;

#[derive(SaveGame)]
struct Round(u32);

/// Each round replaces all entries but the first, so each save evacuates a pack and drops another.
fn play(store: &Store, round: u32) -> Result<()> {
    let mut table = match store.read("a") {
        Err(error) if error.kind() == ErrorKind::Missing => Table::<u32, Round>::new("t"),
        read => Table::open(&mut read?.value.clone(), "t")?.value,
    };
    (u32::from(round > 1)..4).try_for_each(|key| table.insert(&key, &Round(round)))?;
    let mut document = Document::of(&Round(round))?;
    table.capture(&mut document)?;
    store.write("a", &document, Replace::Compatible).map(drop)
}

/// The round that a slot is in, if it has a save. Its entries and its earlier saves have to agree.
fn round_of(store: &Store, slot: &str) -> Result<Option<u32>, String> {
    let whole = |document: &mut Document| -> Result<_> {
        let Round(round) = document.get(Document::MAIN)?.value;
        let table = Table::<u32, Round>::open(document, "t")?.value;
        let rounds = (0..4).map(|key| Ok(table.get(&key)?.map(|it| it.value.0)));
        let is_whole = rounds.collect::<Result<Vec<_>>>()? == [1, round, round, round].map(Some);
        Ok(is_whole.then_some(round))
    };
    let earlier = store.earlier_saves(slot).map_err(|it| it.to_string())?;
    require(
        earlier.iter().all(|it| it.loads()),
        "an earlier save lacks a pack",
    )?;
    match store.read(slot) {
        Err(error) if error.kind() == ErrorKind::Missing => Ok(None),
        Ok(read) if !read.report.is_clean() => Err(read.report.to_string()),
        read => match read.and_then(|mut it| whole(&mut it.value)) {
            Ok(Some(round)) => Ok(Some(round)),
            found => Err(format!("the slot gives {found:?}")),
        },
    }
}

/// Only the last of the `outcomes`, for the slots `a` and `b`, may be found after success.
fn search(
    rounds: u32,
    run: fn(&Store) -> Result<()>,
    outcomes: &[[Option<u32>; 2]],
    quirks: Quirks,
) -> Result<(), String> {
    let start = SimDisk::default();
    (1..=rounds).for_each(|round| play(&store_on(&start).unwrap(), round).unwrap());
    start.state().quirks = quirks;
    let trial = |fault| {
        let disk = start.after_restart();
        disk.state().fault = fault;
        let has_succeeded = store_on(&disk).is_some_and(|it| run(&it).is_ok());
        let calls = disk.state().calls.len();
        let allowed = &outcomes[if has_succeeded { outcomes.len() - 1 } else { 0 }..];
        for survivor in disk
            .after_power_cut()
            .into_iter()
            .chain([disk.after_restart()])
        {
            survivor.state().mend();
            let store = store_on(&survivor).unwrap();
            let found = [round_of(&store, "a")?, round_of(&store, "b")?];
            require(
                allowed.contains(&found),
                &format!("the slots load as {found:?}"),
            )?;
        }
        Ok::<_, String>(calls)
    };
    for at in 0..trial(None)? {
        for fault in [Fault::Stop, Fault::Io, Fault::Full] {
            trial(Some((at, fault))).map_err(|found| format!("{fault:?} at call {at}: {found}"))?;
        }
    }
    Ok(())
}

#[test]
fn first_save() {
    let outcomes = [[None, None], [Some(1), None]];
    search(0, |it| play(it, 1), &outcomes, Quirks::default()).unwrap();
}

#[test]
fn save_that_evacuates_and_reclaims() {
    let outcomes = [[Some(3), None], [Some(4), None]];
    search(3, |it| play(it, 4), &outcomes, Quirks::default()).unwrap();
    let skips_syncs = Quirks {
        skips_file_syncs: true,
        ..Quirks::default()
    };
    search(3, |it| play(it, 4), &outcomes, skips_syncs).unwrap_err();
}

#[test]
fn rename_and_delete() {
    let outcomes = [[Some(2), None], [Some(2), Some(2)], [None, Some(2)]];
    search(2, |it| it.rename("a", "b"), &outcomes, Quirks::default()).unwrap();
    let outcomes = [[Some(2), None], [None, None]];
    search(
        2,
        |it| it.delete("a").map(drop),
        &outcomes,
        Quirks::default(),
    )
    .unwrap();
}

fn store_on(disk: &SimDisk) -> Option<Store> {
    Some(Store::new(Bridge(files_on(disk).ok()?)))
}

struct Bridge(Files<SimDisk>);

fn bridged<'a, T>(
    call: impl Future<Output = crate::Result<T>> + Send + 'a,
) -> BackendFuture<'a, T> {
    Box::pin(async {
        call.await.map_err(|error| {
            let kind = match error.kind() {
                crate::ErrorKind::Conflict => ErrorKind::Conflict,
                crate::ErrorKind::StorageFull => ErrorKind::StorageFull,
                _ => ErrorKind::Io,
            };
            Error::new(kind, error.to_string())
        })
    })
}

/// A condition that owns its revision.
struct Owned(Option<Option<ours::Revision>>);

impl Owned {
    fn of(condition: Condition<'_>) -> Self {
        Self(match condition {
            Condition::Any => None,
            Condition::Absent => Some(None),
            Condition::At(revision) => Some(Some(ours::Revision::new(revision.as_str()))),
        })
    }

    fn get(&self) -> ours::Condition<'_> {
        (self.0.as_ref()).map_or(ours::Condition::Any, |it| {
            ours::Condition::still(it.as_ref())
        })
    }
}

impl Backend for Bridge {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        let chunk =
            |it: ours::Chunk| Chunk::new(it.bytes, it.size, Revision::new(it.revision.as_str()));
        bridged(async move { Ok(self.0.read(key, range).await?.map(chunk)) })
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        bridged(async move { self.0.write(key, bytes, Owned::of(condition).get()).await })
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        bridged(self.0.list(folder))
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        bridged(async move { self.0.delete(key, Owned::of(condition).get()).await })
    }

    fn can_rotate(&self) -> bool {
        self.0.can_rotate()
    }

    fn rotate<'a>(&'a self, rotation: Rotation<'a>) -> BackendFuture<'a, ()> {
        bridged(async move {
            let backup_condition = Owned::of(rotation.backup_condition);
            let rotation = ours::Rotation {
                key: rotation.key,
                bytes: rotation.bytes,
                old: &ours::Revision::new(rotation.old.as_str()),
                backup: rotation.backup,
                backup_condition: backup_condition.get(),
            };
            self.0.rotate(rotation).await
        })
    }
}
