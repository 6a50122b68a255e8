//! A game with a table, and with a world that keeps its levels in one.

use crate::Game;
use crate::page::{Result, checked_score, next_frame, store};
use savegame::manager::{Event, Load, Manager, Output, Save};
use savegame::table::Table;
use savegame::world::{Actor, World};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

const CHUNKS: u32 = 50;

async fn next_result(saves: &mut Manager) -> Output {
    loop {
        JsFuture::from(next_frame()).await.unwrap();
        for event in saves.poll() {
            match event {
                Event::Finished(_, output) => return output,
                Event::Failed(_, error) => panic!("{error}"),
                _ => {}
            }
        }
    }
}

/// A launch that continues, adds a point to every chunk and to the cave's actor, and saves from
/// another map. Gives the points of the chunks and of the actor.
#[wasm_bindgen]
pub async fn play_in_a_large_world() -> Result<Vec<u32>> {
    let (mut saves, mut world) = (Manager::new(store()), World::new());
    let (mut chunks, mut actors) = (Table::<u32, Game>::new("chunks"), Vec::new());
    world.class(|it: &mut Vec<Actor<Game>>| it)?;
    world.set_map_builder(|actors, map| {
        actors.push(Actor::placed(map, Game::default()));
        Ok(())
    });
    world.keep_levels_in_table();
    saves.read(Load::newest().world(&world).table::<u32, Game>("chunks"))?;
    if let Output::Loaded(save) = next_result(&mut saves).await {
        chunks = saves.open_table(&save, "chunks")?;
        saves.restore_world(&save, &mut world, &mut actors)?;
    }
    saves.fetch(&mut chunks, 0..CHUNKS);
    let mut points = 0;
    while chunks.fetching() > 0 {
        JsFuture::from(next_frame()).await.unwrap();
        assert!(saves.poll().is_empty());
        for (key, entry) in chunks.fetched() {
            let score = entry?.map_or(0, |it| checked_score(&it.value)) + 1;
            chunks.insert(&key, &Game::new(score, 20_000))?;
            points += score;
        }
    }
    world.travel("cave", &mut actors)?;
    actors[0].best_score += 1;
    let in_cave = actors[0].best_score;
    world.travel("town", &mut actors)?;

    let mut document = saves.new_document();
    chunks.capture(&mut document)?;
    world.capture(&mut actors, &mut document)?;
    saves.write(Save::to("World", document))?;
    next_result(&mut saves).await;
    // The level is in the table now, and entering it still cannot wait.
    world.travel("cave", &mut actors)?;
    assert_eq!(chunks.keys_async(..).await?.len(), CHUNKS as usize);
    Ok(vec![points, in_cave])
}
