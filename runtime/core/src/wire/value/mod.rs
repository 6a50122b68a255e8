//! Any saved value, without the game's types: for debug tools and save editors.
//!
//! A [`Value`] is a section's payload, checked against the shape that the save holds. Its
//! [`Part`]s are read from those bytes on demand, so it takes no more memory than they do, and what
//! is not edited is written again byte for byte.
//!
//! ```
//! use savegame::{SaveGame, value::Value};
//!
//! #[derive(SaveGame)]
//! struct Game { bag: Vec<Item> }
//! #[derive(SaveGame)]
//! struct Item { count: u32 }
//!
//! let saved = Value::of(&Game { bag: vec![Item { count: 3 }] })?;
//! assert_eq!(saved.root().to_string(), r#"{"bag": [{"count": 3}]}"#);
//!
//! let mut edited = saved.clone();
//! edited.set("bag[0].count", &5_u32)?;
//! assert!(edited.set("bag[0].count", &true).is_err());
//!
//! let changes: Vec<_> = saved.root().diff(edited.root()).map(|it| it.to_string()).collect();
//! assert_eq!(changes, ["bag[0].count: 3 -> 5"]);
//! # Ok::<(), savegame::Error>(())
//! ```
//!
//! # Paths
//!
//! | Path | Leads to |
//! |---|---|
//! | `bag[0].count` | a field of an item of a list, an array or a tuple |
//! | `kind.Gem.carats`, `kind.carats` | a field of the variant that is there |
//! | `scores["Ann"]`, `scores.Ann`, `tiles[[4, 2]]` | an entry of a map or a set, by its key as JSON |
//! | `scores[#3]` | the fourth entry, in saved order |
//! | `.`, or nothing | the whole value |
//!
//! A path goes through `Some` and one-field tuple structs, and may start with the root type's name,
//! as those in errors do.

mod diff;
mod edit;
#[cfg(feature = "json")]
pub(crate) mod json;
mod part;
mod path;
pub(crate) mod text;

pub use diff::Difference;
pub use part::{Part, PartKind, PathSegment};

pub mod shape {
    //! The names and types that a save describes itself with, read-only.
    //!
    //! ```
    //! use savegame::SaveGame;
    //! use savegame::value::{Value, shape::Body};
    //!
    //! #[derive(SaveGame)]
    //! struct Game { bag: Vec<u32> }
    //!
    //! let value = Value::of(&Game { bag: vec![] })?;
    //! let shape = value.shape();
    //! let Body::Struct(fields) = &shape.definitions[0].body else { panic!() };
    //! assert_eq!(fields[0].name, "bag");
    //! assert_eq!(shape.display(&fields[0].ty).to_string(), "Vec<u32>");
    //! # Ok::<(), savegame::Error>(())
    //! ```

    pub use crate::wire::shape::{Body, Definition, Field, Number, Shape, Type, Variant};
}

use super::shape::{Cursor, Shape};
use super::{Limits, Stamp, Target, root};
use crate::{Result, SaveGame};
use std::fmt;
use std::sync::Arc;

/// A saved value of any type.
///
/// Edits are staged: each is checked as it is made, one that fails changes nothing, and none
/// reaches a save until the value is made a section again.
#[derive(Clone)]
pub struct Value {
    stamp: Stamp,
    shape: Arc<Shape>,
    /// Always a whole value of the shape, within the limits.
    bytes: Vec<u8>,
    limits: Limits,
}

impl Value {
    /// What `value` is saved as, under the default limits.
    ///
    /// # Errors
    ///
    /// If it cannot be saved.
    pub fn of<T: SaveGame>(value: &T) -> Result<Self> {
        let (target, limits) = (Target::of::<T>()?, Limits::default());
        let bytes = root::encode(value, &limits)?;
        Self::new(target.stamp(), target.shape_bytes(), bytes, &limits)
    }

    pub(crate) fn new(
        stamp: &Stamp,
        shape: &[u8],
        bytes: Vec<u8>,
        limits: &Limits,
    ) -> Result<Self> {
        Self::checked(stamp, Shape::from_bytes(shape)?, bytes, limits)
    }

    fn checked(stamp: &Stamp, shape: Shape, bytes: Vec<u8>, limits: &Limits) -> Result<Self> {
        check(&shape, &bytes, limits)?;
        Ok(Self {
            stamp: stamp.clone(),
            shape: Arc::new(shape),
            bytes,
            limits: *limits,
        })
    }

    /// The schema, version and root type that it was saved with.
    pub fn stamp(&self) -> &Stamp {
        &self.stamp
    }

    /// Its [types](shape), including those of which it holds no value.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The whole value.
    pub fn root(&self) -> Part<'_> {
        Part::root(&self.shape, &self.bytes)
    }

    /// The part at a [path](self#paths).
    ///
    /// # Errors
    ///
    /// If the path is malformed, or nothing is there. The message names what is.
    pub fn get(&self, path: &str) -> Result<Part<'_>> {
        path::locate(self.root(), path)?.part()
    }

    /// The encoded value, which is a section's payload.
    pub fn payload(&self) -> &[u8] {
        &self.bytes
    }

    /// The stamp, the encoded shape and the payload.
    pub(crate) fn into_parts(self) -> (Stamp, Vec<u8>, Vec<u8>) {
        (self.stamp, self.shape.to_bytes(), self.bytes)
    }
}

/// Walks the bytes once within the limits, so that later walks over them need no limits.
fn check(shape: &Shape, bytes: &[u8], limits: &Limits) -> Result<()> {
    limits.check_size(bytes.len())?;
    let mut cursor = Cursor::new(shape, bytes, limits);
    cursor.skip(&shape.root)?;
    cursor.finish()
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}
