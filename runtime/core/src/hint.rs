//! What to do about an error.

use std::borrow::Cow;
use std::fmt;

/// A fix for an [`Error`](crate::Error), or a note on what state it has left things in.
///
/// A tool can put the fixes that it knows into its own words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// Raise this field of the [`Limits`](crate::Limits), such as `max_bytes`.
    RaiseLimit(&'static str),
    /// Turn on this feature of the crate, such as `zstd`.
    EnableFeature(&'static str),
    /// A later build is needed.
    Update,
    /// The slot has an [earlier save](crate::Store::earlier_saves) to go back to.
    EarlierSave,
    /// Anything else, in words for the game's developer.
    Text(Cow<'static, str>),
}

impl From<&'static str> for Hint {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Hint {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RaiseLimit(field) => write!(f, "raise `Limits::{field}`"),
            Self::EnableFeature(name) => write!(f, "turn on savegame's feature `{name}`"),
            Self::Update => f.write_str("update the game"),
            Self::EarlierSave => {
                f.write_str("the slot has an earlier save, which `earlier_saves` lists")
            }
            Self::Text(text) => f.write_str(text),
        }
    }
}
