//! The differences between two saves, side by side.

use super::rows::{Rows, paint_line};
use egui::{Button, Color32, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use savegame_desk::Save;
use savegame_desk::compare::{Change, Side, changes};
use savegame_desk::outline::Outline;
use savegame_desk::words::counted;

/// A list ends here, so that comparing two large saves takes little memory.
const MOST: usize = 20_000;

/// A table of places, with what each of two saves has there.
#[derive(Default)]
pub struct ChangeList {
    revisions: [u64; 2],
    changes: Vec<Change>,
    rows: Rows,
}

/// What the user pressed in a [`ChangeList`].
pub enum ChangeResponse {
    /// A row.
    Show(Change),
    /// A row's button.
    Take(Change),
}

impl ChangeList {
    /// Draws it in all the room that `ui` has. `outline` is that of our save, which comes first.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        [(our_name, ours), (their_name, theirs)]: [(&str, &Save); 2],
        outline: &Outline,
        can_take: bool,
    ) -> Option<ChangeResponse> {
        let revisions = [ours.revision(), theirs.revision()];
        if std::mem::replace(&mut self.revisions, revisions) != revisions {
            self.changes = changes(ours, theirs).take(MOST).collect();
        }
        let total = match self.changes.len() {
            0 => return Some(ui.weak("No value differs.")).and(None),
            MOST => format!("The first {}", counted(MOST, "difference", "differences")),
            count => counted(count, "difference", "differences"),
        };
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let (head, body) = rect.split_top_bottom_at_y(rect.top() + Rows::height(ui));
        let button = if can_take { 64.0 } else { 0.0 };
        let width = rect.width() - button - 18.0;
        let cells = |ui: &Ui, y: f32, texts: [(&str, Color32); 3]| {
            for ((text, color), (start, share)) in
                texts
                    .into_iter()
                    .zip([(0.0, 0.44), (0.44, 0.28), (0.72, 0.28)])
            {
                paint_line(
                    ui,
                    pos2(rect.left() + 6.0 + start * width, y),
                    share * width - 10.0,
                    text,
                    color,
                );
            }
        };
        let weak = ui.visuals().weak_text_color();
        cells(
            ui,
            head.center().y,
            [(&total, weak), (our_name, weak), (their_name, weak)],
        );
        ui.painter().hline(
            head.x_range(),
            head.bottom() - 1.0,
            ui.visuals().widgets.noninteractive.bg_stroke,
        );

        let mut pressed = None;
        self.rows
            .show(ui, body, self.changes.len(), |ui, number, rect| {
                let (change, visuals) = (&self.changes[number], ui.visuals());
                let place = outline.describe(ours, &change.place);
                let [a, b] = [&change.ours, &change.theirs].map(|side| match side {
                    Side::Has(text) => (text.as_str(), visuals.strong_text_color()),
                    Side::Lacks => ("not there", weak),
                    Side::Missing => ("missing", visuals.error_fg_color),
                });
                let response = ui.interact(rect, ui.scope_id().with(number), Sense::click());
                let name = format!("{place}: {} | {}", a.0, b.0);
                response.widget_info(|| WidgetInfo::labeled(Role::Row, true, &name));
                let shade = if response.hovered() || response.has_focus() {
                    0.09
                } else {
                    0.035 * (number % 2) as f32
                };
                ui.painter()
                    .rect_filled(rect, 4, visuals.text_color().gamma_multiply(shade));
                cells(ui, rect.center().y, [(&place, visuals.text_color()), a, b]);
                if response
                    .on_hover_text(format!(
                        "{place}\n{our_name}: {}\n{their_name}: {}",
                        a.0, b.0
                    ))
                    .clicked()
                {
                    pressed = Some(ChangeResponse::Show(change.clone()));
                }
                if can_take && change.can_be_taken() {
                    let area = Rect::from_center_size(
                        pos2(rect.right() - button / 2.0, rect.center().y),
                        vec2(button - 10.0, rect.height() - 4.0),
                    );
                    let take = ui
                        .place(area, Button::new("Take").small())
                        .accessible_name(format!("Take {place}"));
                    if take.clicked() {
                        pressed = Some(ChangeResponse::Take(change.clone()));
                    }
                }
            });
        pressed
    }
}
