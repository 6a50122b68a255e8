//! The window's parts, a file each.

mod about;
mod compare;
mod details;
mod field;
mod heading;
mod questions;
mod sidebar;
mod sizes;
mod toolbar;
mod values;

pub use sizes::Sizes;
pub use values::Values;

use crate::editor::{Status, Tab};
use crate::host::{self, Pick};
use crate::{Editor, theme};
use eframe::egui::{Button, CentralPanel, Color32, Frame, Label, Margin, Panel, RichText, Ui};
use std::time::SystemTime;

/// Below this width, the list of files is a menu.
const ROOM_FOR_SIDEBAR: f32 = 860.0;

pub fn show(editor: &mut Editor, ui: &mut Ui) {
    let has_sidebar = ui.available_width() >= ROOM_FOR_SIDEBAR;
    let panel = Frame::new().fill(ui.visuals().panel_fill);
    let page = Frame::new().fill(theme::page(ui.visuals()));
    let had_question = editor.question.is_some();

    let bar = Panel::top("toolbar").frame(panel.inner_margin(Margin::symmetric(10, 8)));
    bar.show(ui, |ui| toolbar::show(editor, ui, has_sidebar));
    if let Some(status) = &editor.status {
        let (text, color) = match status {
            Status::Done(text) => (text, ui.visuals().text_color()),
            Status::Failed(text) => (text, ui.visuals().error_fg_color),
        };
        let bar = Panel::bottom("status").frame(panel.inner_margin(Margin::symmetric(12, 6)));
        bar.show(ui, |ui| {
            ui.add(Label::new(RichText::new(text).color(color)).wrap())
        });
    }
    if has_sidebar && editor.open.is_some() {
        let side = Panel::left("files")
            .default_size(230.0)
            .size_range(160.0..=400.0);
        side.frame(panel.inner_margin(8))
            .show(ui, |ui| sidebar::show(editor, ui));
    }
    if editor.open.is_some() {
        let margin = Margin {
            bottom: 0,
            ..Margin::symmetric(14, 12)
        };
        Panel::top("heading")
            .frame(page.inner_margin(margin))
            .show(ui, |ui| heading::show(editor, ui));
    }
    CentralPanel::default()
        .frame(page)
        .show(ui, |ui| tab(editor, ui));
    // A question waits a frame, so that the key which raised it does not answer it.
    match had_question {
        true => questions::show(editor, ui.ctx()),
        false => editor
            .question
            .iter()
            .for_each(|_| ui.ctx().request_repaint()),
    }
}

fn tab(editor: &mut Editor, ui: &mut Ui) {
    let padded = Frame::new().inner_margin(14);
    match (editor.tab, &mut editor.open) {
        (_, None) => welcome(editor, ui),
        (Tab::Values, Some(open)) => open.values.show(ui, &mut open.save, &mut editor.status),
        (Tab::Compare, _) => padded.show(ui, |ui| compare::show(editor, ui)).inner,
        (Tab::Size, Some(open)) => padded.show(ui, |ui| open.sizes.show(ui, &open.save)).inner,
        (Tab::About, Some(open)) => padded.show(ui, |ui| about::show(open, ui)).inner,
    }
}

fn welcome(editor: &mut Editor, ui: &mut Ui) {
    ui.vertical_centered(|ui| {
        ui.add_space((0.5 * ui.available_height() - 130.0).max(8.0));
        ui.label(RichText::new("Save editor").size(30.0).strong());
        ui.weak(host::WELCOME);
        ui.add_space(16.0);
        let size = [190.0, 32.0];
        if ui.add_sized(size, primary(ui, "Open a save…")).clicked() {
            host::pick(editor, ui.ctx(), Pick::File);
        }
        if ui.add_sized(size, Button::new(host::OPEN_MANY)).clicked() {
            host::pick(editor, ui.ctx(), Pick::Folder);
        }
        if ui.add_sized(size, Button::new("Try a sample")).clicked() {
            host::open_sample(editor);
        }
    });
}

fn primary(ui: &Ui, text: &str) -> Button<'static> {
    Button::new(RichText::new(text).color(Color32::WHITE)).fill(theme::accent(ui.visuals()))
}

/// `2030-03-17 17:46 UTC`.
fn date(time: SystemTime) -> String {
    let full = savegame_desk::words::time(time);
    match full.rsplit_once(':') {
        Some((to_minute, _)) => format!("{} UTC", to_minute.replace('T', " ")),
        None => full,
    }
}
