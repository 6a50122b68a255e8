//! Ties a new schema to the code: where its `schema!` goes, and the lines that name it.

mod homes;
mod lines;

pub use homes::{Home, find_home, propose_homes};
pub use lines::Additions;
