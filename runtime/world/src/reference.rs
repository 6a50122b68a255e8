//! Fields that name something outside their actor.

use super::{ActorId, scope};
use savegame_core::seam::LOST;
use savegame_core::seam::{Reader, Writer};
use savegame_core::{FromSave, Result, SaveGame};
use std::fmt;

/// The saved forms. They are named types, so that a schema can tell them from numbers and text.
pub(super) mod saved {
    use savegame_core::SaveGame;

    #[derive(SaveGame)]
    #[save(crate = savegame_core)]
    pub struct ActorRef(pub u64);

    #[derive(SaveGame)]
    #[save(crate = savegame_core)]
    #[expect(dead_code, reason = "only its save struct is used")]
    pub struct AssetPath(pub String);
}

/// A field that refers to an actor by its id, in any level, loaded or not.
///
/// A restore makes it dead, and reports that, if the actor is nowhere in the world. The default is
/// dead. In a schema it is the struct `ActorRef`, whose field `0` is a `u64`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ref(pub(super) u64);

impl Ref {
    /// The actor's id, unless the reference is dead.
    pub const fn id(self) -> Option<ActorId> {
        ActorId::from_bits(self.0)
    }

    /// Whether it leads nowhere, and never will.
    pub const fn is_dead(self) -> bool {
        self.id().is_none()
    }

    /// Whether a load has nothing to find out or to report.
    pub(super) fn is_known_dead(self) -> bool {
        self.0 < LOST
    }

    /// The low bits stay, so that the keys of a map stay distinct.
    pub(super) fn killed(self) -> Self {
        Self(self.0 & (LOST - 1))
    }
}

impl From<ActorId> for Ref {
    fn from(id: ActorId) -> Self {
        Self(id.to_bits())
    }
}

impl fmt::Debug for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id() {
            Some(id) => write!(f, "Ref({id:?})"),
            None => f.write_str("Ref(dead)"),
        }
    }
}

impl SaveGame for Ref {
    type Save = saved::ActorRefSave;

    fn capture(&self) -> Result<Self::Save> {
        Ok(saved::ActorRefSave(self.0))
    }

    fn prepare(save: Self::Save) -> Result<impl FnOnce(&mut Self) + use<>> {
        Self::from_save(save).map(savegame_core::seam::replace)
    }

    #[inline]
    fn encode(&self, out: &mut Writer) -> Result<()> {
        saved::ActorRef(self.0).encode(out)
    }
}

impl FromSave for Ref {
    #[inline]
    fn from_save(save: Self::Save) -> Result<Self> {
        Ok(scope::meet_reference(Self(save.0)))
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self> {
        Self::from_save(FromSave::decode(input)?)
    }
}

/// A field that names an asset by its path, which [`Restore::assets`](super::Restore::assets) lists.
///
/// In a schema it is the struct `AssetPath`, whose field `0` is a `String`, so one change with a
/// `map` moves an asset for every class.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Asset(String);

impl Asset {
    /// The asset at that path, in whatever form the engine takes.
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// The path.
    pub fn path(&self) -> &str {
        &self.0
    }
}

impl SaveGame for Asset {
    type Save = saved::AssetPathSave;

    fn capture(&self) -> Result<Self::Save> {
        Ok(saved::AssetPathSave(self.0.clone()))
    }

    fn prepare(save: Self::Save) -> Result<impl FnOnce(&mut Self) + use<>> {
        Self::from_save(save).map(savegame_core::seam::replace)
    }

    fn encode(&self, out: &mut Writer) -> Result<()> {
        out.enter()?;
        out.field("0", &self.0)?;
        out.leave()
    }
}

impl FromSave for Asset {
    fn from_save(save: Self::Save) -> Result<Self> {
        scope::meet_asset(&save.0);
        Ok(Self(save.0))
    }
}
