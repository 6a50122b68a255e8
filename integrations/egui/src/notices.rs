//! Tells the player what they must know, in their words.

use crate::Text;
use crate::progress::inset;
use egui::{Align2, Area, Context, Frame, Id, Order, Sides};
use savegame::ReportEntry;
use savegame::manager::{Event, Output, RequestKind, Warning};
use std::time::Duration;

/// A notice goes by itself, because a gamepad is busy with the game.
const SECONDS: f64 = 12.0;

/// Notices at the top of the screen: a backup that stood in, a failed save, little storage.
#[derive(Default)]
pub struct Notices {
    all: Vec<Notice>,
}

struct Notice {
    texts: Vec<Text>,
    is_failure: bool,
    /// Set when it is first drawn, so that none goes unseen.
    shown_since: Option<f64>,
}

impl Notices {
    /// Takes in one of the events of [`Manager::poll`](savegame::manager::Manager::poll).
    pub fn handle(&mut self, event: &Event) {
        match event {
            Event::LoadedFromBackup { .. } => self.add(vec![Text::LoadedBackup], false),
            Event::LowStorage { .. } => self.add(vec![Text::LowStorage], false),
            Event::Finished(receipt, Output::Loaded(_)) => {
                for text in receipt.warnings.iter().filter_map(of_load) {
                    self.add(vec![text], false);
                }
            }
            Event::Failed(receipt, error) => {
                let what = match receipt.request.kind {
                    RequestKind::Save(kind) => Text::SaveFailed(Some(kind)),
                    RequestKind::Update | RequestKind::SaveProfileData => Text::SaveFailed(None),
                    RequestKind::Load | RequestKind::LoadProfileData => Text::LoadFailed,
                    _ => return,
                };
                self.failed(what, error);
            }
            _ => {}
        }
    }

    /// Adds a failure that no event tells of, such as a refused quick save or a failed restore.
    pub fn failed(&mut self, what: Text, error: &savegame::Error) {
        self.add(vec![what, Text::Problem(error.kind())], true);
    }

    fn add(&mut self, texts: Vec<Text>, is_failure: bool) {
        self.all.retain(|it| it.texts != texts);
        self.all.push(Notice {
            texts,
            is_failure,
            shown_since: None,
        });
    }

    /// Draws them over everything else.
    pub fn show(&mut self, ctx: &Context) {
        let now = ctx.input(|it| it.time);
        self.all
            .retain_mut(|it| now - *it.shown_since.get_or_insert(now) < SECONDS);
        if self.all.is_empty() {
            return;
        }
        let area = Area::new(Id::unique("savegame notices")).order(Order::Foreground);
        area.anchor(Align2::CENTER_TOP, inset(Align2::CENTER_TOP))
            .show(ctx, |ui| {
                let width = 30.0 * ui.text_style_height(&egui::TextStyle::Body);
                ui.set_width(width.min(ctx.content_rect().width() - 32.0));
                self.all.retain(|notice| {
                    let visuals = ui.visuals();
                    let color = if notice.is_failure {
                        visuals.error_fg_color
                    } else {
                        visuals.warn_fg_color
                    };
                    let words =
                        Vec::from_iter(notice.texts.iter().map(|it| it.words(ctx))).join(" ");
                    let frame = Frame::popup(ui.style())
                        .stroke((1.0, color))
                        .inner_margin(10);
                    let contents = |ui: &mut egui::Ui| {
                        let sides = Sides::new().shrink_left().wrap();
                        sides
                            .show(
                                ui,
                                |ui| ui.strong(words),
                                |ui| ui.button(Text::Dismiss.words(ctx)),
                            )
                            .1
                    };
                    !frame.show(ui, contents).inner.clicked()
                });
            });
        ctx.request_repaint_after(Duration::from_secs(1));
    }
}

fn of_load(warning: &Warning) -> Option<Text> {
    Some(match warning {
        Warning::Skipped(_) | Warning::Report(ReportEntry::BeforeMigration) => Text::LoadedOlder,
        Warning::Report(ReportEntry::Lossy { .. } | ReportEntry::SetAside { .. }) => {
            Text::LoadedInPart
        }
        Warning::Report(ReportEntry::Tampered) => Text::LoadedEdited,
        _ => return None,
    })
}
