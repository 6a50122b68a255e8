//! Which of the schema's fields and variants is which of the code's.

use super::Plan;
use crate::workflow::answers::{Answer, Answers, without_arguments};
use anyhow::{Result, ensure};
use savegame_codegen::schema::model::{
    Action, Body, ChangeId, Fate, Fields, Pipelines, Stage, StepBody, Type, TypeId,
};

/// The fields of a struct or a variant, or the variants of an enum.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Group {
    Fields(TypeId),
    Variants(TypeId),
    /// With the variant's place in [`Plan::members`].
    Payload(TypeId, usize),
}

/// A field or a variant of a type that the version before the draft has.
pub(super) struct Member<'a> {
    pub group: Group,
    /// Its name before the draft, unless it is new.
    pub former: Option<String>,
    /// Its name after the draft, unless the draft removes it or has yet to add it.
    pub drafted: Option<String>,
    pub state: State,
    /// A field's type before the draft.
    pub former_type: Option<&'a Type>,
    /// What the draft does to a field.
    pub stages: &'a [Stage],
    /// What the draft makes of a variant that it removes.
    pub fate: Option<&'a (ChangeId, Fate)>,
    is_descended: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum State {
    /// The code has it under this name.
    Live(String),
    /// The code has nothing of its name, and nobody has been asked yet.
    Lost,
    /// With the answer that settled it.
    Gone(Answer),
}

impl Group {
    pub fn owner(self) -> TypeId {
        let (Self::Fields(id) | Self::Variants(id) | Self::Payload(id, _)) = self;
        id
    }
}

impl Member<'_> {
    fn new(group: Group, former: Option<String>, drafted: Option<String>) -> Self {
        Self {
            group,
            former,
            drafted,
            state: State::Lost,
            former_type: None,
            stages: &[],
            fate: None,
            is_descended: false,
        }
    }

    pub fn live(&self) -> Option<&str> {
        match &self.state {
            State::Live(name) => Some(name),
            _ => None,
        }
    }

    /// The last name that the schema has for it.
    pub fn name(&self) -> &str {
        let recorded = self.drafted.as_ref().or(self.former.as_ref());
        recorded.map_or(self.live().unwrap_or_default(), |name| name)
    }

    pub fn is_variant(&self) -> bool {
        matches!(self.group, Group::Variants(_))
    }

    pub fn is_lost(&self) -> bool {
        self.state == State::Lost
    }

    pub fn awaits_descent(&self) -> bool {
        self.live().is_some() && !self.is_descended
    }

    /// Whether it is new, and no code is written for it.
    pub fn is_plainly_new(&self) -> bool {
        let is_plain = |stage: &Stage| {
            matches!(
                stage.action,
                Action::Value(_) | Action::Widen | Action::Moved(_)
            )
        };
        self.former.is_none() && self.stages.iter().all(is_plain)
    }
}

impl<'a> Plan<'a> {
    /// Lists a type's members, and pairs those that need no question.
    pub(super) fn visit(&mut self, id: TypeId, answers: &mut Answers) -> Result<()> {
        self.visited.insert(id);
        if !self.base.contains(id) {
            return Ok(());
        }
        let step = self.draft.steps.get(&id).map(|step| &step.body);
        let before = match (&self.base[id].body, step) {
            (Body::Enum(variants), _) => variants,
            (Body::Struct(fields), Some(StepBody::Struct(pipelines))) => {
                return self.visit_fields(Group::Fields(id), fields, Some(pipelines), answers);
            }
            (Body::Struct(fields), _) => {
                return self.visit_fields(Group::Fields(id), fields, None, answers);
            }
        };
        let (group, first) = (Group::Variants(id), self.members.len());
        if let Some(StepBody::Enum { variants, removed }) = step {
            for (name, step) in variants {
                let member = Member::new(group, step.former.clone(), Some(name.clone()));
                self.members.push(member);
            }
            self.members
                .extend(removed.iter().map(|(name, fate)| Member {
                    fate: Some(fate),
                    ..Member::new(group, Some(name.clone()), None)
                }));
        } else {
            let same = |name: &String| Member::new(group, Some(name.clone()), Some(name.clone()));
            self.members.extend(before.keys().map(same));
        }
        self.pair_members(group, answers)?;
        if self.absent.contains(&id) {
            for at in first..self.members.len() {
                self.descend(at, answers)?;
            }
        }
        Ok(())
    }

