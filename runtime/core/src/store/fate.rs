//! What becomes of a file that is replaced. The table is in `docs/durability.md`.

use super::KeptReason;
use crate::ancestry::Ancestry;
use crate::inspect::{SectionInfo, Stamp};
use crate::{Document, Header};

/// The file that a slot holds.
#[derive(Clone, Copy)]
pub(super) enum Old<'a> {
    Damaged,
    /// It was edited, or lacks a signature that is required.
    Distrusted,
    /// It is a later build's or another game's, and is replaced all the same.
    Incompatible,
    Sound(&'a Header, Shapes),
}

/// How the shapes of the old file's sections compare with those of the same names in the new one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shapes {
    Same,
    Changed,
}

/// The save that replaces it.
#[derive(Clone, Copy)]
pub(super) struct New<'a> {
    /// The saves that it continues.
    pub(super) ancestry: Option<&'a Ancestry>,
    pub(super) document: &'a Document,
    pub(super) is_protected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// It is the next backup, and then it goes.
    Rotated,
    RotatedAndKept(KeptReason),
    /// It is no use as a backup.
    Kept(KeptReason),
}

pub(super) fn decide(old: Old<'_>, new: New<'_>) -> Fate {
    let (header, shapes) = match old {
        Old::Damaged => return Fate::Kept(KeptReason::Damaged),
        Old::Distrusted => return Fate::Kept(KeptReason::Protection),
        Old::Incompatible => return Fate::Kept(KeptReason::OtherBuild),
        Old::Sound(header, shapes) => (header, shapes),
    };
    let document = new.document;
    let mut sections = header.sections().iter();
    Fate::RotatedAndKept(if !continues(new.ancestry, header) {
        KeptReason::NotContinued
    } else if shapes == Shapes::Changed || sections.any(|it| has_other_version(it, document)) {
        KeptReason::OtherVersion
    } else if header.protection().is_some() && !new.is_protected {
        KeptReason::Protection
    } else if loses_sections(header, document) {
        KeptReason::LostSections
    } else {
        return Fate::Rotated;
    })
}

pub(super) fn continues(new: Option<&Ancestry>, old: &Header) -> bool {
    new.is_some_and(|it| it.includes(old.id()))
}

fn has_other_version(old: &SectionInfo, new: &Document) -> bool {
    let new = new.section(old.name());
    new.is_some_and(|new| (old.version(), old.stamp()) != (new.version(), new.stamp()))
}

/// Whoever read this very file and removed a section meant to.
fn loses_sections(old: &Header, new: &Document) -> bool {
    let is_lost = |it: &SectionInfo| new.section(it.name()).is_none() && !is_passing_part(it, new);
    new.has_lost_since(old) || !new.was_read_from(old) && old.sections().iter().any(is_lost)
}

/// The parts of a section come and go with play, as a world's levels do. One whose schema and
/// version the new save still has is ordinary earlier progress, which the backup is for.
fn is_passing_part(old: &SectionInfo, new: &Document) -> bool {
    let (Some(whole), Some(old)) = (Document::whole_of(old.name()), old.stamp()) else {
        return false;
    };
    let mut stamps = new.sections().filter_map(|(_, section)| section.stamp());
    let version = |it: &Stamp| (it.version(), it.version_id());
    new.section(whole).is_some()
        && stamps.any(|new| new.schema() == old.schema() && version(new) == version(old))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protection::{Key, Protection};
    use crate::{SaveOptions, Section};

    fn document(sections: &[(&str, u32)]) -> Document {
        let mut document = Document::new();
        for &(name, version) in sections {
            document.insert_section(name, Section::opaque(version, vec![1]));
        }
        document
    }

    /// The words of the manual for each row, with a case of it.
    fn rows() -> Vec<(&'static str, Fate)> {
        let two_sections = document(&[("a", 1), ("b", 1)]);
        let file = |options| {
            let ancestry = "2-aa".parse().unwrap();
            let bytes = two_sections.to_bytes_at(None, &ancestry, None, &options);
            Header::from_bytes(&bytes.unwrap()).unwrap()
        };
        let plain = file(SaveOptions::new());
        let signed = file(SaveOptions::new().protection(Protection::signed(Key::new([1; 32]))));
        let sound = Old::Sound(&plain, Shapes::Same);
        let fate = |old, ancestry: &str, document| {
            let ancestry = ancestry.parse().ok();
            let new = New {
                ancestry: ancestry.as_ref(),
                document,
                is_protected: false,
            };
            decide(old, new)
        };
        let (same, later) = (&two_sections, &document(&[("a", 2), ("b", 1)]));
        let fewer = &document(&[("a", 1)]);
        vec![
            ("every other case", fate(sound, "2-aa", same)),
            ("every other case", fate(sound, "7-aa,9-bb", same)),
            ("Is not continued", fate(sound, "", same)),
            ("Is not continued", fate(sound, "1-aa,9-bb", same)),
            ("Is not continued", fate(sound, "2-bb", later)),
            ("another version or shape", fate(sound, "2-aa", later)),
            (
                "another version or shape",
                fate(Old::Sound(&plain, Shapes::Changed), "2-aa", same),
            ),
            (
                "is protected",
                fate(Old::Sound(&signed, Shapes::Same), "2-aa", same),
            ),
            ("has sections", fate(sound, "2-aa", fewer)),
            ("Was edited", fate(Old::Distrusted, "2-aa", same)),
            ("Is a later build's", fate(Old::Incompatible, "2-aa", same)),
            ("Is damaged", fate(Old::Damaged, "2-aa", same)),
        ]
    }

    #[test]
    fn each_row_of_the_manual_s_table_is_what_is_decided() {
        let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/durability.md");
        let manual = std::fs::read_to_string(manual).unwrap();
        let table = manual.lines();
        let table = table.skip_while(|it| !it.starts_with("| The old file |"));
        let table: Vec<_> = table.skip(2).take_while(|it| it.starts_with('|')).collect();
        let rows = rows();
        for line in &table {
            let cases: Vec<_> = rows.iter().filter(|it| line.contains(it.0)).collect();
            assert!(!cases.is_empty(), "no case for {line}");
            for (_, fate) in cases {
                let cells = match fate {
                    Fate::Rotated => "| Yes | No |".to_owned(),
                    Fate::RotatedAndKept(reason) => format!("| Yes | `{reason:?}` |"),
                    Fate::Kept(reason) => format!("| No | `{reason:?}` |"),
                };
                assert!(line.ends_with(&cells), "{line} is decided as {cells}");
            }
        }
        for (words, _) in rows {
            assert!(table.iter().any(|it| it.contains(words)), "no row {words}");
        }
    }
}
