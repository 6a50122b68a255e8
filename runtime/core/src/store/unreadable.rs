//! Replacing a file that the storage cannot read, as with a bad sector.
//!
//! The fault may pass, so the file is kept under a second name where the backend has links. Where
//! it has none, only an overwrite goes on, and only if it can keep some of the bytes.

use super::backend::{Chunk, Condition};
use super::commit::{Arrival, Incoming};
use super::examine::{Finding, Held, OVERWRITE_HINT, check_compatible};
use super::slot::{DAMAGED, Slot};
use super::{AsyncStore, KeptReason, Replace};
use crate::{Error, ErrorKind, Header, Result};
use std::ops::Range;

/// A file counts as unreadable after this many failed reads in a row.
const READS: usize = 3;
/// A disk loses no less than this at once.
const SECTOR: u64 = 4096;

impl AsyncStore {
    pub(super) async fn read_persistently(
        &self,
        key: &str,
        range: Range<u64>,
    ) -> Result<Option<Chunk>> {
        for _ in 1..READS {
            match self.backend.read(key, range.clone()).await {
                Err(error) if error.kind() == ErrorKind::Io => {}
                read => return read,
            }
        }
        self.backend.read(key, range).await
    }

    /// Whether the slot's file or its backup cannot be read.
    pub(crate) async fn is_unreadable(&self, name: &str) -> bool {
        let Ok(slot) = self.find(name).await else {
            return false;
        };
        self.read_whole(&slot.main).await.is_err() || self.read_whole(&slot.backup()).await.is_err()
    }

    /// Takes a backup that cannot be read out of the rotation, or it would fail every save.
    pub(super) async fn read_backup_head(
        &self,
        slot: &mut Slot,
        replace: Replace,
    ) -> Result<Option<Chunk>> {
        let key = slot.backup();
        let error = match self.read_head(&key).await {
            Err(error) if error.kind() == ErrorKind::Io && slot.has_backup() => error,
            head => return head,
        };
        if self.read_persistently(&key, 0..SECTOR).await.is_ok() {
            return self.read_head(&key).await;
        }
        // If the main file cannot be read either, the storage is at fault and not the backup.
        self.read_head(&slot.main).await?;
        let backup = Held::unreadable(key, None, (replace != Replace::Anything).then_some(error));
        self.keep_unreadable(slot, &backup).await?;
        self.backend.delete(&backup.key, Condition::Any).await?;
        Ok(None)
    }

    pub(super) async fn examine_unreadable(
        &self,
        slot: &Slot,
        key: String,
        incoming: &Incoming<'_>,
        error: Error,
    ) -> Result<Held> {
        let is_migration = matches!(incoming.source, Arrival::Migration(_));
        if error.kind() != ErrorKind::Io || !slot.is_listed || is_migration {
            return Err(error);
        }
        let head = self.read_head(&key).await.ok().flatten();
        if incoming.replace == Replace::Anything {
            return Ok(Held::unreadable(key, head, None));
        }
        // Without its header, the file may be a later build's.
        let Some(header) = head
            .as_ref()
            .and_then(|it| Header::from_bytes(&it.bytes).ok())
        else {
            return Err(error.with_hint(OVERWRITE_HINT));
        };
        check_compatible(&header, incoming).map_err(|it| it.with_hint(OVERWRITE_HINT))?;
        Ok(Held::unreadable(key, head, Some(error)))
    }

    pub(super) async fn keep_unreadable(&self, slot: &mut Slot, file: &Held) -> Result<()> {
        let mut suffixes = (1..u32::MAX).map(|number| format!(".unread-{number}.{DAMAGED}"));
        let is_free = |suffix: &String| slot.others.iter().all(|it| it.suffix != *suffix);
        if let Some(suffix) = suffixes.find(is_free)
            && self
                .backend
                .link(&file.key, &slot.with_suffix(&suffix))
                .await?
        {
            slot.add(&suffix);
            return Ok(());
        }
        if let Finding::Unreadable(Some(error)) = &file.finding {
            return Err(Error::new(error.kind(), error.to_string()).with_hint(OVERWRITE_HINT));
        }
        let bytes = self.readable_bytes(&file.key).await?;
        self.keep(slot, KeptReason::Damaged, &bytes).await
    }

    /// The file with zeros where it cannot be read. It fails if not even its size can be.
    async fn readable_bytes(&self, key: &str) -> Result<Vec<u8>> {
        let hint = "none of the file can be kept, so use another slot or delete this one";
        let head = self.read_persistently(key, 0..0).await;
        let size = head
            .map_err(|it| it.with_hint(hint))?
            .map_or(0, |it| it.size);
        let mut bytes = Vec::new();
        let mut ranges = Vec::from([(0, size)]);
        while let Some((start, end)) = ranges.pop() {
            let sectors = (end - start).div_ceil(SECTOR);
            let read = match sectors {
                ..=1 => self.read_persistently(key, start..end).await,
                _ => self.backend.read(key, start..end).await,
            };
            match read {
                Ok(chunk) => bytes.extend(chunk.into_iter().flat_map(|it| it.bytes)),
                Err(error) if error.kind() != ErrorKind::Io => return Err(error),
                Err(_) if sectors <= 1 => bytes.extend((start..end).map(|_| 0)),
                Err(_) => {
                    let middle = start + sectors / 2 * SECTOR;
                    ranges.extend([(middle, end), (start, middle)]);
                }
            }
        }
        Ok(bytes)
    }
}

impl Held {
    fn unreadable(key: String, head: Option<Chunk>, unless_linked: Option<Error>) -> Self {
        let header = head
            .as_ref()
            .and_then(|it| Header::from_bytes(&it.bytes).ok());
        Self {
            key,
            bytes: Vec::new(),
            revision: head.map(|it| it.revision),
            header: header.map(Into::into),
            finding: Finding::Unreadable(unless_linked),
        }
    }
}
