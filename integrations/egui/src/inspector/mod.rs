//! A live view of the manager and of what the game would save.

pub(crate) mod bidi;
pub(crate) mod changes;
mod requests;
mod rows;
pub(crate) mod tree;

use crate::SaveSource;
use crate::card::keep_polling;
use changes::{ChangeList, ChangeResponse};
use egui::{TextEdit, Ui};
use savegame::manager::{self, Load, Manager, RequestId};
use savegame_desk::Save;
use std::time::Duration;
use tree::Tree;

/// How often a live view captures the game.
const INTERVAL: Duration = Duration::from_millis(500);

/// The manager's queue, history and blockers, what the game would save now, and what has changed
/// since the last save. It is for developers, so it is in English. Needs the feature `inspector`.
pub struct Inspector {
    tab: Tab,
    slot: String,
    is_live: bool,
    /// What the game would save, and when that was captured.
    now: Option<(savegame::Result<Save>, f64)>,
    last: Option<(RequestId, Save)>,
    wanted_actor: Option<u64>,
    refusal: Option<String>,
    tree: Tree,
    changes: ChangeList,
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Requests,
    Now,
    Changes,
}

impl Inspector {
    /// Makes `saves` keep its last save in memory, to compare the game with.
    pub fn new(saves: &mut Manager) -> Self {
        saves.keep_last_document();
        Self {
            tab: Tab::Requests,
            slot: "Debug".to_owned(),
            is_live: true,
            now: None,
            last: None,
            wanted_actor: None,
            refusal: None,
            tree: Tree::default(),
            changes: ChangeList::default(),
        }
    }

    /// Shows what this actor would save now, as when it is clicked in the game. Needs the feature `world`.
    #[cfg(feature = "world")]
    pub fn show_actor(&mut self, id: savegame::world::ActorId) {
        (self.tab, self.now, self.wanted_actor) = (Tab::Now, None, Some(id.to_bits()));
    }

    /// Draws it in all the room that `ui` has. It captures the game only while a tab shows its values.
    pub fn show(&mut self, ui: &mut Ui, saves: &mut Manager, game: &mut impl SaveSource) {
        self.buttons(ui, saves, game);
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Requests, "Requests");
            ui.selectable_value(&mut self.tab, Tab::Now, "Would save now");
            ui.selectable_value(&mut self.tab, Tab::Changes, "Changes");
            if self.tab != Tab::Requests {
                ui.checkbox(&mut self.is_live, "Live")
                    .on_hover_text("Captures the game twice a second");
            }
        });
        ui.separator();
        match self.tab {
            Tab::Requests => requests::show(ui, saves),
            _ => self.values(ui, saves, game),
        }
        keep_polling(ui.ctx(), saves);
    }

    fn buttons(&mut self, ui: &mut Ui, saves: &mut Manager, game: &mut impl SaveSource) {
        ui.horizontal_wrapped(|ui| {
            let label = ui.label("Slot");
            ui.add(TextEdit::singleline(&mut self.slot).desired_width(90.0))
                .labelled_by(label.id);
            let mut asked = None;
            if ui.button("Save").clicked() {
                asked = Some(
                    game.capture(saves)
                        .and_then(|it| saves.write(manager::Save::to(&self.slot, it))),
                );
            }
            if ui.button("Load").clicked() {
                asked = Some(saves.read(game.check(Load::slot(&self.slot))));
            }
            ui.menu_button("Clear", |ui| {
                if ui.button("The history").clicked() {
                    saves.clear_history();
                }
                if ui
                    .button(format!("Delete the slot “{}”", self.slot))
                    .clicked()
                {
                    asked = Some(saves.delete(&self.slot));
                }
            });
            if let Some(asked) = asked {
                self.refusal = asked.err().map(|it| it.to_string());
            }
        });
        if let Some(refusal) = &self.refusal {
            ui.colored_label(ui.visuals().error_fg_color, refusal);
        }
    }

    fn values(&mut self, ui: &mut Ui, saves: &Manager, game: &mut impl SaveSource) {
        let time = ui.input(|it| it.time);
        if self.is_live {
            self.now.take_if(|it| time - it.1 >= INTERVAL.as_secs_f64());
            ui.ctx().request_repaint_after(INTERVAL);
        }
        let mut capture = || {
            let mut document = game.capture(saves)?;
            // The manager adds the carried sections to each save.
            for (name, section) in saves.session().carried() {
                if document.section(name).is_none() {
                    document.insert_section(name, section.clone());
                }
            }
            Ok(Save::of(document))
        };
        let now = match &self.now.get_or_insert_with(|| (capture(), time)).0 {
            Ok(now) => now,
            Err(error) => {
                return drop(ui.colored_label(
                    ui.visuals().error_fg_color,
                    format!("A save would fail: {error}"),
                ));
            }
        };
        if let Some(id) = self.wanted_actor.take() {
            self.refusal = (!self.tree.reveal_actor(now, id))
                .then(|| format!("a save would not have the actor {id}"));
        }
        if self.tab == Tab::Now {
            self.tree.show(ui, now);
            return;
        }
        let Some((id, document)) = saves.last_document() else {
            return drop(ui.weak("Nothing has been saved or loaded yet."));
        };
        self.last.take_if(|it| it.0 != id);
        let last = &self
            .last
            .get_or_insert_with(|| (id, Save::of(document.clone())))
            .1;
        let sides = [("Now", now), ("Last save", last)];
        if let Some(ChangeResponse::Show(change)) =
            self.changes.show(ui, sides, self.tree.outline(now), false)
        {
            self.tree.reveal(now, &change.place);
            self.tab = Tab::Now;
        }
    }
}