    fn visit_fields(
        &mut self,
        group: Group,
        before: &'a Fields,
        pipelines: Option<&'a Pipelines>,
        answers: &mut Answers,
    ) -> Result<()> {
        let mut left: Vec<_> = before.iter().collect();
        for (name, pipeline) in pipelines.into_iter().flatten() {
            let former = pipeline.former.as_ref();
            left.retain(|(name, _)| former.is_none_or(|(former, _)| former != *name));
            let former_name = former.map(|(name, _)| name.to_string());
            self.members.push(Member {
                former_type: former.map(|(_, ty)| ty),
                stages: &pipeline.stages,
                ..Member::new(group, former_name, Some(name.to_string()))
            });
        }
        self.members.extend(left.into_iter().map(|(name, field)| {
            let drafted = pipelines.is_none().then(|| name.to_string());
            Member {
                former_type: Some(&field.ty),
                ..Member::new(group, Some(name.to_string()), drafted)
            }
        }));
        self.pair_members(group, answers)
    }

    /// Goes on from a paired member to what it holds.
    pub(super) fn descend(&mut self, at: usize, answers: &mut Answers) -> Result<()> {
        self.members[at].is_descended = true;
        let member = &self.members[at];
        if let (Group::Variants(id), Some(former), Some(_)) =
            (member.group, &member.former, member.live())
        {
            let pipelines = match (self.draft.steps.get(&id), &member.drafted) {
                (Some(step), Some(name)) => match &step.body {
                    StepBody::Enum { variants, .. } => Some(&variants[name].fields),
                    StepBody::Struct(_) => None,
                },
                _ => None,
            };
            if let Some(fields) = self.base[id].body.record(Some(former)) {
                self.visit_fields(Group::Payload(id, at), fields, pipelines, answers)?;
            }
        } else if let Some((_, to)) = self.live_field(at).filter(|_| !member.is_plainly_new()) {
            let last = self.settled_stages(at).last().map(|stage| &stage.ty);
            if let Some(from) = last.or(member.former_type) {
                self.pair_types_within(from, to, answers)?;
            }
        }
        Ok(())
    }

    fn pair_members(&mut self, group: Group, answers: &mut Answers) -> Result<()> {
        let (all, is_absent) = (self.members_of(group), self.declared(group).is_none());
        for &at in all.iter().filter(|_| !is_absent) {
            let member = &self.members[at];
            let has_its_name = |it: &usize| self.members[*it].drafted == member.former;
            let is_field = !member.is_variant();
            let fits = |answer: &Answer| match answer {
                Answer::Rename(_) | Answer::Remove => true,
                Answer::Move(_) => is_field,
                Answer::Value(_) | Answer::Expr(_) | Answer::Discard(_) => !is_field,
                Answer::Keep | Answer::Give(_) | Answer::Turn(_) | Answer::Drop | Answer::If(_) => {
                    false
                }
                Answer::Run | Answer::Skip | Answer::Same | Answer::Different => false,
            };
            if (member.drafted.is_some() || !all.iter().any(has_its_name))
                && let Some(answer) = answers.flag(&self.names_of(at), fits)
            {
                self.settle(at, answer)?;
            }
        }
        let is_clear = !self.may_have_shifted(group);
        // Those that the draft removes come last, and are back if their name is free.
        for at in all {
            let member = &self.members[at];
            let name = member.name().to_owned();
            let stays = match is_absent {
                true => member.drafted.is_some(),
                false => is_clear && self.unclaimed(group).contains(&name.as_str()),
            };
            let moved = (member.former.as_ref().filter(|_| !member.is_variant()))
                .and_then(|former| self.drafted_destination(group.owner(), former));
            if member.is_lost() && stays {
                self.members[at].state = State::Live(name);
            } else if let (true, Some(destination)) = (member.is_lost(), moved) {
                // A move that has lost its destination is asked about again.
                let answer = destination.map(Answer::Move);
                self.members[at].state = answer.map_or(State::Lost, State::Gone);
            } else if member.is_lost() && member.drafted.is_none() && self.fate_holds(at) {
                self.members[at].state = State::Gone(Answer::Keep);
            }
        }
        Ok(())
    }

