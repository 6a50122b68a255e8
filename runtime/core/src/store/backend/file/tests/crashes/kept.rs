//! The operations that keep, prune, put back or move the files outside the rotation.

use super::laps::{BetaLap, with_lap};
use super::search::{Scenario, every_file, files_of, require, user_store};
use super::{SAVE, put, two_saves};
use crate::inspect::FileRole;
use crate::store::backend::file::tests::Game;
use crate::store::backend::file::tests::sim::{Fault, SimDisk};
use crate::{Error, ErrorKind, Header, KeptReason, Replace, Result, SaveGame, Store};

#[derive(SaveGame)]
#[save(crate = crate, name = "Game", validate = refuse)]
struct Cursed {
    score: u32,
}

fn refuse(_: &CursedSave) -> Result<(), &'static str> {
    Err("is cursed")
}

/// Gives `Ok` if the state was refused and set aside, and otherwise the fault that prevented that.
fn save_cursed(store: &Store, score: u32) -> Result<()> {
    let error = store.save("a", &Cursed { score }).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable);
    let full = std::io::Error::from(std::io::ErrorKind::StorageFull).to_string();
    match error.to_string() {
        text if text.contains("lists this state") => Ok(()),
        text if text.contains(&full) => Err(Error::new(ErrorKind::StorageFull, text)),
        text => Err(Error::new(ErrorKind::Io, text)),
    }
}

fn score_of(file: &[u8]) -> Option<u32> {
    Some(crate::from_bytes::<Game>(file).ok()?.value.score)
}

fn kept_scores(disk: &SimDisk) -> Vec<u32> {
    let kept = files_of(disk, "a", Some(FileRole::Kept));
    let mut scores: Vec<_> = kept.iter().filter_map(|it| score_of(it)).collect();
    scores.sort_unstable();
    scores
}

/// Each is saved by a launch of its own, so none continues another.
fn new_games(disk: &SimDisk, scores: impl IntoIterator<Item = u32>) {
    for score in scores {
        user_store(disk).save("a", &Game { score }).unwrap();
    }
}

#[test]
fn save_that_keeps_a_file() {
    Scenario {
        also: |disk, has_succeeded| {
            require(!has_succeeded || kept_scores(disk) == [2], "2 is not kept")
        },
        ..SAVE
    }
    .holds();
}

#[test]
fn save_after_a_sync_keeps_the_backup_too() {
    Scenario {
        setup: |disk| {
            two_saves(disk);
            put(disk, "a.sav", &crate::to_bytes(&Game { score: 7 }).unwrap());
        },
        outcomes: &[[Some(7), None], [Some(3), None]],
        keeps: every_file,
        ..SAVE
    }
    .holds();
}

/// The score of the oldest file that is not pinned, which is the next to go.
const LEAST: u32 = 50;

/// One pinned file of each kind, and after them as many others as a slot may have.
fn full_slot(disk: &SimDisk) {
    let last_of_its_version = with_lap(10);
    (user_store(disk).write("a", &last_of_its_version, Replace::Compatible)).unwrap();
    let longest_line = user_store(disk);
    longest_line.overwrite("a", &Game { score: 20 }).unwrap();
    for score in [21, 22] {
        longest_line.save("a", &Game { score }).unwrap();
    }
    save_cursed(&user_store(disk), 30).unwrap();
    put(
        disk,
        "a.sav.v1.kept",
        &crate::to_bytes(&Game { score: 40 }).unwrap(),
    );
    put(disk, "a.sav.1a2b3c4d.damaged", &[0; 100]);
    new_games(disk, (LEAST..LEAST + 9).chain([2]));
}

const PRUNE: Scenario = Scenario {
    setup: full_slot,
    keeps: |disk| {
        let mut files = every_file(disk);
        files.retain(|it| score_of(it) != Some(LEAST));
        files
    },
    ..SAVE
};

#[test]
fn save_that_prunes() {
    let start = SimDisk::default();
    full_slot(&start);
    let mut expected = [2, 10, 22, 30, 40].into_iter().chain(LEAST + 1..LEAST + 9);
    assert!(kept_scores(&start).contains(&LEAST));
    assert!(
        expected
            .by_ref()
            .eq(kept_scores(&PRUNE.run_on(&start, None).0))
    );
    Scenario {
        also: |disk, _| {
            let is_durable = score_of(&user_store(disk).export("a").unwrap()) == Some(3);
            let is_pruned = !kept_scores(disk).contains(&LEAST);
            require(is_durable || !is_pruned, "pruning came before the save")
        },
        ..PRUNE
    }
    .holds();
}

