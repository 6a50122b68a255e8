//! Reads what is left of a damaged file.

use crate::path::{is_within, join};
use crate::tools::{Gap, GapKind, Harm, remains};
use crate::words::{bytes, counted};
use crate::{Access, Condition, Content, Entry, Save, tables};
use savegame::__private::quoted;
use savegame::inspect::{Checksum, Region, diagnose};
use savegame::value::{Part, PartKind, PathSegment};
use savegame::{Document, Header, LoadOptions, Result};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

/// In a part of this many bytes, other damage passes for one flipped bit once in 8,192 times, and
/// in a larger one more often.
const SURELY_MENDED: u64 = 64 << 10;

pub(crate) fn open(file: &[u8], path: Option<&Path>, access: &Access) -> Result<Save> {
    let (mut mended, mut findings) = (file.to_vec(), Vec::new());
    if Header::from_bytes(file).is_err() && mend_header(&mut mended) {
        findings.push(flipped_back(&Region::Header));
    }
    let header = Header::from_bytes(&mended)?;
    let (size, due) = (mended.len() as u64, header.file_size());
    let with_packs = due.saturating_add(header.packs_size());
    if size > due && size != with_packs {
        mended.truncate(due as usize);
        findings.push(match size < with_packs {
            true => {
                "The file is cut short within its tables, or has stray bytes in their place.".into()
            }
            false => format!(
                "{} after the end of the save were passed over.",
                bytes(size - due)
            ),
        });
    } else if size < due {
        findings.push(match (bytes(size), bytes(due)) {
            (has, of) if has != of => format!("The file is cut short: it has {has} of {of}."),
            _ => format!("The file is cut short: it has {size} B of {due} B."),
        });
    }
    let access = access.narrowed_to(&mended);

    // Worse damage can look like one flipped bit, so a mend stands only if its part then reads.
    let (mut flips, mut doubtful) = (Vec::new(), Vec::new());
    for checksum in diagnose(&mended, &LoadOptions::new()).checksums {
        if let Some((at, bit)) = flipped_bit(&checksum) {
            mended[at] ^= bit;
            if let (Region::Section(name), true) = (
                &checksum.region,
                checksum.range.end - checksum.range.start > SURELY_MENDED,
            ) {
                doubtful.push(name.clone());
            }
            flips.push((checksum.region, at, bit));
        }
    }
    let mut save = read(&mended, path, &access)?;
    let count = flips.len();
    flips.retain(|(region, at, bit)| {
        let is_refuted = matches!(region, Region::Section(name)
            if save.entry(name).is_some_and(|it| matches!(it.content, Content::NotUnderstood(_))));
        if is_refuted {
            mended[*at] ^= bit;
        }
        !is_refuted
    });
    if flips.len() < count {
        save = read(&mended, path, &access)?;
    }
    findings.extend(flips.iter().map(|it| flipped_back(&it.0)));
    for name in doubtful {
        if save.doubt(&name) {
            findings.push(format!("Section {name:?} is so large that worse damage could look the same, so a value in it may be wrong."));
        }
    }
    save.findings.splice(0..0, findings);
    Ok(save)
}

fn read(file: &[u8], path: Option<&Path>, access: &Access) -> Result<Save> {
    let options = access.load_options();
    if let Ok(loaded) = Document::from_bytes_with(file, &options) {
        return Ok(Save::whole(
            loaded.value,
            path,
            Condition::Salvaged,
            access.clone(),
        ));
    }
    let left = remains(file, &options)?;
    let mut document = Document::new().with_limits(access.limits);
    *document.metadata_mut() = left.header.metadata().clone();
    document.set_thumbnail(left.thumbnail.as_deref());
    let sections = Vec::from_iter(
        left.header
            .sections()
            .iter()
            .map(|it| it.name())
            .zip(left.sections),
    );
    let tables = left.header.sections().iter().filter(|it| it.is_table());
    let tables = BTreeSet::from_iter(tables.map(|it| it.name()));
    // Beside a table, a file has only the declarations of its types.
    let declared_by = |name| tables::table_of(name, |it| tables.contains(it));
    for (name, it) in &sections {
        let has_no_table = declared_by(name).is_some_and(|it| document.section(it).is_none());
        if let Some(section) = it.section.clone().filter(|_| !has_no_table) {
            document.insert_section(name, section);
        }
    }
    let whole = Save::whole(document, path, Condition::Salvaged, access.clone());
    let mut entries = Vec::from_iter(
        whole
            .entries()
            .map(|(name, it)| (name.to_owned(), it.clone())),
    );
    let mut findings = Vec::new();
    for (name, it) in sections.into_iter().filter(|it| it.1.harm.is_some()) {
        // A table that is read gets new declarations, and one that is lost needs none.
        let is_folded = |table| whole.document.section(table).is_some_and(tables::is_folded);
        if declared_by(name).is_some_and(|it| !is_folded(it)) {
            continue;
        }
        let read = whole
            .entry(name)
            .cloned()
            .unwrap_or_else(|| Entry::of(None, &access.limits));
        let entry = Entry {
            harm: it.harm,
            gaps: it.gaps,
            ..read
        };
        findings.extend(match tables.contains(name) {
            true => Some(format!(
                "The table {name:?} is lost, with all its entries. An earlier save may have it."
            )),
            false => harm(name, &entry),
        });
        // It takes the place of the one of its name.
        entries.push((name.to_owned(), entry));
    }
    findings.extend(whole.findings);
    if left.lacks_descriptions {
        findings.push("The names inside its serde values are lost, so those show as bytes.".into());
    }
    if left.thumbnail.is_none() && left.header.thumbnail_size().is_some() {
        findings.push("The thumbnail is lost.".into());
    }
    if left.header.protection().is_some() {
        findings.push("Its signature cannot vouch for its values.".into());
    }
    let mut save = Save::new(whole.document, entries, Condition::Salvaged, access.clone());
    (save.header, save.findings) = (Some(left.header), findings);
    Ok(save)
}

