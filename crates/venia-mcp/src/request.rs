//! The requests of a client that concern its connectors.

use crate::call::check_extras;
use crate::{Malformed, Object, ToolCall};

#[derive(Debug)]
pub enum ClientRequest {
    Tools,
    Call(ToolCall),
    List(Listing),
    Lookup(Lookup),
    Unsubscribe { uri: String },
}

/// What a server lists besides tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listing {
    Prompts,
    Resources,
    Templates,
}

impl Listing {
    pub fn method(self) -> &'static str {
        match self {
            Self::Prompts => "prompts/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
        }
    }

    /// The member of the result that holds the entries.
    pub fn member(self) -> &'static str {
        match self {
            Self::Prompts => "prompts",
            Self::Resources => "resources",
            Self::Templates => "resourceTemplates",
        }
    }

    /// The member of an entry that identifies it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Prompts => "name",
            Self::Resources => "uri",
            Self::Templates => "uriTemplate",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookupKind {
    Resource,
    Subscription,
    Prompt,
    Completion,
}

impl LookupKind {
    pub const ALL: [Self; 4] = [Self::Resource, Self::Subscription, Self::Prompt, Self::Completion];

    pub fn method(self) -> &'static str {
        match self {
            Self::Resource => "resources/read",
            Self::Subscription => "resources/subscribe",
            Self::Prompt => "prompts/get",
            Self::Completion => "completion/complete",
        }
    }
}

/// A request that only reads, for something other than a tool.
#[derive(Debug)]
pub struct Lookup {
    pub kind: LookupKind,
    /// All of its `params` that say what is wanted.
    pub wanted: Object,
    pub extras: Object,
}

impl Lookup {
    pub fn parse(kind: LookupKind, mut params: Object) -> Result<Self, Malformed> {
        let mut wanted = Object::default();
        for key in ["uri", "name", "arguments", "ref", "argument", "context"] {
            if let Some(value) = params.take(key) {
                wanted.set(key, value);
            }
        }
        check_extras(&params, &["URI", "NAME", "ARGUMENTS", "REF", "ARGUMENT", "CONTEXT"])?;
        wanted.to_json().to_value()?;
        Ok(Self { kind, wanted, extras: params })
    }
}

impl ClientRequest {
    /// `None` if `method` is not one of these.
    pub fn parse(method: &str, params: Object) -> Result<Option<Self>, Malformed> {
        if method == "tools/call" {
            return Ok(Some(Self::Call(ToolCall::parse(params)?)));
        }
        if let Some(kind) = LookupKind::ALL.into_iter().find(|kind| kind.method() == method) {
            return Ok(Some(Self::Lookup(Lookup::parse(kind, params)?)));
        }
        check_extras(&params, &[])?;
        let mut listings = [Listing::Prompts, Listing::Resources, Listing::Templates].into_iter();
        Ok(match method {
            "tools/list" => Some(Self::Tools),
            "resources/unsubscribe" => {
                Some(Self::Unsubscribe { uri: params.read("uri").unwrap_or_default() })
            }
            _ => listings.find(|listing| listing.method() == method).map(Self::List),
        })
    }
}
