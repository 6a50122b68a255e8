//! A header in memory.

use super::frame::{FORMAT_VERSION, Frame};
use super::protection::Signature;
use super::{Ancestry, Document, Metadata, ProtectionMode, SaveId, fields};
use crate::pack::Pack;
use crate::wire::{Stamp, Target};
use crate::{Error, ErrorKind, Result, SaveGame};
use std::ops::Range;

/// The start of a save: what describes it and what it holds, under a checksum of its own.
#[derive(Clone, Debug)]
pub struct Header {
    pub(super) metadata: Metadata,
    pub(super) ancestry: Ancestry,
    pub(super) contents: Contents,
    pub(super) signature: Option<Signature>,
    pub(super) file_size: u64,
    /// A hash of the header's bytes, and so of the whole file's checksums.
    pub(crate) fingerprint: u64,
}

/// The parts that follow the header, in their order in the file.
#[derive(Clone, Debug, Default)]
pub(super) struct Contents {
    pub(super) shapes: Vec<Extent>,
    pub(super) sections: Vec<SectionInfo>,
    pub(super) thumbnail: Option<Extent>,
}

/// Where a part is, and what it should come to.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    pub(crate) range: Range<u64>,
    pub(super) size: u64,
    pub(super) checksum: u32,
}

/// What a [`Header`] says about one section.
#[derive(Clone, Debug)]
pub struct SectionInfo {
    pub(super) name: String,
    pub(super) label: Label<usize>,
    pub(super) extent: Extent,
    /// Present if it is a table's.
    pub(super) packs: Option<Vec<Pack>>,
}

/// What a section's bytes are. `Shape` is the shape, or its index in the file.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Label<Shape> {
    Opaque { version: u32 },
    Typed { stamp: Stamp, shape: Shape },
}

impl Header {
    /// Reads the header from a file, or from enough of its start.
    ///
    /// This checks neither the rest of the file nor a signature.
    ///
    /// # Errors
    ///
    /// [`NotASave`](ErrorKind::NotASave), [`Damaged`](ErrorKind::Damaged), or
    /// [`TooNew`](ErrorKind::TooNew) for a later file format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let frame = Frame::find(bytes)?;
        frame.check()?;
        fields::read(frame)
    }

    /// The title, the time and whatever else describes the save.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Names this save, for [`Replace::Only`](crate::Replace::Only).
    pub fn id(&self) -> SaveId {
        self.ancestry.id()
    }

    /// The saves that this one descends from.
    pub fn ancestry(&self) -> &Ancestry {
        &self.ancestry
    }

    /// The sections, in byte order of their names.
    pub fn sections(&self) -> &[SectionInfo] {
        &self.contents.sections
    }

    /// The section of that name.
    pub fn section(&self, name: &str) -> Option<&SectionInfo> {
        self.sections().get(self.position(name)?)
    }

    /// The size of the thumbnail in bytes, if there is one.
    pub fn thumbnail_size(&self) -> Option<u64> {
        Some(self.contents.thumbnail.as_ref()?.size)
    }

    /// The size of the whole file in bytes, without the [packs](Self::packs_size) of an export.
    pub fn file_size(&self) -> u64 {
        self.file_size
    }

    /// The version of the file format, which has nothing to do with a schema's.
    pub fn format_version(&self) -> u16 {
        FORMAT_VERSION
    }

    /// Whether the file says that it is signed or encrypted.
    pub fn protection(&self) -> Option<ProtectionMode> {
        Some(self.signature.as_ref()?.mode)
    }

    /// Checks that the save is for the root `T`, at a version that this build can load.
    ///
    /// # Errors
    ///
    /// [`TooNew`](ErrorKind::TooNew), [`TooOld`](ErrorKind::TooOld),
    /// [`Diverged`](ErrorKind::Diverged), [`WrongGame`](ErrorKind::WrongGame) or
    /// [`WrongRoot`](ErrorKind::WrongRoot).
    pub fn check<T: SaveGame>(&self) -> Result<()> {
        self.check_for(Target::of::<T>()?)
    }

    /// Judges by the section that is most like the target, so that it also serves for documents.
    pub(crate) fn check_for(&self, target: &Target) -> Result<()> {
        let ours = target.stamp();
        let typed = self.sections().iter().filter_map(|section| {
            let stamp = section.stamp()?;
            let same_schema =
                (stamp.schema()).map_or(ours.schema().is_none(), |it| target.reads_schema(it));
            let is_main = section.name == Document::MAIN;
            let same_root = stamp.root() == ours.root();
            Some(((same_schema, same_root, is_main, stamp.version()), stamp))
        });
        match typed.max_by_key(|(likeness, _)| *likeness) {
            Some((_, stamp)) => target.admit(stamp),
            None => Err(self.no_main_section()),
        }
    }

    /// Finds the section that a plain load reads.
    pub(crate) fn main_for(&self, target: &Target) -> Result<usize> {
        let Some(index) = self.position(Document::MAIN) else {
            self.check_for(target)?;
            return Err(self.no_main_section());
        };
        if let Some(stamp) = self.sections()[index].stamp() {
            target.admit(stamp)?;
        }
        Ok(index)
    }

    fn no_main_section(&self) -> Error {
        let names: Vec<_> = self.sections().iter().map(SectionInfo::name).collect();
        let message = format!("the save has only the sections {names:?}");
        Error::new(ErrorKind::WrongRoot, message).with_hint("read it as a `Document`")
    }

    pub(crate) fn check_file_size(&self, actual: u64) -> Result<()> {
        let expected = match actual > self.file_size {
            true => self.file_size.saturating_add(self.packs_size()),
            false => self.file_size,
        };
        let message = match actual.cmp(&expected) {
            std::cmp::Ordering::Equal => return Ok(()),
            std::cmp::Ordering::Less => format!("the file is cut: {actual} of {expected} bytes"),
            std::cmp::Ordering::Greater => {
                format!("the file goes on after the save: {actual} bytes, not {expected}")
            }
        };
        Err(Error::damaged(message))
    }

    pub(crate) fn thumbnail_extent(&self) -> Option<&Extent> {
        self.contents.thumbnail.as_ref()
    }

    fn position(&self, name: &str) -> Option<usize> {
        let found = self.sections().binary_search_by(|it| it.name().cmp(name));
        found.ok()
    }
}

