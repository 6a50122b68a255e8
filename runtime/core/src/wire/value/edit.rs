//! Edits: each replaces a stretch of the bytes, and stands only if the whole is sound after it.

use super::part::{Part, PathSegment, Within};
use super::path::{Located, Token, locate};
use super::{Encoded, Value, check};
use crate::path::Segment;
use crate::wire::described::offset_in;
use crate::wire::shape::{self, Builder, Content, Head, Shape, Type};
use crate::wire::{Limits, Reader, Writer, root};
use crate::{Error, ErrorKind, Result, SaveGame};
use std::collections::HashSet;
use std::ops::Range;

/// Bytes to put in the place of others.
pub(super) type Splice = (Range<usize>, Encoded);

impl Value {
    /// Replaces the part at a [path](super#paths) with a value that is saved as the same type.
    ///
    /// The index just past a `Vec`'s end adds an item. With the feature `json`, a key that a map
    /// lacks adds an entry.
    ///
    /// # Errors
    ///
    /// If nothing is at the path, the types differ, or a set would hold an item twice.
    pub fn set<T: SaveGame>(&mut self, path: &str, value: &T) -> Result<()> {
        let (given, limits) = (shape::Layout::of::<T::Save>()?, self.limits);
        self.put(path, |_, shape, content| {
            let expected = content.name(shape);
            if expected != given.name {
                let message = format!("expected `{expected}`, found `{}`", given.name);
                return Err(Error::new(ErrorKind::Mismatch, message));
            }
            check_definitions(&given.shape, shape)?;
            root::encode_described(value, &limits)
        })
    }

    /// [`set`](Self::set) from JSON, in the form that a [`Part`] displays. Needs the feature `json`.
    ///
    /// # Errors
    ///
    /// Also if the text is not JSON, or does not fit the type. The error has the path to the fault.
    #[cfg(feature = "json")]
    pub fn set_json(&mut self, path: &str, json: &str) -> Result<()> {
        let limits = self.limits;
        self.put(path, |value, shape, content| {
            let json = super::json::Json::parse(json)?;
            super::json::encode(shape, content, &value.sites()?, json, &limits)
        })
    }

    /// Takes an item or an entry out of its `Vec`, set or map.
    ///
    /// # Errors
    ///
    /// If the path leads to anything else.
    pub fn remove(&mut self, path: &str) -> Result<()> {
        let reached = locate(self.root(), path)?;
        let part = reached.part()?;
        let (mut range, blob) = (self.range(part.bytes), self.blob_around(part));
        let resized = match reached {
            Located::Child { parent, step, .. } => {
                if let PathSegment::Key { key, .. } = step {
                    range.start = self.range(key.bytes).start;
                }
                self.resize(parent, |length| length - 1)
            }
            _ => None,
        };
        let message = "only an item of a `Vec` or a set, or an entry of a map, can be removed";
        let resized = resized.ok_or_else(|| Error::new(ErrorKind::Invalid, message));
        let edited =
            resized.and_then(|length| self.apply(vec![length, (range, Encoded::default())], blob));
        edited.map_err(at(path))
    }

