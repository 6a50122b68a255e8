use super::Outcome;
use crate::saves::{self, Access, Migrator, show};
use crate::terminal::safe;
use crate::workflow::project::Selection;
use anyhow::Result;
use savegame_desk::{files, tables};
use std::path::PathBuf;

/// Take a save through the game's steps to today's version, and keep the previous file beside it
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Write a new file, and leave this one as it is
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    crates: Selection,
}

pub fn run(args: Args) -> Result<Outcome> {
    let file = args.access.read(&args.file)?;
    let mut document = args.access.open_bytes(&args.file, &file)?;
    let protection = document.header().and_then(|it| it.protection());
    let options = args.access.save_options(protection)?;
    let project = args.crates.resolve()?;
    let notes = Migrator::new(&project)?.migrate(&args.file, &mut document)?;
    let kept = match (&args.output, &notes) {
        (Some(output), _) => {
            files::create(output, &document.to_bytes_with(&options)?).map(|()| None)?
        }
        (None, Some(_)) => {
            let new = tables::bytes_to_replace(&document, &args.file, &file, &options)?;
            saves::replace(&args.file, Some(&file), &new)?
        }
        (None, None) => None,
    };
    match notes {
        Some(notes) => notes.iter().try_for_each(show::line)?,
        None => show::line("the save is already of today's version")?,
    }
    if let Some(kept) = kept {
        show::line(format_args!(
            "the previous file is {}",
            safe(kept.display())
        ))?;
    }
    Ok(Outcome::Fine)
}
