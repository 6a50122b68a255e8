//! Edits the keys by which one schema serves several builds.

use super::{Editor, set};
use std::collections::BTreeSet;
use toml_edit::{Array, InlineTable, Value};

impl Editor {
    /// Writes a line for each path, so that two branches' lists merge in git.
    pub fn set_optional(&mut self, paths: &BTreeSet<String>) {
        let former = self.document.get("optional").and_then(|it| it.as_array());
        let mut list = Array::new();
        for path in paths {
            let mut written = former.into_iter().flatten();
            let written = written.find(|it| it.as_str() == Some(path)).cloned();
            let has_line = |it: &Value| {
                (it.decor().prefix())
                    .and_then(|it| it.as_str())
                    .is_some_and(|it| it.contains('\n'))
            };
            let new = || Value::from(path).decorated("\n  ", "");
            list.push_formatted(written.filter(has_line).unwrap_or_else(new));
        }
        list.set_trailing_comma(true);
        list.set_trailing("\n");
        match paths.is_empty() {
            true => drop(self.document.remove("optional")),
            false => set(self.document.as_table_mut(), "optional", list.into()),
        }
    }

    /// Takes the `defaults` out of the last version.
    pub fn take_defaults(&mut self) -> InlineTable {
        let table = self.version().remove("defaults");
        let table = table.and_then(|it| it.into_table().ok());
        table.map(|it| it.into_inline_table()).unwrap_or_default()
    }

    pub fn add_default(&mut self, path: &str, value: Value) {
        let mut defaults = self.take_defaults();
        defaults.insert(path, value);
        defaults.fmt();
        set(self.version(), "defaults", defaults.into());
    }

    /// Says that the main line had `name` up to the version `last`.
    pub fn set_former_name(&mut self, name: &str, last: u32) {
        let formerly = self
            .document
            .entry("formerly")
            .or_insert(InlineTable::new().into());
        if let Some(formerly) = formerly.as_table_like_mut() {
            set(formerly, name, i64::from(last).into());
        }
    }
}
