//! Bounded HTTP requests within a service's reach. A `Web` lasts for one errand, so idling costs nothing.

use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{io, vec};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::header::{ACCEPT, CONTENT_TYPE, LOCATION, USER_AGENT, WWW_AUTHENTICATE};
use hyper::http::request::Builder;
use hyper::{Request, Response, StatusCode};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::rt::TokioExecutor;
use serde_json::Value;
use tokio::net::lookup_host;
use tokio::sync::OnceCell;
use tokio::time::timeout;
use url::Url;

use crate::Error;
use crate::challenge::Challenge;
use crate::reach::{Reach, Zone};

const REQUEST_TIME: Duration = Duration::from_secs(20);
const MOST_BYTES: usize = 256 * 1024;
const MOST_REDIRECTS: usize = 3;
const MOST_QUOTED_CHARACTERS: usize = 300;
pub const JSON: &str = "application/json";

pub struct Reply {
    pub status: StatusCode,
    /// Null unless the body is JSON.
    pub json: Value,
    location: Option<Url>,
}

impl Reply {
    pub fn text(&self, field: &str) -> Option<&str> {
        self.json[field].as_str().filter(|text| !text.is_empty())
    }

    pub fn is_passing_failure(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 429 | 500..)
            || matches!(self.text("error"), Some("temporarily_unavailable" | "server_error" | "slow_down"))
    }

    pub fn complaint(&self, secrets: &[&str]) -> String {
        match self.text("error") {
            Some(code) => quote(code, self.text("error_description"), secrets),
            None => format!("HTTP {}", self.status),
        }
    }
}

/// A provider's error as one short line, without any secret that it echoes.
pub fn quote(code: &str, description: Option<&str>, secrets: &[&str]) -> String {
    let text = description.map_or_else(|| code.into(), |description| format!("{code} ({description})"));
    let secrets = secrets.iter().filter(|secret| !secret.is_empty());
    let text =
        secrets.fold(text, |text, secret| text.replace(secret, "…").replace(&form_encoded(secret), "…"));
    text.chars()
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .take(MOST_QUOTED_CHARACTERS)
        .collect()
}

pub fn form_encoded(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

pub fn post(content_type: &str) -> Builder {
    Request::builder().method("POST").header(CONTENT_TYPE, content_type).header(ACCEPT, JSON)
}

/// Errors name only the host, because the rest of an address may hold a key.
pub fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default()
}

pub struct Web {
    pub reach: Reach,
    tls: OnceCell<HttpsConnector<HttpConnector<Resolver>>>,
}

impl Web {
    pub async fn around(service: &Url) -> Self {
        let resolved = match Zone::written_in(service) {
            Some(_) => None,
            None => timeout(REQUEST_TIME, lookup_host((host(service), 0))).await.ok().and_then(Result::ok),
        };
        let addresses = resolved.into_iter().flatten().map(|address| address.ip());
        Self { reach: Reach::of(service, addresses), tls: OnceCell::new() }
    }

    pub async fn get(&self, url: &Url) -> Result<Reply, Error> {
        let get = || Request::builder().header(ACCEPT, JSON);
        let mut reply = self.send(url, get(), String::new()).await?;
        for _ in 0..MOST_REDIRECTS {
            let Some(next) = reply.location.take() else { break };
            reply = self.send(&next, get(), String::new()).await?;
        }
        Ok(reply)
    }

    /// Follows no redirect, so a secret goes only where it was meant to.
    pub async fn send(&self, url: &Url, request: Builder, body: String) -> Result<Reply, Error> {
        in_time(url, async {
            let (head, body) = self.open(url, request, body).await?.into_parts();
            let json = match Limited::new(body, MOST_BYTES).collect().await {
                Ok(body) => serde_json::from_slice(&body.to_bytes()).unwrap_or_default(),
                Err(error) if error.is::<LengthLimitError>() => Value::Null,
                Err(error) => return Err(unreachable(url, &*error)),
            };
            let location = head.headers.get(LOCATION).filter(|_| head.status.is_redirection());
            let location = location.and_then(|location| url.join(location.to_str().ok()?).ok());
            Ok(Reply { status: head.status, json, location })
        })
        .await
    }

