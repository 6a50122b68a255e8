//! Keeping the levels that are not loaded in a table.
//!
//! In memory they are sections like any others, whose payloads are read on demand. So nothing else
//! in the world knows of the table.

use super::World;
use super::format::{self, INDEX, Index};
use super::level::Level;
use super::state::State;
use super::types::Types;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Change, Contents, Usage, entries, fresh_writer};
use savegame_core::{Document, ErrorKind, LoadOptions, Report, Result, Section};
use savegame_table::seam::{is_foldable, make_foldable, unfold_table};
use std::collections::HashMap;

impl<G: 'static> World<G> {
    /// Makes its saves keep the levels that are not loaded in a table. A save then writes a level
    /// only after the game has been in it, and the level's records are read when it is entered.
    ///
    /// A world loads its saves of either form, with or without this call.
    pub fn keep_levels_in_table(&mut self) {
        self.keeps_levels_in_table = true;
    }

    /// Readies the stored levels for the table, and names their sections, if there is to be one.
    pub(super) fn sections_for_table(&mut self) -> Result<Option<Vec<String>>> {
        if !self.keeps_levels_in_table {
            return Ok(None);
        }
        let (levels, mut names) = (&mut self.state.levels, Vec::new());
        for (name, level) in levels.snapshot().iter() {
            if self.open.iter().any(|it| it.name == name) {
                continue;
            }
            names.push(format::roster_section(name));
            names.extend((level.batches.iter()).map(|it| format::batch_section(name, &it.name)));
            let roster = level.roster_section(&self.state.limits)?;
            if !is_foldable(&roster) || !level.batches.iter().all(|it| is_foldable(&it.section)) {
                let mut level = Level {
                    section: make_foldable(&roster).into(),
                    ..level.clone()
                };
                (level.batches.iter_mut()).for_each(|it| it.section = make_foldable(&it.section));
                levels.insert(name, level);
            }
        }
        Ok(Some(names))
    }
}

impl Types {
    /// Gives the document the sections of its table. It reads all that the load is going to need,
    /// and takes out each level in which that is damaged.
    pub fn unfold_levels(
        &self,
        document: &mut Document,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        let is_needed = |_: &str, section: &Section| {
            !(self.kinds.iter()).any(|it| section.is_current(it.target, Contents::Batch))
        };
        let damaged =
            HashMap::<_, _>::from_iter(unfold_table(document, format::TABLE, &is_needed)?);
        let mut report = Report::default();
        if damaged.is_empty() {
            return Ok(report);
        }
        let (mut index, mut edits) = (Index::read(document)?, Vec::new());
        index.levels.retain(|level, batches| {
            let mut names = vec![format::roster_section(level)];
            names.extend(batches.keys().map(|it| format::batch_section(level, it)));
            let Some(error) = names.iter().find_map(|it| damaged.get(it)) else {
                return true;
            };
            report.push(entries::entry_lost(
                names[0].clone(),
                error.without_hints().to_string(),
            ));
            edits.extend(names.into_iter().map(|name| (name, None)));
            false
        });
        edits.push((
            INDEX.to_owned(),
            Some(Section::encode(&index, &document.limits())?),
        ));
        if let Some((file, _)) = document.reading() {
            file.note_each(format::is_world_section, Usage::Lossy);
        }
        document.replace_migrated(edits, Change::Lossy, options);
        Ok(report)
    }
}

impl State {
    /// Forgets a level whose records in the table are damaged, so that the player can still enter it.
    pub fn drop_if_damaged(&mut self, name: &str) -> Result<Report> {
        let batches = self.levels.get(name).into_iter().flat_map(|it| &it.batches);
        let mut remote = batches.filter_map(|it| it.section.remote());
        let mut report = Report::default();
        match remote.try_for_each(|it| it.fetch().map(drop)) {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                let reason = error.without_hints().to_string();
                report.push(entries::entry_lost(format::roster_section(name), reason));
                self.levels.remove(name);
                self.loss = Some(fresh_writer((name, self.play_time)));
            }
            read => read?,
        }
        Ok(report)
    }
}
