//! What has to be remembered between launches about the packs that no file names.

use super::survey::Survey;
use crate::SaveGame;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// How long a pack stays that no file was seen to name, in seconds. Its save may be on its way.
const PATIENCE: u64 = 30 * 24 * 60 * 60;

/// Losing it only delays reclaiming. Packs go by their file names.
#[derive(SaveGame, Clone, Debug, Default, PartialEq)]
#[save(crate = crate, name = "PackLedger")]
pub(super) struct Ledger {
    /// A commit dropped the last file that named these, and they could not go then.
    dropped: BTreeSet<String>,
    /// When each pack was first seen that no file was seen to name, in seconds since 1970.
    strangers: BTreeMap<String, u64>,
    /// The packs that there were when each unreadable file was first seen. It may name any of them.
    pinned: BTreeMap<String, BTreeSet<String>>,
}

/// How things stand in the folder.
pub(super) struct Facts<'a> {
    pub present: &'a HashSet<String>,
    pub survey: &'a Survey,
    /// Those that this program has written or has dropped a file of.
    pub loose: &'a HashSet<String>,
    /// Those that a save in memory needs.
    pub held: &'a HashSet<String>,
    /// In seconds since 1970, if there is a clock.
    pub now: Option<u64>,
}

impl Ledger {
    /// Gives the next ledger, and the packs to delete.
    pub(super) fn advance(&self, facts: &Facts<'_>) -> (Self, Vec<String>) {
        let (mut next, mut doomed) = (Self::default(), Vec::new());
        for file in &facts.survey.unreadable {
            let is_suspect =
                |it: &&String| self.pinned.get(file).is_none_or(|old| old.contains(*it));
            let suspects = facts.present.iter().filter(is_suspect).cloned();
            next.pinned.insert(file.clone(), suspects.collect());
        }
        for pack in facts.present.difference(&facts.survey.named) {
            let since = self.strangers.get(pack).copied().or(facts.now);
            let has_waited =
                (since.zip(facts.now)).is_some_and(|it| it.1.saturating_sub(it.0) >= PATIENCE);
            if !(has_waited || facts.loose.contains(pack) || self.dropped.contains(pack)) {
                next.strangers.extend(since.map(|it| (pack.clone(), it)));
            } else if facts.held.contains(pack) || next.pinned.values().any(|it| it.contains(pack))
            {
                next.dropped.insert(pack.clone());
            } else {
                doomed.push(pack.clone());
            }
        }
        (next, doomed)
    }

    /// Whether a save in memory keeps some pack from going.
    pub(super) fn waits_for(&self, held: &HashSet<String>) -> bool {
        self.dropped.iter().any(|it| held.contains(it))
    }
}
