//! Which saves a type takes: those of its game and root, from a version and a branch that it knows.

use super::{Stamp, Target};
use crate::{Error, ErrorKind, Hint, Result};

impl Target {
    /// Refuses a save that this type can neither load nor safely replace.
    pub fn admit(&self, stamp: &Stamp) -> Result<()> {
        self.start(stamp).map(drop)
    }

    /// The version that a save's migration starts from.
    pub(super) fn start(&self, stamp: &Stamp) -> Result<u32> {
        let history = self.binding.history;
        let refuse = |kind, message: String| Err(Error::new(kind, message));
        let version = match (stamp.schema(), self.stamp().schema()) {
            (Some(theirs), Some(ours)) if theirs != ours => {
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
        stamp.check_lineage(history)?;
        let expected = match self.links_from(version) {
            [link, ..] if link.version <= version => Some((link.layout)()?.name.as_str()),
            [] if version == self.binding.version => Some(self.layout.name.as_str()),
            _ => None,
        };
        if expected != Some(&stamp.root) {
            return Err(self.wrong_root(stamp, expected));
        }
        Ok(version)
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
