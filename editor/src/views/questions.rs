//! The dialogs.

use crate::editor::Question;
use crate::{Editor, host};
use eframe::egui::{Context, Key, RichText, TextEdit, Ui};
use savegame_desk::Save;
use savegame_desk::tools::{GapKind, Harm};
use savegame_desk::words::counted;
use savegame_egui::shared::Dialog;

pub fn show(editor: &mut Editor, ctx: &Context) {
    let (Some(mut question), Some(open)) = (editor.question.take(), &editor.open) else {
        return;
    };
    let (file, losses) = (open.file.file_name(), losses(&open.save));
    let buttons: &[&str] = match question {
        Question::Unsaved(_) => &["Cancel", "Discard the edits", host::SAVE],
        Question::Conflict => &["Cancel", "Save a copy…"],
        Question::Copy { .. } if losses.is_empty() => &["Cancel", "Save the copy"],
        Question::Copy { .. } => &["Cancel", "Save it with these losses"],
    };
    let pressed = Dialog { buttons }.show(ctx, |ui| {
        match &mut question {
            Question::Unsaved(_) => say(ui, "Save your edits?", &format!("{file} has edits that are not saved.")),
            Question::Conflict => say(
                ui,
                "The game has saved meanwhile",
                &format!("{file} has changed since you opened it, so it was left as it is. Your edits are still here."),
            ),
            Question::Copy { name, problem } => {
                say(ui, "Save a copy", &format!("{file} stays as it is."));
                let field = ui.add(TextEdit::singleline(name).margin(6).desired_width(f32::INFINITY)).accessible_name("Name");
                problem.iter().for_each(|it| drop(ui.colored_label(ui.visuals().error_fg_color, it)));
                losses.iter().for_each(|it| drop(ui.colored_label(ui.visuals().warn_fg_color, it)));
                return losses.is_empty() && field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter));
            }
        }
        false
    });
    match (pressed, question) {
        (None, question) => return editor.question = Some(question),
        (Some(0), _) => {}
        (Some(1), Question::Unsaved(departure)) => editor.depart(departure),
        (_, Question::Unsaved(departure)) => {
            if editor.save() {
                editor.depart(departure);
            }
        }
        (_, Question::Conflict) => editor.ask_for_copy(),
        (_, Question::Copy { name, .. }) => {
            let problem = editor.save_copy(&name).err();
            editor.question = problem
                .is_some()
                .then_some(Question::Copy { name, problem });
        }
    }
    ctx.request_repaint();
}

fn say(ui: &mut Ui, title: &str, text: &str) {
    ui.label(RichText::new(title).size(18.0).strong());
    ui.label(text);
}

/// What a copy of a salvaged save would lack, which the game could not tell.
fn losses(save: &Save) -> Vec<String> {
    let entries = || save.entries().map(|it| it.1);
    let gaps = || entries().flat_map(|it| &it.gaps);
    let lost_tables = save.lost_tables().count();
    let lost = entries().filter(|it| it.is_lost()).count() - lost_tables;
    let doubtful = entries()
        .filter(|it| it.harm == Some(Harm::Altered) && it.value().is_some())
        .count();
    let blanks = gaps().filter(|it| it.kind == GapKind::Value).count();
    [
        (
            blanks,
            "missing value becomes zero or empty.",
            "missing values become zero or empty.",
        ),
        (
            gaps().count() - blanks,
            "collection lacks its last items.",
            "collections lack their last items.",
        ),
        (
            doubtful,
            "section may have wrong values.",
            "sections may have wrong values.",
        ),
        (
            lost,
            "lost section is left out, and the game may not load without it.",
            "lost sections are left out, and the game may not load without them.",
        ),
        (
            lost_tables,
            "table is left out, with all its entries.",
            "tables are left out, with all their entries.",
        ),
    ]
    .into_iter()
    .filter(|it| it.0 > 0)
    .map(|(count, one, many)| counted(count, one, many))
    .chain(
        save.lacks_tables()
            .then(|| "It does not hold its tables, and loads only beside their packs.".into()),
    )
    .collect()
}
