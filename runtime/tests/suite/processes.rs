//! Real processes. Each test starts this binary again, and plays the child's part there.

use crate::support::*;
use crate::tables::{Chunks, chunk, filled, open, seeds};
use savegame::settings::Settings;
use savegame::{Document, ErrorKind, Replace, Section, Store};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const CHILD_FOLDER: &str = "SAVEGAME_TEST_CHILD_FOLDER";

fn child_command(test: &str, folder: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &format!("processes::{test}"), "--nocapture"]);
    command.env(CHILD_FOLDER, folder).stdout(Stdio::null());
    command
}

fn store_of_child() -> Option<Store> {
    std::env::var_os(CHILD_FOLDER).map(|folder| Store::open(folder).unwrap())
}

/// Adds one to the score, in both sections of a save that takes a while to write.
fn count_up(store: &Store) -> u32 {
    loop {
        let mut document = store.read("a").unwrap().value;
        let seen = document.header().unwrap().id();
        let score = document.get::<Game>("main").unwrap().value.score + 1;
        document.insert("main", &game(score)).unwrap();
        document.insert("twin", &game(score)).unwrap();
        match store.write("a", &document, Replace::Only(seen)) {
            Ok(_) => return score,
            Err(error) => assert_eq!(error.kind(), ErrorKind::Conflict),
        }
    }
}

fn folder_at_zero() -> Folder {
    let mut document = Document::of(&game(0)).unwrap();
    document.insert_section("ballast", Section::opaque(1, vec![1; 200_000]));
    document.compress(savegame::Compression::None);
    let folder = Folder::new();
    folder
        .store
        .write("a", &document, Replace::Nothing)
        .unwrap();
    folder
}

#[track_caller]
fn whole_score(store: &Store) -> u32 {
    let read = store.read("a").unwrap();
    assert!(read.report.is_clean(), "{}", read.report);
    let [main, twin] = ["main", "twin"].map(|name| read.value.get::<Game>(name).unwrap().value);
    assert_eq!((&main, &twin), (&game(main.score), &game(main.score)));
    main.score
}

/// Lets the child finish one save, kills it during a later one, and gives the last that it told of.
fn kill_while_saving(mut child: Child, delay: Duration) -> u32 {
    let lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let mut told = lines.map(|line| line.unwrap());
    let first = told.next();
    std::thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap();
    let scores = first
        .into_iter()
        .chain(told)
        .map(|line| line.parse().expect(&line));
    scores.max().expect("the child saved at least once")
}

#[test]
fn a_process_killed_mid_save_loses_nothing() {
    if let Some(store) = store_of_child() {
        // It has an end, so that a child whose parent died does not go on for ever.
        for _ in 0..10_000 {
            // In one write, so that a kill cannot cut the line.
            let line = format!("{}\n", count_up(&store));
            std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
        }
        return;
    }
    let folder = folder_at_zero();
    let mut left_a_temporary_file = 0;
    for round in 0..200 {
        let mut command = child_command("a_process_killed_mid_save_loses_nothing", folder.root());
        let child = command.stderr(Stdio::piped()).spawn().unwrap();
        let told = kill_while_saving(child, Duration::from_micros(round * 37));
        assert!((told..=told + 1).contains(&whole_score(&folder.store)));
        left_a_temporary_file += usize::from(folder.names().len() > 2);
    }
    println!("{left_a_temporary_file} of 200 kills left a temporary file");
    count_up(&folder.store);
    assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
}

#[test]
fn racing_processes_lose_no_update() {
    if let Some(store) = store_of_child() {
        return (0..20).for_each(|_| _ = count_up(&store));
    }
    let folder = folder_at_zero();
    let start = |()| child_command("racing_processes_lose_no_update", folder.root()).spawn();
    for child in [(); 3].map(start) {
        assert!(child.unwrap().wait().unwrap().success());
    }
    assert_eq!(whole_score(&folder.store), 60);
}

/// Holds the lock on `path` as another writer would, and runs `meanwhile` while `write` waits.
#[track_caller]
pub fn waits_for(path: &Path, write: impl FnOnce() + Send, meanwhile: impl FnOnce()) {
    std::thread::scope(|scope| {
        let lock = std::fs::File::open(path).unwrap();
        lock.lock().unwrap();
        let writer = scope.spawn(write);
        std::thread::sleep(Duration::from_millis(150));
        assert!(!writer.is_finished(), "it did not wait for {path:?}");
        meanwhile();
        drop(lock);
    });
}

