//! What differs between two values, which may be of different versions.

use super::part::{Part, PartKind, PathSegment};
use std::collections::HashMap;
use std::fmt::{self, Write};
use std::hash::{BuildHasher, Hasher, RandomState};
use std::{iter, mem};

/// A place where two values differ. It displays as one line, with long values cut.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference<'a> {
    /// The [path](super#paths) to it, which is empty for the whole value.
    pub path: String,
    /// What the first value has there, if anything.
    pub old: Option<Part<'a>>,
    /// What the second has.
    pub new: Option<Part<'a>>,
}

type SideBySide<'a> = (Option<PathSegment<'a>>, Option<Part<'a>>, Option<Part<'a>>);
type Siblings<'a> = Box<dyn Iterator<Item = SideBySide<'a>> + 'a>;
/// How many items to pass over at the ends of two lists, each given with its length.
type SharedEnd = fn(Part<'_>, usize, Part<'_>, usize) -> usize;

impl<'a> Part<'a> {
    /// The differences from this to `new`.
    ///
    /// Fields are paired by name, and the entries of maps and sets by key, in any order. Numbers
    /// are compared by value whatever their types, and NaN equals NaN.
    pub fn diff(self, new: Self) -> impl Iterator<Item = Difference<'a>> + use<'a> {
        self.diff_with(new, shared_end)
    }

    pub(super) fn diff_with(
        self,
        new: Self,
        shared_end: SharedEnd,
    ) -> impl Iterator<Item = Difference<'a>> + use<'a> {
        let same_shape = self.shape == new.shape && self.descriptions() == new.descriptions();
        let mut path = String::new();
        let whole: Siblings<'a> = Box::new(iter::once((None, Some(self), Some(new))));
        // What is left of each open level, and the length of the path to it.
        let mut levels = vec![(whole, 0)];
        iter::from_fn(move || {
            loop {
                let (pairs, length) = levels.last_mut()?;
                let Some((step, old, new)) = pairs.next() else {
                    levels.pop();
                    continue;
                };
                let inside = match old.zip(new) {
                    Some((old, new)) if same_shape && is_identical(old, new) => continue,
                    Some((old, new)) if same_blob(old, new) => continue,
                    Some((old, new)) if same_leaf(old.kind(), new.kind()) => continue,
                    Some((old, new)) => pairs_in(old, new, shared_end),
                    None => None,
                };
                path.truncate(*length);
                path.extend(step.map(|step| step.to_string()));
                let Some(inside) = inside else {
                    let path = path.trim_start_matches('.').to_owned();
                    return Some(Difference { path, old, new });
                };
                levels.push((inside, path.len()));
            }
        })
    }
}

fn is_identical(old: Part<'_>, new: Part<'_>) -> bool {
    old.bytes == new.bytes && old.content == new.content
}

/// A blob that is described on one side only is compared by its bytes.
fn same_blob(old: Part<'_>, new: Part<'_>) -> bool {
    match (old.kind(), new.kind()) {
        (PartKind::Blob(bytes), _) => new.blob() == Some(bytes),
        (_, PartKind::Blob(bytes)) => old.blob() == Some(bytes),
        _ => false,
    }
}

fn same_leaf(old: PartKind<'_>, new: PartKind<'_>) -> bool {
    match (old, new) {
        (PartKind::Unsigned(a), PartKind::Signed(b))
        | (PartKind::Signed(b), PartKind::Unsigned(a)) => u128::try_from(b) == Ok(a),
        (PartKind::F32(_) | PartKind::F64(_), _) | (_, PartKind::F32(_) | PartKind::F64(_)) => {
            let both = as_float(old).zip(as_float(new));
            both.is_some_and(|(a, b)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()))
        }
        (PartKind::Struct | PartKind::Variant(_) | PartKind::Tuple, _) => false,
        (PartKind::List(_) | PartKind::Set(_) | PartKind::Map(_), _) => false,
        _ => old == new,
    }
}

fn as_float(kind: PartKind<'_>) -> Option<f64> {
    match kind {
        PartKind::F32(value) => Some(value.into()),
        PartKind::F64(value) => Some(value),
        PartKind::Unsigned(value) => u32::try_from(value).ok().map(f64::from),
        PartKind::Signed(value) => i32::try_from(value).ok().map(f64::from),
        _ => None,
    }
}

