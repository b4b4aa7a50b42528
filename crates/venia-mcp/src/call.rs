//! The two halves of `tools/call`.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{Json, Malformed, Object};

/// A call's arguments: the bytes that would be sent, and the one way they can be read.
#[derive(Clone, Debug)]
pub struct Arguments {
    exact: Json,
    value: Arc<Value>,
}

impl Arguments {
    pub fn parse(exact: Json) -> Result<Self, Malformed> {
        if !exact.is_object() {
            return Err(Malformed::shape("the arguments must be a JSON object"));
        }
        Ok(Self { value: Arc::new(exact.to_value()?), exact })
    }

    pub fn exact(&self) -> &Json {
        &self.exact
    }

    pub fn value(&self) -> &Value {
        &self.value
    }
}

#[derive(Debug)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Arguments,
    /// `_meta` and whatever else the client sent beside them.
    pub extras: Object,
}

impl ToolCall {
    pub fn parse(mut params: Object) -> Result<Self, Malformed> {
        let name = params.take("name").and_then(|name| name.read().ok());
        let name = name.ok_or_else(|| Malformed::shape("a tool call needs a \"name\""))?;
        let arguments = params.take("arguments").filter(|arguments| *arguments != Json::NULL);
        // Venia does not offer tasks, and must then ignore the wish for one.
        params.take("task");
        check_extras(&params, &["NAME", "ARGUMENTS"])?;
        Ok(Self {
            name,
            arguments: Arguments::parse(arguments.unwrap_or(Json::EMPTY_OBJECT))?,
            extras: params,
        })
    }
}

/// Checks what is passed on beside the `judged` members, which are given in capitals.
pub(crate) fn check_extras(extras: &Object, judged: &[&str]) -> Result<(), Malformed> {
    for (key, value) in extras.iter() {
        // Go's JSON reader ignores case, so there "Name" would replace the name that was judged.
        if judged.contains(&key.to_uppercase().as_str()) {
            return Err(Malformed::shape(format!("duplicate key \"{key}\" in another case")));
        }
        value.to_value()?;
    }
    Ok(())
}

/// Builds and inspects `tools/call` results.
pub struct ToolResult;

impl ToolResult {
    /// A failure that the model should read, as opposed to a protocol error.
    pub fn error(text: &str) -> Json {
        Json::of(&json!({"content": [{"type": "text", "text": text}], "isError": true}))
    }

    pub fn is_error(result: &Json) -> bool {
        // Most results are settled by the search, which is far cheaper than a second parse.
        let bytes = result.as_str().as_bytes();
        let key = b"\"isError\"";
        memchr::memmem::find_iter(bytes, key).any(|at| {
            let after_colon = bytes[at + key.len()..].trim_ascii_start().get(1..).unwrap_or_default();
            after_colon.trim_ascii_start().starts_with(b"true")
        }) && result.to_object().is_ok_and(|result| result.read("isError") == Some(true))
    }

    /// `result` with one more block of text.
    pub fn with_text(result: &Json, text: &str) -> Result<Json, Malformed> {
        let result = result.to_object()?;
        let mut content = result.get("content").map(Json::to_items).transpose()?.unwrap_or_default();
        content.push(Json::of(&json!({"type": "text", "text": text})));
        Ok(result.with("content", Json::array(&content)).to_json())
    }
}
