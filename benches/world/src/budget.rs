//! The longest frame of a load that has a time budget for each.

use crate::crowd::{self, COUNT, Row, app, check, play};
use crate::race::{Best, print_ratio};
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::Store;
use savegame::backend::MemoryBackend;
use savegame_bevy::prelude::*;
use std::time::Duration;

const ROUNDS: usize = 5;
/// A quarter of a frame at 60 Hz.
const BUDGET: Duration = Duration::from_millis(4);

type Setup = fn(&mut App, &[Row]);

fn nothing(_: &mut App, _: &[Row]) {}

fn spawned(app: &mut App, rows: &[Row]) {
    crowd::spawn(app.world_mut(), rows, |_| Saved::spawned());
}

fn placed(app: &mut App, rows: &[Row]) {
    let marker = |before: &[Entity]| Saved::placed(&format!("actor {}", before.len()));
    crowd::spawn(app.world_mut(), rows, marker);
}

/// Four of five entities are children.
fn families(app: &mut App, rows: &[Row]) {
    spawned(app, rows);
    let world = app.world_mut();
    let all = Vec::from_iter(world.query_filtered::<Entity, With<Saved>>().iter(world));
    for family in all.chunks(5) {
        world.entity_mut(family[0]).add_children(&family[1..]);
    }
}

/// Each has what the saved game had, and what the game has when it loads.
const CASES: [(&str, Setup, Setup); 6] = [
    ("into a new app", spawned, nothing),
    ("with an observer", spawned, |app, _| crowd::observe(app)),
    ("in place", spawned, |app, _| {
        drop(play(app, |it| it.load_game("Slot")))
    }),
    ("in place of as many others", spawned, spawned),
    ("with 40,000 children", families, nothing),
    ("over a level of placed entities", placed, placed),
];

pub fn run() {
    let rows = crowd::rows();
    let stores = CASES.map(|(_, saved, _)| {
        let store = Store::new(MemoryBackend::new());
        let mut source = app(SavePlugin::new(store.clone()));
        saved(&mut source, &rows);
        play(&mut source, |it| it.save_game("Slot"));
        store
    });
    let mut best = [[Best::default(); 2]; CASES.len()];
    for _ in 0..ROUNDS {
        for (((_, _, live), store), [longest, total]) in CASES.iter().zip(&stores).zip(&mut best) {
            let mut app = app(SavePlugin::new(store.clone()).with_time_per_frame(BUDGET));
            live(&mut app, &rows);
            app.update();
            let frames = play(&mut app, |it| it.load_game("Slot"));
            check(&mut app, &rows);
            longest.note(frames.iter().copied().fold(0.0, f64::max));
            total.note(frames.iter().sum());
        }
    }
    println!("\nThe longest frame of a load of {COUNT} entities / its budget");
    for ((name, ..), [longest, total]) in CASES.iter().zip(best) {
        let what = format!("{name} ({:.0} ms in all)", total.ms);
        print_ratio(&what, longest.ms, BUDGET.as_secs_f64() * 1000.0, Some(2.0));
    }
}
