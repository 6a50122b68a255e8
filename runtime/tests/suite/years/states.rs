//! Every state that a game tried to save, and the files that hold them.

use super::builds::{MOD, Mark, Value, lenient};
use savegame::{Document, Header};
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

/// Where a save stands in the order of saves, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order {
    pub rank: u64,
    /// Where "continue" ranks a stand-in.
    pub standing: Option<u64>,
}

pub struct State {
    pub mark: Mark,
    /// The id of its playthrough's first state.
    pub playthrough: u32,
    pub has_mod: bool,
    pub order: Order,
}

/// A sound file.
pub struct Save {
    pub mark: Mark,
    pub playthrough: u32,
    pub version: u32,
    pub has_mod: bool,
    pub order: Order,
    pub header: Header,
}

pub struct File {
    pub bytes: Vec<u8>,
    /// `None` if it is damaged.
    pub save: Option<Save>,
}

#[derive(Default)]
pub struct States {
    /// By id.
    states: Vec<State>,
    files: HashMap<Vec<u8>, Rc<File>>,
}

impl States {
    pub fn next_id(&self) -> u32 {
        self.states.len() as u32
    }

    pub fn add(&mut self, state: State) {
        self.states.push(state);
    }

    pub fn set_rank(&mut self, id: u32, rank: u64) {
        self.states[id as usize].order.rank = rank;
    }

    /// A state and all that it continues, newest first.
    pub fn line(&self, id: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(id), |&id| self.states[id as usize].mark.parent)
    }

    /// Whether `later` is `earlier` or continues it.
    pub fn continues(&self, later: u32, earlier: u32) -> bool {
        self.line(later).find(|&it| it <= earlier) == Some(earlier)
    }

    /// How many saves led to `id` that `other` does not continue.
    pub fn saves_beyond(&self, id: u32, other: u32) -> usize {
        let beyond = self.line(id).take_while(|&it| !self.continues(other, it));
        beyond.count()
    }

    /// Reads a file. If it is new, `reorder` may move it from where its state was saved.
    pub fn identify(
        &mut self,
        bytes: Vec<u8>,
        reorder: impl FnOnce(u32, Order) -> Order,
    ) -> Rc<File> {
        if let Some(known) = self.files.get(&bytes) {
            return Rc::clone(known);
        }
        let save = savegame::from_bytes::<lenient::Save>(&bytes)
            .ok()
            .map(|it| {
                let (mark, header) = (it.value.mark(), Header::from_bytes(&bytes).unwrap());
                let state = &self.states[mark.id as usize];
                let has_mod = header.section(MOD).is_some();
                assert_eq!((mark, has_mod), (state.mark, state.has_mod));
                Save {
                    mark,
                    playthrough: state.playthrough,
                    version: header.section(Document::MAIN).unwrap().version(),
                    has_mod,
                    order: reorder(mark.id, state.order),
                    header,
                }
            });
        let file = Rc::new(File { bytes, save });
        self.files.insert(file.bytes.clone(), Rc::clone(&file));
        file
    }
}

impl Order {
    /// "Continue" takes the save for which this is greatest.
    pub fn for_continue(self) -> (u64, u64) {
        (self.standing.unwrap_or(self.rank), self.rank)
    }
}

impl Save {
    pub fn play_time(&self) -> Duration {
        self.header.metadata().play_time
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            mark,
            version,
            playthrough,
            order,
            ..
        } = self;
        let (pets, played) = (if self.has_mod { " and mod" } else { "" }, self.play_time());
        write!(
            f,
            "{mark:?} of {playthrough}, v{version}{pets}, {played:?}, {order:?}"
        )
    }
}
