//! Tells a game over from a pause or a loading screen, which clear a level alike.
//!
//! The hero is taken to be placed and persistent. In a game with one map and no persistent entity,
//! any placed one may be the hero.

use crate::clearing::{self, Graves};
use crate::entities::each_listed;
use crate::resources::{Config, Maps};
use crate::{idle, save};
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use savegame::world::{ActorId, Home};

/// A game may see in one frame that its hero is gone, and change its state in the next.
const RECENT_FRAMES: u8 = 2;

/// The placed entities that were destroyed since the last save or load, and may be the hero.
#[derive(Resource, Default)]
pub(crate) struct Falls(Vec<Fall>);

#[derive(Clone, Copy)]
struct Fall {
    id: ActorId,
    is_persistent: bool,
    /// How many frames the game has gone on for.
    age: u8,
}

fn falls_of_this_frame(world: &World) -> impl Iterator<Item = Fall> {
    let markers = world.resource::<Graves>().markers();
    markers.filter(|it| it.id().is_placed()).map(|it| Fall {
        id: it.id(),
        is_persistent: it.home == Home::Persistent,
        age: 0,
    })
}

/// Notes the graves that are left when a frame has ended.
pub(crate) fn end_frame(world: &mut World) {
    // What a state has left over may be a stray coin or a game that goes on, which only a change can tell.
    let has_leftovers = || clearing::is_away(world) && save::is_playing(world);
    if world.resource::<Graves>().has_cleared && has_leftovers() && has_lost_hero(world) {
        idle::note(world);
    }
    let new = Vec::from_iter(falls_of_this_frame(world));
    let goes_on = !world.resource::<Falls>().0.is_empty() && save::has_live_entity(world);
    let falls = &mut world.resource_mut::<Falls>().into_inner().0;
    if goes_on {
        (falls.iter_mut()).for_each(|it| it.age = it.age.saturating_add(1));
        falls.retain(|it| it.is_persistent || it.age < RECENT_FRAMES);
    }
    falls.extend(new);
}

/// Whether one who may be the hero has only just been destroyed, or the last persistent one at any time.
pub(crate) fn has_lost_hero(world: &World) -> bool {
    let mut falls = world.resource::<Falls>().0.clone();
    falls.extend(falls_of_this_frame(world));
    let mut gone = HashSet::<_>::from_iter(falls.iter().map(|it| it.id));
    let mut has_persistent = false;
    each_listed(world, |_, saved, _| {
        gone.remove(&saved.id());
        has_persistent |= saved.home == Home::Persistent;
    });
    let has_one_map = matches!(world.resource::<Config>().maps, Maps::One);
    let mut falls = falls.iter().filter(|it| gone.contains(&it.id));
    falls.any(|it| match has_persistent {
        true => it.is_persistent && it.age < RECENT_FRAMES,
        false => it.is_persistent || has_one_map,
    })
}
