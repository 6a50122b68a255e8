//! Times, sizes and values as people read them.

use crate::tools::Children;
use savegame::value::{Part, PartKind};
use std::time::{Duration, SystemTime};

/// The start of the year 10000, where RFC 3339 ends.
const END_OF_DATES: u64 = 253_402_300_800;

/// `2030-03-17T17:46:40Z`.
pub fn time(time: SystemTime) -> String {
    match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(since) if since.as_secs() < END_OF_DATES => {
            humantime::format_rfc3339_seconds(time).to_string()
        }
        Ok(_) => "after 9999".to_owned(),
        Err(_) => "before 1970".to_owned(),
    }
}

/// `1:02:05`.
pub fn play_time(played: Duration) -> String {
    let seconds = played.as_secs();
    format!(
        "{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

/// `1.5 kB`.
pub fn bytes(count: u64) -> String {
    match count as f64 {
        ..1e3 => format!("{count} B"),
        count @ ..999_950.0 => format!("{:.1} kB", count / 1e3),
        count @ ..999_950e3 => format!("{:.1} MB", count / 1e6),
        count => format!("{:.1} GB", count / 1e9),
    }
}

/// `1 item`, or `1,200 items`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {}", if count == 1 { one } else { many })
}

/// A value on one short line. It costs little, however large the value is.
pub fn summary(part: Part<'_>) -> String {
    /// To show the start of a value is to find its first field's end, so a larger one is counted.
    const SMALL: usize = 2048;
    match part.kind() {
        PartKind::None => "none".to_owned(),
        PartKind::Unsigned(number) => number.to_string(),
        PartKind::Signed(number) => number.to_string(),
        PartKind::Blob(blob) => format!(
            "{} that the save does not describe",
            bytes(blob.len() as u64)
        ),
        PartKind::Duration(_) => part.to_string().replace('"', ""),
        PartKind::List(1..=4) if part.size() <= 32 => inline(part),
        PartKind::List(length) | PartKind::Set(length) => counted(length, "item", "items"),
        PartKind::Map(length) => counted(length, "entry", "entries"),
        PartKind::Variant(name) => match part.children().next() {
            Some((_, fields)) => format!("{} ({})", name.escape_debug(), summary(fields)),
            None => name.escape_debug().to_string(),
        },
        PartKind::Struct | PartKind::Tuple if part.size() > SMALL => {
            counted(Children::count(part), "field", "fields")
        }
        PartKind::Struct | PartKind::Tuple => inline(part),
        _ => format!("{part:.200}"),
    }
}

fn inline(part: Part<'_>) -> String {
    const MOST: usize = 6;
    let child = |(step, child): (_, Part<'_>)| {
        let text = match child.kind() {
            PartKind::Struct => "{…}".to_owned(),
            PartKind::Variant(name) => name.escape_debug().to_string(),
            PartKind::Tuple if child.size() <= 32 => inline(child),
            PartKind::Tuple => "[…]".to_owned(),
            _ if crate::world::link(child).is_some() => "link".to_owned(),
            _ => summary(child),
        };
        match step {
            savegame::value::PathSegment::Field(name) => format!("{}: {text}", name.escape_debug()),
            _ => text,
        }
    };
    let mut shown: Vec<_> = part.children().take(MOST).map(child).collect();
    shown.extend((Children::count(part) > MOST).then(|| "…".to_owned()));
    match part.kind() {
        PartKind::Struct => shown.join(",  "),
        _ => format!("[{}]", shown.join(", ")),
    }
}
