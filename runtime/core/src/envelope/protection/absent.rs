//! Types that have no values, so that the rest of the crate reads the same without the feature.

use super::{Header, ProtectionMode, Signature, Unlocked};
use crate::Result;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) enum Protection {}

pub(crate) enum Signer {}

impl Protection {
    pub(crate) fn signer(&self) -> Result<Signer> {
        match *self {}
    }

    pub(super) fn signer_with(&self, _: [u8; 8], _: ProtectionMode) -> Result<Signer> {
        match *self {}
    }

    pub(super) fn unlock(&self, _: &Header, _: &[u8]) -> Result<Unlocked> {
        match *self {}
    }
}

impl Signer {
    pub(super) fn mode(&self) -> ProtectionMode {
        match *self {}
    }

    pub(super) fn key_id(&self) -> [u8; 8] {
        match *self {}
    }

    pub(super) fn digest(&self, _: &[u8]) -> [u8; 16] {
        match *self {}
    }

    pub(crate) fn conceal(&self, _: Arc<Vec<u8>>) -> Result<Arc<Vec<u8>>> {
        match *self {}
    }

    pub(crate) fn signature(&self, _: &[u8]) -> Signature {
        match *self {}
    }

    pub(crate) fn encrypts(&self) -> bool {
        match *self {}
    }

    pub(crate) fn sign(&self, _: &mut [u8]) {
        match *self {}
    }

    pub(super) fn decrypt(&self, _: &[u8]) -> Result<Vec<u8>> {
        match *self {}
    }
}
