//! Reads the keys by which one schema serves several builds.

use toml::Spanned;
use toml::de::DeTable;

use super::{Parser, key};
use crate::schema::syntax::{Data, Text};

impl Parser {
    /// `last` is the last version that builds of the schema or the branch have had.
    pub(super) fn formerly(&mut self, owner: &DeTable, last: u32) -> Vec<(Text, u32)> {
        let expected = "each name with its last version, as in `{ my-demo = 2 }`";
        let table = owner
            .get("formerly")
            .and_then(|it| self.table(it, expected));
        let entry = |(name, data): (&Spanned<_>, &Data)| {
            let (name, number) = (key(name), self.number(data)?);
            if name.value.is_empty() {
                return self.fail(&name.span, "this name is empty; write a schema's `name`");
            }
            if number > last {
                let message = format!(
                    "there is no version {number}; write the last one that both schemas have, and \
                     take later ones in with `cargo savegame merge`"
                );
                return self.fail(&data.span(), message);
            }
            Some((name, number))
        };
        table.into_iter().flatten().filter_map(entry).collect()
    }

    pub(super) fn optional(&mut self, root: &DeTable) -> Vec<Text> {
        let expected = "a list of fields and variants, such as `[\"Item.Katana\"]`";
        let paths = root.get("optional").and_then(|it| self.array(it, expected));
        let path = |data| self.text(data, "a field or a variant, such as \"Item.Katana\"");
        paths.into_iter().flatten().filter_map(path).collect()
    }

    pub(super) fn defaults<'a>(&mut self, version: &DeTable<'a>) -> Vec<(Text, Data<'a>)> {
        let expected = "each field with its value, as in `{ \"Game.ships\" = 0 }`";
        let table = version
            .get("defaults")
            .and_then(|it| self.table(it, expected));
        let entries = table.into_iter().flatten();
        entries.map(|(path, it)| (key(path), it.clone())).collect()
    }
}
