//! The client side of MCP over HTTP.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use hyper::header::{
    ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue, LOCATION, USER_AGENT, WWW_AUTHENTICATE,
};
use hyper::{HeaderMap, Method, Request, StatusCode, Uri};
use parking_lot::Mutex;
use url::Url;

use super::pool::Pool;
use super::{BodyError, EVENT_STREAM, Incoming, JSON, PROTOCOL_VERSION, SESSION_ID, WireBody, read_body};
use crate::{Malformed, Revision, Wire};

const ERROR_BODY_LIMIT: usize = 64 << 10;

/// How often one request is sent again after the server turned it away unread: moved, or a stale token.
const MOST_DETOURS: usize = 2;

type Response = hyper::Response<hyper::body::Incoming>;
type Refusal = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    /// Nothing was sent.
    #[error("could not connect: {0}")]
    Unreachable(String),
    /// The [`Authority`] has no token that the server takes, so nothing was acted on.
    #[error("{0}")]
    Access(Refusal),
    #[error("HTTP {status} {:.300}", String::from_utf8_lossy(body))]
    Status { status: StatusCode, body: Bytes },
    #[error(transparent)]
    Body(#[from] BodyError),
    #[error("the reply is {0}")]
    Malformed(#[from] Malformed),
}

/// Supplies and renews a bearer token.
#[async_trait]
pub trait Authority: Send + Sync {
    async fn token(&self) -> Result<Option<Arc<str>>, Refusal>;

    /// Hears a 401 or 403 with its challenges. `Ok` means that it is worth sending again.
    async fn after_denial(
        &self,
        sent: Option<&str>,
        status: u16,
        challenges: &[String],
    ) -> Result<(), Refusal>;
}

pub struct HttpPeer {
    pool: Pool,
    authority: Option<Arc<dyn Authority>>,
    /// Where requests go, and what each carries: the owner's headers, then the session and the revision.
    target: Mutex<(Uri, HeaderMap)>,
    large_reads: Arc<tokio::sync::Mutex<()>>,
}

impl HttpPeer {
    pub fn new(
        address: Uri,
        mut headers: HeaderMap,
        authority: Option<Arc<dyn Authority>>,
    ) -> Result<Self, HttpError> {
        let venia = HeaderValue::from_static(concat!("venia/", env!("CARGO_PKG_VERSION")));
        headers.entry(USER_AGENT).or_insert(venia);
        headers.insert(CONTENT_TYPE, JSON);
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        let pool = Pool::new(address.scheme_str() == Some("https"))?;
        Ok(Self { pool, authority, target: Mutex::new((address, headers)), large_reads: Arc::default() })
    }

    pub fn agree_on(&self, revision: Revision) {
        self.target.lock().1.insert(PROTOCOL_VERSION, HeaderValue::from_static(revision.as_str()));
    }

    pub fn has_session(&self) -> bool {
        self.target.lock().1.contains_key(SESSION_ID)
    }

    /// Sends `initialize`, and joins the session that the server opens.
    pub async fn open(&self, initialize: Wire) -> Result<Incoming, HttpError> {
        let response = self.send(Method::POST, Some(initialize), HeaderMap::new()).await?;
        if let Some(session) = response.headers().get(SESSION_ID) {
            self.target.lock().1.insert(SESSION_ID, session.clone());
        }
        Ok(self.incoming(response))
    }

    pub async fn post(&self, message: Wire, headers: HeaderMap) -> Result<Incoming, HttpError> {
        Ok(self.incoming(self.send(Method::POST, Some(message), headers).await?))
    }

    /// Opens the stream on which the server speaks first, or resumes a broken one after an event.
    pub async fn listen(&self, after_event: Option<&[u8]>) -> Result<Incoming, HttpError> {
        let mut headers = HeaderMap::from_iter([(ACCEPT, EVENT_STREAM)]);
        if let Some(id) = after_event.and_then(|id| HeaderValue::from_bytes(id).ok()) {
            headers.insert("last-event-id", id);
        }
        Ok(self.incoming(self.send(Method::GET, None, headers).await?))
    }

    /// Opens the older HTTP+SSE transport, whose first event says where to post.
    pub async fn open_event_stream(&self) -> Result<Incoming, HttpError> {
        let mut stream = self.listen(None).await?;
        let endpoint = if stream.is_stream() { stream.next_bytes().await? } else { None };
        let endpoint = endpoint.and_then(|endpoint| String::from_utf8(endpoint.into()).ok());
        let moved = endpoint.filter(|it| !it.starts_with('{')).and_then(|endpoint| self.move_to(&endpoint));
        moved.ok_or_else(|| Malformed::shape("no event stream that names an address on the same host"))?;
        Ok(stream)
    }

    /// Asks to switch protocols, as a WebSocket does.
    pub async fn upgrade(&self, headers: HeaderMap) -> Result<hyper::upgrade::Upgraded, HttpError> {
        let response = self.send(Method::GET, None, headers).await?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Err(HttpError::Status { status: response.status(), body: Bytes::new() });
        }
        Ok(hyper::upgrade::on(response).await.map_err(BodyError::from)?)
    }

    /// Ends the session. A courtesy: servers expire them too.
    pub async fn close(&self) {
        if self.has_session() {
            let goodbye = self.send(Method::DELETE, None, HeaderMap::new());
            let _ = tokio::time::timeout(Duration::from_secs(1), goodbye).await;
        }
    }

    async fn send(
        &self,
        method: Method,
        message: Option<Wire>,
        headers: HeaderMap,
    ) -> Result<Response, HttpError> {
        let mut detours = 0..MOST_DETOURS;
        loop {
            let token = match &self.authority {
                Some(authority) => authority.token().await.map_err(HttpError::Access)?,
                None => None,
            };
            let mut request = Request::new(message.clone().map(WireBody::from).unwrap_or_default());
            *request.method_mut() = method.clone();
            (*request.uri_mut(), *request.headers_mut()) = self.target.lock().clone();
            request.headers_mut().extend(headers.clone());
            if let Some(bearer) =
                token.as_ref().and_then(|token| HeaderValue::try_from(format!("Bearer {token}")).ok())
            {
                request.headers_mut().insert(AUTHORIZATION, bearer);
            }

            let response = self.pool.send(request).await?;
            let status = response.status();
            if status.is_success() || status.is_informational() {
                return Ok(response);
            }
            if detours.next().is_none()
                || !self.find_detour(status, response.headers(), token.as_deref()).await?
            {
                let body = read_body(&mut response.into_body(), ERROR_BODY_LIMIT).await.unwrap_or_default();
                return Err(HttpError::Status { status, body });
            }
        }
    }

    async fn find_detour(
        &self,
        status: StatusCode,
        headers: &HeaderMap,
        token: Option<&str>,
    ) -> Result<bool, HttpError> {
        let texts = |name| {
            headers
                .get_all(name)
                .iter()
                .flat_map(|value| value.to_str().map(String::from))
                .collect::<Vec<_>>()
        };
        match (status.as_u16(), &self.authority) {
            (307 | 308, _) => {
                Ok(texts(LOCATION).first().and_then(|location| self.move_to(location)).is_some())
            }
            (status @ (401 | 403), Some(authority)) => {
                authority
                    .after_denial(token, status, &texts(WWW_AUTHENTICATE))
                    .await
                    .map_err(HttpError::Access)?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Many servers move `/mcp` to `/mcp/`. Another origin is never followed: it would get the keys.
    fn move_to(&self, reference: &str) -> Option<()> {
        let address = &mut self.target.lock().0;
        let from = Url::parse(&address.to_string()).ok()?;
        let to = from.join(reference).ok().filter(|to| to.origin() == from.origin())?;
        *address = to.as_str().parse().ok()?;
        Some(())
    }

    fn incoming(&self, response: Response) -> Incoming {
        Incoming::new(response, self.large_reads.clone())
    }
}
