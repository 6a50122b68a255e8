//! What a table's own section holds. The order and the types of these fields are the format.

use super::page::Span;
use savegame_core::seam::{self, CipherKind};
use savegame_core::{Error, ErrorKind, Hint, Limits, Result, SaveGame, Section};

/// The version of the section's opaque bytes.
pub(crate) const FORMAT: u32 = 1;

#[derive(SaveGame, Clone, Debug, Default)]
#[save(crate = savegame_core)]
pub(crate) struct Root {
    /// A letter for each part of a key.
    pub pattern: String,
    pub cipher: CipherKind,
    /// The number of the next pack or layout. It only grows, so it also orders a table's states.
    pub next_number: u32,
    /// The label of the type that the game last had open.
    pub declared: Option<Vec<u8>>,
    pub layouts: Vec<Layout>,
    /// In ascending order of their numbers.
    pub packs: Vec<PackUse>,
    /// The page of the latest changes, or no bytes. Here the slot's backup protects it.
    pub recent: Vec<u8>,
    /// Newest first.
    pub runs: Vec<Run>,
}

/// What some entries have in common.
#[derive(SaveGame, Clone, Debug)]
#[save(crate = savegame_core)]
pub(crate) struct Layout {
    pub number: u32,
    pub label: Vec<u8>,
    pub has_serde_values: bool,
    /// No build has to be able to read entries that were set aside.
    pub is_aside: bool,
    pub count: u64,
}

#[derive(SaveGame, Clone, Debug)]
#[save(crate = savegame_core)]
pub(crate) struct PackUse {
    pub number: u32,
    pub id: u64,
    pub holds: Holds,
}

#[derive(SaveGame, Clone, Copy, Debug)]
#[save(crate = savegame_core)]
pub(crate) enum Holds {
    Records {
        /// The keys that the records were written under.
        directory: Span,
        /// How many of its bytes the table still needs. It only chooses the packs to evacuate.
        live: u64,
    },
    /// Every lookup may need a page, so another pack has the same bytes. This is its id.
    Pages { twin: u64 },
}

/// A tree of pages, with the entries that changed in some saves.
#[derive(SaveGame, Clone, Debug)]
#[save(crate = savegame_core)]
pub(crate) struct Run {
    pub top: Span,
    /// 0 if the top page is a leaf.
    pub height: u8,
    pub count: u64,
    /// The number of each pack that has some of its pages.
    pub packs: Vec<u32>,
}

impl PackUse {
    pub fn ids(&self) -> impl Iterator<Item = u64> + use<> {
        let twin = match self.holds {
            Holds::Pages { twin } => Some(twin),
            Holds::Records { .. } => None,
        };
        twin.into_iter().chain([self.id])
    }
}

impl Root {
    pub fn read(section: &Section) -> Result<Self> {
        if section.version() > FORMAT {
            let message = "the table is from a later release of savegame";
            return Err(Error::new(ErrorKind::TooNew, message).with_hint(Hint::Update));
        }
        let limits = Limits::default();
        seam::decode(&section.payload(&limits)?, &limits)
    }

    pub fn to_section(&self) -> Result<Section> {
        Ok(Section::opaque(
            FORMAT,
            seam::encode(self, &Limits::default())?,
        ))
    }

    pub fn pack(&self, number: u32) -> Option<&PackUse> {
        let found = self.packs.binary_search_by_key(&number, |it| it.number);
        self.packs.get(found.ok()?)
    }

    /// Changes a pack's live bytes, if the table has it.
    pub fn account(&mut self, number: u32, change: impl FnOnce(u64) -> u64) {
        if let Ok(index) = self.packs.binary_search_by_key(&number, |it| it.number)
            && let Holds::Records { live, .. } = &mut self.packs[index].holds
        {
            *live = change(*live);
        }
    }

    pub fn take_number(&mut self) -> Result<u32> {
        let number = self.next_number;
        let spent = || Error::new(ErrorKind::Limit, "the table has had four billion packs");
        self.next_number = number.checked_add(1).ok_or_else(spent)?;
        Ok(number)
    }
}
