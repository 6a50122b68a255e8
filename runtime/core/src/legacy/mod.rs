//! Imports the files that a game wrote with serde, before it used this crate.
//!
//! Make each layout of those files a version of the schema, and name its generated type in a
//! [`Layout`]. [`convert`] finds the one that a file has. The game keeps none of its old structs.

mod foreign;
mod layout;
mod members;
mod named;
mod read;

pub use foreign::Original;
pub use layout::Layout;
pub use read::{Parsed, Seed};

use crate::wire::Target;
use crate::wire::migrate::{Contents, Migration};
use crate::{Document, Error, ErrorKind, Limits, LoadOptions, Report, Result, SaveGame, Section};
use std::fmt::Display;

/// Turns a serde file into the bytes of a save of `T`, at the version whose layout it has. Give
/// those to [`from_bytes`](crate::from_bytes), or to [`Store::write_bytes`](crate::Store::write_bytes)
/// with [`Replace::Nothing`](crate::Replace::Nothing), so that they never replace later progress.
///
/// `read` is called once for each layout. It runs the file's format on the seed, and returns the
/// result with the number of bytes that were read. A layout fits only if that is all of them.
/// Where several fit, their steps run with `options`, and must all end in the same value.
///
/// # Errors
///
/// [`NotASave`](ErrorKind::NotASave) if no layout fits, with each one's reason.
/// [`Diverged`](ErrorKind::Diverged) if several fit and their results differ.
/// [`Mismatch`](ErrorKind::Mismatch) if a layout has a mistake, or lacks an order or an original that the
/// format needs. [`Limit`](ErrorKind::Limit) if the file is too large.
pub fn convert<T: SaveGame, E: Display>(
    file: &[u8],
    layouts: &[Layout],
    options: &LoadOptions<'_>,
    mut read: impl FnMut(Seed<'_>) -> Result<(Parsed, usize), E>,
) -> Result<Vec<u8>> {
    let (target, limits) = (
        Target::of::<T>()?,
        options.policy(&Limits::default()).limits,
    );
    limits.check_size(file.len())?;
    let (mut fitting, mut reasons) = (Vec::new(), Vec::new());
    for layout in layouts {
        let version = layout.checked_for(target)?;
        let mut reading = read::Reading::new(layout, version.shape(), &limits);
        let outcome = read(reading.seed());
        let name = format!("version {}", version.stamp().version());
        match (reading.finish()?, outcome) {
            (_, Err(error)) => reasons.push(format!("as {name}: {error}")),
            (_, Ok((_, size))) if size != file.len() => {
                reasons.push(format!(
                    "as {name}: it ends after {size} of {} bytes",
                    file.len()
                ));
            }
            (payload, Ok(_)) => {
                let (stamp, shape) = (version.stamp().clone(), version.shape_bytes());
                fitting.push(Section::from_parts(stamp, shape, payload.finish()?));
            }
        }
    }
    if fitting.is_empty() {
        let reasons: String = reasons.iter().map(|it| format!("; {it}")).collect();
        let error = Error::new(
            ErrorKind::NotASave,
            format!("no layout fits the file{reasons}"),
        );
        return Err(error.with_hint(
            "if the game wrote it, add its layout, and name each field that has a `Uuid` or a \
             `SparseSecondaryMap` in `Layout::holds`",
        ));
    }
    check_agreement(&fitting, target, options)?;
    let mut document = Document::new().with_limits(limits);
    document.insert_section(Document::MAIN, fitting.swap_remove(0));
    document.to_bytes()
}

/// A step that fails does not rule its layout out, because the fault may be the step's.
fn check_agreement(fitting: &[Section], target: &Target, options: &LoadOptions<'_>) -> Result<()> {
    let [first, others @ ..] = fitting else {
        return Ok(());
    };
    let policy = options.policy(&Limits::default());
    let today = |section: &Section| {
        let migration = Migration::new(section.typed()?.0, target, Contents::One)?;
        let migrated = section.migrated(migration, &policy, &mut Report::default());
        migrated.map(|(payload, ..)| payload)
    };
    let expected = std::cell::LazyCell::new(|| today(first).ok());
    for other in others {
        let result = today(other);
        if expected.is_some() && result.as_ref().ok() == expected.as_ref() {
            continue;
        }
        let [one, another] = [first, other].map(Section::version);
        let message = format!(
            "the file fits a layout of version {one} and one of version {another}, which do not \
             give the same value"
        );
        let hint =
            "tell by the file's date or folder, or ask the player, and give only that layout";
        let error = Error::new(ErrorKind::Diverged, message).with_hint(hint);
        return Err(match result.and_then(|_| today(first)) {
            Ok(_) => error,
            Err(cause) => error.with_source(cause),
        });
    }
    Ok(())
}
