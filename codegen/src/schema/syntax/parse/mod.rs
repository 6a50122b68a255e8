//! Reads the structure of a schema file from TOML.

mod branch;
mod builds;
mod change;
mod crossing;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Body, Data, Field, File, Table, Text, Version};
use crate::schema::Source;
use crate::schema::error::{Problem, Span, choose_from};
use crate::schema::seal::{Seal, VersionId};
use change::OPERATIONS;

pub fn parse(source: &Source) -> Result<File<'_>, Vec<Problem>> {
    // Only the first error: those after it are mostly the parser having lost its place.
    let root = DeTable::parse(source.text()).map_err(|error| {
        if let Some(problem) = merge_conflict(source.text()) {
            return vec![problem];
        }
        let span = error.span().unwrap_or(0..0);
        let hint = look_alike_hint(source.text(), span.start);
        let message = format!("invalid TOML: {}{hint}", error.message());
        vec![Problem::new(&span, message)]
    })?;
    let mut parser = Parser::default();
    match parser.file(root.get_ref()) {
        Some(file) if parser.problems.is_empty() => Ok(file),
        _ => Err(parser.problems),
    }
}

/// Joining two branches' versions by hand would strand one side's saves, so this names the command.
fn merge_conflict(text: &str) -> Option<Problem> {
    const MARKER: &str = "<<<<<<<";
    let starts_line = |at: &usize| *at == 0 || text[..*at].ends_with('\n');
    let at = text
        .match_indices(MARKER)
        .map(|it| it.0)
        .find(starts_line)?;
    let message = "the schema has a merge conflict; keep this branch's file whole, as with `git \
                   checkout --ours`, and give the other branch's file to `cargo savegame merge`";
    Some(Problem::new(&(at..at + MARKER.len()), message.to_owned()))
}

/// Text that is pasted from a web page has characters that look like TOML's, and are not.
fn look_alike_hint(text: &str, at: usize) -> &'static str {
    let (before, after) = text.split_at_checked(at).unwrap_or_default();
    let in_line = |it: &char| *it != '\n';
    let line = before.chars().rev().take_while(in_line);
    let mut line = line.chain(after.chars().take_while(in_line));
    match line.any(|it| "“”„‘’".contains(it) || it.is_whitespace() && !it.is_ascii()) {
        true => "; the line has a curly quote or a special space, so type a plain one",
        false => "",
    }
}

/// The kind of `data`, for "found …".
fn describe(data: &Data) -> &'static str {
    match data.get_ref() {
        DeValue::String(_) => "a string",
        DeValue::Integer(_) => "an integer",
        DeValue::Float(_) => "a float",
        DeValue::Boolean(_) => "a boolean",
        DeValue::Datetime(_) => "a date",
        DeValue::Array(_) => "an array",
        DeValue::Table(_) => "a table",
    }
}

/// Its methods return `None` only after recording a problem.
#[derive(Default)]
struct Parser {
    problems: Vec<Problem>,
}

