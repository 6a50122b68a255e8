//! Reading, migrating and checking a save.

use super::Notes;
use super::slots::list_newest_first;
use crate::descent::StandIn;
use crate::request::Wanted;
use crate::{Event, Load, Output, RequestPhase, SlotKind, Snapshot, Warning};
use savegame_core::seam;
use savegame_core::seam::Loan;
use savegame_core::seam::Rank;
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use savegame_core::{AsyncStore, Document, Error, ErrorKind, Replace, Report, ReportEntry, Result};
use savegame_core::{Header, SlotInfo, SlotStatus};
use std::any::Any;
use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

/// Game data for migrations.
pub(crate) type Lent = Vec<Arc<dyn Any + Send + Sync>>;

pub(crate) struct LoadJob {
    pub load: Load,
    pub lent: Lent,
}

impl LoadJob {
    pub(super) async fn run(&self, store: &AsyncStore, notes: &mut Notes) -> Result<Output> {
        match (self.find(store, notes).await?, &self.load.source) {
            (Some(snapshot), _) => Ok(Output::Loaded(snapshot)),
            (None, Wanted::Newest(None)) => Ok(Output::NoSave),
            (None, _) => Err(nothing_to_load()),
        }
    }

    /// `None` if there was no slot to try.
    async fn find(&self, store: &AsyncStore, notes: &mut Notes) -> Result<Option<Snapshot>> {
        let found = match &self.load.source {
            Wanted::Slot(slot) => Some(self.read(store, slot, notes).await?),
            Wanted::Newest(kind) => self.newest(store, *kind, notes).await?,
            Wanted::Retry(None) => {
                self.newest(store, Some(SlotKind::Checkpoint), notes)
                    .await?
            }
            Wanted::Retry(Some(point)) => Some(self.retry(store, point, notes).await?),
        };
        let mut refused = Vec::new();
        if let Wanted::Newest(None) = self.load.source {
            // The save that was refused may be of a playthrough that has no slot yet.
            let loaded = found.as_ref().and_then(|it| it.document.header());
            refused = store.all_refused_after(loaded).await;
        }
        let Some(mut snapshot) = found else {
            notes
                .warnings
                .extend(refused.into_iter().map(Warning::Report));
            return Ok(None);
        };
        refused.retain(|it| !snapshot.report.entries().contains(it));
        snapshot.report.extend(refused);
        if let Some(slot) = &snapshot.slot {
            if let Err(error) = store.write_back(slot, &snapshot.document).await {
                snapshot.report.push(entries::write_back_failed(&error));
            }
            notes.slot = Some(slot.clone());
            notes.report(slot, &snapshot.report);
        }
        Ok(Some(snapshot))
    }

    async fn require(&self, store: &AsyncStore, notes: &mut Notes) -> Result<Snapshot> {
        self.find(store, notes).await?.ok_or_else(nothing_to_load)
    }

    pub(super) async fn run_or_create(
        &self,
        store: &AsyncStore,
        initial: &Document,
        notes: &mut Notes,
    ) -> Result<Snapshot> {
        let loaded = self.require(store, notes).await;
        let (Wanted::Slot(slot), Err(error)) = (&self.load.source, &loaded) else {
            return loaded;
        };
        if error.kind() != ErrorKind::Missing {
            return loaded;
        }
        match store.write(slot, initial, Replace::Nothing).await {
            Err(error) if error.kind() != ErrorKind::Conflict => Err(error),
            _ => self.require(store, notes).await,
        }
    }

