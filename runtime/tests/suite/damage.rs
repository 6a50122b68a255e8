//! Damage is always seen, and never costs more than the damaged save.

use crate::support::*;
use savegame::inspect::{FileRole, Region, diagnose};
use savegame::testing::rebuild_checksums;
use savegame::{Document, ErrorKind, Header, LoadOptions, ReportEntry, SlotStatus};
use savegame::{from_bytes, from_bytes_with, to_bytes};

/// Every cut and every single flipped bit of a file.
fn damaged_copies(file: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let cuts = (0..file.len()).map(|length| file[..length].to_vec());
    let flips = (0..file.len() * 8).map(|bit| {
        let mut copy = file.to_vec();
        copy[bit / 8] ^= 1 << (bit % 8);
        copy
    });
    cuts.chain(flips)
}

/// Large enough for LZ4 to be used, in a file that is small enough to flip each bit of.
fn compressible_document() -> Document {
    let mut large = Document::of(&vec![9_u8; 4096]).unwrap();
    large.compress(savegame::Compression::Lz4);
    let mut document = rich_document(7);
    document.insert_section("large", large.remove(Document::MAIN).unwrap());
    document
}

#[test]
fn lz4_is_skipped_only_for_a_save_that_fits_in_a_disk_block() {
    let is_compressed = |size| {
        let file = to_bytes(&vec![9_u8; size]).unwrap();
        file.len() < size
    };
    assert!(!is_compressed(4000) && is_compressed(4096));
}

#[test]
fn every_cut_and_flip_under_each_option_is_damage() {
    for (save, load) in every_option() {
        let folder = Folder::new();
        let store = folder.store.clone().with_options(save.clone());
        store
            .write("a", &compressible_document(), Default::default())
            .unwrap();
        let file = folder.read("a.sav");
        assert_eq!(
            from_bytes_with::<Game>(&file, &load).unwrap().value,
            game(7)
        );
        for copy in damaged_copies(&file).chain([[&file[..], &[0]].concat()]) {
            let loaded = from_bytes_with::<Game>(&copy, &load);
            assert_eq!(kind(loaded), ErrorKind::Damaged, "{save:?}: {copy:?}");
            assert!(diagnose(&copy, &load).problem.is_some());
        }
    }
}

#[test]
fn flips_behind_matching_checksums_never_panic() {
    for (save, load) in every_option() {
        let file = compressible_document().to_bytes_with(&save).unwrap();
        let is_protected = Header::from_bytes(&file).unwrap().protection().is_some();
        let mut past_the_checksums = 0;
        for mut copy in damaged_copies(&file).step_by(if is_protected { 7 } else { 1 }) {
            rebuild_checksums(&mut copy);
            let diagnosis = diagnose(&copy, &load);
            let are_sound = diagnosis.checksums.iter().all(|it| it.is_sound());
            past_the_checksums += usize::from(are_sound && diagnosis.header.is_some());
            let loaded = from_bytes_with::<Game>(&copy, &load);
            assert!(!is_protected || loaded.is_err() || copy == file);
        }
        assert!(past_the_checksums > file.len() / 2, "{save:?}");
    }
}

#[test]
fn the_halves_of_two_saves_do_not_load() {
    let (old, new) = (to_bytes(&game(1)).unwrap(), to_bytes(&game(2)).unwrap());
    assert_eq!(old.len(), new.len());
    let torn = (0..old.len()).map(|at| [&new[..at], &old[at..]].concat());
    for file in torn.filter(|file| *file != old && *file != new) {
        assert_eq!(kind(from_bytes::<Game>(&file)), ErrorKind::Damaged);
    }
}

#[test]
fn each_bad_file_has_its_kind_and_message_and_changes_nothing() {
    let good = to_bytes(&game(1)).unwrap();
    let mut flipped = good.clone();
    flip_last(&mut flipped);
    let as_text = [b"\x89SAV\n\x1a\n", &good[8..]].concat();
    let cut = format!(
        "the file is cut: {} of {} bytes",
        good.len() - 3,
        good.len()
    );
    let cases: [(&[u8], _, &str); 7] = [
        (b"", ErrorKind::Damaged, "the file is empty"),
        (
            &good[..30],
            ErrorKind::Damaged,
            "the file ends before its header does",
        ),
        (&good[..good.len() - 3], ErrorKind::Damaged, &cut),
        (
            &[0; 500],
            ErrorKind::Damaged,
            "the file starts with zeros, as after a power cut",
        ),
        (
            &flipped,
            ErrorKind::Damaged,
            "section \"main\" does not match its checksum",
        ),
        (
            &as_text,
            ErrorKind::Damaged,
            "the file was changed as if it were text; copy it again as binary",
        ),
        (
            b"GVAS and the rest of another format",
            ErrorKind::NotASave,
            "the file is not a save",
        ),
    ];
    for (bytes, kind, message) in cases {
        let folder = Folder::new();
        folder.write("a.sav", bytes);
        let before = folder.files();
        let error = folder.store.load::<Game>("a").unwrap_err();
        assert_eq!(error.kind(), kind);
        let advice = "it has no backup, and saving to the slot again would set the damage aside";
        assert_eq!(
            error.to_string(),
            format!("slot \"a\": {message}; {advice}")
        );
        let created = folder.store.load_or_create("a", || game(9));
        assert_eq!(created.unwrap_err().kind(), kind);
        assert_eq!(folder.files(), before);
    }
    let error = Folder::new().store.load::<Game>("a").unwrap_err();
    assert_eq!(
        format!("{error:?}"),
        "Missing(slot \"a\": there is no such save)"
    );
}