pub(crate) fn harm(name: &str, entry: &Entry) -> Option<String> {
    let gaps = counted(entry.gaps.len(), "place is", "places are");
    let fate = match (entry.harm?, &entry.content) {
        (Harm::ShapeLost, _) => "is lost, since the names and types of its values are".to_owned(),
        (_, Content::Lost) => "is lost".to_owned(),
        (Harm::CutShort, _) => format!("is cut short: {gaps} marked as missing"),
        (Harm::Altered, _) if entry.gaps.is_empty() => {
            "is altered, so any of its values may be wrong".to_owned()
        }
        (Harm::Altered, _) => {
            format!("is altered, so any of its values may be wrong, and {gaps} marked as missing")
        }
    };
    Some(format!("Section {name:?} {fate}."))
}

fn flipped_back(region: &Region) -> String {
    format!("One bit of {region} was flipped. With it flipped back, the checksum holds again.")
}

/// The bytes that say where the header ends and what its checksum is.
const FRAME: usize = 20;

fn mend_header(file: &mut [u8]) -> bool {
    let checksums = diagnose(file, &LoadOptions::new()).checksums;
    let in_fields = checksums
        .first()
        .and_then(flipped_bit)
        .filter(|it| it.0 >= FRAME);
    let in_frame = (0..8 * FRAME.min(file.len())).map(|bit| (bit / 8, 1 << (bit % 8)));
    in_fields.into_iter().chain(in_frame).any(|(at, bit)| {
        file[at] ^= bit;
        let is_mended = Header::from_bytes(file).is_ok();
        file[at] ^= if is_mended { 0 } else { bit };
        is_mended
    })
}

/// The offset and the mask of the one bit whose flip explains a mismatch.
///
/// A CRC is linear: the difference of two checksums depends only on how far from the end the bit is.
fn flipped_bit(checksum: &Checksum) -> Option<(usize, u8)> {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    let difference = Some(checksum.computed? ^ checksum.stored).filter(|it| *it != 0)?;
    let mut effect = 1_u32;
    for at in checksum.range.clone().rev() {
        for bit in (0..8).rev() {
            effect = (effect >> 1) ^ (POLYNOMIAL * (effect & 1));
            if effect == difference {
                return Some((at as usize, 1 << bit));
            }
        }
    }
    None
}

/// A part at `path` as indented JSON, with a text in angle brackets wherever something is missing.
pub fn marked_json<'a>(part: Part<'a>, path: &'a str, gaps: &'a [Gap]) -> impl Display + 'a {
    fmt::from_fn(move |f| write_marked(part, path, gaps, 0, f))
}

fn write_marked(
    part: Part<'_>,
    path: &str,
    gaps: &[Gap],
    level: usize,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    if gaps
        .iter()
        .any(|it| it.kind == GapKind::Value && is_within(path, &it.path))
    {
        return f.write_str("\"<missing>\"");
    }
    if !gaps.iter().any(|it| is_within(&it.path, path)) {
        return part.write(Some(level), f);
    }
    let is_object = match (part.kind(), part.children().next()) {
        (PartKind::Map(_), Some((PathSegment::Key { key, .. }, _))) => {
            matches!(key.kind(), PartKind::String(_))
        }
        (kind, _) => matches!(kind, PartKind::Struct | PartKind::Variant(_)),
    };
    let (indent, mut comma) = ("  ".repeat(level), "");
    f.write_str(if is_object { "{" } else { "[" })?;
    for (step, child) in part.children() {
        write!(f, "{}\n{indent}  ", std::mem::replace(&mut comma, ","))?;
        let mut end = "";
        match (step, part.kind()) {
            (PathSegment::Field(name), _) => write!(f, "{}: ", quoted(name))?,
            (PathSegment::Key { key, .. }, _) if is_object => write!(f, "{key}: ")?,
            (PathSegment::Key { key, .. }, PartKind::Map(_)) => {
                write!(f, "[{key}, ")?;
                end = "]";
            }
            _ => {}
        }
        write_marked(child, &join(path, step), gaps, level + 1, f)?;
        f.write_str(end)?;
    }
    for gap in gaps.iter().filter(|it| it.path == path) {
        if let GapKind::Items(count) = gap.kind {
            let value = if is_object { ": null" } else { "" };
            write!(f, "{comma}\n{indent}  \"<{count} more missing>\"{value}")?;
        }
    }
    write!(f, "\n{indent}{}", if is_object { "}" } else { "]" })
}
