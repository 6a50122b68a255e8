//! A document to and from a file's bytes.

use super::claims::Claims;
use super::typed::within;
use super::{Document, WriteBack};
use crate::Result;
use crate::envelope::assemble::assemble;
use crate::envelope::fresh_writer;
use crate::envelope::section::Payload;
use crate::envelope::{Access, Ancestry, LoadOptions, Loaded, Opened, SaveOptions, Trust};
use crate::envelope::{Line, PlaythroughId, Uptake, uptake::Provenance};
use crate::wire::Limits;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::SystemTime;

impl Document {
    /// Reads a file and checks all of its checksums. No section is decoded yet.
    ///
    /// # Errors
    ///
    /// If the file is not a save, is damaged, or needs a later release, a feature or a key.
    pub fn from_bytes(bytes: &[u8]) -> Result<Loaded<Self>> {
        Self::from_bytes_with(bytes, &LoadOptions::new())
    }

    /// [`from_bytes`](Self::from_bytes) with limits or keys.
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Self::from_bytes).
    pub fn from_bytes_with(bytes: &[u8], options: &LoadOptions<'_>) -> Result<Loaded<Self>> {
        let access = options.access(&SaveOptions::new());
        Ok(Self::from_opened(Opened::new(bytes, &access)?, &access))
    }

    pub(crate) fn from_opened(mut opened: Opened<'_>, access: &Access) -> Loaded<Self> {
        let header = Arc::clone(&opened.header);
        let file = Uptake::new(Arc::clone(&header));
        let mut sections = std::collections::BTreeMap::new();
        for (index, info) in header.sections().iter().enumerate() {
            let (packed, size) = std::mem::take(&mut opened.payloads[index]);
            let payload = Payload::packed(Arc::new(packed.into_owned()), size);
            let mut section = opened.section(index, payload);
            let uptake = Arc::clone(&file);
            section.provenance = Some(Provenance { uptake, index });
            sections.insert(info.name().to_owned(), section);
        }
        let mut value = Self {
            sections,
            thumbnail: opened.thumbnail.as_deref().map(Arc::from),
            metadata: header.metadata().clone(),
            limits: access.limits,
            ancestry: Some(header.ancestry().clone()).filter(|it| it.id().sequence() > 0),
            edited: false,
            origin: Some(Arc::clone(&header)),
            reading: Some((Arc::clone(&file), Line::starting_from(&file))),
            line: None,
            claims: Claims::default(),
            write_back: match opened.trust {
                Trust::AsExpected | Trust::Unprotected => WriteBack::Needless,
                // Writing would put our signature on an edit, or take one off that we cannot make.
                Trust::Edited | Trust::Unchecked => WriteBack::Never,
            },
        };
        value.attach_packs(&header, opened.whole, &access.protection);
        Loaded {
            value,
            report: opened.report(),
            header: Some(header),
        }
    }

    /// Writes the file. Its time is the metadata's, so equal new documents give equal bytes.
    ///
    /// The file holds its tables' entries too, as an [export](crate::Store::export) does.
    /// A document that was read and then changed is written as a descendant of its file.
    /// Protection is not carried over: it takes [`to_bytes_with`](Self::to_bytes_with) and a key.
    ///
    /// # Errors
    ///
    /// If a section or the header is over its limit. [`Unsavable`](crate::ErrorKind::Unsavable) if
    /// a value that was put into the document would not load again, as when `validate` refuses it.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.to_bytes_with(&SaveOptions::new().limits(self.limits))
    }

    /// [`to_bytes`](Self::to_bytes) with another compression, limits or protection.
    ///
    /// # Errors
    ///
    /// As [`to_bytes`](Self::to_bytes).
    pub fn to_bytes_with(&self, options: &SaveOptions) -> Result<Vec<u8>> {
        self.check_sizes(&options.limits)?;
        self.check_loads()?;
        self.with_packs(options, |document| match &self.ancestry {
            Some(parent) if self.edited => {
                let child = Ancestry::after(Some(parent), fresh_writer(document.digest()));
                assemble(document, &self.metadata, Some(&child), options)
            }
            ancestry => assemble(document, &self.metadata, ancestry.as_ref(), options),
        })
    }

    /// Writes the file as a store does, which knows the time and what the save continues.
    pub(crate) fn to_bytes_at(
        &self,
        time: Option<SystemTime>,
        ancestry: &Ancestry,
        playthrough: Option<PlaythroughId>,
        options: &SaveOptions,
    ) -> Result<Vec<u8>> {
        let mut metadata = self.metadata.clone();
        metadata.time = time.or(metadata.time);
        if let Some(playthrough) = playthrough {
            playthrough.write_to(&mut metadata);
        }
        assemble(self, &metadata, Some(ancestry), options)
    }

    pub(crate) fn check_sizes(&self, limits: &Limits) -> Result<()> {
        self.sections()
            .try_for_each(|(name, it)| limits.check_size(it.size()).map_err(within(name)))
    }

    /// Fails with `Unsavable` if a section that this build encoded would not load again.
    ///
    /// It decodes only the sections that a load could refuse, and none again that has passed. It
    /// needs no value of the game, so it can run on any thread.
    pub(crate) fn check_loads(&self) -> Result<()> {
        let fields = self.metadata.fields.iter();
        (self.sections())
            .chain(fields.map(|section| ("Metadata::fields", section)))
            .try_for_each(|(name, it)| it.check_loads(&self.limits).map_err(within(name)))
    }

    /// Decompresses every section, to learn whether it can be.
    pub(crate) fn check_blocks(&self) -> Result<()> {
        self.sections()
            .try_for_each(|(name, it)| it.payload(&self.limits).map(drop).map_err(within(name)))
    }

    /// Differs between documents whose sections differ.
    pub(crate) fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (name, section) in &self.sections {
            let mut checksum = crc32fast::Hasher::new();
            match &section.payload {
                Payload::Plain(bytes) | Payload::Packed { packed: bytes, .. } => {
                    checksum.update(bytes)
                }
                Payload::Cut(blocks) => blocks.iter().for_each(|block| checksum.update(block)),
                Payload::Remote { .. } => {}
            }
            (name, checksum.finalize()).hash(&mut hasher);
        }
        hasher.finish()
    }
}
