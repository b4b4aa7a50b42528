//! An account's state, and the one way in which it changes: in turn, and saved before it is used.

use std::sync::Arc;

use parking_lot::Mutex;
use url::Url;

use crate::challenge::{Challenge, Scopes};
use crate::discovery::canonical;
use crate::record::{Record, Tokens};
use crate::registration::Registration;
use crate::renewal::Renewals;
use crate::sign_in::Attempt;
use crate::web::Web;
use crate::{Client, Error, Keeper, Revocation, Status};

/// The sign-in of one connector. Clones share it. Make only one for each [`Keeper`].
#[derive(Clone)]
pub struct Account(Arc<Shared>);

struct Shared {
    service: Option<Url>,
    client: Option<Client>,
    keeper: Arc<dyn Keeper>,
    state: Mutex<State>,
    /// Held by whoever loads or changes the record.
    turn: tokio::sync::Mutex<()>,
}

#[derive(Default)]
pub(crate) struct State {
    kept: Kept,
    pub record: Option<Arc<Record>>,
    /// The access token before this one, which a slow answer may still echo.
    retired: Option<Arc<str>>,
    pub challenge: Option<Challenge>,
    /// Scopes that the service has demanded since the sign-in.
    pub wanted: Scopes,
    pub attempts: Vec<Attempt>,
    pub renewals: Renewals,
}

/// How the record in memory stands to the keeper's.
#[derive(Clone, Copy, Default, PartialEq)]
enum Kept {
    #[default]
    Unread,
    Same,
    Unsaved,
}

impl State {
    pub fn tokens(&self) -> Option<&Tokens> {
        self.record.as_ref()?.tokens.as_ref()
    }
}

impl Account {
    /// Touches neither the network nor the keeper.
    pub fn new(service_url: &str, client: Option<Client>, keeper: Arc<dyn Keeper>) -> Self {
        let service = web_address(service_url);
        Self(Arc::new(Shared { service, client, keeper, state: Mutex::default(), turn: Default::default() }))
    }

    /// Forgets the sign-in, whatever the provider says to revoking it.
    pub async fn sign_out(&self) -> Result<Revocation, Error> {
        self.in_turn(|account| async move {
            let read = account.sync().await;
            let record = std::mem::take(&mut *account.state()).record;
            let erased = account.keep(None).await;
            let revocation = match (record, read) {
                (Some(record), _) => record.revoke(&Web::around(account.service()?).await).await,
                (None, Ok(())) => Revocation::Revoked,
                (None, Err(error)) => Revocation::Failed(error.to_string()),
            };
            erased.map(|()| revocation)
        })
        .await
    }

    pub async fn status(&self) -> Status {
        let _reported_when_a_token_is_needed = self.ready().await;
        let state = self.state();
        let Some((record, tokens)) = state.record.as_ref().zip(state.tokens()) else {
            return Status::default();
        };
        Status {
            signed_in: true,
            wants_more: !state.wanted.is_subset(&record.asked),
            issuer: Some(record.provider.issuer.clone()),
            scopes: tokens.scopes.iter().cloned().collect(),
        }
    }

    /// What to mask. It includes every token that [`Self::access_token`] has lately given out.
    pub fn secrets(&self) -> Vec<Arc<str>> {
        let state = self.state();
        let kept = state.record.iter().flat_map(|record| record.secrets());
        let mut secrets = Vec::from_iter(kept.chain(&state.retired).cloned());
        let given = self.client().and_then(|client| client.secret.as_deref());
        secrets.extend(given.filter(|given| !secrets.iter().any(|kept| **kept == **given)).map(Arc::from));
        secrets
    }

    pub(crate) fn service(&self) -> Result<&Url, Error> {
        self.0.service.as_ref().ok_or_else(|| Error::Invalid("the service has no web address".into()))
    }

    pub(crate) fn client(&self) -> Option<&Client> {
        self.0.client.as_ref()
    }

    pub(crate) fn state(&self) -> parking_lot::MutexGuard<'_, State> {
        self.0.state.lock()
    }

    pub(crate) fn record(&self) -> Option<Arc<Record>> {
        self.state().record.clone()
    }

    /// Runs to the end even if the caller stops waiting: a token that the provider has rotated exists
    /// nowhere else.
    pub(crate) async fn in_turn<T: Send + 'static, Work>(
        &self,
        work: impl FnOnce(Self) -> Work,
    ) -> Result<T, Error>
    where
        Work: Future<Output = Result<T, Error>> + Send + 'static,
    {
        let (shared, work) = (self.0.clone(), Box::pin(work(self.clone())));
        let task = tokio::spawn(async move {
            let _turn = shared.turn.lock().await;
            work.await
        });
        task.await.unwrap_or_else(|_| Err(Error::Unavailable("the sign-in was interrupted".into())))
    }

    pub(crate) async fn ready(&self) -> Result<(), Error> {
        if self.state().kept == Kept::Same {
            return Ok(());
        }
        self.in_turn(|account| async move { account.sync().await }).await
    }

    /// Brings memory and keeper into step. Needs the turn.
    pub(crate) async fn sync(&self) -> Result<(), Error> {
        let kept = self.state().kept;
        match kept {
            Kept::Same => Ok(()),
            Kept::Unsaved => self.keep(self.record().as_deref().cloned()).await,
            Kept::Unread => {
                let value = self.0.keeper.load().await.map_err(Error::Storage)?;
                let record = value.and_then(|value| self.adopt(serde_json::from_value(value).ok()?));
                let mut state = self.state();
                (state.record, state.kept) = (record.map(Arc::new), Kept::Same);
                Ok(())
            }
        }
    }

    /// The connector may have been edited since. Its tokens never follow it to another address.
    fn adopt(&self, mut record: Record) -> Option<Record> {
        let same_client = self.client().filter(|client| client.id == record.registration.id);
        if let Some(given) = same_client.and_then(|client| Registration::given(client, &record.provider)) {
            record.registration = given;
        }
        (record.service == canonical(self.service().ok()?)).then_some(record)
    }

    /// What cannot be saved is held back, unused, until it can. Needs the turn.
    pub(crate) async fn keep(&self, record: Option<Record>) -> Result<(), Error> {
        let value = record.as_ref().map(|record| serde_json::json!(record));
        let saved = self.0.keeper.save(value.as_ref()).await;
        let mut state = self.state();
        state.retired = state.tokens().map(|tokens| tokens.access.clone()).or(state.retired.take());
        state.record = record.map(Arc::new);
        state.kept = if saved.is_ok() { Kept::Same } else { Kept::Unsaved };
        saved.map_err(Error::Storage)
    }
}

/// A WebSocket signs in at its HTTP twin.
fn web_address(service: &str) -> Option<Url> {
    let mut url = Url::parse(service).ok()?;
    let scheme = match url.scheme() {
        "http" | "ws" => "http",
        "https" | "wss" => "https",
        _ => return None,
    };
    url.set_scheme(scheme).and(url.set_username("")).and(url.set_password(None)).ok()?;
    url.set_fragment(None);
    Some(url)
}
