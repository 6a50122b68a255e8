//! What the twins are compared by.

use super::game::*;
use super::moves::Move;
use super::twin::Twin;
use crate::support::*;
use bevy_ecs::prelude::*;
use savegame_bevy::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

impl Twin {
    /// All that the game can see, a line for each entity.
    pub fn seen(&mut self) -> Vec<String> {
        let tags = self.tags();
        let world = self.app.world();
        let label = |entity: Entity| match world.get::<Tag>(entity) {
            Some(tag) => Some(tag.0.to_string()),
            None => {
                let beast = world.get::<Tag>(world.get::<ChildOf>(entity)?.parent())?;
                Some(format!("paw of {}", beast.0))
            }
        };
        let labels = |list: Option<&[Entity]>| {
            Vec::from_iter(list.into_iter().flatten().filter_map(|it| label(*it)))
        };
        let line = |(tag, entity): (&Tag, &Entity)| {
            let it = world.entity(*entity);
            let children = it.get::<Children>().map(|it| &it[..]);
            let paw = children
                .into_iter()
                .flatten()
                .find(|it| world.get::<Name>(**it).is_some());
            let values = (
                it.get::<Health>(),
                it.get::<Species>(),
                it.get::<Looks>().map(|it| it.0),
            );
            let lists = [
                children,
                paw.and_then(|it| world.get::<Children>(*it))
                    .map(|it| &it[..]),
                it.get::<Bag>().map(|it| &it.collection()[..]),
                it.get::<Fans>().map(|it| &it.collection()[..]),
                it.get::<Friends>().map(|it| &it.0[..]),
                it.get::<Target>().map(|it| std::slice::from_ref(&it.0)),
            ];
            let home = &it.get::<Saved>().unwrap().home;
            format!("{tag:?} {home:?} {values:?} {:?}", lists.map(labels))
        };
        let camera = world.get_resource::<Camera>().and_then(|it| label(it.0?));
        tags.iter()
            .map(line)
            .chain([format!("camera {camera:?}")])
            .collect()
    }

    /// The health of every entity in any level.
    pub fn tour(&mut self, turn: u32) -> BTreeMap<Tag, Option<Health>> {
        let mut found = self.healths();
        let cells = CELLS
            .iter()
            .flat_map(|it| [Move::StreamOut(it), Move::StreamIn(it)]);
        for (turn, step) in (turn..).zip(MAPS.iter().map(|it| Move::Travel(it)).chain(cells)) {
            self.play(turn, &step);
            found.extend(self.healths());
        }
        found
    }

    pub fn healths(&mut self) -> BTreeMap<Tag, Option<Health>> {
        let tags = self.tags().into_iter();
        tags.map(|(tag, it)| (tag, self.app.world().get(it).copied()))
            .collect()
    }
}

#[track_caller]
pub fn assert_same(expected: &[String], found: &[String], context: &str) {
    let [expected, found] = [expected, found].map(BTreeSet::from_iter);
    let (lost, gained) = (
        Vec::from_iter(expected.difference(&found)),
        Vec::from_iter(found.difference(&expected)),
    );
    assert!(
        expected == found,
        "{context}\nexpected {lost:#?}\nfound {gained:#?}"
    );
}
