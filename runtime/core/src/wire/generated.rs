//! The short calls that generated codecs are made of.

use super::adapter::Adapter;
use super::described::scope;
use super::{FromSave, Limits, Reader, SaveGame, Writer};
use crate::error::Cause;
use crate::path::Segment;
use crate::{Error, ErrorKind, Result};

#[inline(always)]
fn in_field<T>(name: &str, result: Result<T>) -> Result<T> {
    match result {
        Ok(value) => Ok(value),
        Err(error) => Err(error.at(Segment::Field(name))),
    }
}

impl Writer {
    /// Starts a struct or an enum.
    #[inline(always)]
    pub fn enter(&mut self) -> Result<()> {
        self.budget.enter()
    }

    /// Ends what [`enter`](Self::enter) started.
    #[inline(always)]
    pub fn leave(&mut self) -> Result<()> {
        self.budget.leave();
        Ok(())
    }

    /// Writes which variant follows.
    #[inline]
    pub fn variant(&mut self, index: u32) {
        self.varint(index.into());
    }

    /// Writes one field.
    #[inline]
    pub fn field<T: SaveGame>(&mut self, name: &str, value: &T) -> Result<()> {
        in_field(name, value.encode(self))
    }

    /// Writes one field through an adapter.
    #[inline]
    pub fn field_with<A: Adapter<T>, T>(&mut self, name: &str, value: &T) -> Result<()> {
        in_field(name, A::encode(value, self))
    }
}

impl Reader<'_> {
    /// Starts a struct or an enum.
    #[inline(always)]
    pub fn enter(&mut self) -> Result<()> {
        self.budget.enter()
    }

    /// Ends what [`enter`](Self::enter) started.
    #[inline(always)]
    pub fn leave(&mut self) {
        self.budget.leave();
    }

    /// Reads which variant follows.
    #[inline]
    pub fn variant(&mut self) -> Result<u32> {
        self.narrow()
    }

    /// Reads one field.
    #[inline]
    pub fn field<T: FromSave>(&mut self, name: &str) -> Result<T> {
        in_field(name, T::decode(self))
    }

    /// Reads one field through an adapter.
    #[inline]
    pub fn field_with<A: Adapter<T>, T>(&mut self, name: &str) -> Result<T> {
        in_field(name, A::decode(self))
    }

    /// Reads one field, to be restored in place later.
    #[inline]
    pub fn stage<T: SaveGame>(&mut self, name: &str) -> Result<impl Staged<T> + use<T>> {
        in_field(name, T::stage(self))
    }

    /// Shows the save struct that comes next to a `validate` function, and stays in front of it.
    pub fn validate<T: SaveGame, E: Into<Cause>>(
        &self,
        validate: impl FnOnce(&T::Save) -> Result<(), E>,
    ) -> Result<()> {
        validate(&T::Save::decode(&mut self.clone())?)
            .map_err(|cause| Error::new(ErrorKind::Invalid, "refused").with_source(cause))
    }

    /// Runs the `after_load` hook of a value that was just read, unless a trial can do without.
    #[inline]
    pub fn after_load<T>(&self, value: &mut T, hook: impl FnOnce(&mut T)) {
        if self.runs_hooks {
            hook(value);
        }
    }
}

/// A field that is read, and not yet restored. As a bound on every field, `FnOnce(&mut T)` would
/// take much longer to compile.
pub trait Staged<T> {
    /// Restores the field.
    fn apply(self, live: &mut T);
}

impl<T, F: FnOnce(&mut T)> Staged<T> for F {
    #[inline]
    fn apply(self, live: &mut T) {
        self(live);
    }
}

/// The error for a variant index that the enum does not have.
#[cold]
pub fn unknown_variant(index: u32) -> Error {
    Error::damaged(format!("the enum has no variant {index}"))
}

/// A restore that replaces the whole value.
#[doc(hidden)]
#[inline]
pub fn replace<T>(new: T) -> impl FnOnce(&mut T) {
    move |live| *live = new
}

