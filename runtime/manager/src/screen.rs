//! What a slot screen shows and allows, for any UI library.
//!
//! ```
//! use savegame::manager::screen::{Action, Purpose, SlotScreen};
//! use savegame::manager::{Event, Manager, Output};
//! # #[derive(savegame::SaveGame)] struct Game { score: u32 }
//! # let mut saves = Manager::polled(savegame::Store::new(savegame::backend::MemoryBackend::new()));
//! # saves.save("Slot 1", &Game { score: 50 })?;
//! # let mut shown = Vec::new();
//!
//! saves.list_as::<Game>()?;
//! # saves.flush(std::time::Duration::from_secs(60))?;
//! for event in saves.poll() {
//!     if let Event::Finished(_, Output::Slots(slots)) = event {
//!         for row in SlotScreen::new(&saves, Purpose::Load, &slots).rows() {
//!             shown.push((row.title().to_owned(), row.actions.contains(&Action::Load)));
//!         }
//!     }
//! }
//! assert_eq!(shown, [("Slot 1".to_owned(), true)]);
//! # Ok::<(), savegame::Error>(())
//! ```

use super::{Manager, SlotKind, ironman};
use savegame_core::ancestry::PlaythroughId;
use savegame_core::seam::Rank;
use savegame_core::{EarlierSave, Header, Metadata, SlotInfo, SlotStatus};
use std::cmp::Reverse;

/// What a [`SlotScreen`] is for. There will be no third, so a game can match on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It shows the slots that the player can save to, free ones too.
    Save,
    /// It shows every save.
    Load,
}

/// An order for the rows of a [`SlotScreen`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// The newest first, even if the clock was set back. Free slots are last.
    Newest,
    /// By name, with `Slot 2` before `Slot 10`.
    Name,
    /// The longest played first.
    PlayTime,
}

/// What a player can do with a [`Row`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// [`Manager::save`].
    Save,
    /// [`Manager::load`].
    Load,
    /// [`Manager::rename`].
    Rename,
    /// [`Manager::copy`].
    Copy,
    /// [`Manager::delete`].
    Delete,
    /// [`Manager::put_back`], for an [`EarlierRow`].
    PutBack,
}

/// What to ask the player before an [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confirm {
    /// The slot has a save.
    Overwrite,
    /// The slot has a file that this build cannot load, such as a later build's save. Saving over
    /// it takes [`Replace::Anything`](savegame_core::Replace::Anything).
    OverwriteUnreadable,
    /// The slot has the only save of another ironman run.
    OverwriteIronman,
    /// The save is damaged, so the load gives the one before it.
    LoadBackup,
    /// The slot and its earlier saves will be gone.
    Delete,
    /// The slot's save will become an earlier save, and this one will take its place.
    PutBack,
}

/// One slot on a [`SlotScreen`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// The name to give the manager.
    pub slot: String,
    /// Its group.
    pub kind: SlotKind,
    /// What the listing said, unless the slot is free.
    pub info: Option<SlotInfo>,
    /// What is allowed, with the screen's own action first if it is.
    pub actions: Vec<Action>,
    is_current_ironman: bool,
}

/// One of a slot's earlier saves, from [`Row::earlier`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EarlierRow {
    /// Its time, play time and version, why it was kept, and whether it loads.
    pub save: EarlierSave,
    /// [`Action::PutBack`] if that is allowed.
    pub actions: Vec<Action>,
}

/// The rows of a save or load screen, made from [`Output::Slots`](super::Output::Slots).
///
/// It is plain data. Make it again when the slots or the blockers have changed.
#[derive(Clone, Debug)]
pub struct SlotScreen {
    rows: Vec<Row>,
}

impl SlotScreen {
    /// A screen for saving is in [`Order::Name`], and one for loading in [`Order::Newest`].
    pub fn new(saves: &Manager, purpose: Purpose, slots: &[SlotInfo]) -> Self {
        let row = |slot: &str, info| Row::new(saves, purpose, slot, info);
        let mut rows: Vec<_> = slots.iter().map(|it| row(&it.name, Some(it))).collect();
        if purpose == Purpose::Load {
            return Self { rows }.sorted(Order::Newest);
        }
        let is_free = |slot: &str| !slots.iter().any(|it| it.name.eq_ignore_ascii_case(slot));
        if let Some(own) = saves.session().ironman_slot() {
            rows.retain(|row| row.slot == own);
            rows.extend(rows.is_empty().then(|| row(own, None)));
        } else {
            rows.retain(|row| row.kind == SlotKind::Manual);
            let room = usize::from(saves.options().manual_slots).saturating_sub(rows.len());
            let names = (1..u32::MAX).map(|number| SlotKind::Manual.slot(number));
            let free = names.filter(|name| is_free(name)).take(room);
            rows.extend(free.map(|name| row(&name, None)));
        }
        Self { rows }.sorted(Order::Name)
    }

