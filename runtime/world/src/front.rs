//! The world, and what is registered with it. Other files add the methods of their topics.

use super::away::AwayKeys;
use super::condition::Condition;
use super::container::Contained;
use super::contributor::Contribute;
use super::engine::{Class, Component};
use super::format::Role;
use super::kind::{Build, OfClass, OfComponent};
use super::mark::Stamp;
use super::open::Open;
use super::registry::{Info, Registry};
use super::state::State;
use super::travel::Builder;
use super::{ActorId, Container, Contributor, Hooks, OtherMap, Restore};
use savegame_core::seam::Line;
use savegame_core::{Error, ErrorKind, FromSave, LoadOptions, Report, Result};
use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// Captures and restores the actors of a game `G`, and keeps the levels that are not loaded.
///
/// ```
/// use savegame::world::{Actor, Ref, World};
/// use savegame::{Document, SaveGame};
///
/// #[derive(SaveGame)]
/// struct Goblin { health: u32, target: Option<Ref> }
///
/// struct Game { goblins: Vec<Actor<Goblin>> }
///
/// let mut world = World::new();
/// world.class(|game: &mut Game| &mut game.goblins)?;
///
/// let guard = Actor::placed("cave/guard", Goblin { health: 9, target: None });
/// let thief = Actor::spawned(Goblin { health: 4, target: Some(guard.to_ref()) });
/// let mut game = Game { goblins: vec![guard, thief] };
/// world.enter("cave", &mut game)?;
///
/// let mut save = Document::new();
/// world.capture(&mut game, &mut save)?;
/// game.goblins.clear();
/// world.restore(&save, &mut game)?;
/// assert_eq!(game.goblins[1].target, Some(game.goblins[0].to_ref()));
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct World<G> {
    pub(super) registry: Registry<G>,
    pub(super) state: State,
    /// The persistent level comes first.
    pub(super) open: Vec<Open>,
    pub(super) builder: Option<Builder<G>>,
    pub(super) other_map: OtherMap,
    pub(super) keeps_levels_in_table: bool,
    pub(super) renames: Vec<(String, String)>,
    /// The placed actors that the game has declared removed.
    pub(super) removed: BTreeSet<ActorId>,
    pub(super) away: AwayKeys,
    pub(super) stamp: Stamp,
    pub(super) condition: Condition,
    /// Goes up whenever the levels or the registered types change, which aborts a pending restore.
    pub(super) epoch: u64,
}

impl<G: 'static> Default for World<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: 'static> World<G> {
    /// A world with no classes and no map.
    pub fn new() -> Self {
        Self {
            registry: Registry::new(),
            state: State::default(),
            open: vec![Open::persistent()],
            builder: None,
            other_map: OtherMap::default(),
            keeps_levels_in_table: false,
            renames: Vec::new(),
            removed: BTreeSet::new(),
            away: AwayKeys::default(),
            stamp: Stamp::new(),
            condition: Condition::Ready,
            epoch: 0,
        }
    }

