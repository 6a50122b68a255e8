//! The traits that the derive implements.

use super::migrate::Binding;
use super::shape::{Depth, Describe};
use super::{Reader, Writer, items};
use crate::Result;
use std::fmt::Debug;

/// A value that can be saved, and restored in place.
///
/// Derive it. To save a type from another crate, use an [adapter](crate::adapter).
///
/// # By hand
///
/// Name the type that yours is saved as, and convert to and from it. The bytes and the shape are
/// then that type's, so they cannot disagree.
///
/// ```
/// use savegame::{FromSave, Result, SaveGame};
///
/// #[derive(Debug, PartialEq)]
/// struct Rgb(u32);
///
/// impl SaveGame for Rgb {
///     type Save = [u8; 3];
///
///     fn capture(&self) -> Result<[u8; 3]> {
///         let [_, rgb @ ..] = self.0.to_be_bytes();
///         Ok(rgb)
///     }
///
///     fn prepare(save: [u8; 3]) -> Result<impl FnOnce(&mut Self)> {
///         let new = Self::from_save(save)?;
///         Ok(move |live: &mut Self| *live = new)
///     }
/// }
///
/// impl FromSave for Rgb {
///     fn from_save([r, g, b]: [u8; 3]) -> Result<Self> {
///         Ok(Rgb(u32::from_be_bytes([0, r, g, b])))
///     }
/// }
///
/// assert_eq!(Rgb::from_save(Rgb(0xff8000).capture()?)?, Rgb(0xff8000));
/// # Ok::<(), savegame::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    label = "does not implement `SaveGame`",
    note = "for your own type, add `#[derive(SaveGame)]`",
    note = "for a Bevy `Entity` or another key of an actor, mark the field `#[save(with = Link)]`",
    note = "for a type of glam, hashbrown, indexmap, nalgebra, slotmap, smallvec or uuid, turn on savegame's feature for that crate and version",
    note = "for any other crate's, copy its definition under `#[save(remote = ..)]`, and mark the field `#[save(with = TheCopy)]`",
    note = "if its fields are private, mark the field `#[save(with = As<..>)]`, or failing that `#[save(serde)]`",
    note = "for `Rc`, `Arc` or a reference, save the value once and refer to it by an id",
    note = "to leave the field out, mark it `#[save(skip)]`"
)]
pub trait SaveGame: Sized {
    /// The saved part of the value as plain data. For a derived `Game`, this is `GameSave`.
    type Save: Data;

    /// Copies the saved part of the value. Saving does not call this for derived types.
    ///
    /// # Errors
    ///
    /// If an adapter cannot convert a field.
    fn capture(&self) -> Result<Self::Save>;

    /// Does all of a restore that can fail, and returns the part that changes the live value.
    ///
    /// # Errors
    ///
    /// If an adapter or a `validate` function refuses the save.
    fn prepare(save: Self::Save) -> Result<impl FnOnce(&mut Self) + use<Self>>;

    /// Overwrites the saved fields, all or none. Unsaved fields keep their values.
    ///
    /// It goes into structs, tuples, arrays and boxes. Collections, options and enums are rebuilt.
    ///
    /// # Errors
    ///
    /// As for [`prepare`](Self::prepare). The value is then unchanged.
    fn restore(&mut self, save: Self::Save) -> Result<()> {
        Self::prepare(save)?(self);
        Ok(())
    }

    #[doc(hidden)]
    fn encode(&self, out: &mut Writer) -> Result<()> {
        out.note_refusable();
        self.capture()?.encode(out)
    }

    /// Lets numbers write a whole run at once.
    #[doc(hidden)]
    #[inline]
    fn encode_slice(values: &[Self], out: &mut Writer) -> Result<()> {
        items::encode_slice(values, out, Self::encode)
    }

    /// [`prepare`](Self::prepare), straight from bytes.
    #[doc(hidden)]
    fn stage(input: &mut Reader<'_>) -> Result<impl FnOnce(&mut Self) + use<Self>> {
        Self::prepare(Self::Save::decode(input)?)
    }
}

/// A saved value that can also be built from nothing but its save.
///
/// The derive implements it unless the type is `#[save(in_place)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved and loaded",
    label = "does not implement `FromSave`",
    note = "for your own type, add `#[derive(SaveGame)]`",
    note = "for a Bevy `Entity` or another key of an actor, mark the field `#[save(with = Link)]`",
    note = "for a type of glam, hashbrown, indexmap, nalgebra, slotmap, smallvec or uuid, turn on savegame's feature for that crate and version",
    note = "for any other crate's, copy its definition under `#[save(remote = ..)]`, and mark the field `#[save(with = TheCopy)]`",
    note = "if its fields are private, mark the field `#[save(with = As<..>)]`, or failing that `#[save(serde)]`",
    note = "for `Rc`, `Arc` or a reference, save the value once and refer to it by an id",
    note = "to leave the field out, mark it `#[save(skip)]`",
    note = "an `in_place` type can only be restored, and only an `in_place` struct can hold it"
)]
pub trait FromSave: SaveGame {
    /// Builds the value. Unsaved fields get their defaults.
    ///
    /// # Errors
    ///
    /// If an adapter or a `validate` function refuses the save.
    fn from_save(save: Self::Save) -> Result<Self>;

    #[doc(hidden)]
    fn decode(input: &mut Reader<'_>) -> Result<Self> {
        Self::from_save(Self::Save::decode(input)?)
    }

    /// Lets numbers read a whole run at once.
    #[doc(hidden)]
    #[inline]
    fn decode_vec(input: &mut Reader<'_>, length: usize) -> Result<Vec<Self>> {
        if const { super::bulky::can_be_bulky::<Self>() } {
            return input.large_items(length, Self::decode, Self::decode_boxed);
        }
        items::decode_vec(input, length, Self::decode)
    }

    /// Lets floats read a position or a colour at once.
    #[doc(hidden)]
    #[inline]
    fn decode_array<const N: usize>(input: &mut Reader<'_>) -> Result<[Self; N]> {
        items::decode_array(input, Self::decode, Self::decode_vec)
    }

    /// Lets a large value stay off the stack.
    #[doc(hidden)]
    #[inline]
    fn decode_boxed(input: &mut Reader<'_>) -> Result<Box<Self>> {
        Self::decode(input).map(Box::new)
    }
}

/// Plain data that is its own save: the types of a schema, and the save structs of the derive.
///
/// Use it as a bound, and do not implement it: that takes hidden items, which may change.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain saved data",
    note = "for a type `T` that implements `SaveGame`, write `SaveOf<T>`"
)]
pub trait Data: FromSave<Save = Self> + Clone + Debug + PartialEq {
    /// The type's structure, down to depth `D`.
    #[doc(hidden)]
    type Shape<D: Depth>: Describe<D>;

    /// The schema of a root.
    #[doc(hidden)]
    const BINDING: Option<Binding> = None;
}

/// What `T` is saved as: `SaveOf<Vec<Item>>` is `Vec<ItemSave>`.
pub type SaveOf<T> = <T as SaveGame>::Save;
