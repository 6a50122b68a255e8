//! Which branch's version a save is, where its number alone does not say.

use super::branch::Leg;
use super::{Branch, Contents, Maturity, Policy, Target, Version};
use crate::wire::shape::{Layout, Shape};
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeSet;

/// A version that a save may be from.
#[derive(Clone)]
pub(super) struct Origin {
    /// Its place among the schema's branches, unless it is on the main line.
    pub branch: Option<usize>,
    /// The way from there. There is at least one.
    pub legs: Vec<Leg>,
}

impl Origin {
    pub fn number(&self) -> u32 {
        self.legs[0].from
    }

    /// The first version on its way that is on the main line.
    pub fn join(&self) -> u32 {
        self.legs[self.legs.len() - 1].from
    }

    pub fn version(&self) -> Option<&'static Version> {
        self.legs[0].history.version(self.number())
    }

    /// The root as this version recorded it.
    pub fn layout(&self) -> Result<Option<&'static Layout>> {
        let link = self.legs[0].links().first();
        let link = link.filter(|link| link.version <= self.number());
        link.map(|link| (link.layout)()).transpose()
    }

    /// Whether code ran on the way to this version, so that a like shape proves nothing.
    pub fn follows_code(&self) -> bool {
        self.earlier()
            .any(|it| it.mark.is_some() || !it.computed.is_empty())
    }

    /// Refuses a shape that lacks what a step on the way to this version would have computed.
    pub fn check_computed(&self, shape: &Shape) -> Result<()> {
        let ours = self
            .layout()?
            .map(|it| it.shape.lines())
            .unwrap_or_default();
        let theirs = shape.lines();
        let has = |lines: &[String], field: &str| {
            (lines.iter()).any(|line| line.split_once(": ").is_some_and(|it| it.0 == field))
        };
        let has_owner =
            |field: &str| (field.rsplit_once('.')).is_some_and(|it| theirs.contains(&it.0.into()));
        let mut computed = self.earlier().flat_map(|it| it.computed);
        match computed.find(|it| has(&ours, it) && has_owner(it) && !has(&theirs, it)) {
            None => Ok(()),
            Some(field) => Err(diverged(format!(
                "the save is version {} and lacks `{field}`, which a step up to there computes",
                self.number()
            ))),
        }
    }

    fn earlier(&self) -> impl Iterator<Item = &'static Version> {
        let versions = self.legs[0].history.versions.iter();
        versions.take_while(|it| it.number <= self.number())
    }

    /// How many fields and variants are in only one of its root and `shape`.
    fn distance(&self, shape: &Shape) -> usize {
        let ours = self.layout().ok().flatten().map(|it| it.shape.lines());
        let [ours, theirs] = [ours.unwrap_or_default(), shape.lines()].map(BTreeSet::from_iter);
        ours.symmetric_difference(&theirs).count()
    }
}

impl Target {
    /// Picks by the shape that a save has. One from an unreleased version may be only near one.
    pub(super) fn choose_by_shape<'o>(
        &self,
        origins: &'o [Origin],
        (shape, contents): (&[u8], Contents),
        maturity: Option<Maturity>,
        policy: &Policy<'_>,
    ) -> Result<&'o Origin> {
        let mut left: Vec<_> = origins.iter().collect();
        if left.len() > 1 {
            let is_exact = |layout| *contents.shape_bytes(layout) == *shape;
            prefer(&mut left, |it| {
                it.layout().is_ok_and(|it| it.is_some_and(is_exact))
            });
            prefer(&mut left, |it| is_named_by_game(it, policy));
        }
        if left.len() > 1 && maturity.is_some() {
            let shape = Shape::from_bytes(shape)?;
            let nearest = left.iter().map(|it| it.distance(&shape)).min();
            left.retain(|it| Some(it.distance(&shape)) == nearest);
        }
        self.choose(left, policy)
    }

    /// Picks what the game says, or any if it makes no difference to this root.
    pub(super) fn choose<'o>(
        &self,
        mut origins: Vec<&'o Origin>,
        policy: &Policy<'_>,
    ) -> Result<&'o Origin> {
        prefer(&mut origins, |it| is_named_by_game(it, policy));
        let branches = origins.iter().filter_map(|it| it.branch);
        let shared = branches.map(|it| self.last_shared(it)).min();
        let is_untouched = |it: &&Origin| {
            (it.legs[0].links().first()).is_some_and(|it| Some(it.version) <= shared)
        };
        if origins.len() == 1 || origins.iter().all(is_untouched) {
            return Ok(origins[0]);
        }
        let branches = origins.iter().map(|it| it.legs[0].branch);
        Err(which_branch(origins[0].number(), branches))
    }
}

/// The error for a save that could be from any of these branches.
pub(super) fn which_branch(version: u32, branches: impl Iterator<Item = Branch>) -> Error {
    let name = |it: Branch| match it.name() {
        Some(name) => format!("the branch `{name}`"),
        None => "the main line".to_owned(),
    };
    let names = branches.map(name).collect::<Vec<_>>().join(" or of ");
    let message = format!("the save is version {version} of {names}, and does not say which");
    let hint = "say which by lending its module's `BRANCH` with `LoadOptions::lend`";
    Error::new(ErrorKind::Diverged, message).with_hint(hint)
}

/// Keeps those that `fit`, if any does.
pub(super) fn prefer<T>(all: &mut Vec<T>, fits: impl Fn(&T) -> bool) {
    if all.iter().any(&fits) {
        all.retain(fits);
    }
}

fn is_named_by_game(origin: &Origin, policy: &Policy<'_>) -> bool {
    let lent = policy.data.iter().rev().find_map(|it| it.get::<Branch>());
    lent == Some(&origin.legs[0].branch)
}

/// The error for a save from a branch that the schema does not know.
pub(super) fn diverged(cause: String) -> Error {
    let hint = "load it with the build that wrote it, or take that build's schema in with `cargo \
                savegame merge`";
    Error::new(
        ErrorKind::Diverged,
        format!("{cause}, as on another branch"),
    )
    .with_hint(hint)
}
