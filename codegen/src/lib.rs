//! The code generators behind the savegame crate.
//!
//! A game uses this crate for one thing: a snapshot test of the code that its schema becomes. Add
//! it as a dev-dependency with the feature `format`, and call `schema_code`.
//!
//! That function and [`SchemaError`] are all that is promised. The hidden items belong to the
//! macros and the command line, and change with them.

#![cfg_attr(docsrs, feature(doc_cfg))]

mod bulky;
mod codec;
mod data;
mod derive;
#[doc(hidden)]
pub mod probe;
#[doc(hidden)]
pub mod schema;
mod typo;

#[doc(hidden)]
pub use derive::derive;
pub use schema::SchemaError;
#[cfg(feature = "format")]
pub use schema::schema_code;
