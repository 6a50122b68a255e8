//! Signed and encrypted files.
//!
//! Every build can read a signature's field, so that it can list such a file and refuse to
//! replace it. Only the feature `protection` brings the cryptography.

#[cfg(not(feature = "protection"))]
mod absent;
mod cipher;
#[cfg(feature = "protection")]
mod crypto;
#[cfg(feature = "protection")]
mod keys;

#[cfg(not(feature = "protection"))]
pub(crate) use absent::{Protection, Signer};
pub use cipher::{Cipher, CipherKind};
#[cfg(feature = "protection")]
pub(super) use crypto::Signer;
#[cfg(feature = "protection")]
pub use keys::{Key, KeyProvider, Protection};

use super::frame::too_new;
use super::{Access, Header};
use crate::wire::{Reader, Writer};
use crate::{Error, ErrorKind, Result};
use std::borrow::Cow;

/// How a file is protected from editing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProtectionMode {
    /// Anyone can read it, and an edit shows.
    Signed,
    /// Signed, and only the header can be read without the key.
    Encrypted,
}

/// The last field of a protected file's header.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub(super) mode: ProtectionMode,
    /// Tells a wrong key from an edit.
    key_id: [u8; 8],
    /// The SHA-256 of all that follows the header.
    body_digest: [u8; 32],
    /// The HMAC of all of the header before it.
    tag: [u8; 32],
}

/// What is known about who wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "protection"), expect(dead_code))]
pub(crate) enum Trust {
    /// Its signature holds, or it has none and none was asked for.
    AsExpected,
    /// It is signed, and there are no keys to check that with.
    Unchecked,
    /// It lacks a signature, which the caller accepts.
    Unprotected,
    /// Its signature does not hold, which the caller accepts.
    Edited,
}

/// The result of the signature check, and the decryption key if one is needed.
pub(crate) struct Unlocked {
    pub(super) trust: Trust,
    /// Only for an encrypted file.
    decrypter: Option<Signer>,
}

impl Unlocked {
    fn readable(trust: Trust) -> Self {
        Self {
            trust,
            decrypter: None,
        }
    }

    pub(super) fn reveal<'a>(&self, stored: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        match &self.decrypter {
            Some(decrypter) => decrypter.decrypt(stored).map(Cow::Owned),
            None => Ok(Cow::Borrowed(stored)),
        }
    }
}

/// Checks the signature of a file. Of one whose body is not all there, it checks the header's.
pub(super) fn unlock(
    header: &Header,
    file: &[u8],
    protection: Option<&Protection>,
) -> Result<Unlocked> {
    match (protection, header.protection()) {
        (Some(protection), _) => protection.unlock(header, file),
        (None, None) => Ok(Unlocked::readable(Trust::AsExpected)),
        (None, Some(ProtectionMode::Signed)) => Ok(Unlocked::readable(Trust::Unchecked)),
        (None, Some(ProtectionMode::Encrypted)) => {
            let message = "the save is encrypted";
            let hint = "give its key in the options' `protection`";
            Err(Error::new(ErrorKind::WrongKey, message).with_hint(hint))
        }
    }
}

impl Header {
    /// Checks the header's own signature, given the bytes that it was read from.
    pub(crate) fn check_signature(&self, start: &[u8], access: &Access) -> Result<()> {
        let header = super::header_end(start).and_then(|end| start.get(..end));
        unlock(self, header.unwrap_or(start), access.protection.as_ref()).map(drop)
    }
}

impl Signature {
    pub(super) fn write(&self, writer: &mut Writer) {
        writer.byte(match self.mode {
            ProtectionMode::Signed => 1,
            ProtectionMode::Encrypted => 2,
        });
        writer.raw(&self.key_id);
        writer.raw(&self.body_digest);
        writer.raw(&self.tag);
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self {
            mode: match reader.byte()? {
                1 => ProtectionMode::Signed,
                2 => ProtectionMode::Encrypted,
                mode => return Err(too_new(&format!("protection mode {mode}"))),
            },
            key_id: reader.array()?,
            body_digest: reader.array()?,
            tag: reader.array()?,
        })
    }
}
