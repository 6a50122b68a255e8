//! What the tests call in the page. An error is thrown as its kind and message.

use crate::Game;
use js_sys::Promise;
use savegame::backend::MemoryBackend;
use savegame::manager::{Event, Manager, Output};
use savegame::protection::{Key, Protection};
use savegame::testing::check_backend_async;
use savegame::{AsyncStore, SaveOptions, Store};
use savegame_web::IndexedDbBackend;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

#[wasm_bindgen]
extern "C" {
    fn report_panic(message: &str);
    pub(crate) fn next_frame() -> Promise;
}

thread_local! {
    static STORE: AsyncStore = savegame_web::open("game");
}

pub struct Thrown(savegame::Error);

pub type Result<T> = std::result::Result<T, Thrown>;

impl From<savegame::Error> for Thrown {
    fn from(error: savegame::Error) -> Self {
        Self(error)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(error): Thrown) -> Self {
        format!("{error:?}").into()
    }
}

pub fn store() -> AsyncStore {
    STORE.with(AsyncStore::clone)
}

pub fn checked_score(game: &Game) -> u32 {
    assert!(*game == Game::new(game.best_score, game.map.len()));
    game.best_score
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report_panic(&panic.to_string())));
}

#[wasm_bindgen]
pub async fn check_backend() -> Result<()> {
    Ok(check_backend_async(&IndexedDbBackend::new("game")).await?)
}

#[wasm_bindgen]
pub async fn save(slot: &str, score: u32, size: usize) -> Result<()> {
    Ok(store().save(slot, &Game::new(score, size)).await?)
}

/// Gives the score and the report.
#[wasm_bindgen]
pub async fn load(slot: &str) -> Result<Vec<JsValue>> {
    let loaded = store().load::<Game>(slot).await?;
    let entries = loaded.report.entries().iter();
    let entries = entries.map(|entry| entry.to_string().into());
    let score = checked_score(&loaded.value).into();
    Ok([score].into_iter().chain(entries).collect())
}

/// Adds one to the score, starting again after each conflict.
#[wasm_bindgen]
pub async fn increment(slot: &str) -> Result<()> {
    loop {
        let score = store().load::<Game>(slot).await?.value.best_score;
        match save(slot, score + 1, 10).await {
            Err(Thrown(error)) if error.kind() == savegame::ErrorKind::Conflict => {}
            saved => return saved,
        }
    }
}

#[wasm_bindgen]
pub async fn list() -> Result<Vec<String>> {
    let rows = store().list_as::<Game>().await?.into_iter();
    Ok(rows
        .map(|it| format!("{} {:?}", it.name, it.status))
        .collect())
}

#[wasm_bindgen]
pub async fn import_file(slot: &str, file: Vec<u8>) -> Result<()> {
    Ok(store().import::<Game>(slot, &file).await.map(drop)?)
}

#[wasm_bindgen]
pub async fn export_file(slot: &str) -> Result<Vec<u8>> {
    Ok(store().export(slot).await?)
}

#[wasm_bindgen]
pub async fn free_space() -> Result<Option<f64>> {
    Ok(store().free_space().await?.map(|bytes| bytes as f64))
}

#[wasm_bindgen]
pub async fn request_persistence() -> bool {
    savegame_web::request_persistence().await
}

#[wasm_bindgen]
pub async fn retention() -> String {
    format!("{:?}", savegame_web::retention().await)
}

/// Saves and loads without waiting, through encryption.
#[wasm_bindgen]
pub fn round_trip_in_memory(score: u32, size: usize) -> Result<u32> {
    let options = SaveOptions::new().protection(Protection::encrypted(Key::new([7; 32])));
    let store = Store::new(MemoryBackend::new()).with_options(options);
    store.save("slot", &Game::new(score, size))?;
    Ok(checked_score(&store.load("slot")?.value))
}

#[wasm_bindgen]
pub fn list_blocking() -> Result<usize> {
    Ok(Store::from(store()).list()?.len())
}

/// A launch of a game loop that continues from the newest save, gains a point and autosaves.
#[wasm_bindgen]
pub async fn play_under_manager(spawns_worker: bool) -> Result<u32> {
    let mut saves = match spawns_worker {
        true => {
            let (saves, worker) = Manager::for_executor(store());
            spawn_local(worker);
            saves
        }
        false => Manager::new(store()),
    };
    let mut game = Game::default();
    saves.continue_game::<Game>()?;
    loop {
        JsFuture::from(next_frame()).await.unwrap();
        saves.autosave(&game)?;
        for event in saves.poll() {
            match event {
                Event::Finished(_, Output::Loaded(save)) => {
                    saves.restore(&save, &mut game)?;
                    game.best_score += 1;
                    saves.options_mut().autosave_gap_seconds = 0;
                    saves.request_autosave();
                }
                Event::Finished(..) => return Ok(game.best_score),
                Event::Failed(_, error) => panic!("{error}"),
                _ => {}
            }
        }
    }
}
