//! The trip through the browser: the address to open, and the address that comes back.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};
use url::form_urlencoded;

use crate::challenge::{Challenge, Scopes, join_scopes};
use crate::discovery::{Discovery, canonical, discover};
use crate::record::{Record, has_passed};
use crate::registration::{Registration, Terms};
use crate::tokens::Failure;
use crate::web::{Web, quote};
use crate::{Account, Error};

const ATTEMPT_TIME: Duration = Duration::from_secs(15 * 60);
const MOST_ATTEMPTS: usize = 8;
const OFFLINE_ACCESS: &str = "offline_access";

/// A sign-in that waits for the browser.
pub struct Attempt {
    state: String,
    verifier: String,
    callback: String,
    expires_at: SystemTime,
    record: Record,
}

impl Account {
    /// The address to open in a browser, which will come back to `callback`.
    pub async fn begin(&self, callback: &str) -> Result<String, Error> {
        self.ready().await?;
        let service = self.service()?;
        let web = Web::around(service).await;
        let seen = self.state().challenge.clone();
        let challenge = match seen {
            Some(challenge) => challenge,
            None => web.challenge(service).await?,
        };
        let last = self.record();
        let found =
            discover(&web, service, &challenge, last.as_ref().map(|last| &*last.provider.issuer)).await?;
        let asked = self.scopes_to_ask(&found, challenge);
        let registration =
            self.register(&web, &found, Terms { callback: callback.into(), scopes: asked.clone() });
        let registration = registration.await?;
        let Discovery { resource, provider, .. } = found;
        let record = Record {
            service: canonical(service),
            resource,
            provider,
            registration,
            asked,
            tokens: None,
            earlier: Vec::new(),
        };
        let attempt = Attempt::new(record, callback);
        let address = attempt.address();
        let attempts = &mut self.state().attempts;
        if attempts.len() == MOST_ATTEMPTS {
            attempts.remove(0);
        }
        attempts.push(attempt);
        Ok(address)
    }

    /// Whether a browser that comes back with this `state` belongs to this account.
    pub fn expects(&self, state: &str) -> bool {
        self.state().attempts.iter().any(|attempt| attempt.answers_to(state))
    }

    /// `returned` is the whole address that the browser came back to.
    pub async fn finish(&self, returned: &str) -> Result<(), Error> {
        let returned = Returned::parse(returned)?;
        self.in_turn(|account| async move {
            let attempt = account.take_attempt(&returned)?;
            attempt.check_issuer(returned.get("iss"))?;
            if returned.get("error") == Some("invalid_scope") {
                account.state().wanted.clear();
            }
            account.redeem(&attempt, returned.code()?).await
        })
        .await
    }

    fn take_attempt(&self, returned: &Returned) -> Result<Attempt, Error> {
        let state = returned.get("state").ok_or_else(incomplete)?;
        let attempts = &mut self.state().attempts;
        let place = attempts.iter().position(|attempt| attempt.answers_to(state));
        Ok(attempts.remove(place.ok_or(Error::UnknownAttempt)?))
    }

    async fn redeem(&self, attempt: &Attempt, code: &str) -> Result<(), Error> {
        let Attempt { record, verifier, callback, .. } = attempt;
        let redeemed = record.redeem(&Web::around(self.service()?).await, code, verifier, callback).await;
        let is_forgotten = |last: &Record| last.tokens.is_none() && last.registration == record.registration;
        if matches!(redeemed, Err(Failure::Client(_)))
            && self.record().is_some_and(|last| is_forgotten(&last))
        {
            self.keep(None).await?;
        }
        let kept =
            self.keep(Some(record.with_tokens(Some(redeemed?)).replacing(self.record().as_deref()))).await;
        let mut state = self.state();
        state.attempts.clear();
        state.wanted.retain(|scope| !record.asked.contains(scope));
        state.renewals = Default::default();
        kept
    }

    fn scopes_to_ask(&self, found: &Discovery, challenge: Challenge) -> Scopes {
        let state = self.state();
        let last = state.record.as_ref().filter(|last| last.provider.issuer == found.provider.issuer);
        let mut scopes = challenge.scopes;
        scopes.extend(last.iter().flat_map(|last| last.asked.iter().chain(&state.wanted)).cloned());
        if scopes.is_empty() {
            scopes.clone_from(&found.scopes);
        }
        match found.provider.scopes_supported.as_ref().map(|offered| offered.contains(OFFLINE_ACCESS)) {
            // On its own it would displace the provider's default scopes.
            Some(true) if !scopes.is_empty() => drop(scopes.insert(OFFLINE_ACCESS.into())),
            Some(false) => drop(scopes.remove(OFFLINE_ACCESS)),
            _ => {}
        }
        scopes
    }

