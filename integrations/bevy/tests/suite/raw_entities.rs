//! Entities inside serde values, which would mean nothing after a load.

use crate::support::*;
use bevy_ecs::prelude::*;
use savegame::{ErrorKind, FromSave, SaveGame};
use savegame_bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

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
