//! Needs `chromium` and `chromedriver` on `PATH`, and Rust's wasm target. `.ci/web` installs them
//! and runs these.
#![cfg(not(target_family = "wasm"))]

mod browser;
mod engine;
mod faults;
mod saves;
mod site;
mod tabs;
