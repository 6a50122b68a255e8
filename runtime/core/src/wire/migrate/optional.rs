//! The fields and variants that some builds lack, and a target that is such a build's.

use super::drift::same_text;
use super::origin::Origin;
use super::{Binding, Recorded, Target};
use crate::wire::matching::{Lacking, Spare};
use crate::wire::shape::{Field, Layout, Shape};
use crate::{ReportEntry, Result};
use std::collections::BTreeSet;

/// A field or a variant of a schema's last version that a build may lack.
#[derive(Debug)]
pub struct Optional {
    /// `Type.field`, `Enum.Variant` or `Enum.Variant.field`.
    pub path: &'static str,
    /// A field's path in each version from which it is made of nothing but its former self. It is
    /// empty where the version did not have the field.
    pub former: &'static [(u32, &'static str)],
}

impl Recorded {
    /// Whether a build may lack this member. `variant` is empty but for a variant's field.
    pub(super) const fn is_optional(&self, variant: &str, member: &str) -> bool {
        let mut rest = self.optional;
        while let [optional, later @ ..] = rest {
            let (first, second) = split_at_dot(split_at_dot(optional.path).1);
            let (its_variant, its_member) = match second.is_empty() {
                true => ("", first),
                false => (first, second),
            };
            if same_text(its_variant, variant) && same_text(its_member, member) {
                return true;
            }
            rest = later;
        }
        false
    }
}

const fn split_at_dot(text: &str) -> (&str, &str) {
    let mut index = 0;
    while index < text.len() {
        if text.as_bytes()[index] == b'.' {
            return (text.split_at(index).0, text.split_at(index + 1).1);
        }
        index += 1;
    }
    (text, "")
}

/// The optional members of `recorded` that `code` lacks, in the types that it has.
pub(super) fn lacked(binding: &Binding, code: &Shape, recorded: &Shape) -> Vec<&'static Optional> {
    let mut optional = binding.types.iter().flat_map(|it| it.optional).peekable();
    if optional.peek().is_none() {
        return Vec::new();
    }
    let (code, recorded) = (paths(code), paths(recorded));
    let is_lacked = |it: &&Optional| {
        let owner = it.path.rsplit_once('.').unwrap_or_default().0;
        recorded.contains(it.path) && code.contains(owner) && !code.contains(it.path)
    };
    optional.filter(is_lacked).collect()
}

/// Whether `code` is `recorded` without the `lacked` members and the types that only those hold.
pub(super) fn is_rest_of(code: &Shape, recorded: &Shape, lacked: &[&Optional]) -> bool {
    let is_lacked = |line: &String| {
        let mut rests = lacked.iter().filter_map(|it| line.strip_prefix(it.path));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', ':']))
    };
    let held = recorded.definitions.iter();
    let held = held.filter(|it| code.definitions.iter().any(|own| own.name == it.name));
    let rest = held.flat_map(|it| recorded.lines_of(it));
    rest.filter(|line| !is_lacked(line)).eq(code.lines())
}

/// The path of every type, variant and field.
fn paths(shape: &Shape) -> BTreeSet<String> {
    let types = shape.definitions.iter().map(|it| it.name.clone());
    let lines = shape.lines().into_iter();
    let members = lines.map(|line| line.split(": ").next().unwrap_or_default().to_owned());
    types.chain(members).collect()
}

impl Target {
    /// The root as the schema has it, if this build lacks some of that.
    fn whole(&self) -> Result<Option<&'static Layout>> {
        let link = self.chain.last().filter(|_| !self.lacked.is_empty());
        link.map(|link| (link.layout)()).transpose()
    }

    /// The layout to which a payload of `shape` goes first, so that it gets the schema's defaults.
    /// One that is ahead of a draft would lose fields there.
    pub(super) fn detour(&self, shape: &[u8], own: &[u8]) -> Result<Option<&'static Layout>> {
        let Some(whole) = self.whole()?.filter(|_| shape != own) else {
            return Ok(None);
        };
        let known = BTreeSet::from_iter(whole.shape.lines());
        let lines = Shape::from_bytes(shape)?.lines();
        Ok(lines.iter().all(|it| known.contains(it)).then_some(whole))
    }

    /// What this build lacks, and may leave out of a save that was `stored` in that shape.
    /// `is_whole` says that the payload is in the schema's layout by now.
    pub(super) fn lacking(
        &self,
        origin: &Origin,
        stored: &[u8],
        is_whole: bool,
    ) -> Result<Lacking> {
        let Some(whole) = self.whole()? else {
            return Ok(Lacking::new());
        };
        let stored = paths(&Shape::from_bytes(stored)?);
        let spare = |optional: &Optional| {
            let mut former = optional.former.iter().filter(|_| origin.branch.is_none());
            if former.any(|it| it.0 == origin.number() && !stored.contains(it.1)) {
                return Spare::Anything;
            }
            let default = field_at(&whole.shape, optional.path).and_then(|field| {
                let bytes = field.default_payload()?;
                let is_empty = bytes == [0] && field.ty.can_be_empty();
                (is_whole || is_empty || !field.ty.holds_named()).then_some(bytes)
            });
            default.map_or(Spare::Nothing, Spare::Default)
        };
        Ok(self.lacked.iter().map(|it| (it.path, spare(it))).collect())
    }

    /// Whether an entry only says that a save lacks what this build lacks too.
    pub(super) fn is_about_lacked(&self, entry: &ReportEntry) -> bool {
        let ReportEntry::Defaulted { field } = entry else {
            return false;
        };
        let is_it = |it: &&Optional| it.path == field || it.former.iter().any(|it| it.1 == field);
        self.lacked.iter().any(is_it)
    }

    /// Whether this build lacks some fields or variants that the schema gives its root.
    pub fn is_partial(&self) -> bool {
        !self.lacked.is_empty()
    }
}

fn field_at<'s>(shape: &'s Shape, path: &str) -> Option<&'s Field> {
    let (owner, name) = path.rsplit_once('.')?;
    let mut lists = shape.definitions.iter().flat_map(|it| it.field_lists());
    let (_, fields) = lists.find(|list| list.0 == owner)?;
    fields.iter().find(|field| field.name == name)
}
