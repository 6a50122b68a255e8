//! One value of a document.

use super::blocks::{self, Packer};
use super::header::Label;
use super::uptake::{Provenance, Usage};
use super::{Compression, LoadOptions, Loaded, SaveOptions};
use crate::value::Value;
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
    /// The type that this build made the section from, or loaded it as.
    pub(crate) target: Option<&'static Target>,
    /// Present if this build encoded the payload, and a load could refuse it.
    pub(crate) trial: Option<Trial>,
    /// Present while it holds all that a section of a file did.
    pub(super) provenance: Option<Provenance>,
}

#[derive(Clone)]
pub(super) enum Payload {
    Plain(Arc<Vec<u8>>),
    Packed {
        packed: Arc<Vec<u8>>,
        size: usize,
        /// Kept once decompressed, so that another thread can decode without that cost.
        plain: Option<Arc<Vec<u8>>>,
    },
}

/// A section in the shape of the type that is about to be decoded from it.
pub(super) struct Prepared {
    pub(super) section: Section,
    pub(super) plain: Arc<Vec<u8>>,
    pub(super) change: Change,
    pub(super) report: Report,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    None,
    /// The result may replace the file.
    Final,
    /// The result is only good for this load, as after a lossy one.
    Provisional,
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
        self.loaded(Value::new(
            stamp,
            shape,
            self.payload(limits)?.into_owned(),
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
            Payload::Packed { packed, size, .. } => blocks::unpack(packed, *size).map(Cow::Owned),
        };
        match self.label {
            // Taking opaque bytes is all of their load that can be seen.
            Label::Opaque { .. } => self.loaded(payload),
            Label::Typed { .. } => payload,
        }
    }

    /// The size of the payload in bytes, before compression.
    pub fn size(&self) -> usize {
        match &self.payload {
            Payload::Plain(plain) => plain.len(),
            Payload::Packed { size, .. } => *size,
        }
    }

