//! A world that is not worth continuing until it changes: one that was just built, or whose game is over.
//!
//! Two captures are compared, since change ticks know nothing of contributors.

use crate::entities::SteadyOrder;
use crate::resources::{SavedWorld, Saves, with_saved};
use crate::{held, save};
use bevy_ecs::prelude::*;
use savegame::{Document, Limits};
use std::time::Duration;

#[derive(Resource, Default)]
pub(crate) enum Idle {
    /// The run is new, and has no level yet.
    #[default]
    Unbuilt,
    While(Box<Document>),
    No,
}

/// Notes the first level of a run that was not loaded, before play can change it.
pub(crate) fn note_first_level(world: &mut World) {
    if matches!(world.resource(), Idle::Unbuilt) && save::is_playing(world) {
        note(world);
    }
}

pub(crate) fn note(world: &mut World) {
    let idle = look(world).map_or(Idle::No, |it| Idle::While(Box::new(it)));
    world.insert_resource(idle);
}

pub(crate) fn is_idle(world: &mut World) -> bool {
    matches!(world.resource(), Idle::While(_))
        && look(world).is_some_and(|now| match world.resource() {
            Idle::While(then) => are_alike(then, &now),
            _ => false,
        })
}

/// Whether a capture is only to see if the game has made progress.
pub(crate) fn is_comparing(world: &World) -> bool {
    world.contains_resource::<SteadyOrder>()
}

/// Captures the world without the play time, which also runs on a title screen.
fn look(world: &mut World) -> Option<Document> {
    let mut document = world.resource::<Saves>().new_document();
    world.insert_resource(SteadyOrder);
    let captured = held::with_removed(world, |world| {
        with_saved(world, |saved, world| {
            saved.set_play_time(Duration::ZERO);
            saved.capture(world, &mut document)
        })
    });
    world.remove_resource::<SteadyOrder>();
    let played = world.resource::<Saves>().session().play_time();
    world.resource_mut::<SavedWorld>().set_play_time(played);
    captured.ok().map(|_| document)
}

/// A section that cannot be read counts as changed, so that the doubt leads to a save.
fn are_alike(a: &Document, b: &Document) -> bool {
    let limits = Limits::default();
    a.sections().len() == b.sections().len()
        && a.sections().zip(b.sections()).all(|(a, b)| {
            let payloads = a.1.payload(&limits).ok().zip(b.1.payload(&limits).ok());
            a.0 == b.0 && payloads.is_some_and(|(a, b)| a == b)
        })
}
