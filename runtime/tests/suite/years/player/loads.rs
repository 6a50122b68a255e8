//! Loads, each against what the manual says that it gives.

use super::{Launch, Player, SLOTS};
use crate::years::folder::Mishap;
use crate::years::game::{Api, Loaded};
use crate::years::ledger::Occasion;
use crate::years::loading::{Found, Newest, Reader};
use crate::years::run::Run;
use savegame::ErrorKind;

impl Player<'_> {
    pub(super) fn load_at_launch(&mut self, launch: &mut Launch) {
        let is_loaded = self.load(launch, (self.api == Api::Store).then_some(launch.slot));
        launch.can_save_as = is_loaded;
    }

    pub(super) fn load_any(&mut self, launch: &mut Launch) {
        if self.api == Api::Store {
            (launch.slot, launch.can_save_as) = (self.dice.pick(&SLOTS), false);
            self.load(launch, Some(launch.slot));
        } else {
            let slot = self.dice.one_in(2).then(|| self.any_slot(launch.device));
            self.load(launch, slot.as_deref());
        }
    }

    /// Loads a slot, or continues. Tells whether the run now continues a save.
    fn load(&mut self, launch: &mut Launch, slot: Option<&str>) -> bool {
        let mishap = match (self.is_troubled && self.dice.one_in(8), slot) {
            (false, _) => None,
            (true, Some(_)) => Some(self.any_mishap(launch.device)),
            // The model has to know which slots "continue" cannot read.
            (true, None) => Some(Mishap::Unreadable(self.any_slot(launch.device))),
        };
        let is_applied = !(self.is_troubled && self.api == Api::Manager && self.dice.one_in(12));
        mishap.iter().for_each(|it| it.inject(&launch.game.backend));
        let result = launch.game.load(slot, is_applied);
        launch.game.backend.heal();
        let outcome = result
            .as_ref()
            .map(|it| it.as_ref().map(|it| (&it.slot, it.mark.id)));
        let (device, version) = (launch.device, launch.game.version);
        let applied = if is_applied { "load" } else { "look at" };
        self.story.push(format!(
            "v{version} on {device}: {applied} {slot:?}, {mishap:?}: {outcome:?}"
        ));

        let reader = Reader {
            ledger: &self.devices[device],
            version,
            knows_type: self.api == Api::Manager || !launch.game.has_mod,
            unreadable: match &mishap {
                Some(Mishap::Unreadable(slot)) => Some(slot),
                _ => None,
            },
        };
        let expected = match slot.map(|it| reader.slot(it)) {
            None => reader.newest(),
            Some(Found::Loads(save)) => Newest {
                best: vec![save],
                longest_failed: None,
            },
            Some(_) => Newest {
                best: Vec::new(),
                longest_failed: None,
            },
        };
        match &result {
            Ok(Some(loaded)) => {
                let save = expected.best.iter().find(|it| it.mark == loaded.mark);
                let save = save.unwrap_or_else(|| panic!("it should load {:?}", expected.best));
                let is_newer = |slot| matches!(reader.slot(slot), Found::Loads(it) if it.order.rank > save.order.rank);
                if slot.is_none() && reader.ledger.slots().any(is_newer) {
                    self.reached.note("continue passed over a stand-in");
                }
                if expected.longest_failed.is_some() {
                    self.reached.note("continue fell back");
                }
                if !is_applied {
                    launch.run.note_vain_load();
                } else if self.api == Api::Store && save.has_mod && !launch.game.has_mod {
                    launch.run = Run::from_part(save);
                    self.reached.note("a load left a section behind");
                } else {
                    launch.run = Run::from_whole(save, expected.longest_failed);
                }
                self.check_report(loaded);
            }
            Ok(None) => assert_eq!(reader.ledger.slots().count(), 0),
            Err(error) => {
                let may_fail = slot.is_some() && mishap.is_some();
                assert!(
                    may_fail || expected.best.is_empty(),
                    "it should load {:?}",
                    expected.best
                );
                if self.api == Api::Store {
                    launch.run = Run::default();
                } else if error.kind() != ErrorKind::Missing {
                    launch.run.note_vain_load();
                }
                self.reached.note("a failed load");
            }
        }
        let occasion = Occasion {
            is_disturbed: mishap.is_some(),
            ..Occasion::default()
        };
        self.follow(device, occasion);
        launch.run.head().is_some()
    }

    fn check_report(&mut self, loaded: &Loaded) {
        assert!(
            self.is_troubled || loaded.report.is_empty(),
            "{:?}",
            loaded.report
        );
        self.reached.note("a load");
        for entry in loaded.report.iter().map(|it| format!("{it:?}")) {
            let variant = entry.split(' ').next().unwrap();
            self.reached.note(&format!("reported {variant}"));
        }
    }
}
