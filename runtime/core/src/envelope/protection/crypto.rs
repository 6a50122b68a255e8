//! The cryptography, all from RustCrypto: encrypt each part, then sign the whole.

use super::keys::tampered;
use super::{Key, ProtectionMode, Signature};
use crate::envelope::frame::{CHECKSUM, FIELDS_AT, header_end};
use crate::{Error, ErrorKind, Result};
use aes_gcm::aead::{Aead, Generate};
use aes_gcm::{Aes256Gcm, Nonce};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use std::sync::Arc;

const NONCE_SIZE: usize = 12;
const TAG_SIZE: usize = 32;

/// One key, ready for use.
pub(crate) struct Signer {
    key: Key,
    mode: ProtectionMode,
}

impl Signer {
    pub(super) fn new(key: &Key, mode: ProtectionMode) -> Self {
        let key = key.clone();
        Self { key, mode }
    }

    pub(super) fn mode(&self) -> ProtectionMode {
        self.mode
    }

    /// For a part of a pack. Half of a SHA-256 is beyond forging, and keeps an index small.
    pub(super) fn digest(&self, stored: &[u8]) -> [u8; 16] {
        let whole = Sha256::digest(stored);
        std::array::from_fn(|at| whole[at])
    }

    pub(super) fn key_id(&self) -> [u8; 8] {
        let derived = self.derive("savegame id");
        std::array::from_fn(|at| derived[at])
    }

    /// Encrypts a part under a fresh nonce, if the mode says so.
    pub(crate) fn conceal(&self, part: Arc<Vec<u8>>) -> Result<Arc<Vec<u8>>> {
        if self.mode == ProtectionMode::Signed {
            return Ok(part);
        }
        let nonce = Nonce::try_generate().map_err(|error| {
            let message = format!("the system has no random numbers to encrypt with: {error}");
            Error::new(ErrorKind::Io, message)
        })?;
        let too_large = |_| Error::new(ErrorKind::Limit, "a section is too large to encrypt");
        let encrypted = self.cipher().encrypt(&nonce, part.as_slice());
        let encrypted = encrypted.map_err(too_large)?;
        Ok(Arc::new([nonce.as_slice(), &encrypted].concat()))
    }

    pub(super) fn decrypt(&self, stored: &[u8]) -> Result<Vec<u8>> {
        let split = stored.split_first_chunk::<NONCE_SIZE>();
        let (nonce, encrypted) = split.ok_or_else(tampered)?;
        let plain = self.cipher().decrypt(&Nonce::from(*nonce), encrypted);
        plain.map_err(|_| tampered())
    }

    /// The header's field, whose tag [`sign`](Self::sign) fills in.
    pub(crate) fn signature(&self, body: &[u8]) -> Signature {
        Signature {
            mode: self.mode,
            key_id: self.key_id(),
            body_digest: Sha256::digest(body).into(),
            tag: [0; TAG_SIZE],
        }
    }

    pub(crate) fn encrypts(&self) -> bool {
        self.mode == ProtectionMode::Encrypted
    }

    pub(crate) fn sign(&self, header: &mut [u8]) {
        let tag = self.mac_of(header).finalize().into_bytes();
        let tag_at = header.len() - TAG_SIZE;
        header[tag_at..].copy_from_slice(&tag);
    }

    /// Checks the header, and the body too if `file` has all `file_size` bytes.
    pub(super) fn verify(&self, signature: &Signature, file: &[u8], file_size: u64) -> bool {
        let Some((header, body)) = header_end(file).and_then(|end| file.split_at_checked(end))
        else {
            return false;
        };
        let header_only = (file.len() as u64) < file_size;
        self.mac_of(header).verify_slice(&signature.tag).is_ok()
            && (header_only || Sha256::digest(body) == signature.body_digest)
    }

    /// Covers a signed header but for the tag itself and the checksum, which covers the tag.
    fn mac_of(&self, header: &[u8]) -> Hmac<Sha256> {
        hmac(&self.derive("savegame sign"))
            .chain_update(&header[..CHECKSUM.start])
            .chain_update(&header[FIELDS_AT..header.len() - TAG_SIZE])
    }

    fn cipher(&self) -> Aes256Gcm {
        Aes256Gcm::new(&self.derive("savegame encrypt").into())
    }

    /// No two algorithms get the same key.
    fn derive(&self, purpose: &str) -> [u8; 32] {
        let mac = hmac(&self.key.0).chain_update(purpose);
        mac.finalize().into_bytes().into()
    }
}

fn hmac(key: &[u8; 32]) -> Hmac<Sha256> {
    Hmac::new_from_slice(key).expect("HMAC takes a key of any length")
}
