//! What only generated code needs. None of it is a stable interface.

pub use crate::adapter::{Adapter, capture_via_bytes};
pub use crate::data::Data;
pub use crate::wire::bulky::{assemble, can_be_bulky};
pub use crate::wire::fallback::{Checked, is_adapted, is_loadable, is_savable};
pub use crate::wire::generated::{
    FieldDefault, Staged, Unsaved, after_load, replace, unknown_variant, via_bytes,
};
pub use crate::wire::migrate::Optional;
pub use crate::wire::migrate::crossing::{Crossing, Deed, Life, Move, make_erased, read_erased};
pub use crate::wire::migrate::{
    Binding, Branch, Drift, History, Link, Maturity, Merged, Migrate, Recorded, Root, Schema, Step,
    Version, drift,
};
pub use crate::wire::migrate::{Cast, FieldFlow, FixupFlow, Flow, Operands, Operator, no_overflow};
pub use crate::wire::shape::{At, Broken, Depth, Describe, FieldNode, Node, VariantNode};
pub use crate::wire::value::text::{quoted, steers_a_terminal};
pub use crate::wire::{Reader, Writer};
pub use crate::{__attempt as attempt, __slot_value as slot_value};
pub use crate::{__origin as origin, __unchanged as unchanged, __via_codec as via_codec};
pub use crate::{FromSave, Result, SaveGame, SaveOf};
pub use core::convert::identity;
pub use core::default::Default;
pub use core::ops::FnOnce;
pub use core::option::Option::{self, Some};
pub use core::result::Result::{Err, Ok};
pub use core::{clone::Clone, cmp::PartialEq, fmt, primitive::bool};
pub use inventory::submit;
#[cfg(feature = "slotmap")]
pub use serde;
pub use std::boxed::Box;

/// What the tests call that are generated for `cargo savegame`.
pub mod probe {
    pub use crate::probe::{
        begin, candidate, field, field_with, place, root, samples, samples_in_place, unwritten,
    };
}

/// The store's rules for file names, which the command line follows.
pub mod names {
    pub use crate::store::{main_of, slot_of, user_folder};
}

/// What a schema's versions and their `expr`s have in scope.
pub mod prelude {
    pub use crate::adapter::Packed;
    pub use crate::data::{Blob, Map, Set};
    pub use std::prelude::rust_2024::*;
    pub use std::time::Duration;
    // Steps call these traits' methods, also where a declared type has taken the name.
    pub use std::iter::{IntoIterator as _, Iterator as _};
    pub use std::{clone::Clone as _, convert::From as _};
}

/// The Rust path of a type that is declared beside the call.
#[doc(hidden)]
#[macro_export]
macro_rules! __origin {
    ($name:ident) => {
        ::core::concat!(::core::module_path!(), "::", ::core::stringify!($name))
    };
}