impl Contents {
    pub(super) fn extents_mut(&mut self) -> impl Iterator<Item = &mut Extent> {
        let sections = self.sections.iter_mut().map(|section| &mut section.extent);
        let extents = self.shapes.iter_mut().chain(sections);
        extents.chain(&mut self.thumbnail)
    }
}

impl Extent {
    pub(super) fn stored_size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// The part's bytes, unless the file ends too early.
    pub(super) fn of<'a>(&self, file: &'a [u8]) -> Option<&'a [u8]> {
        let start = usize::try_from(self.range.start).ok()?;
        file.get(start..usize::try_from(self.range.end).ok()?)
    }

    pub(crate) fn matches(&self, stored: &[u8]) -> bool {
        stored.len() as u64 == self.stored_size() && crc32fast::hash(stored) == self.checksum
    }
}

impl SectionInfo {
    /// The section's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its schema, version and root, unless it holds opaque bytes.
    pub fn stamp(&self) -> Option<&Stamp> {
        self.label.stamp()
    }

    /// The version in its stamp, or the one given to its opaque bytes.
    pub fn version(&self) -> u32 {
        self.label.version()
    }

    /// The size of its payload in bytes, before compression.
    pub fn size(&self) -> u64 {
        self.extent.size
    }

    /// The bytes that its payload takes in the file.
    pub fn stored_size(&self) -> u64 {
        self.extent.stored_size()
    }
}

impl<Shape> Label<Shape> {
    pub(super) fn stamp(&self) -> Option<&Stamp> {
        match self {
            Self::Opaque { .. } => None,
            Self::Typed { stamp, .. } => Some(stamp),
        }
    }

    pub(super) fn version(&self) -> u32 {
        match self {
            Self::Opaque { version } => *version,
            Self::Typed { stamp, .. } => stamp.version(),
        }
    }

    pub(super) fn map_shape<'a, New>(&'a self, map: impl FnOnce(&'a Shape) -> New) -> Label<New> {
        match self {
            Self::Opaque { version } => Label::Opaque { version: *version },
            Self::Typed { stamp, shape } => Label::Typed {
                stamp: stamp.clone(),
                shape: map(shape),
            },
        }
    }
}
