//! Follows the values that an earlier file lacks through the schema's steps, to learn which of
//! today's settings depend on them.

use super::node::Path;
use super::typed::{Form, Of};
use savegame_core::seam::{Content, Flow};
use savegame_core::value::shape::{Field, Shape};

/// A value that is not known.
#[derive(Clone, Debug)]
pub(super) struct Gap {
    /// The names of fields and variants, with the `0` of each wrapper.
    pub(super) path: Path,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cause {
    /// The file does not have this setting.
    Absent,
    /// A step computes it from something that the file does not have.
    Derived,
}

/// One version's steps.
pub(super) struct Steps<'a> {
    /// The shape before them.
    pub(super) shape: &'a Shape,
    pub(super) flows: &'a [Flow],
}

impl Steps<'_> {
    /// The gaps that a value has after the steps.
    pub(super) fn follow(&self, of: Of<'_>, gaps: Vec<Gap>) -> Vec<Gap> {
        if gaps.is_empty() {
            return gaps;
        }
        if let Some(whole) = whole(&gaps) {
            return vec![whole.clone()];
        }
        let Of::Type(ty) = of else {
            return self.unchanged(of, &gaps);
        };
        let name = self.shape.display(ty).to_string();
        let flow = self.flows.iter().find(|flow| flow.former_type == name);
        match (flow, Content::Type(ty).fields(self.shape)) {
            (Some(flow), Some(fields)) => self.changed(flow, fields, &gaps),
            (Some(_), None) => vec![Gap::derived()],
            (None, _) => self.unchanged(of, &gaps),
        }
    }

    fn unchanged(&self, of: Of<'_>, gaps: &[Gap]) -> Vec<Gap> {
        let parts = match of.form(self.shape) {
            Form::Option(item) => return self.follow(item, gaps.to_vec()),
            Form::Wrapper(inner) => vec![("0", inner)],
            Form::Struct(fields) => {
                Vec::from_iter(fields.iter().map(|it| (&*it.name, Of::Type(&it.ty))))
            }
            Form::Enum(all) => Vec::from_iter(all.into_iter().filter_map(|it| Some((it.0, it.1?)))),
            _ => return vec![Gap::derived()],
        };
        let follow = |(name, of)| under(name, self.follow(of, inside(name, gaps)));
        parts.into_iter().flat_map(follow).collect()
    }

    fn changed(&self, flow: &Flow, former_fields: &[Field], old: &[Gap]) -> Vec<Gap> {
        let any_in =
            |names: &[&str], gaps: &[Gap]| gaps.iter().any(|it| names.contains(&&*it.path[0]));
        let mut new = Vec::new();
        for field in flow.fields {
            let former = former_fields
                .iter()
                .find(|it| Some(&*it.name) == field.former);
            let own = former.map(|it| self.follow(Of::Type(&it.ty), inside(&it.name, old)));
            let own = own.unwrap_or_default();
            let is_partial = !own.is_empty() && whole(&own).is_none();
            let is_derived = any_in(field.reads, old) || field.is_computed && is_partial;
            new.extend(under(
                field.name,
                if is_derived {
                    vec![Gap::derived()]
                } else {
                    own
                },
            ));
        }
        for fixup in flow.fixups {
            if any_in(fixup.reads, old) || any_in(fixup.touches, &new) {
                new.retain(|gap| !fixup.touches.contains(&&*gap.path[0]));
                new.extend(
                    fixup
                        .touches
                        .iter()
                        .flat_map(|name| under(name, vec![Gap::derived()])),
                );
            }
        }
        new
    }
}

impl Gap {
    pub(super) fn absent(path: Path) -> Self {
        Self {
            path,
            cause: Cause::Absent,
        }
    }

    fn derived() -> Self {
        Self {
            path: Path::new(),
            cause: Cause::Derived,
        }
    }

    /// Its path as a file spells it, where a wrapper has no name.
    pub(super) fn keys(&self) -> Path {
        let is_name = |name: &&String| name.parse::<usize>().is_err();
        self.path.iter().filter(is_name).cloned().collect()
    }
}

fn whole(gaps: &[Gap]) -> Option<&Gap> {
    gaps.iter().find(|gap| gap.path.is_empty())
}

/// The gaps in the part `name`, with their paths from there.
fn inside(name: &str, gaps: &[Gap]) -> Vec<Gap> {
    let strip = |gap: &Gap| match &gap.path[..] {
        [first, rest @ ..] if first == name => Some(Gap {
            path: rest.to_vec(),
            cause: gap.cause,
        }),
        _ => None,
    };
    gaps.iter().filter_map(strip).collect()
}

/// The opposite of [`inside`].
fn under(name: &str, mut gaps: Vec<Gap>) -> Vec<Gap> {
    for gap in &mut gaps {
        gap.path.insert(0, name.to_owned());
    }
    gaps
}
