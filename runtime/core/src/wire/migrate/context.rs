//! What a migration step can reach: `cx`.

use super::crossing::Offers;
use super::{Migrate, Policy};
use crate::error::Cause;
use crate::path::Segment;
use crate::report::ReportEntry;
use crate::wire::{Limits, Writer};
use crate::{Error, ErrorKind, Result, SaveGame};
use std::any::{Any, type_name};
use std::cell::{Cell, RefCell};
use std::fmt;
use std::iter::successors;
use std::ops::Deref;

const LEND_IT: &str = "lend one with `LoadOptions::lend`";

/// The `cx` of a schema's `expr`: game data that the caller lent, and notes for the report.
///
/// An `expr` can hand it to a function of the game that takes `&MigrationContext`. Only the `expr`
/// itself can call `cx.migrate(&old.bag)?`, which gives a value of the previous version in the new
/// one.
#[derive(Debug)]
pub struct MigrationContext<'a> {
    data: &'a [Loan<'a>],
    /// Each with the version whose step made it.
    entries: RefCell<Vec<(u32, ReportEntry)>>,
    /// The version whose step is running.
    version: Cell<u32>,
    /// Set while the error of a discarded variant is on its way to the holder's collection.
    discard: Cell<Option<Discard>>,
    /// The fields that move into the root that is being migrated.
    pub(super) offers: RefCell<Offers>,
}

/// One value of game data. It is `Sync` so that a load in progress can move between threads.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Loan<'a>(pub &'a (dyn Any + Sync));

impl<'a> Loan<'a> {
    pub fn get<T: Any>(self) -> Option<&'a T> {
        (self.0 as &dyn Any).downcast_ref()
    }
}

impl fmt::Debug for Loan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0 as &dyn Any).fmt(f)
    }
}

#[derive(Clone, Copy, Debug)]
struct Discard {
    variant: &'static str,
    holder: &'static str,
}

impl<'a> MigrationContext<'a> {
    /// The value of type `T` that was [lent](crate::LoadOptions::lend).
    ///
    /// # Errors
    ///
    /// If the caller lent none.
    pub fn data<T: Any>(&self) -> Result<&'a T> {
        let found = self.data.iter().rev().find_map(|loan| loan.get());
        found.ok_or_else(|| {
            let name = type_name::<T>();
            let message = format!("the step needs a `{name}`");
            Error::new(ErrorKind::Migration, message).with_hint(LEND_IT)
        })
    }

    /// Adds a line to the load's report.
    pub fn note(&self, text: impl Into<String>) {
        let (path, text) = (String::new(), text.into());
        self.push(ReportEntry::Note { path, text });
    }

    pub(super) fn new(policy: &Policy<'a>) -> Self {
        Self {
            data: policy.data,
            entries: RefCell::default(),
            version: Cell::new(0),
            discard: Cell::new(None),
            offers: RefCell::default(),
        }
    }

    fn push(&self, entry: ReportEntry) {
        self.entries.borrow_mut().push((self.version.get(), entry));
    }

    /// The entry of each of `versions`, followed by those that its step made.
    pub(super) fn into_entries(
        self,
        versions: impl Iterator<Item = (u32, ReportEntry)>,
    ) -> impl Iterator<Item = ReportEntry> {
        let mut entries: Vec<_> = versions.chain(self.entries.into_inner()).collect();
        entries.sort_by_key(|(version, _)| *version);
        entries.into_iter().map(|(_, entry)| entry)
    }

    /// Adds `segment` to the paths of the error and the entries that `work` makes.
    #[inline]
    pub(super) fn within<T>(
        &self,
        segment: Segment<'_>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let before = self.entries.borrow().len();
        let result = work();
        if self.entries.borrow().len() > before {
            self.prepend(segment, before);
        }
        result.map_err(|error| error.at(segment))
    }

    #[cold]
    fn prepend(&self, segment: Segment<'_>, first: usize) {
        for (_, entry) in &mut self.entries.borrow_mut()[first..] {
            if let ReportEntry::Note { path, .. } | ReportEntry::Discarded { path, .. } = entry {
                segment.prepend_to(path);
            }
        }
    }

    /// Ends a discard here if it is meant for one of `holders`, and passes on any other error.
    #[cold]
    pub(super) fn catch_discard(&self, error: Error, holders: &[&str]) -> Result<()> {
        let discard = self.discard.get().filter(|d| holders.contains(&d.holder));
        let variant = discard.ok_or(error)?.variant.to_owned();
        self.discard.set(None);
        let path = String::new();
        self.push(ReportEntry::Discarded { path, variant });
        Ok(())
    }
}

