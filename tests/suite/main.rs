//! Tests that cross crates, in one binary because linking is slow.

mod branches;
mod builds;
mod changes;
mod compile_errors;
mod derive;
mod frozen;
mod fuzz;
mod legacy;
mod manual;
mod matching;
mod project;
mod serde_fields;
mod support;
mod types;
