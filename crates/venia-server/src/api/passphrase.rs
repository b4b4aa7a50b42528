//! The owner's passphrase: choosing it through a one-time link, checking it, and slowing down guesses.

use std::collections::VecDeque;
use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::Instant;
use venia_store::{Digest, Store, digest, random_secret};

use super::{ApiError, Code, Result};

const SHORTEST: usize = 8;
const FREE_GUESSES: u32 = 5;
const LONGEST_DELAY: Duration = Duration::from_secs(60);

const LINK_LIFETIME: Duration = Duration::from_secs(60 * 60);
const LINKS_KEPT: usize = 8;

pub(super) struct Passphrase {
    store: Store,
    /// Held while checking, so that guesses cannot run side by side.
    guesses: Mutex<Guesses>,
    links: Mutex<VecDeque<(Digest, Instant)>>,
}

#[derive(Default)]
struct Guesses {
    wrong_in_a_row: u32,
    next_allowed: Option<Instant>,
}

impl Passphrase {
    pub(super) fn new(store: Store) -> Self {
        Self { store, guesses: Mutex::default(), links: Mutex::default() }
    }

    pub(super) async fn is_chosen(&self) -> Result<bool> {
        Ok(self.stored_hash().await?.is_some())
    }

    async fn stored_hash(&self) -> Result<Option<String>> {
        Ok(self.store.passphrase_hash(self.store.host().owner).await?)
    }

    pub(super) async fn check(&self, guess: String) -> Result<()> {
        let mut guesses = self.guesses.lock().await;
        if let Some(wait) = guesses.next_allowed.and_then(|next| next.checked_duration_since(Instant::now()))
        {
            let seconds = wait.as_secs() + 1;
            return Err(ApiError::new(
                Code::TooManyAttempts,
                format!("too many wrong passphrases: wait {seconds} s"),
            ));
        }
        let none_yet =
            || ApiError::new(Code::WrongPassphrase, "no passphrase has been chosen yet: run `venia`");
        let hash = self.stored_hash().await?.ok_or_else(none_yet)?;
        let matches = move || {
            PasswordHash::new(&hash)
                .is_ok_and(|hash| Argon2::default().verify_password(guess.as_bytes(), &hash).is_ok())
        };
        if spawn_blocking(matches).await.unwrap_or(false) {
            *guesses = Guesses::default();
            return Ok(());
        }
        guesses.wrong_in_a_row += 1;
        let delay = guesses
            .wrong_in_a_row
            .checked_sub(FREE_GUESSES)
            .map(|over| Duration::from_secs(2 << over.min(8)));
        guesses.next_allowed = delay.map(|delay| Instant::now() + delay.min(LONGEST_DELAY));
        Err(ApiError::new(Code::WrongPassphrase, "that is not the passphrase"))
    }

    /// Ends every sign-in but `keep`.
    pub(super) async fn set(&self, passphrase: String, keep: &Digest) -> Result<()> {
        if passphrase.chars().count() < SHORTEST {
            return Err(ApiError::new(
                Code::WeakPassphrase,
                format!("a passphrase has at least {SHORTEST} characters"),
            ));
        }
        let hashed = spawn_blocking(move || Argon2::default().hash_password(passphrase.as_bytes())).await;
        let hash = hashed.ok().and_then(|hash| hash.ok());
        let hash = hash.ok_or_else(|| ApiError::new(Code::Internal, "the passphrase could not be hashed"))?;
        Ok(self.store.set_passphrase_hash(self.store.host().owner, &hash.to_string(), keep).await?)
    }

    /// The code of a new one-time link.
    pub(super) async fn new_link(&self) -> String {
        let code = random_secret();
        let mut links = self.links.lock().await;
        links.push_front((digest(&code), Instant::now()));
        links.truncate(LINKS_KEPT);
        code
    }

    /// Sets the first passphrase. Once there is one, no link works.
    pub(super) async fn choose(&self, code: &str, passphrase: String) -> Result<()> {
        let links = self.links.lock().await;
        let is_valid =
            links.iter().any(|(link, made)| *link == digest(code) && made.elapsed() < LINK_LIFETIME);
        if !is_valid || self.is_chosen().await? {
            return Err(ApiError::new(
                Code::BadLink,
                "this link has been used or has expired: run `venia` again",
            ));
        }
        self.set(passphrase, &Digest::default()).await
    }
}
