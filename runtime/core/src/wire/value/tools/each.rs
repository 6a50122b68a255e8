//! One edit in many places, for the cost of one.

use super::Match;
use crate::path::Segment;
use crate::wire::described::offset_in;
use crate::wire::shape::Head;
use crate::wire::value::edit::Splice;
use crate::wire::value::json::{Json, encode};
use crate::wire::value::part::Within;
use crate::wire::value::{Encoded, Part, PathSegment, Value, check};
use crate::wire::{Limits, Reader, Writer};
use crate::{Error, ErrorKind, Result};
use std::collections::HashSet;
use std::ops::Range;

/// A splice, and the described blob that it is in.
type Placed = (Option<Range<usize>>, Splice);

/// Checks that JSON fits a part of `value`, without making the edit.
pub fn check_json(value: &Value, part: Part<'_>, json: &str) -> Result<()> {
    let (json, sites) = (Json::parse(json)?, value.sites()?);
    encode(part.shape, part.content, &sites, json, &value.limits).map(drop)
}

/// The value with `json` in each of the places, which [`matches`](super::matches) found in it.
pub fn set_each(value: &Value, places: &[Match<'_>], json: &str) -> Result<Value> {
    let (json, sites) = (Json::parse(json)?, value.sites()?);
    let splices = places.iter().map(|Match { path, part, .. }| {
        let new = encode(part.shape, part.content, &sites, json, &value.limits);
        let new = new.map_err(|error| error.at(Segment::Root(path)))?;
        Ok((value.blob_around(*part), (value.range(part.bytes), new)))
    });
    edited(value, splices.collect::<Result<_>>()?)
}

/// The value with `part` replaced by the very bytes of another value's part, unless their types
/// differ. Unlike JSON, that brings along the names in its serde values.
pub fn transplant(value: &Value, part: Part<'_>, source: Part<'_>) -> Option<Result<Value>> {
    let (Within::Payload(..), Within::Payload(payload, descriptions)) =
        (part.within, source.within)
    else {
        return None;
    };
    (part.shape == source.shape && part.content == source.content).then(|| {
        let (mut out, start) = (Writer::new(&Limits::NONE), offset_in(payload, source.bytes));
        out.copy_from(payload, descriptions, start..start + source.size());
        let descriptions = out.take_descriptions();
        edited(
            value,
            vec![(None, (value.range(part.bytes), (out.bytes, descriptions)))],
        )
    })
}

/// The value without the items that [`matches`](super::matches) found in it.
pub fn remove_each(value: &Value, places: &[Match<'_>]) -> Result<Value> {
    let mut splices = Vec::new();
    let parent_of = |it: &Match<'_>| it.from.map(|(parent, _)| value.range(parent.bytes));
    for siblings in places.chunk_by(|a, b| parent_of(a) == parent_of(b)) {
        let Match { path, part, from } = &siblings[0];
        let length = from.and_then(|(parent, _)| value.resize(parent, |it| it - siblings.len()));
        let length = length.ok_or_else(|| {
            let message = "only an item of a `Vec` or a set, or an entry of a map, can be removed";
            Error::new(ErrorKind::Invalid, message).at(Segment::Root(path))
        })?;
        let blob = value.blob_around(*part);
        splices.push((blob.clone(), length));
        for item in siblings {
            let mut range = value.range(item.part.bytes);
            if let Some((_, PathSegment::Key { key, .. })) = item.from {
                range.start = value.range(key.bytes).start;
            }
            splices.push((blob.clone(), (range, Encoded::default())));
        }
    }
    edited(value, splices)
}

/// The splices are in order, and none is inside another.
fn edited(value: &Value, splices: Vec<Placed>) -> Result<Value> {
    let (mut outer, mut splices) = (Vec::new(), splices.into_iter().peekable());
    while let Some((blob, first)) = splices.next() {
        let Some(blob) = blob else {
            outer.push(first);
            continue;
        };
        let mut inner = vec![first];
        while let Some((_, next)) = splices.next_if(|it| it.0.as_ref() == Some(&blob)) {
            inner.push(next);
        }
        let old = value.range(Reader::new(&value.bytes[blob.clone()], &value.limits).bytes()?);
        let mut out = Writer::new(&Limits::NONE);
        out.blob(
            &value.spliced(old, inner).0,
            value.descriptions.at(blob.start),
        );
        let descriptions = out.take_descriptions();
        outer.push((blob, (out.bytes, descriptions)));
    }
    let encoded = value.spliced(0..value.bytes.len(), outer);
    check(&value.shape, &encoded, &value.limits)?;
    let new = Value {
        stamp: value.stamp.clone(),
        shape: value.shape.clone(),
        bytes: encoded.0,
        descriptions: encoded.1,
        limits: value.limits,
    };
    if repeated_keys(new.root()) > repeated_keys(value.root()) {
        let message = "that would make two keys equal, so one of them would be lost";
        return Err(Error::new(ErrorKind::Invalid, message));
    }
    Ok(new)
}

fn repeated_keys(part: Part<'_>) -> usize {
    if let Head::Scalar(..) = part.open().0 {
        return 0;
    }
    let mut keys = HashSet::new();
    let repeats = |(step, child)| {
        let is_repeat = matches!(step, PathSegment::Key { key, .. } if !keys.insert(key.bytes));
        usize::from(is_repeat) + repeated_keys(child)
    };
    part.children().map(repeats).sum()
}
