//! Kept-alive connections to one server.

use std::time::Duration;

use hyper::{Request, Response};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};

use super::{BodyError, HttpError, WireBody, with_causes};

const CONNECT_TIME: Duration = Duration::from_secs(15);

/// Every pooled connection keeps one, so it is far below hyper's default.
const READ_BUFFER: usize = 64 << 10;

/// Loading the system's certificates is slow, so plain HTTP does without them.
pub(super) enum Pool {
    Plain(Client<HttpConnector, WireBody>),
    Tls(Client<HttpsConnector<HttpConnector>, WireBody>),
}

impl Pool {
    pub(super) fn new(tls: bool) -> Result<Self, HttpError> {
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

    pub(super) async fn send(
        &self,
        request: Request<WireBody>,
    ) -> Result<Response<hyper::body::Incoming>, HttpError> {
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
