//! Serde values as bincode blobs.

mod by_name;
mod by_position;
mod differences;
mod doubts;
mod draft;
mod irregular;
mod outline;
mod raw_entity;
mod sample;
pub(super) mod survey;

#[cfg(feature = "json")]
pub(super) use differences::{DECLARE_IT, Differences, lost_items, short_name};
pub(crate) use draft::Draft;
pub(super) use outline::Outline;
pub(super) use sample::make;
pub(crate) use survey::survey;

use super::adapter;
use crate::data::Blob;
use crate::path::Segment;
use crate::wire::described::{Origin, Structure, scope};
use crate::wire::limits::Budget;
use crate::wire::shape::Shape;
use crate::wire::{Limits, Reader, Writer, sampling};
use crate::{Error, ErrorKind, ReportEntry, Result};
use by_name::Matcher;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt;
use std::sync::Arc;

/// Saves any serde type as a bincode blob. `#[save(serde)]` is short for it.
///
/// The save also records the names and types inside, and a load matches them by name. Saving reads
/// the blob back, and fails if the value would not load as it was written.
#[derive(Debug)]
pub enum Serde {}

adapter! {
    impl[T: Serialize + DeserializeOwned] Serde: T => Blob;
    encode(value, out) { encode(value, out) }
    decode(input) { decode(input) }
}

impl Blob {
    /// Makes the blob that `#[save(serde)]` would save for `value`.
    ///
    /// The value may stand in for the field's type, as a tuple does for a struct. It is then read by
    /// position.
    ///
    /// # Errors
    ///
    /// If the value would not load again.
    pub fn from_serde<T: Serialize + DeserializeOwned>(value: &T) -> Result<Self> {
        let mut draft = Draft::default();
        let (bytes, irregular) = write(value, &mut draft, &mut Budget::new(&Limits::default()))?;
        let structure = irregular.is_none().then(|| draft.finish(Origin::StandIn));
        Ok(Self::described(bytes, structure.map(Arc::new)))
    }

    /// Reads the value in a blob: by name if `T` has the blob's names, or else by position, so that
    /// a tuple can stand in for a struct.
    ///
    /// # Errors
    ///
    /// If the bytes do not fit `T`, or `T` has only some of the blob's names, in other places. Also
    /// if it would go by position, and the schema records other positions than the blob has.
    pub fn to_serde<T: DeserializeOwned>(&self) -> Result<T> {
        let budget = &mut Budget::new(&Limits::default());
        if let Some(structure) = self.structure().filter(|it| it.origin != Origin::Irregular) {
            let mut matcher = Matcher::new(reader(&self.0, budget), &structure.shape, false, false);
            let read = by_name(&mut matcher).and_then(|value| {
                let differences = std::mem::take(&mut matcher.differences);
                differences.require_nothing_dropped().map(|()| value)
            });
            if matcher.is_reordered || read.is_ok() {
                return read;
            } else if structure.is_outdated {
                let message = "the blob is still laid out as in an earlier version";
                let hint = "read it by name, into a struct with its fields";
                return Err(Error::new(ErrorKind::Mismatch, message).with_hint(hint));
            }
        }
        by_position(&self.0, budget).map_err(does_not_fit)
    }
}

fn encode<T: Serialize + DeserializeOwned>(value: &T, out: &mut Writer) -> Result<()> {
    // `write` reads the blob back, so only a key needs a trial.
    out.note_inexact();
    let start = out.written();
    let recording = out.recording.get_or_insert_default();
    let (entry, draft) = recording.draft::<T>();
    let (bytes, irregular) = write(value, draft, &mut out.budget)?;
    match irregular {
        Some(structure) => recording.describe(start, Some(&Arc::new(structure))),
        None => recording.use_entry(start, Some(entry)),
    }
    out.bytes(&bytes);
    Ok(())
}

/// Gives the bytes, and a structure of their own unless they load by the draft's.
fn write<T: Serialize + DeserializeOwned>(
    value: &T,
    draft: &mut Draft,
    budget: &mut Budget,
) -> Result<(Vec<u8>, Option<Structure>)> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard())
        .map_err(|cause| unreadable(&cause))?;
    let before = budget.clone();
    let again: T = by_position(&bytes, budget).map_err(|error| match error.kind() {
        ErrorKind::Limit => error,
        _ => unreadable(&error),
    })?;
    // A field that was left out shifts those after it, which may still parse.
    let (outline, loaded) = (Outline::of(value)?, Outline::of(&again)?);
    if outline != loaded {
        if is_smaller(&again, bytes.len()) {
            outline.check_items(&loaded)?;
        }
        return Err(unreadable(&"it comes back with other fields"));
    }
    drop(again);
    outline.suspects.try_each(|number| {
        let encoded = bincode::serde::encode_to_vec(number, bincode::config::standard()).ok()?;
        let at = bytes.windows(encoded.len()).position(|it| it == encoded)?;
        let zeroed = [&bytes[..at], &[0], &bytes[at + encoded.len()..]].concat();
        let read = by_position::<T>(&zeroed, &mut before.clone());
        read.err().map(|it| it.to_string())
    })?;
    let is_regular = draft.add(value).is_ok() && goes_by_name::<T>(&bytes, &draft.shape, &before);
    let irregular = (!is_regular).then(|| irregular::structure(&outline, bytes.len()));
    Ok((bytes, irregular))
}

