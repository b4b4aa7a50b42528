//! The client side of one Streamable HTTP session.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use hyper::header::{ACCEPT, CONTENT_TYPE, HeaderValue, LOCATION, USER_AGENT};
use hyper::{HeaderMap, Method, Request, Response, StatusCode, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use parking_lot::Mutex;
use url::Url;

use super::{BodyError, EVENT_STREAM, Incoming, JSON, PROTOCOL_VERSION, SESSION_ID, WireBody};
use super::{read_body, with_causes};
use crate::{Malformed, Revision, Wire};

const CONNECT_TIME: Duration = Duration::from_secs(15);
const ERROR_BODY_LIMIT: usize = 64 << 10;

/// Every pooled connection keeps one, so it is far below hyper's default.
const READ_BUFFER: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    /// Nothing was sent.
    #[error("could not connect: {0}")]
    Unreachable(String),
    #[error("HTTP {status} {:.300}", String::from_utf8_lossy(body))]
    Status { status: StatusCode, body: Bytes },
    #[error(transparent)]
    Body(#[from] BodyError),
    #[error("the reply is {0}")]
    Malformed(#[from] Malformed),
}

/// Loading the system's certificates is slow, so plain HTTP does without them.
enum Pool {
    Plain(Client<HttpConnector, WireBody>),
    Tls(Client<HttpsConnector<HttpConnector>, WireBody>),
}

impl Pool {
    fn new(tls: bool) -> Result<Self, HttpError> {
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIME));
        tcp.enforce_http(!tls);
        let mut client = Client::builder(TokioExecutor::new());
        client.pool_timer(TokioTimer::new()).http1_max_buf_size(READ_BUFFER);
        if !tls {
            return Ok(Self::Plain(client.build(tcp)));
        }
        let provider = rustls::crypto::aws_lc_rs::default_provider();
        let roots = HttpsConnectorBuilder::new().with_provider_and_platform_verifier(provider);
        let roots = roots.map_err(|error| HttpError::Unreachable(with_causes(&error)))?;
        Ok(Self::Tls(client.build(roots.https_only().enable_http1().wrap_connector(tcp))))
    }

    async fn send(&self, request: Request<WireBody>) -> Result<Response<hyper::body::Incoming>, HttpError> {
        let sent = match self {
            Self::Plain(client) => client.request(request),
            Self::Tls(client) => client.request(request),
        };
        sent.await.map_err(|error| {
            let cause = with_causes(std::error::Error::source(&error).unwrap_or(&error));
            if error.is_connect() { HttpError::Unreachable(cause) } else { BodyError::Broken(cause).into() }
        })
    }
}

pub struct HttpPeer {
    pool: Pool,
    address: Uri,
    /// Where the server redirected us, within its own origin.
    moved: OnceLock<Uri>,
    /// What every request carries: the owner's headers, then the session and the revision.
    headers: Mutex<HeaderMap>,
    large_reads: Arc<tokio::sync::Mutex<()>>,
}

impl HttpPeer {
    pub fn new(address: Uri, mut headers: HeaderMap) -> Result<Self, HttpError> {
        let venia = HeaderValue::from_static(concat!("venia/", env!("CARGO_PKG_VERSION")));
        headers.entry(USER_AGENT).or_insert(venia);
        headers.insert(CONTENT_TYPE, JSON);
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        let pool = Pool::new(address.scheme_str() == Some("https"))?;
        Ok(Self {
            pool,
            address,
            moved: OnceLock::new(),
            headers: Mutex::new(headers),
            large_reads: Arc::default(),
        })
    }

    pub fn agree_on(&self, revision: Revision) {
        self.headers.lock().insert(PROTOCOL_VERSION, HeaderValue::from_static(revision.as_str()));
    }

    pub fn has_session(&self) -> bool {
        self.headers.lock().contains_key(SESSION_ID)
    }

    /// Sends `initialize`, and joins the session that the server opens.
    pub async fn open(&self, initialize: Wire) -> Result<Incoming, HttpError> {
        let send = || self.pool.send(self.request(Method::POST, initialize.clone().into()));
        let mut response = send().await?;
        if self.note_redirect(&response).is_some() {
            response = send().await?;
        }
        if let Some(session) = response.headers().get(SESSION_ID) {
            self.headers.lock().insert(SESSION_ID, session.clone());
        }
        self.receive(response).await
    }

    pub async fn post(&self, message: Wire) -> Result<Incoming, HttpError> {
        self.receive(self.pool.send(self.request(Method::POST, message.into())).await?).await
    }

    /// Opens the stream on which the server speaks first, or resumes a broken one after an event.
    pub async fn listen(&self, after_event: Option<&[u8]>) -> Result<Incoming, HttpError> {
        let mut request = self.request(Method::GET, WireBody::default());
        request.headers_mut().insert(ACCEPT, EVENT_STREAM);
        if let Some(id) = after_event.and_then(|id| HeaderValue::from_bytes(id).ok()) {
            request.headers_mut().insert("last-event-id", id);
        }
        self.receive(self.pool.send(request).await?).await
    }

    /// Ends the session. A courtesy: servers expire them too.
    pub async fn close(&self) {
        if self.has_session() {
            let goodbye = self.pool.send(self.request(Method::DELETE, WireBody::default()));
            let _ = tokio::time::timeout(Duration::from_secs(1), goodbye).await;
        }
    }

    async fn receive(&self, response: Response<hyper::body::Incoming>) -> Result<Incoming, HttpError> {
        let status = response.status();
        if status.is_success() {
            return Ok(Incoming::new(response, self.large_reads.clone()));
        }
        let body = read_body(&mut response.into_body(), ERROR_BODY_LIMIT).await.unwrap_or_default();
        Err(HttpError::Status { status, body })
    }

    fn request(&self, method: Method, body: WireBody) -> Request<WireBody> {
        let mut request = Request::new(body);
        *request.method_mut() = method;
        *request.uri_mut() = self.moved.get().unwrap_or(&self.address).clone();
        *request.headers_mut() = self.headers.lock().clone();
        request
    }

    /// Many servers move `/mcp` to `/mcp/`. Another origin is never followed: it would get the keys.
    fn note_redirect<B>(&self, response: &Response<B>) -> Option<()> {
        matches!(response.status().as_u16(), 307 | 308).then_some(())?;
        let from = Url::parse(&self.address.to_string()).ok()?;
        let to = from.join(response.headers().get(LOCATION)?.to_str().ok()?).ok()?;
        (to.origin() == from.origin()).then_some(())?;
        self.moved.set(to.as_str().parse().ok()?).ok()
    }
}
