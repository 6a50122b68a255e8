//! How far a mistyped name is from a known one. A crate for this would be one more in every game.

use std::mem;

/// How many characters must be added, removed, replaced or swapped with their neighbour.
pub(crate) fn edits(typed: &str, known: &str) -> usize {
    let [typed, known] = [typed, known].map(|it| Vec::from_iter(it.chars()));
    // A row has the edits from one prefix of `typed` to each prefix of `known`.
    let (mut before_last, mut last) = (Vec::new(), Vec::from_iter(0..=known.len()));
    for (i, &a) in typed.iter().enumerate() {
        let mut row = vec![i + 1];
        for (j, &b) in known.iter().enumerate() {
            let mut least = (last[j] + usize::from(a != b)).min(last[j + 1].min(row[j]) + 1);
            if i > 0 && j > 0 && (typed[i - 1], a) == (b, known[j - 1]) {
                least = least.min(before_last[j - 1] + 1);
            }
            row.push(least);
        }
        before_last = mem::replace(&mut last, row);
    }
    last[known.len()]
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_of_slip_is_one_edit() {
        for (typed, expected) in [
            ("gold", 0),
            ("gld", 1),
            ("goold", 1),
            ("göld", 1),
            ("glod", 1),
            ("ogdl", 2),
            ("", 4),
        ] {
            assert_eq!(super::edits(typed, "gold"), expected, "{typed}");
            assert_eq!(super::edits("gold", typed), expected, "{typed}");
        }
    }
}
