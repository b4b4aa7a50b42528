//! Permission as a type, and those who act on it.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use venia_mcp::{Json, Listing, LookupKind, Object, Reply};
use venia_store::Id;

use crate::Backchannel;

/// One running copy of a connector. People and projects never share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub connector: Id,
    pub owner: Id,
    /// `None` is Personal.
    pub project: Option<Id>,
}

/// Leave to make one call, owning the very arguments that were judged.
///
/// An executor can read and consume a permit:
///
/// ```
/// fn run(permit: venia_gate::Permit) -> venia_mcp::Object {
///     permit.into_params()
/// }
/// ```
///
/// It cannot use one twice,
///
/// ```compile_fail,E0382
/// fn run(permit: venia_gate::Permit) -> venia_mcp::Object {
///     permit.into_params();
///     permit.into_params()
/// }
/// ```
///
/// copy one,
///
/// ```compile_fail,E0599
/// fn run(permit: venia_gate::Permit) -> venia_mcp::Object {
///     permit.clone().into_params()
/// }
/// ```
///
/// or make one, even from another:
///
/// ```compile_fail,E0451
/// fn run(permit: venia_gate::Permit) -> venia_mcp::Object {
///     venia_gate::Permit { arguments: venia_mcp::Json::EMPTY_OBJECT, ..permit }.into_params()
/// }
/// ```
pub struct Permit {
    pub(crate) instance: Instance,
    pub(crate) lookup: Option<LookupKind>,
    pub(crate) tool: Arc<crate::Tool>,
    pub(crate) time_limit: Duration,
    pub(crate) arguments: Json,
    pub(crate) extras: Object,
}

impl Permit {
    pub fn instance(&self) -> Instance {
        self.instance
    }

    /// How long the call may take from now.
    pub fn time_limit(&self) -> Duration {
        self.time_limit
    }

    pub fn method(&self) -> &'static str {
        self.lookup.map_or("tools/call", LookupKind::method)
    }

    /// Of the tool, as it was judged.
    pub fn definition(&self) -> Arc<str> {
        self.tool.record.definition.clone()
    }

    /// The `params` of the request.
    pub fn into_params(self) -> Object {
        if self.lookup.is_none() {
            return self
                .extras
                .with("name", Json::of(&self.tool.record.name))
                .with("arguments", self.arguments);
        }
        let mut params = self.extras;
        self.arguments
            .to_object()
            .unwrap_or_default()
            .iter()
            .for_each(|(key, value)| params.push(key, value.clone()));
        params
    }
}

/// Why a permitted call has no reply. The text names the cause.
#[derive(Debug)]
pub enum Failure {
    /// The call certainly did not run.
    NotSent(String),
    /// The call certainly did not run, and the connector is coming back, perhaps with other tools.
    Reconnecting,
    /// The call may have run.
    Unanswered(String),
}

#[async_trait]
pub trait Executor: Send + Sync {
    /// Waits until `instance` can take calls and has reported its present tools.
    async fn ready(&self, instance: Instance) -> Result<(), Failure>;

    /// Makes the call at once, and at most once. Dropping the future cancels it.
    async fn execute(&self, permit: Permit, back: Backchannel) -> Result<Reply, Failure>;

    /// What `instance` offers besides tools. Unless it must be `fresh`, an earlier list will do. A
    /// connector that is slow or down delays no other: it gives its last list, or `None`.
    async fn list(&self, instance: Instance, listing: Listing, fresh: bool) -> Option<Arc<[Object]>>;
}
