//! A whole value from the start of a payload, with blanks where the rest is gone.

use super::blank::Blanks;
use super::children::Children;
use crate::wire::described::Descriptions;
use crate::wire::shape::{Builder, Content, Cursor, Head, Shape};
use crate::wire::value::{Difference, Part, Value};
use crate::wire::{Limits, Stamp, Writer};
use crate::{Error, Result};
use std::ops::Range;

/// A place where a salvaged value lacks something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// The [path](crate::value#paths) to it, which is empty for the whole value.
    pub path: String,
    /// What it lacks.
    pub kind: GapKind,
}

/// What a [`Gap`] lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// The value. A blank stands in its place.
    Value,
    /// This many items at the end of a collection.
    Items(usize),
}

/// As [`Part::diff`], but items are paired by index alone, since a list that is cut short has lost its end.
pub fn diff_by_index<'a>(
    old: Part<'a>,
    new: Part<'a>,
) -> impl Iterator<Item = Difference<'a>> + use<'a> {
    old.diff_with(new, |_, _, _, _| 0)
}

/// Reads as much of `start` as fits the shape. With no gaps, `start` began with a whole value.
pub(crate) fn value_from_start(
    stamp: &Stamp,
    encoded_shape: &[u8],
    start: &[u8],
    descriptions: &Descriptions,
    limits: &Limits,
) -> Result<(Value, Vec<Gap>)> {
    let shape = Shape::from_bytes(encoded_shape)?;
    let mut walk = Walk {
        shape: &shape,
        payload: start,
        limits,
        lengths: Vec::new(),
        end: 0,
        blanks: Blanks::new(&shape, limits),
        gaps: Vec::new(),
    };
    if let Ok(whole) = Cursor::new(&shape, start, limits).skip(&shape.root) {
        walk.end = whole.len();
    } else if !walk.partial((&shape.root).into(), 0, 0)? {
        walk.missing((&shape.root).into(), 0)?;
    }

    let (mut out, mut copied) = (Writer::new(&Limits::NONE), 0);
    for (old, length) in walk.lengths.into_iter().rev() {
        out.copy_from(start, descriptions, copied..old.start);
        let mut prefix = Builder::new(&Limits::NONE);
        prefix.collection(length);
        out.raw(prefix.written());
        copied = old.end;
    }
    out.copy_from(start, descriptions, copied..walk.end);
    let blanks = walk.blanks.out.written();
    out.copy_from(blanks, Descriptions::NONE, 0..blanks.len());
    let descriptions = out.take_descriptions();
    let value = Value::described(stamp, encoded_shape, out.bytes, descriptions, limits)?;
    let gaps = name_gaps(value.root(), walk.gaps);
    Ok((value, gaps))
}

/// A gap, by the positions of the children that lead to it, innermost first.
type Unnamed = (Vec<usize>, GapKind);

struct Walk<'a> {
    shape: &'a Shape,
    payload: &'a [u8],
    limits: &'a Limits,
    /// The new lengths of the collections that are cut short, innermost first.
    lengths: Vec<(Range<usize>, usize)>,
    /// Where the bytes that are kept end, and the blanks begin.
    end: usize,
    blanks: Blanks<'a>,
    gaps: Vec<Unnamed>,
}

impl<'a> Walk<'a> {
    /// Takes what there is of a value that is not whole. It changes nothing if there is nothing.
    fn partial(&mut self, content: Content<'a>, at: usize, depth: usize) -> Result<bool> {
        if depth > self.limits.max_depth {
            return Ok(false);
        }
        let mut cursor = Cursor::new(self.shape, &self.payload[at..], self.limits);
        let head = match cursor.head(content) {
            Ok(Head::Scalar(..)) | Err(_) => return Ok(false),
            Ok(head) => head,
        };
        let offset = |cursor: &Cursor<'_>| self.payload.len() - cursor.rest().len();
        let body = offset(&cursor);
        let (mut children, mut whole, mut starts) = (head.children(), 0, [body; 2]);
        let broken = loop {
            let child = children.next();
            let child = child.ok_or_else(|| Error::damaged("the value is over a limit"))?;
            let skipped = match child {
                Content::Type(ty) => cursor.skip(ty).map(drop),
                Content::Fields(fields) => cursor.skip_fields(fields),
            };
            if skipped.is_err() {
                break child;
            }
            (whole, starts) = (whole + 1, [starts[1], offset(&cursor)]);
        };
        // Half a key would be another key.
        let is_key =
            matches!(head, Head::Set(..)) || matches!(head, Head::Map(..) if whole % 2 == 0);
        let has_part = !is_key && self.partial(broken, starts[1], depth + 1)?;
        let position = if let Head::Map(..) = head {
            whole / 2
        } else {
            whole
        };
        let is_wrapper = content.only_field(self.shape).is_some();

        if let Head::List(_, length) | Head::Set(_, length) | Head::Map(_, length) = head {
            let kept = position + usize::from(has_part);
            if !has_part {
                let lacks_value = matches!(head, Head::Map(..)) && !is_key;
                self.end = starts[usize::from(!lacks_value)];
            }
            self.gaps.iter_mut().for_each(|it| it.0.push(position));
            self.gaps
                .extend((kept < length).then(|| (Vec::new(), GapKind::Items(length - kept))));
            self.lengths.push((at..body, kept));
            return Ok(true);
        }
        let is_transparent = is_wrapper || matches!(head, Head::Optional(_));
        if !has_part && (is_transparent || starts[1] == at) {
            return Ok(false);
        }
        if !has_part {
            self.missing(broken, starts[1])?;
        }
        if is_transparent {
            // A path passes through these without a step, but for a `Some` that is spelt out.
            if !is_wrapper {
                self.gaps.iter_mut().for_each(|it| it.0.push(INTO_SOME));
            }
            return Ok(true);
        }
        self.gaps.iter_mut().for_each(|it| it.0.push(position));
        for (later, child) in (position + 1..).zip(children) {
            self.blanks.write(child)?;
            self.gaps.push((vec![later], GapKind::Value));
        }
        Ok(true)
    }

    fn missing(&mut self, content: Content<'a>, at: usize) -> Result<()> {
        self.end = at;
        self.gaps.push((Vec::new(), GapKind::Value));
        self.blanks.write(content)
    }
}

/// Stands among the positions for the step into an `Option`.
const INTO_SOME: usize = usize::MAX;

fn name_gaps(root: Part<'_>, gaps: Vec<Unnamed>) -> Vec<Gap> {
    // All gaps are beside one way down, so each depth has one parent.
    let mut parents: Vec<Children> = Vec::new();
    let name = |(positions, kind): Unnamed| {
        let (mut part, mut path) = (root, String::new());
        parents.resize(parents.len().max(positions.len()), Children::default());
        for (&position, children) in positions.iter().rev().zip(&mut parents) {
            let position = match (position, part.open().0) {
                (INTO_SOME, Head::Optional(_)) => 0,
                (INTO_SOME, _) => continue,
                _ => position,
            };
            if let Some((step, child)) = children.get(part, position) {
                path += &step.to_string();
                part = child;
            }
        }
        let path = path.trim_start_matches('.').to_owned();
        Gap { path, kind }
    };
    gaps.into_iter().map(name).collect()
}
