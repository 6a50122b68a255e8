//! The slot screen: its state and its requests.

mod view;

use crate::card::{Focus, is_pending, keep_polling};
use crate::{SaveSource, Text, dialog};
use egui::{Key, TextureHandle, Ui};
use savegame::manager::screen::{Action, Confirm, Purpose, Row};
use savegame::manager::{
    Event, Load, Manager, Output, RequestId, RequestKind, Save, SlotKind, Ticket,
};
use savegame::{EarlierSave, ErrorKind, Replace, Result, SaveId, SlotInfo};
use std::collections::HashMap;

/// A screen for saving or for loading, with thumbnails, renaming, copying, deleting and earlier saves.
///
/// Give it each of the manager's events. It asks for loads, and the game applies them as any other.
pub struct SlotsPanel {
    purpose: Purpose,
    slots: Option<Vec<SlotInfo>>,
    is_stale: bool,
    listing: Option<RequestId>,
    /// By slot, each with the save that it is of.
    pictures: HashMap<String, (SaveId, Picture)>,
    earlier: Option<Earlier>,
    step: Option<Step>,
    /// The player's last action, while it is under way.
    acting: Option<(RequestId, Action)>,
    problem: Option<ErrorKind>,
    outcome: Option<SlotsOutcome>,
    focus: Focus,
}

/// Why a game may want to close a [`SlotsPanel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotsOutcome {
    /// The player's save is written.
    Saved,
    /// The player's load has finished.
    Loaded,
    /// The player pressed Escape or [`Pad::Back`](crate::Pad::Back).
    Left,
}

enum Picture {
    Asked,
    Encoded(Vec<u8>),
    Ready(Option<TextureHandle>),
}

/// The earlier saves of one slot, in place of the list.
struct Earlier {
    row: Row,
    request: RequestId,
    saves: Option<Vec<EarlierSave>>,
}

/// An action that the player has chosen, which may need an answer first.
struct Step {
    row: Row,
    action: Action,
    /// For a rename or a copy.
    name: String,
    /// For going back.
    save: Option<Box<EarlierSave>>,
    /// Nothing brings a deleted save back, so after the answer a delete waits for a new listing.
    awaits_listing: bool,
}

