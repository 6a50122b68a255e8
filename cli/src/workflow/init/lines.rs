//! The lines that the code needs for a new schema: shown, or put into the source files.

use super::Home;
use crate::workflow::file::shown;
use crate::workflow::probe::Tested;
use crate::workflow::project::Project;
use anyhow::{Context, Result};
use savegame::backend::FileBackend;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Additions {
    files: BTreeMap<PathBuf, Source>,
    /// What only a person can put in its place.
    pub by_hand: BTreeSet<String>,
}

struct Source {
    text: String,
    /// By their offsets in `text`: what is inserted, and how that is shown.
    insertions: BTreeMap<usize, (String, String)>,
}

impl Additions {
    pub fn add_schema_macro(&mut self, home: &Home<'_>) -> Result<()> {
        let mut dependencies = home.package.dependencies.iter();
        let runtime = dependencies.find(|it| it.name == "savegame");
        let arguments = format!("pub mod {} = {:?}", home.module, home.schema_path());
        let line = match runtime
            .and_then(|it| it.rename.as_ref())
            .map(|it| it.replace('-', "_"))
        {
            Some(name) if name != "savegame" => {
                format!("{name}::schema!({arguments}, crate = ::{name});")
            }
            _ => format!("savegame::schema!({arguments});"),
        };
        for target in &home.targets {
            let source = self.source(target.src_path.as_std_path())?;
            let (end, newline) = (source.text.len(), source.newline());
            let gap = newline.repeat(if source.text.ends_with('\n') { 1 } else { 2 });
            let insertion = (format!("{gap}{line}{newline}"), format!(": {line}"));
            source.insertions.insert(end, insertion);
        }
        Ok(())
    }

    /// `path` leads to the schema's `module` from the root's crate, if that is known.
    pub fn add_attribute(
        &mut self,
        project: &Project,
        root: &Tested,
        module: &str,
        path: Option<String>,
    ) {
        let (place, name) = (&root.place, &root.name);
        let file = project.workspace_root.join(&place.file);
        let Some(path) = path else {
            self.by_hand.insert(format!(
                "{}:{}: `#[save(schema = {module})]` on `{name}`, with the path to `{module}` from there",
                shown(&file),
                place.line
            ));
            return;
        };
        let attribute = format!("#[save(schema = {path})]");
        let shown_as = format!(":{}: {attribute} on `{name}`", place.line);
        let source = self.source(&file).ok();
        let start = |it: &Source| item_start(&it.text, place.line, place.column, &place.ident);
        let Some((start, source)) = source.and_then(|it| Some((start(it)?, it))) else {
            self.by_hand.insert(format!(
                "{}{shown_as}, which a macro declares",
                shown(&file)
            ));
            return;
        };
        let indent = source.text[..start].rsplit('\n').next().unwrap_or_default();
        let text = match indent.trim().is_empty() {
            true => format!("{attribute}{}{indent}", source.newline()),
            false => format!("{attribute} "),
        };
        source.insertions.insert(start, (text, shown_as));
    }

    fn source(&mut self, file: &Path) -> Result<&mut Source> {
        let text =
            fs::read_to_string(file).with_context(|| format!("cannot read {}", shown(file)))?;
        let source = self.files.entry(fs::canonicalize(file)?).or_insert(Source {
            text,
            insertions: BTreeMap::new(),
        });
        Ok(source)
    }

    /// What [`write`](Self::write) adds, with the places.
    pub fn lines(&self) -> Vec<String> {
        let lines = self.files.iter().flat_map(|(file, source)| {
            let insertions = source.insertions.values();
            insertions.map(|(_, line)| format!("{}{line}", shown(file)))
        });
        lines.collect()
    }

    /// A file that was edited since it was read is left alone, and is an error.
    pub fn write(&self) -> Result<()> {
        for (file, source) in self.files.iter().filter(|it| !it.1.insertions.is_empty()) {
            let mut text = source.text.clone();
            for (offset, (insertion, _)) in source.insertions.iter().rev() {
                text.insert_str(*offset, insertion);
            }
            FileBackend::replace_file(file, Some(source.text.as_bytes()), text.as_bytes())
                .with_context(|| format!("cannot add the lines to {}", shown(file)))?;
        }
        Ok(())
    }
}

impl Source {
    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }
}

/// Where the struct or enum starts, after its attributes, whose name is at this line and column.
fn item_start(text: &str, line: usize, column: usize, ident: &str) -> Option<usize> {
    let lines = text.trim_start_matches('\u{feff}').split_inclusive('\n');
    let rest: usize = lines.skip(line.checked_sub(1)?).map(str::len).sum();
    let line_start = text.len() - rest;
    let (offset, _) = text[line_start..]
        .char_indices()
        .nth(column.checked_sub(1)?)?;
    let (before, name) = text.split_at(line_start + offset);
    name.starts_with(ident).then_some(())?;
    let before = before.trim_end();
    let keyword = before
        .strip_suffix("struct")
        .or(before.strip_suffix("enum"))?;
    let visibility = match keyword.trim_end() {
        restricted if restricted.ends_with(')') => restricted.rsplit_once('(')?.0.trim_end(),
        other => other,
    };
    // The word may end a comment on the line above.
    let public = visibility.strip_suffix("pub");
    let public = public.filter(|it| !it.rsplit('\n').next().is_some_and(|it| it.contains("//")));
    Some(public.unwrap_or(keyword).len())
}

#[cfg(test)]
mod tests {
    use super::item_start;

    #[test]
    fn an_attribute_goes_before_the_visibility() {
        for (text, item) in [
            ("#[derive(X)]\nstruct Game;", Some("struct Game;")),
            ("\u{feff}#[é] pub enum Game {}", Some("pub enum Game {}")),
            (
                "#[a]\r\n  pub(in crate::a) struct Game;",
                Some("pub(in crate::a) struct Game;"),
            ),
            ("/// Drinks at the pub\nstruct Game;", Some("struct Game;")),
            ("/// (the pub (old))\nstruct Game;", Some("struct Game;")),
            ("declare!(Game);", None),
        ] {
            let last = text.trim_start_matches('\u{feff}').lines().last().unwrap();
            let column = last.split("Game").next().unwrap().chars().count() + 1;
            let start = item_start(text, text.lines().count(), column, "Game");
            assert_eq!(start.map(|start| &text[start..]), item);
        }
    }
}
