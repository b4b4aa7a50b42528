//! The web app, built into the program.

use axum::response::{IntoResponse, Response};
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE};
use hyper::{Method, Uri};

use crate::api::{ApiError, Code};

#[derive(rust_embed::Embed)]
#[folder = "../../web/dist"]
struct Bundle;

pub(crate) async fn asset(method: Method, uri: Uri) -> Response {
    let path =
        Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(file) = Bundle::get(path).filter(|_| method.is_safe()) else {
        return ApiError::new(Code::NotFound, "there is nothing at this address").into_response();
    };
    // The names under assets/ hold a hash of their content.
    let caching = if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    ([(CONTENT_TYPE, file.metadata.mimetype()), (CACHE_CONTROL, caching)], file.data.clone()).into_response()
}
