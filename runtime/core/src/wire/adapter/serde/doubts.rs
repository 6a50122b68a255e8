//! What a read by name leaves open until it has the value.
//!
//! A deserializer is handed aliases like any other name, and with `from` or `try_from` it is asked
//! for another type than the one that writes. So today's names are learnt from what the value writes.

use super::differences::Differences;
use super::draft::Draft;
use crate::Result;
use crate::wire::described::agree;
use crate::wire::shape::{Field, Shape, Type};
use serde::Serialize;
use std::fmt::{self, Display};

pub(super) type Names = &'static [&'static str];

/// A struct, or an enum and its variant, by its name in the save.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Owner<'s>(pub(super) &'s str, pub(super) Option<&'s str>);

impl Display for Owner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)?;
        self.1.iter().try_for_each(|name| write!(f, ".{name}"))
    }
}

/// A struct or a variant that knows names which the save lacks. They may be only aliases.
pub(super) struct Gap<'s> {
    pub(super) owner: Owner<'s>,
    pub(super) saved: &'s [Field],
    pub(super) known: Names,
}

/// A saved struct or enum that was asked for under another name, or for its only field.
pub(super) struct OtherType<'s> {
    pub(super) saved: &'s Type,
    /// The nearest field that holds it.
    pub(super) field: Option<(Owner<'s>, &'s str)>,
    pub(super) reason: String,
}

#[derive(Default)]
pub(super) struct Doubts<'s> {
    pub(super) gaps: Vec<Gap<'s>>,
    pub(super) other_types: Vec<OtherType<'s>>,
}

impl Doubts<'_> {
    /// Notes the fields that got their defaults, and refuses the types that have another name.
    pub(super) fn settle(
        &self,
        saved: &Shape,
        value: &impl Serialize,
        differences: &mut Differences,
    ) -> Result<()> {
        if self.gaps.is_empty() && self.other_types.is_empty() {
            return Ok(());
        }
        let mut today = Draft::default();
        // What it could not describe counts as having all the names that it knows.
        today.add(value).ok();
        let (old, new) = (field_lists(saved), field_lists(&today.shape));
        for other in &self.other_types {
            // `Feet` may have the fields of `Meters`, and still mean something else.
            let is_same = |from, to| {
                let name = |shape: &Shape, index: usize| shape.definitions[index].name.clone();
                agree(from, to, &mut |a, b| {
                    name(saved, a) == name(&today.shape, b)
                })
            };
            let is_still_written = match other.field {
                None => is_same(&saved.root, &today.shape.root),
                Some((owner, name)) => {
                    let owner = owner.to_string();
                    let named = |it: &&Field| it.name == name;
                    let mut old = fields_of(&old, &owner).filter(named);
                    old.all(|old| {
                        let mut new = fields_of(&new, &owner).filter(named);
                        new.any(|new| is_same(&old.ty, &new.ty))
                    })
                }
            };
            if !is_still_written {
                let fix = "a renamed type keeps its saves with `#[serde(rename = \"..\")]`";
                differences.force(other.reason.clone(), fix)?;
            }
        }
        for gap in &self.gaps {
            let name = |field| format!("{}.{field}", gap.owner);
            (differences.defaulted).extend(gap.defaulted(&new).into_iter().map(name));
        }
        Ok(())
    }
}

type FieldLists<'s> = [(String, &'s [Field])];

fn field_lists(shape: &Shape) -> Vec<(String, &[Field])> {
    Vec::from_iter(shape.definitions.iter().flat_map(|it| it.field_lists()))
}

fn fields_of<'s>(lists: &FieldLists<'s>, owner: &str) -> impl Iterator<Item = &'s Field> {
    let owned = lists.iter().filter(move |it| it.0 == owner);
    owned.flat_map(|it| it.1)
}

impl Gap<'_> {
    fn defaulted<'t>(&self, today: &FieldLists<'t>) -> Vec<&'t str> {
        let is_known = |field: &&Field| self.known.contains(&&*field.name);
        let twins = today
            .iter()
            .filter(|it| it.1.iter().all(|it| is_known(&it)));
        let owner = self.owner.to_string();
        let fields: Vec<&str> = match twins.max_by_key(|it| (it.0 == owner, it.1.len())) {
            Some((_, fields)) if !fields.is_empty() => fields.iter().map(|it| &*it.name).collect(),
            _ => self.known.to_vec(),
        };
        let read = Vec::from_iter(self.saved.iter().filter(is_known).map(|it| &*it.name));
        if fields.len() <= read.len() {
            return Vec::new();
        }
        let mut new = Vec::from_iter(fields.iter().copied().filter(|it| !read.contains(it)));
        for alias in read.iter().filter(|it| !fields.contains(it)) {
            // Serde lists each field's names together and sorted, so an alias is beside its field.
            let mut sides = self.known.split(|it| it == alias);
            let is_field = |it: &&&str| fields.contains(it);
            let before = sides.next().and_then(|it| it.iter().rfind(is_field));
            let after = sides.next().and_then(|it| it.iter().find(is_field));
            let owners = [
                before.filter(|it| *it < alias),
                after.filter(|it| *it > alias),
            ];
            let owners = Vec::from_iter(owners.into_iter().flatten().filter(|it| new.contains(it)));
            if let [owner] = owners[..] {
                new.retain(|it| it != owner);
            }
        }
        new
    }
}
