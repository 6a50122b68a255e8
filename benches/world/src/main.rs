//! The world layer against a plain `Vec`, and the Bevy plugin against its targets and moonshine-save.
//!
//! `cargo run --release [--features moonshine] -- [layer | stalls | budget | moonshine]`

mod budget;
mod crowd;
mod layer;
#[cfg(feature = "moonshine")]
mod moonshine;
mod race;
mod stalls;

const PARTS: &[(&str, fn())] = &[
    ("layer", layer::run),
    ("stalls", stalls::run),
    ("budget", budget::run),
    #[cfg(feature = "moonshine")]
    ("moonshine", moonshine::run),
];

fn main() {
    let only = std::env::args().nth(1);
    let is_chosen = |name| only.as_deref().is_none_or(|only| only == name);
    let chosen = Vec::from_iter(PARTS.iter().filter(|it| is_chosen(it.0)));
    if chosen.is_empty() {
        let names = Vec::from_iter(PARTS.iter().map(|it| it.0));
        eprintln!("choose one of {names:?}, or nothing for all");
        std::process::exit(2);
    }
    chosen.iter().for_each(|(_, run)| run());
}
