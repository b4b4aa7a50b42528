//! From a service's address to the provider that signs people in for it (RFC 9728 and RFC 8414).

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::Error;
use crate::challenge::{Challenge, Scopes};
use crate::web::{Web, host, quote};

/// A service, as it describes itself.
#[derive(Deserialize)]
pub struct Resource {
    pub resource: String,
    pub authorization_servers: Vec<String>,
    pub scopes_supported: Option<Scopes>,
}

/// An authorization server, as it describes itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Provider {
    pub issuer: String,
    pub authorization_endpoint: Url,
    pub token_endpoint: Url,
    pub registration_endpoint: Option<Url>,
    pub revocation_endpoint: Option<Url>,
    #[serde(skip_serializing)]
    pub scopes_supported: Option<Scopes>,
    pub grant_types_supported: Option<Vec<String>>,
    pub code_challenge_methods_supported: Option<Vec<String>>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    pub client_id_metadata_document_supported: Option<bool>,
    pub authorization_response_iss_parameter_supported: Option<bool>,
}

pub struct Discovery {
    pub resource: String,
    pub scopes: Scopes,
    pub provider: Provider,
    /// Nothing was published, so the endpoints are the defaults of revision 2025-03-26.
    pub guessed: bool,
}

pub fn no_sign_in() -> Error {
    Error::Denied("the service refuses access and offers no sign-in: it needs a valid key".into())
}

pub fn lists(list: &Option<Vec<String>>, item: &str) -> bool {
    list.iter().flatten().any(|listed| listed == item)
}

/// The service's address without its query, which may hold a key.
pub fn canonical(service: &Url) -> String {
    let path = if service.path() == "/" { "" } else { service.path() };
    service.origin().ascii_serialization() + path
}

/// Keeps to the `known` issuer for as long as the service names it.
pub async fn discover(
    web: &Web,
    service: &Url,
    challenge: &Challenge,
    known: Option<&str>,
) -> Result<Discovery, Error> {
    if web.reach.check(service).is_err() {
        return Err(Error::Denied(
            "the service refuses access: it needs a valid key, or https to sign in".into(),
        ));
    }
    let Some(resource) = find_resource(web, service, challenge).await? else {
        let issuer = service.origin().ascii_serialization();
        let published = find_provider(web, &issuer).await?;
        let guessed = published.is_none();
        let provider = published.unwrap_or_else(|| Provider::by_default(issuer, service));
        return Ok(Discovery { resource: canonical(service), scopes: Scopes::new(), provider, guessed });
    };
    let issuer = known.filter(|known| resource.names(known));
    let issuer =
        issuer.or(resource.authorization_servers.first().map(String::as_str)).ok_or_else(no_sign_in)?;
    let provider = find_provider(web, issuer).await?.ok_or_else(|| {
        Error::Invalid(format!("the sign-in provider {} does not describe itself", quote(issuer, None, &[])))
    })?;
    let scopes = resource.scopes_supported.unwrap_or_default();
    Ok(Discovery { resource: resource.resource, scopes, provider, guessed: false })
}

pub async fn find_resource(
    web: &Web,
    service: &Url,
    challenge: &Challenge,
) -> Result<Option<Resource>, Error> {
    let named = challenge.metadata.as_deref().and_then(|address| service.join(address).ok());
    let usual = [service.path().trim_end_matches('/'), ""]
        .map(|path| at(service, &format!("/.well-known/oauth-protected-resource{path}")));
    let places = named.into_iter().chain(usual).collect();
    let Some(document) = first_document(web, places, "authorization_servers").await? else { return Ok(None) };
    let resource: Resource = serde_json::from_value(document)
        .map_err(|_| Error::Invalid("the service's description of its sign-in is malformed".into()))?;
    if !covers(&resource.resource, service) {
        let other = quote(&resource.resource, None, &[]);
        return Err(Error::Invalid(format!("the service asks for a sign-in to another address, {other}")));
    }
    Ok(Some(resource))
}

