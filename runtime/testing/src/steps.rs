//! Runs a schema's steps on values that no one thought of.

use super::Summary;
use super::generate::Generator;
use savegame_core::seam::methods::*;
use savegame_core::seam::{self, Contents, Migration};
use savegame_core::seam::{Loan, OwnStepsOnly, Policy, Target};
use savegame_core::value::Value;
use savegame_core::{Error, ErrorKind, Limits, LoadOptions, Report, Result, SaveGame, Section};
use std::ops::Range;

/// Runs a random value of every past version of the root `T` through the steps, for each seed.
///
/// The values lean to extremes: 0, the largest number, NaN, empty text and empty collections. They
/// may be nonsense, so a step that returns an error is not a failure. Lend game data in `options`.
///
/// # Errors
///
/// If a step panics or overflows: the message has the version, the seed and the value. Also if a step needs
/// game data that was not lent, or `T` has no schema.
pub fn check_steps<T: SaveGame>(seeds: Range<u64>, options: &LoadOptions<'_>) -> Result<Summary> {
    let (root, limits) = (Target::of::<T>()?, Limits::default());
    alone(&options.policy(&limits), |policy| {
        check(root, seeds, policy)
    })
}

/// Lets `work` take a value through its own steps, though a field moves from it to another root.
pub(super) fn alone<R>(policy: &Policy<'_>, work: impl FnOnce(&Policy<'_>) -> R) -> R {
    let data = [policy.data, &[Loan(&OwnStepsOnly)]].concat();
    work(&Policy {
        data: &data,
        ..*policy
    })
}

fn check(root: &Target, seeds: Range<u64>, policy: &Policy<'_>) -> Result<Summary> {
    let versions = root.versions()?;
    let mut summary = Summary::default();
    for (position, from) in versions.iter().enumerate() {
        let later @ [.., last] = &versions[position + 1..] else {
            break;
        };
        let (version, generator) = (from.stamp().version(), Generator::new(from.shape()));
        let mut refusals = Vec::new();
        for seed in seeds.clone() {
            let payload = generator.random(seed)?;
            let save = Section::from_parts(from.stamp().clone(), from.shape_bytes(), payload);
            match migrate(&save, last, policy) {
                Ok(_) => {}
                Err(Stop::Refused(error)) if error.lacks_lent_data() => return Err(error),
                Err(Stop::Refused(error)) => refusals.push(error),
                Err(Stop::Panicked(panic)) => {
                    let panics =
                        |to: &&Target| matches!(migrate(&save, to, policy), Err(Stop::Panicked(_)));
                    let step = later.iter().find(panics).unwrap_or(last).stamp().version();
                    let message = format!(
                        "the step to version {step} panicked ({panic}) on this value of version \
                         {version}, from seed {seed}; make it return an error or a value:\n{:#}",
                        save.value(&policy.limits)?.root()
                    );
                    return Err(Error::new(ErrorKind::Migration, message));
                }
            }
            summary.checked += 1;
        }
        summary.notes.extend(refusals.first().map(|first| {
            let count = refusals.len();
            format!("the steps refused {count} values of version {version}, such as: {first}")
        }));
    }
    Ok(summary)
}

/// How the game's code gave no value.
pub(super) enum Stop {
    Refused(Error),
    /// An overflow in an `expr` counts as one, as in a debug build.
    Panicked(String),
}

/// Runs the game's code.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T, Stop> {
    seam::guard(work).map_err(Stop::from)
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        // A step's panic or overflow is the cause of its `Migration` error.
        let cause = error.underlying().and_then(|it| it.downcast_ref::<Error>());
        let aborted = cause
            .or(Some(&error))
            .filter(|it| it.kind() == ErrorKind::Aborted);
        match aborted.and_then(Error::underlying) {
            Some(text) => Self::Panicked(text.to_string()),
            None => Self::Refused(error),
        }
    }
}

pub(super) fn migrate(save: &Section, to: &Target, policy: &Policy<'_>) -> Result<Value, Stop> {
    guarded(|| {
        let ((stamp, _), limits) = (save.typed()?, &policy.limits);
        let migration = Migration::new(stamp, to, Contents::One)?;
        let (new, descriptions, _) = save.migrated(migration, policy, &mut Report::default())?;
        Value::described(to.stamp(), to.shape_bytes(), new, descriptions, limits)
    })
}
