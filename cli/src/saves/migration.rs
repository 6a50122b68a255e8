//! Takes a save through the game's own steps, which the generated tests of its crates run.

use crate::workflow::probe::{NO_SCHEMA, Survey};
use crate::workflow::project::{Project, Roots, Task};
use anyhow::{Result, bail, ensure};
use savegame::{Document, Limits, Section};
use savegame_desk::tables;
use std::fs;
use std::path::Path;

pub struct Migrator<'a>(Survey<'a>);

impl<'a> Migrator<'a> {
    pub fn new(project: &'a Project) -> Result<Self> {
        let survey = Survey::take(project, Roots::Bound)?;
        survey.require_build()?;
        ensure!(!survey.root_hashes().is_empty(), "{NO_SCHEMA}");
        Ok(Self(survey))
    }

    /// Gives what the steps reported, or `None` if no section was behind. `path` is for errors.
    pub fn migrate(&self, path: &Path, document: &mut Document) -> Result<Option<Vec<String>>> {
        // The tests get a copy without protection, so they need no key.
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("migrating.sav");
        let mut flat = document.clone();
        for (name, table) in document.sections().filter(|it| tables::is_table(it.1)) {
            ensure!(
                !tables::is_folded(table),
                "the table {name:?} would be left behind"
            );
            // A marker that is made anew leaves its entries in the file, as sections.
            flat.insert_section(name, table.value(&Limits::default())?.into());
        }
        fs::write(&file, flat.to_bytes()?)?;
        let (mut notes, mut known) = (Vec::new(), 0);
        let tested = self
            .0
            .test(&Task::Migrate(self.0.root_hashes(), file.clone()))?;
        for root in tested.into_iter().filter(|it| it.schema.is_some()) {
            match root.samples.checked {
                Some(count) => known += count,
                None if root.samples.failure.is_empty() => bail!(
                    "the steps of `{}` were not run; make savegame a direct dependency of {}",
                    root.name,
                    root.package
                ),
                None => bail!("{}: {}", path.display(), root.samples.failure.join("\n")),
            }
            for note in root.samples.notes {
                notes.extend((!notes.contains(&note)).then_some(note));
            }
        }
        ensure!(
            known > 0,
            "{} holds no root of these crates; choose the game's with `--package`, `--workspace` \
             or `--example`",
            path.display()
        );
        let migrated = Document::from_bytes(&fs::read(&file)?)?.value;
        Ok(adopt(document, &migrated).then_some(notes))
    }
}

/// Gives `document` the sections of `migrated`, and says whether any was another.
fn adopt(document: &mut Document, migrated: &Document) -> bool {
    let gone = document
        .sections()
        .filter(|it| migrated.section(it.0).is_none());
    let gone = Vec::from_iter(gone.map(|it| it.0.to_owned()));
    let is_new = |(name, new): &(&str, &Section)| {
        let bytes = |it: &Section| {
            it.payload(&Limits::default())
                .ok()
                .map(|it| it.into_owned())
        };
        (document.section(name))
            .is_none_or(|old| old.stamp() != new.stamp() || bytes(old) != bytes(new))
    };
    let new = Vec::from_iter(migrated.sections().filter(is_new));
    for name in &gone {
        document.remove(name);
    }
    for (name, section) in &new {
        document.insert_section(name, (*section).clone());
    }
    !gone.is_empty() || !new.is_empty()
}
