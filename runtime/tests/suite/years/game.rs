//! One launch of the game, written as the manual says. It shares no memory with any other.

use super::builds::{MOD, Mark, Pet, Value, with_build};
use super::folder::Folder;
use savegame::manager::{Clock, Event, Load, Manager, ManualClock, Output, Save};
use savegame::testing::FaultyBackend;
use savegame::{Document, LoadOptions, Replace, ReportEntry, Result, Store};
use std::time::{Duration, SystemTime};

pub const AUTOSAVE_SLOTS: usize = 2;
/// The longest and the most recent. That is fewer than the default, so rings reach it often.
pub const OTHER_PLAYTHROUGHS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Store,
    Manager,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Slot(&'static str),
    Quick,
    Auto,
    Exit,
}

pub struct Game {
    pub version: u32,
    pub has_mod: bool,
    pub backend: FaultyBackend,
    pub clock: ManualClock,
    saves: Saves,
}

enum Saves {
    /// With the mod, the game reads a document, changes it and writes it.
    Store(Store, Box<Document>),
    Manager(Box<Manager>),
}

pub struct Loaded {
    pub mark: Mark,
    pub slot: String,
    pub report: Vec<ReportEntry>,
}

impl Game {
    pub fn launch(api: Api, version: u32, has_mod: bool, folder: &Folder) -> Self {
        let backend = FaultyBackend::new(folder.clone());
        let clock = ManualClock::new(SystemTime::UNIX_EPOCH);
        let time = clock.clone();
        let store = Store::new(backend.clone()).with_clock(move || time.now());
        let saves = match api {
            Api::Store => Saves::Store(store, Box::default()),
            Api::Manager => {
                let mut manager = Manager::polled(store).with_clock(clock.clone());
                manager.options_mut().autosave_slots = AUTOSAVE_SLOTS as _;
                manager.options_mut().other_playthroughs = OTHER_PLAYTHROUGHS as _;
                Saves::Manager(Box::new(manager))
            }
        };
        Self {
            version,
            has_mod,
            backend,
            clock,
            saves,
        }
    }

    pub fn set_time(&self, micros: u64) {
        self.clock
            .set_now(SystemTime::UNIX_EPOCH + Duration::from_micros(micros));
    }

    pub fn new_game(&mut self) {
        match &mut self.saves {
            Saves::Store(store, document) => {
                store.new_game();
                **document = Document::new();
            }
            Saves::Manager(manager) => manager.new_game(),
        }
    }

    /// Whether its saves do not say where they came from, so that an overwrite is a new game.
    pub fn saves_plain_values(&self) -> bool {
        matches!(&self.saves, Saves::Store(_, document) if document.header().is_none())
    }

    pub fn manager(&mut self) -> &mut Manager {
        match &mut self.saves {
            Saves::Manager(manager) => manager,
            Saves::Store(..) => panic!("the game has no manager"),
        }
    }

    /// Loads a slot, or continues without one. Only a manager's load can be left unapplied.
    pub fn load(&mut self, slot: Option<&str>, is_applied: bool) -> Result<Option<Loaded>> {
        with_build!(self.version, T => self.load_as::<T>(slot, is_applied))
    }

    /// Gives the number of warnings.
    pub fn save(&mut self, place: Place, mark: Mark, replace: Replace) -> Result<usize> {
        with_build!(self.version, T => self.save_as(place, &T::of(mark), replace))
    }

    fn load_as<T: Value>(&mut self, slot: Option<&str>, applies: bool) -> Result<Option<Loaded>> {
        let (value, slot, report): (T, _, _) = match &mut self.saves {
            Saves::Store(store, document) if self.has_mod => {
                **document = Document::new();
                let slot = slot.unwrap();
                let mut read = store.read(slot)?;
                let migrated = read
                    .value
                    .upgrade::<T>(Document::MAIN, &LoadOptions::new())?;
                let report = [read.report.entries(), migrated.entries()].concat();
                let value = read.value.get(Document::MAIN)?.value;
                load_mod(&read.value);
                // A write-back that fails is no reason not to play.
                drop(store.write_back(slot, &read.value));
                **document = read.value;
                (value, slot.to_owned(), report)
            }
            Saves::Store(store, _) => {
                let loaded = store.load(slot.unwrap())?;
                (
                    loaded.value,
                    slot.unwrap().to_owned(),
                    loaded.report.entries().to_vec(),
                )
            }
            Saves::Manager(manager) => {
                let mut load = slot.map_or_else(Load::newest, Load::slot).main::<T>();
                if self.has_mod {
                    load = load.optional_section::<Pet>(MOD);
                }
                manager.read(load)?;
                let Output::Loaded(snapshot) = result(manager)?.0 else {
                    return Ok(None);
                };
                let value = if applies {
                    if self.has_mod {
                        load_mod(snapshot.document());
                    }
                    manager.build(&snapshot)?
                } else {
                    // A copy is looked at, because a `get` would count as applying the load.
                    savegame::from_bytes(&snapshot.document().to_bytes()?)?.value
                };
                let slot = snapshot.slot().unwrap().to_owned();
                (value, slot, snapshot.report().entries().to_vec())
            }
        };
        Ok(Some(Loaded {
            mark: value.mark(),
            slot,
            report,
        }))
    }

    fn save_as<T: Value>(&mut self, place: Place, value: &T, replace: Replace) -> Result<usize> {
        let fill = |document: &mut Document| {
            document.insert(Document::MAIN, value)?;
            match self.has_mod {
                true => document.insert(MOD, &Pet { age: 1 }),
                false => Ok(()),
            }
        };
        match (&mut self.saves, place) {
            (Saves::Store(store, document), Place::Slot(slot)) if self.has_mod => {
                fill(document)?;
                store.write(slot, document, replace).map(|_| 0)
            }
            (Saves::Store(store, _), Place::Slot(slot)) => match replace {
                Replace::Anything => store.overwrite(slot, value).map(|()| 0),
                _ => store.save(slot, value).map(|()| 0),
            },
            (Saves::Store(..), _) => panic!("a store has no rings"),
            (Saves::Manager(manager), _) => {
                let mut document = manager.new_document();
                fill(&mut document)?;
                let save = match place {
                    Place::Slot(slot) => Save::to(slot, document),
                    Place::Quick => Save::quick(document),
                    Place::Auto | Place::Exit => Save::auto(document),
                };
                let save = save.replacing(replace);
                if place == Place::Exit {
                    manager.write_on_exit(save, Duration::from_secs(120))?;
                } else {
                    manager.write(save)?;
                }
                Ok(result(manager)?.1)
            }
        }
    }
}

fn load_mod(document: &Document) {
    if document.section(MOD).is_some() {
        assert_eq!(document.get::<Pet>(MOD).unwrap().value.age, 1);
    }
}

/// The output of the one request, and the number of its warnings.
fn result(manager: &mut Manager) -> Result<(Output, usize)> {
    match manager
        .poll()
        .into_iter()
        .rfind(|it| it.receipt().is_some())
    {
        Some(Event::Finished(receipt, output)) => Ok((output, receipt.warnings.len())),
        Some(Event::Failed(_, error)) => Err(savegame::Error::new(error.kind(), error.to_string())),
        other => panic!("the request ended with {other:?}"),
    }
}
