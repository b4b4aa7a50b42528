//! The headers in which the stateless revision repeats parts of a request's body.

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::HeaderMap;
use hyper::header::{HeaderName, HeaderValue};
use serde_json::Value;

use super::PROTOCOL_VERSION;
use crate::{Object, RpcError};

const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");
const MARK: &str = "x-mcp-header";

/// An argument that a tool wants repeated in a header.
pub struct Mark {
    path: Vec<String>,
    header: HeaderName,
}

/// The marks in a tool's definition, or `None` if any is invalid, which makes the tool so.
pub fn marks(definition: &str) -> Option<Vec<Mark>> {
    let mut marks: Vec<Mark> = Vec::new();
    if definition.contains(MARK) {
        let definition: Value = serde_json::from_str(definition).ok()?;
        collect_marks(&definition["inputSchema"], Some(Vec::new()), &mut marks)?;
    }
    Some(marks)
}

/// `path` is `None` once the way from the root has led through anything but `properties`.
fn collect_marks(schema: &Value, path: Option<Vec<String>>, marks: &mut Vec<Mark>) -> Option<()> {
    if let Some(items) = schema.as_array() {
        return items.iter().try_for_each(|item| collect_marks(item, None, marks));
    }
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match keyword.as_str() {
            MARK => {
                let name = value.as_str().filter(|name| !name.is_empty())?;
                let header = HeaderName::try_from(format!("mcp-param-{name}")).ok()?;
                let is_primitive = matches!(schema["type"].as_str(), Some("string" | "integer" | "boolean"));
                (is_primitive && marks.iter().all(|mark| mark.header != header)).then_some(())?;
                marks.push(Mark { path: path.clone()?, header });
            }
            "properties" => {
                for (name, property) in value.as_object().into_iter().flatten() {
                    collect_marks(
                        property,
                        path.clone().map(|path| [path, vec![name.clone()]].concat()),
                        marks,
                    )?;
                }
            }
            "const" | "default" | "enum" | "examples" => {}
            _ => collect_marks(value, None, marks)?,
        }
    }
    Some(())
}

/// Each header with the text that it must carry, if any.
fn expected(
    version: &str,
    method: &str,
    params: &Object,
    marks: &[Mark],
) -> Vec<(HeaderName, Option<String>)> {
    let mut expected = vec![(PROTOCOL_VERSION, Some(version.into())), (METHOD, Some(method.into()))];
    let name = match method {
        "tools/call" | "prompts/get" => params.read("name"),
        "resources/read" => params.read("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => params.read("taskId"),
        _ => None,
    };
    expected.extend(name.map(|name| (NAME, Some(name))));
    let arguments: Value =
        if marks.is_empty() { Value::Null } else { params.read("arguments").unwrap_or_default() };
    expected.extend(marks.iter().map(|mark| {
        let text = match mark.path.iter().fold(&arguments, |value, key| &value[key]) {
            Value::String(text) => Some(text.clone()),
            plain @ (Value::Bool(_) | Value::Number(_)) => Some(plain.to_string()),
            _ => None,
        };
        (mark.header.clone(), text)
    }));
    expected
}

pub fn headers(version: &str, method: &str, params: &Object, marks: &[Mark]) -> HeaderMap {
    let expected = expected(version, method, params, marks).into_iter();
    expected.filter_map(|(header, text)| Some((header, HeaderValue::try_from(encode(text?)).ok()?))).collect()
}

/// Whatever routes by the headers must see the same request as whatever reads the body.
pub fn check(
    headers: &HeaderMap,
    version: &str,
    method: &str,
    params: &Object,
    marks: &[Mark],
) -> Result<(), RpcError> {
    for (header, text) in expected(version, method, params, marks) {
        let sent: Vec<_> = headers.get_all(&header).iter().map(decode).collect();
        if sent != Vec::from_iter(text.map(Some)) {
            let problem = format!("the header {header} is missing or does not match the body");
            return Err(RpcError::new(RpcError::HEADER_MISMATCH, problem));
        }
    }
    Ok(())
}

fn encoded_part(text: &str) -> Option<&str> {
    text.strip_prefix("=?base64?")?.strip_suffix("?=")
}

fn encode(text: String) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    if is_plain && encoded_part(&text).is_none() {
        text
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
    }
}

fn decode(value: &HeaderValue) -> Option<String> {
    let text = value.to_str().ok()?;
    encoded_part(text)
        .map_or(Some(text.into()), |part| String::from_utf8(BASE64_STANDARD.decode(part).ok()?).ok())
}
