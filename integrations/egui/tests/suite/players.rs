use crate::*;
use savegame::Store;
use savegame::manager::screen::Purpose;
use savegame::manager::{BlockScope, Event, Manager, Output};
use savegame_egui::*;
use std::fs;
use tempfile::TempDir;

struct Play {
    game: Game,
    saves: Manager,
    slots: Option<SlotsPanel>,
    profiles: ProfilesPanel,
    notices: Notices,
    indicator: SavingIndicator,
    outcome: Option<SlotsOutcome>,
    /// Nothing is polled, as while storage is slow.
    is_stalled: bool,
}

/// `Slot 1` has 2 gold, and 1 in its backup. `Slot 2` is newer, with 7.
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let mut saves = Manager::polled(Store::open(&folder).unwrap());
    for (slot, gold) in [("Slot 1", 1), ("Slot 1", 2), ("Slot 2", 7)] {
        saves.save(slot, &Game { gold }).unwrap();
        let _ = saves.poll();
    }
    folder
}

fn gold(folder: &TempDir, slot: &str) -> Option<u32> {
    Some(
        Store::open(folder)
            .unwrap()
            .load::<Game>(slot)
            .ok()?
            .value
            .gold,
    )
}

/// With no purpose, it shows the profiles.
fn start(folder: &TempDir, purpose: Option<Purpose>) -> Harness<'static, Play> {
    let play = Play {
        game: Game { gold: 50 },
        saves: Manager::polled(Store::open(folder).unwrap()),
        slots: purpose.map(SlotsPanel::new),
        profiles: ProfilesPanel::new(),
        notices: Notices::default(),
        indicator: SavingIndicator::default(),
        outcome: None,
        is_stalled: false,
    };
    let frame = |ui: &mut egui::Ui, play: &mut Play| {
        for event in if play.is_stalled {
            Vec::new()
        } else {
            play.saves.poll()
        } {
            play.slots.iter_mut().for_each(|it| it.handle(&event));
            play.profiles.handle(&event);
            play.notices.handle(&event);
            play.indicator.handle(&event);
            if let Event::Finished(_, Output::Loaded(save)) = event {
                play.saves.restore(&save, &mut play.game).unwrap();
            }
        }
        match &mut play.slots {
            Some(slots) => {
                play.outcome = slots
                    .show(ui, &mut play.saves, &mut play.game)
                    .or(play.outcome)
            }
            None => drop(play.profiles.show(ui, &mut play.saves)),
        }
        play.notices.show(ui.ctx());
        play.indicator.show(ui.ctx(), &play.saves);
        LoadingOverlay::default().show(ui.ctx(), &play.saves);
    };
    let mut harness = Harness::builder()
        .with_size([640.0, 400.0])
        .with_step_dt(0.05)
        .with_max_steps(50)
        .build_ui_state(frame, play);
    settle(&mut harness);
    harness
}

fn pad(harness: &mut Harness<'_, Play>, presses: &[Pad]) {
    for press in presses {
        harness.input_mut().events.extend(press.events());
        settle(harness);
    }
}

#[test]
fn a_gamepad_loads_the_second_save() {
    let folder = folder();
    let mut harness = start(&folder, Some(Purpose::Load));
    pad(&mut harness, &[Pad::Down, Pad::Accept]);
    assert_eq!(
        (harness.state().game.gold, harness.state().outcome),
        (2, Some(SlotsOutcome::Loaded))
    );
}

#[test]
fn a_gamepad_reaches_a_slot_that_is_out_of_view() {
    let folder = folder();
    let mut harness = start(&folder, Some(Purpose::Save));
    pad(&mut harness, &[Pad::Down; 9]);
    harness.run_steps(20);
    assert!(harness.get_by_label("Save Slot 10").rect().bottom() < 400.0);
    pad(&mut harness, &[Pad::Accept]);
    assert_eq!(gold(&folder, "Slot 10"), Some(50));
    assert_shows(&harness, "Saved");
}

