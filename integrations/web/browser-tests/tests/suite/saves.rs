//! Saving and loading in a browser that works.

use crate::browser::Browser;
use browser_tests::{Game, save};
use savegame::{ErrorKind, Store};
use serde_json::json;
use std::time::{Duration, SystemTime};

#[test]
fn the_conformance_suite_passes() {
    Browser::open().run("game.check_backend()");
}

#[test]
fn saves_outlast_a_reload_and_a_restart() {
    let mut browser = Browser::open();
    browser.fails("game.load('Slot 1')", "Missing");
    browser.run("game.save('Slot 1', 50, 10)");
    // Natively this many blocks would be compressed on several threads.
    browser.run("game.save('セーブ', 60, 5 << 20)");
    browser.reload();
    assert_eq!(browser.run("game.load('Slot 1')"), json!([50]));
    browser.restart();
    assert_eq!(browser.run("game.load('セーブ')"), json!([60]));
    let newest_first = json!(["セーブ Ready", "Slot 1 Ready"]);
    assert_eq!(browser.run("game.list()"), newest_first);
}

#[test]
fn a_native_version_1_save_migrates_and_the_browsers_file_loads_natively() {
    let folder = tempfile::tempdir().unwrap();
    let native = Store::open(&folder).unwrap();
    let map = Game::new(50, 9000).map;
    let launch_day = save::v1::Game { score: 50, map };
    native.save("Slot 1", &launch_day).unwrap();
    let file = std::fs::read(folder.path().join("Slot 1.sav")).unwrap();

    let browser = Browser::open();
    browser.run(&format!("game.import_file('a', new Uint8Array({file:?}))"));
    let loaded = browser.run("game.load('a')");
    assert_eq!(loaded[0], 50);
    assert!(loaded[1].as_str().unwrap().contains("migrated"), "{loaded}");
    browser.reload();
    assert_eq!(browser.run("game.load('a')"), json!([50]), "written back");

    browser.run("game.save('a', 51, 9000)");
    let file = browser.run("Array.from(await game.export_file('a'))");
    let file: Vec<u8> = serde_json::from_value(file).unwrap();
    std::fs::write(folder.path().join("Slot 2.sav"), file).unwrap();
    let loaded = native.load::<Game>("Slot 2").unwrap();
    assert!(loaded.value == Game::new(51, 9000) && loaded.report.is_clean());
    let time = loaded.header().unwrap().metadata().time.unwrap();
    let (now, day) = (SystemTime::now(), Duration::from_secs(24 * 3600));
    assert!((now - day..now + day).contains(&time), "{time:?}");
}

/// Players' browsers hold this layout, so the test spells it out, and it is never changed.
#[test]
fn a_database_of_layout_1_opens() {
    let file = savegame::to_bytes(&Game::new(50, 9000)).unwrap();
    let browser = Browser::open();
    browser.run(&format!(
        "new Promise((resolve, reject) => {{
            const file = new Uint8Array({file:?}), request = indexedDB.open('game', 1);
            const head = {{ revision: 'first', size: file.length, bytes: file.slice(0, 4096) }};
            request.onupgradeneeded = () => {{
                request.result.createObjectStore('heads').put(head, 'Slot 1.sav');
                request.result.createObjectStore('tails').put(file.slice(4096), 'Slot 1.sav');
            }};
            request.onsuccess = () => resolve(request.result.close());
            request.onerror = () => reject(request.error);
        }})"
    ));
    assert_eq!(browser.run("game.list()"), json!(["Slot 1 Ready"]));
    assert_eq!(browser.run("game.load('Slot 1')"), json!([50]));
}

#[test]
fn the_manager_continues_and_autosaves_under_both_drivers() {
    let browser = Browser::open();
    browser.run("game.save('Slot 1', 50, 0)");
    for (spawns_worker, score) in [(false, 51), (true, 52), (false, 53), (true, 54), (true, 55)] {
        browser.reload();
        let played = browser.run(&format!("game.play_under_manager({spawns_worker})"));
        assert_eq!(played, score);
    }
}

#[test]
fn a_blocking_store_works_in_memory_and_never_hangs_the_page() {
    let browser = Browser::open();
    assert_eq!(browser.run("game.round_trip_in_memory(7, 5 << 20)"), 7);
    browser.fails("game.list_blocking()", "Unsupported");
}

#[test]
fn outside_a_browser_it_fails_without_a_panic() {
    let store = Store::from(savegame_web::open("game"));
    let error = store.save("a", &Game::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn tables_outlast_reloads() {
    let browser = Browser::open();
    for launch in 1..=5 {
        let points = browser.run("game.play_in_a_large_world().then(it => [...it])");
        assert_eq!(points, json!([50 * launch, launch]));
        browser.reload();
    }
    let exported = browser.run("game.export_file('World').then(it => it.length)");
    assert!((1_000_000..1_100_000).contains(&exported.as_u64().unwrap()));
}
