//! Which of a server's questions a client can answer.

use serde_json::{Map, Value, json};

use crate::{Json, Object, RpcError, stateless};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Capabilities {
    pub roots: bool,
    pub sampling: bool,
    pub sampling_with_tools: bool,
    pub forms: bool,
    pub urls: bool,
    pub tasks: bool,
}

impl Capabilities {
    pub fn new(declared: &Value) -> Self {
        let has = |pointer| declared.pointer(pointer).is_some_and(Value::is_object);
        Self {
            roots: has("/roots"),
            sampling: has("/sampling"),
            sampling_with_tools: has("/sampling/tools"),
            // Before there were modes, elicitation meant forms.
            forms: has("/elicitation/form") || (has("/elicitation") && !has("/elicitation/url")),
            urls: has("/elicitation/url"),
            tasks: declared["extensions"].get(stateless::TASKS).is_some(),
        }
    }

    /// As declared to a server. Tasks are between Venia and its client.
    pub fn to_relay(self) -> Json {
        let those = |flags: &[(&str, bool)]| -> Map<String, Value> {
            flags.iter().filter(|(_, on)| *on).map(|(name, _)| ((*name).into(), json!({}))).collect()
        };
        let mut declared = those(&[("roots", self.roots)]);
        if self.sampling {
            declared.insert("sampling".into(), those(&[("tools", self.sampling_with_tools)]).into());
        }
        if self.forms || self.urls {
            declared.insert("elicitation".into(), those(&[("form", self.forms), ("url", self.urls)]).into());
        }
        Json::of(&declared)
    }

    /// Fails with the error for the server if the client cannot answer this question.
    pub fn check(self, method: &str, params: &Object) -> Result<(), RpcError> {
        let (can, required) = match method {
            "roots/list" => (self.roots, json!({"roots": {}})),
            "sampling/createMessage" if params.get("tools").is_some() => {
                (self.sampling_with_tools, json!({"sampling": {"tools": {}}}))
            }
            "sampling/createMessage" => (self.sampling, json!({"sampling": {}})),
            "elicitation/create" if params.read::<String>("mode").as_deref() == Some("url") => {
                (self.urls, json!({"elicitation": {"url": {}}}))
            }
            "elicitation/create" => (self.forms, json!({"elicitation": {"form": {}}})),
            other => return Err(RpcError::method_not_found(other)),
        };
        if can { Ok(()) } else { Err(Self::missing(method, required)) }
    }

    pub fn missing(method: &str, required: Value) -> RpcError {
        let message = format!("this client has not declared the capability that {method} needs");
        RpcError::new(RpcError::MISSING_CAPABILITY, message)
            .with_data(json!({"requiredCapabilities": required}))
    }
}