/// The first release holds only the folder's lock, and another machine only the file's.
#[test]
fn every_writer_waits_for_either_lock() {
    let folder = Folder::with_saves(&[1]);
    let writers: [fn(&Folder); 4] = [
        |it| it.store.save("a", &game(2)).unwrap(),
        |it| _ = it.store.delete("b").unwrap(),
        |it| it.store.export_file("a", it.path("copy")).unwrap(),
        |it| {
            let mut settings = Settings::open(it.path("s.toml"), Sound { volume: 1 }).unwrap();
            settings.value.volume += 1;
            settings.save().unwrap();
        },
    ];
    let locks = [cfg!(unix).then_some(""), Some(".savegame.lock")];
    for lock in locks.into_iter().flatten() {
        for write in writers {
            waits_for(&folder.path(lock), || write(&folder), || {});
        }
    }
}

#[test]
fn an_export_leaves_no_lock_file_and_sweeps_nothing() {
    let (folder, desktop) = (Folder::with_saves(&[1]), Folder::new());
    desktop.write(".savegame-0.tmp", b"from another machine");
    folder.store.export_file("a", desktop.path("a")).unwrap();
    assert_eq!(desktop.names(), [".savegame-0.tmp", "a"]);
    assert!(!desktop.path(".savegame.lock").exists());
}

#[derive(savegame::SaveGame)]
struct Sound {
    volume: u8,
}

/// In a child, because the folder comes from the environment.
#[test]
fn for_app_uses_the_platforms_folder() {
    if store_of_child().is_some() {
        let store = Store::for_app("Studio: One", "Coins").unwrap();
        let folder = Store::folder_for_app("Studio: One", "Coins").unwrap();
        assert!(folder.is_dir());
        let mut settings = Settings::for_app("Studio: One", "Coins", Sound { volume: 1 }).unwrap();
        settings.value.volume = 2;
        settings.save().unwrap();
        return store.save("a", &game(1)).unwrap();
    }
    let home = Folder::new();
    let mut command = child_command("for_app_uses_the_platforms_folder", home.root());
    command
        .env("HOME", home.root())
        .env("APPDATA", home.path("Roaming"));
    assert!(
        command
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("XDG_DATA_HOME")
            .status()
            .unwrap()
            .success()
    );
    let [data, config] = match std::env::consts::OS {
        "windows" => ["Roaming"; 2],
        "macos" => ["Library/Application Support", "Library/Preferences"],
        _ => [".local/share", ".config"],
    };
    let settings = home.path(config).join("Studio%3A One/Coins/settings.toml");
    assert!(settings.is_file());
    assert!(
        home.path(data)
            .join("Studio%3A One/Coins/saves/a.sav")
            .is_file()
    );
}

/// Gives some entries a new seed, and a section the same.
fn count_up_in_a_table(store: &Store) -> u32 {
    let mut document = store.read("a").unwrap().value;
    let mut chunks = Chunks::open(&mut document, "chunks").unwrap().value;
    let score = document.get::<Game>("main").unwrap().value.score + 1;
    (0..10).for_each(|it| {
        chunks
            .insert(&((score * 10 + it) % 40), &chunk(score))
            .unwrap()
    });
    let mut document = Document::of(&game(score)).unwrap();
    chunks.capture(&mut document).unwrap();
    store.write("a", &document, Replace::Compatible).unwrap();
    score
}

#[test]
fn a_process_killed_while_it_saves_and_reclaims_a_table_loses_nothing() {
    const TEST: &str = "a_process_killed_while_it_saves_and_reclaims_a_table_loses_nothing";
    if let Some(store) = store_of_child() {
        for _ in 0..10_000 {
            let line = format!("{}\n", count_up_in_a_table(&store));
            std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
        }
        return;
    }
    let (folder, mut document) = (Folder::new(), Document::of(&game(0)).unwrap());
    filled(0).capture(&mut document).unwrap();
    folder
        .store
        .write("a", &document, Replace::Nothing)
        .unwrap();
    (0..4).for_each(|_| _ = count_up_in_a_table(&folder.store));
    for round in 0..100 {
        let child = child_command(TEST, folder.root())
            .stderr(Stdio::piped())
            .spawn();
        let told = kill_while_saving(child.unwrap(), Duration::from_micros(round * 131));
        let store = folder.launch();
        let score = store
            .read("a")
            .unwrap()
            .value
            .get::<Game>("main")
            .unwrap()
            .value
            .score;
        assert!((told..=told + 1).contains(&score));
        let last_four = (0..40).map(|key| (key, score - (score - key / 10) % 4));
        assert_eq!(seeds(&open(&store, "a")), last_four.collect());
        assert!(
            store
                .earlier_saves("a")
                .unwrap()
                .iter()
                .all(|it| it.loads())
        );
    }
}
