//! The slot screen's looks.

use super::{Earlier, Picture, SlotsPanel};
use crate::Text;
use crate::card::{Focus, card};
use crate::picture::{load_picture, paint_picture};
use egui::{Label, RichText, ScrollArea, Sense, TextStyle, Ui, vec2};
use savegame::manager::Manager;
use savegame::manager::screen::{Action, Purpose, Row, SlotScreen};
use savegame::{EarlierSave, Metadata, SaveId, SlotStatus};
use std::collections::HashMap;
use std::time::SystemTime;

/// The button that the player has pressed.
pub(super) enum Chosen {
    Action(Row, Action, Option<Box<EarlierSave>>),
    Earlier(Row),
    Back,
}

type Pictures = HashMap<String, (SaveId, Picture)>;

impl SlotsPanel {
    pub(super) fn draw(&mut self, ui: &mut Ui, saves: &mut Manager) -> Option<Chosen> {
        if let Some(problem) = self.problem {
            ui.colored_label(
                ui.visuals().error_fg_color,
                Text::Problem(problem).words(ui.ctx()),
            );
        }
        // The manager's clock dates the saves, and works on every platform.
        let now = saves.history().next_back().map(|it| it.time);
        if let Some(earlier) = &self.earlier {
            return earlier.draw(ui, &mut self.focus, now);
        }
        let Some(slots) = &self.slots else {
            self.problem.is_none().then(|| ui.spinner());
            return None;
        };
        let screen = SlotScreen::new(saves, self.purpose, slots);
        let groups = match self.purpose {
            Purpose::Load => screen.playthroughs(),
            Purpose::Save => vec![(None, screen.rows().iter().collect())],
        };
        if screen.rows().is_empty() {
            ui.weak(Text::NoSaves.words(ui.ctx()));
        }
        let has_headings = groups.iter().filter(|it| it.0.is_some()).count() > 1;
        let (mut chosen, mut number) = (None, 0);
        ScrollArea::vertical()
            .id_salt("slots")
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for (playthrough, rows) in groups {
                    if has_headings && playthrough.is_some() {
                        number += 1;
                        ui.add_space(if number > 1 { 8.0 } else { 0.0 });
                        ui.label(RichText::new(Text::Playthrough(number).words(ui.ctx())).strong());
                    } else if has_headings {
                        ui.separator();
                    }
                    for row in rows {
                        card(ui, &mut self.focus, &row.slot, |ui, focus| {
                            ui.horizontal_top(|ui| {
                                picture(ui, row, &mut self.pictures, saves);
                                let pressed = ui.vertical(|ui| slot(ui, row, focus, now)).inner;
                                chosen = chosen.take().or(pressed);
                            });
                        });
                    }
                }
            });
        chosen
    }
}

/// Several slots may have one title.
pub(super) fn title_and_slot(ui: &Ui, row: &Row) -> String {
    match row.title() == row.slot {
        true => title(ui, row),
        false => format!(
            "{} · {}",
            title(ui, row),
            Text::Slot(row.slot.clone()).words(ui.ctx())
        ),
    }
}

/// A save's text may be of any length, and must not push the buttons off the screen.
fn short_line(text: &str) -> String {
    const MOST: usize = 80;
    let mut chars = text
        .chars()
        .map(|it| if it.is_control() { ' ' } else { it });
    let mut line = String::from_iter(chars.by_ref().take(MOST));
    line.extend(chars.next().map(|_| '…'));
    line
}

fn title(ui: &Ui, row: &Row) -> String {
    match row.title() == row.slot {
        true => Text::Slot(row.slot.clone()).words(ui.ctx()),
        false => short_line(row.title()),
    }
}

fn picture(ui: &mut Ui, row: &Row, pictures: &mut Pictures, saves: &mut Manager) {
    let width = (7.5 * ui.text_style_height(&TextStyle::Body)).min(0.25 * ui.available_width());
    let (rect, _) = ui.allocate_exact_size(vec2(width, width * 9.0 / 16.0), Sense::hover());
    let header = row.info.as_ref().and_then(|it| it.header.as_ref());
    let id = header
        .filter(|_| row.has_thumbnail())
        .map(savegame::Header::id);
    let mut texture = None;
    match (
        id,
        pictures.get_mut(&row.slot).filter(|it| Some(it.0) == id),
    ) {
        (_, Some((_, picture))) => {
            if let Picture::Encoded(bytes) = picture {
                *picture = Picture::Ready(load_picture(ui.ctx(), bytes));
            }
            if let Picture::Ready(ready) = picture {
                texture = ready.clone();
            }
        }
        // One at a time and only those in view, so that a save never waits behind many.
        (Some(id), None) if ui.is_rect_visible(rect) && saves.pending().len() == 0 => {
            pictures.extend(
                saves
                    .thumbnail(&row.slot)
                    .map(|_| (row.slot.clone(), (id, Picture::Asked))),
            );
        }
        _ => {}
    }
    paint_picture(ui, rect, texture.as_ref());
}

