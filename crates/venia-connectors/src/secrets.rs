//! Finds the keys in a connector's settings, and keeps them out of all that is shown.

use std::path::Path;
use std::sync::Arc;

use url::Url;
use venia_mcp::{Json, Malformed};
use venia_store::Endpoint;

use crate::SignIn;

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

const KEY_PREFIXES: [&str; 11] =
    ["AIza", "AKIA", "eyJ", "gho_", "ghp_", "github_pat_", "glpat-", "rk_", "sk-", "sk_", "xox"];

/// Names that say where a key is kept, or of what kind it is, and so are not one.
const HARMLESS_ENDINGS: [&str; 10] =
    ["dir", "file", "header", "host", "id", "mode", "path", "type", "uri", "url"];

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    /// What to look for and what to put in its place, longest first.
    masks: Vec<(String, String)>,
    /// Its tokens change as they are renewed.
    sign_in: Option<Arc<SignIn>>,
}

impl Secrets {
    /// For what the server says, where hiding an ordinary word would damage the person's data.
    pub(crate) fn of(endpoint: &Endpoint, sign_in: Option<Arc<SignIn>>) -> Self {
        let masks = keys_in(endpoint).into_iter().flat_map(|key| match looks_like_a_key(&key) {
            true => vec![(key, HIDDEN.into())],
            false => vec![(format!(":{key}@"), format!(":{HIDDEN}@"))],
        });
        let masks = masks.flat_map(|(key, mask)| spellings(key).map(|spelling| (spelling, mask.clone())));
        Self { sign_in, ..Self::longest_first(masks.collect()) }
    }

    fn longest_first(mut masks: Vec<(String, String)>) -> Self {
        masks.sort_by(|one, other| (other.0.len(), &other.0).cmp(&(one.0.len(), &one.0)));
        masks.dedup();
        Self { masks, sign_in: None }
    }

    fn tokens(&self) -> impl Iterator<Item = Arc<str>> {
        self.sign_in.iter().flat_map(|it| it.account.secrets()).filter(|token| token.len() >= SHORTEST_KEY)
    }

    pub(crate) fn hide(&self, text: &str) -> String {
        let text = self.tokens().fold(text.to_owned(), |text, token| text.replace(&*token, HIDDEN));
        self.masks.iter().fold(text, |text, (key, mask)| text.replace(key, mask))
    }

    /// Fails only if a key stood outside a string, where nothing valid can take its place.
    pub(crate) fn hide_in(&self, json: Json) -> Result<Json, Malformed> {
        let text = json.as_str();
        match self.masks.iter().any(|(key, _)| text.contains(key))
            || self.tokens().any(|token| text.contains(&*token))
        {
            true => Json::parse(self.hide(text)),
            false => Ok(json),
        }
    }
}

/// As it is, and as the JSON writers of common languages escape it.
fn spellings(key: String) -> [String; 5] {
    let quoted = Json::of(&key).to_string();
    let plain = quoted[1..quoted.len() - 1].to_owned();
    let escaping = |these: &str, escape: fn(u32) -> String| {
        plain.chars().map(|it| if these.contains(it) { escape(it.into()) } else { it.into() }).collect()
    };
    let (go, dotnet) =
        (escaping("<>&", |it| format!("\\u{it:04x}")), escaping("<>&+'", |it| format!("\\u{it:04X}")));
    [plain.replace('/', "\\/"), go, dotnet, plain, key]
}

fn looks_like_a_key(value: &str) -> bool {
    value.len() >= SHORTEST_KEY && (value.len() >= 16 || !value.chars().all(char::is_alphabetic))
}

