//! Finds the keys in a connector's settings, and keeps them out of all that is shown.

use url::Url;
use venia_mcp::{Json, Malformed};
use venia_store::Endpoint;

const HIDDEN: &str = "[hidden]";

/// Anything shorter would be found in ordinary text.
const SHORTEST_KEY: usize = 8;

const SECRET_WORDS: [&str; 11] = [
    "auth",
    "authorization",
    "bearer",
    "cookie",
    "credential",
    "credentials",
    "pass",
    "pat",
    "pwd",
    "sig",
    "signature",
];
const SECRET_ENDINGS: [&str; 6] = ["key", "passphrase", "passwd", "password", "secret", "token"];

/// Names that say where a key is kept, or of what kind it is, and so are not one.
const HARMLESS_ENDINGS: [&str; 10] =
    ["dir", "file", "header", "host", "id", "mode", "path", "type", "uri", "url"];

pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn of(endpoint: &Endpoint) -> Self {
        let mut keys = keys_in(endpoint);
        keys.retain(|key| key.len() >= SHORTEST_KEY);
        // Inside a message, a key has the spelling of a JSON string.
        let escaped: Vec<String> =
            keys.iter().map(|key| Json::of(key).as_str().trim_matches('"').to_owned()).collect();
        Self::longest_first([escaped, keys].concat())
    }

    fn longest_first(mut keys: Vec<String>) -> Self {
        keys.retain(|key| !key.is_empty());
        keys.sort_by(|one, other| (other.len(), other).cmp(&(one.len(), one)));
        keys.dedup();
        Self(keys)
    }

    pub(crate) fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, key| text.replace(key, HIDDEN))
    }

    /// Fails only if a key stood outside a string, where nothing valid can take its place.
    pub(crate) fn hide_in(&self, json: Json) -> Result<Json, Malformed> {
        match self.0.iter().any(|key| json.as_str().contains(key)) {
            true => Json::parse(self.hide(json.as_str())),
            false => Ok(json),
        }
    }
}

/// The address or the command line, without its keys.
pub fn shown_address(endpoint: &Endpoint) -> String {
    let secrets = Secrets::longest_first(keys_in(endpoint));
    match endpoint {
        Endpoint::Service(service) => secrets.hide(&service.url),
        Endpoint::Program(program) => {
            let quoted = |word: String| {
                if word.is_empty() || word.contains(' ') { format!("\"{word}\"") } else { word }
            };
            let words = [&program.command].into_iter().chain(&program.args);
            words.map(|word| quoted(secrets.hide(word))).collect::<Vec<_>>().join(" ")
        }
    }
}

fn keys_in(endpoint: &Endpoint) -> Vec<String> {
    match endpoint {
        Endpoint::Service(service) => {
            let headers = service.headers.iter().flat_map(|(name, value)| keys_named(name, value));
            headers.chain(keys_in_url(&service.url)).collect()
        }
        Endpoint::Program(program) => {
            let variables = program.env.iter().map(|(name, value)| (&**name, &**value));
            let flags =
                program.args.windows(2).filter(|pair| pair[0].starts_with('-') && !pair[1].starts_with('-'));
            let flags = flags.map(|pair| (&*pair[0], &*pair[1]));
            // `--key=value`, `KEY=value` and `Authorization: value`.
            let joined = program.args.iter().filter_map(|arg| arg.split_once(['=', ':']));
            let named =
                variables.chain(flags).chain(joined).flat_map(|(name, value)| keys_named(name, value));
            named.chain(program.args.iter().flat_map(|arg| keys_in_url(arg))).collect()
        }
    }
}

fn keys_named(name: &str, value: &str) -> Vec<String> {
    let value = value.trim();
    if !is_secret_name(name) {
        return keys_in_url(value);
    }
    // A server may echo "Bearer abc" without its scheme.
    [Some(value), value.split_once(' ').map(|(_, key)| key)].into_iter().flatten().map(String::from).collect()
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|character: char| !character.is_alphanumeric()).collect();
    let is_secret =
        |word: &&str| SECRET_WORDS.contains(word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end));
    words.iter().any(is_secret) && !words.last().is_some_and(|last| HARMLESS_ENDINGS.contains(last))
}

fn keys_in_url(text: &str) -> Vec<String> {
    let Some(url) = Url::parse(text).ok().filter(Url::has_host) else { return Vec::new() };
    let query = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let in_query = query.filter(|(name, _)| is_secret_name(name)).map(|(_, value)| value);
    // Some services put the key in the path.
    let looks_random =
        |part: &&str| part.len() >= 24 && part.contains(|character: char| character.is_ascii_digit());
    let in_path = url.path().split('/').filter(looks_random);
    url.password().into_iter().chain(in_query).chain(in_path).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NewProgram;

    fn program(line: &str, env: &[(&str, &str)]) -> Endpoint {
        let env = env.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let folder = Some(std::env::temp_dir().display().to_string());
        let program = NewProgram { command_line: Some(line.into()), env, folder, ..NewProgram::default() };
        Endpoint::Program(program.check().unwrap())
    }

    #[test]
    fn keys_on_a_command_line_are_not_shown() {
        let line = "server --api-key k3y-one --token=k3y-two --header 'Authorization: Bearer k3y-three' \
                    postgres://me:k3y-four@db.example.com/shop --key-file /keys/a.pem /srv/files";
        assert_eq!(
            shown_address(&program(line, &[])),
            "server --api-key [hidden] --token=[hidden] --header \"Authorization: [hidden]\" \
             postgres://me:[hidden]@db.example.com/shop --key-file /keys/a.pem /srv/files"
        );
    }

    #[test]
    fn an_echoed_key_is_hidden_and_other_settings_are_not() {
        let secrets =
            Secrets::of(&program("server", &[("MAIL_TOKEN", "ab\"cd-12345"), ("NODE_ENV", "production")]));
        let echo = secrets.hide_in(Json::of(&["production", "token ab\"cd-12345"])).unwrap();
        assert_eq!(echo.as_str(), r#"["production","token [hidden]"]"#);
    }
}
