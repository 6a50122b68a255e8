//! The tab with the tree, its search, and the selected value's details.

use super::details::{Details, Request};
use crate::editor::Status;
use eframe::egui::{
    Button, CentralPanel, Frame, Key, Margin, Panel, RichText, ScrollArea, TextEdit, Ui,
};
use savegame_desk::Save;
use savegame_desk::search::{Hit, MOST_HITS, search};
use savegame_desk::words::counted;
use savegame_egui::shared::{Tree, TreeResponse};

/// Below this width, the details go under the tree.
const ROOM_FOR_TWO_COLUMNS: f32 = 640.0;

#[derive(Default)]
pub struct Values {
    pub tree: Tree,
    details: Details,
    query: String,
    /// They show in place of the tree.
    hits: Option<Vec<Hit>>,
    has_new_hits: bool,
    starts_search: bool,
}

impl Values {
    pub fn is_typing(&self) -> bool {
        self.details.is_typing()
    }

    pub fn apply_typed(&mut self, save: &mut Save) -> Result<(), String> {
        self.details.apply_typed(save)
    }

    /// What is being typed is the latest edit, so it goes first.
    pub fn undo(&mut self, save: &mut Save) {
        match self.is_typing() {
            true => self.details.discard_typed(),
            false => save.undo(),
        }
    }

    pub fn start_search(&mut self) {
        self.starts_search = true;
    }

    pub fn show(&mut self, ui: &mut Ui, save: &mut Save, status: &mut Option<Status>) {
        let frame = Frame::new().fill(ui.visuals().panel_fill).inner_margin(14);
        let panel = match ui.available_width() >= ROOM_FOR_TWO_COLUMNS {
            true => Some(
                Panel::right("details")
                    .default_size(290.0)
                    .size_range(240.0..=0.6 * ui.available_width()),
            ),
            // It would only take the tree's room.
            false
                if self.hits.is_some()
                    || (!self.is_typing()
                        && self.tree.selected(save).is_none_or(|it| it.part.is_none())) =>
            {
                None
            }
            false => Some(
                Panel::bottom("details below")
                    .exact_size((0.45 * ui.available_height()).min(210.0))
                    .resizable(false),
            ),
        };
        if let Some(panel) = panel {
            panel.frame(frame).show(ui, |ui| {
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.details(ui, save, status));
            });
        }
        let margin = Margin {
            bottom: 0,
            ..Margin::symmetric(8, 10)
        };
        CentralPanel::default()
            .frame(Frame::new().inner_margin(margin))
            .show(ui, |ui| {
                self.search_field(ui, save);
                if self.hits.is_some() {
                    return self.hit_list(ui, save);
                }
                match self.tree.show(ui, save) {
                    Some(TreeResponse::Activated) => self.details.focus(),
                    Some(TreeResponse::DeadLink) => *status = Some(dead_link()),
                    None => return,
                }
                ui.ctx().request_repaint();
            });
    }

    fn details(&mut self, ui: &mut Ui, save: &mut Save, status: &mut Option<Status>) {
        if self
            .details
            .is_stale(save, self.tree.selected(save).as_ref())
        {
            // Moving on applies what is typed.
            if let Err(why) = self.details.apply_typed(save) {
                *status = Some(Status::Failed(format!("That value was not changed. {why}")));
            }
            self.details.reset(save, self.tree.selected(save));
        }
        let place = self.tree.selected(save).map(|it| it.place);
        let Some(request) = self.details.show(ui, save, self.tree.selected(save)) else {
            return;
        };
        let section = place.unwrap_or_default().section;
        let outcome = self
            .details
            .apply_typed(save)
            .and_then(|()| match &request {
                Request::Edit(edit, _) => save
                    .edit(&section, edit)
                    .map_err(|error| format!("{error}.")),
                Request::Apply | Request::Follow(_) => Ok(()),
            });
        *status = outcome
            .as_ref()
            .err()
            .map(|why| Status::Failed(format!("Nothing was changed. {why}")));
        match (outcome, request) {
            (Err(_), _) => return,
            (_, Request::Edit(_, Some(path))) => self
                .tree
                .reveal(save, &savegame_desk::path::Place { section, path }),
            (_, Request::Follow(id)) if !self.tree.reveal_actor(save, id) => {
                *status = Some(dead_link())
            }
            _ => {}
        }
        self.tree.focus();
        ui.ctx().request_repaint();
    }

    fn search_field(&mut self, ui: &mut Ui, save: &Save) {
        let field =
            TextEdit::singleline(&mut self.query).hint_text("Search for a name, a value or a path");
        let field = ui
            .add(
                field
                    .margin(Margin::symmetric(8, 6))
                    .desired_width(f32::INFINITY),
            )
            .accessible_name("Search");
        if std::mem::take(&mut self.starts_search) {
            field.request_focus();
        }
        let [is_entered, is_left] =
            [Key::Enter, Key::Escape].map(|key| ui.input(|it| it.key_pressed(key)));
        if field.lost_focus() && is_entered && !self.query.trim().is_empty() {
            ui.input_mut(|it| it.consume_key(eframe::egui::Modifiers::NONE, Key::Enter));
            (self.hits, self.has_new_hits) = (Some(search(save, &self.query)), true);
        } else if is_left || self.query.is_empty() {
            self.hits = None;
        }
    }

    fn hit_list(&mut self, ui: &mut Ui, save: &Save) {
        let hits = self.hits.as_deref().unwrap_or_default();
        let mut chosen = hits.first().filter(|_| hits.len() == 1);
        ui.weak(match hits.len() {
            0 => "Nothing was found.".to_owned(),
            MOST_HITS => format!("The first {MOST_HITS} matches"),
            count => counted(count, "match", "matches"),
        });
        let outline = self.tree.outline(save);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical()
            .auto_shrink(false)
            .show_rows(ui, 28.0, hits.len(), |ui, shown| {
                for hit in &hits[shown] {
                    let summary =
                        RichText::new(hit.summary.chars().take(36).collect::<String>()).weak();
                    let button = Button::new(outline.describe(save, &hit.place))
                        .right_text(summary)
                        .truncate();
                    let row = ui.add(
                        button
                            .frame_when_inactive(false)
                            .min_size([ui.available_width(), 28.0].into()),
                    );
                    if std::mem::take(&mut self.has_new_hits) {
                        row.request_focus();
                    }
                    row.gained_focus().then(|| row.scroll_to_me(None));
                    if row.clicked() {
                        chosen = Some(hit);
                    }
                }
            });
        if let Some(hit) = chosen {
            self.tree.reveal(save, &hit.place);
            self.tree.focus();
            self.hits = None;
            ui.ctx().request_repaint();
        }
    }
}

fn dead_link() -> Status {
    Status::Failed("That link's actor is not in this save.".into())
}
