//! What is kept of a sign-in.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::challenge::Scopes;
use crate::discovery::Provider;
use crate::registration::Registration;

const EARLIER_KEPT: usize = 8;

/// The tokens, with everything that they and the client are bound to.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub service: String,
    pub resource: String,
    pub provider: Provider,
    pub registration: Registration,
    pub asked: Scopes,
    /// `None` before a sign-in is finished and after it has lapsed.
    pub tokens: Option<Tokens>,
    /// Sign-ins that this one replaced, newest first. Revoking them now could end this one too, so
    /// that waits for signing out.
    pub earlier: Vec<Record>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    pub access: Arc<str>,
    pub refresh: Option<Arc<str>>,
    pub scopes: Scopes,
    /// By the wall clock, which goes on while the machine sleeps.
    pub renew_at: Option<SystemTime>,
    pub expires_at: Option<SystemTime>,
}

impl Tokens {
    pub fn lasting(self, lifetime: Duration, from: SystemTime) -> Self {
        let margin = (lifetime / 10).min(Duration::from_secs(60));
        Self { renew_at: from.checked_add(lifetime - margin), expires_at: from.checked_add(lifetime), ..self }
    }

    /// One that cannot be renewed is used until the service refuses it.
    pub fn is_due(&self) -> bool {
        self.refresh.is_some() && has_passed(self.renew_at)
    }

    pub fn has_expired(&self) -> bool {
        has_passed(self.expires_at)
    }
}

pub fn has_passed(time: Option<SystemTime>) -> bool {
    time.is_some_and(|time| time <= SystemTime::now())
}

impl Record {
    pub fn secrets(&self) -> impl Iterator<Item = &Arc<str>> {
        let tokens = self.tokens.iter().flat_map(|tokens| tokens.refresh.iter().chain([&tokens.access]));
        tokens.chain(&self.registration.secret)
    }

    pub fn replacing(self, last: Option<&Self>) -> Self {
        let earlier = last.into_iter().flat_map(Self::with_earlier).filter(|record| record.tokens.is_some());
        let earlier = earlier.take(EARLIER_KEPT).map(|record| Self { earlier: Vec::new(), ..record.clone() });
        Self { earlier: earlier.collect(), ..self }
    }

    pub fn with_earlier(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.earlier)
    }

    pub fn with_tokens(&self, tokens: Option<Tokens>) -> Self {
        Self { tokens, ..self.clone() }
    }
}