    /// Whether a tuple gained or lost a field that need not be its last.
    fn may_have_shifted(&self, group: Group) -> bool {
        let Some(record) = self.live_record(group).filter(|it| it.field("0").is_some()) else {
            return false;
        };
        let members = self
            .members_of(group)
            .into_iter()
            .map(|at| &self.members[at]);
        let types = members.filter(|it| it.drafted.is_some()).filter_map(|it| {
            let ty = it.stages.last().map(|stage| &stage.ty).or(it.former_type)?;
            Some(self.spell(ty))
        });
        let recorded: Vec<_> = types.collect();
        let live: Vec<_> = record.fields.iter().map(|it| it.ty.clone()).collect();
        let (short, long) = match recorded.len() < live.len() {
            true => (recorded, live),
            false => (live, recorded),
        };
        let repeats = |last| long[short.len()..].contains(last);
        short.len() < long.len() && (!long.starts_with(&short) || short.last().is_some_and(repeats))
    }

    /// Checks an answer about a member that is not paired.
    pub(super) fn check_name(&self, at: usize, answer: &Answer) -> Result<()> {
        if let Answer::Rename(to) = answer {
            let free = self.rename_candidates(at);
            let fix = match &free[..] {
                [] => "the code has no new name there".to_owned(),
                names => format!("write one of `{}`", names.join("`, `")),
            };
            ensure!(
                free.contains(&last_name(to)),
                "`{}` cannot be renamed to `{to}`; {fix}",
                self.path_of(at)
            );
        }
        Ok(())
    }

    /// The answer with any generic type's arguments, which a person may leave out.
    pub(super) fn with_full_names(&self, at: usize, answer: Answer) -> Result<Answer> {
        let full = |path: &str| self.with_arguments(path, self.members[at].group.owner(), |_| true);
        Ok(match answer {
            Answer::Move(to) => Answer::Move(full(&to)?),
            Answer::Discard(holder) => Answer::Discard(full(&holder)?),
            other => other,
        })
    }

    pub(super) fn settle(&mut self, at: usize, answer: Answer) -> Result<()> {
        let owner = self.live_path(self.members[at].group);
        let is_other = |(it, _): (&str, &str)| it != owner && it != without_arguments(&owner);
        let answer = match answer {
            Answer::Rename(to) if to.rsplit_once('.').is_some_and(is_other) => Answer::Move(to),
            other => other,
        };
        let answer = self.with_full_names(at, answer)?;
        self.check_name(at, &answer)?;
        self.members[at].state = match answer {
            Answer::Rename(to) => {
                // It takes the place of any that the draft added under the name.
                for other in self.members_of(self.members[at].group) {
                    if self.members[other].live() == Some(last_name(&to)) {
                        self.members[other].state = State::Gone(Answer::Remove);
                    }
                }
                State::Live(last_name(&to).to_owned())
            }
            other => State::Gone(other),
        };
        Ok(())
    }

    pub(super) fn add_gained_members(&mut self) {
        let own = self.pairs.keys().filter(|id| self.base.contains(**id));
        let own = own.map(|id| match self.base[*id].body {
            Body::Struct(_) => Group::Fields(*id),
            Body::Enum(_) => Group::Variants(*id),
        });
        let variants = self.members.iter().enumerate();
        let variants = variants.filter(|(_, it)| it.is_variant() && it.former.is_some());
        let payloads = variants.map(|(at, it)| Group::Payload(it.group.owner(), at));
        for group in own.chain(payloads).collect::<Vec<_>>() {
            for name in self.unclaimed(group) {
                self.members.push(Member {
                    state: State::Live(name.to_owned()),
                    ..Member::new(group, None, None)
                });
            }
        }
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
