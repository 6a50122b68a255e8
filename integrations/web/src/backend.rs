//! The public type.

use crate::js::detached;
use crate::{records, storage};
use savegame::backend::{Backend, BackendFuture, Chunk, Condition, Revision};
use std::ops::Range;

/// Keeps saves in an IndexedDB database, from a page or a worker.
///
/// A write is one transaction, and succeeds only once that has committed with strict durability.
/// Most games call [`open`](crate::open), which also sets the store up for the browser.
#[derive(Clone, Debug)]
pub struct IndexedDbBackend {
    database: String,
}

impl IndexedDbBackend {
    /// Uses the database `name` of the page's origin, which is made on first use and has to be
    /// for saves alone.
    pub fn new(name: &str) -> Self {
        Self {
            database: name.to_owned(),
        }
    }

    fn replace<'a>(
        &'a self,
        key: &'a str,
        bytes: Option<&'a [u8]>,
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            let (database, key) = (self.database.clone(), key.to_owned());
            let bytes = bytes.map(<[u8]>::to_vec);
            // The operation outlives the borrowed condition. `None` is for `Any`.
            let expected = match condition {
                Condition::Any => None,
                Condition::Absent => Some(None),
                Condition::At(revision) => Some(Some(revision.clone())),
            };
            let check = move |current: Option<&Revision>| match &expected {
                None => Ok(()),
                Some(None) => Condition::Absent.check(current),
                Some(Some(revision)) => Condition::At(revision).check(current),
            };
            detached(async move {
                records::replace(&database, &key, bytes, check).await?;
                storage::persist_without_a_prompt();
                Ok(())
            })
            .await
        })
    }
}

impl Backend for IndexedDbBackend {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        let (database, key) = (self.database.clone(), key.to_owned());
        detached(async move { records::read(&database, &key, range).await })
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        self.replace(key, Some(bytes), condition)
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        let (database, folder) = (self.database.clone(), folder.to_owned());
        detached(async move { records::list(&database, &folder).await })
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        self.replace(key, None, condition)
    }

    fn free_space(&self) -> BackendFuture<'_, Option<u64>> {
        detached(async { Ok(storage::free_space().await) })
    }
}
