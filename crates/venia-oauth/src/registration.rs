//! Who Venia is to a provider: a given client, a metadata document, or one that it registers (RFC 7591).

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::challenge::{Scopes, join_scopes};
use crate::discovery::{Discovery, Provider, lists, no_sign_in};
use crate::reach::Zone;
use crate::web::{JSON, Web, post};
use crate::{Client, Error};

/// How a client proves itself at the token endpoint.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    None,
    ClientSecretPost,
    ClientSecretBasic,
}

impl Proof {
    /// The form comes first, because providers disagree on how to decode the header.
    fn with_secret(provider: &Provider) -> Self {
        let methods = &provider.token_endpoint_auth_methods_supported;
        if lists(methods, "client_secret_post") {
            Self::ClientSecretPost
        } else if lists(methods, "none") && !lists(methods, "client_secret_basic") {
            Self::None
        } else {
            Self::ClientSecretBasic
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    pub id: String,
    pub secret: Option<Arc<str>>,
    pub proof: Proof,
    /// What Venia registered itself with. `None` for a client that the person gave.
    pub terms: Option<Terms>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub callback: String,
    /// Providers may hold a client to these.
    pub scopes: Scopes,
}

impl Client {
    pub(crate) fn is_document(&self) -> bool {
        self.id.starts_with("https://") && self.secret.is_none()
    }
}

impl Registration {
    /// `None` for a metadata document that this provider would not read.
    pub fn given(client: &Client, provider: &Provider) -> Option<Self> {
        let usable = !client.is_document() || provider.client_id_metadata_document_supported == Some(true);
        usable.then(|| Self {
            id: client.id.clone(),
            secret: client.secret.as_deref().map(Into::into),
            proof: Proof::with_secret(provider),
            terms: None,
        })
    }

    pub fn suits(&self, wanted: &Terms) -> bool {
        let terms = self.terms.as_ref();
        terms.is_some_and(|terms| {
            terms.callback == wanted.callback && terms.scopes.is_superset(&wanted.scopes)
        })
    }

    pub async fn request(web: &Web, found: &Discovery, terms: Terms) -> Result<Self, Error> {
        let provider = &found.provider;
        let endpoint = provider.registration_endpoint.as_ref().ok_or(Error::NeedsClientId)?;
        let reply = web.send(endpoint, post(JSON), application(provider, &terms)).await?;
        let Some(id) = reply.text("client_id").filter(|_| reply.status.is_success()) else {
            let complaint = format!("the sign-in provider did not register Venia: {}", reply.complaint(&[]));
            return Err(match reply.status.as_u16() {
                _ if reply.is_passing_failure() => Error::Unavailable(complaint),
                400 => Error::Denied(complaint),
                _ if found.guessed => no_sign_in(),
                401 | 403 | 404 => Error::NeedsClientId,
                _ => Error::Denied(complaint),
            });
        };
        let proof = Proof::deserialize(&reply.json["token_endpoint_auth_method"]);
        Ok(Self {
            id: id.into(),
            secret: reply.text("client_secret").map(Into::into),
            proof: proof.unwrap_or_else(|_| Proof::with_secret(provider)),
            terms: Some(terms),
        })
    }
}

fn application(provider: &Provider, terms: &Terms) -> String {
    let (methods, grants) =
        (&provider.token_endpoint_auth_methods_supported, &provider.grant_types_supported);
    let public = methods.is_none() || lists(methods, "none");
    let local = Url::parse(&terms.callback).is_ok_and(|url| Zone::written_in(&url) == Some(Zone::Loopback));
    let mut grant_types = vec!["authorization_code"];
    if grants.is_none() || lists(grants, "refresh_token") {
        grant_types.push("refresh_token");
    }
    let mut application = json!({
        "client_name": "Venia",
        "application_type": if local { "native" } else { "web" },
        "redirect_uris": [terms.callback],
        "grant_types": grant_types,
        "response_types": ["code"],
        "token_endpoint_auth_method": if public { Proof::None } else { Proof::with_secret(provider) },
    });
    if !terms.scopes.is_empty() {
        application["scope"] = join_scopes(&terms.scopes).into();
    }
    application.to_string()
}
