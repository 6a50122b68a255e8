//! What shows while the manager saves or loads.

use crate::Text;
use egui::{Align2, Area, Context, Frame, Id, Modal, Order, ProgressBar, Vec2};
use savegame::manager::{Event, Manager, Output, RequestKind, RequestPhase};
use std::time::Duration;

/// A save may take less than a frame, and players should still see that it happened.
const SAVED_SECONDS: f64 = 1.5;

/// "Saving…" in a corner of the screen, then "Saved" for a moment if that succeeded.
pub struct SavingIndicator {
    corner: Align2,
    has_saved: bool,
    shown_until: f64,
}

impl Default for SavingIndicator {
    fn default() -> Self {
        Self::at(Align2::RIGHT_BOTTOM)
    }
}

impl SavingIndicator {
    /// An indicator in another place than the bottom right corner.
    pub fn at(corner: Align2) -> Self {
        Self {
            corner,
            has_saved: false,
            shown_until: 0.0,
        }
    }

    /// Takes in one of the events of [`Manager::poll`].
    pub fn handle(&mut self, event: &Event) {
        match event {
            Event::Finished(_, Output::Saved(_)) => self.has_saved = true,
            Event::Failed(..) => (self.has_saved, self.shown_until) = (false, 0.0),
            _ => {}
        }
    }

    /// Draws it over everything else, if there is anything to show.
    pub fn show(&mut self, ctx: &Context, saves: &Manager) {
        let now = ctx.input(|it| it.time);
        if std::mem::take(&mut self.has_saved) {
            self.shown_until = now + SAVED_SECONDS;
        }
        if !saves.is_saving() && now >= self.shown_until {
            return;
        }
        let area = Area::new(Id::unique("savegame indicator"))
            .order(Order::Tooltip)
            .interactable(false);
        area.anchor(self.corner, inset(self.corner))
            .show(ctx, |ui| {
                Frame::popup(ui.style()).show(ui, |ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                    ui.horizontal(|ui| {
                        let text = if saves.is_saving() {
                            Text::Saving
                        } else {
                            Text::Saved
                        };
                        saves.is_saving().then(|| ui.spinner());
                        ui.label(text.words(ctx));
                    });
                });
            });
        ctx.request_repaint_after(Duration::from_secs_f64((self.shown_until - now).max(0.0)));
    }
}

/// The offset that keeps an area off the screen's edges.
pub(crate) fn inset(corner: Align2) -> Vec2 {
    -16.0 * corner.to_sign()
}

/// Covers the game and takes its clicks while a load is under way.
#[derive(Default)]
pub struct LoadingOverlay {
    /// How many of the load's checks are behind it, as a share.
    share: Option<f32>,
}

impl LoadingOverlay {
    /// Takes in one of the events of [`Manager::poll`].
    pub fn handle(&mut self, event: &Event) {
        self.share = match event {
            Event::Progress {
                phase: RequestPhase::Checking { done, total, .. },
                ..
            } if *total > 1 => Some(*done as f32 / *total as f32),
            _ => None,
        };
    }

    /// Draws it, and says whether a load is under way.
    pub fn show(&self, ctx: &Context, saves: &Manager) -> bool {
        let is_loading = saves.pending().any(|it| it.kind == RequestKind::Load);
        if is_loading {
            let frame = Frame::popup(&ctx.global_style()).inner_margin(20);
            Modal::new(Id::unique("savegame loading"))
                .frame(frame)
                .show(ctx, |ui| {
                    ui.horizontal(|ui| {
                        ui.spinner();
                        ui.heading(Text::Loading.words(ctx));
                    });
                    self.share
                        .map(|share| ui.add(ProgressBar::new(share).desired_width(200.0)));
                });
        }
        is_loading
    }
}
