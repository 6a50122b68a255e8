//! Two apps get the same random moves. One is also saved, and loaded into a fresh app. They must
//! stay equal, in order and links too, and neither may lose or revive an entity.

mod comparison;
mod game;
mod moves;
mod twin;

use crate::support::*;
use bevy_ecs::prelude::*;
use comparison::assert_same;
use fastrand::Rng;
use moves::Move;
use std::collections::{BTreeMap, BTreeSet};
use twin::{RETURNS, Return, Twin};

/// `after_load` may spoil the loaded game.
fn play(seed: u64, after_load: fn(&mut World)) {
    const TURNS: u32 = 80;

    let mut random = Rng::with_seed(seed);
    let [mut steady, mut loaded] = [(); 2].map(|()| Twin::launch(store(), Return::LoadOnly));
    let (mut truth, mut dead) = (BTreeMap::new(), BTreeSet::new());
    for turn in 0..TURNS {
        let step = match turn {
            0 => Some(Move::Travel("town")),
            _ => steady.next_move(&mut random, turn),
        };
        let Some(step) = step else { continue };
        let context = format!("seed {seed}, turn {turn}: {step:?}");
        let (before, seen_before) = (steady.tags(), steady.seen());
        steady.play(turn, &step);
        loaded.play(turn, &step);
        let seen = steady.seen();
        assert_same(&seen, &loaded.seen(), &context);

        let after = steady.healths();
        match step {
            Move::Destroy(_) => {
                dead.extend(before.into_keys().filter(|it| !after.contains_key(it)))
            }
            Move::Wound(tag, health) => _ = truth.insert(tag, health.map(Health)),
            Move::Pause => assert_same(&seen_before, &seen, &context),
            _ => {}
        }
        for (tag, health) in after {
            assert!(!dead.contains(&tag), "{tag:?} is revived, {context}");
            assert_eq!(
                *truth.entry(tag).or_insert(health),
                health,
                "{tag:?}, {context}"
            );
        }

        if random.u8(..5) == 0 {
            let way = random.choice(RETURNS).unwrap();
            loaded.save_and_return(turn, way, &mut random);
            after_load(loaded.app.world_mut());
            assert_same(&seen, &loaded.seen(), &format!("{way:?} after {context}"));
        }
    }
    for twin in [&mut steady, &mut loaded] {
        let found = twin.tour(TURNS);
        for (tag, health) in &truth {
            let expected = Some(health).filter(|_| !dead.contains(tag));
            assert_eq!(
                found.get(tag),
                expected,
                "{tag:?} at the end of seed {seed}"
            );
        }
    }
}

#[test]
fn an_app_cannot_tell_that_it_was_saved_and_loaded() {
    (0..6).for_each(|seed| play(seed, |_| {}));
}

#[test]
#[should_panic(expected = "after seed 0")]
fn a_load_that_reorders_children_is_noticed() {
    play(0, |world| {
        for mut children in world.query::<&mut Children>().iter_mut(world) {
            let last = children.len() - 1;
            children.swap(0, last);
        }
    });
}
