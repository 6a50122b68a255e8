use crate::*;
use savegame::protection::{Key, Protection};
use savegame::value::{Part, Value};
use savegame_desk::compare::{Side, changes, take, take_missing};
use savegame_desk::path::join;
use savegame_desk::tools::{Gap, GapKind, Harm};
use savegame_desk::{Condition, Entry, Writing, marked_json};

/// Each value that is not marked must be the one that was saved, and each lack must be marked.
fn assert_true_to(part: Part<'_>, path: &str, gaps: &[Gap], saved: Part<'_>) {
    let gap = gaps.iter().find(|it| it.path == path).map(|it| it.kind);
    let lacking = match gap {
        Some(GapKind::Value) => return,
        Some(GapKind::Items(count)) => count,
        None => 0,
    };
    if !gaps
        .iter()
        .any(|it| savegame_desk::path::is_within(&it.path, path))
    {
        return assert_eq!(
            part.to_string(),
            saved.to_string(),
            "at {path:?}, with {gaps:?}"
        );
    }
    assert_eq!(
        part.children().count() + lacking,
        saved.children().count(),
        "at {path:?}"
    );
    for ((step, child), (saved_step, saved)) in part.children().zip(saved.children()) {
        assert_eq!(step.to_string(), saved_step.to_string());
        assert_true_to(child, &join(path, step), gaps, saved);
    }
}

#[test]
fn a_file_that_is_cut_anywhere_gives_only_true_values_and_marks_the_rest() {
    // The larger one is compressed.
    for (items, stride) in [(4, 1), (900, 53)] {
        let (game, mut most) = (game(items), 0);
        let (file, whole) = (file(&game), Value::of(&game).unwrap());
        for length in (0..file.len()).step_by(stride) {
            let save = open(&file[..length]);
            assert_ne!(save.writing(), Writing::Anywhere);
            let Some((entry, value)) = save.entry("main").zip(save.value("main")) else {
                continue;
            };
            assert_true_to(value.root(), "", &entry.gaps, whole.root());
            let json = marked_json(value.root(), "", &entry.gaps).to_string();
            serde_json::from_str::<serde_json::Value>(&json).expect(&json);
            assert_eq!(json.contains("missing>"), !entry.gaps.is_empty());
            most = value.get("bag").unwrap().children().count();
        }
        assert!(most * 10 >= items as usize * 9, "{most} of {items}");
    }
}

#[test]
fn any_one_flipped_bit_is_mended() {
    let (game, file) = (game(2), file(&game(2)));
    for bit in 0..8 * file.len() {
        let mut damaged = file.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let save = open(&damaged);
        assert_eq!(save.condition(), Condition::Salvaged, "bit {bit}");
        assert!(save.findings()[0].contains("flipped back"));
        assert_eq!(loaded(&save), game);
    }
}

#[test]
fn worse_damage_is_never_called_sound_and_spares_the_other_sections() {
    let file = file(&game(900));
    for start in (file.len() - 3000..file.len() - 8).step_by(97) {
        let mut damaged = file.clone();
        damaged[start..start + 8]
            .iter_mut()
            .for_each(|it| *it ^= 0x5a);
        let save = open(&damaged);
        assert_eq!(save.entry("main").unwrap().harm, Some(Harm::Altered));
        assert_eq!(save.entry("a-mod").unwrap().harm, None);
    }
}

#[test]
fn an_encrypted_save_is_mended_and_stays_encrypted() {
    let key = Key::new([7; 32]);
    let options = savegame::SaveOptions::new().protection(Protection::encrypted(key.clone()));
    let mut file = document(&game(2)).to_bytes_with(&options).unwrap();
    *file.last_mut().unwrap() ^= 4;
    assert_eq!(open(&file).condition(), Condition::NeedsKey);

    let access = Access {
        keys: vec![Key::new([1; 32]), key.clone()],
        ..Access::default()
    };
    let copy = Save::open(&file, None, &access).to_bytes().unwrap();
    assert_eq!(open(&copy).condition(), Condition::NeedsKey);
    let own_key = Access {
        keys: vec![key],
        ..access
    };
    assert_eq!(
        Save::open(&copy, None, &own_key).condition(),
        Condition::Sound
    );
}

#[test]
fn a_salvaged_save_is_not_written_over_its_file() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), file(&game(4)));
    file.truncate(file.len() - 30);
    let path = folder.path().join("a.sav");
    std::fs::write(&path, &file).unwrap();
    let mut save = open(&file);
    save.edit("main", &set("gold", "1")).unwrap();
    assert!(save.write_over(&path, &mut file.clone()).is_err());
    assert!(savegame_desk::files::create(&path, b"a copy").is_err());
    assert_eq!(std::fs::read(&path).unwrap(), file);
}

#[test]
fn the_gaps_are_filled_from_the_backup() {
    let (mut newer, backup) = (game(4), open(&file(&game(4))));
    newer.bag[0].count = 77;
    let file = file(&newer);
    let mut save = open(&file[..file.len() - 30]);
    for _ in 0..20 {
        let gap = changes(&save, &backup).find(|it| it.ours == Side::Missing);
        gap.iter()
            .for_each(|it| take(&mut save, &backup, it).unwrap());
    }
    assert_eq!(loaded(&save), newer);
}

