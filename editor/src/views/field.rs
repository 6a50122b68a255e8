//! A text field for one value, checked as it is typed.

use eframe::egui::text::CCursorRange;
use eframe::egui::{Key, Margin, TextEdit, Ui};
use savegame::__private::quoted;
use savegame::value::{Part, PartKind, Value};
use savegame_desk::tools::check_json;

pub struct Field {
    text: String,
    saved: String,
    syntax: Syntax,
    /// The typed value as JSON, or why it does not fit.
    checked: Result<String, String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Line,
    Lines,
    Number,
}

impl Field {
    /// A field, if the part is typed in.
    pub fn of(part: Part<'_>) -> Option<Self> {
        let (text, syntax) = match part.kind() {
            PartKind::String(text) if text.contains(['\n', '\r']) || text.len() > 120 => {
                (text.to_owned(), Syntax::Lines)
            }
            PartKind::String(text) => (text.to_owned(), Syntax::Line),
            PartKind::Char(char) => (char.to_string(), Syntax::Line),
            PartKind::Unsigned(_)
            | PartKind::Signed(_)
            | PartKind::F32(_)
            | PartKind::F64(_)
            | PartKind::Duration(_) => (part.to_string().replace('"', ""), Syntax::Number),
            _ => return None,
        };
        Some(Self {
            saved: text.clone(),
            text,
            syntax,
            checked: Ok(part.to_string()),
        })
    }

    /// What has been typed, unless that is what the save has.
    pub fn typed(&self) -> Option<&Result<String, String>> {
        (self.text != self.saved).then_some(&self.checked)
    }

    /// Says whether the user wants the text applied.
    pub fn show(&mut self, ui: &mut Ui, value: &Value, part: Part<'_>, takes_focus: bool) -> bool {
        let edit = match self.syntax {
            Syntax::Lines => TextEdit::multiline(&mut self.text),
            _ => TextEdit::singleline(&mut self.text),
        };
        let color = self.checked.is_err().then(|| ui.visuals().error_fg_color);
        let mut output = edit
            .id_salt("value")
            .text_color_opt(color)
            .margin(Margin::symmetric(8, 6))
            .desired_width(f32::INFINITY)
            .show(ui);
        let response = output.response.response.clone().accessible_name("Value");
        if takes_focus {
            response.request_focus();
            output
                .state
                .cursor
                .set_char_range(Some(CCursorRange::select_all(&output.galley)));
            output.state.clear_undoer();
            output.state.store(ui.ctx(), response.id);
        }
        if response.changed() {
            self.checked = self.check(value, part);
        }
        let [is_entered, is_left] = [Key::Enter, Key::Escape]
            .map(|key| response.lost_focus() && ui.input(|it| it.key_pressed(key)));
        if is_left {
            (self.text, self.checked) = (self.saved.clone(), Ok(part.to_string()));
        }
        let is_applied = match self.typed() {
            Some(Err(why)) => {
                ui.colored_label(ui.visuals().error_fg_color, why);
                is_entered.then(|| response.request_focus());
                return false;
            }
            Some(Ok(_)) => ui.button("Apply").clicked(),
            None => false,
        };
        if is_entered {
            ui.input_mut(|it| it.consume_key(eframe::egui::Modifiers::NONE, Key::Enter));
        }
        is_applied || is_entered || is_left
    }

    fn check(&self, value: &Value, part: Part<'_>) -> Result<String, String> {
        let is_json_number = |text: &str| {
            let digits = text.strip_prefix('-').unwrap_or(text);
            let is_padded =
                digits.starts_with('0') && digits[1..].starts_with(|it: char| it.is_ascii_digit());
            let is_digit = |it: char| it.is_ascii_digit();
            digits.starts_with(is_digit)
                && digits.ends_with(is_digit)
                && !is_padded
                && text.parse::<f64>().is_ok()
        };
        let json = match self.syntax {
            Syntax::Number if is_json_number(self.text.trim()) => self.text.trim().to_owned(),
            Syntax::Number => quoted(self.text.trim()).to_string(),
            _ => quoted(&self.text).to_string(),
        };
        match check_json(value, part, &json).map_err(|it| it.without_hints().to_string()) {
            Ok(()) => Ok(json),
            Err(message) => {
                let expected = message
                    .split_once("expected ")
                    .map(|it| it.1.split(", found").next().unwrap_or(it.1));
                Err(expected
                    .map_or_else(|| format!("{message}."), |it| format!("It must be {it}.")))
            }
        }
    }
}
