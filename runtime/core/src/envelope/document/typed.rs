//! A document's sections as the game's own types.

use super::crossing::Arrival;
use super::{Document, WriteBack};
use crate::envelope::plan::MigrationPlan;
use crate::envelope::prepared::Prepared;
use crate::envelope::{LoadOptions, Loaded, SaveOptions, Section};
use crate::wire::migrate::{Change, Contents};
use crate::wire::trial::TrialLoad;
use crate::wire::{self, Limits, Policy, Target};
use crate::{Error, ErrorKind, FromSave, Report, Result, SaveGame};

impl Document {
    /// A document with `value` as its [main](Self::MAIN) section, as a plain save has it.
    ///
    /// # Errors
    ///
    /// As [`insert`](Self::insert).
    pub fn of<T: SaveGame>(value: &T) -> Result<Self> {
        Self::of_within(value, Limits::default())
    }

    pub(crate) fn of_within<T: SaveGame>(value: &T, limits: Limits) -> Result<Self> {
        let mut document = Self::new().with_limits(limits);
        document.insert(Self::MAIN, value)?;
        Ok(document)
    }

    /// [`of`](Self::of) and [`compress`](Self::compress) at once, which is faster and takes less
    /// memory.
    pub(crate) fn compressed<T: SaveGame>(value: &T, options: &SaveOptions) -> Result<Self> {
        let mut document = Self::new().with_limits(options.limits);
        document.insert_section(Self::MAIN, Section::compressed(value, options)?);
        Ok(document)
    }

    /// Encodes `value` as the section `name`, in place of any that has the name.
    ///
    /// This is the only part of a save that needs the value. The rest can run on another thread.
    /// That includes the check that the value loads again, which comes when the document is written.
    ///
    /// # Errors
    ///
    /// If the value is over a limit or cannot be saved, or its type differs from its schema.
    pub fn insert<T: SaveGame>(&mut self, name: &str, value: &T) -> Result<()> {
        let section = Section::encode(value, &self.limits).map_err(within(name))?;
        self.hand_over(name, Target::of::<T>()?);
        self.insert_section(name, section);
        Ok(())
    }

    /// Decodes a section, after migrating it if need be. The document stays as it is.
    ///
    /// # Errors
    ///
    /// [`Missing`](ErrorKind::Missing) if there is no such section, or why it cannot be a `T`.
    pub fn get<T: FromSave>(&self, name: &str) -> Result<Loaded<T>> {
        self.get_with(name, &LoadOptions::new())
    }

