//! The plain data that save structs and a schema's versions are made of.
//!
//! A game's own types keep their `HashMap`s and serde fields. It meets these in a migration's
//! `expr`, in a `validate` function, and when a test builds an old version's value.

mod blob;
mod map;
pub(super) mod packed;
#[cfg(feature = "serde")]
mod serde;
mod set;

pub use super::traits::Data;
pub use blob::Blob;
pub use map::Map;
pub use set::Set;

use super::{Writer, items};
use crate::Result;
use crate::path::Segment;
use std::collections::HashSet;

/// Writes entries, and refuses two keys with the same bytes. `encode` writes one entry, and returns
/// where its key ends.
fn encode_distinct<T>(
    entries: &[T],
    out: &mut Writer,
    encode: impl Fn(&T, &mut Writer) -> Result<usize>,
) -> Result<()> {
    let write = |out: &mut Writer| {
        let mut keys = Vec::with_capacity(entries.len());
        for (index, entry) in entries.iter().enumerate() {
            let start = out.bytes.len();
            keys.push(start..encode(entry, out).map_err(|e| e.at(Segment::Entry(index)))?);
        }
        let mut seen = HashSet::with_capacity(keys.len());
        let repeat = keys
            .into_iter()
            .position(|key| !seen.insert(&out.bytes[key]));
        repeat.map_or(Ok(()), |index| Err(items::repeated_key(index)))
    };
    out.collection(entries.len(), |out| out.undrained(write))
}

/// Whether both hold the same items in any order, as hash maps are saved.
fn same_items<T: PartialEq>(a: &[T], b: &[T]) -> bool {
    let in_order = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let mut unmatched: Vec<&T> = b[in_order..].iter().collect();
    a.len() == b.len()
        && a[in_order..].iter().all(|item| {
            let found = unmatched.iter().position(|other| *other == item);
            found.map(|index| unmatched.swap_remove(index)).is_some()
        })
}
