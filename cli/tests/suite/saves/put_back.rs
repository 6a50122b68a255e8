use super::{Hero, Saves};
use savegame::protection::{Key, Protection, ProtectionMode};
use savegame::{Header, SaveOptions, Store};

fn play(store: &Store, lives: impl IntoIterator<Item = u32>) {
    for lives in lives {
        store.save("h", &Hero { lives }).unwrap();
    }
}

fn lives(store: &Store) -> u32 {
    store.load::<Hero>("h").unwrap().value.lives
}

fn put_back(saves: &Saves, reason: &str, flags: &str) -> crate::support::Run {
    let code = saves.kept("h.sav", reason, "code");
    saves.run(format!("put-back h.sav {code} {flags}").trim_end())
}

/// The lives in each earlier save that the game loads.
fn kept_lives(saves: &Saves) -> Vec<u32> {
    let earlier = saves.store().earlier_saves("h").unwrap();
    let load = |key| savegame::from_bytes::<Hero>(&saves.read(key)).ok();
    let loaded = earlier.iter().filter_map(|it| load(&it.key));
    loaded.map(|it| it.value.lives).collect()
}

#[test]
fn put_back_brings_back_a_former_game_and_keeps_what_it_replaces() {
    let saves = Saves::new();
    play(&saves.store(), [40]);
    play(&saves.store(), [1, 2, 3]);
    let run = put_back(&saves, "not_continued", "").exits(0);
    assert_eq!(run.says("the file that it replaced is kept").stderr, "");
    assert_eq!(lives(&saves.store()), 40);
    assert!(kept_lives(&saves).contains(&3));

    std::fs::remove_file(saves.0.path().join("h.sav")).unwrap();
    put_back(&saves, "not_continued", "").exits(0);
    saves.run("verify h.sav").exits(0);
}

#[test]
fn a_code_never_passes_to_another_save() {
    let saves = Saves::new();
    let store = saves.store();
    play(&store, [1, 2]);
    let code = saves.kept("h.sav", "backup", "code");
    play(&store, [3]);
    saves
        .run(&format!("put-back h.sav {code}"))
        .exits(2)
        .says("take a code from `cargo savegame earlier h.sav`");
    saves.run("put-back h.sav h.sav.bak").exits(2);
    assert_eq!(lives(&store), 3);
}

#[test]
fn a_damaged_save_is_not_put_back_but_a_sound_copy_of_it_is() {
    let saves = Saves::new();
    play(&saves.store(), [1, 2]);
    let sound = saves.read("h.sav.bak");
    saves.write("h.sav.bak", &sound[..sound.len() - 1]);
    put_back(&saves, "backup", "--refused")
        .exits(2)
        .says("cannot be put back");
    assert_eq!(lives(&saves.store()), 2);
    saves.write("h.sav.x.damaged", &sound[..sound.len() - 1]);
    saves.write("h.sav.x.kept", &sound);
    put_back(&saves, "damaged", "").exits(0);
    assert_eq!(lives(&saves.store()), 1);
}

#[test]
fn a_refused_state_is_repaired_with_set_and_put_back_only_when_asked() {
    for has_a_save in [true, false] {
        let saves = Saves::new();
        let store = saves.store();
        play(&store, has_a_save.then_some(5));
        store.save("h", &Hero { lives: 100 }).unwrap_err();
        let file = saves.kept("h.sav", "refused", "file");
        let original = saves.read(&file);
        let edit = saves.run(&format!("set {file} lives 99")).exits(0);
        assert_eq!(saves.read("h.sav.refused-edit-1.kept"), original);

        let listed = saves.earlier("h.sav");
        assert_eq!(listed.len(), 2);
        for save in listed {
            let code = save["code"].as_str().unwrap();
            saves
                .run(&format!("put-back h.sav {code}"))
                .exits(2)
                .says("add --refused");
        }
        let suggested = edit.stdout.split('`').nth(1).unwrap();
        saves
            .run(suggested.strip_prefix("cargo ").unwrap())
            .exits(0);
        let loaded = saves.store().load::<Hero>("h").unwrap();
        assert_eq!(loaded.value.lives, 99);
        assert!(loaded.report.is_clean(), "{}", loaded.report);
        assert!(!saves.0.path().join("h.sav.refused-edit-2.kept").exists());

        store.delete("h").unwrap();
        let mut files = saves.0.path().read_dir().unwrap();
        assert!(!files.any(|it| it.unwrap().file_name().to_string_lossy().starts_with("h.")));
    }
}

