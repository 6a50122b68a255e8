//! Finds the part that a path names.

use super::part::{Part, PartKind, PathSegment};
use super::text::quoted;
use crate::wire::shape::Content;
use crate::{Error, ErrorKind, Result};

/// How many names an error offers.
const MAX_NAMES_SHOWN: usize = 24;

/// One step as it was typed.
#[derive(Clone, Copy)]
pub(super) struct Token<'p> {
    /// Without its dot or brackets.
    pub(super) text: &'p str,
    pub(super) is_bracketed: bool,
    /// The path before it.
    before: &'p str,
}

/// Where a path leads.
pub(super) enum Located<'a, 'p> {
    Root(Part<'a>),
    Child {
        parent: Part<'a>,
        step: PathSegment<'a>,
        part: Part<'a>,
    },
    /// The parent is there, and the last step is not.
    Vacant(Part<'a>, Token<'p>),
}

impl<'a> Located<'a, '_> {
    pub(super) fn part(&self) -> Result<Part<'a>> {
        match *self {
            Self::Root(part) | Self::Child { part, .. } => Ok(part),
            Self::Vacant(parent, token) => Err(token.not_in(parent)),
        }
    }
}

pub(super) fn locate<'a, 'p>(root: Part<'a>, path: &'p str) -> Result<Located<'a, 'p>> {
    let mut reached = Located::Root(root);
    for (position, token) in tokens(path.trim())?.into_iter().enumerate() {
        reached = token.step_from(reached.part()?);
        if position == 0 && matches!(reached, Located::Vacant(..)) && token.text == root.type_name()
        {
            reached = Located::Root(root);
        }
    }
    Ok(reached)
}

pub(super) fn tokens(path: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = if path == "." { "" } else { path };
    while !rest.is_empty() {
        let before = &path[..path.len() - rest.len()];
        let malformed = || {
            let path = quoted(path);
            let message = format!("{path} is not a path; write one like bag[0].count");
            Error::new(ErrorKind::Invalid, message)
        };
        let is_bracketed = rest.starts_with('[');
        let (text, after) = if is_bracketed {
            let end = closing_bracket(rest).ok_or_else(malformed)?;
            (rest[1..end].trim(), &rest[end + 1..])
        } else {
            let name = rest.strip_prefix('.').or(before.is_empty().then_some(rest));
            let name = name.ok_or_else(malformed)?;
            name.split_at(name.find(['.', '[']).unwrap_or(name.len()))
        };
        if text.is_empty() {
            return Err(malformed());
        }
        tokens.push(Token {
            text,
            is_bracketed,
            before,
        });
        rest = after;
    }
    Ok(tokens)
}

/// The characters of JSON text with their offsets, and whether each is outside all strings.
fn scan(json: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let (mut in_string, mut is_escaped) = (false, false);
    json.char_indices().map(move |(offset, char)| {
        in_string ^= char == '"' && !is_escaped;
        is_escaped = in_string && char == '\\' && !is_escaped;
        (offset, char, !in_string)
    })
}

fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    scan(text).find_map(|(offset, char, is_outside)| {
        match char {
            '[' if is_outside => depth += 1,
            ']' if is_outside => depth -= 1,
            _ => {}
        }
        (depth == 0).then_some(offset)
    })
}

fn without_spaces(json: &str) -> impl Iterator<Item = char> {
    scan(json)
        .filter_map(|(_, char, is_outside)| (!(is_outside && char.is_whitespace())).then_some(char))
}

impl<'p> Token<'p> {
    pub(super) fn step_from<'a>(self, mut parent: Part<'a>) -> Located<'a, 'p> {
        while let Some(part) = parent.unwrapped() {
            let is_option = part.size() < parent.size();
            if !is_option && !self.is_bracketed && self.text == "0" {
                let step = PathSegment::Index(0);
                return Located::Child { parent, step, part };
            }
            parent = part;
        }
        if let Some((step, part)) = parent.children().find(|(step, _)| self.names(*step)) {
            return Located::Child { parent, step, part };
        }
        // A variant's name may be left out.
        match (parent.kind(), parent.children().next()) {
            (PartKind::Variant(_), Some((_, fields))) => self.step_from(fields),
            _ => Located::Vacant(parent, self),
        }
    }

    fn names(self, step: PathSegment<'_>) -> bool {
        let is_text = |text: &str| {
            self.text == text
                || (self.text.starts_with('"') && quoted(text).to_string() == self.text)
        };
        match (step, self.position()) {
            (PathSegment::Index(index) | PathSegment::Key { index, .. }, Some(position)) => {
                index == position
            }
            (PathSegment::Index(index), None) => self.text.parse() == Ok(index),
            (PathSegment::Field(name), _) => is_text(name),
            // A shell takes the quotes off, so a key that is text matches without them.
            (PathSegment::Key { key, .. }, None) => {
                key.short(2 * self.text.len() + 8).is_ok_and(|key| {
                    let bare = key.strip_prefix('"').and_then(|key| key.strip_suffix('"'));
                    bare == Some(self.text) || without_spaces(&key).eq(without_spaces(self.text))
                })
            }
        }
    }

    /// The 3 of `[#3]`.
    pub(super) fn position(self) -> Option<usize> {
        let digits = self.text.strip_prefix('#').filter(|_| self.is_bracketed)?;
        digits.parse().ok()
    }

    pub(super) fn not_in(self, parent: Part<'_>) -> Error {
        let owner = match (self.before, parent.content) {
            ("", Content::Type(_)) => parent.type_name(),
            (before, _) => before.to_owned(),
        };
        let (owner, text) = (owner.escape_debug(), self.text);
        let message = match parent.kind() {
            PartKind::Struct => {
                let fields = listed(parent.children().filter_map(|(step, _)| match step {
                    PathSegment::Field(name) => Some(name),
                    _ => None,
                }));
                format!("`{owner}` has no field `{text}`; it has {fields}")
            }
            PartKind::List(_) | PartKind::Tuple => {
                let length = parent.children().count();
                format!("`{owner}` has no item `{text}`; its length is {length}, counted from 0")
            }
            PartKind::Map(_) | PartKind::Set(_) => format!("`{owner}` has no entry `{text}`"),
            _ => format!("`{owner}` is {parent:.40}, which has no `{text}`"),
        };
        Error::new(ErrorKind::Missing, message)
    }
}

/// Names for a message.
pub(super) fn listed<'n>(mut names: impl Iterator<Item = &'n str>) -> String {
    let shown = names.by_ref().take(MAX_NAMES_SHOWN);
    let shown: Vec<_> = shown.map(|it| format!("`{}`", it.escape_debug())).collect();
    match (shown.is_empty(), names.count()) {
        (true, _) => "none".to_owned(),
        (false, 0) => shown.join(", "),
        (false, more) => format!("{} and {more} more", shown.join(", ")),
    }
}
