//! The tab that sets another save beside the open one.

use super::Values;
use crate::Editor;
use crate::editor::{Status, Tab};
use crate::host::{self, Pick};
use eframe::egui::{ComboBox, Ui};
use savegame_desk::compare::{take, take_missing};
use savegame_desk::{Condition, Entry, Save, Writing, words};
use savegame_egui::shared::ChangeResponse;

pub fn show(editor: &mut Editor, ui: &mut Ui) {
    choose(editor, ui);
    let Some(open) = &mut editor.open else {
        return;
    };
    let Some((file, other)) = &open.other else {
        ui.weak("Choose a save above, or drop one here. You can then take any value from it.");
        return;
    };
    if other.condition() != Condition::Sound {
        ui.colored_label(
            ui.visuals().warn_fg_color,
            format!("{}: {}", file.name, other.condition().explanation()),
        );
    }
    if other.entries().len() == 0 {
        return;
    }
    if let Some(versions) = differing_versions(&open.save, other) {
        ui.colored_label(ui.visuals().warn_fg_color, versions);
    }
    let can_take = open.save.writing() != Writing::Nowhere;
    let is_lacking = |it: &Entry| it.is_lost() || !it.gaps.is_empty();
    if can_take
        && open.save.entries().any(|it| is_lacking(it.1))
        && ui.button("Take all that is missing").clicked()
    {
        editor.status = refusal(&mut open.values, &mut open.save, |it| {
            take_missing(it, other)
        });
    }
    let sides = [
        (open.file.file_name(), &open.save),
        (file.file_name(), other),
    ];
    match open
        .changes
        .show(ui, sides, open.values.tree.outline(&open.save), can_take)
    {
        Some(ChangeResponse::Show(change)) => {
            open.values.tree.reveal(&open.save, &change.place);
            editor.tab = Tab::Values;
        }
        Some(ChangeResponse::Take(change)) => {
            editor.status = refusal(&mut open.values, &mut open.save, |it| {
                take(it, other, &change)
            });
        }
        None => return,
    }
    ui.ctx().request_repaint();
}

/// Applies what is being typed, takes, and says why if that fails.
fn refusal(
    values: &mut Values,
    save: &mut Save,
    take: impl FnOnce(&mut Save) -> savegame::Result<()>,
) -> Option<Status> {
    let typed = values.apply_typed(save);
    let taken = typed.and_then(|()| take(save).map_err(|error| format!("{error}.")));
    taken
        .err()
        .map(|why| Status::Failed(format!("Nothing was taken. {why}")))
}

fn choose(editor: &mut Editor, ui: &mut Ui) {
    let other = editor.open.as_ref().and_then(|it| it.other.as_ref());
    let (mut chosen, mut picks) = (None, false);
    ui.horizontal_wrapped(|ui| {
        let name = other.map_or("Choose a save", |it| &it.0.name);
        let menu = ComboBox::from_id_salt("other")
            .selected_text(name)
            .width(220.0)
            .truncate()
            .show_ui(ui, |ui| {
                for file in &editor.shelf.files {
                    if ui.selectable_label(file.name == name, &file.name).clicked() {
                        chosen = Some(file.clone());
                    }
                }
                picks = ui.selectable_label(false, "Another file…").clicked();
            });
        menu.response.accessible_name("Compare with");
        if let Some(metadata) = other
            .and_then(|it| it.1.header())
            .map(savegame::Header::metadata)
        {
            let mut facts = vec![format!("played {}", words::play_time(metadata.play_time))];
            facts.extend(metadata.time.map(super::date));
            ui.weak(facts.join("  ·  "));
        }
    });
    if let Some(file) = chosen {
        editor.compare_with(file);
    } else if picks {
        host::pick(editor, ui.ctx(), Pick::OtherSave);
    }
}

fn differing_versions(ours: &Save, theirs: &Save) -> Option<String> {
    ours.entries().find_map(|(name, entry)| {
        let (own, other) = (entry.value()?.stamp().version(), theirs.value(name)?.stamp().version());
        (own != other).then(|| format!("These are versions {own} and {other} of the game's data, so a renamed field shows as two differences, and a value may mean something else in each."))
    })
}
