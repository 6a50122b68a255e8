//! How much of a restore one frame does.

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use savegame::Result;
use savegame::world::{Restore, RestorePhase};
use std::time::Duration;

/// The clock is read after so many records.
const RECORDS_PER_LOOK: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    AtOnce,
    Records(usize),
    Time(Duration),
}

impl Pace {
    /// Does one frame's share, but never goes on from checking to spawning.
    pub fn step(
        self,
        restore: &mut Restore<World>,
        saved: &mut savegame::world::World<World>,
        world: &mut World,
    ) -> Result<RestorePhase> {
        let time = match self {
            Self::AtOnce => return restore.step(saved, world, usize::MAX),
            Self::Records(count) => return restore.step(saved, world, count),
            Self::Time(time) => time,
        };
        let start = Instant::now();
        loop {
            let before = restore.phase();
            let phase = restore.step(saved, world, RECORDS_PER_LOOK)?;
            let is_checked = (before, phase) == (RestorePhase::Checking, RestorePhase::Spawning);
            if is_checked || phase == RestorePhase::Ready || start.elapsed() >= time {
                return Ok(phase);
            }
        }
    }
}
