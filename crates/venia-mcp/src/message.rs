//! JSON-RPC envelopes.

use bytes::{BufMut, Bytes, BytesMut};
use bytestring::ByteString;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::json::Text;
use crate::{Json, Object, limits};

/// Why some bytes are not the message they should be.
#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error("not valid JSON: {0}")]
    Syntax(String),
    #[error("{0}")]
    Shape(String),
}

impl Malformed {
    pub(crate) fn shape(problem: impl Into<String>) -> Self {
        Self::Shape(problem.into())
    }
}

impl From<serde_json::Error> for Malformed {
    fn from(error: serde_json::Error) -> Self {
        let problem = format!("{:.300}", error.to_string());
        if error.is_data() { Self::Shape(problem) } else { Self::Syntax(problem) }
    }
}

/// An error of Venia's own. A connector's errors are relayed as bytes.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<serde_json::Value>,
}

impl RpcError {
    pub const PARSE: i64 = -32700;
    pub const INVALID_REQUEST: i64 = -32600;
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const INTERNAL: i64 = -32603;
    pub const RESOURCE_NOT_FOUND: i64 = -32002;
    pub const HEADER_MISMATCH: i64 = -32020;
    pub const MISSING_CAPABILITY: i64 = -32021;
    pub const UNSUPPORTED_VERSION: i64 = -32022;
    pub const URL_ELICITATION_REQUIRED: i64 = -32042;
    /// Venia's own, outside the range that JSON-RPC reserves: the request did not get through.
    pub const STOPPED: i64 = 4030;

    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub fn with_data(self, data: serde_json::Value) -> Self {
        Self { data: Some(data), ..self }
    }

    /// The code of an error that is kept as bytes.
    pub fn code_of(error: &Json) -> Option<i64> {
        error.to_object().ok()?.read("code")
    }

    pub fn method_not_found(method: &str) -> Self {
        Self::new(Self::METHOD_NOT_FOUND, format!("Method not found: {method:.100}"))
    }
}

impl From<Malformed> for RpcError {
    fn from(problem: Malformed) -> Self {
        let code = match problem {
            Malformed::Syntax(_) => Self::PARSE,
            Malformed::Shape(_) => Self::INVALID_REQUEST,
        };
        Self::new(code, format!("Bad message: {problem}"))
    }
}

impl From<RpcError> for Json {
    fn from(error: RpcError) -> Self {
        Self::of(&error)
    }
}

/// The `result` or the `error` of a response.
pub type Reply = Result<Json, Json>;

#[derive(Debug)]
pub enum Message {
    Request { id: Json, method: ByteString, params: Object },
    Notification { method: ByteString, params: Object },
    Response { id: Json, reply: Reply },
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Text<'a>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<Text<'a>>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

fn even_if_null<'de, D: Deserializer<'de>>(member: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(member).map(Some)
}

impl Message {
    /// Reads one message or a batch of them.
    pub fn parse(bytes: Bytes) -> Result<Vec<Self>, Malformed> {
        let text = ByteString::try_from(bytes).map_err(|error| Malformed::Syntax(error.to_string()))?;
        if !text.trim_start().starts_with('[') {
            return Ok(vec![Self::parse_one(&text, &text)?]);
        }
        let batch: Vec<&RawValue> = serde_json::from_str(&text)?;
        if !(1..=limits::BATCH).contains(&batch.len()) {
            return Err(Malformed::shape(format!("a batch holds 1 to {} messages", limits::BATCH)));
        }
        batch.into_iter().map(|message| Self::parse_one(&text, message.get())).collect()
    }

