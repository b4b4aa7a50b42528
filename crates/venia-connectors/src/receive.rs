//! What a server sends besides the reply that was asked for.

use std::sync::Arc;

use bytes::Bytes;
use serde_json::json;
use url::Url;
use venia_gate::{Backchannel, Notice};
use venia_mcp::limits::{CONNECTOR_MESSAGE, MIB};
use venia_mcp::{Json, Line, Listing, Message, Object, Reply, RpcError, Wire};

use crate::FaultKind;
use crate::link::{AFTERLIFE, Link};

impl Link {
    pub(crate) fn receive_line(self: &Arc<Self>, line: Line) {
        match line {
            Line::Whole(line) => self.receive_bytes(line),
            Line::TooLong { id } => {
                let fault = format!("its reply is too large: the limit is {} MiB", CONNECTOR_MESSAGE / MIB);
                self.settle(&id.unwrap_or(Json::NULL), Err(FaultKind::Protocol.because(fault)));
            }
        }
    }

    pub(crate) fn receive_bytes(self: &Arc<Self>, bytes: Bytes) {
        match Message::parse(bytes.clone()) {
            Ok(messages) => messages.into_iter().for_each(|message| self.receive(message, None)),
            // Anything else that is not a message is a banner or a log line.
            Err(problem) => match Line::id_of_damaged_reply(&bytes) {
                Some(id) => {
                    self.settle(&id, Err(FaultKind::Protocol.because(format!("its reply is {problem}"))))
                }
                None => [
                    &bytes[..],
                    b"
",
                ]
                .into_iter()
                .for_each(|printed| self.last_words.hear(printed)),
            },
        }
    }

    /// `during` is the call on whose own stream the message came, where calls have one.
    pub(crate) fn receive(self: &Arc<Self>, message: Message, during: Option<&Backchannel>) {
        let caller = || during.cloned().or_else(|| self.sole_caller());
        match message {
            Message::Response { id, reply } => self.settle(&id, Ok(reply)),
            Message::Notification { method, params } => self.heed(&method, &params, caller).unwrap_or(()),
            Message::Request { id, method, params } => {
                let (link, caller) = (self.clone(), caller());
                // A server that floods us with questions gets no answer to the excess.
                let Ok(turn) = self.questions.clone().try_acquire_owned() else { return };
                tokio::spawn(async move {
                    let _ = link.tell(Wire::response(&id, link.answer(&method, params, caller).await)).await;
                    drop(turn);
                });
            }
        }
    }

    /// A shared stream does not say which call a question belongs to. It is only safe to guess when
    /// every call under way comes from the same client.
    fn sole_caller(&self) -> Option<Backchannel> {
        let pending = self.pending.lock();
        let calls = pending.iter().filter_map(|(number, pending)| Some((number, pending.back.as_ref()?)));
        let (_, latest) = calls.clone().max_by_key(|(number, _)| *number)?;
        let abandoned = self.abandoned.lock();
        let still_running =
            abandoned.values().filter(|(_, since)| since.elapsed() < AFTERLIFE).map(|(origin, _)| *origin);
        calls
            .map(|(_, back)| back.origin())
            .chain(still_running)
            .all(|origin| origin == latest.origin())
            .then(|| latest.clone())
    }

    fn heed(&self, method: &str, params: &Object, caller: impl Fn() -> Option<Backchannel>) -> Option<()> {
        let notify = |notice| self.seat.registry.notify(self.seat.instance, notice);
        match method {
            "notifications/progress" => {
                let back = self.pending.lock().get(&params.read("progressToken")?)?.back.clone()?;
                back.progress(self.shown(params)?);
            }
            "notifications/message" => caller()?.log(self.shown(params)?),
            "notifications/tools/list_changed" => self.tool_notices.send_modify(|count| *count += 1),
            "notifications/prompts/list_changed" => {
                self.seat.listings.lock().remove(&Listing::Prompts);
                notify(Notice::Prompts);
            }
            "notifications/resources/list_changed" => {
                self.seat.listings.lock().retain(|listing, _| *listing == Listing::Prompts);
                notify(Notice::Resources);
            }
            "notifications/resources/updated" => notify(Notice::Resource { uri: params.read("uri")? }),
            "notifications/subscriptions/acknowledged" => self.listening.notify_waiters(),
            _ => {}
        }
        Some(())
    }

    fn shown(&self, params: &Object) -> Option<Object> {
        self.secrets.hide_in(params.to_json()).ok()?.to_object().ok()
    }

    async fn answer(&self, method: &str, params: Object, caller: Option<Backchannel>) -> Reply {
        match method {
            "ping" => Ok(Json::EMPTY_OBJECT),
            "roots/list" => self.roots().ok_or_else(|| RpcError::method_not_found(method).into()),
            "elicitation/create" | "sampling/createMessage" => {
                let unclear =
                    || RpcError::new(RpcError::STOPPED, "Venia cannot tell which client this is for");
                ask_one(
                    &caller.ok_or_else(unclear)?,
                    method,
                    self.shown(&params).unwrap_or_default().to_json(),
                )
                .await
            }
            other => Err(RpcError::method_not_found(other).into()),
        }
    }

    /// A project's copy is given that project's folder, whatever roots its callers have.
    pub(crate) fn roots(&self) -> Option<Json> {
        let uri = Url::from_file_path(self.seat.root()?).ok()?;
        Some(Json::of(&json!({"roots": [{"uri": uri.as_str()}]})))
    }
}

pub(crate) async fn ask_one(back: &Backchannel, method: &str, params: Json) -> Reply {
    let question = Object::default().with("method", Json::of(method)).with("params", params);
    let answer = back.ask(Object::default().with("question", question.to_json())).await?.take("question");
    answer.ok_or_else(|| RpcError::new(RpcError::STOPPED, "the client did not answer").into())
}
