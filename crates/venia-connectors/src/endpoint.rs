//! Checks what a person typed for a new connector.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hyper::header::{HeaderName, HeaderValue};
use hyper::{HeaderMap, Uri};
use serde::{Deserialize, Serialize};
use url::{Host, Url};
use utoipa::ToSchema;
use venia_store::{Program, Service};

use crate::variables;

/// Headers that belong to HTTP or to the protocol.
const RESERVED_HEADERS: [&str; 6] =
    ["connection", "content-length", "host", "mcp-protocol-version", "mcp-session-id", "transfer-encoding"];

/// The texts never repeat a value: it may be a key.
#[derive(Debug, thiserror::Error)]
pub enum BadEndpoint {
    #[error("the address cannot be used: {0}")]
    Address(String),
    #[error("plain http is only for this machine: use the service's https address")]
    Insecure,
    #[error("the header {0:?} cannot be sent: check its name, and that its value is plain text on one line")]
    Header(String),
    #[error("the program cannot be started: {0}")]
    Command(String),
}

/// What depends on a variable that is not set here is checked on connecting.
pub fn check_service(service: &Service) -> Result<(), BadEndpoint> {
    variables::in_service(service, None).map_or(Ok(()), |service| reach(&service).map(drop))
}

/// A WebSocket begins as an HTTP request.
pub(crate) fn as_http(url: &str) -> String {
    url.strip_prefix("ws").map_or(url.into(), |rest| format!("http{rest}"))
}

/// The address and headers of a service, ready for use.
pub(crate) fn reach(service: &Service) -> Result<(Uri, HeaderMap), BadEndpoint> {
    let bad = |problem: &str| BadEndpoint::Address(problem.into());
    let url = Url::parse(&as_http(&service.url)).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| bad("it should look like https://example.com/mcp"))?;
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if url.scheme() == "http" && !is_loopback {
        return Err(BadEndpoint::Insecure);
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(bad("give the name and password in an Authorization header"));
    }
    let header = |(name, value): (&String, &String)| {
        let name =
            HeaderName::try_from(name.trim()).ok().filter(|it| !RESERVED_HEADERS.contains(&it.as_str()))?;
        let mut value = HeaderValue::try_from(value.trim()).ok()?;
        value.set_sensitive(true);
        Some((name, value))
    };
    let headers =
        service.headers.iter().map(|pair| header(pair).ok_or_else(|| BadEndpoint::Header(pair.0.clone())));
    let address = Uri::try_from(url.as_str()).map_err(|error| bad(&error.to_string()))?;
    Ok((address, headers.collect::<Result<_, _>>()?))
}

/// A program, given as one `command_line` or as `command` and `args`.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProgram {
    /// Split into words as a shell would, but run without one.
    pub command_line: Option<String>,
    pub command: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// Where it runs. The home folder by default.
    pub folder: Option<String>,
}

impl NewProgram {
    pub fn check(self) -> Result<Program, BadEndpoint> {
        let bad = |problem: &str| BadEndpoint::Command(problem.into());
        let mut words = match (self.command_line, self.command) {
            (Some(line), None) if self.args.is_empty() => {
                // On Windows a backslash separates folders, and escapes nothing.
                let line = if cfg!(windows) { line.replace('\\', "\\\\") } else { line };
                let words = shlex::split(&line).ok_or_else(|| bad("a quotation mark is not closed"))?;
                words.into_iter().map(with_home).collect()
            }
            (None, Some(command)) => {
                [command].into_iter().chain(self.args).map(with_home).collect::<Vec<_>>()
            }
            _ => return Err(bad("give either a command line, or a command and its arguments")),
        };
        if words.first().is_none_or(String::is_empty) {
            return Err(bad("the command is empty"));
        }
        if let Some(name) = self.env.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
            return Err(bad(&format!("{name:?} is not a variable's name")));
        }
        let folder = PathBuf::from(with_home(self.folder.unwrap_or("~".into())));
        if !folder.is_absolute() && !folder.to_string_lossy().starts_with("${") {
            return Err(bad("its folder must be a whole path"));
        }
        Ok(Program { command: words.remove(0), args: words, env: self.env, folder })
    }
}

fn with_home(word: String) -> String {
    if word.starts_with('~') { venia_gate::with_home(&word).display().to_string() } else { word }
}