    async fn newest(
        &self,
        store: &AsyncStore,
        kind: Option<SlotKind>,
        notes: &mut Notes,
    ) -> Result<Option<Snapshot>> {
        let store = &store.listed_once().await?;
        let mut listed = list_newest_first(store, None).await?;
        let order = |header: Option<&Header>| match kind {
            None => (Rank::standing_of(header), Rank::of(header)),
            Some(_) => (Rank::LOWEST, Rank::of(header)),
        };
        listed.retain(|info| kind.is_none_or(|kind| SlotKind::of(&info.name) == kind));
        // A slot with no header, or only its backup's, has no age, so it may be the newest.
        let has_age =
            |info: &SlotInfo| info.header.is_some() && info.status != SlotStatus::Recoverable;
        listed.sort_by_key(|info| (has_age(info), Reverse(order(info.header.as_ref()))));
        let mut best: Option<(_, Snapshot)> = None;
        let mut failures = Vec::new();
        // The longest play time among the saves that another build or another try may load.
        let mut longest_failed = None::<Duration>;
        for info in &listed {
            let best_rank = best.as_ref().map(|(rank, _)| *rank);
            if has_age(info) && best_rank >= Some(order(info.header.as_ref())) {
                break;
            }
            match self.read(store, &info.name, notes).await {
                Ok(snapshot) => {
                    // A backup that stood in is older than the listing said. The file from before a
                    // migration is the listed save, also if that was put back and ranked anew.
                    let loaded = snapshot.document.header();
                    let listed = info.header.as_ref();
                    let is_listed = listed.map(Header::id) == loaded.map(Header::id);
                    let rank = order(if is_listed { listed } else { loaded });
                    if Some(rank) > best_rank {
                        let outdone = best.replace((rank, snapshot));
                        failures.extend(outdone.and_then(|(_, it)| damage_behind(&it)));
                    } else {
                        failures.extend(damage_behind(&snapshot));
                    }
                }
                Err(error) => {
                    if !matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotASave) {
                        let played = info.header.as_ref().map(|it| it.metadata().play_time);
                        longest_failed = longest_failed.max(Some(played.unwrap_or_default()));
                    }
                    failures.push(error);
                }
            }
        }
        let mut failures = failures.into_iter();
        let result = match best {
            Some((_, mut snapshot)) => {
                let loaded = snapshot.document.header();
                // A save stops standing in once the save that failed is gone or loads. A load of one
                // kind of slot cannot see that, so it keeps the lower rank.
                let is_still = kind.is_some() && Rank::of_stand_in(loaded).is_some();
                let failed = is_still.then_some(Duration::MAX).or(longest_failed);
                snapshot.stand_in = failed.map(|played| StandIn::after(loaded, played));
                Ok(Some(snapshot))
            }
            None => failures.next().map_or(Ok(None), Err),
        };
        failures.for_each(|error| notes.skip(error));
        result
    }

    async fn read(&self, store: &AsyncStore, slot: &str, notes: &Notes) -> Result<Snapshot> {
        notes.reach(RequestPhase::Reading);
        let options = self.load.options();
        let read = store.read_checked(slot, &options, |it, _| self.run_checks(it, notes));
        let read = read.await?;
        Ok(Snapshot {
            slot: Some(slot.to_owned()),
            ..self.snapshot(read.value, read.report)
        })
    }

    /// Checks a state that stays within the run.
    pub(super) fn check(&self, mut document: Document, notes: &Notes) -> Result<Snapshot> {
        let report = self.run_checks(&mut document, notes)?;
        Ok(self.snapshot(document, report))
    }

    fn snapshot(&self, document: Document, report: Report) -> Snapshot {
        Snapshot {
            document: Box::new(document),
            report,
            slot: None,
            claimed: self.load.claimed.clone(),
            stand_in: None,
            options: self.load.options(),
        }
    }

    pub(super) fn run_checks(&self, document: &mut Document, notes: &Notes) -> Result<Report> {
        let lent = self.lent.iter().map(|data| Loan(&**data));
        let options = self.load.options().with_all_data(lent);
        let mut report = Report::default();
        let total = self.load.checks.len();
        for (done, (_, check)) in self.load.checks.iter().enumerate() {
            notes.reach(RequestPhase::Checking { done, total });
            // Caught here, so that "continue" goes on to the next save.
            let checked = seam::guard(|| check(document, &options))?;
            report.append(checked);
        }
        Ok(report)
    }
}

impl Notes {
    pub(super) fn report(&mut self, slot: &str, report: &Report) {
        if recovery(report).is_some() {
            let slot = slot.to_owned();
            self.queue.emit(Event::LoadedFromBackup { slot });
        }
        let entries = report.entries().iter().cloned();
        self.warnings.extend(entries.map(Warning::Report));
    }
}

/// What is wrong with the file whose backup this is.
fn damage_behind(snapshot: &Snapshot) -> Option<Error> {
    let reason = recovery(&snapshot.report)?.to_owned();
    Some(Error::damaged(reason).in_slot(snapshot.slot()?))
}

fn recovery(report: &Report) -> Option<&str> {
    report.entries().iter().find_map(|entry| match entry {
        ReportEntry::Recovered { reason, .. } => Some(reason.as_str()),
        _ => None,
    })
}

fn nothing_to_load() -> Error {
    Error::new(ErrorKind::Missing, "there is no save to load")
}
