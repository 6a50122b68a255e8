//! What is left of a file whose header is sound.

use super::Backing;
use super::assemble::check_shapes_size;
use super::header::{Extent, Label};
use super::protection::{self, Unlocked};
use super::section::Payload;
use super::{Header, LoadOptions, SaveOptions, Section, blocks, descriptions, header_end};
use crate::Result;
use crate::pack::PackSet;
use crate::wire::Limits;
use crate::wire::described::Descriptions;
use crate::wire::value::tools::{Gap, GapKind, value_from_start};
use std::sync::Arc;

/// What [`remains`] found.
pub struct Remains {
    /// The file's header.
    pub header: Header,
    /// One for each of the header's sections.
    pub sections: Vec<SectionRemains>,
    /// The picture, if it is sound.
    pub thumbnail: Option<Vec<u8>>,
    /// Whether a part is gone that may have named the contents of serde values.
    pub lacks_descriptions: bool,
}

/// What is left of one section.
pub struct SectionRemains {
    /// The section with blanks in its gaps, unless nothing of it can be read.
    pub section: Option<Section>,
    /// What has happened to it, if anything.
    pub harm: Option<Harm>,
    /// What it lacks.
    pub gaps: Vec<Gap>,
}

/// What has happened to a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// The file ends before it does.
    CutShort,
    /// It does not match its checksum, so any value in it may be wrong.
    Altered,
    /// The names and types of its values are gone.
    ShapeLost,
}

/// Reads each part of a file as far as it goes. Of a signature it checks only the header's.
pub fn remains(file: &[u8], options: &LoadOptions<'_>) -> Result<Remains> {
    let (header, access) = (
        Header::from_bytes(file)?,
        options.access(&SaveOptions::new()),
    );
    let start = header_end(file)
        .and_then(|end| file.get(..end))
        .unwrap_or(file);
    let unlocked = protection::unlock(&header, start, access.protection.as_ref())?;
    let (parts, contents) = (Parts { file, unlocked }, &header.contents);
    check_shapes_size(
        contents
            .shapes
            .iter()
            .fold(0, |sum, it| it.size.saturating_add(sum)),
    )?;

    let shape = |extent: &Extent| blocks::unpack(&parts.sound(extent)?, extent.size as usize).ok();
    let shapes: Vec<Option<Arc<[u8]>>> = contents
        .shapes
        .iter()
        .map(|it| shape(it).map(Arc::from))
        .collect();
    let or_empty = Vec::from_iter(shapes.iter().map(|it| it.clone().unwrap_or_default()));
    let described = descriptions::of_sections(contents, &or_empty).unwrap_or_default();
    let is_shape = |index| {
        let mut labels = contents.sections.iter().map(|it| &it.label);
        labels.any(|it| matches!(it, Label::Typed { shape, .. } if *shape == index))
    };
    let sections = contents.sections.iter().enumerate().map(|(index, info)| {
        if matches!(info.label, Label::Typed { shape, .. } if shapes[shape].is_none()) {
            return SectionRemains::lost(Harm::ShapeLost);
        }
        let label = info.label.map_shape(|&at| Arc::clone(&or_empty[at]));
        let descriptions = described.get(index).cloned().unwrap_or_default();
        let mut left = parts.section(label, &info.extent, descriptions, &access.limits);
        if let Some((section, packs)) = left.section.as_mut().zip(info.packs.clone()) {
            let packs = PackSet::new(packs, None, access.protection.clone());
            section.backing = Some(Backing::Stored(packs));
        }
        left
    });
    Ok(Remains {
        sections: sections.collect(),
        thumbnail: contents.thumbnail.as_ref().and_then(|it| parts.sound(it)),
        lacks_descriptions: matches!(shapes.last(), Some(None)) && !is_shape(shapes.len() - 1),
        header,
    })
}

struct Parts<'a> {
    file: &'a [u8],
    unlocked: Unlocked,
}

impl Parts<'_> {
    fn sound(&self, extent: &Extent) -> Option<Vec<u8>> {
        let stored = extent.of(self.file).filter(|it| extent.matches(it))?;
        Some(self.unlocked.reveal(stored).ok()?.into_owned())
    }

    fn section(
        &self,
        label: Label<Arc<[u8]>>,
        extent: &Extent,
        descriptions: Descriptions,
        limits: &Limits,
    ) -> SectionRemains {
        let size = usize::try_from(extent.size).unwrap_or(usize::MAX);
        if let Some(packed) = self.sound(extent) {
            let section = Section::carried(label, Payload::packed(Arc::new(packed), size));
            return SectionRemains {
                section: Some(section.described(descriptions)),
                harm: None,
                gaps: Vec::new(),
            };
        }
        let (harm, stored) = match extent.of(self.file) {
            Some(stored) => (Harm::Altered, stored),
            None => {
                let start = usize::try_from(extent.range.start).unwrap_or(usize::MAX);
                (Harm::CutShort, self.file.get(start..).unwrap_or_default())
            }
        };
        let (Label::Typed { stamp, shape }, Ok(packed)) = (label, self.unlocked.reveal(stored))
        else {
            return SectionRemains::lost(harm);
        };
        let start = blocks::remains::unpack_start(&packed, size.min(limits.max_bytes));
        let is_all = |gap: &Gap| gap.path.is_empty() && gap.kind == GapKind::Value;
        match value_from_start(&stamp, &shape, &start, &descriptions, limits) {
            Ok((_, gaps)) if gaps.iter().any(is_all) => SectionRemains::lost(harm),
            Ok((value, gaps)) => SectionRemains {
                section: Some(value.into()),
                harm: Some(harm),
                gaps,
            },
            Err(_) => SectionRemains::lost(harm),
        }
    }
}

impl SectionRemains {
    fn lost(harm: Harm) -> Self {
        Self {
            section: None,
            harm: Some(harm),
            gaps: Vec::new(),
        }
    }
}
