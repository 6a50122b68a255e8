//! Compares the game's types with its schema while the game compiles.
//!
//! All of this runs in the compiler's interpreter, which has no iterators, traits or allocation.

mod message;

pub use message::Drift;

use super::{Recorded, Schema};
use crate::wire::Data;
use crate::wire::shape::{BodyNode, Depth, FieldNode, NamedNode, Node, VariantNode, node};

/// Says how the root `T` differs from the last version of `schema`, if it does.
///
/// `D` comes from [`Schema::depth`], and `N` from [`Schema::capacity`].
pub const fn drift<T: Data, D: Depth, const N: usize>(schema: &Schema) -> Option<Drift> {
    let Node::Named(root) = node::<T, D>() else {
        panic!("a root is a struct or an enum");
    };
    if schema.history.draft {
        return None;
    }
    let mut comparison = Comparison::<N> {
        schema,
        queue: [(root, root); N],
        queued: 0,
        spare: N - schema.types.len(),
        origins: [None; N],
        twins: None,
        drift: Drift::new(schema.history),
    };
    match schema.find(root.name) {
        Some(recorded) => {
            comparison.same_named(root, recorded.node);
        }
        None => comparison.drift.only_in("code", &[root.name]),
    }
    // Breadth first, so that each type is met where it is described most deeply.
    let mut next = 0;
    while next < comparison.queued {
        let (code, recorded) = comparison.queue[next];
        comparison.bodies(code, recorded);
        next += 1;
    }
    comparison.drift.finish(comparison.twins)
}

type Pair = (&'static NamedNode, &'static NamedNode);

struct Comparison<'a, const N: usize> {
    schema: &'a Schema,
    queue: [Pair; N],
    queued: usize,
    /// Room in the queue for second types under one name.
    spare: usize,
    /// For each type of the schema, the first Rust type that was met under its name.
    origins: [Option<&'static str>; N],
    twins: Option<[&'static str; 3]>,
    drift: Drift,
}

/// Runs `$both` for each name on both sides, and reports the others that are not optional.
macro_rules! by_name {
    ($this:ident, $of:ident, $variant:expr, $code:ident, $recorded:ident, |$a:ident, $b:ident| $both:block) => {
        let mut matched = 0;
        let mut index = 0;
        while index < $code.len() {
            let $a = &$code[index];
            match find!($recorded, $a.name, index) {
                Some($b) => {
                    matched += 1;
                    $both
                }
                None => $this
                    .drift
                    .only_in("code", &[$of.node.name, $variant, $a.name]),
            }
            index += 1;
        }
        index = 0;
        while matched < $recorded.len() && index < $recorded.len() {
            let name = $recorded[index].name;
            if find!($code, name, index).is_none() && !$of.is_optional($variant, name) {
                $this
                    .drift
                    .only_in("schema", &[$of.node.name, $variant, name]);
            }
            index += 1;
        }
    };
}

/// Looks for a name, first at the place where it is if nothing changed.
macro_rules! find {
    ($list:ident, $name:expr, $likely:expr) => {{
        let mut tried = 0;
        loop {
            if tried == $list.len() {
                break None;
            }
            let candidate = &$list[($likely + tried) % $list.len()];
            if same_text(candidate.name, $name) {
                break Some(candidate);
            }
            tried += 1;
        }
    }};
}

impl<const N: usize> Comparison<'_, N> {
    const fn bodies(&mut self, code: &'static NamedNode, recorded: &'static NamedNode) {
        let of = &self.schema.types[expand(self.schema, recorded).0];
        match (&code.body, &recorded.body) {
            (BodyNode::Struct(a), BodyNode::Struct(b)) => self.fields(of, "", a, b),
            (BodyNode::Enum(a), BodyNode::Enum(b)) => self.variants(of, a, b),
            (BodyNode::Struct(_), _) => self.drift.other_kind(code.name, "a struct", "an enum"),
            (BodyNode::Enum(_), _) => self.drift.other_kind(code.name, "an enum", "a struct"),
        }
    }

    const fn variants(&mut self, of: &Recorded, code: &[VariantNode], recorded: &[VariantNode]) {
        by_name!(self, of, "", code, recorded, |a, b| {
            self.fields(of, a.name, a.fields, b.fields);
        });
    }

    const fn fields(
        &mut self,
        of: &Recorded,
        variant: &str,
        code: &[FieldNode],
        recorded: &[FieldNode],
    ) {
        by_name!(self, of, variant, code, recorded, |a, b| {
            if !self.same_type(a.ty, b.ty) {
                self.drift
                    .retyped(&[of.node.name, variant, a.name], a.ty, b.ty, self.schema);
            }
        });
    }

    /// Compares by name, and queues the structs and enums on the way.
    const fn same_type(&mut self, code: &'static Node, recorded: &'static Node) -> bool {
        match (code, recorded) {
            (Node::Later(_), _) => true,
            (Node::Const(a), Node::Const(b)) => *a == *b,
            (Node::Builtin(a, a_arguments), Node::Builtin(b, b_arguments)) => {
                same_text(a.name(), b.name()) && self.same_types(a_arguments, b_arguments)
            }
            (Node::Named(a), Node::Named(b)) => self.same_named(a, b),
            _ => false,
        }
    }

    const fn same_types(&mut self, code: &[&'static Node], recorded: &[&'static Node]) -> bool {
        let mut index = 0;
        while index < code.len() && index < recorded.len() {
            if !self.same_type(code[index], recorded[index]) {
                return false;
            }
            index += 1;
        }
        code.len() == recorded.len()
    }

    const fn same_named(&mut self, code: &'static NamedNode, recorded: &NamedNode) -> bool {
        let (index, recorded) = expand(self.schema, recorded);
        if !same_text(code.name, recorded.name)
            || !self.same_types(code.arguments, recorded.arguments)
        {
            return false;
        }
        match self.origins[index] {
            None => self.origins[index] = Some(code.origin),
            Some(first) if self.spare > 0 && !same_text(first, code.origin) => {
                self.spare -= 1;
                self.twins = Some([code.name, first, code.origin]);
            }
            Some(_) => return true,
        }
        self.queue[self.queued] = (code, recorded);
        self.queued += 1;
        true
    }
}

/// A schema's types are described one level deep, and refer to each other by index.
const fn expand(schema: &Schema, recorded: &NamedNode) -> (usize, &'static NamedNode) {
    let index = recorded
        .index
        .expect("the last version holds only its own types");
    (index, schema.types[index].node)
}

pub(super) const fn same_text(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    matches!((a, b), ([], []))
}
