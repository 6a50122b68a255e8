//! A compiled schema, as `schema!` writes it down.

use super::crossing::{Crossing, Life};
use super::drift::same_text;
use super::{Merged, Migrate, MigrationContext, Step};
use crate::Result;
use crate::wire::shape::{At, Layout, NamedNode, Node, node};
use crate::wire::{Data, Reader, Writer};
use std::any::Any;

/// A schema's versions.
#[derive(Debug)]
pub struct History {
    /// Stamped into every save.
    pub name: &'static str,
    /// The other names that its saves may have, each with the last version that had it.
    pub formerly: &'static [(&'static str, u32)],
    /// Whether the code may run ahead of the last version.
    pub draft: bool,
    /// At least one, with consecutive numbers.
    pub versions: &'static [Version],
    /// The branches that were merged into it.
    pub branches: &'static [Merged],
    /// Every type that it has had. A branch lists those from its fork on.
    pub lives: &'static [Life],
}

/// One version of a schema.
#[derive(Debug)]
pub struct Version {
    /// Stamped into the version's saves.
    pub number: u32,
    /// Tells it from another branch's version of that number.
    pub id: Option<u32>,
    /// Whether players may have its saves.
    pub maturity: Maturity,
    /// A hash of the steps that change values in ways that a shape does not show.
    pub mark: Option<u32>,
    /// For the report.
    pub changes: &'static [&'static str],
    /// The file in which `cargo savegame` has recorded what its serde fields hold, or nothing.
    pub serde_fields: &'static str,
    /// The fields that it adds with an `expr`, as `Type.field`.
    pub computed: &'static [&'static str],
    /// Its steps across roots.
    pub crossings: &'static [Crossing],
}

/// How far a version is on its way to players. Stamps hold the discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maturity {
    /// It is sealed.
    Released = 0,
    /// It may still be edited.
    Recorded = 1,
    /// The code may run ahead of it.
    Draft = 2,
}

impl History {
    /// What a root without a schema has.
    pub(super) const NONE: Self = Self {
        name: "",
        formerly: &[],
        draft: true,
        versions: &[Version {
            number: 1,
            id: None,
            maturity: Maturity::Draft,
            mark: None,
            changes: &[],
            serde_fields: "",
            computed: &[],
            crossings: &[],
        }],
        branches: &[],
        lives: &[],
    };

    /// Whether a save of that version may be stamped with `name`.
    pub(super) fn has_name(&self, name: &str, version: u32) -> bool {
        name == self.name || (self.formerly.iter()).any(|it| it.0 == name && version <= it.1)
    }

    /// Whether any version, on any branch, had that name.
    pub(super) fn was_named(&self, name: &str) -> bool {
        let branches = self.branches.iter().map(|it| it.schema.history);
        let mut formerly = (branches.flat_map(|it| it.formerly)).chain(self.formerly);
        self.name == name || formerly.any(|it| it.0 == name)
    }

    pub(super) const fn first(&self) -> u32 {
        self.versions[0].number
    }

    pub(super) fn version(&self, number: u32) -> Option<&'static Version> {
        self.versions
            .get(number.checked_sub(self.first())? as usize)
    }

    pub(super) const fn last(&self) -> u32 {
        self.versions[self.versions.len() - 1].number
    }
}

