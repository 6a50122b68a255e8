//! Takes another branch's schema into this one.
//!
//! The two [`graph`]s share some version. From there each side's [`entry`]s [`cross`] to the other,
//! and are asked about where their [`footprint`]s [`conflict`]. Theirs become new versions of the
//! main line. Their own versions become a branch, which ours then catch up.

mod builds;
mod conflict;
mod cross;
mod entry;
mod footprint;
mod graph;
mod names;
mod replay;
pub mod samples;
#[cfg(test)]
mod tests;

use super::answers::Answers;
use super::edit::NewBranch;
use super::file::{SchemaFile, last};
use anyhow::{Context, Result, ensure};
use graph::{History, Node, Shared};
use toml_edit::Table;

/// A schema's text after a merge.
pub struct Merged {
    pub text: String,
    /// What was done.
    pub lines: Vec<String>,
    pub homes: Homes,
}

/// Where the other file's versions are now.
pub struct Homes {
    theirs: History,
    places: Shared,
    /// The names of our branches.
    branches: Vec<String>,
}

impl Homes {
    /// Our branch that has a version from the way to one of theirs. The main line has no name.
    fn branch_of(&self, their_branch: Option<&str>, number: u32) -> Option<&str> {
        let mut branches = self.theirs.schema.branches.iter();
        let index = their_branch.and_then(|name| branches.position(|it| it.name == name));
        let place = self.places.get(&self.theirs.node(index, number))?;
        Some(&self.branches[place.branch?])
    }
}

/// Gives `None` while a question is open. `name` is for their main line, if that becomes a branch.
pub fn merge(
    our_file: &SchemaFile,
    their_file: &SchemaFile,
    name: Option<&str>,
    answers: &mut Answers,
) -> Result<Option<Merged>> {
    let (ours, theirs) = (History::of(our_file)?, History::of(their_file)?);
    let (our_name, their_name) = (&ours.schema.name, &theirs.schema.name);
    ensure!(
        our_name == their_name || ours.schema.formerly.contains_key(their_name),
        "{} is the schema {their_name:?}, and {} is {our_name:?}; give two branches of one schema, \
         or add `formerly = {{ {their_name:?} = 1 }}` below the `name` to read that one's saves",
        their_file.name(),
        our_file.name()
    );
    let places = graph::shared(&ours, &theirs, answers)?;
    if !answers.is_complete() {
        return Ok(None);
    }
    let branches = ours
        .schema
        .branches
        .iter()
        .map(|it| it.name.clone())
        .collect();
    let mut merge = Merge {
        ours,
        homes: Homes {
            theirs,
            places,
            branches,
        },
        lines: Vec::new(),
    };
    merge.compare_shared();
    merge.take_main_line(name, answers)?;
    for index in 0..merge.homes.theirs.schema.branches.len() {
        merge.take_branch(index);
    }
    merge.take_former_names();
    merge.take_optional();
    Ok(answers.is_complete().then(|| Merged {
        text: merge.ours.editor.text(),
        lines: merge.lines,
        homes: merge.homes,
    }))
}

struct Merge {
    /// Its schema stays as it was read, while its editor is given the result.
    ours: History,
    homes: Homes,
    lines: Vec<String>,
}

impl Merge {
    /// Takes over what they have released, and points out what they may have repaired.
    fn compare_shared(&mut self) {
        let theirs = &self.homes.theirs;
        for (node, twin) in &self.homes.places {
            let (version, own, number) =
                (theirs.version(*node), self.ours.version(*twin), node.number);
            let has_changes = theirs.parent(*node).and(self.ours.parent(*twin)).is_some();
            if has_changes && theirs.repairable(*node) != self.ours.repairable(*twin) {
                self.lines.push(format!(
                    "an `expr` or a `move` of version {number} differs, and ours stays; if they \
                     repaired it, copy theirs"
                ));
            }
            if let (Some((seal, _)), None) = (&version.seal, &own.seal)
                && (has_changes || number == 1)
            {
                self.ours
                    .editor
                    .seal(twin.branch, number, *seal, version.id);
                self.lines
                    .push(format!("sealed version {number}, which they released"));
            }
        }
    }

