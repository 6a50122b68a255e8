use super::Outcome;
use crate::saves::{self, Access, describe, show};
use anyhow::{Result, anyhow};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// Print all of a save as JSON, which `import` reads back without loss
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Accepted as for other commands: the output is always JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    let document = args.access.open(&args.file)?;
    anyhow::ensure!(
        !document
            .sections()
            .any(|it| savegame_desk::tables::is_folded(it.1)),
        "the JSON would lack the save's tables"
    );
    let json = saves::while_showing("decoding", &args.file, || document.to_json());
    let json =
        json.map_err(|error| anyhow!("{}: {}", args.file.display(), saves::explain(&error)))?;
    match io::stdout().is_terminal() {
        true => show::line(json)?,
        false => saves::while_showing("exporting", &args.file, || show::line(json))?,
    }
    if let Some(mode) = document.header().and_then(|header| header.protection()) {
        let mode = describe::protection(Some(mode));
        show::note(format_args!(
            "the save is {mode}; to import it as a new file, add `--protect {mode}`"
        ));
    }
    Ok(Outcome::Fine)
}
