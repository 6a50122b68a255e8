//! Finds the steps on a type that a serde field holds too, where they do not reach.

use super::{Structure, read, renamed};
use crate::workflow::file::SchemaFile;
use annotate_snippets::Level;
use anyhow::Result;
use savegame_codegen::schema::model::{Change, Effect, Schema, Version};

/// Shows each such step, and counts them.
pub fn report_missed_steps(file: &SchemaFile, schema: &Schema) -> Result<usize> {
    let mut count = 0;
    for (index, version) in schema.versions.iter().enumerate().skip(1) {
        let before = read(file, schema, &schema.versions[index - 1])?.unwrap_or_default();
        for (path, structure) in before {
            let removal = format!("remove {path}");
            if version.changes.iter().any(|it| it.label == removal) {
                continue;
            }
            let own = own_changes(&path, &schema.versions[index..]);
            for change in &version.changes {
                if !structure.is_target_of(&change.label) {
                    continue;
                }
                // Matching by name follows a new field or name, but computes nothing.
                let fix = match change.effect {
                    _ if own.is_empty() => "give that field a `change` of its own",
                    Effect::Computes if own.iter().all(|it| keeps_the_value(it)) => {
                        "convert it in that field's `expr`, or write `{ field }` there to leave it"
                    }
                    _ => continue,
                };
                let title = format!(
                    "this does not reach inside the serde field `{path}`, which holds the type \
                     too; {fix}"
                );
                file.report(Level::ERROR, &title, &change.span, &[]);
                count += 1;
            }
        }
    }
    Ok(count)
}

/// The `change`s of a field in `versions`, under the names that it has there.
pub fn own_changes<'s>(path: &str, versions: &'s [Version]) -> Vec<&'s Change> {
    let (mut path, mut own) = (path.to_owned(), Vec::new());
    for version in versions {
        path = renamed(path, std::slice::from_ref(version));
        let label = format!("change {path}");
        own.extend(version.changes.iter().filter(|it| it.label == label));
    }
    own
}

pub fn keeps_the_value(change: &Change) -> bool {
    (change.code.as_ref()).is_some_and(|it| it.spelling().trim() == "field")
}

impl Structure {
    fn is_target_of(&self, label: &str) -> bool {
        let mut words = label.split(' ');
        let (operation, target) = (words.next(), words.next().unwrap_or_default());
        let name = target.split(['.', '<']).next().unwrap_or_default();
        let holds = |kind| self.holds.contains(&format!("{kind} {name}"));
        // A struct has a line of its own, and an enum one for each variant.
        let is_struct = holds("struct") || self.lines.iter().any(|it| it == name);
        let is_enum = holds("enum")
            || (self.lines.iter()).any(|it| it.split_once('.').is_some_and(|it| it.0 == name));
        let adds_variant = operation == Some("add") && target.split('.').count() == 2;
        // These are about whole records, and leave the type's values as they are.
        let is_about_records = matches!(operation, Some("give" | "turn" | "drop"));
        (is_struct || (is_enum && !adds_variant)) && !is_about_records
    }
}
