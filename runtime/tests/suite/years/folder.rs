//! A device's folder, which logs every change, and the faults on the way to it.

use savegame::backend::{Backend, BackendFuture, Chunk, Condition, MemoryBackend};
use savegame::testing::{Fault, FaultyBackend, Operation};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

#[derive(Clone, Default)]
pub struct Folder {
    memory: MemoryBackend,
    changes: Arc<Mutex<Vec<Change>>>,
    flaw: Option<Flaw>,
}

pub struct Change {
    pub key: String,
    /// `None` for a delete.
    pub bytes: Option<Vec<u8>>,
    /// Whether a store made it, and not a sync client or a failing disk.
    pub is_by_store: bool,
}

/// Takes a part of the rule out: calls whose key has this text succeed, and do nothing.
#[derive(Clone, Copy)]
pub enum Flaw {
    DropsWrites(&'static str),
    DropsDeletes(&'static str),
}

/// What goes wrong during one operation. A number counts the backend's calls.
#[derive(Clone, Debug, PartialEq)]
pub enum Mishap {
    Once(u64, Fault),
    FullFrom(u64),
    /// That call is the last to reach the folder.
    KilledAt(u64),
    /// No read of this slot's file succeeds.
    Unreadable(String),
}

impl Folder {
    pub fn new(flaw: Option<Flaw>) -> Self {
        Self {
            flaw,
            ..Self::default()
        }
    }

    pub fn is_flawed(&self) -> bool {
        self.flaw.is_some()
    }

    /// Writes a file behind the back of every store.
    pub fn put(&self, key: &str, bytes: &[u8]) {
        let mut write = self.memory.write(key, bytes, Condition::Any);
        let written = write.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        assert!(matches!(written, Poll::Ready(Ok(()))));
        self.log(key, Some(bytes), false);
    }

    /// Whether a slot's file is among the changes that were not taken yet.
    pub fn has_new_save(&self) -> bool {
        self.changes
            .lock()
            .unwrap()
            .iter()
            .any(|it| it.key.ends_with(".sav"))
    }

    pub fn take_changes(&self) -> Vec<Change> {
        std::mem::take(&mut self.changes.lock().unwrap())
    }

    fn log(&self, key: &str, bytes: Option<&[u8]>, is_by_store: bool) {
        // The flag of refused states belongs to no slot, and holds no progress.
        if key == ".savegame.refused" {
            return;
        }
        self.changes.lock().unwrap().push(Change {
            key: key.to_owned(),
            bytes: bytes.map(<[u8]>::to_vec),
            is_by_store,
        });
    }
}

impl Backend for Folder {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        self.memory.read(key, range)
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            if !matches!(self.flaw, Some(Flaw::DropsWrites(text)) if key.contains(text)) {
                self.memory.write(key, bytes, condition).await?;
                self.log(key, Some(bytes), true);
            }
            Ok(())
        })
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        self.memory.list(folder)
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            if !matches!(self.flaw, Some(Flaw::DropsDeletes(text)) if key.contains(text)) {
                self.memory.delete(key, condition).await?;
                self.log(key, None, true);
            }
            Ok(())
        })
    }
}

impl Mishap {
    pub fn inject(&self, backend: &FaultyBackend) {
        let (mishap, mut calls) = (self.clone(), 0);
        backend.inject(move |call| {
            let index = calls;
            calls += 1;
            match mishap {
                Self::Once(at, fault) if index == at => Some(fault),
                Self::FullFrom(at) if index >= at && call.operation == Operation::Write => {
                    Some(Fault::StorageFull)
                }
                Self::KilledAt(at) if index == at => Some(Fault::LostReply),
                Self::KilledAt(at) if index > at => Some(Fault::Io),
                Self::Unreadable(ref slot) if call.operation == Operation::Read => {
                    (call.key.strip_suffix(".sav") == Some(slot)).then_some(Fault::Io)
                }
                _ => None,
            }
        });
    }
}
