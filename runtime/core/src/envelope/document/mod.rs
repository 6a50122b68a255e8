//! A save in memory.

mod backing;
mod bytes;
mod claims;
mod crossing;
mod descent;
#[cfg(feature = "json")]
mod json;
mod packs;
#[cfg(feature = "tools")]
pub(crate) mod packs_beside;
mod tables;
mod typed;

pub use backing::{Backing, Destination, Unwritten};
pub(crate) use packs::append_packs;
pub(super) use typed::within;

use super::{Ancestry, Compression, Header, Line, Metadata, Section, Uptake, Usage};
use crate::Result;
use crate::wire::Limits;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A whole save: named sections, metadata and a thumbnail.
///
/// Each section has its own schema and version, so mods, plugins and levels change apart. Sections
/// that the game does not touch are carried byte for byte. All of them are in one file, so a save
/// is all old or all new. A clone shares the sections' bytes.
///
/// ```
/// # #[derive(savegame::SaveGame)] struct Player { gold: u32 }
/// use savegame::backend::MemoryBackend;
/// use savegame::{Document, Replace, Section, Store};
///
/// let store = Store::new(MemoryBackend::new());
/// let mut document = Document::new();
/// document.insert("player", &Player { gold: 5 })?;
/// document.insert_section("some-mod", Section::opaque(1, vec![1, 2, 3]));
/// document.metadata_mut().title = "At the gate".into();
/// store.write("Slot 1", &document, Replace::Compatible)?;
///
/// let document = store.read("Slot 1")?.value;
/// assert_eq!(document.get::<Player>("player")?.value.gold, 5);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub(super) sections: BTreeMap<String, Section>,
    pub(super) thumbnail: Option<Arc<[u8]>>,
    metadata: Metadata,
    limits: Limits,
    ancestry: Option<Ancestry>,
    /// Whether the contents are no longer the progress that `ancestry` names.
    edited: bool,
    origin: Option<Arc<Header>>,
    write_back: WriteBack,
    reading: Option<(Arc<Uptake>, Line)>,
    line: Option<Line>,
    claims: claims::Claims,
}

/// Whether the document should take the place of the file that it was read from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum WriteBack {
    Needless,
    Due,
    #[default]
    Never,
}

impl Document {
    /// The name of the one section that a plain save writes and a plain load reads.
    pub const MAIN: &str = "main";

    /// A document with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the limits for encoding and decoding its sections.
    ///
    /// A document that was read has those of the load.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// The section of that name.
    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.get(name)
    }

    /// The sections, in byte order of their names.
    pub fn sections(&self) -> impl ExactSizeIterator<Item = (&str, &Section)> {
        self.sections.iter().map(|(name, it)| (name.as_str(), it))
    }

    /// Adds a section, and gives back the one that had its name.
    pub fn insert_section(&mut self, name: &str, section: Section) -> Option<Section> {
        self.edit().sections.insert(name.to_owned(), section)
    }

    /// Takes a section out.
    pub fn remove(&mut self, name: &str) -> Option<Section> {
        let removed = self.edit().sections.remove(name);
        // The game has decided what becomes of the section, as it does by loading it.
        removed.inspect(|section| section.note(Usage::Applied))
    }

    /// The title and whatever else describes the save.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The metadata, to change.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.edit().metadata
    }

    /// The picture of the save, in whatever format the game gave it.
    pub fn thumbnail(&self) -> Option<&[u8]> {
        self.thumbnail.as_deref()
    }

    /// Sets or removes the picture. It is stored as it is, so give it compressed, as a PNG say.
    pub fn set_thumbnail(&mut self, thumbnail: Option<&[u8]>) {
        self.edit().thumbnail = thumbnail.map(Arc::from);
    }

    /// The header of the file that the document was read from, as it was then.
    pub fn header(&self) -> Option<&Header> {
        self.origin.as_deref()
    }

    /// Sets the ancestry of the contents as they are now.
    ///
    /// [`to_bytes`](Self::to_bytes) writes it, or a descendant of it after any later change. A
    /// store gives each save an ancestry of its own instead.
    #[cfg(feature = "json")]
    fn set_ancestry(&mut self, ancestry: Ancestry) {
        self.edit().ancestry = Some(ancestry);
        self.edited = false;
    }

    /// Compresses the sections that are not yet, so that the document takes less memory and
    /// writing it does not repeat the work.
    pub fn compress(&mut self, compression: Compression) {
        let compression = self.worthwhile(compression);
        for section in self.sections.values_mut() {
            section.compress(compression);
        }
    }

    /// The section that `name` is a part of, as `world/level/cave` is of `world`.
    pub(crate) fn whole_of(name: &str) -> Option<&str> {
        name.split_once('/').map(|(whole, _)| whole)
    }

    pub(super) fn worthwhile(&self, compression: Compression) -> Compression {
        let sizes = self.sections.values().map(Section::size);
        compression.worthwhile(sizes.fold(0, usize::saturating_add))
    }

    /// The file to replace, if migration is all that happened since it was read.
    pub(crate) fn due_for_write_back(&self) -> Option<&Header> {
        self.header().filter(|_| self.write_back == WriteBack::Due)
    }

    /// Whether writing it as it was read would neither sign an edit nor drop a signature.
    pub(crate) fn can_be_rewritten(&self) -> bool {
        self.write_back != WriteBack::Never
    }

    pub(crate) fn forbid_write_back(&mut self) {
        self.write_back = WriteBack::Never;
    }

    fn edit(&mut self) -> &mut Self {
        self.edited = true;
        self.forbid_write_back();
        self
    }
}

impl Document {
    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    /// Takes sections out to make room for others. Unlike `remove`, it does not count as a load.
    pub(crate) fn displace(&mut self, is_chosen: impl Fn(&str) -> bool) {
        self.edit().sections.retain(|name, _| !is_chosen(name));
    }

    /// Decompresses a section now, so that the thread that decodes it need not.
    pub(crate) fn unpack(&mut self, name: &str, limits: &Limits) -> Result<()> {
        if let Some(section) = self.sections.get_mut(name) {
            section.payload = section.unpacked(limits).map_err(within(name))?.0;
        }
        Ok(())
    }
}
