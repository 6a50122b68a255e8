//! What a schema does not say of the types that serde saved.

use super::Original;
use crate::wire::Target;
use crate::wire::shape::{Body, Field, Shape};
use crate::{Error, ErrorKind, Result, SaveGame};
use std::collections::{BTreeMap, BTreeSet};

/// One layout of a game's serde files: a version of its root, as serde's derive wrote it.
///
/// A path is `Type`, `Type.field`, `Enum.Variant` or `Enum.Variant.field`, under that version's
/// names. [`convert`](super::convert) reports one that the version does not have.
#[derive(Clone, Debug)]
#[must_use]
pub struct Layout {
    version: fn() -> Result<&'static Target>,
    pub(super) orders: BTreeMap<&'static str, &'static [&'static str]>,
    pub(super) names: BTreeMap<&'static str, &'static str>,
    pub(super) omittable: BTreeSet<&'static str>,
    pub(super) originals: BTreeMap<&'static str, Vec<Original>>,
}

impl Layout {
    /// The layout of a generated type, such as `save::v1::Game`.
    pub fn of<T: SaveGame>() -> Self {
        Self {
            version: Target::of::<T>,
            orders: BTreeMap::new(),
            names: BTreeMap::new(),
            omittable: BTreeSet::new(),
            originals: BTreeMap::new(),
        }
    }

    /// The order in which a struct or a variant declared its fields, or an enum its variants.
    ///
    /// A format without names, such as bincode, needs it wherever there are two or more.
    pub fn order(mut self, path: &'static str, members: &'static [&'static str]) -> Self {
        self.orders.insert(path, members);
        self
    }

    /// The name that the files have for something, as after `#[serde(rename)]`.
    pub fn rename(mut self, path: &'static str, in_file: &'static str) -> Self {
        self.names.insert(path, in_file);
        self
    }

    /// Lets a file with names lack a field, as after `#[serde(skip_serializing_if)]`. It then has
    /// the schema's default, or else is empty.
    pub fn may_omit(mut self, path: &'static str) -> Self {
        self.omittable.insert(path);
        self
    }

    /// Says what a field had, alone or in a collection, where its type in the schema does not tell.
    /// Call it once for each such type in the field.
    pub fn holds(mut self, path: &'static str, original: Original) -> Self {
        self.originals.entry(path).or_default().push(original);
        self
    }

    /// Its version, if that leads to `root` and has all that the layout names.
    pub(super) fn checked_for(&self, root: &Target) -> Result<&'static Target> {
        let version = (self.version)()?;
        root.admit(version.stamp())?;
        let (members, fields) = members(version.shape());
        let mistake = |message: String, hint: &'static str| {
            let message = format!("in version {}, {message}", version.stamp().version());
            Err(Error::new(ErrorKind::Mismatch, message).with_hint(hint))
        };
        let exists = |path: &&&str| members.contains_key(**path) || fields.contains_key(**path);
        let paths = self
            .orders
            .keys()
            .chain(self.names.keys())
            .chain(&self.omittable);
        if let Some(path) = paths.into_iter().find(|it| !exists(it)) {
            return mistake(format!("there is no `{path}`"), "use that version's names");
        }
        if let Some(path) = self.originals.keys().find(|it| !fields.contains_key(**it)) {
            return mistake(
                format!("there is no field `{path}`"),
                "use that version's names",
            );
        }
        for (path, order) in &self.orders {
            let mut all = members.get(*path).cloned().unwrap_or_default();
            let mut given = order.to_vec();
            all.sort_unstable();
            given.sort_unstable();
            if given != all {
                let message = format!("`{path}` has {all:?}, and its order lists {order:?}");
                return mistake(message, "list each of them once");
            }
        }
        let has_value = |it: &&Field| it.default.is_some() || it.ty.can_be_empty();
        match (self.omittable.iter()).find(|it| !fields.get(**it).is_some_and(has_value)) {
            Some(path) => mistake(
                format!("`{path}` has no value for a file that omits it"),
                "give the field a `default` in the schema",
            ),
            None => Ok(version),
        }
    }
}

/// The members of each type and variant, and each field, by their paths.
fn members(shape: &Shape) -> (BTreeMap<String, Vec<&str>>, BTreeMap<String, &Field>) {
    let (mut members, mut fields) = (BTreeMap::new(), BTreeMap::new());
    for definition in &shape.definitions {
        if let Body::Enum(variants) = &definition.body {
            let names = variants.iter().map(|it| &*it.name);
            members.insert(definition.name.clone(), names.collect());
        }
        for (owner, list) in definition.field_lists() {
            fields.extend(list.iter().map(|it| (format!("{owner}.{}", it.name), it)));
            members.insert(owner, list.iter().map(|it| &*it.name).collect());
        }
    }
    (members, fields)
}
