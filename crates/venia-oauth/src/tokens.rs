//! Getting tokens from a provider, and giving them back (RFC 7009).

use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::header::AUTHORIZATION;
use url::{Url, form_urlencoded};

use crate::challenge::split_scopes;
use crate::record::{Record, Tokens};
use crate::registration::Proof;
use crate::web::{Reply, Web, form_encoded, post};
use crate::{Error, Revocation};

pub enum Failure {
    /// The provider no longer honours the code or the refresh token.
    Grant(String),
    /// The provider does not recognise the client.
    Client(String),
    Other(Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Grant(complaint) | Failure::Client(complaint) => Self::Denied(complaint),
            Failure::Other(error) => error,
        }
    }
}

impl Record {
    pub async fn redeem(
        &self,
        web: &Web,
        code: &str,
        verifier: &str,
        callback: &str,
    ) -> Result<Tokens, Failure> {
        let form = [("grant_type", "authorization_code"), ("redirect_uri", callback)];
        self.obtain(web, &form, &[("code", code), ("code_verifier", verifier)]).await
    }

    pub async fn refresh(&self, web: &Web, token: &str) -> Result<Tokens, Failure> {
        self.obtain(web, &[("grant_type", "refresh_token")], &[("refresh_token", token)]).await
    }

    pub async fn revoke(&self, web: &Web) -> Revocation {
        let mut outcome = Revocation::Revoked;
        for record in self.with_earlier() {
            let revocation = record.revoke_tokens(web).await;
            if outcome == Revocation::Revoked {
                outcome = revocation;
            }
        }
        outcome
    }

    async fn revoke_tokens(&self, web: &Web) -> Revocation {
        let Some(tokens) = &self.tokens else { return Revocation::Revoked };
        let Some(endpoint) = &self.provider.revocation_endpoint else { return Revocation::NotSupported };
        let refresh = tokens.refresh.iter().map(|token| ("refresh_token", token));
        let mut failure = None;
        for (kind, token) in refresh.chain([("access_token", &tokens.access)]) {
            match self.submit(web, endpoint, &[("token_type_hint", kind)], &[("token", token)]).await {
                Ok((reply, _)) if reply.status.is_success() => {}
                // Self-contained access tokens cannot be recalled. They run out, and nothing renews them.
                Ok((reply, _)) if reply.text("error") == Some("unsupported_token_type") => {
                    if kind == "refresh_token" || tokens.refresh.is_none() {
                        failure.get_or_insert(Revocation::NotSupported);
                    }
                }
                Ok((_, complaint)) => drop(failure.get_or_insert(Revocation::Failed(complaint))),
                Err(error) => return Revocation::Failed(error.to_string()),
            }
        }
        failure.unwrap_or(Revocation::Revoked)
    }

    async fn obtain(&self, web: &Web, open: &Form<'_>, secret: &Form<'_>) -> Result<Tokens, Failure> {
        let (open, asked_at) = ([open, &[("resource", &self.resource)]].concat(), SystemTime::now());
        let submitted = self.submit(web, &self.provider.token_endpoint, &open, secret).await;
        let (reply, complaint) = submitted.map_err(Failure::Other)?;
        if let Some(tokens) = self.tokens_in(&reply, asked_at) {
            return Ok(tokens);
        }
        // Only a refusal in OAuth's own words is final: a firewall's or a portal's page is not.
        Err(match reply.text("error").filter(|_| !reply.is_passing_failure()) {
            Some("invalid_client" | "unauthorized_client") => Failure::Client(complaint),
            Some(_) => Failure::Grant(complaint),
            None if reply.status.is_success() => {
                Failure::Other(Error::Unavailable("the sign-in provider sent no usable token".into()))
            }
            None => Failure::Other(Error::Unavailable(complaint)),
        })
    }

    /// What a renewal leaves out stays as it was.
    fn tokens_in(&self, reply: &Reply, asked_at: SystemTime) -> Option<Tokens> {
        let fits_a_header = |token: &&str| token.bytes().all(|byte| byte.is_ascii_graphic());
        let access =
            reply.text("access_token").filter(fits_a_header).filter(|_| reply.status.is_success())?;
        let old = self.tokens.as_ref();
        let old_scopes = old.map_or(&self.asked, |old| &old.scopes);
        let tokens = Tokens {
            access: access.into(),
            refresh: reply.text("refresh_token").map(Into::into).or_else(|| old?.refresh.clone()),
            scopes: reply.text("scope").map_or_else(|| old_scopes.clone(), split_scopes),
            renew_at: None,
            expires_at: None,
        };
        let seconds = reply.json["expires_in"].as_f64().or_else(|| reply.text("expires_in")?.parse().ok());
        let lifetime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Some(match lifetime.filter(|lifetime| !lifetime.is_zero()) {
            Some(lifetime) => tokens.lasting(lifetime, asked_at),
            None => tokens,
        })
    }

    /// Posts a form as this client. With the reply comes what to tell the person if it is a refusal.
    async fn submit(
        &self,
        web: &Web,
        endpoint: &Url,
        open: &Form<'_>,
        secret: &Form<'_>,
    ) -> Result<(Reply, String), Error> {
        let client = &self.registration;
        let (mut request, mut form) = (post("application/x-www-form-urlencoded"), [open, secret].concat());
        let mut basic = String::new();
        match (client.proof, client.secret.as_deref()) {
            (Proof::ClientSecretBasic, Some(secret)) => {
                basic =
                    BASE64_STANDARD.encode(format!("{}:{}", form_encoded(&client.id), form_encoded(secret)));
                request = request.header(AUTHORIZATION, format!("Basic {basic}"));
            }
            (Proof::ClientSecretPost, Some(secret)) => {
                form.extend([("client_id", client.id.as_str()), ("client_secret", secret)]);
            }
            _ => form.push(("client_id", &client.id)),
        }
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let reply = web.send(endpoint, request, body).await?;
        let sent = secret.iter().map(|(_, value)| *value).chain([basic.as_str()]);
        let secrets = Vec::from_iter(sent.chain(self.secrets().map(|secret| &**secret)));
        let complaint = format!("the sign-in provider answers {}", reply.complaint(&secrets));
        Ok((reply, complaint))
    }
}

type Form<'a> = [(&'a str, &'a str)];
