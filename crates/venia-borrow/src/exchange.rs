//! The requests that a program has yet to answer, and what it may ask about the calls among them.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use venia_mcp::Json;

use crate::error::quote;
use crate::{CallError, Error, arguments};

/// What a connector asks the person in the middle of a call. Dropping it declines.
#[derive(Debug)]
pub struct Question {
    /// The parameters of MCP's `elicitation/create`.
    pub params: Json,
    /// Takes that request's result.
    pub answer: oneshot::Sender<Json>,
}

/// A tool call, in the program's own names.
pub(crate) struct Call {
    pub server: String,
    pub tool: String,
    pub arguments: Value,
    pub questions: mpsc::Sender<Question>,
}

pub(crate) enum Failure {
    /// The program answered with this error.
    Refused {
        words: String,
        /// Whether it had been given leave to run the tool.
        permitted: bool,
    },
    /// The program had ended before the request.
    Unsent(String),
    /// No answer will come.
    Lost(String),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused { words, .. } => Self::Failed(quote(&words)),
            Failure::Unsent(why) | Failure::Lost(why) => Self::Failed(why),
        }
    }
}

impl Failure {
    /// As a call's failure. The program begins with one of `refusals` when it has not run the tool.
    pub fn of_call(self, refusals: &[&str]) -> CallError {
        match self {
            Self::Refused { words, permitted: false } if refusals.iter().any(|it| words.starts_with(it)) => {
                CallError::NotSent(quote(&words))
            }
            Self::Refused { words, .. } => CallError::Unanswered(quote(&words)),
            Self::Unsent(why) => CallError::NotSent(why),
            Self::Lost(why) => CallError::Unanswered(why),
        }
    }
}

/// Stays until the program answers, even if nobody waits any more: the tool may still be running,
/// and its questions must not be taken for another call's.
struct Open {
    reply: oneshot::Sender<Result<Json, Failure>>,
    call: Option<Call>,
    permitted: bool,
    over: CancellationToken,
}

#[derive(Default)]
struct Requests {
    last_id: u64,
    open: HashMap<u64, Open>,
    why_ended: Option<String>,
}

pub(crate) struct Exchange {
    outgoing: mpsc::UnboundedSender<Json>,
    requests: Mutex<Requests>,
    pub ended: CancellationToken,
}

impl Exchange {
    pub fn new(outgoing: mpsc::UnboundedSender<Json>) -> Arc<Self> {
        Arc::new(Self { outgoing, requests: Mutex::default(), ended: CancellationToken::new() })
    }

    pub fn send(&self, message: Json) {
        // If the program is gone, its reader says so.
        let _ = self.outgoing.send(message);
    }

    /// Sends what `request` makes of a new id. If dropped early, sends what `cancel` makes of it.
    pub async fn request(
        &self,
        call: Option<Call>,
        request: impl FnOnce(&str) -> Json,
        cancel: fn(&str) -> Option<Json>,
    ) -> Result<Json, Failure> {
        let (reply, replied) = oneshot::channel();
        let id = {
            let mut requests = self.requests.lock();
            if let Some(why) = &requests.why_ended {
                return Err(Failure::Unsent(why.clone()));
            }
            requests.last_id += 1;
            let id = requests.last_id;
            requests.open.insert(id, Open { reply, call, permitted: false, over: CancellationToken::new() });
            id
        };
        let _waiting = Waiting { exchange: self, id, cancel };
        self.send(request(&id.to_string()));
        replied.await.unwrap_or_else(|_| Err(Failure::Lost(self.why_ended())))
    }

    /// Hands over the program's answer to a request: its result, or the words of its error.
    pub fn settle(&self, id: &str, outcome: Result<Json, String>) {
        let Some(open) = id.parse().ok().and_then(|id| self.requests.lock().open.remove(&id)) else { return };
        open.over.cancel();
        let _ =
            open.reply.send(outcome.map_err(|words| Failure::Refused { words, permitted: open.permitted }));
    }

    pub fn end(&self, why: String) {
        let mut requests = self.requests.lock();
        requests.why_ended = Some(why);
        requests.open.drain().for_each(|(_, open)| open.over.cancel());
        self.ended.cancel();
    }

    pub fn why_ended(&self) -> String {
        self.requests.lock().why_ended.clone().unwrap_or_default()
    }

    /// Whether exactly this call is waited for. Each is permitted once.
    pub fn permit(&self, server: &str, tool: &str, input: &Value) -> bool {
        let is_it = |call: &Call| {
            call.server == server && call.tool == tool && arguments::same(&call.arguments, input)
        };
        let mut requests = self.requests.lock();
        let mut waiting =
            requests.open.values_mut().filter(|open| !open.permitted && !open.over.is_cancelled());
        waiting.find(|open| open.call.as_ref().is_some_and(is_it)).map(|open| open.permitted = true).is_some()
    }

    /// Puts a server's question to its caller, and sends what `reply` makes of the answer. Questions
    /// do not name their call, so they are declined unless the server has just one.
    pub fn relay(
        self: &Arc<Self>,
        server: &str,
        params: Json,
        reply: impl FnOnce(Json) -> Json + Send + 'static,
    ) {
        let caller = self.only_caller_of(server);
        let exchange = self.clone();
        tokio::spawn(async move {
            let asking = async {
                let (questions, over) = caller?;
                let (answer, answered) = oneshot::channel();
                over.run_until_cancelled(questions.send(Question { params, answer })).await?.ok()?;
                over.run_until_cancelled(answered).await?.ok()
            };
            exchange.send(reply(asking.await.unwrap_or_else(declined)));
        });
    }

    fn only_caller_of(&self, server: &str) -> Option<(mpsc::Sender<Question>, CancellationToken)> {
        let requests = self.requests.lock();
        let calls = requests.open.values().filter_map(|open| Some((open.call.as_ref()?, &open.over)));
        let mut calls = calls.filter(|(call, _)| call.server == server);
        let (call, over) = calls.next()?;
        calls.next().is_none().then(|| (call.questions.clone(), over.clone()))
    }
}

pub(crate) fn declined() -> Json {
    Json::of(&json!({ "action": "decline" }))
}

struct Waiting<'a> {
    exchange: &'a Exchange,
    id: u64,
    cancel: fn(&str) -> Option<Json>,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        let requests = self.exchange.requests.lock();
        let Some(open) = requests.open.get(&self.id) else { return };
        open.over.cancel();
        if let Some(notice) = (self.cancel)(&self.id.to_string()) {
            self.exchange.send(notice);
        }
    }
}