    /// What the service says to a stranger's ping.
    pub async fn challenge(&self, service: &Url) -> Result<Challenge, Error> {
        let request = post(JSON).header(ACCEPT, "text/event-stream");
        let ping = r#"{"jsonrpc":"2.0","id":0,"method":"ping"}"#;
        let response = in_time(service, self.open(service, request, ping.into())).await?;
        let headers = response.headers().get_all(WWW_AUTHENTICATE).iter();
        Ok(Challenge::parse(&Vec::from_iter(headers.filter_map(|value| value.to_str().ok().map(Into::into)))))
    }

    async fn open(&self, url: &Url, request: Builder, body: String) -> Result<Response<Incoming>, Error> {
        self.reach.check(url)?;
        let request =
            request.uri(url.as_str()).header(USER_AGENT, concat!("venia/", env!("CARGO_PKG_VERSION")));
        let request = request
            .body(Full::<Bytes>::from(body))
            .map_err(|_| Error::Invalid(format!("sign-in leads to a malformed address at {}", host(url))))?;
        let client = Client::builder(TokioExecutor::new());
        let response = if url.scheme() == "https" {
            let tls = self.tls.get_or_try_init(|| load_tls(self.reach)).await;
            client.build(tls.map_err(|error| unreachable(url, &error))?.clone()).request(request)
        } else {
            client.build(HttpConnector::new_with_resolver(Resolver::Loopback)).request(request)
        };
        response.await.map_err(|error| unreachable(url, &error))
    }
}

async fn load_tls(reach: Reach) -> io::Result<HttpsConnector<HttpConnector<Resolver>>> {
    let mut tcp = HttpConnector::new_with_resolver(Resolver::Within(reach));
    tcp.enforce_http(false);
    let provider = rustls::crypto::aws_lc_rs::default_provider();
    let read_roots = || HttpsConnectorBuilder::new().with_provider_and_platform_verifier(provider);
    let roots = tokio::task::spawn_blocking(read_roots).await?.map_err(io::Error::other)?;
    Ok(roots.https_only().enable_http1().wrap_connector(tcp))
}

async fn in_time<T>(url: &Url, request: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let late = |_| Error::Unavailable(format!("{} did not answer in time", host(url)));
    timeout(REQUEST_TIME, request).await.map_err(late)?
}

fn unreachable(url: &Url, error: &(dyn std::error::Error + 'static)) -> Error {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Error::Unavailable(format!("cannot reach {}: {cause}", host(url)))
}

/// Judges the very addresses that are connected to, so a name cannot change its meaning after a check.
#[derive(Clone, Copy)]
enum Resolver {
    Within(Reach),
    /// Plain HTTP stays on this machine, whatever DNS says.
    Loopback,
}

impl Resolver {
    async fn resolve(self, name: Name) -> io::Result<vec::IntoIter<SocketAddr>> {
        let allowed = Vec::from_iter(lookup_host((name.as_str(), 0)).await?.filter(|address| match self {
            Self::Within(reach) => reach.covers(address.ip()),
            Self::Loopback => address.ip().is_loopback(),
        }));
        if allowed.is_empty() {
            return Err(io::Error::other("its address is one that this service may not lead to"));
        }
        Ok(allowed.into_iter())
    }
}

impl tower_service::Service<Name> for Resolver {
    type Response = vec::IntoIter<SocketAddr>;
    type Error = io::Error;
    type Future = Pin<Box<dyn Future<Output = io::Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        Box::pin(self.resolve(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_name_is_judged_by_what_it_resolves_to() {
        for (service, allowed) in [("https://mcp.example.com", false), ("http://127.0.0.1", true)] {
            let resolver = Resolver::Within(Reach::of(&service.parse().unwrap(), std::iter::empty()));
            assert_eq!(resolver.resolve("localhost".parse().unwrap()).await.is_ok(), allowed);
        }
    }
}
