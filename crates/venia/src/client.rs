//! The command line's way to the running server.

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE};
use hyper::{Method, Request};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::OnceCell;
use venia_server::api::{ApiError, Code, Key};

use crate::home::{Contact, Home, OWNER_TOKEN, variable};
use crate::terminal;

/// A name as it stands in a path or query.
pub fn escaped(name: &str) -> String {
    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()
}

/// The JSON that the server answered with.
pub struct Answer(pub Bytes);

impl Answer {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.0)
            .context("the server's answer cannot be read; restart it if Venia was upgraded")
    }
}

pub struct Client {
    http: hyper_util::client::legacy::Client<HttpConnector, Full<Bytes>>,
    server: Contact,
    owner_token: Option<String>,
    /// What the passphrase bought. It never leaves this process's memory.
    sign_in: OnceCell<String>,
}

impl Client {
    pub fn new(home: &Home) -> Result<Self> {
        let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new()).build_http();
        Ok(Self {
            http,
            server: home.running_server()?,
            owner_token: variable(OWNER_TOKEN),
            sign_in: OnceCell::new(),
        })
    }

    /// Looking needs no proof of the person.
    pub async fn get(&self, path: &str) -> Result<Answer> {
        whole(self.stream(path).await?).await
    }

    pub async fn stream(&self, path: &str) -> Result<Incoming> {
        self.send(Method::GET, path, &self.server.key, Bytes::new()).await
    }

    /// For what a local program may do, and the owner token may too.
    pub async fn locally(&self, method: Method, path: &str) -> Result<Answer> {
        let local = self.send(method.clone(), path, &self.server.key, Bytes::new()).await;
        whole(match (local, &self.owner_token) {
            (Err(_), Some(token)) => self.send(method, path, token, Bytes::new()).await?,
            (local, _) => local?,
        })
        .await
    }

    /// For what is open to anyone.
    pub async fn post(&self, path: &str, body: &impl Serialize) -> Result<Answer> {
        whole(self.send(Method::POST, path, "", serde_json::to_vec(body)?.into()).await?).await
    }

    /// Acts as the owner, asking for the passphrase if need be.
    pub async fn change(&self, method: Method, path: &str, body: &impl Serialize) -> Result<Answer> {
        let sent = self.send(method, path, self.proof().await?, serde_json::to_vec(body)?.into()).await;
        whole(sent.map_err(|error| match error.downcast_ref::<ApiError>() {
            Some(refusal) if refusal.code == Code::Unauthorized && self.owner_token.is_some() => {
                anyhow!("{OWNER_TOKEN} is not the token that this server was started with")
            }
            _ => error,
        })?)
        .await
    }

    pub async fn delete(&self, path: &str) -> Result<Answer> {
        self.change(Method::DELETE, path, &()).await
    }

    pub fn will_ask_for_passphrase(&self) -> bool {
        self.owner_token.is_none() && !self.sign_in.initialized()
    }

    pub async fn proof(&self) -> Result<&str> {
        match self.owner_token.as_ref().or(self.sign_in.get()) {
            Some(proof) => Ok(proof),
            None => self.sign_in(&terminal::passphrase("Venia passphrase: ")?).await,
        }
    }

    pub async fn sign_in(&self, passphrase: &str) -> Result<&str> {
        let key = async || {
            self.post("/api/session", &json!({"passphrase": passphrase}))
                .await?
                .read::<Key>()
                .map(|it| it.key)
        };
        Ok(self.sign_in.get_or_try_init(key).await?)
    }

    pub async fn sign_out(&self) {
        if let Some(key) = self.sign_in.get() {
            let _expires_anyway = self.send(Method::DELETE, "/api/session", key, Bytes::new()).await;
        }
    }

    async fn send(&self, method: Method, path: &str, credential: &str, body: Bytes) -> Result<Incoming> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.server.url));
        let request = request
            .header(AUTHORIZATION, format!("Bearer {credential}"))
            .header(CONTENT_TYPE, "application/json");
        let response = self.http.request(request.body(body.into())?).await;
        let response =
            response.with_context(|| format!("the server at {} did not answer", self.server.url))?;
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        Err(whole(response.into_body()).await?.read::<ApiError>()?.into())
    }
}

async fn whole(body: Incoming) -> Result<Answer> {
    Ok(Answer(body.collect().await.context("the server's answer was cut off")?.to_bytes()))
}
