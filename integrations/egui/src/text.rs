//! Every text that a player sees.

use egui::{Context, Id};
use savegame::manager::SlotKind;
use savegame::manager::screen::{Action, Confirm};
use savegame::{ErrorKind, KeptReason};
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// A text of the players' screens. It displays in English.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Text {
    /// The button of an action.
    Action(Action),
    /// The button that closes a dialog.
    Cancel,
    /// The button that closes a notice.
    Dismiss,
    /// The button that leaves a slot's earlier saves.
    Back,
    /// The button and the heading of a slot's earlier saves.
    EarlierSaves,
    /// The label of a name's field.
    Name,
    /// A slot's name, such as `Autosave 2`. A player's own names come here too.
    Slot(String),
    /// The heading of a playthrough. They count from 1, the most recent first.
    Playthrough(usize),
    /// A slot without a save.
    EmptySlot,
    /// A list without any save.
    NoSaves,
    /// The mark of an ironman run.
    Ironman,
    /// When a save was made.
    SavedAt {
        /// The save's time.
        time: SystemTime,
        /// The manager's time.
        now: SystemTime,
    },
    /// How long it was played.
    PlayTime(Duration),
    /// A slot is damaged, and its backup would load.
    Recoverable,
    /// Why a save does not load, or a request failed.
    Problem(ErrorKind),
    /// Why an earlier save is still there.
    Kept(KeptReason),
    /// The question before an action on this save, which is named by its title and its slot.
    Question(Confirm, String),
    /// The saving indicator, while a save is under way.
    Saving,
    /// The saving indicator, for a moment after it.
    Saved,
    /// The loading overlay.
    Loading,
    /// A notice: the save before the damaged one was loaded.
    LoadedBackup,
    /// A notice: a newer save did not load, so an older one did.
    LoadedOlder,
    /// A notice: some of the save could not be loaded.
    LoadedInPart,
    /// A notice: the save was edited outside the game.
    LoadedEdited,
    /// A notice: there is little room.
    LowStorage,
    /// A notice: a save failed. The [`Problem`](Self::Problem) follows.
    SaveFailed(Option<SlotKind>),
    /// A notice: a load failed. The [`Problem`](Self::Problem) follows.
    LoadFailed,
    /// The button that makes a profile.
    NewProfile,
    /// The name that a new profile starts with.
    ProfileName(usize),
    /// The button that switches to a profile.
    Choose,
    /// The mark of the chosen profile.
    Chosen,
    /// A list without any profile.
    NoProfiles,
    /// The question before the profile of this name is deleted.
    DeleteProfile(String),
}

type Translator = Arc<dyn Fn(&Text) -> Option<String> + Send + Sync>;

/// Gives every screen in `ctx` its words. Where `translate` gives `None`, they are English.
pub fn set_translator(
    ctx: &Context,
    translate: impl Fn(&Text) -> Option<String> + Send + Sync + 'static,
) {
    ctx.data_mut(|data| data.insert_temp::<Translator>(Id::NULL, Arc::new(translate)));
}

