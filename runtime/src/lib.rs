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
//! | `serde` (default) | `#[save(serde)]`, and the module `legacy`: importing the files that a game wrote with serde |
//! | `manager` | The module `manager`: saving off the game's thread, autosave and profiles |
//! | `world` | The module `world`: actors by stable id, references, levels and mods |
//! | `table` | The module `table`: keyed collections of which a save writes only what changed |
//! | `settings` | The module `settings`: a TOML file that players may edit |
//! | `testing` | The module `testing`: sample saves, random values and faulty backends |
//! | `json` | The `Json` adapter, and saves to and from JSON |
//! | `protection` | Signed and encrypted saves, in [`protection`] |
//! | `zlib`, `zstd` | Other kinds of [`Compression`]. `zstd` builds C |
//! | `glam`, `indexmap`, `smallvec`, `uuid` | Saving the types of glam 0.34, indexmap 2, smallvec 1 and uuid 1 |
//! | `hashbrown`, `nalgebra` | Saving the types of hashbrown 0.17 and nalgebra 0.34 |
//! | `glam-0_27` to `glam-0_33`, `hashbrown-0_16` | The same for those versions, in the same bytes |
//! | `bevy` | Nothing by itself. `savegame-bevy` turns it on, for Bevy's types |
//! | `slotmap` | Saving the maps and keys of slotmap 1; also `world`, with those maps as containers |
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

#[cfg(feature = "serde")]
#[doc(inline)]
pub use savegame_core::legacy;
#[doc(inline)]
pub use savegame_core::{
    AsyncStore, Branch, Compression, Document, EarlierSave, Error, ErrorKind, FromSave, Header,
    Hint, KeptReason, Limits, LoadOptions, Loaded, Metadata, MigrationContext, Replace, Report,
    ReportEntry, Result, SaveGame, SaveId, SaveOf, SaveOptions, Section, SlotInfo, SlotStatus,
    Store, adapter, ancestry, backend, data, from_bytes, from_bytes_with, inspect, protection,
    schema, to_bytes, to_bytes_with, value,
};
#[cfg(feature = "manager")]
#[doc(inline)]
pub use savegame_manager as manager;
#[cfg(feature = "settings")]
#[doc(inline)]
pub use savegame_settings as settings;
#[cfg(feature = "table")]
#[doc(inline)]
pub use savegame_table as table;
#[cfg(feature = "testing")]
#[doc(inline)]
pub use savegame_testing as testing;
#[cfg(feature = "world")]
#[doc(inline)]
pub use savegame_world as world;

/// What only generated code needs. None of it is a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use savegame_core::__private::*;

    /// With sample saves, which the command line turns `testing` on for.
    #[cfg(feature = "testing")]
    pub mod probe {
        pub use savegame_core::__private::probe::*;
        pub use savegame_testing::probe::{samples, samples_in_place};
    }
}
