//! Writing a commit's part of the index, merged with the newest of what there is.

use super::commit::Commit;
use super::page::{PageWriter, Span, State};
use super::root::Run;
use crate::key::{Key, KeyRange};
use savegame_core::{Error, Result};
use std::sync::Arc;

/// Each run is more than this many times as large as all newer ones together, so there are few.
const GROWTH: u64 = 3;
/// Beyond this size, the page of the latest changes leaves the slot's file and becomes a run.
const MAX_RECENT_SIZE: usize = 64 << 10;

/// Why a run was not written.
enum Failure {
    Read(Error),
    Write(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Write(error)
    }
}

/// A run's tree while it is written.
#[derive(Default)]
struct Tree {
    /// The unfinished page of each height.
    open: Vec<PageWriter>,
    count: u64,
    packs: Vec<u32>,
}

impl Commit<'_> {
    pub(super) async fn write_index(&mut self) -> Result<()> {
        self.packer.finish_pack(&mut self.root).await?;
        if self.updates.is_empty() {
            return Ok(());
        }
        let (mut recent, runs) = (self.recent()?, &self.base.root.runs);
        let older = (runs.iter()).fold(0, |sum: u64, it| sum.saturating_add(it.count));
        // A merge also frees the pages of entries that are gone.
        let is_worth_a_merge = (1..=recent.count() * GROWTH).contains(&older);
        if recent.size() <= MAX_RECENT_SIZE && !is_worth_a_merge {
            self.root.recent = recent.take().map(|it| it.1).unwrap_or_default();
            return Ok(());
        }
        let (mut depth, mut count) = (0, recent.count());
        while let Some(run) = runs.get(depth)
            && run.count <= count.saturating_mul(GROWTH)
        {
            (depth, count) = (depth + 1, count.saturating_add(run.count));
        }
        // A run that cannot be read stays as it is, under all later ones.
        let run = loop {
            match self.merge(depth).await {
                Ok(run) => break run,
                Err(Failure::Read(_)) if depth > 0 => depth -= 1,
                Err(Failure::Read(error) | Failure::Write(error)) => return Err(error),
            }
        };
        self.root.recent.clear();
        self.root.runs.splice(..depth, run);
        self.packer.finish_pack(&mut self.root).await
    }

    /// The page of the latest changes, with the updates.
    fn recent(&self) -> Result<PageWriter> {
        let (mut new, old) = (PageWriter::default(), self.base.recent.as_deref());
        let items = old
            .into_iter()
            .flat_map(|page| (0..page.len()).map(|it| (page.key(it), page.item(it))));
        let mut items = items.peekable();
        for (key, state) in &self.updates {
            while let Some((former, item)) = items.next_if(|it| *it.0 <= key.0[..]) {
                if *former != key.0 {
                    new.push_item(item);
                }
            }
            if *state != State::Removed || !self.base.root.runs.is_empty() {
                new.push(key, state)?;
            }
        }
        items.for_each(|it| new.push_item(it.1));
        Ok(new)
    }

    /// Writes the updates, the latest changes and the newest `depth` runs as one, unless nothing is left of them.
    async fn merge(&mut self, depth: usize) -> Result<Option<Run>, Failure> {
        let (base, updates) = (Arc::clone(&self.base), std::mem::take(&mut self.updates));
        let is_oldest = depth == base.root.runs.len();
        let merge = async {
            let (mut scan, mut tree) = (base.scan_runs(depth, KeyRange::all()), Tree::default());
            let mut new = updates.iter().peekable();
            loop {
                let old = scan.next().await.map_err(Failure::Read)?;
                let mut is_replaced = false;
                while let Some((key, state)) =
                    new.next_if(|(key, _)| old.as_ref().is_none_or(|old| **key <= old.0))
                {
                    is_replaced = old.as_ref().is_some_and(|old| *key == old.0);
                    self.add_item(&mut tree, key, state, is_oldest).await?;
                }
                match old {
                    Some(_) if is_replaced => {}
                    Some((key, state)) => self.add_item(&mut tree, &key, &state, is_oldest).await?,
                    None => return Ok(self.finish_tree(tree).await?),
                }
            }
        };
        let run = merge.await;
        self.updates = updates;
        run
    }

    async fn add_item(
        &mut self,
        tree: &mut Tree,
        key: &Key,
        state: &State,
        is_oldest: bool,
    ) -> Result<()> {
        if is_oldest && *state == State::Removed {
            return Ok(());
        }
        tree.count += 1;
        tree.page(0).push(key, state)?;
        let mut height = 0;
        while tree.page(height).is_full() {
            self.close_page(tree, height).await?;
            height += 1;
        }
        Ok(())
    }

    /// Writes the open page of that height, if it has anything, and lists it in the one above.
    async fn close_page(&mut self, tree: &mut Tree, height: usize) -> Result<Option<Span>> {
        let Some((first, bytes)) = tree.page(height).take() else {
            return Ok(None);
        };
        let span = self.packer.add_page(&mut self.root, bytes).await?;
        if tree.packs.last() != Some(&span.pack) {
            tree.packs.push(span.pack);
        }
        tree.page(height + 1).push(&first, &span)?;
        Ok(Some(span))
    }

    async fn finish_tree(&mut self, mut tree: Tree) -> Result<Option<Run>> {
        let (levels, mut top) = (tree.open.len(), None);
        for height in 0..levels {
            top = self.close_page(&mut tree, height).await?;
        }
        Ok(top.map(|top| Run {
            top,
            height: (levels - 1) as u8,
            count: tree.count,
            packs: tree.packs,
        }))
    }
}

impl Tree {
    fn page(&mut self, height: usize) -> &mut PageWriter {
        if self.open.len() <= height {
            self.open.push(PageWriter::default());
        }
        &mut self.open[height]
    }
}
