//! Compresses a payload's blocks while the later ones are still being encoded.

use super::threads::helpers_for;
use super::{BLOCK_SIZE, Compression, pack, pack_block};
use crate::wire::Sink;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

/// A block's bytes, plain or packed, after its place in the payload.
type Numbered = (usize, Vec<u8>);

/// Gives the blocks that [`pack`] would give for the whole payload.
pub(crate) struct Packer {
    compression: Compression,
    count: usize,
    packed: Vec<Numbered>,
    scratch: Vec<u8>,
    crew: Option<Crew>,
}

struct Crew {
    queue: SyncSender<Numbered>,
    jobs: Arc<Mutex<Receiver<Numbered>>>,
    /// `None` for a thread that did not start. The others do its share.
    helpers: Vec<Option<JoinHandle<Vec<Numbered>>>>,
}

impl Packer {
    /// Room for a block, and for the write that goes past its end.
    pub(crate) const BUFFER_SIZE: usize = BLOCK_SIZE + BLOCK_SIZE / 8;

    pub(crate) fn new(compression: Compression) -> Self {
        Self {
            compression,
            count: 0,
            packed: Vec::new(),
            scratch: Vec::new(),
            crew: None,
        }
    }

    fn push(&mut self, plain: &[u8]) {
        let (index, compression) = (self.count, self.compression);
        self.count += 1;
        // As many blocks again are likely to follow.
        let wanted = helpers_for(2 * self.count);
        if wanted > 0 {
            let crew = self.crew.get_or_insert_with(Crew::new);
            crew.grow_to(wanted, compression);
            // When the helpers are behind, the encoder stops to help them.
            if crew.queue.try_send((index, plain.to_vec())).is_ok() {
                return;
            }
        }
        let block = pack_block(plain, compression, &mut self.scratch);
        self.packed.push((index, block));
    }
}

impl Sink for Packer {
    fn take(&mut self, bytes: &[u8]) -> usize {
        let (blocks, rest) = bytes.as_chunks::<BLOCK_SIZE>();
        blocks.iter().for_each(|block| self.push(block));
        bytes.len() - rest.len()
    }

    fn finish(mut self: Box<Self>, rest: Vec<u8>) -> Vec<Vec<u8>> {
        if self.count == 0 {
            return vec![pack(&rest, self.compression.worthwhile(rest.len()))];
        }
        rest.chunks(BLOCK_SIZE).for_each(|block| self.push(block));
        if let Some(crew) = self.crew {
            self.packed.extend(crew.finish(self.compression));
        }
        self.packed.sort_unstable_by_key(|&(index, _)| index);
        self.packed.into_iter().map(|(_, block)| block).collect()
    }
}

impl Crew {
    fn new() -> Self {
        // Enough that no helper runs dry while the encoder compresses a block itself.
        let (queue, jobs) = mpsc::sync_channel(2 * helpers_for(usize::MAX));
        Self {
            queue,
            jobs: Arc::new(Mutex::new(jobs)),
            helpers: Vec::new(),
        }
    }

    fn grow_to(&mut self, count: usize, compression: Compression) {
        self.helpers.resize_with(count, || {
            let jobs = Arc::clone(&self.jobs);
            let helper = thread::Builder::new().spawn(move || work(&jobs, compression));
            helper.ok()
        });
    }

    fn finish(self, compression: Compression) -> Vec<Numbered> {
        drop(self.queue);
        let mut packed = work(&self.jobs, compression);
        for helper in self.helpers.into_iter().flatten() {
            let joined = helper.join();
            packed.extend(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        packed
    }
}

/// Packs blocks until the queue is closed and empty.
fn work(jobs: &Mutex<Receiver<Numbered>>, compression: Compression) -> Vec<Numbered> {
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv();
    let mut scratch = Vec::new();
    std::iter::from_fn(|| next().ok())
        .map(|(index, plain)| (index, pack_block(&plain, compression, &mut scratch)))
        .collect()
}
