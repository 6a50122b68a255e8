//! What only the developer knows: from flags, or else from questions on a terminal.

use super::tell;
use crate::terminal::BAD;
use anyhow::{Result, bail, ensure};
use std::io::{self, IsTerminal, Write};

/// Answers to what `record` would ask. A target is named as the schema has it.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Answers")]
pub struct Flags {
    /// A field, variant or type has a new name: `Game.score=best_score`
    #[arg(long, value_name = "TARGET=NAME", value_parser = pair)]
    rename: Vec<(String, String)>,
    /// Old saves lose what this field or type holds: `Game.score`
    #[arg(long, value_name = "TARGET")]
    remove: Vec<String>,
    /// A field's data goes to a field of another type; within a root, by an `expr` that you write
    #[arg(long = "move", value_name = "TARGET=TYPE.FIELD", value_parser = pair)]
    moves: Vec<(String, String)>,
    /// What old saves get for a new field or a removed variant, as TOML: `Game.lives=3`
    #[arg(long, value_name = "TARGET=VALUE", value_parser = pair)]
    value: Vec<(String, String)>,
    /// Rust code for a new or retyped field or a removed variant; without it, you write it later
    #[arg(long, value_name = "TARGET[=CODE]")]
    expr: Vec<String>,
    /// Drop each value of this type that holds a removed variant: `Kind.Token=Item`
    #[arg(long, value_name = "VARIANT=TYPE", value_parser = pair)]
    discard: Vec<(String, String)>,
    /// Every actor that has the second type gets this component: `Stamina=Player`
    #[arg(long, value_name = "TYPE=TYPE", value_parser = pair)]
    give: Vec<(String, String)>,
    /// Actors of this class become another: `Wisp=Ghost`
    #[arg(long, value_name = "TYPE=TYPE", value_parser = pair)]
    turn: Vec<(String, String)>,
    /// Actors of this class, or components of this type, leave old saves
    #[arg(long, value_name = "TYPE")]
    drop: Vec<String>,
    /// The condition of a `--give`, `--turn` or `--drop`: `Monster=old.level > 9`
    #[arg(long = "if", value_name = "TYPE=CODE", value_parser = pair)]
    conditions: Vec<(String, String)>,
    /// A root that this build lacks stays in the schema
    #[arg(long, value_name = "TYPE")]
    keep: Vec<String>,
}

/// Answers to what `merge` would ask. An entry is named by its side and its target.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Answers")]
pub struct MergeFlags {
    /// The other side's saves get this entry as it is written: `theirs:Game.gold`
    #[arg(long, value_name = "ENTRY")]
    run: Vec<String>,
    /// The other side's saves do not get this entry: `ours:Game.gold`
    #[arg(long, value_name = "ENTRY")]
    skip: Vec<String>,
    /// They get it with this Rust code; without it, you write it later
    #[arg(long, value_name = "ENTRY[=CODE]")]
    expr: Vec<String>,
    /// They get it with this value, as TOML: `theirs:Game.lives=3`
    #[arg(long, value_name = "ENTRY=VALUE", value_parser = pair)]
    value: Vec<(String, String)>,
    /// What this entry of theirs names gets another name: `theirs:Game.level=floor`
    #[arg(long, value_name = "ENTRY=NAME", value_parser = pair)]
    rename: Vec<(String, String)>,
    /// Two versions of this number are one, of which a side repaired an `expr`
    #[arg(long, value_name = "NUMBER")]
    same: Vec<String>,
    /// Each side released its own version of this number
    #[arg(long, value_name = "NUMBER")]
    different: Vec<String>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((target, rest)) => Ok((target.to_owned(), rest.trim().to_owned())),
        None => Err("it has no `=`; write it as in `Game.score=best_score`"),
    }
}

/// In a [`Question`], empty text is for the developer to fill in.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Rename(String),
    Remove,
    Move(String),
    Value(String),
    /// With `None`, it is written later.
    Expr(Option<String>),
    Discard(String),
    Keep,
    Give(String),
    Turn(String),
    Drop,
    If(String),
    Run,
    Skip,
    Same,
    Different,
}

pub struct Question {
    pub target: String,
    pub text: String,
    /// Each with what it means here.
    pub options: Vec<(Answer, String)>,
}

struct Given {
    target: String,
    answer: Answer,
    is_used: bool,
}

#[derive(Default)]
pub struct Answers {
    given: Vec<Given>,
    on_terminal: bool,
    /// What nobody was there to answer.
    unanswered: Vec<Question>,
}

impl Flags {
    pub fn into_answers(self) -> Answers {
        Answers::new(
            self,
            io::stdin().is_terminal() && io::stderr().is_terminal(),
        )
    }
}

