//! A headless Bevy app that saves to IndexedDB, and that the page runs a frame at a time.

use crate::page::next_frame;
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use savegame::{ErrorKind, SaveGame};
use savegame_bevy::prelude::*;
use std::time::Duration;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[derive(Component, SaveGame)]
struct Coin;

fn launch() -> App {
    let mut app = App::new();
    app.add_plugins(SavePlugin::new(savegame_web::open("bevy")))
        .save_component::<Transform>()
        .save_entities(SaveRule::all_with::<Coin>());
    (app.world_mut()).spawn((Saved::placed("hero"), Transform::default()));
    app
}

async fn outcome(app: &mut App) -> Result<SaveMessage, JsValue> {
    loop {
        app.update();
        for message in (app.world_mut().resource_mut::<Messages<SaveMessage>>()).drain() {
            match message {
                SaveMessage::Manager(_) => {}
                SaveMessage::Failed { error, .. } => return Err(format!("{error:?}").into()),
                message => return Ok(message),
            }
        }
        JsFuture::from(next_frame()).await?;
    }
}

/// Continues, moves everything by 1 and drops a coin at 0. Gives the app.
async fn play() -> Result<App, JsValue> {
    let mut app = launch();
    app.world_mut().commands().continue_game();
    app.world_mut().flush();
    outcome(&mut app).await?;
    let world = app.world_mut();
    let mut all = world.query::<&mut Transform>();
    (all.iter_mut(world)).for_each(|mut it| it.translation.x += 1.0);
    world.spawn((Coin, Transform::default()));
    Ok(app)
}

/// Plays and saves, and gives where everything is.
#[wasm_bindgen]
pub async fn play_bevy() -> Result<Vec<JsValue>, JsValue> {
    let mut app = play().await?;
    app.world_mut().commands().save_game("Slot 1");
    app.world_mut().flush();
    outcome(&mut app).await?;
    let mut all = app.world_mut().query::<&Transform>();
    let mut places = Vec::from_iter(all.iter(app.world()).map(|it| it.translation.x as u32));
    places.sort_unstable();
    Ok(places.into_iter().map(JsValue::from).collect())
}

/// Plays and exits, and waits without a frame of the app until the last save is stored.
#[wasm_bindgen]
pub async fn quit_bevy() -> Result<(), JsValue> {
    let mut app = play().await?;
    app.world_mut().write_message(bevy_app::AppExit::Success);
    app.update();
    let messages = app.world().resource::<Messages<SaveMessage>>();
    let is_failure = |it: &SaveMessage| matches!(it, SaveMessage::Failed { .. });
    assert!(!messages.iter_current_update_messages().any(is_failure));
    let mut saves = app.world_mut().resource_mut::<Saves>();
    while let Err(error) = saves.flush(Duration::ZERO) {
        assert_eq!(error.kind(), ErrorKind::TimedOut, "{error}");
        JsFuture::from(next_frame()).await?;
    }
    Ok(())
}
