//! The migration of several sections together: all of them, or none.

use super::Section;
use super::document::within;
use crate::wire::migrate::{Change, Contents, Migration};
use crate::wire::trial::TrialLoad;
use crate::wire::{Policy, Target};
use crate::{Report, Result};

/// The sections that one load migrates. It is made from their stamps, so a refusal of any of them
/// comes before the first step runs.
#[doc(hidden)]
#[derive(Default)]
pub struct MigrationPlan<'a>(Vec<(String, &'a mut Section, Migration<'static>, TrialLoad)>);

impl<'a> MigrationPlan<'a> {
    /// Adds a section, unless it is current. `name` is for errors. `load` finds its serde values.
    pub fn add(
        &mut self,
        name: &str,
        section: &'a mut Section,
        target: &'static Target,
        contents: Contents,
        load: TrialLoad,
    ) -> Result<()> {
        if !section.is_current(target, contents) {
            let migration = section.plan(target, contents).map_err(within(name))?;
            self.0.push((name.to_owned(), section, migration, load));
        }
        Ok(())
    }

    /// Replaces each section with its migrated form. After an error they are all unchanged.
    pub fn apply(self, policy: &Policy<'_>) -> Result<(Report, Change)> {
        let converted = self.0.into_iter().map(|(name, section, migration, load)| {
            let mut prepared = section.convert(migration, policy).map_err(within(&name))?;
            (prepared.match_serde_values(policy, load)).map_err(within(&name))?;
            Ok((section, prepared))
        });
        let (mut report, mut change) = (Report::default(), Change::None);
        for (section, prepared) in converted.collect::<Result<Vec<_>>>()? {
            *section = prepared.section;
            report.append(prepared.report);
            change = change.max(prepared.change);
        }
        Ok((report, change))
    }
}
