//! A header in words and as JSON.

use savegame::inspect::SectionInfo;
use savegame::protection::ProtectionMode;
use savegame::{Document, ErrorKind, Header, Limits, SlotInfo, SlotStatus};
use serde_json::{Value as Json, json};

pub use savegame_desk::words::{play_time, time};

pub fn protection(mode: Option<ProtectionMode>) -> &'static str {
    match mode {
        None => "none",
        Some(ProtectionMode::Signed) => "signed",
        Some(_) => "encrypted",
    }
}

pub fn slot_status(slot: &SlotInfo) -> &'static str {
    match slot.status {
        SlotStatus::Ready => "ok",
        SlotStatus::Recoverable => "damaged, has a backup",
        SlotStatus::Missing => "no file",
        SlotStatus::Unreadable(kind) => status(kind),
        _ => "unreadable",
    }
}

/// A file's problem in a few words.
pub fn status(problem: ErrorKind) -> &'static str {
    match problem {
        ErrorKind::Damaged => "damaged",
        ErrorKind::NotASave => "not a save",
        ErrorKind::TooNew => "too new",
        ErrorKind::WrongKey => "needs a key",
        ErrorKind::Tampered => "edited",
        _ => "unreadable",
    }
}

/// The schema and version of the main section, and how many other sections there are.
pub fn version(header: &Header) -> Option<String> {
    let section = header
        .section(Document::MAIN)
        .or(header.sections().first())?;
    let schema = section
        .stamp()
        .and_then(|it| it.schema())
        .map(|it| format!("{it} "));
    let more = (header.sections().len() > 1).then(|| format!(", +{}", header.sections().len() - 1));
    Some(format!(
        "{}v{}{}",
        schema.unwrap_or_default(),
        section.version(),
        more.unwrap_or_default()
    ))
}

/// The game's own fields of a header, as one line of JSON, or why they cannot be read.
pub fn fields(header: &Header, limits: &Limits) -> Option<Result<String, savegame::Error>> {
    let value = header.metadata().fields.as_ref()?.value(limits);
    Some(value.map(|value| format!("{:.4096}", value.root())))
}

pub fn header(header: &Header, limits: &Limits) -> Json {
    let metadata = header.metadata();
    let fields = fields(header, limits).and_then(Result::ok);
    json!({
        "format": header.format_version(),
        "title": metadata.title,
        "time": metadata.time.map(time),
        "play_seconds": metadata.play_time.as_secs_f64(),
        "location": metadata.location,
        "build": metadata.build,
        "fields": fields.map(|text| serde_json::from_str(&text).unwrap_or(Json::String(text))),
        "id": header.id().to_string(),
        "playthrough": header.playthrough().to_string(),
        "sequence": header.id().sequence(),
        "protection": protection(header.protection()),
        "thumbnail_bytes": header.thumbnail_size(),
        "packs_bytes": header.packs_size(),
        "sections": header.sections().iter().map(section).collect::<Json>(),
    })
}

fn section(section: &SectionInfo) -> Json {
    json!({
        "name": section.name(),
        "schema": section.stamp().and_then(|stamp| stamp.schema()),
        "version": section.version(),
        "root": section.stamp().map(|stamp| stamp.root()),
        "is_table": section.is_table(),
        "bytes": section.size(),
        "stored_bytes": section.stored_size(),
    })
}
