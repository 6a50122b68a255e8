//! From stored levels to live actors, in steps.
//!
//! [`begin`] says what is to be restored, [`check`] decodes it and decides each actor's fate, and
//! [`apply`] and [`fill`] change the game.

mod apply;
mod begin;
mod check;
mod fates;
mod fill;
mod holders;
mod records;

pub(super) use begin::note_failure;
pub(super) use records::{Feed, Pending, pending};

use super::batch::Batch;
use super::census::Census;
use super::condition::Condition;
use super::contributor::{Apply, Contribute};
use super::format::is_world_section;
use super::hooks::Calls;
use super::level::Level;
use super::levels::Levels;
use super::open::Open;
use super::order::Rank;
use super::scope::{RecordAt, Scope};
use super::state::State;
use super::travel::WayBack;
use super::{ActorId, HashSet, Home, World};
use fill::Filling;
use holders::Holders;
use savegame_core::seam::{Uptake, Usage};
use savegame_core::{Error, ErrorKind, Report, Result};
use std::fmt;
use std::sync::Arc;

/// What a [`Restore`] does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RestorePhase {
    /// Checking and decoding the records. The game is unchanged.
    Checking,
    /// Spawning the missing actors. The first step that ends here has spawned none yet.
    Spawning,
    /// Resolving references. A failure up to here takes back the spawns.
    Linking,
    /// Filling the actors, removing those that should not be there, and restoring contributors.
    Filling,
    /// Running the `after_restore` hooks.
    Hooks,
    /// Nothing: the world is ready.
    Ready,
}

/// A restore that is spread over frames, from [`World::begin_restore`].
///
/// Until it is [`Ready`](RestorePhase::Ready), the game must not add or remove actors. Once it has
/// changed the game, the world refuses to be captured until then.
///
/// ```
/// # use savegame::world::{RestorePhase, World};
/// # let (mut world, mut game, mut save) = (World::new(), (), savegame::Document::new());
/// # world.capture(&mut game, &mut save)?;
/// let mut restore = world.begin_restore(&save, &mut game, &Default::default())?;
/// while restore.step(&mut world, &mut game, 1000)? != RestorePhase::Ready {
///     // Draw the loading screen, and preload `restore.assets()`.
/// }
/// # Ok::<(), savegame::Error>(())
/// ```
#[must_use = "a restore does nothing until it is stepped"]
pub struct Restore<G> {
    goal: Goal,
    phase: RestorePhase,
    /// `World::epoch` at the start. A mismatch aborts the restore. `None` after a failure.
    epoch: Option<u64>,
    /// The world's condition if this restore fails and takes its spawns back.
    fallback: Condition,
    /// Present once a load has left the game's map.
    way_back: Option<WayBack>,
    /// All of the save for a load. The other goals use the world's levels, and have none here.
    state: State,
    /// The levels that are loaded afterwards.
    open: Vec<Open>,
    /// What the save has for each level of `open`.
    scenes: Vec<Scene>,
    contributors: Vec<Arc<dyn Contribute<G>>>,
    report: Report,
    /// The file that is being restored. The store must learn whether that succeeded.
    file: Option<Arc<Uptake>>,
    work: Work<G>,
}

/// What a restore restores.
enum Goal {
    /// A whole save. With `build`, this is a dry run, after which that map is built.
    Load { build: Option<String> },
    /// The last of the open levels.
    Enter,
    /// One contributor.
    Deliver,
}

enum Scene {
    /// This restore leaves the level alone.
    Untouched,
    /// The save has no state for the level.
    Unvisited,
    Saved(Arc<Level>),
}

