//! How long a save and a load hold up a Bevy game's thread, with the plugin's default settings.

use crate::crowd::{self, COUNT, app, check, play};
use crate::race::{Best, on_this_thread, print_ratio};
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::backend::MemoryBackend;
use savegame::{Document, Store};
use savegame_bevy::prelude::*;

const ROUNDS: usize = 15;

fn stall(app: &mut App, command: impl FnOnce(&mut Commands)) -> f64 {
    play(app, command).iter().sum()
}

pub fn run() {
    let (rows, store) = (crowd::rows(), Store::new(MemoryBackend::new()));
    let new_app = || app(SavePlugin::new(store.clone()));
    let mut source = new_app();
    crowd::spawn(source.world_mut(), &rows, |_| Saved::spawned());
    source.update();

    let spawn = |mut app: App| on_this_thread(|| crowd::spawn(app.world_mut(), &rows, |_| ()));
    let load = |app: &mut App| {
        let ms = stall(app, |it| it.load_game("Slot"));
        check(app, &rows);
        ms
    };
    let observed = |mut app: App| {
        crowd::observe(&mut app);
        app
    };
    let spawn_saved = |mut app: App| {
        on_this_thread(|| crowd::spawn(app.world_mut(), &rows, |_| Saved::spawned()))
    };
    let mut best = [Best::default(); 8];
    for _ in 0..ROUNDS {
        let times = [
            on_this_thread(|| Document::of(&rows).unwrap()),
            stall(&mut source, |it| it.save_game("Slot")),
            spawn(App::new()),
            spawn_saved(new_app()),
            load(&mut new_app()),
            load(&mut source),
            spawn(observed(App::new())),
            load(&mut observed(new_app())),
        ];
        best.iter_mut().zip(times).for_each(|(it, ms)| it.note(ms));
    }

    let [
        encode,
        save,
        spawn,
        saved_spawn,
        fresh,
        in_place,
        observed_spawn,
        observed_load,
    ] = best.map(|it| it.ms);
    println!("\nThe game's thread, with {COUNT} entities of ten components");
    print_ratio("save / encoding a `Vec`", save, encode, Some(3.0));
    print_ratio("fresh load / spawning", fresh, spawn, Some(4.0));
    print_ratio(
        "fresh load / spawning with `Saved`",
        fresh,
        saved_spawn,
        None,
    );
    print_ratio(
        "the same, both with an observer",
        observed_load,
        observed_spawn,
        None,
    );
    print_ratio("load in place / spawning", in_place, spawn, None);
}
