//! The open rows, and how many rows each holds.

use super::Trail;
use super::row::{Layout, Row};
use crate::Save;
use crate::tools::Children;
use std::collections::BTreeMap;

/// An open row.
#[derive(Default)]
pub(super) struct Fold {
    pub children: Children,
    /// The children that are open too, by position.
    pub open: BTreeMap<usize, Fold>,
    count: usize,
    /// The rows below it at every depth.
    rows: usize,
}

impl Fold {
    pub fn rows(&self) -> usize {
        self.rows
    }

    fn recount(&mut self) {
        self.rows = self.count + self.open.values().map(Self::rows).sum::<usize>();
    }

    /// Forgets all that it knew of the former bytes.
    pub fn refresh(&mut self, layout: &Layout, save: &Save, row: &Row<'_>) {
        (self.children, self.count) = (Children::default(), layout.count(save, row));
        self.open.retain(|&position, fold| {
            let child = layout.child(save, row, &mut self.children, position);
            let child = child.filter(|it| it.has_children);
            child.map(|it| fold.refresh(layout, save, &it)).is_some()
        });
        self.recount();
    }

    pub fn open_along(&mut self, layout: &Layout, save: &Save, row: &Row<'_>, trail: &[usize]) {
        let next = trail
            .split_first()
            .or((self.count == 1).then_some((&0, &[][..])));
        if let Some((&position, rest)) = next
            && let Some(child) = layout.child(save, row, &mut self.children, position)
            && child.has_children
        {
            let fold = self.open.entry(position).or_insert_with(|| Self {
                count: layout.count(save, &child),
                ..Self::default()
            });
            fold.open_along(layout, save, &child, rest);
        }
        self.recount();
    }

    pub fn close(&mut self, trail: &[usize]) {
        match trail {
            [] => {}
            [last] => drop(self.open.remove(last)),
            [first, rest @ ..] => self
                .open
                .get_mut(first)
                .into_iter()
                .for_each(|it| it.close(rest)),
        }
        self.recount();
    }

    pub fn trail_of(&self, mut number: usize) -> Trail {
        for (&position, fold) in &self.open {
            if number <= position {
                break;
            } else if number <= position + fold.rows {
                return [vec![position], fold.trail_of(number - position - 1)].concat();
            }
            number -= fold.rows;
        }
        vec![number]
    }

    pub fn number_of(&self, trail: &[usize]) -> Option<usize> {
        let (&position, rest) = trail.split_first().filter(|it| *it.0 < self.count)?;
        let own = position
            + self
                .open
                .range(..position)
                .map(|it| it.1.rows)
                .sum::<usize>();
        match rest {
            [] => Some(own),
            _ => Some(own + 1 + self.open.get(&position)?.number_of(rest)?),
        }
    }
}