impl Parser {
    fn file<'a>(&mut self, root: &DeTable<'a>) -> Option<File<'a>> {
        let keys = ["name", "formerly", "optional", "version", "branch"];
        if !self.known_keys(root, "a schema", &keys) {
            return None;
        }
        let name = match root.get("name") {
            Some(name) if name.get_ref().as_str() != Some("") => {
                self.text(name, "a name, such as \"my-game\"")
            }
            name => self.fail(
                &name.map_or(0..0, Spanned::span),
                "the schema has no name; start the file with `name = \"my-game\"`",
            ),
        };
        let entries = match root.get("version") {
            Some(data) => self.array(data, "`[[version]]`, with two pairs of brackets")?,
            None => &[],
        };
        if entries.is_empty() {
            let message = "the schema has no `[[version]]`; run `cargo savegame init`";
            return self.fail(&(0..0), message);
        }
        let versions = self.versions(entries)?;
        if let Some(change) = versions[0].changes.first() {
            self.problems.push(change.target.problem(
                "the first version has nothing to change; declare its types whole, in tables",
            ));
        }
        let branches = self.branches(root)?;
        Some(File {
            formerly: self.formerly(root, versions[versions.len() - 1].number),
            optional: self.optional(root),
            name: name?.value,
            versions,
            branches,
        })
    }

    fn versions<'a>(&mut self, entries: &[Data<'a>]) -> Option<Vec<Version<'a>>> {
        let versions: Vec<_> = entries.iter().map(|data| self.version(data)).collect();
        let mut versions = versions.into_iter().collect::<Option<Vec<_>>>()?;
        versions.sort_by_key(|version| version.number);
        self.check_numbers(&versions);
        Some(versions)
    }

    fn check_numbers(&mut self, versions: &[Version]) {
        for (before, after) in versions.iter().zip(&versions[1..]) {
            let (last, next) = (before.number, after.number);
            let gap = match next - last {
                0 => Some(format!(
                    "there are two versions {next}; if they are from two branches, keep one and run \
                     `cargo savegame merge`, or else renumber the later one"
                )),
                1 => None,
                _ => Some(format!(
                    "version {next} follows version {last}; number versions without gaps"
                )),
            };
            let draft = before.draft.as_ref().filter(|_| last != next).map(|span| {
                let message = "only the last version may be a draft; take out `draft`";
                Problem::new(span, message)
            });
            let gap = gap.map(|message| Problem::new(&after.span, message));
            self.problems.extend(gap.into_iter().chain(draft));
        }
    }

    fn version<'a>(&mut self, data: &Data<'a>) -> Option<Version<'a>> {
        let table = self.table(data, "a `[[version]]` table")?;
        let keys = [
            "number", "note", "draft", "seal", "id", "changes", "defaults", "struct", "enum",
        ];
        let well_spelt = self.known_keys(table, "a version", &keys);
        let note = table.get("note").and_then(|note| self.text(note, "text"));
        let draft = table.get("draft").and_then(|draft| {
            let on = self.expect(draft, draft.get_ref().as_bool(), "`true` or `false`")?;
            on.then(|| draft.span())
        });
        let seal = table.get("seal").and_then(|seal| self.seal(seal));
        if let (Some(span), Some(_)) = (&draft, &seal) {
            let message = "a sealed version cannot be a draft; add a new version for the draft";
            self.problems.push(Problem::new(span, message));
        }
        let id = table.get("id").and_then(|id| self.id(id, seal.is_some()));
        let changes = table.get("changes");
        let changes = changes.and_then(|data| self.array(data, "an array of changes"));
        let changes = changes.into_iter().flatten();
        let changes = changes.filter_map(|data| self.change(data)).collect();
        let mut tables = self.tables(table, "struct", |p, t| Body::Struct(p.fields(t)));
        tables.extend(self.tables(table, "enum", |p, t| Body::Enum(p.variants(t))));
        let number = match table.get("number") {
            Some(number) => number,
            None if well_spelt => {
                return self.fail(&data.span(), "this version has no number; add `number = …`");
            }
            None => return None,
        };
        Some(Version {
            number: self.number(number)?,
            span: number.span(),
            note: note.map(|note| note.value),
            draft,
            seal,
            id,
            tables,
            changes,
            defaults: self.defaults(table),
        })
    }

    fn number(&mut self, data: &Data) -> Option<u32> {
        let digits = self.expect(data, data.get_ref().as_integer(), "a whole number")?;
        match u32::from_str_radix(digits.as_str(), digits.radix()) {
            Ok(number @ 1..) => Some(number),
            _ => self.fail(
                &data.span(),
                "not a version number; count from 1 to 4294967295",
            ),
        }
    }

    fn seal(&mut self, data: &Data) -> Option<(Seal, Span)> {
        let text = self.text(data, "a seal, in quotes")?;
        match Seal::parse(&text.value) {
            Some(seal) => Some((seal, text.span)),
            None => self.fail(
                &text.span,
                "a seal is 16 hexadecimal digits; restore what `cargo savegame release` wrote",
            ),
        }
    }

    fn id(&mut self, data: &Data, is_sealed: bool) -> Option<VersionId> {
        let text = self.text(data, "an id, in quotes")?;
        let message = match VersionId::parse(&text.value) {
            Some(id) if is_sealed => return Some(id),
            Some(_) => "only a sealed version has an `id`; restore its `seal`, or take this out",
            None => "an id is 8 hexadecimal digits; restore what `cargo savegame release` wrote",
        };
        self.fail(&text.span, message)
    }

    fn tables<'a>(
        &mut self,
        version: &DeTable<'a>,
        kind: &str,
        body: fn(&mut Self, &DeTable<'a>) -> Body<'a>,
    ) -> Vec<Table<'a>> {
        let expected = format!("a table, as in `[version.{kind}.Name]`");
        let tables = version.get(kind).and_then(|t| self.table(t, &expected));
        let table = |(name, data): (&Spanned<_>, _)| {
            let table = self.table(data, &expected)?;
            self.check_for_strays(table)?;
            Some(Table {
                name: key(name),
                body: body(self, table),
            })
        };
        tables.into_iter().flatten().filter_map(table).collect()
    }

    /// TOML gives every key after a table's header to that table, which is easy to forget.
    fn check_for_strays(&mut self, table: &DeTable) -> Option<()> {
        let is_change = |item: &Data| {
            let has = |keys: &&[&str]| item.get_ref().get(keys[0]).is_some();
            OPERATIONS.iter().any(has)
        };
        let stray = table
            .iter()
            .find(|(name, data)| match (&**name.get_ref(), data.get_ref()) {
                ("changes", DeValue::Array(items)) => items.iter().any(is_change),
                ("draft", DeValue::Boolean(_)) | ("number", DeValue::Integer(_)) => true,
                ("seal", DeValue::String(text)) => Seal::parse(text).is_some(),
                ("id", DeValue::String(text)) => VersionId::parse(text).is_some(),
                _ => false,
            });
        stray.map_or(Some(()), |(name, _)| {
            let message = format!(
                "`{}` stands in a type's table; move it up, directly below its `[[version]]`",
                name.get_ref()
            );
            self.fail(&name.span(), message)
        })
    }

    fn variants<'a>(&mut self, table: &DeTable<'a>) -> Vec<(Text, Vec<Field<'a>>)> {
        let variant = |(name, data): (&Spanned<_>, _)| Some((key(name), self.payload(data)?));
        table.iter().filter_map(variant).collect()
    }

    fn payload<'a>(&mut self, data: &Data<'a>) -> Option<Vec<Field<'a>>> {
        if let Some(table) = data.get_ref().as_table() {
            return Some(self.fields(table));
        }
        let expected = "a variant's fields, such as `[]`, `[\"u8\"]` or `{ carats = \"u8\" }`";
        let items = self.array(data, expected)?.iter().enumerate();
        let field = |(position, item): (usize, &Data<'a>)| {
            self.field(Text::new(&position.to_string(), item.span()), item)
        };
        Some(items.filter_map(field).collect())
    }

    fn fields<'a>(&mut self, table: &DeTable<'a>) -> Vec<Field<'a>> {
        let field = |(name, data): (&Spanned<_>, _)| self.field(key(name), data);
        table.iter().filter_map(field).collect()
    }

    fn field<'a>(&mut self, name: Text, data: &Data<'a>) -> Option<Field<'a>> {
        let (ty, default) = match data.get_ref().as_table() {
            Some(table) => {
                self.known_keys(table, "a field", &["type", "default"])
                    .then_some(())?;
                let message = format!("`{}` has no type; add `type = \"…\"`", name.value);
                let ty = table
                    .get("type")
                    .or_else(|| self.fail(&name.span, message))?;
                (ty, table.get("default").cloned())
            }
            None => (data, None),
        };
        let ty = self.type_text(ty)?;
        Some(Field { name, ty, default })
    }

    fn known_keys(&mut self, table: &DeTable, owner: &str, known: &[&str]) -> bool {
        let before = self.problems.len();
        for name in table.keys().map(key) {
            if !known.contains(&name.value.as_str()) {
                let fix = choose_from(&name.value, known);
                let message = format!("{owner} has no key `{}`; {fix}", name.value);
                self.problems.push(name.problem(message));
            }
        }
        self.problems.len() == before
    }

    fn type_text(&mut self, data: &Data) -> Option<Text> {
        self.text(data, "a type in quotes, such as \"u32\"")
    }

    fn text(&mut self, data: &Data, expected: &str) -> Option<Text> {
        let value = self.expect(data, data.get_ref().as_str(), expected)?;
        Some(Text::new(value, data.span()))
    }

    fn table<'d, 'a>(&mut self, data: &'d Data<'a>, expected: &str) -> Option<&'d DeTable<'a>> {
        self.expect(data, data.get_ref().as_table(), expected)
    }

    fn array<'d, 'a>(&mut self, data: &'d Data<'a>, expected: &str) -> Option<&'d [Data<'a>]> {
        self.expect(
            data,
            data.get_ref().as_array().map(|items| &items[..]),
            expected,
        )
    }

    fn expect<T>(&mut self, data: &Data, found: Option<T>, expected: &str) -> Option<T> {
        found.or_else(|| {
            let message = format!("found {}; write {expected}", describe(data));
            self.fail(&data.span(), message)
        })
    }

    fn fail<T>(&mut self, span: &Span, message: impl Into<String>) -> Option<T> {
        self.problems.push(Problem::new(span, message));
        None
    }
}

fn key(key: &Spanned<toml::de::DeString>) -> Text {
    Text::new(key.get_ref(), key.span())
}
