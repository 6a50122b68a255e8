//! Patches that remove, move or change the placed actors of levels which a save has visited.

use super::*;

type Builder = fn(&mut Game, &str);

const GOLD: ActorId = ActorId::placed("gold");

fn chest(game: &mut Game, is_here: bool) {
    (game.chests).extend(is_here.then(|| Actor::placed("gold", Chest { gold: 100 })));
}

const IN_CAVE: Builder = |game, map| chest(game, map == "cave");
const IN_TOWN: Builder = |game, map| chest(game, map == "town");
const IN_SWAMP: Builder = |game, map| chest(game, map == "swamp");
const NOWHERE: Builder = |_, _| {};
const AS_MIMIC: Builder =
    |game, map| (game.monsters).extend((map == "cave").then(|| Actor::placed("gold", monster(32))));

fn release(build: Builder) -> (World<Game>, Game) {
    let mut world = world();
    world.set_map_builder(move |game, map| {
        build(game, map);
        Ok(())
    });
    (world, Game::default())
}

/// Plays in the first release's cave, and saves in `map`.
fn old_save(play: fn(&mut Game), map: &str) -> Document {
    let (mut world, mut game) = release(IN_CAVE);
    world.travel("cave", &mut game).unwrap();
    play(&mut game);
    world.travel(map, &mut game).unwrap();
    save(&mut world, &mut game)
}

fn loot(game: &mut Game) {
    game.chests[0].gold = 1;
}

/// Loads, and goes twice through the town, the swamp and the cave. Gives the chests' gold in each
/// on the second round, and the distinct lines of all reports.
fn tour(world: &mut World<Game>, game: &mut Game, save: &Document) -> ([Vec<u32>; 3], Vec<String>) {
    let mut report = world.restore(save, game).unwrap();
    let [_, gold] = [(); 2].map(|()| {
        ["town", "swamp", "cave"].map(|map| {
            report.append(world.travel(map, game).unwrap());
            game.chests.iter().map(|it| it.gold).collect()
        })
    });
    let mut lines = Vec::from_iter(report.entries().iter().map(ToString::to_string));
    lines.dedup();
    (gold, lines)
}

#[test]
fn a_moved_actor_is_in_its_new_level_with_its_state_or_its_death() {
    let destroy: fn(&mut Game) = |game| game.chests.clear();
    for saved_in in ["town", "cave"] {
        for (play, gold) in [(loot as fn(&mut Game), vec![1]), (destroy, vec![])] {
            for (build, index, to) in [(IN_TOWN, 0, "town"), (IN_SWAMP, 1, "swamp")] {
                let (mut world, mut game) = release(build);
                let (found, lines) = tour(&mut world, &mut game, &old_save(play, saved_in));
                let mut expected = [vec![], vec![], vec![]];
                expected[index].clone_from(&gold);
                assert_eq!(found, expected, "from {saved_in} to {to}");
                let moved = format!(r#""gold" is now placed in "{to}", not in "cave""#);
                assert_eq!(lines.last(), Some(&moved));
            }
        }
    }
}

#[test]
fn a_moved_actor_that_the_player_took_along_stays_with_them() {
    let document = old_save(|game| game.chests[0].home = Home::Persistent, "town");
    let (mut world, mut game) = release(IN_SWAMP);
    assert_eq!(tour(&mut world, &mut game, &document).0, [[100]; 3]);
}

#[test]
fn an_actor_moves_from_the_loaded_map_into_a_streamed_level() {
    let (mut world, mut game) = release(NOWHERE);
    world.restore(&old_save(loot, "cave"), &mut game).unwrap();
    for is_first in [true, false] {
        let built = Actor::placed("gold", Chest { gold: 100 });
        game.chests.push(built.with_home(cell("pit")));
        let report = world.stream_in("pit", &mut game).unwrap();
        assert_eq!(!report.is_clean(), is_first, "{report}");
        let expected = Actor::new(GOLD, Chest { gold: 1 }).with_home(cell("pit"));
        assert_eq!(game.chests, [expected]);
        world.stream_out("pit", &mut game).unwrap();
        assert_eq!(game.chests, []);
    }
}

#[test]
fn an_actor_that_is_left_out_is_respawned_and_reported() {
    let (mut world, mut game) = release(NOWHERE);
    let (gold, lines) = tour(&mut world, &mut game, &old_save(loot, "town"));
    assert_eq!(gold, [vec![], vec![], vec![1]]);
    assert_eq!(
        lines,
        [r#""cave" was built without "gold": spawned it as saved"#]
    );
}

#[test]
fn an_actor_that_always_came_late_is_not_reported() {
    let (mut world, mut game) = release(NOWHERE);
    world.travel("cave", &mut game).unwrap();
    chest(&mut game, true);
    world.note_placed(GOLD, &Home::Map);
    let document = save(&mut world, &mut game);
    let (mut world, mut game) = release(NOWHERE);
    assert!(world.restore(&document, &mut game).unwrap().is_clean());
    assert_eq!(game.chests.len(), 1);
}

#[test]
fn an_actor_that_is_declared_removed_goes_from_wherever_it_is() {
    let take_along: fn(&mut Game) = |game| game.chests[0].home = Home::Persistent;
    for (play, map) in [
        (loot as fn(&mut Game), "town"),
        (loot, "cave"),
        (take_along, "town"),
    ] {
        let (mut world, mut game) = release(NOWHERE);
        world.remove_placed("gold");
        let (gold, lines) = tour(&mut world, &mut game, &old_save(play, map));
        assert_eq!(gold.concat(), [0; 0]);
        assert_eq!(lines, [r#""gold" is no longer in the game: removed it"#]);
    }
}

#[test]
fn a_new_class_replaces_the_old_whose_record_returns_with_it() {
    for map in ["town", "cave"] {
        let (mut world, mut game) = release(AS_MIMIC);
        let (gold, lines) = tour(&mut world, &mut game, &old_save(loot, map));
        assert_eq!((gold, game.healths()), (Default::default(), vec![32]));
        assert_eq!(
            lines,
            [r#""gold" is now a `Monster`: set its `Chest` aside"#]
        );
        assert_eq!(Vec::from_iter(world.carried()), ["Chest"]);

        let document = save(&mut world, &mut game);
        let (mut world, mut game) = release(IN_CAVE);
        let (gold, _) = tour(&mut world, &mut game, &document);
        assert_eq!((&gold[2], game.healths()), (&vec![1], vec![]));
    }
}

#[test]
fn a_destroyed_actor_stays_destroyed_under_a_new_class() {
    let (mut world, mut game) = release(AS_MIMIC);
    tour(
        &mut world,
        &mut game,
        &old_save(|game| game.chests.clear(), "town"),
    );
    assert_eq!(game, Game::default());
}

#[test]
fn a_class_that_play_has_changed_is_no_patch() {
    let wake = |game: &mut Game| {
        game.chests.clear();
        AS_MIMIC(game, "cave");
    };
    let (mut world, mut game) = release(IN_CAVE);
    let (gold, lines) = tour(&mut world, &mut game, &old_save(wake, "cave"));
    assert_eq!(
        (gold, lines, game.healths()),
        (Default::default(), vec![], vec![32])
    );
}

#[test]
fn a_load_leaves_no_companion_from_a_level_that_the_save_never_saw() {
    let (mut world, mut game) = start("town");
    let document = save(&mut world, &mut game);
    world.travel("cave", &mut game).unwrap();
    game.monster("cave/rat").home = Home::Persistent;
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game, start("town").1);
}
