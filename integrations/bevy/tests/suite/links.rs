//! The forms in which a field may hold entities.

use crate::support::*;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet, EntityIndexMap, EntityIndexSet};
use bevy_ecs::prelude::*;
use bevy_platform::collections;
use savegame::world::{ActorId, Ref};
use savegame::{ErrorKind, FromSave, SaveGame};
use savegame_bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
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

trait Plain: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Plain for T {}

#[derive(Component, SaveGame)]
#[save(name = "Brain")]
struct Binary<T: Plain>(#[save(serde)] T);

#[derive(Component, SaveGame)]
#[save(name = "Brain")]
struct Text<T: Plain>(#[save(with = savegame::adapter::Json)] T);

fn refusal<C: Component + FromSave>(hold: impl Fn(Entity) -> C) -> Option<String> {
    let store = store();
    let mut app = app(&store);
    let prey = app.place("prey", ());
    app.save_component::<C>().place("hunter", hold(prey));
    let messages = app.play(|commands| commands.save_game("Slot"));
    let [SaveMessage::Failed { error, .. }] = &messages[..] else {
        return None;
    };
    assert_eq!(error.kind(), ErrorKind::Unsavable);
    assert!(store.list().unwrap().is_empty());
    Some(error.to_string())
}

#[track_caller]
fn assert_refused<T: Plain>(hold: fn(Entity) -> T) {
    for error in [refusal(|it| Binary(hold(it))), refusal(|it| Text(hold(it)))] {
        assert!(
            error.as_ref().is_some_and(|it| it.contains("with = Link")),
            "{error:?}"
        );
    }
}

#[test]
fn an_entity_in_a_serde_value_never_reaches_a_file() {
    #[derive(Serialize, Deserialize)]
    enum Plan {
        Hunt { prey: Box<Entity> },
        Flee(Option<Entity>),
    }

    #[derive(Serialize, Deserialize)]
    struct Wrapped(Entity);

    #[derive(Serialize, Deserialize)]
    #[serde(transparent)]
    struct Transparent(Entity);

    assert_refused(|it| it);
    assert_refused(|it| vec![(1, it)]);
    assert_refused(|it| HashMap::from([(it, 1)]));
    assert_refused(|it| Plan::Hunt { prey: it.into() });
    assert_refused(|it| Plan::Flee(Some(it)));
    assert_refused(Wrapped);
    assert_refused(Transparent);
}

#[test]
fn a_number_that_only_looks_like_an_entity_is_saved() {
    let seed = |it: Entity| std::num::NonZeroU64::new(it.to_bits());
    assert_eq!(refusal(|it| Binary(seed(it))), None);
    assert_eq!(refusal(|it| Text(seed(it))), None);
}