#[test]
fn other_files_are_told_apart() {
    let mut later = file(&game(1));
    later[8] = 9;
    savegame_core::seam::rebuild_checksums(&mut later);
    for (file, condition) in [
        (b"GVAS\x02\0\0\0".to_vec(), Condition::Foreign),
        (vec![0; 4096], Condition::Ruined),
        (Vec::new(), Condition::Ruined),
        (later, Condition::TooNew),
        (frozen("encrypted.sav"), Condition::NeedsKey),
        (frozen("signed.sav"), Condition::SignedWithoutKey),
    ] {
        let save = open(&file);
        assert_eq!(
            (save.condition(), save.writing()),
            (condition, Writing::Nowhere)
        );
        assert!(save.to_bytes().is_err());
    }
}

#[test]
fn a_mend_in_a_large_section_is_not_called_certain() {
    let mut file = file(&game(30_000));
    *file.last_mut().unwrap() ^= 1;
    let save = open(&file);
    assert_eq!(save.entry("main").unwrap().harm, Some(Harm::Altered));
    assert_eq!(loaded(&save), game(30_000));
}

#[test]
fn a_list_that_is_cut_short_keeps_what_it_has_and_its_order() {
    let bytes = |tiles: [u8; 6]| savegame::to_bytes(&tiles.to_vec()).unwrap();
    let (file, backup) = (bytes([1, 9, 0, 4, 5, 0]), open(&bytes([1, 2, 3, 4, 5, 0])));
    let mut save = open(&file[..file.len() - 3]);
    let missing = Vec::from_iter(changes(&save, &backup).filter(|it| it.ours == Side::Missing));
    let paths = Vec::from_iter(missing.iter().map(|it| &*it.place.path));
    assert_eq!(paths, ["[3]", "[4]", "[5]"]);
    assert!(take(&mut save, &backup, &missing[1]).is_err());
    for change in &missing {
        take(&mut save, &backup, change).unwrap();
    }
    assert_eq!(
        save.value("main").unwrap().root().to_string(),
        "[1, 9, 0, 4, 5, 0]"
    );
}

#[test]
fn a_comparison_marks_the_values_that_may_be_wrong() {
    let file = savegame::to_bytes(&vec![1_u8; 6]).unwrap();
    let mut damaged = file.clone();
    *damaged.last_mut().unwrap() = 6;
    let change = changes(&open(&file), &open(&damaged)).next().unwrap();
    assert_eq!(change.theirs, Side::Has("may be wrong: 6".into()));
}

#[test]
fn a_small_cut_in_a_large_file_is_told_in_bytes() {
    let file = file(&game(900));
    let sizes = format!("it has {} B of {} B", file.len() - 1, file.len());
    let finding = open(&file[..file.len() - 1]).findings()[0].clone();
    assert!(finding.contains(&sizes), "{finding}");
}

#[test]
fn all_that_a_cut_has_taken_comes_back_in_one_step() {
    for (items, stride) in [(4, 3), (900, 2111)] {
        let mut newer = game(items);
        newer.bag[0].count = 77;
        let (file, backup) = (file(&newer), open(&file(&game(items))));
        for length in (0..file.len()).step_by(stride) {
            let mut save = open(&file[..length]);
            let Some(cut) = save.entry("main").cloned() else {
                continue;
            };
            take_missing(&mut save, &backup).unwrap();
            let is_whole = |it: &Entry| !it.is_lost() && it.gaps.is_empty();
            assert!(save.entries().all(|it| is_whole(it.1)), "{:?}", cut.gaps);
            let has_own = cut.value().is_some_and(|it| {
                it.get("bag[0].count")
                    .is_ok_and(|it| it.to_string() == "77")
            });
            assert_eq!(
                loaded(&save),
                if has_own { newer.clone() } else { game(items) }
            );
            save.undo();
            assert_eq!(save.entry("main").unwrap().gaps, cut.gaps);
        }
    }
}

#[test]
fn what_the_other_save_lacks_or_may_have_wrong_stays_missing() {
    let bytes = |tiles: &[u8]| savegame::to_bytes(&tiles.to_vec()).unwrap();
    let (file, mut altered) = (bytes(&[1, 9, 3, 4, 5, 6]), bytes(&[1, 2, 3, 4, 5, 6]));
    *altered.last_mut().unwrap() = 1;
    let mut save = open(&file[..file.len() - 3]);
    assert!(take_missing(&mut save, &open(&altered)).is_err());
    take_missing(&mut save, &open(&bytes(&[1, 2, 3, 4]))).unwrap();
    assert_eq!(
        save.value("main").unwrap().root().to_string(),
        "[1, 9, 3, 4]"
    );
    assert_eq!(save.entry("main").unwrap().gaps[0].kind, GapKind::Items(2));
}
