//! The forms in which a field may hold entities.

use crate::support::*;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet, EntityIndexMap, EntityIndexSet};
use bevy_ecs::prelude::*;
use bevy_platform::collections;
use savegame::SaveGame;
use savegame::world::{ActorId, Ref};
use savegame_bevy::prelude::*;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

/// Each collection is made from the entities `$a` and `$b`.
macro_rules! party {
    (|$a:ident, $b:ident| $($field:ident: $ty:ty = $value:expr,)*) => {
        #[derive(Component, SaveGame, Debug, PartialEq)]
        struct Party { $(#[save(with = Link)] $field: $ty),* }

        impl Party {
            fn of([$a, $b]: [Entity; 2]) -> Self {
                Self { $($field: $value),* }
            }
        }
    };
}

party! {
    |a, b|
    list: Vec<Entity> = vec![b, a],
    queue: VecDeque<Entity> = [b, a].into(),
    boxed: Box<[Entity]> = [b, a].into(),
    small: SmallVec<[Entity; 2]> = [b, a].into(),
    array: [Entity; 2] = [b, a],
    slots: [Option<Entity>; 2] = [None, Some(a)],
    gaps: Vec<Option<Entity>> = vec![Some(b), None],
    rows: Vec<Vec<Entity>> = vec![vec![b], vec![a, b]],
    maybe: Option<Vec<Entity>> = Some(vec![a]),
    set: HashSet<Entity> = [a, b].into(),
    sorted_set: BTreeSet<Entity> = [a, b].into(),
    bevy_set: collections::HashSet<Entity> = [a, b].into(),
    entity_set: EntityHashSet = [a, b].into(),
    index_set: EntityIndexSet = [b, a].into(),
    map: HashMap<Entity, u8> = [(a, 1), (b, 2)].into(),
    sorted_map: BTreeMap<Entity, u8> = [(a, 1), (b, 2)].into(),
    bevy_map: collections::HashMap<Entity, u8> = [(a, 1), (b, 2)].into(),
    entity_map: EntityHashMap<u8> = [(a, 1), (b, 2)].into(),
    index_map: EntityIndexMap<u8> = [(b, 2), (a, 1)].into(),
}

#[test]
fn link_takes_the_usual_collections() {
    let store = store();
    let mut old = app(&store);
    let members = ["a", "b"].map(|it| old.place(it, ()));
    old.place("party", Party::of(members));
    old.save_component::<Party>().save();

    let mut new = app(&store);
    let [b, a] = ["b", "a"].map(|it| new.place(it, ()));
    assert_ne!([a, b], members);
    assert!(new.save_component::<Party>().load().is_clean());
    assert_eq!(new.get("party"), Some(&Party::of([a, b])));
}

#[test]
fn a_ref_is_looked_up_while_its_entity_is_there() {
    #[derive(Resource, SaveGame)]
    struct Quest(Ref);

    let store = store();
    let mut old = app(&store);
    let mayor = Saved::spawned();
    old.insert_resource(Quest(mayor.to_ref()))
        .world_mut()
        .spawn((mayor, Health(4)));
    old.save_resource::<Quest>("quest").save();

    let mut new = app(&store);
    new.save_resource::<Quest>("quest").load();
    let (giver, world) = (new.world().resource::<Quest>().0, new.world_mut());
    let mayor = world.resource::<SavedEntities>().get(giver).unwrap();
    assert_eq!(world.get(mayor), Some(&Health(4)));
    world.despawn(mayor);
    assert_eq!(world.resource::<SavedEntities>().get(giver), None);
    assert_eq!(
        world
            .resource::<SavedEntities>()
            .get(ActorId::placed("nobody")),
        None
    );
}
