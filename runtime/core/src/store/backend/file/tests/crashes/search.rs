//! The search for a fault after which a promise is broken.

use super::laps::with_lap;
use crate::inspect::FileRole;
use crate::store::backend::file::tests::sim::{Fault, Quirks, SimDisk};
use crate::store::backend::file::tests::{Game, files_on, store_on};
use crate::{ErrorKind, LoadOptions, Replace, Result, Store};

/// The scores that the slots `a` and `b` of a user load, where they exist.
type Scores = [Option<u32>; 2];

pub struct Scenario {
    pub setup: fn(&SimDisk),
    pub run: fn(&Store) -> Result<()>,
    /// What may be found after a failure. Only the last may be found after success.
    pub outcomes: &'static [Scores],
    /// Picks the files of the setup whose bytes have to stay in some file, whatever happens.
    pub keeps: fn(&SimDisk) -> Vec<Vec<u8>>,
    /// One more check of each disk, which is told whether the operation succeeded.
    pub also: fn(&SimDisk, bool) -> Result<(), String>,
}

const USER: &str = "ann";

pub fn user_store(disk: &SimDisk) -> Store {
    store_on(disk).for_user(USER).unwrap()
}

pub fn main_file(disk: &SimDisk) -> Vec<Vec<u8>> {
    files_of(disk, "a", Some(FileRole::Main))
}

pub fn every_file(disk: &SimDisk) -> Vec<Vec<u8>> {
    files_of(disk, "a", None)
}

pub fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| otherwise.to_owned())
}

impl Scenario {
    pub fn holds(&self) {
        self.search(Quirks::default()).unwrap();
    }

    /// Looks for a fault after which a promise is broken.
    pub fn search(&self, quirks: Quirks) -> Result<(), String> {
        let start = SimDisk::default();
        (self.setup)(&start);
        let kept = (self.keeps)(&mended(&start));
        start.state().quirks = quirks;

        let calls = self.trial(&start, None, &kept)?;
        assert!(calls > 5, "the operation hardly touched the disk");
        for at in 0..calls {
            for fault in [Fault::Stop, Fault::Io, Fault::Full] {
                let trial = self.trial(&start, Some((at, fault)), &kept);
                trial.map_err(|found| format!("{fault:?} at call {at}: {found}"))?;
            }
        }
        Ok(())
    }

    /// Runs the operation on a copy of the disk.
    pub fn run_on(&self, start: &SimDisk, fault: Option<(usize, Fault)>) -> (SimDisk, Result<()>) {
        let disk = start.after_restart();
        disk.state().fault = fault;
        let result = files_on(&disk).and_then(|it| (self.run)(&Store::new(it).for_user(USER)?));
        (disk, result)
    }

    /// Runs the operation once, and gives the number of its calls.
    fn trial(
        &self,
        start: &SimDisk,
        fault: Option<(usize, Fault)>,
        kept: &[Vec<u8>],
    ) -> Result<usize, String> {
        let (disk, result) = self.run_on(start, fault);
        let expected_error = fault.map(|(_, fault)| match fault {
            Fault::Full => ErrorKind::StorageFull,
            Fault::Stop | Fault::Io => ErrorKind::Io,
        });
        if let Err(error) = &result
            && Some(error.kind()) != expected_error
        {
            return Err(format!("it failed with {error:?}"));
        }
        let restarted = self.check(&disk, result.is_ok(), kept);
        restarted.map_err(|found| format!("after a restart, {found}"))?;
        for survivor in disk.after_power_cut() {
            let checked = self.check(&survivor, result.is_ok(), kept);
            checked.map_err(|found| format!("after a power cut, {found}"))?;
        }
        let calls = disk.state().calls.len();
        Ok(calls)
    }

    fn check(&self, disk: &SimDisk, has_succeeded: bool, kept: &[Vec<u8>]) -> Result<(), String> {
        let disk = &mended(disk);
        let outcomes = match has_succeeded {
            true => &self.outcomes[self.outcomes.len() - 1..],
            false => self.outcomes,
        };
        let scores = [score(disk, "a")?, score(disk, "b")?];
        if !outcomes.contains(&scores) {
            return Err(format!("the slots load as {scores:?}"));
        }
        let files = [files_of(disk, "a", None), files_of(disk, "b", None)].concat();
        if let Some(gone) = kept.iter().position(|it| !files.contains(it)) {
            return Err(format!("earlier file {gone} is gone"));
        }
        (self.also)(disk, has_succeeded)?;
        check_next_save(disk)
    }
}

/// A copy on which every file can be read, since a file is kept in the hope that its fault passes.
fn mended(disk: &SimDisk) -> SimDisk {
    let disk = disk.after_restart();
    disk.state().mend();
    disk
}

/// Life goes on: the next save works, is durable, and clears away temporary files.
fn check_next_save(disk: &SimDisk) -> Result<(), String> {
    user_store(disk)
        .write("a", &with_lap(9), Replace::Compatible)
        .map_err(|error| error.to_string())?;
    let names = disk.state().file_names();
    if names.iter().any(|name| name.ends_with(".tmp")) {
        return Err(format!("the next save leaves {names:?}"));
    }
    for survivor in disk.after_power_cut() {
        if score(&survivor, "a") != Ok(Some(9)) {
            return Err("a power cut loses the next save".to_owned());
        }
    }
    Ok(())
}

fn score(disk: &SimDisk, slot: &str) -> Result<Option<u32>, String> {
    match user_store(disk).load_with::<Game>(slot, &LoadOptions::new().read_only()) {
        Ok(loaded) => Ok(Some(loaded.value.score)),
        Err(error) if error.kind() == ErrorKind::Missing => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}

pub fn files_of(disk: &SimDisk, slot: &str, role: Option<FileRole>) -> Vec<Vec<u8>> {
    let store = user_store(disk);
    let files = store.diagnose(slot).unwrap_or_default();
    let files = files
        .iter()
        .filter(|file| role.is_none_or(|role| file.role == role));
    files.map(|file| store.salvage(file).unwrap()).collect()
}
