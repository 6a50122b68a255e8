//! Playthroughs, a stand-in's standing, and the labels of kept files.

use super::{Score, copy_of};
use savegame::manager::{Event, Manager, Output};
use savegame::{KeptReason, ReportEntry, Store};

#[test]
fn kept_files_have_their_reasons_and_playthroughs() {
    let folder = copy_of("playthroughs");
    let store = Store::open(&folder).unwrap();
    let own = store.info("Slot 1").unwrap().header.unwrap().playthrough();
    let row = |save: savegame::EarlierSave| {
        store.put_back(&save).unwrap();
        let points = store.load::<Score>("Slot 1").unwrap().value.points;
        (
            save.reason,
            points,
            save.header.unwrap().playthrough() == own,
        )
    };
    let mut earlier = store.earlier_saves_as::<Score>("Slot 1").unwrap();
    // The backup goes back first, because putting any other back replaces it.
    earlier.swap(0, 1);
    assert_eq!(
        Vec::from_iter(earlier.into_iter().map(row)),
        [
            (KeptReason::Backup, 2, true),
            (KeptReason::Refused, 90, true),
            (KeptReason::NotContinued, 1, false)
        ]
    );
}

/// `Slot 2` is the newest by its time, and was saved after a failed "continue".
#[test]
fn continue_passes_over_the_stand_in_and_names_the_refused_state() {
    let folder = copy_of("playthroughs");
    let mut saves = Manager::polled(Store::open(&folder).unwrap());
    saves.continue_game::<Score>().unwrap();
    let Some(Event::Finished(_, Output::Loaded(save))) = saves.poll().pop() else {
        panic!("it did not load");
    };
    assert_eq!(saves.build::<Score>(&save).unwrap().points, 3);
    assert!(matches!(
        save.report().entries(),
        [ReportEntry::RefusedSave { .. }]
    ));
}
