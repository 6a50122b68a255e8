//! The packs of one table, as a save in memory holds them.

use super::{Pack, PackFolder, check_none_lacked};
use crate::Result;
use crate::envelope::{Cipher, CipherKind, Protection};
use std::sync::Arc;

/// While it exists, its folder's store does not reclaim these packs.
#[doc(hidden)]
#[derive(Debug)]
pub struct PackSet {
    pub(crate) packs: Vec<Pack>,
    /// `None` for a slot's file that was read as bytes, away from its folder.
    folder: Option<PackFolder>,
    /// The keys of the load or the save that it is from.
    protection: Option<Protection>,
}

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
        for pack in lacked {
            to.put(pack, &from.read_whole(pack).await?).await?;
        }
        Ok(moved)
    }
}
