//! Where the code goes that moves a field's data to another type.

use super::Plan;
use super::changes::unwritten;
use super::members::State;
use crate::workflow::answers::Answer;
use crate::workflow::edit::{Change, Operation};
use anyhow::Result;
use savegame_codegen::schema::model::{Graph, Type, TypeId};
use std::collections::BTreeMap;

impl Plan<'_> {
    /// Finds for each move the place where `old` and the new field are both in reach: a new field
    /// that is or holds the destination, or else a fixup of the nearest type that holds both.
    pub(super) fn route_moves(&self) -> Result<(BTreeMap<usize, String>, Vec<Change>)> {
        let (mut receivers, mut fixups) = (BTreeMap::<_, String>::new(), Vec::new());
        let (before, now) = (Graph::holding(self.base), Graph::holding(&self.live.types));
        for (at, member) in self.members.iter().enumerate() {
            let State::Gone(answer @ Answer::Move(to)) = &member.state else {
                continue;
            };
            if self.is_between_roots(member.group.owner(), to) {
                continue;
            }
            self.check_answer(at, answer)?;
            let (from, source) = (self.path_of(at), member.group.owner());
            let destination = self.destinations().into_iter().find(|it| it.path == *to);
            let leads_there = |starts: Vec<TypeId>| {
                let owner = destination.as_ref().map(|it| it.owner);
                owner.and_then(|owner| now.distances(starts).get(&owner).copied())
            };
            let sees_source = |id| before.distances([id]).get(&source).copied();
            let receiver = (0..self.members.len()).find(|new| {
                let member = &self.members[*new];
                let holds = |(_, ty): (_, &Type)| leads_there(ty.declared().collect()).is_some();
                member.is_plainly_new()
                    && sees_source(member.group.owner()).is_some()
                    && (member.live().is_some_and(|name| {
                        *to == format!("{}.{name}", self.live_path(member.group))
                    }) || self.live_field(*new).is_some_and(holds))
            });
            if let Some(receiver) = receiver {
                let all = receivers.entry(receiver).and_modify(|all| *all += " and ");
                *all.or_default() += &from;
                continue;
            }
            let holders = self.pairs.iter().filter_map(|(id, live)| {
                Some((sees_source(*id)? + leads_there(vec![*live])?, *id))
            });
            let holder = self.final_name(holders.min().map_or(source, |(_, id)| id));
            let code = unwritten(&format!("move {from} in `old` to {to} in `new`"));
            fixups.push(
                Change::new(Operation::Fixup, None)
                    .on(holder)
                    .with("expr", code),
            );
        }
        Ok((receivers, fixups))
    }
}