impl MergeFlags {
    pub fn into_answers(self) -> Answers {
        let shared = Flags {
            expr: self.expr,
            value: self.value,
            rename: self.rename,
            ..Flags::default()
        };
        let mut answers = shared.into_answers();
        let plain = [
            (self.run, Answer::Run),
            (self.skip, Answer::Skip),
            (self.same, Answer::Same),
            (self.different, Answer::Different),
        ];
        for (flags, answer) in plain {
            for target in flags {
                answers.give(&target, answer.clone());
            }
        }
        answers
    }
}

impl Answers {
    pub fn new(flags: Flags, on_terminal: bool) -> Self {
        let mut answers = Self {
            on_terminal,
            ..Self::default()
        };
        let pairs = [
            (flags.rename, Answer::Rename as fn(String) -> Answer),
            (flags.moves, Answer::Move),
            (flags.value, Answer::Value),
            (flags.discard, Answer::Discard),
            (flags.give, Answer::Give),
            (flags.turn, Answer::Turn),
            (flags.conditions, Answer::If),
        ];
        for (flags, answer) in pairs {
            for (target, text) in flags {
                answers.give(&target, answer(text));
            }
        }
        for (flags, answer) in [
            (flags.remove, Answer::Remove),
            (flags.keep, Answer::Keep),
            (flags.drop, Answer::Drop),
        ] {
            for target in flags {
                answers.give(&target, answer.clone());
            }
        }
        for flag in flags.expr {
            match pair(&flag) {
                Ok((target, code)) => answers.give(&target, Answer::Expr(Some(code))),
                Err(_) => answers.give(&flag, Answer::Expr(None)),
            }
        }
        answers
    }

    fn give(&mut self, target: &str, answer: Answer) {
        self.given.push(Given {
            target: target.trim().to_owned(),
            answer,
            is_used: false,
        });
    }

    pub fn has_flags(&self) -> bool {
        !self.given.is_empty()
    }

    /// Looks for a flag without using it.
    pub fn has_flag(&self, target: &str, fits: impl Fn(&Answer) -> bool) -> bool {
        (self.given.iter()).any(|it| it.target == target && fits(&it.answer))
    }

    pub fn on_terminal(&self) -> bool {
        self.on_terminal
    }

    /// The flag that `fits`, for a target with any of these names.
    pub fn flag(&mut self, names: &[String], fits: impl Fn(&Answer) -> bool) -> Option<Answer> {
        let squeezed = |text: &str| text.replace(' ', "");
        let find = |spell: &dyn Fn(&str) -> String| {
            let is_named = |target: &str| names.iter().any(|it| spell(it) == squeezed(target));
            (self.given.iter()).position(|given| fits(&given.answer) && is_named(&given.target))
        };
        // A generic type's bare name stands for each instance that has no flag of its own.
        let index = find(&squeezed).or_else(|| find(&without_arguments))?;
        let given = &mut self.given[index];
        given.is_used = true;
        Some(given.answer.clone())
    }

    /// Every flag that `fits`, with its target.
    pub fn all_flags(&mut self, fits: impl Fn(&Answer) -> bool) -> Vec<(String, Answer)> {
        let fitting = self.given.iter_mut().filter(|it| fits(&it.answer));
        let take = |it: &mut Given| {
            it.is_used = true;
            (it.target.clone(), it.answer.clone())
        };
        fitting.map(take).collect()
    }

    /// Asks until `check` is content. Without a terminal there is no answer, and nothing may be
    /// written.
    pub fn ask(
        &mut self,
        question: Question,
        check: impl Fn(&Answer) -> Result<()>,
    ) -> Result<Option<Answer>> {
        if !self.on_terminal {
            self.unanswered.push(question);
            return Ok(None);
        }
        tell(format_args!("\n{}", question.text));
        for (number, (_, meaning)) in (1..).zip(&question.options) {
            tell(format_args!("  {number}) {meaning}"));
        }
        loop {
            let Some(answer) = question.choose()? else {
                continue;
            };
            match check(&answer) {
                Ok(()) => return Ok(Some(answer)),
                Err(error) => tell(error),
            }
        }
    }

    /// Shows what went unanswered with the flags that answer it, and tells whether there was any.
    pub fn report_unanswered(&self) -> bool {
        for question in &self.unanswered {
            tell(format_args!("{BAD}question:{BAD:#} {}", question.text));
            let (flags, options) = (question.flags(), &question.options);
            let width = flags.iter().map(|it| it.chars().count()).max();
            let width = width.unwrap_or_default();
            for (flag, (_, meaning)) in flags.iter().zip(options) {
                tell(format_args!("  {flag:width$}  {meaning}"));
            }
            tell("");
        }
        if self.is_complete() {
            return false;
        }
        for flag in self.unused() {
            tell(format_args!("`{flag}` answers none of these"));
        }
        true
    }