/// A [`MigrationContext`] in the step to `VERSION`.
#[derive(Debug)]
pub struct Step<'a, const VERSION: u32>(&'a MigrationContext<'a>);

impl<'a, const VERSION: u32> Deref for Step<'a, VERSION> {
    type Target = MigrationContext<'a>;

    fn deref(&self) -> &MigrationContext<'a> {
        self.0
    }
}

impl<'a, const VERSION: u32> Step<'a, VERSION> {
    pub(super) fn new(context: &'a MigrationContext<'a>) -> Self {
        context.version.set(VERSION);
        Self(context)
    }

    /// Migrates a copy of a value of the previous version.
    pub fn migrate<T: Migrate<VERSION> + Clone>(&self, old: &T) -> Result<T::New> {
        // The `expr` may handle this error, so no collection further out may take it for its own.
        T::migrate(old.clone(), self).inspect_err(|_| self.discard.set(None))
    }

    /// Migrates the types inside a field.
    #[inline]
    pub fn field<T: Migrate<VERSION>>(&self, name: &str, old: T) -> Result<T::New> {
        self.within(Segment::Field(name), || T::migrate(old, self))
    }

    /// Runs the `expr` of a change to `field`.
    #[inline]
    pub fn run<T>(
        &self,
        change: &str,
        field: &str,
        expr: impl FnOnce() -> Result<T, Cause>,
    ) -> Result<T> {
        self.within(Segment::Field(field), || self.fixup(change, expr))
    }

    /// Runs the `expr` of a change to a whole value.
    #[inline]
    pub fn fixup<T>(&self, change: &str, expr: impl FnOnce() -> Result<T, Cause>) -> Result<T> {
        super::overflow::run(expr).map_err(|cause| failed(VERSION, change, cause))
    }

    /// Refuses a value in which `change` made two keys equal. `field` is empty for a whole value.
    pub fn check_keys<T: SaveGame>(&self, change: &str, field: &str, value: &T) -> Result<()> {
        let check = || Ok(value.encode(&mut Writer::new(&Limits::NONE))?);
        match field {
            "" => self.fixup(change, check),
            field => self.run(change, field, check),
        }
    }

    /// The error that drops the nearest `holder` from its collection.
    #[cold]
    pub fn discard(&self, variant: &'static str, holder: &'static str) -> Error {
        self.discard.set(Some(Discard { variant, holder }));
        let cause = format!("this `{holder}` is in no collection that it could be dropped from");
        failed(VERSION, &format!("remove {variant}"), cause.into())
    }
}

#[cold]
pub(super) fn failed(version: u32, change: &str, cause: Cause) -> Error {
    let message = format!("the step to version {version} failed at `{change}`");
    Error::new(ErrorKind::Migration, message).with_source(cause)
}

impl Error {
    /// Whether a step failed only because game data was not lent. The text is searched, since the
    /// game's own error type may have wrapped ours.
    pub(crate) fn lacks_lent_data(&self) -> bool {
        let mut causes = successors(Some(self as &dyn std::error::Error), |it| it.source());
        causes.any(|cause| cause.to_string().contains(LEND_IT))
    }
}
