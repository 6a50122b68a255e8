//! A section as an entry of a table: a label that many share, and a record of its own.

use super::header::Label;
use super::section::Payload;
use super::{Compression, Section, blocks, fields};
use crate::wire::described::Descriptions;
use crate::wire::migrate::{Contents, batch_shape, record_shape};
use crate::wire::{Limits, Reader, Stamp, Target, Writer};
use crate::{Error, Result};
use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// What an entry's bytes are: a stamp and a shape, or the version of opaque bytes.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct EntryLabel(Label<Arc<[u8]>>);

/// A section's payload that is in a pack, and is read when it is needed.
#[doc(hidden)]
pub trait Remote: Any + Send + Sync + RefUnwindSafe {
    /// Waits for the storage, and gives a section that has the payload.
    fn fetch(&self) -> Result<Section>;
}

impl EntryLabel {
    pub fn of(section: &Section) -> Self {
        Self(section.label.clone())
    }

    pub fn of_target(target: &Target) -> Self {
        Self(Label::Typed {
            stamp: target.stamp().clone(),
            shape: target.shape_bytes().into(),
        })
    }

    pub fn is_of(&self, section: &Section) -> bool {
        self.0 == section.label
    }

    pub fn stamp(&self) -> Option<&Stamp> {
        self.0.stamp()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::new(&Limits::NONE);
        fields::write_whole_label(&mut out, &self.0);
        out.bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut input = Reader::new(bytes, &Limits::default());
        let label = fields::read_whole_label(&mut input)?;
        input.finish().map(|()| Self(label))
    }

    /// An empty batch with this stamp. In a header it tells any build which versions the table has.
    pub fn declaration(&self, target: Option<&'static Target>) -> Option<Section> {
        let Label::Typed { stamp, shape } = &self.0 else {
            return None;
        };
        let shape = match record_shape(shape) {
            Ok(_) => shape.to_vec(),
            Err(_) => batch_shape(shape).ok()?,
        };
        let mut section = Section::from_parts(stamp.clone(), &shape, vec![0]);
        section.target = target.filter(|it| it.shape_of(Contents::Batch) == shape);
        Some(section)
    }

    /// The entry that has this record.
    pub fn entry(&self, mut record: Vec<u8>) -> Result<Section> {
        let mut input = Reader::new(&record, &Limits::NONE);
        let size = input.length()?;
        let descriptions = match input.bytes()? {
            [] => Descriptions::default(),
            bytes => Descriptions::from_bytes(bytes)?,
        };
        let start = record.len() - input.rest.len();
        record.drain(..start);
        let payload = Payload::packed(Arc::new(record), size);
        Ok(Section::carried(self.0.clone(), payload).described(descriptions))
    }

    /// An entry whose payload of `size` bytes is read on demand. It can have no serde values.
    pub fn remote(&self, size: usize, source: Arc<dyn Remote>) -> Section {
        Section::carried(self.0.clone(), Payload::Remote { source, size })
    }

    /// One batch of entries with this label, each under a number.
    pub fn batch(&self, entries: &[(u64, Section)], limits: &Limits) -> Result<Section> {
        let mut out = Writer::new(&Limits::NONE);
        out.length(entries.len());
        for (number, entry) in entries {
            let payload = entry.payload(limits)?;
            out.varint(*number);
            out.copy_from(&payload, &entry.descriptions, 0..payload.len());
        }
        let empty = self.declaration(None);
        let empty = empty.ok_or_else(|| Error::damaged("an entry has no shape"))?;
        let descriptions = out.take_descriptions();
        Ok((empty.with_payload(out.bytes, None)).described(descriptions))
    }

    /// The opposite of [`batch`](Self::batch).
    pub fn unbatch(batch: &Section, limits: &Limits) -> Result<(Self, Vec<(u64, Section)>)> {
        let (stamp, shape) = batch.typed()?;
        let (stamp, shape) = (stamp.clone(), record_shape(shape)?.into());
        let (label, mut entries) = (Label::Typed { stamp, shape }, Vec::new());
        batch.each_record(limits, |number, record| {
            let mut out = Writer::new(&Limits::NONE);
            out.copy(record);
            let descriptions = out.take_descriptions();
            let entry = Section::carried(label.clone(), Payload::plain(out.bytes));
            entries.push((number, entry.described(descriptions)));
        })?;
        Ok((Self(label), entries))
    }
}

impl Section {
    /// The record of each of these entries. Several threads compress them.
    pub(crate) fn records(entries: &[&Self], compression: Compression) -> Result<Vec<Vec<u8>>> {
        let mut records = Vec::from_iter(entries.iter().map(|_| Ok(Vec::new())));
        let size = entries.iter().map(|it| it.size()).sum();
        blocks::share_by_size(entries.iter().zip(&mut records), size, |job, scratch| {
            *job.1 = job.0.record(compression, scratch);
        });
        records.into_iter().collect()
    }

    fn record(&self, compression: Compression, scratch: &mut Vec<u8>) -> Result<Vec<u8>> {
        let mut out = Writer::new(&Limits::NONE);
        out.length(self.size());
        match self.has_serde_values() {
            true => out.bytes(&self.descriptions.to_bytes()),
            false => out.length(0),
        }
        match &self.payload {
            Payload::Plain(plain) => blocks::pack_onto(&mut out.bytes, plain, compression, scratch),
            _ => out.raw(&self.packed(compression)?),
        }
        Ok(out.bytes)
    }

    pub(crate) fn has_serde_values(&self) -> bool {
        self.descriptions.has_serde_values()
    }

    pub(crate) fn remote(&self) -> Option<&Arc<dyn Remote>> {
        match &self.payload {
            Payload::Remote { source, .. } => Some(source),
            _ => None,
        }
    }

    /// The same section, whose payload `source` gives from now on.
    pub(crate) fn through(&self, source: Arc<dyn Remote>) -> Self {
        let size = self.size();
        Self {
            payload: Payload::Remote { source, size },
            ..self.clone()
        }
    }

    /// Lets go of the plain payload. One that is in a pack stays there.
    pub(crate) fn compress(&mut self, compression: Compression) {
        if self.remote().is_none()
            && let Ok(packed) = self.packed(compression)
        {
            self.payload = Payload::packed(packed, self.size());
        }
    }
}
