//! The game's clocks, so that a moment which a component holds means the same after a load.

use crate::idle;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, Virtual};
use savegame::SaveGame;
use savegame::world::Contributor;
use std::time::Duration;

/// Bevy panics when its sums overflow, which these bounds rule out.
const MAX_ELAPSED: Duration = Duration::from_secs(1 << 48);
const MAX_SPEED: f64 = 1e9;

/// A pause is left out, since a save from a pause menu would load frozen.
#[derive(SaveGame, PartialEq)]
#[save(validate = is_in_range)]
pub(crate) struct BevyVirtualTime {
    elapsed: Duration,
    fixed_elapsed: Duration,
    speed: f64,
}

fn is_in_range(time: &BevyVirtualTimeSave) -> Result<(), &'static str> {
    let is_sane = time.elapsed.max(time.fixed_elapsed) < MAX_ELAPSED
        && (0.0..=MAX_SPEED).contains(&time.speed);
    (is_sane.then_some(())).ok_or("the virtual time or its speed is out of range")
}

pub(crate) fn contributor() -> Contributor<World, BevyVirtualTime> {
    Contributor::staged(
        "bevy-virtual-time",
        // Time passes on a title screen too, and is no progress.
        |world: &mut World| Ok(look(world).filter(|_| !idle::is_comparing(world))),
        |_, saved| Ok(|world: &mut World| saved.into_iter().for_each(|it| restore(world, it))),
    )
}

fn look(world: &World) -> Option<BevyVirtualTime> {
    let time = world.get_resource::<Time<Virtual>>()?;
    Some(BevyVirtualTime {
        elapsed: time.elapsed(),
        fixed_elapsed: (world.get_resource()).map_or(Duration::ZERO, Time::<Fixed>::elapsed),
        speed: time.relative_speed_f64(),
    })
}

fn restore(world: &mut World, saved: BevyVirtualTime) {
    if look(world).is_none_or(|now| now == saved) {
        return;
    }
    (world.resource_mut::<Time<Virtual>>()).set_relative_speed_f64(saved.speed);
    set_elapsed::<Virtual>(world, saved.elapsed);
    set_elapsed::<Fixed>(world, saved.fixed_elapsed);
    set_elapsed::<()>(world, saved.elapsed);
}

/// Bevy's clocks cannot go back, so this makes a new one. The frame keeps its length.
fn set_elapsed<T: Copy + Default + Send + Sync + 'static>(world: &mut World, elapsed: Duration) {
    if let Some(mut time) = world.get_resource_mut::<Time<T>>() {
        let mut new = Time::new_with(*time.context());
        new.set_wrap_period(time.wrap_period());
        new.advance_by(elapsed.saturating_sub(time.delta()));
        new.advance_to(elapsed);
        *time = new;
    }
}
