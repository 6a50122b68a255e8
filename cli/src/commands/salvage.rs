use super::Outcome;
use crate::saves::{Access, earlier, show, while_showing};
use crate::terminal::{self, safe};
use anyhow::{Result, bail, ensure};
use savegame::__private::quoted;
use savegame_desk::path::section_fits;
use savegame_desk::tools::{Gap, GapKind, Harm};
use savegame_desk::{Condition, Content, Entry, Save, Writing, files, marked_json};
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Print what is left of a damaged save, and mark what is missing; the file stays as it is
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Print only this section, where `*` is any text
    #[arg(short, long, value_name = "NAME", conflicts_with = "output")]
    section: Option<String>,
    /// Write what is left as a new save, and print no values
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write it although values may be wrong, with zeros and empty values for those that are missing
    #[arg(long, requires = "output")]
    lossy: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "output")]
    json: bool,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    let access = savegame_desk::Access {
        keys: args.access.keys()?.unwrap_or_default(),
        limits: args.access.limits(),
    };
    let file = args.access.read(&args.file)?;
    let save = while_showing("salvaging", &args.file, || {
        Save::open(&file, Some(&args.file), &access)
    });
    let is_sound = matches!(
        save.condition(),
        Condition::Sound | Condition::SignedWithoutKey
    ) && !save.lacks_tables();
    if !matches!(
        save.condition(),
        Condition::Sound
            | Condition::SignedWithoutKey
            | Condition::Salvaged
            | Condition::TablesUnread
    ) {
        // The other commands' error has the cause and the fix in the command line's words.
        args.access.open_bytes(&args.file, &file)?;
    }
    match is_sound {
        true => show::note("the save is not damaged"),
        false => save.findings().iter().for_each(show::note),
    }
    earlier::hint(&args.file, &args.access)
        .iter()
        .filter(|_| !is_sound)
        .for_each(show::note);

    let is_chosen = |name: &str| {
        args.section
            .as_ref()
            .is_none_or(|it| section_fits(name, it))
    };
    let entries = Vec::from_iter(save.entries().filter(|it| is_chosen(it.0)));
    if let (Some(name), []) = (&args.section, &entries[..]) {
        let names = Vec::from_iter(save.entries().map(|it| it.0));
        bail!("the save has no section {name:?}; choose one of {names:?} with --section");
    }
    match &args.output {
        Some(output) => args.write(&save, output)?,
        None if args.json => print_json(&save, &entries)?,
        None => print(&entries)?,
    }
    Ok(Outcome::finding_if(!is_sound))
}

impl Args {
    fn write(&self, save: &Save, output: &Path) -> Result<()> {
        ensure!(
            save.writing() != Writing::Nowhere,
            "the save is signed; give its key with --key-file or SAVEGAME_KEY"
        );
        ensure!(
            self.lossy || (!save.lacks_tables() && save.entries().all(|it| it.1.harm.is_none())),
            "the new save would lack values or have wrong ones, and the game could not tell; put \
             an earlier save back, fill the gaps in the editor, or add --lossy"
        );
        files::create(output, &save.to_bytes()?)?;
        for (name, entry) in save.entries() {
            for Gap { path, kind } in &entry.gaps {
                let (name, path) = (safe(name), if path.is_empty() { "." } else { path });
                match kind {
                    GapKind::Value => show::line(format_args!("{name}: {path} is blank"))?,
                    GapKind::Items(count) => {
                        show::line(format_args!("{name}: {path} lacks its last {count}"))?
                    }
                }
            }
        }
        show::line(format_args!("wrote {}", safe(output.display())))
    }
}

fn state(entry: &Entry) -> &'static str {
    match (&entry.content, entry.harm) {
        (Content::Lost, _) => "lost",
        (Content::NotUnderstood(_), _) => "unreadable",
        (_, Some(Harm::CutShort)) => "cut short",
        (_, Some(_)) => "may be wrong",
        (Content::Opaque(_), None) => "opaque",
        (Content::Table, None) => "table",
        (Content::Value(_), None) => "sound",
    }
}

fn print(entries: &[(&str, &Entry)]) -> Result<()> {
    let (mut out, heading) = (terminal::stdout(), show::HEADING);
    for (name, entry) in entries {
        writeln!(
            out,
            "{heading}section {}{heading:#} ({})",
            safe(name),
            state(entry)
        )?;
        if let Some(value) = entry.value() {
            writeln!(out, "{}", marked_json(value.root(), "", &entry.gaps))?;
        }
    }
    Ok(out.flush()?)
}

fn print_json(save: &Save, entries: &[(&str, &Entry)]) -> Result<()> {
    let mut out = terminal::stdout();
    let findings = Vec::from_iter(save.findings().iter().map(|it| quoted(it).to_string()));
    write!(
        out,
        "{{\"findings\": [{}], \"sections\": [",
        findings.join(", ")
    )?;
    for (index, (name, entry)) in entries.iter().enumerate() {
        let gap = |Gap { path, kind }: &Gap| {
            let items = if let GapKind::Items(count) = kind {
                Some(count)
            } else {
                None
            };
            format!(
                "{{\"path\": {}, \"items\": {}}}",
                quoted(path),
                json!(items)
            )
        };
        let (comma, gaps) = (
            if index > 0 { "," } else { "" },
            Vec::from_iter(entry.gaps.iter().map(gap)),
        );
        let (name, state, gaps) = (quoted(name), state(entry), gaps.join(", "));
        write!(
            out,
            "{comma}\n{{\"name\": {name}, \"state\": \"{state}\", \"missing\": [{gaps}]"
        )?;
        if let Some(value) = entry.value() {
            write!(
                out,
                ", \"value\": {}",
                marked_json(value.root(), "", &entry.gaps)
            )?;
        }
        write!(out, "}}")?;
    }
    writeln!(out, "\n]}}")?;
    Ok(out.flush()?)
}
