//! One value of a document.

use super::blocks::{self, Body, Cutter, Packer};
use super::header::Label;
use super::prepared::Prepared;
use super::uptake::{Provenance, Usage};
use super::{Backing, Compression, LoadOptions, Loaded, Remote, SaveOptions};
use crate::value::Value;
use crate::wire::described::{Descriptions, scope};
use crate::wire::migrate::{Change, Contents, Migration};
use crate::wire::shape::Shape;
use crate::wire::trial::{self, Trial, TrialLoad};
use crate::wire::{self, Limits, Policy, Stamp, Target, Writer, spare};
use crate::{Error, ErrorKind, FromSave, Report, Result, SaveGame};
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// An encoded value with its stamp and shape, or opaque bytes with a version.
///
/// It is decompressed and decoded only when asked. A clone shares the bytes.
#[derive(Clone)]
pub struct Section {
    pub(super) label: Label<Arc<[u8]>>,
    pub(super) payload: Payload,
    pub(super) descriptions: Descriptions,
    /// The type that this build made the section from, or loaded it as.
    pub(crate) target: Option<&'static Target>,
    /// Present if this build encoded the payload, and a load could refuse it.
    pub(super) trial: Option<Trial>,
    /// The section of a file that this one was read from. A lossy migration clears it.
    pub(super) provenance: Option<Provenance>,
    /// Present if it is a table's.
    pub(super) backing: Option<Backing>,
}

#[derive(Clone)]
pub(super) enum Payload {
    Plain(Arc<Vec<u8>>),
    /// Plain bytes that outgrew their buffer, cut as blocks are.
    Cut(Arc<[Vec<u8>]>),
    Packed {
        packed: Arc<Vec<u8>>,
        size: usize,
        /// Kept once decompressed, so that another thread can decode without that cost.
        plain: Option<Arc<Vec<u8>>>,
    },
    Remote {
        source: Arc<dyn Remote>,
        size: usize,
    },
}

impl Section {
    /// Encodes a value, under the default limits.
    ///
    /// # Errors
    ///
    /// If the value is over a limit or cannot be saved, or its type differs from its schema.
    pub fn of<T: SaveGame>(value: &T) -> Result<Self> {
        Self::encode(value, &Limits::default())
    }

    /// Holds bytes in a format of the caller's own, such as a mod's.
    ///
    /// A store does not replace them with a lower `version`.
    pub fn opaque(version: u32, bytes: Vec<u8>) -> Self {
        Self::carried(Label::Opaque { version }, Payload::plain(bytes))
    }

    /// Puts a section together from what [`stamp`](Self::stamp), [`shape`](Self::shape) and
    /// [`payload`](Self::payload) give, for tools. They are checked when the section is decoded.
    #[doc(hidden)]
    pub fn from_parts(stamp: Stamp, shape: &[u8], payload: Vec<u8>) -> Self {
        let shape = shape.into();
        Self::carried(Label::Typed { stamp, shape }, Payload::plain(payload))
    }

    /// Decodes the value, after migrating it if need be.
    ///
    /// # Errors
    ///
    /// If the section holds something else, or cannot be migrated.
    pub fn get<T: FromSave>(&self) -> Result<Loaded<T>> {
        self.get_with(&LoadOptions::new())
    }

    /// [`get`](Self::get) with options.
    ///
    /// # Errors
    ///
    /// As [`get`](Self::get).
    pub fn get_with<T: FromSave>(&self, options: &LoadOptions<'_>) -> Result<Loaded<T>> {
        self.decode(&options.policy(&Limits::default()))
            .map(Loaded::unboxed)
    }

    /// Decodes the value by the shape that the section holds, without the game's types.
    ///
    /// `Section::from` makes a section of it again.
    ///
    /// # Errors
    ///
    /// If the bytes are opaque, are over `limits`, or do not fit the shape.
    pub fn value(&self, limits: &Limits) -> Result<Value> {
        let (stamp, shape) = self.typed()?;
        self.loaded(Value::described(
            stamp,
            shape,
            self.payload(limits)?.into_owned(),
            self.descriptions.clone(),
            limits,
        ))
    }

    /// The schema, version and root, unless the bytes are opaque.
    pub fn stamp(&self) -> Option<&Stamp> {
        self.label.stamp()
    }

    /// The version in the stamp, or the one given to the opaque bytes.
    pub fn version(&self) -> u32 {
        self.label.version()
    }

