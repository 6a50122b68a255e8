//! The hashes that pin a released version, and that tell two branches' versions apart.
//!
//! Seals are in users' schemas and marks in players' saves: the text that is hashed here is frozen.

use std::fmt::{self, Display};

use super::error::Problem;
use super::model::{Body, Effect, Expr, Fields, Schema, Types, Value, Version};

/// The hash of a released version, written as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seal {
    /// Of the schema's name, the version's number and all of its types.
    types: u32,
    /// Of its changes, and the defaults in its tables.
    changes: u32,
}

impl Seal {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let well_formed = text.len() == 16 && text.bytes().all(|b| b.is_ascii_hexdigit());
        let (types, changes) = well_formed.then(|| text.split_at(8))?;
        Some(Self {
            types: u32::from_str_radix(types, 16).ok()?,
            changes: u32::from_str_radix(changes, 16).ok()?,
        })
    }
}

impl Display for Seal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}{:08x}", self.types, self.changes)
    }
}

/// A version's identity beyond its number, written as 8 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionId(pub u32);

impl VersionId {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let well_formed = text.len() == 8 && text.bytes().all(|b| b.is_ascii_hexdigit());
        let id = u32::from_str_radix(text, 16).ok();
        id.filter(|_| well_formed).map(Self)
    }
}

impl Display for VersionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

impl Schema {
    /// Until a release writes it down, an id is a hash of all that leads to its version. It covers
    /// the text of each `expr`, which a seal does not.
    pub(super) fn identify_unsealed(&mut self) {
        let mut before = String::new();
        for index in 0..self.versions.len() {
            let version = &self.versions[index];
            let seal = (version.seal.as_ref()).map_or_else(|| self.seal(version), |it| it.0);
            let text = format!("{before}\n{seal}\n{}", version.code().join("\n"));
            let version = &mut self.versions[index];
            if version.seal.is_none() && version.number > 1 {
                version.id = Some(VersionId(crc32fast::hash(text.as_bytes())));
            }
            before = (version.id).map_or_else(|| seal.to_string(), |id| id.to_string());
        }
    }

    /// Where the contents of a version's serde fields are recorded, for the schema in `file`. The
    /// name has the seal and any released id, so that two branches' versions have a file each.
    pub fn serde_file(&self, file: &std::path::Path, version: &Version) -> std::path::PathBuf {
        let id = version.id.filter(|_| version.seal.is_some());
        let id = id.map(|id| format!("-{id}")).unwrap_or_default();
        let name = format!("v{}-{}{id}.txt", version.number, self.seal(version));
        file.with_extension("serde").join(name)
    }

    /// The seal that `version`, one of this schema's, has as it now stands.
    /// One that was released under a former name keeps the seal that it got there.
    pub fn seal(&self, version: &Version) -> Seal {
        let written = version.seal.as_ref().map(|it| it.0.types);
        let formers = self.formerly.iter().filter(|it| version.number <= *it.1);
        let mut seals = formers.map(|(name, _)| self.seal_under(name, version));
        let former = seals.find(|it| Some(it.types) == written);
        former.unwrap_or_else(|| self.seal_under(&self.name, version))
    }

    /// The seal that `version` would have in a schema called `name`.
    pub fn seal_under(&self, name: &str, version: &Version) -> Seal {
        let before = self
            .versions
            .iter()
            .find(|v| v.number == version.number - 1);
        let mut types = format!("{}\n{}\n", quoted(name), version.number);
        let mut changes = String::new();
        for change in &version.changes {
            changes += &format!("{}: {}\n", change.label, change.details.join("; "));
        }
        for (path, value) in &version.defaults {
            changes += &format!("default {path}: {value}\n");
        }
        for (name, id) in version.types.by_name() {
            let body = &version.types[id].body;
            types += &declaration(&version.types, &name, body);
            // Inherited defaults are left out: they belong to the version that wrote them.
            if !before.is_some_and(|before| before.types.contains(id)) {
                changes += &defaults(&name, body);
            }
        }
        Seal {
            types: crc32fast::hash(types.as_bytes()),
            changes: crc32fast::hash(changes.as_bytes()),
        }
    }