#[test]
fn refused_save() {
    Scenario {
        // The second state takes the place of the first, so one of them has to be there throughout.
        run: |store| {
            store.load::<Game>("a")?;
            save_cursed(store, 3)?;
            drop(save_cursed(store, 4));
            Ok(())
        },
        outcomes: &[[Some(2), None]],
        keeps: every_file,
        also: |disk, has_succeeded| {
            require(
                !has_succeeded || !kept_scores(disk).is_empty(),
                "no refused state is kept",
            )
        },
        ..SAVE
    }
    .holds();
}

fn put_back(store: &Store, reason: KeptReason) -> Result<()> {
    let earlier = store.earlier_saves_as::<Game>("a")?;
    let chosen = earlier.iter().find(|it| it.reason == reason).unwrap();
    store.put_back(chosen).map(drop)
}

#[test]
fn put_back_of_a_kept_file() {
    Scenario {
        setup: |disk| {
            new_games(disk, [7]);
            two_saves(disk);
        },
        run: |store| put_back(store, KeptReason::NotContinued),
        outcomes: &[[Some(2), None], [Some(7), None]],
        also: |disk, has_succeeded| {
            let expected: &[u32] = if has_succeeded { &[2, 7] } else { &[7] };
            require(kept_scores(disk).ends_with(expected), "a line is not kept")
        },
        ..SAVE
    }
    .holds();
}

#[test]
fn put_back_of_the_backup() {
    Scenario {
        run: |store| put_back(store, KeptReason::Backup),
        outcomes: &[[Some(2), None], [Some(1), None]],
        keeps: every_file,
        ..SAVE
    }
    .holds();
}

#[test]
fn save_after_a_beta_has_migrated_the_slot() {
    Scenario {
        setup: |disk| {
            let store = user_store(disk);
            store.write("a", &with_lap(2), Replace::Compatible).unwrap();
            let mut read = store.read("a").unwrap().value;
            read.upgrade::<BetaLap>("lap", &Default::default()).unwrap();
            store.write_back("a", &read).unwrap();
            let migrated = Header::from_bytes(&store.export("a").unwrap()).unwrap();
            assert_eq!(migrated.section("lap").unwrap().version(), 2);
        },
        run: |store| match store.write("a", &with_lap(3), Replace::Compatible) {
            // A save that cannot read the original takes the beta's file for later progress.
            Err(error) if error.kind() == ErrorKind::TooNew => Err(Error::new(ErrorKind::Io, "")),
            written => written.map(drop),
        },
        keeps: every_file,
        ..SAVE
    }
    .holds();
}

const RENAME: Scenario = Scenario {
    setup: |disk| {
        new_games(disk, [7, 8]);
        two_saves(disk);
        put(disk, "a.sav.1a2b3c4d.damaged", &[0; 100]);
    },
    run: |store| store.rename("a", "b"),
    outcomes: &[[Some(2), None], [Some(2), Some(2)], [None, Some(2)]],
    keeps: every_file,
    also: |disk, _| {
        let store = user_store(disk);
        let mut slots = ["a", "b"]
            .into_iter()
            .filter(|it| store.info(it).unwrap().exists());
        require(
            slots.all(|it| files_of(disk, it, None).len() == 5),
            "a slot lacks some of its files",
        )
    },
};

#[test]
fn rename_with_kept_files() {
    RENAME.holds();
}

#[test]
fn rename_on_a_full_disk_leaves_no_stray_file() {
    let start = SimDisk::default();
    (RENAME.setup)(&start);
    let before = start.state().file_names();
    let calls = RENAME.run_on(&start, None).0.state().calls.len();
    let mut undone = 0;
    for at in 0..calls {
        let (disk, result) = RENAME.run_on(&start, Some((at, Fault::Full)));
        let after = disk.state().file_names();
        if !after.iter().any(|it| it == "b.sav") {
            assert_eq!(result.unwrap_err().kind(), ErrorKind::StorageFull);
            assert_eq!(after, before, "the disk was full from call {at}");
            undone += 1;
        }
    }
    assert!(
        undone > calls / 2,
        "only {undone} of {calls} renames were undone"
    );
}
