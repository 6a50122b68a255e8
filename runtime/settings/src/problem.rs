//! What is wrong with a settings file.

use savegame_core::{Error, ErrorKind, Hint};
use std::fmt;

/// Something in a settings file that was not used. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// What sort it is.
    pub kind: ProblemKind,
    /// Its line, counted from 1, unless it is about the whole file.
    pub line: Option<usize>,
    /// The setting, such as `audio.volume`. It is empty for the whole file.
    pub key: String,
    /// What is wrong.
    pub message: String,
    /// What can be done about it. The line ends with these.
    pub hints: Vec<Hint>,
}

/// The sorts of [`Problem`]. After any but the first three, the file is not saved over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A value does not fit its type, was refused, or cannot be worked out from an earlier
    /// version's file, so the setting has its default.
    BadValue,
    /// No setting has this key. It stays in the file.
    UnknownKey,
    /// The file has no `_version`, and was read as today's, though steps have changed the settings.
    NoVersion,
    /// The text is not TOML. Where only single lines are at fault, the others are read.
    Syntax,
    /// The storage did not give the file.
    Io,
    /// A later build wrote the file. The settings that this one knows by name are read.
    TooNew,
    /// The file's version is unknown or too old, or a step failed, so no setting is read.
    Migration,
}

impl Problem {
    pub(super) fn of_file(kind: ProblemKind, line: Option<usize>, message: impl ToString) -> Self {
        Self {
            kind,
            line,
            key: String::new(),
            message: message.to_string(),
            hints: Vec::new(),
        }
    }

    pub(super) fn of_error(kind: ProblemKind, line: Option<usize>, error: &Error) -> Self {
        Self {
            hints: error.hints().to_vec(),
            ..Self::of_file(kind, line, error.without_hints())
        }
    }

    pub(super) fn with_hint(mut self, hint: impl Into<Hint>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub(super) fn to_error(&self, kind: ErrorKind) -> Error {
        let bare = Self {
            hints: Vec::new(),
            ..self.clone()
        };
        let error = Error::new(kind, bare.to_string());
        self.hints.iter().cloned().fold(error, Error::with_hint)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if !self.key.is_empty() {
            write!(f, "{}: ", self.key.escape_debug())?;
        }
        f.write_str(&self.message)?;
        self.hints.iter().try_for_each(|it| write!(f, "; {it}"))
    }
}
