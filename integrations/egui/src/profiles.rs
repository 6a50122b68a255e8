//! The profiles panel.

use crate::card::{Focus, card, is_pending, keep_polling};
use crate::{Text, dialog};
use egui::{Label, RichText, ScrollArea, Ui};
use savegame::manager::screen::Action;
use savegame::manager::{Event, Manager, Output, RequestId, RequestKind, Ticket};
use savegame::{ErrorKind, Result};

/// Lists, makes, renames, deletes and chooses profiles. Give it each of the manager's events.
#[derive(Default)]
pub struct ProfilesPanel {
    names: Option<Vec<String>>,
    step: Option<Step>,
    acting: Option<RequestId>,
    problem: Option<ErrorKind>,
    has_chosen: bool,
    focus: Focus,
}

/// What the player has pressed, with the name that they are typing.
enum Step {
    Create(String),
    Rename(String, String),
    Delete(String),
    Choose(String),
}

impl ProfilesPanel {
    /// A panel that lists the profiles when it is first shown.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes in one of the events of [`Manager::poll`].
    pub fn handle(&mut self, event: &Event) {
        let is_own = (event.receipt())
            .is_some_and(|it| self.acting.take_if(|id| *id == it.request.id).is_some());
        match event {
            Event::Finished(receipt, Output::Profiles(list)) => {
                self.names = Some(list.names.clone());
                self.has_chosen |= is_own && receipt.request.kind == RequestKind::ChooseProfile;
            }
            Event::Failed(_, error) if is_own => self.problem = Some(error.kind()),
            _ => {}
        }
    }

    /// Draws the panel. It gives `true` once the player's choice of a profile has taken effect,
    /// which ends the run.
    pub fn show(&mut self, ui: &mut Ui, saves: &mut Manager) -> bool {
        self.acting.take_if(|it| !is_pending(saves, *it));
        if self.focus.begin(ui, self.step.is_some()) {
            (self.step, self.has_chosen) = (None, false);
            self.note(saves.list_profiles());
        }
        let pressed = self.draw(ui, saves.profile());
        match self.step.take() {
            Some(step) => self.ask(ui, step, saves),
            None => {
                self.step = pressed
                    .filter(|_| self.acting.is_none())
                    .inspect(|_| ui.ctx().request_repaint())
            }
        }
        keep_polling(ui.ctx(), saves);
        std::mem::take(&mut self.has_chosen)
    }

    fn draw(&mut self, ui: &mut Ui, chosen: Option<&str>) -> Option<Step> {
        let (ctx, mut pressed) = (&ui.ctx().clone(), None);
        if let Some(problem) = self.problem {
            ui.colored_label(
                ui.visuals().error_fg_color,
                Text::Problem(problem).words(ctx),
            );
        }
        let names = self.names.as_ref()?;
        if names.is_empty() {
            ui.weak(Text::NoProfiles.words(ctx));
        }
        ScrollArea::vertical()
            .id_salt("profiles")
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for name in names {
                    card(ui, &mut self.focus, name, |ui, focus| {
                        let is_chosen = chosen == Some(name);
                        ui.horizontal(|ui| {
                            ui.add(Label::new(RichText::new(name).strong()).truncate());
                            is_chosen.then(|| ui.label(Text::Chosen.words(ctx)));
                        });
                        ui.horizontal_wrapped(|ui| {
                            let mut is_pressed = |text| focus.button(ui, &text, name).clicked();
                            if !is_chosen && is_pressed(Text::Choose) {
                                pressed = Some(Step::Choose(name.clone()));
                            }
                            if is_pressed(Text::Action(Action::Rename)) {
                                pressed = Some(Step::Rename(name.clone(), name.clone()));
                            }
                            if !is_chosen && is_pressed(Text::Action(Action::Delete)) {
                                pressed = Some(Step::Delete(name.clone()));
                            }
                        });
                    });
                }
                // Its id, and so its focus, must not depend on how many cards are before it.
                let scope = egui::UiBuilder::new().scope_id(ui.scope_id().with(0));
                let button = ui
                    .scope_builder(scope, |ui| self.focus.button(ui, &Text::NewProfile, ""))
                    .inner;
                button.gained_focus().then(|| button.scroll_to_me(None));
                if button.clicked() {
                    // A gamepad cannot type, so the name that the dialog starts with must do.
                    let mut numbered = (1..)
                        .map(|number| Text::ProfileName(number).words(ctx))
                        .take(names.len() + 1);
                    pressed = Some(Step::Create(
                        numbered.find(|it| !names.contains(it)).unwrap_or_default(),
                    ));
                }
            });
        pressed
    }

    fn ask(&mut self, ui: &Ui, mut step: Step, saves: &mut Manager) {
        let answer = match &mut step {
            Step::Create(name) => dialog::ask_name(ui.ctx(), name, &Text::NewProfile),
            Step::Rename(_, name) => {
                dialog::ask_name(ui.ctx(), name, &Text::Action(Action::Rename))
            }
            Step::Delete(name) => dialog::confirm(
                ui.ctx(),
                &Text::DeleteProfile(name.clone()),
                &Text::Action(Action::Delete),
            ),
            Step::Choose(_) => Some(true),
        };
        match (answer, step) {
            (None, step) => self.step = Some(step),
            (Some(false), _) => {}
            (_, Step::Create(name)) => self.note(saves.create_profile(name.trim())),
            (_, Step::Rename(from, to)) if from == to => {}
            (_, Step::Rename(from, to)) => self.note(saves.rename_profile(&from, to.trim())),
            (_, Step::Delete(name)) => self.note(saves.delete_profile(&name)),
            (_, Step::Choose(name)) => self.note(saves.choose_profile(Some(&name))),
        }
    }

    fn note(&mut self, asked: Result<Ticket>) {
        self.problem = asked.as_ref().err().map(savegame::Error::kind);
        self.acting = asked.ok().map(|it| it.id);
    }
}
