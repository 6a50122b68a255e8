//! Carries what each side did over to the other.

use super::conflict::{Decisions, Transfer, twins};
use super::entry::{Aliases, Entry, Form, Side};
use super::footprint::Footprint;
use super::graph::{History, Node};
use crate::workflow::answers::{Answer, Answers};
use crate::workflow::edit::Operation;
use anyhow::Result;
use toml_edit::{InlineTable, Table};

/// A version without its number, for each that the saves of one side lack.
pub struct Carried {
    pub to_ours: Vec<Table>,
    pub to_theirs: Vec<Table>,
}

/// Each history comes with its way from the version at which the two parted.
pub fn cross(
    (our_history, our_way): (&History, &[Node]),
    (their_history, their_way): (&History, &[Node]),
    answers: &mut Answers,
) -> Result<Carried> {
    let (mut aliases, mut decisions) = (Aliases::new(), Decisions::new());
    let ours = Side::read(our_history, our_way, "ours", &aliases);
    let as_written = Side::read(their_history, their_way, "theirs", &aliases);
    for entry in as_written.entries.iter().filter(|it| it.given.is_some()) {
        let label = std::slice::from_ref(&entry.label);
        if let Some(Answer::Rename(name)) =
            answers.flag(label, |it| matches!(it, Answer::Rename(_)))
        {
            aliases.insert(entry.label.clone(), name);
        }
    }
    loop {
        let theirs = Side::read(their_history, their_way, "theirs", &aliases);
        let ([our_twins, their_twins], renames) = (twins(&ours, &theirs), renames(&theirs));
        let inward = Transfer {
            from: &theirs,
            to: &ours,
            twins: [&their_twins, &our_twins],
            whose: "our",
            renames: Some(&renames),
        };
        if let Some((label, name)) = inward.decide(&mut decisions, answers)? {
            aliases.insert(label, name);
            continue;
        }
        let outward = Transfer {
            from: &ours,
            to: &theirs,
            twins: [&our_twins, &their_twins],
            whose: "their",
            renames: None,
        };
        outward.decide(&mut decisions, answers)?;
        let mut due = renames.clone();
        due.retain(|it| {
            theirs.names.path(&it.item).map(|it| it.join(".")).as_ref() == Some(&it.target)
        });
        return Ok(Carried {
            to_ours: inward.replay(their_way.len(), &[], &decisions),
            to_theirs: outward.replay(our_way.len(), &due, &decisions),
        });
    }
}

/// What their saves need where an item of theirs gets another name.
fn renames(theirs: &Side) -> Vec<Entry> {
    let rename = |(item, name, alias): &(super::names::Item, String, String)| {
        let mut path = theirs.names.path(&item.parent()).unwrap_or_default();
        path.push(name.clone());
        Entry {
            label: "--rename".to_owned(),
            step: 0,
            form: Form::Change(Operation::Rename),
            item: item.clone(),
            target: path.join("."),
            body: InlineTable::new(),
            given: Some(alias.clone()),
            destination: None,
            types: Default::default(),
            code: None,
            footprint: Footprint::default(),
        }
    };
    theirs.aliased.iter().map(rename).collect()
}
