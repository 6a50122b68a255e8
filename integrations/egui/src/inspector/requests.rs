//! The manager's state, queue and history.

use egui::{Grid, RichText, ScrollArea, Ui};
use savegame::manager::{BlockScope, HistoryEntry, Manager, Outcome};
use savegame_desk::words;
use std::time::Duration;

pub(super) fn show(ui: &mut Ui, saves: &Manager) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let blockers = saves.blockers().map(|(name, scope)| match scope {
            BlockScope::Autosave => format!("{name} (autosaves)"),
            _ => format!("{name} (all saves)"),
        });
        let session = saves.session();
        let facts = [
            ("Queue", listed(saves.pending().map(ToString::to_string))),
            ("Blockers", listed(blockers)),
            (
                "Autosave",
                if saves.autosave_due() {
                    "due"
                } else {
                    "not due"
                }
                .to_owned(),
            ),
            ("Played", words::play_time(session.play_time())),
            ("Profile", listed(saves.profile().map(str::to_owned))),
            (
                "Carried",
                listed(session.carried().map(|it| it.0.to_owned())),
            ),
        ];
        Grid::new("state").num_columns(2).show(ui, |ui| {
            for (name, value) in facts {
                ui.weak(name);
                ui.add(egui::Label::new(value).wrap());
                ui.end_row();
            }
        });
        for entry in saves.history().rev() {
            ui.separator();
            history_entry(ui, entry);
        }
    });
}

fn listed(items: impl IntoIterator<Item = String>) -> String {
    let items = Vec::from_iter(items);
    if items.is_empty() {
        "none".to_owned()
    } else {
        items.join(", ")
    }
}

fn history_entry(
    ui: &mut Ui,
    HistoryEntry {
        receipt,
        outcome,
        time,
        ..
    }: &HistoryEntry,
) {
    let ms = |it: Duration| format!("{:.1} ms", it.as_secs_f64() * 1e3);
    let timings = receipt.timings;
    ui.horizontal_wrapped(|ui| {
        ui.weak(words::time(*time).split_once('T').map_or("", |it| it.1));
        ui.label(RichText::new(receipt.request.to_string()).strong());
        match receipt.merged_into {
            Some(_) => ui.weak("merged into a later save"),
            None => ui.weak(format!(
                "capture {}, waiting {}, work {}",
                ms(timings.capture),
                ms(timings.waiting),
                ms(timings.work)
            )),
        };
    });
    match outcome {
        Outcome::Failed { reason, .. } => {
            drop(ui.colored_label(ui.visuals().error_fg_color, format!("failed: {reason}")))
        }
        Outcome::Refused { reason, .. } => {
            drop(ui.colored_label(ui.visuals().error_fg_color, format!("refused: {reason}")))
        }
        _ => {}
    }
    for warning in &receipt.warnings {
        ui.colored_label(ui.visuals().warn_fg_color, warning.to_string());
    }
}
