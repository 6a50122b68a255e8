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
//! A path goes through `Some`, one-field tuple structs and serde fields, and may start with the root type's name,
//! as those in errors do.

mod diff;
mod edit;
#[cfg(feature = "json")]
pub(crate) mod json;
mod part;
mod path;
pub(crate) mod text;
#[cfg(feature = "tools")]
pub(crate) mod tools;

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

use super::described::{Descriptions, each_blob, scope};
use super::shape::{Cursor, Shape};
use super::{Limits, Stamp, Target, root};
use crate::{Error, Result, SaveGame};
use std::fmt;
use std::sync::Arc;

/// The bytes of a value, and the descriptions of its blobs.
type Encoded = (Vec<u8>, Descriptions);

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
    /// Each described blob is a whole value of its structure.
    descriptions: Descriptions,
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
        let (bytes, descriptions) = root::encode_described(value, &limits)?;
        Self::described(
            target.stamp(),
            target.shape_bytes(),
            bytes,
            descriptions,
            &limits,
        )
    }

    pub(crate) fn new(
        stamp: &Stamp,
        shape: &[u8],
        bytes: Vec<u8>,
        limits: &Limits,
    ) -> Result<Self> {
        Self::described(stamp, shape, bytes, Descriptions::default(), limits)
    }

    pub(crate) fn described(
        stamp: &Stamp,
        shape: &[u8],
        bytes: Vec<u8>,
        descriptions: Descriptions,
        limits: &Limits,
    ) -> Result<Self> {
        let mut value = Self::checked(
            stamp,
            Shape::from_bytes(shape)?,
            (bytes, <_>::default()),
            limits,
        )?;
        // Blobs that cannot be shown by name are still shown as bytes.
        if check_blobs(&value.shape, &value.bytes, &descriptions, limits).is_ok() {
            value.descriptions = descriptions;
        }
        Ok(value)
    }

    /// The same value, with its blobs as bytes.
    pub(crate) fn undescribed(mut self) -> Self {
        self.descriptions = Descriptions::default();
        self
    }

    /// Lets `decode` read the payload as a load would, with its serde values matched by name.
    pub(crate) fn decode_by<T>(
        &self,
        decode: impl FnOnce(&[u8], &Limits) -> Result<T>,
    ) -> Result<T> {
        let decode = || decode(&self.bytes, &self.limits);
        scope::reading(&self.bytes, &self.descriptions, false, decode).0
    }

    fn checked(stamp: &Stamp, shape: Shape, encoded: Encoded, limits: &Limits) -> Result<Self> {
        check(&shape, &encoded, limits)?;
        let (bytes, descriptions) = encoded;
        Ok(Self {
            stamp: stamp.clone(),
            shape: Arc::new(shape),
            bytes,
            descriptions,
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
        Part::root(&self.shape, &self.bytes, &self.descriptions)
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

    /// The stamp, the encoded shape, the payload and its descriptions.
    pub(crate) fn into_parts(self) -> (Stamp, Vec<u8>, Vec<u8>, Descriptions) {
        (
            self.stamp,
            self.shape.to_bytes(),
            self.bytes,
            self.descriptions,
        )
    }
}

/// Walks the bytes once within the limits, so that later walks over them need no limits.
fn check(shape: &Shape, (bytes, descriptions): &Encoded, limits: &Limits) -> Result<()> {
    limits.check_size(bytes.len())?;
    let mut cursor = Cursor::new(shape, bytes, limits);
    cursor.skip(&shape.root)?;
    cursor.finish()?;
    check_blobs(shape, bytes, descriptions, limits)
}

fn check_blobs(
    shape: &Shape,
    bytes: &[u8],
    descriptions: &Descriptions,
    limits: &Limits,
) -> Result<()> {
    if descriptions.structures().is_empty() {
        return Ok(());
    }
    if !descriptions
        .structures()
        .iter()
        .all(|it| it.has_distinct_names())
    {
        return Err(Error::damaged("the names in a serde value repeat"));
    }
    let mut cursor = Cursor::new(shape, bytes, limits);
    each_blob(
        shape,
        bytes,
        &mut |blob| match descriptions.at(blob.offset) {
            Some(structure) => cursor.check_blob(&structure.shape, blob.bytes),
            None => Ok(()),
        },
    )
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}
