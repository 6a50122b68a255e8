//! The commands at the top, and their keys.

use super::{primary, sidebar};
use crate::Editor;
use crate::editor::Tab;
use crate::host::{self, Pick};
use eframe::egui::{Align, Button, Key, KeyboardShortcut, Layout, Modifiers, Theme, Ui};
use savegame_desk::Writing;

const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub fn show(editor: &mut Editor, ui: &mut Ui, has_sidebar: bool) {
    let (ctx, takes_keys) = (&ui.ctx().clone(), editor.question.is_none());
    let pressed = |modifiers, key| {
        takes_keys
            && ctx.input_mut(|it| it.consume_shortcut(&KeyboardShortcut::new(modifiers, key)))
    };
    // A field that is being typed in has an undo of its own.
    let is_typing = ctx.text_edit_focused();
    let mut redoes =
        !is_typing && (pressed(SHIFTED, Key::Z) || pressed(Modifiers::COMMAND, Key::Y));
    let mut undoes = !is_typing && pressed(Modifiers::COMMAND, Key::Z);
    let mut copies = pressed(SHIFTED, Key::S);
    let mut saves = pressed(Modifiers::COMMAND, Key::S);
    let mut pick = pressed(Modifiers::COMMAND, Key::O).then_some(Pick::File);
    let writing = editor
        .open
        .as_ref()
        .map_or(Writing::Nowhere, |it| it.save.writing());
    let is_narrow = ui.available_width() < 600.0;

    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.menu_button("File", |ui| {
            pick = pick.or(ui.button("Open a save…").clicked().then_some(Pick::File));
            pick = pick.or(ui.button(host::OPEN_MANY).clicked().then_some(Pick::Folder));
            copies |= ui
                .add_enabled(writing != Writing::Nowhere, Button::new("Save a copy…"))
                .clicked();
            if is_narrow {
                theme_button(ui);
            }
        });
        if !has_sidebar && editor.open.is_some() {
            ui.menu_button("Saves", |ui| {
                ui.set_width(250.0);
                sidebar::show(editor, ui);
            });
        }
        if let Some(open) = &editor.open {
            undoes |= ui
                .add_enabled(
                    open.save.can_undo() || open.values.is_typing(),
                    Button::new("Undo"),
                )
                .clicked();
            redoes |= ui
                .add_enabled(
                    open.save.can_redo() && !open.values.is_typing(),
                    Button::new("Redo"),
                )
                .clicked();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            saves |= match &editor.open {
                Some(_) if writing == Writing::AsCopy => {
                    ui.add(primary(ui, "Save a copy…")).clicked()
                }
                Some(open) if open.has_unsaved_edits() => ui.add(primary(ui, host::SAVE)).clicked(),
                Some(_) => ui.add_enabled(false, Button::new(host::SAVE)).clicked(),
                None => false,
            };
            if !is_narrow {
                theme_button(ui);
            }
        });
    });

    if let Some(open) = &mut editor.open {
        undoes.then(|| open.values.undo(&mut open.save));
        (redoes && !open.values.is_typing()).then(|| open.save.redo());
        if pressed(Modifiers::COMMAND, Key::F) && open.save.entries().len() > 0 {
            open.values.start_search();
            editor.tab = Tab::Values;
        }
    }
    if let Some(pick) = pick {
        host::pick(editor, ctx, pick);
    } else if copies && writing != Writing::Nowhere {
        editor.ask_for_copy();
    } else if saves {
        editor.save();
    }
}

fn theme_button(ui: &mut Ui) {
    let (name, other) = match ui.ctx().theme() {
        Theme::Dark => ("Light theme", Theme::Light),
        Theme::Light => ("Dark theme", Theme::Dark),
    };
    if ui
        .add(Button::new(name).frame_when_inactive(false))
        .clicked()
    {
        ui.ctx().set_theme(other);
    }
}