#[test]
fn a_damaged_file_gives_way_to_the_backup_and_is_set_aside() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        flip_last,
        Vec::clear,
        |bytes| bytes.fill(0),
        |bytes| bytes.fill(b'x'),
        |bytes| bytes.truncate(bytes.len() - 1),
    ];
    for damage in damages {
        let folder = Folder::with_saves(&[1, 2, 3]);
        let (store, backup) = (&folder.store, folder.read("a.sav.bak"));
        let damaged = folder.edit("a.sav", damage);
        let before = folder.files();
        let loaded = store.load::<Game>("a").unwrap();
        assert_eq!(loaded.value, game(2));
        assert!(matches!(
            loaded.report.entries(),
            [ReportEntry::Recovered { .. }]
        ));
        assert!(
            loaded
                .report
                .to_string()
                .starts_with("recovered from the backup, because ")
        );
        assert_eq!(store.export("a").unwrap(), backup);
        assert_eq!(folder.files(), before);

        store.save("a", &game(4)).unwrap();
        assert!(store.load::<Game>("a").unwrap().report.is_clean());
        assert_eq!(folder.read("a.sav.bak"), backup);
        store.save("a", &game(5)).unwrap();
        assert_eq!(files_in_role(store, "a", FileRole::Damaged), [damaged]);
        assert_eq!(folder.names().len(), 3);
    }
}

#[test]
fn with_both_copies_damaged_the_error_says_so_and_both_are_set_aside() {
    let folder = Folder::with_saves(&[1, 2]);
    let mut damaged = [
        folder.edit("a.sav", flip_last),
        folder.edit("a.sav.bak", flip_last),
    ];
    let error = folder.store.load::<Game>("a").unwrap_err();
    assert!(
        error
            .to_string()
            .contains("; its backup is damaged too, and saving")
    );
    for score in [3, 4] {
        folder.store.save("a", &game(score)).unwrap();
    }
    let mut set_aside = files_in_role(&folder.store, "a", FileRole::Damaged);
    set_aside.sort();
    damaged.sort();
    assert_eq!(set_aside, damaged);
}

#[test]
fn a_slot_deleted_by_hand_is_missing_and_its_backup_never_stands_in() {
    let folder = Folder::with_saves(&[1, 2]);
    let backup = folder.read("a.sav.bak");
    std::fs::remove_file(folder.path("a.sav")).unwrap();
    assert_eq!(kind(folder.store.load::<Game>("a")), ErrorKind::Missing);
    folder.store.save("a", &game(100)).unwrap();
    folder.edit("a.sav", flip_last);
    assert_eq!(kind(folder.store.load::<Game>("a")), ErrorKind::Damaged);
    assert_eq!(files_in_role(&folder.store, "a", FileRole::Kept), [backup]);
}

#[test]
fn a_backup_that_a_sync_client_cut_off_is_kept() {
    let folder = Folder::with_saves(&[1, 2]);
    let backup = folder.read("a.sav.bak");
    folder.write("a.sav", &Folder::with_saves(&[50]).read("a.sav"));
    assert_eq!(score(&folder.store, "a"), 50);
    folder.store.save("a", &game(51)).unwrap();
    assert_eq!(files_in_role(&folder.store, "a", FileRole::Kept), [backup]);
}

#[test]
fn a_diagnosis_shows_each_copy_and_checksum() {
    let folder = Folder::new();
    for score in [1, 2] {
        folder
            .store
            .write("a", &rich_document(score), Default::default())
            .unwrap();
    }
    folder.edit("a.sav", flip_last);
    let files = folder.store.diagnose("a").unwrap();
    let [main, backup] = &files[..] else {
        panic!("{files:?}");
    };
    assert_eq!((main.role, main.key.as_str()), (FileRole::Main, "a.sav"));
    let checksums = main.diagnosis.checksums.iter();
    let verdicts: Vec<_> = checksums
        .map(|it| (it.region.clone(), it.is_sound()))
        .collect();
    let expected = [
        (Region::Header, true),
        (Region::Shape(0), true),
        (Region::Section("main".into()), true),
        (Region::Section("mod".into()), true),
        (Region::Thumbnail, false),
    ];
    assert_eq!(verdicts, expected);
    assert_eq!(backup.role, FileRole::Backup);
    assert!(backup.diagnosis.problem.is_none());

    let mut covered = 0;
    for checksum in &main.diagnosis.checksums {
        assert_eq!(checksum.range.start, covered);
        covered = checksum.range.end;
    }
    assert_eq!(covered, main.diagnosis.size);

    folder
        .store
        .import::<Game>("a", &folder.store.salvage(backup).unwrap())
        .unwrap();
    assert_eq!(folder.store.info("a").unwrap().status, SlotStatus::Ready);
    assert_eq!(score(&folder.store, "a"), 1);
}

#[test]
fn a_diagnosis_of_a_cut_file_has_the_checksums_that_it_reaches() {
    let file = Document::of(&game(1)).unwrap().to_bytes().unwrap();
    let diagnosis = diagnose(&file[..file.len() - 1], &LoadOptions::new());
    let computed = diagnosis.checksums.iter().map(|it| it.computed.is_some());
    assert_eq!(computed.collect::<Vec<_>>(), [true, true, false]);
}
