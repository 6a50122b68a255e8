//! Files outside the rotation: why each is there, its name, and putting one there.

use super::AsyncStore;
use super::backend::Condition;
use super::slot::{DAMAGED, KEPT, Slot};
use crate::{Header, Result};
use std::fmt;

/// Why a slot still has an [earlier save](super::EarlierSave).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KeptReason {
    /// It is the save before the slot's own, or it was when it was put back.
    Backup,
    /// The game that replaced it had neither written it nor loaded all of it.
    NotContinued,
    /// It has another version or shape than the save that replaced it, as before a migration.
    OtherVersion,
    /// It is a later build's or another game's.
    OtherBuild,
    /// It has sections that the save which replaced it lacks.
    LostSections,
    /// It was edited or lacks a signature, or a save without protection replaced it.
    Protection,
    /// It would not load, so it never became the slot's save.
    Refused,
    /// It was damaged or could not be read.
    Damaged,
    /// Its name does not say, as when a tool or the first release kept it. It is never pruned.
    Unknown,
}

/// The reasons that a label can hold. A word has at most 8 bytes, to fit beside the longest name.
const WORDS: [(KeptReason, &str); 7] = [
    (KeptReason::Backup, "backup"),
    (KeptReason::NotContinued, "branch"),
    (KeptReason::OtherVersion, "version"),
    (KeptReason::OtherBuild, "build"),
    (KeptReason::LostSections, "sections"),
    (KeptReason::Protection, "signing"),
    (KeptReason::Refused, "refused"),
];

/// The part of a kept file's name that the store chose, such as `3-branch-1a2b3c4d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct KeptLabel {
    /// Counts up in each slot, so that the order of keeping needs no clock.
    pub(super) number: u32,
    pub(super) reason: KeptReason,
    /// Equal for copies of one file.
    checksum: u32,
}

impl KeptLabel {
    pub(super) fn parse(label: &str) -> Option<Self> {
        let (number, rest) = label.split_once('-')?;
        let (word, checksum) = rest.split_once('-')?;
        Some(Self {
            number: number.parse().ok()?,
            reason: WORDS.iter().find(|it| it.1 == word)?.0,
            checksum: u32::from_str_radix(checksum, 16).ok()?,
        })
    }

    pub(super) fn names(&self, file: &Header) -> bool {
        self.checksum == checksum_of(file)
    }
}

/// A header holds the checksums of all parts, so it stands for the whole file.
fn checksum_of(file: &Header) -> u32 {
    crc32fast::hash(&file.fingerprint.to_le_bytes())
}

impl AsyncStore {
    /// Writes a file outside the slot's rotation. An earlier copy of it then goes, so that a save
    /// which fails again and again does not fill the disk.
    pub(super) async fn keep(
        &self,
        slot: &mut Slot,
        reason: KeptReason,
        bytes: &[u8],
    ) -> Result<()> {
        let Some((_, word)) = WORDS.iter().find(|it| it.0 == reason) else {
            let key = slot.with_suffix(&format!(".{:08x}.{DAMAGED}", crc32fast::hash(bytes)));
            return self.backend.write(&key, bytes, Condition::Any).await;
        };
        let header = Header::from_bytes(bytes);
        let checksum = header.map_or_else(|_| crc32fast::hash(bytes), |it| checksum_of(&it));
        let last = slot.labelled().map(|(_, label)| label.number).max();
        let number = last.unwrap_or(0).saturating_add(1);
        let suffix = format!(".{number}-{word}-{checksum:08x}.{KEPT}");
        let key = slot.with_suffix(&suffix);
        self.backend.write(&key, bytes, Condition::Any).await?;

        let copies = slot.labelled().filter(|it| it.1.checksum == checksum);
        let copies: Vec<_> = copies.map(|it| it.0.to_owned()).collect();
        for copy in copies.into_iter().filter(|it| *it != suffix) {
            let key = slot.with_suffix(&copy);
            // A tool may have edited the file under that name since.
            if matches!(self.read_whole(&key).await, Ok(Some(it)) if it.bytes == bytes) {
                self.backend.delete(&key, Condition::Any).await?;
                slot.others.retain(|it| it.suffix != copy);
            }
        }
        slot.add(&suffix);
        slot.has_grown = true;
        Ok(())
    }
}

impl fmt::Display for KeptReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Backup => "the save before",
            Self::NotContinued => "not continued",
            Self::OtherVersion => "another version",
            Self::OtherBuild => "another build's",
            Self::LostSections => "has more sections",
            Self::Protection => "other protection",
            Self::Refused => "would not load",
            Self::Damaged => "was damaged",
            Self::Unknown => "kept",
        })
    }
}