    /// The encoded shape of the value, unless the bytes are opaque.
    #[doc(hidden)]
    pub fn shape(&self) -> Option<&[u8]> {
        match &self.label {
            Label::Opaque { .. } => None,
            Label::Typed { shape, .. } => Some(shape),
        }
    }

    /// The encoded value or the opaque bytes, decompressed.
    ///
    /// # Errors
    ///
    /// If they are over `limits`, or do not decompress.
    pub fn payload(&self, limits: &Limits) -> Result<Cow<'_, [u8]>> {
        limits.check_size(self.size())?;
        let payload = match &self.payload {
            Payload::Plain(plain)
            | Payload::Packed {
                plain: Some(plain), ..
            } => Ok(Cow::Borrowed(plain.as_slice())),
            Payload::Cut(blocks) => Ok(Cow::Owned(blocks.concat())),
            Payload::Packed { packed, size, .. } => blocks::unpack(packed, *size).map(Cow::Owned),
            Payload::Remote { source, .. } => {
                (source.fetch()).and_then(|it| Ok(it.payload(limits)?.into_owned().into()))
            }
        };
        match self.label {
            // The library never sees opaque bytes decoded, so taking them counts as their load.
            Label::Opaque { .. } => self.loaded(payload),
            Label::Typed { .. } => payload,
        }
    }

    /// The size of the payload in bytes, before compression.
    pub fn size(&self) -> usize {
        match &self.payload {
            Payload::Plain(plain) => plain.len(),
            Payload::Cut(blocks) => blocks.iter().map(Vec::len).sum(),
            Payload::Packed { size, .. } | Payload::Remote { size, .. } => *size,
        }
    }

    pub(super) fn carried(label: Label<Arc<[u8]>>, payload: Payload) -> Self {
        Self {
            label,
            payload,
            descriptions: Descriptions::default(),
            target: None,
            trial: None,
            provenance: None,
            backing: None,
        }
    }

    pub(crate) fn encode<T: SaveGame>(value: &T, limits: &Limits) -> Result<Self> {
        Self::encode_for(value, limits, trial::try_root::<T>)
    }

    /// [`encode`](Self::encode) for a value that is loaded in a way of its own.
    pub(crate) fn encode_for<T: SaveGame>(
        value: &T,
        limits: &Limits,
        load: TrialLoad,
    ) -> Result<Self> {
        let target = Target::of::<T>()?;
        let mut out = Writer::reusing(target.last_size.buffer(usize::MAX), limits)
            .draining_to(Box::new(Cutter::default()));
        target.last_size.set(wire::encode_into(value, &mut out)?);
        let (trial, descriptions) = (out.trial(load), out.take_descriptions());
        let payload = match <[_; 1]>::try_from(out.into_pieces()) {
            Ok([whole]) => Payload::plain(spare::trimmed(whole)),
            Err(blocks) => Payload::Cut(blocks.into()),
        };
        Ok(Self::of_target(target, Contents::One, payload, trial).described(descriptions))
    }

    pub(super) fn compressed<T: SaveGame>(value: &T, options: &SaveOptions) -> Result<Self> {
        let target = Target::of::<T>()?;
        let buffer = target.last_size.buffer(Packer::BUFFER_SIZE);
        let packer = Box::new(Packer::new(options.compression));
        let mut out = Writer::reusing(buffer, &options.limits).draining_to(packer);
        let size = wire::encode_into(value, &mut out)?;
        target.last_size.set(size);
        let (trial, descriptions) = (out.trial(trial::try_root::<T>), out.take_descriptions());
        let payload = Payload::packed(Arc::new(blocks::join(out.into_pieces())), size);
        Ok(Self::of_target(target, Contents::One, payload, trial).described(descriptions))
    }

    fn of_target(
        target: &'static Target,
        contents: Contents,
        payload: Payload,
        trial: Option<Trial>,
    ) -> Self {
        let label = Label::Typed {
            stamp: target.stamp().clone(),
            shape: target.shape_of(contents).into(),
        };
        Self {
            target: Some(target),
            trial,
            ..Self::carried(label, payload)
        }
    }

    /// Runs the trial, if there is one that has not passed yet.
    pub(crate) fn check_loads(&self, limits: &Limits) -> Result<()> {
        let Some(trial) = self.trial.as_ref().filter(|trial| !trial.has_passed()) else {
            return Ok(());
        };
        let verdict = self.payload(limits).and_then(|it| trial.run(&it, limits));
        verdict.map_err(Error::into_unsavable)
    }

    pub(super) fn decode<T: FromSave>(&self, policy: &Policy<'_>) -> Result<Loaded<Box<T>>> {
        let mut prepared = self.prepare(Target::of::<T>()?, policy)?;
        Ok(Loaded {
            value: self.loaded(prepared.decode(policy, wire::decode_boxed))?,
            report: prepared.report,
            header: None,
        })
    }

    /// Tells the section's file how a load of it went.
    pub(super) fn loaded<T>(&self, load: Result<T>) -> Result<T> {
        self.note(Usage::after(&load));
        load
    }

    pub(super) fn note(&self, usage: Usage) {
        self.provenance.iter().for_each(|it| it.note(usage));
    }

    /// Whether it is as this build would write it. Serde values from a file are known to be so only
    /// once they have been decoded.
    pub(crate) fn is_current(&self, target: &Target, contents: Contents) -> bool {
        self.needs_no_migration(target, contents)
            && (self.was_made_by(target) || !self.descriptions.has_serde_values())
    }

    fn was_made_by(&self, target: &Target) -> bool {
        self.target.is_some_and(|it| std::ptr::eq(it, target))
    }

    /// A migration also gives the first release's blobs the names that are recorded for them.
    fn needs_no_migration(&self, target: &Target, contents: Contents) -> bool {
        let has_names = self.was_made_by(target) || self.descriptions.has_serde_values();
        self.stamp() == Some(target.stamp())
            && self.shape() == Some(target.shape_of(contents))
            && (has_names || !target.has_recorded_serde_fields())
    }

    /// [`plan`](Self::plan) and [`convert`](Self::convert), for a section that is loaded alone.
    pub(super) fn prepare(&self, target: &'static Target, policy: &Policy<'_>) -> Result<Prepared> {
        self.convert(self.plan(target, Contents::One)?, policy)
    }

    /// Decides from the stamp how the section gets to `target`. Its file learns of a refusal.
    pub(super) fn plan(
        &self,
        target: &'static Target,
        contents: Contents,
    ) -> Result<Migration<'static>> {
        let planned = (self.typed()).and_then(|(stamp, _)| Migration::new(stamp, target, contents));
        planned.inspect_err(|_| self.note(Usage::Failed))
    }

    /// Every typed load comes through here. The section's file learns of a failure or a loss.
    pub(super) fn convert(
        &self,
        migration: Migration<'static>,
        policy: &Policy<'_>,
    ) -> Result<Prepared> {
        let (target, contents, mut report) =
            (migration.target, migration.contents, Report::default());
        report.extend(target.skipped_steps());
        let mut descriptions = self.descriptions.clone();
        let convert = || -> Result<_> {
            if self.needs_no_migration(target, contents) {
                return Ok((self.unpacked(&policy.limits)?, Change::None));
            }
            let (new, change);
            (new, descriptions, change) = self.migrated(migration, policy, &mut report)?;
            let plain = Arc::new(new);
            Ok(((Payload::Plain(Arc::clone(&plain)), plain), change))
        };
        let ((payload, plain), change) = convert().inspect_err(|_| self.note(Usage::Failed))?;
        if change == Change::Lossy {
            self.note(Usage::Lossy);
        }
        // The trial reads the layout that was encoded, which a migrated payload no longer has.
        let trial = self.trial.clone().filter(|_| change == Change::None);
        Ok(Prepared {
            section: Self {
                provenance: self.provenance.clone().filter(|_| change != Change::Lossy),
                ..Self::of_target(target, contents, payload, trial).described(descriptions)
            },
            plain,
            change,
            is_from_earlier_version: self.version() < target.stamp().version(),
            report,
        })
    }

    /// The payload in the layout of the migration's target, and its descriptions.
    pub(crate) fn migrated(
        &self,
        migration: Migration<'_>,
        policy: &Policy<'_>,
        report: &mut Report,
    ) -> Result<(Vec<u8>, Descriptions, Change)> {
        let (shape, old) = (self.typed()?.1, self.payload(&policy.limits)?);
        let mut descriptions = self.descriptions.clone();
        let (new, change) =
            migration.apply_described(shape, old, &mut descriptions, policy, report)?;
        Ok((new, descriptions, change))
    }

    pub(crate) fn typed(&self) -> Result<(&Stamp, &[u8])> {
        self.stamp().zip(self.shape()).ok_or_else(|| {
            let message = "the section holds opaque bytes";
            let hint = "read them with `Section::payload`";
            Error::new(ErrorKind::WrongRoot, message).with_hint(hint)
        })
    }

    pub(super) fn unpacked(&self, limits: &Limits) -> Result<(Payload, Arc<Vec<u8>>)> {
        limits.check_size(self.size())?;
        let mut payload = self.payload.clone();
        let plain = match &mut payload {
            Payload::Plain(plain)
            | Payload::Packed {
                plain: Some(plain), ..
            } => Arc::clone(plain),
            Payload::Cut(blocks) => {
                let plain = Arc::new(blocks.concat());
                return Ok((Payload::Plain(Arc::clone(&plain)), plain));
            }
            Payload::Packed {
                packed,
                size,
                plain,
            } => Arc::clone(plain.insert(Arc::new(blocks::unpack(packed, *size)?))),
            Payload::Remote { source, .. } => return source.fetch()?.unpacked(limits),
        };
        Ok((payload, plain))
    }

    /// The payload as blocks. Those that came from a file are never compressed again.
    pub(super) fn packed(&self, compression: Compression) -> Result<Arc<Vec<u8>>> {
        match &self.payload {
            Payload::Cut(blocks) => {
                let mut body = Body::expecting(0, self.size());
                body.pack(blocks.iter().map(Vec::as_slice), compression);
                Ok(Arc::new(spare::trimmed(body.bytes)))
            }
            Payload::Plain(plain) => Ok(Arc::new(blocks::pack(plain, compression))),
            Payload::Packed { packed, .. } => Ok(Arc::clone(packed)),
            Payload::Remote { source, .. } => source.fetch()?.packed(compression),
        }
    }
}

