//! The header's list of the packs that each table has.

use super::header::Contents;
use super::{Header, SectionInfo};
use crate::pack::Pack;
use crate::wire::{Reader, Writer};
use crate::{Error, Result};

/// Writes nothing for a save without tables.
pub(super) fn write(out: &mut Writer, contents: &Contents) {
    for (index, section) in contents.sections.iter().enumerate() {
        let Some(packs) = &section.packs else {
            continue;
        };
        out.length(index);
        out.length(packs.len());
        for pack in packs {
            out.raw(&pack.id.to_le_bytes());
            out.raw(&pack.checksum.to_le_bytes());
            out.varint(pack.size);
        }
    }
}

pub(super) fn read(input: &mut Reader<'_>, contents: &mut Contents) -> Result<()> {
    while !input.rest.is_empty() {
        let section = contents.sections.get_mut(input.length()?);
        let section = section.ok_or_else(|| Error::damaged("some packs have no section"))?;
        let packs = section.packs.insert(Vec::new());
        for _ in 0..input.length()? {
            packs.push(Pack {
                id: u64::from_le_bytes(input.array()?),
                checksum: u32::from_le_bytes(input.array()?),
                size: input.varint()?,
            });
        }
    }
    Ok(())
}

impl Header {
    /// The bytes that its tables take in packs, which other saves may share.
    pub fn packs_size(&self) -> u64 {
        (self.packs().iter()).fold(0, |sum, it| sum.saturating_add(it.size))
    }

    /// Each pack once, in the order in which they follow the save in an export.
    pub(crate) fn packs(&self) -> Vec<Pack> {
        let lists = self.sections().iter().filter_map(|it| it.packs.as_ref());
        let mut packs = Vec::from_iter(lists.flatten().copied());
        packs.sort_unstable();
        packs.dedup();
        packs
    }

    /// The save itself, without the packs of an export.
    pub(crate) fn own_bytes<'a>(&self, file: &'a [u8]) -> &'a [u8] {
        let size = usize::try_from(self.file_size()).ok();
        size.and_then(|size| file.get(..size)).unwrap_or(file)
    }

    /// The packs that follow the save, if the file is an export.
    pub(crate) fn exported_packs<'a>(&self, file: &'a [u8]) -> Vec<(Pack, &'a [u8])> {
        let mut rest = &file[self.own_bytes(file).len()..];
        let take = |pack: Pack| {
            let size = usize::try_from(pack.size).ok().filter(|it| *it > 0)?;
            Some((pack, rest.split_off(..size)?))
        };
        self.packs().into_iter().map_while(take).collect()
    }
}

impl SectionInfo {
    /// Whether it is a table's, whose entries are in packs beside the file.
    pub fn is_table(&self) -> bool {
        self.packs.is_some()
    }
}
