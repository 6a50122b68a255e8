//! How much of one file the game has taken in since it was read.
//!
//! A file is read in one call and applied in many, so each of its sections reports back here.

use super::{Document, Header};
use crate::Result;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[doc(hidden)]
#[derive(Debug)]
pub struct Uptake {
    pub(crate) header: Arc<Header>,
    /// One for each of the header's sections.
    usage: Mutex<Vec<Usage>>,
}

/// What the game has done with one section.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Untouched,
    Applied,
    Failed,
    /// A load left some of it out. This never changes, since the document may now hold the rest.
    Lossy,
}

/// What the game has done with a whole file.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applied {
    Nothing,
    Failed,
    Partly,
    Wholly,
}

/// The section of a file that a [`Section`](super::Section) in memory still holds.
#[derive(Clone, Debug)]
pub(super) struct Provenance {
    pub(super) uptake: Arc<Uptake>,
    pub(super) index: usize,
}

impl Uptake {
    pub(super) fn new(header: Arc<Header>) -> Arc<Self> {
        let usage = Mutex::new(vec![Usage::Untouched; header.sections().len()]);
        Arc::new(Self { header, usage })
    }

    /// Records a usage for each section whose name is chosen.
    pub fn note_each(&self, is_chosen: impl Fn(&str) -> bool, new: Usage) {
        for (usage, section) in self.usage().iter_mut().zip(self.header.sections()) {
            if is_chosen(section.name()) {
                usage.update(new);
            }
        }
    }

    /// Records that the sections which were not loaded so far are in the game's hands.
    pub fn note_rest_applied(&self) {
        let mut usage = self.usage();
        let untouched = usage.iter_mut().filter(|it| **it == Usage::Untouched);
        untouched.for_each(|usage| *usage = Usage::Applied);
    }

    /// A section that `next_save` carries unchanged counts as applied.
    pub fn applied(&self, next_save: Option<&Document>) -> Applied {
        let usage = self.usage();
        let is_carried = |index: usize| {
            let name = self.header.sections()[index].name();
            let provenance = next_save.and_then(|it| it.section(name)?.provenance.as_ref());
            provenance.is_some_and(|it| {
                it.index == index && it.uptake.header.fingerprint == self.header.fingerprint
            })
        };
        let is_safe =
            |(index, usage): (usize, &Usage)| *usage == Usage::Applied || is_carried(index);
        let is_lost =
            |(index, usage): (usize, &Usage)| *usage == Usage::Failed && !is_carried(index);
        if usage.iter().enumerate().any(is_lost) {
            Applied::Failed
        } else if usage.iter().enumerate().all(is_safe) {
            Applied::Wholly
        } else if usage.iter().all(|it| *it == Usage::Untouched) {
            Applied::Nothing
        } else {
            Applied::Partly
        }
    }

    fn usage(&self) -> MutexGuard<'_, Vec<Usage>> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Usage {
    fn update(&mut self, new: Self) {
        if *self != Self::Lossy {
            *self = new;
        }
    }

    pub fn after<T>(load: &Result<T>) -> Self {
        match load {
            Ok(_) => Self::Applied,
            Err(_) => Self::Failed,
        }
    }
}

impl Provenance {
    pub(super) fn note(&self, usage: Usage) {
        self.uptake.usage()[self.index].update(usage);
    }
}