    pub(super) fn carried(label: Label<Arc<[u8]>>, payload: Payload) -> Self {
        Self {
            label,
            payload,
            target: None,
            trial: None,
            provenance: None,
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
        let mut out = Writer::reusing(target.last_size.buffer(usize::MAX), limits);
        target.last_size.set(wire::encode_into(value, &mut out)?);
        let trial = out.trial(load);
        let payload = Payload::plain(spare::trimmed(out.into_bytes()));
        Ok(Self::of_target(target, payload, trial))
    }

    pub(super) fn compressed<T: SaveGame>(value: &T, options: &SaveOptions) -> Result<Self> {
        let target = Target::of::<T>()?;
        let buffer = target.last_size.buffer(Packer::BUFFER_SIZE);
        let packer = Box::new(Packer::new(options.compression));
        let mut out = Writer::reusing(buffer, &options.limits).draining_to(packer);
        let size = wire::encode_into(value, &mut out)?;
        target.last_size.set(size);
        let trial = out.trial(trial::try_root::<T>);
        let payload = Payload::packed(Arc::new(out.into_bytes()), size);
        Ok(Self::of_target(target, payload, trial))
    }

    fn of_target(target: &'static Target, payload: Payload, trial: Option<Trial>) -> Self {
        let label = Label::Typed {
            stamp: target.stamp().clone(),
            shape: target.shape_bytes().into(),
        };
        Self {
            target: Some(target),
            trial,
            ..Self::carried(label, payload)
        }
    }

    /// Runs the trial, if there is one that has not passed yet.
    pub(super) fn check_loads(&self, limits: &Limits) -> Result<()> {
        let Some(trial) = self.trial.as_ref().filter(|trial| !trial.has_passed()) else {
            return Ok(());
        };
        let verdict = self.payload(limits).and_then(|it| trial.run(&it, limits));
        verdict.map_err(Error::into_unsavable)
    }

    pub(super) fn decode<T: FromSave>(&self, policy: &Policy<'_>) -> Result<Loaded<T>> {
        let prepared = self.prepare(Target::of::<T>()?, policy)?;
        Ok(Loaded {
            value: self.loaded(wire::decode(&prepared.plain, &policy.limits))?,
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

    /// Every typed load comes through here.
    pub(super) fn prepare(&self, target: &'static Target, policy: &Policy<'_>) -> Result<Prepared> {
        let prepared = self.convert(target, policy);
        prepared.inspect_err(|_| self.note(Usage::Failed))
    }

    fn convert(&self, target: &'static Target, policy: &Policy<'_>) -> Result<Prepared> {
        let (stamp, shape) = self.typed()?;
        target.admit(stamp)?;
        let mut report = Report::default();
        let (payload, plain, change);
        let mut provenance = self.provenance.clone();
        if stamp == target.stamp() && shape == target.shape_bytes() {
            (payload, plain) = self.unpacked(&policy.limits)?;
            change = Change::None;
        } else {
            let old = self.payload(&policy.limits)?;
            let new = target.upgrade(stamp, shape, old, policy, &mut report)?;
            if !new.is_whole {
                self.note(Usage::Lossy);
                provenance = None;
            }
            plain = Arc::new(new.payload);
            payload = Payload::Plain(Arc::clone(&plain));
            change = match new.write_back {
                true => Change::Final,
                false => Change::Provisional,
            };
        }
        // The trial reads the layout that was encoded, which a migrated payload no longer has.
        let trial = self.trial.clone().filter(|_| change == Change::None);
        Ok(Prepared {
            section: Self {
                provenance,
                ..Self::of_target(target, payload, trial)
            },
            plain,
            change,
            report,
        })
    }

    pub(crate) fn typed(&self) -> Result<(&Stamp, &[u8])> {
        self.stamp().zip(self.shape()).ok_or_else(|| {
            let message = "the section holds opaque bytes; read them with `Section::payload`";
            Error::new(ErrorKind::WrongRoot, message)
        })
    }

    fn unpacked(&self, limits: &Limits) -> Result<(Payload, Arc<Vec<u8>>)> {
        limits.check_size(self.size())?;
        let mut payload = self.payload.clone();
        let plain = match &mut payload {
            Payload::Plain(plain)
            | Payload::Packed {
                plain: Some(plain), ..
            } => Arc::clone(plain),
            Payload::Packed {
                packed,
                size,
                plain,
            } => Arc::clone(plain.insert(Arc::new(blocks::unpack(packed, *size)?))),
        };
        Ok((payload, plain))
    }

    /// The payload as blocks. Those that came from a file are never compressed again.
    pub(super) fn packed(&self, compression: Compression) -> Arc<Vec<u8>> {
        match &self.payload {
            Payload::Plain(plain) => Arc::new(blocks::pack(plain, compression)),
            Payload::Packed { packed, .. } => Arc::clone(packed),
        }
    }
}

/// What the world layer needs for its runs, whose shape is not that of their target.
#[cfg(feature = "world")]
impl Section {
    pub(crate) fn of_run(target: &'static Target, shape: &Arc<[u8]>, payload: Vec<u8>) -> Self {
        let (stamp, shape) = (target.stamp().clone(), Arc::clone(shape));
        Self {
            target: Some(target),
            ..Self::carried(Label::Typed { stamp, shape }, Payload::plain(payload))
        }
    }

    /// The run with other records. The caller gives their trial, since a verdict is for one payload.
    pub(crate) fn with_payload(&self, payload: Vec<u8>, trial: Option<Trial>) -> Self {
        Self {
            payload: Payload::plain(payload),
            trial,
            ..self.clone()
        }
    }

    /// A copy whose loads say nothing about its file, since a world answers for all of its parts.
    pub(crate) fn detached(&self) -> Self {
        Self {
            provenance: None,
            ..self.clone()
        }
    }

    pub(crate) fn plain(&self, limits: &Limits) -> Result<Arc<Vec<u8>>> {
        Ok(self.unpacked(limits)?.1)
    }

    pub(crate) fn unpack(&mut self, limits: &Limits) -> Result<()> {
        self.payload = self.unpacked(limits)?.0;
        Ok(())
    }

    pub(crate) fn upgraded(
        &self,
        target: &'static Target,
        policy: &Policy<'_>,
    ) -> Result<(Self, Report)> {
        let prepared = self.prepare(target, policy)?;
        Ok((prepared.section, prepared.report))
    }
}

impl From<Value> for Section {
    fn from(value: Value) -> Self {
        let (stamp, shape, payload) = value.into_parts();
        Self::from_parts(stamp, &shape, payload)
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
