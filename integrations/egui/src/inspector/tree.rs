//! A save's values as a tree.

use super::rows::{Rows, paint_line};
use egui::{
    Color32, EventFilter, Key, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2,
};
use savegame::value::PartKind;
use savegame_desk::Save;
use savegame_desk::outline::{Outline, Row, RowKind, Trail};
use savegame_desk::path::Place;

const INDENT: f32 = 16.0;

/// A save's levels, actors and values, for the mouse and the arrow keys.
#[derive(Default)]
pub struct Tree {
    outline: Outline,
    selected: Option<Trail>,
    rows: Rows,
    wants_focus: bool,
}

/// What the user did in a [`Tree`], beyond moving about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeResponse {
    /// Enter or a double click on the selected value.
    Activated,
    /// A click on a link whose actor is not in the save.
    DeadLink,
}

impl Tree {
    /// The selected row.
    pub fn selected<'a>(&mut self, save: &'a Save) -> Option<Row<'a>> {
        self.outline.follow(save);
        self.outline.row(save, self.selected.as_ref()?)
    }

    /// The rows, for naming places.
    pub fn outline(&mut self, save: &Save) -> &Outline {
        self.outline.follow(save);
        &self.outline
    }

    /// Selects a value, and scrolls to it.
    pub fn reveal(&mut self, save: &Save, place: &Place) {
        self.outline.follow(save);
        let trail = self.outline.reveal(save, place);
        self.select(trail);
    }

    /// Selects and opens an actor, and says whether the save has it.
    pub fn reveal_actor(&mut self, save: &Save, id: u64) -> bool {
        self.outline.follow(save);
        let trail = self.outline.reveal_actor(save, id);
        trail.is_some_and(|it| self.select(Some(it)))
    }

    /// Gives it the keyboard when it is next drawn.
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    fn select(&mut self, trail: Option<Trail>) -> bool {
        let number = trail.as_ref().and_then(|it| self.outline.number_of(it));
        number.inspect(|it| self.rows.scroll_to(*it));
        self.selected = trail.or(self.selected.take());
        number.is_some()
    }

    /// Draws it in all the room that `ui` has.
    pub fn show(&mut self, ui: &mut Ui, save: &Save) -> Option<TreeResponse> {
        self.outline.follow(save);
        let (rect, whole) =
            ui.allocate_exact_size(ui.available_size(), Sense::focusable_noninteractive());
        whole.widget_info(|| WidgetInfo::labeled(Role::Tree, true, "Values"));
        let mut response = whole
            .has_focus()
            .then(|| self.follow_keys(ui, save))
            .flatten();

        let (mut pressed, has_focus, page) = (None, whole.has_focus(), self.rows.page);
        let (outline, selected) = (&mut self.outline, &self.selected);
        self.rows
            .show(ui, rect, outline.row_count(), |ui, number, rect| {
                let Some((row, trail)) = outline
                    .trail_of(number)
                    .and_then(|it| Some((outline.row(save, &it)?, it)))
                else {
                    return;
                };
                let line = Line {
                    row: &row,
                    depth: trail.len() - 1,
                    is_selected: selected.as_ref() == Some(&trail),
                    has_focus,
                };
                pressed = line
                    .show(ui, number, rect)
                    .map(|it| (trail, it))
                    .or(pressed.take());
            });
        // A panel that opens below must not hide the row that it is about.
        if self.rows.page < page && self.select(self.selected.clone()) {
            ui.ctx().request_repaint();
        }
        if let Some((trail, press)) = pressed {
            (self.selected, self.wants_focus) = (Some(trail), true);
            match press {
                Press::Select => {}
                Press::Fold => self.toggle(save),
                Press::Twice => response = self.activate(save),
                Press::Link(id) => response = self.follow_link(save, id),
            }
            ui.ctx().request_repaint();
        }
        if std::mem::take(&mut self.wants_focus) {
            whole.request_focus();
        }
        let arrows = EventFilter {
            horizontal_arrows: true,
            vertical_arrows: true,
            ..EventFilter::default()
        };
        ui.memory_mut(|it| it.set_focus_lock_filter(whole.id, arrows));
        response
    }

    fn follow_keys(&mut self, ui: &Ui, save: &Save) -> Option<TreeResponse> {
        let keys = ui.input(|input| {
            Vec::from_iter(input.events.iter().filter_map(|event| match event {
                egui::Event::Key {
                    key,
                    pressed: true,
                    modifiers,
                    ..
                } if modifiers.is_none() => Some(*key),
                _ => None,
            }))
        });
        for key in keys {
            let trail = self.selected.clone().unwrap_or_default();
            let (at, row) = (self.outline.number_of(&trail), self.selected(save));
            let (is_open, has_children) =
                row.map_or((false, false), |it| (it.is_open, it.has_children));
            let number = match key {
                Key::Enter => {
                    // The field that this opens must not take the key for its own.
                    ui.input_mut(|it| it.consume_key(egui::Modifiers::NONE, key));
                    return self.activate(save);
                }
                Key::ArrowLeft | Key::ArrowRight
                    if has_children && is_open == (key == Key::ArrowLeft) =>
                {
                    self.toggle(save);
                    at
                }
                Key::ArrowLeft => trail
                    .split_last()
                    .and_then(|it| self.outline.number_of(it.1)),
                Key::ArrowDown | Key::ArrowRight => Some(at.map_or(0, |it| it + 1)),
                Key::ArrowUp => Some(at.unwrap_or(0).saturating_sub(1)),
                Key::PageDown => Some(at.unwrap_or(0) + self.rows.page),
                Key::PageUp => Some(at.unwrap_or(0).saturating_sub(self.rows.page)),
                Key::Home => Some(0),
                Key::End => Some(usize::MAX),
                _ => continue,
            };
            // egui would move the focus in the first frame that the tree has it.
            ui.memory_mut(|it| it.move_focus(egui::FocusDirection::None));
            let last = self.outline.row_count().saturating_sub(1);
            self.select(number.and_then(|it| self.outline.trail_of(it.min(last))));
        }
        None
    }

    fn toggle(&mut self, save: &Save) {
        match (self.selected(save).map(|it| it.is_open), &self.selected) {
            (Some(true), Some(trail)) => self.outline.close(trail),
            (Some(false), Some(trail)) => self.outline.open(save, trail),
            _ => {}
        }
    }

    fn activate(&mut self, save: &Save) -> Option<TreeResponse> {
        let row = self.selected(save)?;
        match row.link {
            Some((id, _)) => self.follow_link(save, id),
            None if row.has_children => {
                self.toggle(save);
                None
            }
            None => Some(TreeResponse::Activated),
        }
    }

    fn follow_link(&mut self, save: &Save, id: u64) -> Option<TreeResponse> {
        (!self.reveal_actor(save, id)).then_some(TreeResponse::DeadLink)
    }
}

