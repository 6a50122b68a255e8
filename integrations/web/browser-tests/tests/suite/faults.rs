//! A full quota, transactions that fail late, and storage that vanishes.

use crate::browser::{Brand, Browser};
use serde_json::json;
use std::fs;
use std::path::Path;

#[test]
fn a_full_quota_is_storage_full_and_leaves_the_old_save() {
    let kilobytes = json!({ "dom.quotaManager.temporaryStorage.fixedLimit": 1 << 10 });
    let browser = Browser::with_firefox_preferences(kilobytes);
    let quota = json!({ "quotaSize": 1 << 20 });
    browser.devtools("Storage.overrideQuotaForOrigin", quota);
    browser.run("game.save('a', 1, 10_000)");
    browser.fails("game.save('a', 2, 2 << 20)", "StorageFull");
    browser.reload();
    assert_eq!(browser.run("game.load('a')"), json!([1]));
    browser.run("game.save('a', 3, 10_000)");
}

#[test]
fn a_save_succeeds_only_once_its_transaction_has_committed_strictly() {
    let browser = Browser::open();
    // Calls `afterPut` when the last request of a write to the slot has succeeded.
    browser.run(
        "void ((put) => IDBObjectStore.prototype.put = function (value, key) {
            const request = put.call(this, value, key);
            if (this.name == 'tails' && key == 'a.sav')
                request.addEventListener('success', () => afterPut(this.transaction));
            return request;
        })(IDBObjectStore.prototype.put)",
    );
    browser.run(
        "void (globalThis.afterPut = (it) =>
            it.addEventListener('complete', () => (globalThis.committed = it.durability)))",
    );
    let save = "game.save('a', 1, 10_000).then(next_frame).then(() => committed)";
    assert_eq!(browser.run(save), "strict");

    browser.run("void (globalThis.afterPut = (it) => it.abort())");
    browser.fails("game.save('a', 2, 10_000)", "Io");
    assert_eq!(browser.run("game.load('a')"), json!([1]));
}

#[test]
fn a_page_that_closes_mid_write_leaves_the_old_save() {
    let browser = Browser::open();
    browser.run("game.save('a', 1, 10_000)");
    // An endless chain of requests keeps the write's transaction from committing.
    browser.run(
        "new Promise((stalled) => {
            const put = IDBObjectStore.prototype.put;
            IDBObjectStore.prototype.put = function (value, key) {
                const request = put.call(this, value, key);
                const stall = () => (this.count().onsuccess = () => (stalled(), stall()));
                if (key == 'a.sav') stall();
                return request;
            };
            game.save('a', 2, 10_000);
        })",
    );
    browser.reload();
    assert_eq!(browser.run("game.load('a')"), json!([1]));
}

#[test]
fn saving_goes_on_after_the_player_clears_the_sites_data() {
    let browser = Browser::open();
    browser.run("game.save('a', 1, 10)");
    let everything = json!({ "storageTypes": "all" });
    browser.devtools("Storage.clearDataForOrigin", everything);
    if Brand::under_test() == Brand::Firefox {
        browser.run(
            "void await new Promise((done) => (indexedDB.deleteDatabase('game').onsuccess = done))",
        );
    }
    assert_eq!(browser.run("game.list()"), json!([]));
    browser.run("game.save('a', 2, 10)");
    assert_eq!(browser.run("game.load('a')"), json!([2]));
}

#[test]
fn storage_that_is_foreign_or_forbidden_is_not_a_missing_save() {
    let browser = Browser::open();
    for version in [1, 2] {
        browser.run(&format!(
            "new Promise((opened) => (indexedDB.open('game', {version}).onsuccess =
                (event) => opened(event.target.result.close())))"
        ));
        browser.fails("game.load('a')", "Io(slot \"a\": the database is another");
    }
    browser.run("void Object.defineProperty(globalThis, 'indexedDB', { value: undefined })");
    browser.fails("game.load('a')", "Io(slot \"a\": the browser gives");
}

/// Deletes the files of this size, as a disk cleaner might, and counts them.
fn delete_files(folder: &Path, size: &std::ops::Range<u64>) -> usize {
    let delete = |entry: fs::DirEntry| match entry.metadata().unwrap() {
        it if it.is_dir() => delete_files(&entry.path(), size),
        // Both browsers name the file of a value by a number.
        it if size.contains(&it.len()) && entry.path().extension().is_none() => {
            fs::remove_file(entry.path()).map(|()| 1).unwrap()
        }
        _ => 0,
    };
    fs::read_dir(folder).unwrap().flatten().map(delete).sum()
}

#[test]
fn a_value_that_the_browser_has_lost_is_damage_and_the_backup_stands_in() {
    let mut browser = Browser::open();
    browser.run("game.save('a', 1, 10_000)");
    browser.run("game.save('a', 2, 1_500_000)");
    browser.restart_after(|profile| assert_eq!(delete_files(&profile, &(1_400_000..1_700_000)), 1));
    let loaded = browser.run("game.load('a')");
    assert!(loaded[0] == 1 && loaded[1].is_string(), "{loaded}");
    browser.run("game.save('a', 3, 10_000)");
    assert_eq!(browser.run("game.load('a')"), json!([3]));

    browser.run("game.save('a', 4, 10_000)");
    browser.run(
        "new Promise((done) => (indexedDB.open('game').onsuccess = ({ target: { result } }) => {
            const transaction = result.transaction('heads', 'readwrite');
            transaction.objectStore('heads').put(null, 'a.sav');
            transaction.oncomplete = () => done(result.close());
        }))",
    );
    assert_eq!(browser.run("game.load('a')")[0], 3);
    browser.run("game.save('a', 5, 10_000)");
}
