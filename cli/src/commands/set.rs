use super::Outcome;
use crate::saves::{self, Access, earlier, show, slot};
use crate::terminal::safe;
use anyhow::{Result, bail, ensure};
use savegame::ErrorKind;
use savegame::value::Value;
use savegame_desk::{tables, tools};
use std::path::PathBuf;

const MAX_CHANGES_SHOWN: usize = 20;

/// Change one value of a save, and keep the previous file beside it
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Such as `bag[0].count` or `bag[*].count`. The index past a list's end, or a new key, adds an item
    path: String,
    /// JSON. A string or a variant's name needs no quotes
    #[arg(required_unless_present = "remove", allow_negative_numbers = true)]
    value: Option<String>,
    /// Take the item out of its list, set or map instead
    #[arg(long, conflicts_with = "value")]
    remove: bool,
    /// The section to change, where `*` is any text [default: the main or the only one]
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
    let sections = saves::choose_sections(&document, args.section.as_deref())?;
    let (mut edits, mut misses) = (Vec::new(), Vec::new());
    for &(name, section) in &sections {
        ensure!(
            !tables::is_table(section),
            "section {name:?} is a table; choose one of its entries with --section"
        );
        let old = args.access.value(&args.file, name, section)?;
        match saves::while_showing("editing", &args.file, || args.edited(&old)) {
            Ok(new) if new.payload() == old.payload() => {}
            Ok(new) => edits.push((name.to_owned(), old, new)),
            Err(error) if error.kind() == ErrorKind::Missing => misses.push(error),
            Err(error) => bail!(saves::explain(&error)),
        }
    }
    if misses.len() == sections.len() {
        bail!(saves::explain(&misses[0]));
    } else if edits.is_empty() {
        show::line("the save already has that value")?;
        return Ok(Outcome::Fine);
    }
    let has_many = sections.len() > 1;
    for (name, _, new) in &edits {
        document.insert_section(name, new.clone().into());
    }
    let (kept, written) = saves::while_showing("writing", &args.file, || {
        let written = tables::bytes_to_replace(&document, &args.file, &file, &options)?;
        anyhow::Ok((saves::replace(&args.file, Some(&file), &written)?, written))
    })?;
    let mut changes = (edits.iter())
        .flat_map(|(name, old, new)| old.root().diff(new.root()).map(move |it| (name, it)));
    for (name, change) in changes.by_ref().take(MAX_CHANGES_SHOWN) {
        match has_many {
            true => show::line(format_args!("{}: {change}", safe(name)))?,
            false => show::line(change)?,
        }
    }
    if let more @ 1.. = changes.count() {
        show::line(format_args!("and {more} more"))?;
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

impl Args {
    fn edited(&self, old: &Value) -> savegame::Result<Value> {
        if tools::is_pattern(&self.path) {
            let places = tools::matches(old.root(), &self.path)?;
            return match &self.value {
                Some(text) => as_json(text, |json| tools::set_each(old, &places, json)),
                None => tools::remove_each(old, &places),
            };
        }
        let mut new = old.clone();
        match &self.value {
            Some(text) => as_json(text, |json| new.set_json(&self.path, json))?,
            None => new.remove(&self.path)?,
        }
        Ok(new)
    }
}

/// A shell takes quotes off, so what does not fit as JSON gets a second try as a string.
fn as_json<T>(text: &str, mut set: impl FnMut(&str) -> savegame::Result<T>) -> savegame::Result<T> {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    set(text).or_else(|error| {
        if text.trim_start().starts_with(['"', '{', '[']) {
            return Err(error);
        }
        let as_string = set(&serde_json::Value::from(text).to_string());
        as_string.map_err(|second| if is_json { error } else { second })
    })
}
