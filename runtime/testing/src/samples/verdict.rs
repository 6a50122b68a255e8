//! What is a failure, and what only a note.

use super::Sampler;
use crate::Summary;
use crate::steps::Stop;
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, Result};

impl Sampler<'_> {
    /// Records why a sample gave no value: as a failure if it has to give one, else as a note.
    pub(super) fn stopped(&mut self, name: &str, stop: Stop, is_required: bool) {
        let error = match stop {
            Stop::Panicked(panic) => return self.fail(format!("{name}: panicked: {panic}")),
            Stop::Refused(error) => error,
        };
        let needs_game = error.lacks_lent_data() || error.kind() == ErrorKind::WrongKey;
        match if needs_game {
            !self.is_unaided()
        } else {
            is_required && !self.is_for_another_build(&error)
        } {
            true => {
                self.lacks_branch |= error.kind() == ErrorKind::Diverged;
                self.fail(format!("{name}: {error}"));
            }
            false => self.note(format!("{name}: passed over: {error}")),
        }
    }

    pub(super) fn fail(&mut self, line: String) {
        add_once(&mut self.failures, line);
    }

    pub(super) fn note(&mut self, line: String) {
        add_once(&mut self.summary.notes, line);
    }

    pub(super) fn finish(self) -> Result<Summary> {
        if self.failures.is_empty() {
            return Ok(self.summary);
        }
        let (folder, failures) = (self.folder.display(), self.failures.join("\n"));
        let (advice, hint) = match self.lacks_branch {
            true => (
                "players of that branch have such saves, so keep these samples",
                "give that branch's schema file to `cargo savegame merge`",
            ),
            false => (
                "undo the edit that changed them, and declare any change in a new version",
                "if an expected value was wrong, delete its entry or its file and run `cargo \
                 savegame release`",
            ),
        };
        let message =
            format!("saves in {folder} do not load as they should:\n{failures}\n{advice}");
        Err(Error::new(ErrorKind::Mismatch, message).with_hint(hint))
    }
}

/// A step that stops a sample stops it on the way to each later version too.
fn add_once(list: &mut Vec<String>, line: String) {
    if !list.contains(&line) {
        list.push(line);
    }
}
