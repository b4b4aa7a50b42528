//! Who is at the door. This is the only code that can seat someone at the desk.

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use hyper::HeaderMap;
use hyper::header::COOKIE;
use tokio::sync::watch;
use venia_gate::{Desk, Owner};
use venia_store::{Digest, Ownership, Store, digest};

use super::passphrase::Passphrase;
use super::{ApiError, Code, Result, State};

/// What a request has shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Proof {
    /// It can read the data folder, as any of the person's programs and agents can.
    LocalKey,
    OwnerToken,
    SignIn {
        person: Ownership,
        secret: Digest,
    },
}

pub(super) struct Doorkeeper {
    desk: Desk,
    pub(super) store: Store,
    pub(super) passphrase: Passphrase,
    /// Changes when a sign-in ends, so that open streams check whether it was theirs.
    pub(super) sign_outs: watch::Sender<()>,
    /// Cookies are shared by all ports of a host, so the name holds ours.
    pub(super) cookie_name: String,
    // Secrets are compared by digest, so the time a comparison takes tells nothing of them.
    local_key: Digest,
    owner_token: Option<Digest>,
}

impl Doorkeeper {
    pub(super) fn new(
        desk: Desk,
        store: Store,
        local_key: &str,
        owner_token: Option<&str>,
        port: u16,
    ) -> Self {
        Self {
            desk,
            passphrase: Passphrase::new(store.clone()),
            store,
            sign_outs: watch::Sender::new(()),
            cookie_name: format!("venia_{port}"),
            local_key: digest(local_key),
            owner_token: owner_token.map(digest),
        }
    }

    /// For what the server does of its own accord.
    pub(super) fn seat_host(&self) -> Owner {
        self.desk.seat(self.store.host())
    }

    pub(super) fn has_owner_token(&self) -> bool {
        self.owner_token.is_some()
    }

    pub(super) async fn proof(&self, headers: &HeaderMap) -> Result<Option<Proof>> {
        let Some(bearer) = crate::bearer(headers) else { return Ok(None) };
        match digest(bearer) {
            shown if Some(shown) == self.owner_token => return Ok(Some(Proof::OwnerToken)),
            shown if shown == self.local_key => return Ok(Some(Proof::LocalKey)),
            _ => {}
        }
        // A browser holds its secret in two halves. The cookie leaks to other local servers, and the
        // key lies readable on disk; neither is of use alone.
        for cookie in self.cookies(headers).take(4).chain([""]).collect::<Vec<_>>() {
            let secret = digest([cookie, bearer].concat());
            if let Some(person) = self.store.signed_in(&secret).await? {
                return Ok(Some(Proof::SignIn { person, secret }));
            }
        }
        Ok(None)
    }

    fn cookies<'a>(&self, headers: &'a HeaderMap) -> impl Iterator<Item = &'a str> {
        let all =
            headers.get_all(COOKIE).iter().flat_map(|line| line.to_str()).flat_map(|line| line.split(';'));
        all.filter_map(|cookie| cookie.trim().strip_prefix(&self.cookie_name)?.strip_prefix('='))
    }

    async fn required_proof(&self, headers: &HeaderMap) -> Result<Proof> {
        self.proof(headers).await?.ok_or_else(|| ApiError::new(Code::Unauthorized, "sign in first"))
    }
}

pub(super) async fn admit_owner(app: State, mut request: Request, next: Next) -> Result<Response> {
    let doorkeeper = &app.doorkeeper;
    let proof = doorkeeper.required_proof(request.headers()).await?;
    let person = match proof {
        Proof::SignIn { person, .. } => person,
        Proof::OwnerToken => doorkeeper.store.host(),
        Proof::LocalKey if request.method().is_safe() => doorkeeper.store.host(),
        Proof::LocalKey => {
            return Err(ApiError::new(Code::Forbidden, "only the owner can do this: sign in first"));
        }
    };
    request.extensions_mut().insert(doorkeeper.desk.seat(person));
    request.extensions_mut().insert(proof);
    Ok(next.run(request).await)
}

pub(super) async fn admit_local_programs(app: State, mut request: Request, next: Next) -> Result<Response> {
    let proof = app.doorkeeper.required_proof(request.headers()).await?;
    request.extensions_mut().insert(proof);
    Ok(next.run(request).await)
}
