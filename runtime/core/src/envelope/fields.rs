//! A header as bytes: tagged fields in ascending order, of which a reader may skip the odd ones.

use super::frame::{self, FIELDS_AT, Frame, too_new};
use super::header::{Contents, Extent, Label};
use super::protection::Signature;
use super::section::Payload;
use super::{Ancestry, Header, Metadata, SaveId, Section, SectionInfo, pack_list, shared_marks};
use crate::wire::{Limits, Reader, Stamp, Writer};
use crate::{Error, ErrorKind, Result};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const CONTENTS: u8 = 0;
const ANCESTRY: u8 = 1;
/// It is required, because a reader that skipped it would load a game without its tables.
const PACKS: u8 = 2;
const TIME: u8 = 3;
const TITLE: u8 = 5;
const PLAY_TIME: u8 = 7;
const LOCATION: u8 = 9;
const BUILD: u8 = 11;
const GAME_FIELDS: u8 = 13;
/// The last tag, so that a signature's final bytes can cover all before them.
const SIGNATURE: u8 = 254;
/// The kind of a section's label that names an earlier section in place of its marks.
const SHARES_MARKS: u8 = 2;

/// Writes a header that lacks only its checksum, and its signature's last step.
pub(super) fn write(
    contents: &Contents,
    ancestry: Option<&Ancestry>,
    metadata: &Metadata,
    signature: Option<&Signature>,
) -> Result<Vec<u8>> {
    let mut header = Writer::new(&Limits::NONE);
    header.bytes = frame::begin();
    let mut value = Writer::new(&Limits::NONE);
    let mut field = |tag: u8, write: &dyn Fn(&mut Writer)| {
        value.bytes.clear();
        write(&mut value);
        // An empty text says the same as no field.
        if !value.bytes.is_empty() || tag > GAME_FIELDS {
            header.byte(tag);
            header.bytes(&value.bytes);
        }
    };
    field(CONTENTS, &|w| write_contents(w, contents));
    if let Some(ancestry) = ancestry {
        field(ANCESTRY, &|w| ancestry.write(w));
    }
    field(PACKS, &|w| pack_list::write(w, contents));
    if let Some(time) = metadata.time {
        let since_1970 = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        field(TIME, &|w| write_duration(w, since_1970));
    }
    field(TITLE, &|w| w.raw(metadata.title.as_bytes()));
    if !metadata.play_time.is_zero() {
        field(PLAY_TIME, &|w| write_duration(w, metadata.play_time));
    }
    field(LOCATION, &|w| w.raw(metadata.location.as_bytes()));
    field(BUILD, &|w| w.raw(metadata.build.as_bytes()));
    if let Some(section) = &metadata.fields {
        let payload = section.payload(&Limits::default())?;
        field(GAME_FIELDS, &|w| {
            write_whole_label(w, &section.label);
            w.bytes(&payload);
        });
    }
    for (tag, bytes) in &metadata.later_fields_to_write()? {
        field(*tag, &|w| w.raw(bytes));
    }
    if let Some(signature) = signature {
        field(SIGNATURE, &|w| signature.write(w));
    }
    frame::set_length(&mut header.bytes)?;
    Ok(header.bytes)
}

pub(super) fn read(frame: Frame<'_>) -> Result<Header> {
    let fingerprint = fingerprint(frame.bytes());
    let mut header = Header {
        metadata: Metadata::default(),
        ancestry: Ancestry::starting_at(SaveId {
            writer: fingerprint,
            sequence: 0,
        }),
        contents: Contents::default(),
        signature: None,
        file_size: frame.bytes().len() as u64,
        fingerprint,
    };
    for (tag, value) in split(&frame.bytes()[FIELDS_AT..])? {
        let mut reader = Reader::new(value, &Limits::default());
        read_field(&mut header, tag, &mut reader)?;
        reader.finish()?;
    }
    header.metadata.describe_fields()?;
    for extent in header.contents.extents_mut() {
        let end = header.file_size.checked_add(extent.stored_size());
        let end = end.ok_or_else(|| Error::damaged("the parts are larger than any file"))?;
        extent.range = header.file_size..end;
        header.file_size = end;
    }
    Ok(header)
}

