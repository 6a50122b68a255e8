//! Named profiles. Each has a random number, which names its folder and its card.
//!
//! A change takes effect in one conditional write of the index, which orders processes that share
//! the folder. The cards are written next, and outlive an index that is lost or that a sync
//! replaces. Every request reads both, and repairs the one that is behind.

mod files;
mod roster;
mod survey;

use super::{Folder, Notes};
use crate::{Clock, ProfileList};
use files::{Intent, ProfileFiles};
use roster::ProfileTable;
use savegame_core::seam::methods::*;
use savegame_core::{AsyncStore, Error, ErrorKind, Result};
use std::sync::Arc;

const FOLDER: &str = "profiles";
/// How often a request starts again because another process got in between.
const ATTEMPTS: usize = 8;

pub(crate) enum ProfileJob {
    List,
    Create { name: String, clock: Arc<dyn Clock> },
    Rename { from: String, to: String },
    Delete(String),
    Choose(Option<String>),
}

/// One request, over all of its attempts.
struct Attempts<'a> {
    job: &'a ProfileJob,
    store: &'a AsyncStore,
    in_use: Option<u64>,
    left: usize,
    /// The profile that the request names. It is looked up once, so that a delete that has begun
    /// ends with the same profile even if another process moves the name.
    subject: Option<u64>,
    /// What the latest attempt found amiss.
    warnings: Vec<Error>,
}

impl ProfileJob {
    pub(super) async fn run(
        self,
        root: &AsyncStore,
        folder: &mut Folder,
        notes: &mut Notes,
    ) -> Result<ProfileList> {
        let store = root.within(FOLDER);
        let mut attempts = Attempts {
            job: &self,
            store: &store,
            in_use: folder.profile,
            left: ATTEMPTS,
            subject: None,
            warnings: Vec::new(),
        };
        let roster = attempts.run().await;
        attempts.warnings.into_iter().for_each(|it| notes.skip(it));
        let roster = roster?;
        if let Self::Choose(_) = self {
            *folder = match attempts.subject {
                Some(number) => folder_of(&store, number),
                None => Folder::new(root.clone()),
            };
        }
        Ok(roster.to_list(folder.profile))
    }

    fn purpose(&self) -> Intent {
        match self {
            Self::List | Self::Choose(_) => Intent::Upkeep,
            Self::Create { .. } | Self::Rename { .. } | Self::Delete(_) => Intent::Change,
        }
    }
}

impl Attempts<'_> {
    async fn run(&mut self) -> Result<ProfileTable> {
        loop {
            self.left -= 1;
            self.warnings.clear();
            if let Some(roster) = self.attempt().await? {
                return Ok(roster);
            }
        }
    }

    /// Gives `None` if another process got in between and an attempt is left.
    async fn attempt(&mut self) -> Result<Option<ProfileTable>> {
        let purpose = self.job.purpose();
        let files = ProfileFiles::read(self.store).await?;
        let found = survey::survey(self.store, &files, self.in_use, &mut self.warnings).await;
        if purpose == Intent::Change {
            // Checked now, because a delete removes saves before it writes the index.
            files.index.replace(purpose).map_err(not_changed)?;
        }
        let mut roster = found.clone();
        self.apply(&mut roster).await?;

        let index = match files.write_index(&roster.to_index(), purpose).await {
            Ok(index) => index,
            Err(error) if error.kind() == ErrorKind::Conflict && self.left > 0 => return Ok(None),
            Err(error) if purpose == Intent::Change => return Err(error),
            // Read-only or full storage must not keep a player from their saves.
            Err(error) => {
                self.warnings.push(not_stored("the index", error));
                return Ok(Some(found));
            }
        };
        let Some(index) = index else {
            return Ok(Some(roster));
        };
        for profile in roster.with_cards() {
            let purpose = match self.job {
                ProfileJob::Delete(_) if self.subject == Some(profile.number) => Intent::Change,
                _ => Intent::Upkeep,
            };
            let card = profile.to_card(index);
            match files.write_card(profile.number, &card, purpose).await {
                // The index has the change, so a later request finishes a card that is behind.
                Err(error) if error.kind() != ErrorKind::Conflict => {
                    let file = format!("the file of {:?}", profile.name);
                    self.warnings.push(not_stored(&file, error));
                }
                _ => {}
            }
        }
        Ok(Some(roster))
    }

    async fn apply(&mut self, roster: &mut ProfileTable) -> Result<()> {
        match self.job {
            ProfileJob::List => {}
            ProfileJob::Create { name, clock } => roster.create(name, &**clock)?,
            ProfileJob::Rename { from, to } => roster.rename(self.find(roster, from)?, to)?,
            ProfileJob::Delete(name) => {
                let number = self.find(roster, name)?;
                if self.in_use == Some(number) {
                    let message = format!("the profile {name:?} is in use");
                    return Err(
                        Error::new(ErrorKind::Blocked, message).with_hint("choose another first")
                    );
                }
                // The saves go first, so that a delete that stops halfway can be asked for again.
                empty(&folder_of(self.store, number)).await?;
                roster.delete(number);
            }
            ProfileJob::Choose(name) => {
                let found = name.as_deref().map(|name| self.find(roster, name));
                roster.last_chosen = found.transpose()?;
            }
        }
        Ok(())
    }

    fn find(&mut self, roster: &ProfileTable, name: &str) -> Result<u64> {
        let found = roster.listed().find(|it| match self.subject {
            Some(number) => it.number == number,
            None => it.name == name,
        });
        self.subject = found.map(|it| it.number);
        let missing = || Error::new(ErrorKind::Missing, format!("there is no profile {name:?}"));
        self.subject.ok_or_else(missing)
    }
}

fn folder_of(store: &AsyncStore, number: u64) -> Folder {
    Folder {
        profile: Some(number),
        ..Folder::new(store.within(&number.to_string()))
    }
}

async fn empty(folder: &Folder) -> Result<()> {
    for store in [&folder.slots, &folder.data()] {
        for info in store.list().await? {
            store.delete(&info.name).await?;
        }
        store.delete_packs().await?;
    }
    Ok(())
}

fn not_changed(cause: Error) -> Error {
    let message = "the profiles cannot be changed until their index can be read";
    Error::new(cause.kind(), message).with_source(cause)
}

fn not_stored(file: &str, cause: Error) -> Error {
    let message = format!("an update of {file}, which the next request for profiles tries again");
    Error::new(cause.kind(), message).with_source(cause)
}
