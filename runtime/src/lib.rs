//! Save files that keep loading: typed saves, checked migrations and durable slots for games.
//!
//! ```
//! use savegame::{SaveGame, Store};
//!
//! #[derive(SaveGame)]
//! struct Game {
//!     score: u32,
//!     #[save(skip)]
//!     frame: u64,
//! }
//!
//! # let folder = tempfile::tempdir()?;
//! let store = Store::open(&folder)?; // or `Store::for_app("Studio", "Coins")`
//! let mut game = Game { score: 50, frame: 900 };
//! store.save("Slot 1", &game)?;
//!
//! assert_eq!(store.load::<Game>("Slot 1")?.value.score, 50);
//!
//! game.score = 0;
//! store.restore("Slot 1", &mut game)?; // in place: unsaved fields keep their values
//! assert_eq!((game.score, game.frame), (50, 900));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! That is all that a prototype needs: older saves are matched to its types by name. Before the
//! first release, give the root type a [`schema!`]. Changing a saved type without a migration is then
//! a compile error.
//!
//! | To | See |
//! |---|---|
//! | Choose what is saved | [the derive](derive@SaveGame), [`adapter`] |
//! | Save, load, list and delete slots | [`Store`] |
//! | Go back to a save that was replaced | [`Store::earlier_saves`], [`Store::put_back`] |
//! | Save without a store | [`to_bytes`], [`from_bytes`] |
//! | Add a title, a thumbnail or more sections | [`Document`] |
//! | Learn what a load did, or why it failed | [`Report`], [`ErrorKind`] |
//! | Read and edit any save without its types | [`value`], [`inspect`] |
//! | Keep saves somewhere else, or sync them | [`backend`], [`AsyncStore`], [`ancestry`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `serde` (default) | `#[save(serde)]` |
//! | `manager` | The module `manager`: saving off the game's thread, autosave and profiles |
//! | `world` | The module `world`: actors by stable id, references, levels and mods |
//! | `settings` | The module `settings`: a TOML file that players may edit |
//! | `testing` | The module `testing`: sample saves, random values and faulty backends |
//! | `json` | The `Json` adapter, and saves to and from JSON |
//! | `protection` | Signed and encrypted saves, in [`protection`] |
//! | `zlib`, `zstd` | Other kinds of [`Compression`]. `zstd` builds C |
//! | `glam`, `indexmap`, `smallvec`, `uuid` | Saving the types of glam 0.34, indexmap 2, smallvec 1 and uuid 1 |
//! | `slotmap` | `world`, with the maps of slotmap 1 as containers |
//!
//! # Stability
//!
//! A later release loads every file that this one writes. It keeps every item in these pages,
//! unless its changelog has an upgrade step.
//!
//! - It may add to a `#[non_exhaustive]` type, and add a method with a default to a trait.
//! - A feature that is named for another crate stays at the version above. An incompatible one gets
//!   a feature beside it, such as `glam-0_35`, which saves the same bytes.
//! - Hidden items are for generated code and the command line. They may change, and so may the
//!   text of messages, reports and `Debug` output.

#![cfg_attr(docsrs, feature(doc_cfg))]

mod envelope;
mod error;
mod hint;
#[cfg(feature = "manager")]
pub mod manager;
mod path;
mod probe;
mod report;
#[cfg(feature = "settings")]
pub mod settings;
mod store;
#[cfg(feature = "testing")]
pub mod testing;
mod unwind;
mod wire;
#[cfg(feature = "world")]
pub mod world;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use envelope::{Compression, Document, Header, LoadOptions, Loaded, Metadata, SaveId};
pub use envelope::{SaveOptions, Section, from_bytes, from_bytes_with, to_bytes, to_bytes_with};
pub use error::{Error, ErrorKind, Result};
pub use hint::Hint;
pub use report::{Report, ReportEntry};
pub use savegame_macros::{SaveGame, schema};
pub use store::{
    AsyncStore, EarlierSave, KeptReason, Replace, SlotInfo, SlotStatus, Store, backend,
};
pub use wire::{FromSave, Limits, MigrationContext, SaveGame, SaveOf, adapter, data, value};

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