    fn parse_one(source: &ByteString, message: &str) -> Result<Self, Malformed> {
        // Serde would also read a struct from an array.
        if message.starts_with('[') {
            return Err(Malformed::shape("a message must be an object"));
        }
        let envelope: Envelope<'_> = serde_json::from_str(message)?;
        if envelope.jsonrpc.within(source) != "2.0" {
            return Err(Malformed::shape("\"jsonrpc\" must be \"2.0\""));
        }
        let json = |part| Json::within(source, part);
        let id = envelope.id.map(json);
        let Some(method) = envelope.method.map(|method| method.within(source)) else {
            let reply = match (envelope.error, envelope.result) {
                (Some(error), _) => Err(json(error)),
                (None, Some(result)) => Ok(json(result)),
                (None, None) => return Err(Malformed::shape("a message needs a method, result or error")),
            };
            return Ok(Self::Response { id: id.unwrap_or(Json::NULL), reply });
        };
        let params = envelope.params.map(|params| json(params).to_object()).transpose()?.unwrap_or_default();
        match id {
            None => Ok(Self::Notification { method, params }),
            Some(id) if id.as_str().starts_with(|c| matches!(c, '"' | '-' | '0'..='9')) => {
                Ok(Self::Request { id, method, params })
            }
            Some(_) => Err(Malformed::shape("\"id\" must be a string or a number")),
        }
    }

    /// The id of a message that could not be read, if it has one, so that its sender hears the error.
    pub fn id_in(bytes: &[u8]) -> Json {
        #[derive(Deserialize)]
        struct Identified {
            id: serde_json::Value,
        }
        let id = serde_json::from_slice::<Identified>(bytes).map(|message| message.id);
        id.ok().filter(|id| id.is_string() || id.is_number()).map_or(Json::NULL, |id| Json::of(&id))
    }

    pub fn to_wire(&self) -> Wire {
        match self {
            Self::Request { id, method, params } => Wire::request(id, method, params),
            Self::Notification { method, params } => Wire::notification(method, params),
            Self::Response { id, reply } => Wire::response(id, reply.clone()),
        }
    }
}

/// A message ready to send: its envelope, then a payload that need not be copied, then `}`.
#[derive(Debug, Clone)]
pub struct Wire {
    head: Bytes,
    payload: Bytes,
}

impl Wire {
    pub fn request(id: &Json, method: &str, params: &Object) -> Self {
        let method = Json::of(method);
        Self::new(
            &["\"id\":", id.as_str(), ",\"method\":", method.as_str(), ",\"params\":"],
            params.to_json(),
        )
    }

    pub fn notification(method: &str, params: &Object) -> Self {
        Self::new(&["\"method\":", Json::of(method).as_str(), ",\"params\":"], params.to_json())
    }

    pub fn response(id: &Json, reply: Reply) -> Self {
        match reply {
            Ok(result) => Self::new(&["\"id\":", id.as_str(), ",\"result\":"], result),
            Err(error) => Self::new(&["\"id\":", id.as_str(), ",\"error\":"], error),
        }
    }

    fn new(members: &[&str], payload: Json) -> Self {
        let mut head = String::with_capacity(80);
        head.push_str("{\"jsonrpc\":\"2.0\",");
        head.extend(members.iter().copied());
        Self { head: head.into(), payload: payload.into_bytes() }
    }

    pub fn into_pieces(self) -> [Bytes; 3] {
        [self.head, self.payload, Bytes::from_static(b"}")]
    }

    /// The message on one line between `before` and `after`. Valid JSON has line breaks only between
    /// tokens, where a space means the same.
    pub(crate) fn framed(&self, before: &str, after: &str) -> Bytes {
        let size = before.len() + self.head.len() + self.payload.len() + 1 + after.len();
        let mut frame = BytesMut::with_capacity(size);
        frame.put(before.as_bytes());
        frame.put(&*self.head);
        let mut copied = 0;
        for line_break in memchr::memchr2_iter(b'\n', b'\r', &self.payload) {
            frame.put(&self.payload[copied..line_break]);
            frame.put_u8(b' ');
            copied = line_break + 1;
        }
        frame.put(&self.payload[copied..]);
        frame.put_u8(b'}');
        frame.put(after.as_bytes());
        frame.freeze()
    }

    /// The message as stdio carries it.
    pub fn to_line(&self) -> Bytes {
        self.framed("", "\n")
    }
}
