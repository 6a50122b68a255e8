//! A folder of saves from earlier releases, with the values that they must load as.

mod check;
mod folder;
mod write;

use super::Summary;
use savegame_core::seam;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Policy, Target};
use savegame_core::{FromSave, Limits, LoadOptions, Result, SaveGame};
#[cfg(feature = "world")]
use savegame_world::seam::without_world;
use std::path::Path;

/// Lent by `cargo savegame`, which has neither the game's data nor its keys. What needs them is
/// then a note, and so is a folder without samples.
#[doc(hidden)]
#[derive(Debug)]
pub struct Unaided;

/// Checks every save of the root `T` in `folder`: generated samples and players' saves.
///
/// Each goes through today's steps to every version for which it has expected values, and must
/// equal them, with maps and sets in any order and NaN equal to NaN. Then it is loaded as a `T`,
/// and saving and loading that again must change nothing. Lend game data and keys in `options`.
///
/// # Errors
///
/// One that lists every sample that failed, or [`Missing`](savegame_core::ErrorKind::Missing) if the
/// folder has no save of `T`.
pub fn check_samples<T: FromSave>(
    folder: impl AsRef<Path>,
    options: &LoadOptions<'_>,
) -> Result<Summary> {
    let resave: Resave = |payload, limits| {
        let value = without_world(|| seam::decode::<T>(payload, limits))?;
        without_world(|| seam::encode(&value, limits))
    };
    Sampler::new::<T>(folder.as_ref(), options)?.check(Some(resave))
}

/// [`check_samples`] for a root that is `#[save(in_place)]`. No value can be built, so the check
/// ends where a restore would begin to change one.
///
/// # Errors
///
/// As [`check_samples`].
pub fn check_samples_in_place<T: SaveGame>(
    folder: impl AsRef<Path>,
    options: &LoadOptions<'_>,
) -> Result<Summary> {
    Sampler::new::<T>(folder.as_ref(), options)?.check(None)
}

/// Adds what `folder` lacks for the root `T`: samples of each version that is not a draft, and
/// every save's expected values at those versions. It never changes a file that is there.
///
/// `cargo savegame release` does this. Call it yourself if a step needs game data.
///
/// # Errors
///
/// If `T` has no schema, a step panics, a player's save does not load, or a file cannot be written.
pub fn write_samples<T: SaveGame>(
    folder: impl AsRef<Path>,
    options: &LoadOptions<'_>,
) -> Result<Summary> {
    Sampler::new::<T>(folder.as_ref(), options)?.write()
}

#[cfg(not(feature = "world"))]
fn without_world<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Loads a payload as the game's type, and saves that.
type Resave = fn(&[u8], &Limits) -> Result<Vec<u8>>;

/// One root's work on a folder.
struct Sampler<'a> {
    folder: &'a Path,
    options: &'a LoadOptions<'a>,
    policy: Policy<'a>,
    root: &'static Target,
    /// Shows a payload to the game's adapters and `validate` functions.
    accept: fn(&[u8], &Limits) -> Result<()>,
    summary: Summary,
    failures: Vec<String>,
}

impl<'a> Sampler<'a> {
    fn new<T: SaveGame>(folder: &'a Path, options: &'a LoadOptions<'a>) -> Result<Self> {
        Ok(Self {
            folder,
            options,
            policy: options.policy(&Limits::default()),
            root: Target::of::<T>()?,
            accept: |payload, limits| without_world(|| seam::stage::<T>(payload, limits).map(drop)),
            summary: Summary::default(),
            failures: Vec::new(),
        })
    }

    fn is_unaided(&self) -> bool {
        self.policy
            .data
            .iter()
            .any(|loan| loan.get::<Unaided>().is_some())
    }
}
