//! Two saves side by side.

use crate::path::{Place, counterpart, is_within, split_off_position};
use crate::tools::{Gap, GapKind, Harm, diff_by_index};
use crate::words::{bytes, summary};
use crate::{Content, Entry, Save, world};
use savegame::inspect::Stamp;
use savegame::value::{Difference, Part};
use savegame::{Limits, Section};
use std::collections::{BTreeMap, BTreeSet};

pub use crate::take::{take, take_missing};

/// A place where two saves differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Where it is in our save, or would be.
    pub place: Place,
    /// What our save has there.
    pub ours: Side,
    /// What the other has.
    pub theirs: Side,
    pub(crate) their_section: String,
    /// Whether our save has a value or a blank there. An item that it lacks may have the index of one of ours.
    pub(crate) is_in_ours: bool,
}

/// What one save has at a [`Change`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Side {
    /// A value, in short.
    Has(String),
    /// Nothing.
    Lacks,
    /// Damage has taken it.
    Missing,
}

/// The sections of two saves in pairs: by name, and a world's that are left over by their type,
/// since a migration leaves a renamed type's sections under their former names.
pub fn pair_sections<'a>(
    ours: impl IntoIterator<Item = (&'a str, Option<&'a Stamp>)>,
    theirs: impl IntoIterator<Item = (&'a str, Option<&'a Stamp>)>,
) -> BTreeSet<(&'a str, &'a str)> {
    let (ours, theirs) = (BTreeMap::from_iter(ours), BTreeMap::from_iter(theirs));
    let by_type = |name, stamp: &Option<&Stamp>| world::name_by_type(name, (*stamp)?);
    let left_over = theirs.iter().filter(|it| !ours.contains_key(it.0));
    let mut left_over: BTreeMap<_, _> = left_over
        .filter_map(|(name, it)| Some((by_type(name, it)?, *name)))
        .collect();
    let (mut pairs, mut unpaired) = (BTreeSet::new(), BTreeSet::from_iter(theirs.keys().copied()));
    for (&name, stamp) in &ours {
        let renamed = by_type(name, stamp).filter(|_| !theirs.contains_key(name));
        let other = renamed.and_then(|it| left_over.remove(&it)).unwrap_or(name);
        unpaired.remove(other);
        pairs.insert((name, other));
    }
    pairs.extend(unpaired.into_iter().map(|name| (name, name)));
    pairs
}

/// The differences, section by section.
pub fn changes<'a>(ours: &'a Save, theirs: &'a Save) -> impl Iterator<Item = Change> + 'a {
    let stamps = |save: &'a Save| {
        save.entries()
            .map(|(name, it)| (name, it.value().map(|it| it.stamp())))
    };
    let pairs = pair_sections(stamps(ours), stamps(theirs)).into_iter();
    pairs.flat_map(move |(name, other)| {
        let change = move |(path, is_in_ours, ours, theirs)| Change {
            place: Place {
                section: name.to_owned(),
                path,
            },
            ours,
            theirs,
            their_section: other.to_owned(),
            is_in_ours,
        };
        in_section(ours.entry(name), theirs.entry(other)).map(change)
    })
}

type Sides = (String, bool, Side, Side);

