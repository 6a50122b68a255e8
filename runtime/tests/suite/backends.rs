//! The backends, the conformance suite, and a store on a backend that misbehaves.

use crate::support::*;
use savegame::backend::{Backend, BackendFuture, Chunk, Condition, FileBackend, MemoryBackend};
use savegame::testing::{Fault, FaultyBackend, Operation, check_backend};
use savegame::{AsyncStore, Document, ErrorKind, LoadOptions};
use savegame::{Replace, SaveId, Store};
use std::ops::Range;
use std::task::Poll;

/// Makes each operation wait once, as a remote one does, and may check conditions too early.
struct Remote {
    inner: MemoryBackend,
    is_atomic: bool,
}

async fn wait() {
    let mut has_waited = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

impl Backend for Remote {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        Box::pin(async move {
            wait().await;
            self.inner.read(key, range).await
        })
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        only: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            let current = self.inner.read(key, 0..0).await?;
            only.check(current.as_ref().map(|it| &it.revision))?;
            wait().await;
            let only = if self.is_atomic { only } else { Condition::Any };
            self.inner.write(key, bytes, only).await
        })
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        self.inner.list(folder)
    }

    fn delete<'a>(&'a self, key: &'a str, only: Condition<'a>) -> BackendFuture<'a, ()> {
        self.inner.delete(key, only)
    }
}

fn remote(is_atomic: bool) -> Remote {
    let inner = MemoryBackend::new();
    Remote { inner, is_atomic }
}

/// A store whose slot `a` has a score of 1, with that save's id.
fn faulty_store() -> (FaultyBackend, Store, SaveId) {
    let backend = FaultyBackend::new(MemoryBackend::new());
    let store = Store::new(backend.clone());
    let id = write(&store, 1, Replace::Nothing).unwrap();
    (backend, store, id)
}

fn write(store: &Store, score: u32, replace: Replace) -> savegame::Result<SaveId> {
    store.write("a", &Document::of(&game(score))?, replace)
}

fn fail_next_save(backend: &FaultyBackend, fault: Fault) {
    let mut fault = Some(fault);
    backend.inject(move |call| {
        fault.take_if(|_| call.operation == Operation::Write && call.key == "a.sav")
    });
}

#[test]
fn our_backends_conform() {
    let folder = Folder::new();
    check_backend(&FileBackend::open(folder.root()).unwrap()).unwrap();
    check_backend(&MemoryBackend::new()).unwrap();
    check_backend(&FaultyBackend::new(MemoryBackend::new())).unwrap();
    check_backend(&remote(true)).unwrap();
}

#[test]
fn the_suite_catches_broken_backends() {
    let error = check_backend(&remote(false)).unwrap_err().to_string();
    assert!(error.contains("no racing write is lost"), "{error}");
    let backend = FaultyBackend::new(MemoryBackend::new());
    backend.inject(|call| {
        (call.range.end > 1 << 20 && call.operation == Operation::Write)
            .then_some(Fault::FlipBit(9))
    });
    let error = check_backend(&backend).unwrap_err().to_string();
    assert!(
        error.contains("an object of 3145728 bytes comes back"),
        "{error}"
    );
}

#[test]
fn the_blocking_store_waits_for_a_backend_that_makes_it() {
    let store = Store::new(remote(true));
    for score in 0..40 {
        store.save(&format!("slot {score}"), &game(score)).unwrap();
    }
    assert_eq!((slots(&store).len(), score(&store, "slot 7")), (40, 7));
    assert_eq!(store.free_space().unwrap(), None);
}

/// It holds if it compiles.
#[expect(dead_code)]
fn async_operations_can_move_between_threads(store: &AsyncStore, live: &mut Game) -> impl Send {
    async move {
        let unshareable = std::cell::Cell::new(1_u32);
        let saved = store.save("a", &unshareable.get());
        saved.await?;
        let options = LoadOptions::new().lend(&60_u32);
        let document = store.read_with("a", &options).await?.value;
        store.load_with::<Game>("a", &options).await?;
        store.write("a", &document, Replace::Compatible).await?;
        store.load_or_create("a", || game(1)).await?;
        store.restore("a", live).await?;
        store.list_as::<Game>().await?;
        store.import::<Game>("b", &store.export("a").await?).await?;
        store.copy("a", "c").await?;
        store.rename("c", "d").await?;
        store.thumbnail("a").await?;
        store.diagnose("a").await?;
        store.delete("d").await
    }
}

#[test]
fn a_write_whose_reply_was_lost_is_recognised_as_our_own() {
    for fault in [Fault::LostReply, Fault::Resent] {
        let (backend, store, first) = faulty_store();
        fail_next_save(&backend, fault);
        let second = write(&store, 2, Replace::Only(first)).unwrap();
        assert_eq!((second.sequence(), score(&store, "a")), (2, 2));
        assert_eq!(store.info("a").unwrap().header.unwrap().id(), second);
    }
}

