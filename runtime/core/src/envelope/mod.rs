//! Saves as files: a header, named sections, blocks and checksums. See `docs/format.md`.

mod ancestry;
mod assemble;
mod blocks;
mod compression;
pub(crate) mod crossing;
mod descriptions;
mod diagnosis;
mod document;
mod entry;
mod fields;
mod frame;
mod header;
mod line;
mod metadata;
mod open;
mod options;
mod pack_list;
mod plain;
pub(crate) mod plan;
mod playthrough;
mod prepared;
mod protection;
mod rank;
#[cfg(feature = "tools")]
pub(crate) mod remains;
mod section;
mod shared_marks;
mod uptake;

pub use ancestry::{Ancestry, Relation, SaveId};
pub use compression::Compression;
pub use diagnosis::{Checksum, Diagnosis, Region, diagnose};
pub use document::Document;
#[cfg(feature = "tools")]
pub(crate) use document::packs_beside;
pub use header::{Header, SectionInfo};
pub use metadata::Metadata;
pub use options::{LoadOptions, Loaded, SaveOptions};
pub use plain::{from_bytes, from_bytes_with, to_bytes, to_bytes_with};
pub use playthrough::PlaythroughId;
pub use protection::ProtectionMode;
#[cfg(feature = "protection")]
pub use protection::{Key, KeyProvider, Protection};
pub use section::Section;

pub use ancestry::fresh_writer;
pub use diagnosis::rebuild_checksums;
pub(crate) use document::append_packs;
pub use document::{Backing, Destination, Unwritten};
pub use entry::{EntryLabel, Remote};
pub(crate) use frame::header_end;
pub use line::{Heritage, Line};
pub(crate) use open::Opened;
pub(crate) use options::Access;
#[cfg(not(feature = "protection"))]
pub(crate) use protection::Protection;
pub(crate) use protection::Trust;
pub use protection::{Cipher, CipherKind};
pub use rank::Rank;
pub use uptake::{Applied, Uptake, Usage};