#[test]
fn hasty_presses_overwrite_nothing() {
    let folder = folder();
    let mut harness = start(&folder, Some(Purpose::Save));
    pad(&mut harness, &[Pad::Accept]);
    assert_shows(&harness, "Save over “Slot 1”?");
    pad(&mut harness, &[Pad::Accept, Pad::Accept, Pad::Back]);
    assert_eq!(
        (gold(&folder, "Slot 1"), harness.state().outcome),
        (Some(2), None)
    );
    pad(&mut harness, &[Pad::Accept, Pad::Right, Pad::Accept]);
    assert_eq!(gold(&folder, "Slot 1"), Some(50));
    pad(&mut harness, &[Pad::Back]);
    assert_eq!(harness.state().outcome, Some(SlotsOutcome::Left));
}

#[test]
fn a_save_is_copied_renamed_and_deleted() {
    let folder = folder();
    let mut harness = start(&folder, Some(Purpose::Load));
    pad(
        &mut harness,
        &[Pad::Right, Pad::Right, Pad::Accept, Pad::Accept],
    );
    assert_eq!(gold(&folder, "Slot 3"), Some(7));
    for name in ["Slot 1", "Mine"] {
        press(&mut harness, "Rename Slot 3");
        harness.event(egui::Event::Text(name.into()));
        harness.step();
        pad(&mut harness, &[Pad::Accept]);
        assert_eq!(
            harness.query_by_label("That name is taken.").is_some(),
            name == "Slot 1"
        );
    }
    assert_eq!(
        ["Slot 1", "Mine"].map(|it| gold(&folder, it)),
        [Some(2), Some(7)]
    );
    press(&mut harness, "Delete Mine");
    press(&mut harness, "Delete");
    assert_eq!(
        (
            gold(&folder, "Mine"),
            harness.query_by_label("Load Mine").is_some()
        ),
        (None, false)
    );
}

#[test]
fn a_player_goes_back_to_an_earlier_save() {
    let folder = folder();
    let mut harness = start(&folder, Some(Purpose::Load));
    press(&mut harness, "Earlier saves Slot 1");
    press(&mut harness, "Go back to this The save before");
    press(&mut harness, "Go back to this");
    assert_eq!(gold(&folder, "Slot 1"), Some(1));
}

#[test]
fn a_damaged_save_is_explained_in_the_players_language() {
    let folder = folder();
    fs::write(folder.path().join("Slot 1.sav"), "").unwrap();
    let mut harness = start(&folder, Some(Purpose::Load));
    press(&mut harness, "Load Slot 1");
    press(&mut harness, "Load");
    assert_eq!(harness.state().game.gold, 1);
    assert_shows(
        &harness,
        "Your last save was damaged; this is the one before it.",
    );

    set_translator(&harness.ctx, |_| Some("ö".into()));
    press(&mut harness, "Delete Slot 2");
    let english = |node: &egui_kittest::kittest::AccessKitNode<'_>| {
        let is_ours = matches!(node.role(), egui::Role::Button | egui::Role::Label);
        is_ours
            && node
                .label()
                .or(node.value())
                .is_some_and(|it| it.contains(|it: char| it.is_ascii_alphabetic()))
    };
    assert_eq!(
        Vec::from_iter(harness.query_all_by(english).map(|it| format!("{it:?}"))),
        [""; 0]
    );
}

#[test]
fn slow_requests_show_and_a_blocked_screen_offers_no_save() {
    let folder = folder();
    let mut harness = start(&folder, Some(Purpose::Save));
    let play = harness.state_mut();
    play.is_stalled = true;
    play.saves.quick_save(&play.game).unwrap();
    play.saves.load::<Game>("gone").unwrap();
    play.saves.block("cutscene", BlockScope::AllSaves);
    settle(&mut harness);
    assert_shows(&harness, "Saving…");
    assert_shows(&harness, "Loading…");
    assert!(harness.query_by_label("Save Slot 1").is_none());
    harness.state_mut().is_stalled = false;
    settle(&mut harness);
    assert_shows(
        &harness,
        "The save could not be loaded. It is not there any more.",
    );
    assert!(harness.query_by_label("Loading…").is_none());
}

