//! A player's device: a folder, and a game that is launched anew for each request.

use crate::manager::rig::{loaded_score, result_of, seconds, warnings};
use crate::support::{Folder, Game, game};
use savegame::backend::FileBackend;
use savegame::manager::{Event, Manager, ManualClock, Output, ProfileList, Ticket};
use savegame::testing::{FaultyBackend, rebuild_checksums};
use savegame::{Result, Store};
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

pub const INDEX: &str = "profiles/index.sav";
pub const INDEX_BACKUP: &str = "profiles/index.sav.bak";

pub struct Device {
    pub folder: Folder,
    pub faults: FaultyBackend,
    pub clock: ManualClock,
}

impl Device {
    pub fn new() -> Self {
        let folder = Folder::new();
        Self {
            faults: FaultyBackend::new(FileBackend::open(folder.root()).unwrap()),
            clock: ManualClock::new(UNIX_EPOCH + seconds(1_800_000_000)),
            folder,
        }
    }

    /// A device with these profiles, each with a save of that score.
    pub fn with(players: &[(&str, u32)]) -> Self {
        let device = Self::new();
        for &(name, score) in players {
            device.ask(|it| it.create_profile(name));
            device.save(name, score);
        }
        device
    }

    /// A second device that has all of this one's files.
    pub fn twin(&self) -> Self {
        let twin = Self::new();
        self.send(&twin, &files_under(self.folder.root()));
        twin
    }

    pub fn launch(&self) -> Manager {
        Manager::polled(Store::new(self.faults.clone())).with_clock(self.clock.clone())
    }

    pub fn result(&self, ask: impl FnOnce(&mut Manager) -> Result<Ticket>) -> Event {
        result(&mut self.launch(), ask)
    }

    /// The profiles after a request, and its warnings.
    #[track_caller]
    pub fn ask(&self, ask: impl FnOnce(&mut Manager) -> Result<Ticket>) -> (ProfileList, String) {
        listed(self.result(ask))
    }

    #[track_caller]
    pub fn names(&self) -> Vec<String> {
        self.ask(Manager::list_profiles).0.names
    }

    /// Expects a listing with this warning, which repairs the files so that the next has none.
    #[track_caller]
    pub fn recovers(&self, names: &[&str], warning: &str) -> ProfileList {
        let (list, warnings) = self.ask(Manager::list_profiles);
        assert_eq!(list.names, names);
        assert!(warnings.contains(warning), "{warnings:?}");
        assert_eq!(self.ask(Manager::list_profiles), (list.clone(), "".into()));
        list
    }

    #[track_caller]
    pub fn choose(&self, name: &str) -> Manager {
        let mut saves = self.launch();
        listed(result(&mut saves, |it| it.choose_profile(Some(name))));
        assert_eq!(saves.profile(), Some(name));
        saves
    }

    #[track_caller]
    pub fn save(&self, name: &str, score: u32) {
        let saved = result(&mut self.choose(name), |it| it.save("a", &game(score)));
        assert!(matches!(saved, Event::Finished(..)), "{saved:?}");
    }

    #[track_caller]
    pub fn score(&self, name: &str) -> u32 {
        loaded_score(&result(&mut self.choose(name), |it| it.load::<Game>("a")))
    }

    /// What a sync client copies.
    pub fn synced_files(&self) -> Vec<String> {
        let mut files = files_under(self.folder.root());
        files.retain(|file| file.ends_with(".sav"));
        files
    }

    /// The card of the profile whose folder has a save of this score.
    pub fn card_of(&self, score: u32) -> String {
        let holds = |file: &String| {
            let loaded = savegame::from_bytes::<Game>(&self.folder.read(file));
            loaded.is_ok_and(|it| it.value.score == score)
        };
        let save = self.synced_files().into_iter().find(holds).unwrap();
        save.replace("/a.sav", ".sav")
    }

    pub fn send(&self, to: &Self, files: &[impl AsRef<str>]) {
        for file in files.iter().map(AsRef::as_ref) {
            fs::create_dir_all(to.folder.path(file).parent().unwrap()).unwrap();
            to.folder.write(file, &self.folder.read(file));
        }
    }

    pub fn sync(&self, to: &Self) {
        self.send(to, &self.synced_files());
    }

    pub fn remove(&self, files: &[&str]) {
        for file in files {
            fs::remove_file(self.folder.path(file)).unwrap();
        }
    }

    /// Raises a file's format version, and gives its new bytes.
    pub fn make_too_new(&self, file: &str) -> Vec<u8> {
        self.folder.edit(file, |bytes| {
            bytes[8] = 99;
            rebuild_checksums(bytes);
        })
    }
}

pub fn result(saves: &mut Manager, ask: impl FnOnce(&mut Manager) -> Result<Ticket>) -> Event {
    let ticket = ask(saves).unwrap();
    result_of(&saves.poll(), ticket).clone()
}

#[track_caller]
pub fn listed(event: Event) -> (ProfileList, String) {
    match event {
        Event::Finished(receipt, Output::Profiles(list)) => (list, warnings(&receipt).join("\n")),
        other => panic!("{other:?}"),
    }
}

/// Every file in or below `folder` but the locks, with `/` between the parts of its path.
pub fn files_under(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(|it| it.unwrap()) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let below = files_under(&entry.path());
            files.extend(below.iter().map(|file| format!("{name}/{file}")));
        } else if !name.starts_with('.') {
            files.push(name);
        }
    }
    files.sort();
    files
}
