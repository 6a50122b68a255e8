use super::Outcome;
use crate::saves::{self, Access, show};
use crate::terminal::safe;
use anyhow::{Context, Result, anyhow};
use savegame::protection::ProtectionMode;
use savegame::{Document, Header};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Make a save from the JSON that `export` prints
#[derive(clap::Args)]
pub struct Args {
    /// The JSON file, or `-` for standard input
    json: PathBuf,
    /// The save to write. A file that is there is kept beside it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How to protect the save [default: as the file that it replaces]
    #[arg(long, value_name = "MODE")]
    protect: Option<Protect>,
    #[command(flatten)]
    access: Access,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Protect {
    None,
    Signed,
    Encrypted,
}

pub fn run(args: Args) -> Result<Outcome> {
    let input = read(&args.json)?;
    let old = args
        .output
        .exists()
        .then(|| saves::read(&args.output))
        .transpose()?;
    let options = args.access.save_options(match args.protect {
        Some(Protect::None) => None,
        Some(Protect::Signed) => Some(ProtectionMode::Signed),
        Some(Protect::Encrypted) => Some(ProtectionMode::Encrypted),
        None => old
            .as_ref()
            .and_then(|old| Header::from_bytes(old).ok()?.protection()),
    })?;
    let new = saves::while_showing("importing", &args.json, || {
        let document = Document::from_json(&saves::decode_text(&input)?, &args.access.limits());
        let bytes = document.and_then(|mut document| {
            savegame::table::fold(&mut document);
            document.to_bytes_with(&options)
        });
        bytes.map_err(|error| anyhow!(saves::explain(&error)))
    });
    let new = new.with_context(|| args.json.display().to_string())?;
    let kept = saves::replace(&args.output, old.as_deref(), &new)?;
    let kept = kept.map(|kept| format!("; the previous file is {}", kept.display()));
    show::line(safe(format_args!(
        "wrote {}{}",
        args.output.display(),
        kept.unwrap_or_default()
    )))?;
    Ok(Outcome::Fine)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    if path != "-" {
        return saves::read(path);
    }
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    Ok(bytes)
}