#[test]
fn profiles_are_made_chosen_and_deleted() {
    let folder = folder();
    let mut harness = start(&folder, None);
    pad(&mut harness, &[Pad::Accept; 4]);
    press(&mut harness, "Choose Player 2");
    assert_eq!(harness.state().saves.profile(), Some("Player 2"));
    press(&mut harness, "Delete Player 1");
    press(&mut harness, "Delete");
    assert!(harness.query_by_label_contains("Player 1").is_none());
}

#[test]
fn a_thumbnail_is_read_once_and_shown() {
    let (folder, mut png) = (folder(), std::io::Cursor::new(Vec::new()));
    image::RgbImage::new(32, 18)
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let mut document = savegame::Document::of(&Game { gold: 3 }).unwrap();
    document.set_thumbnail(Some(png.get_ref()));
    Store::open(&folder)
        .unwrap()
        .write("Slot 3", &document, savegame::Replace::Compatible)
        .unwrap();
    let mut harness = start(&folder, Some(Purpose::Load));
    settle(&mut harness);
    let textures = harness.ctx.tex_manager();
    assert_eq!(
        textures
            .read()
            .allocated()
            .filter(|it| it.1.resolution == [32, 18])
            .count(),
        1
    );
    assert_eq!(
        harness
            .state()
            .saves
            .history()
            .filter(|it| it.to_string().contains("thumbnail"))
            .count(),
        1
    );
}

/// As a cloud sync or a second copy of the game does.
fn save_elsewhere(folder: &TempDir, slot: &str, title: &str) {
    let mut document = savegame::Document::of(&Game { gold: 99 }).unwrap();
    document.metadata_mut().title = title.into();
    let store = Store::open(folder).unwrap();
    store
        .write(slot, &document, savegame::Replace::Compatible)
        .unwrap();
}

#[test]
fn a_slot_that_only_looked_empty_is_not_saved_over() {
    let folder = folder();
    let mut harness = start(&folder, Some(Purpose::Save));
    save_elsewhere(&folder, "Slot 3", "");
    press(&mut harness, "Save Slot 3");
    assert_eq!(
        (gold(&folder, "Slot 3"), harness.state().outcome),
        (Some(99), None)
    );
    press(&mut harness, "Save Slot 3");
    assert_shows(&harness, "Save over “Slot 3”?");
}

#[test]
fn only_the_save_that_the_player_saw_is_deleted() {
    for is_by_the_game in [false, true] {
        let folder = folder();
        let mut harness = start(&folder, Some(Purpose::Load));
        press(&mut harness, "Delete Slot 1");
        if is_by_the_game {
            let play = harness.state_mut();
            play.is_stalled = true;
            play.saves.save("Slot 1", &Game { gold: 99 }).unwrap();
        } else {
            save_elsewhere(&folder, "Slot 1", "");
        }
        press(&mut harness, "Delete");
        harness.state_mut().is_stalled = false;
        settle(&mut harness);
        assert_eq!(gold(&folder, "Slot 1"), Some(99));
        assert_shows(&harness, "changed meanwhile");
    }
}

#[test]
fn a_question_names_the_slot_and_fits_whatever_the_title() {
    let folder = folder();
    save_elsewhere(&folder, "Slot 1", &"At the gate\n".repeat(80));
    let mut harness = start(&folder, Some(Purpose::Load));
    press(&mut harness, "Delete Slot 1");
    assert_shows(&harness, "Slot 1” and its earlier saves?");
    assert!(harness.get_by_label("Cancel").rect().bottom() < 400.0);
}
