//! Reads the `[[branch]]` tables.

use toml::de::DeTable;

use super::Parser;
use crate::schema::syntax::{Branch, Data, name};

const KEYS: [&str; 6] = ["name", "from", "into", "tip", "formerly", "version"];

impl Parser {
    pub(super) fn branches<'a>(&mut self, root: &DeTable<'a>) -> Option<Vec<Branch<'a>>> {
        let entries = match root.get("branch") {
            Some(data) => self.array(data, "`[[branch]]`, with two pairs of brackets")?,
            None => &[],
        };
        let branches: Vec<_> = entries.iter().map(|data| self.branch(data)).collect();
        branches.into_iter().collect()
    }

    fn branch<'a>(&mut self, data: &Data<'a>) -> Option<Branch<'a>> {
        let table = self.table(data, "a `[[branch]]` table")?;
        self.known_keys(table, "a branch", &KEYS).then_some(())?;
        let mut required = |key: &str| {
            let message =
                format!("this branch has no `{key}`; restore what `cargo savegame merge` wrote");
            table.get(key).or_else(|| self.fail(&data.span(), message))
        };
        let (name, tip, versions) = (required("name")?, required("tip")?, required("version")?);
        let name = self.text(name, "a name, such as \"hotfix\"")?;
        if let Err(problem) = name::check_branch(&name) {
            self.problems.push(problem);
        }
        let [from, into] = ["from", "into"].map(|key| {
            let other = table.get(key)?;
            self.text(other, "the name of an earlier branch, in quotes")
        });
        let expected = "`[[branch.version]]`, with two pairs of brackets";
        let entries = versions.get_ref().as_array().filter(|it| !it.is_empty());
        let entries = self.expect(versions, entries, expected)?;
        let versions = self.versions(entries)?;
        let (first, last) = (&versions[0], &versions[versions.len() - 1]);
        if let Some(span) = &last.draft {
            return self.fail(span, "a branch has no draft; take out `draft`");
        }
        let (first, last, number) = (first.number, last.number, self.number(tip)?);
        if !(first..=last).contains(&number) {
            let message = format!(
                "`tip` is the last version that the branch's own builds had; write a number from \
                 {first} to {last}"
            );
            return self.fail(&tip.span(), message);
        }
        Some(Branch {
            name,
            from,
            into,
            tip: number,
            formerly: self.formerly(table, number),
            versions,
        })
    }
}
