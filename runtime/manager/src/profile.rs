//! A player's data apart from the slots: unlocks, statistics and the like.

use super::{Event, Manager, Output, RequestId, Ticket};
use savegame_core::{Document, Error, ErrorKind, Result, SaveGame};
use std::fmt;

type Hook<T> = Box<dyn FnMut(&mut T) + Send + Sync>;

/// The named profiles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileList {
    /// Their names, in the order in which they were created. If two devices each made a profile
    /// of one name, the later profile's name ends in a number, as in `Ann (4821)`.
    pub names: Vec<String>,
    /// The one that was chosen last, even before a restart.
    pub last_chosen: Option<String>,
    /// The one that this manager uses.
    pub(super) in_use: Option<String>,
}

/// A value that belongs to the chosen profile, and that no load, new game or deleted slot touches.
///
/// [`load`](Self::load) it at the start and after choosing a profile, and show it every event.
///
/// ```
/// # use savegame::backend::MemoryBackend;
/// # use savegame::{manager::{Manager, ProfileData}, SaveGame, Store};
/// # let mut saves = Manager::polled(Store::new(MemoryBackend::new()));
/// #[derive(SaveGame, Default)]
/// struct Stats { launches: u32 }
///
/// let mut stats = ProfileData::new("stats", Stats::default)
///     .after_load(|stats| stats.launches += 1);
/// stats.load(&mut saves)?;
/// for event in saves.poll() {
///     stats.handle(&event)?;
/// }
/// assert_eq!(stats.value.launches, 1);
/// stats.save(&mut saves)?;
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct ProfileData<T> {
    /// The value. Until a load has finished, it is a new one.
    pub value: T,
    name: String,
    create: fn() -> T,
    /// The load that is under way, and the manager's choice of profile that it is for.
    loading: Option<(RequestId, RequestId)>,
    loaded_for: Option<RequestId>,
    saving: Vec<RequestId>,
    before_save: Hook<T>,
    after_load: Hook<T>,
    after_save: Hook<T>,
}

impl<T: SaveGame> ProfileData<T> {
    /// The data that each profile keeps under `name`. `create` makes it for one that has none.
    pub fn new(name: &str, create: fn() -> T) -> Self {
        Self {
            value: create(),
            name: name.to_owned(),
            create,
            loading: None,
            loaded_for: None,
            saving: Vec::new(),
            before_save: Box::new(|_| {}),
            after_load: Box::new(|_| {}),
            after_save: Box::new(|_| {}),
        }
    }

    /// Sets what runs just before the value is captured.
    #[must_use]
    pub fn before_save(mut self, hook: impl FnMut(&mut T) + Send + Sync + 'static) -> Self {
        self.before_save = Box::new(hook);
        self
    }

    /// Sets what runs once the value is loaded or created.
    #[must_use]
    pub fn after_load(mut self, hook: impl FnMut(&mut T) + Send + Sync + 'static) -> Self {
        self.after_load = Box::new(hook);
        self
    }

    /// Sets what runs once a save is durable.
    #[must_use]
    pub fn after_save(mut self, hook: impl FnMut(&mut T) + Send + Sync + 'static) -> Self {
        self.after_save = Box::new(hook);
        self
    }

    /// Whether the value is that of the manager's chosen profile.
    pub fn is_loaded(&self, saves: &Manager) -> bool {
        self.loaded_for == Some(saves.profile_choice())
    }

    /// Asks for the chosen profile's value, which is created if it has none. One that cannot be
    /// read is never replaced.
    ///
    /// # Errors
    ///
    /// As [`Manager::read`], and [`Blocked`](ErrorKind::Blocked) while a profile is being chosen.
    pub fn load(&mut self, saves: &mut Manager) -> Result<Ticket> {
        let ticket = saves.load_profile_data(&self.name, &(self.create)())?;
        self.loading = Some((ticket.id, saves.profile_choice()));
        Ok(ticket)
    }

    /// Asks for the value to be saved. Blockers do not hold it back.
    ///
    /// # Errors
    ///
    /// As [`Manager::save`], and [`Blocked`](ErrorKind::Blocked) unless it
    /// [is loaded](Self::is_loaded), because it would replace what the player has.
    pub fn save(&mut self, saves: &mut Manager) -> Result<Ticket> {
        let value = match self.is_loaded(saves) {
            true => {
                (self.before_save)(&mut self.value);
                Ok(&self.value)
            }
            false => {
                let message = "the chosen profile's data has not been loaded";
                Err(Error::new(ErrorKind::Blocked, message).with_hint("load it first"))
            }
        };
        let ticket = saves.save_profile_data(&self.name, value)?;
        self.saving.push(ticket.id);
        Ok(ticket)
    }

    /// Takes in the results of its own requests and runs the hooks. It ignores other events.
    ///
    /// # Errors
    ///
    /// If the loaded value cannot be restored. The value is then untouched.
    pub fn handle(&mut self, event: &Event) -> Result<()> {
        let Some(id) = event.receipt().map(|receipt| receipt.request.id) else {
            return Ok(());
        };
        let loading = self.loading.take_if(|(request, _)| *request == id);
        let was_saving = self.saving.contains(&id);
        self.saving.retain(|&request| request != id);
        match (event, loading) {
            (Event::Finished(_, Output::ProfileData(data)), Some((_, choice))) => {
                data.document().restore(Document::MAIN, &mut self.value)?;
                self.loaded_for = Some(choice);
                (self.after_load)(&mut self.value);
            }
            (Event::Finished(..), _) if was_saving => (self.after_save)(&mut self.value),
            _ => {}
        }
        Ok(())
    }
}

impl<T: fmt::Debug> fmt::Debug for ProfileData<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProfileData")
            .field("name", &self.name)
            .field("value", &self.value)
            .finish_non_exhaustive()
    }
}
