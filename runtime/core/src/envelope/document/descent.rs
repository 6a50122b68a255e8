//! What a document continues: the file that it was read from, or a running game's line.

use super::Document;
use crate::Header;
use crate::envelope::{Line, Uptake};
use std::sync::Arc;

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
}
