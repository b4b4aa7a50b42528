//! Keeps other web sites away from a server on the person's own machine.

use std::net::IpAddr;

use axum::response::Response;
use hyper::HeaderMap;
use hyper::header::{self, HeaderValue};

use crate::api::{ApiError, Code};

const CONTENT_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// A site can point its own name at this machine, but it cannot own `localhost` or a bare address.
pub(crate) fn check(headers: &HeaderMap) -> Result<(), ApiError> {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if name.trim_matches(['[', ']']).parse::<IpAddr>().is_err() && !name.eq_ignore_ascii_case("localhost") {
        return Err(ApiError::new(Code::Forbidden, "Venia answers only as localhost or by its IP address"));
    }
    match headers.get(header::ORIGIN).map(|origin| origin.as_bytes().strip_prefix(b"http://")) {
        Some(origin) if origin != Some(host.as_bytes()) => {
            Err(ApiError::new(Code::Forbidden, "Venia does not answer pages of another origin"))
        }
        _ => Ok(()),
    }
}

pub(crate) fn harden(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
