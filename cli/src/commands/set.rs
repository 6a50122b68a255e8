use super::Outcome;
use crate::saves::{self, Access, earlier, show, slot};
use crate::terminal::safe;
use anyhow::{Result, anyhow};
use savegame::value::Value;
use std::path::PathBuf;

const MAX_CHANGES_SHOWN: usize = 20;

/// Change one value of a save, and keep the previous file beside it
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Such as `bag[0].count`. The index past a list's end, or a new key, adds an item
    path: String,
    /// JSON. A string or a variant's name needs no quotes
    #[arg(required_unless_present = "remove", allow_negative_numbers = true)]
    value: Option<String>,
    /// Take the item out of its list, set or map instead
    #[arg(long, conflicts_with = "value")]
    remove: bool,
    /// The section to change [default: the main or the only one]
    #[arg(short, long, value_name = "NAME")]
    section: Option<String>,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    let file = args.access.read(&args.file)?;
    let mut document = args.access.open_bytes(&args.file, &file)?;
    let options = args
        .access
        .save_options(document.header().and_then(|it| it.protection()))?;
    let (name, section) = saves::choose_section(&document, args.section.as_deref())?;
    let (name, old) = (
        name.to_owned(),
        args.access.value(&args.file, name, section)?,
    );

    let mut new = old.clone();
    let edited = saves::while_showing("editing", &args.file, || match &args.value {
        Some(text) => set(&mut new, &args.path, text),
        None => new.remove(&args.path),
    });
    edited.map_err(|error| anyhow!(saves::explain(&error)))?;
    if new.payload() == old.payload() {
        show::line("the save already has that value")?;
        return Ok(Outcome::Fine);
    }
    document.insert_section(&name, new.clone().into());
    let (kept, written) = saves::while_showing("writing", &args.file, || {
        let written = document.to_bytes_with(&options)?;
        anyhow::Ok((saves::replace(&args.file, Some(&file), &written)?, written))
    })?;
    for change in old.root().diff(new.root()).take(MAX_CHANGES_SHOWN) {
        show::line(change)?;
    }
    if let Some(kept) = kept {
        show::line(format_args!(
            "the previous file is {}",
            safe(kept.display())
        ))?;
    }
    if let Some(own) = slot::own_file_beside(&args.file)
        && let Some(code) = earlier::code(&written)
    {
        let command = earlier::put_back_command(&own, &code, slot::is_refused(&args.file));
        show::line(format_args!("to make this the slot's save: {command}"))?;
    }
    Ok(Outcome::Fine)
}

/// A shell takes quotes off, so what does not fit as JSON gets a second try as a string.
fn set(value: &mut Value, path: &str, text: &str) -> savegame::Result<()> {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    value.set_json(path, text).or_else(|error| {
        if text.trim_start().starts_with(['"', '{', '[']) {
            return Err(error);
        }
        let as_string = value.set_json(path, &serde_json::Value::from(text).to_string());
        as_string.map_err(|second| if is_json { error } else { second })
    })
}
