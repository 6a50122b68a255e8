//! What is asked where the code alone does not say what becomes of old data.

use super::Plan;
use super::members::State;
use crate::workflow::answers::{Answer, Answers, Question};
use crate::workflow::live::{Field, Live};
use anyhow::{Result, anyhow, ensure};
use savegame_codegen::schema::model::{Fate, TypeId};
use toml_edit::Value;

/// How many likely names a question offers, beside a blank for any other.
const OFFERED: usize = 3;

/// A field of the code that no saved data leads to.
pub(super) struct Destination {
    pub owner: TypeId,
    pub variant: Option<String>,
    pub path: String,
}

impl Plan<'_> {
    pub(super) fn ask_about_type(
        &mut self,
        id: TypeId,
        live: TypeId,
        answers: &mut Answers,
    ) -> Result<()> {
        let (from, to) = (self.recorded_name(id), self.live.types.name(live));
        let question = Question {
            text: format!("the type `{from}` is gone, and the new `{to}` stands in its place"),
            options: vec![
                (Answer::Rename(to.clone()), format!("it is now `{to}`")),
                (Answer::Remove, "they are different types".to_owned()),
            ],
            target: from,
        };
        // While there is no answer, a rename keeps the questions that would follow from being listed.
        match answers.ask(question, |_| Ok(()))? {
            Some(Answer::Remove) => self.dropped.extend([id]),
            _ => self.pairs.extend([(id, live)]),
        }
        Ok(())
    }

    pub(super) fn ask_about_root(&mut self, id: TypeId, answers: &mut Answers) -> Result<()> {
        let name = self.recorded_name(id);
        let is_kept = answers.flag(std::slice::from_ref(&name), |it| *it == Answer::Keep);
        let new = self.live.roots.iter().map(String::as_str);
        let new: Vec<_> = new.filter(|it| self.renamed_type(id, it).is_ok()).collect();
        if is_kept.is_some() || new.is_empty() {
            return Ok(());
        }
        let mut options = renames(&name, new, |to| self.root_may_become(id, to));
        options.push((Answer::Remove, "its saves no longer load".to_owned()));
        let meaning = "it is in another crate, or behind a feature";
        options.push((Answer::Keep, meaning.to_owned()));
        let question = Question {
            text: format!("the root `{name}` is not in this build, and another root is new"),
            target: name,
            options,
        };
        let check = |answer: &Answer| match answer {
            Answer::Rename(to) => self.renamed_type(id, to).map(drop),
            _ => Ok(()),
        };
        match answers.ask(question, check)? {
            Some(Answer::Rename(to)) => self.pairs.extend([(id, self.renamed_type(id, &to)?)]),
            Some(Answer::Remove) => self.dropped.extend([id]),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn ask_about_member(&mut self, at: usize, answers: &mut Answers) -> Result<()> {
        let (member, target) = (&self.members[at], self.path_of(at));
        let variant = self
            .live_record(member.group)
            .and_then(|it| it.variant.as_deref());
        let owner = self.pairs.get(&member.group.owner());
        let is_likely = |to: &str| owner.is_some_and(|it| self.may_become(at, *it, variant, to));
        let mut options = renames(member.name(), self.rename_candidates(at), is_likely);
        let text = if member.is_variant() && member.former.is_some() {
            options.extend(fates());
            format!("the variant `{target}` is gone, and old saves may hold it")
        } else {
            if member.former.is_some() {
                options.extend(self.moves(at));
            }
            let outsider = member.former.as_ref().and(self.likely_outsider(at));
            if options.is_empty() && outsider.is_none() || member.is_plainly_new() {
                return self.settle(at, Answer::Remove);
            }
            options.push((Answer::Remove, "old saves lose it".to_owned()));
            match (self.live_path(member.group), outsider) {
                (owner, _) if member.name().starts_with(|c: char| c.is_ascii_digit()) => {
                    format!("the fields of `{owner}` may have shifted; where is `{target}` now?")
                }
                (_, Some(outsider)) => format!(
                    "`{target}` is gone, and its data may belong to `{outsider}`, which is not in \
                     this schema; to move it there, first give `{outsider}` `#[save(schema = ..)]`"
                ),
                _ => format!("`{target}` is gone, and its data may belong to a new field"),
            }
        };
        let question = Question {
            target,
            text,
            options,
        };
        let answer = answers.ask(question, |answer| {
            self.check_answer(at, &self.with_full_names(at, answer.clone())?)
        })?;
        self.settle(at, answer.unwrap_or(Answer::Remove))
    }

    pub(super) fn check_answer(&self, at: usize, answer: &Answer) -> Result<()> {
        let (path, owner) = (self.path_of(at), self.members[at].group.owner());
        match answer {
            Answer::Move(to) => ensure!(
                self.destinations().iter().any(|it| it.path == *to),
                "`{path}` cannot move to `{to}`; name a field that is new in the code, as \
                 `Type.field`"
            ),
            Answer::Discard(holder) => ensure!(
                self.live_ids.contains_key(holder),
                "the code has no saved type `{holder}`; name the type whose values are dropped"
            ),
            Answer::Value(text) => drop(value(self.live, &self.final_name(owner), text)?),
            _ => self.check_name(at, answer)?,
        }
        Ok(())
    }

    /// Whether what the draft makes of a member that it removes is still possible.
    pub(super) fn fate_holds(&self, at: usize) -> bool {
        let owner = self.members[at].group.owner();
        match self.members[at].fate {
            _ if !self.pairs.contains_key(&owner) => true,
            Some((change, Fate::Value(_))) => (self.entries[change.0].get("value"))
                .is_some_and(|it| self.live.check_value(&self.final_name(owner), it).is_ok()),
            _ => true,
        }
    }

    pub(super) fn destinations(&self) -> Vec<Destination> {
        let fed = self.members.iter().filter(|it| it.former.is_some());
        let fed = fed.filter_map(|it| Some(format!("{}.{}", self.live_path(it.group), it.live()?)));
        let fed: std::collections::BTreeSet<_> = fed.collect();
        let mut all = Vec::new();
        for (owner, declaration) in self.live.types.iter() {
            for (variant, fields) in declaration.body.records() {
                let path = self.live.types.path(owner, variant);
                let paths = fields.keys().map(|name| format!("{path}.{name}"));
                let paths = paths.filter(|path| !fed.contains(path));
                all.extend(paths.map(|path| Destination {
                    owner,
                    variant: variant.map(String::from),
                    path,
                }));
            }
        }
        all
    }

    fn moves(&self, at: usize) -> Vec<(Answer, String)> {
        let member = &self.members[at];
        let own = self.live_path(member.group);
        let computed = self.members.iter().filter(|it| it.former.is_none());
        let computed = computed.filter(|it| !it.is_plainly_new());
        let computed: Vec<_> = (computed.filter_map(|it| match &it.state {
            State::Live(name) => Some(format!("{}.{name}", self.live_path(it.group))),
            _ => None,
        }))
        .collect();
        let mut all = self.destinations();
        all.retain(|it| split(&it.path).0 != own && !computed.contains(&it.path));
        let is_likely = |it: &&Destination| {
            self.may_become(at, it.owner, it.variant.as_deref(), split(&it.path).1)
        };
        let mut paths: Vec<_> = all
            .iter()
            .filter(is_likely)
            .map(|it| it.path.clone())
            .collect();
        paths.sort_by_key(|path| strsim::levenshtein(member.name(), split(path).1));
        let blank = (Answer::Move(String::new()), "it moves elsewhere".to_owned());
        let blank = (all.len() > paths.len().min(OFFERED)).then_some(blank);
        let likely = paths.into_iter().take(OFFERED).map(|path| {
            let meaning = match self.is_between_roots(member.group.owner(), &path) {
                true => format!("it moves to `{path}`"),
                false => format!("it moves to `{path}`, by an expr that you write"),
            };
            (Answer::Move(path), meaning)
        });
        likely.chain(blank).collect()
    }

    /// What old saves get for a new field. No data is at stake, so it can be written later.
    pub(super) fn ask_for_value(
        &self,
        at: usize,
        field: &Field,
        answers: &mut Answers,
    ) -> Result<Answer> {
        let target = self.path_of(at);
        let question = Question {
            text: format!(
                "`{target}: {}` is new and has no fixed `#[save(default)]`; what do old saves get?",
                field.ty
            ),
            options: vec![
                (Answer::Value(String::new()), "a value".to_owned()),
                (
                    Answer::Expr(None),
                    "an expr computes it from `old`".to_owned(),
                ),
            ],
            target,
        };
        let check = |answer: &Answer| match answer {
            Answer::Value(text) => value(self.live, &field.ty, text).map(drop),
            _ => Ok(()),
        };
        let answer = match answers.on_terminal() {
            true => answers.ask(question, check)?,
            false => None,
        };
        Ok(answer.unwrap_or(Answer::Expr(None)))
    }

    pub(super) fn ask_about_loss(
        &self,
        at: usize,
        [from, to]: [&str; 2],
        answers: &mut Answers,
    ) -> Result<Answer> {
        let target = self.path_of(at);
        let question = Question {
            text: format!("`{target}` changes from `{from}` to `{to}`, which may lose data"),
            options: vec![
                (Answer::Expr(None), "an expr converts `field`".to_owned()),
                (
                    Answer::Remove,
                    "old saves lose it, and start anew".to_owned(),
                ),
            ],
            target,
        };
        Ok(answers
            .ask(question, |_| Ok(()))?
            .unwrap_or(Answer::Expr(None)))
    }
}

/// A value as it was typed. Text needs no quotes, which a shell would take away.
pub(super) fn value(live: &Live, ty: &str, text: &str) -> Result<Value> {
    let as_toml = text.parse::<Value>().ok();
    let first = as_toml.unwrap_or_else(|| text.into());
    match live.check_value(ty, &first) {
        Ok(()) => Ok(first),
        Err(_) if live.check_value(ty, &text.into()).is_ok() => Ok(text.into()),
        Err(cause) => Err(anyhow!("`{text}`: {cause}")),
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or_default()
}

fn renames(
    from: &str,
    mut names: Vec<&str>,
    is_likely: impl Fn(&str) -> bool,
) -> Vec<(Answer, String)> {
    let count = names.len();
    names.retain(|name| is_likely(name));
    names.sort_by_key(|name| (!name.contains(from), strsim::levenshtein(from, name)));
    let blank = (
        Answer::Rename(String::new()),
        "it has another name".to_owned(),
    );
    let blank = (count > names.len().min(OFFERED)).then_some(blank);
    let likely = names.into_iter().take(OFFERED);
    let likely = likely.map(|to| (Answer::Rename(to.to_owned()), format!("it is now `{to}`")));
    likely.chain(blank).collect()
}

fn fates() -> [(Answer, String); 3] {
    [
        (Answer::Value(String::new()), "it becomes another variant"),
        (Answer::Discard(String::new()), "what holds it is dropped"),
        (Answer::Expr(None), "an expr says what it becomes"),
    ]
    .map(|(answer, meaning)| (answer, meaning.to_owned()))
}
