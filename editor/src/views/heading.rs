//! The save's picture and title, what is wrong with it, and the tabs.

use crate::Editor;
use crate::editor::{Open, Tab};
use eframe::egui::{Button, Frame, Key, Label, RichText, Sense, TextEdit, Ui, vec2};
use savegame_desk::{Condition, Writing, words};
use savegame_egui::shared::{in_drawing_order, paint_picture};

/// The banner has this many findings, and the tab `About` has all.
const FINDINGS_SHOWN: usize = 2;

pub fn show(editor: &mut Editor, ui: &mut Ui) {
    let Some(open) = &editor.open else {
        return;
    };
    let is_small = ui.ctx().content_rect().height() < 600.0 || ui.available_width() < 500.0;
    title(open, ui, is_small);
    let unlocks =
        open.save.condition() != Condition::Sound && banner(open, &mut editor.key, ui, is_small);
    let mut chosen = None;
    let has_values = open.save.entries().len() > 0;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 22.0;
        for (tab, name) in [
            (Tab::Values, "Values"),
            (Tab::Compare, "Compare"),
            (Tab::Size, "Size"),
            (Tab::About, "About"),
        ] {
            let text = if editor.tab == tab {
                RichText::new(name).strong()
            } else {
                RichText::new(name).weak()
            };
            let button = Button::new(text).frame(false).min_size(vec2(0.0, 32.0));
            let response = ui.add_enabled(has_values || tab == Tab::About, button);
            chosen = chosen.or(response.clicked().then_some(tab));
            if editor.tab == tab || response.has_focus() {
                let color = if editor.tab == tab {
                    ui.visuals().hyperlink_color
                } else {
                    ui.visuals().weak_text_color()
                };
                ui.painter().hline(
                    response.rect.x_range(),
                    response.rect.bottom() - 1.0,
                    (2.0, color),
                );
            }
        }
    });
    chosen.into_iter().for_each(|tab| editor.turn_to(tab));
    if unlocks {
        editor.unlock();
    }
}

fn title(open: &Open, ui: &mut Ui, is_small: bool) {
    let metadata = open.save.header().map(savegame::Header::metadata);
    let title = metadata.map(|it| &*it.title).filter(|it| !it.is_empty());
    let mut facts = Vec::from_iter(title.map(|_| open.file.file_name().to_owned()));
    if let Some(metadata) = metadata {
        facts.extend(Some(metadata.location.clone()).filter(|it| !it.is_empty()));
        facts.extend(
            (!metadata.play_time.is_zero())
                .then(|| format!("played {}", words::play_time(metadata.play_time))),
        );
        facts.extend(metadata.time.map(super::date));
    }
    facts.push(words::bytes(open.bytes.len() as u64));
    ui.horizontal(|ui| {
        let height = if is_small { 46.0 } else { 63.0 };
        if open.picture.is_some() {
            let (rect, _) =
                ui.allocate_exact_size(vec2(height * 16.0 / 9.0, height), Sense::hover());
            paint_picture(ui, rect, open.picture.as_ref());
            ui.add_space(4.0);
        }
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.add_space(if open.picture.is_some() {
                (height - 46.0) / 2.0
            } else {
                0.0
            });
            ui.add(
                Label::new(
                    RichText::new(in_drawing_order(title.unwrap_or(open.file.file_name())))
                        .heading()
                        .strong(),
                )
                .truncate(),
            );
            ui.add(
                Label::new(
                    RichText::new(
                        Vec::from_iter(facts.iter().map(|it| in_drawing_order(it))).join("  ·  "),
                    )
                    .weak(),
                )
                .truncate(),
            );
        });
    });
}

/// Says whether the user wants the typed key tried.
fn banner(open: &Open, key: &mut String, ui: &mut Ui, is_small: bool) -> bool {
    let (save, visuals) = (&open.save, ui.visuals());
    let color = match save.condition() {
        Condition::SignedWithoutKey | Condition::NeedsKey | Condition::TooNew => {
            visuals.hyperlink_color
        }
        Condition::Salvaged | Condition::Tampered => visuals.warn_fg_color,
        _ => visuals.error_fg_color,
    };
    let is_protected = save.header().is_some_and(|it| it.protection().is_some());
    let frame = Frame::new()
        .fill(color.gamma_multiply(0.11))
        .stroke((1.0, color.gamma_multiply(0.5)));
    ui.add_space(4.0);
    let contents = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.label(RichText::new(save.condition().explanation()).strong());
        let shown = if is_small { 0 } else { FINDINGS_SHOWN };
        for finding in save.findings().iter().take(shown) {
            ui.label(finding);
        }
        if let (more @ 1.., false) = (save.findings().len().saturating_sub(shown), is_small) {
            ui.weak(format!("{more} more under About"));
        }
        let needs_key = save.condition() == Condition::NeedsKey
            || (is_protected && save.writing() == Writing::Nowhere);
        needs_key
            && ui
                .horizontal(|ui| {
                    let field = TextEdit::singleline(key)
                        .password(true)
                        .hint_text("64 hex digits")
                        .margin(5);
                    let field = ui
                        .add(field.desired_width((ui.available_width() - 90.0).min(360.0)))
                        .accessible_name("Key");
                    ui.button("Unlock").clicked()
                        || (field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter)))
                })
                .inner
    };
    frame
        .corner_radius(6)
        .inner_margin(10)
        .show(ui, contents)
        .inner
}