impl Text {
    pub(crate) fn words(&self, ctx: &Context) -> String {
        let translator = ctx.data(|data| data.get_temp::<Translator>(Id::NULL));
        translator
            .and_then(|it| it(self))
            .unwrap_or_else(|| self.to_string())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Action(Action::Save) => "Save",
            Self::Action(Action::Load) => "Load",
            Self::Action(Action::Rename) => "Rename",
            Self::Action(Action::Copy) => "Copy",
            Self::Action(Action::Delete) => "Delete",
            Self::Action(Action::PutBack) => "Go back to this",
            Self::Action(other) => return write!(f, "{other:?}"),
            Self::Cancel => "Cancel",
            Self::Dismiss => "OK",
            Self::Back => "Back",
            Self::EarlierSaves => "Earlier saves",
            Self::Name => "Name",
            Self::Slot(name) => name,
            Self::Playthrough(number) => return write!(f, "Playthrough {number}"),
            Self::EmptySlot => "Empty",
            Self::NoSaves => "There are no saves yet.",
            Self::Ironman => "Ironman",
            Self::SavedAt { time, now } => return age(now.duration_since(*time).unwrap_or_default(), f),
            Self::PlayTime(played) => {
                return match (played.as_secs() / 3600, played.as_secs() / 60 % 60) {
                    (0, minutes) => write!(f, "{minutes} min played"),
                    (hours, minutes) => write!(f, "{hours} h {minutes} min played"),
                };
            }
            Self::Recoverable => "This save is damaged. The one before it can be loaded.",
            Self::Problem(kind) => problem(*kind),
            Self::Kept(KeptReason::Backup) => "The save before",
            Self::Kept(KeptReason::OtherVersion | KeptReason::OtherBuild) => "From another version of the game",
            Self::Kept(KeptReason::NotContinued) => "Replaced by other progress",
            Self::Kept(_) => "Kept for safety",
            Self::Question(confirm, title) => return question(*confirm, title, f),
            Self::Saving => "Saving…",
            Self::Saved => "Saved",
            Self::Loading => "Loading…",
            Self::LoadedBackup => "Your last save was damaged; this is the one before it.",
            Self::LoadedOlder => "A newer save could not be loaded; this is an earlier one. The newer one is still there.",
            Self::LoadedInPart => "Some of this save could not be loaded.",
            Self::LoadedEdited => "This save was changed outside the game.",
            Self::LowStorage => "Storage is almost full. Free some space, so that the game can go on saving.",
            Self::SaveFailed(Some(SlotKind::Auto)) => "The game could not autosave.",
            Self::SaveFailed(_) => "The game could not be saved.",
            Self::LoadFailed => "The save could not be loaded.",
            Self::NewProfile => "New profile",
            Self::ProfileName(number) => return write!(f, "Player {number}"),
            Self::Choose => "Choose",
            Self::Chosen => "In use",
            Self::NoProfiles => "There are no profiles yet.",
            Self::DeleteProfile(name) => return write!(f, "Delete “{name}” with all of its saves? This cannot be undone."),
        })
    }
}

fn age(age: Duration, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let units = [
        (365 * 86_400, "year"),
        (30 * 86_400, "month"),
        (86_400, "day"),
        (3600, "hour"),
        (60, "minute"),
    ];
    let mut counts = units
        .iter()
        .map(|(seconds, unit)| (age.as_secs() / seconds, unit));
    match counts.find(|it| it.0 > 0) {
        None => f.write_str("just now"),
        Some((1, unit)) => write!(f, "1 {unit} ago"),
        Some((count, unit)) => write!(f, "{count} {unit}s ago"),
    }
}

fn problem(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Missing => "It is not there any more.",
        ErrorKind::Damaged | ErrorKind::NotASave => "The save is damaged.",
        ErrorKind::TooNew => "The save is from a newer version. Update the game to load it.",
        ErrorKind::TooOld => "The save is too old for this version of the game.",
        ErrorKind::Diverged | ErrorKind::Unsupported | ErrorKind::WrongKey => {
            "The save is from another version of the game."
        }
        ErrorKind::WrongGame | ErrorKind::WrongRoot => "The save is from another game.",
        ErrorKind::Tampered | ErrorKind::Unsigned => "The save was changed outside the game.",
        ErrorKind::StorageFull => "Storage is full. Free some space and try again.",
        ErrorKind::Io => "Storage cannot be reached. Check it and try again.",
        ErrorKind::Conflict => "The save has changed meanwhile. Try again.",
        ErrorKind::NameTaken => "That name is taken.",
        ErrorKind::BadName => "That name cannot be used.",
        ErrorKind::Blocked => "That is not possible right now.",
        ErrorKind::QueueFull | ErrorKind::TimedOut => "Storage is busy. Try again in a moment.",
        _ => "Something went wrong in the game. Your saves are as they were.",
    }
}

fn question(confirm: Confirm, title: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match confirm {
        Confirm::Overwrite => write!(f, "Save over “{title}”?"),
        Confirm::OverwriteUnreadable => write!(
            f,
            "This version of the game cannot load “{title}”. Save over it all the same?"
        ),
        Confirm::OverwriteIronman => write!(
            f,
            "“{title}” is the only save of an ironman run. Save over it?"
        ),
        Confirm::LoadBackup => write!(f, "“{title}” is damaged. Load the save before it?"),
        Confirm::Delete => write!(
            f,
            "Delete “{title}” and its earlier saves? This cannot be undone."
        ),
        Confirm::PutBack => write!(
            f,
            "Go back to this earlier save? “{title}” stays among the earlier saves."
        ),
        _ => write!(f, "Go on with “{title}”?"),
    }
}
