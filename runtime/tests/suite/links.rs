//! Slots and folders that a player has linked to elsewhere.

use crate::support::*;
use savegame::backend::{Backend, FileBackend};
use savegame::{ErrorKind, SlotStatus, Store};
use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::task::{Context, Poll, Waker};
use std::thread;

/// A folder whose slot `a` is a link, and the folder that it leads to, with a score of 1.
fn linked() -> (Folder, Folder) {
    let (near, far) = (Folder::new(), Folder::with_saves(&[1]));
    symlink(far.path("a.sav"), near.path("a.sav")).unwrap();
    (near, far)
}

#[test]
fn a_save_goes_through_a_chain_of_links_and_its_backup_stays_near() {
    let (middle, far) = linked();
    let near = Folder::new();
    symlink(middle.path("a.sav"), near.path("a.sav")).unwrap();
    let first = far.read("a.sav");
    near.store.save("a", &game(2)).unwrap();
    assert_eq!(score(&far.store, "a"), 2);
    assert!(near.path("a.sav").is_symlink() && middle.path("a.sav").is_symlink());
    assert_eq!(near.read("a.sav.bak"), first);
    assert_eq!(far.names(), ["a.sav"]);
}

#[test]
fn a_link_within_the_folder_does_not_wait_for_its_own_lock() {
    let folder = Folder::with_saves(&[1]);
    symlink("a.sav", folder.path("b.sav")).unwrap();
    symlink(".", folder.path("alias")).unwrap();
    let store = Store::open(folder.path("alias")).unwrap();
    store.save("b", &game(2)).unwrap();
    assert_eq!(score(&folder.store, "a"), 2);
}

/// Tools such as `stow` link every file of a folder.
#[test]
fn nor_does_a_linked_lock_file() {
    let (near, far) = linked();
    symlink(far.path(".savegame.lock"), near.path(".savegame.lock")).unwrap();
    near.store.save("a", &game(2)).unwrap();
    assert_eq!(score(&far.store, "a"), 2);
}

#[test]
fn stores_that_link_into_each_other_both_get_on() {
    let [left, right] = [(); 2].map(|()| Folder::with_saves(&[0]));
    thread::scope(|scope| {
        for (near, far) in [(&left, &right), (&right, &left)] {
            symlink(far.path("a.sav"), near.path("b.sav")).unwrap();
            scope.spawn(|| (1..=100).for_each(|it| near.store.save("b", &game(it)).unwrap()));
        }
    });
    assert_eq!([left, right].map(|it| score(&it.store, "a")), [100; 2]);
}

#[test]
fn a_save_waits_for_both_locks_of_the_targets_folder() {
    for lock in ["", ".savegame.lock"] {
        let (near, far) = linked();
        let save = || near.store.save("a", &game(2)).unwrap();
        crate::processes::waits_for(&far.path(lock), save, || {
            assert_eq!(score(&far.store, "a"), 1);
        });
        assert_eq!(score(&far.store, "a"), 2);
    }
}

#[test]
fn a_link_that_is_deleted_while_a_write_waits_is_not_followed() {
    let (near, far) = linked();
    let export = || FileBackend::write_file(near.path("a.sav"), b"new").unwrap();
    crate::processes::waits_for(near.root(), export, || {
        fs::remove_file(near.path("a.sav")).unwrap();
    });
    assert_eq!(score(&far.store, "a"), 1);
}

#[test]
fn a_dangling_link_is_listed_and_is_no_new_game() {
    let (near, far) = linked();
    let other = Folder::with_saves(&[9]);
    fs::rename(far.path("a.sav"), far.path("away")).unwrap();
    let status = near.store.list().unwrap()[0].status;
    assert_eq!(status, SlotStatus::Unreadable(ErrorKind::Io));
    for result in [
        near.store.load_or_create("a", || game(0)).map(drop),
        near.store.save("a", &game(0)),
        near.store.overwrite("a", &game(0)),
        near.store.rename("a", "b"),
        other.store.export_file("a", near.path("a.sav")),
        (other.store.import_file::<Game>("a", near.path("a.sav"))).map(drop),
    ] {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io, "{error}");
        let [link, target] = [&near, &far].map(|it| it.path("a.sav").display().to_string());
        for part in [&link, &target, "delete the link"] {
            assert!(error.to_string().contains(part), "{error}");
        }
    }
    fs::rename(far.path("away"), far.path("a.sav")).unwrap();
    assert_eq!(score(&near.store, "a"), 1);
}

#[test]
fn nor_is_a_dangling_folder() {
    let folder = Folder::new();
    let ann = folder.store.for_user("ann").unwrap();
    symlink(folder.path("unplugged"), folder.path("users")).unwrap();
    for result in [
        ann.list().map(drop),
        ann.load::<Game>("a").map(drop),
        Store::open(folder.path("users/ann")).map(drop),
    ] {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io, "{error}");
        assert!(error.to_string().contains("unplugged"), "{error}");
    }
}

#[test]
fn a_link_that_dangles_or_loops_can_be_deleted() {
    for target in ["nowhere", "a.sav"] {
        let folder = Folder::new();
        symlink(target, folder.path("a.sav")).unwrap();
        assert_eq!(kind(folder.store.save("a", &game(1))), ErrorKind::Io);
        assert!(folder.store.delete("a").unwrap());
        folder.store.save("a", &game(1)).unwrap();
    }
}

#[test]
fn a_link_to_what_is_not_a_file_is_not_written_through() {
    let folder = Folder::with_saves(&[1]);
    let _socket = UnixListener::bind(folder.path("socket")).unwrap();
    symlink("socket", folder.path("out")).unwrap();
    let error = folder
        .store
        .export_file("a", folder.path("out"))
        .unwrap_err();
    assert!(error.to_string().contains("is not a file"), "{error}");
}

#[test]
fn delete_and_rename_take_the_link_and_leave_its_target() {
    let (near, far) = linked();
    assert!(near.store.delete("a").unwrap());
    assert_eq!((slots(&near.store).len(), score(&far.store, "a")), (0, 1));

    let (near, far) = linked();
    near.store.rename("a", "b").unwrap();
    assert_eq!(slots(&near.store), ["b"]);
    assert_eq!((score(&near.store, "b"), score(&far.store, "a")), (1, 1));
}

#[test]
fn a_second_name_keeps_the_target_and_not_the_link() {
    let (near, _far) = linked();
    let backend = FileBackend::open(near.root()).unwrap();
    let mut context = Context::from_waker(Waker::noop());
    let linked = backend.link("a.sav", "b.sav").as_mut().poll(&mut context);
    assert!(matches!(linked, Poll::Ready(Ok(true))));
    near.store.save("a", &game(2)).unwrap();
    assert_eq!(score(&near.store, "b"), 1);
}
