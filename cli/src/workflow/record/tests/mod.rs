//! `record` without a build: the code's types are given as the tables of a schema.

mod builds;
mod crossings;
mod drafts;
mod names;
mod random_edits;
mod versions;

use super::{NewVersion, record};
use crate::workflow::answers::{Answers, Flags};
use crate::workflow::file::SchemaFile;
use crate::workflow::live::{Declared, Field, Kind, Live, Record};
use clap::Parser;
use std::path::Path;
use toml_edit::{DocumentMut, Item};

/// Types from lines such as `struct.Game = { hp = 'u32' }`. The first is the root.
fn code(tables: &str) -> Live {
    let field = |name: String, item: &Item| Field {
        name,
        ty: item
            .get("type")
            .unwrap_or(item)
            .as_str()
            .unwrap()
            .to_owned(),
        default: item
            .get("default")
            .map(|it| it.to_string().trim().to_owned()),
    };
    let fields = |item: &Item| -> Vec<_> {
        let named = item.as_table_like().into_iter().flat_map(|it| it.iter());
        let numbered = (0..).map_while(|at| Some(field(at.to_string(), item.get(at)?)));
        let named = named.map(|(name, it)| field(name.to_owned(), it));
        named.chain(numbered).collect()
    };
    let mut all = Vec::new();
    for (kind, tables) in tables.parse::<DocumentMut>().unwrap().iter() {
        for (name, body) in tables.as_table_like().unwrap().iter() {
            let record = |variant: Option<&str>, item| Record {
                variant: variant.map(String::from),
                fields: fields(item),
            };
            let variants = body.as_table_like().unwrap().iter();
            let (kind, records) = match kind {
                "struct" => (Kind::Struct, vec![record(None, body)]),
                _ => (
                    Kind::Enum,
                    variants.map(|(n, it)| record(Some(n), it)).collect(),
                ),
            };
            let name = name.to_owned();
            all.push(Declared {
                name,
                kind,
                records,
            });
        }
    }
    Live::new([all[0].name.clone()].into(), all).unwrap()
}

struct Game(SchemaFile);

impl Game {
    fn new(tables: &str) -> Self {
        Self::with_text(&code(tables).first_version("game"))
    }

    fn with_text(text: &str) -> Self {
        Self(SchemaFile::new(Path::new("game.toml"), text))
    }

    /// Adds a draft with these lines after its number.
    fn and_draft(self, lines: &str) -> Self {
        let text = self.text();
        Self::with_text(&format!(
            "{text}\n[[version]]\nnumber = 2\ndraft = true\n{lines}"
        ))
    }

    fn text(&self) -> &str {
        self.0.source.text()
    }

    /// Returns the flags of any open questions.
    fn try_record(&mut self, live: &Live, flags: &[&str]) -> anyhow::Result<Vec<String>> {
        #[derive(Parser)]
        struct Line {
            #[command(flatten)]
            flags: Flags,
        }
        let words = flags.iter().flat_map(|flag| flag.splitn(2, ' '));
        let flags = Line::try_parse_from(["record"].into_iter().chain(words))?.flags;
        let mut answers = Answers::new(flags, false);
        let changes = |file: &mut _| record(file, live, NewVersion::Final, &mut answers);
        crate::workflow::optional::record_around(&mut self.0, live, changes)?;
        if answers.is_complete() {
            answers.check_all_used()?;
        }
        Ok(answers.offered_flags())
    }

    /// Returns the last version's entries.
    #[track_caller]
    fn record(&mut self, tables: &str, flags: &[&str]) -> Vec<String> {
        assert_eq!(self.try_record(&code(tables), flags).unwrap(), [""; 0]);
        self.entries()
    }

    #[track_caller]
    fn asks(&mut self, tables: &str) -> Vec<String> {
        let before = self.text().to_owned();
        let offered = self.try_record(&code(tables), &[]).unwrap();
        assert_eq!(self.text(), before);
        offered
    }

    /// Without braces and double quotes, for short tests.
    fn entries(&self) -> Vec<String> {
        let last = self.text().rsplit("[[version]]").next().unwrap();
        let entries = last.lines().filter_map(|line| {
            let entry = line.trim().strip_prefix("{ ")?.rsplit_once(" },")?.0;
            Some(entry.replace('"', ""))
        });
        entries.collect()
    }
}
