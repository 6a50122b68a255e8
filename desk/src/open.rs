//! Opens any file, and says in plain words what state it is in.

use crate::{Access, Save, salvage};
use savegame::protection::Protection;
use savegame::{Document, Error, ErrorKind, Header};

/// What state a file is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Nothing is wrong with it.
    Sound,
    /// It is signed, and no key was given.
    SignedWithoutKey,
    /// Its packs are not beside it, or are damaged.
    TablesUnread,
    /// It is damaged, and this is what is left.
    Salvaged,
    /// It was changed after it was signed.
    Tampered,
    /// It is encrypted or signed, and none of the keys is its own.
    NeedsKey,
    /// It is damaged, and nothing can be read.
    Ruined,
    /// It is in a later format.
    TooNew,
    /// It is not a save of savegame's.
    Foreign,
    /// It is over a limit, or needs a feature that this build lacks.
    Unreadable,
}

impl Condition {
    /// What it means, for someone who knows neither Rust nor the format.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Sound => "This save is sound.",
            Self::SignedWithoutKey => {
                "This save is signed. You can read it, and edit it with the game's key."
            }
            Self::TablesUnread => {
                "This file is only part of the save: its tables are in the folder `packs`. The rest can be edited, and the tables stay as they are."
            }
            Self::Salvaged => {
                "This save is damaged. This is what could be read, and it can only be saved as a copy."
            }
            Self::Tampered => {
                "This save was changed after the game signed it. It can only be saved as a copy."
            }
            Self::NeedsKey => {
                "This save is locked. Its values can be read only with the game's key."
            }
            Self::Ruined => "This save is too damaged to read. An earlier copy of it may be sound.",
            Self::TooNew => {
                "This save is in a newer format. It is not damaged: open it with a newer version of this tool."
            }
            Self::Foreign => "This file is not a save that this tool can read.",
            Self::Unreadable => {
                "This save is not damaged as far as can be told, but this tool cannot open it."
            }
        }
    }
}

impl Save {
    /// Opens as much of a file as can be read. Its [`condition`](Self::condition) says how much.
    ///
    /// `path` is where the file is, if it may have packs beside it.
    pub fn open(file: &[u8], path: Option<&std::path::Path>, access: &Access) -> Self {
        let access = access.narrowed_to(file);
        let error = match Document::from_bytes_with(file, &access.load_options()) {
            Ok(loaded) => {
                let is_protected = loaded
                    .value
                    .header()
                    .is_some_and(|it| it.protection().is_some());
                let condition = match is_protected && access.keys.is_empty() {
                    true => Condition::SignedWithoutKey,
                    false => Condition::Sound,
                };
                return Self::whole(loaded.value, path, condition, access);
            }
            Err(error) => error,
        };
        let opened = match error.kind() {
            ErrorKind::Damaged | ErrorKind::NotASave => salvage::open(file, path, &access),
            ErrorKind::Tampered => {
                let options = access.load_options_with(Protection::accept_tampered);
                let loaded = Document::from_bytes_with(file, &options);
                loaded.map(|it| Self::whole(it.value, path, Condition::Tampered, access.clone()))
            }
            _ => Err(error),
        };
        opened.unwrap_or_else(|error| Self::unopened(file, &error, access))
    }

    fn unopened(file: &[u8], error: &Error, access: Access) -> Self {
        let cause = Some(sentence(&error.to_string()));
        let (condition, finding) = match error.kind() {
            ErrorKind::WrongKey if access.keys.is_empty() => (Condition::NeedsKey, None),
            ErrorKind::WrongKey => (
                Condition::NeedsKey,
                Some("It is under another key than the one given.".into()),
            ),
            ErrorKind::NotASave => (Condition::Foreign, likeness(file).map(str::to_owned)),
            ErrorKind::Damaged | ErrorKind::Tampered => (Condition::Ruined, cause),
            ErrorKind::TooNew => (
                Condition::TooNew,
                Some(sentence(&error.without_hints().to_string())),
            ),
            _ => (Condition::Unreadable, cause),
        };
        let mut save = Self::new(Document::new(), Vec::new(), condition, access);
        save.header = Header::from_bytes(file).ok();
        save.findings.extend(finding);
        save
    }
}

fn likeness(file: &[u8]) -> Option<&'static str> {
    let start = &file[..file.len().min(256)];
    Some(match start {
        [b'G', b'V', b'A', b'S', ..] => {
            "It is an Unreal Engine save, which `cargo savegame import-unreal` reads."
        }
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => {
            "It is an archive. Unpack it, and open the save in it."
        }
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => "It is a picture.",
        _ if start.starts_with(b"SQLite format 3") => "It is an SQLite database.",
        _ if start
            .iter()
            .all(|it| *it >= b' ' || it.is_ascii_whitespace()) =>
        {
            "It looks like text, which any text editor opens."
        }
        _ => return None,
    })
}

/// An error's message with a capital and a full stop.
fn sentence(message: &str) -> String {
    let mut chars = message.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first.chain(chars).chain(['.']).collect()
}
