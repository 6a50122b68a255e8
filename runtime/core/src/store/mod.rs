//! Slots on a backend. See `docs/store.md` and `docs/durability.md`.
//!
//! All logic is in [`AsyncStore`], one file per kind of operation. [`Store`] only waits for it.

pub mod backend;

mod async_store;
mod blocking;
mod commit;
mod earlier;
mod examine;
mod executor;
mod fate;
mod file_names;
#[cfg(any(unix, windows))]
mod folders;
mod guard;
mod inspect;
mod kept;
mod listing;
mod load;
mod manage;
mod names;
mod packs;
mod prune;
mod record;
mod refused;
mod save;
mod slot;
mod unicode_9;
mod unreadable;

pub use async_store::AsyncStore;
pub use blocking::Store;
pub use earlier::EarlierSave;
pub use inspect::{FileRole, SlotFile};
pub use kept::KeptReason;
pub use listing::{SlotInfo, SlotStatus};
pub use load::Found;
pub use names::{slot_of, user_folder};
pub use save::Replace;
pub use slot::main_of;

pub use executor::{block_on, join_all, read_in_batches};
#[cfg(any(unix, windows))]
pub use folders::settings_folder;
pub use names::fold as fold_name;
