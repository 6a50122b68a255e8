//! A slot's earlier saves, with all that can be checked of them without the game's types.

use super::slot::{self, Slot};
use super::{Access, describe, explain, read, show, versions};
use anyhow::Result;
use savegame::inspect::{self, Region};
use savegame::{EarlierSave, ErrorKind, Header, LoadOptions};
use savegame_codegen::schema::model::Schema;
use std::path::{Path, PathBuf};

pub struct Earlier {
    pub listed: EarlierSave,
    pub path: PathBuf,
    /// Read from the same bytes as `code`, since the game may have saved after the listing.
    pub header: Option<Header>,
    pub code: Option<String>,
    pub problem: Option<Problem>,
}

/// Why a save cannot be put back.
pub struct Problem {
    pub status: &'static str,
    pub message: String,
}

impl Problem {
    pub fn new(status: &'static str, message: String) -> Self {
        Self { status, message }
    }
}

impl Earlier {
    /// Newest first.
    pub fn all(slot: &mut Slot, access: &Access, schema: Option<&Schema>) -> Result<Vec<Self>> {
        let saves = slot.earlier_saves(access.store_options()?)?;
        let check = |listed| Self::check(slot.path_of(&listed), listed, access, schema);
        saves.into_iter().map(check).collect()
    }

    fn check(
        path: PathBuf,
        listed: EarlierSave,
        access: &Access,
        schema: Option<&Schema>,
    ) -> Result<Self> {
        let (header, code, mut problem) = match read(&path) {
            Ok(bytes) => {
                let diagnosis = access.diagnose_signed_or_not(&path, &bytes)?;
                let problem = diagnosis.problem.map(|error| {
                    let status = match error.kind() {
                        ErrorKind::Limit => "over a limit",
                        kind => describe::status(kind),
                    };
                    Problem::new(status, explain(&error))
                });
                (diagnosis.header, code(&bytes), problem)
            }
            Err(error) => {
                let problem = Problem::new("unreadable", error.to_string());
                (listed.header.clone(), None, Some(problem))
            }
        };
        if let (None, Some(schema), Some(header)) = (&problem, schema, &header) {
            problem = versions::refusal(schema, header)?;
        }
        Ok(Self {
            listed,
            path,
            header,
            code,
            problem,
        })
    }

    /// Whether the game could not load it when it was made. It may have been repaired since.
    pub fn is_refused(&self) -> bool {
        slot::is_refused(&self.path)
    }
}

/// Names a save by its contents: the checksum of its header, which holds all other checksums.
///
/// A file's name or place in the listing passes to another save when the game saves, and a save
/// shares its id with its migration.
pub fn code(bytes: &[u8]) -> Option<String> {
    let checksums = inspect::diagnose(bytes, &LoadOptions::new()).checksums;
    let header = checksums.iter().find(|it| it.region == Region::Header)?;
    header.is_sound().then(|| format!("{:08x}", header.stored))
}

pub fn list_command(file: &Path) -> String {
    format!("`cargo savegame earlier {}`", show::argument(file))
}

pub fn put_back_command(file: &Path, code: &str, is_refused: bool) -> String {
    let (file, flag) = (
        show::argument(file),
        if is_refused { " --refused" } else { "" },
    );
    format!("`cargo savegame put-back {file} {code}{flag}`")
}

/// What to add when a slot's own file does not open, if the slot has an earlier save that does.
pub fn hint(path: &Path, access: &Access) -> Option<String> {
    let mut slot = Slot::of(path).ok().filter(|it| it.path == path)?;
    let saves = Earlier::all(&mut slot, access, None).ok()?;
    let command = list_command(&slot.path);
    let has_one = saves.iter().any(|it| it.problem.is_none());
    has_one.then(|| format!("the slot has an earlier save, which {command} lists"))
}
