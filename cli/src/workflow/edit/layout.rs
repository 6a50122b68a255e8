//! Breaks a long value into lines.

use super::bare;
use toml_edit::Value;

/// How wide a value may be on one line. Its entry's other keys come before it.
const WIDTH: usize = 60;

/// `value` with a line for each part that does not fit beside the others. It starts on a line that is
/// indented by `indent` spaces.
pub fn laid_out(value: &Value, indent: usize) -> Value {
    // The parts' own text is kept, so this parses.
    let mut new = text(value, indent)
        .parse()
        .unwrap_or_else(|_| value.clone());
    new.decor_mut().clone_from(value.decor());
    new
}

fn text(value: &Value, indent: usize) -> String {
    let line = bare(value);
    // A person has laid out what has lines already, and may have put comments there.
    if line.chars().count() <= WIDTH || line.contains('\n') {
        return line;
    }
    let (open, lines, close) = match value {
        Value::Array(items) => {
            let is_flat = items
                .iter()
                .all(|it| !it.is_array() && !it.is_inline_table());
            let items = items.iter().map(|it| text(it, indent + 2));
            (
                '[',
                if is_flat {
                    filled(items)
                } else {
                    items.collect()
                },
                ']',
            )
        }
        Value::InlineTable(table) => {
            let entry =
                |(key, it)| format!("{} = {}", toml_edit::Key::new(key), text(it, indent + 2));
            ('{', table.iter().map(entry).collect::<Vec<_>>(), '}')
        }
        _ => return line,
    };
    let margin = " ".repeat(indent);
    let lines: String = lines
        .iter()
        .map(|it| format!("{margin}  {it},\n"))
        .collect();
    format!("{open}\n{lines}{margin}{close}")
}

/// As many items on each line as fit.
fn filled(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.chars().count() + item.chars().count() < WIDTH => {
                *line += &format!(", {item}");
            }
            _ => lines.push(item),
        }
    }
    lines
}
