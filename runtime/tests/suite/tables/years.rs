//! A player's years with a table. Every file that the folder has must open with exactly the entries
//! that it was saved with, whatever is reclaimed meanwhile.

use super::manager::load;
use super::*;
use savegame::AsyncStore;
use savegame::backend::{Backend, BackendFuture, Chunk as Bytes, Condition, MemoryBackend};
use savegame::manager::{Event, Load, Manager, Save};
use savegame::testing::{Fault, FaultyBackend};
use std::collections::BTreeSet;
use std::ops::Range;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, SystemTime};

const SLOTS: [&str; 3] = ["a", "b", "c"];

#[derive(SaveGame)]
struct State(usize);

struct Years {
    dice: Dice,
    disk: MemoryBackend,
    backend: FaultyBackend,
    store: Store,
    saves: Manager,
    chunks: Chunks,
    seeds: Seeds,
    /// The entries of each state that the game asked to save.
    states: Vec<Seeds>,
    day: u64,
}

fn now<T>(future: impl Future<Output = Result<T>>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result.unwrap(),
        Poll::Pending => panic!("memory does not wait"),
    }
}

impl Years {
    fn new(seed: u64, disk: MemoryBackend, backend: impl Backend) -> Self {
        let backend = FaultyBackend::new(backend);
        let store = Store::new(backend.clone());
        Self {
            dice: Dice(seed),
            saves: Manager::polled(store.clone()),
            chunks: Chunks::new("chunks"),
            seeds: Seeds::new(),
            states: Vec::new(),
            day: 20_000,
            disk,
            backend,
            store,
        }
    }

    fn launch(&mut self, days: u64) -> Result<(), String> {
        self.day += days;
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(self.day * 86_400);
        self.backend.heal();
        self.store = Store::new(self.backend.clone()).with_clock(move || time);
        let clock = savegame::manager::ManualClock::new(time);
        self.saves = Manager::polled(self.store.clone()).with_clock(clock);
        self.new_game();
        self.load(Load::newest())
    }

    fn new_game(&mut self) {
        self.saves.new_game();
        (self.chunks, self.seeds) = (Chunks::new("chunks"), Seeds::new());
    }

    fn load(&mut self, wanted: Load) -> Result<(), String> {
        if let Ok(save) = load(&mut self.saves, wanted.main::<State>()) {
            let State(number) = self.saves.build(&save).unwrap();
            self.chunks = self.saves.open_table(&save, "chunks").unwrap();
            self.seeds = self.states[number].clone();
        }
        match try_seeds(&self.chunks) {
            Ok(seeds) if seeds == self.seeds => Ok(()),
            found => Err(format!("the running game has {found:?}")),
        }
    }

    /// Tells whether the save was acknowledged.
    fn play_and_save(&mut self) -> bool {
        for _ in 0..*self.dice.pick(&[1, 3, 3, 10, 40]) {
            let (key, seed) = (self.dice.below(24) as u32, self.dice.below(1000) as u32);
            self.chunks.insert(&key, &chunk(seed)).unwrap();
            self.seeds.insert(key, seed);
            let key = self.dice.below(100) as u32;
            self.chunks.remove(&key);
            self.seeds.remove(&key);
        }
        let mut document = Document::of(&State(self.states.len())).unwrap();
        self.states.push(self.seeds.clone());
        self.chunks.capture(&mut document).unwrap();
        let save = match self.dice.below(5) {
            0 => Save::checkpoint(document),
            1 | 2 => Save::auto(document),
            _ => Save::to(self.dice.pick::<&str>(&SLOTS), document),
        };
        self.saves.write(save).unwrap();
        matches!(self.saves.poll().pop(), Some(Event::Finished(..)))
    }

    fn step(&mut self) -> Result<(), String> {
        let (slot, other) = (*self.dice.pick(&SLOTS), *self.dice.pick(&SLOTS));
        match self.dice.below(24) {
            0 => _ = self.store.delete(slot),
            1 => _ = self.store.copy(slot, other),
            2 => _ = self.store.rename(slot, other),
            3 => {
                let export = self.store.export(slot);
                _ = self.store.delete(slot);
                _ = export.map(|it| self.store.write_bytes(other, &it, Replace::Anything));
            }
            4 => {
                let earlier = self.store.earlier_saves(slot).unwrap();
                earlier.last().inspect(|it| _ = self.store.put_back(it));
            }
            5 => self.new_game(),
            6 | 7 => self.load(Load::slot(slot))?,
            8 => self.load(Load::retry())?,
            9 | 10 => {
                let days = self.dice.below(40);
                self.launch(days)?;
            }
            // The storage fails once, or the process dies.
            kind @ 11..=14 => {
                let (mut left, dies) = (self.dice.below(40) as i64, kind > 12);
                let fault = *self
                    .dice
                    .pick(&[Fault::Io, Fault::LostReply, Fault::Resent]);
                self.backend.inject(move |_| {
                    left -= 1;
                    (left == 0)
                        .then_some(fault)
                        .or((dies && left < 0).then_some(Fault::Io))
                });
                self.play_and_save();
                self.backend.heal();
                if dies {
                    self.launch(0)?;
                }
            }
            _ if self.play_and_save() => {}
            _ => return Err("a save failed for no reason".to_owned()),
        }
        Ok(())
    }

