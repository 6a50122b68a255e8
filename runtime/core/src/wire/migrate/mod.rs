//! From a save of any version to the bytes of today's type.

mod admit;
mod alone;
mod batch;
mod branch;
mod context;
pub(crate) mod crossing;
mod drift;
mod flow;
mod history;
mod migration;
mod optional;
mod origin;
mod overflow;
pub(crate) mod past;
mod serde_records;
mod serde_values;
mod stamp;
mod step;
mod target;

pub use alone::Root;
pub use batch::{Contents, batch_shape, record_shape};
pub use branch::{Branch, Merged};
pub use context::Loan;
pub use context::{MigrationContext, Step};
pub use drift::{Drift, drift};
pub use flow::{FieldFlow, FixupFlow, Flow};
pub use history::{Binding, History, Link, Maturity, Recorded, Schema, Version};
pub use migration::{Change, Migration, Policy};
pub use optional::Optional;
pub use overflow::{Cast, Operands, Operator, no_overflow};
pub use stamp::Stamp;
pub use step::Migrate;
pub use target::Target;
