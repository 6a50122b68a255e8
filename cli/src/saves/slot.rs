//! From the path of a file to its slot, and the names of a slot's files.

use anyhow::{Context, Result, ensure};
use savegame::__private::names::slot_of;
use savegame::{EarlierSave, SaveOptions, Store};
use savegame_desk::files::owner;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use savegame_desk::files::{is_refused, own_file_beside};

/// A slot in a folder. Its own file need not exist.
pub struct Slot {
    pub name: String,
    /// Its own file, which ends in `.sav`.
    pub path: PathBuf,
    file_name: String,
}

impl Slot {
    /// The slot that has this file, as its own or as an earlier save.
    pub fn of(path: &Path) -> Result<Self> {
        let given = file_name(path).unwrap_or_default();
        let file_name = owner(given).unwrap_or(given);
        let name = slot_of(file_name).with_context(|| {
            format!(
                "{} is not a slot's file; give a path that ends in .sav, even if that file is gone",
                path.display()
            )
        })?;
        let slot = Self {
            name,
            path: path.with_file_name(file_name),
            file_name: file_name.to_owned(),
        };
        // Opening a store would create its folder.
        let folder = slot.folder();
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        Ok(slot)
    }

    fn folder(&self) -> &Path {
        let parent = self.path.parent().filter(|it| !it.as_os_str().is_empty());
        parent.unwrap_or(Path::new("."))
    }

    pub fn store(&self, options: SaveOptions) -> Result<Store> {
        Ok(Store::open(self.folder())?.with_options(options))
    }

    pub fn path_of(&self, save: &EarlierSave) -> PathBuf {
        self.path.with_file_name(&save.key)
    }

    /// The store's listing, checked to be of this very file. Two file names can spell one slot.
    pub fn earlier_saves(&mut self, options: SaveOptions) -> Result<Vec<EarlierSave>> {
        let saves = self.store(options)?.earlier_saves(&self.name)?;
        let files = file_names(self.folder())?;
        let has_others = files.iter().any(|it| owner(it) == Some(&self.file_name));
        let exists = has_others || files.contains(&self.file_name);
        let found = saves.first().and_then(|it| owner(&it.key));
        ensure!(
            exists || found.is_some(),
            "there is no {}, and no earlier save of it; `cargo savegame list {}` shows the slots",
            self.path.display(),
            super::show::argument(self.folder()),
        );
        ensure!(
            !exists || found.map_or(!has_others, |it| it == self.file_name),
            "a game does not take {} for the slot {:?}, because it spells that name otherwise or \
             another slot has it; give the file and those that start with its name a new name",
            self.path.display(),
            self.name
        );
        // The name may have been typed as the game shows it, and be escaped on disk.
        if let Some(found) = found {
            self.path.set_file_name(found);
            self.file_name = found.to_owned();
        }
        Ok(saves)
    }
}

/// The `.sav` files that a folder lacks, although it has earlier saves of them.
pub fn absent_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = file_names(folder)?;
    let owners: BTreeSet<_> = files.iter().filter_map(|it| owner(it)).collect();
    let absent = owners.into_iter().filter(|it| !files.contains(*it));
    Ok(absent.map(|it| folder.join(it)).collect())
}

fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

fn file_names(folder: &Path) -> Result<BTreeSet<String>> {
    let entries = folder.read_dir();
    let entries = entries.with_context(|| format!("cannot list {}", folder.display()))?;
    let names = entries.filter_map(|it| it.ok()?.file_name().into_string().ok());
    Ok(names.collect())
}
