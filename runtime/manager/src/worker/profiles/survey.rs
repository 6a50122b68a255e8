//! Which profiles there are, when the index, the cards and the folders may disagree.
//!
//! A profile that has saves is listed whatever the files say, since hiding it would lose progress.
//! Each warning's message is worded to follow "passed over".

use super::files::{ProfileFiles, ProfileIndex, Stored};
use super::folder_of;
use super::roster::{Profile, ProfileState, ProfileTable, is_counted, tag};
use savegame_core::{AsyncStore, Error, ErrorKind, Result};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Only the index names a profile of the first release, so their folders are also looked for by
/// number. The search goes this far past the highest number that is known or found.
const SEARCH_WITH_INDEX: u64 = 8;
const SEARCH_WITHOUT_INDEX: u64 = 32;
/// The search ends here, whatever number a file claims.
const SEARCH_LIMIT: u64 = 1024;

struct Survey<'a> {
    store: &'a AsyncStore,
    files: &'a ProfileFiles<'a>,
    in_use: Option<u64>,
    warnings: &'a mut Vec<Error>,
}

pub(super) async fn survey(
    store: &AsyncStore,
    files: &ProfileFiles<'_>,
    in_use: Option<u64>,
    warnings: &mut Vec<Error>,
) -> ProfileTable {
    let mut survey = Survey {
        store,
        files,
        in_use,
        warnings,
    };
    let mut roster = survey.roster().await;
    warnings.extend(index_warning(files, &roster));
    roster.separate_twins(warnings);
    roster
}

impl Survey<'_> {
    async fn roster(&mut self) -> ProfileTable {
        let files = self.files;
        let mut known: BTreeSet<u64> = files.cards.keys().copied().chain(self.in_use).collect();
        let mut last_number = 0;
        for index in indexes(files) {
            known.extend(index.profiles.iter().map(|it| it.number));
            last_number = last_number.max(index.last_number);
        }
        let counted = known.iter().copied().filter(|&it| is_counted(it));
        last_number = counted.fold(last_number, u64::max);

        let mut profiles = Vec::new();
        for &number in &known {
            profiles.extend(self.profile(number).await);
        }
        let reach = match files.index {
            Stored::Sound(..) => SEARCH_WITH_INDEX,
            _ => SEARCH_WITHOUT_INDEX,
        };
        for number in (1..=SEARCH_LIMIT).filter(|it| !known.contains(it)) {
            if number > last_number.saturating_add(reach) {
                break;
            }
            if let Some(profile) = self.profile(number).await {
                last_number = last_number.max(number);
                profiles.push(profile);
            }
        }
        profiles.sort_by_key(|it| (it.created, it.number));
        ProfileTable {
            profiles,
            last_chosen: (files.index.sound().or(stand_in(files))).and_then(|it| it.last_chosen),
            last_number,
        }
    }

    /// Gives `None` for a number that has neither a profile nor the card of a deleted one.
    async fn profile(&mut self, number: u64) -> Option<Profile> {
        let (name, is_claimed) = claim(self.files, number);
        let is_listed = is_claimed || self.in_use == Some(number) || self.has_saves(number).await;
        let card = self.files.card(number).sound_or_recovered();
        let profile = Profile {
            number,
            name: name.map_or_else(|| format!("Profile {}", tag(number)), str::to_owned),
            created: card.map_or_else(|| guess_created(self.files, number), |it| it.created),
            state: match (is_listed, name) {
                (false, _) => ProfileState::Deleted,
                (true, Some(_)) => ProfileState::Named,
                (true, None) => ProfileState::Nameless,
            },
        };
        self.warn_of(&profile, is_claimed);
        (is_listed || card.is_some()).then_some(profile)
    }

    async fn has_saves(&mut self, number: u64) -> bool {
        holds_saves(self.store, number).await.unwrap_or_else(|it| {
            let message = format!("the folder of profile {number}, which cannot be listed");
            let warning = Error::new(it.kind(), message).with_source(it);
            self.warnings.push(warning);
            false
        })
    }

    fn warn_of(&mut self, profile: &Profile, is_claimed: bool) {
        let (files, Profile { number, name, .. }) = (self.files, profile);
        let card = files.card(*number);
        if let Some(problem) = card.problem() {
            let message = format!("the file of the profile {name:?}, which does not load");
            self.warnings.push(caused_by(problem, message));
        }
        let rival = stand_in(files).and_then(|it| it.name_of(*number));
        let (kind, message) = match (profile.state, rival) {
            (ProfileState::Nameless, _) => (
                ErrorKind::Missing,
                format!("the lost name of the profile that is listed as {name:?}; rename it"),
            ),
            (ProfileState::Named, _) if !is_claimed && card.sound_or_recovered().is_some() => (
                ErrorKind::Conflict,
                format!(
                    "the deletion of the profile {name:?}, which has saves or is in use; delete \
                     it again if it is not wanted"
                ),
            ),
            (ProfileState::Named, _) if matches!(card, Stored::Missing) && !is_counted(*number) => {
                (
                    ErrorKind::Missing,
                    format!("the missing file of the profile {name:?}; its name is from the index"),
                )
            }
            // The first release gave the same numbers out on every device.
            (ProfileState::Named, Some(rival)) if is_counted(*number) && rival != name => (
                ErrorKind::Conflict,
                format!(
                    "the name {rival:?}, which the index's backup has for the profile {name:?}; if \
                     those are two devices' players, the profile may hold saves of both"
                ),
            ),
            _ => return,
        };
        self.warnings.push(Error::new(kind, message));
    }
}

