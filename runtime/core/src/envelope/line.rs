//! A line of play: the saves that a running game continues.

use super::{Ancestry, Applied, Document, Header, PlaythroughId, SaveId, Uptake};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const MAX_UNCONFIRMED: usize = 16;

/// Clones are the same line, so that a save on a worker moves the game's line on.
///
/// The default is a new game, which continues nothing.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Line(Arc<Mutex<Lineage>>);

#[derive(Clone, Debug, Default)]
struct Lineage {
    /// The file that the line starts from. The first save judges how much of it was applied.
    start: Option<Arc<Uptake>>,
    saved: Heritage,
    /// That of the last save.
    play_time: Duration,
    /// Saves whose writes have begun or seemed to fail, and so may be in a slot.
    unconfirmed: Vec<SaveId>,
}

/// What the next save of a line inherits.
#[derive(Clone, Debug, Default)]
pub struct Heritage {
    pub(crate) ancestry: Option<Ancestry>,
    pub playthrough: Option<PlaythroughId>,
}

impl Line {
    pub fn starting_from(file: &Arc<Uptake>) -> Self {
        Self::of(Lineage {
            start: Some(Arc::clone(file)),
            ..Lineage::default()
        })
    }

    /// Another line, which has this one's past and none of its future.
    pub(crate) fn fork(&self) -> Self {
        Self::of(self.state().clone())
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn heritage(&self, next_save: Option<&Document>) -> Heritage {
        let state = self.state();
        let Some(file) = &state.start else {
            return state.saved.clone();
        };
        let whole = Heritage::of(&file.header);
        match file.applied(next_save) {
            Applied::Wholly => whole,
            Applied::Partly => Heritage {
                ancestry: None,
                ..whole
            },
            Applied::Nothing | Applied::Failed => Heritage::default(),
        }
    }

    pub fn continues(&self, id: SaveId) -> bool {
        let ancestry = self.heritage(None).ancestry;
        ancestry.is_some_and(|it| it.includes(id))
    }

    /// The play time of the last save that the line has made or was loaded from.
    pub(crate) fn play_time(&self) -> Duration {
        let state = self.state();
        (state.start.as_ref()).map_or(state.play_time, |file| file.header.metadata().play_time)
    }

    pub(crate) fn has_saved(&self) -> bool {
        self.state().saved.ancestry.is_some()
    }

    /// Whether it is a new game that has not been saved.
    pub fn is_blank(&self) -> bool {
        !self.has_saved() && self.state().start.is_none()
    }

    pub(crate) fn note_unconfirmed(&self, id: SaveId) {
        let unconfirmed = &mut self.state().unconfirmed;
        unconfirmed.insert(0, id);
        unconfirmed.truncate(MAX_UNCONFIRMED);
    }

    pub(crate) fn may_have_written(&self, id: SaveId) -> bool {
        self.state().unconfirmed.contains(&id)
    }

    /// Moves the line on to a save that was written.
    pub fn advance(&self, written: &Header) {
        let mut state = self.state();
        state.start = None;
        state.saved.add(written);
        state.play_time = written.metadata().play_time;
    }

    fn of(state: Lineage) -> Self {
        Self(Arc::new(Mutex::new(state)))
    }

    fn state(&self) -> MutexGuard<'_, Lineage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Heritage {
    fn of(parent: &Header) -> Self {
        let mut heritage = Self::default();
        heritage.add(parent);
        heritage
    }

    /// Adds one more save that is continued.
    pub(crate) fn add(&mut self, parent: &Header) {
        self.ancestry = Some(match &self.ancestry {
            Some(known) => known.merged(parent.ancestry()),
            None => parent.ancestry().clone(),
        });
        self.playthrough.get_or_insert(parent.playthrough());
    }
}
