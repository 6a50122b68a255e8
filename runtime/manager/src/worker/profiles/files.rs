//! The index and the cards, as they are stored. See `docs/format.md`.

use savegame_core::ancestry::Ancestry;
use savegame_core::inspect::FileRole;
use savegame_core::seam::methods::*;
use savegame_core::{
    AsyncStore, Document, Error, ErrorKind, LoadOptions, Replace, ReportEntry, Result,
};
use savegame_core::{FromSave, SaveGame, SaveId};
use std::collections::BTreeMap;
use std::sync::Arc;

const INDEX: &str = "index";

/// Saved on players' machines: a change to these three types needs a schema.
#[derive(SaveGame, Clone, Default, PartialEq)]
#[save(crate = savegame_core)]
pub(super) struct ProfileIndex {
    pub profiles: Vec<ProfileEntry>,
    pub last_chosen: Option<u64>,
    /// The highest of the numbers that the first release counted up from 1.
    pub last_number: u64,
}

#[derive(SaveGame, Clone, PartialEq)]
#[save(crate = savegame_core)]
pub(super) struct ProfileEntry {
    pub number: u64,
    pub name: String,
}

/// A profile's own file. It lies beside the profile's folder, as a backend cannot list folders.
#[derive(SaveGame)]
#[save(crate = savegame_core)]
pub(super) struct ProfileCard {
    pub name: String,
    /// Orders the profiles: microseconds since 1970, raised above that of every earlier profile.
    pub created: u64,
    /// A deleted profile keeps its card, so that saves which a sync brings later can be found.
    pub is_deleted: bool,
    /// The [`SaveId`] of an index that agreed with this card.
    pub index: String,
}

/// What a read of the index or of a card found.
pub(super) enum Stored<T> {
    Missing,
    Sound(T, Ancestry),
    /// The file is damaged, and this is its backup.
    Recovered(T, SaveId, Arc<Error>),
    Unreadable(Arc<Error>),
}

/// Why a file is written, which decides what it may replace.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    /// A repair, or a note of the choice. It leaves a later release's file alone.
    Upkeep,
    /// The player's change. It replaces a later release's file, which the store keeps.
    Change,
}

/// An index from the backup or from a kept file.
pub(super) struct FormerIndex {
    pub index: ProfileIndex,
    /// Whether it is the backup of an index that was since lost, damaged or replaced.
    pub stands_in: bool,
}

/// All that the folder of profiles says about them.
pub(super) struct ProfileFiles<'a> {
    store: &'a AsyncStore,
    pub index: Stored<ProfileIndex>,
    pub former: Vec<FormerIndex>,
    pub cards: BTreeMap<u64, Stored<ProfileCard>>,
}

impl<'a> ProfileFiles<'a> {
    pub(super) async fn read(store: &'a AsyncStore) -> Result<Self> {
        // The index is read first, so that a write based on outdated cards fails its condition.
        let index = Stored::read(store, INDEX).await;
        let mut cards = BTreeMap::new();
        let listed = store.listed_once().await?;
        for info in listed.list().await? {
            // A sync client's "7 (conflicted copy)" is no card, and neither is "07".
            let number = info.name.parse::<u64>().ok();
            if let Some(number) = number.filter(|it| it.to_string() == info.name) {
                cards.insert(number, Stored::read(&listed, &info.name).await);
            }
        }
        Ok(Self {
            store,
            former: former_indexes(store, &index).await,
            index,
            cards,
        })
    }

    pub(super) fn card(&self, number: u64) -> &Stored<ProfileCard> {
        self.cards.get(&number).unwrap_or(&Stored::Missing)
    }

    /// Whether the index descends from the one that agreed with `card`. Where the two differ, the
    /// index is then the newer. Any other index knows nothing of the card's last change.
    pub(super) fn index_follows(&self, card: &ProfileCard) -> bool {
        let Stored::Sound(_, ancestry) = &self.index else {
            return false;
        };
        card.index.parse().is_ok_and(|id| ancestry.includes(id))
    }

    /// Gives the id of the stored index that equals `index`, or `None` if none is needed.
    pub(super) async fn write_index(
        &self,
        index: &ProfileIndex,
        purpose: Intent,
    ) -> Result<Option<SaveId>> {
        // A write moves a backup that stands in out of the way, so it is consulted only once.
        let is_settled = !self.former.iter().any(|it| it.stands_in);
        match &self.index {
            Stored::Sound(old, ancestry) if is_settled && old == index => {
                return Ok(Some(ancestry.id()));
            }
            Stored::Missing if *index == ProfileIndex::default() => return Ok(None),
            _ => {}
        }
        let (document, replace) = (Document::of(index)?, self.index.replace(purpose)?);
        self.store.write(INDEX, &document, replace).await.map(Some)
    }

