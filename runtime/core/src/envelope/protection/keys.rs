//! Which keys a game has, and which files it accepts.

use super::{Header, ProtectionMode, Signer, Trust, Unlocked};
use crate::{Error, ErrorKind, Result};
use std::fmt;
use std::sync::Arc;

/// A secret of 32 random bytes.
#[derive(Clone)]
pub struct Key(pub(super) [u8; 32]);

impl Key {
    /// Wraps the bytes. They should be random, not a password.
    pub const fn new(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

/// Where keys come from. A [`Key`], and an array or `Vec` of them, are providers.
pub trait KeyProvider: Send + Sync + 'static {
    /// Every key that a save may be under. New saves use the first.
    ///
    /// It is asked at each save and load. To rotate, put a new key first and keep the old ones.
    ///
    /// # Errors
    ///
    /// Any error fails that save or load.
    fn keys(&self) -> Result<Vec<Key>>;
}

impl KeyProvider for Key {
    fn keys(&self) -> Result<Vec<Key>> {
        Ok(vec![self.clone()])
    }
}

impl<const N: usize> KeyProvider for [Key; N] {
    fn keys(&self) -> Result<Vec<Key>> {
        Ok(self.to_vec())
    }
}

impl KeyProvider for Vec<Key> {
    fn keys(&self) -> Result<Vec<Key>> {
        Ok(self.clone())
    }
}

/// Protects saves from editing. Needs the feature `protection`.
///
/// A key inside a game stops only casual editing: whoever has the game can dig the key out.
///
/// ```
/// use savegame::backend::MemoryBackend;
/// use savegame::protection::{Key, Protection};
/// use savegame::{SaveOptions, Store};
///
/// const KEY: Key = Key::new(*b"use 32 random bytes, not a text.");
/// let options = SaveOptions::new().protection(Protection::signed(KEY));
/// let store = Store::new(MemoryBackend::new()).with_options(options);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Protection {
    mode: ProtectionMode,
    provider: Arc<dyn KeyProvider>,
    accept_unsigned: bool,
    accept_tampered: bool,
}

impl Protection {
    /// Signs saves with HMAC-SHA-256. Tools can still read them.
    pub fn signed(keys: impl KeyProvider) -> Self {
        Self {
            mode: ProtectionMode::Signed,
            provider: Arc::new(keys),
            accept_unsigned: false,
            accept_tampered: false,
        }
    }

    /// Signs saves, and encrypts all but their headers with AES-256-GCM.
    pub fn encrypted(keys: impl KeyProvider) -> Self {
        Self {
            mode: ProtectionMode::Encrypted,
            ..Self::signed(keys)
        }
    }

    /// Loads a save without a signature, with [`Unsigned`](crate::ReportEntry::Unsigned) in the
    /// report instead of an error. It is for a game whose earlier releases did not sign.
    pub fn accept_unsigned(mut self) -> Self {
        self.accept_unsigned = true;
        self
    }

    /// Loads an edited save, with [`Tampered`](crate::ReportEntry::Tampered) in the report
    /// instead of an error. It is for a game that only turns achievements off.
    pub fn accept_tampered(mut self) -> Self {
        self.accept_tampered = true;
        self
    }

    pub(crate) fn signer(&self) -> Result<Signer> {
        let keys = self.provider.keys()?;
        let no_key =
            || Error::new(ErrorKind::WrongKey, "the provider has no key").with_hint("give it one");
        Ok(Signer::new(keys.first().ok_or_else(no_key)?, self.mode))
    }

    pub(super) fn signer_with(&self, key_id: [u8; 8], mode: ProtectionMode) -> Result<Signer> {
        let keys = self.provider.keys()?;
        let mut signers = keys.iter().map(|key| Signer::new(key, mode));
        signers.find(|it| it.key_id() == key_id).ok_or_else(|| {
            let message = "the save is under a key that the provider lacks";
            Error::new(ErrorKind::WrongKey, message).with_hint("add that key to it")
        })
    }

    pub(super) fn unlock(&self, header: &Header, file: &[u8]) -> Result<Unlocked> {
        let Some(signature) = &header.signature else {
            if self.accept_unsigned {
                return Ok(Unlocked::readable(Trust::Unprotected));
            }
            let message = "the save has no signature: it was stripped, or is from before the \
                game signed saves";
            let hint = "to load it, use `Protection::accept_unsigned`";
            return Err(Error::new(ErrorKind::Unsigned, message).with_hint(hint));
        };
        let signer = self.signer_with(signature.key_id, signature.mode)?;
        let trust = match signer.verify(signature, file, header.file_size()) {
            true => Trust::AsExpected,
            false if self.accept_tampered => Trust::Edited,
            false => return Err(tampered()),
        };
        let decrypter = (signature.mode == ProtectionMode::Encrypted).then_some(signer);
        Ok(Unlocked { trust, decrypter })
    }
}

pub(super) fn tampered() -> Error {
    Error::new(
        ErrorKind::Tampered,
        "the save was edited after it was signed",
    )
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

impl fmt::Debug for Protection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Protection")
            .field("mode", &self.mode)
            .finish_non_exhaustive()
    }
}
