//! When a pack goes, and when it must not.

use super::*;
use std::time::{Duration, SystemTime};

fn size(folder: &Folder) -> u64 {
    packs(folder).values().sum()
}

/// Replaces every entry and saves, often enough that the slot names no pack from before.
fn turn_over(store: &Store, chunks: &mut Chunks) {
    for round in 0..3 {
        (0..40).for_each(|key| chunks.insert(&key, &chunk(100 + round)).unwrap());
        save(store, "a", chunks);
    }
}

#[test]
fn space_stays_within_twice_the_entries_and_follows_them_down() {
    let (folder, mut chunks, mut dice) = (Folder::new(), filled(3000), Dice(1));
    save(&folder.store, "a", &mut chunks);
    let (live, mut model) = (size(&folder), untouched(3000));
    for round in 0..150 {
        for _ in 0..60 {
            let key = dice.below(3000) as u32;
            chunks.insert(&key, &chunk(round)).unwrap();
            model.insert(key, round);
        }
        save(&folder.store, "a", &mut chunks);
        // While a pack is evacuated, the backup still names it.
        let backup = savegame::Header::from_bytes(&folder.read("a.sav.bak")).unwrap();
        let own = savegame::Header::from_bytes(&folder.read("a.sav")).unwrap();
        assert!(
            own.packs_size() <= 2 * live,
            "{} in round {round}",
            own.packs_size()
        );
        assert!(size(&folder) <= own.packs_size() + backup.packs_size());
        assert!(packs(&folder).len() < 40);
    }
    assert_eq!(seeds(&open(&folder.launch(), "a")), model);
    (300..3000).for_each(|key| chunks.remove(&key));
    (0..2).for_each(|_| save(&folder.store, "a", &mut chunks));
    assert!(
        size(&folder) <= 2 * live / 10,
        "{} of {live}",
        size(&folder)
    );
    drop(chunks);
    folder.store.delete("a").unwrap();
    assert_eq!(size(&folder), 0);
}

#[test]
fn many_small_saves_make_few_packs() {
    let (folder, mut chunks) = (Folder::new(), filled(0));
    for key in 0..100 {
        chunks.insert(&key, &chunk(key)).unwrap();
        save(&folder.store, "a", &mut chunks);
    }
    assert!(packs(&folder).len() <= 20, "{}", packs(&folder).len());
    assert_eq!(seeds(&open(&folder.launch(), "a")), untouched(100));
}

#[test]
fn any_copy_of_a_save_in_the_folder_keeps_its_packs() {
    for name in ["b.sav", "a (conflicted copy).sav", "a.sav.old"] {
        let (folder, mut chunks) = (Folder::new(), filled(40));
        save(&folder.store, "a", &mut chunks);
        folder.write(name, &folder.read("a.sav"));
        folder.write(
            "steam_autocloud.vdf",
            b"no save, and no reason to keep anything",
        );
        turn_over(&folder.store, &mut chunks);
        assert_eq!(packs(&folder).len(), 3);
        folder.write("c.sav", &folder.read(name));
        assert_eq!(seeds(&open(&folder.launch(), "c")), untouched(40));
    }
}

#[test]
fn a_file_that_cannot_be_read_keeps_the_packs_that_are_older_than_it() {
    let (folder, mut chunks) = (Folder::new(), filled(40));
    save(&folder.store, "a", &mut chunks);
    let whole = folder.read("a.sav");
    folder.write("b.sav", &whole[..30]);
    turn_over(&folder.store, &mut chunks);
    let pinned = packs(&folder).len();
    drop(chunks);
    let play = |store: Store| turn_over(&store, &mut open(&store, "a"));
    (0..3).for_each(|_| play(folder.launch()));
    assert!(packs(&folder).len() <= pinned + 2);
    folder.write("b.sav", &whole);
    assert_eq!(seeds(&open(&folder.launch(), "b")), untouched(40));
    play(folder.launch());
    assert_eq!(packs(&folder).len(), 3);
}

#[test]
fn a_pack_that_no_file_was_seen_to_name_waits_thirty_days() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    save(&elsewhere.store, "b", &mut filled(5));
    save(&folder.store, "a", &mut filled(40));
    let (early, _) = packs(&elsewhere).pop_first().unwrap();
    folder.write(&early, &elsewhere.read(&early));
    for (day, is_there) in [(0, true), (29, true), (30, false)] {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs((20_000 + day) * 86_400);
        let store = folder.launch().with_clock(move || now);
        turn_over(&store, &mut open(&store, "a"));
        assert_eq!(
            packs(&folder).contains_key(&early),
            is_there,
            "on day {day}"
        );
    }
}

#[test]
fn a_save_in_memory_keeps_its_packs_until_a_later_save_or_launch() {
    let (folder, mut chunks) = (Folder::new(), filled(40));
    save(&folder.store, "a", &mut chunks);
    let checkpoint = open(&folder.store, "a");
    turn_over(&folder.store, &mut chunks);
    assert_eq!(
        (seeds(&checkpoint), packs(&folder).len()),
        (untouched(40), 3)
    );
    drop(checkpoint);
    save(&folder.launch(), "a", &mut chunks);
    assert_eq!(packs(&folder).len(), 1);
    assert!(!folder.path("packs/ledger").exists());
}

#[test]
fn a_game_whose_slot_is_deleted_can_still_save_and_a_rename_loses_nothing() {
    let folder = Folder::new();
    save(&folder.store, "a", &mut filled(40));
    let mut chunks = open(&folder.store, "a");
    folder.store.delete("a").unwrap();
    save(&folder.store, "b", &mut chunks);
    drop(chunks);
    folder.launch().rename("b", "c").unwrap();
    assert_eq!(seeds(&open(&folder.launch(), "c")), untouched(40));
}

#[test]
fn pruning_a_kept_file_frees_its_packs() {
    let folder = Folder::new();
    (0..20).for_each(|_| save(&folder.launch(), "a", &mut filled(40)));
    let kept = folder.store.earlier_saves("a").unwrap();
    assert!(kept.len() < 12 && kept.iter().all(|it| it.loads()));
    assert_eq!(packs(&folder).len(), kept.len() + 1);
}

#[test]
fn no_pack_goes_while_another_program_has_a_table_of_the_folder_open() {
    let (folder, mut chunks) = (Folder::new(), filled(40));
    save(&folder.store, "a", &mut chunks);
    let other = folder.launch();
    let mut theirs = open(&other, "a");
    turn_over(&folder.store, &mut chunks);
    assert_eq!((seeds(&theirs), packs(&folder).len()), (untouched(40), 4));
    save(&other, "b", &mut theirs);
    drop(theirs);
    save(&folder.store, "a", &mut chunks);
    assert_eq!(packs(&folder).len(), 2);
}
