//! Paths with `*`, which stands for every child.

use crate::wire::value::path::{Located, Token, tokens};
use crate::wire::value::{Part, PartKind, PathSegment};
use crate::{Error, ErrorKind, Result};

/// One of the parts that a path leads to.
pub struct Match<'a> {
    /// The way there, without any `*`.
    pub path: String,
    /// What is there.
    pub part: Part<'a>,
    /// Its parent and the step from there, unless it is the whole value.
    pub(super) from: Option<(Part<'a>, PathSegment<'a>)>,
}

/// Whether a step of the path is `*`.
pub fn is_pattern(path: &str) -> bool {
    tokens(path.trim()).is_ok_and(|all| all.iter().any(|it| it.text == "*"))
}

/// The parts that a path leads to, in saved order. A child that lacks the rest of the path, as
/// another variant does, is passed over. It is an error if that leaves none.
pub fn matches<'a>(root: Part<'a>, path: &str) -> Result<Vec<Match<'a>>> {
    let mut steps = &tokens(path.trim())?[..];
    if let [first, rest @ ..] = steps
        && first.text == root.type_name()
        && matches!(first.step_from(root), Located::Vacant(..))
    {
        steps = rest;
    }
    let mut found = vec![Match {
        path: String::new(),
        part: root,
        from: None,
    }];
    for &token in steps {
        let (mut next, mut first_miss) = (Vec::new(), None);
        for it in &found {
            if token.text == "*" {
                let children = it.part.children();
                next.extend(children.map(|(step, part)| it.then(it.part, step, part)));
            } else if let Located::Child { parent, step, part } = token.step_from(it.part) {
                next.push(it.then(parent, step, part));
            } else {
                first_miss.get_or_insert(it.part);
            }
        }
        if next.is_empty() {
            return Err(first_miss.map_or_else(|| is_empty(&found[0]), |it| miss(token, it)));
        }
        found = next;
    }
    Ok(found)
}

impl<'a> Match<'a> {
    fn then(&self, parent: Part<'a>, step: PathSegment<'a>, part: Part<'a>) -> Self {
        let mut path = self.path.clone();
        // The path may have left out the names of variants, which a full one has.
        let mut passed = self.part;
        while let PartKind::Variant(_) = passed.kind()
            && passed.innermost().size() > parent.size()
            && let Some((name, fields)) = passed.children().next()
        {
            path += &name.to_string();
            passed = fields;
        }
        path += &step.to_string();
        Self {
            path: path.trim_start_matches('.').to_owned(),
            part,
            from: Some((parent, step)),
        }
    }
}

fn miss(token: Token<'_>, part: Part<'_>) -> Error {
    match token.step_from(part) {
        Located::Vacant(parent, _) => token.not_in(parent),
        _ => token.not_in(part),
    }
}

fn is_empty(parent: &Match<'_>) -> Error {
    let path = if parent.path.is_empty() {
        "."
    } else {
        &parent.path
    };
    let message = format!(
        "`{path}` is {:.40}, in which `*` finds nothing",
        parent.part
    );
    Error::new(ErrorKind::Missing, message)
}
