//! The file in which a release keeps the values that it generated for all roots.
//!
//! It has a batch for each version and root, named `v2-1a2b3c4d/Hero`. A schema does not say which
//! root is a section and which a component, so documents are put together when they are checked.
//! The values for the conditions of the next version are apart, in `v2-1a2b3c4d/Hero/if`.

use super::folder::version_name;
use savegame_core::seam::methods::*;
use savegame_core::seam::{
    Contents, Descriptions, NO_LIMITS, Target, Writer, batch_shape, record_shape,
};
use savegame_core::{Document, Limits, Result, Section};
use std::collections::BTreeMap;

/// The `build` in that file's header.
pub(super) const BUILD: &str = "generated samples";

/// The `build` of a file with one generated value, as the first release wrote them.
pub(super) const BUILD_OF_ONE: &str = "generated sample";

/// A payload, with the descriptions of its serde values.
pub(super) type Payload = (Vec<u8>, Descriptions);

/// The values of every root at one version. Each root has at least one.
pub(super) type Values = Vec<Vec<Section>>;

/// How the name of a batch for conditions ends.
const CONDITIONS: &str = "/if";

/// What a batch's values were made for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Version,
    Conditions,
}

/// What a file holds, by the version's name, or by the batch's if it is for conditions.
pub(super) fn read(file: &Document, limits: &Limits) -> Result<BTreeMap<String, Values>> {
    let mut versions = BTreeMap::<_, Values>::new();
    for (name, batch) in file.sections() {
        let values = Vec::from_iter(records(batch, limits)?.into_iter().map(|it| it.1));
        let name = match purpose(name) {
            Purpose::Version => version_name(batch.typed()?.0),
            Purpose::Conditions => name.to_owned(),
        };
        let roots = versions.entry(name).or_default();
        roots.extend((!values.is_empty()).then_some(values));
    }
    Ok(versions)
}

pub(super) fn purpose(name: &str) -> Purpose {
    match name.ends_with(CONDITIONS) {
        true => Purpose::Conditions,
        false => Purpose::Version,
    }
}

/// Adds the first value of each root that `values` lacks, so that both ends of a step are there.
pub(super) fn complete<'a>(values: &mut Values, others: impl Iterator<Item = &'a Vec<Section>>) {
    for other in others {
        let root = other[0].stamp().map(|it| it.root());
        if values
            .iter()
            .all(|own| own[0].stamp().map(|it| it.root()) != root)
        {
            values.push(vec![other[0].clone()]);
        }
    }
}

/// The file with these values after those that it has.
pub(super) fn extended(
    file: Option<&[u8]>,
    purpose: Purpose,
    new: &[(&Target, Vec<Payload>)],
) -> Result<Vec<u8>> {
    let mut document = Document::new();
    document.metadata_mut().build = BUILD.to_owned();
    if let Some(file) = file {
        for (name, section) in Document::from_bytes(file)?.value.sections() {
            document.insert_section(name, section.detached());
        }
    }
    for (version, payloads) in new {
        let stamp = version.stamp();
        let ending = if purpose == Purpose::Conditions {
            CONDITIONS
        } else {
            ""
        };
        let name = format!("{}/{}{ending}", version_name(stamp), stamp.root());
        let (mut out, mut count) = (Writer::new(&NO_LIMITS), 0);
        out.length(0);
        let mut start = |out: &mut Writer| {
            count += 1;
            out.length(count);
        };
        if let Some(batch) = document.section(&name) {
            batch.each_record(&NO_LIMITS, |_, record| {
                start(&mut out);
                out.copy(record);
            })?;
        }
        for (bytes, descriptions) in payloads {
            start(&mut out);
            out.copy_from(bytes, descriptions, 0..bytes.len());
        }
        out.replace_length(0..1, count);
        let (shape, descriptions) = (version.shape_of(Contents::Batch), out.take_descriptions());
        let batch = Section::from_parts(stamp.clone(), shape, out.bytes);
        document.insert_section(&name, batch.described(descriptions));
    }
    document.to_bytes()
}

/// The document that has each root's value of this index. A root with fewer begins again.
pub(super) fn document(values: &Values, index: usize) -> Result<Document> {
    let mut document = Document::new();
    for section in values.iter().map(|own| &own[index % own.len()]) {
        document.insert_section(section.typed()?.0.root(), section.clone());
    }
    Ok(document)
}

/// A batch that has `value` under each key.
pub(super) fn repeated(value: &Section, keys: impl Iterator<Item = u64>) -> Result<Section> {
    let (keys, mut out) = (Vec::from_iter(keys), Writer::new(&NO_LIMITS));
    out.length(keys.len());
    value.value(&NO_LIMITS)?.decode_by(|bytes, _| {
        for key in keys {
            out.varint(key);
            out.copy(bytes);
        }
        Ok(())
    })?;
    let ((stamp, shape), descriptions) = (value.typed()?, out.take_descriptions());
    let batch = Section::from_parts(stamp.clone(), &batch_shape(shape)?, out.bytes);
    Ok(batch.described(descriptions))
}

/// Each record of a batch as a section of its own, with its key.
pub(super) fn records(batch: &Section, limits: &Limits) -> Result<Vec<(u64, Section)>> {
    let (stamp, shape) = batch.typed()?;
    let (shape, mut records) = (record_shape(shape)?, Vec::new());
    batch.each_record(limits, |key, record| {
        let mut out = Writer::new(limits);
        out.copy(record);
        let descriptions = out.take_descriptions();
        let section = Section::from_parts(stamp.clone(), &shape, out.bytes);
        records.push((key, section.described(descriptions)));
    })?;
    Ok(records)
}