/// One of the structs that a type has been. Values pass between links as `dyn Any`, so that the
/// code that follows a chain is compiled once.
#[derive(Debug)]
pub struct Link {
    /// The first version with this struct.
    pub(super) version: u32,
    pub(super) layout: fn() -> Result<&'static Layout>,
    pub(super) decode: fn(&mut Reader<'_>) -> Result<Erased>,
    pub(super) encode: fn(&dyn Any, &mut Writer) -> Result<()>,
    /// Makes this struct from that of the link before.
    pub(super) step: fn(Erased, &MigrationContext<'_>) -> Result<Erased>,
    /// What that step reads.
    pub(super) flows: &'static [super::Flow],
}

pub(super) type Erased = Box<dyn Any>;

const LINKS_FIT: &str = "each link of a chain takes the type that the one before it gives";

impl Link {
    /// The struct that a type starts as, in `version`.
    pub const fn first<T: Data + 'static>(version: u32) -> Self {
        Self {
            version,
            layout: Layout::of::<T>,
            decode: |input| Ok(T::decode_boxed(input)?),
            encode: |value, out| value.downcast_ref::<T>().expect(LINKS_FIT).encode(out),
            step: |value, _| Ok(value),
            flows: &[],
        }
    }

    /// The struct that `Old` becomes in `VERSION`.
    pub const fn step<Old, const VERSION: u32>() -> Self
    where
        Old: Migrate<VERSION, New: Data + 'static> + 'static,
    {
        Self {
            step: |old, context| {
                let old = old.downcast::<Old>().expect(LINKS_FIT);
                Ok(Box::new(Old::migrate(*old, &Step::new(context))?))
            },
            flows: Old::FLOWS,
            ..Self::first::<Old::New>(VERSION)
        }
    }
}

/// The link of `chain` that `version` was saved with, and those after it.
pub(super) fn links_from(chain: &'static [Link], version: u32) -> &'static [Link] {
    let passed = chain.partition_point(|link| link.version <= version);
    &chain[passed.saturating_sub(1)..]
}

/// Ties a root type to its schema.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub(super) history: &'static History,
    /// Empty for a root that a draft does not have yet.
    pub(super) chain: &'static [Link],
    /// What the root's saves are stamped with.
    pub(super) version: u32,
    /// The types of the last version. Only the game's own roots have them.
    pub(super) types: &'static [Recorded],
}

impl Binding {
    /// What a root without a schema has.
    pub(super) const NONE: Self = Self::new(&History::NONE, &[], 1);

    pub(crate) const fn schema(&self) -> &'static str {
        self.history.name
    }

    /// Binds the struct of `chain` that starts in `version`.
    pub const fn new(history: &'static History, chain: &'static [Link], version: u32) -> Self {
        Self {
            history,
            chain,
            version,
            types: &[],
        }
    }
}

/// What `#[save(schema = ..)]` refers to.
#[derive(Debug)]
pub struct Schema {
    /// The versions.
    pub history: &'static History,
    /// The types of the last version.
    pub types: &'static [Recorded],
}

/// A type of a schema's last version.
#[derive(Debug)]
pub struct Recorded {
    pub(super) node: &'static NamedNode,
    depth: usize,
    pub(super) chain: &'static [Link],
    pub(super) optional: &'static [super::Optional],
}

impl Recorded {
    /// `depth` is how many fields it takes to reach the farthest type that `T` holds.
    pub const fn new<T: Data>(depth: usize) -> Self {
        let (Node::Named(node), Some(binding)) = (node::<T, At<1>>(), T::BINDING) else {
            panic!("a schema records only its own structs and enums");
        };
        Self {
            node,
            depth,
            chain: binding.chain,
            optional: &[],
        }
    }

    /// Adds the members that a build may lack.
    #[must_use]
    pub const fn with_optional(mut self, optional: &'static [super::Optional]) -> Self {
        self.optional = optional;
        self
    }
}

impl Schema {
    /// Stands in for a schema with errors, so that its roots add none.
    pub const BROKEN: Self = Self {
        history: &History::NONE,
        types: &[],
    };

    pub(super) const fn find(&self, root: &str) -> Option<&'static Recorded> {
        let mut rest = self.types;
        while let [recorded, later @ ..] = rest {
            if recorded.node.arguments.is_empty() && same_text(recorded.node.name, root) {
                return Some(recorded);
            }
            rest = later;
        }
        None
    }

    /// Binds the game's own type of the name `root`.
    pub const fn bind(&self, root: &str) -> Option<Binding> {
        let chain = match self.find(root) {
            Some(recorded) => recorded.chain,
            None => &[],
        };
        Some(Binding {
            types: self.types,
            ..Binding::new(self.history, chain, self.history.last())
        })
    }

    /// How deeply the game's type must be described to compare it with the schema's.
    pub const fn depth(&self, root: &str) -> usize {
        // One more level shows the farthest type's fields, and another a second type of one name.
        match self.find(root) {
            _ if self.history.draft => 0,
            Some(recorded) if recorded.depth + 2 < At::MAX => recorded.depth + 2,
            Some(_) => At::MAX,
            None => 0,
        }
    }

    /// How many types a comparison has room for: each of the schema's, and some under a taken name.
    pub const fn capacity(&self) -> usize {
        self.types.len() + 32
    }
}