fn slot(ui: &mut Ui, row: &Row, focus: &mut Focus, now: Option<SystemTime>) -> Option<Chosen> {
    let (ctx, name) = (
        &ui.ctx().clone(),
        Text::Slot(row.slot.clone()).words(ui.ctx()),
    );
    ui.add(Label::new(RichText::new(title(ui, row)).strong()).truncate());
    let mut facts = Vec::from_iter((row.title() != row.slot).then(|| name.clone()));
    facts.extend(row.is_ironman().then(|| Text::Ironman.words(ctx)));
    facts.extend(row.info.is_none().then(|| Text::EmptySlot.words(ctx)));
    describe(ui, facts, row.metadata(), now);
    match row.status() {
        SlotStatus::Recoverable => {
            drop(ui.colored_label(ui.visuals().warn_fg_color, Text::Recoverable.words(ctx)))
        }
        SlotStatus::Unreadable(kind) => {
            drop(ui.colored_label(ui.visuals().error_fg_color, Text::Problem(kind).words(ctx)))
        }
        _ => {}
    }
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        for &action in &row.actions {
            if focus.button(ui, &Text::Action(action), &name).clicked() {
                chosen = Some(Chosen::Action(row.clone(), action, None));
            }
        }
        if row.has_earlier_saves() && focus.button(ui, &Text::EarlierSaves, &name).clicked() {
            chosen = Some(Chosen::Earlier(row.clone()));
        }
    });
    chosen
}

fn describe(
    ui: &mut Ui,
    mut facts: Vec<String>,
    metadata: Option<&Metadata>,
    now: Option<SystemTime>,
) {
    if let Some(metadata) = metadata {
        facts.extend(Some(short_line(&metadata.location)).filter(|it| !it.is_empty()));
        facts.push(Text::PlayTime(metadata.play_time).words(ui.ctx()));
        facts.extend(
            metadata
                .time
                .zip(now)
                .map(|(time, now)| Text::SavedAt { time, now }.words(ui.ctx())),
        );
    }
    if !facts.is_empty() {
        ui.label(facts.join("  ·  "));
    }
}

impl Earlier {
    fn draw(&self, ui: &mut Ui, focus: &mut Focus, now: Option<SystemTime>) -> Option<Chosen> {
        let (ctx, mut chosen) = (&ui.ctx().clone(), None);
        ui.horizontal(|ui| {
            chosen = focus
                .button(ui, &Text::Back, "")
                .clicked()
                .then_some(Chosen::Back);
            let heading =
                [Text::Slot(self.row.slot.clone()), Text::EarlierSaves].map(|it| it.words(ctx));
            ui.add(Label::new(RichText::new(heading.join("  ·  ")).strong()).truncate());
        });
        let Some(saves) = &self.saves else {
            ui.spinner();
            return chosen;
        };
        ScrollArea::vertical()
            .id_salt("earlier")
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for row in self.row.earlier(saves) {
                    card(ui, focus, &row.save.key, |ui, focus| {
                        let metadata = row.save.header.as_ref().map(savegame::Header::metadata);
                        let reason = Text::Kept(row.save.reason).words(ctx);
                        ui.label(RichText::new(&reason).strong());
                        let title = metadata
                            .map(|it| short_line(&it.title))
                            .filter(|it| !it.is_empty());
                        describe(ui, Vec::from_iter(title), metadata, now);
                        if let Some(problem) = row.save.problem() {
                            ui.colored_label(
                                ui.visuals().error_fg_color,
                                Text::Problem(problem.kind()).words(ctx),
                            );
                        }
                        for &action in &row.actions {
                            if focus.button(ui, &Text::Action(action), &reason).clicked() {
                                chosen = Some(Chosen::Action(
                                    self.row.clone(),
                                    action,
                                    Some(Box::new(row.save.clone())),
                                ));
                            }
                        }
                    });
                }
            });
        chosen
    }
}