    fn put(
        &mut self,
        path: &str,
        encode: impl FnOnce(&Self, &Shape, Content<'_>) -> Result<Encoded>,
    ) -> Result<()> {
        let encode = |shape, content| encode(self, shape, content).map_err(at(path));
        let (splices, blob) = match locate(self.root(), path)? {
            Located::Root(part) | Located::Child { part, .. } => {
                let new = encode(part.shape, part.content)?;
                (vec![(self.range(part.bytes), new)], self.blob_around(part))
            }
            Located::Vacant(parent, token) => {
                let parent = parent.innermost();
                let length = self.resize(parent, |length| length + 1);
                let length = length.ok_or_else(|| token.not_in(parent))?;
                let (key, ty) = match parent.open().0 {
                    Head::List(item, end) if token.text.parse() == Ok(end) => {
                        (Encoded::default(), item)
                    }
                    Head::Map([key, value], _) if token.position().is_none() => (
                        self.new_key(parent.shape, key, token).map_err(at(path))?,
                        value,
                    ),
                    _ => return Err(token.not_in(parent)),
                };
                let item = encode(parent.shape, Content::Type(ty))?;
                let end = self.range(parent.bytes).end;
                (
                    vec![length, (end..end, key), (end..end, item)],
                    self.blob_around(parent),
                )
            }
        };
        self.apply(splices, blob).map_err(at(path))
    }

    #[cfg(feature = "json")]
    fn new_key(&self, shape: &Shape, ty: &Type, token: Token<'_>) -> Result<Encoded> {
        use super::json::{Json, encode};
        let (sites, limits) = (&self.sites()?, &self.limits);
        let read = |text: &str| encode(shape, ty.into(), sites, Json::parse(text)?, limits);
        read(token.text).or_else(|error| match token.text.starts_with(['"', '[', '{']) {
            true => Err(error),
            false => read(&super::text::quoted(token.text).to_string()),
        })
    }

    #[cfg(not(feature = "json"))]
    fn new_key(&self, _: &Shape, _: &Type, _: Token<'_>) -> Result<Encoded> {
        let message = "the map has no such key; to add one, turn on the feature `json`";
        Err(Error::new(ErrorKind::Missing, message))
    }

    /// Changes a collection's length, unless that is fixed.
    pub(super) fn resize(
        &self,
        collection: Part<'_>,
        new: impl Fn(usize) -> usize,
    ) -> Option<Splice> {
        let (Head::List(_, length) | Head::Set(_, length) | Head::Map(_, length), cursor) =
            collection.open()
        else {
            return None;
        };
        let prefix =
            self.range(collection.innermost().bytes).start..self.range(cursor.rest()).start;
        let mut out = Builder::new(&Limits::NONE);
        out.collection(new(length));
        Some((prefix, out.finish_described().ok()?))
    }

    /// Where a slice of the value's bytes is among them.
    pub(super) fn range(&self, slice: &[u8]) -> Range<usize> {
        let start = offset_in(&self.bytes, slice);
        start..start + slice.len()
    }

    pub(super) fn blob_around(&self, part: Part<'_>) -> Option<Range<usize>> {
        match part.within {
            Within::Blob(blob) => Some(self.range(blob)),
            Within::Payload(..) => None,
        }
    }

    /// `blob` is the described blob that the splices are in, if any.
    fn apply(&mut self, mut splices: Vec<Splice>, blob: Option<Range<usize>>) -> Result<()> {
        let mut first = splices.first().map_or(0, |(range, _)| range.start);
        if let Some(blob) = blob {
            let old = self.range(Reader::new(&self.bytes[blob.clone()], &self.limits).bytes()?);
            let (new, _) = self.spliced(old.clone(), splices);
            let mut out = Writer::new(&Limits::NONE);
            out.blob(&new, self.descriptions.at(blob.start));
            first = first - old.start + blob.start + out.bytes.len() - new.len();
            let descriptions = out.take_descriptions();
            splices = vec![(blob, (out.bytes, descriptions))];
        }
        let edited = self.spliced(0..self.bytes.len(), splices);
        check(&self.shape, &edited, &self.limits)?;
        let (bytes, descriptions) = &edited;
        check_keys(
            Part::root(&self.shape, bytes, descriptions),
            bytes[first..].as_ptr(),
        )?;
        (self.bytes, self.descriptions) = edited;
        Ok(())
    }

    pub(super) fn spliced(&self, mut whole: Range<usize>, splices: Vec<Splice>) -> Encoded {
        let mut out = Writer::new(&Limits::NONE);
        for (old, (new, descriptions)) in splices {
            out.copy_from(&self.bytes, &self.descriptions, whole.start..old.start);
            out.copy_from(&new, &descriptions, 0..new.len());
            whole.start = old.end;
        }
        out.copy_from(&self.bytes, &self.descriptions, whole);
        let descriptions = out.take_descriptions();
        (out.bytes, descriptions)
    }
}

/// Refuses equal keys in the maps and sets around the byte at `edited`.
fn check_keys(part: Part<'_>, edited: *const u8) -> Result<()> {
    let mut keys = HashSet::new();
    for (step, child) in part.children() {
        if let PathSegment::Key { key, .. } = step
            && !keys.insert(key.bytes)
        {
            let message = "that would make two keys equal, so one of them would be lost";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        if child.bytes.as_ptr_range().contains(&edited) {
            check_keys(child, edited)?;
        }
    }
    Ok(())
}

/// Compares the members of equally named types, since the save may be of another version.
fn check_definitions(given: &Shape, saved: &Shape) -> Result<()> {
    let outline = |shape: &Shape, name: &str| {
        let definition = shape.definitions.iter().find(|it| it.name == name)?;
        Some(shape.lines_of(definition))
    };
    let mut names = given.definitions.iter().map(|it| &it.name);
    match names.find(|name| outline(given, name) != outline(saved, name)) {
        None => Ok(()),
        Some(name) => {
            let message = format!("the save's `{name}` differs from the code's; migrate it first");
            Err(Error::new(ErrorKind::Mismatch, message))
        }
    }
}

fn at(path: &str) -> impl Fn(Error) -> Error {
    move |error| error.at(Segment::Root(path.trim().trim_start_matches('.')))
}
