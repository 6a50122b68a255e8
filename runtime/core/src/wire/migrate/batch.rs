//! Batches: many records of one root in one payload, as a `Map<u64, Root>` under the root's stamp.

use crate::wire::shape::{Cursor, Layout, Number, Numeric, Scalar, Shape, Type};
use crate::{Error, Limits, Result};
use std::borrow::Cow;

const KEY: Type = Type::Number(Number::U64);

/// How many values of its root a payload holds. The stamp does not say, so the caller does.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    One,
    Batch,
}

impl Contents {
    /// The shape of such a payload, for a root of this layout.
    pub(super) fn shape(self, root: &Layout) -> Cow<'_, Shape> {
        match self {
            Self::One => Cow::Borrowed(&root.shape),
            Self::Batch => Cow::Owned(Shape {
                root: Type::Map([KEY, root.shape.root.clone()].into()),
                definitions: root.shape.definitions.clone(),
            }),
        }
    }

    /// [`shape`](Self::shape), encoded.
    pub(super) fn shape_bytes(self, root: &Layout) -> Cow<'_, [u8]> {
        match self {
            Self::One => Cow::Borrowed(&root.bytes),
            Self::Batch => Cow::Owned(self.shape(root).to_bytes()),
        }
    }
}

/// The shape of one record, given that of its batch. Both are as a file stores them.
#[doc(hidden)]
pub fn record_shape(batch_shape: &[u8]) -> Result<Vec<u8>> {
    let mut shape = Shape::from_bytes(batch_shape)?;
    shape.root = shape.record_type()?.clone();
    Ok(shape.to_bytes())
}

/// The opposite of [`record_shape`].
#[doc(hidden)]
pub fn batch_shape(record_shape: &[u8]) -> Result<Vec<u8>> {
    let mut shape = Shape::from_bytes(record_shape)?;
    shape.root = Type::Map([KEY, shape.root].into());
    Ok(shape.to_bytes())
}

impl Shape {
    /// The type of each record, if this is the shape of a batch.
    pub(crate) fn record_type(&self) -> Result<&Type> {
        match &self.root {
            Type::Map(pair) if pair[0] == KEY => Ok(&pair[1]),
            _ => Err(Error::damaged(
                "the section is not a map from ids to values",
            )),
        }
    }

    /// Shows each key of a batch with the bytes of its record. It needs no type of the game.
    pub(crate) fn each_record(
        &self,
        payload: &[u8],
        limits: &Limits,
        mut visit: impl FnMut(u64, &[u8]),
    ) -> Result<()> {
        let record = self.record_type()?;
        limits.check_size(payload.len())?;
        let mut cursor = Cursor::new(self, payload, limits);
        for _ in 0..cursor.head((&self.root).into())?.children().len() / 2 {
            if let Scalar::Number(Numeric::Unsigned(key)) = cursor.scalar(&KEY)? {
                visit(key as u64, cursor.skip(record)?);
            }
        }
        cursor.finish()
    }
}
