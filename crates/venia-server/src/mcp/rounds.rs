//! A stateless call that takes several rounds. It keeps running between them, under a single-use handle.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};
use venia_gate::{Agent, Questions};
use venia_mcp::{Json, Object, Reply, RpcError, sse};
use venia_store::{Id, random_secret};

use super::call::{Happening, Manner, RunningCall, Step};
use super::stateless::{complete, current};
use super::tasks::Tasks;

/// A client that was only told to come back does so at once. If it does not, it has gone.
const TIME_TO_COME_BACK: Duration = Duration::from_secs(10);
const TIME_TO_ANSWER: Duration = Duration::from_secs(10 * 60);

/// Clients wait a minute for a response to begin.
const LONGEST_SILENCE: Duration = Duration::from_secs(45);

pub(super) struct Call {
    pub(super) running: RunningCall,
    pub(super) agent: Id,
    /// In this revision, hanging up cancels.
    _hang_up: DropGuard,
    method: String,
    params: Object,
    pub(super) unanswered: Option<Unanswered>,
    /// Where it goes if it has to wait and its client takes tasks.
    tasks: Option<Arc<Tasks>>,
}

/// Questions of which the client may have answered some.
pub(super) struct Unanswered {
    questions: Questions,
    answers: Object,
}

impl Unanswered {
    pub(super) fn new(questions: Questions) -> Self {
        Self { questions, answers: Object::default() }
    }

    pub(super) fn remaining(&self) -> Json {
        self.questions.asked.to_json()
    }

    /// Takes the answers in `params`, and is used up by the last.
    pub(super) fn take_answers(mut self, params: &Object) -> Option<Self> {
        for (key, answer) in params.object("inputResponses").iter().filter(|(_, answer)| answer.is_object()) {
            if self.questions.asked.take(key).is_some() {
                self.answers.push(key, answer.clone());
            }
        }
        if !self.questions.asked.is_empty() {
            return Some(self);
        }
        let _call_has_ended = self.questions.answer.send(Ok(self.answers));
        None
    }
}

impl Call {
    pub(super) fn new(
        running: RunningCall,
        cancel: CancellationToken,
        agent: &Agent,
        method: &str,
        params: Object,
        tasks: Option<Arc<Tasks>>,
    ) -> Self {
        Self {
            running,
            agent: agent.record.id,
            _hang_up: cancel.drop_guard(),
            method: method.into(),
            params,
            unanswered: None,
            tasks,
        }
    }

    pub(super) fn finished(&self, reply: Reply) -> Reply {
        reply.map(|result| complete(&result, &self.method)).map_err(current)
    }

    fn is_repeated_by(&self, agent: &Agent, method: &str, params: &Object) -> bool {
        let essence = |params: &Object| {
            ["name", "uri", "arguments"].map(|key| params.get(key).and_then(|it| it.to_value().ok()))
        };
        self.agent == agent.record.id && self.method == method && essence(&self.params) == essence(params)
    }
}

#[derive(Default)]
pub(super) struct Parking(Mutex<HashMap<String, Call>>);

impl Parking {
    /// Keeps the call, and returns the result that tells its client to come back.
    fn park(self: Arc<Self>, call: Call) -> Json {
        let handle = random_secret();
        let mut result = Object::default()
            .with("resultType", Json::of("input_required"))
            .with("requestState", Json::of(&handle));
        if let Some(unanswered) = &call.unanswered {
            result.set("inputRequests", unanswered.remaining());
        }
        let kept_for = if call.unanswered.is_some() { TIME_TO_ANSWER } else { TIME_TO_COME_BACK };
        self.0.lock().insert(handle.clone(), call);
        tokio::spawn(async move {
            sleep(kept_for).await;
            self.0.lock().remove(&handle);
        });
        result.to_json()
    }

    pub(super) fn take_up(
        &self,
        agent: &Agent,
        state: &Json,
        method: &str,
        params: &Object,
    ) -> Result<Call, RpcError> {
        let (handle, mut parked) = (state.read::<String>().unwrap_or_default(), self.0.lock());
        let is_rightful = parked.get(&handle).is_some_and(|call| call.is_repeated_by(agent, method, params));
        let mut call = is_rightful.then(|| parked.remove(&handle)).flatten().ok_or_else(|| {
            RpcError::new(
                RpcError::INVALID_PARAMS,
                "this requestState is used up, has expired or belongs to another request",
            )
        })?;
        call.unanswered = call.unanswered.take().and_then(|unanswered| unanswered.take_answers(params));
        Ok(call)
    }
}

/// One HTTP request's share of a call.
pub(super) struct Round {
    call: Call,
    parking: Arc<Parking>,
    ends_at: Instant,
    /// Until then a mere sign of life is held back, because it would fix the HTTP status too early.
    quiet_until: Instant,
}

impl Round {
    pub(super) fn new(call: Call, parking: Arc<Parking>, length: Duration) -> Self {
        Self {
            call,
            parking,
            ends_at: Instant::now() + length,
            quiet_until: Instant::now() + LONGEST_SILENCE,
        }
    }
}

impl Manner for Round {
    async fn step(mut self) -> Step<Self> {
        let id = self.call.running.id.clone();
        while self.call.unanswered.is_none() {
            let is_waiting = self.call.running.is_waiting;
            let happening = tokio::select! {
                biased;
                happening = self.call.running.next() => happening,
                () = sleep_until(self.ends_at), if is_waiting => break,
            };
            match (happening, self.call.tasks.clone()) {
                (Happening::Waiting(card, _), Some(tasks)) => {
                    return Step::End(Some((id, Ok(tasks.adopt(card, self.call)))));
                }
                (Happening::Frame(frame) | Happening::Waiting(_, frame), _) => {
                    if frame != sse::COMMENT || Instant::now() >= self.quiet_until {
                        return Step::More(frame, self);
                    }
                }
                (Happening::Questions(questions), _) => {
                    self.call.unanswered = Some(Unanswered::new(questions))
                }
                (Happening::End(reply), _) => {
                    return Step::End(reply.map(|reply| (id, self.call.finished(reply))));
                }
            }
        }
        Step::End(Some((id, Ok(self.parking.park(self.call)))))
    }

    fn status_of(error: &Json) -> StatusCode {
        match RpcError::code_of(error) {
            Some(RpcError::MISSING_CAPABILITY) => StatusCode::BAD_REQUEST,
            _ => StatusCode::OK,
        }
    }
}
