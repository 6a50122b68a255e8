//! What the manager tells the game.

use super::{ProfileList, SlotKind, Snapshot};
use savegame_core::{EarlierSave, Error, ReportEntry, SaveId, SlotInfo};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// Names one request. A later request has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub(super) u64);

/// The answer to a request that was not refused. It gets exactly one [`Event::Finished`] or
/// [`Event::Failed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ticket {
    /// The id in the request's events.
    pub id: RequestId,
    /// How it was taken on.
    pub admission: Admission,
}

/// How a request was taken on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admission {
    /// Nothing is ahead of it.
    Accepted,
    /// It waits behind others.
    Queued,
    /// It took the place of this waiting save of the same slot. Both get the one write's result.
    Merged(RequestId),
}

/// What was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The id in its [`Ticket`].
    pub id: RequestId,
    /// Its kind.
    pub kind: RequestKind,
    /// Its slot, or the name of its profile or profile data. Where the worker picks the slot, as
    /// in a ring, only the [`Receipt`] has it.
    pub slot: Option<String>,
}

/// The kinds of [`Request`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RequestKind {
    /// A save of the game.
    Save(SlotKind),
    /// A save of only some sections.
    Update,
    /// A load of the game.
    Load,
    /// Listing the slots.
    List,
    /// Reading a slot's thumbnail.
    Thumbnail,
    /// Deleting a slot.
    Delete,
    /// Renaming a slot.
    Rename,
    /// Copying a slot.
    Copy,
    /// Listing a slot's earlier saves.
    ListEarlier,
    /// Putting an earlier save back.
    PutBack,
    /// Saving [`ProfileData`](super::ProfileData).
    SaveProfileData,
    /// Loading [`ProfileData`](super::ProfileData).
    LoadProfileData,
    /// Listing the profiles.
    ListProfiles,
    /// Creating a profile.
    CreateProfile,
    /// Renaming a profile.
    RenameProfile,
    /// Deleting a profile.
    DeleteProfile,
    /// Choosing a profile.
    ChooseProfile,
}

impl RequestKind {
    pub(super) fn is_save(self) -> bool {
        matches!(self, Self::Save(_) | Self::Update | Self::SaveProfileData)
    }
}

/// What [`Manager::poll`](super::Manager::poll) gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The worker has begun a request.
    Started(Request),
    /// A request has reached a phase.
    #[non_exhaustive]
    Progress {
        /// The id in its [`Ticket`].
        id: RequestId,
        /// What it does now.
        phase: RequestPhase,
    },
    /// A load found a slot damaged, and gives the save before it. Tell the player.
    #[non_exhaustive]
    LoadedFromBackup {
        /// The slot.
        slot: String,
    },
    /// There was little room before a save.
    #[non_exhaustive]
    LowStorage {
        /// How much.
        free_bytes: u64,
    },
    /// A request is done. What it wrote is durable.
    Finished(Receipt, Output),
    /// A request failed. No save was harmed.
    Failed(Receipt, Arc<Error>),
}

impl Event {
    /// The receipt, if this is a request's result.
    pub fn receipt(&self) -> Option<&Receipt> {
        match self {
            Self::Finished(receipt, _) | Self::Failed(receipt, _) => Some(receipt),
            _ => None,
        }
    }
}

/// How far a save or a load is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RequestPhase {
    /// The file is being read and its checksums compared.
    Reading,
    /// The sections are being migrated and checked.
    #[non_exhaustive]
    Checking {
        /// How many of the load's checks are behind it.
        done: usize,
        /// How many it has.
        total: usize,
    },
    /// The sections are being compressed.
    Compressing,
    /// The file is being written.
    Writing,
}

/// What a finished request gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Output {
    /// The id of the new save.
    Saved(SaveId),
    /// A game to [restore](super::Manager::restore).
    Loaded(Snapshot),
    /// "Continue" found no save at all, as on a first launch. Start a new game.
    NoSave,
    /// The slots, newest first.
    Slots(Vec<SlotInfo>),
    /// A slot's earlier saves, newest first.
    EarlierSaves(Vec<EarlierSave>),
    /// The slot's picture, if it has one.
    Thumbnail(Option<Vec<u8>>),
    /// The profiles, after any request about them.
    Profiles(ProfileList),
    /// What [`ProfileData::handle`](super::ProfileData::handle) takes in.
    ProfileData(Snapshot),
    /// Nothing but success.
    Done,
}

/// What comes with every result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Receipt {
    /// The request, with the slot that the worker used.
    pub request: Request,
    /// The later save that was written in this one's place.
    pub merged_into: Option<RequestId>,
    /// What did not stop the request, but is worth knowing.
    pub warnings: Vec<Warning>,
    /// Where the time went.
    pub timings: Timings,
}

/// Where a request's time went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// Encoding the value, on the game's thread. It is zero for a ready-made document.
    pub capture: Duration,
    /// In the queue.
    pub waiting: Duration,
    /// On the worker.
    pub work: Duration,
}

/// Something that did not stop a request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Warning {
    /// A line of the load's [`Report`](savegame_core::Report).
    Report(ReportEntry),
    /// A slot or a profile's file was passed over for this reason: it does not load, or must not be
    /// replaced.
    Skipped(Arc<Error>),
    /// There was little room before the save.
    #[non_exhaustive]
    LowStorage {
        /// How much.
        free_bytes: u64,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Report(entry) => write!(f, "{entry}"),
            Self::Skipped(error) => write!(f, "passed over {error}"),
            Self::LowStorage { free_bytes } => {
                write!(f, "storage is low: {free_bytes} bytes are free")
            }
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            RequestKind::Save(SlotKind::Manual) => "save",
            RequestKind::Save(SlotKind::Quick) => "quick save",
            RequestKind::Save(SlotKind::Auto) => "autosave",
            RequestKind::Save(SlotKind::Checkpoint) => "checkpoint",
            RequestKind::Update => "update",
            RequestKind::Load => "load",
            RequestKind::List => "list",
            RequestKind::Thumbnail => "read thumbnail",
            RequestKind::Delete => "delete",
            RequestKind::Rename => "rename",
            RequestKind::Copy => "copy",
            RequestKind::ListEarlier => "list earlier saves",
            RequestKind::PutBack => "put back",
            RequestKind::SaveProfileData => "save profile data",
            RequestKind::LoadProfileData => "load profile data",
            RequestKind::ListProfiles => "list profiles",
            RequestKind::CreateProfile => "create profile",
            RequestKind::RenameProfile => "rename profile",
            RequestKind::DeleteProfile => "delete profile",
            RequestKind::ChooseProfile => "choose profile",
        })?;
        self.slot.iter().try_for_each(|it| write!(f, " {it:?}"))
    }
}
