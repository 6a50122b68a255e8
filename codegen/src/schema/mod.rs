//! The schema compiler: syntax, resolve, seal, emit.
//!
//! Mistakes gather within a stage and never feed the next. The macro and the command line share
//! everything here; it is not a stable interface.

mod emit;
mod error;
#[cfg(feature = "format")]
mod format;
mod invocation;
pub mod model;
mod resolve;
mod seal;
mod source;
mod syntax;

pub use error::{Problem, SchemaError, Span};
#[cfg(feature = "format")]
pub use format::schema_code;
pub use invocation::{Invocation, expand};
pub use seal::{Seal, VersionId};
pub use source::Source;

impl model::Schema {
    /// Parses and checks a schema, and its seals.
    pub fn compile(source: &Source) -> Result<Self, SchemaError> {
        let checked = syntax::parse(source).and_then(|file| resolve::resolve(&file));
        checked.map_err(|problems| SchemaError::invalid(source, problems))
    }
}
