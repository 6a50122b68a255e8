//! Lost replies, a full bucket and a server that dies.

use crate::proxy::{reply, store_behind};
use crate::server::Server;
use crate::support::{Game, game, moves};
use savegame::{Document, ErrorKind, Replace, Result, SaveId, Store};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn write(store: &Store, moves: &[u32], replace: Replace) -> Result<SaveId> {
    store.write("slot", &Document::of(&game(moves))?, replace)
}

/// The server takes the first write of `key`, `meanwhile` runs, and the client gets `instead`.
fn losing_a_reply(
    server: &Server,
    prefix: &str,
    key: &'static str,
    instead: Vec<u8>,
    meanwhile: impl Fn() + Send + Sync + 'static,
) -> (Store, Arc<AtomicBool>) {
    let was_lost = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&was_lost);
    let store = store_behind(server, prefix, move |request| {
        let reply = request.forward();
        if !request.is_put_of(key) || flag.swap(true, SeqCst) {
            return reply;
        }
        meanwhile();
        instead.clone()
    });
    (store, was_lost)
}

#[test]
fn a_write_whose_reply_is_lost_is_no_conflict() {
    let server = Server::shared();
    // After a 503 the client sends the write again, and its condition no longer holds.
    for (way, instead) in [("dropped", Vec::new()), ("retried", reply(503, "SlowDown"))] {
        let prefix = format!("lost/{way}");
        let losing = |key| losing_a_reply(&server, &prefix, key, instead.clone(), || {});
        let (store, was_lost) = losing("/slot.sav");
        let mut id = write(&store, &[1], Replace::Nothing).unwrap();
        assert!(was_lost.load(SeqCst));

        for (number, key) in [(2, "/slot.sav"), (3, "/slot.sav.bak")] {
            let (store, was_lost) = losing(key);
            id = write(&store, &[number], Replace::Only(id)).unwrap();
            assert!(was_lost.load(SeqCst));
            assert_eq!(id.sequence(), u64::from(number), "saved once, not twice");
            assert_eq!(moves(&store, "slot"), [number]);
        }
    }
}

#[test]
fn a_lost_reply_is_no_conflict_even_if_someone_has_built_on_the_write() {
    let server = Server::shared();
    let other = server.store("overtaken");
    let first = write(&other, &[1], Replace::Nothing).unwrap();
    let overtake = move || {
        assert_eq!(moves(&other, "slot"), [1, 2]);
        other.save("slot", &game(&[1, 2, 3])).unwrap();
    };
    let instead = reply(503, "SlowDown");
    let (store, _) = losing_a_reply(&server, "overtaken", "/slot.sav", instead, overtake);
    write(&store, &[1, 2], Replace::Only(first)).unwrap();
    assert_eq!(moves(&store, "slot"), [1, 2, 3]);
}

#[test]
fn a_save_that_got_through_before_an_outage_does_not_block_its_retry() {
    let server = Server::shared();
    let first = write(&server.store("outage"), &[1], Replace::Nothing).unwrap();
    let (is_down, has_failed) = (Arc::new(AtomicBool::new(false)), AtomicBool::new(false));
    let network = Arc::clone(&is_down);
    let store = store_behind(&server, "outage", move |request| {
        if network.load(SeqCst) {
            return Vec::new();
        }
        let reply = request.forward();
        if request.is_put_of("/slot.sav") && !has_failed.swap(true, SeqCst) {
            network.store(true, SeqCst);
            return Vec::new();
        }
        reply
    });
    let error = write(&store, &[2], Replace::Only(first)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io, "{error}");
    is_down.store(false, SeqCst);
    assert_eq!(moves(&server.store("outage"), "slot"), [2]);
    write(&store, &[3], Replace::Only(first)).unwrap();
    assert_eq!(moves(&store, "slot"), [3]);
}

#[test]
fn a_refused_write_has_its_kind_and_keeps_the_old_save() {
    let server = Server::shared();
    server.store("refused").save("slot", &game(&[1])).unwrap();
    for (status, code, kind) in [
        (507, "XMinioStorageFull", ErrorKind::StorageFull),
        (403, "QuotaExceeded", ErrorKind::StorageFull),
        (403, "AccessDenied", ErrorKind::Io),
        (500, "InternalError", ErrorKind::Io),
    ] {
        let store = store_behind(&server, "refused", move |request| {
            match request.is_put_of("/slot.sav") {
                true => reply(status, code),
                false => request.forward(),
            }
        });
        let error = store.save("slot", &game(&[2])).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().contains(code), "{error}");
        assert_eq!(moves(&store, "slot"), [1]);
    }
}

#[test]
fn a_server_that_dies_mid_save_gives_an_error_and_keeps_the_old_save() {
    let server = Server::private();
    let direct = server.store("game");
    direct.save("slot", &game(&[1])).unwrap();
    let (victim, has_died) = (Arc::downgrade(&server), AtomicBool::new(false));
    let store = store_behind(&server, "game", move |request| {
        if !request.is_put_of("/slot.sav") || has_died.swap(true, SeqCst) {
            return request.forward();
        }
        let _upload = request.forward_half();
        victim.upgrade().unwrap().kill();
        Vec::new()
    });
    // Random, so that it stays some megabytes long.
    let large = game(&Vec::from_iter((0..1 << 21).map(|_| fastrand::u32(..))));
    let error = store.save("slot", &large).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io, "{error}");
    // Not `Missing`, which would start a new game.
    let error = direct.load::<Game>("slot").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io, "{error}");

    server.start();
    let loaded = direct.load::<Game>("slot").unwrap();
    assert_eq!(loaded.value, game(&[1]));
    assert!(loaded.report.is_clean(), "{}", loaded.report);
    store.save("slot", &large).unwrap();
    assert!(moves(&direct, "slot") == large.moves);
}
