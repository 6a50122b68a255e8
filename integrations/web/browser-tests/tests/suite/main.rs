//! Needs Rust's wasm target, and `chromium` and `chromedriver` on `PATH`. With
//! `SAVEGAME_BROWSER=firefox`, it needs `firefox` and `geckodriver`. `.ci/web` installs them all.
#![cfg(not(target_family = "wasm"))]

mod browser;
mod engine;
mod faults;
mod retention;
mod saves;
mod site;
mod tabs;
