//! The game's code around a capture and a restore.

use super::ActorId;
use super::engine::{ActorKey, Storage};
use super::registry::Registry;
use std::fmt;
use std::sync::Arc;

/// Chooses among the live actors now, and gives the calls for them.
pub(super) type Hook<G> = Box<dyn Fn(&mut G, Choice<'_>) -> Calls<G> + Send + Sync>;
pub(super) type Choice<'a> = &'a mut dyn FnMut(ActorId) -> bool;
/// Makes the next call, and tells whether there was one.
pub(super) type Calls<G> = Box<dyn FnMut(&mut G) -> bool>;
type Keys<G, K> = Arc<dyn Fn(&mut G, Choice<'_>) -> Vec<K> + Send + Sync>;

/// Adds hooks to the class or component that was just registered.
///
/// A hook gets the game and an actor's key, such as its index in a `Vec`. It may add actors, and
/// must leave the keys of the others valid.
pub struct Hooks<'w, G, K> {
    registry: &'w mut Registry<G>,
    keys: Keys<G, K>,
}

impl<'w, G: 'static, K: ActorKey> Hooks<'w, G, K> {
    pub(super) fn new(
        registry: &'w mut Registry<G>,
        storage: Arc<impl Storage<G, Key = K>>,
    ) -> Self {
        let keys: Keys<G, K> = Arc::new(move |game, is_chosen| {
            let mut keys = Vec::new();
            storage.each(game, |key, id, _| keys.extend(is_chosen(id).then_some(key)));
            keys
        });
        Self { registry, keys }
    }

    /// Runs before each actor is captured, to copy state into its saved fields.
    pub fn before_capture(self, hook: impl Fn(&mut G, K) + Send + Sync + 'static) -> Self {
        let hook = self.for_each(hook);
        self.registry.before_capture.push(hook);
        self
    }

    /// Runs for each restored actor, once all actors and contributors have their final values.
    pub fn after_restore(self, hook: impl Fn(&mut G, K) + Send + Sync + 'static) -> Self {
        let hook = self.for_each(hook);
        self.registry.after_restore.push(hook);
        self
    }

    fn for_each(&self, hook: impl Fn(&mut G, K) + Send + Sync + 'static) -> Hook<G> {
        let (keys, hook) = (Arc::clone(&self.keys), Arc::new(hook));
        Box::new(move |game, is_chosen| {
            let (mut keys, hook) = (keys(game, is_chosen).into_iter(), Arc::clone(&hook));
            Box::new(move |game| keys.next().map(|key| hook(game, key)).is_some())
        })
    }
}

impl<G, K> fmt::Debug for Hooks<'_, G, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hooks").finish_non_exhaustive()
    }
}