    /// [`get`](Self::get) with options.
    ///
    /// # Errors
    ///
    /// As [`get`](Self::get).
    pub fn get_with<T: FromSave>(
        &self,
        name: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<T>> {
        let policy = options.policy(&self.limits);
        let (mut prepared, _) = self.prepare(name, Target::of::<T>()?, &policy)?;
        let value = prepared.decode(&policy, wire::decode_boxed);
        let loaded = Loaded {
            value: self.loaded(name, value).map_err(within(name))?,
            report: prepared.report,
            header: self.origin.clone(),
        };
        Ok(loaded.unboxed())
    }

    /// Restores `value` in place from a section: all of its saved fields, or none on an error.
    ///
    /// # Errors
    ///
    /// As [`get`](Self::get).
    pub fn restore<T: SaveGame>(&self, name: &str, value: &mut T) -> Result<Report> {
        self.restore_with(name, value, &LoadOptions::new())
    }

    /// [`restore`](Self::restore) with options.
    ///
    /// # Errors
    ///
    /// As [`restore`](Self::restore).
    pub fn restore_with<T: SaveGame>(
        &self,
        name: &str,
        value: &mut T,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        let policy = options.policy(&self.limits);
        let (mut prepared, _) = self.prepare(name, Target::of::<T>()?, &policy)?;
        let staged = prepared.decode(&policy, wire::stage::<T>);
        self.loaded(name, staged).map_err(within(name))?(value);
        Ok(prepared.report)
    }

    /// Decompresses and migrates a section in the document, and checks that it loads as a `T`.
    ///
    /// After that, [`get`](Self::get) and [`restore`](Self::restore) only decode. Use it to do the
    /// slow part of a load on another thread, to check several sections before restoring any, and
    /// ahead of [`Store::write_back`](crate::Store::write_back).
    ///
    /// # Errors
    ///
    /// As [`get`](Self::get). The section then stays as it was.
    pub fn upgrade<T: SaveGame>(
        &mut self,
        name: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        let check = |plain: &[u8], limits: &Limits| wire::stage::<T>(plain, limits).map(drop);
        let loaded = self.upgrade_by(name, Target::of::<T>()?, options, check)?;
        Ok(loaded.report)
    }

    /// [`upgrade_by`](Self::upgrade_by) for a `decode` that gives the value to the game.
    pub(crate) fn load_by<R>(
        &mut self,
        name: &str,
        target: &'static Target,
        options: &LoadOptions<'_>,
        decode: impl FnOnce(&[u8], &Limits) -> Result<R>,
    ) -> Result<Loaded<R>> {
        let loaded = self.upgrade_by(name, target, options, decode);
        self.loaded(name, loaded)
    }

    /// Migrates, as one plan, the sections for which `wanted` gives a type. They keep their names.
    pub(crate) fn migrate(
        &mut self,
        options: &LoadOptions<'_>,
        wanted: impl Fn(&str) -> Option<(&'static Target, Contents, TrialLoad)>,
    ) -> Result<Report> {
        let mut plan = MigrationPlan::default();
        for (name, section) in &mut self.sections {
            if let Some((target, contents, load)) = wanted(name) {
                plan.add(name, section, target, contents, load)?;
            }
        }
        let (report, change) = plan.apply(&options.policy(&self.limits))?;
        self.note_change(change, options);
        Ok(report)
    }

    /// Brings a section to `target`, and keeps the result if `decode` can use it.
    fn upgrade_by<R>(
        &mut self,
        name: &str,
        target: &'static Target,
        options: &LoadOptions<'_>,
        decode: impl FnOnce(&[u8], &Limits) -> Result<R>,
    ) -> Result<Loaded<R>> {
        let policy = options.policy(&self.limits);
        let (mut prepared, arrival) = self.prepare(name, target, &policy)?;
        let value = prepared.decode(&policy, decode).map_err(within(name))?;
        // The section stays as it is while a world in the document still has to take part with it.
        if let Some((edits, change)) = arrival.map_or(Some((Vec::new(), Change::None)), |it| {
            Some((it.edits?, it.change))
        }) {
            self.replace_migrated(edits, change.max(prepared.change), options);
            self.sections.insert(name.to_owned(), prepared.section);
        }
        Ok(Loaded {
            value,
            report: prepared.report,
            header: self.origin.clone(),
        })
    }

    fn prepare(
        &self,
        name: &str,
        target: &'static Target,
        policy: &Policy<'_>,
    ) -> Result<(Prepared, Option<Arrival>)> {
        let mut arrival = self.cross(name, target, policy)?;
        let section = match &arrival {
            Some(arrival) => &arrival.section,
            None => self.require(name)?,
        };
        let mut prepared = section.prepare(target, policy).map_err(within(name))?;
        if let Some(arrival) = &mut arrival {
            arrival.report.append(prepared.report);
            prepared.report = std::mem::take(&mut arrival.report);
        }
        Ok((prepared, arrival))
    }

    /// Tells the section's file how a load of it went. One that a step has made is in no file.
    fn loaded<T>(&self, name: &str, load: Result<T>) -> Result<T> {
        match self.section(name) {
            Some(section) => section.loaded(load),
            None => load,
        }
    }

    pub(super) fn note_change(&mut self, change: Change, options: &LoadOptions<'_>) {
        self.write_back = match (self.write_back, change) {
            (state, Change::None) => state,
            (WriteBack::Needless | WriteBack::Due, Change::Final) if !options.read_only => {
                WriteBack::Due
            }
            _ => WriteBack::Never,
        };
        self.edited |= change > Change::Final;
    }

    pub(crate) fn require(&self, name: &str) -> Result<&Section> {
        let missing = || Error::new(ErrorKind::Missing, "the save has no such section");
        self.section(name).ok_or_else(|| missing().in_section(name))
    }

    /// A value that was loaded from the document.
    pub(crate) fn loaded_with<T>(&self, value: T, report: Report) -> Loaded<T> {
        let header = self.origin.clone();
        Loaded {
            value,
            report,
            header,
        }
    }
}

/// Names the section in an error, unless it is the one that a plain save has.
pub(in crate::envelope) fn within(name: &str) -> impl Fn(Error) -> Error {
    move |error| match name {
        Document::MAIN => error,
        _ => error.in_section(name),
    }
}
