//! Which folders a writer may leave a lock file in.

/// How a writer treats a folder that it locks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stay {
    /// It creates the lock file, and clears away temporary files.
    Resident,
    /// It leaves nothing behind, and so locks the lock file only where a resident has made one.
    Guest,
}

#[derive(Clone, Copy)]
pub(super) enum FileWriter {
    Store,
    /// Its link may lead into a player's repository of dotfiles.
    Settings,
    /// It may write anywhere, such as a source tree or the desktop.
    Tool,
}

impl FileWriter {
    /// In the folder of the path that it names, and in the folder that a link leads to.
    pub(super) fn stays(self) -> [Stay; 2] {
        match self {
            Self::Store => [Stay::Resident; 2],
            Self::Settings => [Stay::Resident, Stay::Guest],
            Self::Tool => [Stay::Guest; 2],
        }
    }
}
