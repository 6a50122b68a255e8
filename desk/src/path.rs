//! Paths in the full form that rows, differences and gaps have.

use savegame::value::{Part, PathSegment};

/// A value in a save.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The name of its section.
    pub section: String,
    /// The way to it, which is empty for the whole section.
    pub path: String,
}

/// The path to a child.
pub fn join(path: &str, step: impl std::fmt::Display) -> String {
    format!("{path}{step}").trim_start_matches('.').to_owned()
}

/// Whether `path` leads to `outer` or to something in it.
pub fn is_within(path: &str, outer: &str) -> bool {
    let rest = path.strip_prefix(outer);
    outer.is_empty() || rest.is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']))
}

/// Whether a section's name fits a pattern, in which `*` stands for any text.
pub fn section_fits(name: &str, pattern: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back());
    let Some(last) = last else {
        return name == pattern;
    };
    let middle = name
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    let after = |rest, piece| Some(str::split_once(rest, piece)?.1);
    middle.is_some_and(|middle| pieces.try_fold(middle, after).is_some())
}

/// One step of a path, as it is in a value.
pub(crate) struct Step<'a> {
    /// The child's position.
    pub position: usize,
    pub segment: PathSegment<'a>,
    pub part: Part<'a>,
}

/// The steps of `path`, as far as they are there.
pub(crate) fn steps<'a>(root: Part<'a>, path: &str) -> Vec<Step<'a>> {
    let (mut steps, mut reached, mut parent) = (Vec::new(), String::new(), root);
    while reached != path {
        let mut children = parent.children().enumerate();
        let leads_there = |step: &PathSegment<'_>| is_within(path, &join(&reached, step));
        let Some((position, (segment, part))) = children.find(|it| leads_there(&it.1.0)) else {
            break;
        };
        (reached, parent) = (join(&reached, segment), part);
        steps.push(Step {
            position,
            segment,
            part,
        });
    }
    steps
}

/// The path in `to` of what `path` leads to in `from`, unless `to` lacks a long key on the way.
///
/// A path has a long key's position in its place, and the other value may have another key there.
pub(crate) fn counterpart(from: Part<'_>, to: Part<'_>, path: &str) -> Option<String> {
    if !path.contains("[#") {
        return Some(path.to_owned());
    }
    let in_full = |step: PathSegment<'_>| match step {
        PathSegment::Key { key, .. } => format!("[{key}]"),
        step => step.to_string(),
    };
    let (mut own, mut other, mut parent) = (String::new(), String::new(), Some(to));
    for Step { segment, .. } in steps(from, path) {
        let name = in_full(segment);
        let twin = parent.and_then(|it| it.children().find(|it| in_full(it.0) == name));
        if twin.is_none() && name != segment.to_string() {
            return None;
        }
        (own, parent) = (join(&own, segment), twin.map(|it| it.1));
        other = join(&other, twin.map_or(segment, |it| it.0));
    }
    Some(other + &path[own.len()..])
}

/// Splits a path before its last step, if that is a position such as `[#3]`, and else at its end.
pub(crate) fn split_off_position(path: &str) -> (&str, &str) {
    let is_position = |at: &usize| {
        let digits = path[at + 2..].strip_suffix(']');
        digits.is_some_and(|it| it.parse::<usize>().is_ok())
    };
    path.split_at(path.rfind("[#").filter(is_position).unwrap_or(path.len()))
}