impl Section {
    /// A section of many records of `target` by key: see [`Contents::Batch`].
    pub(crate) fn of_batch(target: &'static Target, payload: Vec<u8>) -> Self {
        Self::of_target(target, Contents::Batch, Payload::plain(payload), None)
    }

    /// Shows each key of a batch with the bytes of its record, for [`Writer::copy`].
    pub(crate) fn each_record(&self, limits: &Limits, visit: impl FnMut(u64, &[u8])) -> Result<()> {
        let (shape, payload) = (Shape::from_bytes(self.typed()?.1)?, self.payload(limits)?);
        let read = || shape.each_record(&payload, limits, visit);
        scope::reading(&payload, &self.descriptions, false, read).0
    }

    /// Gives it the descriptions that were recorded with its payload.
    pub(crate) fn described(mut self, descriptions: Descriptions) -> Self {
        self.descriptions = descriptions;
        self
    }

    /// A copy with another payload. The caller gives its trial, since a verdict is for one payload.
    pub(crate) fn with_payload(&self, payload: Vec<u8>, trial: Option<Trial>) -> Self {
        Self {
            payload: Payload::plain(payload),
            descriptions: Descriptions::default(),
            trial,
            ..self.clone()
        }
    }

    /// A copy whose loads are not reported to its file, for a caller that reports them itself.
    pub(crate) fn detached(&self) -> Self {
        Self {
            provenance: None,
            ..self.clone()
        }
    }

