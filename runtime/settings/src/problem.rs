//! What is wrong with a settings file.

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
}

/// The sorts of [`Problem`]. After any but the first two, the file is not saved over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A value does not fit its type or was refused, so the setting has its default.
    BadValue,
    /// No setting has this key. It stays in the file.
    UnknownKey,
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
        }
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
        f.write_str(&self.message)
    }
}