    async fn register(&self, web: &Web, found: &Discovery, terms: Terms) -> Result<Registration, Error> {
        let issuer = &found.provider.issuer;
        if let Some(client) = self.client()
            && let Some(given) = Registration::given(client, &found.provider)
        {
            let belongs_elsewhere =
                |last: &Record| last.registration.id == given.id && last.provider.issuer != *issuer;
            if !client.is_document() && self.record().is_some_and(|last| belongs_elsewhere(&last)) {
                return Err(Error::Invalid(
                    "the service has changed its sign-in provider, and the client ID belongs to the old one: \
                     enter a new ID, or sign out to use this one there"
                        .into(),
                ));
            }
            return Ok(given);
        }
        match self.reusable_registration(issuer).filter(|known| known.suits(&terms)) {
            Some(known) => Ok(known),
            None => Registration::request(web, found, terms).await,
        }
    }

    /// A provider that has forgotten a client never sends the browser back. So a kept registration gets one
    /// attempt, and the person's next try is made with a new one.
    fn reusable_registration(&self, issuer: &str) -> Option<Registration> {
        let state = self.state();
        let kept = state.record.as_deref();
        let record = match state.attempts.last().map(|attempt| &attempt.record) {
            Some(tried) if kept.is_some_and(|kept| kept.registration == tried.registration) => None,
            tried => tried.or(kept),
        };
        record.filter(|record| record.provider.issuer == issuer).map(|record| record.registration.clone())
    }
}

impl Attempt {
    fn new(record: Record, callback: &str) -> Self {
        let [state, verifier] = [(); 2].map(|()| {
            let mut bytes = [0; 32];
            getrandom::fill(&mut bytes).expect("the system has a source of randomness");
            BASE64_URL_SAFE_NO_PAD.encode(bytes)
        });
        Self {
            state,
            verifier,
            callback: callback.into(),
            expires_at: SystemTime::now() + ATTEMPT_TIME,
            record,
        }
    }

    /// Digests are compared, so that timing tells nothing of the state.
    fn answers_to(&self, state: &str) -> bool {
        Sha256::digest(state) == Sha256::digest(&self.state) && !has_passed(Some(self.expires_at))
    }

    fn address(&self) -> String {
        let Record { provider, registration, resource, asked, .. } = &self.record;
        let mut address = provider.authorization_endpoint.clone();
        address.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &registration.id),
            ("redirect_uri", &self.callback),
            ("state", &self.state),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&self.verifier))),
            ("code_challenge_method", "S256"),
            ("resource", resource),
        ]);
        if !asked.is_empty() {
            address.query_pairs_mut().append_pair("scope", &join_scopes(asked));
        }
        // OpenID providers ignore the scope without this.
        if asked.contains(OFFLINE_ACCESS) {
            address.query_pairs_mut().append_pair("prompt", "consent");
        }
        address.into()
    }

    /// RFC 9207. Until this passes, not even an error in the answer is believed.
    fn check_issuer(&self, named: Option<&str>) -> Result<(), Error> {
        let provider = &self.record.provider;
        let promised = provider.authorization_response_iss_parameter_supported == Some(true);
        if named.map_or(!promised, |named| named == provider.issuer) {
            return Ok(());
        }
        Err(Error::Invalid("the answer does not come from the provider that the sign-in was sent to".into()))
    }
}

struct Returned(HashMap<String, String>);

impl Returned {
    /// Only the query counts, because browsers hide the scheme from people who copy an address.
    fn parse(address: &str) -> Result<Self, Error> {
        let (_, query) = address.trim().split_once('?').ok_or_else(incomplete)?;
        let query = query.split_once('#').map_or(query, |(query, _)| query);
        let mut fields = HashMap::new();
        for (name, value) in form_urlencoded::parse(query.as_bytes()).into_owned() {
            if fields.insert(name, value).is_some() {
                return Err(Error::Invalid("that address repeats a field: paste it only once".into()));
            }
        }
        let is_answer = fields.contains_key("code") || fields.contains_key("error");
        is_answer.then_some(Self(fields)).ok_or_else(incomplete)
    }

    fn get(&self, field: &str) -> Option<&str> {
        self.0.get(field).map(String::as_str)
    }

    fn code(&self) -> Result<&str, Error> {
        let Some(error) = self.get("error") else { return self.get("code").ok_or_else(incomplete) };
        let complaint = quote(error, self.get("error_description"), self.get("code").as_slice());
        Err(Error::Denied(format!("the sign-in was refused: {complaint}")))
    }
}

fn incomplete() -> Error {
    Error::Invalid("that is not the whole address at which the sign-in ended".into())
}
