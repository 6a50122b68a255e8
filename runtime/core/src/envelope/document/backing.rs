//! What stands behind a table's section: its packs, or changes that are yet to be written.

use super::Document;
use crate::backend::BackendFuture;
use crate::envelope::{SaveOptions, Section};
use crate::pack::{Pack, PackFolder, PackSet};
use crate::{Error, ErrorKind, Result};
use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// Where the entries of a table's section are.
#[doc(hidden)]
#[derive(Clone)]
pub enum Backing {
    Stored(Arc<PackSet>),
    Unwritten(Arc<dyn Unwritten>),
}

/// A table that has yet to write its changes to packs.
#[doc(hidden)]
pub trait Unwritten: Any + Send + Sync + RefUnwindSafe {
    /// Writes them, and calls `Document::settle_table` for `name`.
    fn write<'a>(
        &'a self,
        name: &'a str,
        document: &'a mut Document,
        to: &'a Destination<'a>,
    ) -> BackendFuture<'a, ()>;

    /// The bytes that only this capture of the table holds on to.
    fn memory(&self) -> usize {
        0
    }
}

/// Where a save's packs go.
#[doc(hidden)]
pub struct Destination<'a> {
    pub folder: &'a PackFolder,
    pub options: &'a SaveOptions,
    /// Whether the folder lasts only for one `to_bytes`, so that no table should move there.
    pub is_scratch: bool,
}

impl Destination<'_> {
    pub fn hold(&self, packs: Vec<Pack>) -> Arc<PackSet> {
        PackSet::new(packs, Some(self.folder), self.options.protection.clone())
    }

    pub fn compression(&self) -> crate::Compression {
        self.options.compression
    }

    pub fn limits(&self) -> crate::Limits {
        self.options.limits
    }
}

impl Section {
    pub(crate) fn backed_by(mut self, backing: Backing) -> Self {
        self.backing = Some(backing);
        self
    }

    pub(crate) fn backing(&self) -> Option<&Backing> {
        self.backing.as_ref()
    }

    /// The packs that a header has to list for it, if it is a table's.
    pub(in crate::envelope) fn packs_to_name(&self) -> Result<Option<Vec<Pack>>> {
        match &self.backing {
            None => Ok(None),
            Some(Backing::Stored(set)) => Ok(Some(set.packs.clone())),
            Some(Backing::Unwritten(_)) => {
                let message = "another of the save's tables is away from its packs";
                Err(Error::new(ErrorKind::Unsavable, message).with_hint("save it through a store"))
            }
        }
    }

    pub(super) fn pack_set(&self) -> Option<&Arc<PackSet>> {
        match &self.backing {
            Some(Backing::Stored(set)) => Some(set),
            _ => None,
        }
    }
}
