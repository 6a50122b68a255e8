//! A game with a world, a table and settings, which each launch continues and changes.

use savegame::manager::{Event, Load, Manager, Output, Save};
use savegame::settings::Settings;
use savegame::table::Table;
use savegame::world::{Actor, World};
use savegame::{Document, SaveGame, Store};

#[derive(SaveGame)]
struct Monster {
    health: u32,
}

#[derive(SaveGame, Default)]
struct Prefs {
    volume: u8,
}

type Game = Vec<Actor<Monster>>;

/// Waits for the one request that is under way.
fn answer(saves: &mut Manager) -> Output {
    loop {
        for event in saves.poll() {
            match event {
                Event::Finished(_, output) => return output,
                Event::Failed(_, error) => panic!("{error}"),
                _ => {}
            }
        }
        std::thread::yield_now();
    }
}

fn main() -> savegame::Result<()> {
    savegame::testing::check_backend(&savegame::backend::MemoryBackend::new())?;

    let mut settings = Settings::open("settings.toml", Prefs::default())?;
    settings.value.volume += 1;
    settings.save()?;

    let (mut world, mut game) = (World::new(), Game::new());
    world.class(|game: &mut Game| game)?;
    world.set_map_builder(|game, _| {
        game.push(Actor::placed("guard", Monster { health: 11 }));
        Ok(())
    });
    let mut chunks = Table::<u32, u32>::new("chunks");

    let mut saves = Manager::new(Store::open("saves")?);
    saves.read(Load::newest().world(&world).table::<u32, u32>("chunks"))?;
    if let Output::Loaded(save) = answer(&mut saves) {
        chunks = saves.open_table(&save, "chunks")?;
        saves.restore_world(&save, &mut world, &mut game)?;
    } else {
        world.travel("cave", &mut game)?;
    }

    game[0].health -= 1;
    let blocks = chunks.get(&7)?.map_or(0, |it| it.value) + 1;
    chunks.insert(&7, &blocks)?;

    let mut document = Document::new();
    world.capture(&mut game, &mut document)?;
    chunks.capture(&mut document)?;
    saves.write(Save::to("Slot 1", document))?;
    answer(&mut saves);

    let (health, volume) = (game[0].health, settings.value.volume);
    println!("health {health}, blocks {blocks}, volume {volume}");
    Ok(())
}
