//! A run in which nothing has happened yet, as on a title screen. Its save would be the one that
//! "Continue" finds.
//!
//! It goes by change ticks and not by a capture, since a contributor may not work before play begins.

use crate::column::Columns;
use crate::idle::Idle;
use crate::resources::SavedWorld;
use crate::save;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use savegame::{Error, ErrorKind, Result};

#[derive(Resource, Default)]
pub(crate) struct Blank {
    /// When each saved resource or state has last changed, or `None` if there is none.
    changed_at: Vec<fn(&World) -> Option<Tick>>,
    /// Nothing tells when the data of the game's own contributor changes.
    pub has_contributor: bool,
    /// How the first frame of the run has ended.
    pub start: Option<Signs>,
}

/// All that shows play in a game without a saved entity.
#[derive(PartialEq)]
pub(crate) struct Signs {
    ticks: Vec<Option<Tick>>,
    map: Option<String>,
}

impl Signs {
    fn of(world: &World) -> Self {
        let changed_at = world.resource::<Blank>().changed_at.iter();
        Self {
            ticks: changed_at.map(|it| it(world)).collect(),
            map: world.resource::<SavedWorld>().map().map(str::to_owned),
        }
    }
}

pub(crate) fn watch<R: Resource>(world: &mut World) {
    let changed_at = |world: &World| Some(world.get_resource_change_ticks::<R>()?.changed);
    world.resource_mut::<Blank>().changed_at.push(changed_at);
}

pub(crate) fn note_start(world: &mut World) {
    if is_unbuilt(world) && world.resource::<Blank>().start.is_none() {
        world.resource_mut::<Blank>().start = Some(Signs::of(world));
    }
}

fn is_unbuilt(world: &World) -> bool {
    matches!(world.resource(), Idle::Unbuilt) && !save::has_entity(world)
}

/// Fails while a game of entities has had none, and nothing else that it saves has changed.
pub(crate) fn check_begun(world: &World) -> Result<()> {
    let blank = world.resource::<Blank>();
    let is_of_entities = world.resource::<Columns>().iter().len() > 0;
    let is_unchanged = !blank.has_contributor && blank.start == Some(Signs::of(world));
    if is_of_entities && is_unbuilt(world) && is_unchanged {
        let error = Error::new(
            ErrorKind::Blocked,
            "no game has begun, so there is nothing to save",
        );
        return Err(error.with_hint("save once the game has a `Saved` entity"));
    }
    Ok(())
}
