//! What a document continues: the file that it was read from, or a running game's line, and whether
//! it has lost something on the way.

use super::Document;
use crate::Header;
use crate::envelope::{Line, Uptake};
use std::sync::Arc;

/// The header's field for the last loss.
const LOSS: u8 = 23;

impl Document {
    /// The line of the world or the session that the document was made from.
    pub(crate) fn line(&self) -> Option<&Line> {
        self.line.as_ref()
    }

    /// The file that the document was read from, and the line of the document's own saves since.
    pub(crate) fn reading(&self) -> Option<(&Arc<Uptake>, &Line)> {
        self.reading.as_ref().map(|(file, line)| (file, line))
    }

    pub(crate) fn was_read_from(&self, file: &Header) -> bool {
        (self.header()).is_some_and(|it| it.fingerprint == file.fingerprint)
    }

    pub(crate) fn set_line(&mut self, line: &Line) {
        self.line = Some(line.clone());
    }

    /// The line of a game that applies this document. Each load of a file starts a line of its
    /// own, while going back to a state in memory stays on the line.
    pub(crate) fn line_from_here(&self) -> Option<Line> {
        let from_file = || Some(Line::starting_from(self.reading()?.0));
        self.line.clone().or_else(from_file)
    }

    /// The same contents as a state in memory of `line`, whose loads say nothing about any file.
    pub(crate) fn within_line(mut self, line: &Line) -> Self {
        (self.sections.values_mut()).for_each(|section| section.provenance = None);
        self.reading = None;
        self.set_line(line);
        self
    }

    /// Tells a store that the game has gone on without something that earlier saves have, which it
    /// then keeps. `token` differs from one such loss to the next.
    pub(crate) fn note_loss(&mut self, token: u64) {
        (self.metadata_mut()).set_later_field(LOSS, Some(&token.to_le_bytes()));
    }

    pub(crate) fn has_lost_since(&self, old: &Header) -> bool {
        let token = self.metadata().later_field(LOSS);
        token.is_some() && token != old.metadata().later_field(LOSS)
    }
}
