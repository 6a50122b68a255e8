//! Steam Auto-Cloud with the manual's settings: a client that copies and deletes files in any order,
//! and may stop anywhere.

use crate::dice::{self, Dice};
use crate::manager::profiles::device::{Device, files_under, result};
use crate::support::{Folder, game, score};
use crate::tables::{Chunks, Seeds, chunk, filled, try_seeds};
use savegame::manager::{Event, Load, Manager, Output, Save};
use savegame::{Document, ErrorKind};
use std::fs;

const MANUAL: &str = include_str!("../../../docs/steam.md");

/// The ends of the names that the manual's root paths match, in any subfolder.
fn synced_endings() -> Vec<&'static str> {
    let rows = MANUAL
        .lines()
        .filter(|it| it.contains("`Studio/Quest/saves`"));
    let ending = |row: &'static str| {
        assert!(row.ends_with("| Yes |"), "it is not recursive: {row}");
        row.split_once("`*").unwrap().1.split_once('`').unwrap().0
    };
    rows.map(ending).collect()
}

fn synced_files(folder: &Folder) -> Vec<String> {
    let (mut files, endings) = (files_under(folder.root()), synced_endings());
    files.retain(|file| endings.iter().any(|it| file.ends_with(it)));
    files
}

/// The files that a sync has to copy or delete, in a random order.
fn differences(from: &Device, to: &Device, dice: &mut Dice) -> Vec<String> {
    let mut files = [from, to].map(|it| synced_files(&it.folder)).concat();
    files.sort();
    files.dedup();
    let bytes = |device: &Device, file: &str| fs::read(device.folder.path(file)).ok();
    files.retain(|file| bytes(from, file) != bytes(to, file));
    files.sort_by_cached_key(|_| dice.below(u64::MAX));
    files
}

fn transfer(from: &Device, to: &Device, files: &[String]) {
    for file in files {
        match from.folder.path(file).exists() {
            true => from.send(to, &[file]),
            false => to.remove(&[file]),
        }
    }
}

fn load(saves: &mut Manager) -> Result<Chunks, ErrorKind> {
    match result(saves, |it| {
        it.read(Load::slot("World").table::<u32, crate::tables::Chunk>("chunks"))
    }) {
        Event::Finished(_, Output::Loaded(save)) => {
            saves.resume(&save).unwrap();
            Ok(saves.open_table(&save, "chunks").unwrap())
        }
        Event::Failed(_, error) => Err(error.kind()),
        other => panic!("{other:?}"),
    }
}

fn world(device: &Device) -> Result<Seeds, ErrorKind> {
    load(&mut device.choose("Ann")).map(|it| try_seeds(&it).unwrap())
}

/// Changes some chunks and saves, a few times. Gives each world that it saved.
fn play(saves: &mut Manager, mut chunks: Chunks, dice: &mut Dice) -> Vec<Seeds> {
    let round = |_| {
        for _ in 0..=dice.below(12) {
            let (key, seed) = (dice.below(12) as u32, dice.below(1 << 30) as u32);
            chunks.insert(&key, &chunk(seed)).unwrap();
        }
        let mut document: Document = saves.new_document();
        chunks.capture(&mut document).unwrap();
        let saved = result(saves, |it| it.write(Save::to("World", document)));
        assert!(matches!(saved, Event::Finished(..)), "{saved:?}");
        try_seeds(&chunks).unwrap()
    };
    (0..3).map(round).collect()
}

#[test]
fn the_settings_take_every_slot_profile_user_and_pack_and_nothing_of_one_device() {
    let (desk, laptop) = (
        Device::with(&[("Ann", 1), ("Ann's friend", 2)]),
        Device::new(),
    );
    let worlds = play(&mut desk.choose("Ann"), filled(12), &mut Dice(0));
    let user = |device: &Device| device.folder.launch().for_user("bea").unwrap();
    user(&desk).save("a", &game(3)).unwrap();
    transfer(&desk, &laptop, &differences(&desk, &laptop, &mut Dice(0)));
    assert_eq!(world(&laptop).ok().as_ref(), worlds.last());
    assert_eq!(
        [laptop.score("Ann's friend"), score(&user(&laptop), "a")],
        [2, 3]
    );
    for own in [
        ".savegame.lock",
        ".savegame.readers",
        ".savegame-0.tmp",
        "ledger",
    ] {
        assert!(
            !synced_endings().iter().any(|it| own.ends_with(it)),
            "{own}"
        );
    }
}

#[test]
fn a_sync_that_stops_anywhere_gives_a_whole_world_or_an_error_and_can_be_finished() {
    let mut interruptions_seen = 0;
    for seed in dice::seeds(4) {
        let mut dice = Dice(seed);
        let (mut from, mut to) = (Device::with(&[("Ann", 1)]), Device::new());
        let mut worlds = play(&mut from.choose("Ann"), filled(12), &mut dice);
        for _ in 0..3 {
            let files = differences(&from, &to, &mut dice);
            for stop in 0..files.len() {
                let to = to.twin();
                transfer(&from, &to, &files[..stop]);
                // The game is launched on what has arrived.
                if to.names() == ["Ann"] {
                    match world(&to) {
                        Ok(world) => assert!(worlds.contains(&world), "{seed}: {files:?}, {stop}"),
                        Err(ErrorKind::Damaged) => interruptions_seen += 1,
                        Err(kind) => assert_eq!((kind, worlds.len()), (ErrorKind::Missing, 3)),
                    }
                }
                transfer(&from, &to, &files[stop..]);
                assert_eq!(
                    world(&to).ok().as_ref(),
                    worlds.last(),
                    "{seed}: {files:?}, {stop}"
                );
            }
            transfer(&from, &to, &files);
            let mut saves = to.choose("Ann");
            let chunks = load(&mut saves).unwrap();
            worlds.extend(play(&mut saves, chunks, &mut dice));
            (from, to) = (to, from);
        }
    }
    assert!(interruptions_seen > 0);
}