enum Press {
    Select,
    Fold,
    Twice,
    Link(u64),
}

struct Line<'a> {
    row: &'a Row<'a>,
    depth: usize,
    is_selected: bool,
    has_focus: bool,
}

impl Line<'_> {
    fn show(&self, ui: &Ui, number: usize, rect: Rect) -> Option<Press> {
        let (row, visuals, summary) = (self.row, ui.visuals(), self.row.summary());
        let response = ui.interact(rect, ui.scope_id().with(number), Sense::CLICK);
        let name = || format!("{}: {summary}", row.label);
        response
            .widget_info(|| WidgetInfo::selected(Role::TreeItem, true, self.is_selected, name()));
        let fill = match (self.is_selected, response.hovered()) {
            (true, _) => {
                visuals
                    .selection
                    .bg_fill
                    .gamma_multiply(if self.has_focus { 1.0 } else { 0.6 })
            }
            (_, true) => visuals.text_color().gamma_multiply(0.07),
            _ => Color32::TRANSPARENT,
        };
        ui.painter().rect_filled(rect, 4, fill);

        let depth = self.depth.min((0.4 * rect.width() / INDENT) as usize);
        let guide = Stroke::new(1.0, visuals.text_color().gamma_multiply(0.12));
        for level in 0..depth {
            ui.painter().vline(
                (rect.left() + 11.0 + level as f32 * INDENT).round() - 0.5,
                rect.y_range(),
                guide,
            );
        }
        let (left, y) = (rect.left() + 21.0 + depth as f32 * INDENT, rect.center().y);
        if row.has_children {
            let corners = match row.is_open {
                true => [vec2(-4.0, -2.0), vec2(0.0, 2.0), vec2(4.0, -2.0)],
                false => [vec2(-2.0, -4.0), vec2(2.0, 0.0), vec2(-2.0, 4.0)],
            };
            let points = corners.map(|it| pos2(left - 10.5, y) + it).to_vec();
            ui.painter().add(Shape::line(
                points,
                Stroke::new(1.4, visuals.weak_text_color()),
            ));
        }
        let label_color = match row.kind {
            RowKind::Group => visuals.weak_text_color(),
            RowKind::Value => visuals.text_color(),
            _ => visuals.strong_text_color(),
        };
        let label = paint_line(
            ui,
            pos2(left, y),
            0.7 * (rect.right() - left),
            &row.label,
            label_color,
        );
        let column = (label.right() + 14.0).max(rect.left() + (0.42 * rect.width()).min(280.0));
        let color = self.value_color(ui);
        let value = paint_line(
            ui,
            pos2(column, y),
            rect.right() - column - 6.0,
            &summary,
            color,
        );

        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        if let Some((id, _)) = row.link {
            ui.painter().hline(
                value.x_range(),
                value.bottom(),
                Stroke::new(1.0, color.gamma_multiply(0.6)),
            );
            if pointer.is_some_and(|it| value.contains(it)) {
                ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
                return response.clicked().then_some(Press::Link(id));
            }
        }
        response.clicked().then(|| match pointer {
            Some(pointer) if row.has_children && pointer.x < left => Press::Fold,
            _ if response.double_clicked() => Press::Twice,
            _ => Press::Select,
        })
    }

    fn value_color(&self, ui: &Ui) -> Color32 {
        let visuals = ui.visuals();
        let by_theme = |dark, light| {
            let [_, red, green, blue] =
                u32::to_be_bytes(if visuals.dark_mode { dark } else { light });
            Color32::from_rgb(red, green, blue)
        };
        match self.row.part.map(|it| it.kind()) {
            _ if self.row.gap.is_some() => visuals.error_fg_color,
            _ if self.row.has_gaps => visuals.warn_fg_color,
            _ if self.row.link.is_some() => visuals.hyperlink_color,
            Some(PartKind::String(_) | PartKind::Char(_)) => by_theme(0x9ed49a, 0x1a6b2c),
            Some(PartKind::Bool(_) | PartKind::Variant(_)) => by_theme(0xd0b0f5, 0x7335b8),
            Some(
                PartKind::Unsigned(_)
                | PartKind::Signed(_)
                | PartKind::F32(_)
                | PartKind::F64(_)
                | PartKind::Duration(_),
            ) => by_theme(0x7fd6dc, 0x00656e),
            _ => visuals.weak_text_color(),
        }
    }
}
