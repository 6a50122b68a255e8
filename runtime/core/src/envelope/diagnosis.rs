//! Each checksum of a file, damaged or not.

use super::frame::Frame;
use super::header::Extent;
use super::{Document, Header, LoadOptions, Opened, SaveOptions};
use crate::Error;
use std::fmt;
use std::ops::Range;

/// What [`diagnose`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The size of the file in bytes.
    pub size: u64,
    /// The header, if it is sound.
    pub header: Option<Header>,
    /// The checksums, in file order. Only a sound header leads to those after its own.
    pub checksums: Vec<Checksum>,
    /// Why the file cannot be read, unless it can.
    pub problem: Option<Error>,
}

/// One CRC-32 of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checksum {
    /// What it covers.
    pub region: Region,
    /// Where that is in the file.
    pub range: Range<u64>,
    /// The checksum that was written.
    pub stored: u32,
    /// The checksum of the bytes now, unless the file ends before they do.
    pub computed: Option<u32>,
}

/// A stretch of a file that has its own [`Checksum`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Region {
    /// The header.
    Header,
    /// One of the shapes, which sections share, by its index.
    Shape(usize),
    /// The payload of the section with this name.
    Section(String),
    /// The thumbnail.
    Thumbnail,
}

impl Checksum {
    /// Whether the bytes are the ones that were written.
    pub fn is_sound(&self) -> bool {
        self.computed == Some(self.stored)
    }
}

/// Checks all that can be checked without the game's types: each checksum, the signature if
/// `options` has keys, and that every section decompresses.
///
/// ```
/// # #[derive(savegame::SaveGame)] struct Game { score: u32 }
/// use savegame::inspect::{Region, diagnose};
///
/// let mut file = savegame::to_bytes(&Game { score: 50 })?;
/// *file.last_mut().unwrap() ^= 1;
/// let diagnosis = diagnose(&file, &savegame::LoadOptions::new());
/// let damaged = diagnosis.checksums.iter().find(|it| !it.is_sound()).unwrap();
/// assert_eq!(damaged.region, Region::Section("main".into()));
/// # Ok::<(), savegame::Error>(())
/// ```
pub fn diagnose(bytes: &[u8], options: &LoadOptions<'_>) -> Diagnosis {
    Diagnosis::of(bytes, &options.access(&SaveOptions::new()))
}

impl Diagnosis {
    pub(crate) fn of(bytes: &[u8], access: &super::Access) -> Self {
        let header = Header::from_bytes(bytes).ok();
        let of_header = Frame::find(bytes).ok().map(|frame| Checksum {
            region: Region::Header,
            range: 0..frame.bytes().len() as u64,
            stored: frame.stored_checksum(),
            computed: Some(frame.checksum()),
        });
        let of_regions = header
            .iter()
            .flat_map(regions)
            .map(|(region, extent)| Checksum {
                region: region.to_region(),
                range: extent.range.clone(),
                stored: extent.checksum,
                computed: extent.of(bytes).map(crc32fast::hash),
            });
        let checked = Opened::new(bytes, access)
            .and_then(|opened| Document::from_opened(opened, access).value.check_blocks());
        Self {
            size: bytes.len() as u64,
            checksums: of_header.into_iter().chain(of_regions).collect(),
            header,
            problem: checked.err(),
        }
    }
}

/// A [`Region`] after the header that costs nothing to make, as each load goes through them all.
#[derive(Clone, Copy)]
pub(super) enum RegionRef<'a> {
    Shape(usize),
    Section(&'a str),
    Thumbnail,
}

impl RegionRef<'_> {
    pub(super) fn to_region(self) -> Region {
        match self {
            Self::Shape(index) => Region::Shape(index),
            Self::Section(name) => Region::Section(name.to_owned()),
            Self::Thumbnail => Region::Thumbnail,
        }
    }
}

pub(super) fn regions(header: &Header) -> impl Iterator<Item = (RegionRef<'_>, &Extent)> {
    let contents = &header.contents;
    let shapes = contents.shapes.iter().enumerate();
    let shapes = shapes.map(|(index, extent)| (RegionRef::Shape(index), extent));
    let sections = contents.sections.iter();
    let sections = sections.map(|it| (RegionRef::Section(it.name()), &it.extent));
    let thumbnail = contents
        .thumbnail
        .iter()
        .map(|it| (RegionRef::Thumbnail, it));
    shapes.chain(sections).chain(thumbnail)
}

/// Makes every checksum that can be found match the bytes as they are.
#[doc(hidden)]
pub fn rebuild_checksums(file: &mut [u8]) {
    let Ok(frame) = Frame::find(file) else {
        return;
    };
    let header_end = frame.bytes().len();
    if let Ok(mut header) = super::fields::read(frame) {
        for extent in header.contents.extents_mut() {
            extent.checksum = extent.of(file).map_or(extent.checksum, crc32fast::hash);
        }
        // A writer has one encoding for a value, so the new table is as long as its old one.
        let table = super::fields::contents_field(&header.contents);
        if let Some(old) = file[super::frame::FIELDS_AT..header_end].get_mut(..table.len()) {
            old.copy_from_slice(&table);
        }
    }
    super::frame::set_checksum(&mut file[..header_end]);
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header => f.write_str("the header"),
            Self::Shape(index) => write!(f, "shape {index}"),
            Self::Section(name) => write!(f, "section {name:?}"),
            Self::Thumbnail => f.write_str("the thumbnail"),
        }
    }
}
