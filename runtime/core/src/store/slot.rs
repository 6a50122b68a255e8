//! The files of one slot.
//!
//! A slot is never found by just reading its file: Windows and macOS would answer for `slot.sav`
//! with `Slot.sav`.

use super::file_names::FileNames;
use super::inspect::FileRole;
use super::kept::KeptLabel;
use super::refused::REFUSAL_FLAG;
use super::{AsyncStore, KeptReason, names};
use crate::pack::Pack;
use crate::{Error, ErrorKind, Header, Result};
use std::sync::Arc;

const BACKUP: &str = "bak";
pub(super) const KEPT: &str = "kept";
pub(super) const DAMAGED: &str = "damaged";

/// The keys of a slot, which need not exist.
pub(super) struct Slot {
    pub(super) name: String,
    pub(super) main: String,
    pub(super) is_listed: bool,
    /// In order of their roles.
    pub(super) others: Vec<OtherFile>,
    /// Whether a file has been kept since the listing, so that the bound may be passed.
    pub(super) has_grown: bool,
    /// The packs of the files that have gone since the listing.
    pub(super) dropped: Vec<Pack>,
    /// The slot and the file name of each refused state, which a load of any slot may report.
    pub(super) refused_in_folder: Arc<[(String, String)]>,
    pub(super) has_refusal_flag: bool,
}

/// A file beside the slot's own.
pub(super) struct OtherFile {
    /// What its key adds to that of the slot's own file.
    pub(super) suffix: String,
    pub(super) role: FileRole,
    label: Option<KeptLabel>,
}

impl AsyncStore {
    /// Finds a slot to write to. Fails if it is new and cannot have that name.
    pub(super) async fn claim(&self, name: &str) -> Result<Slot> {
        Slot::among(&*self.file_names().await?, &self.folder, name)
    }

    /// Finds a slot to read from. One that cannot have that name is missing.
    pub(super) async fn find(&self, name: &str) -> Result<Slot> {
        Slot::among(&*self.file_names().await?, &self.folder, name).map_err(|_| missing())
    }

    /// Finds the key of a slot's own file, without a listing where the backend allows.
    pub(super) async fn find_main(&self, name: &str) -> Result<String> {
        match self.usual_main(name).await {
            Some(main) => Ok(main),
            None => Ok(self.find(name).await?.main),
        }
    }

    /// The usual key of a slot's own file, if the backend vouches for it.
    pub(super) async fn usual_main(&self, name: &str) -> Option<String> {
        let main = format!("{}{}", self.folder, names::file_name(name).ok()?);
        self.backend.has_exactly(&main).await.ok()?.then_some(main)
    }
}

impl Slot {
    pub(super) fn among(files: &FileNames, folder: &str, name: &str) -> Result<Self> {
        let listed = match names::file_name(name) {
            Ok(usual) if files.has(&usual) => Some(usual),
            _ => files.slots().get(name).cloned(),
        };
        let is_listed = listed.is_some();
        let file = listed.map_or_else(|| new_file_name(files, name), Ok)?;
        let suffixes = files.starting_with(&file);
        let mut others: Vec<_> = suffixes.filter_map(OtherFile::of).collect();
        others.sort_by_cached_key(|it| (it.role, it.label.map(|it| it.number), it.suffix.clone()));
        Ok(Self {
            name: name.to_owned(),
            main: format!("{folder}{file}"),
            is_listed,
            others,
            has_grown: false,
            dropped: Vec::new(),
            refused_in_folder: Arc::clone(&files.refused),
            has_refusal_flag: files.has(REFUSAL_FLAG),
        })
    }

    pub(super) fn has_backup(&self) -> bool {
        self.others.iter().any(|it| it.role == FileRole::Backup)
    }

    pub(super) fn backup(&self) -> String {
        backup_of(&self.main)
    }

    pub(super) fn with_suffix(&self, suffix: &str) -> String {
        format!("{}{suffix}", self.main)
    }

    /// The suffix and the label of each kept file that this store's rules named.
    pub(super) fn labelled(&self) -> impl Iterator<Item = (&str, KeptLabel)> {
        (self.others.iter()).filter_map(|it| Some((it.suffix.as_str(), it.label?)))
    }

    pub(super) fn keeps(&self, file: &Header) -> bool {
        self.labelled().any(|(_, label)| label.names(file))
    }

    /// Notes a file that was written since the listing.
    pub(super) fn add(&mut self, suffix: &str) {
        self.others.extend(OtherFile::of(suffix));
    }
}

impl OtherFile {
    /// A label has no dot, so the files of the slot `a.sav.b` never pass for those of `a`.
    fn of(suffix: &str) -> Option<Self> {
        let parts = suffix.strip_prefix('.')?;
        let (role, label) = match parts.split_once('.') {
            None if parts == BACKUP => (FileRole::Backup, None),
            Some((label, KEPT)) => (FileRole::Kept, KeptLabel::parse(label)),
            Some((_, DAMAGED)) => (FileRole::Damaged, None),
            _ => return None,
        };
        Some(Self {
            suffix: suffix.to_owned(),
            role,
            label,
        })
    }

    pub(super) fn reason(&self) -> KeptReason {
        match self.role {
            FileRole::Backup => KeptReason::Backup,
            FileRole::Damaged => KeptReason::Damaged,
            _ => self.label.map_or(KeptReason::Unknown, |it| it.reason),
        }
    }
}

/// The slot and the name of each of a folder's files that holds a refused state.
pub(super) fn refused_files(files: &[String]) -> Vec<(String, String)> {
    let refused = |file: &String| {
        let main = main_of(file).filter(|_| file.ends_with(KEPT))?;
        OtherFile::of(&file[main.len()..]).filter(|it| it.reason() == KeptReason::Refused)?;
        Some((names::slot_of(main)?, file.clone()))
    };
    let mut refused: Vec<_> = files.iter().filter_map(refused).collect();
    refused.sort_unstable();
    refused
}

/// The name of the slot's own file, if `file` is one of those beside it.
pub fn main_of(file: &str) -> Option<&str> {
    match file.rsplit_once('.')? {
        (main, BACKUP) => Some(main),
        (stem, KEPT | DAMAGED) => Some(stem.rsplit_once('.')?.0),
        _ => None,
    }
}

pub(super) fn backup_of(main: &str) -> String {
    format!("{main}.{BACKUP}")
}

fn new_file_name(files: &FileNames, name: &str) -> Result<String> {
    let folded = names::fold(name);
    let mut slots = files.slots().keys();
    if let Some(twin) = slots.find(|slot| names::fold(slot) == folded) {
        let message = format!(
            "the slot {twin:?} exists, and differs only by case or Unicode form, \
            which some systems cannot tell apart"
        );
        return Err(Error::new(ErrorKind::NameTaken, message).with_hint("use that name or another"));
    }
    names::file_name(name)
}

pub(super) fn missing() -> Error {
    Error::new(ErrorKind::Missing, "there is no such save")
}

/// Whether the backup stands in for a file with this problem. A slot's file that is no save at
/// all counts: where there is a backup, it once was one.
pub(super) fn is_damage(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotASave)
}

/// Runs one public operation, and names the slot in its error.
pub(super) async fn on<T>(slot: &str, operation: impl Future<Output = Result<T>>) -> Result<T> {
    operation.await.map_err(|error| error.in_slot(slot))
}
