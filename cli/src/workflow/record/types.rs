//! Which of the schema's types is which of the code's.

use super::Plan;
use crate::workflow::answers::{Answer, Answers, without_arguments};
use crate::workflow::live::Kind;
use anyhow::{Context, Result, bail};
use savegame_codegen::schema::model::{Argument, Container, Graph, Type, TypeId, Types};
use std::collections::{BTreeMap, BTreeSet};

impl<'a> Plan<'a> {
    /// The latest version that has the type.
    pub(super) fn home(&self, id: TypeId) -> &'a Types {
        match self.draft.types.contains(id) {
            true => &self.draft.types,
            false => self.base,
        }
    }

    pub(super) fn recorded_name(&self, id: TypeId) -> String {
        self.home(id).name(id)
    }

    /// The name that the type will have. An instance's follows those of its arguments.
    pub(super) fn final_name(&self, id: TypeId) -> String {
        match self.pairs.get(&id) {
            Some(live) => self.live.types.name(*live),
            None => name_with(self.home(id), id, &|arg| self.final_name(arg)),
        }
    }

    pub(super) fn spell(&self, ty: &Type) -> String {
        spell_with(ty, &|id| self.final_name(id))
    }

    pub(super) fn is_removed(&self, id: TypeId) -> bool {
        !self.pairs.contains_key(&id) && !self.absent.contains(&id)
    }

    pub(super) fn recorded_as(&self, live: TypeId) -> Option<TypeId> {
        let mut pairs = self.pairs.iter();
        pairs.find(|(_, it)| **it == live).map(|(id, _)| *id)
    }

    pub(super) fn unpaired_live(&self) -> impl Iterator<Item = TypeId> {
        let paired: BTreeSet<_> = self.pairs.values().collect();
        let all = self.live_ids.values().copied();
        all.filter(move |id| !paired.contains(id))
    }

    /// Whether every value of the schema's `from` is one of the code's `to`.
    pub(super) fn widens(&self, from: &Type, to: &Type) -> bool {
        self.in_schema(to).is_some_and(|to| from.widens_to(&to))
    }

    fn in_schema(&self, live: &Type) -> Option<Type> {
        Some(match live {
            Type::Leaf(_) => live.clone(),
            Type::Container(container, parts) => {
                let parts = parts.iter().map(|part| self.in_schema(part));
                Type::Container(*container, parts.collect::<Option<_>>()?)
            }
            Type::Declared(id) => Type::Declared(self.recorded_as(*id)?),
        })
    }

    pub(super) fn can_pair(&self, id: TypeId, live: TypeId) -> bool {
        !self.pairs.contains_key(&id)
            && !self.dropped.contains(&id)
            && self.recorded_as(live).is_none()
            && Kind::of(&self.home(id)[id].body) == Kind::of(&self.live.types[live].body)
    }

    pub(super) fn renamed_type(&self, id: TypeId, to: &str) -> Result<TypeId> {
        let to = &self.with_arguments(to, id, |live| self.can_pair(id, live))?;
        let live = self.live_ids.get(to).copied();
        let live = live.filter(|live| self.can_pair(id, *live));
        live.with_context(|| {
            let (from, kind) = (self.recorded_name(id), Kind::of(&self.home(id)[id].body));
            let kind = kind.key();
            format!("`{from}` cannot become `{to}`; name a saved {kind} that is new in the code")
        })
    }

    /// `path` with its type named as the code has it. A generic type's bare name stands for the only
    /// instance that `fits`, or else for the one with the arguments of the schema's type `like`.
    pub(super) fn with_arguments(
        &self,
        path: &str,
        like: TypeId,
        fits: impl Fn(TypeId) -> bool,
    ) -> Result<String> {
        let (ty, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
        let ty = ty.replace(' ', "");
        let own = name_with(self.home(like), like, &|id| self.final_name(id));
        let twin = own.find('<').map(|start| format!("{ty}{}", &own[start..]));
        let is_meant = |name: &str| name.replace(' ', "") == ty || without_arguments(name) == ty;
        let all = self.live_ids.iter();
        let meant = all.filter(|(name, id)| is_meant(name) && fits(**id));
        let meant: Vec<_> = meant.map(|(name, _)| name.as_str()).collect();
        match meant[..] {
            [] => Ok(path.to_owned()),
            [only] => Ok(format!("{only}{rest}")),
            _ => match twin.filter(|it| meant.contains(&it.as_str())) {
                Some(twin) => Ok(format!("{twin}{rest}")),
                None => bail!(
                    "`{ty}` may be `{}`; write one of them",
                    meant.join("` or `")
                ),
            },
        }
    }

    pub(super) fn pair_types_by_flag(&mut self, answers: &mut Answers) -> Result<()> {
        let fits = |answer: &_| matches!(answer, Answer::Rename(_) | Answer::Remove);
        for (name, id) in self.draft.types.by_name() {
            let names = [name];
            // Every actor of a class that the code lacks is turned, unless there is a condition.
            let is_turned = !self.live_ids.contains_key(&names[0])
                && answers.has_flag(&names[0], |it| matches!(it, Answer::Turn(_)))
                && !answers.has_flag(&names[0], |it| matches!(it, Answer::If(_)));
            match answers
                .flag(&names, fits)
                .or(is_turned.then_some(Answer::Remove))
            {
                Some(Answer::Rename(to)) => {
                    self.pairs.insert(id, self.renamed_type(id, &to)?);
                }
                Some(_) => self.dropped.extend([id]),
                None => {}
            }
        }
        Ok(())
    }

    pub(super) fn pair_types_by_name(&mut self) {
        let is_root = |id: &TypeId| self.live.roots.contains(&self.base.name(*id));
        let removed = self.base.iter().map(|(id, _)| id);
        // A root that the draft removed may be back. Other types come back with their fields.
        let removed = removed.filter(|id| !self.draft.types.contains(*id) && is_root(id));
        let living = self.draft.types.iter().map(|(id, _)| id);
        let mut ids: Vec<_> = living.chain(removed).collect();
        ids.retain(|id| !self.pairs.contains_key(id));
        for id in ids {
            let live = self.live_ids.get(&self.final_name(id)).copied();
            if let Some(live) = live.filter(|live| self.can_pair(id, *live)) {
                self.pairs.insert(id, live);
            }
        }
    }

    /// Pairs the types that stand at the same place in a field's former type and its new one.
    pub(super) fn pair_types_within(
        &mut self,
        from: &Type,
        to: &Type,
        answers: &mut Answers,
    ) -> Result<()> {
        match (from.unboxed(), to) {
            (Type::Declared(id), Type::Declared(live)) if self.can_pair(*id, *live) => {
                let (former, new) = (&self.home(*id)[*id], &self.live.types[*live]);
                let arguments = || former.type_args().zip(new.type_args());
                for (from, to) in arguments() {
                    self.pair_types_within(from, to, answers)?;
                }
                let only_widens = former.name == new.name
                    && former.args.len() == new.args.len()
                    && arguments().count() == new.args.len()
                    && arguments().all(|(from, to)| self.widens(from, to));
                if only_widens || self.final_name(*id) == self.live.types.name(*live) {
                    self.pairs.insert(*id, *live);
                } else if self.can_pair(*id, *live) {
                    self.ask_about_type(*id, *live, answers)?;
                }
            }
            (from, Type::Container(Container::Option, to))
                if !matches!(from, Type::Container(Container::Option, _)) =>
            {
                self.pair_types_within(from, &to[0], answers)?;
            }
            (from, to) if from.parts().len() == to.parts().len() => {
                for (from, to) in from.parts().iter().zip(to.parts()) {
                    self.pair_types_within(from, to, answers)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The types that no type of this build ever held, and that no other such type holds.
    pub(super) fn absent_roots(&self) -> BTreeSet<TypeId> {
        let (types, holding) = (&self.draft.types, Graph::holding(&self.draft.types));
        let is_known = |id: &TypeId| {
            self.pairs.contains_key(id)
                || self.dropped.contains(id)
                || self.live_ids.contains_key(&types.name(*id))
        };
        let ids = || types.iter().map(|(id, _)| id);
        let seen = holding.distances(ids().filter(is_known));
        let unseen = ids().filter(|id| !seen.contains_key(id));
        let reach: BTreeMap<_, _> = unseen.map(|id| (id, holding.distances([id]))).collect();
        let holds = |a: &TypeId, b: &TypeId| reach[a].contains_key(b);
        let is_top = |id: &TypeId| reach.keys().all(|it| !holds(it, id) || holds(id, it));
        reach.keys().copied().filter(is_top).collect()
    }

    pub(super) fn under_absent_roots(&self) -> BTreeSet<TypeId> {
        let types = &self.draft.types;
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(self.absent_roots()));
        while let Some(id) = waiting.pop() {
            if !self.pairs.contains_key(&id) && !self.dropped.contains(&id) && found.insert(id) {
                let held = types[id].body.field_types().chain(types[id].type_args());
                waiting.extend(held.flat_map(Type::declared));
            }
        }
        found
    }
}

/// A type's full name, where `name_of` names the declared types in its arguments.
pub(super) fn name_with(types: &Types, id: TypeId, name_of: &dyn Fn(TypeId) -> String) -> String {
    let arguments = types[id].args.iter().map(|argument| match argument {
        Argument::Type(ty) => spell_with(ty, name_of),
        Argument::Const(number) => number.to_string(),
    });
    match arguments.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => types[id].name.clone(),
        arguments => format!("{}<{arguments}>", types[id].name),
    }
}

fn spell_with(ty: &Type, name_of: &dyn Fn(TypeId) -> String) -> String {
    match ty {
        Type::Leaf(leaf) => leaf.to_string(),
        Type::Container(container, parts) => {
            let parts = parts.iter().map(|part| spell_with(part, name_of));
            container.spell(&parts.collect::<Vec<_>>())
        }
        Type::Declared(id) => name_of(*id),
    }
}
