//! What a game has registered.

use super::batch::try_batch;
use super::contributor::Contribute;
use super::format::{Role, type_name};
use super::hooks::Hook;
use super::kind::Kind;
use super::types::Types;
use savegame_core::seam::Segment;
use savegame_core::seam::Target;
use savegame_core::seam::TrialLoad;
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, Result, SaveGame, Section};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// A class or a component.
#[derive(Debug)]
pub(super) struct Info {
    /// The saved name, after that of its schema.
    pub name: String,
    pub role: Role,
    pub target: &'static Target,
    pub try_batch: TrialLoad,
    pub has_references: bool,
    /// The size of its largest batch in the last capture, which is the best guess for the next.
    pub last_size: AtomicUsize,
}

impl Info {
    pub fn of<T: SaveGame>(role: Role) -> Result<Arc<Self>> {
        let target = Target::of::<T>()?;
        Ok(Arc::new(Self {
            name: type_name(target.stamp()),
            role,
            target,
            try_batch: try_batch::<T>,
            has_references: has_references(target),
            last_size: AtomicUsize::new(0),
        }))
    }

    /// Says that an error is in the record of that actor.
    #[cold]
    pub fn in_record(&self, error: Error, id: u64) -> Error {
        error.at(Segment::Record(self.target.stamp().root(), id))
    }

    /// Whether a save may have called this type so.
    pub fn was_named(&self, name: &str) -> bool {
        let (schema, root) = name.rsplit_once('.').unzip();
        name == self.name
            || schema.is_none_or(|it| self.target.reads_schema(it))
                && self.target.was_named(root.unwrap_or(name))
    }
}

/// Whether a type's shape names the struct that references and keys are saved as.
pub(super) fn has_references(target: &'static Target) -> bool {
    const NAME: &[u8] = b"ActorRef";
    let empty = Section::of_batch(target, Vec::new());
    (empty.shape()).is_some_and(|shape| shape.windows(NAME.len()).any(|it| it == NAME))
}

pub(super) struct Registry<G> {
    /// In the order of [`Types::kinds`].
    pub kinds: Vec<Arc<dyn Kind<G>>>,
    pub contributors: Vec<Arc<dyn Contribute<G>>>,
    pub types: Types,
    pub before_capture: Vec<Hook<G>>,
    pub after_restore: Vec<Hook<G>>,
}

impl<G> Registry<G> {
    pub fn new() -> Self {
        Self {
            kinds: Vec::new(),
            contributors: Vec::new(),
            types: Types::default(),
            before_capture: Vec::new(),
            after_restore: Vec::new(),
        }
    }

    pub fn info(&self, kind: u32) -> &Info {
        &self.types.kinds[kind as usize]
    }

    pub fn add(&mut self, info: Arc<Info>, kind: Arc<dyn Kind<G>>) -> Result<()> {
        if self.types.kinds.iter().any(|other| other.name == info.name) {
            let message = format!(
                "`{}` is registered already; register it once, or give one of the types \
                 `#[save(name = \"..\")]`",
                info.name
            );
            return Err(Error::new(ErrorKind::NameTaken, message));
        }
        self.types.kinds.push(info);
        self.kinds.push(kind);
        Ok(())
    }

    pub fn has_contributor(&self, id: &str) -> bool {
        self.contributors.iter().any(|it| it.id() == id)
    }
}
