//! A service and its provider on one loopback port. Its refresh tokens work once.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::{Json, Router};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use url::{Url, form_urlencoded};
use venia_oauth::{Account, Client, Keeper};

pub const CALLBACK: &str = "http://127.0.0.1:4000/callback";

#[derive(Default)]
pub struct World {
    pub origin: String,
    pub lifetime: Option<f64>,
    /// Answers that replace the usual one at a path.
    pub answers: HashMap<&'static str, (u16, Value)>,
    pub requests: Vec<(String, HashMap<String, String>)>,
    pub issued: u32,
    pub saved: Option<Value>,
    pub disk_is_full: bool,
}

#[derive(Clone, Default)]
pub struct Fake(Arc<Mutex<World>>);

impl Fake {
    pub async fn start() -> Self {
        let (fake, listener) = (Self::default(), TcpListener::bind("127.0.0.1:0").await.expect("a port"));
        fake.world().origin = format!("http://{}", listener.local_addr().expect("an address"));
        tokio::spawn(
            axum::serve(listener, Router::new().fallback(answer).with_state(fake.clone())).into_future(),
        );
        fake
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock()
    }

    pub fn account(&self, client: Option<Client>) -> Account {
        Account::new(&format!("{}/mcp", self.world().origin), client, Arc::new(self.clone()))
    }

    pub async fn signed_in(&self) -> Account {
        let account = self.account(None);
        sign_in(&account).await;
        account
    }

    pub fn requests_to(&self, path: &str) -> Vec<HashMap<String, String>> {
        self.world().requests.iter().filter(|(to, _)| to == path).map(|(_, form)| form.clone()).collect()
    }
}

pub fn field(address: &str, name: &str) -> String {
    let address = Url::parse(address).expect("an address");
    address.query_pairs().find(|(found, _)| found == name).expect("the field").1.into()
}

pub fn approve(address: &str) -> String {
    format!("{CALLBACK}?code=granted&state={}", field(address, "state"))
}

/// Returns the scopes that were asked for.
pub async fn sign_in(account: &Account) -> String {
    let address = account.begin(CALLBACK).await.expect("an address to open");
    account.finish(&approve(&address)).await.expect("a sign-in");
    field(&address, "scope")
}

async fn answer(State(fake): State<Fake>, uri: Uri, body: String) -> (StatusCode, Json<Value>) {
    let form: HashMap<_, _> = form_urlencoded::parse(body.as_bytes()).into_owned().collect();
    let mut world = fake.world();
    world.requests.push((uri.path().into(), form.clone()));
    let (status, json) =
        world.answers.get(uri.path()).cloned().unwrap_or_else(|| world.usual(uri.path(), &form));
    (StatusCode::from_u16(status).expect("a status"), Json(json))
}

impl World {
    fn usual(&mut self, path: &str, form: &HashMap<String, String>) -> (u16, Value) {
        let at = |path: &str| format!("{}{path}", self.origin);
        let json = match path {
            "/.well-known/oauth-protected-resource/mcp" => {
                json!({ "resource": at("/mcp"), "authorization_servers": [at("")], "scopes_supported": ["read"] })
            }
            "/.well-known/oauth-authorization-server" => json!({
                "issuer": at(""),
                "authorization_endpoint": at("/authorize"),
                "token_endpoint": at("/token"),
                "registration_endpoint": at("/register"),
                "revocation_endpoint": at("/revoke"),
                "code_challenge_methods_supported": ["S256"],
            }),
            "/register" => json!({ "client_id": format!("client-{}", self.requests.len()) }),
            "/revoke" => json!({}),
            "/token"
                if form
                    .get("refresh_token")
                    .is_some_and(|sent| *sent != format!("refresh-{}", self.issued)) =>
            {
                return (400, json!({ "error": "invalid_grant" }));
            }
            "/token" => {
                self.issued += 1;
                let [access, refresh] = ["access", "refresh"].map(|kind| format!("{kind}-{}", self.issued));
                json!({ "access_token": access, "refresh_token": refresh, "expires_in": self.lifetime.take() })
            }
            _ => return (401, Value::Null),
        };
        (200, json)
    }
}

#[async_trait]
impl Keeper for Fake {
    async fn load(&self) -> Result<Option<Value>, String> {
        Ok(self.world().saved.clone())
    }

    async fn save(&self, value: Option<&Value>) -> Result<(), String> {
        tokio::task::yield_now().await;
        let mut world = self.world();
        if world.disk_is_full {
            return Err("the disk is full".into());
        }
        world.saved = value.cloned();
        Ok(())
    }
}
