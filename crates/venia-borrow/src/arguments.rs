//! Whether arguments come out of a program meaning what they meant going in.
//!
//! Both programs parse them and write them again. That may reorder keys and respell numbers (`1.0`
//! as `1`), which changes nothing, or round a number or drop a key, which is another call than the
//! one that was approved.

use serde_json::Value;
use venia_mcp::Json;

use crate::Host;

/// The arguments as a tree, or why they must not be sent through `host`.
pub(crate) fn check(host: Host, arguments: &Json) -> Result<Value, String> {
    let tree = arguments.to_value().map_err(|cause| format!("The arguments cannot be read: {cause}"))?;
    if !tree.is_object() {
        return Err("The arguments must be an object.".into());
    }
    if let Some(number) = numbers(arguments.as_str()).find(|number| !survives(host, number)) {
        return Err(format!(
            "{host} would change the number {number:.40}. Send it as text, if the tool allows."
        ));
    }
    let lost = match host {
        Host::Claude => tree.get("__proto__").map(|_| "__proto__"),
        Host::Codex => parser_key(&tree),
    };
    match lost {
        Some(key) => Err(format!("{host} would not pass on the key {key:.40}.")),
        None => Ok(tree),
    }
}

/// Equal but for the order of keys and the spelling of numbers.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.to_string().parse::<f64>() == b.to_string().parse(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// A key that Codex's JSON library takes as an instruction to itself.
fn parser_key(value: &Value) -> Option<&str> {
    match value {
        Value::Array(items) => items.iter().find_map(parser_key),
        Value::Object(members) => members.iter().find_map(|(key, value)| {
            if key.starts_with("$serde_json::private::") { Some(key.as_str()) } else { parser_key(value) }
        }),
        _ => None,
    }
}

/// The numbers of a JSON text as they are written, which a parsed tree no longer knows.
fn numbers(json: &str) -> impl Iterator<Item = &str> {
    let (mut in_string, mut escaped) = (false, false);
    let is_between_numbers = move |c: char| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        in_string || !matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E')
    };
    json.split(is_between_numbers).filter(|word| word.ends_with(|c: char| c.is_ascii_digit()))
}

fn survives(host: Host, number: &str) -> bool {
    if host == Host::Codex && !number.contains(['.', 'e', 'E']) {
        return number.parse::<i64>().is_ok() || number.parse::<u64>().is_ok();
    }
    // A float keeps the magnitude of whatever it keeps the digits of.
    number.parse::<f64>().is_ok_and(|float| digits(&format!("{float:e}")) == digits(number))
}

fn digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    mantissa.replace(['-', '.'], "").trim_matches('0').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_keeps_its_meaning_is_sent() {
        for (arguments, by_claude, by_codex) in [
            (r#"{"a":[1.0,-0,1e3,0.1,0.30000000000000004,9007199254740992,true,false]}"#, true, true),
            (r#"{"a":"\\","b":"\"9007199254740993"}"#, true, true),
            (r#"{"a":"\\","id":9007199254740993}"#, false, true),
            (r#"{"id":123456789012345678901234567890}"#, false, false),
            (r#"{"a":0.1234567890123456789012}"#, false, false),
            (r#"{"a":1e-400}"#, false, false),
            (r#"{"__proto__":1}"#, false, true),
            (r#"{"a":[{"b":1,"$serde_json::private::Number":"1"}]}"#, true, false),
            (r#"{"a":1,"a":2}"#, false, false),
            ("[]", false, false),
        ] {
            let sent = |host| check(host, &Json::parse(arguments).unwrap()).is_ok();
            assert_eq!((sent(Host::Claude), sent(Host::Codex)), (by_claude, by_codex), "{arguments}");
        }
    }
}
