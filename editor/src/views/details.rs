//! The selected value, with the widgets that fit its type.

use super::field::Field;
use eframe::egui::{ComboBox, Label, RichText, TextEdit, Ui};
use savegame::__private::quoted;
use savegame::value::{Part, PartKind, Value};
use savegame_desk::outline::{Row, RowKind};
use savegame_desk::path::{Place, join};
use savegame_desk::tools::{self, Children, GapKind};
use savegame_desk::{Edit, Save, Writing, words};
use savegame_egui::shared::in_drawing_order;

#[derive(Default)]
pub struct Details {
    /// The value that the fields are for, in that revision of the save.
    shown: Option<(Place, u64)>,
    field: Option<Field>,
    /// For a new entry of a map or item of a set.
    key: Option<String>,
    takes_focus: bool,
}

pub enum Request {
    /// With the path to select afterwards.
    Edit(Edit, Option<String>),
    /// Apply what is typed.
    Apply,
    Follow(u64),
}

impl Details {
    pub fn is_typing(&self) -> bool {
        self.field.as_ref().and_then(Field::typed).is_some()
    }

    pub fn focus(&mut self) {
        self.takes_focus = true;
    }

    pub fn discard_typed(&mut self) {
        (self.shown, self.field) = (None, None);
    }

    /// Makes an edit of what is typed. If that does not fit, it stays in its field.
    pub fn apply_typed(&mut self, save: &mut Save) -> Result<(), String> {
        let shown = self.shown.as_ref().filter(|it| it.1 == save.revision());
        if let Some(((Place { section, path }, _), typed)) =
            shown.zip(self.field.as_ref().and_then(Field::typed))
        {
            let edit = Edit::Set {
                path: path.clone(),
                json: typed.clone()?,
            };
            save.edit(section, &edit)
                .map_err(|error| format!("{error}."))?;
            self.discard_typed();
        }
        Ok(())
    }

    /// Whether the fields are for another value than the selected one, or from before an edit.
    pub fn is_stale(&self, save: &Save, selected: Option<&Row<'_>>) -> bool {
        self.shown.as_ref().map(|it| (&it.0, it.1))
            != selected.map(|it| (&it.place, save.revision()))
    }

    pub fn reset(&mut self, save: &Save, selected: Option<Row<'_>>) {
        (self.field, self.key) = (selected.as_ref().and_then(|it| Field::of(it.part?)), None);
        self.shown = selected.map(|it| (it.place, save.revision()));
    }

    pub fn show(&mut self, ui: &mut Ui, save: &Save, row: Option<Row<'_>>) -> Option<Request> {
        let takes_focus = std::mem::take(&mut self.takes_focus);
        let Some(row) = row else {
            ui.weak("Select a value to see or change it.");
            return None;
        };
        let kind = match (row.part, row.kind) {
            (Some(part), _) => part.type_name(),
            (_, RowKind::Level) => "level".to_owned(),
            (_, RowKind::Actor(_)) => "actor".to_owned(),
            _ => String::new(),
        };
        ui.horizontal_wrapped(|ui| {
            ui.label(
                RichText::new(in_drawing_order(&row.label))
                    .size(17.0)
                    .strong(),
            );
            ui.label(RichText::new(kind).monospace().weak());
        });
        let mut request = None;
        match row.part.zip(save.value(&row.place.section)) {
            Some((part, value)) => {
                ui.add_enabled_ui(save.writing() != Writing::Nowhere, |ui| {
                    request = gap(ui, &row);
                    if row.gap != Some(GapKind::Value) {
                        request = self
                            .value(ui, &row, value, part, takes_focus)
                            .or(request.take());
                    }
                    ui.horizontal_wrapped(|ui| {
                        request = buttons(ui, &row, part).or(request.take())
                    });
                });
                if let Some((id, name)) = &row.link
                    && ui.link(format!("Go to {name}")).clicked()
                {
                    request = Some(Request::Follow(*id));
                }
            }
            None => drop(ui.label(row.summary())),
        }
        whereabouts(ui, &row);
        request
    }

    fn value(
        &mut self,
        ui: &mut Ui,
        row: &Row<'_>,
        value: &Value,
        part: Part<'_>,
        takes_focus: bool,
    ) -> Option<Request> {
        if let Some(field) = &mut self.field {
            return field
                .show(ui, value, part, takes_focus)
                .then_some(Request::Apply);
        }
        let response = match part.kind() {
            PartKind::Bool(mut is_on) => {
                let label = is_on.to_string();
                let response = ui.checkbox(&mut is_on, label);
                if response.changed() {
                    return Some(set(row, is_on.to_string()));
                }
                response
            }
            PartKind::Variant(name) => {
                let mut json = None;
                let menu = ComboBox::from_id_salt("variant")
                    .selected_text(name)
                    .width(ui.available_width());
                let menu = menu.show_ui(ui, |ui| {
                    for choice in tools::choices(part) {
                        if ui
                            .selectable_label(choice.name == name, choice.name)
                            .clicked()
                            && choice.name != name
                        {
                            json = choice.json().ok();
                        }
                    }
                });
                if let Some(json) = json {
                    return Some(set(row, json));
                }
                menu.response.accessible_name("Variant")
            }
            PartKind::Map(_) | PartKind::Set(_) => {
                ui.label(row.summary());
                return self.new_key(ui, row, part);
            }
            PartKind::Struct | PartKind::Tuple => return None,
            _ => ui.label(row.summary()),
        };
        takes_focus.then(|| response.request_focus());
        None
    }

