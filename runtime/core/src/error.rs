//! The one error type.

use crate::Hint;
use crate::path::Segment;
use std::borrow::Cow;
use std::fmt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a save or a load failed.
///
/// [`kind`](Self::kind) is for the game to act on. The message is for its developer, and names
/// the slot, the [`path`](Self::path) to the value, the cause and the [fix](Self::hints).
///
/// ```
/// # #[derive(savegame::SaveGame)] struct Game { score: u32 }
/// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
/// use savegame::ErrorKind;
///
/// let text = match store.load::<Game>("Slot 1").map_err(|error| error.kind()) {
///     Ok(_) => "Welcome back.",
///     Err(ErrorKind::Missing) => "This slot is empty.",
///     Err(ErrorKind::TooNew) => "Update the game to load this save.",
///     Err(_) => "This save cannot be loaded.",
/// };
/// assert_eq!(text, "This slot is empty.");
/// ```
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: Cow<'static, str>,
    slot: Option<String>,
    section: Option<String>,
    path: String,
    source: Option<Cause>,
    hints: Vec<Hint>,
}

/// The kinds of [`Error`] that a game may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such slot or section.
    Missing,
    /// The save is cut short, or its bytes are not the ones that were written.
    Damaged,
    /// The file is something other than a save.
    NotASave,
    /// A later build wrote the save.
    TooNew,
    /// The save is from before the first version that the schema still has.
    TooOld,
    /// The save went through other migrations than this build has, as on another branch.
    Diverged,
    /// The save belongs to another schema.
    WrongGame,
    /// The save holds another type than the one asked for.
    WrongRoot,
    /// The disk or the quota is full.
    StorageFull,
    /// The storage failed for another reason.
    Io,
    /// Someone else changed the slot first.
    Conflict,
    /// The value is beyond the [`Limits`](crate::Limits).
    Limit,
    /// The types differ from the save's or the schema's, and no migration covers the difference.
    Mismatch,
    /// A migration step failed.
    Migration,
    /// The bytes are sound, but a type, an adapter or a `validate` function refused the value.
    Invalid,
    /// The value cannot be written in a way that would load again.
    Unsavable,
    /// The save needs a feature that this build lacks, such as `zstd`.
    Unsupported,
    /// A new slot's name is in use, or differs from one that is only by case or Unicode form.
    NameTaken,
    /// A name is too long for a file.
    BadName,
    /// The save is signed or encrypted with a key that was not given.
    WrongKey,
    /// The save has no signature, where one is expected.
    Unsigned,
    /// The save's checksums hold and its signature does not: someone edited it.
    Tampered,
    /// Two actors of a world have one id.
    DuplicateId,
    /// The game is in another map or level than the save or the call needs.
    WrongLevel,
    /// The manager has as many requests waiting as it may.
    QueueFull,
    /// The game's state rules the request out for now, as a blocker or an ironman run does.
    Blocked,
    /// The time limit came before the work was done, which goes on.
    TimedOut,
    /// A panic stopped the work, or the manager's worker is gone.
    Aborted,
}

impl Error {
    /// Makes an error, for hand-written adapters, implementations and backends.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            slot: None,
            section: None,
            path: String::new(),
            source: None,
            hints: Vec::new(),
        }))
    }

    /// Adds the underlying error, which is displayed after the message.
    #[must_use]
    pub fn with_source(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.0.source = Some(source.into());
        self
    }

    /// Adds a fix, which is displayed last.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<Hint>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The slot that was being read or written.
    pub fn slot(&self) -> Option<&str> {
        self.0.slot.as_deref()
    }

    /// The way to the value at fault, such as `Game.bag[3].count`.
    ///
    /// `[#3]` is the fourth entry of a map or set, in saved order.
    pub fn path(&self) -> Option<&str> {
        Some(self.0.path.as_str()).filter(|path| !path.is_empty())
    }

    /// Whether the slot that failed to load has a sound backup or kept file, which
    /// [`earlier_saves`](crate::Store::earlier_saves) lists. Offer the player to go back to it.
    pub fn has_earlier_save(&self) -> bool {
        self.0.hints.contains(&Hint::EarlierSave)
    }

    /// What can be done about it. The message ends with these.
    pub fn hints(&self) -> &[Hint] {
        &self.0.hints
    }

    /// The message without its hints, for a tool that has fixes of its own to offer.
    pub fn without_hints(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            if let Some(slot) = &self.0.slot {
                write!(f, "slot {slot:?}: ")?;
            }
            if let Some(section) = &self.0.section {
                write!(f, "section {section:?}: ")?;
            }
            if let Some(path) = self.path() {
                write!(f, "{path}: ")?;
            }
            f.write_str(&self.0.message)?;
            self.0.source.iter().try_for_each(|it| write!(f, ": {it}"))
        })
    }

    /// The error that was given to [`with_source`](Self::with_source), to downcast.
    ///
    /// The message shows it already, so [`source`](std::error::Error::source) starts at its cause.
    pub fn underlying(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        self.0.source.as_deref()
    }

    #[cold]
    pub(crate) fn damaged(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Damaged, message)
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Turns the failure of a trial load into that of the save. The path and the source stay.
    pub(crate) fn into_unsavable(mut self) -> Self {
        self.0.message = format!("the value would not load again: {}", self.0.message).into();
        self.with_kind(ErrorKind::Unsavable)
    }

    pub(crate) fn without_path(mut self) -> Self {
        self.0.path.clear();
        self
    }

    pub(crate) fn in_slot(mut self, slot: &str) -> Self {
        self.0.slot.get_or_insert_with(|| slot.to_owned());
        self
    }

    pub(crate) fn in_section(mut self, section: &str) -> Self {
        self.0.section.get_or_insert_with(|| section.to_owned());
        self
    }

    /// For a path that starts at a field, not at a root type.
    #[cfg(feature = "json")]
    pub(crate) fn without_leading_dot(mut self) -> Self {
        self.0.path = self.0.path.trim_start_matches('.').to_owned();
        self
    }

    /// Records one step of the path, on the way out.
    #[cold]
    pub(crate) fn at(mut self, segment: Segment<'_>) -> Self {
        segment.prepend_to(&mut self.0.path);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.without_hints())?;
        self.0.hints.iter().try_for_each(|it| write!(f, "; {it}"))
    }
}

// `unwrap` and a failing `main` print this form, so it has to read well too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({self})", self.0.kind)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref()?.source()
    }
}
