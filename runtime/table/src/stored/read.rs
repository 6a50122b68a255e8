//! Finding and reading entries, many at a time, so that a remote backend is asked few times.

use super::Stored;
use super::page::{Location, Page, Span, State};
use crate::key::Key;
use savegame_core::seam::methods::*;
use savegame_core::seam::read_in_batches;
use savegame_core::{Error, ErrorKind, Result, Section};
use std::sync::Arc;

/// Two spans are read as one if no more than this lies between them.
const MAX_GAP: u64 = 2048;

impl Stored {
    /// What the index says of each key. A page that cannot be read fails only the keys under it.
    pub async fn locate(&self, keys: &[&Key]) -> Vec<Result<State>> {
        let mut states = Vec::from_iter(keys.iter().map(|_| Ok(State::Removed)));
        let mut open = Vec::from_iter(0..keys.len());
        if let Some(recent) = self.recent.clone().map(Ok) {
            open.retain(|&index| {
                states[index] = match step(&recent, keys[index], 0) {
                    Ok(Step::Found(state)) => Ok(state),
                    Ok(_) => return true,
                    Err(error) => Err(error),
                };
                false
            });
        }
        for run in &self.root.runs {
            open.sort_unstable_by_key(|it| keys[*it]);
            let mut wanted = Vec::from_iter(open.drain(..).map(|index| (run.top, index)));
            for height in (0..=run.height).rev() {
                let groups = Vec::from_iter(wanted.chunk_by(|a, b| a.0 == b.0));
                let pages = self
                    .pages(&Vec::from_iter(groups.iter().map(|it| it[0].0)))
                    .await;
                let mut below = Vec::new();
                for (group, page) in groups.iter().zip(&pages) {
                    for &(_, index) in *group {
                        match step(page, keys[index], height) {
                            Ok(Step::Down(span)) => below.push((span, index)),
                            Ok(Step::Absent) => open.push(index),
                            Ok(Step::Found(state)) => states[index] = Ok(state),
                            Err(error) => states[index] = Err(error),
                        }
                    }
                }
                wanted = below;
            }
        }
        states
    }

    /// The entry in each of these states.
    pub async fn entries(&self, states: Vec<Result<State>>) -> Vec<Result<Option<Section>>> {
        let spans = states.iter().filter_map(|it| match it {
            Ok(State::At(location)) => Some(location.span),
            _ => None,
        });
        let spans = Vec::from_iter(spans);
        let mut records = self.read_spans(&spans).await.into_iter();
        let entry = |state| match state? {
            State::Removed => Ok(None),
            State::Lost => Err(damaged("was damaged")),
            State::At(location) => {
                let stored = records.next().unwrap_or_else(|| Ok(Vec::new()))?;
                self.entry(location, stored).map(Some)
            }
        };
        states.into_iter().map(entry).collect()
    }

    pub async fn get(&self, keys: &[&Key]) -> Vec<Result<Option<Section>>> {
        self.entries(self.locate(keys).await).await
    }

    fn entry(&self, location: Location, stored: Vec<u8>) -> Result<Section> {
        let record = self.reveal(&location.span, stored)?;
        self.layout(location.layout)?.1.entry(record)
    }

    /// Checks the checksum before the digest, so that damage is never called an edit.
    pub(super) fn reveal(&self, span: &Span, stored: Vec<u8>) -> Result<Vec<u8>> {
        if crc32fast::hash(&stored).to_le_bytes() != span.checksum {
            return Err(damaged("does not match its checksum"));
        }
        if (self.cipher.digest(&stored)).is_some_and(|it| Some(it) != span.digest) {
            let message = "the entry was edited after it was signed";
            return Err(Error::new(ErrorKind::Tampered, message));
        }
        self.cipher.reveal(stored)
    }

