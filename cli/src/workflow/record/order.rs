//! Lists the changes so that each finds its target, and the name that it takes is free.

use super::Plan;
use super::crossings::{RootMove, Source};
use super::members::Group;
use super::types::name_with;
use crate::workflow::edit::{Change, Operation};
use savegame_codegen::schema::model::TypeId;
use std::collections::BTreeMap;

/// A change that has yet to get its place. A member's gets its target then.
pub(super) struct Pending {
    member: Option<usize>,
    change: Change,
    /// The field that a `move` takes. Its `member` is then the one that it adds, if any.
    source: Option<Source>,
}

impl Pending {
    pub fn of_member(at: usize, change: Change) -> Self {
        let (member, source) = (Some(at), None);
        Self {
            member,
            change,
            source,
        }
    }

    pub fn of_type(change: Change) -> Self {
        let (member, source) = (None, None);
        Self {
            member,
            change,
            source,
        }
    }

    pub fn of_move(it: &RootMove<'_>, change: Change) -> Self {
        let (member, source) = (it.arrival, Some(it.source.clone()));
        Self {
            member,
            change,
            source,
        }
    }
}

impl Plan<'_> {
    /// Types get their final names first. Then the draft's entries keep their order where they can,
    /// and new ones follow.
    pub(super) fn in_order(&self, mut pending: Vec<Pending>) -> Vec<Change> {
        let (mut changes, removals) = self.changes_of_types();
        pending.extend(removals.into_iter().map(Pending::of_type));
        // A field's own changes are in order already, apart from its rename.
        let mut waiting: Vec<_> = pending.into_iter().enumerate().collect();
        waiting
            .sort_by_key(|(_, it)| (it.change.origin.unwrap_or(usize::MAX), it.change.operation));
        let mut names: Vec<_> = self.members.iter().map(|it| it.former.clone()).collect();
        while !waiting.is_empty() {
            let is_ready = |(place, it): &(usize, Pending)| {
                let is_earlier = |(other_place, other): &(usize, Pending)| {
                    other.member == it.member
                        && other_place < place
                        && other.change.operation != Operation::Rename
                };
                // A type goes only when every step across roots has read it.
                let is_type_removal =
                    it.member.is_none() && it.change.operation == Operation::Remove;
                if is_type_removal && waiting.iter().any(|it| it.1.change.operation.is_crossing()) {
                    return false;
                }
                it.member.is_none_or(|at| {
                    !waiting.iter().any(is_earlier) && self.blocker(at, it, &names).is_none()
                })
            };
            let Some(next) = waiting.iter().position(is_ready) else {
                // Only renames that form a ring block each other.
                let blocked = waiting.iter().map(|(_, it)| it);
                let mut blockers = blocked.filter_map(|it| self.blocker(it.member?, it, &names));
                let at = blockers.next().expect("a change waits only for a name");
                let is_taken = |name: &str| {
                    names.iter().flatten().any(|it| it == name)
                        || self.members.iter().any(|it| it.live() == Some(name))
                };
                let aside = spare_name(self.members[at].name(), is_taken);
                let change = Change::new(Operation::Rename, None).with("to", &aside);
                changes.push(change.on(self.target(at, &names)));
                names[at] = Some(aside);
                continue;
            };
            let (
                _,
                Pending {
                    member,
                    mut change,
                    source,
                },
            ) = waiting.remove(next);
            if let Some(source) = source {
                change = change.on(match &source {
                    Source::Member(at) => self.target(*at, &names),
                    Source::OfRemoved(path) => path.clone(),
                });
                if let Source::Member(at) = source {
                    names[at] = None;
                }
                if let Some(at) = member {
                    names[at] = self.members[at].live().map(String::from);
                }
            } else if let Some(at) = member {
                let live = self.members[at].live().map(String::from);
                if change.operation == Operation::Add {
                    names[at].clone_from(&live);
                }
                change = change.on(self.target(at, &names));
                match change.operation {
                    Operation::Rename => names[at] = live,
                    Operation::Remove => names[at] = None,
                    _ => {}
                }
            }
            changes.push(change);
        }
        changes
    }

    /// The member that still has the name which a change gives to the one `at`.
    fn blocker(&self, at: usize, it: &Pending, names: &[Option<String>]) -> Option<usize> {
        let member = &self.members[at];
        let takes_a_name = matches!(
            it.change.operation,
            Operation::Add | Operation::Rename | Operation::Move
        );
        let name = member.live().filter(|_| takes_a_name)?;
        let mut others = self.members_of(member.group).into_iter();
        others.find(|other| *other != at && names[*other].as_deref() == Some(name))
    }

    fn target(&self, at: usize, names: &[Option<String>]) -> String {
        let owner = match self.members[at].group {
            Group::Payload(_, variant) => self.target(variant, names),
            group => self.final_name(group.owner()),
        };
        format!("{owner}.{}", names[at].as_deref().unwrap_or_default())
    }

    /// Returns what must come first, and the removals that can wait.
    fn changes_of_types(&self) -> (Vec<Change>, Vec<Change>) {
        let (mut first, mut later) = (Vec::new(), Vec::new());
        let ids = self.base.by_name().into_values();
        let (removed, mut living): (Vec<_>, Vec<_>) = ids.partition(|id| self.is_removed(*id));
        for id in removed {
            let (name, origin) = (
                self.base.name(id),
                self.origin_of_type(Operation::Remove, id),
            );
            let is_in_the_way = self.live_ids.contains_key(&name) || !self.base[id].args.is_empty();
            let list = if is_in_the_way {
                &mut first
            } else {
                &mut later
            };
            list.push(Change::new(Operation::Remove, origin).on(name));
        }
        // An instance is named after its arguments, so those come before it.
        living.sort_by_key(|id| self.final_name(*id).matches('<').count());
        let mut renamed = BTreeMap::new();
        for &id in &living {
            let wanted = self.final_name(id);
            if self.name_so_far(id, &renamed) == wanted {
                continue;
            }
            let holds_it = |other: &&TypeId| self.name_so_far(**other, &renamed) == wanted;
            if let Some(&other) = living.iter().find(holds_it) {
                let is_taken = |name: &str| {
                    self.live_ids.contains_key(name)
                        || self
                            .base
                            .iter()
                            .any(|it| self.name_so_far(it.0, &renamed) == name)
                };
                let aside = spare_name(&self.base[other].name, is_taken);
                let change = Change::new(Operation::Rename, None).with("to", &aside);
                first.push(change.on(wanted.clone()));
                renamed.insert(other, aside);
            }
            let change = Change::new(
                Operation::Rename,
                self.origin_of_type(Operation::Rename, id),
            );
            first.push(
                change
                    .on(self.name_so_far(id, &renamed))
                    .with("to", &wanted),
            );
            renamed.insert(id, wanted);
        }
        (first, later)
    }

    fn name_so_far(&self, id: TypeId, renamed: &BTreeMap<TypeId, String>) -> String {
        let own = renamed.get(&id).cloned();
        own.unwrap_or_else(|| name_with(self.base, id, &|arg| self.name_so_far(arg, renamed)))
    }

    fn origin_of_type(&self, operation: Operation, id: TypeId) -> Option<usize> {
        self.origin(operation, &[self.base.name(id)])
    }

    /// The draft's entry of a kind that leaves no trace of itself in a step.
    pub(super) fn origin_of_member(&self, operation: Operation, at: usize) -> Option<usize> {
        self.origin(operation, &self.written_paths(at))
    }

    fn written_paths(&self, at: usize) -> Vec<String> {
        let member = &self.members[at];
        let id = member.group.owner();
        let owners = match member.group {
            Group::Payload(_, variant) => self.written_paths(variant),
            _ => vec![self.recorded_name(id), self.base.name(id)],
        };
        let names = || member.former.iter().chain(&member.drafted);
        let paths = |owner| names().map(move |name| format!("{owner}.{name}"));
        owners.iter().flat_map(paths).collect()
    }

    fn origin(&self, operation: Operation, targets: &[String]) -> Option<usize> {
        targets.iter().find_map(|target| {
            let label = format!("{operation} {target}");
            let mut labels = self.draft.changes.iter().map(|change| &change.label);
            labels.position(|it| it.split(" to ").next() == Some(&label))
        })
    }
}

fn spare_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut spare = format!("_{name}");
    while is_taken(&spare) {
        spare.insert(0, '_');
    }
    spare
}
