//! A list that costs only the rows in view.
//!
//! egui's `ScrollArea` counts in `f32` points, which cannot tell rows apart after a million.

use egui::{Align, Galley, Pos2, Rect, Sense, TextStyle, Ui, pos2, text::LayoutJob, vec2};
use std::sync::Arc;

const BAR_WIDTH: f32 = 12.0;

#[derive(Default)]
pub(crate) struct Rows {
    /// The row at the top, with the share of it that is scrolled out.
    first: f64,
    wanted: Option<usize>,
    /// How many rows were in view.
    pub page: usize,
}

impl Rows {
    pub fn height(ui: &Ui) -> f32 {
        (ui.text_style_height(&TextStyle::Body) * 1.5).round()
    }

    pub fn scroll_to(&mut self, number: usize) {
        self.wanted = Some(number);
    }

    /// Fills `rect`, and lets `row` draw each row that is in view.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        count: usize,
        mut row: impl FnMut(&mut Ui, usize, Rect),
    ) {
        let height = Self::height(ui);
        let page = f64::from(rect.height() / height);
        self.page = (page as usize).max(1);
        match self.wanted.take().map(|it| it as f64) {
            Some(wanted) if (wanted - self.first - page / 2.0).abs() > page / 2.0 + 2.0 => {
                self.first = wanted - (page / 3.0).floor()
            }
            Some(wanted) => self.first = self.first.max(wanted + 1.0 - page).min(wanted),
            None => {}
        }
        if ui.rect_contains_pointer(rect) {
            self.first -= f64::from(
                ui.input_mut(|it| std::mem::take(&mut it.smooth_scroll_delta.y)) / height,
            );
        }
        let (last, mut body) = ((count as f64 - page).max(0.0), rect);
        if last > 0.0 {
            body.max.x -= BAR_WIDTH;
            self.bar(ui, rect.with_min_x(body.max.x), last, page / count as f64);
        }
        self.first = self.first.clamp(0.0, last);

        let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(body));
        ui.shrink_clip_rect(body);
        ui.ctx().allow_widget_id_changes_in(rect);
        for number in self.first as usize..count.min((self.first + page).ceil() as usize) {
            let top = body.top() + ((number as f64 - self.first) as f32 * height).round();
            row(
                &mut ui,
                number,
                Rect::from_min_size(pos2(body.left(), top), vec2(body.width(), height)),
            );
        }
    }

    fn bar(&mut self, ui: &Ui, track: Rect, last: f64, share: f64) {
        let length = (track.height() * share as f32)
            .max(28.0)
            .min(track.height() / 1.1);
        let (room, response) = (
            track.height() - length,
            ui.interact(track, ui.scope_id().with("bar"), Sense::CLICK | Sense::DRAG),
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ScrollBar, true, "Scroll"));
        let top = |first: f64| track.top() + room * (first / last).clamp(0.0, 1.0) as f32;
        if let Some(pointer) = response.interact_pointer_pos() {
            let is_on_thumb = (top(self.first)..top(self.first) + length)
                .contains(&(pointer.y - response.drag_delta().y));
            self.first = match is_on_thumb {
                true => self.first + last * f64::from(response.drag_delta().y / room),
                false => last * f64::from((pointer.y - track.top() - length / 2.0) / room),
            };
        }
        let thumb =
            Rect::from_min_size(pos2(track.left(), top(self.first)), vec2(BAR_WIDTH, length));
        let strength = if response.hovered() || response.dragged() {
            0.55
        } else {
            0.28
        };
        ui.painter().rect_filled(
            thumb.shrink(3.0),
            3,
            ui.visuals().text_color().gamma_multiply(strength),
        );
    }
}

/// Paints one line from the middle of its left edge, cut to `width`, and gives its place.
pub(crate) fn paint_line(ui: &Ui, at: Pos2, width: f32, text: &str, color: egui::Color32) -> Rect {
    let visible = text
        .chars()
        .take(400)
        .map(|it| if it.is_control() { ' ' } else { it });
    let mut job = LayoutJob::simple_singleline(
        super::bidi::in_drawing_order(&String::from_iter(visible)),
        TextStyle::Body.resolve(ui.style()),
        color,
    );
    job.wrap = egui::text::TextWrapping::truncate_at_width(width.max(1.0));
    let galley: Arc<Galley> = ui.painter().layout_job(job);
    let rect = egui::Align2([Align::Min, Align::Center]).anchor_size(at, galley.size());
    ui.painter().galley(rect.min, galley, color);
    rect
}