/// Hands the bytes of `value` to `read`. Save structs are converted this way, so that the codec
/// alone decides what filtering, adapters and hooks mean.
#[doc(hidden)]
pub fn via_bytes<T: SaveGame, R>(
    value: &T,
    read: impl FnOnce(&mut Reader<'_>) -> Result<R>,
) -> Result<R> {
    let mut out = Writer::new(&Limits::NONE);
    value.encode(&mut out)?;
    read_copy(out, read)
}

pub(super) fn read_copy<R>(
    copy: Writer,
    read: impl FnOnce(&mut Reader<'_>) -> Result<R>,
) -> Result<R> {
    scope::reading_copy(copy, |bytes| read(&mut Reader::new(bytes, &Limits::NONE)))
}

/// Runs an `after_load` hook. Its signature keeps the hook from returning an error unheard.
#[inline]
pub fn after_load<T>(value: &mut T, hook: impl FnOnce(&mut T)) {
    hook(value);
}

/// `Default`, with an error message that fits a field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `Default`, which this field needs when it is not in the save",
    note = "give the field a value with `#[save(default = expr)]`",
    note = "or, if the type that holds it is only ever restored, mark that `#[save(in_place)]`"
)]
pub trait FieldDefault {
    /// The default value.
    fn default() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> FieldDefault for T {
    fn default() -> Self {
        Default::default()
    }
}

/// Lets a save struct mention a parameter that only unsaved fields use.
pub trait Unsaved {
    /// `T` itself.
    type Beside<T>;
}

impl<U: ?Sized> Unsaved for U {
    type Beside<T> = T;
}

/// `?` without its traits, which take long to compile for the type of every field.
#[doc(hidden)]
#[macro_export]
macro_rules! __attempt {
    ($result:expr) => {
        match $result {
            $crate::__private::Ok(__value) => __value,
            $crate::__private::Err(__error) => return $crate::__private::Err(__error),
        }
    };
}

/// The public methods of a trait, in terms of its hidden ones. The brackets list the generic
/// parameters of the impl.
///
/// `whole` is for a type that a restore replaces, `in_parts` for one with its own `stage`, and
/// `data` for one that is its own save.
#[doc(hidden)]
#[macro_export]
macro_rules! __via_codec {
    (SaveGame, whole [$($param:tt)*]) => {
        $crate::__via_codec!(SaveGame, in_parts [$($param)*]);

        #[inline]
        fn stage(
            input: &mut $crate::__private::Reader<'_>,
        ) -> $crate::Result<impl ::core::ops::FnOnce(&mut Self) + use<$($param)*>> {
            <Self as $crate::FromSave>::decode(input).map($crate::__private::replace)
        }
    };
    (SaveGame, in_parts [$($param:tt)*]) => {
        #[inline]
        fn capture(&self) -> $crate::Result<Self::Save> {
            $crate::__private::via_bytes(self, <Self::Save as $crate::FromSave>::decode)
        }

        #[inline]
        fn prepare(
            save: Self::Save,
        ) -> $crate::Result<impl ::core::ops::FnOnce(&mut Self) + use<$($param)*>> {
            $crate::__private::via_bytes(&save, <Self as $crate::SaveGame>::stage)
        }
    };
    (SaveGame, data [$($param:tt)*]) => {
        #[inline]
        fn capture(&self) -> $crate::Result<Self> {
            $crate::__private::Ok(::core::clone::Clone::clone(self))
        }

        #[inline]
        fn prepare(
            save: Self,
        ) -> $crate::Result<impl ::core::ops::FnOnce(&mut Self) + use<$($param)*>> {
            $crate::__private::Ok($crate::__private::replace(save))
        }
    };
    (FromSave, data) => {
        #[inline]
        fn from_save(save: Self) -> $crate::Result<Self> {
            $crate::__private::Ok(save)
        }
    };
    (FromSave) => {
        #[inline]
        fn from_save(save: Self::Save) -> $crate::Result<Self> {
            $crate::__private::via_bytes(&save, <Self as $crate::FromSave>::decode)
        }
    };
}
