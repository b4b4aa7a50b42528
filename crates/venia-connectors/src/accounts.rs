//! A service's sign-in, as its links use it and as its owner sees it.

use std::error::Error as StdError;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;
use venia_gate::Registry;
use venia_mcp::http::Authority;
use venia_oauth::{Account, Client, Error, Keeper, Revocation, Status};
use venia_store::{Id, Service};

use crate::{FaultKind, endpoint, variables};

pub struct SignIn {
    pub(crate) account: Account,
    pub(crate) service: Service,
    registry: Arc<Registry>,
    /// Some services list their tools to anyone, and ask for a sign-in only when one is called.
    is_needed: AtomicBool,
    is_under_way: AtomicBool,
    last_error: Mutex<Option<String>>,
}

struct Sealed {
    registry: Arc<Registry>,
    connector: Id,
}

#[async_trait]
impl Keeper for Sealed {
    async fn load(&self) -> Result<Option<Value>, String> {
        self.registry.credentials(self.connector).await.map_err(|error| error.to_string())
    }

    async fn save(&self, value: Option<&Value>) -> Result<(), String> {
        self.registry.save_credentials(self.connector, value).await.map_err(|error| error.to_string())
    }
}

impl SignIn {
    /// `None` for a service that was given its own `Authorization` header.
    pub(crate) fn new(registry: &Arc<Registry>, connector: Id, service: &Service) -> Option<Arc<Self>> {
        if service.headers.keys().any(|name| name.trim().eq_ignore_ascii_case("authorization")) {
            return None;
        }
        let Service { url, client_id, client_secret: secret, .. } =
            variables::in_service(service, None).ok()?;
        let keeper = Arc::new(Sealed { registry: registry.clone(), connector });
        let account =
            Account::new(&endpoint::as_http(&url), client_id.map(|id| Client { id, secret }), keeper);
        let (is_needed, is_under_way, last_error) = Default::default();
        Some(Arc::new(Self {
            account,
            service: service.clone(),
            registry: registry.clone(),
            is_needed,
            is_under_way,
            last_error,
        }))
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.is_needed.load(Ordering::SeqCst)
    }

    pub async fn status(&self) -> Status {
        self.account.status().await
    }

    pub fn is_under_way(&self) -> bool {
        self.is_under_way.load(Ordering::SeqCst)
    }

    /// Why the last attempt failed.
    pub fn last_error(&self) -> Option<String> {
        self.last_error.lock().clone()
    }

    /// The address of the service's own sign-in page.
    pub async fn begin(&self, callback: &str) -> Result<String, Error> {
        self.last_error.lock().take();
        self.account.begin(callback).await.inspect(|_| self.is_under_way.store(true, Ordering::SeqCst))
    }

    pub fn expects(&self, state: &str) -> bool {
        self.account.expects(state)
    }

    /// `returned` is the whole address that the browser came back to.
    pub async fn finish(&self, returned: &str) -> Result<(), Error> {
        let finished = self.account.finish(returned).await;
        // A mistyped address leaves the attempt open.
        if finished == Err(Error::UnknownAttempt) {
            return finished;
        }
        *self.last_error.lock() = finished.as_ref().err().map(Error::to_string);
        self.is_needed.fetch_and(finished.is_err(), Ordering::SeqCst);
        self.is_under_way.store(false, Ordering::SeqCst);
        self.registry.announce();
        finished
    }

    pub async fn sign_out(&self) -> Result<Revocation, Error> {
        self.account.sign_out().await
    }

    fn refusal(&self, error: Error) -> Box<dyn StdError + Send + Sync> {
        let kind = match error {
            Error::SignInNeeded | Error::MoreAccessNeeded | Error::NeedsClientId => FaultKind::SignIn,
            Error::Unavailable(_) => FaultKind::Unreachable,
            Error::Storage(_) => FaultKind::Storage,
            Error::Denied(_) | Error::Invalid(_) | Error::UnknownAttempt => FaultKind::Unauthorized,
        };
        if kind == FaultKind::SignIn {
            self.is_needed.fetch_or(error == Error::SignInNeeded, Ordering::SeqCst);
            self.registry.announce();
        }
        Box::new(kind.because(error))
    }
}

#[async_trait]
impl Authority for SignIn {
    async fn token(&self) -> Result<Option<Arc<str>>, Box<dyn StdError + Send + Sync>> {
        self.account.access_token().await.map_err(|error| self.refusal(error))
    }

    async fn after_denial(
        &self,
        sent: Option<&str>,
        status: u16,
        challenges: &[String],
    ) -> Result<(), Box<dyn StdError + Send + Sync>> {
        self.account.after_denial(sent, status, challenges).await.map_err(|error| self.refusal(error))
    }
}
