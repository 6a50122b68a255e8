//! What a run has besides the game's own values.

use super::Clock;
use super::descent::{Descent, StandIn};
use super::ironman::Ironman;
use savegame_core::ancestry::PlaythroughId;
use savegame_core::seam::Line;
use savegame_core::seam::methods::*;
use savegame_core::{Document, Header, LoadOptions, Report, SaveId, Section};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// A whole state of the game, from a load or [from memory](super::Manager::snapshot). A clone
/// shares its bytes.
///
/// Nothing changes until it is given to [`restore`](super::Manager::restore) or
/// [`resume`](super::Manager::resume). To load only some sections into the running game, restore
/// them from its [`document`](Self::document) instead.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(super) document: Box<Document>,
    pub(super) report: Report,
    pub(super) slot: Option<String>,
    pub(super) claimed: Vec<String>,
    /// Set if "continue" took it in place of a later save that did not load.
    pub(super) stand_in: Option<StandIn>,
    /// Those of its load, which go on to apply to its tables.
    #[cfg_attr(not(feature = "table"), expect(dead_code))]
    pub(super) options: LoadOptions<'static>,
}

impl Snapshot {
    /// The sections and the metadata. Those that the [`Load`](super::Load) named are migrated.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What the load migrated, defaulted, dropped or recovered.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The slot that it was read from, unless it comes from memory.
    pub fn slot(&self) -> Option<&str> {
        self.slot.as_deref()
    }

    /// Says that the game has taken a section over and writes it itself, so it is not carried.
    /// That goes for its parts too, whose names go on after a `/`.
    pub fn claim(&mut self, section: &str) {
        self.claimed.push(section.to_owned());
    }
}

/// The current run: what describes its saves, its play time, and the sections that it carries.
///
/// The public fields go into each save whose document does not set them itself. A load replaces
/// all of them but `build`, and a new game clears them.
#[non_exhaustive]
pub struct Session {
    /// The name that the player sees.
    pub title: String,
    /// Where in the game the player is.
    pub location: String,
    /// The build of the game.
    pub build: String,
    /// The game's own header fields.
    pub fields: Option<Section>,
    /// The picture, compressed.
    pub thumbnail: Option<Vec<u8>>,
    pub(super) clock: Arc<dyn Clock>,
    played: Duration,
    running_since: Option<Duration>,
    carried: BTreeMap<String, Section>,
    pub(super) ironman: Ironman,
    pub(super) retry: Retry,
    /// Whether the run has been loaded or saved.
    pub(super) has_begun: bool,
    pub(super) descent: Descent,
    /// The save that the run was loaded from.
    loaded: Option<SaveId>,
}

/// What the worker needs for a retry.
#[derive(Debug)]
pub(super) struct RetryPoint {
    pub(super) document: Document,
    /// These two find the run's earlier checkpoints, if the document is refused.
    pub(super) line: Line,
    pub(super) loaded: Option<SaveId>,
}

/// Where a retry goes.
pub(super) enum Retry {
    /// No run has begun, so a checkpoint from before the game started is as good as any.
    Stored,
    /// The stored checkpoints are another run's.
    Nowhere,
    To(Box<Document>),
}

impl Session {
    pub(super) fn new(clock: Arc<dyn Clock>) -> Self {
        Self {
            title: String::new(),
            location: String::new(),
            build: String::new(),
            fields: None,
            thumbnail: None,
            played: Duration::ZERO,
            running_since: Some(clock.elapsed()),
            clock,
            carried: BTreeMap::new(),
            ironman: Ironman::No,
            retry: Retry::Stored,
            has_begun: false,
            descent: Descent::default(),
            loaded: None,
        }
    }

    /// How long the run has been played, over all of its loads.
    pub fn play_time(&self) -> Duration {
        let since = |start| self.clock.elapsed().saturating_sub(start);
        (self.played).saturating_add(self.running_since.map_or(Duration::ZERO, since))
    }

