//! Writing a commit's run, merged with the newest of those that there are.

use super::commit::Commit;
use super::page::{PageWriter, Span, State};
use super::root::Run;
use crate::key::{Key, KeyRange};
use savegame_core::{Error, Result};
use std::sync::Arc;

/// Each run is more than this many times as large as all newer ones together, so there are few.
const GROWTH: u64 = 3;
/// A run with more entries has packs of its own. Evacuating a pack then never rewrites a large run.
const MAX_SHARING: u64 = 2048;

/// Why a run was not written.
enum Failure {
    Read,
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
    packs: Vec<(u32, u64)>,
}

impl Commit<'_> {
    /// Also takes in the runs that have pages in the `emptied` packs.
    pub(super) async fn write_run(&mut self, emptied: &[u32]) -> Result<()> {
        if self.updates.is_empty() {
            return Ok(());
        }
        let runs = &self.base.root.runs;
        let is_homeless = |run: &Run| run.packs.iter().any(|it| emptied.contains(&it.0));
        let needed = runs.iter().rposition(is_homeless).map_or(0, |it| it + 1);
        let (mut depth, mut count) = (0, self.updates.len() as u64);
        while let Some(run) = runs.get(depth)
            && (depth < needed || run.count <= count.saturating_mul(GROWTH))
        {
            (depth, count) = (depth + 1, count.saturating_add(run.count));
        }
        if count > MAX_SHARING {
            self.packer.finish_pack(&mut self.root).await?;
        }
        // A run that cannot be read stays as it is, under all later ones.
        let run = loop {
            match self.merge(depth).await {
                Ok(run) => break run,
                Err(Failure::Read) => depth -= 1,
                Err(Failure::Write(error)) => return Err(error),
            }
        };
        self.packer.finish_pack(&mut self.root).await?;
        for &(pack, size) in run.iter().flat_map(|it| &it.packs) {
            self.root.account(pack, |live| live + size);
        }
        let merged = Vec::from_iter(self.root.runs.splice(..depth, run));
        for &(pack, size) in merged.iter().flat_map(|it| &it.packs) {
            self.root.account(pack, |live| live.saturating_sub(size));
        }
        Ok(())
    }

    /// Writes the updates and the newest `depth` runs as one, unless nothing is left of them.
    async fn merge(&mut self, depth: usize) -> Result<Option<Run>, Failure> {
        let (base, updates) = (Arc::clone(&self.base), std::mem::take(&mut self.updates));
        let is_oldest = depth == base.root.runs.len();
        let merge = async {
            let (mut scan, mut tree) = (base.scan_runs(depth, KeyRange::all()), Tree::default());
            let mut new = updates.iter().peekable();
            loop {
                let old = scan.next().await.map_err(|_| Failure::Read)?;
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
        match tree.packs.last_mut().filter(|it| it.0 == span.pack) {
            Some(pack) => pack.1 += 2 * span.length,
            None => tree.packs.push((span.pack, 2 * span.length)),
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
