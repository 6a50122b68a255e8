//! The screens, driven as a player or a developer drives them.

mod inspector;
mod players;

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use savegame::SaveGame;

#[derive(SaveGame, Debug, PartialEq)]
struct Game {
    gold: u32,
}

/// Spinners never stop asking for frames, so the tests run a fixed number.
fn settle<T>(harness: &mut Harness<'_, T>) {
    harness.run_steps(6);
}

fn press<T>(harness: &mut Harness<'_, T>, label: &str) {
    harness.get_by_label(label).click_accesskit();
    settle(harness);
}

#[track_caller]
fn assert_shows<T>(harness: &Harness<'_, T>, text: &str) {
    assert!(
        harness.query_all_by_label_contains(text).next().is_some(),
        "no {text:?} in {:#?}",
        harness.root()
    );
}
