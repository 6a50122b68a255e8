//! Writes the compile error, into a buffer because a constant cannot allocate.

use super::expand;
use crate::wire::migrate::{History, Schema};
use crate::wire::shape::{Builtin, Node};

const CAPACITY: usize = 4096;
const MAX_LINES: usize = 8;

/// The text of the compile error for code that differs from its schema.
#[derive(Debug)]
pub struct Drift {
    bytes: [u8; CAPACITY],
    length: usize,
    differences: usize,
}

impl Drift {
    /// The whole message.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => panic!("only whole strings and digits are written"),
        }
    }

    pub(super) const fn new(history: &History) -> Self {
        let mut drift = Self {
            bytes: [0; CAPACITY],
            length: 0,
            differences: 0,
        };
        drift.text("the saved types differ from version ");
        drift.number(history.last() as i128);
        drift.texts(&[" of the schema \"", history.name, "\":"]);
        drift
    }

    pub(super) const fn only_in(&mut self, side: &str, path: &[&str]) {
        if self.line(path) {
            self.texts(&["is only in the ", side]);
        }
    }

    pub(super) const fn other_kind(&mut self, name: &str, code: &str, recorded: &str) {
        if self.line(&[name]) {
            self.texts(&["is ", code, " in the code and ", recorded, " in the schema"]);
        }
    }

    pub(super) const fn retyped(
        &mut self,
        path: &[&str],
        code: &Node,
        recorded: &Node,
        schema: &Schema,
    ) {
        if self.line(path) {
            self.text("is `");
            self.ty(code, None);
            self.text("` in the code and `");
            self.ty(recorded, Some(schema));
            self.text("` in the schema");
        }
    }

    /// `twins` is a name and two Rust types that were met under it.
    pub(super) const fn finish(mut self, twins: Option<[&str; 3]>) -> Option<Self> {
        if self.differences == 0 {
            return None;
        }
        if self.differences > MAX_LINES {
            self.text("\n  and ");
            self.number((self.differences - MAX_LINES) as i128);
            self.text(" more");
        }
        if let Some([name, a, b]) = twins {
            self.texts(&["\n`", a, "` and `", b, "` are both saved as `", name]);
            self.text("`: if they differ, give one `#[save(name = \"..\")]`");
        }
        self.text(
            "\nrun `cargo savegame record`, or add a version with these changes to the schema",
        );
        Some(self)
    }

    /// Starts the line about `path`, unless there are enough lines.
    const fn line(&mut self, mut path: &[&str]) -> bool {
        self.differences += 1;
        if self.differences > MAX_LINES {
            return false;
        }
        let mut separator = "\n  `";
        while let [part, rest @ ..] = path {
            if !part.is_empty() {
                self.texts(&[separator, part]);
                separator = ".";
            }
            path = rest;
        }
        self.text("` ");
        true
    }

    const fn ty(&mut self, node: &Node, schema: Option<&Schema>) {
        match node {
            Node::Later(_) => self.text(".."),
            Node::Const(value) => self.number(*value),
            Node::Builtin(Builtin::Array, parts) => self.list(["[", "; ", "]"], parts, schema),
            Node::Builtin(Builtin::Tuple, []) => self.text("()"),
            Node::Builtin(Builtin::Tuple, one @ [_]) => self.list(["(", "", ",)"], one, schema),
            Node::Builtin(Builtin::Tuple, items) => self.list(["(", ", ", ")"], items, schema),
            Node::Builtin(builtin, arguments) => {
                self.text(builtin.name());
                self.list(["<", ", ", ">"], arguments, schema);
            }
            Node::Named(named) => {
                let arguments = match schema {
                    Some(schema) => expand(schema, named).1.arguments,
                    None => named.arguments,
                };
                self.text(named.name);
                self.list(["<", ", ", ">"], arguments, schema);
            }
        }
    }

    const fn list(&mut self, marks: [&str; 3], mut nodes: &[&Node], schema: Option<&Schema>) {
        let [mut before, between, close] = marks;
        while let [node, rest @ ..] = nodes {
            self.text(before);
            self.ty(node, schema);
            if rest.is_empty() {
                self.text(close);
            }
            (before, nodes) = (between, rest);
        }
    }

    const fn number(&mut self, value: i128) {
        if value < 0 {
            self.text("-");
        }
        if value.unsigned_abs() >= 10 {
            self.number((value / 10).abs());
        }
        self.bytes(&[b'0' + (value % 10).unsigned_abs() as u8]);
    }

    const fn texts(&mut self, mut texts: &[&str]) {
        while let [text, rest @ ..] = texts {
            self.text(text);
            texts = rest;
        }
    }

    const fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    /// Leaves out what does not fit, whole, so that no character is cut.
    const fn bytes(&mut self, bytes: &[u8]) {
        let free = self.bytes.split_at_mut(self.length).1;
        if let Some((place, _)) = free.split_at_mut_checked(bytes.len()) {
            place.copy_from_slice(bytes);
            self.length += bytes.len();
        }
    }
}
