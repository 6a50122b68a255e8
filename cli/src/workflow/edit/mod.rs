//! Edits a schema's last version, or adds to its end, and leaves the rest of its text as it is.

mod append;
mod builds;
mod entries;
mod layout;
mod tables;

use anyhow::{Context, Result};
use savegame_codegen::schema::{Seal, VersionId};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

pub use append::NewBranch;
pub use entries::{Change, Operation};
pub use layout::laid_out;

pub struct Editor {
    document: DocumentMut,
    /// The place of the highest number, which a file may have anywhere.
    last: usize,
    /// What was done, a line for each edit.
    pub log: Vec<String>,
}

impl Editor {
    /// `text` is a schema that compiles.
    pub fn new(text: &str) -> Result<Self> {
        let mut document: DocumentMut = text.parse()?;
        let branches = document.get_mut("branch").and_then(as_tables);
        for branch in branches.into_iter().flat_map(|all| all.iter_mut()) {
            as_tables(&mut branch["version"]);
        }
        let versions = as_tables(&mut document["version"]);
        let versions = versions.context("the schema has no `[[version]]`")?;
        let number = |index: &usize| versions.get(*index)?.get("number")?.as_integer();
        let last = (0..versions.len()).max_by_key(number).unwrap_or_default();
        Ok(Self {
            document,
            last,
            log: Vec::new(),
        })
    }

    pub fn text(&self) -> String {
        self.document.to_string()
    }

    /// The text with one more version, which changes nothing.
    pub fn text_with_version(&self, number: u32) -> String {
        let text = self.text();
        format!("{}\n\n[[version]]\nnumber = {number}\n", text.trim_end())
    }

    pub fn begin_draft(&mut self) {
        set(self.version(), "draft", true.into());
    }

    pub fn end_draft(&mut self) {
        self.version().remove("draft");
    }

    /// The version of that number that a branch, or else the main line, writes down.
    pub fn version_table(&self, branch: Option<usize>, number: u32) -> Option<&Table> {
        let owner = branch.map_or(self.document.as_item(), |index| {
            &self.document["branch"][index]
        });
        let mut versions = owner["version"].as_array_of_tables()?.iter();
        versions.find(|it| has_number(it, number))
    }

    /// Seals a version, which is then no draft.
    pub fn seal(&mut self, branch: Option<usize>, number: u32, seal: Seal, id: Option<VersionId>) {
        let owner = match branch {
            Some(index) => &mut self.document["branch"][index],
            None => self.document.as_item_mut(),
        };
        let versions = owner["version"].as_array_of_tables_mut();
        let mut versions = versions.into_iter().flat_map(|all| all.iter_mut());
        let Some(version) = versions.find(|it| has_number(it, number)) else {
            return;
        };
        let is_before_seal = |key: &&str| matches!(*key, "number" | "note");
        let keys: Vec<_> = version.iter().map(|(key, _)| key).collect();
        let place = keys.iter().position(|key| *key == "draft");
        let place = place.unwrap_or(keys.iter().copied().take_while(is_before_seal).count());
        let later: Vec<_> = keys[place..].iter().map(|it| it.to_string()).collect();
        // It takes the line of `draft`, with the comments there.
        let mut key = toml_edit::Key::new("seal");
        let mut value = Value::from(seal.to_string());
        if let Some((former, Item::Value(draft))) = version.remove_entry("draft") {
            key.leaf_decor_mut().clone_from(former.leaf_decor());
            value.decor_mut().clone_from(draft.decor());
        }
        version.insert_formatted(&key, value.into());
        if let Some(id) = id {
            version.insert("id", toml_edit::value(id.to_string()));
        }
        for name in later {
            if let Some((key, item)) = version.remove_entry(&name) {
                version.insert_formatted(&key, item);
            }
        }
    }

    fn version(&mut self) -> &mut Table {
        let version = self.document["version"][self.last].as_table_mut();
        version.expect("`new` made the versions tables")
    }
}

fn has_number(version: &Table, number: u32) -> bool {
    version["number"].as_integer() == Some(number.into())
}

/// A list that is written inline cannot be appended to as text.
fn as_tables(list: &mut Item) -> Option<&mut ArrayOfTables> {
    *list = std::mem::take(list)
        .into_array_of_tables()
        .unwrap_or_default()
        .into();
    list.as_array_of_tables_mut().filter(|it| !it.is_empty())
}

/// Sets where a table and those inside it stand among the file's.
fn set_position(table: &mut Table, position: Option<isize>) {
    table.set_position(position);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => set_position(inner, position),
            Item::ArrayOfTables(all) => all.iter_mut().for_each(|it| set_position(it, position)),
            _ => {}
        }
    }
}

/// Sets a key, and keeps the comments around any value that it had.
fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    value.decor_mut().clear();
    match table.get_mut(key) {
        Some(Item::Value(former)) if bare(former) == bare(&value) => {}
        Some(Item::Value(former)) if former.is_str() && former.as_str() == value.as_str() => {}
        Some(Item::Value(former)) => {
            value.decor_mut().clone_from(former.decor());
            *former = value;
        }
        _ => drop(table.insert(key, value.into())),
    }
}

/// A value's text without the comments around it.
fn bare(value: &Value) -> String {
    let mut value = value.clone();
    value.decor_mut().clear();
    value.to_string()
}