    /// Once a pack has gone, opens every file on a copy of its own.
    fn check_files(&self, seen: &mut BTreeSet<String>) -> Result<(), String> {
        let copy = MemoryBackend::new();
        let read = |key: &str| now(self.disk.read(key, 0..u64::MAX)).unwrap().bytes;
        let packs = now(self.disk.list("packs/"));
        let has_lost_some = seen.iter().any(|it| !packs.contains(it));
        *seen = packs.iter().cloned().collect();
        if !has_lost_some {
            return Ok(());
        }
        for key in packs.iter().map(|it| format!("packs/{it}")) {
            now(copy.write(&key, &read(&key), Condition::Any));
        }
        for name in now(self.disk.list("")) {
            now(copy.write("x.sav", &read(&name), Condition::Any));
            let opened = Store::new(copy.clone()).read("x").and_then(|mut it| {
                let State(number) = it.value.get(Document::MAIN)?.value;
                let seeds = try_seeds(&Chunks::open(&mut it.value, "chunks")?.value)?;
                Ok(seeds == self.states[number])
            });
            if !matches!(opened, Ok(true)) {
                return Err(format!("{name} gives {opened:?}"));
            }
        }
        Ok(())
    }

    /// After a month, every pack that is left is named.
    fn check_nothing_leaks(mut self) -> Result<(), String> {
        for days in [0, 31] {
            self.launch(days)?;
            assert!(self.play_and_save());
        }
        drop((self.saves, self.chunks));
        let store = AsyncStore::new(self.backend);
        for name in now(self.disk.list("")) {
            now(store.delete(name.split(".sav").next().unwrap()));
        }
        match &now(self.disk.list("packs/"))[..] {
            [] => Ok(()),
            left => Err(format!("{left:?} are left")),
        }
    }

    fn live(mut self) -> Result<(), String> {
        let mut seen = BTreeSet::new();
        self.launch(0)?;
        for step in 0..150 {
            let checked = self.step().and_then(|()| self.check_files(&mut seen));
            checked.map_err(|found| format!("step {step}: {found}"))?;
        }
        self.check_nothing_leaks()
    }
}

#[test]
fn every_file_keeps_its_entries_and_no_pack_leaks() {
    for seed in crate::dice::seeds(4) {
        let disk = MemoryBackend::new();
        let lived = Years::new(seed, disk.clone(), disk).live();
        lived.unwrap_or_else(|found| panic!("seed {seed}, {found}"));
    }
}

/// A backend with a fault that the model has to find.
enum Flawed {
    HidesBackups(MemoryBackend),
    KeepsPacks(MemoryBackend),
}

impl Flawed {
    fn disk(&self) -> &MemoryBackend {
        let (Self::HidesBackups(disk) | Self::KeepsPacks(disk)) = self;
        disk
    }
}

impl Backend for Flawed {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Bytes>> {
        self.disk().read(key, range)
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        self.disk().write(key, bytes, condition)
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        let mut names = now(self.disk().list(folder));
        names.retain(|it| !(matches!(self, Self::HidesBackups(_)) && it.ends_with(".bak")));
        Box::pin(async { Ok(names) })
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        match self {
            Self::KeepsPacks(_) if key.ends_with(".pack") => Box::pin(async { Ok(()) }),
            _ => self.disk().delete(key, condition),
        }
    }
}

#[test]
fn the_model_finds_a_pack_that_goes_too_soon_or_never() {
    let flaws: [(fn(_) -> _, _); 2] = [
        (Flawed::HidesBackups, "lacks"),
        (Flawed::KeepsPacks, "are left"),
    ];
    for (flaw, expected) in flaws {
        let disk = MemoryBackend::new();
        let found = Years::new(0, disk.clone(), flaw(disk)).live().unwrap_err();
        assert!(found.contains(expected), "{found}");
    }
}
