//! Resets: levels that forget their state.

use super::format::DueReset;
use super::{ActorId, World};
use savegame_core::Result;
use std::time::Duration;

/// What a level forgets, and when, for [`World::reset`].
///
/// A forgotten placed actor comes back as it is built, even if it was destroyed. A forgotten
/// spawned one is gone.
#[derive(Clone, Debug)]
#[must_use]
pub struct Reset(DueReset);

impl Reset {
    /// The whole level, at once.
    pub fn level(name: &str) -> Self {
        Self(DueReset {
            level: name.to_owned(),
            actors: None,
            due: Duration::ZERO,
        })
    }

    /// Only these actors.
    pub fn only(mut self, actors: impl IntoIterator<Item = ActorId>) -> Self {
        self.0.actors = Some(actors.into_iter().map(ActorId::to_bits).collect());
        self
    }

    /// Only after this much more [play time](World::set_play_time).
    pub fn after(mut self, delay: Duration) -> Self {
        self.0.due = delay;
        self
    }
}

impl<G: 'static> World<G> {
    /// Makes a level forget its state. One that is loaded does so once it has been left. A reset
    /// that is still waiting is saved with the world.
    pub fn reset(&mut self, Reset(mut reset): Reset) {
        reset.due = self.state.play_time.saturating_add(reset.due);
        self.state.resuming.remove(&reset.level);
        self.state.resets.push(reset);
    }

    /// Says how long the run has been played, which is the clock of [`Reset::after`]. A restore
    /// sets it to that of the save.
    pub fn set_play_time(&mut self, play_time: Duration) {
        self.state.play_time = play_time;
    }

    /// Carries out the resets that are due, in the levels that are not loaded.
    pub(super) fn apply_resets(&mut self) -> Result<()> {
        let state = &mut self.state;
        let is_due = |reset: &DueReset| {
            reset.due <= state.play_time
                && !state.resuming.contains(&reset.level)
                && self.open.iter().all(|open| open.name != reset.level)
        };
        while let Some(index) = state.resets.iter().position(is_due) {
            let reset = &state.resets[index];
            match (&reset.actors, state.levels.get(&reset.level)) {
                (Some(actors), Some(_)) => {
                    let actors = actors.iter().copied().collect();
                    (state.levels).edit(&reset.level, |it| {
                        it.forget(actors, |_| false, &state.limits)
                    })?;
                }
                _ => drop(state.levels.remove(&reset.level)),
            }
            state.resets.remove(index);
        }
        Ok(())
    }
}