    fn take_main_line(&mut self, name: Option<&str>, answers: &mut Answers) -> Result<()> {
        let (ours, theirs, places) = (&self.ours, &self.homes.theirs, &self.homes.places);
        let (our_tip, their_tip) = (ours.tip(), theirs.tip());
        if places.contains_key(&their_tip) {
            return Ok(());
        }
        let no_base = "the two schemas have no version in common; merge a file that still has the \
                       version from which both went on";
        let latest = places
            .iter()
            .max_by_key(|(it, _)| (it.number, it.branch.is_none()));
        let (&their_base, &our_base) = latest.context(no_base)?;
        let (our_way, their_way) = (ours.way_from(our_base), theirs.way_from(their_base));
        if our_way.is_empty() && their_base.branch.is_none() {
            self.ours.editor.end_draft();
            for node in their_way {
                self.ours.editor.append_version(theirs.table(node).clone());
                self.homes.places.insert(node, node);
                self.lines
                    .push(format!("took version {} as it is", node.number));
            }
            return Ok(());
        }
        let mut branch = self.unknown_part(their_tip).context(no_base)?;
        branch.name = match name {
            Some(name) => name.to_owned(),
            None => self.free_name(&format!("branch_{}", their_tip.number)),
        };
        let carried = cross::cross((ours, &our_way), (theirs, &their_way), answers)?;
        let of_branch = format!("`{}`", branch.name);
        let numbered =
            |tip: Node, whose: &str, history: &History, way: &[Node], tables: Vec<Table>| {
                let numbers = (i64::from(tip.number) + 1..).zip(way).zip(tables);
                let version = |((number, node), table): ((i64, &Node), _)| {
                    let note = history
                        .version(*node)
                        .note
                        .as_ref()
                        .map(|it| format!(": {it}"));
                    let note = format!(
                        "From version {} of {whose}{}",
                        node.number,
                        note.unwrap_or_default()
                    );
                    headed(number, &note, table)
                };
                numbers.map(version).collect::<Vec<_>>()
            };
        branch.versions.extend(numbered(
            their_tip,
            "the main line",
            ours,
            &our_way,
            carried.to_theirs,
        ));
        let added = numbered(our_tip, &of_branch, theirs, &their_way, carried.to_ours);
        let had_draft = last(&ours.schema).draft || last(&theirs.schema).draft;
        let mut number = i64::from(our_tip.number);
        if !added.is_empty() || had_draft {
            self.ours.editor.end_draft();
        }
        for version in added {
            number += 1;
            self.ours.editor.append_version(version);
            self.lines.push(format!(
                "added version {number}, with changes of {of_branch}"
            ));
        }
        // A draft may be amended, so it cannot be where the branch joins.
        if had_draft {
            let mut draft = Table::new();
            draft.insert("number", toml_edit::value(number + 1));
            draft.insert("draft", toml_edit::value(true));
            self.ours.editor.append_version(draft);
            self.lines
                .push(format!("added version {}, as the draft", number + 1));
        }
        self.add(branch, their_tip);
        Ok(())
    }

    /// Takes a branch that they had merged, with the versions that catch it up.
    fn take_branch(&mut self, index: usize) {
        let theirs = &self.homes.theirs;
        let written = &theirs.schema.branches[index];
        let (tip, mut end) = (
            theirs.node(Some(index), written.tip),
            theirs.node(Some(index), written.join()),
        );
        if self.homes.places.contains_key(&tip) {
            return;
        }
        let Some(mut branch) = self.unknown_part(tip) else {
            let line = format!(
                "left out `{}`, which is older than this schema",
                written.name
            );
            return self.lines.push(line);
        };
        branch.name = self.free_name(&written.name);
        let later = |from: Node, to: u32| {
            (from.number..to).map(move |it| Node {
                number: it + 1,
                ..from
            })
        };
        branch
            .versions
            .extend(later(tip, end.number).map(|it| theirs.table(it).clone()));
        // What it joins may be a part of a branch that we catch up in our own way.
        while let Some(joined) = end
            .branch
            .map(|it| theirs.node(theirs.schema.branches[it].into, end.number))
        {
            if let Some(place) = self.homes.places.get(&joined) {
                branch.into = place.branch.map(|it| self.homes.branches[it].clone());
                break;
            }
            end = theirs.node(
                joined.branch,
                last(theirs.schema.line(joined.branch)).number,
            );
            branch
                .versions
                .extend(later(joined, end.number).map(|it| theirs.table(it).clone()));
        }
        self.add(branch, tip);
    }

    /// The versions up to `tip` that we lack, as a branch that has no name yet.
    fn unknown_part(&self, tip: Node) -> Option<NewBranch> {
        let Homes {
            theirs,
            places,
            branches,
        } = &self.homes;
        let fork = theirs.ancestry(tip).find_map(|it| places.get(&it))?;
        let own = theirs
            .ancestry(tip)
            .take_while(|it| it.number > fork.number);
        let mut versions: Vec<_> = own.map(|it| theirs.table(it).clone()).collect();
        versions.reverse();
        Some(NewBranch {
            name: String::new(),
            from: fork.branch.map(|it| branches[it].clone()),
            into: None,
            tip: tip.number,
            formerly: self
                .former_names(tip)
                .filter(|it| it.1 > fork.number)
                .collect(),
            versions,
        })
    }

    fn add(&mut self, branch: NewBranch, tip: Node) {
        let Homes {
            theirs,
            places,
            branches,
        } = &mut self.homes;
        for node in theirs.ancestry(tip) {
            let branch = Some(branches.len());
            places.entry(node).or_insert(Node { branch, ..node });
        }
        self.lines.push(format!(
            "added the branch `{}`, up to its version {}",
            branch.name, tip.number
        ));
        branches.push(branch.name.clone());
        self.ours.editor.append_branch(branch);
    }

    fn free_name(&self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        for number in 2.. {
            if !self.homes.branches.contains(&name) {
                break;
            }
            name = format!("{wanted}_{number}");
        }
        name
    }
}

/// A version's table: its number and note, and then `contents`.
fn headed(number: i64, note: &str, contents: Table) -> Table {
    let mut version = Table::new();
    version.insert("number", toml_edit::value(number));
    version.insert("note", toml_edit::value(note));
    version.extend(contents);
    version
}
