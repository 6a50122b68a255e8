//! Names of slots and users as file names that work on every system.

use super::unicode_9::is_in_unicode_9;
use crate::{Error, ErrorKind, Result};
use std::fmt::Write;
use unicode_normalization::{UnicodeNormalization, is_nfc};

const EXTENSION: &str = ".sav";
/// File systems allow 255 bytes, and the extension and a kept file's suffix take at most 35.
const MAX_ESCAPED_LENGTH: usize = 220;

pub(super) fn file_name(slot: &str) -> Result<String> {
    Ok(within_limit(escape_for_apfs(&escape(slot)))? + EXTENSION)
}

/// The slot that a file is, if it ends in `.sav`.
///
/// A player can give a file a name that `escape` would not, which then stands for itself.
pub fn slot_of(file_name: &str) -> Option<String> {
    let (stem, extension) = file_name.split_at_checked(file_name.len().checked_sub(4)?)?;
    // macOS puts a file's attributes into `._NAME` on other systems' drives, and in archives.
    if !extension.eq_ignore_ascii_case(EXTENSION) || file_name.starts_with("._") {
        return None;
    }
    // Some file systems hand names back decomposed.
    let stem: String = match stem.is_ascii() {
        true => stem.to_owned(),
        false => stem.nfc().collect(),
    };
    if !stem.contains('%') {
        return Some(stem);
    }
    // The first release did not escape for APFS.
    let is_spelled_so = |name: &String| {
        let escaped = escape(name);
        escaped == stem || escape_for_apfs(&escaped) == stem
    };
    Some(unescape(&stem).filter(is_spelled_so).unwrap_or(stem))
}

/// What the keys of a user's files start with.
pub fn user_folder(user: &str) -> Result<String> {
    let escaped = escape_within_limit(user)?;
    // `Alice` and `alice` are two users, also where the file system sees one name.
    Ok(match user.is_ascii() && fold(user) == user {
        true => format!("users/{escaped}/"),
        false => format!("users/{escaped}~{:08x}/", crc32fast::hash(user.as_bytes())),
    })
}

/// Equal for names that differ only by case or Unicode form.
pub fn fold(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    // Both ways, because case maps are not one to one: think of ß and ẞ, or σ and ς.
    let lower = name.nfd().flat_map(char::to_lowercase);
    let upper = lower.flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase).nfd().collect()
}

pub(crate) fn escape_within_limit(name: &str) -> Result<String> {
    within_limit(escape(name))
}

fn within_limit(escaped: String) -> Result<String> {
    if escaped.len() > MAX_ESCAPED_LENGTH {
        let message = format!(
            "the name takes {} bytes as a file name, over the limit of {MAX_ESCAPED_LENGTH}; \
             shorten it, and put the long text in the save's title",
            escaped.len()
        );
        return Err(Error::new(ErrorKind::BadName, message));
    }
    Ok(escaped)
}

/// Writes what some system would refuse or change as `%` and two hex digits for each byte.
fn escape(name: &str) -> String {
    if name.is_empty() {
        return "%".to_owned();
    }
    let readable = escape_where(name, is_unsafe);
    if is_nfc(name) && is_nfc(&readable) {
        return readable;
    }
    escape_where(name, |char| is_unsafe(char) || !char.is_ascii())
}

fn escape_where(name: &str, is_unsafe: fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(name.len());
    for (at, char) in name.char_indices() {
        let at_edge = at == 0 || at + char.len_utf8() == name.len();
        if is_unsafe(char) || at_edge && matches!(char, '.' | ' ') || at == 0 && is_device(name) {
            push_escaped(&mut escaped, char);
        } else {
            escaped.push(char);
        }
    }
    escaped
}

/// Escapes what APFS may refuse in a name that is safe everywhere else, such as a recent emoji.
pub(super) fn escape_for_apfs(name: &str) -> String {
    let keeping = |is_kept: fn(char) -> bool| {
        let mut escaped = String::with_capacity(name.len());
        for char in name.chars() {
            match char.is_ascii() || is_kept(char) {
                true => escaped.push(char),
                false => push_escaped(&mut escaped, char),
            }
        }
        escaped
    };
    let readable = keeping(is_in_unicode_9);
    // A hex digit and a combining mark after it are one character to some file systems.
    match readable == name || is_nfc(&readable) {
        true => readable,
        false => keeping(|_| false),
    }
}

fn push_escaped(escaped: &mut String, char: char) {
    for byte in char.encode_utf8(&mut [0; 4]).bytes() {
        write!(escaped, "%{byte:02X}").expect("a string takes any write");
    }
}

fn is_unsafe(char: char) -> bool {
    // On Windows, `LONGNA~1` is a second name of another file.
    char.is_control()
        || r#"%~<>:"/\|?*"#.contains(char)
        // Invisible characters, some of which HFS+ ignores.
        || matches!(char, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(char, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Windows takes these for devices, whatever extension follows.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_digit = |it: &str| it.chars().count() == 1 && "0123456789¹²³".contains(it);
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(is_digit)
}

fn unescape(stem: &str) -> Option<String> {
    if stem == "%" {
        return Some(String::new());
    }
    let mut pieces = stem.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend_from_slice(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_are_readable_and_safe() {
        for (slot, file) in [
            ("Slot 1", "Slot 1.sav"),
            ("セーブ 一", "セーブ 一.sav"),
            ("v1.2 (copy)", "v1.2 (copy).sav"),
            ("Sector:01", "Sector%3A01.sav"),
            ("CON", "%43ON.sav"),
            ("nul .txt", "%6Eul .txt.sav"),
            ("COM²", "%43OM².sav"),
            ("COM12", "COM12.sav"),
            ("a.", "a%2E.sav"),
            ("../x", "%2E.%2Fx.sav"),
            ("100%", "100%25.sav"),
            ("", "%.sav"),
            ("e\u{301}", "e%CC%81.sav"),
            (":\u{301}", "%3A%CC%81.sav"),
            ("🦊 é", "🦊 é.sav"),
            ("🥰 é", "%F0%9F%A5%B0 é.sav"),
            ("\u{378}\u{fdd0}", "%CD%B8%EF%B7%90.sav"),
            ("._a", "%2E_a.sav"),
        ] {
            assert_eq!(file_name(slot).unwrap(), file);
        }
    }

    #[test]
    fn every_short_name_of_awkward_characters_comes_back() {
        let alphabet = "aA%4 ./\\~\0é\u{301}\u{212b}が\u{3099}ß\u{202e}😀🥺";
        let mut names = vec![String::new()];
        for _ in 0..3 {
            let longer = |name: &String| {
                let name = name.clone();
                alphabet.chars().map(move |char| format!("{name}{char}"))
            };
            names = names.iter().flat_map(longer).collect();
            for name in &names {
                let file = file_name(name).unwrap();
                assert_eq!(slot_of(&file).as_ref(), Some(name));
                let decomposed: String = file.nfd().collect();
                assert_eq!(slot_of(&decomposed).as_ref(), Some(name));
            }
        }
    }

    #[test]
    fn case_and_form_fold_together() {
        for (a, b) in [("Slot", "sLOT"), ("É", "e\u{301}"), ("ß", "ẞ"), ("ς", "Σ")] {
            assert_eq!(fold(a), fold(b));
        }
        assert_ne!(fold("e"), fold("é"));
    }
}
