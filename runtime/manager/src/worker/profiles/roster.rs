//! The profiles in memory, and the rules for their names and numbers.

use super::files::{ProfileCard, ProfileEntry, ProfileIndex};
use crate::{Clock, ProfileList};
use savegame_core::seam::fold_name;
use savegame_core::seam::fresh_writer;
use savegame_core::{Error, ErrorKind, Result, SaveId};
use std::collections::HashSet;
use std::time::UNIX_EPOCH;

/// Every random number has this bit, which sets it apart from those of the first release.
const RANDOM: u64 = 1 << 63;
/// The least gap between two creation times. It leaves room for a profile whose time is guessed.
const CREATION_GAP: u64 = 1000;

#[derive(Clone)]
pub(super) struct ProfileTable {
    /// In order of creation, deleted ones included.
    pub profiles: Vec<Profile>,
    pub last_chosen: Option<u64>,
    pub last_number: u64,
}

#[derive(Clone)]
pub(super) struct Profile {
    pub number: u64,
    pub name: String,
    pub created: u64,
    pub state: ProfileState,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ProfileState {
    Named,
    /// No file has its name. The stand-in is never stored, so the real name can still turn up.
    Nameless,
    Deleted,
}

/// Whether the first release gave out this number, by counting.
pub(super) fn is_counted(number: u64) -> bool {
    number & RANDOM == 0
}

/// Enough of a number to tell profiles apart on a screen. It is the same on every device.
pub(super) fn tag(number: u64) -> u64 {
    number % 10_000
}

impl ProfileTable {
    pub(super) fn listed(&self) -> impl Iterator<Item = &Profile> {
        self.profiles
            .iter()
            .filter(|it| it.state != ProfileState::Deleted)
    }

    pub(super) fn with_cards(&self) -> Vec<&Profile> {
        let profiles = self.profiles.iter();
        profiles
            .filter(|it| it.state != ProfileState::Nameless)
            .collect()
    }

    pub(super) fn create(&mut self, name: &str, clock: &dyn Clock) -> Result<()> {
        self.check_free(name, None)?;
        let now = clock.now().duration_since(UNIX_EPOCH).unwrap_or_default();
        // The hash has no random key on wasm, where only its input sets two devices apart.
        let mut number = fresh_writer((now, clock.elapsed(), name)) | RANDOM;
        while self.profiles.iter().any(|it| it.number == number) {
            number = fresh_writer(number) | RANDOM;
        }
        let latest = self.profiles.last().map_or(0, |it| it.created);
        let now = u64::try_from(now.as_micros()).unwrap_or(u64::MAX);
        self.profiles.push(Profile {
            number,
            name: name.to_owned(),
            created: now.max(latest.saturating_add(CREATION_GAP)),
            state: ProfileState::Named,
        });
        Ok(())
    }

    pub(super) fn rename(&mut self, number: u64, to: &str) -> Result<()> {
        self.check_free(to, Some(number))?;
        if let Some(profile) = self.profiles.iter_mut().find(|it| it.number == number) {
            (profile.name, profile.state) = (to.to_owned(), ProfileState::Named);
        }
        Ok(())
    }

    pub(super) fn delete(&mut self, number: u64) {
        self.last_chosen.take_if(|chosen| *chosen == number);
        if let Some(profile) = self.profiles.iter_mut().find(|it| it.number == number) {
            profile.state = ProfileState::Deleted;
        }
    }

    /// Of profiles that share a name, the oldest keeps it and the others get their tags.
    pub(super) fn separate_twins(&mut self, warnings: &mut Vec<Error>) {
        let mut taken = HashSet::new();
        let mut twins = Vec::new();
        // A stand-in gives way to a name that a player chose.
        for state in [ProfileState::Named, ProfileState::Nameless] {
            for (at, profile) in self.profiles.iter().enumerate() {
                if profile.state == state && !taken.insert(fold_name(&profile.name)) {
                    twins.push(at);
                }
            }
        }
        for at in twins {
            let Profile { number, name, .. } = &mut self.profiles[at];
            let shared = name.clone();
            while !taken.insert(fold_name(name)) {
                *name = format!("{name} ({})", tag(*number));
            }
            let message = format!("a second profile's name {shared:?}");
            warnings.push(
                Error::new(ErrorKind::NameTaken, message)
                    .with_hint(format!("that one is now {name:?}")),
            );
        }
    }

    pub(super) fn to_index(&self) -> ProfileIndex {
        let named = self
            .profiles
            .iter()
            .filter(|it| it.state == ProfileState::Named);
        let entry = |it: &Profile| ProfileEntry {
            number: it.number,
            name: it.name.clone(),
        };
        ProfileIndex {
            profiles: named.map(entry).collect(),
            last_chosen: self.last_chosen,
            last_number: self.last_number,
        }
    }

    pub(super) fn to_list(&self, in_use: Option<u64>) -> ProfileList {
        let name_of = |number| {
            let found = self.listed().find(|it| Some(it.number) == number);
            found.map(|it| it.name.clone())
        };
        ProfileList {
            names: self.listed().map(|it| it.name.clone()).collect(),
            last_chosen: name_of(self.last_chosen),
            in_use: name_of(in_use),
        }
    }

    fn check_free(&self, name: &str, except: Option<u64>) -> Result<()> {
        if name.trim().is_empty() {
            let message = "a profile's name is blank";
            return Err(Error::new(ErrorKind::BadName, message).with_hint("choose another"));
        }
        let others = self.listed().filter(|it| Some(it.number) != except);
        let mut names = others.map(|it| &it.name);
        match names.find(|other| fold_name(other) == fold_name(name)) {
            Some(twin) => {
                let message = format!("there is a profile {twin:?} already");
                Err(Error::new(ErrorKind::NameTaken, message).with_hint("choose another name"))
            }
            None => Ok(()),
        }
    }
}

impl Profile {
    pub(super) fn to_card(&self, index: SaveId) -> ProfileCard {
        ProfileCard {
            name: self.name.clone(),
            created: self.created,
            is_deleted: self.state == ProfileState::Deleted,
            index: index.to_string(),
        }
    }
}
