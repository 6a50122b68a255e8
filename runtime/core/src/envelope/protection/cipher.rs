//! The protection of what is in a pack.
//!
//! A table's section holds the digests of its index, and the index those of the entries. So the
//! signature of the slot's file covers them all, and each can be checked alone.

use super::{Protection, ProtectionMode, Signer};
use crate::{Error, ErrorKind, Result, SaveGame, SaveOptions};
use std::sync::Arc;

/// How a table's packs are protected.
#[doc(hidden)]
#[derive(SaveGame, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[save(crate = crate)]
pub enum CipherKind {
    #[default]
    Plain,
    Signed,
    /// With the key's id.
    Encrypted([u8; 8]),
}

#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Cipher {
    pub kind: CipherKind,
    /// Absent for signed packs too, if there are no keys to check the slot's file with.
    signer: Option<Arc<Signer>>,
}

impl Cipher {
    pub fn for_writing(options: &SaveOptions) -> Result<Self> {
        let signer = options.protection.as_ref().map(Protection::signer);
        let signer = signer.transpose()?.map(Arc::new);
        let kind = signer.as_ref().map(|signer| match signer.mode() {
            ProtectionMode::Signed => CipherKind::Signed,
            ProtectionMode::Encrypted => CipherKind::Encrypted(signer.key_id()),
        });
        let kind = kind.unwrap_or_default();
        Ok(Self { kind, signer })
    }

    pub(crate) fn for_reading(kind: CipherKind, protection: Option<&Protection>) -> Result<Self> {
        let signer = match (kind, protection) {
            (CipherKind::Plain, _) | (CipherKind::Signed, None) => None,
            (CipherKind::Signed, Some(keys)) => Some(keys.signer()?),
            (CipherKind::Encrypted(id), Some(keys)) => {
                Some(keys.signer_with(id, ProtectionMode::Encrypted)?)
            }
            (CipherKind::Encrypted(_), None) => {
                let error = Error::new(ErrorKind::WrongKey, "the table is encrypted");
                return Err(error.with_hint("give its key in the options' `protection`"));
            }
        };
        let signer = signer.map(Arc::new);
        Ok(Self { kind, signer })
    }

    pub fn conceal(&self, plain: Vec<u8>) -> Result<Vec<u8>> {
        match self.encrypter() {
            Some(signer) => signer.conceal(Arc::new(plain)).map(Arc::unwrap_or_clone),
            None => Ok(plain),
        }
    }

    pub fn reveal(&self, stored: Vec<u8>) -> Result<Vec<u8>> {
        match self.encrypter() {
            Some(signer) => signer.decrypt(&stored),
            None => Ok(stored),
        }
    }

    pub fn digest(&self, stored: &[u8]) -> Option<[u8; 16]> {
        Some(self.signer.as_ref()?.digest(stored))
    }

    fn encrypter(&self) -> Option<&Signer> {
        let is_encrypted = matches!(self.kind, CipherKind::Encrypted(_));
        self.signer.as_deref().filter(|_| is_encrypted)
    }
}
