//! Plays a file's history from its first version, and checks each version on the way.

mod branch;
mod change;
mod crossing;
mod data;
mod defaults;
mod discard;
mod finish;
mod id_map;
mod member;
mod scope;
mod whole;

use std::collections::{BTreeMap, BTreeSet};

use super::error::Problem;
use super::model::{Change, ChangeId, Crossing, Schema, Step, Type, TypeId, Types, Version};
use super::syntax::{self, Data, File};
use scope::Scope;

/// The error is `None` where it only follows from one that is already recorded.
type Checked<T> = Result<T, Option<Problem>>;

pub fn resolve(file: &File) -> Result<Schema, Vec<Problem>> {
    let versions: Vec<_> = file.versions.iter().collect();
    let mut schema = line(&file.name, former_names(&file.formerly), &versions)?;
    let optional = file.optional.iter();
    schema.optional = optional
        .map(|it| (it.value.clone(), it.span.clone()))
        .collect();
    for index in 0..file.branches.len() {
        let branch = branch::resolve(file, index, &schema)?;
        schema.branches.push(branch);
    }
    Ok(schema)
}

fn former_names(written: &[(syntax::Text, u32)]) -> BTreeMap<String, u32> {
    written
        .iter()
        .map(|(name, last)| (name.value.clone(), *last))
        .collect()
}

/// Resolves one line of versions, and checks its seals.
fn line(
    name: &str,
    formerly: BTreeMap<String, u32>,
    line: &[&syntax::Version],
) -> Result<Schema, Vec<Problem>> {
    let mut scope = Scope::default();
    let mut problems = Vec::new();
    let mut versions: Vec<Version> = Vec::new();
    let none = Types::default();
    for written in line {
        let mut builder = Builder {
            written,
            before: versions.last().map_or(&none, |version| &version.types),
            scope: &mut scope,
            problems: &mut problems,
            steps: BTreeMap::new(),
            crossings: Vec::new(),
            changes: Vec::new(),
            values: Vec::new(),
            removed: BTreeMap::new(),
        };
        let tables = builder.announce_tables();
        for change in &written.changes {
            builder.apply(change);
        }
        let version = builder.finish(tables);
        versions.push(version);
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    let mut schema = Schema {
        name: name.to_owned(),
        formerly,
        optional: BTreeMap::new(),
        versions,
        branches: Vec::new(),
    };
    schema.check_seals().map_err(|problem| vec![problem])?;
    schema.identify_unsealed();
    Ok(schema)
}

/// A version while its changes are applied.
struct Builder<'a> {
    written: &'a syntax::Version<'a>,
    before: &'a Types,
    scope: &'a mut Scope,
    problems: &'a mut Vec<Problem>,
    steps: BTreeMap<TypeId, Step>,
    crossings: Vec<Crossing>,
    changes: Vec<Change>,
    /// Values see the finished version, so they wait. A `ValueId` is a place in here.
    values: Vec<PendingValue<'a>>,
    /// The types that it removes, and where.
    removed: BTreeMap<TypeId, &'a syntax::Text>,
}

struct PendingValue<'a> {
    data: &'a Data<'a>,
    ty: Type,
    /// The change whose seal covers it.
    sealed_by: Option<ChangeId>,
}

impl Builder<'_> {
    /// Records the error, if there is one.
    fn accept<T>(&mut self, result: Result<T, impl Into<Option<Problem>>>) -> Option<T> {
        result
            .map_err(|problem| self.problems.extend(problem.into()))
            .ok()
    }
}

/// Names that a mistake kept from being declared. Their later uses are not mistakes.
#[derive(Default)]
struct Doubts(BTreeSet<String>);

impl Doubts {
    fn add(&mut self, name: &str) {
        let without_arguments = name.split_once('<').map_or(name, |(name, _)| name);
        self.0.insert(without_arguments.trim().to_owned());
    }

    /// `problem`, unless it is about a doubtful `name`.
    fn unless_about(&self, name: &str, problem: Problem) -> Option<Problem> {
        (!self.0.contains(name)).then_some(problem)
    }
}
