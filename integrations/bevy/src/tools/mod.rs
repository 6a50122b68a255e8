//! Things that a designer places in a level.

mod ground;
pub(crate) mod reset_area;
mod save_point;
mod zone;

pub use ground::{Ground, Held};
pub use reset_area::ResetArea;
pub use save_point::{SavePoint, SavePointEntered};
pub use zone::Zone;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use std::marker::PhantomData;
use std::time::Duration;

/// Makes [`SavePoint`], [`ResetArea`] and [`Held`] work. The player is each entity with a `P`. Add it
/// once, beside [`SavePlugin`](crate::SavePlugin).
#[derive(Debug)]
#[must_use]
pub struct LevelTools<P> {
    hold: Option<Duration>,
    player: PhantomData<P>,
}

impl<P> Default for LevelTools<P> {
    fn default() -> Self {
        let (hold, player) = (None, PhantomData);
        Self { hold, player }
    }
}

impl<P> LevelTools<P> {
    /// Has each load hold the player until there is [`Ground`], but no longer than `limit`.
    pub fn with_hold(mut self, limit: Duration) -> Self {
        self.hold = Some(limit);
        self
    }
}

impl<P: Component> Plugin for LevelTools<P> {
    fn build(&self, app: &mut App) {
        reset_area::add(app);
        ground::add::<P>(app, self.hold);
        save_point::add::<P>(app);
    }
}
