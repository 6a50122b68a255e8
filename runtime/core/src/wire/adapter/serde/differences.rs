//! How one serde value differs from today's type, and what a load makes of that.

use crate::{Error, ErrorKind, ReportEntry, Result};
use std::collections::BTreeSet;

pub(in crate::wire::adapter) const DECLARE_IT: &str =
    "convert the field with a `change` in a schema";

/// The name of `T` without its modules.
pub(in crate::wire::adapter) fn short_name<T>() -> String {
    let words = std::any::type_name::<T>().split_inclusive(['<', '(', '[', ' ']);
    words
        .map(|it| it.rsplit("::").next().unwrap_or(it))
        .collect()
}

/// The entry for items that a set or a map took for equal to others, or that a type filtered out.
pub(in crate::wire::adapter) fn lost_items(owner: &str) -> ReportEntry {
    let field = format!("an item in {owner}");
    ReportEntry::Dropped { field }
}

/// The rules are those of `wire::matching`.
#[derive(Default)]
pub(in crate::wire::adapter) struct Differences {
    is_lossy: bool,
    pub(in crate::wire::adapter) dropped: BTreeSet<String>,
    pub(in crate::wire::adapter) defaulted: BTreeSet<String>,
    /// Each field, with its type in the save and now.
    pub(super) converted: BTreeSet<[String; 3]>,
    /// The refusals that a lossy load passed over.
    forced: BTreeSet<String>,
}

impl Differences {
    pub(in crate::wire::adapter) fn new(is_lossy: bool) -> Self {
        Self {
            is_lossy,
            ..Self::default()
        }
    }

    /// Refuses a difference, unless the load is lossy.
    pub(in crate::wire::adapter) fn force(
        &mut self,
        reason: String,
        fix: &'static str,
    ) -> Result<()> {
        if !self.is_lossy {
            let error = Error::new(ErrorKind::Mismatch, reason).with_hint(fix);
            return Err(error.with_hint("`LoadOptions::lossy` loads the rest"));
        }
        self.forced.insert(reason);
        Ok(())
    }

    /// For a reader that has no report to tell of a loss.
    pub(super) fn require_nothing_dropped(self) -> Result<()> {
        self.dropped.first().map_or(Ok(()), |field| {
            let message = format!("the blob has `{field}`, and the type that reads it has not");
            Err(Error::new(ErrorKind::Mismatch, message))
        })
    }

    pub(in crate::wire::adapter) fn into_entries(mut self) -> Result<Vec<ReportEntry>> {
        if !self.dropped.is_empty() && !self.defaulted.is_empty() {
            let list = |all: &BTreeSet<String>| Vec::from_iter(all.iter().cloned()).join("`, `");
            let (lost, gained) = (list(&self.dropped), list(&self.defaulted));
            self.force(
                format!(
                    "the save has `{lost}` and lacks `{gained}`, which may be a rename or a move"
                ),
                "name the former field in `#[serde(alias = \"..\")]`, or convert the value with a \
                 `change` in a schema",
            )?;
        }
        let mut entries = Vec::new();
        let converted = |[field, from, to]: [String; 3]| ReportEntry::Converted { field, from, to };
        entries.extend(self.converted.into_iter().map(converted));
        entries.extend((self.defaulted.into_iter()).map(|field| ReportEntry::Defaulted { field }));
        entries.extend((self.dropped.into_iter()).map(|field| ReportEntry::Dropped { field }));
        entries.extend((self.forced.into_iter()).map(|reason| ReportEntry::Lossy { reason }));
        Ok(entries)
    }
}
