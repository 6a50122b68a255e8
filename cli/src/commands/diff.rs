use super::Outcome;
use crate::saves::show::{GOOD, HEADING, NOTICE};
use crate::saves::{self, Access, Migrator};
use crate::terminal::{self, BAD, safe};
use crate::workflow::project::Selection;
use anyhow::Result;
use savegame::__private::quoted;
use savegame::data::Blob;
use savegame::value::{Difference, Part, Value};
use savegame::{Document, SaveGame, Section};
use savegame_desk::compare::pair_sections;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Compare two saves by field and by map key, also across versions
#[derive(clap::Args)]
pub struct Args {
    a: PathBuf,
    b: PathBuf,
    /// Compare only this section
    #[arg(short, long, value_name = "NAME")]
    section: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Take both through the game's steps first, as `migrate` does; no file changes
    #[arg(long)]
    migrate: bool,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    crates: Selection,
}

/// What counts of a header. The time and the ancestry differ between any two saves.
#[derive(SaveGame)]
struct Described {
    title: String,
    play_time: Duration,
    location: String,
    build: String,
    thumbnail: Option<Blob>,
}

#[derive(SaveGame)]
struct Opaque {
    bytes: Blob,
}

/// Where two values come from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Header,
    HeaderFields,
    Section(&'a str),
}

struct Printer<W> {
    out: W,
    is_json: bool,
    count: usize,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (mut a, mut b) = (args.access.open(&args.a)?, args.access.open(&args.b)?);
    if args.migrate {
        let project = args.crates.resolve()?;
        let migrator = Migrator::new(&project)?;
        migrator.migrate(&args.a, &mut a)?;
        migrator.migrate(&args.b, &mut b)?;
    }
    let mut printer = Printer {
        out: terminal::stdout(),
        is_json: args.json,
        count: 0,
    };
    let [ours, theirs] = [&a, &b].map(|it| it.sections().map(|(name, it)| (name, it.stamp())));
    let mut names = pair_sections(ours, theirs);
    if let Some(name) = &args.section {
        saves::choose_section(&a, Some(name)).or_else(|_| saves::choose_section(&b, Some(name)))?;
        names.retain(|it| it.0 == name || it.1 == name);
    } else {
        printer.compare(Origin::Header, &Some(described(&a)?), &Some(described(&b)?))?;
        let fields = |path, it: &Document| {
            value(&args.access, path, "fields", it.metadata().fields.as_ref())
        };
        printer.compare(
            Origin::HeaderFields,
            &fields(&args.a, &a)?,
            &fields(&args.b, &b)?,
        )?;
    }
    for (name, new_name) in names {
        let (old, new) = (a.section(name), b.section(new_name));
        let old_value = value(&args.access, &args.a, name, old)?;
        let new_value = value(&args.access, &args.b, new_name, new)?;
        printer.compare(Origin::Section(name), &old_value, &new_value)?;
        if let Some((old, new)) = old
            .map(label)
            .zip(new.map(label))
            .filter(|(old, new)| old != new)
        {
            printer.out.flush()?;
            saves::show::note(format_args!(
                "section {name:?} is {old} in one save and {new} in the other"
            ));
        }
    }
    printer.finish()
}

fn label(section: &Section) -> String {
    let schema = section
        .stamp()
        .and_then(|it| it.schema())
        .map(|it| format!(" of {it:?}"));
    format!(
        "version {}{}",
        section.version(),
        schema.unwrap_or_default()
    )
}

fn described(document: &Document) -> Result<Value> {
    let metadata = document.metadata();
    Ok(Value::of(&Described {
        title: metadata.title.clone(),
        play_time: metadata.play_time,
        location: metadata.location.clone(),
        build: metadata.build.clone(),
        thumbnail: document.thumbnail().map(|bytes| Blob(bytes.to_vec())),
    })?)
}

fn value(
    access: &Access,
    path: &Path,
    name: &str,
    section: Option<&Section>,
) -> Result<Option<Value>> {
    let decode = |section: &Section| match section.stamp() {
        Some(_) => access.value(path, name, section),
        None => {
            let bytes = Blob(section.payload(&access.limits())?.into_owned());
            Ok(Value::of(&Opaque { bytes })?)
        }
    };
    section.map(decode).transpose()
}

impl<W: Write> Printer<W> {
    fn compare(
        &mut self,
        origin: Origin<'_>,
        old: &Option<Value>,
        new: &Option<Value>,
    ) -> Result<()> {
        let before = self.count;
        let mut print = |path: &str, old, new| {
            let is_first = self.count == before;
            self.print(origin, is_first, path, old, new)
        };
        match (old.as_ref().map(Value::root), new.as_ref().map(Value::root)) {
            (Some(old), Some(new)) => old
                .diff(new)
                .try_for_each(|Difference { path, old, new, .. }| print(&path, old, new)),
            (None, None) => Ok(()),
            (old, new) => print("", old, new),
        }
    }

    fn print(
        &mut self,
        origin: Origin<'_>,
        is_first: bool,
        path: &str,
        old: Option<Part<'_>>,
        new: Option<Part<'_>>,
    ) -> Result<()> {
        let (out, path) = (&mut self.out, if path.is_empty() { "." } else { path });
        self.count += 1;
        if self.is_json {
            let (key, name) = match origin {
                Origin::Header => ("header", "metadata"),
                Origin::HeaderFields => ("header", "fields"),
                Origin::Section(name) => ("section", name),
            };
            let start = if self.count == 1 { '[' } else { ',' };
            write!(
                out,
                "{start}\n  {{\"{key}\": {}, \"path\": {}",
                quoted(name),
                quoted(path)
            )?;
            old.map_or(Ok(()), |old| write!(out, ", \"old\": {old}"))?;
            new.map_or(Ok(()), |new| write!(out, ", \"new\": {new}"))?;
            return Ok(write!(out, "}}")?);
        }
        match origin {
            _ if !is_first => {}
            Origin::Header => writeln!(out, "{HEADING}header{HEADING:#}")?,
            Origin::HeaderFields => writeln!(out, "{HEADING}header fields{HEADING:#}")?,
            Origin::Section(name) => writeln!(out, "{HEADING}section {}{HEADING:#}", safe(name))?,
        }
        match (old, new) {
            (Some(old), Some(new)) => {
                writeln!(out, "{NOTICE}~ {path}{NOTICE:#}: {old:.60} -> {new:.60}")?
            }
            (Some(old), None) => writeln!(out, "{BAD}- {path}{BAD:#}: {old:.100}")?,
            (None, Some(new)) => writeln!(out, "{GOOD}+ {path}{GOOD:#}: {new:.100}")?,
            (None, None) => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Outcome> {
        match (self.is_json, self.count) {
            (true, 0) => writeln!(self.out, "[]")?,
            (true, _) => writeln!(self.out, "\n]")?,
            (false, 0) => writeln!(self.out, "no differences")?,
            (false, _) => {}
        }
        self.out.flush()?;
        Ok(Outcome::finding_if(self.count > 0))
    }
}
