//! Merged branches, and the way from a version of one to a target.

use super::history::links_from;
use super::{History, Link, Schema, Target, Version};
use crate::Result;

/// A branch of a schema's history, or its main line.
///
/// A schema with branches has one as `save::BRANCH`, and one in each branch's module, such as
/// `save::hotfix::BRANCH`. [Lend](crate::LoadOptions::lend) it to say where a save is from that
/// does not say so itself. It has no effect on any other save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch(&'static str);

impl Branch {
    pub(super) const MAIN: Self = Self("");

    #[doc(hidden)]
    pub const fn named(name: &'static str) -> Self {
        Self(name)
    }

    /// The name that the schema gives it. The main line has none.
    pub fn name(self) -> Option<&'static str> {
        Some(self.0).filter(|name| !name.is_empty())
    }
}

/// A `[[branch]]`, as `schema!` writes it down.
#[derive(Debug)]
pub struct Merged {
    /// Its name.
    pub branch: Branch,
    /// Its whole history, with chains that start at `fork`.
    pub schema: &'static Schema,
    /// The earlier branch that it left, or else the main line.
    pub from: Option<usize>,
    /// The earlier branch that has its last version's types under the same number, or else the
    /// main line.
    pub into: Option<usize>,
    /// The last version that it shares with `from`.
    pub fork: u32,
    /// The last version that its builds had.
    pub tip: u32,
}

/// The part of a way that lies on one branch, or on the main line.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub branch: Branch,
    pub history: &'static History,
    /// All that the root has been there. It is empty if the root never gets to the target.
    pub chain: &'static [Link],
    pub from: u32,
    pub to: u32,
}

impl Leg {
    /// The struct that the leg starts with, and those after it.
    pub fn links(&self) -> &'static [Link] {
        links_from(self.chain, self.from)
    }

    /// The versions that it leads through.
    pub fn versions(self) -> impl Iterator<Item = &'static Version> {
        let versions = self.history.versions.iter();
        versions.filter(move |it| self.from < it.number && it.number <= self.to)
    }
}

impl Target {
    /// The legs from `version` of a branch, or else of the main line. The last is on the main line.
    pub(super) fn legs(&self, branch: Option<usize>, version: u32) -> Result<Vec<Leg>> {
        let Some(merged) = branch.map(|index| &self.binding.history.branches[index]) else {
            return Ok(vec![Leg {
                branch: Branch::MAIN,
                history: self.binding.history,
                chain: self.chain,
                from: version,
                to: self.binding.version,
            }]);
        };
        let history = merged.schema.history;
        let mut legs = self.legs(merged.into, history.last())?;
        let mut leg = Leg {
            branch: merged.branch,
            history,
            chain: &[],
            from: version,
            to: history.last(),
        };
        // Where two lines meet, each type has the same name on both.
        if let Some(joined) = legs[0].links().first().filter(|it| it.version <= leg.to) {
            let name = &(joined.layout)()?.name;
            let is_named = |link: &Link| (link.layout)().is_ok_and(|it| it.name == *name);
            let mut chains = merged.schema.types.iter().map(|it| it.chain);
            let chain = chains.find(|chain| chain.last().is_some_and(is_named));
            leg.chain = chain.unwrap_or_default();
        }
        legs.insert(0, leg);
        Ok(legs)
    }

    /// The main line, and each branch whose builds had a version of that number.
    pub(super) fn branches_with(&self, version: u32) -> impl Iterator<Item = Option<usize>> {
        let branches = self.binding.history.branches.iter().enumerate();
        let having = branches.filter(move |(_, it)| it.fork < version && version <= it.tip);
        [None]
            .into_iter()
            .chain(having.map(|(index, _)| Some(index)))
    }

    /// The last version that a branch shares with the main line.
    pub(super) fn last_shared(&self, branch: usize) -> u32 {
        let merged = &self.binding.history.branches[branch];
        let earlier = merged.from.map(|from| self.last_shared(from));
        earlier.map_or(merged.fork, |it| it.min(merged.fork))
    }

    /// The versions in which a merged branch joins another line.
    pub fn joins(&self) -> impl Iterator<Item = u32> {
        let merged = self.binding.history.branches.iter();
        merged.map(|it| it.schema.history.last())
    }

    /// The main line, and each merged branch.
    pub fn branches(&self) -> impl Iterator<Item = Branch> {
        let merged = self.binding.history.branches.iter();
        [Branch::MAIN].into_iter().chain(merged.map(|it| it.branch))
    }
}
