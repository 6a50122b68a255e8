use super::Outcome;
use crate::saves::earlier::{self, Earlier};
use crate::saves::slot::Slot;
use crate::saves::versions::Build;
use crate::saves::{self, Access, describe, show};
use crate::terminal::safe;
use anyhow::{Context, Result, anyhow, bail, ensure};
use savegame::{EarlierSave, ErrorKind, Header, Store};
use std::fs;
use std::path::PathBuf;

/// Make an earlier save its slot's save again, and keep the one that it replaces
#[derive(clap::Args)]
pub struct Args {
    /// The slot's .sav file, which need not exist
    file: PathBuf,
    /// The save's code, as `earlier` lists it
    code: String,
    /// Allow a state that the game refused, once `set` has repaired it or a build accepts it
    #[arg(long)]
    refused: bool,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (schema, mut slot) = (args.build.schema()?, Slot::of(&args.file)?);
    let saves = saves::while_showing("checking", &args.file, || {
        Earlier::all(&mut slot, &args.access, schema.as_ref())
    })?;
    let save = choose(&args, &slot, &saves)?;
    let bytes = saves::read(&save.path)?;
    ensure!(earlier::code(&bytes) == save.code, changed(&slot));
    let header = Header::from_bytes(&bytes)?;

    let replaced = fs::read(&slot.path).ok();
    let options = args
        .access
        .options_to_put_back(&bytes, replaced.as_deref())?;
    let store = slot.store(options)?;
    // `choose` has checked the save, and the store's own listing passes no refused state.
    let chosen = save.listed.clone().assume_loads();
    saves::while_showing("writing", &slot.path, || put_back(&store, &slot, &chosen))?;

    let metadata = header.metadata();
    let time = metadata
        .time
        .map(|it| format!("saved {}, ", describe::time(it)));
    show::line(safe(format_args!(
        "{} is now the save from {} ({}played {})",
        slot.path.display(),
        save.listed.key,
        time.unwrap_or_default(),
        describe::play_time(metadata.play_time)
    )))?;
    if replaced.is_some() {
        let command = earlier::list_command(&slot.path);
        show::line(format_args!(
            "the file that it replaced is kept; {command} lists it"
        ))?;
    }
    // The store changes the header only to rank the save first.
    if fs::read(&slot.path).is_ok_and(|now| now == bytes) {
        let why = match (header.protection(), args.access.keys()?) {
            (Some(_), None) => "without a key, its signature was not checked",
            (None, Some(_)) => "it has no signature, which the game may require",
            _ => return Ok(Outcome::Fine),
        };
        show::note(format_args!(
            "{why}; it went back unchanged, so Continue may pick another slot"
        ));
    }
    Ok(Outcome::Fine)
}

fn choose<'a>(args: &Args, slot: &Slot, saves: &'a [Earlier]) -> Result<&'a Earlier> {
    let is_named = |it: &&Earlier| it.code == Some(args.code.to_ascii_lowercase());
    // Copies share a code, and one of them may be damaged after its header.
    let save = saves
        .iter()
        .filter(is_named)
        .min_by_key(|it| it.problem.is_some());
    let save = save.with_context(|| {
        format!(
            "no earlier save of {} has the code {:?}, as when it was edited or the game has saved \
             since; take a code from {}",
            slot.path.display(),
            args.code,
            earlier::list_command(&slot.path)
        )
    })?;
    let file = save.path.display();
    if let Some(problem) = &save.problem {
        bail!("{file} cannot be put back: {}", safe(&problem.message));
    }
    ensure!(
        args.refused || !save.is_refused(),
        "{file} is a state that the game refused, and only the game can tell whether it loads \
         now; repair it with `cargo savegame set {} PATH VALUE`, and then add --refused",
        show::argument(&save.path)
    );
    Ok(save)
}

fn put_back(store: &Store, slot: &Slot, save: &EarlierSave) -> Result<()> {
    match store.put_back(save) {
        Ok(_) => Ok(()),
        Err(error) if error.kind() == ErrorKind::Conflict => bail!(changed(slot)),
        Err(error) => Err(anyhow!(saves::explain(&error))),
    }
}

fn changed(slot: &Slot) -> String {
    format!(
        "the earlier saves of {} changed meanwhile; close the game and try again",
        slot.path.display()
    )
}
