//! Adds versions and branches at the end of a schema.

use super::{Editor, set_position};
use toml_edit::{ArrayOfTables, InlineTable, Item, Table, value};

/// A `[[branch]]` as it is to be written.
pub struct NewBranch {
    pub name: String,
    pub from: Option<String>,
    pub into: Option<String>,
    pub tip: u32,
    /// The other names that its versions had, each with the last that had it.
    pub formerly: Vec<(String, u32)>,
    pub versions: Vec<Table>,
}

/// Tables of one position are written in the order in which they were added.
const NEW_VERSIONS: isize = isize::MAX - 1;
const NEW_BRANCHES: isize = isize::MAX;

impl Editor {
    pub fn append_version(&mut self, mut version: Table) {
        set_position(&mut version, Some(NEW_VERSIONS));
        self.append("version", version);
    }

    pub fn append_branch(&mut self, branch: NewBranch) {
        let mut table = Table::new();
        table.insert("name", value(branch.name));
        let ends = [("from", branch.from), ("into", branch.into)].into_iter();
        table.extend(ends.filter_map(|(key, other)| Some((key, value(other?)))));
        table.insert("tip", value(i64::from(branch.tip)));
        if !branch.formerly.is_empty() {
            let names = branch
                .formerly
                .into_iter()
                .map(|(name, last)| (name, i64::from(last)));
            table.insert("formerly", value(InlineTable::from_iter(names)));
        }
        let versions = branch.versions.into_iter().map(|mut version| {
            version.remove("draft");
            version
        });
        table.insert("version", Item::ArrayOfTables(versions.collect()));
        set_position(&mut table, Some(NEW_BRANCHES));
        self.append("branch", table);
    }

    fn append(&mut self, key: &str, table: Table) {
        let list = self
            .document
            .entry(key)
            .or_insert(ArrayOfTables::new().into());
        let list = list.as_array_of_tables_mut();
        list.expect("`new` made the lists tables").push(table);
    }
}
