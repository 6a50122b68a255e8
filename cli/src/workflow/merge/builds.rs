//! Takes over what the other file says of its builds: their names, and what they lack.

use super::Merge;
use super::graph::Node;
use crate::workflow::file::last;
use savegame_codegen::schema::Source;
use savegame_codegen::schema::model::{Schema, Version};
use std::collections::{BTreeMap, BTreeSet};

impl Merge {
    /// The names other than ours that their versions up to `tip` had, each with its last version.
    pub(super) fn former_names(&self, tip: Node) -> impl Iterator<Item = (String, u32)> {
        let line = self.homes.theirs.schema.line(tip.branch);
        let names = line
            .formerly
            .clone()
            .into_iter()
            .chain([(line.name.clone(), tip.number)]);
        let others = names.filter(|it| it.0 != self.ours.schema.name);
        others.map(move |(name, last)| (name, last.min(tip.number)))
    }

    /// Extends `formerly` over those of their versions that are on our main line.
    pub(super) fn take_former_names(&mut self) {
        let mut formerly: BTreeMap<_, _> = self.ours.schema.formerly.clone();
        let shared = self.homes.places.iter().filter(|it| it.1.branch.is_none());
        for (name, last) in shared.flat_map(|(node, _)| self.former_names(*node)) {
            let known = formerly.entry(name).or_default();
            *known = last.max(*known);
        }
        formerly.retain(|name, last| self.ours.schema.formerly.get(name) != Some(last));
        for (name, last) in formerly {
            self.ours.editor.set_former_name(&name, last);
        }
    }

    /// Joins the two lists, under the names that their members have in the end.
    pub(super) fn take_optional(&mut self) {
        let (ours, theirs) = (&self.ours.schema, &self.homes.theirs.schema);
        if ours.optional.is_empty() && theirs.optional.is_empty() {
            return;
        }
        // The caller reports a result that has mistakes.
        let Ok(merged) = Schema::compile(&Source::new("", &self.ours.editor.text())) else {
            return;
        };
        let after = |branch, number| -> Vec<&Version> {
            let (mut way, mut branch, mut number) = (Vec::new(), branch, number);
            loop {
                let line = merged.line(branch);
                way.extend(line.versions.iter().filter(|it| it.number > number));
                let Some(index) = branch else { return way };
                (branch, number) = (merged.branches[index].into, last(line).number);
            }
        };
        let their_tip = self.homes.places.get(&self.homes.theirs.tip());
        let their_way = their_tip
            .map(|it| after(it.branch, it.number))
            .unwrap_or_default();
        let mut paths = BTreeSet::new();
        for (side, way) in [(ours, after(None, last(ours).number)), (theirs, their_way)] {
            paths.extend(side.optional.keys().map(|path| {
                let rename = |path, it: &&Version| {
                    crate::workflow::serde_fields::renamed(path, std::slice::from_ref(*it))
                };
                way.iter().fold(path.clone(), rename)
            }));
        }
        paths.retain(|it| last(&merged).types.member(it).is_some());
        if !ours.optional.keys().eq(&paths) {
            self.ours.editor.set_optional(&paths);
        }
    }
}
