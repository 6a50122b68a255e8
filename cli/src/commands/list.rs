use super::Outcome;
use crate::saves::show::{self, Cell, cell};
use crate::saves::{self, Access, Verdict, describe, earlier, slot};
use crate::terminal::{self, safe};
use anyhow::{Result, ensure};
use savegame::{Header, SlotInfo, Store};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

/// List the saves in a folder from their headers, newest first
#[derive(clap::Args)]
pub struct Args {
    dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    // Opening a store would create it.
    ensure!(args.dir.is_dir(), "{} is not a folder", args.dir.display());
    let store = Store::open(&args.dir)?.with_options(args.access.store_options()?);
    let slots = saves::while_showing("listing", &args.dir, || store.list())?;
    if args.json {
        let row = |slot: &SlotInfo| {
            json!({
                "name": slot.name,
                "status": describe::slot_status(slot),
                "problem": slot.problem().map(saves::explain),
                "bytes": slot.size,
                "has_earlier_saves": slot.has_earlier_saves,
                "header": slot.header.as_ref().map(|it| describe::header(it, &args.access.limits())),
            })
        };
        show::json(&slots.iter().map(row).collect::<Vec<_>>())?;
    } else if slots.is_empty() {
        show::line(format_args!(
            "{} has no .sav files",
            safe(args.dir.display())
        ))?;
    } else {
        let mut rows = vec![show::headings(&[
            "slot", "status", "saved", ">played", "version", ">size", "earlier", "title",
        ])];
        rows.extend(slots.iter().map(row));
        let out = &mut terminal::stdout();
        show::table(out, &rows)?;
        if slots.iter().any(|it| it.has_earlier_saves) {
            writeln!(
                out,
                "\n`cargo savegame earlier FILE` lists a slot's earlier saves"
            )?;
        }
        out.flush()?;
    }
    for file in slot::absent_files(&args.dir)? {
        show::note(format_args!(
            "there is no {}, but its slot has other files, which {} lists",
            file.display(),
            earlier::list_command(&file)
        ));
    }
    let is_bad = |slot: &SlotInfo| Verdict::of(slot.problem()) == Verdict::Bad;
    Ok(Outcome::finding_if(slots.iter().any(is_bad)))
}

fn row(slot: &SlotInfo) -> Vec<Cell> {
    let style = Verdict::of(slot.problem()).style();
    let text = |of: fn(&Header) -> Option<String>| {
        cell(slot.header.as_ref().and_then(of).unwrap_or_default())
    };
    vec![
        cell(&slot.name),
        cell(describe::slot_status(slot)).style(style),
        text(|it| it.metadata().time.map(describe::time)),
        text(|it| Some(describe::play_time(it.metadata().play_time))).right(),
        text(describe::version),
        cell(show::bytes(slot.size)).right(),
        cell(if slot.has_earlier_saves { "yes" } else { "" }),
        text(|it| Some(it.metadata().title.clone())),
    ]
}
