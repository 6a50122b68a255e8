//! What only tools do with a value, so games do not compile it.

mod blank;
mod children;
mod each;
mod pattern;
mod remains;

pub use blank::{
    Choice, blank_item, blank_key, choices, holds_blob, is_optional, is_resizable, is_wrapped_in,
};
pub use children::Children;
pub use each::{check_json, remove_each, set_each, transplant};
pub use pattern::{Match, is_pattern, matches};
pub(crate) use remains::value_from_start;
pub use remains::{Gap, GapKind, diff_by_index};
