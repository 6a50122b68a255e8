//! Work on many entities that can stop after any of them, and go on in another frame.

use bevy_ecs::prelude::*;
use std::collections::VecDeque;

/// Works on at most so many entities, and tells on how many. With fewer, it is done.
type Work = dyn FnMut(&mut World, usize) -> usize + Send + Sync;

#[must_use]
pub(crate) struct Chore(Box<Work>);

impl Chore {
    /// Calls `step` until it gives `false`.
    pub fn repeat(mut step: impl FnMut(&mut World) -> bool + Send + Sync + 'static) -> Self {
        Self(Box::new(move |world, most| {
            (0..most).take_while(|_| step(world)).count()
        }))
    }

    pub fn for_each<I: IntoIterator<IntoIter: Send + Sync + 'static>>(
        items: I,
        mut work: impl FnMut(&mut World, I::Item) + Send + Sync + 'static,
    ) -> Self {
        let mut items = items.into_iter();
        Self::repeat(move |world| items.next().map(|it| work(world, it)).is_some())
    }

    /// A chore that cannot stop.
    pub fn once(work: impl FnOnce(&mut World) + Send + Sync + 'static) -> Self {
        Self::for_each([work], |world, work| work(world))
    }

    pub fn in_turn(chores: impl IntoIterator<Item = Self>) -> Self {
        let mut chores = VecDeque::from_iter(chores);
        Self(Box::new(move |world, most| {
            let mut done = 0;
            while let Some(chore) = chores.front_mut() {
                done += chore.advance(world, most - done);
                if done == most {
                    break;
                }
                chores.pop_front();
            }
            done
        }))
    }

    /// A chore that depends on what the world is like when its turn comes.
    pub fn planned(plan: impl FnOnce(&mut World) -> Self + Send + Sync + 'static) -> Self {
        let (mut plan, mut chore) = (Some(plan), Self::default());
        Self(Box::new(move |world, most| {
            if let Some(plan) = plan.take() {
                chore = plan(world);
            }
            chore.advance(world, most)
        }))
    }

    pub fn advance(&mut self, world: &mut World, most: usize) -> usize {
        self.0(world, most)
    }

    pub fn finish(mut self, world: &mut World) {
        self.advance(world, usize::MAX);
    }
}

/// Nothing to do.
impl Default for Chore {
    fn default() -> Self {
        Self(Box::new(|_, _| 0))
    }
}
