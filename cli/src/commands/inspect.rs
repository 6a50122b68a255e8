use super::Outcome;
use crate::saves::show::{self, GOOD, HEADING, cell};
use crate::saves::{self, Access, Verdict, describe, earlier};
use crate::terminal::{self, BAD, safe};
use anyhow::{Context, Result, bail};
use savegame::backend::FileBackend;
use savegame::inspect::{Checksum, Diagnosis, Region};
use savegame::protection::ProtectionMode;
use savegame::{Header, Limits};
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Show a save's header, sections and checksums, damaged or not
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Also write the thumbnail to this file
    #[arg(long, value_name = "FILE")]
    thumbnail: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    let bytes = args.access.read(&args.file)?;
    let diagnosis = saves::while_showing("checking", &args.file, || {
        args.access.diagnose(&args.file, &bytes)
    })?;
    let (verdict, limits) = (
        Verdict::of(diagnosis.problem.as_ref()),
        args.access.limits(),
    );
    if args.json {
        show::json(&json!({
            "bytes": diagnosis.size,
            "header": diagnosis.header.as_ref().map(|it| describe::header(it, &limits)),
            "checksums": diagnosis.checksums.iter().map(checksum_json).collect::<Vec<_>>(),
            "status": verdict.name(),
            "problem": diagnosis.problem.as_ref().map(saves::explain),
        }))?;
    } else {
        print(&args, &diagnosis, verdict)?;
    }
    if verdict != Verdict::Sound
        && let Some(hint) = earlier::hint(&args.file, &args.access)
    {
        show::note(hint);
    }
    if let Some(path) = &args.thumbnail {
        write_thumbnail(path, &thumbnail(&args, &bytes, &diagnosis)?)?;
    }
    Ok(Outcome::finding_if(verdict == Verdict::Bad))
}

fn print(args: &Args, diagnosis: &Diagnosis, verdict: Verdict) -> Result<()> {
    let out = &mut terminal::stdout();
    let (name, size) = (safe(args.file.display()), show::bytes(diagnosis.size));
    writeln!(out, "{HEADING}{name}{HEADING:#}, {size}\n")?;
    if let Some(header) = &diagnosis.header {
        let facts = facts(header, &args.access.limits(), args.access.keys()?.is_some());
        let facts = facts.into_iter().filter(|(_, text)| !text.is_empty());
        let rows: Vec<_> = facts
            .map(|(name, text)| vec![cell(name), cell(text)])
            .collect();
        show::table(out, &rows)?;
        writeln!(out)?;
        print_sections(out, header)?;
    }
    if !diagnosis.checksums.is_empty() {
        print_checksums(out, &diagnosis.checksums)?;
    }
    let style = verdict.style();
    match diagnosis.problem.as_ref().map(saves::explain) {
        Some(problem) => writeln!(out, "{style}{}:{style:#} {}", verdict.name(), safe(problem))?,
        None => writeln!(out, "{GOOD}ok{GOOD:#}")?,
    }
    Ok(out.flush()?)
}

fn facts(header: &Header, limits: &Limits, has_keys: bool) -> [(&'static str, String); 12] {
    let metadata = header.metadata();
    let fields = describe::fields(header, limits).map(|it| it.unwrap_or_else(|e| e.to_string()));
    let protection = match header.protection() {
        Some(ProtectionMode::Signed) if !has_keys => "signed (no key to check that with)",
        mode => describe::protection(mode),
    };
    [
        ("title", metadata.title.clone()),
        (
            "time",
            metadata.time.map(describe::time).unwrap_or_default(),
        ),
        ("play time", describe::play_time(metadata.play_time)),
        ("location", metadata.location.clone()),
        ("build", metadata.build.clone()),
        ("fields", fields.unwrap_or_default()),
        (
            "thumbnail",
            header.thumbnail_size().map(show::bytes).unwrap_or_default(),
        ),
        (
            "packs",
            Some(header.packs_size())
                .filter(|it| *it > 0)
                .map(show::bytes)
                .unwrap_or_default(),
        ),
        ("save id", header.id().to_string()),
        ("playthrough", header.playthrough().to_string()),
        ("protection", protection.to_owned()),
        ("file format", header.format_version().to_string()),
    ]
}

fn print_sections(out: &mut impl Write, header: &Header) -> Result<()> {
    let mut rows = vec![show::headings(&[
        "section", "schema", ">version", "root", ">size", ">stored",
    ])];
    rows.extend(header.sections().iter().map(|section| {
        let stamp = section.stamp();
        vec![
            cell(section.name()),
            cell(stamp.and_then(|it| it.schema()).unwrap_or("-")),
            cell(section.version()).right(),
            cell(stamp.map_or(
                if section.is_table() {
                    "(table)"
                } else {
                    "(opaque)"
                },
                |it| it.root(),
            )),
            cell(show::bytes(section.size())).right(),
            cell(show::bytes(section.stored_size())).right(),
        ]
    }));
    show::table(out, &rows)?;
    Ok(writeln!(out)?)
}

fn print_checksums(out: &mut impl Write, checksums: &[Checksum]) -> Result<()> {
    let mut rows = vec![show::headings(&["checksum of", "bytes", "CRC-32"])];
    rows.extend(checksums.iter().map(|checksum| {
        let state = match checksum.computed {
            _ if checksum.is_sound() => cell("ok").style(GOOD),
            Some(computed) => cell(format!("damaged: is {computed:08x}")).style(BAD),
            None => cell("cut off").style(BAD),
        };
        let (range, stored) = (
            format!("{:?}", checksum.range),
            format!("{:08x}", checksum.stored),
        );
        vec![cell(&checksum.region), cell(range), cell(stored), state]
    }));
    show::table(out, &rows)?;
    Ok(writeln!(out)?)
}

fn checksum_json(checksum: &Checksum) -> serde_json::Value {
    json!({
        "of": checksum.region.to_string(),
        "start": checksum.range.start,
        "end": checksum.range.end,
        "stored": checksum.stored,
        "computed": checksum.computed,
        "ok": checksum.is_sound(),
    })
}

/// Unless it is encrypted, damage elsewhere in the file does not matter.
fn thumbnail(args: &Args, file: &[u8], diagnosis: &Diagnosis) -> Result<Vec<u8>> {
    let header = diagnosis
        .header
        .as_ref()
        .context("the thumbnail cannot be found without a header")?;
    let mut checksums = diagnosis.checksums.iter();
    let found = checksums
        .find(|it| it.region == Region::Thumbnail)
        .context("the save has no thumbnail")?;
    if !found.is_sound() {
        bail!("the thumbnail is damaged");
    }
    Ok(match header.protection() {
        None | Some(ProtectionMode::Signed) => {
            file[found.range.start as usize..found.range.end as usize].to_vec()
        }
        Some(_) => {
            let document = args.access.open_bytes(&args.file, file)?;
            document.thumbnail().unwrap_or_default().to_vec()
        }
    })
}

fn write_thumbnail(path: &Path, thumbnail: &[u8]) -> Result<()> {
    let is_save = |old: &[u8]| {
        !Header::from_bytes(old)
            .is_err_and(|it| old.is_empty() || it.kind() == savegame::ErrorKind::NotASave)
    };
    let old = std::fs::read(path).ok();
    if old.as_deref().is_some_and(is_save) {
        bail!(
            "{} is a save; give --thumbnail another name",
            path.display()
        );
    }
    Ok(FileBackend::replace_file(path, old.as_deref(), thumbnail)?)
}