fn in_section<'a>(
    ours: Option<&'a Entry>,
    theirs: Option<&'a Entry>,
) -> Box<dyn Iterator<Item = Sides> + 'a> {
    // A table's entries are compared as sections, or not at all.
    if is_table(ours) && is_table(theirs) {
        return Box::new(std::iter::empty());
    }
    let (Some((ours, a)), Some((theirs, b))) = (
        ours.zip(ours.and_then(Entry::value)),
        theirs.zip(theirs.and_then(Entry::value)),
    ) else {
        let payload =
            |entry: Option<&'a Entry>| entry?.stored.as_ref()?.payload(&Limits::default()).ok();
        let version = |entry: Option<&Entry>| entry?.stored.as_ref().map(Section::version);
        let is_same = payload(ours).is_some()
            && payload(ours) == payload(theirs)
            && version(ours) == version(theirs);
        return Box::new(
            (!is_same)
                .then(|| (String::new(), ours.is_some(), whole(ours), whole(theirs)))
                .into_iter(),
        );
    };
    // A blank may equal the other's value by chance, so gaps are listed apart from differences.
    let blanks = |entry: &'a Entry| entry.gaps.iter().filter(|it| it.kind == GapKind::Value);
    let (own, other, a, b) = (a, b, a.root(), b.root());
    let their_blanks = blanks(theirs).filter_map(|it| counterpart(b, a, &it.path));
    let paths = BTreeSet::from_iter(blanks(ours).map(|it| it.path.clone()).chain(their_blanks));
    let gaps = paths.clone().into_iter().map(move |path| {
        let new = counterpart(a, b, &path).and_then(|it| other.get(&it).ok());
        (own.get(&path).ok(), new, path)
    });
    let differences: Box<dyn Iterator<Item = Difference<'a>>> =
        match ours.gaps.is_empty() && theirs.gaps.is_empty() {
            true => Box::new(a.diff(b)),
            false => Box::new(diff_by_index(a, b)),
        };
    let differences = differences
        .filter(move |it| !paths.iter().any(|gap| is_within(&it.path, gap)))
        .map(|it| (it.old, it.new, it.path));
    Box::new(gaps.chain(differences).map(move |(old, new, path)| {
        // Their path is searched for, and only their gaps need it.
        let other = (!theirs.gaps.is_empty()).then(|| their_path(a, b, &path, old.is_some()));
        let theirs = side(theirs, other.flatten().as_ref().unwrap_or(&path), new);
        let ours = side(ours, &path, old);
        (path, old.is_some(), ours, theirs)
    }))
}

/// A difference's path is by our positions, but for its last step to something that we lack.
pub(crate) fn their_path(
    ours: Part<'_>,
    theirs: Part<'_>,
    path: &str,
    is_in_ours: bool,
) -> Option<String> {
    let (own, last) = if is_in_ours {
        (path, "")
    } else {
        split_off_position(path)
    };
    Some(counterpart(ours, theirs, own)? + last)
}

pub(crate) fn is_table(entry: Option<&Entry>) -> bool {
    entry.is_some_and(|it| matches!(it.content, Content::Table))
}

fn side(entry: &Entry, path: &str, part: Option<Part<'_>>) -> Side {
    let is_touched = |gap: &Gap| match (gap.kind, part) {
        (GapKind::Items(_), Some(_)) => is_within(&gap.path, path),
        _ => is_within(path, &gap.path) || is_within(&gap.path, path),
    };
    match part {
        _ if entry.gaps.iter().any(is_touched) => Side::Missing,
        Some(part) if entry.harm == Some(Harm::Altered) => {
            Side::Has(format!("may be wrong: {}", summary(part)))
        }
        Some(part) => Side::Has(summary(part)),
        None => Side::Lacks,
    }
}

fn whole(entry: Option<&Entry>) -> Side {
    match entry.map(|it| (it, &it.content)) {
        None => Side::Lacks,
        Some((entry, Content::Value(value))) => side(entry, "", Some(value.root())),
        Some((_, Content::Opaque(size))) => {
            Side::Has(format!("{} in the game's own format", bytes(*size as u64)))
        }
        Some((_, Content::NotUnderstood(_))) => Side::Has("a value that cannot be shown".into()),
        Some((_, Content::Table)) => Side::Has("in a table".into()),
        Some((_, Content::Lost)) => Side::Missing,
    }
}

impl Change {
    /// Whether [`take`] can be tried: the other save's side is known, and no section would go.
    pub fn can_be_taken(&self) -> bool {
        match self.theirs {
            Side::Has(_) => true,
            Side::Lacks => !self.place.path.is_empty(),
            Side::Missing => false,
        }
    }
}