    /// Writes `card` unless the stored one is up to date, or must be left alone.
    pub(super) async fn write_card(
        &self,
        number: u64,
        card: &ProfileCard,
        purpose: Intent,
    ) -> Result<()> {
        let stored = self.card(number);
        let is_current = stored.sound().is_some_and(|old| {
            (&old.name, old.is_deleted) == (&card.name, card.is_deleted)
                && (old.is_deleted || self.index_follows(old))
        });
        if let (false, Ok(replace)) = (is_current, stored.replace(purpose)) {
            let (slot, document) = (number.to_string(), Document::of(card)?);
            self.store.write(&slot, &document, replace).await?;
        }
        Ok(())
    }
}

impl ProfileIndex {
    pub(super) fn name_of(&self, number: u64) -> Option<&str> {
        let found = self.profiles.iter().find(|it| it.number == number);
        found.map(|it| it.name.as_str())
    }
}

impl<T: FromSave> Stored<T> {
    async fn read(store: &AsyncStore, slot: &str) -> Self {
        // A write-back would drop the fields that a later release has added.
        let options = LoadOptions::new().read_only();
        let loaded = match store.load_with::<T>(slot, &options).await {
            Ok(loaded) => loaded,
            Err(error) if error.kind() == ErrorKind::Missing => return Self::Missing,
            Err(error) => return Self::Unreadable(Arc::new(error)),
        };
        let Some(ancestry) = loaded.header().map(|it| it.ancestry().clone()) else {
            return Self::Missing;
        };
        let damage = loaded.report.entries().iter().find_map(|it| match it {
            ReportEntry::Recovered { reason, .. } => Some(Error::damaged(reason.clone())),
            _ => None,
        });
        match damage {
            Some(damage) => Self::Recovered(loaded.value, ancestry.id(), Arc::new(damage)),
            None => Self::Sound(loaded.value, ancestry),
        }
    }

    pub(super) fn sound(&self) -> Option<&T> {
        match self {
            Self::Sound(value, _) => Some(value),
            _ => None,
        }
    }

    pub(super) fn sound_or_recovered(&self) -> Option<&T> {
        match self {
            Self::Sound(value, _) | Self::Recovered(value, ..) => Some(value),
            _ => None,
        }
    }

    pub(super) fn problem(&self) -> Option<&Arc<Error>> {
        match self {
            Self::Recovered(.., error) | Self::Unreadable(error) => Some(error),
            _ => None,
        }
    }

    /// What a write over this file names as replaced. Fails if the file has to stay.
    pub(super) fn replace(&self, purpose: Intent) -> Result<Replace> {
        match self {
            Self::Missing => Ok(Replace::Nothing),
            Self::Sound(_, ancestry) => Ok(Replace::Only(ancestry.id())),
            Self::Recovered(_, id, _) => Ok(Replace::Only(*id)),
            Self::Unreadable(error) => match (error.kind(), purpose) {
                (ErrorKind::Damaged | ErrorKind::NotASave, _) => Ok(Replace::Compatible),
                (kind @ ErrorKind::Io, _) | (kind, Intent::Upkeep) => {
                    Err(Error::new(kind, error.to_string()))
                }
                (_, Intent::Change) => Ok(Replace::Anything),
            },
        }
    }
}

/// The backup comes first. These are only spare copies, so one that does not load is left out.
async fn former_indexes(store: &AsyncStore, current: &Stored<ProfileIndex>) -> Vec<FormerIndex> {
    let mut former = Vec::new();
    for file in store.diagnose(INDEX).await.unwrap_or_default() {
        if !matches!(file.role, FileRole::Backup | FileRole::Kept) {
            continue;
        }
        let bytes = store.salvage(&file).await;
        let Ok((index, id)) = bytes.and_then(|bytes| decode_index(store, &bytes)) else {
            continue;
        };
        let is_continued = matches!(current, Stored::Sound(_, it) if it.includes(id));
        let stands_in = file.role == FileRole::Backup && !is_continued;
        former.push(FormerIndex { index, stands_in });
    }
    former
}

fn decode_index(store: &AsyncStore, bytes: &[u8]) -> Result<(ProfileIndex, SaveId)> {
    let index = store.open_document(bytes)?.get(Document::MAIN)?.value;
    Ok((index, savegame_core::Header::from_bytes(bytes)?.id()))
}
