//! Checks a whole file and takes it apart.

use super::assemble::check_shapes_size;
use super::header::Extent;
use super::protection::{self, Trust};
use super::section::Payload;
use super::{Access, Header, Section, blocks, descriptions, diagnosis};
use crate::wire::Limits;
use crate::wire::described::Descriptions;
use crate::{Error, ErrorKind, Report, ReportEntry, Result};
use std::borrow::Cow;
use std::sync::Arc;

/// A file whose checksums and signature hold, decrypted but not decompressed.
pub(crate) struct Opened<'a> {
    pub(crate) header: Arc<Header>,
    pub(crate) trust: Trust,
    /// With the packs, if it is an export.
    pub(super) whole: &'a [u8],
    shapes: Vec<Arc<[u8]>>,
    descriptions: Vec<Descriptions>,
    /// The blocks and the plain size of each section, in the header's order.
    pub(super) payloads: Vec<(Cow<'a, [u8]>, usize)>,
    pub(super) thumbnail: Option<Cow<'a, [u8]>>,
}

impl<'a> Opened<'a> {
    pub(crate) fn new(file: &'a [u8], access: &Access) -> Result<Self> {
        Self::after_header(Arc::new(Header::from_bytes(file)?), file, access)
    }

    pub(crate) fn after_header(
        header: Arc<Header>,
        file: &'a [u8],
        access: &Access,
    ) -> Result<Self> {
        header.check_file_size(file.len() as u64)?;
        let (whole, file) = (file, header.own_bytes(file));
        // Checksums come before the signature, so that damage is never called an edit.
        for (part, extent) in diagnosis::regions(&header) {
            if !extent.of(file).is_some_and(|stored| extent.matches(stored)) {
                let part = part.to_region();
                return Err(Error::damaged(format!(
                    "{part} does not match its checksum"
                )));
            }
        }
        let unlocked = protection::unlock(&header, file, access.protection.as_ref())?;
        let reveal = |extent: &Extent| unlocked.reveal(extent.of(file).unwrap_or_default());

        let contents = &header.contents;
        let shape_sizes = contents.shapes.iter().map(|shape| shape.size);
        check_shapes_size(shape_sizes.fold(0, u64::saturating_add))?;
        let shapes = contents.shapes.iter().map(|extent| {
            let shape = blocks::unpack(&reveal(extent)?, size_of_part(extent)?)?;
            Ok(shape.into())
        });
        let payloads = contents.sections.iter().map(|section| {
            let (packed, size) = (reveal(&section.extent)?, size_of_part(&section.extent)?);
            blocks::check(&packed, size)?;
            Ok((packed, size))
        });
        let shapes: Vec<_> = shapes.collect::<Result<_>>()?;
        Ok(Self {
            trust: unlocked.trust,
            descriptions: descriptions::of_sections(contents, &shapes)?,
            shapes,
            payloads: payloads.collect::<Result<_>>()?,
            thumbnail: contents.thumbnail.as_ref().map(reveal).transpose()?,
            whole,
            header,
        })
    }

    /// The encoded shape of the header's section at `index`.
    pub(crate) fn shape(&self, index: usize) -> Option<&[u8]> {
        match self.header.sections()[index].label {
            super::header::Label::Typed { shape, .. } => Some(&self.shapes[shape]),
            super::header::Label::Opaque { .. } => None,
        }
    }

    pub(super) fn section(&self, index: usize, payload: Payload) -> Section {
        let label = &self.header.sections()[index].label;
        Section::carried(label.map_shape(|&at| Arc::clone(&self.shapes[at])), payload)
            .described(self.descriptions[index].clone())
    }

    /// Decompresses one section straight from the file, without a copy of its blocks.
    pub(super) fn unpack(&self, index: usize, limits: &Limits) -> Result<Section> {
        let (packed, size) = &self.payloads[index];
        limits.check_size(*size)?;
        Ok(self.section(index, Payload::plain(blocks::unpack(packed, *size)?)))
    }

    pub(super) fn report(&self) -> Report {
        let mut report = Report::default();
        match self.trust {
            Trust::AsExpected | Trust::Unchecked => {}
            Trust::Unprotected => report.push(ReportEntry::Unsigned),
            Trust::Edited => report.push(ReportEntry::Tampered),
        }
        report
    }
}

fn size_of_part(extent: &Extent) -> Result<usize> {
    let too_large = |_| Error::new(ErrorKind::Limit, "a part is too large for this platform");
    usize::try_from(extent.size).map_err(too_large)
}
