//! A schema with every name resolved and every rule checked.

mod branch;
mod code;
mod crossing;
mod declared;
mod graph;
mod optional;
mod step;
mod ty;
mod value;

use std::collections::BTreeMap;

use super::error::Span;
use super::seal::{Seal, VersionId};
pub use super::syntax::expr::Expr;
pub use branch::Branch;
pub use crossing::*;
pub use declared::*;
pub(super) use graph::Cycles;
pub use graph::Graph;
pub use optional::{Obstacle, Optional};
pub use step::*;
pub use ty::*;
pub use value::*;

/// A whole schema file.
#[derive(Clone, Debug)]
pub struct Schema {
    /// Stamped into every save.
    pub name: String,
    /// The other names that its saves may have, each with the last version that had it.
    pub formerly: BTreeMap<String, u32>,
    /// The paths of the fields and variants that some builds lack, as the file lists them.
    pub optional: BTreeMap<String, Span>,
    /// The main line: at least one, in order, with no gaps.
    pub versions: Vec<Version>,
    /// What was merged into it. Each refers only to those before it.
    pub branches: Vec<Branch>,
}

/// One `[[version]]`.
#[derive(Clone, Debug)]
pub struct Version {
    /// From 1.
    pub number: u32,
    /// Where the number is written.
    pub span: Span,
    /// The author's description.
    pub note: Option<String>,
    /// Whether the code may run ahead of it.
    pub draft: bool,
    /// The seal that the file gives it, and where.
    pub seal: Option<(Seal, Span)>,
    /// What tells it from another branch's version of its number. Version 1 needs none, and a
    /// seal that was written without one gets none.
    pub id: Option<VersionId>,
    /// Every type of this version, changed or not.
    pub types: Types,
    /// In listed order.
    pub changes: Vec<Change>,
    /// For each type that changed or holds one that did, how it is made from its former self.
    pub steps: BTreeMap<TypeId, Step>,
    /// The changes that reach from one root to another, in listed order.
    pub crossings: Vec<Crossing>,
    /// The text of its [serde file](Schema::serde_file), which only `schema!` reads.
    pub(super) serde_fields: String,
    /// Its `defaults`, by path and in one spelling.
    pub(super) defaults: BTreeMap<String, String>,
    /// What [`ValueId`]s refer to.
    pub(super) values: Vec<Value>,
}

impl Version {
    /// A `value` of one of this version's changes.
    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.0]
    }

    /// All of its code, in listed order.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        (self.changes.iter()).flat_map(|it| it.condition.iter().chain(&it.code))
    }
}

/// An entry of `changes`. What it does is in [`Version::steps`].
#[derive(Clone, Debug)]
pub struct Change {
    /// As reports show it: `rename Game.score to best_score`.
    pub label: String,
    /// Where its target is written.
    pub span: Span,
    /// What it does to values.
    pub effect: Effect,
    /// What the seal covers beyond the label, in one spelling.
    pub(super) details: Vec<String>,
    /// Its `expr`.
    pub code: Option<Expr>,
    /// Its `if`.
    pub condition: Option<Expr>,
}

/// What a change does to values, which decides its part in a version's mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Only what the shape shows.
    Reshapes,
    /// May give a name another value than it had.
    Computes,
    /// Renames the ids that it lists.
    RenamesIds,
}
