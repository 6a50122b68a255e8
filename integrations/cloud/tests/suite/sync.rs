//! The example, run as a program for each of two devices.

use crate::server::Server;
use crate::support::{BUCKET, KEY, SECRET, endpoint, game, moves, slots};
use savegame::Store;
use std::process::Command;
use tempfile::TempDir;

fn sync(server: &Server, folder: &TempDir) -> String {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--example", "sync", "--"])
        .args([folder.path().as_os_str(), "alice".as_ref()])
        .env("S3_ENDPOINT", endpoint(server.port()))
        .envs([
            ("S3_BUCKET", BUCKET),
            ("S3_KEY", KEY),
            ("S3_SECRET", SECRET),
        ])
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn two_devices_follow_each_other_and_keep_both_sides_of_a_fork() {
    let server = Server::shared();
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [desktop, laptop] = [0, 1].map(|it| Store::open(folders[it].path()).unwrap());
    let sync_desktop = || sync(&server, &folders[0]);
    let sync_laptop = || sync(&server, &folders[1]);

    desktop.save("Slot", &game(&[1])).unwrap();
    assert_eq!(sync_desktop(), "Slot: uploaded\n");
    assert_eq!(sync_laptop(), "Slot: downloaded\n");
    // The laptop's clock is decades behind, and its save is still the newer one.
    let laptop = laptop.with_clock(|| std::time::UNIX_EPOCH);
    assert_eq!(moves(&laptop, "Slot"), [1]);
    laptop.save("Slot", &game(&[1, 2])).unwrap();
    assert_eq!(sync_laptop(), "Slot: uploaded\n");
    assert_eq!(sync_desktop(), "Slot: downloaded\n");
    assert_eq!(sync_desktop(), "Slot: up to date\n");
    assert_eq!(moves(&desktop, "Slot"), [1, 2]);

    desktop.save("Slot", &game(&[1, 2, 3])).unwrap();
    laptop.save("Slot", &game(&[1, 2, 4])).unwrap();
    assert_eq!(sync_desktop(), "Slot: uploaded\n");
    assert!(sync_laptop().starts_with("Slot: diverged"));
    sync_desktop();
    let cloud = server.store("coins").for_user("alice").unwrap();
    for store in [desktop, laptop, cloud] {
        let saves: Vec<_> = slots(&store).iter().map(|it| moves(&store, it)).collect();
        assert_eq!(saves, [[1, 2, 3], [1, 2, 4]]);
    }
}
