//! Large buffers, kept from one save to the next. Fresh pages cost more than encoding into them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The allocator keeps smaller buffers warm by itself.
const MIN_SIZE: usize = 128 << 10;
/// The most memory that is held while no save needs it.
const MAX_TOTAL: usize = 64 << 20;

/// Oldest first.
static SPARE: Mutex<Spare> = Mutex::new(Spare(Vec::new()));

struct Spare(Vec<Vec<u8>>);

fn spare() -> MutexGuard<'static, Spare> {
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Spare {
    /// A much larger buffer would stay tied up for as long as its section lives.
    fn take(&mut self, size: usize) -> Option<Vec<u8>> {
        let fits = |buffer: &Vec<u8>| (size..=size.saturating_mul(2)).contains(&buffer.capacity());
        Some(self.0.remove(self.0.iter().rposition(fits)?))
    }

    fn give(&mut self, buffer: Vec<u8>) {
        self.0.push(buffer);
        while self.0.iter().map(Vec::capacity).sum::<usize>() > MAX_TOTAL {
            self.0.remove(0);
        }
    }
}

fn take(size: usize) -> Option<Vec<u8>> {
    (size >= MIN_SIZE).then(|| spare().take(size))?
}

pub(crate) fn give(buffer: Vec<u8>) {
    if (MIN_SIZE..=MAX_TOTAL).contains(&buffer.capacity()) {
        spare().give(buffer);
    }
}

/// A buffer that the caller overwrites whole, since it may hold an earlier payload.
pub(crate) fn of_length(length: usize) -> Vec<u8> {
    let Some(mut buffer) = take(length) else {
        return vec![0; length];
    };
    buffer.resize(length, 0);
    buffer
}

/// A buffer for a payload of about that size. It may hold an earlier one.
pub fn for_about(size: usize) -> Vec<u8> {
    take(size).unwrap_or_else(|| Vec::with_capacity(size + size / 8 + 64))
}

/// How large a root's last payload was, which is the best guess for its next.
#[derive(Debug, Default)]
pub(crate) struct LastSize(AtomicUsize);

impl LastSize {
    /// A buffer that the next payload will most likely not outgrow, unless it is over `most`.
    pub(crate) fn buffer(&self, most: usize) -> Vec<u8> {
        match self.0.load(Ordering::Relaxed) {
            size if size > most => Vec::with_capacity(most),
            size => for_about(size),
        }
    }

    pub(crate) fn set(&self, size: usize) {
        self.0.store(size, Ordering::Relaxed);
    }
}

/// After a wrong guess, or growth by doubling, the rest of a buffer would be held for nothing.
pub fn trimmed(mut payload: Vec<u8>) -> Vec<u8> {
    if payload.capacity() > payload.len() + payload.len() / 2 + 256 {
        payload.shrink_to(payload.len() + payload.len() / 8);
    }
    payload
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_serves_only_payloads_near_its_size() {
        let mut spare = Spare(vec![Vec::with_capacity(1000)]);
        assert!(spare.take(1001).is_none() && spare.take(499).is_none());
        assert!(spare.take(500).is_some() && spare.take(500).is_none());
    }

    #[test]
    fn the_oldest_buffers_make_room() {
        let mut spare = Spare(Vec::new());
        for size in [1, MAX_TOTAL / 2 - 1, MAX_TOTAL / 2, 1] {
            spare.give(Vec::with_capacity(size));
        }
        let kept = Vec::from_iter(spare.0.iter().map(Vec::capacity));
        assert_eq!(kept, [MAX_TOTAL / 2 - 1, MAX_TOTAL / 2, 1]);
    }

    #[test]
    fn a_small_payload_after_a_large_one_holds_little() {
        let mut payload = LastSize(AtomicUsize::new(1 << 20)).buffer(usize::MAX);
        payload.clear();
        payload.push(1);
        assert!(trimmed(payload).capacity() < 1000);
    }
}
