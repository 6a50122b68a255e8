//! Why a save could not be read, in words that say what to do.

use super::names;
use std::fmt;
use uesave::{Error, ParseError};

/// The parser lost its way, which damage and a wrong guess of a struct both lead to.
#[derive(Debug)]
pub struct Misread(pub String);

impl fmt::Display for Misread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Misread {}

pub fn of_error(error: ParseError) -> anyhow::Error {
    let is_a_type = |name: &str| {
        name.ends_with("Property") && name.bytes().all(|it| it.is_ascii_alphanumeric())
    };
    match &error.error {
        Error::UnknownPropertyType(name) if is_a_type(name.trim_matches('"')) => {
            unsupported(name.trim_matches('"'))
        }
        Error::UnknownVecType(item) => unsupported(&format!("an array or set of {item}")),
        Error::Other(what) if what.starts_with("unimplemented") => {
            unsupported(&format!("a kind of text ({what})"))
        }
        _ => Misread(error.to_string()).into(),
    }
}

/// The parser panics on some of what Unreal 5.4 and later write.
pub fn of_panic(cause: &str, file: &[u8]) -> anyhow::Error {
    const OPTIONAL: &[u8] = b"\x11\0\0\0OptionalProperty\0";
    if cause.starts_with("assertion") && file.windows(OPTIONAL.len()).any(|it| it == OPTIONAL) {
        return unsupported("OptionalProperty");
    }
    if cause.starts_with("not implemented") {
        return unsupported("a property with an extended tag");
    }
    let cause = cause.rsplit("`Err` value: ").next().unwrap_or_default();
    Misread(format!("the parser gave up ({cause})")).into()
}

fn unsupported(what: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "the save has {what}, which is unsupported; have the Unreal game save that data in another type"
    )
}

/// What to do about a [`Misread`]. `log` is the parser's, which has a line for each struct that it
/// has guessed. A wrong guess fails at once, so the last map or set is the one to name.
pub fn advice(log: &str) -> String {
    fn guessed(line: &str) -> Option<&str> {
        let (_, rest) = line.split_once(": StructType for \"")?;
        Some(rest.rsplit_once("\" unspecified")?.0)
    }
    let mut guesses = log.lines().rev().filter_map(guessed);
    let Some(last) = guesses.next() else {
        return "the file is damaged, unless a --hint was wrong".to_owned();
    };
    let is_its_key = |it: &&str| {
        (last.strip_suffix(".Value")).is_some_and(|map| it.strip_suffix(".Key") == Some(map))
    };
    let paths = guesses.next().filter(is_its_key).into_iter().chain([last]);
    let hints: Vec<_> = paths
        .map(|it| format!("--hint {}=TYPE", names::plain_path(it)))
        .collect();
    format!(
        "the save does not name the struct of a map or set, so give {}; if that is not it, the file is damaged",
        hints.join(" or ")
    )
}