async fn find_provider(web: &Web, issuer: &str) -> Result<Option<Provider>, Error> {
    let address = Url::parse(issuer)
        .map_err(|_| Error::Invalid("the service names a malformed sign-in provider".into()))?;
    let path = address.path().trim_end_matches('/');
    let places = [
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    let places = places.iter().map(|path| at(&address, path)).collect();
    let Some(document) = first_document(web, places, "issuer").await? else { return Ok(None) };
    let invalid = |fault| Error::Invalid(format!("the sign-in provider at {} {fault}", host(&address)));
    let provider: Provider =
        serde_json::from_value(document).map_err(|_| invalid("describes itself badly"))?;
    if !same_issuer(&provider.issuer, issuer) {
        return Err(invalid("claims to be another issuer"));
    }
    if !lists(&provider.code_challenge_methods_supported, "S256") {
        return Err(invalid("does not offer PKCE with S256, which keeps a sign-in from being stolen"));
    }
    web.reach.check(&provider.authorization_endpoint)?;
    web.reach.check(&provider.token_endpoint)?;
    Ok(Some(provider))
}

/// Many sites answer any address with something, so a document is known by a `field` that it must have.
async fn first_document(web: &Web, mut places: Vec<Url>, field: &str) -> Result<Option<Value>, Error> {
    places.dedup();
    let mut failure = None;
    for place in places {
        match web.get(&place).await {
            Ok(reply) if reply.status.is_success() && !reply.json[field].is_null() => {
                return Ok(Some(reply.json));
            }
            Ok(reply) if reply.is_passing_failure() => {
                failure.get_or_insert(Error::Unavailable(format!(
                    "{} answers {}",
                    host(&place),
                    reply.status
                )));
            }
            Ok(_) => {}
            // Behind a proxy, services often misname their own address, and the usual places still work.
            Err(error @ Error::Invalid(_)) => drop(failure.get_or_insert(error)),
            Err(error) => return Err(error),
        }
    }
    failure.map_or(Ok(None), Err)
}

fn at(origin: &Url, path: &str) -> Url {
    let mut url = origin.clone();
    url.set_path(path);
    url.set_query(None);
    url
}

/// A final slash is overlooked: both spellings have the same well-known addresses, so the same owner.
fn same_issuer(one: &str, other: &str) -> bool {
    one.trim_end_matches('/') == other.trim_end_matches('/')
}

/// Whether `resource` is the service or a folder above it.
fn covers(resource: &str, service: &Url) -> bool {
    Url::parse(resource).is_ok_and(|resource| {
        let below = service.path().strip_prefix(resource.path().trim_end_matches('/'));
        resource.origin() == service.origin()
            && resource.fragment().is_none()
            && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
    })
}

impl Resource {
    pub fn names(&self, issuer: &str) -> bool {
        self.authorization_servers.iter().any(|named| same_issuer(named, issuer))
    }
}

impl Provider {
    fn by_default(issuer: String, service: &Url) -> Self {
        Self {
            issuer,
            authorization_endpoint: at(service, "/authorize"),
            token_endpoint: at(service, "/token"),
            registration_endpoint: Some(at(service, "/register")),
            revocation_endpoint: None,
            scopes_supported: None,
            grant_types_supported: None,
            code_challenge_methods_supported: None,
            token_endpoint_auth_methods_supported: None,
            client_id_metadata_document_supported: None,
            authorization_response_iss_parameter_supported: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_covers_only_what_is_at_or_below_it() {
        let service = "https://example.com/team/mcp?key=1".parse().unwrap();
        for (resource, covered) in [
            ("https://example.com", true),
            ("https://EXAMPLE.com:443/team/", true),
            ("https://example.com/team/mcp/", true),
            ("https://example.com/te", false),
            ("https://example.com/team/mcp/more", false),
            ("https://example.com:8443/team/mcp", false),
            ("https://other.example.com/team/mcp", false),
        ] {
            assert_eq!(covers(resource, &service), covered, "{resource}");
        }
    }
}