/// The name that the files give a number, and whether they say that its profile exists.
fn claim<'a>(files: &'a ProfileFiles<'_>, number: u64) -> (Option<&'a str>, bool) {
    let entry = files.index.sound().and_then(|it| it.name_of(number));
    match files.card(number).sound_or_recovered() {
        Some(card) if files.index_follows(card) => (entry.or(Some(&card.name)), entry.is_some()),
        Some(card) if card.is_deleted => (entry.or(Some(&card.name)), false),
        Some(card) => (Some(&card.name), true),
        None => {
            let name = indexes(files).into_iter().find_map(|it| it.name_of(number));
            let was_listed = stand_in(files).is_some_and(|it| it.name_of(number).is_some());
            (name, entry.is_some() || was_listed)
        }
    }
}

/// Without a card, a profile comes right after the one before it in an index.
fn guess_created(files: &ProfileFiles<'_>, number: u64) -> u64 {
    let earliest = |number: u64| if is_counted(number) { number } else { 0 };
    for index in indexes(files) {
        let mut created = 0_u64;
        for entry in &index.profiles {
            created = match files.card(entry.number).sound_or_recovered() {
                Some(card) => card.created,
                None => created.saturating_add(1).max(earliest(entry.number)),
            };
            if entry.number == number {
                return created;
            }
        }
    }
    earliest(number)
}

/// Every index that loads, the current one first.
fn indexes<'a>(files: &'a ProfileFiles<'_>) -> Vec<&'a ProfileIndex> {
    let former = files.former.iter().map(|it| &it.index);
    let current = files.index.sound_or_recovered();
    current.into_iter().chain(former).collect()
}

fn stand_in<'a>(files: &'a ProfileFiles<'_>) -> Option<&'a ProfileIndex> {
    let found = files.former.iter().find(|it| it.stands_in);
    found.map(|it| &it.index)
}

async fn holds_saves(store: &AsyncStore, number: u64) -> Result<bool> {
    let folder = folder_of(store, number);
    Ok(!folder.slots.list().await?.is_empty() || !folder.data().list().await?.is_empty())
}

fn index_warning(files: &ProfileFiles<'_>, roster: &ProfileTable) -> Option<Error> {
    const REMEDY: &str = "the profiles are listed from their other files";
    let (kind, state) = match &files.index {
        Stored::Recovered(.., problem) | Stored::Unreadable(problem) => {
            let message = "the index of profiles, which does not load".to_owned();
            return Some(caused_by(problem, message).with_hint(REMEDY));
        }
        Stored::Missing if roster.listed().next().is_none() => return None,
        Stored::Missing => (ErrorKind::Missing, "is missing".to_owned()),
        Stored::Sound(index, _) => {
            let is_wrong = |it: &&Profile| {
                index.name_of(it.number) != (it.state == ProfileState::Named).then_some(&it.name)
            };
            let wrong = roster.profiles.iter().filter(is_wrong);
            let names: Vec<_> = wrong.map(|it| &it.name).collect();
            if names.is_empty() {
                return None;
            }
            (ErrorKind::Conflict, format!("is out of date for {names:?}"))
        }
    };
    let message = format!("the index of profiles, which {state}");
    Some(Error::new(kind, message).with_hint(REMEDY))
}

fn caused_by(cause: &Arc<Error>, message: String) -> Error {
    Error::new(cause.kind(), message).with_source(Arc::clone(cause))
}
