//! Times the editor's work on a million rows, as a ratio to that of `cargo savegame verify`.
//!
//! `cargo run --release -p savegame-desk --example million_rows`

use savegame::world::{Actor, World};
use savegame::{Document, Limits, LoadOptions, SaveGame};
use savegame_desk::outline::Outline;
use savegame_desk::{Access, Save};
use std::hint::black_box;
use std::time::{Duration, Instant};

const ROWS: u32 = 1_000_000;
const ROWS_ON_SCREEN: usize = 40;

#[derive(SaveGame)]
struct Game {
    rows: Vec<Row>,
    turn: u32,
}

#[derive(SaveGame)]
struct Row {
    health: u32,
    name: String,
    position: [f32; 3],
}

fn main() -> savegame::Result<()> {
    let row = |at: u32| Row {
        health: at % 1000,
        name: format!("row {at}"),
        position: [at as f32, 0.5, (at % 77) as f32],
    };
    let list = savegame::to_bytes(&Game {
        rows: (0..ROWS).map(row).collect(),
        turn: 1,
    })?;
    measure("a list", &list, &[0, 0]);

    let spawned = (0..ROWS).map(|at| Actor::spawned(row(at)));
    measure("spawned actors", &world(spawned.collect())?, &[0]);
    let placed = (0..ROWS).map(|at| Actor::placed(&format!("cave/rock {at}"), row(at)));
    measure("placed actors", &world(placed.collect())?, &[0]);
    Ok(())
}

fn world(mut actors: Vec<Actor<Row>>) -> savegame::Result<Vec<u8>> {
    let (mut world, mut document) = (World::new(), Document::new());
    world.class(|actors: &mut Vec<Actor<Row>>| actors)?;
    world.enter("cave", &mut actors)?;
    world.capture(&mut actors, &mut document)?;
    document.to_bytes()
}

fn measure(name: &str, file: &[u8], rows: &[usize]) {
    let open = || {
        let (save, mut outline) = (
            Save::open(file, None, &Access::default()),
            Outline::default(),
        );
        outline.follow(&save);
        outline.open(&save, rows);
        draw(&save, &mut outline, 0);
        (save, outline)
    };
    let (verifying, opening) = (best(|| verify(file)), best(open));
    let (save, mut outline) = open();
    let last = outline.row_count() - ROWS_ON_SCREEN;
    assert!(outline.row_count() > ROWS as usize);
    let start = Instant::now();
    draw(&save, &mut outline, last);
    let jump = start.elapsed();
    let [top, end] = [0, last].map(|first| best(|| draw(&save, &mut outline, first)));
    let ratio = opening.div_duration_f64(verifying);
    println!("{name}: verify {verifying:.1?}, open {opening:.1?}, ratio {ratio:.2}");
    println!(
        "  a screen at the top {top:.1?}, at the end {end:.1?}, the first jump there {jump:.1?}"
    );
}

/// What the command does with a sound file, but for reading it.
fn verify(file: &[u8]) {
    assert!(
        savegame::inspect::diagnose(file, &LoadOptions::new())
            .problem
            .is_none()
    );
    let document = Document::from_bytes(file).expect("it is sound").value;
    assert!(
        document
            .sections()
            .all(|it| it.1.value(&Limits::default()).is_ok())
    );
}

fn draw(save: &Save, outline: &mut Outline, first: usize) {
    for number in first..first + ROWS_ON_SCREEN {
        let row = outline
            .trail_of(number)
            .and_then(|it| outline.row(save, &it));
        black_box(row.expect("the row is there").summary());
    }
}

fn best<T>(mut work: impl FnMut() -> T) -> Duration {
    let time = |_| {
        let start = Instant::now();
        let _result = black_box(work());
        start.elapsed()
    };
    (0..9).map(time).min().unwrap_or_default()
}
