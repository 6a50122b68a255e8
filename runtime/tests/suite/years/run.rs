//! What the model knows of the run in a launch: which save it continues, and how it ranks.

use super::builds::Mark;
use super::states::{Order, Save, State};
use std::time::Duration;

/// A stand-in outranks the save that failed once it has been played this much longer.
const LEAD: Duration = Duration::from_secs(300);

/// The default is a new game.
#[derive(Default)]
pub struct Run {
    /// The save that the next one continues.
    head: Option<u32>,
    playthrough: Option<u32>,
    /// Whether it carries the mod's section without having the mod.
    pub carries_mod: bool,
    /// Whether the game has neither loaded, started nor saved it.
    is_open: bool,
    /// Where "continue" ranks its saves, and up to which play time.
    stand_in: Option<(u64, Duration)>,
}

impl Run {
    pub fn at_launch() -> Self {
        Self {
            is_open: true,
            ..Self::default()
        }
    }

    /// `longest_failed` is set if "continue" fell back to this save.
    pub fn from_whole(save: &Save, longest_failed: Option<Duration>) -> Self {
        Self {
            head: Some(save.mark.id),
            playthrough: Some(save.playthrough),
            carries_mod: save.has_mod,
            is_open: false,
            stand_in: longest_failed.map(|it| (save.order.for_continue().0, it + LEAD)),
        }
    }

    /// A load that leaves a section behind does not continue its file.
    pub fn from_part(save: &Save) -> Self {
        Self {
            playthrough: Some(save.playthrough),
            ..Self::default()
        }
    }

    pub fn head(&self) -> Option<u32> {
        self.head
    }

    /// For a load that failed or was not applied.
    pub fn note_vain_load(&mut self) {
        if self.is_open {
            self.stand_in = Some((0, Duration::MAX));
        }
    }

    pub fn next_state(&mut self, mark: Mark, has_mod: bool, time: u64, played: Duration) -> State {
        self.is_open = false;
        let standing = self.stand_in.filter(|it| played <= it.1).map(|it| it.0);
        State {
            mark: Mark {
                parent: self.head,
                ..mark
            },
            playthrough: self.playthrough.unwrap_or(mark.id),
            has_mod: has_mod || self.carries_mod,
            order: Order {
                rank: time,
                standing,
            },
        }
    }

    /// For a save that was acknowledged, or refused and set aside.
    pub fn note_saved(&mut self, id: u32) {
        self.head = Some(id);
        self.playthrough.get_or_insert(id);
    }
}
