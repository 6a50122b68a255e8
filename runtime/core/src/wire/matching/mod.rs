//! Matching by name: rewrites a payload under another shape, where no step says how.
//!
//! [`plan`] compares the two shapes and refuses what it would have to guess. [`rewrite`] follows
//! the plan through the bytes.

mod plan;
mod rewrite;

use super::Policy;
use super::described::Descriptions;
use super::shape::{Definition, Shape};
use crate::report::ReportEntry;
use crate::wire::migrate::Contents;
use crate::{Error, ErrorKind, Result};

/// What a match did to the save's data, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    None,
    /// Fields that the code no longer has were dropped.
    Dropped,
    /// A lossy load passed over a refusal.
    Forced,
}

/// The fields and variants that the schema has and this build lacks, by their paths.
pub(crate) type Lacking = std::collections::BTreeMap<&'static str, Spare>;

/// The values of a member that a build can do without, because nothing is lost with them.
#[derive(Clone, Debug)]
pub(crate) enum Spare {
    Nothing,
    /// The encoded default, which a build that has the field gives it again.
    Default(Vec<u8>),
    /// The save did not have the field, so only a step has given it a value.
    Anything,
}

/// Returns the new payload, what that lost, and the report's entries.
///
/// `last` is the shape that the value ends up in, after any steps from `to`.
pub(super) fn match_by_name(
    payload: &[u8],
    descriptions: &mut Descriptions,
    (from, contents): (&Shape, Contents),
    [to, last]: [&Shape; 2],
    lacking: &Lacking,
    policy: &Policy<'_>,
) -> Result<(Vec<u8>, Loss, Vec<ReportEntry>)> {
    let mut plan = plan::MatchPlan::new(from, to, lacking)?;
    plan.refusals.extend(resets(&plan.entries, last));
    if !policy.lossy && !plan.refusals.is_empty() {
        return Err(refuse(&plan.refusals));
    }
    let (bytes, mut forced) = rewrite::rewrite(&plan, contents, payload, descriptions, policy)?;
    forced.extend(plan.refusals.into_iter().map(|refusal| refusal.reason));
    let is_dropped = |entry: &ReportEntry| matches!(entry, ReportEntry::Dropped { .. });
    let loss = if !forced.is_empty() {
        Loss::Forced
    } else if plan.entries.iter().any(is_dropped) {
        Loss::Dropped
    } else {
        Loss::None
    };
    let mut entries = plan.entries;
    entries.extend(
        forced
            .into_iter()
            .map(|reason| ReportEntry::Lossy { reason }),
    );
    Ok((bytes, loss, entries))
}

/// Fields that would be dropped here, only for a later step to add them again with another value.
fn resets(entries: &[ReportEntry], last: &Shape) -> Vec<Refusal> {
    let lists = last.definitions.iter().flat_map(Definition::field_lists);
    let lists: Vec<_> = lists.collect();
    let reset = |entry: &ReportEntry| {
        let ReportEntry::Dropped { field } = entry else {
            return None;
        };
        let (owner, name) = field.rsplit_once('.')?;
        let (_, fields) = lists.iter().find(|list| list.0 == owner)?;
        fields.iter().any(|it| it.name == name).then(|| Refusal {
            reason: format!(
                "the save has `{field}` before the version that adds it, as on another branch"
            ),
            fix: "load it with the build that wrote it",
        })
    };
    entries.iter().filter_map(reset).collect()
}

/// A difference that only the developer can explain.
struct Refusal {
    reason: String,
    fix: &'static str,
}

fn refuse(refusals: &[Refusal]) -> Error {
    let mut message = String::new();
    for Refusal { reason, fix } in refusals {
        message += &format!("{reason} ({fix}); ");
    }
    message += "`LoadOptions::lossy` loads the rest";
    Error::new(ErrorKind::Mismatch, message)
}
