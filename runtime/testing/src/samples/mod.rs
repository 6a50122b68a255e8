//! A folder of saves from earlier releases, with the values that they must load as.

mod check;
mod conditions;
mod crossing;
mod expected;
mod folder;
mod gaps;
mod generated;
mod make;
mod record;
mod sample;
mod verdict;
mod write;

use super::Summary;
pub(crate) use check::Occasion;
use savegame_core::seam;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Policy, Target};
use savegame_core::{FromSave, Limits, LoadOptions, Result, SaveGame};
#[cfg(feature = "world")]
use savegame_world::seam::without_world;
use std::collections::BTreeSet;
use std::path::Path;
pub(crate) use write::Extent;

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
/// One that lists every sample that failed. Also if no sample loads, and
/// [`Missing`](savegame_core::ErrorKind::Missing) if the folder has no save of `T`.
pub fn check_samples<T: FromSave>(
    folder: impl AsRef<Path>,
    options: &LoadOptions<'_>,
) -> Result<Summary> {
    check::<T>(folder.as_ref(), options, Some(resave::<T>), Occasion::Check)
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
    check::<T>(folder.as_ref(), options, None, Occasion::Check)
}

/// Adds what `folder` lacks for the root `T`: samples of each version that is not a draft, and
/// every save's expected values at those versions. It never changes a value that is there.
///
/// `cargo savegame release` does this. Call it yourself afterwards if a step needs game data.
///
/// # Errors
///
/// If `T` has no schema, a step panics, a player's save does not load, or a file cannot be written.
pub fn write_samples<T: SaveGame>(
    folder: impl AsRef<Path>,
    options: &LoadOptions<'_>,
) -> Result<Summary> {
    write::<T>(folder.as_ref(), options, Extent::Everything)
}

pub(crate) fn write<T: SaveGame>(
    folder: &Path,
    options: &LoadOptions<'_>,
    extent: Extent,
) -> Result<Summary> {
    Sampler::new::<T>(folder, options)?.write(extent)
}

pub(crate) fn check<T: SaveGame>(
    folder: &Path,
    options: &LoadOptions<'_>,
    resave: Option<Resave>,
    occasion: Occasion,
) -> Result<Summary> {
    Sampler::new::<T>(folder, options)?.check(resave, occasion)
}

pub(crate) fn gaps<T: SaveGame>(
    folder: &Path,
    options: &LoadOptions<'_>,
) -> Result<BTreeSet<String>> {
    Sampler::new::<T>(folder, options)?.gaps()
}

pub(crate) fn resave<T: FromSave>(payload: &[u8], limits: &Limits) -> Result<Vec<u8>> {
    let value = without_world(|| seam::decode::<T>(payload, limits))?;
    without_world(|| seam::encode(&value, limits))
}

#[cfg(not(feature = "world"))]
fn without_world<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Loads a payload as the game's type, and saves that.
pub(crate) type Resave = fn(&[u8], &Limits) -> Result<Vec<u8>>;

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
    /// Whether a sample has failed for being from a branch that the schema lacks.
    lacks_branch: bool,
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
            lacks_branch: false,
        })
    }

    fn is_unaided(&self) -> bool {
        self.policy
            .data
            .iter()
            .any(|loan| loan.get::<Unaided>().is_some())
    }
}
