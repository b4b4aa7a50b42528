//! Secrets: sealed when they must be read again, digested when they need only be recognised.

use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest as _, Sha256};

use crate::Id;

const NONCE_SIZE: usize = 24;

pub type Digest = [u8; 32];

pub fn digest(bytes: impl AsRef<[u8]>) -> Digest {
    Sha256::digest(bytes).into()
}

/// 256 random bits, as 64 hex digits.
pub fn random_secret() -> String {
    hex::encode(random_bytes::<32>())
}

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// Encrypts under the master key. What is sealed opens only in the row that it was sealed for.
#[derive(Clone)]
pub struct Vault(XChaCha20Poly1305);

impl Vault {
    /// `None` unless `master_key` is 64 hex digits.
    pub fn new(master_key: &str) -> Option<Self> {
        XChaCha20Poly1305::new_from_slice(&hex::decode(master_key.trim()).ok()?).ok().map(Self)
    }

    pub fn seal(&self, row: Id, secret: &impl Serialize) -> Vec<u8> {
        let nonce = random_bytes::<NONCE_SIZE>();
        let plain = serde_json::to_vec(secret).expect("our own types serialise");
        let sealed = self.0.encrypt(&nonce.into(), Payload { msg: &plain, aad: &row.0.to_be_bytes() });
        [nonce.to_vec(), sealed.expect("a secret is far below the cipher's limit")].concat()
    }

    /// `None` if it was sealed under another key.
    pub fn open<T: DeserializeOwned>(&self, row: Id, sealed: &[u8]) -> Option<T> {
        let (nonce, msg) = sealed.split_first_chunk::<NONCE_SIZE>()?;
        let plain = self.0.decrypt(&XNonce::from(*nonce), Payload { msg, aad: &row.0.to_be_bytes() });
        serde_json::from_slice(&plain.ok()?).ok()
    }
}