    /// Stops or resumes the play time, and with it the autosave interval: for menus and suspends.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.played = self.play_time();
        self.running_since = (!is_paused).then(|| self.clock.elapsed());
    }

    /// The playthrough of the run's saves. A new game has none until its first save is written.
    pub fn playthrough(&self) -> Option<PlaythroughId> {
        self.descent.line.heritage(None).playthrough
    }

    /// The one slot of an ironman run.
    pub fn ironman_slot(&self) -> Option<&str> {
        self.ironman.slot()
    }

    /// The sections that the last load held and nobody claimed. Every save writes them again.
    pub fn carried(&self) -> impl ExactSizeIterator<Item = (&str, &Section)> {
        self.carried.iter().map(|(name, it)| (name.as_str(), it))
    }

    /// Stops carrying a section and gives it: to drop it, or for an owner that arrives late.
    pub fn take_carried(&mut self, name: &str) -> Option<Section> {
        self.carried.remove(name)
    }

    /// Stops carrying the sections for which `is_unwanted` is true.
    pub fn prune_if(&mut self, mut is_unwanted: impl FnMut(&str) -> bool) {
        self.carried.retain(|name, _| !is_unwanted(name));
    }

    pub(super) fn carries(&self, name: &str) -> bool {
        self.carried.contains_key(name)
    }

    pub(super) fn set_clock(&mut self, clock: Arc<dyn Clock>) {
        self.running_since = self.running_since.map(|_| clock.elapsed());
        self.clock = clock;
    }

    /// A session before any run, with only what outlasts a run.
    pub(super) fn unstarted(&self) -> Self {
        Self {
            build: self.build.clone(),
            running_since: self.running_since.map(|_| self.clock.elapsed()),
            ..Self::new(Arc::clone(&self.clock))
        }
    }

    pub(super) fn start(&mut self, carried: BTreeMap<String, Section>) {
        *self = Self {
            carried,
            retry: Retry::Nowhere,
            descent: Descent::of_new_game(),
            ..self.unstarted()
        };
    }

    pub(super) fn retry_point(&self, document: &Document) -> RetryPoint {
        let line = self.descent.line.clone();
        RetryPoint {
            document: document.clone().within_line(&line),
            line,
            loaded: self.loaded,
        }
    }

    pub(super) fn resume(&mut self, snapshot: &Snapshot) {
        let document = &snapshot.document;
        let mut carried: BTreeMap<_, _> = (document.sections())
            .map(|(name, section)| (name.to_owned(), section.clone()))
            .collect();
        for name in &snapshot.claimed {
            carried.remove(name);
        }
        let is_claimed = |whole: &str| snapshot.claimed.iter().any(|name| name == whole);
        carried.retain(|name, _| !Document::whole_of(name).is_some_and(is_claimed));
        let metadata = document.metadata();
        if let Some(slot) = &snapshot.slot {
            self.start(carried);
            self.has_begun = true;
            self.played = metadata.play_time;
            self.ironman = Ironman::of_load(slot, document.header());
            self.descent = Descent::of_load(snapshot);
            self.loaded = document.header().map(Header::id);
            self.retry = Retry::To(document.clone());
        } else {
            // Going back within a run is still playing it, so its time runs on.
            self.carried = carried;
            // A snapshot that outlived its run does not continue the saves of this one.
            if let Some(line) = document.line() {
                self.descent.line = line.clone();
            }
        }
        self.title.clone_from(&metadata.title);
        self.location.clone_from(&metadata.location);
        self.fields.clone_from(&metadata.fields);
        self.thumbnail = document.thumbnail().map(<[u8]>::to_vec);
    }

    /// Keeps an outdated copy from coming back in a later save that lacks the section.
    pub(super) fn refresh_carried(&mut self, saved: &Document) {
        for (name, carried) in &mut self.carried {
            if let Some(section) = saved.section(name) {
                carried.clone_from(section);
            }
        }
    }

    /// Adds to the game's document what the run knows.
    pub(super) fn complete(&self, document: &mut Document) {
        document.set_line(&self.descent.line);
        for (name, section) in &self.carried {
            if document.section(name).is_none() {
                document.insert_section(name, section.clone());
            }
        }
        if document.thumbnail().is_none() {
            document.set_thumbnail(self.thumbnail.as_deref());
        }
        // A document that was read has the play time of then, which no one chose.
        let was_read = document.header().map(|it| it.metadata().play_time);
        let metadata = document.metadata_mut();
        for (text, ours) in [
            (&mut metadata.title, &self.title),
            (&mut metadata.location, &self.location),
            (&mut metadata.build, &self.build),
        ] {
            if text.is_empty() {
                text.clone_from(ours);
            }
        }
        if metadata.fields.is_none() {
            metadata.fields.clone_from(&self.fields);
        }
        if metadata.play_time == was_read.unwrap_or_default() {
            metadata.play_time = self.play_time();
        }
        self.ironman.write_to(metadata);
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("title", &self.title)
            .field("play_time", &self.play_time())
            .field("carried", &self.carried.keys())
            .field("ironman", &self.ironman)
            .finish_non_exhaustive()
    }
}