    fn unused(&self) -> impl Iterator<Item = String> {
        let unused = self.given.iter().filter(|it| !it.is_used);
        unused.map(|it| it.answer.as_flag(&it.target))
    }

    #[cfg(test)]
    pub fn without_terminal(self) -> Self {
        Self {
            on_terminal: false,
            ..self
        }
    }

    #[cfg(test)]
    pub fn offered_flags(&self) -> Vec<String> {
        self.unanswered.iter().flat_map(Question::flags).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.unanswered.is_empty()
    }

    /// A flag that answered nothing is misspelt, or contradicts another.
    pub fn check_all_used(&self) -> Result<()> {
        if let Some(flag) = self.unused().next() {
            bail!(
                "nothing was written, because `{flag}` fits no change; leave it out if it is \
                 recorded already, or check its names against the schema's last version"
            );
        }
        Ok(())
    }
}

impl Question {
    fn flags(&self) -> Vec<String> {
        let answers = self.options.iter();
        answers.map(|(it, _)| it.as_flag(&self.target)).collect()
    }

    fn choose(&self) -> Result<Option<Answer>> {
        let number = prompt(&format!("choose 1 to {}", self.options.len()))?;
        let index = number.parse::<usize>().ok().and_then(|n| n.checked_sub(1));
        let Some((answer, _)) = index.and_then(|index| self.options.get(index)) else {
            return Ok(None);
        };
        Ok(Some(match answer {
            Answer::Rename(it) if it.is_empty() => Answer::Rename(prompt("its new name")?),
            Answer::Move(it) if it.is_empty() => Answer::Move(prompt("to (Type.field)")?),
            Answer::Value(it) if it.is_empty() => Answer::Value(prompt("the value, as TOML")?),
            Answer::Discard(it) if it.is_empty() => Answer::Discard(prompt("the type to drop")?),
            Answer::Expr(_) => {
                let code = prompt("the Rust code, or nothing to write it later")?;
                Answer::Expr(Some(code).filter(|code| !code.is_empty()))
            }
            whole => whole.clone(),
        }))
    }
}

/// `Slot.item` for `Slot<Vec<Item>>.item`.
pub fn without_arguments(name: &str) -> String {
    match name.split_once('<').zip(name.rsplit_once('>')) {
        Some(((before, _), (_, after))) => format!("{before}{after}"),
        None => name.to_owned(),
    }
}

/// Asks a question whose answer is yes or no, if there is a terminal.
pub fn confirm(question: &str) -> Result<bool> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Ok(false);
    }
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(matches!(&*line.trim().to_lowercase(), "y" | "yes"))
}

fn prompt(text: &str) -> Result<String> {
    write!(io::stderr(), "{text}: ")?;
    let mut line = String::new();
    ensure!(
        io::stdin().read_line(&mut line)? > 0,
        "the input ended before the answer, so nothing was written"
    );
    Ok(line.trim().to_owned())
}

impl Answer {
    /// As it is typed into a shell.
    fn as_flag(&self, target: &str) -> String {
        let with = |text: &str, blank: &str| {
            format!("{target}={}", if text.is_empty() { blank } else { text })
        };
        let (name, argument) = match self {
            Self::Rename(to) => ("rename", with(to, "NAME")),
            Self::Move(to) => ("move", with(to, "TYPE.FIELD")),
            Self::Value(value) => ("value", with(value, "VALUE")),
            Self::Discard(holder) => ("discard", with(holder, "TYPE")),
            Self::Expr(Some(code)) => ("expr", with(code, "CODE")),
            Self::Expr(None) => ("expr", target.to_owned()),
            Self::Remove => ("remove", target.to_owned()),
            Self::Keep => ("keep", target.to_owned()),
            Self::Give(to) => ("give", with(to, "TYPE")),
            Self::Turn(to) => ("turn", with(to, "TYPE")),
            Self::Drop => ("drop", target.to_owned()),
            Self::If(code) => ("if", with(code, "CODE")),
            Self::Run => ("run", target.to_owned()),
            Self::Skip => ("skip", target.to_owned()),
            Self::Same => ("same", target.to_owned()),
            Self::Different => ("different", target.to_owned()),
        };
        let is_plain = |char: char| char.is_alphanumeric() || "._=:".contains(char);
        match argument.chars().all(is_plain) {
            true => format!("--{name} {argument}"),
            false => format!("--{name} '{argument}'"),
        }
    }
}
