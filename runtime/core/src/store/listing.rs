//! What slots there are, from their headers alone.

use super::AsyncStore;
use super::backend::Chunk;
use super::executor::read_in_batches;
use super::slot::{backup_of, is_damage, main_of, missing, on};
use crate::envelope::Rank;
use crate::wire::Target;
use crate::{Error, ErrorKind, Header, Result, SaveGame};
use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

/// A row of a slot screen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SlotInfo {
    /// The name to load it by.
    pub name: String,
    /// Whether it looks loadable. Only a load or a diagnosis checks more than the header and size.
    pub status: SlotStatus,
    /// The size of its file in bytes.
    pub size: u64,
    /// Its header, or its backup's if it is [`Recoverable`](SlotStatus::Recoverable).
    pub header: Option<Header>,
    /// Whether it has a backup or a kept file, which [`earlier_saves`](crate::Store::earlier_saves)
    /// lists.
    pub has_earlier_saves: bool,
    problem: Option<Arc<Error>>,
    /// The sound header of a damaged file. If it is too new, a load does not turn to the backup.
    own_header: Option<Box<Header>>,
}

/// What a slot's header says about loading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotStatus {
    /// Nothing is wrong.
    Ready,
    /// The file is damaged, and a load would use the backup.
    Recoverable,
    /// There is no file.
    Missing,
    /// There is a file, but a load would fail with this kind of error.
    Unreadable(ErrorKind),
}

impl SlotInfo {
    /// Whether the slot has a file, loadable or not.
    pub fn exists(&self) -> bool {
        self.status != SlotStatus::Missing
    }

    /// The reason for any status but [`Ready`](SlotStatus::Ready).
    pub fn problem(&self) -> Option<&Error> {
        self.problem.as_deref()
    }

    /// Judges the slot as a save of `T`, which can make it too new, too old, diverged or another
    /// game's.
    pub fn judge<T: SaveGame>(&mut self) {
        match Target::of::<T>() {
            Ok(target) => self.check_by(|header| header.check_for(target)),
            Err(error) => self.fail(error),
        }
    }

    fn check_by(&mut self, check: impl Fn(&Header) -> Result<()>) {
        let mut headers = self.own_header.as_deref().into_iter().chain(&self.header);
        if let Err(error) = headers.try_for_each(check) {
            self.fail(error);
        }
    }

    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            status: SlotStatus::Ready,
            size: 0,
            header: None,
            has_earlier_saves: false,
            problem: None,
            own_header: None,
        }
    }

    fn fail(&mut self, error: Error) {
        self.status = match error.kind() {
            ErrorKind::Missing => SlotStatus::Missing,
            kind => SlotStatus::Unreadable(kind),
        };
        self.problem = Some(Arc::new(error.in_slot(&self.name)));
    }
}

impl Rank {
    pub fn of_slot(info: &SlotInfo) -> Self {
        Self::of(info.header.as_ref())
    }
}

impl AsyncStore {
    /// See [`Store::list`](crate::Store::list).
    pub async fn list(&self) -> Result<Vec<SlotInfo>> {
        let files = self.file_names().await?;
        let with_others: HashSet<_> = files.starting_with("").filter_map(main_of).collect();
        let slots = Vec::from_iter(files.slots());
        let describe = |index: usize| {
            let (name, file) = &slots[index];
            self.describe(name, format!("{}{file}", self.folder))
        };
        let mut rows = read_in_batches(slots.len(), describe).await;
        for (row, (_, file)) in rows.iter_mut().zip(&slots) {
            row.has_earlier_saves = with_others.contains(file.as_str());
        }
        rows.retain(SlotInfo::exists);
        // The sort is stable, so equals stay in order of their names.
        rows.sort_by_key(|row| {
            let header = row.header.as_ref();
            Reverse(header.map(|it| (it.metadata().time, it.id().sequence())))
        });
        Ok(rows)
    }

    /// See [`Store::list_as`](crate::Store::list_as).
    pub async fn list_as<T: SaveGame>(&self) -> Result<Vec<SlotInfo>> {
        self.list_for(Target::of::<T>()?).await
    }

    pub(crate) async fn list_for(&self, target: &Target) -> Result<Vec<SlotInfo>> {
        self.list_by(|header| header.check_for(target)).await
    }

    pub(crate) async fn list_by(
        &self,
        check: impl Fn(&Header) -> Result<()>,
    ) -> Result<Vec<SlotInfo>> {
        let listed = self.listed_once().await?;
        let mut rows = listed.list().await?;
        for row in &mut rows {
            let was_ready = row.status == SlotStatus::Ready;
            row.check_by(&check);
            let Some(header) = row
                .header
                .as_ref()
                .filter(|_| was_ready && row.problem.is_some())
            else {
                continue;
            };
            let Ok(slot) = listed.find(&row.name).await else {
                continue;
            };
            let mut originals = self.originals(&slot, header).await.into_iter();
            if let Some((_, original)) = originals.find(|it| check(&it.1).is_ok()) {
                (row.status, row.problem, row.header) = (SlotStatus::Ready, None, Some(original));
            }
        }
        Ok(rows)
    }

    /// See [`Store::info`](crate::Store::info).
    pub async fn info(&self, slot: &str) -> Result<SlotInfo> {
        // A backup settles that there are earlier saves, which otherwise takes a listing.
        if let Some(main) = self.usual_main(slot).await
            && matches!(self.backend.has_exactly(&backup_of(&main)).await, Ok(true))
        {
            return Ok(SlotInfo {
                has_earlier_saves: true,
                ..self.describe(slot, main).await
            });
        }
        match on(slot, self.find(slot)).await {
            Ok(found) => Ok(SlotInfo {
                has_earlier_saves: !found.others.is_empty(),
                ..self.describe(slot, found.main).await
            }),
            Err(error) if error.kind() == ErrorKind::Missing => {
                let mut row = SlotInfo::new(slot);
                row.fail(error);
                Ok(row)
            }
            Err(error) => Err(error),
        }
    }

    async fn describe(&self, name: &str, key: String) -> SlotInfo {
        let mut row = SlotInfo::new(name);
        let head = self.read_head(&key).await;
        let checked = head.and_then(|head| {
            let head = head.ok_or_else(missing)?;
            row.size = head.size;
            self.check_head(&head, &mut row.header)
        });
        let Err(error) = checked else {
            return row;
        };
        let is_damaged = is_damage(&error);
        row.fail(error);
        if is_damaged && let Ok(Some(backup)) = self.read_head(&backup_of(&key)).await {
            let mut header = None;
            if self.check_head(&backup, &mut header).is_ok() {
                row.status = SlotStatus::Recoverable;
                row.own_header = std::mem::replace(&mut row.header, header).map(Box::new);
            }
        }
        row
    }

    /// Leaves a sound header in `found` even on an error, so that a cut save still has its title.
    pub(super) fn check_head(&self, head: &Chunk, found: &mut Option<Header>) -> Result<()> {
        let header = found.insert(Header::from_bytes(&head.bytes)?);
        header.check_file_size(head.size)?;
        header.check_signature(&head.bytes, &self.options.access())
    }
}
