//! A root type with its schema: what every load is admitted by and migrated to.

use super::optional::{self, Optional};
use super::{Binding, Contents, Link, Stamp};
use crate::wire::shape::{Body, Field, Layout, PerType, Shape};
use crate::wire::{Data, spare};
use crate::{Error, ErrorKind, Result, SaveGame};
use std::sync::OnceLock;

/// A root type, with all that loading needs to know of it.
#[doc(hidden)]
#[derive(Debug)]
pub struct Target {
    pub(super) binding: Binding,
    /// The part of the binding's chain that leads here.
    pub(super) chain: &'static [Link],
    pub(super) layout: Layout,
    /// What the schema has under this root, and this build has not.
    pub(super) lacked: Vec<&'static Optional>,
    stamp: Stamp,
    batch_shape: OnceLock<Vec<u8>>,
    pub(crate) last_size: spare::LastSize,
}

impl Target {
    pub fn of<T: SaveGame>() -> Result<&'static Self> {
        static TARGETS: PerType<Target> = PerType::new();
        TARGETS.get(typeid::of::<T::Save>(), &|| {
            let binding = T::Save::BINDING.unwrap_or(Binding::NONE);
            let target = Self::new(binding, Layout::of::<T::Save>()?)?;
            target.announce_parts()?;
            Ok(target)
        })
    }

    pub(super) fn new(binding: Binding, layout: &Layout) -> Result<Self> {
        if let Some((root, schema)) = layout.roots.iter().find(|root| root.1 != binding.schema()) {
            let message = format!(
                "`{}` holds `{root}`, whose steps would never run there; save `{root}` by itself, or \
                 in a struct that is a root of the schema {schema:?} too",
                layout.name
            );
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let links = binding
            .chain
            .partition_point(|link| link.version <= binding.version);
        let chain = &binding.chain[..links];
        let recorded = chain.last().map(|link| (link.layout)()).transpose()?;
        let is_recorded = recorded.is_some_and(|recorded| recorded.bytes == layout.bytes);
        let lacked = recorded.map(|it| optional::lacked(&binding, &layout.shape, &it.shape));
        let lacked = lacked.unwrap_or_default();
        let is_rest = |it: &Layout| optional::is_rest_of(&layout.shape, &it.shape, &lacked);
        let is_partial = !lacked.is_empty() && recorded.is_some_and(is_rest);
        if !is_recorded && !is_partial && !binding.history.draft {
            return Err(drifted(&binding, layout, recorded));
        }
        let mut layout = layout.clone();
        if let Some(recorded) = recorded {
            adopt_defaults(&mut layout.shape, &recorded.shape, is_recorded);
        }
        let stamp = Stamp::new(&binding, &layout.name);
        Ok(Self {
            binding,
            chain,
            layout,
            lacked,
            stamp,
            batch_shape: OnceLock::new(),
            last_size: spare::LastSize::default(),
        })
    }

    pub fn stamp(&self) -> &Stamp {
        &self.stamp
    }

    pub fn shape_bytes(&self) -> &[u8] {
        &self.layout.bytes
    }

    /// The encoded shape of a payload with these contents.
    pub fn shape_of(&self, contents: Contents) -> &[u8] {
        match contents {
            Contents::One => &self.layout.bytes,
            Contents::Batch => {
                (self.batch_shape).get_or_init(|| contents.shape_bytes(&self.layout).into_owned())
            }
        }
    }
}

/// Gives the code's fields the defaults of the schema's, which say what old saves get. Ahead of a
/// draft, a default that holds a struct or an enum may be in another layout, and is left out.
fn adopt_defaults(code: &mut Shape, recorded: &Shape, is_same: bool) {
    let adopt = |fields: &mut [Field], recorded: &[Field]| {
        for field in fields
            .iter_mut()
            .filter(|field| is_same || !field.ty.holds_named())
        {
            let twin = recorded.iter().find(|other| *other == field);
            field.default = twin.and_then(|twin| twin.default).or(field.default);
        }
    };
    for definition in &mut code.definitions {
        let twin = recorded
            .definitions
            .iter()
            .find(|other| other.name == definition.name);
        match (&mut definition.body, twin.map(|twin| &twin.body)) {
            (Body::Struct(fields), Some(Body::Struct(recorded))) => adopt(fields, recorded),
            (Body::Enum(variants), Some(Body::Enum(recorded))) => {
                for variant in variants {
                    if let Some(twin) = recorded.iter().find(|other| other.name == variant.name) {
                        adopt(&mut variant.fields, &twin.fields);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The run-time form of the compile error, for what the compiler did not get to compare.
fn drifted(binding: &Binding, code: &Layout, recorded: Option<&Layout>) -> Error {
    let code = code.shape.lines();
    let recorded = recorded
        .map(|layout| layout.shape.lines())
        .unwrap_or_default();
    let only = |these: &[String], others: &[String], place: &str| {
        let line = these.iter().find(|line| !others.contains(line));
        line.map(|line| format!("; only the {place} has `{line}`"))
            .unwrap_or_default()
    };
    let message = format!(
        "the saved types differ from version {} of the schema {:?}{}{}; run `cargo savegame record`",
        binding.version,
        binding.history.name,
        only(&code, &recorded, "code"),
        only(&recorded, &code, "schema"),
    );
    Error::new(ErrorKind::Mismatch, message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::migrate::History;

    fn layout<T: SaveGame>(_: &T) -> &'static Layout {
        Layout::of::<T::Save>().unwrap()
    }

    #[test]
    fn code_that_differs_from_its_schema_is_refused_at_run_time_too() {
        #[derive(SaveGame)]
        #[save(crate = crate, name = "Game")]
        struct Recorded {
            gold: u32,
        }

        #[derive(SaveGame)]
        #[save(crate = crate)]
        struct Game {
            gold: u64,
        }

        const HISTORY: History = History {
            name: "quest",
            draft: false,
            ..History::NONE
        };
        const BINDING: Binding = Binding::new(&HISTORY, &[Link::first::<RecordedSave>(1)], 1);
        assert!(Target::new(BINDING, layout(&Recorded { gold: 1 })).is_ok());
        let error = Target::new(BINDING, layout(&Game { gold: 1 })).unwrap_err();
        assert_eq!(
            error.to_string(),
            "the saved types differ from version 1 of the schema \"quest\"; only the code has \
             `Game.gold: u64`; only the schema has `Game.gold: u32`; run `cargo savegame record`"
        );
    }
}
