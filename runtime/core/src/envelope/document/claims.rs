//! Which name each split-off value has been loaded by, while the document has yet to store it there.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The game's names, by those that the steps have made. A load adds one through a shared reference.
#[derive(Debug, Default)]
pub(super) struct Claims(Mutex<BTreeMap<String, String>>);

impl Claims {
    /// Gives the value to `name`, unless another has it. Tells whether `name` has it now.
    pub fn claim(&self, unnamed: &str, name: &str) -> bool {
        let mut all = self.all();
        all.entry(unnamed.to_owned()).or_insert(name.to_owned()) == name
    }

    pub fn has(&self, name: &str) -> bool {
        self.all().values().any(|it| it == name)
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Claims {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.all().clone()))
    }
}