/// Finds every tag before any value is read: an unknown one may change what the others mean.
fn split(fields: &[u8]) -> Result<Vec<(u8, &[u8])>> {
    let mut reader = Reader::new(fields, &Limits::NONE);
    let mut split: Vec<(u8, &[u8])> = Vec::new();
    while !reader.rest.is_empty() {
        let tag = reader.byte()?;
        if split.last().is_some_and(|(last, _)| tag <= *last) || tag > SIGNATURE {
            return Err(Error::damaged("the header's fields are out of order"));
        }
        if tag % 2 == 0 && ![CONTENTS, PACKS, SIGNATURE].contains(&tag) {
            return Err(too_new(&format!("the required header field {tag}")));
        }
        split.push((tag, reader.bytes()?));
    }
    match split.first() {
        Some((CONTENTS, _)) => Ok(split),
        _ => Err(Error::damaged("the header has no table of contents")),
    }
}

fn read_field(header: &mut Header, tag: u8, reader: &mut Reader<'_>) -> Result<()> {
    let metadata = &mut header.metadata;
    match tag {
        CONTENTS => header.contents = read_contents(reader)?,
        ANCESTRY => header.ancestry = Ancestry::read(reader)?,
        PACKS => pack_list::read(reader, &mut header.contents)?,
        TIME => metadata.time = read_time(reader)?,
        TITLE => metadata.title = read_text(reader)?,
        PLAY_TIME => metadata.play_time = read_duration(reader)?,
        LOCATION => metadata.location = read_text(reader)?,
        BUILD => metadata.build = read_text(reader)?,
        GAME_FIELDS => {
            let label = read_whole_label(reader)?;
            let payload = Payload::plain(reader.bytes()?.to_vec());
            metadata.fields = Some(Section::carried(label, payload));
        }
        SIGNATURE => header.signature = Some(Signature::read(reader)?),
        _ => {
            let value = std::mem::take(&mut reader.rest);
            metadata.later_fields.push((tag, value.to_vec()));
        }
    }
    Ok(())
}

/// The first field of a header, with its tag and length.
pub(super) fn contents_field(contents: &Contents) -> Vec<u8> {
    let [mut field, mut value] = [(); 2].map(|()| Writer::new(&Limits::NONE));
    write_contents(&mut value, contents);
    field.byte(CONTENTS);
    field.bytes(&value.bytes);
    field.bytes
}

fn write_contents(writer: &mut Writer, contents: &Contents) {
    writer.length(contents.shapes.len());
    for shape in &contents.shapes {
        write_extent(writer, shape);
    }
    writer.length(contents.sections.len());
    let mut lenders = shared_marks::lenders(&contents.sections).into_iter();
    for section in &contents.sections {
        writer.str(&section.name);
        match (&section.label, lenders.next().flatten()) {
            (Label::Typed { stamp, shape }, Some(lender)) => {
                writer.byte(SHARES_MARKS);
                stamp.write_without_marks(writer);
                writer.length(lender);
                writer.length(*shape);
            }
            (label, _) => write_label(writer, label, |w, &index| w.length(index)),
        }
        write_extent(writer, &section.extent);
    }
    writer.byte(contents.thumbnail.is_some().into());
    if let Some(thumbnail) = &contents.thumbnail {
        write_extent(writer, thumbnail);
    }
}

fn read_contents(reader: &mut Reader<'_>) -> Result<Contents> {
    let mut contents = Contents::default();
    for _ in 0..reader.length()? {
        contents.shapes.push(read_extent(reader)?);
    }
    for _ in 0..reader.length()? {
        let name = reader.str()?.to_owned();
        if contents.sections.last().is_some_and(|it| it.name >= name) {
            return Err(Error::damaged("the sections are out of order"));
        }
        let label = read_label(reader, &contents.sections, |reader| {
            match reader.length()? {
                index if index < contents.shapes.len() => Ok(index),
                index => Err(Error::damaged(format!("there is no shape {index}"))),
            }
        })?;
        let extent = read_extent(reader)?;
        contents.sections.push(SectionInfo {
            name,
            label,
            extent,
            packs: None,
        });
    }
    if reader.bool()? {
        contents.thumbnail = Some(read_extent(reader)?);
    }
    Ok(contents)
}