/// The progress of one pass over the records. After a dry run, the real pass starts a new one.
struct Work<G> {
    census: Census,
    scope: Scope,
    /// Classes come before components.
    batches: Vec<Restoring<G>>,
    /// For each kind, the actors that have it in the game and in the save.
    holders: Vec<Holders>,
    /// For each listed slot, its rank if this restore leaves it alone.
    ranks: Vec<Rank>,
    /// Live actors that get another home than their records give, in this order.
    moves: Vec<(ActorId, Home)>,
    /// The actors of absent classes in the open levels.
    dormant: HashSet<u64>,
    /// For each contributor, the closure that applies its decoded value.
    staged: Vec<Apply<G>>,
    /// The records to decode again, last first.
    unlinked: Vec<RecordAt>,
    /// The components whose live holders are yet to be found.
    unsurveyed: Vec<usize>,
    filling: Filling,
    /// For each class, the slots that were restored, once they have all their values.
    restored: Vec<Vec<u32>>,
    /// The batch, kind or hook that the phase has come to.
    cursor: usize,
    calls: Option<Calls<G>>,
}

struct Restoring<G> {
    pending: Box<dyn Pending<G>>,
    batch: Batch,
    kind: usize,
    level: usize,
}

/// How many more records this step may handle.
pub(super) struct Budget(usize);

impl Budget {
    fn take(&mut self, wanted: usize) -> usize {
        let taken = wanted.min(self.0);
        self.0 -= taken;
        taken
    }

    fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// Pays for a pass that has glanced at so many actors, which is much less work than a record.
    fn pay_for_glances(&mut self, count: usize) {
        self.take(count / 16);
    }
}

impl<G: 'static> Restore<G> {
    /// Handles up to `budget` records, at least one, and says what comes next. Each phase goes
    /// through all records, and a step never goes on from checking to spawning.
    ///
    /// # Errors
    ///
    /// As [`World::restore`]. The restore is then over.
    pub fn step(
        &mut self,
        world: &mut World<G>,
        game: &mut G,
        budget: usize,
    ) -> Result<RestorePhase> {
        if self.phase == RestorePhase::Ready {
            return Ok(RestorePhase::Ready);
        }
        if self.epoch != Some(world.epoch) {
            return Err(disturbed());
        }
        let advanced = self.advance(world, game, &mut Budget(budget.max(1)));
        // The actors are whole once they are filled, and a hook may already ask for a save.
        let is_decided = advanced.is_err() || self.phase > RestorePhase::Filling;
        if let Some(file) = self.file.as_ref().filter(|_| is_decided) {
            file.note_each(is_world_section, Usage::after(&advanced));
        }
        match advanced {
            Ok(()) => Ok(self.phase),
            Err(error) => {
                self.take_back(world, game);
                Err(error)
            }
        }
    }

    /// Does all that is left, and gives the report.
    ///
    /// # Errors
    ///
    /// As [`step`](Self::step).
    pub fn finish(mut self, world: &mut World<G>, game: &mut G) -> Result<Report> {
        while self.step(world, game, usize::MAX)? != RestorePhase::Ready {}
        Ok(self.report)
    }

    /// What comes next.
    pub fn phase(&self) -> RestorePhase {
        self.phase
    }

    /// The paths of the [`Asset`](super::Asset)s in the records so far, in order. It has them all
    /// once checking is over, which is before the game changes.
    pub fn assets(&self) -> impl ExactSizeIterator<Item = &str> {
        self.work.scope.assets.iter().map(String::as_str)
    }

    /// What it has migrated, carried or found dead so far.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl<G> Restore<G> {
    fn is_load(&self) -> bool {
        matches!(self.goal, Goal::Load { .. })
    }

    /// The stored levels that this restore goes by. Those that it restores are still among them.
    fn levels<'a>(&'a self, world: &'a World<G>) -> &'a Levels {
        match self.is_load() {
            true => &self.state.levels,
            false => &world.state.levels,
        }
    }
}

impl<G> fmt::Debug for Restore<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Restore")
            .field("phase", &self.phase)
            .finish_non_exhaustive()
    }
}

#[cold]
fn disturbed() -> Error {
    let message = "the game changed its actors or levels during a restore";
    let hint = "pause it until the world is ready, and restore again";
    Error::new(ErrorKind::Conflict, message).with_hint(hint)
}
