//! Recognising web addresses. What one points at is always left to the `url` crate, which reads it
//! the way a browser does.

use url::{Host, Url};

use crate::words::{ends_in_any_case, items};

const WEB_SCHEMES: [&str; 4] = ["http", "https", "ws", "wss"];

/// Whether an `http`, `https`, `ws`, `wss` or `www.` address occurs anywhere in `text`.
pub(crate) fn holds_web_address(text: &str) -> bool {
    text.bytes().enumerate().filter(|(_, mark)| matches!(mark, b':' | b'.')).any(|(at, mark)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let ends_in_word = |word: &str| {
            ends_in_any_case(before, word) && !before[..at - word.len()].ends_with(char::is_alphabetic)
        };
        if mark == b'.' {
            return ends_in_word("www") && after.starts_with(char::is_alphanumeric);
        }
        // Browsers need no slashes after these schemes, and skip tabs and line breaks within them.
        let goes_on = after.starts_with(|next: char| !next.is_whitespace());
        (goes_on && WEB_SCHEMES.into_iter().any(ends_in_word))
            || (after.trim_start_matches(is_skipped).starts_with(['/', '\\']) && ends_in_scheme(before))
    })
}

fn ends_in_scheme(text: &str) -> bool {
    WEB_SCHEMES.into_iter().any(|scheme| {
        let mut letters = text.chars().rev().filter(|letter| !is_skipped(*letter));
        scheme
            .chars()
            .rev()
            .all(|known| letters.next().is_some_and(|found| found.eq_ignore_ascii_case(&known)))
    })
}

/// The characters that URL parsers drop wherever they stand.
pub(crate) fn is_skipped(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r')
}

/// Whether the value of a parameter meant for addresses names a host, as `example.com/page` does and
/// `/notes.md` or `sales` does not.
pub(crate) fn is_host(text: &str) -> bool {
    items(text).chain([text]).any(|item| {
        let is_path = item.starts_with(['/', '.']) && !item.starts_with("//");
        !is_path
            && host_of(item).is_some_and(|host| match host {
                Host::Domain(name) => name.contains('.') || name == "localhost",
                // A short number parses as an address too, but is far more likely an id.
                Host::Ipv4(address) => item.contains('.') || address.octets()[0] != 0,
                Host::Ipv6(_) => true,
            })
    })
}

/// The normalised host of an address written with or without a scheme.
pub(crate) fn host_of(text: &str) -> Option<Host> {
    let text = text.trim();
    if let Ok(address) = text.parse() {
        return Some(Host::Ipv6(address));
    }
    let with_scheme = Url::parse(text).ok().filter(|url| url.has_host() || text.contains("://"));
    let url = with_scheme.or_else(|| Url::parse(&format!("http://{text}")).ok())?;
    Host::parse(url.host_str()?.trim_end_matches('.')).ok()
}

/// The site (`host` or `host:port`) of a string that is one web address and can be read in no other way.
pub(crate) fn site_of(text: &str) -> Option<String> {
    let (_, rest) = text.split_once("://")?;
    let (authority, tail) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    // Parsers disagree about each of these, and the connector's may not be ours.
    let is_ambiguous = text.contains(|mark: char| mark.is_whitespace() || mark.is_control() || mark == '\\')
        || authority.is_empty()
        || authority.contains(['@', '%'])
        || holds_web_address(tail);
    let url = Url::parse(text).ok().filter(|url| !is_ambiguous && WEB_SCHEMES.contains(&url.scheme()))?;
    Some(url.authority().to_owned())
}

/// The runs of `text` that could each be a host, with any port still attached.
pub(crate) fn authorities(text: &str) -> impl Iterator<Item = &str> {
    text.split(|mark| !is_host_character(mark) && !matches!(mark, ':' | '[' | ']'))
        .filter(|run| !run.is_empty())
}

pub(crate) fn is_host_character(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, '.' | '-' | '_' | '%')
        || (!character.is_ascii() && !character.is_whitespace())
}
