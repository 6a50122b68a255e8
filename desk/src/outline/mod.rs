//! A save as the rows of a tree. A row costs the same however many there are.

mod fold;
mod row;

pub use row::{Row, RowKind};

use crate::Save;
use crate::path::{Place, steps};
use crate::world::World;
use fold::Fold;
use row::{Branch, Layout};

/// The positions of the children that lead from the top of the tree to a row.
pub type Trail = Vec<usize>;

/// Which rows are open. Call [`follow`](Self::follow) before the others, each time the save may
/// have changed.
#[derive(Default)]
pub struct Outline {
    revision: u64,
    layout: Layout,
    top: Fold,
}

impl Outline {
    /// Catches up with the save's edits. What was open stays so.
    pub fn follow(&mut self, save: &Save) {
        if self.revision == save.revision() {
            return;
        }
        let is_first = self.revision == 0;
        (self.revision, self.layout) = (save.revision(), Layout::of(save, World::of(save)));
        self.top.refresh(&self.layout, save, &Row::top());
        if is_first {
            self.open(save, &[self.layout.first_to_open()]);
        }
    }

    /// How many rows can be scrolled to.
    pub fn row_count(&self) -> usize {
        self.top.rows()
    }

    /// The way to the row with this number.
    pub fn trail_of(&self, number: usize) -> Option<Trail> {
        (number < self.row_count()).then(|| self.top.trail_of(number))
    }

    /// The number of a row, unless it is not there or is inside a closed one.
    pub fn number_of(&self, trail: &[usize]) -> Option<usize> {
        self.top.number_of(trail)
    }

    /// The row, unless it is not there or is inside a closed one.
    pub fn row<'a>(&mut self, save: &'a Save, trail: &[usize]) -> Option<Row<'a>> {
        let (mut row, mut fold) = (Row::top(), Some(&mut self.top));
        for &position in trail {
            let parent = fold?;
            row = self
                .layout
                .child(save, &row, &mut parent.children, position)?;
            fold = parent.open.get_mut(&position);
        }
        row.is_open = fold.is_some();
        Some(row)
    }

    /// Opens a row and those around it. An only child opens with its parent.
    pub fn open(&mut self, save: &Save, trail: &[usize]) {
        self.top.open_along(&self.layout, save, &Row::top(), trail);
    }

    /// Closes a row.
    pub fn close(&mut self, trail: &[usize]) {
        self.top.close(trail);
    }

    /// Opens the way to a value, or to as much of its path as is there.
    pub fn reveal(&mut self, save: &Save, place: &Place) -> Option<Trail> {
        let value = save.value(&place.section);
        let steps = value
            .map(|it| steps(it.root(), &place.path))
            .unwrap_or_default();
        let positions = Vec::from_iter(steps.iter().map(|it| it.position));
        let mut trail = self.layout.trail_to(save, &place.section, &positions)?;
        self.open(save, &trail[..trail.len() - 1]);
        while !trail.is_empty() && self.number_of(&trail).is_none() {
            trail.pop();
        }
        Some(trail)
    }

    /// Opens an actor, if the save has it.
    pub fn reveal_actor(&mut self, save: &Save, id: u64) -> Option<Trail> {
        let (level, actor) = self.layout.world.find(save, id)?;
        let trail = vec![self.layout.position_of(&Branch::Level(level))?, actor];
        self.open(save, &trail);
        Some(trail)
    }

    /// A place in words. In a world that is its actor's name, and not its number.
    pub fn describe(&self, save: &Save, place: &Place) -> String {
        let record = place
            .path
            .strip_prefix('[')
            .and_then(|it| it.split_once(']'));
        let record = record.and_then(|(id, rest)| Some((id.trim_matches('"').parse().ok()?, rest)));
        match (record, save.value(&place.section)) {
            (Some((id, rest)), Some(value)) if self.layout.world.covers(&place.section) => {
                format!(
                    "{} › {}{rest}",
                    self.layout.world.label(save, id),
                    value.stamp().root()
                )
            }
            _ if place.path.is_empty() => place.section.clone(),
            _ if save.entries().len() == 1 => place.path.clone(),
            _ => format!("{} › {}", place.section, place.path),
        }
    }
}
