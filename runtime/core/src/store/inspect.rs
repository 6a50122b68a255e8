//! Looking into a slot: its thumbnail, and the state of each of its files.

use super::AsyncStore;
use super::slot::{missing, on};
use crate::inspect::Diagnosis;
use crate::{Header, Result};

/// One of a slot's files, and what is in it.
#[derive(Debug)]
#[non_exhaustive]
pub struct SlotFile {
    /// What the file is for.
    pub role: FileRole,
    /// Its key in the backend, which for files is its path within the store's folder.
    pub key: String,
    /// Its header and checksums.
    pub diagnosis: Diagnosis,
}

/// What a [`SlotFile`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FileRole {
    /// The save itself, and the only file that ends in `.sav`.
    Main,
    /// The previous good save.
    Backup,
    /// A save kept outside the rotation, such as the one from before a migration.
    Kept,
    /// A damaged file that a save set aside.
    Damaged,
}

impl AsyncStore {
    /// See [`Store::thumbnail`](crate::Store::thumbnail).
    pub async fn thumbnail(&self, slot: &str) -> Result<Option<Vec<u8>>> {
        if let Some(thumbnail) = on(slot, self.thumbnail_alone(slot)).await? {
            return Ok(thumbnail);
        }
        let document = on(slot, self.peek(slot)).await?.loaded.value;
        Ok(document.thumbnail().map(<[u8]>::to_vec))
    }

    /// Gives `None` where it takes the whole file: to check a signature, or to get past damage.
    async fn thumbnail_alone(&self, name: &str) -> Result<Option<Option<Vec<u8>>>> {
        let main = self.find_main(name).await?;
        let head = self.read_head(&main).await?.ok_or_else(missing)?;
        let mut header = None;
        let is_sound = self.check_head(&head, &mut header).is_ok();
        let Some(header) = header.filter(|it| is_sound && it.protection().is_none()) else {
            return Ok(None);
        };
        let Some(extent) = header.thumbnail_extent() else {
            return Ok(Some(None));
        };
        let part = self.backend.read(&main, extent.range.clone()).await?;
        let sound_part = part.filter(|part| extent.matches(&part.bytes));
        Ok(sound_part.map(|part| Some(part.bytes)))
    }

    /// See [`Store::diagnose`](crate::Store::diagnose).
    pub async fn diagnose(&self, slot: &str) -> Result<Vec<SlotFile>> {
        on(slot, async {
            let slot = self.find(slot).await?;
            let mut files = Vec::new();
            let others = slot.others.iter().map(|it| (it.suffix.as_str(), it.role));
            let suffixes: Vec<_> = [("", FileRole::Main)].into_iter().chain(others).collect();
            for (suffix, role) in suffixes {
                let key = slot.with_suffix(suffix);
                let diagnosis = match self.read_whole(&key).await {
                    Ok(None) => continue,
                    Ok(Some(file)) => self.diagnose_with_packs(&file.bytes).await,
                    Err(error) if role == FileRole::Main && !slot.is_listed => return Err(error),
                    Err(error) => {
                        let head = self.read_head(&key).await.ok().flatten();
                        Diagnosis {
                            size: head.as_ref().map_or(0, |it| it.size),
                            header: head.and_then(|it| Header::from_bytes(&it.bytes).ok()),
                            checksums: Vec::new(),
                            problem: Some(error),
                        }
                    }
                };
                files.push(SlotFile {
                    role,
                    key,
                    diagnosis,
                });
            }
            match files.is_empty() {
                true => Err(missing()),
                false => Ok(files),
            }
        })
        .await
    }

    /// See [`Store::salvage`](crate::Store::salvage).
    pub async fn salvage(&self, file: &SlotFile) -> Result<Vec<u8>> {
        Ok(self.read_whole(&file.key).await?.ok_or_else(missing)?.bytes)
    }
}
