//! Putting the newest save of each line back, on a copy of the folder.

use super::Reached;
use super::builds::with_build;
use super::folder::Folder;
use super::game::{Api, Game};
use super::ledger::{Ledger, is_main, slot_of};
use super::states::{Save, States};
use savegame::{KeptReason, Store};
use std::collections::BTreeSet;
use std::rc::Rc;

/// The files of one folder that were tried, each with its state. Trying all of them again after
/// each step would take minutes.
#[derive(Default)]
pub struct Tried(BTreeSet<(String, u32)>);

impl Tried {
    /// Tries each file that has newly become the only way to a line's newest save.
    pub fn check(&mut self, ledger: &Ledger, states: &States, api: Api, reached: &mut Reached) {
        let mut within_reach = BTreeSet::new();
        for (key, save) in ledger.saves().filter(|it| !it.1.mark.is_broken) {
            let mut line = states.line(save.mark.id).skip(usize::from(!is_main(key)));
            // The rest of a line is in the set already if one of its states is.
            line.find(|&it| !within_reach.insert(it));
        }
        for (key, save) in ledger.saves() {
            if !within_reach.contains(&save.mark.id)
                && self.0.insert((key.to_owned(), save.mark.id))
            {
                put_back(ledger, key, save, api, reached);
            }
        }
    }
}

fn put_back(ledger: &Ledger, key: &str, save: &Save, api: Api, reached: &mut Reached) {
    let slot = slot_of(key);
    let copy = Folder::default();
    (ledger.files.iter()).for_each(|(key, file)| copy.put(key, &file.bytes));
    let store = Store::new(copy.clone());
    let listed = with_build!(save.version, T => store.earlier_saves_as::<T>(slot)).unwrap();
    for earlier in &listed {
        reached.note(&format!("listed as {:?}", earlier.reason));
    }
    // A backup that is kept too is listed under only one of its keys.
    let is_same = |other: &str| Rc::ptr_eq(&ledger.files[other], &ledger.files[key]);
    let earlier = listed.iter().find(|it| is_same(&it.key));
    let earlier = earlier.unwrap_or_else(|| panic!("{key} is not listed"));
    assert_eq!(
        earlier.reason == KeptReason::Refused,
        save.mark.is_broken,
        "{key}"
    );
    assert_eq!(earlier.loads(), !save.mark.is_broken, "{earlier:?}");
    if !earlier.loads() {
        return;
    }
    store.put_back(earlier).unwrap();
    let mut game = Game::launch(api, save.version, false, &copy);
    let loaded = game.load((api == Api::Store).then_some(slot), true);
    assert_eq!(
        loaded.unwrap().unwrap().mark,
        save.mark,
        "after putting back {key}"
    );
    reached.note("a line was put back");
}