/// The children side by side, unless the two differ as wholes.
fn pairs_in<'a>(old: Part<'a>, new: Part<'a>, shared_end: SharedEnd) -> Option<Siblings<'a>> {
    Some(match (old.kind(), new.kind()) {
        (PartKind::Variant(a), PartKind::Variant(b)) if a != b => return None,
        (PartKind::List(a), PartKind::List(b)) if a != b => {
            by_index(old, new, shared_end(old, a, new, b))
        }
        (PartKind::List(_) | PartKind::Tuple, PartKind::List(_) | PartKind::Tuple) => {
            by_index(old, new, 0)
        }
        (
            a @ (PartKind::Struct | PartKind::Variant(_) | PartKind::Set(_) | PartKind::Map(_)),
            b,
        ) if mem::discriminant(&a) == mem::discriminant(&b) => by_key(old, new),
        _ => return None,
    })
}

/// How many items two lists end with in common, so that one insertion is one difference.
fn shared_end(old: Part<'_>, old_length: usize, new: Part<'_>, new_length: usize) -> usize {
    let shorter = old_length.min(new_length);
    let olds = old.children().skip(old_length - shorter);
    let news = new.children().skip(new_length - shorter);
    let keys = Fingerprints::default();
    olds.zip(news).fold(0, |run, ((_, old), (_, new))| {
        if keys.of(&old) == keys.of(&new) {
            run + 1
        } else {
            0
        }
    })
}

fn by_index<'a>(old: Part<'a>, new: Part<'a>, shared_end: usize) -> Siblings<'a> {
    let items = |part: Part<'a>| {
        let length = match part.kind() {
            PartKind::List(length) => length - shared_end,
            _ => usize::MAX,
        };
        part.children().take(length).map(|(_, item)| item)
    };
    let (mut olds, mut news) = (items(old), items(new));
    Box::new((0..).map_while(move |index| {
        let (old, new) = (olds.next(), news.next());
        old.or(new)
            .map(|_| (Some(PathSegment::Index(index)), old, new))
    }))
}

fn by_key<'a>(old: Part<'a>, new: Part<'a>) -> Siblings<'a> {
    let keys = Fingerprints::default();
    let key_of = move |step: PathSegment<'_>| match step {
        PathSegment::Key { key, .. } => keys.of(&key),
        step => keys.of(&step),
    };
    let mut news: Vec<_> = new.children().map(Some).collect();
    let steps = news.iter().flatten().map(|(step, _)| key_of(*step));
    let positions: HashMap<_, _> = steps.zip(0..).collect();
    let mut olds = old.children();
    let mut unpaired = 0..news.len();
    Box::new(iter::from_fn(move || match olds.next() {
        Some((step, old)) => {
            let new = positions
                .get(&key_of(step))
                .and_then(|&at: &usize| news[at].take());
            Some((Some(step), Some(old), new.map(|(_, new)| new)))
        }
        None => {
            let (step, new) = unpaired.find_map(|at| news[at].take())?;
            Some((Some(step), None, Some(new)))
        }
    }))
}

/// Text is the same in every version where bytes are not, but may be far longer than they are.
/// So it is compared by a keyed hash of 128 bits.
#[derive(Default)]
struct Fingerprints([RandomState; 2]);

impl Fingerprints {
    fn of(&self, text: &dyn fmt::Display) -> [u64; 2] {
        let mut hashers = Hashers(self.0.each_ref().map(RandomState::build_hasher));
        write!(hashers, "{text}").expect("hashing cannot fail");
        hashers.0.map(|hasher| hasher.finish())
    }
}

struct Hashers([std::hash::DefaultHasher; 2]);

impl Write for Hashers {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.iter_mut().for_each(|it| it.write(text.as_bytes()));
        Ok(())
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = if self.path.is_empty() {
            "."
        } else {
            &self.path
        };
        match (self.old, self.new) {
            (Some(old), Some(new)) => write!(f, "{path}: {old:.80} -> {new:.80}"),
            (Some(old), None) => write!(f, "{path}: removed {old:.80}"),
            (None, Some(new)) => write!(f, "{path}: added {new:.80}"),
            (None, None) => f.write_str(path),
        }
    }
}
