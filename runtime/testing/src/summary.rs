use std::fmt;
use std::path::PathBuf;

/// What a check that passed, or [`write_samples`](super::write_samples), did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// How many saves or random values it went through.
    pub checked: usize,
    /// How many of the saves the game's types took.
    pub loaded: usize,
    /// The files that it created or added to.
    pub written: Vec<PathBuf>,
    /// What it had to pass over, such as a generated value that a step refused.
    pub notes: Vec<String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} checked, {} written",
            self.checked,
            self.written.len()
        )?;
        self.notes
            .iter()
            .try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}
