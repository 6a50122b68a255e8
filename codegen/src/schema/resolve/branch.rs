//! Resolves a branch as a line of its own, and checks where it leaves and joins the others.

use std::collections::BTreeSet;

use crate::schema::error::{Problem, choose_from};
use crate::schema::model::{Body, Branch, Schema, Types, Version};
use crate::schema::syntax::{self, File, Text};

/// `schema` has the branches before the one at `index`.
pub fn resolve(file: &File, index: usize, schema: &Schema) -> Result<Branch, Vec<Problem>> {
    let written = &file.branches[index];
    let (from, into) = ends(written, schema).map_err(|problem| vec![problem])?;
    let fork = written.versions[0].number - 1;
    let mut formerly = schema.line(from).formerly.clone();
    formerly
        .values_mut()
        .for_each(|last| *last = fork.min(*last));
    formerly.extend(super::former_names(&written.formerly));
    let branch = Branch {
        name: written.name.value.clone(),
        from,
        into,
        fork,
        tip: written.tip,
        line: super::line(&file.name, formerly, &versions(file, schema, written, from))?,
    };
    let last = &branch.line.versions[branch.line.versions.len() - 1];
    check_join(last, schema.line(into)).map_err(|problem| vec![problem])?;
    Ok(branch)
}

/// The branches that it leaves and joins.
fn ends(
    written: &syntax::Branch,
    schema: &Schema,
) -> Result<(Option<usize>, Option<usize>), Problem> {
    let names = || schema.branches.iter().map(|it| &it.name);
    let name = &written.name;
    if names().any(|it| *it == name.value) {
        let message = format!("there are two branches `{}`; rename one", name.value);
        return Err(name.problem(message));
    }
    let find = |other: &Text| {
        names().position(|it| *it == other.value).ok_or_else(|| {
            let (name, fix) = (&other.value, choose_from(&other.value, names()));
            other.problem(format!(
                "no branch above this one is called `{name}`; {fix}"
            ))
        })
    };
    let from = written.from.as_ref().map(find).transpose()?;
    let into = written.into.as_ref().map(find).transpose()?;
    let (first, last) = (
        &written.versions[0],
        &written.versions[written.versions.len() - 1],
    );
    if schema.line(from).version(first.number - 1).is_none() {
        let message = format!(
            "the branch goes on from a version {}, which the schema does not have; if that was \
             dropped, delete the branch too",
            first.number - 1
        );
        return Err(Problem::new(&first.span, message));
    }
    if let Some((text, other)) = written.into.as_ref().zip(into)
        && last.number <= schema.branches[other].fork
    {
        let message = format!(
            "`{}` has no version {} of its own; name the branch that has, or take out `into`",
            text.value, last.number
        );
        return Err(text.problem(message));
    }
    Ok((from, into))
}

/// The versions that lead to a branch, and then its own.
fn versions<'f, 'a>(
    file: &'f File<'a>,
    schema: &Schema,
    branch: &'f syntax::Branch<'a>,
    mut from: Option<usize>,
) -> Vec<&'f syntax::Version<'a>> {
    let mut newest_first: Vec<_> = branch.versions.iter().rev().collect();
    loop {
        let oldest = newest_first[newest_first.len() - 1].number;
        let earlier = from.map_or(&file.versions, |it| &file.branches[it].versions);
        newest_first.extend(earlier.iter().rev().filter(|it| it.number < oldest));
        match from {
            Some(index) => from = schema.branches[index].from,
            None => return newest_first.into_iter().rev().collect(),
        }
    }
}

/// A save passes from `last` to its twin as bytes, so the two must have the same types.
fn check_join(last: &Version, into: &Schema) -> Result<(), Problem> {
    let number = last.number;
    let problem = |message: String| Err(Problem::new(&last.span, message));
    let Some(twin) = into.version(number).filter(|it| !it.draft) else {
        return problem(format!(
            "the branch ends at version {number}, and what it joins has no such version that is \
             not a draft; restore what `cargo savegame merge` wrote"
        ));
    };
    let (ours, theirs) = (lines(&last.types), lines(&twin.types));
    let only = |these: &BTreeSet<String>, others, place: &str| {
        let line = these.difference(others).next();
        line.map_or(String::new(), |it| format!("; only {place} has `{it}`"))
    };
    if ours == theirs {
        return Ok(());
    }
    problem(format!(
        "the branch must end in the types of the version {number} that it joins{}{}; make the \
         same changes on both sides",
        only(&ours, &theirs, "the branch"),
        only(&theirs, &ours, "the other"),
    ))
}

fn lines(types: &Types) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for (id, declaration) in types.iter() {
        if let Body::Enum(_) = declaration.body {
            lines.insert(format!("enum {}", types.name(id)));
        }
        for (variant, fields) in declaration.body.records() {
            let owner = types.path(id, variant);
            for (name, field) in fields {
                lines.insert(format!("{owner}.{name}: {}", types.spell(&field.ty)));
            }
            lines.insert(owner);
        }
    }
    lines
}
