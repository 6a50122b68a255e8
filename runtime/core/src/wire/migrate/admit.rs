//! Which saves a type takes: those of its game and root, from a version and a branch that it knows.

use super::origin::{Origin, diverged};
use super::{Maturity, Stamp, Target};
use crate::{Error, ErrorKind, Hint, Result};

impl Target {
    /// Refuses a save that this type can neither load nor safely replace.
    pub fn admit(&self, stamp: &Stamp) -> Result<()> {
        self.origins(stamp).map(drop)
    }

    /// Whether its schema has that name, or had it in some version.
    pub fn reads_schema(&self, name: &str) -> bool {
        self.stamp().schema().is_some() && self.binding.history.was_named(name)
    }

    /// The versions that a save's migration may start from. There is at least one.
    pub(super) fn origins(&self, stamp: &Stamp) -> Result<Vec<Origin>> {
        let version = self.start(stamp)?;
        let mut origins = self.origins_at(version, stamp.identity())?;
        match stamp.schema() {
            None => origins.truncate(1),
            Some(name) => origins.retain(|it| it.legs[0].history.has_name(name, version)),
        }
        if origins.is_empty() {
            return Err(diverged(format!(
                "the save is version {version} of the schema {:?}, which this build lacks",
                stamp.schema
            )));
        }
        let origins = sift(origins, |it| stamp.check_lineage(it.legs[0].history))?;
        // One that is out of reach stays, so that its saves are not taken for another's.
        sift(origins.iter().collect(), |it| self.check_reach(it.join()))?;
        sift(origins, |origin| {
            let expected = match origin.layout()? {
                None if origin.branch.is_none() && self.is_new_in(version) => Some(&self.layout),
                recorded => recorded,
            };
            match expected.map(|it| it.name.as_str()) {
                Some(name) if name == stamp.root => Ok(()),
                expected => Err(self.wrong_root(stamp, expected)),
            }
        })
    }

    /// The version of that number and identity, or else each of that number that a save can be from.
    pub(super) fn origins_at(
        &self,
        version: u32,
        identity: Option<(u32, Maturity)>,
    ) -> Result<Vec<Origin>> {
        let origins = self.branches_with(version).map(|branch| {
            let legs = self.legs(branch, version)?;
            Ok(Origin { branch, legs })
        });
        let mut origins = origins.collect::<Result<Vec<_>>>()?;
        let Some((id, maturity)) = identity else {
            return Ok(origins);
        };
        let has_id = |it: &Origin| it.version().is_some_and(|it| it.id == Some(id));
        match origins.iter().position(has_id) {
            Some(index) => Ok(vec![origins.swap_remove(index)]),
            None if maturity != Maturity::Released => Ok(origins),
            None => Err(diverged(format!(
                "the save is from a version {version} with the id {id:08x}, which this build lacks"
            ))),
        }
    }

    /// Whether the code has this root ahead of a draft of that number.
    fn is_new_in(&self, version: u32) -> bool {
        self.chain.is_empty() && version == self.binding.version
    }

    /// The number of the version that a save's migration starts from.
    fn start(&self, stamp: &Stamp) -> Result<u32> {
        let history = self.binding.history;
        let refuse = |kind, message: String| Err(Error::new(kind, message));
        let version = match (stamp.schema(), self.stamp().schema()) {
            (Some(theirs), Some(ours)) if !self.reads_schema(theirs) => {
                let message = format!("the save belongs to the schema {theirs:?}, not to {ours:?}");
                return refuse(ErrorKind::WrongGame, message);
            }
            (Some(theirs), None) => {
                // An earlier build of the same game sees the same as another game does.
                let kind = if stamp.version > 1 {
                    ErrorKind::TooNew
                } else {
                    ErrorKind::WrongGame
                };
                let message = format!(
                    "the save is version {} of the schema {theirs:?}, and `{}` has no \
                     `#[save(schema = ..)]`: it is from a later build or another game",
                    stamp.version, self.layout.name
                );
                return refuse(kind, message);
            }
            // A root that joined the schema late adopts the saves that it made until then.
            (None, _) => match self.chain.first() {
                Some(link) if link.version == history.first() => stamp.version,
                Some(link) => link.version.max(stamp.version),
                None => self.binding.version.max(stamp.version),
            },
            _ => stamp.version,
        };
        self.check_reach(version).map(|()| version)
    }

    /// Refuses a version of the main line from which no steps lead to this type.
    pub(super) fn check_reach(&self, version: u32) -> Result<()> {
        let history = self.binding.history;
        let later = self.binding.chain.get(self.chain.len());
        let (oldest, newest) = (
            history.first(),
            later.map_or(history.last(), |l| l.version - 1),
        );
        if version > newest {
            let message = format!(
                "the save is version {version}, and this build reads up to version {newest}"
            );
            return Err(Error::new(ErrorKind::TooNew, message).with_hint(Hint::Update));
        }
        if version < oldest {
            let message = format!(
                "the save is version {version}, and this build reads from version {oldest} on"
            );
            let hint = "load and save it with an earlier build first";
            return Err(Error::new(ErrorKind::TooOld, message).with_hint(hint));
        }
        Ok(())
    }

    fn wrong_root(&self, stamp: &Stamp, expected: Option<&str>) -> Error {
        let (theirs, ours, version) = (stamp.root.escape_debug(), &self.layout.name, stamp.version);
        let detail = match expected {
            None => format!(", which version {version} did not have"),
            Some(former) if former != ours => {
                format!(", which was `{former}` in version {version}")
            }
            Some(_) => "; if it was renamed, declare that in a schema or keep the saved name \
                        with `#[save(name = \"..\")]`"
                .to_owned(),
        };
        let message = format!("the save holds a `{theirs}`, not a `{ours}`{detail}");
        Error::new(ErrorKind::WrongRoot, message)
    }
}

/// Keeps the origins that pass `check`. If none does, it gives the first refusal.
fn sift<T>(mut origins: Vec<T>, check: impl Fn(&T) -> Result<()>) -> Result<Vec<T>> {
    let mut refusal = None;
    origins.retain(|origin| match check(origin) {
        Ok(()) => true,
        Err(error) => {
            refusal.get_or_insert(error);
            false
        }
    });
    refusal
        .filter(|_| origins.is_empty())
        .map_or(Ok(origins), Err)
}