/// Writes a label with its shape in place of an index.
pub(super) fn write_whole_label(writer: &mut Writer, label: &Label<Arc<[u8]>>) {
    write_label(writer, label, |w, shape| w.bytes(shape));
}

pub(super) fn read_whole_label(reader: &mut Reader<'_>) -> Result<Label<Arc<[u8]>>> {
    read_label(reader, &[], |reader| Ok(reader.bytes()?.into()))
}

fn write_label<S>(writer: &mut Writer, label: &Label<S>, write_shape: fn(&mut Writer, &S)) {
    writer.byte(label.stamp().is_some().into());
    match label {
        Label::Opaque { version } => writer.varint((*version).into()),
        Label::Typed { stamp, shape } => {
            stamp.write(writer);
            write_shape(writer, shape);
        }
    }
}

fn read_label<S>(
    reader: &mut Reader<'_>,
    earlier: &[SectionInfo],
    read_shape: impl FnOnce(&mut Reader<'_>) -> Result<S>,
) -> Result<Label<S>> {
    Ok(match reader.byte()? {
        0 => Label::Opaque {
            version: reader.narrow()?,
        },
        1 => Label::Typed {
            stamp: Stamp::read(reader)?,
            shape: read_shape(reader)?,
        },
        SHARES_MARKS => Label::Typed {
            stamp: Stamp::read_with(reader, |reader| {
                let lender = earlier.get(reader.length()?).and_then(SectionInfo::stamp);
                let marks = lender.map(|stamp| Arc::clone(&stamp.marks));
                marks.ok_or_else(|| Error::damaged("a section shares marks that are not there"))
            })?,
            shape: read_shape(reader)?,
        },
        kind => return Err(too_new(&format!("a section of kind {kind}"))),
    })
}

fn write_extent(writer: &mut Writer, extent: &Extent) {
    writer.varint(extent.size);
    writer.varint(extent.stored_size());
    writer.raw(&extent.checksum.to_le_bytes());
}

/// The range starts at zero until all parts are known.
fn read_extent(reader: &mut Reader<'_>) -> Result<Extent> {
    Ok(Extent {
        size: reader.varint()?,
        range: 0..reader.varint()?,
        checksum: u32::from_le_bytes(reader.array()?),
    })
}

fn write_duration(writer: &mut Writer, duration: Duration) {
    writer.varint(duration.as_secs());
    writer.varint(duration.subsec_nanos().into());
}

fn read_duration(reader: &mut Reader<'_>) -> Result<Duration> {
    match (reader.varint()?, reader.narrow()?) {
        (seconds, nanos @ ..1_000_000_000) => Ok(Duration::new(seconds, nanos)),
        _ => Err(Error::damaged("a time has too many nanoseconds")),
    }
}

/// A time that this platform cannot hold is no reason to lose the save.
fn read_time(reader: &mut Reader<'_>) -> Result<Option<SystemTime>> {
    Ok(UNIX_EPOCH.checked_add(read_duration(reader)?))
}

fn read_text(reader: &mut Reader<'_>) -> Result<String> {
    let text = str::from_utf8(std::mem::take(&mut reader.rest));
    let damaged = |_| Error::new(ErrorKind::Damaged, "a text in the header is not UTF-8");
    text.map(str::to_owned).map_err(damaged)
}

/// 64-bit FNV-1a.
fn fingerprint(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// Whether a reader keeps a field with this tag without knowing what it is.
#[cfg(feature = "json")]
pub(super) fn is_later(tag: u8) -> bool {
    GAME_FIELDS < tag && tag < SIGNATURE && tag % 2 == 1
}