    /// Each page, from its second copy if the first cannot be read.
    pub(super) async fn pages(&self, spans: &[Span]) -> Vec<Result<Arc<Page>>> {
        let address = |it: &Span| Some((self.pack(it.pack)?.id, it.offset));
        let cached = Vec::from_iter(spans.iter().map(|it| self.cache.get(address(it)?)));
        let lacked = spans.iter().zip(&cached).filter(|it| it.1.is_none());
        let lacked = Vec::from_iter(lacked.map(|it| *it.0));
        let mut read = self.read_spans(&lacked).await.into_iter();
        let mut pages = Vec::with_capacity(spans.len());
        for (span, cached) in spans.iter().zip(cached) {
            let Some(stored) = cached.is_none().then(|| read.next()).flatten() else {
                pages.extend(cached.map(Ok));
                continue;
            };
            let mut page = stored.and_then(|it| self.page(span, it));
            if page.is_err() {
                let stored = self.read_copy(*span, 1).await;
                page = stored.and_then(|it| self.page(span, it));
            }
            if let Some((address, page)) = address(span).zip(page.as_ref().ok()) {
                self.cache.add(address, Arc::clone(page));
            }
            pages.push(page);
        }
        pages
    }

    pub(super) fn page(&self, span: &Span, stored: Vec<u8>) -> Result<Arc<Page>> {
        let plain = self.reveal(span, stored).map_err(|error| {
            Error::new(
                error.kind(),
                "both copies of a page of the table's index are damaged",
            )
        })?;
        Page::new(plain).map(Arc::new)
    }

    /// The bytes of each span as they are stored, unchecked.
    pub(super) async fn read_spans(&self, spans: &[Span]) -> Vec<Result<Vec<u8>>> {
        let mut order = Vec::from_iter(0..spans.len());
        order.sort_unstable_by_key(|it| (spans[*it].pack, spans[*it].offset));
        let are_close = |a: &usize, b: &usize| {
            let (a, b) = (&spans[*a], &spans[*b]);
            a.pack == b.pack && b.offset <= end_of(a).saturating_add(MAX_GAP)
        };
        let groups = Vec::from_iter(order.chunk_by(are_close));
        let mut all = Vec::from_iter(spans.iter().map(|_| Ok(Vec::new())));
        let read = |index: usize| {
            self.read_group(Vec::from_iter(groups[index].iter().map(|it| spans[*it])))
        };
        let parts = read_in_batches(groups.len(), read).await;
        for (index, part) in order.iter().zip(parts.into_iter().flatten()) {
            all[*index] = part;
        }
        all
    }

    /// `spans` are of one pack, in order.
    async fn read_group(&self, spans: Vec<Span>) -> Vec<Result<Vec<u8>>> {
        if let [first, _, ..] = spans[..] {
            let length = spans.iter().map(end_of).max().unwrap_or_default() - first.offset;
            if let Ok(whole) = self.read_span(Span { length, ..first }).await {
                let cut = |it: &Span| {
                    (it.offset - first.offset) as usize..(end_of(it) - first.offset) as usize
                };
                return spans.iter().map(|it| Ok(whole[cut(it)].to_vec())).collect();
            }
        }
        // One by one, so that a bad sector costs only what is in it.
        let mut parts = Vec::with_capacity(spans.len());
        for span in spans {
            parts.push(self.read_span(span).await);
        }
        parts
    }

    pub(super) async fn read_span(&self, span: Span) -> Result<Vec<u8>> {
        self.read_copy(span, 0).await
    }

    async fn read_copy(&self, span: Span, copy: usize) -> Result<Vec<u8>> {
        let folder = self.packs.as_ref().map(|it| it.folder()).transpose()?;
        let pack = self.by_number.get(&span.pack).and_then(|it| it.get(copy));
        let Some((folder, pack)) = folder.flatten().zip(pack) else {
            return Err(damaged("is in a pack that the save lacks"));
        };
        let bytes = folder.read(*pack, span.offset..end_of(&span)).await?;
        match bytes.len() as u64 == span.length {
            true => Ok(bytes),
            false => Err(damaged("is in a pack that is cut")),
        }
    }
}

enum Step {
    Down(Span),
    Found(State),
    Absent,
}

fn step(page: &Result<Arc<Page>>, key: &Key, height: u8) -> Result<Step> {
    let page = page
        .as_ref()
        .map_err(|it| Error::new(it.kind(), it.to_string()))?;
    Ok(match page.floor(key) {
        Some(index) if height > 0 => Step::Down(page.value(index)?),
        Some(index) if page.key(index) == key.0 => Step::Found(page.value(index)?),
        _ => Step::Absent,
    })
}

fn end_of(span: &Span) -> u64 {
    span.offset.saturating_add(span.length)
}

fn damaged(how: &str) -> Error {
    let hint = "inserting replaces it";
    Error::damaged(format!("the entry {how}")).with_hint(hint)
}
