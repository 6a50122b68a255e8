//! A file's bytes as text, whatever editor wrote them.

use super::{Problem, ProblemKind};
use encoding_rs::UTF_8;
use std::ops::Range;
use toml_edit::{Document, TomlError};

const BOM: &str = "\u{feff}";
/// With more faulty lines than this, the file is something else.
const MAX_FAULTY_LINES: usize = 32;

/// Text with `\n` for its line ends, and how to write it again.
#[derive(Clone, Default)]
pub(super) struct Text {
    pub(super) lines: String,
    has_bom: bool,
    has_crlf: bool,
}

impl Text {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self, Problem> {
        // A byte order mark selects UTF-16, and is left out of the text.
        let (text, encoding, is_malformed) = UTF_8.decode(bytes);
        if is_malformed {
            let line = text.find('\u{fffd}').map(|at| line_at(&text, at));
            let message = "the text is not Unicode";
            return Err(Problem::of_file(ProblemKind::Syntax, line, message)
                .with_hint("save the file as UTF-8"));
        }
        Ok(Self {
            lines: (text.trim_start_matches(BOM).replace("\r\n", "\n")).replace('\r', "\n"),
            has_bom: encoding != UTF_8 || bytes.starts_with(BOM.as_bytes()),
            has_crlf: text.contains("\r\n"),
        })
    }

    /// New lines as UTF-8, in this text's style.
    pub(super) fn encode(&self, lines: &str) -> Vec<u8> {
        let lines = lines.replace('\n', if self.has_crlf { "\r\n" } else { "\n" });
        [if self.has_bom { BOM } else { "" }, &lines]
            .concat()
            .into()
    }
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&it| it == b'\n').count()
}

/// Parses the text, leaving out each `key = value` line that is faulty by itself. A faulty header
/// ends the attempt, since the keys under it would land in another table.
pub(super) fn parse(text: &str, problems: &mut Vec<Problem>) -> Option<Document<String>> {
    let mut text = text.to_owned();
    for _ in 0..MAX_FAULTY_LINES {
        let error = match Document::parse(text.clone()) {
            Ok(document) => return Some(document),
            Err(error) => error,
        };
        let (start, error) = first_fault(&text, error);
        let line = start.and_then(|start| text[start..].lines().next());
        let message = error.message().replace('\n', ": ");
        let number = start.map(|start| line_at(&text, start));
        let mut problem = Problem::of_file(ProblemKind::Syntax, number, message);
        problem
            .hints
            .extend(line.and_then(look_alike_hint).map(Into::into));
        problems.push(problem);
        let (start, line) = (start?, line?.trim_start());
        if !line.contains('=') || line.starts_with(['[', '#']) {
            return None;
        }
        text = commented_out(&text, &[Range { start, end: start }]);
    }
    None
}

/// Text that is pasted from a web page has characters that look like TOML's, and are not.
fn look_alike_hint(line: &str) -> Option<&'static str> {
    if line.contains(['“', '”', '„', '‘', '’']) {
        Some("the line has curly quotes, so type straight ones")
    } else if line.contains(|it: char| it.is_whitespace() && !it.is_ascii()) {
        Some("the line has a non-breaking or wide space, so type a plain one")
    } else {
        None
    }
}

/// The start of the first statement that does not parse. The parser's own position can be later:
/// it tells of a missing bracket lines on, and of faulty syntax before faulty values.
fn first_fault(text: &str, mut error: TomlError) -> (Option<usize>, TomlError) {
    let (mut end, mut span) = (text.len(), error.span());
    while let Some(Range { start, .. }) = span {
        let at = text.floor_char_boundary(start.min(end.saturating_sub(1)));
        end = text[..at].rfind('\n').map_or(0, |it| it + 1);
        let Err(earlier) = Document::parse(&text[..end]) else {
            return (Some(end), error);
        };
        span = earlier.span();
        // An "unclosed" error comes from our cut through a statement, not from the player.
        if !earlier.message().starts_with("unclosed") {
            error = earlier;
        }
    }
    (None, error)
}

/// The text with `# ` before each line that a span touches.
pub(super) fn commented_out(text: &str, spans: &[Range<usize>]) -> String {
    let mut out = String::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        if spans
            .iter()
            .any(|span| span.start < end && start <= span.end)
        {
            out.push_str("# ");
        }
        out.push_str(line);
        start = end;
    }
    out
}