/// The address or the command line, without its keys.
pub fn shown_address(endpoint: &Endpoint) -> String {
    let secrets =
        Secrets::longest_first(keys_in(endpoint).into_iter().map(|key| (key, HIDDEN.into())).collect());
    match endpoint {
        Endpoint::Borrowed(borrowed) => borrowed.host.to_string(),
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

/// The names of its headers or variables.
pub fn key_names(endpoint: &Endpoint) -> Vec<String> {
    match endpoint {
        Endpoint::Service(service) => service.headers.keys().cloned().collect(),
        Endpoint::Program(program) => program.env.keys().cloned().collect(),
        Endpoint::Borrowed(_) => Vec::new(),
    }
}

fn keys_in(endpoint: &Endpoint) -> Vec<String> {
    let mut keys: Vec<String> = match endpoint {
        Endpoint::Service(service) => {
            let headers = service.headers.iter().flat_map(|(name, value)| keys_named(name, value));
            headers.chain(keys_in_url(&service.url)).chain(service.client_secret.clone()).collect()
        }
        Endpoint::Program(program) => {
            let variables = program.env.iter().map(|(name, value)| (&**name, &**value));
            let takes_value = |pair: &&[String]| {
                pair[0].starts_with('-') && !pair[0].contains('=') && !pair[1].starts_with('-')
            };
            let flags = program.args.windows(2).filter(takes_value).map(|pair| (&*pair[0], &*pair[1]));
            let named = variables.chain(flags).flat_map(|(name, value)| keys_named(name, value));
            named.chain(program.args.iter().flat_map(|arg| keys_inside(arg))).collect()
        }
        Endpoint::Borrowed(_) => Vec::new(),
    };
    // A path says where something is, and a variable's name is not its value.
    keys.retain(|key| {
        !key.is_empty()
            && !key.contains("${")
            && !Path::new(key).try_exists().is_ok_and(|it| it && key.contains('/'))
    });
    keys
}

fn keys_named(name: &str, value: &str) -> Vec<String> {
    let value = value.trim();
    let value =
        value.strip_suffix('}').and_then(|it| it.split_once(":-")).map_or(value, |(_, default)| default);
    if !is_secret_name(name) && !value.starts_with("Bearer ") && !value.starts_with("Basic ") {
        return keys_inside(value);
    }
    // A server may echo "Bearer abc" without its scheme.
    [Some(value), value.split_once(' ').map(|(_, key)| key)].into_iter().flatten().map(String::from).collect()
}

/// Keys within one value: in an address, in JSON, or in pairs such as `--env=KEY=value` and `a=1;Password=2`.
fn keys_inside(text: &str) -> Vec<String> {
    let pairs = text.match_indices(['=', ':']).filter_map(|(at, _)| {
        let before = text[..at].trim_end_matches(['"', '\'', ' ']);
        let name = before.rsplit(|it: char| !it.is_alphanumeric() && !"-_".contains(it)).next()?;
        let value =
            text[at + 1..].trim_start_matches(['"', '\'', ' ']).split(['"', '\'', ';', '&']).next()?;
        is_secret_name(name).then(|| keys_named(name, value))
    });
    let addresses = text.split(['=', '"', ' ']).chain([text]).flat_map(keys_in_url);
    let by_prefix = text
        .split(['=', '"', ' ', ':'])
        .filter(|word| word.len() >= 20 && KEY_PREFIXES.iter().any(|it| word.starts_with(it)));
    pairs.flatten().chain(addresses).chain(by_prefix.map(String::from)).collect()
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|character: char| !character.is_alphanumeric()).collect();
    let is_secret =
        |word: &&str| SECRET_WORDS.contains(word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end));
    words.iter().any(is_secret)
        && !words.contains(&"no")
        && !words.last().is_some_and(|last| HARMLESS_ENDINGS.contains(last))
}

fn keys_in_url(text: &str) -> Vec<String> {
    let Some(url) = Url::parse(text).ok().filter(Url::has_host) else { return Vec::new() };
    let query = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let in_query = query.filter(|(name, _)| is_secret_name(name) || *name == "code").map(|(_, value)| value);
    // Some services put the key in the path.
    let looks_random =
        |part: &&str| part.len() >= 24 && part.contains(|character: char| character.is_ascii_digit());
    let in_path = url.path().split('/').filter(looks_random);
    // A name with no password is the key itself.
    url.password()
        .or(Some(url.username()).filter(looks_random))
        .into_iter()
        .chain(in_query)
        .chain(in_path)
        .map(String::from)
        .collect()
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
        let secrets = Secrets::of(
            &program("server", &[("MAIL_TOKEN", "ab\"cd-12345"), ("NODE_ENV", "production")]),
            None,
        );
        let echo = secrets.hide_in(Json::of(&["production", "token ab\"cd-12345"])).unwrap();
        let slashed = Secrets::of(&program("server", &[("HEADER", "Bearer ab/cd+12345")]), None);
        assert_eq!(slashed.hide(r"ab\/cd+12345 ab/cd\u002B12345"), "[hidden] [hidden]");
        assert_eq!(echo.as_str(), r#"["production","token [hidden]"]"#);
    }

    #[test]
    fn keys_are_found_inside_other_values() {
        let line = r#"server '--header=Authorization: Bearer k1' --env=API_KEY=k2 '{"apiKey": "k3"}' 'Host=db;Password=k4'"#;
        assert_eq!(
            shown_address(&program(line, &[])),
            r#"server "--header=Authorization: [hidden]" --env=API_KEY=[hidden] "{"apiKey": "[hidden]"}" Host=db;Password=[hidden]"#
        );
    }

    #[test]
    fn a_password_that_is_an_ordinary_word_is_hidden_only_as_a_password() {
        let secrets =
            Secrets::of(&program("server --no-auth site-2024 postgres://me:postgres@db/shop", &[]), None);
        assert_eq!(
            secrets.hide("postgres:16 in site-2024 at me:postgres@db"),
            "postgres:16 in site-2024 at me:[hidden]@db"
        );
    }
}
