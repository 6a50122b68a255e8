//! Sample saves. They go through the game's own steps, so the generated tests write and load them.

use super::file::shown;
use super::probe::Survey;
use super::project::Task;
use super::{counted, say, tell};
use crate::terminal::{BAD, safe};
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// What a root's test said of its samples.
#[derive(Default)]
pub struct Samples {
    /// The files' names.
    written: Vec<String>,
    loaded: usize,
    /// Known once they have passed.
    pub checked: Option<usize>,
    pub notes: Vec<String>,
    gaps: Vec<String>,
    pub failure: Vec<String>,
}

impl Samples {
    pub fn add(&mut self, key: &str, text: &str) -> Option<()> {
        let line = safe(text).to_string();
        match key {
            "written" => self.written.push(line),
            "loaded" => self.loaded = text.parse().ok()?,
            "checked" => self.checked = Some(text.parse().ok()?),
            "note" if self.notes.contains(&line) => {}
            "note" => self.notes.push(line),
            "gap" => self.gaps.push(line),
            "failure" => self.failure.push(line),
            _ => return None,
        }
        Some(())
    }
}

/// Which results are worth a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Show {
    Everything,
    Failures,
}

/// How the samples of all roots did.
pub struct Verdict {
    pub has_failed: bool,
    /// What a release has written and is gone, each with its fix.
    pub gaps: BTreeSet<String>,
}

pub fn run(survey: &Survey, task: &Task, show: Show) -> Result<Verdict> {
    let mut verdict = Verdict {
        has_failed: false,
        gaps: BTreeSet::new(),
    };
    let mut written = BTreeMap::<_, BTreeSet<_>>::new();
    for root in survey.test(task)? {
        let (Some(schema), name, samples) = (root.schema, root.name, root.samples) else {
            continue;
        };
        let folder = shown(&schema.with_extension("samples"));
        for file in samples.written {
            written.entry(folder.clone()).or_default().insert(file);
        }
        verdict.gaps.extend(samples.gaps);
        let Some(checked) = samples.checked else {
            ensure!(
                !samples.failure.is_empty(),
                "the samples of `{name}` were not run; make savegame a direct dependency of {}",
                root.package
            );
            tell(format_args!(
                "{BAD}error:{BAD:#} {}",
                samples.failure.join("\n")
            ));
            verdict.has_failed = true;
            continue;
        };
        if show == Show::Everything {
            let passed_over = match checked - samples.loaded {
                0 => String::new(),
                count => format!(", and passed over {count} of them"),
            };
            match checked {
                0 => say(format_args!("{folder}: no sample of `{name}` yet"))?,
                _ => say(format_args!(
                    "{folder}: checked {} of `{name}`{passed_over}",
                    counted(checked, "sample")
                ))?,
            }
            for note in samples.notes.iter().filter(|_| checked > 0) {
                say(format_args!("  note: {note}"))?;
            }
        }
    }
    for (folder, files) in written {
        say(format_args!(
            "{folder}: wrote {}",
            Vec::from_iter(files).join(", ")
        ))?;
    }
    Ok(verdict)
}
