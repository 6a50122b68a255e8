//! Keeps one field that cannot be saved from becoming several compile errors.
//!
//! The derive names a field's type as `Checked<T, { is_loadable::<T>() }>`. If the constant does not
//! compile, rustc reports that once. The type is then erroneous, and rustc says no more about it.

use super::adapter::Adapter;
use super::{FromSave, SaveGame};

/// `T`, once the constant has compiled.
pub type Checked<T, const PASSED: bool> = <Check<PASSED> as Outcome>::Of<T>;

#[derive(Debug)]
pub struct Check<const PASSED: bool>;

pub trait Outcome {
    type Of<T>;
}

impl Outcome for Check<true> {
    type Of<T> = T;
}

/// Compiles for a field of an `in_place` struct.
pub const fn is_savable<T: SaveGame>() -> bool {
    true
}

/// Compiles for a field of any other type.
pub const fn is_loadable<T: FromSave>() -> bool {
    true
}

/// Compiles for a field that has an adapter.
pub const fn is_adapted<A: Adapter<T>, T>() -> bool {
    true
}
