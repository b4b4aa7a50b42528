//! Signing in and out.

use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use hyper::header::SET_COOKIE;
use hyper::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_store::{Digest, digest, now, random_secret};

use super::access::{Doorkeeper, Proof};
use super::{ApiError, Code, Result, State, json};

const BROWSER_SECONDS: i64 = 30 * 24 * 60 * 60;
const PROGRAM_SECONDS: i64 = 24 * 60 * 60;

#[derive(PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    /// No passphrase has been chosen yet.
    Unclaimed,
    SignedOut,
    SignedIn,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Session)]
pub struct SessionView {
    pub state: SessionState,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct SignIn {
    passphrase: String,
    /// Puts half of the secret in a cookie.
    #[serde(default)]
    browser: bool,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Claim {
    /// From the one-time link.
    code: String,
    #[serde(flatten)]
    sign_in: SignIn,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct NewPassphrase {
    /// Not needed with the owner token.
    current: Option<String>,
    passphrase: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Key {
    /// To send as `Authorization: Bearer`.
    pub key: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Link {
    pub url: String,
}

/// Whether the caller is signed in
#[utoipa::path(get, path = "/api/session", responses((status = OK, body = SessionView)))]
pub(super) async fn session_state(app: State, headers: HeaderMap) -> Result<Json<SessionView>> {
    let state = match app.doorkeeper.proof(&headers).await? {
        Some(Proof::SignIn { .. } | Proof::OwnerToken) => SessionState::SignedIn,
        _ if app.doorkeeper.passphrase.is_chosen().await? => SessionState::SignedOut,
        _ => SessionState::Unclaimed,
    };
    json(SessionView { state })
}

/// Sign in with the passphrase
#[utoipa::path(post, path = "/api/session", responses((status = OK, body = Key)))]
pub(super) async fn sign_in(
    app: State,
    Json(SignIn { passphrase, browser }): Json<SignIn>,
) -> Result<Response> {
    app.doorkeeper.passphrase.check(passphrase).await?;
    admit(&app.doorkeeper, browser).await
}

/// Sign out
#[utoipa::path(delete, path = "/api/session", responses((status = NO_CONTENT)))]
pub(super) async fn sign_out(app: State, Extension(proof): Extension<Proof>) -> Result<StatusCode> {
    app.doorkeeper.store.end_sign_in(&secret_of(proof)).await?;
    app.doorkeeper.sign_outs.send_replace(());
    Ok(StatusCode::NO_CONTENT)
}

/// Choose the first passphrase through a one-time link, and sign in
#[utoipa::path(post, path = "/api/setup", responses((status = OK, body = Key)))]
pub(super) async fn claim(app: State, Json(claim): Json<Claim>) -> Result<Response> {
    app.doorkeeper.passphrase.choose(&claim.code, claim.sign_in.passphrase).await?;
    admit(&app.doorkeeper, claim.sign_in.browser).await
}

/// Make a one-time link for choosing the first passphrase
#[utoipa::path(post, path = "/api/setup/link", responses((status = OK, body = Link)))]
pub(super) async fn setup_link(app: State, Extension(proof): Extension<Proof>) -> Result<Json<Link>> {
    let doorkeeper = &app.doorkeeper;
    if doorkeeper.passphrase.is_chosen().await? {
        return Err(ApiError::new(Code::Forbidden, "a passphrase has already been chosen"));
    }
    // Whoever holds the token is this server's owner already.
    if doorkeeper.has_owner_token() && proof != Proof::OwnerToken {
        return Err(ApiError::new(
            Code::Forbidden,
            "this server was started with VENIA_OWNER_TOKEN: set it here too",
        ));
    }
    json(Link { url: format!("{}/#/setup/{}", app.about.url, doorkeeper.passphrase.new_link().await) })
}

/// Change the passphrase, which ends every other sign-in
#[utoipa::path(put, path = "/api/passphrase", responses((status = NO_CONTENT)))]
pub(super) async fn change_passphrase(
    app: State,
    Extension(proof): Extension<Proof>,
    Json(new): Json<NewPassphrase>,
) -> Result<StatusCode> {
    let doorkeeper = &app.doorkeeper;
    if proof != Proof::OwnerToken {
        doorkeeper.passphrase.check(new.current.unwrap_or_default()).await?;
    }
    doorkeeper.passphrase.set(new.passphrase, &secret_of(proof)).await?;
    doorkeeper.sign_outs.send_replace(());
    Ok(StatusCode::NO_CONTENT)
}

fn secret_of(proof: Proof) -> Digest {
    if let Proof::SignIn { secret, .. } = proof { secret } else { Digest::default() }
}

async fn admit(doorkeeper: &Doorkeeper, browser: bool) -> Result<Response> {
    let (cookie, key) = (browser.then(random_secret), random_secret());
    let seconds = if browser { BROWSER_SECONDS } else { PROGRAM_SECONDS };
    let secret = digest([cookie.as_deref().unwrap_or_default(), &key].concat());
    doorkeeper.store.add_sign_in(doorkeeper.store.host(), &secret, now() + seconds * 1000).await?;
    let name = &doorkeeper.cookie_name;
    let cookie =
        cookie.map(|half| format!("{name}={half}; Path=/api; Max-Age={seconds}; HttpOnly; SameSite=Strict"));
    Ok((cookie.map(|cookie| [(SET_COOKIE, cookie)]), Json(Key { key })).into_response())
}