impl SlotsPanel {
    /// A screen that lists the slots when it is first shown.
    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            slots: None,
            is_stale: true,
            listing: None,
            pictures: HashMap::new(),
            earlier: None,
            step: None,
            acting: None,
            problem: None,
            outcome: None,
            focus: Focus::default(),
        }
    }

    /// Takes in one of the events of [`Manager::poll`].
    pub fn handle(&mut self, event: &Event) {
        let Some(request) = event.receipt().map(|it| &it.request) else {
            return;
        };
        let acted = self.acting.take_if(|it| it.0 == request.id).map(|it| it.1);
        let is_listing = self.listing.take_if(|it| *it == request.id).is_some();
        let earlier = self.earlier.as_mut().filter(|it| it.request == request.id);
        match (event, earlier) {
            (Event::Finished(_, Output::Slots(slots)), _) if is_listing => {
                if self.step.take_if(|it| !it.is_about_one_of(slots)).is_some() {
                    (self.problem, self.earlier) = (Some(ErrorKind::Conflict), None);
                }
                self.slots = Some(slots.clone())
            }
            (Event::Finished(_, Output::EarlierSaves(saves)), Some(earlier)) => {
                earlier.saves = Some(saves.clone())
            }
            (Event::Finished(_, Output::Thumbnail(Some(bytes))), _) => {
                if let Some((_, picture)) = request
                    .slot
                    .as_ref()
                    .and_then(|it| self.pictures.get_mut(it))
                {
                    *picture = Picture::Encoded(bytes.clone());
                }
            }
            (Event::Failed(_, error), earlier)
                if acted.is_some() || is_listing || earlier.is_some() =>
            {
                self.problem = Some(error.kind());
                self.earlier.take_if(|it| it.saves.is_none());
                self.step.take_if(|it| it.awaits_listing);
            }
            (Event::Finished(..), _) => match acted {
                Some(Action::Save) => self.outcome = Some(SlotsOutcome::Saved),
                Some(Action::Load) => self.outcome = Some(SlotsOutcome::Loaded),
                _ => {}
            },
            _ => {}
        }
        match request.kind {
            kind if only_looks(kind) => {}
            RequestKind::ChooseProfile => *self = Self::new(self.purpose),
            _ => self.is_stale = true,
        }
    }

    /// Draws the screen in all the room that `ui` has, and makes the player's requests.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        saves: &mut Manager,
        game: &mut impl SaveSource,
    ) -> Option<SlotsOutcome> {
        let had_dialog = self.step.is_some();
        if self.focus.begin(ui, had_dialog) {
            // Another device or program may have saved since, and the game may have held events back.
            (self.is_stale, self.earlier, self.step) = (true, None, None);
            (self.problem, self.outcome) = (None, None);
            self.pictures
                .retain(|_, it| !matches!(it.1, Picture::Asked));
        }
        self.is_stale |= self.listing.take_if(|it| !is_pending(saves, *it)).is_some() && had_dialog;
        self.acting.take_if(|it| !is_pending(saves, it.0));
        if self.is_stale && self.listing.is_none() {
            match game.list(saves) {
                Ok(ticket) => (self.listing, self.is_stale) = (Some(ticket.id), false),
                Err(error) if matches!(error.kind(), ErrorKind::QueueFull | ErrorKind::Blocked) => {
                }
                Err(error) => {
                    (self.problem, self.is_stale, self.step) = (Some(error.kind()), false, None)
                }
            }
        }

        let chosen = self.draw(ui, saves);
        let is_free = self.acting.is_none() && !had_dialog;
        match chosen.filter(|_| is_free) {
            Some(view::Chosen::Earlier(row)) => {
                let asked = saves.earlier_saves_by(&row.slot, |it| game.check(it));
                self.earlier = self.accepted(asked).map(|request| Earlier {
                    row,
                    request,
                    saves: None,
                });
            }
            Some(view::Chosen::Action(row, action, save)) => {
                let name = self.suggested_name(&row, action);
                self.step = Some(Step {
                    row,
                    action,
                    name,
                    save,
                    awaits_listing: false,
                });
                ui.ctx().request_repaint();
            }
            Some(view::Chosen::Back) => self.earlier = None,
            // The dialog waits a frame, so that the key which opened it does not answer it.
            None if had_dialog => self.ask(ui, saves, game),
            None if ui.input(|it| it.key_pressed(Key::Escape)) && self.earlier.take().is_none() => {
                self.outcome = Some(SlotsOutcome::Left);
            }
            None => {}
        }
        keep_polling(ui.ctx(), saves);
        self.outcome.take()
    }

    fn ask(&mut self, ui: &Ui, saves: &mut Manager, game: &mut impl SaveSource) {
        let Some(mut step) = self.step.take() else {
            return;
        };
        let button = Text::Action(step.action);
        let answer = match (step.action, step.row.confirmation(step.action)) {
            _ if step.awaits_listing => {
                let is_current = !self.is_stale
                    && self.listing.is_none()
                    && saves.pending().all(|it| only_looks(it.kind));
                match ui.input(|it| it.key_pressed(Key::Escape)) {
                    true => Some(false),
                    false => is_current.then_some(true),
                }
            }
            (Action::Rename | Action::Copy, _) => {
                dialog::ask_name(ui.ctx(), &mut step.name, &button)
            }
            (_, Some(confirm)) => {
                let question = Text::Question(confirm, view::title_and_slot(ui, &step.row));
                dialog::confirm(ui.ctx(), &question, &button)
            }
            (_, None) => Some(true),
        };
        match answer {
            None => self.step = Some(step),
            Some(true) if step.action == Action::Delete && !step.awaits_listing => {
                (step.awaits_listing, self.is_stale) = (true, true);
                self.step = Some(step);
                ui.ctx().request_repaint();
            }
            Some(true) if step.action != Action::Rename || step.name != step.row.slot => {
                let asked = step.request(saves, game);
                self.acting = self.accepted(asked).map(|id| (id, step.action));
                self.earlier = None;
            }
            Some(_) => {}
        }
    }

    fn accepted(&mut self, asked: Result<Ticket>) -> Option<RequestId> {
        self.problem = asked.as_ref().err().map(savegame::Error::kind);
        asked.ok().map(|it| it.id)
    }

    /// A gamepad cannot type, so the name that a dialog starts with must do.
    fn suggested_name(&self, row: &Row, action: Action) -> String {
        let is_free = |name: &String| {
            !self
                .slots
                .iter()
                .flatten()
                .any(|it| it.name.eq_ignore_ascii_case(name))
        };
        let free = (1..u32::MAX)
            .map(|number| SlotKind::Manual.slot(number))
            .find(is_free);
        free.filter(|_| action == Action::Copy)
            .unwrap_or_else(|| row.slot.clone())
    }
}

fn only_looks(kind: RequestKind) -> bool {
    matches!(
        kind,
        RequestKind::List | RequestKind::ListEarlier | RequestKind::Thumbnail
    )
}

impl Step {
    /// Whether its slot still has the save that the player saw.
    fn is_about_one_of(&self, slots: &[SlotInfo]) -> bool {
        let contents = |it: &SlotInfo| {
            (
                it.status,
                it.size,
                it.header.as_ref().map(savegame::Header::id),
            )
        };
        let now = slots.iter().find(|it| it.name == self.row.slot);
        now.map(contents) == self.row.info.as_ref().map(contents)
    }

    fn request(&self, saves: &mut Manager, game: &mut impl SaveSource) -> Result<Ticket> {
        let (slot, name) = (&self.row.slot, self.name.trim());
        match (self.action, &self.save) {
            (_, Some(save)) => saves.put_back(save),
            (Action::Save, _) => {
                let replace = match self.row.confirmation(Action::Save) {
                    Some(Confirm::OverwriteUnreadable) => Replace::Anything,
                    // Another device may have filled the slot since it was listed.
                    _ if self.row.info.is_none() => Replace::Nothing,
                    _ => Replace::Compatible,
                };
                let document = game.capture(saves)?;
                saves.write(Save::to(slot, document).replacing(replace))
            }
            (Action::Load, _) => saves.read(game.check(Load::slot(slot))),
            (Action::Rename, _) => saves.rename(slot, name),
            (Action::Copy, _) => saves.copy(slot, name),
            (Action::Delete, _) => saves.delete(slot),
            (other, _) => Err(savegame::Error::new(
                ErrorKind::Unsupported,
                format!("{other:?}"),
            )),
        }
    }
}
