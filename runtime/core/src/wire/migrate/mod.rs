//! From a save of any version to the bytes of today's type.

mod admit;
mod alone;
mod batch;
mod context;
mod drift;
mod history;
mod migration;
pub(crate) mod past;
mod stamp;
mod step;
mod target;

pub use batch::{Contents, record_shape};
pub use context::Loan;
pub use context::{MigrationContext, Step};
pub use drift::{Drift, drift};
pub use history::{Binding, History, Link, Recorded, Schema, Version};
pub(crate) use migration::Change;
pub use migration::{Migration, Policy};
pub use stamp::Stamp;
pub use step::Migrate;
pub use target::Target;
