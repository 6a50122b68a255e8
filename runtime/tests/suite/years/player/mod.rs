//! What the player does next, by the dice, and the checks that follow each step.

mod loads;
mod saves;

use super::Reached;
use super::builds::{BETA, NEW, OLD, with_build};
use super::folder::{Flaw, Mishap};
use super::game::{AUTOSAVE_SLOTS, Api, Game, Place};
use super::ledger::{Ledger, Occasion, is_main, slot_of};
use super::recovery::Tried;
use super::run::Run;
use super::states::States;
use crate::dice::Dice;
use savegame::Store;
use savegame::ancestry::Relation;
use savegame::testing::{Fault, FaultyBackend};

const SLOTS: [&str; 2] = ["a", "b"];

pub struct Player<'a> {
    seed: u64,
    api: Api,
    dice: Dice,
    /// In microseconds since 1970.
    now: u64,
    states: States,
    devices: [Ledger; 2],
    tried: [Tried; 2],
    /// Up to two games run at once.
    launches: Vec<Launch>,
    /// Whether anything but ordinary play has happened.
    is_troubled: bool,
    reached: &'a mut Reached,
    /// Every step so far, to print on a failure.
    story: Vec<String>,
}

struct Launch {
    game: Game,
    device: usize,
    run: Run,
    /// The slot that a game on a store plays in.
    slot: &'static str,
    /// Whether that game has loaded all of that slot and has touched no other. Only then does a
    /// plain value that is saved under another name continue the run.
    can_save_as: bool,
}

impl<'a> Player<'a> {
    pub fn new(seed: u64, api: Api, flaw: Option<Flaw>, reached: &'a mut Reached) -> Self {
        Self {
            seed,
            api,
            dice: Dice(seed),
            now: 1_800_000_000_000_000,
            states: States::default(),
            devices: [Ledger::new(flaw), Ledger::new(flaw)],
            tried: Default::default(),
            launches: Vec::new(),
            is_troubled: false,
            reached,
            story: Vec::new(),
        }
    }

    pub fn troubled_step(&mut self, is_before_update: bool) {
        self.is_troubled = true;
        if self.dice.one_in(3) {
            self.launches.reverse();
        }
        let device = usize::from(self.dice.one_in(5));
        match (self.launches.pop(), self.dice.below(100)) {
            (None, _) => self.start_any(device, is_before_update),
            (Some(launch), 0..42) => self.save_in_trouble(launch),
            (Some(launch), 42..58) => self.quit(launch),
            (Some(launch), 58..68) if !self.launches.is_empty() => self.race_a_save(launch),
            (Some(launch), 68..70) => self.race_a_sync(launch),
            (Some(mut launch), roll) => {
                match roll {
                    ..70 => self.start_any(device, is_before_update),
                    70..78 => self.load_any(&mut launch),
                    78..84 => self.change_run(&mut launch),
                    84..91 => self.sync_some(device),
                    91..94 => self.damage(device),
                    _ => self.put_back(device, launch.game.version),
                }
                self.launches.push(launch);
            }
        }
        self.check_lines();
    }

    /// One game at a time, which always continues, with a whole sync before a change of device.
    pub fn ordinary_step(&mut self) {
        match self.launches.pop() {
            None => self.start_and_continue(0),
            Some(launch) if self.dice.one_in(4) => {
                let mut device = launch.device;
                self.quit(launch);
                if self.dice.one_in(2) {
                    let suffix = if self.seed % 4 < 2 { ".sav" } else { "" };
                    self.sync(device, |key| key.ends_with(suffix));
                    device = 1 - device;
                }
                self.start_and_continue(device);
            }
            Some(launch) => self.save_calmly(launch),
        }
        let saves = || self.devices.iter().flat_map(Ledger::saves);
        for (key, save) in saves() {
            for (other_key, other) in saves() {
                let relation = save.header.ancestry().relation_to(other.header.ancestry());
                assert_ne!(relation, Relation::Diverged, "{key} and {other_key}");
            }
        }
        for ledger in &self.devices {
            assert!(ledger.slots().count() <= SLOTS.len() + AUTOSAVE_SLOTS + 1);
            for key in ledger.files.keys() {
                assert!(is_main(key) || key.ends_with(".bak"), "{key} was kept");
            }
        }
    }

    pub fn check_every_line_again(&mut self) {
        self.tried = Default::default();
        self.check_lines();
    }

    fn check_lines(&mut self) {
        for (ledger, tried) in self.devices.iter().zip(&mut self.tried) {
            tried.check(ledger, &self.states, self.api, self.reached);
        }
    }

    fn follow(&mut self, device: usize, occasion: Occasion) {
        self.devices[device].follow(&mut self.states, occasion, self.reached);
    }

    fn start(&mut self, device: usize, version: u32, has_mod: bool) -> Launch {
        self.story
            .push(format!("launch v{version} on {device}, mod: {has_mod}"));
        Launch {
            game: Game::launch(self.api, version, has_mod, &self.devices[device].folder),
            device,
            run: Run::at_launch(),
            slot: SLOTS[usize::from(self.dice.one_in(4))],
            can_save_as: false,
        }
    }

    fn start_any(&mut self, device: usize, is_before_update: bool) {
        let version = match is_before_update {
            true => OLD,
            false => *self.dice.pick(&[OLD, NEW, NEW, NEW, NEW, NEW, BETA]),
        };
        let has_mod = self.dice.one_in(4);
        let mut launch = self.start(device, version, has_mod);
        if !self.dice.one_in(5) {
            self.load_at_launch(&mut launch);
        }
        self.launches.push(launch);
    }

