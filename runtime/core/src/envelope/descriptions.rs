//! Where a file keeps the descriptions of its serde values, unseen by the first release.

use super::header::{Contents, Label, SectionInfo};
use super::{Document, Metadata, Section};
use crate::wire::described::Descriptions;
use crate::wire::{Limits, Reader, Writer};
use crate::{Error, Result};
use std::sync::Arc;

/// Starts the part among the shapes that holds them. No shape starts with it, as no varint does.
const MARK: u8 = 255;

/// The header's field for those of the game's own fields.
const OF_GAME_FIELDS: u8 = 41;

/// The part, unless no section has serde values. No section names it as its shape, so the first
/// release leaves it out when it writes the file again, and it never outlives what it describes.
pub(super) fn part(document: &Document) -> Option<Vec<u8>> {
    let mut out = Writer::new(&Limits::NONE);
    for (index, (_, section)) in document.sections().enumerate() {
        if section.descriptions.has_serde_values() {
            if out.bytes.is_empty() {
                out.byte(MARK);
            }
            out.length(index);
            out.bytes(&section.descriptions.to_bytes());
        }
    }
    Some(out.bytes).filter(|part| !part.is_empty())
}

/// Those of each section, in the header's order.
pub(super) fn of_sections(contents: &Contents, shapes: &[Arc<[u8]>]) -> Result<Vec<Descriptions>> {
    let mut all = vec![Descriptions::default(); contents.sections.len()];
    let names_last = |it: &SectionInfo| matches!(it.label, Label::Typed { shape, .. } if shape + 1 == shapes.len());
    if let Some([MARK, part @ ..]) = shapes.last().map(|last| &**last)
        && !contents.sections.iter().any(names_last)
    {
        let mut input = Reader::new(part, &Limits::NONE);
        while !input.rest.is_empty() {
            let place = all.get_mut(input.length()?);
            let place = place.ok_or_else(|| Error::damaged("a description has no section"))?;
            *place = Descriptions::from_bytes(input.bytes()?)?;
        }
    }
    Ok(all)
}

impl Metadata {
    /// The fields that the first release only carries, with the descriptions of the game's fields.
    pub(super) fn later_fields_to_write(&self) -> Result<Vec<(u8, Vec<u8>)>> {
        let mut all = self.later_fields.clone();
        let fields = self.fields.as_ref();
        if let Some(section) = fields.filter(|it| it.descriptions.has_serde_values()) {
            let value = [&checksum(section)?[..], &section.descriptions.to_bytes()].concat();
            all.retain(|field| field.0 != OF_GAME_FIELDS);
            all.push((OF_GAME_FIELDS, value));
            all.sort_by_key(|field| field.0);
        }
        Ok(all)
    }

    /// Gives the game's fields their descriptions, unless the first release has replaced them since.
    pub(super) fn describe_fields(&mut self) -> Result<()> {
        let value = self.later_field(OF_GAME_FIELDS).map(<[u8]>::to_vec);
        self.set_later_field(OF_GAME_FIELDS, None);
        if let Some((section, value)) = self.fields.as_mut().zip(value)
            && let Some(descriptions) = value.strip_prefix(&checksum(section)?)
        {
            section.descriptions = Descriptions::from_bytes(descriptions)?;
        }
        Ok(())
    }
}

fn checksum(section: &Section) -> Result<[u8; 4]> {
    Ok(crc32fast::hash(&section.payload(&Limits::default())?).to_le_bytes())
}
