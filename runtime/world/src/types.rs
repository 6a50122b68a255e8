//! Which registered type a saved batch belongs to.

use super::batch::Batch;
use super::contributor::DataType;
use super::format::{Role, batch_section};
use super::level::Level;
use super::registry::Info;
use savegame_core::inspect::Stamp;
use savegame_core::seam::Contents;
use savegame_core::seam::Target;
use savegame_core::seam::methods::*;
use savegame_core::{ErrorKind, Result};
use std::sync::Arc;

/// The types that a game has registered.
#[derive(Clone, Default)]
pub(super) struct Types {
    pub kinds: Vec<Arc<Info>>,
    /// By id. Opaque contributors are not among them.
    pub contributors: Vec<(String, DataType)>,
    pub former_ids: super::former_ids::FormerIds,
}

impl Types {
    /// The index of the kind that a batch belongs to, under whatever name, unless that is absent.
    pub fn kind_of(&self, batch: &Batch) -> Result<Option<usize>> {
        let (stamp, _) = batch.section.typed()?;
        let kinds = || (self.kinds.iter().enumerate()).filter(|(_, it)| it.role == batch.role);
        if let Some((index, _)) = kinds().find(|(_, it)| it.target.stamp() == stamp) {
            return Ok(Some(index));
        }
        let mut refusal = None;
        for (index, info) in kinds() {
            match info.target.admit(stamp) {
                Ok(()) => return Ok(Some(index)),
                Err(error) if is_binding(error.kind(), info.target, stamp) => refusal = Some(error),
                Err(_) => {}
            }
        }
        refusal.map_or(Ok(None), Err)
    }

    /// The kind that [`kind_of`](Self::kind_of) finds. An error names the section in `level`.
    pub fn info_of(&self, level: &str, batch: &Batch) -> Result<Option<&Info>> {
        let kind = self.kind_of(batch);
        let kind = kind.map_err(|it| it.in_section(&batch_section(level, &batch.name)))?;
        Ok(kind.map(|index| &*self.kinds[index]))
    }

    /// Whether a batch needs neither migrating nor renaming. That of an absent type does not.
    pub fn is_settled(&self, batch: &Batch) -> bool {
        let is_as = |it: &Info| {
            it.name == batch.name && batch.section.is_current(it.target, Contents::Batch)
        };
        (self.kind_of(batch)).is_ok_and(|kind| kind.is_none_or(|it| is_as(&self.kinds[it])))
    }

    /// Whether the game saved this component when it wrote the level.
    pub fn was_saved(&self, kind: usize, level: &Level) -> bool {
        let info = &self.kinds[kind];
        info.role == Role::Component && level.components.iter().any(|it| info.was_named(it))
    }
}

/// Whether a type's refusal of a stamp rules out the save, and not just that type.
pub(super) fn is_binding(refusal: ErrorKind, target: &Target, stamp: &Stamp) -> bool {
    let is_same_schema = stamp.schema().is_some_and(|it| target.reads_schema(it));
    !matches!(refusal, ErrorKind::WrongRoot | ErrorKind::WrongGame)
        && (is_same_schema || target.was_named(stamp.root()))
}
