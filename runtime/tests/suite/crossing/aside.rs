//! What a lossy load cannot use of an actor stays in the save.

use super::ecs::Build;
use savegame::world::{Actor, ActorId};
use savegame::{LoadOptions, SaveGame};

savegame::schema!(mod hoard = "tests/suite/crossing/hoard.toml");

use hoard::{v1, v3};

fn spawn<T: 'static>(build: &mut Build, number: u64, value: T) {
    let id = ActorId::numbered(number);
    build.game.actors().insert(id, Actor::new(id, value));
}

#[test]
fn an_actor_stays_aside_rather_than_lose_a_field_that_a_resource_gathers() {
    let mut launch = (Build::new().class::<v1::Monster>()).resource::<v1::Rules>("rules");
    *launch.game.resource() = Some(v1::Rules { gravity: 8 });
    launch.travel("town");
    spawn(&mut launch, 1, v1::Monster { loot: 5 });
    spawn(&mut launch, 2, v1::Monster { loot: 500 });
    let mut save = launch.save();

    let (broken, repaired) = (100_u32, 1000_u32);
    let lossy = LoadOptions::new().lend(&broken).lossy();
    for options in [lossy, LoadOptions::new().lend(&repaired)] {
        let mut build = (Build::new().class::<v3::Monster>()).resource::<v3::Rules>("rules");
        let report = build.world.restore_with(&save, &mut build.game, &options);
        let report = report.unwrap().to_string();
        assert!(!report.contains("dropped"), "{report}");
        assert_eq!(build.game.actors::<v3::Monster>().len(), 1, "{report}");
        assert!(build.world.carried().contains("hoard.Monster"));
        save = build.save();
    }
}

#[test]
fn a_demo_sets_aside_an_actor_with_a_variant_that_it_lacks() {
    #[derive(SaveGame)]
    enum Item {
        Coin,
    }
    #[derive(SaveGame)]
    #[save(schema = hoard)]
    struct Chest {
        item: Item,
    }

    let mut full = Build::new().class::<v3::Chest>();
    full.travel("town");
    for (number, item) in [(1, v3::Item::Coin), (2, v3::Item::Katana)] {
        spawn(&mut full, number, v3::Chest { item });
    }
    let (mut demo, lossy) = (Build::new().class::<Chest>(), LoadOptions::new().lossy());
    let report = (demo.world).restore_with(&full.save(), &mut demo.game, &lossy);
    let report = report.unwrap().to_string();
    assert!(report.contains("aside"), "{report}");
    assert_eq!(demo.game.actors::<Chest>().len(), 1);

    let mut next_demo = Build::new().class::<Chest>();
    (next_demo.world)
        .restore_with(&demo.save(), &mut next_demo.game, &lossy)
        .unwrap();
    let mut full = Build::new().class::<v3::Chest>();
    full.restore(&next_demo.save()).unwrap();
    assert_eq!(full.game.actors::<v3::Chest>().len(), 2);
}
