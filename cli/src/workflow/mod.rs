//! What `init`, `record`, `release`, `merge`, `check` and `expand` are made of.
//!
//! A [`probe`] builds a [`project`] to learn its [`live`] types. [`record`] works out the changes
//! that lead there from a schema [`file`](mod@file), and [`edit`] puts them into its text.

pub mod answers;
pub mod builds;
pub mod cargo_config;
pub mod edit;
pub mod file;
pub mod init;
pub mod live;
pub mod merge;
pub mod optional;
pub mod probe;
pub mod project;
pub mod record;
pub mod samples;
pub mod serde_fields;

use crate::terminal;
use std::fmt::Display;
use std::io::{self, Write};

/// Prints lines of a command's result.
pub fn say(text: impl Display) -> io::Result<()> {
    let mut out = terminal::stdout();
    writeln!(out, "{text}")?;
    out.flush()
}

/// Prints progress, a question or a diagnostic.
pub fn tell(text: impl Display) {
    // There is nowhere left to say that this failed.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// `1 sample`, or `2 samples`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
