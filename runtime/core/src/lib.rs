//! The core of `savegame`: the codec, shapes, migration, the file format and slots.
//!
//! Depend on `savegame`, which re-exports this crate and has the introduction.

#![cfg_attr(docsrs, feature(doc_cfg))]

mod actor_id;
mod envelope;
mod error;
mod hint;
#[cfg(feature = "serde")]
pub mod legacy;
mod pack;
mod path;
mod probe;
mod report;
#[doc(hidden)]
pub mod seam;
mod store;
mod unwind;
mod wire;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use actor_id::ActorId;
pub use envelope::{Compression, Document, Header, LoadOptions, Loaded, Metadata, SaveId};
pub use envelope::{SaveOptions, Section, from_bytes, from_bytes_with, to_bytes, to_bytes_with};
pub use error::{Error, ErrorKind, Result};
pub use hint::Hint;
pub use report::{Report, ReportEntry};
pub use savegame_macros::{SaveGame, schema};
pub use store::{
    AsyncStore, EarlierSave, KeptReason, Replace, SlotInfo, SlotStatus, Store, backend,
};
pub use wire::{
    Branch, FromSave, Limits, MigrationContext, SaveGame, SaveOf, adapter, data, value,
};

pub mod ancestry {
    //! Which of two saves is newer, whatever their clocks say: for a cloud sync.
    //!
    //! Each save's [header](crate::Header::ancestry) holds its [`Ancestry`].

    pub use crate::envelope::{Ancestry, PlaythroughId, Relation};
}

pub mod inspect {
    //! What a file holds and where it is damaged, for tools and support.
    //!
    //! [`diagnose`] checks one file, and [`Store::diagnose`](crate::Store::diagnose) all of a
    //! slot's. To look at the values, see [`value`](crate::value).

    pub use crate::envelope::{Checksum, Diagnosis, Region, SectionInfo, diagnose};
    pub use crate::store::{FileRole, SlotFile};
    pub use crate::wire::Stamp;
}

pub mod protection {
    //! Signed and encrypted saves.
    //!
    //! Every build can tell that a file is protected. Making and checking one needs the feature
    //! `protection`.

    pub use crate::envelope::ProtectionMode;
    #[cfg(feature = "protection")]
    pub use crate::envelope::{Key, KeyProvider, Protection};
}
