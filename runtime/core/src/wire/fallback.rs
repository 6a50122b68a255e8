//! Keeps one field that cannot be saved from becoming dozens of compile errors.

use super::shape::Broken;
use super::{SaveGame, SaveOf};
use std::marker::PhantomData;

/// What `T` is saved as if `SAVABLE`, and otherwise a placeholder.
pub type SaveIf<T, const SAVABLE: bool> = SaveOf<<If<SAVABLE> as Choice>::Of<T>>;

#[derive(Debug)]
pub struct If<const CONDITION: bool>;

pub trait Choice {
    type Of<T>;
}

impl Choice for If<true> {
    type Of<T> = T;
}

impl Choice for If<false> {
    type Of<T> = Broken;
}

/// Has a constant of its own where `T` is savable, which hides that of [`Otherwise`].
#[derive(Debug)]
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: SaveGame> Probe<T> {
    /// Whether `T` is savable.
    pub const IS_SAVABLE: bool = true;
}

/// The answer for every other [`Probe`].
pub trait Otherwise {
    /// Whether the probed type is savable.
    const IS_SAVABLE: bool = false;
}

impl<T: ?Sized> Otherwise for Probe<T> {}

/// Whether each of the types implements `SaveGame`.
#[doc(hidden)]
#[macro_export]
macro_rules! __all_savable {
    ($($ty:ty),*) => {{
        use $crate::__private::Otherwise as _;
        // The last term is always true, and keeps the import used.
        $(<$crate::__private::Probe<$ty>>::IS_SAVABLE &)* !<$crate::__private::Probe<[()]>>::IS_SAVABLE
    }};
}
