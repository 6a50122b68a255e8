use super::Outcome;
use crate::saves::earlier::{self, Earlier};
use crate::saves::show::{self, Cell, GOOD, NOTICE, cell};
use crate::saves::slot::Slot;
use crate::saves::versions::Build;
use crate::saves::{self, Access, describe};
use crate::terminal::{self, BAD, safe};
use anyhow::Result;
use savegame::{Header, KeptReason, SlotInfo};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

/// List a slot's earlier saves, newest first: its backup, and the files that were kept
#[derive(clap::Args)]
pub struct Args {
    /// The slot's .sav file, which need not exist
    file: PathBuf,
    #[command(flatten)]
    build: Build,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (schema, mut slot) = (args.build.schema()?, Slot::of(&args.file)?);
    let saves = saves::while_showing("checking", &args.file, || {
        Earlier::all(&mut slot, &args.access, schema.as_ref())
    })?;
    let current = slot.store(args.access.store_options()?)?.info(&slot.name)?;
    let checked = Checked {
        signatures: args.access.keys()?.is_some(),
        versions: schema.is_some(),
    };
    if !args.json {
        print(&slot, &current, &saves, checked)?;
        return Ok(Outcome::Fine);
    }
    let header = |it: &Header| describe::header(it, &args.access.limits());
    let row = |save: &Earlier| {
        json!({
            "code": save.code,
            "file": save.path.to_string_lossy(),
            "reason": reason_name(reason(save)),
            "status": status(save),
            "problem": save.problem.as_ref().map(|it| &it.message),
            "header": save.header.as_ref().map(header),
        })
    };
    show::json(&json!({
        "slot": slot.name,
        "file": slot.path.to_string_lossy(),
        "current": {
            "status": describe::slot_status(&current),
            "header": own_header(&current).map(header),
        },
        "checked": { "signatures": checked.signatures, "versions": checked.versions },
        "saves": saves.iter().map(row).collect::<Vec<_>>(),
    }))?;
    Ok(Outcome::Fine)
}

/// The checks that depend on what the user gave.
#[derive(Clone, Copy)]
struct Checked {
    signatures: bool,
    versions: bool,
}

fn print(slot: &Slot, current: &SlotInfo, saves: &[Earlier], checked: Checked) -> Result<()> {
    if saves.is_empty() {
        let file = safe(slot.path.display());
        return show::line(format_args!("{file} has no earlier saves"));
    }
    let out = &mut terminal::stdout();
    let mut rows = vec![show::headings(&[
        "code", "status", "saved", ">played", "version", "why kept", "title", "file",
    ])];
    let mut first = vec![cell("current"), cell(describe::slot_status(current))];
    first.extend(facts(own_header(current), "", &slot.path));
    rows.push(first);
    rows.extend(saves.iter().map(row));
    show::table(out, &rows)?;
    writeln!(out)?;
    for save in saves {
        if let Some(problem) = &save.problem {
            writeln!(
                out,
                "{}: {}",
                safe(&save.listed.key),
                safe(&problem.message)
            )?;
        }
    }
    writeln!(out, "checked: {}", what_was_checked(saves, checked))?;
    for (wanted, is_refused, purpose) in [
        ("sound", false, "to put one back"),
        (
            "refused",
            true,
            "repair a refused one with `set` on its file, and then",
        ),
    ] {
        if saves.iter().any(|it| status(it) == wanted) {
            let command = earlier::put_back_command(&slot.path, "CODE", is_refused);
            writeln!(out, "{purpose}: {command}")?;
        }
    }
    Ok(out.flush()?)
}

fn what_was_checked(saves: &[Earlier], checked: Checked) -> String {
    let mut done = vec!["checksums", "that values fit their saved types"];
    let mut not_done = vec!["the game's migrations and `validate` functions"];
    let mut headers = saves.iter().filter_map(|it| it.header.as_ref());
    match (
        headers.any(|it| it.protection().is_some()),
        checked.signatures,
    ) {
        (false, _) => {}
        (true, true) => done.push("signatures"),
        (true, false) => not_done.push("signatures (give --key-file)"),
    }
    match checked.versions {
        true => done.push("versions"),
        false => not_done.push("versions (give --schema)"),
    }
    format!("{}\nnot checked: {}", done.join(", "), not_done.join(", "))
}

/// The row of a damaged slot has its backup's header, which is not the current save's.
fn own_header(current: &SlotInfo) -> Option<&Header> {
    let is_own = current.status != savegame::SlotStatus::Recoverable;
    current.header.as_ref().filter(|_| is_own)
}

fn row(save: &Earlier) -> Vec<Cell> {
    let style = match (&save.problem, save.is_refused()) {
        (Some(_), _) => BAD,
        (None, true) => NOTICE,
        (None, false) => GOOD,
    };
    let mut row = vec![
        cell(save.code.as_deref().unwrap_or("-")),
        cell(status(save)).style(style),
    ];
    let why = reason(save).to_string();
    row.extend(facts(save.header.as_ref(), &why, &save.path));
    row
}

fn facts(header: Option<&Header>, why: &str, file: &std::path::Path) -> [Cell; 6] {
    let text = |of: fn(&Header) -> Option<String>| cell(header.and_then(of).unwrap_or_default());
    [
        text(|it| it.metadata().time.map(describe::time)),
        text(|it| Some(describe::play_time(it.metadata().play_time))).right(),
        text(describe::version),
        cell(why),
        text(|it| Some(it.metadata().title.clone())),
        cell(file.file_name().unwrap_or_default().display()),
    ]
}

fn status(save: &Earlier) -> &'static str {
    match &save.problem {
        Some(problem) => problem.status,
        None if save.is_refused() => "refused",
        None => "sound",
    }
}

fn reason(save: &Earlier) -> KeptReason {
    match save.is_refused() {
        true => KeptReason::Refused,
        false => save.listed.reason,
    }
}

/// Scripts get names of their own, because the runtime may reword what it shows to people.
fn reason_name(reason: KeptReason) -> &'static str {
    match reason {
        KeptReason::Backup => "backup",
        KeptReason::NotContinued => "not_continued",
        KeptReason::OtherVersion => "other_version",
        KeptReason::OtherBuild => "other_build",
        KeptReason::LostSections => "lost_sections",
        KeptReason::Protection => "protection",
        KeptReason::Refused => "refused",
        KeptReason::Damaged => "damaged",
        _ => "unknown",
    }
}
