//! Keyed collections for worlds that are too large to write at each save. Needs the feature
//! `table`.
//!
//! Start at [`Table`]. The manual's page is `docs/tables.md`.

mod captured;
mod crossing;
mod folding;
mod front;
mod key;
mod layer;
mod stored;

pub use folding::{fold, unfold};
pub use front::Table;
pub use key::TableKey;

/// What savegame's other crates need beyond the public API. None of it is a stable interface.
#[doc(hidden)]
pub mod seam {
    pub use crate::crossing::cross_with_tables;
    pub use crate::folding::{fold_sections, is_foldable, make_foldable, unfold_table};
    pub use crate::front::{Errand, fetch, fetch_keys, open_upgraded};
}

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No update under these locks can be left half done, so a panic elsewhere does not spoil them.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
