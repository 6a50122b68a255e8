//! A page that counts its visits in a save.

use savegame::SaveGame;
use wasm_bindgen::prelude::*;

#[derive(SaveGame, Default)]
struct Game {
    visits: u32,
}

#[wasm_bindgen]
pub async fn visit() -> Result<u32, JsError> {
    let store = savegame_web::open("coins");
    let mut game = store.load_or_create("Slot 1", Game::default).await?.value;
    game.visits += 1;
    store.save("Slot 1", &game).await?;
    Ok(game.visits)
}
