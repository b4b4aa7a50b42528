//! Staying signed in: the token for each request, and what to do when the service refuses it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::challenge::{Challenge, join_scopes};
use crate::discovery::{discover, find_resource, no_sign_in};
use crate::record::{Record, Tokens};
use crate::tokens::Failure;
use crate::web::{Web, quote};
use crate::{Account, Error};

/// A service that refuses this many new tokens in a row will refuse the next.
const MOST_REFUSED_IN_A_ROW: u32 = 3;
const NEW_FOR: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Renewals {
    /// How many have ended. Whoever waited through one shares its outcome.
    count: u64,
    failure: Option<Error>,
    succeeded_at: Option<Instant>,
    refused_in_a_row: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Due,
    Refused,
}

impl Account {
    /// The token to send, renewed if it is about to expire. `None` when not signed in.
    pub async fn access_token(&self) -> Result<Option<Arc<str>>, Error> {
        self.ready().await?;
        let due = match self.state().tokens() {
            Some(tokens) if tokens.is_due() => tokens.access.clone(),
            tokens => return Ok(tokens.map(|tokens| tokens.access.clone())),
        };
        let renewed = self.renew(due, Reason::Due).await;
        let state = self.state();
        match (renewed, state.tokens()) {
            (Ok(()) | Err(Error::SignInNeeded), tokens) => Ok(tokens.map(|tokens| tokens.access.clone())),
            (Err(Error::Unavailable(_)), Some(old)) if !old.has_expired() => Ok(Some(old.access.clone())),
            (Err(error), _) => Err(error),
        }
    }

    /// Call this when a request with the token `sent` got a 401 or 403. `Ok` means: send it again.
    pub async fn after_denial(
        &self,
        sent: Option<&str>,
        status: u16,
        www_authenticate: &[String],
    ) -> Result<(), Error> {
        self.ready().await?;
        let challenge = Challenge::parse(www_authenticate);
        self.remember(&challenge, status);
        let record = self.record();
        let Some((record, tokens)) =
            record.as_ref().and_then(|record| Some((record, record.tokens.as_ref()?)))
        else {
            return Err(self.way_in(&challenge).await?);
        };
        if sent != Some(&tokens.access) {
            Ok(())
        } else if challenge.lacks_scope && !challenge.scopes.is_subset(&record.asked) {
            self.state().wanted.extend(challenge.scopes);
            Err(Error::MoreAccessNeeded)
        } else if challenge.lacks_scope && !challenge.scopes.is_empty() {
            let scopes = quote(&join_scopes(&challenge.scopes), None, &[&tokens.access]);
            Err(Error::Denied(format!("the service still refuses, though the sign-in asked for {scopes}")))
        } else if challenge.lacks_scope || status == 403 {
            Err(Error::Denied("the service does not allow this account to do that".into()))
        } else {
            self.renew(tokens.access.clone(), Reason::Refused).await
        }
    }

    /// A 403 speaks of one request, so it does not replace what a 401 said of the whole service.
    fn remember(&self, challenge: &Challenge, status: u16) {
        let mut state = self.state();
        if status == 401 || state.tokens().is_none() {
            state.challenge = Some(challenge.clone());
        } else if challenge.metadata.is_some() {
            state.challenge.get_or_insert_default().metadata.clone_from(&challenge.metadata);
        }
    }

    /// What someone who is not signed in has to do.
    async fn way_in(&self, challenge: &Challenge) -> Result<Error, Error> {
        if self.record().is_some() {
            return Ok(Error::SignInNeeded);
        }
        let service = self.service()?;
        let found = discover(&Web::around(service).await, service, challenge, None).await?;
        let has_client = self.client().is_some_and(|client| !client.is_document());
        Ok(if found.guessed && !has_client { no_sign_in() } else { Error::SignInNeeded })
    }

    async fn renew(&self, stale: Arc<str>, reason: Reason) -> Result<(), Error> {
        let seen = self.state().renewals.count;
        self.in_turn(|account| async move {
            account.sync().await?;
            let record = account.record().ok_or(Error::SignInNeeded)?;
            let tokens = record.tokens.as_ref().ok_or(Error::SignInNeeded)?;
            if tokens.access != stale {
                return Ok(());
            }
            if let Some(outcome) = account.state().renewals.outcome_since(seen) {
                return outcome;
            }
            let outcome = account.replace(&record, tokens, reason).await;
            account.state().renewals.note(&outcome);
            outcome
        })
        .await
    }

    async fn replace(&self, record: &Record, old: &Tokens, reason: Reason) -> Result<(), Error> {
        let Some(refresh) = &old.refresh else { return self.lapse(Some(record)).await };
        if reason == Reason::Refused && self.state().renewals.is_futile() {
            return Err(Error::Denied("the service refuses even a new token: try signing in again".into()));
        }
        let web = Web::around(self.service()?).await;
        if reason == Reason::Refused && self.has_left(&web, &record.provider.issuer).await {
            return self.lapse(Some(record)).await;
        }
        match record.refresh(&web, refresh).await {
            Ok(new) => self.keep(Some(record.with_tokens(Some(new)))).await,
            Err(Failure::Client(_)) if record.registration.terms.is_some() => self.lapse(None).await,
            Err(Failure::Grant(_)) => self.lapse(Some(record)).await,
            Err(failure) => {
                // What is left of the old token is not spent waiting for a provider that is down.
                let old = Tokens { renew_at: old.expires_at, ..old.clone() };
                self.state().record = Some(Arc::new(record.with_tokens(Some(old))));
                Err(failure.into())
            }
        }
    }

    /// Whether the service now names other providers than `issuer`.
    async fn has_left(&self, web: &Web, issuer: &str) -> bool {
        let Ok(service) = self.service() else { return false };
        let challenge = self.state().challenge.clone().unwrap_or_default();
        matches!(find_resource(web, service, &challenge).await, Ok(Some(resource)) if !resource.names(issuer))
    }

    /// Drops the tokens. The rest of the record serves the next sign-in.
    async fn lapse(&self, record: Option<&Record>) -> Result<(), Error> {
        self.keep(record.map(|record| record.with_tokens(None))).await?;
        Err(Error::SignInNeeded)
    }
}

impl Renewals {
    fn outcome_since(&self, seen: u64) -> Option<Result<(), Error>> {
        (self.count != seen).then(|| self.failure.clone().map_or(Ok(()), Err))
    }

    fn note(&mut self, outcome: &Result<(), Error>) {
        self.count += 1;
        self.failure = outcome.clone().err();
        if outcome.is_ok() {
            self.succeeded_at = Some(Instant::now());
        }
    }

    /// Counts a refusal, unless the last renewal failed and so brought no new token.
    fn is_futile(&mut self) -> bool {
        if self.succeeded_at.is_none_or(|time| time.elapsed() > NEW_FOR) {
            self.refused_in_a_row = 0;
        } else if self.failure.is_none() {
            self.refused_in_a_row += 1;
        }
        self.refused_in_a_row >= MOST_REFUSED_IN_A_ROW
    }
}
