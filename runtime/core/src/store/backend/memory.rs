//! Saves that last as long as the process.

use super::{Backend, BackendFuture, Chunk, Condition, Revision};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Keeps saves in memory, for tests and demos. Clones share the saves.
#[derive(Clone, Debug, Default)]
pub struct MemoryBackend(Arc<Mutex<Objects>>);

#[derive(Debug, Default)]
struct Objects {
    by_key: BTreeMap<String, (Revision, Vec<u8>)>,
    writes: u64,
}

impl MemoryBackend {
    /// A backend with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    fn objects(&self) -> MutexGuard<'_, Objects> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Objects {
    fn revision(&self, key: &str) -> Option<&Revision> {
        self.by_key.get(key).map(|(revision, _)| revision)
    }
}

impl Backend for MemoryBackend {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        Box::pin(async move {
            Ok(self.objects().by_key.get(key).map(|(revision, bytes)| {
                let size = bytes.len() as u64;
                let end = range.end.min(size);
                let part = &bytes[range.start.min(end) as usize..end as usize];
                Chunk::new(part.to_vec(), size, revision.clone())
            }))
        })
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            let mut objects = self.objects();
            condition.check(objects.revision(key))?;
            objects.writes += 1;
            let object = (Revision::new(objects.writes.to_string()), bytes.to_vec());
            objects.by_key.insert(key.to_owned(), object);
            Ok(())
        })
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        Box::pin(async move {
            let objects = self.objects();
            let from_folder = objects.by_key.range(folder.to_owned()..);
            let names = from_folder.map_while(|(key, _)| key.strip_prefix(folder));
            let names = names.filter(|name| !name.contains('/'));
            Ok(names.map(str::to_owned).collect())
        })
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            let mut objects = self.objects();
            condition.check(objects.revision(key))?;
            objects.by_key.remove(key);
            Ok(())
        })
    }
}
