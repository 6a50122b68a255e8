//! What ties the world layer to an engine, such as an ECS. A game that keeps its actors in
//! [`Container`](super::Container)s needs none of it.
//!
//! `G` is the engine's state. Every actor is of one [`Class`], and may have any [`Component`]s.

use super::{ActorId, Home, Ref, scope};
use savegame_core::{FromSave, Result, SaveGame, SaveOf};
use std::hash::Hash;

pub use super::mark::Mark;
pub use super::memento::Memento;
pub use super::schemas::SavedName;

/// What an engine finds an actor by while the game runs. It is never saved.
pub trait ActorKey: Copy + Eq + Hash + Send + Sync + 'static {}

impl<K: Copy + Eq + Hash + Send + Sync + 'static> ActorKey for K {}

/// A value that the game has at most once, outside any actor.
pub trait Resource<G>: Send + Sync + 'static {
    /// The saved type: a root of its schema, if it has one.
    type Value: FromSave + 'static;

    /// The value, if the game has it.
    fn get<'a>(&self, game: &'a mut G) -> Option<&'a Self::Value>;

    /// Lets `change` restore the value in place.
    fn modify(&self, game: &mut G, change: impl FnOnce(&mut Self::Value));

    /// Gives the game the value, or takes it away.
    fn set(&self, game: &mut G, value: Option<Self::Value>);

    /// Runs in place of a restore for a save from before this resource, to start afresh.
    fn start_afresh(&self, _game: &mut G) {}
}

/// The values of one saved type.
pub trait Storage<G>: Send + Sync + 'static {
    /// The saved type: a root of its schema, if it has one.
    type Value: SaveGame + 'static;
    /// The key of a value's actor.
    type Key: ActorKey;

    /// Shows every value with the key and the id of its actor.
    fn each(&self, game: &mut G, visit: impl FnMut(Self::Key, ActorId, &Self::Value));

    /// Lets `change` restore an actor's value in place.
    fn modify(&self, game: &mut G, key: Self::Key, change: impl FnOnce(&mut Self::Value));
}

/// A kind of actor. Its keys stay valid until [`remove`](Self::remove) is called.
pub trait Class<G>: Storage<G> {
    /// Whether [`remove`](Self::remove) can put the actors in order. If not, no order is saved.
    const IS_ORDERED: bool = true;

    /// Shows every actor, in order. One that must travel with an owner has its owner's home.
    fn list(&self, game: &mut G, visit: impl FnMut(Self::Key, ActorId, &Home));

    /// The id of the actor that has this key now.
    fn id_at(&self, game: &mut G, key: Self::Key) -> Option<ActorId>;

    /// Adds an actor.
    ///
    /// # Errors
    ///
    /// If the engine cannot. The restore then takes back its spawns.
    fn spawn(&self, game: &mut G, id: ActorId, home: Home, value: Self::Value)
    -> Result<Self::Key>;

    /// Moves an actor to another level.
    fn set_home(&self, game: &mut G, key: Self::Key, home: Home);

    /// Removes the actors `removed`. If actors have an order, `restored` lists others in the one
    /// that they were saved in.
    fn remove(&self, game: &mut G, removed: &[Self::Key], restored: &[Self::Key]);

    /// The mark that the actor was made with. Without one, it cannot enter a level that is not
    /// loaded.
    fn mark<'a>(&self, _game: &'a mut G, _key: Self::Key) -> Option<&'a Mark> {
        None
    }

    /// A key that no actor ever has, for a link to `target` while its level is not loaded. Each
    /// `number` gives another. Without one, a load takes such a link for dead.
    fn stand_in(_target: ActorId, _number: u32) -> Option<Self::Key> {
        None
    }

    /// Says that a restore has given these actors all their values and components. It comes before
    /// the removals, the contributors and the hooks, so an engine may hold its changes back until
    /// now, and make those of each actor at once.
    fn finish(&self, _game: &mut G, _restored: &[Self::Key]) {}

    /// [`remove`](Self::remove) for a restore that has filled its actors. It may be held back.
    fn dismiss(&self, game: &mut G, removed: &[Self::Key], restored: &[Self::Key]) {
        self.remove(game, removed, restored);
    }

    /// Says that a restore has made its removals, and has nothing more to give. `unknown` lists the
    /// actors that stay although the save that is loaded does not know them.
    fn review(&self, _game: &mut G, _unknown: &[Self::Key]) {}

    /// Does some of what [`finish`](Self::finish), [`dismiss`](Self::dismiss) or
    /// [`review`](Self::review) has held back, and tells for how many actors. Each counts as a record
    /// of the restore's step. It is called until it gives less than `most`.
    fn release(&self, _game: &mut G, _most: usize) -> usize {
        0
    }

    /// Ends each restore, before the contributors.
    ///
    /// It gives the links that it could not restore, for the report: what holds each, and its actor.
    fn conclude(&self, _game: &mut G) -> Vec<(&'static str, ActorId)> {
        Vec::new()
    }

    /// Says that these actors are stored with their level, before they are [removed](Self::remove).
    fn note_stored(&self, _game: &mut G, _stored: &[Self::Key]) {}
}

/// A value that actors may have beside that of their class.
pub trait Component<G>: Storage<G> {
    /// Gives an actor the value.
    fn insert(&self, game: &mut G, key: Self::Key, value: Self::Value);

    /// Gives many actors their values.
    fn insert_all(&self, game: &mut G, values: impl Iterator<Item = (Self::Key, Self::Value)>) {
        values.for_each(|(key, value)| self.insert(game, key, value));
    }

    /// Takes the value from an actor.
    fn remove(&self, game: &mut G, key: Self::Key);

    /// Runs for each restored actor that was saved before this component was, to start afresh.
    fn start_afresh(&self, _game: &mut G, _key: Self::Key) {}
}

/// Where a saved key leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linked<K> {
    /// To this actor. While its level is not loaded, the key is a stand-in that finds nothing.
    Live(K),
    /// Nowhere. The number counts the record's dead keys from 0, for stand-ins that must differ.
    Dead(u32),
}

/// What to save in place of a key, for an adapter like [`Link`](super::Link).
///
/// # Errors
///
/// Outside a world's capture, or if several classes have keys of this type.
pub fn refer_to<K: ActorKey>(key: K) -> Result<SaveOf<Ref>> {
    scope::refer_to(key)?.capture()
}

/// The key to load in place of a saved reference.
///
/// A record with keys is decoded twice: to check it, when all of them are dead, and once more when
/// every actor exists.
///
/// # Errors
///
/// Outside a world's restore.
pub fn follow<K: ActorKey>(saved: SaveOf<Ref>) -> Result<Linked<K>> {
    scope::follow(Ref(saved.0))
}