    /// Finds the first edited release. Later ones inherit its types, and would only repeat it.
    pub(super) fn check_seals(&self) -> Result<(), Problem> {
        for (index, version) in self.versions.iter().enumerate() {
            let Some((written, span)) = &version.seal else {
                continue;
            };
            let actual = self.seal(version);
            // Where history was dropped, the first version's changes went with it.
            let has_its_changes = index > 0 || version.number == 1;
            let edited = if actual.types != written.types {
                "its types, its number or the schema's name"
            } else if actual.changes != written.changes && has_its_changes {
                "its changes, values or defaults"
            } else {
                continue;
            };
            let message = format!(
                "version {} is released, but {edited} no longer match its seal; undo the edit, \
                 and to change a type, change it in the code and run `cargo savegame record`; \
                 to take in another branch's version, run `cargo savegame merge`",
                version.number
            );
            return Err(Problem::new(span, message));
        }
        Ok(())
    }
}

impl Version {
    /// The text of each `expr`, in one spelling.
    pub fn code(&self) -> Vec<String> {
        self.exprs().map(Expr::spelling).collect()
    }

    /// The hash of the steps that change values where the shape does not show it, if it has any.
    pub fn mark(&self) -> Option<u32> {
        let labels = self
            .changes
            .iter()
            .filter_map(|change| match change.effect {
                Effect::Reshapes => None,
                Effect::Computes => Some(change.label.clone()),
                Effect::RenamesIds => {
                    Some(format!("{}: {}", change.label, change.details.join(", ")))
                }
            });
        let mut labels: Vec<_> = labels.collect();
        labels.sort_unstable();
        (!labels.is_empty()).then(|| crc32fast::hash(labels.join("\n").as_bytes()))
    }
}

fn declaration(types: &Types, name: &str, body: &Body) -> String {
    let fields = |fields: &Fields| {
        list(fields, |(name, field)| {
            format!("{name}: {}", types.spell(&field.ty))
        })
    };
    match body {
        Body::Struct(all) => format!("struct {name} {}\n", fields(all)),
        Body::Enum(all) => {
            let variants = list(all, |(variant, all)| format!("{variant} {}", fields(all)));
            format!("enum {name} {variants}\n")
        }
    }
}

fn defaults(name: &str, body: &Body) -> String {
    let mut text = String::new();
    for (variant, fields) in body.records() {
        for (field, default) in fields
            .iter()
            .filter_map(|(n, f)| Some((n, f.default.as_ref()?)))
        {
            let variant = variant.unwrap_or_default();
            text += &format!("default {name}.{variant}.{field}: {}\n", spell(default));
        }
    }
    text
}

/// One spelling for each value of a type. It avoids `Debug`, whose output may change.
pub(super) fn spell(value: &Value) -> String {
    match value {
        Value::Bool(value) => value.to_string(),
        Value::Char(value) => quoted(&value.to_string()),
        Value::Integer(value) => value.to_string(),
        Value::Float(value) if value.is_nan() => "nan".to_owned(),
        Value::Float(value) => format!("{:016x}", value.to_bits()),
        Value::String(value) => quoted(value),
        Value::Blob(bytes) => list(bytes, u8::to_string),
        Value::Duration(value) => format!("{}ns", value.as_nanos()),
        Value::Option(None) => "None".to_owned(),
        Value::Option(Some(value)) => format!("Some({})", spell(value)),
        Value::Result(Ok(value)) => format!("Ok({})", spell(value)),
        Value::Result(Err(value)) => format!("Err({})", spell(value)),
        Value::List(items) => list(items, spell),
        Value::Map(pairs) => list(pairs, |(k, v)| format!("{}: {}", spell(k), spell(v))),
        Value::Record(_, variant, fields) => {
            format!(
                "{}{}",
                variant.as_deref().unwrap_or_default(),
                list(fields, spell)
            )
        }
    }
}

fn quoted(text: &str) -> String {
    format!("{}\"{text}\"", text.len())
}

fn list<T>(items: impl IntoIterator<Item = T>, item: impl Fn(T) -> String) -> String {
    format!(
        "[{}]",
        items.into_iter().map(item).collect::<Vec<_>>().join(", ")
    )
}
