//! What a section says of where it came from.

use super::origin::diverged;
use super::{Binding, History, Maturity};
use crate::wire::{Reader, Writer};
use crate::{FromSave, Result};
use std::collections::HashSet;
use std::sync::Arc;

/// No version up to 1 has a mark, and the first release skips such entries. So these two hold the
/// version's identity, and stay with the section whichever release copies it.
const ID: u32 = 0;
const MATURITY: u32 = 1;

/// Versions, each with its mark. A world has a stamp for each class in each level, so they share.
pub(crate) type Marks = Arc<[(u32, u32)]>;

/// The schema, version and root type that a section was saved with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// Empty without a schema.
    pub(crate) schema: String,
    pub(crate) version: u32,
    pub(crate) root: String,
    /// The first version that the writer's schema had. It knew no marks up to there.
    pub(crate) since: u32,
    /// The marks of later versions. They are kept apart, not folded into one hash, so that a game
    /// can drop its oldest versions and still recognise the rest.
    pub(crate) marks: Marks,
}

impl Stamp {
    /// The schema's name, unless the save was made without one.
    pub fn schema(&self) -> Option<&str> {
        Some(self.schema.as_str()).filter(|name| !name.is_empty())
    }

    /// The schema's version. Without a schema it is 1.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The saved name of the root type.
    pub fn root(&self) -> &str {
        &self.root
    }

    /// The `id` of the schema's version, if that was released with one. It tells two branches'
    /// versions of one number apart.
    pub fn version_id(&self) -> Option<u32> {
        let (id, maturity) = self.identity()?;
        (maturity == Maturity::Released).then_some(id)
    }

    pub(super) fn identity(&self) -> Option<(u32, Maturity)> {
        let entry = |key| self.marks.iter().find(|it| it.0 == key).map(|it| it.1);
        let maturity = match entry(MATURITY) {
            None => Maturity::Released,
            Some(it) if it == Maturity::Draft as u32 => Maturity::Draft,
            Some(_) => Maturity::Recorded,
        };
        Some((entry(ID)?, maturity))
    }

    pub(super) fn new(binding: &Binding, root: &str) -> Self {
        let history = binding.history;
        let mut entries = Vec::new();
        if let Some(version) = history.version(binding.version)
            && let Some(id) = version.id
        {
            entries.push((ID, id));
            if version.maturity != Maturity::Released {
                entries.push((MATURITY, version.maturity as u32));
            }
        }
        entries.extend(marks(history, history.first(), binding.version));
        Self {
            schema: history.name.to_owned(),
            version: binding.version,
            root: root.to_owned(),
            since: history.first(),
            marks: entries.into(),
        }
    }

    pub(crate) fn write_without_marks(&self, out: &mut Writer) {
        out.str(&self.schema);
        out.varint(self.version.into());
        out.str(&self.root);
        out.varint(self.since.into());
    }

    pub(crate) fn write(&self, out: &mut Writer) {
        self.write_without_marks(out);
        out.length(self.marks.len());
        for &(version, mark) in self.marks.iter() {
            out.varint(version.into());
            out.raw(&mark.to_le_bytes());
        }
    }

    pub(crate) fn read(input: &mut Reader<'_>) -> Result<Self> {
        Self::read_with(input, |input| {
            let marks = Vec::<(u32, [u8; 4])>::decode(input)?.into_iter();
            Ok(marks
                .map(|(version, mark)| (version, u32::from_le_bytes(mark)))
                .collect())
        })
    }

    pub(crate) fn read_with(
        input: &mut Reader<'_>,
        read_marks: impl FnOnce(&mut Reader<'_>) -> Result<Marks>,
    ) -> Result<Self> {
        Ok(Self {
            schema: String::decode(input)?,
            version: input.narrow()?,
            root: String::decode(input)?,
            since: input.narrow()?,
            marks: read_marks(input)?,
        })
    }

    /// Refuses a save that went through other value-changing steps than `history` has.
    pub(super) fn check_lineage(&self, history: &History) -> Result<()> {
        let since = self.since.max(history.first());
        let ours = || marks(history, since, self.version);
        let theirs = || self.marks.iter().copied().filter(|it| it.0 > since);
        if ours().eq(theirs()) {
            return Ok(());
        }
        let (ours, theirs): (HashSet<_>, HashSet<_>) = (ours().collect(), theirs().collect());
        let Some((version, _)) = ours.symmetric_difference(&theirs).min() else {
            return Ok(());
        };
        Err(diverged(format!(
            "the save went through other steps in version {version} than this build has"
        )))
    }
}

fn marks(history: &History, after: u32, through: u32) -> impl Iterator<Item = (u32, u32)> {
    let versions = history.versions.iter();
    versions
        .filter(move |version| after < version.number && version.number <= through)
        .filter_map(|version| Some((version.number, version.mark?)))
}
