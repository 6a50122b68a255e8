//! Serde values as JSON text.

mod compare;
mod sample;

use super::Adapter;
use super::serde::{Outline, survey};
use crate::wire::described::scope;
use crate::wire::{Reader, Writer, sampling};
use crate::{Error, ErrorKind, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::mem::discriminant;

/// Saves a serde type as JSON text, for what bincode cannot read back: `untagged`, `tag`,
/// `flatten`, `skip_serializing_if` and `serde_json::Value`.
///
/// A load reports the fields that serde dropped or gave their defaults.
#[doc(hidden)]
#[derive(Debug)]
pub enum Json {}

impl<T: Serialize + DeserializeOwned> Adapter<T> for Json {
    type Save = String;

    fn capture(value: &T) -> Result<String> {
        let unsavable =
            |message, cause| Error::new(ErrorKind::Unsavable, message).with_source(cause);
        let outline = Outline::of(value)?;
        if outline.has_non_finite {
            let message = "JSON has no NaN or infinity";
            let hint = "use `#[save(serde)]` or derive `SaveGame`";
            return Err(Error::new(ErrorKind::Unsavable, message).with_hint(hint));
        }
        let text = serde_json::to_string(value)
            .map_err(|cause| unsavable("the value cannot be written as JSON", cause))?;
        let again: T = serde_json::from_str(&text)
            .map_err(|cause| unsavable("the value's JSON would not load again", cause))?;
        let loaded = Outline::of(&again)?;
        outline.check_items(&loaded)?;
        if discriminant(&again) != discriminant(value) || loaded != outline {
            let message = "the value's JSON would load as another value, as with look-alike \
                `untagged` variants or `Some(None)`";
            let hint = "derive `SaveGame` for the type";
            return Err(Error::new(ErrorKind::Unsavable, message).with_hint(hint));
        }
        outline.suspects.try_each(|number| {
            let zeroed = text.replacen(&number.to_string(), "0", 1);
            serde_json::from_str::<T>(&zeroed)
                .err()
                .map(|it| it.to_string())
        })?;
        Ok(text)
    }

    fn from_save(text: String) -> Result<T> {
        read(&text, &[])
    }

    // `capture` has read the text back, so only a key needs a trial.
    fn encode(value: &T, out: &mut Writer) -> Result<()> {
        out.note_inexact();
        out.recording();
        out.str(&Self::capture(value)?);
        Ok(())
    }

    fn decode(input: &mut Reader<'_>) -> Result<T> {
        let (start, text) = (input.rest, input.str()?);
        let saved = &start[..start.len() - input.rest.len()];
        survey::answer(text.as_bytes())
            .or_else(|| sampling::answer(saved, text.as_bytes(), sample::make, Self::encode))
            .unwrap_or_else(|| read(text, saved))
    }
}

/// `saved` is the text with its length, where it is in a payload.
fn read<T: Serialize + DeserializeOwned>(text: &str, saved: &[u8]) -> Result<T> {
    let value = serde_json::from_str(text).map_err(|cause| does_not_fit::<T>(text, cause))?;
    let entries = compare::with_text(&value, text, scope::is_lossy())?;
    if !entries.is_empty() {
        scope::note_difference(saved, entries, |out| Json::encode(&value, out));
    }
    Ok(value)
}

/// Parses the text again for the path, which a load that succeeds need not pay for.
fn does_not_fit<T: DeserializeOwned>(text: &str, cause: serde_json::Error) -> Error {
    let mut parser = serde_json::Deserializer::from_str(text);
    let message = match serde_path_to_error::deserialize::<_, T>(&mut parser) {
        Err(error) if error.path().iter().next().is_some() => {
            format!("the JSON does not fit the type at `{}`", error.path())
        }
        _ => "the JSON does not fit the type".to_owned(),
    };
    Error::new(ErrorKind::Invalid, message).with_source(cause)
}
