//! One program's connectors.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use venia_mcp::Json;

use crate::{CallError, Error, Host, Inventory, Launcher};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub codex_apps_blocked_by_venia: bool,
}

pub struct Question {
    pub params: Json,
    pub answer: oneshot::Sender<Json>,
}

pub struct Lender {
    host: Host,
}

impl Lender {
    pub fn new(host: Host, _launcher: Arc<dyn Launcher>) -> Arc<Self> {
        Arc::new(Self { host })
    }

    pub fn remember(&self, _tools_by_key: HashMap<String, Vec<Json>>) {}

    pub fn inventory(&self) -> Option<Arc<Inventory>> {
        None
    }

    pub async fn discover(&self, _options: Options) -> Result<Arc<Inventory>, Error> {
        Err(Error::Failed(format!("Borrowing from {} is not built yet.", self.host)))
    }

    pub async fn call(
        &self,
        _key: &str,
        _tool: &str,
        _arguments: &Json,
        _questions: mpsc::Sender<Question>,
    ) -> Result<Json, CallError> {
        Err(CallError::NotSent(format!("Borrowing from {} is not built yet.", self.host)))
    }
}
