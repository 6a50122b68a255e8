//! A bucket with a conditional delete, which `object_store` lacks.
//!
//! Such a delete writes a marker over the object, under the same condition, and a marker counts as
//! no object. It is not cleared away afterwards: that request could arrive after the next save to
//! the key, and delete it.

use crate::bucket::{Bucket, e_tag_of};
use savegame::backend::{Chunk, Condition, Revision};
use savegame::{Error, ErrorKind, Result};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Buckets hold these bytes, so they never change. No save is as short.
const MARKER: &[u8] = b"savegame: deleted\n";
const MARKER_SIZE: u64 = MARKER.len() as u64;
const MAX_KNOWN_MARKERS: usize = 10_000;

pub(crate) struct Objects {
    pub(crate) bucket: Bucket,
    /// The ETags of markers that were read, so that a listing need not read them again. Where an
    /// ETag is a hash of the bytes, as on S3, one stands for all.
    known_markers: Mutex<HashSet<String>>,
}

impl Objects {
    pub(crate) fn new(bucket: Bucket) -> Self {
        Self {
            bucket,
            known_markers: Mutex::default(),
        }
    }

    pub(crate) async fn read(&self, key: &str, range: Range<u64>) -> Result<Option<Chunk>> {
        let found = match self.bucket.read(key, range.clone()).await? {
            // Only all of its bytes tell a marker from another object of its size.
            Some(part) if part.size == MARKER_SIZE && part.bytes.len() < MARKER.len() => {
                self.bucket.read(key, 0..u64::MAX).await?
            }
            found => return Ok(found.filter(|it| !is_marker(it))),
        };
        Ok(found.filter(|it| !is_marker(it)).map(|mut whole| {
            let end = range.end.min(whole.bytes.len() as u64);
            whole.bytes = whole.bytes[range.start.min(end) as usize..end as usize].to_vec();
            whole
        }))
    }

    pub(crate) async fn write(
        &self,
        key: &str,
        bytes: &[u8],
        condition: Condition<'_>,
    ) -> Result<()> {
        if bytes == MARKER {
            let message = "these bytes mark a deleted object";
            let hint = "write others, or delete the object";
            return Err(Error::new(ErrorKind::Io, message).with_hint(hint));
        }
        match self.bucket.write(key, bytes, condition).await {
            Err(error) if condition == Condition::Absent && error.kind() == ErrorKind::Conflict => {
                match self.read_short(key).await?.filter(is_marker) {
                    Some(marker) => {
                        let still_deleted = Condition::At(&marker.revision);
                        self.bucket.write(key, bytes, still_deleted).await
                    }
                    None => Err(error),
                }
            }
            written => written,
        }
    }

    pub(crate) async fn list(&self, folder: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.bucket.list(folder).await? {
            if entry.size == MARKER_SIZE {
                if self.known_markers().contains(&entry.e_tag) {
                    continue;
                }
                let key = format!("{folder}{}", entry.name);
                if let Some(marker) = self.read_short(&key).await?.filter(is_marker) {
                    self.remember(&marker.revision);
                    continue;
                }
            }
            names.push(entry.name);
        }
        Ok(names)
    }

    pub(crate) async fn delete(&self, key: &str, condition: Condition<'_>) -> Result<()> {
        match condition {
            Condition::Any => self.bucket.delete(key).await,
            Condition::At(_) => self.bucket.write(key, MARKER, condition).await,
            // There is nothing to remove, and a request to do so could hit a new object.
            Condition::Absent => {
                let found = self.read(key, 0..0).await?;
                condition.check(found.as_ref().map(|it| &it.revision))
            }
        }
    }

    async fn read_short(&self, key: &str) -> Result<Option<Chunk>> {
        self.bucket.read(key, 0..MARKER_SIZE).await
    }

    fn remember(&self, marker: &Revision) {
        let mut known = self.known_markers();
        if known.len() >= MAX_KNOWN_MARKERS {
            known.clear();
        }
        known.extend(e_tag_of(marker));
    }

    fn known_markers(&self) -> MutexGuard<'_, HashSet<String>> {
        (self.known_markers.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_marker(chunk: &Chunk) -> bool {
    chunk.size == MARKER_SIZE && chunk.bytes == MARKER
}
