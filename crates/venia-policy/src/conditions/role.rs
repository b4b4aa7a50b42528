//! Whether an argument says where a call goes. Text does, unless its name shows that it does not.

use serde_json::Value;

use super::fields::folded;
use crate::address::holds_web_address;
use crate::paths::starts_like_path;
use crate::vocabulary::{
    ADDRESSES, AUDIENCES, CONTENT, DESTINATIONS, ENVELOPES, IDENTIFIERS, MEASURES, OPTIONS, PATHS,
};
use crate::words::{ends_in_any_case, items, words};

/// What an argument's name says about its values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A destination through and through, whatever its parts are called.
    Envelope,
    Destination,
    Content,
    Option,
    /// An option in which long numbers and `#00ff00` are at home.
    Measure,
    Unknown,
}

impl Role {
    pub fn of(key: &str, parent: Self) -> Self {
        let names_envelope = ENVELOPES.occur_in(key) && !ends_in_any_case(key, "type");
        if parent == Self::Envelope || names_envelope || looks_like_destination(key) {
            Self::Envelope
        } else if CONTENT.end(key) && !words(key).any(|word| word.eq_ignore_ascii_case("to")) {
            Self::Content
        } else if parent == Self::Destination || names_destination(key) || names_destination(&folded(key)) {
            Self::Destination
        } else if MEASURES.end(key) {
            Self::Measure
        } else if OPTIONS.end(key) {
            Self::Option
        } else {
            Self::Unknown
        }
    }

    pub fn is_destination(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Envelope | Self::Destination, _) | (Self::Unknown, Value::String(_)) => true,
            (Self::Measure, Value::String(text)) if is_figure(text) => false,
            (Self::Measure | Self::Option, Value::String(text)) => {
                looks_like_destination(text) || AUDIENCES.has(text.trim())
            }
            (Self::Option | Self::Unknown, Value::Number(number)) => {
                number.as_f64().is_some_and(|number| is_phone_number(&number.to_string()))
            }
            _ => false,
        }
    }
}

fn names_destination(key: &str) -> bool {
    let lists = [DESTINATIONS, AUDIENCES, PATHS, ADDRESSES];
    let is_place = |word: &str| lists.iter().any(|list| list.has_noun(word));
    // Without capitals or separators, `channelid` is one word.
    let is_compound = |word: &str| {
        let endings = ["id", "ids", "name", "list", "number"];
        endings.into_iter().filter_map(|ending| word.strip_suffix(ending)).any(is_place)
    };
    // By itself a number is one to call, while `issue_number` stays within its repository.
    matches!(key, "number" | "numbers")
        || IDENTIFIERS.end(key)
        || words(key).any(|word| is_place(word) || is_compound(word))
}

fn looks_like_destination(text: &str) -> bool {
    let text = text.trim();
    let is_web_address = holds_web_address(items(text).next().unwrap_or_default());
    let is_path = starts_like_path(text) && !text.contains('\n');
    let is_recipient = |item: &str| {
        is_email_address(item) || is_handle(item) || (item.contains('+') && is_phone_number(item))
    };
    is_web_address || is_path || text.split([',', ';']).any(is_phone_number) || items(text).any(is_recipient)
}

fn is_email_address(text: &str) -> bool {
    text.split_once('@').is_some_and(|(user, domain)| {
        !user.is_empty()
            && domain.rsplit_once('.').is_some_and(|(_, top)| top.starts_with(char::is_alphabetic))
    })
}

fn is_handle(text: &str) -> bool {
    text.strip_prefix(['@', '#'])
        .is_some_and(|name| name.starts_with(|first: char| first.is_alphanumeric() || first == '_'))
}

/// Seven to fifteen digits, grouped in any way but as a date or a decimal, after any label such as `tel:`.
fn is_phone_number(text: &str) -> bool {
    let labelled = text.split_once(':').filter(|(label, _)| label.trim().chars().all(char::is_alphabetic));
    let number = labelled.map_or(text, |(_, number)| number).trim();
    let is_date = || number.split('-').map(str::len).eq([4, 2, 2]);
    let is_decimal = || number.matches('.').count() == 1;
    number.chars().all(|mark| mark.is_ascii_digit() || "+-(). ".contains(mark))
        && (7..=15).contains(&number.bytes().filter(u8::is_ascii_digit).count())
        && (number.starts_with('+') || !(is_date() || is_decimal()))
}

fn is_figure(text: &str) -> bool {
    text.trim_start_matches('#').chars().all(|digit| digit.is_ascii_hexdigit())
}
