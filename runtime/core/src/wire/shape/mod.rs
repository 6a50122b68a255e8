//! Shapes: the names and types of a saved type's fields and variants.
//!
//! Generated code describes a type as a constant [`Node`], which the compiler can compare with the
//! schema. At run time nodes become a [`Shape`], the table that every section embeds.
//!
//! Code that has a shape but not the type reads a payload with a [`Cursor`] and writes one with a
//! [`Builder`]. Nothing else knows which bytes a [`Type`] stands for.

mod builder;
mod builtins;
mod bytes;
mod content;
mod cursor;
mod depth;
mod layout;
mod node;
mod number;
mod table;

pub use builder::Builder;
#[cfg(feature = "serde")]
pub(crate) use bytes::{MAX_NAME_BYTES, MAX_TYPE_DEPTH};
pub use content::Content;
use content::RESULT_VARIANTS;
#[cfg(feature = "json")]
pub(crate) use cursor::Allowance;
pub use cursor::{Cursor, Head, Scalar};
pub use depth::{At, Broken, Depth, Describe, node};
pub(crate) use layout::{Layout, PerType};
pub(crate) use node::{BodyNode, WriteDefault};
pub use node::{Builtin, FieldNode, NamedNode, Node, VariantNode};
pub use number::Number;
pub use number::Numeric;
pub use table::{Body, Definition, Field, Shape, Type, Variant};
