//! What goes into a save or a load, and what comes out of a load.

use super::protection::Protection;
use super::{Compression, Header};
use crate::Report;
use crate::wire::{Limits, Loan, Policy};
use std::any::Any;
use std::sync::Arc;

/// How files are written, by [`to_bytes_with`](crate::to_bytes_with) or by a
/// [store](crate::Store::with_options).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SaveOptions {
    pub(crate) compression: Compression,
    pub(crate) limits: Limits,
    pub(crate) protection: Option<Protection>,
}

impl SaveOptions {
    /// LZ4, the default limits and no protection.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how new payloads are compressed. Sections read from a file stay as they are.
    pub fn compression(mut self, compression: Compression) -> Self {
        self.compression = compression;
        self
    }

    /// Refuses to save what a load under these limits would refuse.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Signs or encrypts the file.
    #[cfg(feature = "protection")]
    pub fn protection(mut self, protection: Protection) -> Self {
        self.protection = Some(protection);
        self
    }

    /// What it takes to read the files that these options write.
    pub(crate) fn access(&self) -> Access {
        LoadOptions::new().access(self)
    }
}

/// What the `_with` form of each load takes.
///
/// ```
/// # #[derive(savegame::SaveGame)] struct Game { score: u32 }
/// # let bytes = savegame::to_bytes(&Game { score: 1 })?;
/// struct Prices(Vec<u32>);
///
/// let prices = Prices(vec![5, 20]);
/// let options = savegame::LoadOptions::new().lend(&prices);
/// let loaded = savegame::from_bytes_with::<Game>(&bytes, &options)?;
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LoadOptions<'a> {
    data: Vec<Loan<'a>>,
    lossy: bool,
    limits: Option<Limits>,
    protection: Option<Protection>,
    pub(crate) read_only: bool,
}

impl<'a> LoadOptions<'a> {
    /// The options of a plain load.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lends a value to the migrations, which [ask for it](crate::MigrationContext::data) by type.
    /// Call it once for each type.
    pub fn lend<T: Any + Sync>(mut self, data: &'a T) -> Self {
        self.data.push(Loan(data));
        self
    }

    /// Loads a save that matching by name would refuse, and reports what was lost.
    pub fn lossy(mut self) -> Self {
        self.lossy = true;
        self
    }

    /// Sets the limits, in place of the store's or the default ones.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = Some(limits);
        self
    }

    /// Sets the keys and what to accept, in place of the store's.
    #[cfg(feature = "protection")]
    pub fn protection(mut self, protection: Protection) -> Self {
        self.protection = Some(protection);
        self
    }

    /// Keeps a store from writing a migrated save back.
    pub fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    pub(crate) fn with_all_data(mut self, data: impl Iterator<Item = Loan<'a>>) -> Self {
        self.data.extend(data);
        self
    }

    pub(crate) fn policy(&self, usual_limits: &Limits) -> Policy<'_> {
        Policy {
            limits: self.limits.unwrap_or(*usual_limits),
            lossy: self.lossy,
            data: &self.data,
        }
    }

    pub(crate) fn access(&self, usual: &SaveOptions) -> Access {
        let protection = self.protection.as_ref().or(usual.protection.as_ref());
        Access {
            limits: self.limits.unwrap_or(usual.limits),
            protection: protection.cloned(),
            lossy: self.lossy,
        }
    }
}

/// The part of the options that opening a file needs.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub(crate) limits: Limits,
    pub(crate) protection: Option<Protection>,
    /// Whether a save may lack some of its packs.
    pub(crate) lossy: bool,
}

/// A loaded value, and what it took to load it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The value.
    pub value: T,
    /// What was migrated, defaulted, dropped, recovered or left unread.
    pub report: Report,
    pub(crate) header: Option<Arc<Header>>,
}

impl<T> Loaded<Box<T>> {
    pub(crate) fn unboxed(self) -> Loaded<T> {
        Loaded {
            value: *self.value,
            report: self.report,
            header: self.header,
        }
    }
}

impl<T> Loaded<T> {
    /// The header of the file that the value came from, as it was read.
    ///
    /// A value from a lone [`Section`](crate::Section), or from a document that was never a file,
    /// has none.
    pub fn header(&self) -> Option<&Header> {
        self.header.as_deref()
    }
}
