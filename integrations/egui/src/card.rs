//! The frame and the buttons that slots and profiles share.

use crate::Text;
use egui::{Context, Frame, Id, Response, Ui};
use savegame::manager::{Manager, RequestId};
use std::time::Duration;

/// Keeps the focus among a screen's buttons, since directions alone cannot give it to one.
#[derive(Default)]
pub(crate) struct Focus {
    /// The button that had it last.
    last: Option<Id>,
    /// Whether that button was there in the last frame.
    is_last_shown: bool,
    is_wanted: bool,
    last_pass: Option<u64>,
}

impl Focus {
    /// Starts a frame, and says whether the screen has just been opened.
    pub fn begin(&mut self, ui: &Ui, has_dialog: bool) -> bool {
        let pass = ui.ctx().cumulative_pass_nr();
        let is_fresh = self
            .last_pass
            .replace(pass)
            .is_none_or(|last| last + 1 < pass);
        if !std::mem::take(&mut self.is_last_shown) {
            self.last = None;
        }
        let is_covered = ui.memory(|it| it.top_modal_layer().is_some_and(|it| it != ui.layer_id()));
        self.is_wanted = !has_dialog && !is_covered && ui.memory(|it| it.focused().is_none());
        is_fresh
    }

    /// A button that is read out with the name of what it acts on.
    pub fn button(&mut self, ui: &mut Ui, text: &Text, subject: &str) -> Response {
        let words = text.words(ui.ctx());
        let name = format!("{words} {subject}");
        let response = ui.button(words).accessible_name(name.trim_end());
        if self.is_wanted && self.last.is_none_or(|it| it == response.id) {
            self.is_wanted = false;
            response.request_focus();
        }
        if response.has_focus() || response.clicked() {
            self.last = Some(response.id);
        }
        self.is_last_shown |= self.last == Some(response.id);
        response
    }
}

/// One slot or profile. It is outlined while it has the focus, and scrolls into view on getting it.
pub(crate) fn card(
    ui: &mut Ui,
    focus: &mut Focus,
    salt: &str,
    contents: impl FnOnce(&mut Ui, &mut Focus),
) {
    // Its buttons keep their ids, and so the focus, when the cards change places.
    let builder = egui::UiBuilder::new().scope_id(ui.scope_id().with(salt));
    ui.scope_builder(builder, |ui| {
        let before = focus.last;
        let frame = Frame::group(ui.style())
            .fill(ui.visuals().faint_bg_color)
            .inner_margin(8);
        let rect = frame
            .show(ui, |ui| {
                ui.set_width(ui.available_width());
                contents(ui, focus);
            })
            .response
            .rect;
        if focus.last != before {
            ui.scroll_to_rect(rect, None);
        }
        let focused = ui
            .memory(|it| it.focused())
            .filter(|it| focus.last == Some(*it));
        if focused
            .and_then(|it| ui.ctx().read_response(it))
            .is_some_and(|it| rect.contains(it.rect.center()))
        {
            let stroke = ui.visuals().selection.stroke;
            ui.painter()
                .rect_stroke(rect, frame.corner_radius, stroke, egui::StrokeKind::Inside);
        }
    });
}

/// The manager's events come only with frames, so a request that is under way asks for them.
pub(crate) fn keep_polling(ctx: &Context, saves: &Manager) {
    if saves.pending().len() > 0 {
        ctx.request_repaint_after(Duration::from_millis(30));
    }
}

pub(crate) fn is_pending(saves: &Manager, id: RequestId) -> bool {
    saves.pending().any(|it| it.id == id)
}
