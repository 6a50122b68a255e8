//! Saves that race a rename, and the marker that a rename leaves.

use crate::proxy::store_behind;
use crate::server::Server;
use crate::support::{Game, backend_at, client_at, game, moves, slots};
use savegame::backend::{Backend, Condition};
use savegame::{ErrorKind, Header};
use savegame_cloud::object_store::{ObjectStoreExt, path::Path};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use tokio::runtime::Runtime;

#[test]
fn a_save_before_any_request_of_a_rename_is_not_lost() {
    let server = Server::shared();
    let mut outcomes = Vec::new();
    for at in 0.. {
        let prefix = format!("renames/race-{at}");
        let direct = server.store(&prefix);
        for number in [1, 2] {
            direct.save("old", &game(&[number])).unwrap();
        }
        let requests = Arc::new(AtomicUsize::new(0));
        let (player, count) = (direct.clone(), Arc::clone(&requests));
        let store = store_behind(&server, &prefix, move |request| {
            if count.fetch_add(1, SeqCst) == at {
                player.save("old", &game(&[3])).unwrap();
            }
            request.forward()
        });
        let renamed = store.rename("old", "new").map_err(|error| error.kind());
        if requests.load(SeqCst) <= at {
            break;
        }
        let found = Vec::from_iter(slots(&direct).iter().map(|slot| moves(&direct, slot)));
        assert!(found.contains(&vec![3]), "request {at} leaves {found:?}");
        outcomes.push(renamed);
    }
    outcomes.dedup();
    assert_eq!(outcomes, [Ok(()), Err(ErrorKind::Conflict), Ok(())]);
}

#[test]
fn the_old_name_is_free_after_a_rename() {
    let server = Server::shared();
    let store = server.store("renames/free");
    store.save("a", &game(&[1])).unwrap();
    store.rename("a", "b").unwrap();
    let error = store.load::<Game>("a").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Missing);
    store.rename("b", "a").unwrap();
    assert_eq!(slots(&store), ["a"]);
    store.save("b", &game(&[2])).unwrap();
    assert_eq!([moves(&store, "a"), moves(&store, "b")], [[1], [2]]);
    assert_eq!(store.diagnose("b").unwrap().len(), 1);
}

#[test]
fn listings_read_one_marker_once() {
    let server = Server::shared();
    let direct = server.store("renames/cheap");
    direct.save("0", &game(&[1])).unwrap();
    for number in 0..5 {
        let [from, to] = [number, number + 1].map(|it| it.to_string());
        direct.rename(&from, &to).unwrap();
    }
    let requests = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&requests);
    let store = store_behind(&server, "renames/cheap", move |request| {
        count.fetch_add(1, SeqCst);
        request.forward()
    });
    for expected in [3, 2] {
        assert_eq!(slots(&store), ["5"]);
        assert_eq!(requests.swap(0, SeqCst), expected);
    }
}

/// Buckets hold such markers, so the test spells one out, and it is never changed.
#[test]
fn a_marker_has_its_documented_bytes_until_the_slot_is_deleted() {
    let server = Server::shared();
    let store = server.store("renames/marker");
    store.save("a", &game(&[1])).unwrap();
    store.rename("a", "b").unwrap();
    let (client, runtime) = (client_at(server.port()).build(), Runtime::new().unwrap());
    let (client, path) = (client.unwrap(), Path::from("renames/marker/a.sav"));
    let stored = || runtime.block_on(async { client.get(&path).await?.bytes().await });
    let marker = stored().unwrap();
    assert_eq!(marker, "savegame: deleted\n");
    let error = Header::from_bytes(&marker).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotASave);
    assert!(!store.delete("a").unwrap());
    assert!(stored().is_err());
}

#[test]
fn an_object_of_a_markers_size_is_no_marker() {
    let server = Server::shared();
    let (backend, runtime) = (backend_at(server.port(), "renames/twin"), Runtime::new());
    runtime.unwrap().block_on(async {
        let write = |bytes| backend.write("a", bytes, Condition::Absent);
        write(b"savegame: deleted\n").await.unwrap_err();
        write(b"savegame: present\n").await.unwrap();
        assert_eq!(backend.list("").await.unwrap(), ["a"]);
        let part = backend.read("a", 10..13).await.unwrap().unwrap();
        assert_eq!((&part.bytes[..], part.size), (&b"pre"[..], 18));
        let error = write(b"other").await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Conflict);
    });
}
