//! The packs of one table, as a save in memory holds them.

use super::{Pack, PackFolder, check_none_lacked};
use crate::Result;
use crate::backend::Attendance;
use crate::envelope::{Cipher, CipherKind, Protection};
use std::collections::HashSet;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// While it exists, its folder's store does not reclaim these packs.
#[doc(hidden)]
pub struct PackSet {
    pub(crate) packs: Vec<Pack>,
    /// `None` for a slot's file that was read as bytes, away from its folder.
    folder: Option<PackFolder>,
    /// The keys of the load or the save that it is from.
    protection: Option<Protection>,
    _attendance: Option<Arc<Box<dyn Attendance>>>,
}

// A lock of the system's has no state that a panic could leave half changed.
impl RefUnwindSafe for PackSet {}

impl PackSet {
    pub(crate) fn new(
        packs: Vec<Pack>,
        folder: Option<&PackFolder>,
        protection: Option<Protection>,
    ) -> Arc<Self> {
        let set = Arc::new(Self {
            packs,
            folder: folder.cloned(),
            protection,
            _attendance: folder.and_then(PackFolder::attend),
        });
        folder.iter().for_each(|it| it.hold(&set));
        set
    }

    /// Other packs in `folder`, under the same keys.
    pub fn like(&self, packs: Vec<Pack>, folder: &PackFolder) -> Arc<Self> {
        Self::new(packs, Some(folder), self.protection.clone())
    }

    pub fn packs(&self) -> &[Pack] {
        &self.packs
    }

    /// Fails for a slot's file that was read alone, and has packs.
    pub fn folder(&self) -> Result<Option<&PackFolder>> {
        if self.folder.is_none() {
            check_none_lacked(&self.packs)?;
        }
        Ok(self.folder.as_ref())
    }

    pub fn is_in(&self, folder: &PackFolder) -> bool {
        self.folder.as_ref().is_some_and(|it| it.is(folder))
    }

    /// Fails if the key of encrypted packs is not among those of the load.
    pub fn cipher(&self, kind: CipherKind) -> Result<Cipher> {
        Cipher::for_reading(kind, self.protection.as_ref())
    }

    /// The same packs in `to`. It copies those that are not there yet.
    pub async fn moved_to(self: &Arc<Self>, to: &PackFolder) -> Result<Arc<Self>> {
        if self.is_in(to) {
            return Ok(Arc::clone(self));
        }
        let moved = self.like(self.packs.clone(), to);
        let lacked = to.lacking(&self.packs).await?;
        let Some(from) = &self.folder else {
            return check_none_lacked(&lacked).map(|()| moved);
        };
        let (mut packs, mut held) = (self.packs.clone(), vec![moved]);
        let lacked = HashSet::<Pack>::from_iter(lacked);
        for pack in packs.iter_mut().filter(|it| lacked.contains(it)) {
            let bytes = from.read_whole(*pack).await?;
            // A damaged pack gets another name, so that it never stands for a sound copy.
            (pack.checksum, pack.size) = (crc32fast::hash(&bytes), bytes.len() as u64);
            held.push(self.like(vec![*pack], to));
            to.put(*pack, &bytes).await?;
        }
        Ok(self.like(packs, to))
    }
}
