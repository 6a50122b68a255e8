use crate::*;
use savegame::manager::{BlockScope, Manager};
use savegame::world::{Actor, ActorId, World};
use savegame::{Store, backend::MemoryBackend};
use savegame_egui::{InWorld, Inspector};

struct Play {
    world: World<Vec<Actor<Game>>>,
    actors: Vec<Actor<Game>>,
    saves: Manager,
    inspector: Inspector,
}

#[test]
fn it_shows_what_an_actor_would_save_and_what_has_changed() {
    let (mut world, mut actors) = (World::new(), vec![Actor::placed("miner", Game { gold: 1 })]);
    world.class(|actors: &mut Vec<Actor<Game>>| actors).unwrap();
    world.enter("mine", &mut actors).unwrap();
    let mut saves = Manager::polled(Store::new(MemoryBackend::new()));
    let play = Play {
        world,
        actors,
        inspector: Inspector::new(&mut saves),
        saves,
    };
    let frame = |ui: &mut egui::Ui, play: &mut Play| {
        let _ = play.saves.poll();
        play.inspector.show(
            ui,
            &mut play.saves,
            &mut InWorld(&mut play.world, &mut play.actors),
        );
    };
    let mut harness = Harness::new_ui_state(frame, play);
    press(&mut harness, "Save");
    assert_shows(&harness, "save \"Debug\"");
    assert_shows(&harness, "capture ");

    harness.state_mut().actors[0].gold = 9;
    harness
        .state_mut()
        .saves
        .block("cutscene", BlockScope::AllSaves);
    press(&mut harness, "Save");
    assert_shows(&harness, "cutscene (all saves)");
    assert_shows(&harness, "refused: ");
    press(&mut harness, "Changes");
    assert_shows(&harness, "miner › Game.gold: 9 | 1");

    harness
        .state_mut()
        .inspector
        .show_actor(ActorId::named("miner"));
    harness.state_mut().saves.unblock("cutscene");
    press(&mut harness, "Save");
    harness.get_by_label("gold: 9");
    press(&mut harness, "Changes");
    assert_shows(&harness, "No value differs.");
}

#[test]
fn the_first_word_of_a_hebrew_name_is_drawn_on_the_right() {
    let drawn = savegame_egui::shared::in_drawing_order("name: אב 12 גד!");
    assert_eq!(
        Vec::from_iter(drawn.split(' ')),
        ["name:", "גד", "12", "אב!"]
    );
}
