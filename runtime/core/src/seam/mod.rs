//! All that savegame's other crates need of the core beyond its public API. None of it is a stable
//! interface, which is why the crates are pinned to each other.

pub mod entries;
pub mod methods;
#[cfg(feature = "tools")]
pub mod tools;

// What a game continues, and the order of its saves.
pub use crate::envelope::{Applied, Line, Rank, Uptake, Usage, fresh_writer};

// Migration.
pub use crate::envelope::crossing::{Crossed, Part};
pub use crate::envelope::plan::MigrationPlan;
pub use crate::wire::migrate::crossing::{Crossing, Deed, Departure, OwnStepsOnly, Place, Reason};
pub use crate::wire::migrate::past::Route;
pub use crate::wire::migrate::{Change, Contents, Flow, Migration, batch_shape, record_shape};
pub use crate::wire::{Loan, Policy, Target};

// Payloads by type, and their trial loads.
pub use crate::wire::described::{BlobStructure, Described, Descriptions};
pub use crate::wire::generated::{replace, via_bytes};
pub use crate::wire::trial::{Trial, TrialLoad, rehearse, try_payload, try_root, try_value};
pub use crate::wire::{Reader, Writer, decode, encode, in_root, stage};

// Payloads by shape.
pub use crate::wire::shape::{Builder, Content, Cursor, Head, Numeric, Scalar};
#[cfg(feature = "json")]
pub use crate::wire::value::json::Json;

// Tables.
pub use crate::envelope::{
    Backing, Cipher, CipherKind, Destination, EntryLabel, Remote, Unwritten,
};
pub use crate::pack::{Pack, PackFolder, PackSet};

// Sample saves.
pub use crate::wire::sampling::{REQUEST, Replacement, collect as collect_replacements};

// Files.
pub use crate::envelope::rebuild_checksums;
pub use crate::store::fold_name;
#[cfg(any(unix, windows))]
pub use crate::store::settings_folder;

// Plumbing.
pub use crate::actor_id::LOST;
pub use crate::path::Segment;
pub use crate::probe::say;
pub use crate::store::{block_on, join_all, read_in_batches};
pub use crate::unwind::{guard, guard_future};
pub use crate::wire::spare::{for_about as buffer_for_about, trimmed};
pub use crate::wire::value::text::unhex;

/// For bytes that never leave memory.
pub const NO_LIMITS: crate::Limits = crate::Limits::NONE;
