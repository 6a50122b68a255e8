//! Versions that were made beside the main line, and how their saves rejoin it.

use super::{Schema, Version};

/// One `[[branch]]`.
#[derive(Clone, Debug)]
pub struct Branch {
    /// That of its module.
    pub name: String,
    /// The earlier branch that it left, or else the main line.
    pub from: Option<usize>,
    /// The earlier branch that it joins, or else the main line. Its last version has the types of
    /// that one's version of the same number.
    pub into: Option<usize>,
    /// The last version that it shares with `from`.
    pub fork: u32,
    /// The last version that its builds had. Those after it only catch its saves up.
    pub tip: u32,
    /// Its whole history as a schema without branches, with the versions that it shares.
    pub line: Schema,
}

impl Branch {
    /// The versions that its builds alone had.
    pub fn own_versions(&self) -> impl Iterator<Item = &Version> {
        let is_own = |it: &&Version| self.fork < it.number && it.number <= self.tip;
        self.line.versions.iter().filter(is_own)
    }

    /// The number of the version at which it joins `into`.
    pub fn join(&self) -> u32 {
        self.line.versions.last().map_or(self.tip, |it| it.number)
    }
}

impl Schema {
    /// The main line's version of that number.
    pub fn version(&self, number: u32) -> Option<&Version> {
        let index = number.checked_sub(self.versions.first()?.number)?;
        self.versions.get(usize::try_from(index).ok()?)
    }

    /// Whether it has that name, or had it in some version.
    pub fn reads(&self, name: &str) -> bool {
        let mut lines = [self]
            .into_iter()
            .chain(self.branches.iter().map(|it| &it.line));
        name == self.name || lines.any(|it| it.formerly.contains_key(name))
    }

    /// Whether a save of that version of this line may be stamped with `name`.
    pub fn has_name(&self, name: &str, version: u32) -> bool {
        name == self.name || self.formerly.get(name).is_some_and(|last| version <= *last)
    }

    /// The history of a branch, or else the main line.
    pub fn line(&self, branch: Option<usize>) -> &Self {
        branch.map_or(self, |index| &self.branches[index].line)
    }

    /// Each version that the file writes down, with its branch. The main line's come first.
    pub fn written_versions(&self) -> impl Iterator<Item = (Option<usize>, &Version)> {
        let branches = self.branches.iter().enumerate().flat_map(|(index, it)| {
            let written = it.line.versions.iter().filter(|v| v.number > it.fork);
            written.map(move |version| (Some(index), version))
        });
        self.versions.iter().map(|it| (None, it)).chain(branches)
    }

    /// Whether a branch's last version must have the same types as this one of the main line.
    pub fn is_joined_at(&self, number: u32) -> bool {
        let mut branches = self.branches.iter();
        branches.any(|it| it.into.is_none() && it.join() == number)
    }
}
