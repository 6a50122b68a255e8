//! Mistakes in a schema file, and where they are.

use std::fmt::{self, Display};
use std::ops::Range;

use super::Source;

/// A range of bytes in [`Source::text`].
pub type Span = Range<usize>;

/// One mistake.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The text at fault.
    pub span: Span,
    /// The cause, then the fix.
    pub message: String,
}

impl Problem {
    pub(super) fn new(span: &Span, message: impl Into<String>) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
        }
    }
}

/// Why a schema file was refused.
///
/// It displays every mistake, each with `path:line:column` and its source line.
#[derive(Clone)]
pub struct SchemaError(Cause);

#[derive(Clone)]
enum Cause {
    Unreadable(String),
    Invalid(Source, Vec<Problem>),
}

impl SchemaError {
    pub(super) fn unreadable(message: String) -> Self {
        Self(Cause::Unreadable(message))
    }

    pub(super) fn invalid(source: &Source, mut problems: Vec<Problem>) -> Self {
        // A change to a generic type finds the same mistake once for each instance.
        problems.sort_by(|a, b| (a.span.start, &a.message).cmp(&(b.span.start, &b.message)));
        problems.dedup();
        Self(Cause::Invalid(source.clone(), problems))
    }

    /// The mistakes in the order of the file. There are none if it could not be read.
    #[doc(hidden)]
    pub fn problems(&self) -> &[Problem] {
        match &self.0 {
            Cause::Unreadable(_) => &[],
            Cause::Invalid(_, problems) => problems,
        }
    }

    pub(super) fn messages(&self) -> Vec<String> {
        match &self.0 {
            Cause::Unreadable(message) => vec![message.clone()],
            Cause::Invalid(source, problems) => {
                let rendered = problems.iter().map(|problem| render(source, problem));
                rendered.collect()
            }
        }
    }
}

impl Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.messages().join("\n\n"))
    }
}

// `unwrap` in a user's test should show the messages, not the whole file.
impl fmt::Debug for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for SchemaError {}

fn render(source: &Source, Problem { span, message }: &Problem) -> String {
    let place = source.locate(span.start);
    let (line, column) = (place.line, place.column);
    let marked = place.after.char_indices();
    let width = marked.take_while(|(at, _)| *at < span.len()).count();
    let text = format!("{}{}", place.before, place.after).replace(char::is_control, " ");
    let gutter = " ".repeat(line.to_string().len());
    let indent = " ".repeat(column - 1);
    let carets = "^".repeat(width.max(1));
    let path = source.path();
    format!("{path}:{line}:{column}: {message}\n{line} | {text}\n{gutter} | {indent}{carets}")
}

/// Asks about the candidate that `name` most looks like, if one is close.
pub(super) fn did_you_mean<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<String> {
    let lower = name.to_lowercase();
    let (_, _, closest) = candidates
        .into_iter()
        .map(|candidate| {
            let candidate = candidate.as_ref();
            let edits = crate::typo::edits(&lower, &candidate.to_lowercase());
            let with_case = crate::typo::edits(name, candidate);
            (edits, with_case, candidate.to_owned())
        })
        .filter(|(edits, ..)| *edits <= name.chars().count().div_ceil(3))
        .min()?;
    Some(format!("did you mean `{closest}`?"))
}

/// The fix for a name that is not among `candidates`: the closest, or else a list of them.
pub(super) fn choose_from<S: Display>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> String {
    const LISTED: usize = 8;
    let names: Vec<_> = candidates.into_iter().map(|c| c.to_string()).collect();
    did_you_mean(name, &names).unwrap_or_else(|| {
        let listed = names[..names.len().min(LISTED)].join("`, `");
        match names.len() {
            0 => "there are none, so take it out".to_owned(),
            1 => format!("write `{listed}`"),
            2..=LISTED => format!("write one of `{listed}`"),
            count => format!("write one of `{listed}` and {} more", count - LISTED),
        }
    })
}