/// Whether `T` reads what it wrote by name. It may not, where its own impls disagree on a name.
fn goes_by_name<T: Serialize + DeserializeOwned>(
    bytes: &[u8],
    shape: &Shape,
    budget: &Budget,
) -> bool {
    let mut matcher = Matcher::new(reader(bytes, budget), shape, true, false);
    matches!(matched::<T>(&mut matcher), Ok((_, entries)) if entries.is_empty())
}

/// Whether a value that was read from `size` bytes writes fewer, as when its type filters items.
fn is_smaller(value: &impl Serialize, size: usize) -> bool {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard());
    bytes.is_ok_and(|it| it.len() < size)
}

fn unreadable(cause: &dyn fmt::Display) -> Error {
    let message = format!("bincode cannot read this serde value back ({cause})");
    let hint = "for `untagged`, `tag`, `flatten` and `skip_serializing_if`, use \
        `#[save(with = savegame::adapter::Json)]`";
    Error::new(ErrorKind::Unsavable, message).with_hint(hint)
}

fn decode<T: Serialize + DeserializeOwned>(input: &mut Reader<'_>) -> Result<T> {
    let (start, structure) = (input.rest, scope::structure_at(input.rest));
    let bytes = input.bytes()?;
    let saved = &start[..start.len() - input.rest.len()];
    let Some(structure) = structure else {
        let read = || by_position(bytes, &mut input.budget).map_err(does_not_fit);
        let answer = survey::answer(bytes).or_else(|| sampling::answer(saved, bytes, make, encode));
        return answer.unwrap_or_else(read);
    };
    let (value, entries) = described(bytes, &structure, &mut input.budget)?;
    if let Some(entries) = entries {
        scope::note_difference(saved, entries, |out| encode(&value, out));
    }
    Ok(value)
}

/// Gives the value, and the report's entries if today's type would save it in another way.
fn described<T: Serialize + DeserializeOwned>(
    bytes: &[u8],
    structure @ Structure { shape, origin, .. }: &Structure,
    budget: &mut Budget,
) -> Result<(T, Option<Vec<ReportEntry>>)> {
    if *origin == Origin::Irregular {
        let value = by_position(bytes, budget).map_err(does_not_fit)?;
        return irregular::check(&value, bytes.len(), structure)
            .map(|lost| (value, lost.map(|it| vec![it])));
    }
    let is_own = *origin != Origin::StandIn;
    let mut matcher = Matcher::new(reader(bytes, budget), shape, is_own, scope::is_lossy());
    let read = matched::<T>(&mut matcher);
    let is_conversion = |entry: &_| matches!(entry, ReportEntry::Converted { .. });
    let is_whole = matches!(&read, Ok((_, entries)) if entries.iter().all(is_conversion));
    if !(is_own || is_whole || matcher.is_reordered) {
        match by_position(bytes, budget) {
            Ok(value) => return Ok((value, Some(Vec::new()))),
            Err(error) if read.is_err() => return Err(does_not_fit(error)),
            Err(_) => {}
        }
    }
    let (value, mut entries) = read?;
    if matcher.items > 0 && Outline::of(&value).is_ok_and(|it| it.items < matcher.items) {
        entries.push(differences::lost_items(&differences::short_name::<T>()));
    }
    *budget = matcher.input.budget.clone();
    // Aliases make an unchanged type know other names, so then what it writes decides.
    let writes_the_same = || Draft::continuing(shape).add(&value).is_ok();
    let is_plain = *origin == Origin::Field && entries.is_empty();
    let is_same = is_plain && (matcher.has_same_names() || writes_the_same());
    Ok((value, (!is_same).then_some(entries)))
}

fn matched<T: Serialize + DeserializeOwned>(
    matcher: &mut Matcher<'_, '_>,
) -> Result<(T, Vec<ReportEntry>)> {
    let value = by_name(matcher)?;
    matcher.settle(&value)?;
    let differences = std::mem::take(&mut matcher.differences);
    Ok((value, differences.into_entries()?))
}

fn by_name<T: DeserializeOwned>(matcher: &mut Matcher<'_, '_>) -> Result<T> {
    let value = T::deserialize(matcher.root()).map_err(|Failure(error)| error)?;
    matcher.input.clone().finish().map(|()| value)
}

fn by_position<T: DeserializeOwned>(bytes: &[u8], budget: &mut Budget) -> Result<T> {
    let mut input = reader(bytes, budget);
    let value = T::deserialize(by_position::Blob(&mut input)).map_err(|Failure(error)| error)?;
    *budget = input.budget.clone();
    input.finish().map(|()| value)
}

fn reader<'a>(bytes: &'a [u8], budget: &Budget) -> Reader<'a> {
    let mut input = Reader::new(bytes, &budget.limits);
    input.budget = budget.clone();
    input
}

fn does_not_fit(error: Error) -> Error {
    if error.kind() == ErrorKind::Limit {
        return error;
    }
    let message = format!("the serde blob does not fit its type ({error})");
    let hint = "if the type changed, migrate the blob with a `change` in the schema";
    Error::new(ErrorKind::Invalid, message).with_hint(hint)
}

/// Our error as serde's, which keeps serde's traits off the public type.
#[derive(Debug)]
pub(super) struct Failure(Error);

impl Failure {
    #[cold]
    fn at(self, segment: Segment<'_>) -> Self {
        Self(self.0.at(segment))
    }
}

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

    fn missing_field(field: &'static str) -> Self {
        let message = format!("`{field}` is not in the save and has no default");
        let hint = "give it `#[serde(default)]`, or convert the value with a `change` in a schema";
        Self(Error::new(ErrorKind::Mismatch, message).with_hint(hint))
    }
}

impl serde::ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(ErrorKind::Unsavable, message.to_string()))
    }
}
