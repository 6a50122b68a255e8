//! Serde values as bincode blobs.

mod deserializer;
mod outline;

pub(super) use outline::Outline;

use super::adapter;
use crate::data::Blob;
use crate::wire::limits::Budget;
use crate::wire::{Limits, Reader};
use crate::{Error, ErrorKind, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt;

/// Saves any serde type as a bincode blob. `#[save(serde)]` is short for it.
///
/// Saving reads the blob back, and fails if the value would not load as it was written.
/// No shape describes a blob, so a change inside it is not a compile error.
#[derive(Debug)]
pub enum Serde {}

adapter! {
    impl[T: Serialize + DeserializeOwned] Serde: T => Blob;
    encode(value, out) {
        // `write` reads the blob back, so only a key needs a trial.
        out.note_inexact();
        let bytes = write(value, &mut out.budget)?;
        out.bytes(&bytes);
        Ok(())
    }
    decode(input) { read(input.bytes()?, &mut input.budget) }
}

impl Blob {
    /// Makes the blob that `#[save(serde)]` would save for `value`.
    ///
    /// # Errors
    ///
    /// If the value would not load again.
    pub fn from_serde<T: Serialize + DeserializeOwned>(value: &T) -> Result<Self> {
        write(value, &mut Budget::new(&Limits::default())).map(Self)
    }

    /// Reads the value in a blob.
    ///
    /// # Errors
    ///
    /// If the bytes do not fit `T`. A blob has no names, so bytes of another type may fit too.
    pub fn to_serde<T: DeserializeOwned>(&self) -> Result<T> {
        read(&self.0, &mut Budget::new(&Limits::default()))
    }
}

fn write<T: Serialize + DeserializeOwned>(value: &T, budget: &mut Budget) -> Result<Vec<u8>> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard())
        .map_err(|cause| unreadable(&cause))?;
    let again: T = deserialize(&bytes, budget).map_err(|error| match error.kind() {
        ErrorKind::Limit => error,
        _ => unreadable(&error),
    })?;
    // A field that was left out shifts those after it, which may still parse.
    if Outline::of(value)? != Outline::of(&again)? {
        return Err(unreadable(&"it comes back with other fields"));
    }
    Ok(bytes)
}

fn unreadable(cause: &dyn fmt::Display) -> Error {
    let message = format!("bincode cannot read this serde value back ({cause})");
    let hint = "for `untagged`, `tag`, `flatten` and `skip_serializing_if`, use \
        `#[save(with = savegame::adapter::Json)]`";
    Error::new(ErrorKind::Unsavable, message).with_hint(hint)
}

fn read<T: DeserializeOwned>(bytes: &[u8], budget: &mut Budget) -> Result<T> {
    deserialize(bytes, budget).map_err(|error| match error.kind() {
        ErrorKind::Limit => error,
        _ => {
            let message = format!("the serde blob does not fit its type ({error})");
            let hint = "if the type changed, migrate the blob with a `change` in the schema";
            Error::new(ErrorKind::Invalid, message).with_hint(hint)
        }
    })
}

fn deserialize<T: DeserializeOwned>(bytes: &[u8], budget: &mut Budget) -> Result<T> {
    let mut input = Reader {
        rest: bytes,
        budget: budget.clone(),
        runs_hooks: true,
    };
    let value = T::deserialize(deserializer::Blob(&mut input)).map_err(|Failure(error)| error)?;
    *budget = input.budget.clone();
    input.finish().map(|()| value)
}

/// Our error as serde's, which keeps serde's traits off the public type.
#[derive(Debug)]
pub(super) struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Failure {}

impl serde::de::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(ErrorKind::Invalid, message.to_string()))
    }
}

impl serde::ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(ErrorKind::Unsavable, message.to_string()))
    }
}