#[test]
fn so_is_one_that_someone_has_saved_on_top_of() {
    let inner = MemoryBackend::new();
    let (backend, other) = (FaultyBackend::new(inner.clone()), Store::new(inner));
    let store = Store::new(backend.clone());
    let first = write(&store, 1, Replace::Nothing).unwrap();
    let mut has_written = false;
    backend.inject(move |call| {
        if std::mem::take(&mut has_written) {
            assert_eq!(score(&other, "a"), 2);
            other.save("a", &game(3)).unwrap();
        }
        has_written = call.operation == Operation::Write && call.key == "a.sav";
        has_written.then_some(Fault::Resent)
    });
    assert_eq!(
        write(&store, 2, Replace::Only(first)).unwrap().sequence(),
        2
    );
    assert_eq!(score(&store, "a"), 3);
}

#[test]
fn so_is_one_that_could_not_be_confirmed_at_the_time() {
    let (backend, store, first) = faulty_store();
    let mut is_offline = false;
    backend.inject(move |call| {
        if is_offline {
            return Some(Fault::Io);
        }
        is_offline = call.operation == Operation::Write && call.key == "a.sav";
        is_offline.then_some(Fault::LostReply)
    });
    assert_eq!(kind(write(&store, 2, Replace::Only(first))), ErrorKind::Io);
    backend.heal();
    let stranger = Store::new(backend.clone());
    assert_eq!(
        kind(write(&stranger, 9, Replace::Only(first))),
        ErrorKind::Conflict
    );
    write(&store, 3, Replace::Only(first)).unwrap();
    assert_eq!(
        kind(write(&store, 4, Replace::Only(first))),
        ErrorKind::Conflict
    );
    assert_eq!(score(&store, "a"), 3);
}

#[test]
fn no_operation_conflicts_with_its_own_resent_calls() {
    let (backend, store, _) = faulty_store();
    let mut seen = Vec::new();
    backend.inject(move |call| {
        let is_first = !seen.contains(call);
        seen.push(call.clone());
        is_first.then_some(Fault::Resent)
    });
    store.save("a", &game(2)).unwrap();
    store.copy("a", "b").unwrap();
    store.rename("a", "c").unwrap();
    assert!(store.delete("b").unwrap());
    assert_eq!(
        (slots(&store), score(&store, "c")),
        (vec!["c".to_owned()], 2)
    );
}

#[test]
fn a_failed_write_keeps_the_old_save() {
    for (fault, expected) in [
        (Fault::Io, ErrorKind::Io),
        (Fault::StorageFull, ErrorKind::StorageFull),
    ] {
        let (backend, store, _) = faulty_store();
        fail_next_save(&backend, fault);
        assert_eq!(kind(store.save("a", &game(2))), expected);
        assert_eq!(score(&store, "a"), 1);
    }
}

#[test]
fn a_file_that_cannot_be_read_just_now_is_neither_passed_over_nor_replaced() {
    let (backend, store, _) = faulty_store();
    store.save("a", &game(2)).unwrap();
    backend.inject(|call| {
        (call.operation == Operation::Read && call.key == "a.sav").then_some(Fault::Io)
    });
    assert_eq!(kind(store.load_or_create("a", || game(9))), ErrorKind::Io);
    assert_eq!(kind(store.overwrite("a", &game(9))), ErrorKind::Io);
    assert_eq!(
        store.list().unwrap()[0].status,
        savegame::SlotStatus::Unreadable(ErrorKind::Io)
    );
    backend.inject(|_| Some(Fault::Stall(std::time::Duration::from_micros(1))));
    assert_eq!(score(&store, "a"), 2);
}

#[test]
fn a_key_cannot_leave_the_folder() {
    let folder = Folder::new();
    let backend = FileBackend::open(folder.path("saves")).unwrap();
    for key in ["../x", "a/../../x", "a//b", "", "."] {
        let mut write = backend.write(key, b"x", Condition::Any);
        let polled = write
            .as_mut()
            .poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        assert_eq!(polled.map(kind), Poll::Ready(ErrorKind::BadName));
    }
    assert!(folder.names().is_empty());
}

#[test]
fn an_error_names_each_cause_once_and_its_fix_last() {
    use std::error::Error as _;

    let disk = std::io::Error::other("the disk is on fire");
    let error = savegame::Error::new(ErrorKind::Io, "cannot write");
    let error = error.with_hint("put it out").with_source(disk);
    assert_eq!(
        error.to_string(),
        "cannot write: the disk is on fire; put it out"
    );
    assert_eq!(
        error.without_hints().to_string(),
        "cannot write: the disk is on fire"
    );
    assert!(error.source().is_none());
    assert!(error.underlying().unwrap().is::<std::io::Error>());
}
