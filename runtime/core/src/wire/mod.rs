//! Values as bytes: the codec, shapes, and the way from one shape to another.

pub mod adapter;
pub(crate) mod bulky;
pub mod data;
pub(crate) mod described;
pub(crate) mod fallback;
pub(crate) mod generated;
mod items;
mod limits;
pub(crate) mod matching;
pub(crate) mod memory;
pub(crate) mod migrate;
mod reader;
mod root;
pub(crate) mod sampling;
pub(crate) mod shape;
pub(crate) mod spare;
mod traits;
pub(crate) mod trial;
mod types;
pub mod value;
mod writer;

pub(crate) use data::{Map, Set};
#[cfg(feature = "serde")]
pub(crate) use limits::Budget;
pub use limits::Limits;
pub use migrate::{Branch, MigrationContext, Stamp};
pub use migrate::{Loan, Policy, Target};
pub use reader::Reader;
pub use root::encode;
pub use root::in_root;
pub use root::{decode, stage};
pub(crate) use root::{decode_boxed, encode_into};
pub use traits::{Data, FromSave, SaveGame, SaveOf};
pub(crate) use writer::Sink;
pub use writer::Writer;
