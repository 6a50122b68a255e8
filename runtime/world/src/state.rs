//! All of a world that is not live, to and from a document.

use super::aside::Aside;
use super::batch::Batch;
use super::format::{self, DueReset, FIRST_FORMAT, FORMAT, INDEX, Index, Role, Roster};
use super::level::Level;
use super::levels::Levels;
use super::order::Order;
use savegame_core::seam::Line;
use savegame_core::seam::methods::*;
use savegame_core::{
    Document, Error, ErrorKind, FromSave, Hint, Limits, LoadOptions, Loaded, Result, Section,
};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub levels: Levels,
    /// The streamed levels that were loaded in the save, and that the game may yet stream in to
    /// complete its load. They count as loaded until any level is left.
    pub resuming: BTreeSet<String>,
    pub order: Order,
    pub aside: Vec<Aside>,
    /// By contributor. `None` is for one that had nothing to save.
    pub data: BTreeMap<String, Option<Section>>,
    pub resets: Vec<DueReset>,
    pub play_time: Duration,
    pub limits: Limits,
    /// How many types were registered when the steps across roots last ran.
    pub crossed_for: usize,
    /// Differs from one lost level to the next, so that the store keeps the saves from before it.
    pub loss: Option<u64>,
    /// What the world's saves continue, once it has been restored or has started a new game.
    pub line: Option<Line>,
}

impl Index {
    pub fn read(document: &Document) -> Result<Self> {
        let index = decode::<Self>(document.require(INDEX)?, INDEX, document.limits())?;
        if index.value.format > FORMAT || !index.report.is_clean() {
            let message = "the world is from a later release of savegame";
            return Err(Error::new(ErrorKind::TooNew, message)
                .with_hint(Hint::Update)
                .in_section(INDEX));
        }
        Ok(index.value)
    }
}

/// Decodes one of the world's own sections. That is no load of it: the restore reports those.
fn decode<T: FromSave>(section: &Section, name: &str, limits: Limits) -> Result<Loaded<T>> {
    let loaded = (section.detached()).get_with(&LoadOptions::new().limits(limits));
    loaded.map_err(|error| error.in_section(name))
}

/// A section that the index names.
fn part(document: &Document, name: &str) -> Result<Section> {
    let missing = || Error::damaged("the world names this section, and the save lacks it");
    let section = document.section(name).map(Section::detached);
    section.ok_or_else(|| missing().in_section(name))
}

/// The batches that the index names for a level.
pub(super) fn read_batches(
    document: &Document,
    level: &str,
    roles: &BTreeMap<String, Role>,
) -> Result<Vec<Batch>> {
    let batch = |(name, &role): (&String, _)| {
        Ok(Batch {
            name: name.clone(),
            role,
            section: part(document, &format::batch_section(level, name))?,
        })
    };
    roles.iter().map(batch).collect()
}

impl State {
    pub fn read(document: &Document, index: &Index, limits: Limits) -> Result<Self> {
        let mut state = Self {
            resets: index.resets.clone(),
            play_time: index.play_time,
            limits,
            ..Self::default()
        };
        for (level, batches) in &index.levels {
            let batches = read_batches(document, level, batches)?;
            let name = format::roster_section(level);
            let section = part(document, &name)?;
            let roster = decode::<Roster>(&section, &name, limits)?.value;
            let stored = Level::read(roster, section, batches);
            state.order.make_room(&stored.ranks);
            state.levels.insert(level, stored);
        }
        for (id, has_data) in &index.contributors {
            let section = has_data.then(|| part(document, &format::data_section(id)));
            state.data.insert(id.clone(), section.transpose()?);
        }
        state.aside = Aside::read(&mut state.data, &limits)?;
        Ok(state)
    }

    /// A copy of what a save holds.
    pub fn snapshot(&self) -> Self {
        Self {
            levels: self.levels.snapshot(),
            resuming: BTreeSet::new(),
            order: Order::default(),
            aside: self.aside.clone(),
            data: self.data.clone(),
            resets: self.resets.clone(),
            line: self.line.clone(),
            ..*self
        }
    }

    /// Takes the place of any world that the document has. After an error it is unchanged.
    pub fn write(
        mut self,
        map: Option<String>,
        streamed: Vec<String>,
        document: &mut Document,
    ) -> Result<()> {
        let roles = |level: &Level| {
            level
                .batches
                .iter()
                .map(|batch| (batch.name.clone(), batch.role))
                .collect()
        };
        Aside::write(&self.aside, &mut self.data);
        let rosters = (self.levels.iter()).map(|(_, level)| level.roster_section(&self.limits));
        let rosters = rosters.collect::<Result<Vec<_>>>()?;
        let has_unvisited = self.levels.iter().any(|(_, level)| level.is_unvisited);
        let index = Index {
            format: if has_unvisited { FORMAT } else { FIRST_FORMAT },
            map,
            streamed,
            levels: (self.levels.iter())
                .map(|(name, level)| (name.to_owned(), roles(level)))
                .collect(),
            contributors: (self.data.iter())
                .map(|(id, data)| (id.clone(), data.is_some()))
                .collect(),
            resets: self.resets.clone(),
            play_time: self.play_time,
        };
        let index = Section::encode(&index, &self.limits)?;
        document.displace(format::is_world_section);
        if let Some(line) = &self.line {
            document.set_line(line);
        }
        self.loss.into_iter().for_each(|it| document.note_loss(it));
        document.insert_section(INDEX, index);
        for ((name, level), roster) in self.levels.iter().zip(rosters) {
            document.insert_section(&format::roster_section(name), roster);
            for batch in &level.batches {
                document.insert_section(
                    &format::batch_section(name, &batch.name),
                    batch.section.clone(),
                );
            }
        }
        for (id, section) in &self.data {
            if let Some(section) = section {
                document.insert_section(&format::data_section(id), section.clone());
            }
        }
        Ok(())
    }

    /// Does nothing if a level has the new name already.
    pub fn rename(&mut self, old: &str, new: &str) {
        if self.levels.get(new).is_some() {
            return;
        }
        if let Some(level) = self.levels.remove(old) {
            self.levels.insert(new, level);
        }
        for aside in self.aside.iter_mut().filter(|aside| aside.level == old) {
            new.clone_into(&mut aside.level);
        }
        for reset in self.resets.iter_mut().filter(|reset| reset.level == old) {
            new.clone_into(&mut reset.level);
        }
    }
}