    /// Puts the rows in another order.
    #[must_use]
    pub fn sorted(mut self, order: Order) -> Self {
        let rows = &mut self.rows;
        rows.sort_by_cached_key(|row| natural(&row.slot));
        match order {
            Order::Name => {}
            Order::Newest => rows.sort_by_key(|row| Reverse(row.info.as_ref().map(Rank::of_slot))),
            Order::PlayTime => {
                rows.sort_by_key(|row| Reverse(row.metadata().map(|it| it.play_time)))
            }
        }
        self
    }

    /// All rows.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The rows by kind, without the kinds that have none.
    pub fn groups(&self) -> Vec<(SlotKind, Vec<&Row>)> {
        let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
        for row in &self.rows {
            groups.entry(row.kind).or_default().push(row);
        }
        groups.into_iter().collect()
    }

    /// The rows by playthrough, each group where its first row is. Those without a header, such as
    /// free slots, are under `None`.
    pub fn playthroughs(&self) -> Vec<(Option<PlaythroughId>, Vec<&Row>)> {
        let (mut groups, mut positions) = (Vec::new(), std::collections::HashMap::new());
        for row in &self.rows {
            let position = *positions.entry(row.playthrough()).or_insert_with(|| {
                groups.push((row.playthrough(), Vec::new()));
                groups.len() - 1
            });
            groups[position].1.push(row);
        }
        groups
    }
}

impl Row {
    fn new(saves: &Manager, purpose: Purpose, slot: &str, info: Option<&SlotInfo>) -> Self {
        let mut row = Self {
            slot: slot.to_owned(),
            kind: SlotKind::of(slot),
            info: info.cloned(),
            actions: Vec::new(),
            is_current_ironman: saves.session().ironman_slot() == Some(slot),
        };
        let loads = matches!(row.status(), SlotStatus::Ready | SlotStatus::Recoverable);
        let own = match purpose {
            Purpose::Save => (Action::Save, saves.check_can_save(Some(slot)).is_ok()),
            Purpose::Load => (Action::Load, loads),
        };
        let actions = [
            own,
            (Action::Rename, info.is_some() && !row.is_current_ironman),
            (Action::Copy, loads && !row.is_ironman()),
            (Action::Delete, info.is_some()),
        ];
        let allowed = actions.into_iter().filter(|(_, is_allowed)| *is_allowed);
        row.actions = allowed.map(|(action, _)| action).collect();
        row
    }

    /// Whether the slot looks loadable. A free one is [`Missing`](SlotStatus::Missing).
    pub fn status(&self) -> SlotStatus {
        self.info
            .as_ref()
            .map_or(SlotStatus::Missing, |it| it.status)
    }

    /// The save's title, or the slot's name if it has none.
    pub fn title(&self) -> &str {
        let title = self.metadata().map(|it| it.title.as_str());
        title.filter(|it| !it.is_empty()).unwrap_or(&self.slot)
    }

    /// The save's time, play time, location and so on.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.header().map(Header::metadata)
    }

    /// Whether [`Manager::thumbnail`] would give a picture.
    pub fn has_thumbnail(&self) -> bool {
        self.header().and_then(Header::thumbnail_size).is_some()
    }

    /// Whether the save is an ironman run's.
    pub fn is_ironman(&self) -> bool {
        ironman::is_ironman(self.header())
    }

    /// The playthrough that the save belongs to.
    pub fn playthrough(&self) -> Option<PlaythroughId> {
        self.header().map(Header::playthrough)
    }

    /// Whether [`Manager::earlier_saves`] has anything to list.
    pub fn has_earlier_saves(&self) -> bool {
        self.info.as_ref().is_some_and(|it| it.has_earlier_saves)
    }

    /// The rows for the slot's [`Output::EarlierSaves`](super::Output::EarlierSaves).
    pub fn earlier(&self, saves: &[EarlierSave]) -> Vec<EarlierRow> {
        let row = |save: &EarlierSave| {
            let is_rollback = (self.info.as_ref())
                .is_some_and(|it| ironman::check_can_put_back(it, save).is_err());
            EarlierRow {
                save: save.clone(),
                actions: Vec::from_iter((save.loads() && !is_rollback).then_some(Action::PutBack)),
            }
        };
        saves.iter().map(row).collect()
    }

    /// What to ask before `action`, if anything.
    pub fn confirmation(&self, action: Action) -> Option<Confirm> {
        Some(match (action, self.status()) {
            (_, SlotStatus::Missing) => return None,
            (Action::Save, SlotStatus::Unreadable(_)) => Confirm::OverwriteUnreadable,
            (Action::Save, _) if self.is_ironman() && self.is_current_ironman => return None,
            (Action::Save, _) if self.is_ironman() => Confirm::OverwriteIronman,
            (Action::Save, _) => Confirm::Overwrite,
            (Action::Load, SlotStatus::Recoverable) => Confirm::LoadBackup,
            (Action::Delete, _) => Confirm::Delete,
            (Action::PutBack, _) => Confirm::PutBack,
            _ => return None,
        })
    }

    fn header(&self) -> Option<&Header> {
        self.info.as_ref()?.header.as_ref()
    }
}

/// Sorts without regard to case, and a number at the end as a number.
fn natural(name: &str) -> (String, Option<u128>, String) {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let number = name[stem.len()..].parse().ok();
    (stem.to_lowercase(), number, name.to_owned())
}
