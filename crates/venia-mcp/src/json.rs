//! JSON kept as the text it arrived in.

use std::borrow::Cow;
use std::fmt;

use bytes::Bytes;
use bytestring::ByteString;
use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Malformed, strict};

/// One valid JSON value, byte for byte. Cloning and slicing share the buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Json(ByteString);

impl Json {
    pub const NULL: Self = Self(ByteString::from_static("null"));
    pub const EMPTY_OBJECT: Self = Self(ByteString::from_static("{}"));

    pub fn parse(text: impl Into<ByteString>) -> Result<Self, Malformed> {
        let text = text.into();
        Ok(Self::within(&text, serde_json::from_str(&text)?))
    }

    /// Serialises one of Venia's own values.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        Self(serde_json::to_string(value).expect("our own types serialise").into())
    }

    pub fn array<'a>(items: impl IntoIterator<Item = &'a Self>) -> Self {
        let items: Vec<&str> = items.into_iter().map(Self::as_str).collect();
        Self(format!("[{}]", items.join(",")).into())
    }

    pub(crate) fn within(source: &ByteString, part: &RawValue) -> Self {
        Self(source.slice_ref(part.get()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_bytes(self) -> Bytes {
        self.0.into_bytes()
    }

    /// A copy that does not keep the surrounding message's buffer alive.
    pub fn detached(&self) -> Self {
        Self(self.as_str().into())
    }

    pub fn is_object(&self) -> bool {
        self.0.starts_with('{')
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Malformed> {
        Ok(serde_json::from_str(&self.0)?)
    }

    /// The value as a tree with sorted keys, refusing duplicate keys and deep nesting.
    pub fn to_value(&self) -> Result<Value, Malformed> {
        Ok(strict::parse(&self.0)?)
    }

    pub fn to_items(&self) -> Result<Vec<Self>, Malformed> {
        let items: Vec<&RawValue> = serde_json::from_str(&self.0)?;
        Ok(items.into_iter().map(|item| Self::within(&self.0, item)).collect())
    }

    pub fn to_object(&self) -> Result<Object, Malformed> {
        let members = serde_json::Deserializer::from_str(&self.0).deserialize_map(Members(&self.0))?;
        Ok(Object(members))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// An object opened one level deep: members keep their order, and their values their bytes.
#[derive(Clone, Debug, Default)]
pub struct Object(Vec<(ByteString, Json)>);

impl Object {
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.0.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The member `key`, if it is there and has the type `T`.
    pub fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.get(key)?.read().ok()
    }

    pub fn set(&mut self, key: &'static str, value: Json) {
        match self.get_mut(key) {
            Some(member) => *member = value,
            None => self.0.push((ByteString::from_static(key), value)),
        }
    }

    /// Adds a member whose key is not yet there.
    pub fn push(&mut self, key: &str, value: Json) {
        self.0.push((key.into(), value));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The member `key`, opened in turn. Empty if it is missing or no object.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).and_then(|member| member.to_object().ok()).unwrap_or_default()
    }

    pub fn with(mut self, key: &'static str, value: Json) -> Self {
        self.set(key, value);
        self
    }

    pub fn take(&mut self, key: &str) -> Option<Json> {
        let index = self.0.iter().position(|(name, _)| name == key)?;
        Some(self.0.remove(index).1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    pub fn to_json(&self) -> Json {
        let size: usize = self.iter().map(|(name, value)| name.len() + value.0.len() + 4).sum();
        let mut text = String::with_capacity(size + 2);
        text.push('{');
        for (name, value) in self.iter() {
            if text.len() > 1 {
                text.push(',');
            }
            if name.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
                text.extend(["\"", name, "\""]);
            } else {
                text.push_str(Json::of(name).as_str());
            }
            text.extend([":", value.as_str()]);
        }
        text.push('}');
        Json(text.into())
    }
}

/// A string that borrows from the message unless it holds escapes.
#[derive(Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Text<'_> {
    pub(crate) fn within(self, source: &ByteString) -> ByteString {
        match self.0 {
            Cow::Borrowed(text) => source.slice_ref(text),
            Cow::Owned(text) => text.into(),
        }
    }
}

struct Members<'a>(&'a ByteString);

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Vec<(ByteString, Json)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<Text<'_>, &RawValue>()? {
            members.push((key.within(self.0), Json::within(self.0, value)));
        }
        let mut keys: Vec<&str> = members.iter().map(|(key, _)| &**key).collect();
        keys.sort_unstable();
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(strict::duplicate_key(pair[0])),
            None => Ok(members),
        }
    }
}
