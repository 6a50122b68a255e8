//! Brings a world's sections to today's types: a save's at a load, and carried ones later.

use super::batch::Batch;
use super::format::{self, Index};
use super::level::Level;
use super::levels::Levels;
use super::state::{State, read_batches};
use super::types::Types;
use super::{HashMap, World};
use savegame_core::seam;
use savegame_core::seam::Change;
use savegame_core::seam::Contents;
use savegame_core::seam::MigrationPlan;
use savegame_core::seam::Target;
use savegame_core::seam::TrialLoad;
use savegame_core::seam::methods::*;
use savegame_core::{Document, Limits, LoadOptions, Report, Result};

/// The sections of a document that are behind their types, by name.
type Outdated = HashMap<String, (&'static Target, Contents, TrialLoad)>;

impl<G: 'static> World<G> {
    /// A function that decompresses and migrates a document's world on another thread, as the
    /// manager's `Load::world` does. It knows the types that are registered now.
    ///
    /// [`Store::write_back`](savegame_core::Store::write_back) then stores what was migrated.
    pub fn upgrader(
        &self,
    ) -> impl Fn(&mut Document, &LoadOptions<'_>) -> Result<Report> + Send + Sync + use<G> {
        let types = self.registry.types.clone();
        move |document, options| {
            let upgraded = types.upgrade(document, options);
            upgraded.inspect_err(|_| super::restore::note_failure(document))
        }
    }

    /// Migrates, in every level, the carried records of the classes and components that were
    /// registered after the load. Call it once they are, to lend game data to their steps.
    ///
    /// Without it they migrate with no options, when their level is next entered or captured.
    ///
    /// ```
    /// # use savegame::world::{Actor, World};
    /// # use savegame::{LoadOptions, SaveGame};
    /// # #[derive(SaveGame)] struct Dragon { health: u32 }
    /// # struct Game { dragons: Vec<Actor<Dragon>> }
    /// # let (mut world, difficulty) = (World::new(), 3_u8);
    /// world.class(|game: &mut Game| &mut game.dragons)?; // a mod that arrives late
    /// let report = world.migrate_carried(&LoadOptions::new().lend(&difficulty))?;
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a record cannot be migrated, or the world is half restored. No record is lost then.
    pub fn migrate_carried(&mut self, options: &LoadOptions<'_>) -> Result<Report> {
        self.condition.check_whole()?;
        let mut report = self.cross_carried(&self.registry.types.clone(), options)?;
        let (limits, mut open) = (&self.state.limits, self.open.clone());
        let copies = self
            .state
            .levels
            .iter()
            .map(|(name, it)| (name, it.clone()));
        let mut copies: Vec<_> = copies.collect();
        let stored = copies.iter_mut().map(|(name, it)| (*name, &mut it.batches));
        let held = open.iter_mut().map(|it| (&*it.name, &mut it.held));
        let types = &self.registry.types;
        report.append(types.migrate_batches(stored.chain(held), options, limits)?);
        let mut levels = Levels::default();
        copies
            .into_iter()
            .for_each(|(name, it)| levels.insert(name, it));
        types.rename_all(&mut levels, limits)?;
        (self.state.levels, self.open) = (levels, open);
        // A restore that is under way has its own copy of the levels, and would put that back.
        self.epoch += 1;
        Ok(report)
    }
}

impl Types {
    /// Reads a document's world in today's types. Every level is migrated, so none falls behind.
    pub fn read(&self, document: &Document, options: &LoadOptions<'_>) -> Result<(State, Report)> {
        let limits = options.policy(&document.limits()).limits;
        // The copy shares the sections' bytes, and they still tell their file of a loss.
        let mut copy = document.clone();
        let mut report = self.unfold_levels(&mut copy, options)?;
        report.append(self.cross_document(&mut copy, options)?.unwrap_or_default());
        report.append(self.sift(&mut copy, options)?);
        let index = Index::read(&copy)?;
        let outdated = self.outdated(&copy, &index, false)?;
        report.append(migrate(&mut copy, &outdated, options)?);
        let mut state = State::read(&copy, &index, limits)?;
        self.rename_all(&mut state.levels, &limits)?;
        self.former_ids.rename(&mut state.data);
        state.crossed_for = self.count();
        Ok((state, report))
    }

    /// Migrates a document's world in place, and decompresses the levels that were loaded.
    fn upgrade(&self, document: &mut Document, options: &LoadOptions<'_>) -> Result<Report> {
        let mut report = self.unfold_levels(document, options)?;
        let crossed = self.cross_document(document, options)?;
        let has_crossed = crossed.is_some();
        report.append(crossed.unwrap_or_default());
        report.append(self.sift(document, options)?);
        let (index, limits) = (
            Index::read(document)?,
            options.policy(&document.limits()).limits,
        );
        // A world that lacks a section fails here, where the caller can still try another save.
        State::read(document, &index, limits)?;
        let outdated = self.outdated(document, &index, has_crossed)?;
        report.append(migrate(document, &outdated, options)?);
        if document.due_for_write_back().is_some() {
            self.prepare_write_back(document, &outdated, options, &limits);
        }
        let loaded = index.map.iter().chain(&index.streamed).map(String::as_str);
        for level in loaded.chain([format::PERSISTENT]) {
            for name in index.levels.get(level).into_iter().flat_map(|it| it.keys()) {
                document.unpack(&format::batch_section(level, name), &limits)?;
            }
        }
        Ok(report)
    }

