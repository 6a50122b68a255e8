//! Which versions two schema files share, and the way from there to the end of each.

use super::entry::{entries, spell};
use crate::workflow::answers::{Answer, Answers, Question};
use crate::workflow::edit::Editor;
use crate::workflow::file::{SchemaFile, last};
use anyhow::Result;
use savegame_codegen::schema::model::{Schema, Version};
use std::collections::BTreeMap;
use std::iter::successors;
use toml_edit::Table;

/// A version, by the branch that writes it down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    pub branch: Option<usize>,
    pub number: u32,
}

/// One of the two files.
pub struct History {
    pub schema: Schema,
    pub editor: Editor,
}

impl History {
    pub fn of(file: &SchemaFile) -> Result<Self> {
        Ok(Self {
            schema: file.compile()?,
            editor: Editor::new(file.source.text())?,
        })
    }

    pub fn tip(&self) -> Node {
        self.node(None, last(&self.schema).number)
    }

    /// The version of that number on the way to a branch.
    pub fn node(&self, branch: Option<usize>, number: u32) -> Node {
        match branch.map(|index| &self.schema.branches[index]) {
            Some(it) if number <= it.fork => self.node(it.from, number),
            _ => Node { branch, number },
        }
    }

    pub fn version(&self, node: Node) -> &Version {
        let version = self.schema.line(node.branch).version(node.number);
        version.expect("nodes come from this schema")
    }

    pub fn table(&self, node: Node) -> &Table {
        let table = self.editor.version_table(node.branch, node.number);
        table.expect("nodes come from this schema")
    }

    /// All that can be repaired in a released version, in one spelling.
    pub fn repairable(&self, node: Node) -> Vec<String> {
        let moves = entries(self.table(node)).filter(|it| it.contains_key("move"));
        let ends = moves.flat_map(|it| ["value", "discard"].map(|key| it.get(key).map(spell)));
        let code = self.version(node).code().into_iter();
        code.chain(ends.map(Option::unwrap_or_default)).collect()
    }

    pub fn parent(&self, node: Node) -> Option<Node> {
        let has_parent = node.number > self.schema.versions[0].number;
        has_parent.then(|| self.node(node.branch, node.number - 1))
    }

    /// A version, and then each that it comes from.
    pub fn ancestry(&self, node: Node) -> impl Iterator<Item = Node> {
        successors(Some(node), |it| self.parent(*it))
    }

    /// The versions that a save of `node` goes through.
    pub fn way_from(&self, node: Node) -> Vec<Node> {
        let end = last(self.schema.line(node.branch)).number;
        let later = (node.number..end).map(|before| self.node(node.branch, before + 1));
        let mut way: Vec<_> = later.collect();
        if let Some(index) = node.branch {
            way.extend(self.way_from(self.node(self.schema.branches[index].into, end)));
        }
        way
    }

    /// The versions that some build had, each after the one that it comes from.
    fn built(&self) -> impl Iterator<Item = Node> {
        let written = self.schema.written_versions();
        let nodes = written.map(|(branch, version)| self.node(branch, version.number));
        nodes.filter(|it| {
            it.branch
                .is_none_or(|at| it.number <= self.schema.branches[at].tip)
        })
    }

    /// Under one name for all, since the two files' names may differ.
    fn seal(&self, node: Node) -> String {
        let line = self.schema.line(node.branch);
        line.seal_under("", self.version(node)).to_string()
    }
}

/// For each version of theirs that we have, ours.
pub type Shared = BTreeMap<Node, Node>;

pub fn shared(ours: &History, theirs: &History, answers: &mut Answers) -> Result<Shared> {
    let released_id = |it: &Version| it.id.filter(|_| it.seal.is_some());
    let mut shared = Shared::new();
    for node in theirs.built() {
        let id = released_id(theirs.version(node));
        let is_twin = |it: &Node| it.number == node.number && released_id(ours.version(*it)) == id;
        if let Some(twin) = id.and_then(|_| ours.built().find(is_twin)) {
            shared.extend(theirs.ancestry(node).zip(ours.ancestry(twin)));
        }
    }
    for node in theirs.built() {
        if !shared.contains_key(&node) {
            let twin = twin_by_content((ours, theirs), node, &shared, answers)?;
            shared.extend(twin.map(|twin| (node, twin)));
        }
    }
    Ok(shared)
}

/// Finds a version that one side at least has not released with an id.
fn twin_by_content(
    (ours, theirs): (&History, &History),
    node: Node,
    shared: &Shared,
    answers: &mut Answers,
) -> Result<Option<Node>> {
    let version = theirs.version(node);
    let mut with_other_code = None;
    for twin in ours.built().filter(|it| it.number == node.number) {
        let (our_seal, their_seal) = (ours.seal(twin), theirs.seal(node));
        let other = ours.version(twin);
        let are_sealed = version.seal.is_some() && other.seal.is_some();
        if are_sealed && version.id.is_some() && other.id.is_some() {
            continue;
        }
        match theirs.parent(node).zip(ours.parent(twin)) {
            // Where history was dropped only the types are left, which are a seal's first half.
            None if our_seal[..8] == their_seal[..8] => return Ok(Some(twin)),
            Some((a, b)) if shared.get(&a) == Some(&b) && our_seal == their_seal => {
                if version.code() == other.code() {
                    return Ok(Some(twin));
                }
                with_other_code = with_other_code.or(are_sealed.then_some(twin));
            }
            _ => {}
        }
    }
    let Some(twin) = with_other_code else {
        return Ok(None);
    };
    Ok(is_repair(node.number, answers)?.then_some(twin))
}

/// A seal leaves out the text of an `expr`, so without an id only the developer knows.
fn is_repair(number: u32, answers: &mut Answers) -> Result<bool> {
    let target = number.to_string();
    let fits = |it: &Answer| matches!(it, Answer::Same | Answer::Different);
    let answer = match answers.flag(std::slice::from_ref(&target), fits) {
        Some(answer) => Some(answer),
        None => {
            let text = format!("the two versions {number} differ only in the text of an `expr`");
            let options = vec![
                (
                    Answer::Same,
                    "they are one version, and one side repaired it".to_owned(),
                ),
                (Answer::Different, "each side released its own".to_owned()),
            ];
            answers.ask(
                Question {
                    target,
                    text,
                    options,
                },
                |_| Ok(()),
            )?
        }
    };
    Ok(answer != Some(Answer::Different))
}
