//! A call that waits on a card, for a client that would rather poll. The task's id is the card's, so
//! it is on disk before the client hears of it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use venia_gate::{Agent, Client};
use venia_mcp::{Capabilities, Json, Object, Reply, RpcError, stateless};
use venia_store::Id;

use super::Endpoint;
use super::call::Happening;
use super::rounds::{Call, Unanswered};
use super::stateless::complete;

const KEPT_AFTER_ITS_END: Duration = Duration::from_secs(10 * 60);
const POLL_MILLISECONDS: u32 = 500;

#[derive(Default)]
pub(super) struct Tasks(Mutex<HashMap<Id, Task>>);

struct Task {
    agent: Id,
    created_at: Timestamp,
    updated_at: Timestamp,
    status: Status,
    cancel: CancellationToken,
}

enum Status {
    Working,
    InputRequired(Unanswered),
    Ended(Reply),
    Cancelled,
}

impl Task {
    fn new(agent: Id, status: Status) -> Self {
        Self {
            agent,
            created_at: Timestamp::now(),
            updated_at: Timestamp::now(),
            status,
            cancel: CancellationToken::new(),
        }
    }

    fn has_ended(&self) -> bool {
        matches!(self.status, Status::Ended(_) | Status::Cancelled)
    }

    fn describe(&self, id: Id) -> Object {
        let (status, detail) = match &self.status {
            Status::Working => ("working", None),
            Status::InputRequired(unanswered) => {
                ("input_required", Some(("inputRequests", unanswered.remaining())))
            }
            Status::Ended(Ok(result)) => ("completed", Some(("result", result.clone()))),
            Status::Ended(Err(error)) => ("failed", Some(("error", error.clone()))),
            Status::Cancelled => ("cancelled", None),
        };
        let task = json!({
            "taskId": id,
            "status": status,
            "createdAt": self.created_at.to_string(),
            "lastUpdatedAt": self.updated_at.to_string(),
            "ttlMs": self.has_ended().then(|| (self.updated_at.duration_since(self.created_at).unsigned_abs() + KEPT_AFTER_ITS_END).as_millis()),
            "pollIntervalMs": POLL_MILLISECONDS,
        });
        detail
            .into_iter()
            .fold(Json::of(&task).to_object().unwrap_or_default(), |task, (key, value)| task.with(key, value))
    }
}

impl Tasks {
    /// Sees the call through from here on, and returns the result that says so.
    pub(super) fn adopt(self: Arc<Self>, card: Id, mut call: Call) -> Json {
        let task = Task::new(call.agent, Status::Working);
        let (created, cancel) =
            (task.describe(card).with("resultType", Json::of("task")), task.cancel.clone());
        self.0.lock().insert(card, task);
        tokio::spawn(async move {
            let end = loop {
                match cancel.run_until_cancelled(call.running.next()).await {
                    Some(Happening::Frame(_) | Happening::Waiting(..)) => {}
                    Some(Happening::Questions(questions)) => {
                        self.set(card, Status::InputRequired(Unanswered::new(questions)))
                    }
                    Some(Happening::End(Some(reply))) => break Status::Ended(call.finished(reply)),
                    Some(Happening::End(None)) | None => break Status::Cancelled,
                }
            };
            drop(call);
            self.set(card, end);
            tokio::time::sleep(KEPT_AFTER_ITS_END).await;
            self.0.lock().remove(&card);
        });
        created.to_json()
    }

    fn set(&self, id: Id, status: Status) {
        if let Some(task) = self.0.lock().get_mut(&id) {
            (task.status, task.updated_at) = (status, Timestamp::now());
        }
    }

    fn attend(&self, agent: Id, id: Id, method: &str, params: &Object) -> Option<Json> {
        let mut tasks = self.0.lock();
        let task = tasks.get_mut(&id).filter(|task| task.agent == agent)?;
        if method == "tasks/get" {
            return Some(task.describe(id).to_json());
        }
        task.status = match (method, std::mem::replace(&mut task.status, Status::Working)) {
            ("tasks/cancel", Status::Working | Status::InputRequired(_)) => {
                task.cancel.cancel();
                Status::Cancelled
            }
            (_, Status::InputRequired(unanswered)) => {
                unanswered.take_answers(params).map_or(Status::Working, Status::InputRequired)
            }
            (_, unchanged) => unchanged,
        };
        Some(Json::EMPTY_OBJECT)
    }
}

impl Endpoint {
    pub(super) async fn attend_to_task(
        &self,
        agent: &Agent,
        client: &Client,
        method: &str,
        params: &Object,
    ) -> Result<Json, RpcError> {
        if !client.capabilities.tasks {
            return Err(Capabilities::missing(method, json!({"extensions": {stateless::TASKS: {}}})));
        }
        let unknown = || RpcError::new(RpcError::INVALID_PARAMS, "there is no such task");
        let id = params.read("taskId").ok_or_else(unknown)?;
        if let Some(answer) = self.tasks.attend(agent.record.id, id, method, params) {
            return Ok(answer);
        }
        let (last_word, began) =
            self.gate.last_word_on(agent, id).await.ok().flatten().ok_or_else(unknown)?;
        let created_at = Timestamp::from_millisecond(began).unwrap_or_default();
        let ended = Task {
            created_at,
            ..Task::new(agent.record.id, Status::Ended(Ok(complete(&last_word, "tools/call"))))
        };
        Ok(if method == "tasks/get" { ended.describe(id).to_json() } else { Json::EMPTY_OBJECT })
    }
}