    fn start_and_continue(&mut self, device: usize) {
        let mut launch = self.start(device, NEW, self.seed % 2 == 1);
        let ledger = &self.devices[device];
        let newest = SLOTS
            .into_iter()
            .max_by_key(|it| ledger.main(it).map(|it| it.mark.id));
        launch.slot = newest.unwrap();
        self.load_at_launch(&mut launch);
        let last = self.states.next_id().checked_sub(1);
        assert_eq!(
            launch.run.head(),
            last,
            "the game does not go on from its last save"
        );
        self.launches.push(launch);
    }

    /// Drops the section that a manager carries, or else starts a new game.
    fn change_run(&mut self, launch: &mut Launch) {
        if launch.run.carries_mod && !launch.game.has_mod {
            self.story.push("drop the mod's section".to_owned());
            launch.game.manager().session_mut().prune_if(|_| true);
            launch.run.carries_mod = false;
        } else {
            self.story.push("new game".to_owned());
            launch.game.new_game();
            (launch.run, launch.can_save_as) = (Run::default(), false);
        }
    }

    /// A sync that may get only some of the slots across, and either `*.sav` or all files.
    fn sync_some(&mut self, from: usize) {
        let slots = self.devices[from].slots().filter(|_| !self.dice.one_in(3));
        let slots: Vec<_> = slots.map(str::to_owned).collect();
        let takes_all = self.dice.one_in(4);
        self.sync(from, |key| {
            (takes_all || is_main(key)) && slots.iter().any(|it| it == slot_of(key))
        });
    }

    /// A sync client copies files over whatever the other device has.
    fn sync(&mut self, from: usize, is_chosen: impl Fn(&str) -> bool) {
        let files = self.devices[from].files.iter().filter(|it| is_chosen(it.0));
        for (key, file) in files {
            self.story.push(format!("sync {key} from {from}"));
            self.devices[1 - from].folder.put(key, &file.bytes);
        }
        self.follow(1 - from, Occasion::default());
        self.reached.note("a sync");
    }

    fn damage(&mut self, device: usize) {
        let key = format!("{}.sav", self.any_slot(device));
        self.story.push(format!("damage {key} on {device}"));
        self.devices[device]
            .folder
            .put(&key, &self.now.to_le_bytes());
        self.follow(device, Occasion::default());
    }

    /// The player uses a tool, while the games run on.
    fn put_back(&mut self, device: usize, version: u32) {
        let slot = self.any_slot(device);
        let backend = FaultyBackend::new(self.devices[device].folder.clone());
        let store = Store::new(backend.clone());
        let mut listed = with_build!(version, T => store.earlier_saves_as::<T>(&slot)).unwrap();
        listed.retain(|it| it.loads());
        if listed.is_empty() {
            return;
        }
        let chosen = self.dice.pick(&listed);
        let mishap = self
            .dice
            .one_in(4)
            .then(|| Mishap::KilledAt(self.dice.below(30)));
        self.story
            .push(format!("put back {} on {device}, {mishap:?}", chosen.key));
        mishap.iter().for_each(|it| it.inject(&backend));
        let mark = self.devices[device].save(&chosen.key).map(|it| it.mark);
        let result = store.put_back(chosen);
        let occasion = Occasion {
            is_disturbed: mishap.is_some(),
            is_put_back: true,
            ..Occasion::default()
        };
        self.follow(device, occasion);
        assert!(result.is_ok() || mishap.is_some(), "{result:?}");
        if result.is_ok() {
            assert_eq!(self.devices[device].main(&slot).map(|it| it.mark), mark);
            self.reached.note("the player put a save back");
        }
    }

    fn any_slot(&mut self, device: usize) -> String {
        let slots: Vec<_> = self.devices[device].slots().chain([SLOTS[0]]).collect();
        (*self.dice.pick(&slots)).to_owned()
    }

    fn any_place(&mut self, launch: &mut Launch) -> Place {
        if self.api == Api::Manager {
            let slot = SLOTS[usize::from(self.dice.one_in(4))];
            return *self
                .dice
                .pick(&[Place::Auto, Place::Auto, Place::Quick, Place::Slot(slot)]);
        }
        if launch.can_save_as && self.dice.one_in(8) {
            launch.slot = SLOTS[usize::from(launch.slot == SLOTS[0])];
            launch.can_save_as = false;
            self.reached.note("a save under another name");
        }
        Place::Slot(launch.slot)
    }

    /// Mostly early, since a save that does not prune makes few calls.
    fn any_call(&mut self) -> u64 {
        let bound = *self.dice.pick(&[8, 16, 40]);
        self.dice.below(bound)
    }

    fn any_mishap(&mut self, device: usize) -> Mishap {
        let at = self.any_call();
        match self.dice.below(7) {
            0 => Mishap::Once(at, Fault::Io),
            1 => Mishap::Once(at, Fault::LostReply),
            2 => Mishap::Once(at, Fault::Resent),
            3 => Mishap::FullFrom(at),
            4 => Mishap::Unreadable(self.any_slot(device)),
            _ => Mishap::KilledAt(at),
        }
    }
}

impl Drop for Player<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        println!(
            "{}\nThat was seed {}. It left:",
            self.story.join("\n"),
            self.seed
        );
        for (device, ledger) in self.devices.iter().enumerate() {
            for (key, file) in &ledger.files {
                println!("{device}/{key}: {:?}", file.save);
            }
        }
    }
}