    /// The decompressed payload, shared.
    pub(crate) fn trial(&self) -> Option<&Trial> {
        self.trial.as_ref()
    }

    pub(crate) fn set_trial(&mut self, trial: Option<Trial>) {
        self.trial = trial;
    }

    pub(crate) fn plain(&self, limits: &Limits) -> Result<Arc<Vec<u8>>> {
        Ok(self.unpacked(limits)?.1)
    }
}

impl From<Value> for Section {
    fn from(value: Value) -> Self {
        let (stamp, shape, payload, descriptions) = value.into_parts();
        Self::from_parts(stamp, &shape, payload).described(descriptions)
    }
}

impl Payload {
    pub(super) fn plain(bytes: Vec<u8>) -> Self {
        Self::Plain(Arc::new(bytes))
    }

    pub(super) fn packed(packed: Arc<Vec<u8>>, size: usize) -> Self {
        Self::Packed {
            packed,
            size,
            plain: None,
        }
    }
}

impl Drop for Payload {
    fn drop(&mut self) {
        if let Self::Plain(plain)
        | Self::Packed {
            plain: Some(plain), ..
        } = self
            && let Some(plain) = Arc::get_mut(plain)
        {
            spare::give(std::mem::take(plain));
        }
    }
}

impl fmt::Debug for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Section")
            .field("stamp", &self.stamp())
            .field("version", &self.version())
            .field("size", &self.size())
            .finish()
    }
}
