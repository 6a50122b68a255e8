//! The one future that does all requests, in order. It is the same on a thread and in a browser.

mod load;
mod profiles;
mod retry;
mod ring;
mod save;
mod slots;

pub(super) use load::{Lent, LoadJob};
pub(super) use profiles::ProfileJob;
pub(super) use ring::Ring;
pub(super) use save::{Destination, SaveJob};
pub(super) use slots::{HeaderCheck, SlotJob};

use super::queue::{Done, Job, Next, Queue};
use super::{Event, Output, RequestId, RequestPhase, Warning};
use savegame_core::backend::BackendFuture;
use savegame_core::seam;
use savegame_core::seam::Rank;
use savegame_core::seam::methods::*;
use savegame_core::{AsyncStore, Document, Error, Result};
use std::future::poll_fn;
use std::sync::Arc;

pub(super) enum Work {
    Save(Box<SaveJob>),
    Load(LoadJob),
    /// Loads profile data, after saving this document if there is none.
    LoadOrCreate(LoadJob, Box<Document>),
    Slots(SlotJob),
    Profiles(ProfileJob),
}

impl Work {
    /// Whether the two may change places in the queue.
    pub(super) fn is_independent_of(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Save(a), Self::Save(b)) if !a.place.overlaps(&b.place))
    }

    pub(super) fn take_place_of(&mut self, earlier: Self) {
        if let (Self::Save(job), Self::Save(earlier)) = (self, earlier) {
            job.take_place_of(*earlier);
        }
    }

    pub(super) fn supersedes(&self, earlier: &Self) -> bool {
        matches!((self, earlier), (Self::Save(a), Self::Save(b)) if a.supersedes(b))
    }
}

pub(super) struct Worker {
    queue: Arc<Queue>,
    root: AsyncStore,
    folder: Folder,
}

/// The chosen profile's part of the store.
struct Folder {
    slots: AsyncStore,
    profile: Option<u64>,
    /// The highest rank that its saves had before the first of ours.
    top_rank: Option<Rank>,
}

/// What the running request has to tell besides its result.
struct Notes {
    queue: Arc<Queue>,
    id: RequestId,
    slot: Option<String>,
    warnings: Vec<Warning>,
}

impl Worker {
    /// The future ends once the manager is gone and the queue is empty.
    pub(super) fn start(queue: &Arc<Queue>, store: AsyncStore) -> BackendFuture<'static, ()> {
        let mut worker = Self {
            queue: Arc::clone(queue),
            folder: Folder::new(store.clone()),
            root: store,
        };
        Box::pin(async move {
            worker.serve().await;
            Ok(())
        })
    }

    async fn serve(&mut self) {
        let queue = Arc::clone(&self.queue);
        while let Some(next) = poll_fn(|cx| queue.poll_next(cx)).await {
            let Job {
                caller,
                work,
                clock,
            } = match next {
                Next::Job(job) => *job,
                Next::Errands(errands) => {
                    for errand in errands {
                        drop(seam::guard_future(errand()).await);
                    }
                    continue;
                }
            };
            let mut notes = Notes {
                queue: Arc::clone(&queue),
                id: caller.request.id,
                slot: None,
                warnings: Vec::new(),
            };
            let started_at = clock.elapsed();
            let result = seam::guard_future(self.run(work, &mut notes)).await;
            queue.finish(Done {
                result,
                slot: notes.slot,
                warnings: notes.warnings,
                started_at,
                work: clock.elapsed().saturating_sub(started_at),
            });
        }
    }

    async fn run(&mut self, work: Work, notes: &mut Notes) -> Result<Output> {
        let folder = &mut self.folder;
        match work {
            Work::Save(job) => job.run(folder, notes).await.map(Output::Saved),
            Work::Load(job) => job.run(&folder.slots, notes).await,
            Work::LoadOrCreate(job, initial) => {
                let loaded = job.run_or_create(&folder.data(), &initial, notes).await;
                loaded.map(Output::ProfileData)
            }
            Work::Slots(job) => job.run(folder, notes).await,
            Work::Profiles(job) => job
                .run(&self.root, folder, notes)
                .await
                .map(Output::Profiles),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.queue.abandon();
    }
}

impl Folder {
    fn new(slots: AsyncStore) -> Self {
        Self {
            slots,
            profile: None,
            top_rank: None,
        }
    }

    /// Where its profile data is, out of sight of a listing.
    fn data(&self) -> AsyncStore {
        self.slots.within("data")
    }
}

impl Notes {
    fn reach(&self, phase: RequestPhase) {
        self.queue.emit(Event::Progress { id: self.id, phase });
    }

    fn skip(&mut self, error: Error) {
        self.warnings.push(Warning::Skipped(Arc::new(error)));
    }
}
