//! A question that must be answered before anything else.

use crate::Text;
use egui::{Align, Context, EventFilter, Id, Key, Layout, Modal, RichText, TextEdit, Ui};

/// A modal dialog with a row of buttons. Escape gives the first, which has the focus unless the
/// contents take it, so that a hasty press does no harm.
pub struct Dialog<'a> {
    /// Its buttons, of which the first cancels.
    pub buttons: &'a [&'a str],
}

impl Dialog<'_> {
    /// Gives the index of the button that was pressed. `contents` gives `true` to press the last.
    pub fn show(&self, ctx: &Context, contents: impl FnOnce(&mut Ui) -> bool) -> Option<usize> {
        let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16);
        let modal = Modal::new(Id::unique("savegame dialog"))
            .frame(frame)
            .show(ctx, |ui| {
                let width = 26.0 * ui.text_style_height(&egui::TextStyle::Body);
                ui.set_width(width.min(ctx.content_rect().width() - 64.0));
                let mut pressed = contents(ui).then(|| self.buttons.len() - 1);
                ui.add_space(12.0);
                let row = egui::vec2(ui.available_width(), ui.spacing().interact_size.y);
                ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
                    for (index, label) in self.buttons.iter().enumerate().rev() {
                        let button = ui.button(*label);
                        if index == 0 && !has_focus_inside(ui) {
                            button.request_focus();
                        }
                        pressed = pressed.or(button.clicked().then_some(index));
                    }
                });
                pressed
            });
        modal.inner.or(modal.should_close().then_some(0))
    }
}

fn has_focus_inside(ui: &Ui) -> bool {
    let focused = ui
        .memory(|it| it.focused())
        .and_then(|it| ui.ctx().read_response(it));
    focused.is_some_and(|it| it.layer_id == ui.layer_id())
}

/// Gives `Some(true)` once the player has agreed.
pub(crate) fn confirm(ctx: &Context, question: &Text, action: &Text) -> Option<bool> {
    let (cancel, action) = (Text::Cancel.words(ctx), action.words(ctx));
    let pressed = Dialog {
        buttons: &[&cancel, &action],
    }
    .show(ctx, |ui| {
        ui.label(RichText::new(question.words(ctx)).strong());
        false
    });
    pressed.map(|index| index > 0)
}

/// Gives `Some(true)` once the player has accepted `name`.
pub(crate) fn ask_name(ctx: &Context, name: &mut String, action: &Text) -> Option<bool> {
    let (cancel, action) = (Text::Cancel.words(ctx), action.words(ctx));
    let pressed = Dialog {
        buttons: &[&cancel, &action],
    }
    .show(ctx, |ui| {
        let label = ui.label(Text::Name.words(ctx));
        // Up and down leave the field, or a gamepad could not.
        let keys = EventFilter {
            horizontal_arrows: true,
            ..EventFilter::default()
        };
        let mut output = TextEdit::singleline(name)
            .event_filter(keys)
            .desired_width(f32::INFINITY)
            .show(ui);
        let field = output.response.response.clone().labelled_by(label.id);
        let is_entered = field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter));
        if !is_entered && !has_focus_inside(ui) {
            field.request_focus();
            output
                .state
                .cursor
                .set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
            output.state.store(ctx, field.id);
        }
        is_entered
    });
    pressed.map(|index| index > 0)
}
