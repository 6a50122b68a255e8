//! The stored levels, and which of them has an actor.

use super::level::Level;
use super::{ActorId, HashMap};
use savegame_core::Result;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug, Default)]
pub(super) struct Levels {
    by_name: BTreeMap<Arc<str>, Arc<Level>>,
    /// Made at the first question and then kept up, so that entering a level costs the same however
    /// many others there are.
    directory: OnceLock<Directory>,
}

#[derive(Clone, Debug, Default)]
struct Directory {
    homes: HashMap<u64, Arc<str>>,
    origins: HashMap<u64, Arc<str>>,
}

impl Directory {
    fn add(&mut self, name: &Arc<str>, level: &Level) {
        (self.homes).extend(level.actors.iter().map(|id| (*id, Arc::clone(name))));
        (self.origins).extend(
            level
                .placed
                .keys()
                .map(|id| (id.to_bits(), Arc::clone(name))),
        );
    }

    fn remove(&mut self, name: &str, level: &Level) {
        let remove = |map: &mut HashMap<u64, Arc<str>>, id| {
            if map.get(&id).is_some_and(|it| **it == *name) {
                map.remove(&id);
            }
        };
        (level.actors.iter()).for_each(|id| remove(&mut self.homes, *id));
        (level.placed.keys()).for_each(|id| remove(&mut self.origins, id.to_bits()));
    }
}

impl Levels {
    pub fn get(&self, name: &str) -> Option<&Arc<Level>> {
        self.by_name.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Level)> {
        self.all().iter().map(|(name, level)| (&**name, &**level))
    }

    /// The level that has the actor.
    pub fn home_of(&self, id: ActorId) -> Option<&Arc<str>> {
        self.directory().homes.get(&id.to_bits())
    }

    /// The level that was built with the actor.
    pub fn origin_of(&self, id: ActorId) -> Option<&Arc<str>> {
        self.directory().origins.get(&id.to_bits())
    }

    /// A copy that costs a pointer for each level.
    pub fn snapshot(&self) -> Self {
        Self {
            by_name: self.all().clone(),
            directory: OnceLock::new(),
        }
    }

    pub fn insert(&mut self, name: &str, level: impl Into<Arc<Level>>) {
        self.remove(name);
        let (name, level) = (name.into(), level.into());
        if let Some(directory) = self.directory.get_mut() {
            directory.add(&name, &level);
        }
        self.by_name.insert(name, level);
    }

    pub fn remove(&mut self, name: &str) -> Option<Arc<Level>> {
        let level = self.by_name.remove(name)?;
        if let Some(directory) = self.directory.get_mut() {
            directory.remove(name, &level);
        }
        Some(level)
    }

    /// Changes a level, which starts out as unvisited if there is none. An error changes nothing.
    pub fn edit<R>(&mut self, name: &str, edit: impl FnOnce(&mut Level) -> Result<R>) -> Result<R> {
        let mut level = self.copy_of(name);
        let result = edit(&mut level)?;
        self.put_back(name, level);
        Ok(result)
    }

    /// [`edit`](Self::edit) for two different levels at once.
    pub fn edit_both(
        &mut self,
        [first, second]: [&str; 2],
        edit: impl FnOnce(&mut Level, &mut Level) -> Result<()>,
    ) -> Result<()> {
        let mut other = self.copy_of(second);
        self.edit(first, |level| edit(level, &mut other))?;
        self.put_back(second, other);
        Ok(())
    }

    /// A level to change and [`insert`](Self::insert) again.
    pub fn copy_of(&self, name: &str) -> Level {
        let mut level = self
            .get(name)
            .map_or_else(Level::default, |it| (**it).clone());
        level.is_unvisited |= self.get(name).is_none();
        level.section.take();
        level
    }

    fn put_back(&mut self, name: &str, level: Level) {
        match level.is_unvisited && level.actors.is_empty() && level.placed.is_empty() {
            true => drop(self.remove(name)),
            false => self.insert(name, level),
        }
    }

    /// For each pass over the levels, so that a test can count them.
    fn all(&self) -> &BTreeMap<Arc<str>, Arc<Level>> {
        #[cfg(test)]
        tests::VISITS.set(tests::VISITS.get() + self.by_name.len());
        &self.by_name
    }

    fn directory(&self) -> &Directory {
        self.directory.get_or_init(|| {
            let mut directory = Directory::default();
            (self.all().iter()).for_each(|(name, level)| directory.add(name, level));
            directory
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Actor, World};
    use savegame_core::SaveGame;
    use std::cell::Cell;

    thread_local! {
        pub(super) static VISITS: Cell<usize> = const { Cell::new(0) };
    }

    #[derive(SaveGame)]
    #[save(crate = savegame_core)]
    struct Guard(u32);

    #[test]
    fn travel_does_not_pass_over_the_other_levels() {
        const LEVELS: usize = 100;
        let (mut world, mut game) = (World::new(), Vec::new());
        world.class(|it: &mut Vec<Actor<Guard>>| it).unwrap();
        world.set_map_builder(|game, map| {
            game.push(Actor::placed(map, Guard(1)));
            Ok(())
        });
        for level in (0..LEVELS).chain(0..LEVELS) {
            world.travel(&level.to_string(), &mut game).unwrap();
        }
        assert!(VISITS.get() <= LEVELS, "{} visits", VISITS.get());
    }
}