    /// Registers the class whose actors `reach` finds. A missing one is built from its record.
    ///
    /// # Errors
    ///
    /// If a class has that saved name already, or the type differs from its schema.
    pub fn class<C: Container<Value: FromSave>>(
        &mut self,
        reach: impl Fn(&mut G) -> &mut C + Send + Sync + 'static,
    ) -> Result<Hooks<'_, G, C::Key>> {
        let container = PhantomData;
        self.engine_class(Contained { reach, container })
    }

    /// [`class`](Self::class) with a factory, which makes a missing actor for its record to be
    /// restored into. The class may be `#[save(in_place)]`.
    ///
    /// # Errors
    ///
    /// As [`class`](Self::class).
    pub fn class_with<C: Container>(
        &mut self,
        reach: impl Fn(&mut G) -> &mut C + Send + Sync + 'static,
        factory: impl Fn(&mut G, ActorId) -> Result<C::Value> + Send + Sync + 'static,
    ) -> Result<Hooks<'_, G, C::Key>> {
        let container = PhantomData;
        self.add_class(
            Contained { reach, container },
            Build::Factory(Box::new(factory)),
        )
    }

    /// [`class`](Self::class) for an engine's own storage.
    ///
    /// # Errors
    ///
    /// As [`class`](Self::class).
    pub fn engine_class<C: Class<G, Value: FromSave>>(
        &mut self,
        storage: C,
    ) -> Result<Hooks<'_, G, C::Key>> {
        self.add_class(storage, Build::Decode(C::Value::decode))
    }

    /// Registers a value that actors may have beside that of their class.
    ///
    /// # Errors
    ///
    /// As [`class`](Self::class).
    pub fn engine_component<C: Component<G, Value: FromSave>>(
        &mut self,
        storage: C,
    ) -> Result<Hooks<'_, G, C::Key>> {
        let (info, storage) = (Info::of::<C::Value>(Role::Component)?, Arc::new(storage));
        let kind = OfComponent {
            storage: Arc::clone(&storage),
        };
        self.registry.add(info, Arc::new(kind))?;
        self.epoch += 1;
        Ok(Hooks::new(&mut self.registry, storage))
    }

    fn add_class<C: Class<G>>(
        &mut self,
        storage: C,
        build: Build<G, C::Value>,
    ) -> Result<Hooks<'_, G, C::Key>> {
        let (info, storage) = (Info::of::<C::Value>(Role::Class)?, Arc::new(storage));
        let kind = OfClass {
            storage: Arc::clone(&storage),
            build,
        };
        self.registry.add(info, Arc::new(kind))?;
        self.away.register(C::stand_in);
        self.epoch += 1;
        Ok(Hooks::new(&mut self.registry, storage))
    }

    /// Registers a contributor. If the world carries data for it from a load, it gets that now.
    ///
    /// # Errors
    ///
    /// If its id is taken, or it cannot take the data. It is then not registered, and the data is
    /// still carried.
    pub fn contribute<T: 'static>(
        &mut self,
        contributor: Contributor<G, T>,
        game: &mut G,
    ) -> Result<Report> {
        self.contribute_with(contributor, game, &LoadOptions::new())
    }

    /// [`contribute`](Self::contribute) with options for migrating the data.
    ///
    /// # Errors
    ///
    /// As [`contribute`](Self::contribute).
    pub fn contribute_with<T: 'static>(
        &mut self,
        contributor: Contributor<G, T>,
        game: &mut G,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        self.add_contributor(Arc::new(contributor), game, options)
    }

    pub(super) fn add_contributor(
        &mut self,
        contributor: Arc<dyn Contribute<G>>,
        game: &mut G,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        let (id, data_type) = (contributor.id().to_owned(), contributor.data_type()?);
        if self.registry.has_contributor(&id) {
            let message = format!("there is a contributor {id:?} already");
            return Err(Error::new(ErrorKind::NameTaken, message).with_hint("choose another id"));
        }
        self.registry.types.former_ids.check_free(&id)?;
        let mut types = self.registry.types.clone();
        types
            .contributors
            .extend(data_type.map(|it| (id.clone(), it)));
        let mut report = self.cross_carried(&types, options)?;
        if self.state.data.contains_key(&id) {
            let restore = Restore::deliver(self, &contributor, game, options)?;
            report.append(restore.finish(self, game)?);
        }
        // Abort any restore that is under way. It would carry this contributor's data instead of
        // delivering it, and the next capture would overwrite that data.
        self.epoch += 1;
        self.registry.contributors.push(contributor);
        self.registry.types = types;
        Ok(report)
    }

    /// Forgets every level and all carried data, for a game that starts over with fresh actors.
    /// Its saves are a new playthrough.
    pub fn new_game(&mut self) {
        self.state = State {
            line: Some(Line::default()),
            ..State::default()
        };
        self.open = vec![Open::persistent()];
        self.away.clear();
        self.stamp = Stamp::new();
        self.condition = Condition::Ready;
        self.epoch += 1;
    }

    /// Whether the game is whole: no restore has begun to change it and not finished, and no
    /// failed [`travel`](Self::travel) has left it without a map.
    pub fn is_ready(&self) -> bool {
        self.condition == Condition::Ready
    }
}

impl<G> fmt::Debug for World<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loaded: Vec<_> = self.open.iter().map(|open| &open.name).collect();
        f.debug_struct("World")
            .field("loaded", &loaded)
            .field(
                "stored",
                &Vec::from_iter(self.state.levels.iter().map(|it| it.0)),
            )
            .finish_non_exhaustive()
    }
}
