//! One schema for several builds. Each module stands for a build, with the types that it has.

mod names;
mod optional;

use savegame::world::{Actor, World};
use savegame::{Document, FromSave};

fn world<T: FromSave + 'static>() -> World<Vec<Actor<T>>> {
    let mut world = World::new();
    world.class(|actors: &mut Vec<Actor<T>>| actors).unwrap();
    world
}

/// Captures, and goes through a file.
fn captured<G: 'static>(world: &mut World<G>, game: &mut G) -> Document {
    let mut document = Document::new();
    world.capture(game, &mut document).unwrap();
    let bytes = document.to_bytes().unwrap();
    Document::from_bytes(&bytes).unwrap().value
}