    fn new_key(&mut self, ui: &mut Ui, row: &Row<'_>, part: Part<'_>) -> Option<Request> {
        let blank = tools::blank_key(part)?.ok()?;
        let (is_text, path) = (blank == "\"\"", row.place.path.clone());
        let text = self
            .key
            .get_or_insert_with(|| if is_text { String::new() } else { blank });
        let name = if let PartKind::Map(_) = part.kind() {
            "New key"
        } else {
            "New item"
        };
        let field = TextEdit::singleline(text)
            .hint_text(name)
            .margin(6)
            .desired_width(f32::INFINITY);
        let is_entered = ui.add(field).accessible_name(name).lost_focus()
            && ui.input(|it| it.key_pressed(eframe::egui::Key::Enter));
        if !ui.button("Add").clicked() && !is_entered {
            return None;
        }
        ui.input_mut(|it| it.consume_key(eframe::egui::Modifiers::NONE, eframe::egui::Key::Enter));
        let key = if is_text {
            quoted(text).to_string()
        } else {
            text.trim().to_owned()
        };
        let added = join(&path, format_args!("[{key}]"));
        let edit = match new_item(part) {
            Some(json) => Edit::AddEntry { path, key, json },
            None => Edit::Insert {
                path,
                position: Children::count(part),
                json: key,
            },
        };
        Some(Request::Edit(edit, Some(added)))
    }
}

fn set(row: &Row<'_>, json: String) -> Request {
    Request::Edit(
        Edit::Set {
            path: row.place.path.clone(),
            json,
        },
        Some(row.place.path.clone()),
    )
}

/// A blank, unless only an item that is there can show what a serde value in it holds.
fn new_item(collection: Part<'_>) -> Option<String> {
    let blank = tools::blank_item(collection)?;
    let model = collection.children().next().map(|it| it.1);
    match model.filter(|it| blank.is_err() || tools::holds_blob(*it)) {
        Some(model) => Some(model.to_string()),
        None => blank.ok(),
    }
}

fn gap(ui: &mut Ui, row: &Row<'_>) -> Option<Request> {
    let (what, button) = match row.gap? {
        GapKind::Value => ("Damage has taken this value.", "Start from a blank"),
        GapKind::Items(_) => ("Damage has taken its last items.", "Do without them"),
    };
    ui.colored_label(ui.visuals().error_fg_color, what);
    ui.label("Under Compare, you can take what is missing from an earlier copy.");
    let edit = Edit::AcceptGap {
        path: row.place.path.clone(),
    };
    ui.button(button)
        .clicked()
        .then_some(Request::Edit(edit, None))
}

fn buttons(ui: &mut Ui, row: &Row<'_>, part: Part<'_>) -> Option<Request> {
    let (path, mut request) = (&row.place.path, None);
    let insert = |path: &str, position: usize, json| {
        let edit = Edit::Insert {
            path: path.to_owned(),
            position,
            json,
        };
        Request::Edit(edit, Some(join(path, format_args!("[{position}]"))))
    };
    match part.kind() {
        _ if row.gap == Some(GapKind::Value) => {}
        PartKind::None if ui.button("Give it a value").clicked() => {
            request = tools::choices(part)
                .first()
                .and_then(|it| it.json().ok())
                .map(|it| set(row, it));
        }
        PartKind::List(length)
            if tools::is_resizable(part) && ui.button("Add an item").clicked() =>
        {
            request = new_item(part).map(|json| insert(path, length, json));
        }
        _ => {}
    }
    if part.kind() != PartKind::None
        && tools::is_optional(part)
        && ui.button("Set to none").clicked()
    {
        request = Some(set(row, "null".into()));
    }
    if let Some((container, parent, position)) = row
        .container
        .as_ref()
        .filter(|it| tools::is_resizable(it.0))
    {
        if matches!(container.kind(), PartKind::List(_))
            && !row.has_gaps
            && ui.button("Duplicate").clicked()
        {
            request = Some(insert(parent, position + 1, part.to_string()));
        }
        if ui.button("Remove").clicked() {
            request = Some(Request::Edit(
                Edit::Remove { path: path.clone() },
                Some(parent.clone()),
            ));
        }
    }
    request
}

/// The names that the command line knows the row by.
fn whereabouts(ui: &mut Ui, row: &Row<'_>) {
    let id = if let RowKind::Actor(id) = row.kind {
        id.to_string()
    } else {
        String::new()
    };
    let size = row
        .part
        .filter(|_| !row.has_gaps)
        .map(|it| words::bytes(it.size() as u64))
        .unwrap_or_default();
    let facts = [
        ("Section", &row.place.section),
        ("Path", &row.place.path),
        ("Id", &id),
        ("Size", &size),
    ];
    ui.add_space(4.0);
    ui.separator();
    for (name, text) in facts.into_iter().filter(|it| !it.1.is_empty()) {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.label(RichText::new(name).small().weak());
        ui.add(Label::new(RichText::new(text).monospace()).wrap());
        ui.add_space(6.0);
    }
}
