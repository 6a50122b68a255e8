//! Lays a document out as a file.

use super::blocks::Body;
use super::header::{Contents, Extent};
use super::protection::Signer;
use super::section::Payload;
use super::{Ancestry, Compression, Document, Metadata, SaveOptions, Section, SectionInfo};
use super::{blocks, descriptions, fields, frame};
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use std::sync::Arc;

/// For all of a file's shapes together, since opening it decompresses them.
pub(super) const MAX_SHAPES_SIZE: u64 = 16 << 20;
/// A smaller shape would save too little to pay for the time that a small save spends on it.
const MIN_COMPRESSED_SHAPE_SIZE: usize = 1024;

/// The parts after the header, as they are stored.
struct StoredParts {
    parts: Body,
    signer: Option<Signer>,
}

pub(super) fn assemble(
    document: &Document,
    metadata: &Metadata,
    ancestry: Option<&Ancestry>,
    options: &SaveOptions,
) -> Result<Vec<u8>> {
    let signer = options.protection.as_ref().map(|it| it.signer());
    let mut body = StoredParts {
        parts: body_for(document),
        signer: signer.transpose()?,
    };
    let contents = body.fill(document, document.worthwhile(options.compression))?;
    let signature = body
        .signer
        .as_ref()
        .map(|it| it.signature(&body.parts.bytes));
    let mut header = fields::write(&contents, ancestry, metadata, signature.as_ref())?;
    if let Some(signer) = &body.signer {
        signer.sign(&mut header);
    }
    frame::set_checksum(&mut header);
    Ok(body.parts.finish(&header))
}

fn body_for(document: &Document) -> Body {
    const USUAL_HEADER_AND_SHAPES: usize = 1024;
    const USUAL_ROW: usize = 64;
    let thumbnail = document.thumbnail().map_or(0, <[u8]>::len);
    let (mut fixed, mut plain) = (USUAL_HEADER_AND_SHAPES + thumbnail, 0);
    for (name, section) in document.sections() {
        fixed += USUAL_ROW + name.len();
        match &section.payload {
            Payload::Packed { packed, .. } => fixed += packed.len(),
            _ => plain += section.size(),
        }
    }
    Body::expecting(fixed, plain)
}

impl StoredParts {
    fn fill(&mut self, document: &Document, compression: Compression) -> Result<Contents> {
        let mut shapes: Vec<&[u8]> = Vec::new();
        let mut indices = BTreeMap::new();
        let mut index_of = |shape| {
            *indices.entry(shape).or_insert_with(|| {
                shapes.push(shape);
                shapes.len() - 1
            })
        };
        let sections = document.sections.values();
        let labels = sections.map(|it| it.label.map_shape(|shape| index_of(&**shape)));
        let labels: Vec<_> = labels.collect();
        let descriptions = descriptions::part(document);
        shapes.extend(descriptions.as_deref());
        check_shapes_size(shapes.iter().map(|shape| shape.len() as u64).sum())?;

        let mut contents = Contents::default();
        for shape in shapes {
            let compression = match shape.len() {
                ..MIN_COMPRESSED_SHAPE_SIZE => Compression::None,
                _ => compression,
            };
            let packed = Arc::new(blocks::pack(shape, compression));
            contents.shapes.push(self.push(packed, shape.len())?);
        }
        for ((name, section), label) in document.sections().zip(labels) {
            contents.sections.push(SectionInfo {
                name: name.to_owned(),
                label,
                extent: self.push_section(section, compression)?,
                packs: section.packs_to_name().map_err(|it| it.in_section(name))?,
            });
        }
        if let Some(thumbnail) = document.thumbnail() {
            contents.thumbnail = Some(self.push(Arc::new(thumbnail.to_vec()), thumbnail.len())?);
        }
        Ok(contents)
    }

    fn push_section(&mut self, section: &Section, compression: Compression) -> Result<Extent> {
        let start = self.parts.bytes.len();
        let is_open = !self.signer.as_ref().is_some_and(Signer::encrypts);
        match &section.payload {
            Payload::Plain(plain) if is_open => self.parts.pack(blocks::cut(plain), compression),
            Payload::Cut(cut) if is_open => {
                self.parts.pack(cut.iter().map(Vec::as_slice), compression)
            }
            _ => return self.push(section.packed(compression)?, section.size()),
        }
        Ok(self.extent_from(start, section.size()))
    }

    fn push(&mut self, part: Arc<Vec<u8>>, size: usize) -> Result<Extent> {
        let stored = match &self.signer {
            Some(signer) => signer.conceal(part)?,
            None => part,
        };
        let start = self.parts.bytes.len();
        self.parts.add(&stored);
        Ok(self.extent_from(start, size))
    }

    fn extent_from(&self, start: usize, size: usize) -> Extent {
        let stored = &self.parts.bytes[start..];
        Extent {
            range: 0..stored.len() as u64,
            size: size as u64,
            checksum: crc32fast::hash(stored),
        }
    }
}

pub(super) fn check_shapes_size(size: u64) -> Result<()> {
    if size > MAX_SHAPES_SIZE {
        let message = format!("the shapes take {size} bytes, over the limit of {MAX_SHAPES_SIZE}");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(())
}