#[test]
fn a_repair_that_is_not_enough_does_not_cost_the_last_good_save() {
    let saves = Saves::new();
    let store = saves.store();
    play(&store, [50]);
    store.save("h", &Hero { lives: 100 }).unwrap_err();
    put_back(&saves, "refused", "--refused").exits(0);
    let store = saves.store();
    store.load::<Hero>("h").unwrap_err();
    play(&store, [1, 2, 3]);
    assert!(kept_lives(&saves).contains(&50));
}

fn protected_store(saves: &Saves, protection: Protection) -> Store {
    saves.write("keys", format!("{},{}", "01".repeat(32), "ab".repeat(32)));
    saves
        .store()
        .with_options(SaveOptions::new().protection(protection))
}

fn protection(saves: &Saves) -> Option<ProtectionMode> {
    Header::from_bytes(&saves.read("h.sav"))
        .unwrap()
        .protection()
}

#[test]
fn a_save_keeps_its_protection_and_its_key() {
    for protect in [Protection::signed, Protection::encrypted] {
        let saves = Saves::new();
        let store = protected_store(&saves, protect(Key::new([0xab; 32])));
        play(&store, [1, 2]);
        let (mode, backup) = (protection(&saves), saves.read("h.sav.bak"));
        put_back(&saves, "backup", "--key-file keys").exits(0);
        assert_eq!((lives(&store), protection(&saves)), (1, mode));
        assert_ne!(saves.read("h.sav"), backup, "it was not ranked first");
        // A load would hide a change of key, by turning to the kept file with the same id.
        saves.write("key", [0xab; 32]);
        saves.run("verify h.sav --key-file key").exits(0);

        store.save("h", &Hero { lives: 100 }).unwrap_err();
        let file = saves.kept("h.sav", "refused", "file");
        let edit = saves
            .run(&format!("set {file} lives 9 --key-file key"))
            .exits(0);
        let suggested = edit.stdout.split('`').nth(1).unwrap();
        saves
            .run(&format!("{} --key-file keys", &suggested["cargo ".len()..]))
            .exits(0);
        assert_eq!((lives(&store), protection(&saves)), (9, mode));
        saves.run("verify h.sav --key-file key").exits(0);
    }
}

#[test]
fn without_a_key_a_signed_save_goes_back_unchanged_and_an_encrypted_one_not_at_all() {
    let (saves, key) = (Saves::new(), Key::new([0xab; 32]));
    play(
        &protected_store(&saves, Protection::signed(key.clone())),
        [1, 2],
    );
    let backup = saves.read("h.sav.bak");
    saves
        .run("earlier h.sav")
        .says("signatures (give --key-file)");
    put_back(&saves, "backup", "")
        .exits(0)
        .says("signature was not checked");
    assert_eq!(saves.read("h.sav"), backup);

    let saves = Saves::new();
    play(&protected_store(&saves, Protection::encrypted(key)), [1, 2]);
    assert_eq!(saves.kept("h.sav", "backup", "status"), "needs a key");
    put_back(&saves, "backup", "").exits(2).says("--key-file");
}

#[test]
fn a_key_does_not_sign_a_plain_save() {
    let saves = Saves::new();
    let store = protected_store(&saves, Protection::encrypted(Key::new([0xab; 32])));
    play(&saves.store(), [1, 2]);
    assert_eq!(
        put_back(&saves, "backup", "--key-file keys")
            .exits(0)
            .stderr,
        ""
    );
    assert_eq!(protection(&saves), None);

    play(&store, [3]);
    put_back(&saves, "not_continued", "--key-file keys")
        .exits(0)
        .says("it has no signature");
    assert_eq!(protection(&saves), None);
}
