//! Edits: each replaces a stretch of the bytes, and stands only if the whole is sound after it.

use super::part::{Part, PathSegment};
use super::path::{Located, Token, locate};
use super::{Value, check};
use crate::path::Segment;
use crate::wire::shape::{self, Builder, Content, Head, Shape, Type};
use crate::wire::{Limits, root};
use crate::{Error, ErrorKind, Result, SaveGame};
use std::collections::HashSet;
use std::ops::Range;

/// Bytes to put in the place of others.
type Splice = (Range<usize>, Vec<u8>);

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
        self.put(path, |shape, content| {
            let expected = content.name(shape);
            if expected != given.name {
                let message = format!("expected `{expected}`, found `{}`", given.name);
                return Err(Error::new(ErrorKind::Mismatch, message));
            }
            check_definitions(&given.shape, shape)?;
            root::encode(value, &limits)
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
        self.put(path, |shape, content| {
            super::json::encode(shape, content, super::json::Json::parse(json)?, &limits)
        })
    }

    /// Takes an item or an entry out of its `Vec`, set or map.
    ///
    /// # Errors
    ///
    /// If the path leads to anything else.
    pub fn remove(&mut self, path: &str) -> Result<()> {
        let reached = locate(self.root(), path)?;
        let mut range = self.range(reached.part()?.bytes);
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
        let edited = resized.and_then(|length| self.apply(vec![length, (range, Vec::new())]));
        edited.map_err(at(path))
    }

    fn put(
        &mut self,
        path: &str,
        encode: impl FnOnce(&Shape, Content<'_>) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let encode = |content| encode(&self.shape, content).map_err(at(path));
        let splices = match locate(self.root(), path)? {
            Located::Root(part) | Located::Child { part, .. } => {
                vec![(self.range(part.bytes), encode(part.content)?)]
            }
            Located::Vacant(parent, token) => {
                let length = self.resize(parent, |length| length + 1);
                let length = length.ok_or_else(|| token.not_in(parent))?;
                let (mut entry, ty) = match parent.open().0 {
                    Head::List(item, end) if token.text.parse() == Ok(end) => (Vec::new(), item),
                    Head::Map([key, value], _) if token.position().is_none() => {
                        (self.new_key(key, token).map_err(at(path))?, value)
                    }
                    _ => return Err(token.not_in(parent)),
                };
                entry.extend(encode(Content::Type(ty))?);
                let end = self.range(parent.bytes).end;
                vec![length, (end..end, entry)]
            }
        };
        self.apply(splices).map_err(at(path))
    }

    #[cfg(feature = "json")]
    fn new_key(&self, ty: &Type, token: Token<'_>) -> Result<Vec<u8>> {
        use super::json::{Json, encode};
        let (shape, limits) = (&self.shape, &self.limits);
        let read = |text: &str| encode(shape, ty.into(), Json::parse(text)?, limits);
        read(token.text).or_else(|error| match token.text.starts_with(['"', '[', '{']) {
            true => Err(error),
            false => read(&super::text::quoted(token.text).to_string()),
        })
    }

    #[cfg(not(feature = "json"))]
    fn new_key(&self, _: &Type, _: Token<'_>) -> Result<Vec<u8>> {
        let message = "the map has no such key; to add one, turn on the feature `json`";
        Err(Error::new(ErrorKind::Missing, message))
    }

    /// Changes a collection's length, unless that is fixed.
    fn resize(&self, collection: Part<'_>, new: impl Fn(usize) -> usize) -> Option<Splice> {
        let (Head::List(_, length) | Head::Set(_, length) | Head::Map(_, length), cursor) =
            collection.open()
        else {
            return None;
        };
        let prefix = self.range(collection.bytes).start..self.range(cursor.rest()).start;
        let mut out = Builder::new(&Limits::NONE);
        out.collection(new(length));
        Some((prefix, out.written().to_vec()))
    }

    /// Where a slice of the value's bytes is among them.
    fn range(&self, slice: &[u8]) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.bytes.as_ptr().addr();
        start..start + slice.len()
    }

    fn apply(&mut self, splices: Vec<Splice>) -> Result<()> {
        let first = splices.first().map_or(0, |(range, _)| range.start);
        let mut bytes = self.bytes.clone();
        for (range, new) in splices.into_iter().rev() {
            bytes.splice(range, new);
        }
        check(&self.shape, &bytes, &self.limits)?;
        check_keys(Part::root(&self.shape, &bytes), bytes[first..].as_ptr())?;
        self.bytes = bytes;
        Ok(())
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
