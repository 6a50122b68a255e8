//! What steps across roots leave in a save: a section without a name, and a removed class's actors.

use savegame::Document;
use savegame::world::{Actor, Contributor, World};

savegame::schema!(mod sky = "tests/frozen/crossings/sky.toml");

use sky::v2::{Weather, Wind};

fn document(name: &str) -> Document {
    Document::from_bytes(&super::bytes(name)).unwrap().value
}

#[test]
fn a_split_off_section_is_found_under_any_name() {
    let document = document("crossings/sections.sav");
    assert_eq!(document.get::<Wind>("gale").unwrap().value.gusts, 12);
    assert_eq!(document.get::<Weather>("weather").unwrap().value.rain, 6);
}

#[test]
fn a_world_gives_out_its_split_off_value_and_frees_the_names_of_a_removed_class() {
    #[derive(Default)]
    struct Game {
        gusts: u8,
        clouds: Vec<Actor<Weather>>,
    }

    let (mut world, mut game) = (World::new(), Game::default());
    world.class(|game: &mut Game| &mut game.clouds).unwrap();
    world.set_map_builder(|game, map| {
        let cloud = Actor::placed(&format!("{map}/wisp"), Weather { rain: 1 });
        game.clouds.push(cloud);
        Ok(())
    });
    let wind = Contributor::new(
        "wind",
        |game: &mut Game| Ok(Wind { gusts: game.gusts }),
        |game, saved| game.gusts = saved.gusts,
    );
    world.contribute(wind, &mut game).unwrap();
    world
        .restore(&document("crossings/world.sav"), &mut game)
        .unwrap();
    assert_eq!((game.gusts, game.clouds.len()), (12, 1));
    world.travel("cave", &mut game).unwrap();
    assert_eq!(game.clouds.len(), 1);
}
