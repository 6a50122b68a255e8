//! Saves in the browser, in IndexedDB. The manual's page is `docs/web.md`.
//!
//! ```no_run
//! # #[derive(savegame::SaveGame)] struct Game { score: u32 }
//! # async fn play() -> savegame::Result<()> {
//! let store = savegame_web::open("coins");
//! let mut game = store.load_or_create("Slot 1", || Game { score: 0 }).await?.value;
//! game.score += 1;
//! store.save("Slot 1", &game).await?;
//! # Ok(()) }
//! ```
//!
//! The crate compiles for every target. Outside a browser, its operations fail with
//! [`Unsupported`](savegame::ErrorKind::Unsupported).

// A package has its own copy of the page, at another path.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}

mod backend;
mod js;
mod records;
mod storage;
mod transaction;

pub use backend::IndexedDbBackend;
pub use storage::{Retention, request_persistence, retention};

use savegame::AsyncStore;
use std::time::{Duration, UNIX_EPOCH};

/// A store on the IndexedDB database `name` of the page's origin, which is made on first use.
///
/// The store dates saves by the browser's clock, and
/// [detects conflicts](savegame::Store::with_conflict_detection) with other tabs. Call this once
/// and clone the store, since two stores take each other for two tabs.
pub fn open(name: &str) -> AsyncStore {
    AsyncStore::new(IndexedDbBackend::new(name))
        .with_clock(|| UNIX_EPOCH + Duration::from_millis(js_sys::Date::now() as u64))
        .with_conflict_detection()
}
