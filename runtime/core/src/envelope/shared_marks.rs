//! Which sections of a header name an earlier section's marks, instead of repeating them.

use super::SectionInfo;
use std::collections::HashMap;

/// The first release calls a file with shared marks too new, so a header shares none until it has
/// more than this many, which take about 250 KB.
const MAX_UNSHARED: usize = 50_000;

/// For each section, the first one before it with the same marks, if it is to name that one.
pub(super) fn lenders(sections: &[SectionInfo]) -> Vec<Option<usize>> {
    let marks = || (sections.iter()).map(|it| it.stamp().map_or(&[][..], |it| &it.marks));
    if marks().map(<[_]>::len).fold(0, usize::saturating_add) <= MAX_UNSHARED {
        return Vec::new();
    }
    // Most lists are one allocation, whose address saves hashing it again.
    let (mut by_address, mut by_value) = (HashMap::new(), HashMap::new());
    let lenders = marks().enumerate().map(|(index, marks)| {
        let first = by_address.entry(std::ptr::from_ref(marks));
        let first = *first.or_insert_with(|| *by_value.entry(marks).or_insert(index));
        (first < index && !marks.is_empty()).then_some(first)
    });
    lenders.collect()
}
