//! Text files as editors and shells save them.

use anyhow::{Result, bail};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;

/// Takes UTF-8 and UTF-16, with or without a byte order mark. The text must start with ASCII.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let unmarked = match bytes {
        [1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_malformed) = unmarked.decode(bytes);
    if is_malformed || (encoding != UTF_8 && text.contains('\0')) {
        let before = text.split(['\u{fffd}', '\0']).next().unwrap_or_default();
        let (line, name) = (before.split('\n').count(), encoding.name());
        bail!("line {line} is not {name}; save the file as UTF-8");
    }
    Ok(match text.starts_with('\u{feff}') {
        true => text.trim_start_matches('\u{feff}').to_owned().into(),
        false => text,
    })
}