    /// After steps across roots, any section may be one that they have migrated.
    fn outdated(&self, document: &Document, index: &Index, has_crossed: bool) -> Result<Outdated> {
        let mut outdated = Outdated::default();
        for (name, roles) in &index.levels {
            for batch in &read_batches(document, name, roles)? {
                if let Some(info) = self.info_of(name, batch)?
                    && (has_crossed || !batch.section.is_current(info.target, Contents::Batch))
                {
                    let wanted = (info.target, Contents::Batch, info.try_batch);
                    outdated.insert(format::batch_section(name, &batch.name), wanted);
                }
            }
        }
        for &(ref id, (target, try_data)) in &self.contributors {
            let id = self.former_ids.saved_as(id, &index.contributors);
            if index.contributors.get(id) == Some(&true)
                && let Some(section) = document.section(&format::data_section(id))
                && (has_crossed || !section.is_current(target, Contents::One))
            {
                outdated.insert(format::data_section(id), (target, Contents::One, try_data));
            }
        }
        Ok(outdated)
    }

    /// Forbids the write-back if a migrated record would not load, so that a build with a repaired
    /// step still finds the old one. The restore reports that record.
    fn prepare_write_back(
        &self,
        document: &mut Document,
        migrated: &Outdated,
        options: &LoadOptions<'_>,
        limits: &Limits,
    ) {
        let loads = migrated.iter().try_for_each(|(name, (.., try_load))| {
            seam::guard(|| try_load(&document.require(name)?.payload(limits)?, limits))
        });
        match loads {
            Ok(()) => self.redeclare_schemas(document, options),
            Err(_) => document.forbid_write_back(),
        }
    }

    /// The empty batches that declare the schemas move on too, also those of a removed type.
    /// Otherwise the store would take the next save for a change of version, and keep one more file.
    fn redeclare_schemas(&self, document: &mut Document, options: &LoadOptions<'_>) {
        let declared = document.sections();
        let declared = declared.filter(|it| format::is_schema_section(it.0));
        let edits = declared.filter_map(|(name, section)| {
            let (stamp, mut kinds) = (section.stamp()?, self.kinds.iter());
            let schema = stamp.schema()?;
            let own = kinds.clone().find(|it| it.target.admit(stamp).is_ok());
            let info = own.or_else(|| {
                kinds.find(|it| {
                    it.target.reads_schema(schema) && stamp.version() < it.target.stamp().version()
                })
            })?;
            Some((name.to_owned(), Some(Batch::of(info, vec![0]).section)))
        });
        let edits = edits.collect();
        document.replace_migrated(edits, Change::Final, options);
    }

    /// Migrates the batches of these levels whose types were registered after the load.
    pub fn migrate_batches<'a>(
        &self,
        levels: impl IntoIterator<Item = (&'a str, &'a mut Vec<Batch>)>,
        options: &LoadOptions<'_>,
        limits: &Limits,
    ) -> Result<Report> {
        let mut plan = MigrationPlan::default();
        for (level, batches) in levels {
            for batch in batches {
                if let Some(info) = self.info_of(level, batch)? {
                    let name = format::batch_section(level, &batch.name);
                    plan.add(
                        &name,
                        &mut batch.section,
                        info.target,
                        Contents::Batch,
                        info.try_batch,
                    )?;
                }
            }
        }
        Ok(plan.apply(&options.policy(limits))?.0)
    }

    fn rename_all(&self, levels: &mut Levels, limits: &Limits) -> Result<()> {
        for (name, level) in levels.snapshot().iter() {
            if !level.batches.iter().all(|it| self.is_settled(it)) {
                levels.edit(name, |level| self.rename(name, level, limits))?;
            }
        }
        Ok(())
    }

    /// Gives a level's migrated batches the names that their types have today.
    pub fn rename(&self, name: &str, level: &mut Level, limits: &Limits) -> Result<()> {
        let (mut renamed, mut others) = (Vec::new(), Vec::new());
        let mut components = level.components.clone();
        for batch in &level.batches {
            let Some(info) = self
                .info_of(name, batch)?
                .filter(|it| it.name != batch.name)
            else {
                others.push(batch);
                continue;
            };
            // A build without the type knows a listed component only by its batch's name.
            let listed = components.iter_mut().filter(|it| **it == batch.name);
            listed.for_each(|name| name.clone_from(&info.name));
            renamed.push(batch.named(&info.name));
        }
        if renamed.is_empty() {
            return Ok(());
        }
        // Two batches are of one type if an earlier build carried one and wrote the other. That
        // build played last, so its records come first.
        let mut batches = Vec::new();
        for batch in renamed.into_iter().chain(others.into_iter().cloned()) {
            batch.add_to(&mut batches, limits)?;
        }
        components.sort_unstable();
        components.dedup();
        (level.components, level.batches) = (components, batches);
        Ok(())
    }
}

fn migrate(
    document: &mut Document,
    sections: &Outdated,
    options: &LoadOptions<'_>,
) -> Result<Report> {
    document.migrate(options, |name| sections.get(name).copied())
}
