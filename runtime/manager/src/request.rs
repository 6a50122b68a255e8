//! Saves and loads in full, for what the manager's typed methods do not cover.

use super::SlotKind;
use super::session::RetryPoint;
use savegame_core::{Document, LoadOptions, Replace, Report, Result, SaveGame};
use std::fmt;

/// A document and where it goes, for [`Manager::write`](super::Manager::write).
#[derive(Clone, Debug)]
#[must_use]
pub struct Save {
    pub(super) kind: SlotKind,
    /// `None` for the kind's ring.
    pub(super) slot: Option<String>,
    pub(super) document: Document,
    pub(super) replace: Replace,
    pub(super) is_partial: bool,
}

impl Save {
    /// A save to the slot of that name.
    pub fn to(slot: &str, document: Document) -> Self {
        Self {
            slot: Some(slot.to_owned()),
            ..Self::in_ring(SlotKind::Manual, document)
        }
    }

    /// A save to the quick save ring.
    pub fn quick(document: Document) -> Self {
        Self::in_ring(SlotKind::Quick, document)
    }

    /// A save to the autosave ring, whether or not one is [due](super::Manager::autosave_due).
    pub fn auto(document: Document) -> Self {
        Self::in_ring(SlotKind::Auto, document)
    }

    /// A save to the checkpoint ring, which [`Load::retry`] goes back to.
    pub fn checkpoint(document: Document) -> Self {
        Self::in_ring(SlotKind::Checkpoint, document)
    }

    /// A save of only the document's sections into a slot's save, which otherwise stays as it is.
    /// It fails with [`Missing`](savegame_core::ErrorKind::Missing) if the slot has none.
    pub fn update(slot: &str, document: Document) -> Self {
        Self {
            is_partial: true,
            ..Self::to(slot, document)
        }
    }

    /// Sets what the save may replace. A ring picks its own slot, so there only
    /// [`Replace::Anything`] makes a difference.
    pub fn replacing(mut self, replace: Replace) -> Self {
        self.replace = replace;
        self
    }

    pub(super) fn in_ring(kind: SlotKind, document: Document) -> Self {
        Self {
            kind,
            slot: None,
            document,
            replace: Replace::Compatible,
            is_partial: false,
        }
    }
}

pub(super) type Check =
    Box<dyn Fn(&mut Document, &LoadOptions<'_>) -> Result<Report> + Send + Sync>;

/// Which save to load and what to check in it, for [`Manager::read`](super::Manager::read).
///
/// The worker migrates and checks the sections that are named here, which claims them. It leaves
/// the others as they are, and the [`Session`](super::Session) carries those into later saves.
#[must_use]
pub struct Load {
    pub(super) source: Wanted,
    pub(super) checks: Vec<(Stage, Check)>,
    pub(super) claimed: Vec<String>,
    pub(super) is_lossy: bool,
}

/// A step across roots runs from a world or from a table, and the sections that it touches wait for
/// it. So the checks between two of the game's own run in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Own,
    #[cfg(feature = "world")]
    World,
    #[cfg(feature = "table")]
    Table,
    Section,
}

#[derive(Debug)]
pub(super) enum Wanted {
    Slot(String),
    Newest(Option<SlotKind>),
    /// The run's last checkpoint, once the manager has filled it in.
    Retry(Option<Box<RetryPoint>>),
}

impl Load {
    /// The save in the slot of that name.
    pub fn slot(slot: &str) -> Self {
        Self::of(Wanted::Slot(slot.to_owned()))
    }

    /// The newest save that passes the checks: "continue". With no save at all, it ends in
    /// [`Output::NoSave`](super::Output).
    pub fn newest() -> Self {
        Self::of(Wanted::Newest(None))
    }

    /// The newest save of one kind that passes the checks.
    pub fn newest_of(kind: SlotKind) -> Self {
        Self::of(Wanted::Newest(Some(kind)))
    }

    /// The run's last checkpoint, or the save it was loaded from if that is later. Before any run,
    /// it is the newest checkpoint in the store. It passes over a checkpoint that a check refuses.
    pub fn retry() -> Self {
        Self::of(Wanted::Retry(None))
    }

    /// Requires the [main](Document::MAIN) section to load as a `T`.
    pub fn main<T: SaveGame>(self) -> Self {
        self.section::<T>(Document::MAIN)
    }

    /// Requires the section `name` to load as a `T`.
    pub fn section<T: SaveGame>(self, name: &str) -> Self {
        self.claim(name, Document::upgrade::<T>)
    }

    /// Requires the section `name` to load as a `T`, if the save has it.
    pub fn optional_section<T: SaveGame>(self, name: &str) -> Self {
        self.claim(name, |document, name, options| {
            match document.section(name) {
                Some(_) => document.upgrade::<T>(name, options),
                None => Ok(Report::default()),
            }
        })
    }

    /// Requires a world, and migrates it to the types that `world` has now.
    #[cfg(feature = "world")]
    pub fn world<G: 'static>(mut self, world: &savegame_world::World<G>) -> Self {
        self.claimed.push(savegame_world::seam::SECTION.to_owned());
        self.staged(Stage::World, Box::new(world.upgrader()))
    }

    /// Adds a check of the game's own, which runs on the worker and may
    /// [upgrade](Document::upgrade) sections. It claims none.
    pub fn check(
        mut self,
        check: impl Fn(&mut Document, &LoadOptions<'_>) -> Result<Report> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push((Stage::Own, Box::new(check)));
        self
    }

    /// See [`LoadOptions::lossy`].
    pub fn lossy(mut self) -> Self {
        self.is_lossy = true;
        self
    }

    fn claim(
        mut self,
        name: &str,
        check: fn(&mut Document, &str, &LoadOptions<'_>) -> Result<Report>,
    ) -> Self {
        let name = name.to_owned();
        self.claimed.push(name.clone());
        let check: Check = Box::new(move |document, options| check(document, &name, options));
        self.staged(Stage::Section, check)
    }

    pub(super) fn staged(mut self, stage: Stage, check: Check) -> Self {
        let before = self.checks.iter().rposition(|it| it.0 <= stage);
        (self.checks).insert(before.map_or(0, |it| it + 1), (stage, check));
        self
    }

    pub(super) fn options(&self) -> LoadOptions<'static> {
        match self.is_lossy {
            true => LoadOptions::new().lossy(),
            false => LoadOptions::new(),
        }
    }

    fn of(source: Wanted) -> Self {
        Self {
            source,
            checks: Vec::new(),
            claimed: Vec::new(),
            is_lossy: false,
        }
    }
}

impl fmt::Debug for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Load")
            .field("source", &self.source)
            .field("claimed", &self.claimed)
            .finish_non_exhaustive()
    }
}
