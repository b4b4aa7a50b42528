//! The forms that the endpoint's responses take.

use std::convert::Infallible;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use hyper::StatusCode;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use venia_mcp::http::{EVENT_STREAM, JSON, WireBody};
use venia_mcp::{Json, Malformed, RpcError, Wire};

pub(super) fn one_message(message: Wire) -> Response {
    let mut response = Response::new(Body::new(WireBody::from(message)));
    response.headers_mut().insert(CONTENT_TYPE, JSON);
    response
}

pub(super) fn event_stream(frames: impl Stream<Item = Bytes> + Send + 'static) -> Response {
    let headers =
        [(CONTENT_TYPE, EVENT_STREAM), (CACHE_CONTROL, HeaderValue::from_static("no-cache, no-transform"))];
    (headers, Body::from_stream(frames.map(Ok::<_, Infallible>))).into_response()
}

/// A request that is turned away whole: an HTTP status, with a JSON-RPC error that names the cause.
pub(super) struct Rejection {
    status: StatusCode,
    id: Json,
    error: Box<RpcError>,
}

impl Rejection {
    pub(super) fn new(status: StatusCode, cause: impl ToString) -> Self {
        let code = if status.is_server_error() { RpcError::INTERNAL } else { RpcError::INVALID_REQUEST };
        Self::of(status, RpcError::new(code, cause.to_string()))
    }

    pub(super) fn of(status: StatusCode, error: RpcError) -> Self {
        Self { status, id: Json::NULL, error: Box::new(error) }
    }

    pub(super) fn answering(self, id: &Json) -> Self {
        Self { id: id.clone(), ..self }
    }

    pub(super) fn malformed(problem: Malformed, id: Json) -> Self {
        Self::of(StatusCode::BAD_REQUEST, problem.into()).answering(&id)
    }

    pub(super) fn into_wire(self) -> Wire {
        Wire::response(&self.id, Err((*self.error).into()))
    }

    pub(super) fn into_response(self) -> Response {
        let status = self.status;
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, one_message(self.into_wire())).into_response()
    }
}

impl From<venia_store::Error> for Rejection {
    fn from(error: venia_store::Error) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("Venia cannot read its database: {error}"))
    }
}
