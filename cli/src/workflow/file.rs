//! A schema file: read as any editor saved it, and replaced whole or not at all.

use super::live::Live;
use super::tell;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result, anyhow, bail, ensure};
use savegame::backend::FileBackend;
use savegame_codegen::probe::UNWRITTEN;
use savegame_codegen::schema::model::{Schema, Version};
use savegame_codegen::schema::{Source, Span};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub struct SchemaFile {
    pub path: PathBuf,
    /// What it is to hold.
    pub source: Source,
    /// What it held when it was read.
    on_disk: String,
}

impl SchemaFile {
    pub fn read(path: &Path) -> Result<Self> {
        // For its messages, which are those of the macro.
        Source::read(&shown(path), path)?;
        Ok(Self::new(path, &fs::read_to_string(path)?))
    }

    pub fn new(path: &Path, text: &str) -> Self {
        Self {
            path: path.to_owned(),
            source: Source::new(&shown(path), text),
            on_disk: text.to_owned(),
        }
    }

    /// The file, if it is missing or has nothing in it.
    pub fn vacant(path: &Path) -> Result<Option<Self>> {
        let file = Self::new(path, &contents(path)?);
        Ok(file.source.text().trim().is_empty().then_some(file))
    }

    pub fn name(&self) -> &str {
        self.source.path()
    }

    /// Shows any mistakes, and fails.
    pub fn compile(&self) -> Result<Schema> {
        Schema::compile(&self.source).map_err(|error| {
            for problem in error.problems() {
                self.report(Level::ERROR, &problem.message, &problem.span, &[]);
            }
            anyhow!(Invalid(self.name().to_owned()))
        })
    }

    /// Takes `text` as its contents, if that compiles and ends in the code's types.
    pub fn stage(&mut self, text: &str, live: &Live) -> Result<Schema> {
        let source = Source::new(self.name(), text);
        let cause = match Schema::compile(&source) {
            Err(error) => error.to_string(),
            Ok(schema) => match &live.differences(&last(&schema).types)[..] {
                [] => {
                    self.source = source;
                    return Ok(schema);
                }
                differences => differences.join("\n"),
            },
        };
        bail!(
            "{} is unchanged, because the result would have this mistake; give other answers, or \
             write the change by hand:\n{cause}",
            self.name()
        )
    }

    /// Writes what is staged, with the line ends and the byte order mark that the file had.
    pub fn write(&mut self) -> Result<()> {
        if self.source.text() == Source::new("", &self.on_disk).text() {
            return Ok(());
        }
        let mut text = self.source.text().to_owned();
        if self.on_disk.matches("\r\n").count() * 2 > self.on_disk.matches('\n').count() {
            text = text.replace('\n', "\r\n");
        }
        if self.on_disk.starts_with('\u{feff}') {
            text.insert(0, '\u{feff}');
        }
        let replaced = replace(&self.path, &self.on_disk, &text);
        ensure!(
            replaced.with_context(|| format!("cannot write {}", self.name()))?,
            "{} was edited while the command ran; run it again",
            self.name()
        );
        self.on_disk = text;
        Ok(())
    }

    /// Where `version` has an `expr` that a person has yet to write.
    pub fn unwritten<'v>(&self, version: &'v Version) -> Vec<&'v Span> {
        let exprs = version.exprs();
        let is_unwritten = |span: &&Span| self.source.text()[(*span).clone()].contains(UNWRITTEN);
        exprs.map(|it| &it.span).filter(is_unwritten).collect()
    }

    /// Shows each `expr` that a person has yet to write, and counts them.
    pub fn report_unwritten(&self, schema: &Schema, level: &Level<'_>) -> usize {
        let versions = schema.written_versions().map(|(_, version)| version);
        let mut spans: Vec<_> = versions.flat_map(|it| self.unwritten(it)).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup();
        for span in &spans {
            let title = "the game does not compile until this `expr` is written";
            self.report(level.clone(), title, span, &[]);
        }
        spans.len()
    }

    /// Shows a diagnostic with its line of the file.
    pub fn report(&self, level: Level<'_>, title: &str, span: &Span, notes: &[String]) {
        let snippet = Snippet::source(self.source.text()).path(self.name());
        let snippet = snippet.annotation(AnnotationKind::Primary.span(span.clone()));
        let notes = notes.iter().map(|note| Level::NOTE.no_name().message(note));
        let group = level.primary_title(title).element(snippet).elements(notes);
        tell(Renderer::styled().render(&[group]) + "\n");
    }
}

/// The error for a schema whose mistakes have been shown.
#[derive(Debug)]
pub struct Invalid(String);

impl std::fmt::Display for Invalid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} has mistakes; correct them first", self.0)
    }
}

pub fn last(schema: &Schema) -> &Version {
    schema.versions.last().expect("a schema has a version")
}

/// A path as messages give it: from the current folder, if it is inside.
pub fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    let real_here = here.canonicalize().unwrap_or_default();
    let inside = path.strip_prefix(here).or(path.strip_prefix(real_here));
    inside.unwrap_or(path).display().to_string()
}

fn contents(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        other => other.with_context(|| format!("cannot read {}", shown(path))),
    }
}

/// Gives `false` if the file no longer holds `old`. A missing file counts as an empty one.
fn replace(path: &Path, old: &str, new: &str) -> Result<bool> {
    let permissions = fs::metadata(path).map(|former| former.permissions());
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let old = (permissions.is_ok() || !old.is_empty()).then_some(old.as_bytes());
    match FileBackend::replace_file(path, old, new.as_bytes()) {
        Err(error) if error.kind() == savegame::ErrorKind::Conflict => return Ok(false),
        replaced => replaced?,
    }
    if let Ok(former) = permissions {
        fs::set_permissions(path, former)?;
    }
    Ok(true)
}
