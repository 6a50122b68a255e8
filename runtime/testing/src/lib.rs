//! Tools for a game's own tests. Needs the feature `testing`.
//!
//! | To check that | Use |
//! |---|---|
//! | Every release's saves still load, with the same values | [`write_samples`], [`check_samples`] |
//! | No migration panics | [`check_steps`] |
//! | The game copes with a full or failing disk | [`FaultyBackend`] |
//! | A backend of your own keeps the contract | [`check_backend`] |

mod conformance;
mod faults;
mod generate;
#[doc(hidden)]
mod migrate;
pub mod probe;
mod samples;
mod steps;
mod summary;

pub use conformance::{check_backend, check_backend_async};
pub use faults::{Call, Fault, FaultyBackend, Operation};
pub use samples::{Unaided, check_samples, check_samples_in_place, write_samples};
pub use steps::check_steps;
pub use summary::Summary;

/// Makes the checksums of a changed file match again, as someone who edits saves would.
///
/// It gets a test or a fuzzer past them. A signature stays as it is.
pub fn rebuild_checksums(file: &mut [u8]) {
    savegame_core::seam::rebuild_checksums(file);
}
